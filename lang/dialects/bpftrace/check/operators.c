/*
 * Operators. Arithmetic is done in 64 bits, and is signed if an operand is, or for a subtraction.
 * Literals are folded exactly.
 */
#include <string.h>

#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

const struct node *bt_condition(struct bt_checker *b, const struct node *value)
{
	if (failed(value))
		return value;
	if (value->kind == NODE_TEXT)
		return bt_bool(b, value->at, *value->text);
	if (value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_POINTER)
		return reject(b->c, value->at, "a condition cannot be %s",
			      bt_spell(b, value->type));
	return value->is_literal ? bt_bool(b, value->at, value->value)
				 : cast(b->c, value, &type_bool);
}

/*
 * Gives the type bool to a test whose value is already 0 or 1, with no conversion, so that a branch
 * on it costs nothing extra.
 */
static const struct node *as_bool(struct bt_checker *b, const struct node *test, bool is_literal)
{
	if (failed(test))
		return test;
	if (test->kind == NODE_CONSTANT && is_literal)
		return bt_bool(b, test->at, test->value);

	struct node *copy = arena_copy(b->arena, test, sizeof(*test));

	copy->type = &type_bool;
	return copy;
}

static const struct node *reject_operands(struct bt_checker *b, enum operator_kind op,
					  struct loc at, const struct node *left,
					  const struct node *right)
{
	return reject(b->c, at, "'%s' cannot combine %s and %s", operator_spelling(op),
		      bt_spell(b, left->type), bt_spell(b, right->type));
}

static bt_exact exact_value(const struct node *literal)
{
	return literal->type->is_signed ? (bt_exact)literal->value
					: (bt_exact)(uint64_t)literal->value;
}

/* Returns false if there is no result, as for a division by zero. */
static bool compute_exactly(enum operator_kind op, bt_exact x, bt_exact y, bt_exact *result)
{
	switch (op) {
	case OP_ADD:
	case OP_SUBTRACT:
		*result = op == OP_ADD ? x + y : x - y;
		return true;
	case OP_MULTIPLY:
		return !__builtin_mul_overflow(x, y, result);
	case OP_DIVIDE:
	case OP_REMAINDER:
		*result = !y ? 0 : op == OP_DIVIDE ? x / y : x % y;
		return y != 0;
	case OP_SHIFT_LEFT:
	case OP_SHIFT_RIGHT:
		if (y < 0 || y > 63)
			return false;
		*result = op == OP_SHIFT_RIGHT ? x >> y : x * ((bt_exact)1 << y);
		/* Bits that leave the word are dropped, as at run time. */
		if (*result > UINT64_MAX)
			*result &= UINT64_MAX;
		return true;
	default:
		*result = op == OP_AND ? x & y : op == OP_OR ? x | y : x ^ y;
		return true;
	}
}

static const struct node *fold(struct bt_checker *b, enum operator_kind op, struct loc at,
			       const struct node *left, const struct node *right)
{
	const bt_exact x = exact_value(left), y = exact_value(right);
	bt_exact result;
	int64_t truth = 0;

	if ((x < 0 && y > INT64_MAX) || (y < 0 && x > INT64_MAX))
		return reject(b->c, at, "no 64-bit type holds both of these numbers");
	if (operator_compares(op)) {
		operator_apply(op, &type_long, x < y ? -1 : x > y, 0, &truth);
		return bt_bool(b, at, truth);
	}
	if (!compute_exactly(op, x, y, &result))
		return reject(b->c, at, "%s",
			      op == OP_MULTIPLY	    ? "this number overflows 64 bits"
			      : operator_shifts(op) ? "a shift must be by 0 to 63 bits"
						    : "this divides by zero");
	if (left->type == &type_bool && right->type == &type_bool)
		return bt_bool(b, at, result != 0);
	return bt_exact_literal(b, at, result);
}

static bool is_really_signed(const struct type *type)
{
	return type->is_signed && !bt_is_signless(type);
}

static const struct type *result_type(enum operator_kind op, const struct type *left,
				      const struct type *right)
{
	if (op != OP_SUBTRACT && bt_is_counter(left) && bt_is_counter(right))
		return &bt_type_counter;
	if (op == OP_SUBTRACT || is_really_signed(left) || is_really_signed(right))
		return &type_long;
	return &type_ulong;
}

static const struct node *choose(struct bt_checker *b, const struct node *condition,
				 const struct node *first, const struct node *second)
{
	return add_child(
		b->c, make_pair(b->c, NODE_CONDITIONAL, first->at, first->type, condition, first),
		second);
}

static const struct node *negated_if(struct bt_checker *b, const struct node *is_negative,
				     const struct node *value)
{
	const struct node *zero = make_constant(b->c, value->at, value->type, 0);

	return choose(b, is_negative, make_binary(b->c, OP_SUBTRACT, value->at, zero, value),
		      value);
}

/*
 * Divides a uint64 by a signed value, or the reverse. This needs special code, since no 64-bit type
 * holds both operands.
 */
