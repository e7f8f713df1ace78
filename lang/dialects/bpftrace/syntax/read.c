/* Parses the top level of a script. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/bpftrace.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

static void parse_map_declaration(struct bt_parser *p, struct loc start)
{
	struct bt_map_declaration map = { 0 };

	map.name = bt_expect_kind(p, TOKEN_MAP, "a map, such as @x,");
	bt_expect(p, "=");
	map.kind = bt_expect_kind(p, TOKEN_NAME, "a kind of map, such as hash,");
	bt_expect(p, "(");
	map.keys = bt_parse_count(p);
	bt_expect(p, ")");
	map.at = bt_span(p, start);
	bt_expect(p, ";");
	if (!p->has_failed)
		vec_push(p->arena, &p->reading->program.maps, map);
}

/* As in bpftrace, a function can be declared but not called. */
static void parse_function(struct bt_parser *p)
{
	bt_expect_kind(p, TOKEN_NAME, "the name of the function");
	bt_expect(p, "(");
	while (p->token.kind == TOKEN_VARIABLE) {
		bt_skip(p, p->token.at);
		bt_expect(p, ":");
		bt_parse_type(p);
		if (!bt_accept(p, ","))
			break;
	}
	bt_expect(p, ")");
	bt_expect(p, ":");
	bt_parse_type(p);
	bt_parse_block(p);
}

static struct syntax *parse_clause(struct bt_parser *p)
{
	struct syntax *clause = syntax_new(p->arena, SYNTAX_CLAUSE, p->token.at);
	struct bt_block *block =
		ARENA_NEW(p->arena, struct bt_block, .program = &p->reading->program);

	block->descriptions = clause->descriptions = bt_parse_descriptions(p);
	clause->at = bt_span(p, clause->at);
	if (bt_accept(p, "/")) {
		p->in_predicate = true;
		block->predicate = bt_parse_expression(p);
		p->in_predicate = false;
		bt_expect(p, "/");
	}
	block->body = bt_parse_block(p);
	clause->own = block;
	vec_push(p->arena, &p->reading->program.blocks, block);
	syntax_add(p->arena, clause, NULL);
	return syntax_add(p->arena, clause, syntax_new(p->arena, SYNTAX_BLOCK, block->body->at));
}

static bool starts_preamble(struct bt_token token)
{
	return bt_starts_c_text(token) || bt_token_is_in(token, "config import");
}

static void parse_preamble(struct bt_parser *p)
{
	while (starts_preamble(p->token)) {
		const struct loc start = p->token.at;

		if (bt_accept(p, "config"))
			bt_parse_config(p, start);
		else if (bt_accept(p, "import"))
			bt_parse_import(p, start);
		else
			bt_parse_c_text(p);
	}
}

static void parse_items(struct bt_parser *p)
{
	while (p->token.kind != TOKEN_END) {
		const struct loc start = p->token.at;

		if (starts_preamble(p->token))
			bt_fail(p, start, "%s must come before all probes, macros and maps",
				bt_starts_c_text(p->token) ? "C definitions"
							   : "config and imports");
		else if (bt_accept(p, "macro"))
			bt_parse_macro(p);
		else if (bt_accept(p, "let"))
			parse_map_declaration(p, start);
		else if (bt_accept(p, "fn"))
			parse_function(p);
		else
			vec_push(p->arena, &p->reading->clauses, parse_clause(p));
	}
}

void bt_parse_source(struct bt_parser *outer, const struct source *source)
{
	struct bt_parser parser = *outer;

	parser.previous = (struct loc){ .source = source, .line = 1 };
	if (starts_with(source->text, "#!"))
		loc_advance(&parser.previous, strcspn(source->text, "\n"));
	parser.token = bt_scan(parser.previous);
	parse_preamble(&parser);
	parse_items(&parser);
	if (parser.has_failed)
		bt_stop(outer);
}

/*
 * Parses one text. The items of all texts are added with the last, since any text may use what
 * another defines.
 */
void bt_read(const struct reader *start)
{
	struct reader reader = *start;
	struct parsing *parsing = reader.parsing;
	struct bt_parser parser = { .reader = &reader,
				    .arena = reader.arena,
				    .reading = parsing->own };

	if (!parser.reading) {
		parsing->own = parser.reading = ARENA_ARRAY(reader.arena, struct bt_reading, 1);
		bt_start_config(&parser);
	}
	bt_parse_source(&parser, reader.text->source);
	if (reader.text->source != vec_last(&reader.input->texts).source || reader.diag->errors)
		return;
	vec_each(block, &parser.reading->program.blocks)
		bt_expand_macros(&parser, *block);
	if (!reader.diag->errors)
		bt_declare_c_text(&parser);
	if (!reader.diag->errors)
		vec_each(clause, &parser.reading->clauses)
			syntax_add(reader.arena, reader.items, *clause);
}
