/* Checks blocks, branches and loops. */
#include "lang/check/checker.h"

static const struct node *check_statement(struct checker *c, struct syntax *syntax);

void check_statements(struct checker *c, const struct syntax *syntax, struct node *block)
{
	vec_each(statement, &syntax->children) {
		if ((*statement)->kind == SYNTAX_DECLARATIONS)
			check_declarations(c, *statement, block);
		else
			add_child(c, block, check_statement(c, *statement));
	}
}

static const struct node *check_block(struct checker *c, const struct syntax *syntax)
{
	struct node *block = make_node(c, NODE_BLOCK, syntax->at, &type_void);
	struct scope scope = { .outer = c->frame->scope };

	c->frame->scope = &scope;
	check_statements(c, syntax, block);
	c->frame->scope = scope.outer;
	return block;
}

static const struct node *check_optional(struct checker *c, struct syntax *syntax)
{
	return syntax ? check_statement(c, syntax) : NULL;
}

/* Checks the branch that runs if `condition` equals `when`. */
static const struct node *check_branch(struct checker *c, struct syntax *syntax,
				       const struct node *condition, bool when)
{
	const bool was_unreachable = c->is_unreachable;

	c->is_unreachable |= condition->kind == NODE_CONSTANT && (condition->value != 0) != when;

	const struct node *branch = check_optional(c, syntax);

	c->is_unreachable = was_unreachable;
	return branch;
}

static const struct node *check_if(struct checker *c, const struct syntax *syntax)
{
	const struct node *condition = as_condition(c, check_value(c, syntax_child(syntax, 0)));

	/* The condition may have been meant to rule out a branch that this kernel cannot compile.
	 */
	if (failed(condition) && c->frame->module->is_prelude)
		return make_node(c, NODE_BLOCK, syntax->at, &type_void);
	/* In the prelude a constant `if` works like #if: the other branch is not checked. */
	if (condition->kind == NODE_CONSTANT && c->frame->module->is_prelude) {
		struct syntax *taken = syntax_child(syntax, condition->value ? 1 : 2);

		return taken ? check_statement(c, taken)
			     : make_node(c, NODE_BLOCK, syntax->at, &type_void);
	}

	struct node *node = make_unary(c, NODE_IF, syntax->at, &type_void, condition);
	const unsigned before = c->effects;

	c->open_branches++;
	add_child(c, node, check_branch(c, syntax_child(syntax, 1), condition, true));

	const unsigned of_first = c->effects;

	c->effects = before;
	add_child(c, node, check_branch(c, syntax_child(syntax, 2), condition, false));
	c->effects |= of_first;
	c->open_branches--;
	return node;
}

const struct node *check_loop_body(struct checker *c, struct syntax *syntax)
{
	c->frame->loops++;

	const struct node *body = check_statement(c, syntax);

	c->frame->loops--;
	return body;
}

static const struct node *check_loop(struct checker *c, const struct syntax *syntax)
{
	struct node *loop = make_node(c, NODE_LOOP, syntax->at, &type_void);
	struct syntax *condition = syntax_child(syntax, 0);

	loop->tests_last = syntax->value != 0;
	add_child(c, loop, condition ? as_condition(c, check_value(c, condition)) : NULL);
	add_child(c, loop, check_loop_body(c, syntax_child(syntax, 1)));
	return add_child(c, loop, check_optional(c, syntax_child(syntax, 2)));
}

static const struct node *check_loop_jump(struct checker *c, const struct syntax *syntax)
{
	const bool is_break = syntax->kind == SYNTAX_BREAK;

	if (!c->frame->loops)
		return reject(c, syntax->at, "'%s' is outside any loop",
			      is_break ? "break" : "continue");
	return make_node(c, is_break ? NODE_BREAK : NODE_CONTINUE, syntax->at, &type_void);
}

static const struct node *check_kind(struct checker *c, struct syntax *syntax)
{
	switch (syntax->kind) {
	case SYNTAX_BLOCK:
		return check_block(c, syntax);
	case SYNTAX_IF:
		return check_if(c, syntax);
	case SYNTAX_LOOP:
		return check_loop(c, syntax);
	case SYNTAX_KEY_LOOP:
		return check_key_loop(c, syntax);
	case SYNTAX_RETURN:
		return check_return(c, syntax);
	default:
		return check_loop_jump(c, syntax);
	}
}

static const struct node *check_statement(struct checker *c, struct syntax *syntax)
{
	if (syntax->kind < SYNTAX_BLOCK)
		return as_statement(c, check_expression(c, syntax));
	if (!enter_nesting(c, syntax->at))
		return failure();

	const struct node *node = check_kind(c, syntax);

	c->depth--;
	return node;
}