static const struct node *divide_mixed(struct bt_checker *b, enum operator_kind op, struct loc at,
				       const struct node *left, const struct node *right)
{
	struct checker *c = b->c;
	struct node *sequence = start_sequence(c, at);
	const struct node *operands[] = { bind_value(c, sequence, bt_widen(b, left)),
					  bind_value(c, sequence, bt_widen(b, right)) };
	const size_t signed_one = right->type->is_signed;
	const struct node *is_negative = make_binary(c, OP_LESS, at, operands[signed_one],
						     make_constant(c, at, &type_long, 0));

	operands[signed_one] =
		cast(c, negated_if(b, is_negative, operands[signed_one]), &type_ulong);

	const struct node *result =
		bind_value(c, sequence, make_binary(c, op, at, operands[0], operands[1]));

	if (op == OP_DIVIDE || signed_one == 0)
		result = negated_if(b, is_negative, result);
	return finish_sequence(c, sequence, result);
}

static bool is_uint64(const struct type *type)
{
	return type->size == 8 && !type->is_signed;
}

static const struct node *compute(struct bt_checker *b, enum operator_kind op, struct loc at,
				  const struct node *left, const struct node *right)
{
	const struct type *type = result_type(op, left->type, right->type);
	const bool divides = op == OP_DIVIDE || op == OP_REMAINDER;
	/* `>>` always shifts in zeros. */
	const struct type *working = op == OP_SHIFT_RIGHT || (divides && type != &type_long)
					     ? &type_ulong
					     : type_integer(8, type->is_signed);

	if (divides && type == &type_long && (is_uint64(left->type) || is_uint64(right->type)))
		return cast(b->c, divide_mixed(b, op, at, left, right), type);

	const struct node *result =
		make_binary(b->c, op, at, cast(b->c, left, working), cast(b->c, right, working));

	return operator_compares(op) ? as_bool(b, result, false) : cast(b->c, result, type);
}

/* Division or remainder. A zero divisor gives the result 1, and a warning. */
static const struct node *divide(struct bt_checker *b, enum operator_kind op, struct loc at,
				 const struct node *left, const struct node *right)
{
	struct checker *c = b->c;

	if (right->kind == NODE_CONSTANT && right->value)
		return compute(b, op, at, left, right);

	struct node *sequence = start_sequence(c, at);
	struct node *by_zero = start_sequence(c, at);
	const struct node *dividend = bind_value(c, sequence, left);
	const struct node *divisor = bind_value(c, sequence, right);
	const struct node *result = compute(b, op, at, dividend, divisor);

	add_child(c, by_zero,
		  bt_make_complaint(
			  b, at, SEVERITY_WARNING,
			  "Divide or modulo by 0 detected. This can lead to unexpected results. "
			  "1 is being used as the result."));
	return finish_sequence(
		c, sequence,
		choose(b, divisor, result,
		       finish_sequence(c, by_zero, make_constant(c, at, result->type, 1))));
}

static const struct node *combine_integers(struct bt_checker *b, enum operator_kind op,
					   struct loc at, const struct node *left,
					   const struct node *right)
{
	if (left->is_literal && right->is_literal)
		return fold(b, op, at, left, right);

	const struct node *result = op == OP_DIVIDE || op == OP_REMAINDER
					    ? divide(b, op, at, left, right)
					    : compute(b, op, at, left, right);

	if (left->type == &type_bool && right->type == &type_bool)
		return cast(b->c, result, &type_bool);
	return result;
}

static const struct node *combine_pointers(struct bt_checker *b, enum operator_kind op,
					   struct loc at, const struct node *left,
					   const struct node *right)
{
	struct checker *c = b->c;
	const bool is_left = left->type->kind == TYPE_POINTER;
	const bool is_right = right->type->kind == TYPE_POINTER;

	if (operator_compares(op))
		return compute(b, op, at, cast(c, left, &type_ulong), cast(c, right, &type_ulong));
	if ((op == OP_ADD && is_left != is_right) || (op == OP_SUBTRACT && !is_right))
		return make_binary(c, op, at, left, right);
	return reject_operands(b, op, at, left, right);
}

static bool is_plain_tuple(const struct type *type)
{
	return type_is_tuple(type) && !tuple_has_names(type);
}

/* Compares two tuples or records of literals at compile time. Their types must unify. */
static bool are_same_literals(struct bt_checker *b, const struct node *left,
			      const struct node *right)
{
	for (size_t i = 0; i < left->members->count; i++) {
		const struct member *member = tuple_counterpart(right->type, left->type, i);
		const struct node *other =
			right->members->items[member - right->type->record->members.items];
		const struct node *own = left->members->items[i];

		if (own->kind == NODE_CONSTANT
			    ? own->value != other->value
			    : !bt_binary(b, OP_EQUAL, left->at, own, other)->value)
			return false;
	}
	return true;
}

