/*
 * Removes attributes and `#pragma pack` from C text. Those that change a struct's layout are passed
 * to the checker as declarations of reserved names, so that no dialect's grammar needs them; see
 * LAYOUT_MARKER.
 */
#include <stdlib.h>
#include <string.h>

#include "lang/preprocessor/internal.h"

/* The state of a block: the tokens from a `{` to its `}`. */
struct block {
	bool is_record, is_enum;
	struct c_tokens markers;	/* layout markers for the whole struct, put at its end */
	struct c_tokens member_markers; /* put after the current member's semicolon */
};

/* The typedef that is being read, outside any braces. */
struct open_typedef {
	bool is_open, has_several_names;
	size_t parentheses;
	/* The alignment for all its names, and that for the current name. Each may be NULL. */
	const char *shared_alignment, *own_alignment;
};

struct marking {
	struct open_typedef type;
	struct reader *reader;
	struct c_cursor tokens;
	struct c_tokens kept;
	VEC(struct block) blocks;
	bool is_packed_enum; /* the latest enum */
};

static void add_marker(struct marking *m, struct c_tokens *markers, struct loc at, const char *name,
		       const char *value)
{
	vec_push(m->reader->arena, markers,
		 { arena_printf(m->reader->arena, " char " LAYOUT_MARKER "%s[%s];", name, value),
		   .at = at });
}

static void flush(struct marking *m, struct c_tokens *markers)
{
	vec_each(marker, markers)
		vec_push(m->reader->arena, &m->kept, *marker);
	markers->count = 0;
}

/* Whether the attribute changes a type in a way that would be lost, so that -C must refuse it. */
static bool changes_type(const char *name, const char *subject)
{
	return is_word_in(name, "mode vector_size scalar_storage_order ms_struct") ||
	       (strcmp(subject, "enum") == 0 && is_word_in(name, "packed aligned"));
}

/*
 * Adds attributes to `markers`, which is NULL outside a struct. `subject` is "record", "member",
 * "enum" or "typedef".
 */
static void take_attributes(struct marking *m, struct c_tokens *markers, const char *subject)
{
	struct arena *arena = m->reader->arena;

	while (c_take(&m->tokens, "__attribute__") || c_take(&m->tokens, "__attribute")) {
		struct c_cursor outer = c_take_group(&m->tokens, "(", ")");
		struct c_cursor list = c_is_at(outer, "(") ? c_take_group(&outer, "(", ")") : outer;

		while (list.next != list.end) {
			const struct c_token *word = list.next++;
			const struct c_cursor value = c_take_group(&list, "(", ")");
			const char *name = c_attribute_name(arena, word->text);
			const char *bytes =
				value.next != value.end ? c_spell(arena, value, false) : "16";

			if (markers && is_word_in(name, "packed aligned"))
				add_marker(m, markers, word->at,
					   arena_printf(arena, "%s_%s", subject, name), bytes);
			else if (strcmp(subject, "enum") == 0 && strcmp(name, "packed") == 0 &&
				 m->reader->text->dialect->rules.names_enums)
				m->is_packed_enum = true;
			else if (strcmp(subject, "typedef") == 0 && strcmp(name, "aligned") == 0)
				m->type.own_alignment = bytes;
			else if ((m->reader->text->is_header && *name != ',') ||
				 changes_type(name, subject))
				c_check_attribute(m->reader, word->at, name);
		}
	}
}

/*
 * Carries out #pragma pack(N), pack(), pack(push[, N]) or pack(pop). The top of the stack is in
 * force.
 */
static void apply_pack(struct parsing *parsing, const char *text)
{
	const char *digits = strpbrk(text, "0123456789");
	const unsigned current = parsing->packings.count ? vec_last(&parsing->packings) : 0;

	if (parsing->packings.count && !strstr(text, "push"))
		parsing->packings.count--;
	if (!strstr(text, "pop"))
		vec_push(parsing->arena, &parsing->packings,
			 digits			? (unsigned)strtoul(digits, NULL, 0)
			 : strstr(text, "push") ? current
						: 0);
}

static void keep_next(struct marking *m)
{
	vec_push(m->reader->arena, &m->kept, *m->tokens.next++);
}

static void open_record(struct marking *m)
{
	const struct parsing *parsing = m->reader->parsing;
	struct block block = { .is_record = true };

	keep_next(m);
	take_attributes(m, &block.markers, "record");
	if (m->tokens.next != m->tokens.end && m->tokens.next->kind == C_NAME)
		keep_next(m);
	if (!c_is_at(m->tokens, "{"))
		return;
	if (parsing->packings.count && vec_last(&parsing->packings))
		add_marker(m, &block.markers, m->tokens.next->at, "record_limit",
			   arena_printf(parsing->arena, "%u", vec_last(&parsing->packings)));
	vec_push(parsing->arena, &m->blocks, block);
	keep_next(m);
}

