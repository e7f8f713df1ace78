/* Statements, and the blocks and branches that may also be expressions. */
#include <string.h>

#include "lang/dialects/bpftrace/checker.h"

enum { UNROLL_MAX = 100 };

static struct node *make_block(struct bt_checker *b, struct loc at)
{
	return make_node(b->c, NODE_BLOCK, at, &type_void);
}

static bool never_continues(const struct bt_node *statement)
{
	return statement->kind == BT_RETURN || statement->kind == BT_BREAK ||
	       statement->kind == BT_CONTINUE ||
	       (statement->kind == BT_CALL && strcmp(statement->text, "exit") == 0);
}

void bt_add_statements(struct bt_checker *b, const struct bt_node *block, size_t count,
		       struct node *statements)
{
	for (size_t i = 0; i < count; i++) {
		const struct bt_node *statement = bt_child(block, i);

		if (i && never_continues(bt_child(block, i - 1)))
			diag_warning(b->c->diag, statement->at, "Unreachable statement.");
		add_child(b->c, statements, bt_check_statement(b, statement));
	}
}

static const struct node *check_plain_block(struct bt_checker *b, const struct bt_node *syntax)
{
	struct node *block = make_block(b, syntax->at);

	bt_open_scope(b, block);
	bt_add_statements(b, syntax, syntax->children.count, block);
	bt_close_scope(b);
	return block;
}

const struct node *bt_check_block(struct bt_checker *b, const struct bt_node *syntax)
{
	if (!syntax->value || !syntax->children.count)
		return check_plain_block(b, syntax);

	struct node *sequence = start_sequence(b->c, syntax->at);

	bt_open_scope(b, sequence);
	bt_add_statements(b, syntax, syntax->children.count - 1, sequence);

	const struct node *value = bt_check(b, vec_last(&syntax->children));
	bool is_pure = true;

	bt_close_scope(b);
	/*
	 * If the earlier statements produced no code, return the value itself, so that a literal
	 * stays a literal.
	 */
	vec_each(statement, &sequence->children)
		is_pure &= (*statement)->kind == NODE_BLOCK && !(*statement)->children.count;
	return is_pure ? value : finish_sequence(b->c, sequence, bt_as_value(b, value));
}

static const struct node *make_if(struct bt_checker *b, struct loc at, const struct node *condition,
				  const struct node *first, const struct node *second)
{
	return add_child(b->c, make_pair(b->c, NODE_IF, at, &type_void, condition, first), second);
}

static const struct node *make_choice(struct bt_checker *b, struct loc at,
				      const struct node *condition, const struct node *first,
				      const struct node *second)
{
	if (failed(condition) || failed(first) || failed(second))
		return failure();
	if (first->type->kind == TYPE_VOID && second->type->kind == TYPE_VOID)
		return make_if(b, at, condition, first, second);

	/* Unless all three are literals, the branch that is not taken still affects the type. */
	if (bt_is_literal(condition) && bt_is_literal(first) && bt_is_literal(second))
		return condition->value ? first : second;

	const struct type *type = bt_unify(b, NULL, first->type);

	type = type ? bt_unify(b, type, second->type) : NULL;
	if (!type)
		return reject(b->c, at, "the branches must have compatible types, not %s and %s",
			      bt_spell(b, first->type), bt_spell(b, second->type));
	return add_child(
		b->c,
		make_pair(b->c, NODE_CONDITIONAL, at, type, condition, bt_convert(b, first, type)),
		bt_convert(b, second, type));
}

static const struct node *check_if_statement(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *condition = bt_test(b, bt_child(syntax, 0));
	const struct bt_node *otherwise = bt_child(syntax, 2);

	if (bt_child(syntax, 0)->kind == BT_COMPTIME) {
		const struct bt_node *taken = condition->value ? bt_child(syntax, 1) : otherwise;

		if (failed(condition))
			return condition;
		return taken ? bt_check_statement(b, taken) : make_block(b, syntax->at);
	}

	const struct node *first = bt_check_statement(b, bt_child(syntax, 1));

	return make_if(b, syntax->at, condition, first,
		       otherwise ? bt_check_statement(b, otherwise) : NULL);
}

const struct node *bt_check_if(struct bt_checker *b, const struct bt_node *syntax)
{
	const bool is_comptime = bt_child(syntax, 0)->kind == BT_COMPTIME;

	if (!bt_child(syntax, 2))
		return check_if_statement(b, syntax);

	const struct node *condition = bt_test(b, bt_child(syntax, 0));

	if (is_comptime && failed(condition))
		return condition;
	if (is_comptime)
		return bt_check(b, bt_child(syntax, condition->value ? 1 : 2));

	const struct node *first = bt_as_value(b, bt_check(b, bt_child(syntax, 1)));

	return make_choice(b, syntax->at, condition, first,
			   bt_as_value(b, bt_check(b, bt_child(syntax, 2))));
}

