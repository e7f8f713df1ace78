/*
 * The timeline format. The text format does the printing: its lines become instant events, and its
 * tables go to standard error.
 */
#include <stdio.h>

#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/output/formats/tracks.h"

struct timeline {
	struct event_writer writer;
	struct tracks tracks;
	/*
	 * The thread and time of the current record. `lane` is NULL if vtrace itself is printing.
	 */
	struct lane *lane;
	uint64_t time;
	struct sink text;  /* the start of a line, in memory */
	struct sink table; /* in memory */
};

/* Makes the text format print into `text`. A second call undoes that. */
static void swap_text(struct output *output, struct sink *text)
{
	const struct sink other = *text;

	*text = output->sink;
	output->sink = other;
	output->format =
		output->format == output->chosen ? output_text_format(output) : output->chosen;
}

static void add_line(struct timeline *timeline, const char *line)
{
	line += strspn(line, " \t");
	if (*line)
		events_add(&timeline->writer,
			   timeline->lane ? timeline->lane : &timeline->writer.tracer,
			   &(struct trace_event){ .category = "output",
						  .name = line,
						  .start = timeline->lane ? timeline->time
									  : clock_now() });
}

static void end_text(struct output *output)
{
	struct timeline *timeline = output->state;
	struct sink *text = &timeline->text;

	if (!text->used)
		return;
	sink_text(text, "\n");
	for (size_t at = 0, start = 0; at < text->used; at++) {
		if (!text->buffer[at])
			text->buffer[at] = ' ';
		if (text->buffer[at] != '\n')
			continue;
		text->buffer[at] = '\0';
		add_line(timeline, text->buffer + start);
		start = at + 1;
	}
	text->used = 0;
}

static void note_moment(struct output *output, const struct moment *moment)
{
	struct timeline *timeline = output->state;

	end_text(output);

	struct lane *lane = moment ? tracks_add(&timeline->tracks, moment, output->probe) : NULL;

	/* A record of a wait's start or end does not change the current lane. */
	if (moment && !lane)
		return;
	timeline->lane = lane;
	/*
	 * Put an entry probe's output just after the call's start, so that it nests inside the
	 * call.
	 */
	timeline->time = moment ? moment->time + (moment->kind == MOMENT_ENTRY) : 0;
}

static struct sink *line_text(struct output *output)
{
	return &((struct timeline *)output->state)->text;
}

static void start_table(struct output *output)
{
	swap_text(output, &((struct timeline *)output->state)->table);
}

static void end_table(struct output *output)
{
	struct sink *table = &((struct timeline *)output->state)->table;

	swap_text(output, table);
	if (table->used)
		fwrite(table->buffer, 1, table->used, stderr);
	table->used = 0;
}

static void print_formatted(struct output *output, const struct action *action,
			    const union value *values)
{
	const bool is_report = action->kind == ACTION_REPORT;

	if (is_report)
		start_table(output);
	else
		swap_text(output, line_text(output));
	output->format->print_formatted(output, action, values);
	if (is_report)
		end_table(output);
	else
		swap_text(output, line_text(output));
}

static void print_recorded(struct output *output, const struct action *action,
			   const union value *values)
{
	swap_text(output, line_text(output));
	output->format->print_recorded(output, action, values);
	swap_text(output, line_text(output));
}

static void print_value(struct output *output, const struct type *type, union value value)
{
	swap_text(output, line_text(output));
	output->format->print_value(output, type, value);
	swap_text(output, line_text(output));
}

static void print_text(struct output *output, enum action_kind kind, const char *text,
		       size_t length)
{
	swap_text(output, line_text(output));
	output->format->print_text(output, kind, text, length);
	swap_text(output, line_text(output));
}

static void put_formatted(struct output *output, const struct format *format,
			  const struct type *const *types, const union value *values)
{
	output->format = output_text_format(output);
	output_put_formatted(output, format, types, values);
	output->format = output->chosen;
}

static void complain(struct output *output, enum complaint complaint, struct loc at,
		     const char *text)
{
	start_table(output);
	output->format->complain(output, complaint, at, text);
	end_table(output);
}

static void print_table(struct output *output, const struct snapshot *snapshot)
{
	start_table(output);
	output->format->print_table(output, snapshot);
	end_table(output);
}

static void print_joined(struct output *output, const struct snapshot *snapshot,
			 const struct format *format)
{
	start_table(output);
	output->format->print_joined(output, snapshot, format);
	end_table(output);
}

static void print_summary(struct output *output, const struct snapshot *snapshots, size_t count)
{
	if (!count)
		return;
	start_table(output);
	output->format->print_summary(output, snapshots, count);
	end_table(output);
}

/* Prints no `CPU ID FUNCTION:NAME` line, since the timeline already shows that. */
static void start_firing(struct output *output, const struct firing *firing)
{
	(void)firing;
	end_text(output);
}

static void note_notice(struct output *output, const struct notice *notice)
{
	events_add_notice(&((struct timeline *)output->state)->writer, notice);
}

/* Whether all that the script's probes do is fill aggregations, which a timeline does not show. */
static bool only_aggregates(const struct object *object)
{
	bool has_probes = false, has_aggregations = false;

	vec_each(action, &object->actions)
		if (action->kind == ACTION_MOMENT)
			return false;
	vec_each(program, &object->programs) {
		if (program->hook->kind == HOOK_TIMER)
			return false;
		has_probes |= program->hook->kind == HOOK_KERNEL;
	}
	vec_each(table, &object->tables)
		has_aggregations |= table->aggregation != AGGREGATION_NONE;
	return has_probes && has_aggregations;
}

static bool suits(const struct object *object)
{
	vec_each(action, &object->actions)
		if (action->kind == ACTION_REOPEN || action->kind == ACTION_EMPTY_FILE)
			return fail("the format 'timeline' writes one whole file, so a script "
				    "cannot use %s()",
				    action->kind == ACTION_REOPEN ? "freopen" : "ftruncate");
	if (only_aggregates(object))
		return fail("the format 'timeline' draws calls and printed lines, and this script "
			    "only adds up totals; run the tool 'timeline', or use --format flame");
	return true;
}

static void start(struct output *output)
{
	struct timeline *timeline = output->state;

	events_open(&timeline->writer, output);
	timeline->tracks.writer = &timeline->writer;
}

static void finish(struct output *output, uint64_t stop_time)
{
	struct timeline *timeline = output->state;

	end_text(output);
	tracks_end(&timeline->tracks, stop_time ? stop_time : clock_now());
	events_close(&timeline->writer);
}

static void release(struct output *output)
{
	struct timeline *timeline = output->state;

	sink_close(&timeline->writer.line);
	sink_close(&timeline->text);
	sink_close(&timeline->table);
	arena_free(&timeline->tracks.arena);
}

const struct output_format timeline_format = {
	.name = "timeline",
	.needs = NEEDS_PROBE_NAMES | NEEDS_MOMENTS,
	.state_size = sizeof(struct timeline),
	.suits = suits,
	.note_notice = note_notice,
	.release = release,
	.print_formatted = print_formatted,
	.print_recorded = print_recorded,
	.print_value = print_value,
	.print_table = print_table,
	.print_joined = print_joined,
	.print_summary = print_summary,
	.start_firing = start_firing,
	.put_formatted = put_formatted,
	.print_text = print_text,
	.complain = complain,
	.start = start,
	.finish = finish,
	.note_moment = note_moment,
	.end_text = end_text,
};
