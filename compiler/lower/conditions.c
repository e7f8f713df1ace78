/* Lowers conditions to branches. */
#include "compiler/lower/lower.h"

/* A condition that reads a string this often reads it once instead. Each read is a locked copy. */
enum { SNAPSHOT_READS_MIN = 8 };

bool is_truth(const struct node *node)
{
	return node->kind == NODE_LOGICAL ||
	       (node->kind == NODE_BINARY && operator_compares(node->op));
}

/* Whether the node names a string that is not in the clause's own memory, and has no key. */
static bool is_stored_string(const struct node *node)
{
	return (node->kind == NODE_VARIABLE || node->kind == NODE_ELEMENT) &&
	       node->type->kind == TYPE_STRING && !node->children.count &&
	       node->variable->class != VARIABLE_AUTO && node->variable->class != VARIABLE_FIRING;
}

static bool may_change(const struct node *node, const void *variable)
{
	const bool writes = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ||
			    node->intrinsic == INTRINSIC_DELETE;

	return node->tables.count ||
	       (writes && node_root(node_child(node, 0))->variable == variable);
}

/* Counts the reads of each stored string, in a new snapshot. */
static void count_reads(struct lowering *l, const struct node *node, struct dict *found)
{
	if (!node)
		return;
	vec_each(child, &node->children)
		count_reads(l, *child, found);
	if (!is_stored_string(node))
		return;

	struct snapshot *snapshot = dict_get_number(found, node->variable->id);

	if (!snapshot) {
		snapshot = ARENA_NEW(l->ir->arena, struct snapshot, .string = node);
		dict_put_number(l->ir->arena, found, node->variable->id, snapshot);
	}
	snapshot->reads++;
}

/*
 * Sets the snapshot's scope to the smallest && or || that has all its reads, so that the tests
 * before that can still spare the copy. Returns the number of reads in `node`.
 */
static size_t find_scope(const struct node *node, struct snapshot *snapshot, bool is_operand)
{
	if (!node)
		return 0;

	const bool is_logical = is_operand && node->kind == NODE_LOGICAL;
	size_t reads = is_stored_string(node) && node->variable == snapshot->string->variable;

	vec_each(child, &node->children)
		reads += find_scope(*child, snapshot, is_logical);
	if (is_logical && reads == snapshot->reads && !snapshot->scope)
		snapshot->scope = node;
	return reads;
}

static void plan_snapshots(struct lowering *l, const struct node *condition)
{
	struct dict found = { 0 };

	count_reads(l, condition, &found);
	vec_each(entry, &found.entries) {
		struct snapshot *snapshot = entry->value;
		const struct variable *variable = snapshot->string->variable;

		if (snapshot->reads < SNAPSHOT_READS_MIN || variable->is_addressed ||
		    node_any(condition, may_change, variable))
			continue;
		find_scope(condition, snapshot, true);
		vec_push(l->ir->arena, &l->snapshots, *snapshot);
	}
}

const struct object_value *snapshot_of(const struct lowering *l, const struct node *place)
{
	vec_each(snapshot, &l->snapshots)
		if (snapshot->copy.type && is_stored_string(place) &&
		    place->variable == snapshot->string->variable)
			return &snapshot->copy;
	return NULL;
}

static void branch_on_logical(struct lowering *l, const struct node *node, bool when,
			      uint32_t label)
{
	const bool deciding = node->op == OP_LOGICAL_OR;
	const uint32_t undecided = ir_label(l->ir);
	const struct frame_mark mark = l->frame;

	if (l->logical_depth++ == 0)
		plan_snapshots(l, node);
	vec_each(snapshot, &l->snapshots)
		if (snapshot->scope == node)
			snapshot->copy = lower_object(l, snapshot->string);
	lower_branch(l, node_child(node, 0), deciding, when == deciding ? label : undecided);
	lower_branch(l, node_child(node, 1), when, label);
	ir_place(l->ir, undecided);
	if (--l->logical_depth == 0)
		l->snapshots.count = 0;
	l->frame = mark;
}

static void branch_on_comparison(struct lowering *l, const struct node *node, bool when,
				 uint32_t label)
{
	const struct node *left = node_child(node, 0);
	const struct node *right = node_child(node, 1);

	if (is_truth(left) && right->kind == NODE_CONSTANT && right->value == 0 &&
	    (node->op == OP_EQUAL || node->op == OP_NOT_EQUAL)) {
		lower_branch(l, left, when == (node->op == OP_NOT_EQUAL), label);
		return;
	}

	const uint32_t code = condition_code(node->op, left->type);
	const struct operand a = lower_scalar(l, left);
	const struct operand b = lower_scalar(l, right);

	ir_branch(l->ir, when ? code : ir_negate(code), a, b, label);
}

void lower_branch(struct lowering *l, const struct node *node, bool when, uint32_t label)
{
	if (!is_truth(node))
		ir_branch_constant(l->ir, when ? BPF_JNE : BPF_JEQ, lower_scalar(l, node), 0,
				   label);
	else if (node->kind == NODE_BINARY)
		branch_on_comparison(l, node, when, label);
	else
		branch_on_logical(l, node, when, label);
}
