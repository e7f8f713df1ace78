/* The text format, with bpftrace's layouts. */
#include "runtime/output/bpftrace/parts.h"

static void print_formatted(struct output *output, const struct action *action,
			    const union value *values)
{
	put_conversions(output, action->format, action->fields.items, values);
}

static void print_value(struct output *output, const struct type *type, union value value)
{
	put_value(output, &output->sink, type, value);
	sink_text(&output->sink, "\n");
}

static void print_text(struct output *output, enum action_kind kind, const char *text,
		       size_t length)
{
	sink_write(&output->sink, text, length);
	sink_repeat(&output->sink, '\n',
		    kind == ACTION_PRINT_WORDS || kind == ACTION_PRINT_COMMAND);
}

static void put_statistics(struct sink *text, const struct table *table, const struct row *row)
{
	sink_text(text, "{ .count = ");
	put_integer(text, (int64_t)row->aggregates->accumulator.count, false);
	sink_text(text, ", .average = ");
	put_integer(text, row->cells[table->keys.count].integer, table->value->is_signed);
	sink_text(text, ", .total = ");
	put_integer(text, (int64_t)row->aggregates->accumulator.total, table->value->is_signed);
	sink_text(text, " }");
}

static void put_histogram(struct sink *text, const struct table *table,
			  const struct label_list *labels, const struct row *row)
{
	struct arena arena = { 0 };
	const struct span_list spans = used_spans(&arena, table, labels, row->aggregates);

	draw_histogram(text, table, &spans);
	arena_free(&arena);
}

static void print_table(struct output *output, const struct snapshot *snapshot)
{
	const struct table *table = snapshot->table;
	struct sink *text = &output->sink;
	struct arena arena = { 0 };
	const struct label_list labels = is_histogram(table->aggregation)
						 ? histogram_labels(&arena, table)
						 : (struct label_list){ 0 };

	for (size_t i = 0; i < snapshot->count; i++) {
		const struct row *row = &snapshot->rows[i];

		sink_text(text, table->name);
		if (table->keys.count) {
			sink_text(text, "[");
			put_keys(output, text, table, row);
			sink_text(text, "]");
		}
		sink_text(text, has_bucket_key(table->aggregation) ? ":\n" : ": ");
		if (is_histogram(table->aggregation))
			put_histogram(text, table, &labels, row);
		else if (table->aggregation == AGGREGATION_SERIES)
			draw_series(text, table, row->aggregates);
		else if (table->aggregation == AGGREGATION_STATISTICS)
			put_statistics(text, table, row);
		else
			put_value(output, text, table->value, row->cells[table->keys.count]);
		sink_text(text, "\n");
	}
	arena_free(&arena);
}

static void print_summary(struct output *output, const struct snapshot *snapshots, size_t count)
{
	/*
	 * If another format has standard output, this text goes to standard error, where the blank
	 * lines serve no purpose.
	 */
	if (output->format == output->chosen)
		sink_text(&output->sink, "\n\n");
	print_each_table(output, snapshots, count);
}

const struct output_format bpftrace_text_format = {
	.name = "text",
	.variant = "bpftrace",
	.is_for_people = true,
	.print_formatted = print_formatted,
	.print_value = print_value,
	.print_table = print_table,
	.print_summary = print_summary,
	.put_formatted = put_conversions,
	.print_text = print_text,
	.complain = complain_in_text,
	.report_incident = report_in_text,
};
