#include "runtime/arch/operand.h"

#include <asm/ptrace.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/arch/operand_parser.h"

/* clang-format off */
#define REGISTER(name, ...) { offsetof(struct pt_regs, name), { #name, __VA_ARGS__ } }
#define NUMBERED(name) REGISTER(name, #name "d", #name "w", #name "b")

enum { HIGH_BYTE = 4, SPELLINGS };

/* Each register's names for 8, 4, 2 and 1 bytes, and then for its second byte (as in %ah). */
static const struct {
	size_t offset;
	const char *spellings[SPELLINGS];
} registers[] = {
	REGISTER(rax, "eax", "ax", "al", "ah"), REGISTER(rbx, "ebx", "bx", "bl", "bh"),
	REGISTER(rcx, "ecx", "cx", "cl", "ch"), REGISTER(rdx, "edx", "dx", "dl", "dh"),
	REGISTER(rsi, "esi", "si", "sil"),	REGISTER(rdi, "edi", "di", "dil"),
	REGISTER(rbp, "ebp", "bp", "bpl"),	REGISTER(rsp, "esp", "sp", "spl"),
	NUMBERED(r8), NUMBERED(r9), NUMBERED(r10), NUMBERED(r11),
	NUMBERED(r12), NUMBERED(r13), NUMBERED(r14), NUMBERED(r15),
};
/* clang-format on */

static const struct location context_address = { .kind = LOCATION_CONTEXT_ADDRESS, .size = 8 };
static const struct location probe_address = { .kind = LOCATION_CONTEXT,
					       .size = 8,
					       .offset = offsetof(struct pt_regs, rip) };

/* Parses a register's name. The caller has consumed the %. */
static const struct location *parse_register(struct parser *p)
{
	const size_t length = strspn(p->at, SYMBOL_CHARACTERS);

	for (size_t i = 0; i < COUNT_OF(registers); i++) {
		for (size_t width = 0; width < SPELLINGS; width++) {
			const char *spelling = registers[i].spellings[width];
			const int64_t offset = (int64_t)registers[i].offset;

			if (!spelling || strlen(spelling) != length || !take(p, spelling))
				continue;
			if (width == HIGH_BYTE)
				return ARENA_NEW(p->site->arena, struct location,
						 .kind = LOCATION_KERNEL, .size = 1,
						 .offset = offset + 1, .base = &context_address);
			return ARENA_NEW(p->site->arena, struct location, .kind = LOCATION_CONTEXT,
					 .size = (uint8_t)(8 >> width), .offset = offset);
		}
	}
	p->has_failed = true;
	return NULL;
}

static struct location *parse_displacement(struct parser *p)
{
	struct location *sum = new_sum(p);

	while (*p->at && *p->at != '(' && !p->has_failed)
		parse_term(p, sum, &probe_address);
	return sum;
}

/* Parses DISPLACEMENT(BASE,INDEX,SCALE), in which any part may be left out. */
static const struct location *parse_address(struct parser *p)
{
	struct location *displacement = parse_displacement(p);
	struct location *address = new_sum(p);

	address->size = p->site->is_32_bit ? 4 : 8;
	address->base = displacement;
	address->scale = 1;
	if (!take(p, "("))
		return address;
	if (take(p, "%rip")) {
		p->has_failed |= !displacement->base;
	} else if (take(p, "%")) {
		displacement->index = parse_register(p);
		displacement->scale = 1;
	}
	if (take(p, ",%"))
		address->index = parse_register(p);
	if (take(p, ",") && *p->at && strchr("1248", *p->at))
		address->scale = (uint8_t)(*p->at++ - '0');
	p->has_failed |= !take(p, ")");
	return address;
}

static struct probe_value parse_operand(const struct operand_site *site, const char *text)
{
	struct parser p = { .site = site, .at = text };
	const struct type *type = parse_type(&p, site->is_32_bit ? 4 : 8);
	const struct location *location;

	if (!type || !*p.at)
		return (struct probe_value){ 0 };
	if (take(&p, "$"))
		location = parse_displacement(&p);
	else if (take(&p, "%"))
		location = parse_register(&p);
	else
		location = ARENA_NEW(site->arena, struct location, .kind = LOCATION_USER,
				     .size = (uint8_t)type->size, .base = parse_address(&p));
	return (struct probe_value){ .location = p.has_failed || *p.at ? NULL : location,
				     .type = type,
				     .is_widened = true };
}

struct value_list operands_parse(const struct operand_site *site, const char *text)
{
	struct value_list values = { 0 };
	char *rest = NULL;

	for (char *word = strtok_r(arena_strdup(site->arena, text), " ", &rest); word;
	     word = strtok_r(NULL, " ", &rest))
		vec_push(site->arena, &values, parse_operand(site, word));
	return values;
}
