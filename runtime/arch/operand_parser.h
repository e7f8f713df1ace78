/* The parts of the syntax of static probes' operands that are the same on every processor. */
#pragma once

#include <ctype.h>
#include <stdlib.h>

#include "lang/base/str.h"
#include "runtime/arch/operand.h"

#define SYMBOL_CHARACTERS "0123456789_.$abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

struct parser {
	const struct operand_site *site;
	const char *at;
	bool has_failed;
};

static inline bool take(struct parser *p, const char *text)
{
	p->at += strspn(p->at, " ");
	if (!starts_with(p->at, text))
		return false;
	p->at += strlen(text);
	return true;
}

static inline const char *take_word(struct parser *p)
{
	p->at += strspn(p->at, " ");

	const size_t length = strspn(p->at, SYMBOL_CHARACTERS);

	p->at += length;
	return arena_strndup(p->site->arena, p->at - length, length);
}

static inline struct location *new_sum(struct parser *p)
{
	return ARENA_NEW(p->site->arena, struct location, .kind = LOCATION_SUM, .size = 8);
}

/*
 * Adds a signed number, or a symbol, to `sum`. A sum may have one symbol. That becomes an offset
 * from `program_counter`, so that it is right wherever the file is loaded.
 */
static inline void parse_term(struct parser *p, struct location *sum,
			      const struct location *program_counter)
{
	const struct operand_site *site = p->site;
	const bool is_negative = !take(p, "+") && take(p, "-");
	const char *term = take_word(p);
	char *end = NULL;
	uint64_t value = 0;

	if (isdigit((unsigned char)*term)) {
		value = strtoull(term, &end, 0);
		p->has_failed |= *end != '\0';
	} else {
		p->has_failed |= !*term || is_negative || sum->base ||
				 !site->find_symbol(site->context, term, &value);
		value -= site->address;
		sum->base = program_counter;
	}
	sum->offset = (int64_t)((uint64_t)sum->offset + (is_negative ? -value : value));
}

/*
 * Parses an operand's optional prefix, such as `-4@`, and returns the type that it gives. NULL if
 * the prefix is invalid, or is that of a floating-point operand, which has an f before the @.
 */
static inline const struct type *parse_type(struct parser *p, unsigned default_size)
{
	const bool has_size =
		strchr(p->at, '@') && (*p->at == '-' || isdigit((unsigned char)*p->at));
	const bool is_signed = has_size && take(p, "-");
	const unsigned size = has_size ? (unsigned)(*p->at++ - '0') : default_size;

	if ((size != 1 && size != 2 && size != 4 && size != 8) || (has_size && !take(p, "@")))
		return NULL;
	return type_integer(size, is_signed);
}