const struct node *bt_check_or_else(struct bt_checker *b, const struct bt_node *syntax)
{
	struct node *sequence = start_sequence(b->c, syntax->at);
	const struct node *left = bt_value(b, bt_child(syntax, 0));
	const struct node *right = bt_value(b, bt_child(syntax, 1));

	if (failed(left))
		return left;
	if (bt_is_literal(left))
		return make_choice(b, syntax->at, bt_condition(b, left), left, right);
	left = bind_value(b->c, sequence, left);
	return finish_sequence(b->c, sequence,
			       make_choice(b, syntax->at, bt_condition(b, left), left, right));
}

static const struct node *check_step(struct bt_checker *b, const struct bt_node *syntax)
{
	struct checker *c = b->c;
	const struct bt_node *name = bt_child(syntax, 0);
	const struct node *old = bt_variable(b, name);
	struct node *sequence = start_sequence(c, syntax->at);

	if (failed(old))
		return old;
	if ((old->type->kind != TYPE_INTEGER && old->type->kind != TYPE_POINTER) ||
	    old->type == &type_bool)
		return reject(c, syntax->at, "%s is %s, which cannot be stepped", name->text,
			      bt_spell(b, old->type));
	old = bind_value(c, sequence, old);

	const struct node *new =
		bt_binary(b, syntax->op, syntax->at, old, bt_literal(b, syntax->at, 1));

	add_child(
		c, sequence,
		bt_assign_variable(b, name, bt_is_fixed(b, name) ? cast(c, new, old->type) : new));
	return finish_sequence(c, sequence, syntax->value ? old : bt_variable(b, name));
}

const struct node *bt_check_assignment(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct bt_node *target = bt_child(syntax, 0);

	if (bt_is_map_access(target))
		return bt_assign_map(b, syntax);
	if (target->kind != BT_VARIABLE)
		return reject(b->c, target->at, "only a variable or a map can be assigned");
	if (syntax->kind == BT_STEP)
		return check_step(b, syntax);

	const struct node *old = syntax->op == OP_NONE ? NULL : bt_variable(b, target);
	const struct node *value = bt_value(b, bt_child(syntax, 1));

	return bt_assign_variable(b, target,
				  old ? bt_binary(b, syntax->op, syntax->at, old, value) : value);
}

static const struct node *check_let(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct bt_node *name = bt_child(syntax, 0);
	const struct type *type = bt_child(syntax, 1) ? bt_type_of(b, bt_child(syntax, 1)) : NULL;
	const struct node *value = bt_child(syntax, 2) ? bt_value(b, bt_child(syntax, 2)) : NULL;

	if (!bt_declare(b, name, type))
		return failure();
	return value ? bt_assign_variable(b, name, value) : make_block(b, syntax->at);
}

static const struct node *check_loop_statement(struct bt_checker *b, const struct bt_node *body)
{
	b->c->frame->loops++;

	const struct node *checked = bt_check_statement(b, body);

	b->c->frame->loops--;
	return checked;
}

const struct node *bt_check_for_body(struct bt_checker *b, const struct bt_node *loop,
				     const struct node *value)
{
	struct node *block = make_block(b, loop->at);

	bt_open_scope(b, block);
	if (bt_declare(b, bt_child(loop, 0), NULL))
		add_child(b->c, block, bt_assign_variable(b, bt_child(loop, 0), value));
	b->for_loops++;
	add_child(b->c, block, check_loop_statement(b, vec_last(&loop->children)));
	b->for_loops--;
	bt_close_scope(b);
	return block;
}

static const struct node *check_bound(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *bound = bt_value(b, syntax);

	if (failed(bound) || (bound->type->kind == TYPE_INTEGER && bound->type != &type_bool))
		return bound;
	return reject(b->c, syntax->at, "the bound of a range must be an integer, not %s",
		      bt_spell(b, bound->type));
}

