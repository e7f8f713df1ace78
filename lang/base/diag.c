#include "lang/base/diag.h"

#include <stdlib.h>
#include <string.h>

enum {
	MOST_MESSAGES = 20,
	/* Further messages are dropped, or a large file of nonsense would fill the memory. */
	MOST_KEPT = 1000,
	/* Of a very long line, only this many bytes on each side of the caret are shown. */
	CONTEXT_BYTES = 120,
};

static struct diag_style style;

void diag_set_style(struct diag_style chosen)
{
	style = chosen;
}

struct diag_style diag_current_style(void)
{
	return style;
}

static bool is_continuation(char byte)
{
	return ((unsigned char)byte & 0xc0) == 0x80;
}

static const char *line_start(struct loc at)
{
	const char *text = at.source->text;
	const char *start = text + at.offset;

	while (start > text && start[-1] != '\n')
		start--;
	return start;
}

struct loc loc_of_argument(struct arena *arena, const char *label)
{
	return (struct loc){ .source = ARENA_NEW(arena, struct source, label, "",
						 .is_argument = true) };
}

void loc_advance(struct loc *at, size_t bytes)
{
	if (bytes && !at->source->next) {
		const char *end = loc_text(*at) + bytes;

		for (const char *c = loc_text(*at); (c = memchr(c, '\n', (size_t)(end - c))); c++)
			at->line++;
		at->offset += (uint32_t)bytes;
		return;
	}
	for (; bytes > 0; bytes--) {
		const struct source *part = at->source->next;

		at->line += *loc_text(*at) == '\n';
		at->offset++;
		if (part && part->start == at->offset)
			*at = (struct loc){ part, part->start, part->start_line, 0 };
	}
}

bool loc_starts_line(struct loc at)
{
	while (at.offset && (loc_text(at)[-1] == ' ' || loc_text(at)[-1] == '\t'))
		at.offset--;
	return !at.offset || loc_text(at)[-1] == '\n';
}

const char *loc_mention(struct arena *arena, struct loc at, struct loc from)
{
	if (!at.source ||
	    (from.source && at.source->name == from.source->name && !at.source->is_import))
		return arena_printf(arena, "line %u", at.line);
	return arena_printf(arena, "line %u of %s", at.line, at.source->name);
}

unsigned loc_column(struct loc at)
{
	unsigned column = 1;

	for (const char *c = line_start(at); c < at.source->text + at.offset; c++)
		column += !is_continuation(*c);
	return column;
}

/* Where the construct at `at` ends. One whose length is unknown counts as one byte. */
static struct loc span_end(struct loc at)
{
	const size_t length = at.length ? at.length : *loc_text(at) != '\n';
	const char *end = loc_text(at) + strnlen(loc_text(at), length);

	for (; loc_text(at) < end; at.offset++)
		at.line += *loc_text(at) == '\n';
	return at;
}

const char *loc_span(struct arena *arena, struct loc at)
{
	const struct loc end = span_end(at);

	if (end.line != at.line)
		return arena_printf(arena, "%s:%u-%u", at.source->name, at.line, end.line);
	return arena_printf(arena, "%s:%u:%u-%u", at.source->name, at.line, loc_column(at),
			    loc_column(end));
}

static void print_source(const char *start, const char *end, FILE *out)
{
	for (const char *c = start; c < end; c++)
		fputc(((unsigned char)*c < ' ' && !strchr("\t\n", *c)) || *c == '\x7f' ? '?' : *c,
		      out);
	fputc('\n', out);
}

/* Prints the line, with `mark` under the first character and any others before `marked_end`. */
static void print_excerpt(struct loc at, const char *marked_end, char mark, FILE *out)
{
	const char *caret = at.source->text + at.offset;
	const char *start = line_start(at);
	const char *end = strchrnul(caret, '\n');

	if (caret - start > CONTEXT_BYTES)
		start = caret - CONTEXT_BYTES;
	if (end - caret > CONTEXT_BYTES)
		end = caret + CONTEXT_BYTES;
	print_source(start, end, out);
	/* Repeating the line's tabs makes the caret fit any tab width. */
	for (const char *c = start; c < caret; c++)
		if (!is_continuation(*c))
			fputc(*c == '\t' ? '\t' : ' ', out);
	fputc(mark, out);
	for (const char *c = caret + 1; c < marked_end && c < end; c++)
		if (!is_continuation(*c))
			fputc(mark, out);
	fputc('\n', out);
}

