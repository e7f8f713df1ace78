#include "lang/preprocessor/c_text.h"

#include "lang/preprocessor/internal.h"

/* A declaration at the top level, a function, or a pragma. */
struct c_declaration {
	struct c_cursor tokens;
	bool is_needed;
};

struct c_text {
	struct preprocessor pp;
	struct script_text text;
	VEC(struct c_declaration *) declarations;
	struct dict tags, names; /* the declaration of each; names are typedefs and enumerators */
	struct dict mentions;
};

/*
 * Scripts cannot compute with 128-bit integers. These stand-ins only keep a struct's layout right.
 */
#define WIDE_INTEGER(name) "typedef unsigned char " name "[16] __attribute__((aligned(16)));\n"
static const char wide_integers[] =
	WIDE_INTEGER("__int128") WIDE_INTEGER("__int128_t") WIDE_INTEGER("__uint128_t");
static const struct source built_in_types = { "<built-in>", wide_integers,
					      .length = sizeof(wide_integers) - 1,
					      .is_included = true };

struct c_text *c_text_open(const struct reader *reader, const char *macros,
			   const struct header_stand_in *stand_in)
{
	struct c_text *text =
		ARENA_NEW(reader->arena, struct c_text,
			  .pp = { .reader = *reader, .stand_in = stand_in }, .text = *reader->text);

	text->text.is_header = true;
	text->pp.reader.text = &text->text;
	c_predefine_all(&text->pp.reader);
	c_predefine(&text->pp.reader, macros);
	c_text_add(text, &built_in_types);
	return text;
}

static bool is_own(const struct c_declaration *declaration)
{
	return !declaration->tokens.next->at.source->is_included;
}

/*
 * If several headers declare a name, the first wins. The script's own declaration overrides them.
 */
static void declare(struct c_text *text, struct dict *names, const struct c_token *name)
{
	struct c_declaration *declaration = vec_last(&text->declarations);
	struct macro *macro = macro_find(&text->pp.reader, name->text);

	if (is_own(declaration) || !dict_get(names, name->text))
		dict_put(text->pp.reader.arena, names, name->text, declaration);
	if (macro && macro->is_stand_in)
		macro->is_defined = false;
}

static void skip_attributes(struct c_cursor *tokens)
{
	while (c_take(tokens, "__attribute__"))
		c_take_group(tokens, "(", ")");
}

static void declare_enumerators(struct c_text *text, struct c_cursor list)
{
	while (list.next != list.end) {
		declare(text, &text->names, list.next);
		while (list.next != list.end && !c_take(&list, ","))
			list.next++;
	}
}

/* Takes what follows `struct`, `union` or `enum`. True if that opens the body of a record. */
static bool take_tag(struct c_text *text, struct c_cursor *tokens, bool is_enum)
{
	skip_attributes(tokens);

	const struct c_token *tag = c_take_kind(tokens, C_NAME);

	if (tag && c_is_at(*tokens, "{"))
		declare(text, &text->tags, tag);
	if (!is_enum)
		return c_take(tokens, "{");
	declare_enumerators(text, c_take_group(tokens, "{", "}"));
	return false;
}

/* Takes one declaration, and notes the names that it declares. */
static void take_declaration(struct c_text *text, struct c_cursor *tokens)
{
	size_t open_records = 0;
	bool is_typedef = false;

	while (tokens->next != tokens->end) {
		if (!open_records && c_is_at(*tokens, "{")) {
			c_take_group(tokens, "{", "}");
			return;
		}
		skip_attributes(tokens);
		/* Parameters and lengths declare nothing, but `(*name)` does. */
		if (tokens->end - tokens->next > 1 && *tokens->next[1].text != '*')
			c_take_group(tokens, "(", ")");
		c_take_group(tokens, "[", "]");
		if (tokens->next == tokens->end || (!open_records && c_take(tokens, ";")))
			return;
		if (!open_records && c_is_at(*tokens, "{"))
			continue;

		const struct c_token *token = tokens->next++;

		is_typedef |= strcmp(token->text, "typedef") == 0;
		open_records -= open_records && *token->text == '}';
		if (is_word_in(token->text, "struct union enum"))
			open_records += take_tag(text, tokens, *token->text == 'e');
		else if (is_typedef && !open_records && token->kind == C_NAME &&
			 tokens->next != tokens->end &&
			 is_word_in(tokens->next->text, "; , [ ( ) __attribute__") &&
			 !is_word_in(token->text, "void char short int long unsigned"))
			declare(text, &text->names, token);
	}
}