static const struct node *check_range_loop(struct bt_checker *b, const struct bt_node *syntax)
{
	struct checker *c = b->c;
	const struct loc at = syntax->at;
	const struct node *low = check_bound(b, bt_child(syntax, 1));
	const struct node *high = check_bound(b, bt_child(syntax, 2));

	if (failed(low) || failed(high)) {
		bt_check_for_body(b, syntax, failure());
		return failure();
	}

	const struct type *type = bt_unify(b, low->type, high->type);
	const struct type *wide = type_integer(8, type->is_signed);
	struct node *block = make_block(b, at);
	const struct node *counter = bind_value(c, block, cast(c, low, wide));
	const struct node *end = bind_value(c, block, cast(c, high, wide));
	const struct node *next =
		make_binary(c, OP_ADD, at, counter, make_constant(c, at, wide, 1));
	struct node *loop =
		make_pair(c, NODE_LOOP, at, &type_void, make_binary(c, OP_LESS, at, counter, end),
			  bt_check_for_body(b, syntax, cast(c, counter, type)));

	add_child(c, loop, make_pair(c, NODE_ASSIGN, at, wide, counter, next));
	return add_child(c, block, loop);
}

static const struct node *check_while(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *condition = bt_test(b, bt_child(syntax, 0));

	return make_pair(b->c, NODE_LOOP, syntax->at, &type_void, condition,
			 check_loop_statement(b, bt_child(syntax, 1)));
}

static const struct node *check_unroll(struct bt_checker *b, const struct bt_node *syntax)
{
	struct node *block = make_block(b, syntax->at);
	int64_t count;

	if (!bt_constant(b, bt_child(syntax, 0), "the count of unroll", 1, UNROLL_MAX, &count))
		return failure();
	while (count-- && !b->c->diag->errors)
		add_child(b->c, block, bt_check_statement(b, bt_child(syntax, 1)));
	return block;
}

static const struct node *check_jump(struct bt_checker *b, const struct bt_node *syntax)
{
	const bool is_break = syntax->kind == BT_BREAK;

	if (!b->c->frame->loops)
		return reject(b->c, syntax->at, "'%s' is outside any loop",
			      is_break ? "break" : "continue");
	return make_node(b->c, is_break ? NODE_BREAK : NODE_CONTINUE, syntax->at, &type_void);
}

static const struct node *check_leaving(struct bt_checker *b, const struct bt_node *syntax)
{
	struct checker *c = b->c;
	const struct loc at = syntax->at;
	const struct node *value =
		bt_child(syntax, 0) ? bt_integer(b, bt_child(syntax, 0), "the value returned")
				    : NULL;
	struct node *block = make_block(b, at);

	/*
	 * In a test: probe, the returned value is the test's exit status. Under --test, those
	 * probes are the only ones on timer hooks.
	 */
	if (value && c->settings->run_mode == RUN_TESTS &&
	    ask_site(c, ASK_IS_TIMER, 0, "return", at)->value)
		return add_child(c, make_intrinsic(c, INTRINSIC_EXIT, "return", at, &type_void),
				 value);
	if (value)
		add_child(c, block, value);
	return add_child(c, block, make_intrinsic(c, INTRINSIC_LEAVE, "return", at, &type_void));
}

static const struct node *check_discarded(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *value = bt_check(b, syntax);

	if (!failed(value) && value->type->kind != TYPE_VOID && !bt_is_action(syntax))
		diag_warning(b->c->diag, syntax->at, "Return value discarded.");
	return value;
}

static const struct node *check_kind(struct bt_checker *b, const struct bt_node *syntax)
{
	switch (syntax->kind) {
	case BT_BLOCK:
		return check_plain_block(b, syntax);
	case BT_IF:
		return check_if_statement(b, syntax);
	case BT_ASSIGN:
	case BT_STEP:
		return bt_check_assignment(b, syntax);
	case BT_DISCARD:
		return bt_check(b, bt_child(syntax, 0));
	case BT_IMPORT:
		return syntax->text ? reject(b->c, syntax->at, "%s", syntax->text)
				    : make_node(b->c, NODE_BLOCK, syntax->at, &type_void);
	case BT_LET:
		return check_let(b, syntax);
	case BT_FOR_RANGE:
		return check_range_loop(b, syntax);
	case BT_FOR_MAP:
		return bt_check_map_loop(b, syntax);
	case BT_WHILE:
		return check_while(b, syntax);
	case BT_UNROLL:
		return check_unroll(b, syntax);
	case BT_BREAK:
	case BT_CONTINUE:
		return check_jump(b, syntax);
	case BT_RETURN:
		return check_leaving(b, syntax);
	default:
		return check_discarded(b, syntax);
	}
}

const struct node *bt_check_statement(struct bt_checker *b, const struct bt_node *syntax)
{
	struct checker *c = b->c;

	if (!bt_enter_nesting(b, syntax->at))
		return failure();

	const struct node *node = check_kind(b, syntax);

	c->depth--;
	if (failed(node) || node->type->kind == TYPE_VOID)
		return node;
	return make_unary(c, NODE_BLOCK, syntax->at, &type_void, node);
}
