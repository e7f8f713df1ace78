/*
 * Finds the accesses through pointers that come from a clause's own alloca() or copyin(). They must
 * stay within what it has allocated, however far arithmetic has taken the pointer.
 */
#include "lang/check/checker.h"

struct walk {
	struct arena *arena;
	struct variable_list pointers; /* the variables that certainly hold such a pointer by now */
};

static bool has(const struct variable_list *list, const struct variable *variable)
{
	vec_each(item, list)
		if (*item == variable)
			return true;
	return false;
}

static bool is_allocated(const struct walk *walk, const struct node *value);

static bool is_allocated_place(const struct walk *walk, const struct node *place)
{
	const struct node *root = node_root(place);

	if (root->kind == NODE_FOREIGN)
		return is_allocated(walk, node_child(root, 0));
	return root->kind == NODE_VARIABLE && root->variable->allocated_end;
}

static bool is_allocated(const struct walk *walk, const struct node *value)
{
	switch (value->kind) {
	case NODE_VARIABLE:
		return has(&walk->pointers, value->variable);
	case NODE_ADDRESS:
		return is_allocated_place(walk, node_child(value, 0));
	case NODE_BINARY:
		return value->type->kind == TYPE_POINTER &&
		       (value->op == OP_ADD || value->op == OP_SUBTRACT) &&
		       is_allocated(walk, node_child(value, 0));
	case NODE_CONVERT:
		return value->type->size == sizeof(uint64_t) && type_is_scalar(value->type) &&
		       is_allocated(walk, node_child(value, 0));
	case NODE_ASSIGN:
	case NODE_UPDATE:
		return is_allocated(walk, node_child(value, 0));
	case NODE_CALL:
	case NODE_BLOCK:
	case NODE_RETURN:
		return value->children.count && is_allocated(walk, vec_last(&value->children));
	default:
		return false;
	}
}

static void note(struct walk *walk, struct variable *variable, bool holds_allocation)
{
	struct variable_list now = { 0 };

	if (has(&walk->pointers, variable) == holds_allocation)
		return;
	vec_each(item, &walk->pointers)
		if (*item != variable)
			vec_push(walk->arena, &now, *item);
	if (holds_allocation)
		vec_push(walk->arena, &now, variable);
	walk->pointers = now;
}

static void visit(struct walk *walk, const struct node *node);

/*
 * Visits code that may not run. Afterwards a variable certainly holds such a pointer only if it did
 * so both before and after that code.
 */
static void visit_optional(struct walk *walk, const struct node *node)
{
	const struct variable_list before = walk->pointers;

	visit(walk, node);

	const struct variable_list after = walk->pointers;

	vec_each(item, &after)
		note(walk, *item, has(&before, *item));
}

/* An iteration sees the stores of earlier ones, so repeat until nothing changes. */
static void visit_loop(struct walk *walk, const struct node *loop)
{
	size_t before;

	do {
		before = walk->pointers.count;
		vec_each(child, &loop->children)
			visit_optional(walk, *child);
	} while (walk->pointers.count != before);
}

static void visit(struct walk *walk, const struct node *node)
{
	if (!node)
		return;
	if (node->kind == NODE_LOOP) {
		visit_loop(walk, node);
		return;
	}

	const bool branches = node->kind == NODE_IF || node->kind == NODE_CONDITIONAL ||
			      node->kind == NODE_LOGICAL;
	const struct node *first = node_child(node, 0);

	for (size_t i = 0; i < node->children.count; i++)
		(branches && i > 0 ? visit_optional : visit)(walk, node_child(node, i));
	if (node->kind == NODE_FOREIGN)
		((struct node *)node)->is_allocated = is_allocated(walk, first);
	else if (node->kind == NODE_DECLARE || node->kind == NODE_BIND)
		note(walk, node->variable, first && is_allocated(walk, first));
	else if (node->kind == NODE_ASSIGN && first->kind == NODE_VARIABLE)
		note(walk, first->variable, is_allocated(walk, node_child(node, 1)));
	else if (node->kind == NODE_UPDATE && first->kind == NODE_VARIABLE &&
		 (node->op == OP_NONE || first->type->kind != TYPE_POINTER))
		note(walk, first->variable,
		     node->op == OP_NONE && is_allocated(walk, node_child(node, 1)));
}

static bool allocates(const struct node *node, const void *unused)
{
	(void)unused;
	return node->variable && node->variable->allocated_end;
}

void mark_allocated_accesses(struct checker *c)
{
	struct walk walk = { .arena = c->arena };

	if (!clause_has_node(c->clause, allocates, NULL))
		return;
	visit(&walk, c->clause->predicate);
	visit(&walk, c->clause->body);
}
