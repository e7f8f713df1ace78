/* Parses expressions. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

static const struct binary_operator {
	const char *text;
	enum operator_kind op;
	unsigned precedence;
} binary_operators[] = {
	{ "||", OP_LOGICAL_OR, 1 },
	{ "&&", OP_LOGICAL_AND, 2 },
	{ "|", OP_OR, 3 },
	{ "^", OP_XOR, 4 },
	{ "&", OP_AND, 5 },
	{ "==", OP_EQUAL, 6 },
	{ "!=", OP_NOT_EQUAL, 6 },
	{ "<", OP_LESS, 7 },
	{ "<=", OP_LESS_EQUAL, 7 },
	{ ">", OP_GREATER, 7 },
	{ ">=", OP_GREATER_EQUAL, 7 },
	{ "<<", OP_SHIFT_LEFT, 8 },
	{ ">>", OP_SHIFT_RIGHT, 8 },
	{ "+", OP_ADD, 9 },
	{ "-", OP_SUBTRACT, 9 },
	{ "*", OP_MULTIPLY, 10 },
	{ "/", OP_DIVIDE, 10 },
	{ "%", OP_REMAINDER, 10 },
};

static struct bt_node *parse_unary(struct bt_parser *p);

static const struct binary_operator *find_operator(struct bt_token token)
{
	for (size_t i = 0; token.kind == TOKEN_SYMBOL && i < COUNT_OF(binary_operators); i++)
		if (bt_token_is(token, binary_operators[i].text))
			return &binary_operators[i];
	return NULL;
}

enum operator_kind bt_assignment_operator(struct bt_token token)
{
	if (!bt_token_is_in(token, "+= -= *= /= %= &= |= ^= <<= >>="))
		return OP_NONE;
	token.at.length--;
	return find_operator(token)->op;
}

/*
 * Parses an expression inside brackets. It does not count as being in an enclosing condition or
 * predicate.
 */
static struct bt_node *parse_enclosed(struct bt_parser *p)
{
	const bool in_condition = p->in_condition;
	const bool in_predicate = p->in_predicate;

	p->in_condition = p->in_predicate = false;

	struct bt_node *node = bt_parse_expression(p);

	p->in_condition = in_condition;
	p->in_predicate = in_predicate;
	return node;
}

/* Adds expressions separated by commas, and takes the `closing` bracket. */
static struct bt_node *parse_list(struct bt_parser *p, struct bt_node *list, const char *closing)
{
	do
		vec_push(p->arena, &list->children, parse_enclosed(p));
	while (bt_accept(p, ","));
	bt_expect(p, closing);
	list->at = bt_span(p, list->at);
	return list;
}

static struct bt_node *parse_record(struct bt_parser *p, struct loc start)
{
	struct bt_node *record = bt_leaf(p, BT_RECORD, start, NULL);
	struct dict names = { 0 };

	do {
		const struct loc at = p->token.at;
		const char *name = bt_expect_kind(p, TOKEN_NAME, "the name of a member");

		if (dict_get(&names, name))
			bt_fail(p, at, "the record already has a member '%s'", name);
		dict_put(p->arena, &names, name, record);
		bt_expect(p, "=");
		vec_push(p->arena, &record->children, BT_BUILD(p, BT_FIELD, at, parse_enclosed(p)));
		vec_last(&record->children)->text = name;
	} while (bt_accept(p, ","));
	bt_expect(p, ")");
	record->at = bt_span(p, start);
	return record;
}

static struct bt_node *parse_parentheses(struct bt_parser *p, struct loc start)
{
	if (p->token.kind == TOKEN_NAME && bt_token_is(bt_token_after(p->token), "="))
		return parse_record(p, start);

	struct bt_node *node = parse_enclosed(p);

	if (!bt_token_is(p->token, ",")) {
		bt_expect(p, ")");
		return node;
	}
	node = BT_BUILD(p, BT_TUPLE, start, node);
	while (bt_accept(p, ",") && !bt_token_is(p->token, ")"))
		vec_push(p->arena, &node->children, parse_enclosed(p));
	bt_expect(p, ")");
	node->at = bt_span(p, start);
	return node;
}

static struct bt_node *parse_type_query(struct bt_parser *p, enum bt_kind kind, struct loc start)
{
	bt_expect(p, "(");