static void print_with_span(const struct diag_message *message, FILE *out)
{
	/* The most that is shown of a multi-line construct. */
	enum { MOST_BYTES = 8 * CONTEXT_BYTES };
	const bool is_error = message->severity == SEVERITY_ERROR;
	const struct loc at = message->at;
	const bool has_text = at.source && !at.source->is_argument;
	struct arena arena = { 0 };

	if (style.has_color)
		fputs(is_error ? "\033[31m" : "\033[33m", out);
	if (at.source)
		fprintf(out, "%s: ", has_text ? loc_span(&arena, at) : at.source->name);
	fprintf(out, "%s: %s%s\n", is_error ? "ERROR" : "WARNING", message->text,
		style.has_color ? "\033[0m" : "");
	arena_free(&arena);
	if (!has_text)
		return;

	const struct loc end = span_end(at);
	const char *line_end = strchrnul(loc_text(end), '\n');

	if (end.line != at.line && line_end - line_start(at) <= MOST_BYTES)
		print_source(line_start(at), line_end, out);
	else
		print_excerpt(at, loc_text(end), '~', out);
}

void diag_print(const struct diag_message *message, FILE *out)
{
	const char *severity = message->severity == SEVERITY_ERROR ? "error" : "warning";
	const struct loc at = message->at;

	if (style.hides_warnings && message->severity == SEVERITY_WARNING)
		return;
	if (style.marks_spans) {
		print_with_span(message, out);
		return;
	}
	if (!at.source) {
		fprintf(out, "vtrace: %s: %s\n", severity, message->text);
		return;
	}
	if (at.source->is_argument) {
		fprintf(out, "vtrace: %s: %s: %s\n", severity, at.source->name, message->text);
		return;
	}
	fprintf(out, "%s:%u:%u: %s: %s\n", at.source->name, at.line, loc_column(at), severity,
		message->text);
	print_excerpt(at, loc_text(at), '^', out);
}

static bool is_full(const struct diag *diag, enum severity severity)
{
	return (severity == SEVERITY_ERROR ? diag->errors : diag->messages.count) >= MOST_KEPT;
}

void diag_add(struct diag *diag, struct diag_message message)
{
	if (style.hides_warnings && message.severity == SEVERITY_WARNING)
		return;
	if (is_full(diag, message.severity)) {
		diag->errors += message.severity == SEVERITY_ERROR;
		return;
	}

	const struct loc place = message.is_about_machine ? (struct loc){ 0 } : message.at;
	const bool is_bad_argument = loc_is_argument(place) && message.severity == SEVERITY_ERROR;
	char *key = arena_printf(diag->arena, "%s:%u:%s", place.source ? place.source->name : "",
				 place.offset, is_bad_argument ? "" : message.text);

	if (dict_get(&diag->seen, key))
		return;
	dict_put(diag->arena, &diag->seen, key, key);
	vec_push(diag->arena, &diag->messages, message);
	diag->errors += message.severity == SEVERITY_ERROR;
}

void diag_error(struct diag *diag, struct loc at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *text =
		is_full(diag, SEVERITY_ERROR) ? "" : arena_vprintf(diag->arena, format, arguments);
	va_end(arguments);
	diag_add(diag, (struct diag_message){ at, SEVERITY_ERROR, .text = text });
}

void diag_machine_error(struct diag *diag, struct loc at, const char *text)
{
	diag_add(diag, (struct diag_message){ at, SEVERITY_ERROR, text, .is_about_machine = true });
}

void diag_warning(struct diag *diag, struct loc at, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *text = is_full(diag, SEVERITY_WARNING)
				   ? ""
				   : arena_vprintf(diag->arena, format, arguments);
	va_end(arguments);
	diag_add(diag, (struct diag_message){ at, SEVERITY_WARNING, .text = text });
}

static int compare_places(const void *left, const void *right)
{
	const struct loc a = ((const struct diag_message *)left)->at;
	const struct loc b = ((const struct diag_message *)right)->at;
	const int order = strcmp(a.source ? a.source->name : "", b.source ? b.source->name : "");

	return order ? order : (a.offset > b.offset) - (a.offset < b.offset);
}

void diag_flush(struct diag *diag, FILE *out)
{
	const size_t count = diag->messages.count;

	vec_sort(&diag->messages, compare_places);
	for (size_t i = 0; i < count && i < MOST_MESSAGES; i++)
		diag_print(&diag->messages.items[i], out);
	if (count > MOST_MESSAGES)
		fprintf(out, "vtrace: %s%zu more messages not shown\n",
			count >= MOST_KEPT ? "at least " : "", count - MOST_MESSAGES);
	diag->messages.count = 0;
}
