/*
 * Formats the top level of a script. It reads no other file and expands nothing, so it works on a
 * script that cannot run here.
 */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/bpftrace.h"
#include "lang/dialects/bpftrace/syntax/layout.h"

/* Takes the token `text`, and writes `written` for it. */
static void replace(struct bt_layout *l, const char *text, const char *written)
{
	bt_expect(l->parser, text);
	bt_write(l, written);
}

static void copy_token(struct bt_layout *l, enum bt_token_kind kind, const char *what)
{
	bt_write(l, bt_expect_kind(l->parser, kind, what));
}

/* Copies text that is not made of tokens. */
static void copy_text(struct bt_layout *l, struct loc text)
{
	bt_write_source(l, text);
	bt_skip(l->parser, text);
	l->copied = text;
	loc_advance(&l->copied, text.length);
}

static void format_body(struct bt_layout *l, bool has_value)
{
	const struct bt_node *body = bt_parse_block(l->parser);

	if (l->parser->has_failed)
		return;
	bt_start_line(l, body->at);
	bt_write_block(l, body, has_value);
}

static void format_c_item(struct bt_layout *l)
{
	struct bt_parser *p = l->parser;
	const struct bt_token first = p->token;
	const struct bt_token word = bt_token_after(first);
	const struct loc name = bt_token_after(word).at;

	if (bt_token_is(first, "#") && bt_token_is(word, "define"))
		dict_put(p->arena, &p->reading->unexpanded,
			 arena_strndup(p->arena, loc_text(name), name.length), p);
	copy_text(l, bt_scan_c_item(first));
	bt_write(l, bt_token_is(first, "#") || vec_last(&l->text) == ';' ? "" : ";");
}

static void format_config(struct bt_layout *l)
{
	struct bt_parser *p = l->parser;

	replace(l, "=", "config = ");
	replace(l, "{", "{");
	l->indent = BT_INDENT;
	while (p->token.kind != TOKEN_END && !bt_token_is(p->token, "}")) {
		bt_start_line(l, p->token.at);
		copy_token(l, TOKEN_NAME, "the name of a setting");
		replace(l, "=", " = ");
		if (p->token.kind == TOKEN_NUMBER || p->token.kind == TOKEN_STRING)
			bt_write(l, bt_take(p));
		else
			copy_token(l, TOKEN_NAME, "a number, a word or a string");
		if (!bt_token_is(p->token, "}"))
			bt_expect(p, ";");
		bt_write(l, ";");
	}
	l->indent = 0;
	bt_start_line(l, p->token.at);
	replace(l, "}", "}");
	bt_accept(p, ";");
}

static void format_map(struct bt_layout *l)
{
	bt_write(l, "let ");
	copy_token(l, TOKEN_MAP, "a map, such as @x,");
	replace(l, "=", " = ");
	copy_token(l, TOKEN_NAME, "a kind of map, such as hash,");
	replace(l, "(", "(");
	bt_write_node(l, bt_parse_expression(l->parser));
	replace(l, ")", ")");
	replace(l, ";", ";");
}

static void format_annotation(struct bt_layout *l)
{
	replace(l, ":", " : ");
	bt_write_node(l, bt_parse_type(l->parser));
}

/* A macro or a function. */
static void format_definition(struct bt_layout *l, bool is_macro)
{
	struct bt_parser *p = l->parser;

	bt_write(l, is_macro ? "macro " : "fn ");
	copy_token(l, TOKEN_NAME, "a name");
	replace(l, "(", "(");
	for (bool is_first = true; p->token.kind != TOKEN_END && !bt_token_is(p->token, ")");
	     is_first = false) {
		if (!is_first)
			replace(l, ",", ", ");
		if (p->token.kind == TOKEN_VARIABLE || p->token.kind == TOKEN_MAP)
			bt_write(l, bt_take(p));
		else
			copy_token(l, TOKEN_NAME, "a parameter");
		if (!is_macro)
			format_annotation(l);
	}
	replace(l, ")", ")");
	if (!is_macro)
		format_annotation(l);
	format_body(l, is_macro);
}

static void format_clause(struct bt_layout *l)
{
	struct bt_parser *p = l->parser;
	const struct description_list *descriptions = bt_parse_descriptions(p);

	for (size_t i = 0; i < descriptions->count && !p->has_failed; i++) {
		const struct loc at = descriptions->items[i].at;

		if (i) {
			bt_write(l, ",");
			bt_start_line(l, at);
		}
		bt_write_source(l, at);
		l->copied = at;
		loc_advance(&l->copied, at.length);
	}
	if (bt_token_is(p->token, "/")) {
		bt_start_line(l, p->token.at);
		replace(l, "/", "/");
		p->in_predicate = true;

		const struct bt_node *predicate = bt_parse_expression(p);

		p->in_predicate = false;
		/* A slash and a star would start a comment. */
		bt_write(l, *loc_text(predicate->at) == '*' ? " " : "");
		bt_write_node(l, predicate);
		replace(l, "/", "/");
	}
	format_body(l, false);
}

static void format_item(struct bt_layout *l)
{
	struct bt_parser *p = l->parser;

	if (bt_starts_c_text(p->token)) {
		format_c_item(l);
	} else if (bt_accept(p, "config")) {
		format_config(l);
	} else if (bt_accept(p, "import")) {
		bt_write(l, "import ");
		copy_token(l, TOKEN_STRING, "a path in double quotes");
		replace(l, ";", ";");
	} else if (bt_accept(p, "let")) {
		format_map(l);
	} else if (bt_token_is_in(p->token, "macro fn")) {
		format_definition(l, strcmp(bt_take(p), "macro") == 0);
	} else {
		format_clause(l);
	}
}

const char *bt_format(const struct source *source, struct diag *diag)
{
	struct arena *arena = diag->arena;
	struct diag found = { .arena = arena };
	struct parsing parsing = { arena, &found,
				   .input = ARENA_ARRAY(arena, struct script_input, 1) };
	struct reader reader;
	struct bt_parser parser = { &reader, arena,
				    .reading = ARENA_ARRAY(arena, struct bt_reading, 1) };
	struct bt_layout layout = { .parser = &parser };
	const struct script_text text = { .source = source };

	if (reader_open(&reader, &parsing, &text)) {
		parser.previous = layout.copied = reader.next;
		parser.token = bt_scan(reader.next);
		while (parser.token.kind != TOKEN_END) {
			bt_start_line(&layout, parser.token.at);
			format_item(&layout);
		}
		bt_start_line(&layout, parser.token.at);
	}
	/* Report only errors: warnings are about running the script, not formatting it. */
	vec_each(message, &found.messages)
		if (message->severity == SEVERITY_ERROR)
			diag_add(diag, *message);
	return found.errors ? NULL : layout.text.items;
}