	struct bt_node *query = BT_BUILD(p, kind, start, bt_parse_type_or_expression(p));

	if (kind == BT_OFFSETOF) {
		bt_expect(p, ",");
		do {
			const struct loc at = p->token.at;
			const char *name = bt_expect_kind(p, TOKEN_NAME, "the name of a member");

			vec_push(p->arena, &query->children, bt_leaf(p, BT_NAME, at, name));
		} while (bt_accept(p, "."));
	}
	bt_expect(p, ")");
	query->at = bt_span(p, start);
	return query;
}

static struct bt_node *parse_word(struct bt_parser *p)
{
	const struct loc start = p->token.at;

	if (bt_token_is(p->token, "if"))
		return bt_parse_if(p);
	if (bt_token_is_in(p->token, "struct union enum typeof"))
		return bt_parse_type(p);
	if (bt_token_is_in(p->token,
			   "break continue else for import let macro return unroll while"))
		bt_expected(p, "an expression");
	if (bt_accept(p, "sizeof"))
		return parse_type_query(p, BT_SIZEOF, start);
	if (bt_accept(p, "offsetof"))
		return parse_type_query(p, BT_OFFSETOF, start);
	if (bt_accept(p, "typeinfo"))
		return parse_type_query(p, BT_TYPEINFO, start);

	struct bt_node *node = bt_leaf(p, BT_NAME, start, bt_take(p));

	if (is_word_in(node->text, "true false")) {
		node->kind = BT_BOOL;
		node->value = *node->text == 't';
	} else if (bt_accept(p, "(")) {
		node->kind = BT_CALL;
		p->in_str = strcmp(node->text, "str") == 0;
		if (!bt_accept(p, ")"))
			parse_list(p, node, ")");
		p->in_str = false;
		node->at = bt_span(p, start);
	} else {
		return bt_expand_c_macro(p, node);
	}
	return node;
}

static struct bt_node *parse_primary(struct bt_parser *p)
{
	const struct loc start = p->token.at;

	switch (p->token.kind) {
	case TOKEN_NUMBER:
		return bt_parse_number(p);
	case TOKEN_STRING:
		return bt_parse_string(p);
	case TOKEN_PARAMETER:
		return bt_parse_parameter(p);
	case TOKEN_VARIABLE:
		return bt_leaf(p, BT_VARIABLE, start, bt_take(p));
	case TOKEN_MAP:
		return bt_leaf(p, BT_MAP, start, bt_take(p));
	case TOKEN_NAME:
		return parse_word(p);
	default:
		break;
	}
	if (bt_accept(p, "("))
		return parse_parentheses(p, start);
	if (bt_token_is(p->token, "{"))
		return bt_parse_block(p);
	bt_expected(p, "an expression");
	return bt_leaf(p, BT_INTEGER, start, NULL);
}

uint64_t bt_parse_count(struct bt_parser *p)
{
	if (!bt_enter(p))
		return 0;

	const struct bt_node *count = parse_primary(p);

	p->depth--;
	if (count->kind == BT_PARAMETER)
		count = bt_child(count, 0);
	if (count->kind != BT_INTEGER || count->is_negative)
		bt_fail(p, count->at, "this must be an integer literal that is not negative");
	return count->value;
}

static struct bt_node *make_step(struct bt_parser *p, struct loc start, struct bt_node *target,
				 const char *symbol)
{
	struct bt_node *step = BT_BUILD(p, BT_STEP, start, target);

	if (target->kind != BT_VARIABLE && target->kind != BT_MAP &&
	    (target->kind != BT_INDEX || bt_child(target, 0)->kind != BT_MAP))
		bt_fail(p, step->at, "'%s' takes only a variable or a map", symbol);
	step->op = *symbol == '+' ? OP_ADD : OP_SUBTRACT;
	return step;
}

static struct bt_node *parse_member(struct bt_parser *p, struct loc start, struct bt_node *base)
{
	struct bt_node *member;

	if (p->token.kind == TOKEN_NUMBER) {
		const uint64_t position = bt_parse_number(p)->value;

		member = BT_BUILD(p, BT_POSITION, start, base);
		member->value = position;
		if (base->kind == BT_INTEGER)
			bt_fail(p, member->at, "there are no floating-point numbers");
		return member;
	}

