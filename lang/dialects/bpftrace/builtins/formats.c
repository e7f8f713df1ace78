/* Parses the formats of printf() and its kin, and checks their arguments. */
#include <ctype.h>
#include <string.h>

#include "lang/base/bits.h"
#include "lang/dialects/bpftrace/checker.h"

/* The first match wins, so a name comes before the shorter names that are prefixes of it. */
static const struct conversion_name {
	const char *name;
	enum conversion conversion;
} conversions[] = {
	{ "d", CONVERT_SIGNED },	 { "i", CONVERT_SIGNED },     { "u", CONVERT_UNSIGNED },
	{ "o", CONVERT_OCTAL },		 { "x", CONVERT_HEX },	      { "X", CONVERT_HEX_UPPER },
	{ "c", CONVERT_CHARACTER },	 { "p", CONVERT_POINTER },    { "s", CONVERT_ANY },
	{ "rx", CONVERT_ESCAPED_BYTES }, { "rh", CONVERT_HEX_BYTES }, { "r", CONVERT_ANY },
	{ "gr", CONVERT_GFP_FLAGS },
};

/* The conversions of C that are errors here. Any other unknown one is plain text. */
static const char refused_letters[] = "aAeEfFgGn";

/* Parses a width or a precision. A `*` is accepted and ignored. */
static const char *parse_count(const char *at, int32_t *count)
{
	if (*at == '*')
		return at + 1;
	for (; isdigit((unsigned char)*at); at++)
		*count = (int32_t)min_u64(10 * (uint64_t)(*count > 0 ? *count : 0) + (*at - '0'),
					  FORMAT_WIDTH_MAX);
	return at;
}

/* Parses what lies between a percent sign and the name of its conversion. */
static const char *parse_modifiers(const char *at, struct format_piece *piece)
{
	static const char flags[] = "-+ #0"; /* in the order of enum format_flag */

	for (size_t i = 0; flags[i]; i++) {
		if (*at == flags[i]) {
			piece->flags |= 1U << i;
			at++;
		}
	}
	at = parse_count(at, &piece->width);
	if (*at == '.')
		at = parse_count(at + 1, &piece->precision);
	if (!*at || !strchr("hljzt", *at))
		return at;

	const bool is_doubled = (*at == 'h' || *at == 'l') && at[1] == *at;

	piece->size = *at != 'h' ? 8 : is_doubled ? 1 : 2;
	return at + 1 + is_doubled;
}

/* Parses text up to the end of the next conversion. Returns what follows, or NULL if refused. */
static const char *parse_piece(const char *at, struct format_piece *piece)
{
	*piece = (struct format_piece){ .text = at,
					.length = strcspn(at, "%"),
					.width = FORMAT_ABSENT,
					.precision = FORMAT_ABSENT };
	at += piece->length;
	if (!*at)
		return at;

	const char *name = parse_modifiers(at + 1, piece);

	piece->letter = *name;
	for (size_t i = 0; i < COUNT_OF(conversions); i++) {
		const size_t length = strlen(conversions[i].name);

		if (strncmp(name, conversions[i].name, length) == 0) {
			piece->conversion = conversions[i].conversion;
			return name + length;
		}
	}
	if (*name && strchr(refused_letters, *name))
		return NULL;
	piece->length++;
	return *name == '%' ? name + 1 : at + 1;
}

static const struct node *check_argument_for(struct bt_checker *b, const struct format_piece *piece,
					     const struct bt_node *syntax)
{
	const struct node *value = bt_value(b, syntax);

	if (failed(value) || piece->letter == 's' ||
	    (piece->letter == 'r' ? value->type->role == ROLE_BUFFER : type_is_scalar(value->type)))
		return value;
	return reject(b->c, syntax->at, "unsupported format specifier for type '%s': %c%s",
		      bt_spell(b, value->type), piece->letter, piece->letter == 'g' ? "r" : "");
}

const struct node *bt_check_formatted(struct bt_checker *b, const struct bt_node *call,
				      enum action_kind kind, int64_t value)
{
	struct checker *c = b->c;
	const char *text = bt_text(b, bt_child(call, 0), "a format");
	struct format *format = ARENA_ARRAY(b->arena, struct format, 1);
	struct node *action = make_action(c, kind, call->text, call->at);
	const size_t given = call->children.count - 1;

	if (!text)
		return failure();
	while (*text) {
		struct format_piece piece;

		text = parse_piece(text, &piece);
		if (!text)
			return reject(c, call->at, "unsupported format specifier: %c",
				      piece.letter);
		vec_push(b->arena, &format->pieces, piece);
	}

	const struct piece_list wanted = format_arguments(c, format);
	bool has_failed = false;

	if (given != wanted.count)
		return reject(
			c, call->at, "%s arguments for format string (%zu supplied, %zu expected)",
			given > wanted.count ? "too many" : "not enough", given, wanted.count);
	action->format = format;
	action->value = value;
	for (size_t i = 0; i < given; i++) {
		add_child(c, action, check_argument_for(b, wanted.items[i], bt_child(call, i + 1)));
		has_failed |= failed(node_child(action, i));
	}
	return has_failed ? failure() : action;
}