/* Tuples, records, buffers, arrays, structs and opaque values are compared as bytes. */
static const struct node *compare_objects(struct bt_checker *b, enum operator_kind op,
					  struct loc at, const struct node *left,
					  const struct node *right)
{
	struct checker *c = b->c;
	const struct type *type = bt_unify(b, bt_unify(b, NULL, left->type), right->type);

	if (op != OP_EQUAL && op != OP_NOT_EQUAL)
		return reject_operands(b, op, at, left, right);
	if (!type && is_plain_tuple(left->type) && is_plain_tuple(right->type))
		return bt_bool(b, at, op == OP_NOT_EQUAL);
	if (!type)
		return reject_operands(b, op, at, left, right);
	if (left->members && right->members)
		return bt_bool(b, at, are_same_literals(b, left, right) == (op == OP_EQUAL));

	struct node *test = make_intrinsic(c, INTRINSIC_SAME_BYTES, "equals", at, &type_int);

	add_child(c, test, bt_convert(b, left, type));
	add_child(c, test, bt_convert(b, right, type));
	return as_bool(b, make_binary(c, op, at, test, make_constant(c, at, &type_int, 1)), false);
}

static const struct node *combine_strings(struct bt_checker *b, enum operator_kind op,
					  struct loc at, const struct node *left,
					  const struct node *right)
{
	const bool are_literals = left->kind == NODE_TEXT && right->kind == NODE_TEXT;

	if (are_literals && op == OP_ADD)
		return make_text(b->c, at, arena_printf(b->arena, "%s%s", left->text, right->text));
	if (op == OP_EQUAL || op == OP_NOT_EQUAL || (are_literals && operator_compares(op)))
		return as_bool(b, make_binary(b->c, op, at, left, right), are_literals);
	return reject_operands(b, op, at, left, right);
}

/* Strips a condition's conversion to bool, which a branch does not need. */
static const struct node *as_test(struct bt_checker *b, const struct node *value)
{
	const struct node *condition = bt_condition(b, value);

	return condition->kind == NODE_CONVERT && node_child(condition, 0) == value ? value
										    : condition;
}

const struct node *bt_test(struct bt_checker *b, const struct bt_node *syntax)
{
	return as_test(b, bt_value(b, syntax));
}

static bool is_number(const struct type *type)
{
	return type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER;
}

const struct node *bt_binary(struct bt_checker *b, enum operator_kind op, struct loc at,
			     const struct node *left, const struct node *right)
{
	if (op == OP_LOGICAL_AND || op == OP_LOGICAL_OR)
		return as_bool(b, make_binary(b->c, op, at, as_test(b, left), as_test(b, right)),
			       bt_is_literal(left));
	if (failed(left) || failed(right))
		return failure();
	if (left->type->kind == TYPE_INTEGER && right->type->kind == TYPE_INTEGER)
		return combine_integers(b, op, at, left, right);
	if (is_number(left->type) && is_number(right->type))
		return combine_pointers(b, op, at, left, right);
	if (left->type->kind != right->type->kind || left->type->kind == TYPE_FLOAT)
		return reject_operands(b, op, at, left, right);
	if (left->type->kind == TYPE_STRING)
		return combine_strings(b, op, at, left, right);
	return compare_objects(b, op, at, left, right);
}

/*
 * Checks `-` and `~`, which work in the operand's width. The result is then extended according to
 * its signedness.
 */
static const struct node *invert(struct bt_checker *b, const struct bt_node *syntax,
				 const struct node *value)
{
	struct checker *c = b->c;
	const struct type *type = value->type;
	const bool negates = syntax->op == OP_SUBTRACT;

	if (type->kind != TYPE_INTEGER || type == &type_bool)
		return reject(c, syntax->at, "'%s' needs an integer, not %s",
			      operator_spelling(syntax->op), bt_spell(b, type));
	if (value->is_literal && negates)
		return bt_exact_literal(b, syntax->at, -exact_value(value));
	if (value->is_literal)
		return bt_exact_literal(b, syntax->at,
					exact_value(value) < 0 ? ~exact_value(value)
							       : UINT64_MAX - exact_value(value));

	const struct node *result =
		make_binary(c, negates ? OP_SUBTRACT : OP_XOR, syntax->at,
			    make_constant(c, syntax->at, &type_long, negates ? 0 : -1),
			    cast(c, value, &type_long));

	return bt_widen(b, cast(c, result, type_integer(type->size, type->is_signed)));
}

const struct node *bt_check_unary(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct bt_node *operand = bt_child(syntax, 0);

	if (syntax->op == OP_ADDRESS)
		return bt_check_address(b, syntax);
	/* Accept `*args`, since `args` was a pointer in early releases of bpftrace. */
	if (syntax->op == OP_DEREFERENCE && bt_is_args(operand))
		return bt_check(b, operand);

	const struct node *value = bt_value(b, operand);

	if (failed(value))
		return value;
	if (syntax->op == OP_DEREFERENCE)
		return bt_dereference(b, syntax->at, value);
	if (syntax->op != OP_NOT)
		return invert(b, syntax, value);
	if (value->type->kind == TYPE_STRING)
		return reject(b->c, syntax->at, "'!' does not apply to a string");
	value = as_test(b, value);
	return as_bool(b,
		       make_binary(b->c, OP_EQUAL, syntax->at, value,
				   make_constant(b->c, syntax->at, &type_int, 0)),
		       value->is_literal);
}
