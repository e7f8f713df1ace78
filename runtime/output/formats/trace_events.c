#include "runtime/output/formats/trace_events.h"

#include <inttypes.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/clock.h"
#include "runtime/base/escape.h"
#include "runtime/output/formats/json_value.h"
#include "runtime/process/ids.h"

static struct sink *start_event(struct event_writer *writer, const struct lane *lane,
				const char *phase, const char *name)
{
	struct sink *line = &writer->line;

	line->used = 0;
	sink_text(line, ",\n{");
	json_text(line, "ph", phase);
	json_text(line, "name", name);
	json_integer(line, "pid", lane->pid);
	json_integer(line, "tid", lane->tid);
	return line;
}

static void end_event(struct sink *line, bool has_args, struct sink *destination)
{
	sink_text(line, has_args ? "}}" : "}");
	sink_write(destination, line->buffer, line->used);
}

static void put_microseconds(struct sink *line, const char *name, uint64_t nanoseconds)
{
	json_raw(line, name, "");
	sink_printf(line, "%" PRIu64 ".%03" PRIu64, nanoseconds / 1000, nanoseconds % 1000);
}

static void put_time(struct event_writer *writer, uint64_t time)
{
	put_microseconds(&writer->line, "ts", time - min_u64(time, writer->output->start));
}

/* A lane's name is written with the notices, since the script may discard its ordinary output. */
static void add_name(struct event_writer *writer, const struct lane *lane, const char *kind,
		     const char *name)
{
	struct sink *line = start_event(writer, lane, "M", kind);
	char text[MOMENT_NAME_BYTES * sizeof("\\xff")];

	json_raw(line, "args", "{");
	json_bytes(line, "name", text, escape_text(text, name, strnlen(name, MOMENT_NAME_BYTES)));
	end_event(line, true, &writer->output->notices);
}

void events_open(struct event_writer *writer, struct output *output)
{
	writer->output = output;
	writer->tracer = (struct lane){ own_ids().pid, own_ids().pid, "vtrace", "vtrace", false };
	/* With a first event that is always there, every other can start with a comma. */
	sink_printf(&output->sink,
		    "[{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"tid\":%d,"
		    "\"args\":{\"name\":\"vtrace\"}}",
		    writer->tracer.pid, writer->tracer.tid);
}

void events_add(struct event_writer *writer, struct lane *lane, const struct trace_event *event)
{
	if (!lane->is_named) {
		add_name(writer, lane, "process_name", lane->process);
		add_name(writer, lane, "thread_name", lane->thread);
		lane->is_named = true;
	}

	struct sink *line = start_event(writer, lane, event->end ? "X" : "i", event->name);

	json_text(line, "cat", event->category);
	put_time(writer, event->start);
	if (event->end)
		put_microseconds(line, "dur", event->end - event->start);
	else
		json_text(line, "s", "t");
	/* speedscope adds "args" to the name, even if they are empty. */
	if (event->result || event->note)
		json_raw(line, "args", "{");
	if (event->result)
		json_integer(line, "result", *event->result);
	if (event->note)
		json_text(line, "note", event->note);
	end_event(line, event->result || event->note, &writer->output->sink);
}

void events_add_notice(struct event_writer *writer, const struct notice *notice)
{
	static const char *const kinds[] = {
		[NOTICE_LOSS] = "loss", [NOTICE_FAULT] = "fault", [NOTICE_WARNING] = "warning"
	};
	struct sink *line = start_event(writer, &writer->tracer, "i", notice->message);

	json_text(line, "cat", kinds[notice_kind(notice->cause)]);
	put_time(writer, writer->output->start ? clock_now() : 0);
	json_text(line, "s", "g");
	json_raw(line, "args", "{");
	json_text(line, "cause", cause_name(notice->cause));
	json_integer(line, "count", (int64_t)notice->count);
	end_event(line, true, &writer->output->notices);
}

void events_close(struct event_writer *writer)
{
	output_flush(writer->output);
	sink_text(&writer->output->sink, "\n]\n");
}
