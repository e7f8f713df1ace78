/* Parses integers, strings and positional parameters. */
#include <ctype.h>
#include <errno.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

#define HEX_DIGITS DIGITS "abcdefABCDEF"

/* What the suffix multiplies by, or 0 if it is not one. */
static uint64_t suffix_factor(const char *suffix)
{
	static const uint64_t nanoseconds[] = {
		1, 1000, 1000000, 1000000000, 60000000000, 3600000000000, 86400000000000,
	};
	const size_t unit = choice_index(suffix, "ns|us|ms|s|m|h|d", strncmp);

	if (unit != NO_CHOICE)
		return nanoseconds[unit];
	return is_choice_in_any_case(suffix, "|u|l|ll|ul|ull");
}

const char *bt_read_number(struct arena *arena, const char *text, uint64_t *value)
{
	char *digits = arena_strdup(arena, text);
	char *rest = digits;

	for (const char *at = text; *at; at++)
		if (*at != '_' || !isxdigit((unsigned char)at[strspn(at, "_")]))
			*rest++ = *at;
	*rest = '\0';
	errno = 0;
	*value = strtoull(digits, &rest, 0);

	bool overflows = errno == ERANGE;

	if (tolower((unsigned char)*rest) == 'e' && isdigit((unsigned char)rest[1]))
		for (unsigned long power = strtoul(rest + 1, &rest, 10);
		     power && *value && !overflows; power--)
			overflows = __builtin_mul_overflow(*value, 10, value);
	if (!isdigit((unsigned char)*text) || !suffix_factor(rest) ||
	    strncasecmp(text, "0b", 2) == 0)
		return "is not a valid integer";
	if (overflows || __builtin_mul_overflow(*value, suffix_factor(rest), value))
		return "overflows 64 bits";
	return NULL;
}

struct bt_node *bt_parse_number(struct bt_parser *p)
{
	const struct loc at = p->token.at;
	const char *text = bt_take(p);
	struct bt_node *number = bt_leaf(p, BT_INTEGER, at, NULL);
	const char *problem = bt_read_number(p->arena, text, &number->value);

	if (problem)
		bt_fail(p, at, "%s %s", text, problem);
	return number;
}

/* Decodes the escape at `*at`, which is just past a backslash, and advances `*at`. */
static char read_escape(struct bt_parser *p, struct loc string, const char **at)
{
	static const char letters[] = "ntr\"\\";
	const char *letter = strchr(letters, **at);
	const bool is_hex = **at == 'x';
	const char *digits = *at + is_hex;
	char number[4] = "";
	const size_t length =
		min_u64(strspn(digits, is_hex ? HEX_DIGITS : "01234567"), is_hex ? 2 : 3);
	const unsigned long value = strtoul(memcpy(number, digits, length), NULL, is_hex ? 16 : 8);

	if (!letter && !length)
		bt_fail(p, string, "unknown escape '\\%c'", **at);
	else if (value > UINT8_MAX)
		bt_fail(p, string, "the escape '\\%s' is above 255", number);
	*at = length ? digits + length : *at + 1;
	return (char)(letter ? "\n\t\r\"\\"[letter - letters] : (char)value);
}

struct bt_node *bt_parse_string(struct bt_parser *p)
{
	const struct loc at = p->token.at;
	const char *end = loc_text(at) + at.length - 1;
	char *bytes = arena_alloc(p->arena, at.length);

	bt_skip(p, at);

	struct bt_node *string = bt_leaf(p, BT_STRING, at, bytes);

	for (const char *next = loc_text(at) + 1; next < end; string->value++) {
		bytes[string->value] = *next++;
		if (next[-1] == '\\')
			bytes[string->value] = read_escape(p, at, &next);
	}
	return string;
}

const char *bt_parameter_text(struct bt_parser *p, struct loc at)
{
	const struct name_list *arguments = &p->reader->input->arguments;
	const unsigned long long number = strtoull(loc_text(at) + 1, NULL, 10);

	if (number == 0 || number > INT64_MAX) {
		bt_fail(p, at, "there cannot be a parameter %.*s; the first is $1", (int)at.length,
			loc_text(at));
		return NULL;
	}
	if (number > arguments->count)
		return NULL;
	p->reader->parsing->are_arguments_used[number - 1] = true;
	if (!reader_count_expansion(p->reader, at, strlen(arguments->items[number - 1])))
		return NULL;
	return arguments->items[number - 1];
}

struct bt_node *bt_parse_parameter(struct bt_parser *p)
{
	const struct loc at = p->token.at;
	const bool is_count = strcmp(bt_take(p), "$#") == 0;
	struct bt_node *literal = bt_leaf(p, BT_INTEGER, at, NULL);

	if (is_count) {
		literal->value = p->reader->input->arguments.count;
		return literal;
	}

	struct bt_node *parameter = BT_BUILD(p, BT_PARAMETER, at, literal);
	const char *word = parameter->text = bt_parameter_text(p, at);

	if (!word || !*word) {
		if (!p->in_str && !p->has_failed)
			diag_warning(p->reader->diag, parameter->at,
				     "Positional parameter %.*s is empty or not provided.",
				     (int)at.length, loc_text(at));
		return parameter;
	}
	literal->is_negative = *word == '-';
	if (bt_read_number(p->arena, word + (*word == '-' || *word == '+'), &literal->value) ||
	    (literal->is_negative && literal->value > (uint64_t)INT64_MAX + 1))
		*literal = (struct bt_node){
			.kind = BT_STRING, .at = at, .text = word, .value = strlen(word)
		};
	return parameter;
}