static void open_enum(struct marking *m)
{
	keep_next(m);
	m->is_packed_enum = false;
	take_attributes(m, NULL, "enum");
	if (m->tokens.next != m->tokens.end && m->tokens.next->kind == C_NAME)
		keep_next(m);
	if (!c_is_at(m->tokens, "{"))
		return;
	vec_push(m->reader->arena, &m->blocks, { .is_enum = true });
	keep_next(m);
}

/* An attribute before a typedef's first name applies to all its names. */
static void take_typedef_attributes(struct marking *m)
{
	take_attributes(m, NULL, "typedef");
	if (m->type.own_alignment && !m->type.has_several_names && !c_is_at(m->tokens, ",") &&
	    !c_is_at(m->tokens, ";"))
		m->type.shared_alignment = m->type.own_alignment;
}

/* Handles a token outside any braces. At the end of a typedef's name, adds its alignment marker. */
static void follow_typedef(struct marking *m, const struct c_token *token)
{
	struct open_typedef *type = &m->type;
	const char *alignment = type->own_alignment ? type->own_alignment : type->shared_alignment;

	if (strcmp(token->text, "typedef") == 0)
		*type = (struct open_typedef){ .is_open = true };
	type->parentheses += strcmp(token->text, "(") == 0;
	type->parentheses -= type->parentheses && strcmp(token->text, ")") == 0;
	if (!type->is_open || type->parentheses || !is_word_in(token->text, ", ;"))
		return;
	/* The marker is declared as a type name, so it gets two numbers that make it unique. */
	if (alignment)
		vec_push(m->reader->arena, &m->kept,
			 { arena_printf(m->reader->arena, ", " LAYOUT_MARKER "%zu_%zu[%s]",
					m->reader->parsing->type_names.entries.count, m->kept.count,
					alignment),
			   .at = token->at });
	type->own_alignment = NULL;
	type->has_several_names = true;
	type->is_open = strcmp(token->text, ",") == 0;
}

static void close_block(struct marking *m, struct block *block)
{
	const struct c_token *brace = m->tokens.next++;

	take_attributes(m, block->is_record ? &block->markers : NULL,
			block->is_enum ? "enum" : "record");
	if (block->is_enum && m->is_packed_enum)
		vec_push(m->reader->arena, &block->markers,
			 { strcmp(vec_last(&m->kept).text, ",") == 0 ? " " PACKED_ENUM_MARKER
								     : ", " PACKED_ENUM_MARKER,
			   .at = brace->at });
	flush(m, &block->markers);
	vec_push(m->reader->arena, &m->kept, *brace);
	m->blocks.count--;
}

static void take_plain_token(struct marking *m, struct block *block)
{
	const struct c_token *token = m->tokens.next;

	if (!block)
		follow_typedef(m, token);
	keep_next(m);
	if (strcmp(token->text, "{") == 0)
		vec_push(m->reader->arena, &m->blocks, { .is_record = false });
	else if (block && strcmp(token->text, ";") == 0)
		flush(m, &block->member_markers);
}

struct c_tokens c_mark_layouts(struct reader *reader, struct c_cursor tokens)
{
	struct marking m = { .reader = reader, .tokens = tokens };

	while (m.tokens.next != m.tokens.end) {
		const struct c_token *token = m.tokens.next;
		struct block *block = m.blocks.count ? &vec_last(&m.blocks) : NULL;

		if (token->kind == C_PRAGMA && starts_with(token->text, "#pragma pack")) {
			apply_pack(reader->parsing, m.tokens.next++->text);
		} else if (!block && m.type.is_open && !m.type.parentheses &&
			   is_word_in(token->text, "__attribute__ __attribute")) {
			take_typedef_attributes(&m);
		} else if (is_word_in(token->text, "__attribute__ __attribute")) {
			take_attributes(&m,
					block && block->is_record ? &block->member_markers : NULL,
					"member");
		} else if (block && block->is_record &&
			   is_word_in(token->text, "_Alignas alignas")) {
			m.tokens.next++;
			add_marker(
				&m, &block->member_markers, token->at, "member_aligned",
				c_spell(reader->arena, c_take_group(&m.tokens, "(", ")"), false));
		} else if (is_word_in(token->text, "struct union")) {
			open_record(&m);
		} else if (strcmp(token->text, "enum") == 0) {
			open_enum(&m);
		} else if (block && c_is_at(m.tokens, "}")) {
			close_block(&m, block);
		} else {
			take_plain_token(&m, block);
		}
	}
	return m.kept;
}
