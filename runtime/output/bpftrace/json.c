/* The JSON format, with bpftrace's shapes and spacing. */
#include <inttypes.h>

#include "runtime/output/bpftrace/parts.h"
#include "runtime/output/formats/json_value.h"

/* Memory buffers. A line is copied to the output whole, so that no write ends inside one. */
struct json {
	struct sink line, text;
	uint64_t keeps_raw_strings; /* the setting, while it is overridden */
};

/* Values */

static void put_quoted(struct sink *line, const char *bytes, size_t size)
{
	sink_text(line, "\"");
	for (const char *stop; size && (stop = memchr(bytes, '\r', size)); bytes = stop + 1) {
		json_escape(line, bytes, (size_t)(stop - bytes));
		sink_text(line, "\\r");
		size -= (size_t)(stop - bytes) + 1;
	}
	json_escape(line, bytes, size);
	sink_text(line, "\"");
}

/* A number that a double would round is written as a string. */
static void put_number(struct sink *line, int64_t number, bool is_signed)
{
	enum { DOUBLE_BITS = 53 };
	const uint64_t magnitude = is_signed && number < 0 ? -(uint64_t)number : (uint64_t)number;
	const bool is_rounded =
		magnitude && (magnitude >> __builtin_ctzll(magnitude)) >> DOUBLE_BITS;

	sink_repeat(line, '"', is_rounded);
	put_integer(line, number, is_signed);
	sink_repeat(line, '"', is_rounded);
}

/*
 * Returns an empty buffer for text. Escaping is turned off until finish_text(), which escapes it
 * for JSON.
 */
static struct sink *start_text(struct output *output)
{
	struct json *json = output->state;

	json->keeps_raw_strings = output->settings->keeps_raw_strings;
	output->settings->keeps_raw_strings = true;
	json->text.used = 0;
	return &json->text;
}

static void finish_text(struct output *output)
{
	struct json *json = output->state;

	output->settings->keeps_raw_strings = json->keeps_raw_strings;
	put_quoted(&json->line, json->text.buffer, json->text.used);
}

static void put_data(struct output *output, struct sink *line, const struct type *type,
		     union value value);

static void put_part(struct output *output, struct sink *line, const struct part *part)
{
	if (!part->is_first)
		sink_text(line, part->name ? ", " : ",");
	if (part->name)
		sink_printf(line, "\"%s\": ", part->name);
	put_data(output, line, part->type, part->value);
}

static void put_bytes(struct sink *line, const struct type *type, const char *buffer)
{
	const unsigned char *bytes;
	const size_t length = buffer_contents(type, buffer, &bytes);

	sink_text(line, "[");
	for (size_t i = 0; i < length; i++) {
		sink_repeat(line, ',', i > 0);
		put_integer(line, (int8_t)bytes[i], true);
	}
	sink_text(line, "]");
}

static void put_data(struct output *output, struct sink *line, const struct type *type,
		     union value value)
{
	if (type == &type_bool || is_shown_as_null(type)) {
		put_value(output, line, type, value);
	} else if (type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER) {
		put_number(line, value.integer, type->is_signed);
	} else if (type->role == ROLE_BUFFER) {
		put_bytes(line, type, value.bytes);
	} else if (type->role || value_is_text(type)) {
		put_value(output, start_text(output), type, value);
		finish_text(output);
	} else {
		sink_text(line, is_sequence(type) ? "[" : "{");
		put_each_part(output, line, type, value.bytes, put_part);
		sink_text(line, is_sequence(type) ? "]" : "}");
	}
}

/* Events */

/* Starts a line, up to the value of its second member. */
static struct sink *start_line(struct output *output, const char *type, const char *member)
{
	struct sink *line = &((struct json *)output->state)->line;

	line->used = 0;
	sink_text(line, "{\"type\": \"");
	sink_text(line, type);
	sink_text(line, "\", \"");
	sink_text(line, member);
	sink_text(line, "\": ");
	return line;
}

static void end_line(struct output *output, struct sink *line)
{
	sink_text(line, "}\n");
	sink_write(&output->sink, line->buffer, line->used);
}

