#include "lang/source/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/source/built_in.h"
#include "lang/source/directive.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct character {
	uint32_t code; /* the byte itself, if it does not start a character of UTF-8 */
	size_t length;
};

struct lookalike {
	uint32_t first, last;
	const char *advice;
};

#define SINGLE_QUOTE "a curly quote; write '"
#define DOUBLE_QUOTE "a curly quote; write \""
#define DASH "a dash; write -"
#define SPACE "a special space; write a plain one"
#define INVISIBLE "an invisible character; delete it"

/* Characters that look like ASCII, sorted. The first few are Windows-1252 and Latin-1 bytes. */
static const struct lookalike lookalikes[] = {
	{ 0x91, 0x92, SINGLE_QUOTE },
	{ 0x93, 0x94, DOUBLE_QUOTE },
	{ 0x96, 0x97, DASH },
	{ 0xa0, 0xa0, "a no-break space; write a plain one" },
	{ 0xad, 0xad, INVISIBLE },
	{ 0x2000, 0x200a, SPACE },
	{ 0x200b, 0x200f, INVISIBLE },
	{ 0x2010, 0x2015, DASH },
	{ 0x2018, 0x201b, SINGLE_QUOTE },
	{ 0x201c, 0x201f, DOUBLE_QUOTE },
	{ 0x2026, 0x2026, "an ellipsis; write ..." },
	{ 0x2060, 0x2060, INVISIBLE },
	{ 0x2212, 0x2212, "a minus sign; write -" },
	{ 0x3000, 0x3000, SPACE },
	{ 0xfeff, 0xfeff, "a byte-order mark; delete it" },
};

static struct character decode(const char *text)
{
	const unsigned char first = (unsigned char)text[0];
	const size_t length = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : 2;
	const struct character byte = { first, 1 };
	uint32_t code = first & (0x7fU >> length);

	if (first < 0xc2 || first > 0xf4)
		return byte;
	for (size_t i = 1; i < length; i++) {
		if (((unsigned char)text[i] & 0xc0) != 0x80)
			return byte;
		code = code << 6 | ((unsigned char)text[i] & 0x3fU);
	}
	return (struct character){ code, length };
}

static const struct lookalike *lookalike_of(uint32_t code)
{
	for (size_t i = 0; i < COUNT_OF(lookalikes) && code >= lookalikes[i].first; i++)
		if (code <= lookalikes[i].last)
			return &lookalikes[i];
	return NULL;
}

size_t text_character_length(const char *text)
{
	return decode(text).length;
}

const char *text_name_character(struct arena *arena, const char *text)
{
	const struct character character = decode(text);
	const struct lookalike *lookalike = lookalike_of(character.code);
	const char *name = character.length == 1
				   ? arena_printf(arena, "byte 0x%02x", character.code)
				   : arena_printf(arena, "character U+%04X", character.code);

	return lookalike ? arena_printf(arena, "%s, %s", name, lookalike->advice) : name;
}

const char *text_find_lookalike(const char *text, size_t length)
{
	bool is_quoted = false;

	for (const char *at = text; at < text + length; at += decode(at).length) {
		if (!is_quoted && lookalike_of(decode(at).code))
			return at;
		if (at[0] == '\\' && (at[1] == '"' || at[1] == '\\'))
			at++;
		else
			is_quoted ^= *at == '"';
	}
	return NULL;
}

const char *text_explain_open_quote(struct arena *arena, const char *text)
{
	for (const char *at = text; *at && *at != '\n'; at += decode(at).length) {
		const struct lookalike *lookalike = lookalike_of(decode(at).code);

		if (lookalike &&
		    strcmp(lookalike->advice, *text == '"' ? DOUBLE_QUOTE : SINGLE_QUOTE) == 0)
			return arena_printf(arena, ": after it comes the %s",
					    text_name_character(arena, at));
	}
	return "";
}

static size_t tidy_line_ends(char *out, const char *text, const char *end)
{
	size_t length = 0;

	for (const char *at = text; at < end; at++)
		if (at[0] != '\r' || at[1] != '\n')
			out[length++] = (char)(*at == '\r' ? '\n' : *at);
	return length;
}

static bool is_no_break_space(struct character character)
{
	return character.length > 1 &&
	       (character.code == 0xa0 || character.code == 0x2007 || character.code == 0x202f);
}

/* Copies a span, with plain spaces for the no-break ones outside quotes. Returns the copy's end. */
static char *copy_span(char *out, const char *text, struct span span)
{
	bool is_quoted = span.kind == SPAN_LITERAL, is_escaped = false;

	for (const char *at = text; at < text + span.length; at++) {
		const struct character character = decode(at);
		const bool is_blank = !is_quoted && is_no_break_space(character);

		is_quoted ^= span.kind == SPAN_DIRECTIVE && *at == '"' && !is_escaped;
		is_escaped = *at == '\\' && !is_escaped;
		*out++ = (char)(is_blank ? ' ' : *at);
		at += is_blank ? character.length - 1 : 0;
	}
	return out;
}

/* Replaces no-break spaces. Text after a NUL is copied unchanged, for the lexer to reject. */
static size_t tidy_spaces(char *out, const char *text, const char *end)
{
	char *next = out;

	for (struct span span; (span = span_at(text)).length; text += span.length)
		next = copy_span(next, text, span);
	return (size_t)((char *)mempcpy(next, text, (size_t)(end - text)) - out);
}

void text_tidy(struct arena *arena, struct source *source)
{
	const size_t mark = strlen(BYTE_ORDER_MARK);
	const bool has_mark = strncmp(source->text, BYTE_ORDER_MARK, mark) == 0;
	struct arena scratch = { 0 };
	char *lines = arena_alloc(&scratch, source->length + 1);
	char *out = arena_alloc(arena, source->length + 1);
	const size_t length = tidy_line_ends(lines, source->text + (has_mark ? mark : 0),
					     source->text + source->length);

	source->text = out;
	source->length = tidy_spaces(out, lines, lines + length);
	arena_free(&scratch);
}

/* A pipe's size is unknown, so this allocates the maximum; untouched pages cost nothing. */
int text_load(struct arena *arena, struct source *source, int fd)
{
	/*
	 * Not from an arena, which would spend a millisecond on zeroing the buffer for each file.
	 */
	char *text = malloc(SCRIPT_BYTES_MAX + 1);
	size_t length = 0;
	ssize_t size;

	if (!text)
		out_of_memory();
	while ((size = read(fd, text + length, SCRIPT_BYTES_MAX + 1 - length)) > 0)
		length += (size_t)size;

	const int error = size < 0 ? -errno : length > SCRIPT_BYTES_MAX ? -EFBIG : 0;

	if (!error) {
		text[length] = '\0';
		source->text = text;
		source->length = length;
		text_tidy(arena, source);
	}
	free(text);
	return error;
}

static int load_built_in(struct arena *arena, struct source *source)
{
	const struct packed_file *file = built_in_file(source->name);

	if (!file)
		return -ENOENT;
	source->text = packed_text(arena, file);
	source->length = file->length;
	text_tidy(arena, source);
	return 0;
}

int text_load_file(struct arena *arena, struct source *source)
{
	if (is_built_in_path(source->name))
		return load_built_in(arena, source);

	const int fd = open(source->name, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;

	const int error = text_load(arena, source, fd);

	close(fd);
	return error;
}