void c_text_add(struct c_text *text, const struct source *source)
{
	struct preprocessor *pp = &text->pp;
	struct arena *arena = pp->reader.arena;

	vec_push(arena, &pp->files, c_file_over(arena, source));

	const struct c_tokens all = macro_expand_files(pp);

	for (struct c_cursor tokens = c_cursor_over(&all); tokens.next != tokens.end;) {
		struct c_declaration *declaration =
			ARENA_NEW(arena, struct c_declaration, .tokens = tokens);
		const struct c_token *pragma = c_take_kind(&tokens, C_PRAGMA);

		vec_push(arena, &text->declarations, declaration);
		declaration->is_needed =
			pragma ? starts_with(pragma->text, "#pragma pack") : is_own(declaration);
		if (!pragma)
			take_declaration(text, &tokens);
		declaration->tokens.end = tokens.next;
	}
}

const char *c_text_macro(struct c_text *text, const char *name)
{
	struct reader *reader = &text->pp.reader;
	const struct macro *macro = macro_find(reader, name);

	if (!macro || macro->has_parameters)
		return NULL;
	for (const struct c_token *token = macro->body.next; token != macro->body.end; token++) {
		const struct macro *inner = macro_find(reader, token->text);

		if (inner && inner->has_parameters) {
			const struct c_tokens expanded = macro_expand(reader, macro->body);

			return c_spell(reader->arena, c_cursor_over(&expanded), false);
		}
	}
	return c_spell(reader->arena, macro->body, false);
}

void c_text_mention(struct c_text *text, const char *name)
{
	dict_put(text->pp.reader.arena, &text->mentions, name, text);
}

static void mention_all(struct c_text *text, const struct c_declaration *declaration)
{
	for (const struct c_token *token = declaration->tokens.next;
	     token != declaration->tokens.end; token++)
		if (token->kind == C_NAME)
			c_text_mention(text, token->text);
}

static bool yields_to_kernel(struct c_text *text, const char *tag)
{
	const struct c_declaration *declaration = dict_get(&text->tags, tag);
	struct environment *environment = text->pp.reader.parsing->environment;

	return declaration &&
	       dict_get_number(&text->pp.kernel_sources,
			       (uintptr_t)declaration->tokens.next->at.source) &&
	       (environment->kernel_type(environment, TYPE_STRUCT, tag) ||
		environment->kernel_type(environment, TYPE_UNION, tag));
}

static void need(struct c_text *text, struct c_declaration *declaration)
{
	if (!declaration || declaration->is_needed)
		return;
	declaration->is_needed = true;
	mention_all(text, declaration);
}

/* Stand-in macros are expanded only now, when it is known that nothing else declares them. */
static void keep(struct reader *reader, struct c_tokens *kept, const struct c_token *token)
{
	const struct macro *macro = macro_find(reader, token->text);

	if (kept->count && strcmp(token->text, "__int128") == 0 &&
	    is_word_in(vec_last(kept).text, "signed unsigned"))
		kept->count--;
	if (!macro || !macro->is_stand_in) {
		vec_push(reader->arena, kept, *token);
		return;
	}

	const struct c_tokens value = macro_expand(reader, (struct c_cursor){ token, token + 1 });

	vec_each(part, &value)
		vec_push(reader->arena, kept, *part);
}

const struct source *c_text_finish(struct c_text *text)
{
	struct reader *reader = &text->pp.reader;
	struct c_tokens kept = { 0 };

	vec_each(declaration, &text->declarations)
		if ((*declaration)->is_needed)
			mention_all(text, *declaration);
	/* The list of mentioned names grows during this loop. */
	for (size_t i = 0; i < text->mentions.entries.count; i++) {
		const char *name = text->mentions.entries.items[i].name;

		if (!yields_to_kernel(text, name))
			need(text, dict_get(&text->tags, name));
		need(text, dict_get(&text->names, name));
	}
	vec_each(declaration, &text->declarations)
		for (const struct c_token *token = (*declaration)->tokens.next;
		     (*declaration)->is_needed && token != (*declaration)->tokens.end; token++)
			keep(reader, &kept, token);
	kept = c_mark_layouts(reader, c_cursor_over(&kept));
	kept = c_drop_extensions(reader, c_cursor_over(&kept));
	return c_write(reader->arena, text->text.source, c_cursor_over(&kept));
}
