/* The C at the start of a script: finding its end, parsing it, and its macros as expressions. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

bool bt_starts_c_text(struct bt_token token)
{
	return bt_token_is_in(token, "# struct union enum typedef");
}

static struct loc scan_directive(struct loc start)
{
	const char *text = loc_text(start);
	const char *at = text;

	while (*at && *at != '\n') {
		const char *comment_end = starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;

		if (comment_end)
			at = comment_end + 2;
		else if (starts_with(at, "//") || starts_with(at, "/*"))
			at += strcspn(at, "\n");
		else if (*at == '"')
			at += bt_scan((struct loc){ start.source,
						    (uint32_t)(at - start.source->text), 0, 0 })
				      .at.length;
		else
			at += starts_with(at, "\\\n") ? 2 : 1;
	}
	start.length = (uint32_t)(at - text);
	return start;
}

/* The last token of the bracketed group that `token` opens, or the end of the text. */
static struct bt_token scan_group(struct bt_token token, const char *opening, const char *closing)
{
	for (size_t depth = 0; token.kind != TOKEN_END; token = bt_token_after(token)) {
		depth += bt_token_is(token, opening);
		if (bt_token_is(token, closing) && depth-- <= 1)
			break;
	}
	return token;
}

/* The last token of a definition, whose `;` is optional after its braces and attributes. */
static struct bt_token scan_definition(struct bt_token token)
{
	const bool is_typedef = bt_token_is(token, "typedef");
	bool has_body = false;

	while (token.kind != TOKEN_END && !bt_token_is(token, ";")) {
		has_body |= bt_token_is(token, "{");
		if (bt_token_is(token, "{"))
			token = scan_group(token, "{", "}");
		else if (bt_token_is(token, "__attribute__"))
			token = scan_group(token, "(", ")");

		const struct bt_token next = bt_token_after(token);

		if (has_body && !is_typedef && !bt_token_is_in(next, "; __attribute__"))
			break;
		token = next;
	}
	return token;
}

struct loc bt_scan_c_item(struct bt_token first)
{
	if (bt_token_is(first, "#"))
		return scan_directive(first.at);

	const struct loc last = scan_definition(first).at;

	first.at.length = last.offset + last.length - first.at.offset;
	return first.at;
}

void bt_add_c_text(struct bt_parser *p, const struct source *source)
{
	const unsigned errors = p->reader->diag->errors;

	if (!p->reading->c_text)
		p->reading->c_text =
			c_text_open(p->reader, "BPFTRACE_HAVE_BTF 1", &bt_kernel_headers);
	c_text_add(p->reading->c_text, source);
	if (p->reader->diag->errors > errors)
		bt_stop(p);
}

void bt_parse_c_text(struct bt_parser *p)
{
	struct source *source = arena_copy(p->arena, p->token.at.source, sizeof(*source));
	struct bt_buffer text = { 0 };
	uint32_t copied = p->token.at.offset;

	/* Start the copied text with blank lines, so that its line numbers match the script's. */
	for (uint32_t line = 1; line < p->token.at.line; line++)
		bt_append(p->arena, &text, "\n", 1);
	while (bt_starts_c_text(p->token)) {
		const struct loc item = bt_scan_c_item(p->token);
		const uint32_t end = item.offset + item.length;

		bt_append(p->arena, &text, source->text + copied, end - copied);
		if (*loc_text(item) != '#' && vec_last(&text) != ';')
			bt_append(p->arena, &text, ";", 1);
		copied = end;
		bt_skip(p, item);
	}
	source->text = text.items;
	source->length = text.count;
	bt_add_c_text(p, source);
}

void bt_declare_c_text(struct bt_parser *p)
{
	struct reader *outer = p->reader;
	struct script_text text = *outer->text;
	struct reader reader;

	if (!p->reading->c_text)
		return;
	text.is_header = true;
	text.source = c_text_finish(p->reading->c_text);
	if (!reader_open(&reader, outer->parsing, &text))
		return;
	reader.items = outer->items;
	/* D's grammar includes C's declarations. */
	dialect_named("d")->parse(&reader);
}

const char *bt_c_macro(struct bt_parser *p, const char *name)
{
	struct c_text *text = p->reading->c_text;

	if (!text)
		return NULL;
	c_text_mention(text, name);
	/* A macro is not expanded inside its own body, where its name may mean an enumerator. */
	for (const struct bt_parser *user = p; user->macro_user; user = user->macro_user)
		if (strcmp(user->macro, name) == 0)
			return NULL;
	return c_text_macro(text, name);
}

struct bt_node *bt_expand_c_macro(struct bt_parser *p, struct bt_node *name)
{
	const char *body = bt_c_macro(p, name->text);

	if (!body || p->has_failed)
		return name;
	if (!reader_count_expansion(p->reader, name->at, strlen(body))) {
		bt_stop(p);
		return name;
	}

	const struct source *source = ARENA_NEW(p->arena, struct source, .name = name->text,
						.text = body, .length = strlen(body));
	const struct loc start = { .source = source, .line = 1 };
	struct bt_parser inner = { .reader = p->reader,
				   .arena = p->arena,
				   .reading = p->reading,
				   .token = bt_scan(start),
				   .previous = start,
				   .depth = p->depth,
				   .macro = name->text,
				   .macro_user = p,
				   .macro_use = name->at };
	struct bt_node *value = bt_parse_expression(&inner);

	if (inner.token.kind != TOKEN_END)
		bt_expected(&inner, "an operator");
	if (inner.has_failed)
		bt_stop(p);
	return value;
}
