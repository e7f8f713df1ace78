/* Types as a script writes them, and how to tell one from an expression. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

#define C_INTEGER_WORDS "signed unsigned char short int long"

enum { RENAMINGS_MAX = 8 };

/* The body of the #define that the token names, or NULL. */
static const char *macro_body(struct bt_parser *p, struct bt_token name)
{
	const char *text = arena_strndup(p->arena, loc_text(name.at), name.at.length);

	return dict_get(&p->reading->unexpanded, text) ? text : bt_c_macro(p, text);
}

static bool is_one_name(const char *text)
{
	return *text && !strchr(DIGITS, *text) && !text[strspn(text, NAME_CHARACTERS)];
}

/* A #define may give a type another name. */
static const char *parse_type_name(struct bt_parser *p)
{
	const char *name = bt_expect_kind(p, TOKEN_NAME, "the name of a type");

	for (unsigned i = 0; i < RENAMINGS_MAX; i++) {
		const char *body = bt_c_macro(p, name);

		if (!body || !is_one_name(body))
			break;
		name = body;
	}
	return name;
}

/* Takes a type such as `unsigned long`, which only a #define may use. NULL if none comes next. */
static const char *parse_c_integer(struct bt_parser *p)
{
	static const char *const names[] = { "uint8", "uint16", "uint32", "uint64" };
	bool is_signed = true;
	size_t width = 2;

	if (!p->macro || !bt_token_is_in(p->token, C_INTEGER_WORDS))
		return NULL;
	for (; bt_token_is_in(p->token, C_INTEGER_WORDS); bt_skip(p, p->token.at)) {
		is_signed &= !bt_token_is(p->token, "unsigned");
		width = bt_token_is(p->token, "char")	 ? 0
			: bt_token_is(p->token, "short") ? 1
			: bt_token_is(p->token, "long")	 ? 3
							 : width;
	}
	return names[width] + is_signed;
}

static struct bt_node *parse_base(struct bt_parser *p)
{
	const struct loc start = p->token.at;
	const char *integer = parse_c_integer(p);

	if (integer)
		return bt_leaf(p, BT_TYPE_NAME, start, integer);

	const enum bt_kind kind = bt_accept(p, "struct")   ? BT_TYPE_STRUCT
				  : bt_accept(p, "union")  ? BT_TYPE_UNION
				  : bt_accept(p, "enum")   ? BT_TYPE_ENUM
				  : bt_accept(p, "typeof") ? BT_TYPEOF
							   : BT_TYPE_NAME;

	if (kind != BT_TYPEOF)
		return bt_leaf(p, kind, start, parse_type_name(p));
	bt_expect(p, "(");

	struct bt_node *operand = bt_parse_type_or_expression(p);

	bt_expect(p, ")");
	return BT_BUILD(p, BT_TYPEOF, start, operand);
}

struct bt_node *bt_parse_type(struct bt_parser *p)
{
	const struct loc start = p->token.at;
	struct bt_node *type = parse_base(p);

	for (;;) {
		/* In `let $p: int8*= 0`, the star and the equals sign are two tokens. */
		p->token.at.length -= bt_token_is(p->token, "*=");
		if (bt_accept(p, "*")) {
			type = BT_BUILD(p, BT_TYPE_POINTER, start, type);
		} else if (bt_accept(p, "[")) {
			const uint64_t length = bt_token_is(p->token, "]") ? 0 : bt_parse_count(p);

			bt_expect(p, "]");
			type = BT_BUILD(p, BT_TYPE_ARRAY, start, type);
			type->value = length;
		} else {
			return type;
		}
	}
}

/* Whether a name is known to be a value. Any other name may be a type. */
static bool names_value(struct bt_parser *p, struct bt_token name)
{
	const char *text = loc_text(name.at);
	const char *body = macro_body(p, name);

	return (body && !is_one_name(body)) ||
	       bt_token_is_in(name, BT_RESERVED_NAMES " retval true false") ||
	       starts_with(text, "__builtin_") ||
	       (starts_with(text, "arg") && name.at.length > 3 &&
		strspn(text + 3, DIGITS) == name.at.length - 3);
}

static bool starts_type(const struct bt_parser *p, struct bt_token token)
{
	return bt_token_is_in(token, "struct union enum typeof") ||
	       (p->macro && bt_token_is_in(token, C_INTEGER_WORDS));
}

/* The token after a name and the suffixes that a type could have. */
static struct bt_token skip_named_type(struct bt_token name, bool *is_pointer)
{
	struct bt_token token = bt_token_after(name);

	for (;; token = bt_token_after(token)) {
		if (bt_token_is(token, "*")) {
			*is_pointer = true;
			continue;
		}
		if (!bt_token_is(token, "["))
			return token;

		struct bt_token end = bt_token_after(token);

		if (end.kind == TOKEN_NUMBER || end.kind == TOKEN_PARAMETER)
			end = bt_token_after(end);
		if (!bt_token_is(end, "]"))
			return token;
		token = end;
	}
}

static bool starts_operand(const struct bt_parser *p, struct bt_token token)
{
	if (token.kind != TOKEN_SYMBOL)
		return token.kind != TOKEN_END;
	if (bt_token_is_in(token, "& ++ --"))
		return bt_token_after(token).kind == TOKEN_VARIABLE ||
		       bt_token_after(token).kind == TOKEN_MAP;
	return bt_token_is_in(token, "( - ! ~ *") || (bt_token_is(token, "{") && !p->in_condition);
}

/* Guesses by convention: constants are written in capitals, and types are not. */
static bool looks_like_type(struct bt_token name)
{
	return strcspn(loc_text(name.at), "abcdefghijklmnopqrstuvwxyz)") < name.at.length;
}

bool bt_starts_cast(struct bt_parser *p)
{
	const struct bt_token first = bt_token_after(p->token);
	bool is_pointer = false;

	if (starts_type(p, first))
		return true;
	if (first.kind != TOKEN_NAME || names_value(p, first))
		return false;

	const struct bt_token end = skip_named_type(first, &is_pointer);
	const struct bt_token next = bt_token_after(end);
	/* In C macros, `(SIZE) - 1` is far more often a subtraction than a cast. */
	const bool is_operator = (p->macro || macro_body(p, first)) &&
				 bt_token_is_in(next, "- * &") && !looks_like_type(first);

	return bt_token_is(end, ")") && (is_pointer || (starts_operand(p, next) && !is_operator));
}

struct bt_node *bt_parse_type_or_expression(struct bt_parser *p)
{
	bool is_pointer = false;
	const bool is_type = starts_type(p, p->token) ||
			     (p->token.kind == TOKEN_NAME && !names_value(p, p->token) &&
			      bt_token_is_in(skip_named_type(p->token, &is_pointer), ") ,"));

	if (!bt_enter(p))
		return bt_leaf(p, BT_INTEGER, p->token.at, NULL);

	struct bt_node *operand = is_type ? bt_parse_type(p) : bt_parse_expression(p);

	p->depth--;
	return operand;
}