	const char *name = bt_expect_kind(p, TOKEN_NAME, "the name of a member");

	member = BT_BUILD(p, BT_MEMBER, start, base);
	member->text = name;
	return member;
}

static struct bt_node *parse_postfix(struct bt_parser *p)
{
	const struct loc start = p->token.at;
	struct bt_node *node = parse_primary(p);

	for (;;) {
		if (bt_accept(p, ".") || bt_accept(p, "->")) {
			node = parse_member(p, start, node);
		} else if (bt_accept(p, "[")) {
			struct bt_node *keys =
				parse_list(p, bt_leaf(p, BT_TUPLE, p->token.at, NULL), "]");

			keys->at.length -= keys->at.length > 0;
			node = BT_BUILD(p, BT_INDEX, start, node,
					keys->children.count == 1 ? bt_child(keys, 0) : keys);
		} else if (bt_token_is_in(p->token, "++ --")) {
			node = make_step(p, start, node, bt_take(p));
			node->value = 1;
		} else {
			return node;
		}
	}
}

static struct bt_node *parse_prefixed(struct bt_parser *p)
{
	const struct loc start = p->token.at;

	if (bt_token_is_in(p->token, "- ! ~ * &")) {
		static const enum operator_kind operators[] = { OP_SUBTRACT, OP_NOT, OP_COMPLEMENT,
								OP_DEREFERENCE, OP_ADDRESS };
		const size_t index = strcspn("-!~*&", bt_take(p));
		struct bt_node *node = BT_BUILD(p, BT_UNARY, start, parse_unary(p));

		node->op = operators[index];
		return node;
	}
	if (bt_token_is_in(p->token, "++ --")) {
		const char *symbol = bt_take(p);

		return make_step(p, start, parse_unary(p), symbol);
	}
	if (bt_accept(p, "comptime"))
		return BT_BUILD(p, BT_COMPTIME, start, parse_unary(p));
	if (!bt_token_is(p->token, "(") || !bt_starts_cast(p))
		return parse_postfix(p);
	bt_expect(p, "(");

	struct bt_node *type = bt_parse_type(p);

	bt_expect(p, ")");
	return BT_BUILD(p, BT_CAST, start, type, parse_unary(p));
}

static struct bt_node *parse_unary(struct bt_parser *p)
{
	if (!bt_enter(p))
		return bt_leaf(p, BT_INTEGER, p->token.at, NULL);

	struct bt_node *node = parse_prefixed(p);

	p->depth--;
	return node;
}

struct bt_node *bt_parse_condition(struct bt_parser *p)
{
	const bool in_condition = p->in_condition;

	p->in_condition = true;

	struct bt_node *node = parse_unary(p);

	p->in_condition = in_condition;
	return node;
}

static bool ends_predicate(const struct bt_parser *p)
{
	if (!p->in_predicate || !bt_token_is(p->token, "/"))
		return false;

	const struct bt_token next = bt_token_after(p->token);

	return next.kind == TOKEN_END || bt_token_is(next, "{");
}

static struct bt_node *parse_binary(struct bt_parser *p, unsigned lowest)
{
	const struct loc start = p->token.at;
	struct bt_node *left = parse_unary(p);

	for (;;) {
		const struct binary_operator *found = find_operator(p->token);

		if (!found || found->precedence < lowest || ends_predicate(p))
			return left;
		bt_skip(p, p->token.at);
		left = BT_BUILD(p, BT_BINARY, start, left, parse_binary(p, found->precedence + 1));
		left->op = found->op;
	}
}

struct bt_node *bt_parse_expression(struct bt_parser *p)
{
	const struct loc start = p->token.at;
	struct bt_node *node = parse_binary(p, 1);

	if (!bt_accept(p, "?") || !bt_enter(p))
		return node;
	if (bt_accept(p, ":")) {
		node = BT_BUILD(p, BT_OR_ELSE, start, node, bt_parse_expression(p));
	} else {
		struct bt_node *first = bt_parse_expression(p);

		bt_expect(p, ":");
		node = BT_BUILD(p, BT_IF, start, node, first, bt_parse_expression(p));
	}
	p->depth--;
	return node;
}
