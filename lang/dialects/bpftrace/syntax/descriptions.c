/* Splits a block's probe descriptions into fields. */
#include <ctype.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

/* The length of a `label=` at the start of the text, or 0. */
static size_t label_length(const char *text)
{
	const size_t length = strspn(text, NAME_CHARACTERS);

	return length && text[length] == '=' ? length + 1 : 0;
}

/*
 * Whether the description's kind, such as uprobe, usdt or iter, may have a path in a field. For
 * other kinds, a slash starts the predicate or a comment.
 */
static bool may_hold_paths(const char *text)
{
	const size_t length = strcspn(text, ":/ \t\n");

	return text[length] == ':' && (strchr("uU*$", *text) || strncasecmp(text, "it", 2) == 0);
}

struct loc bt_scan_description(struct loc start)
{
	const char *text = loc_text(start);
	const char *at = text + label_length(text);
	const char *endings = may_hold_paths(at) ? ",{};" : ",{};/()";

	while (*at && !isspace((unsigned char)*at) && !strchr(endings, *at)) {
		const size_t quoted = *at == '"' ? strcspn(at + 1, "\"\n") : 0;

		at += *at == '"' && at[quoted + 1] == '"' ? quoted + 2 : 1;
	}
	start.length = (uint32_t)(at - text);
	return start;
}

/* Reads from `*at` up to a colon or `end`, without quotes and with parameters pasted in. */
static struct probe_field read_field(struct bt_parser *p, struct loc *at, uint32_t end)
{
	struct probe_field field = { .at = *at };
	VEC(char) text = { 0 };
	bool is_quoted = false;

	while (at->offset < end && (is_quoted || *loc_text(*at) != ':')) {
		const char *next = loc_text(*at);

		at->length = 1;
		if (*next == '"') {
			is_quoted = !is_quoted;
		} else if (*next == '$' && !is_quoted && isdigit((unsigned char)next[1])) {
			at->length += (uint32_t)strspn(next + 1, DIGITS);
			for (const char *word = bt_parameter_text(p, *at); word && *word; word++)
				vec_push(p->arena, &text, *word);
		} else {
			vec_push(p->arena, &text, *next);
		}
		loc_advance(at, at->length);
	}
	field.at.length = at->offset - field.at.offset;
	if (is_quoted)
		bt_fail(p, field.at, "this quote is not closed");
	vec_push(p->arena, &text, '\0');
	field.text = text.items;
	return field;
}

static struct probe_description parse_description(struct bt_parser *p)
{
	const struct loc whole = bt_scan_description(p->token.at);
	const uint32_t end = whole.offset + whole.length;
	struct probe_description description = { .dialect = p->reader->text->dialect, .at = whole };
	struct loc at = whole;

	if (p->token.kind != TOKEN_NAME && p->token.kind != TOKEN_PARAMETER &&
	    p->token.kind != TOKEN_STRING && !bt_token_is(p->token, "*")) {
		bt_expected(p, "a probe");
		return description;
	}
	p->reader->lexeme.at = whole;
	if (!reader_admits_description(p->reader,
				       arena_strndup(p->arena, loc_text(whole), whole.length))) {
		bt_stop(p);
		return description;
	}
	loc_advance(&at, label_length(loc_text(at)));
	for (;; loc_advance(&at, 1)) {
		vec_push(p->arena, &description.fields, read_field(p, &at, end));
		if (at.offset >= end)
			break;
	}
	bt_skip(p, whole);
	return description;
}

const struct description_list *bt_parse_descriptions(struct bt_parser *p)
{
	struct description_list *descriptions = ARENA_ARRAY(p->arena, struct description_list, 1);

	do
		vec_push(p->arena, descriptions, parse_description(p));
	while (bt_accept(p, ",") && !bt_token_is_in(p->token, "{ /"));
	return descriptions;
}