static void print_formatted(struct output *output, const struct action *action,
			    const union value *values)
{
	struct sink *line = start_line(output, "printf", "data");
	struct sink *text = start_text(output);
	const struct sink events = output->sink;

	output->sink = *text;
	put_conversions(output, action->format, action->fields.items, values);
	*text = output->sink;
	output->sink = events;
	finish_text(output);
	end_line(output, line);
}

static void print_value(struct output *output, const struct type *type, union value value)
{
	struct sink *line = start_line(output, "value", "data");

	put_data(output, line, type, value);
	end_line(output, line);
}

static void print_text(struct output *output, enum action_kind kind, const char *text,
		       size_t length)
{
	static const char *const types[] = { [ACTION_PRINT_TIME] = "time",
					     [ACTION_PRINT_WORDS] = "join",
					     [ACTION_PRINT_FILE] = "cat",
					     [ACTION_PRINT_COMMAND] = "syscall" };
	struct sink *line = start_line(output, types[kind], "data");

	put_quoted(line, text, length);
	end_line(output, line);
}

static void print_count(struct output *output, const char *type, const char *noun, uint64_t count)
{
	struct sink *line = start_line(output, type, "count");

	sink_printf(line, "%" PRIu64 ", \"data\": {\"%s\": %" PRIu64 "}", count, noun, count);
	end_line(output, line);
}

static void print_attached(struct output *output, size_t probes)
{
	print_count(output, "attached_probes", "probes", probes);
}

/* `error` is NULL unless a helper failed. */
static struct sink *start_message(struct output *output, const char *type, const char *text,
				  const struct helper_error *error, struct loc at)
{
	struct sink *line = start_line(output, type, "msg");

	put_quoted(line, text, strlen(text));
	if (error)
		sink_printf(line, ", \"helper\": \"%s\", \"retcode\": %d", error->helper,
			    error->code);
	sink_text(line, ", \"filename\": ");
	put_quoted(line, at.source->name, strlen(at.source->name));
	sink_printf(line, ", \"line\": %u, \"col\": %u", at.line, loc_column(at));
	return line;
}

static void complain(struct output *output, enum complaint complaint, struct loc at,
		     const char *text)
{
	static const struct helper_error lookup = { .helper = "map_lookup_elem" };
	static const char *const types[] = { [COMPLAINT_ERROR] = "errorf",
					     [COMPLAINT_WARNING] = "warnf",
					     [COMPLAINT_RUN_ERROR] = "runtime_error",
					     [COMPLAINT_RUN_WARNING] = "runtime_error",
					     [COMPLAINT_ABSENT_KEY] = "helper_error" };
	const bool is_lookup = complaint == COMPLAINT_ABSENT_KEY;

	end_line(output, start_message(output, types[complaint], is_lookup ? strerror(0) : text,
				       is_lookup ? &lookup : NULL, at));
}

static bool report_incident(struct output *output, const struct incident *incident,
			    struct incident_counter news)
{
	struct helper_error error;

	if (incident->kind == INCIDENT_RING_FULL) {
		print_count(output, "lost_events", "events", news.count);
		return true;
	}
	if (!as_helper_error(incident, news.value, &error))
		return false;
	if (output->settings->hides_warnings)
		return true;

	struct sink *line =
		start_message(output, "helper_error", strerror(-error.code), &error, incident->at);

	if (news.count > 1)
		sink_printf(line, ", \"count\": %" PRIu64, news.count);
	end_line(output, line);
	return true;
}

/* Maps */

static void put_row_name(struct output *output, const struct table *table, const struct row *row)
{
	struct sink *text = start_text(output);
	size_t kept = 0;

	put_keys(output, text, table, row);
	for (size_t i = 0; i < text->used; i++)
		if (text->buffer[i] != ' ')
			text->buffer[kept++] = text->buffer[i];
	text->used = kept;
	finish_text(output);
}

/* Appends a numeric member. `name` is all the text that comes before the number. */
static void put_named(struct sink *line, const char *name, int64_t number, bool is_signed)
{
	sink_text(line, name);
	put_number(line, number, is_signed);
}

