/* Operands look like `8@x0 -4@[sp, 28] 8@[x1, x2, lsl 3] -4@5 4@[x0, #:lo12:counter]`. */
#include "runtime/arch/operand.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arch/operand_parser.h"
#include "runtime/arch/user.h"

enum { STACK_POINTER = 31, PAGE_OFFSET_MASK = 0xfff };

/* Returns NULL, and consumes nothing, unless a general register comes next. */
static struct location *parse_register(struct parser *p)
{
	const char *start = p->at;
	const char *name = take_word(p);
	const bool is_numbered = (*name == 'x' || *name == 'w') && isdigit((unsigned char)name[1]);
	char *end = NULL;
	const unsigned long number = is_numbered ? strtoul(name + 1, &end, 10) : STACK_POINTER;

	if (strcmp(name, "xzr") == 0 || strcmp(name, "wzr") == 0)
		return new_sum(p);
	if (is_numbered ? !*end && number < STACK_POINTER : strcmp(name, "sp") == 0)
		return ARENA_NEW(p->site->arena, struct location, .kind = LOCATION_CONTEXT,
				 .size = *name == 'w' ? 4 : 8, .offset = 8 * (int64_t)number);
	p->at = start;
	return NULL;
}

static struct location *parse_constant(struct parser *p)
{
	struct location *sum = new_sum(p);

	do
		parse_term(p, sum, &user_program_counter);
	while (!p->has_failed && (*p->at == '+' || *p->at == '-'));
	return sum;
}

/* Parses the constant after a base register. With :lo12:, the register holds a symbol's page. */
static int64_t parse_offset(struct parser *p)
{
	take(p, "#");

	const bool is_in_page = take(p, ":lo12:");
	const struct location *constant = parse_constant(p);

	p->has_failed |= is_in_page != (constant->base != NULL);
	return is_in_page ? (int64_t)(((uint64_t)constant->offset + p->site->address) &
				      PAGE_OFFSET_MASK)
			  : constant->offset;
}

/* Parses what may follow an index register, such as `, sxtw 2`. */
static void parse_scaling(struct parser *p, struct location *index, struct location *address)
{
	address->index = index;
	address->scale = 1;
	if (!take(p, ","))
		return;
	index->is_signed = take(p, "sxtw") || take(p, "sxtx");
	p->has_failed |= !index->is_signed && !take(p, "uxtw") && !take(p, "lsl");
	take(p, "#");
	if (*p->at >= '0' && *p->at <= '3')
		address->scale = 1 << (*p->at++ - '0');
}

/* The caller has consumed the opening bracket. */
static const struct location *parse_address(struct parser *p)
{
	struct location *address = new_sum(p);

	address->base = parse_register(p);
	if (take(p, ",")) {
		struct location *index = parse_register(p);

		if (index)
			parse_scaling(p, index, address);
		else
			address->offset = parse_offset(p);
	}
	p->has_failed |= !address->base || !take(p, "]");
	return address;
}

static struct probe_value parse_operand(const struct operand_site *site, const char *text)
{
	struct parser p = { .site = site, .at = text };
	const struct type *type = parse_type(&p, 8);
	const struct location *location;

	if (!type)
		return (struct probe_value){ 0 };
	if (take(&p, "[")) {
		location = ARENA_NEW(site->arena, struct location, .kind = LOCATION_USER,
				     .size = (uint8_t)type->size, .base = parse_address(&p));
	} else if (!(location = parse_register(&p))) {
		take(&p, "#");
		location = parse_constant(&p);
	}
	return (struct probe_value){ .location = p.has_failed || *p.at ? NULL : location,
				     .type = type,
				     .is_widened = true };
}

/* Spaces separate operands, except within brackets. */
static size_t operand_length(const char *text)
{
	const size_t length = strcspn(text, " [");
	const char *end = text[length] == '[' ? strchrnul(text, ']') : text + length;

	return (size_t)(end - text) + strcspn(end, " ");
}

struct value_list operands_parse(const struct operand_site *site, const char *text)
{
	struct value_list values = { 0 };

	while (*(text += strspn(text, " "))) {
		const size_t length = operand_length(text);

		vec_push(site->arena, &values,
			 parse_operand(site, arena_strndup(site->arena, text, length)));
		text += length;
	}
	return values;
}