static void put_histogram(struct sink *line, const struct table *table,
			  const struct label_list *labels, const struct row *row)
{
	struct arena arena = { 0 };
	const struct span_list spans = used_spans(&arena, table, labels, row->aggregates);

	sink_text(line, "[");
	vec_each(span, &spans) {
		sink_text(line, span == spans.items ? "{" : ",{");
		if (span->has_low)
			put_named(line, "\"min\": ", span->low, true);
		if (span->has_high)
			put_named(line, span->has_low ? ", \"max\": " : "\"max\": ", span->high,
				  true);
		put_named(line, ", \"count\": ", span->count, false);
		sink_text(line, "}");
	}
	sink_text(line, "]");
	arena_free(&arena);
}

static void put_series(struct sink *line, const struct table *table, const struct row *row)
{
	enum { DECIMALS = 9 };

	sink_text(line, "[");
	vec_each(period, &row->aggregates->buckets) {
		sink_repeat(line, ',', period != row->aggregates->buckets.items);
		sink_text(line, "{\"interval_start\":\"");
		put_period(line, table, period->label, "%F %T", DECIMALS);
		put_named(line, "\",\"value\":", period->count, table->value->is_signed);
		sink_text(line, "}");
	}
	sink_text(line, "]");
}

static void put_statistics(struct sink *line, const struct table *table, const struct row *row)
{
	const struct accumulator *sums = &row->aggregates->accumulator;
	const bool is_signed = table->value->is_signed;

	put_named(line, "{\"count\": ", (int64_t)sums->count, false);
	put_named(line, ", \"average\": ", row->cells[table->keys.count].integer, is_signed);
	put_named(line, ", \"total\": ", (int64_t)sums->total, is_signed);
	sink_text(line, "}");
}

static bool is_statistic(enum aggregation aggregation)
{
	return aggregation == AGGREGATION_AVERAGE || aggregation == AGGREGATION_STATISTICS;
}

static const char *type_of_table(enum aggregation aggregation)
{
	if (is_statistic(aggregation))
		return "stats";
	if (aggregation == AGGREGATION_SERIES)
		return "tseries";
	return is_histogram(aggregation) ? "hist" : "map";
}

static void print_table(struct output *output, const struct snapshot *snapshot)
{
	const struct table *table = snapshot->table;
	const bool is_object = table->keys.count || !snapshot->count;

	if (!snapshot->count && !is_statistic(table->aggregation))
		return;

	struct sink *line = start_line(output, type_of_table(table->aggregation), "data");
	struct arena arena = { 0 };
	const struct label_list labels = is_histogram(table->aggregation)
						 ? histogram_labels(&arena, table)
						 : (struct label_list){ 0 };

	sink_printf(line, "{\"%s\": %s", table->name, is_object ? "{" : "");
	for (size_t i = 0; i < snapshot->count; i++) {
		const struct row *row = &snapshot->rows[i];

		if (table->keys.count) {
			sink_text(line, i ? ", " : "");
			put_row_name(output, table, row);
			sink_text(line, ": ");
		}
		if (is_histogram(table->aggregation))
			put_histogram(line, table, &labels, row);
		else if (table->aggregation == AGGREGATION_SERIES)
			put_series(line, table, row);
		else if (table->aggregation == AGGREGATION_STATISTICS)
			put_statistics(line, table, row);
		else
			put_data(output, line, table->value, row->cells[table->keys.count]);
	}
	sink_text(line, is_object ? "}}" : "}");
	end_line(output, line);
	arena_free(&arena);
}

static void release(struct output *output)
{
	struct json *json = output->state;

	sink_close(&json->line);
	sink_close(&json->text);
}

const struct output_format bpftrace_json_format = {
	.name = "json",
	.variant = "bpftrace",
	.state_size = sizeof(struct json),
	.release = release,
	.print_formatted = print_formatted,
	.print_value = print_value,
	.print_table = print_table,
	.print_summary = print_each_table,
	.put_formatted = put_conversions,
	.print_text = print_text,
	.complain = complain,
	.print_attached = print_attached,
	.report_incident = report_incident,
};
