/* Lowers statements, and calls of functions, which are always inlined. */
#include <assert.h>
#include <stddef.h>

#include "compiler/lower/lower.h"

static void declare(struct lowering *l, const struct variable *variable, const struct node *value)
{
	struct operand *home = &l->layout->autos[variable->id];

	if (type_is_scalar(variable->type)) {
		*home = ir_copy(l->ir, value ? lower_scalar(l, value) : ir_constant(0));
		return;
	}
	if (!variable->is_result)
		*home = scratch_temporary(l, value_size(variable->type));

	const struct object_value object = { *home, variable->type };
	const struct frame_mark mark = l->frame;

	if (value)
		copy_object(l, object, lower_object(l, value));
	else if (variable->type->role == ROLE_SYSCALL)
		zero_memory(l, object.address, 8); /* its size */
	else if (variable->type->role != ROLE_WORKSPACE)
		clear_object(l, object);
	l->frame = mark;
}

static bool changes_table(const struct node *node, const void *table)
{
	const bool changes = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE ||
			     node->intrinsic == INTRINSIC_AGGREGATE ||
			     node->intrinsic == INTRINSIC_APPEND ||
			     node->intrinsic == INTRINSIC_DELETE;

	return changes && node_child(node, 0)->variable == table;
}

/*
 * Whether the program may change `table` after the print at block[index], without clearing it
 * first. A table is printed only when the event loop gets the record, so the program must then
 * yield. It need not yield after a clear, since the print reads the old generation.
 */
static bool changes_first(const struct lowering *l, const struct node *block, size_t index,
			  const struct variable *table)
{
	bool is_later = block != l->clause->body;

	for (size_t i = index + 1; i < block->children.count; i++) {
		const struct node *next = node_child(block, i);

		if (next->intrinsic == INTRINSIC_CLEAR && next->tables.items[0] == table)
			return false;
		if (node_any(next, changes_table, table))
			return true;
	}
	vec_each(clause, &l->plan->clauses) {
		if (is_later && (node_any((*clause)->predicate, changes_table, table) ||
				 node_any((*clause)->body, changes_table, table)))
			return true;
		is_later |= *clause == l->clause;
	}
	return false;
}

static bool print_must_yield(const struct lowering *l, const struct node *block, size_t index)
{
	const struct node *node = node_child(block, index);

	if (node->intrinsic != INTRINSIC_ACTION || node->action == ACTION_NORMALIZE)
		return false;
	if (node->action == ACTION_MATCH_STACK)
		return true;
	vec_each(table, &node->tables)
		if (!(*table)->traits.is_deferred && changes_first(l, block, index, *table))
			return true;
	return false;
}

void lower_statements(struct lowering *l, const struct node *block)
{
	for (size_t i = 0; i < block->children.count; i++) {
		const struct node *statement = node_child(block, i);

		l->ir->at = statement->at;
		if (l->clause && block == l->clause->body &&
		    statement->action != ACTION_START_FIRING && statement->action != ACTION_MOMENT)
			l->statement++;
		if (statement->kind == NODE_DECLARE)
			declare(l, statement->variable, node_child(statement, 0));
		else if (statement->kind == NODE_BIND)
			l->layout->autos[statement->variable->id] =
				lower_object(l, node_child(statement, 0)).address;
		else
			lower_statement(l, statement);
		if (l->ir->owns_scratch && print_must_yield(l, block, i)) {
			const uint32_t resume = ir_label(l->ir);

			yield_to(l, resume);
			ir_place(l->ir, resume);
		}
	}
}

/* Lowers a branch of an `if`, or a part of a loop. `part` may be NULL. */
static void lower_part(struct lowering *l, const struct node *part)
{
	const struct node block = { .kind = NODE_BLOCK, .children = { &part, part != NULL, 1 } };

	lower_statement(l, &block);
}

static void lower_if(struct lowering *l, const struct node *node)
{
	const uint32_t otherwise = ir_label(l->ir);
	const uint32_t done = ir_label(l->ir);

	lower_branch(l, node_child(node, 0), false, otherwise);
	lower_part(l, node_child(node, 1));
	ir_jump(l->ir, done);
	ir_place(l->ir, otherwise);
	lower_part(l, node_child(node, 2));
	ir_place(l->ir, done);
}

static void test_loop(struct lowering *l, const struct node *loop, uint32_t end)
{
	if (node_child(loop, 0))
		lower_branch(l, node_child(loop, 0), false, end);
}

void lower_iteration(struct lowering *l, const struct node *loop, uint32_t end)
{
	struct ir_program *ir = l->ir;
	const struct jump_targets outer = l->targets;

	if (!loop->tests_last)
		test_loop(l, loop, end);
	/*
	 * A loop over an array in the event loop's programs needs no limit: its list of keys is
	 * finite.
	 */
	if (!loop->is_trusted && !(loop->variable && ir->owns_scratch)) {
		require(l, BPF_JNE, l->iterations_left, 0, FAULT_LOOP,
			ir_constant((int64_t)l->options->settings->loop_limit));
		ir_move(ir, l->iterations_left,
			ir_alu_constant(ir, BPF_SUB, l->iterations_left, 1));
	}
	l->targets.loop_exit = end;
	l->targets.loop_step = ir_label(ir);
	l->script_loops++;
	lower_part(l, node_child(loop, 1));
	l->script_loops--;
	ir_place(ir, l->targets.loop_step);
	l->targets = outer;
	lower_part(l, node_child(loop, 2));
	if (loop->tests_last)
		test_loop(l, loop, end);
}

/*
 * Lowers a loop to bpf_loop(). If `paused` is given, jumps there between iterations when a table
 * must grow.
 */
static void lower_kernel_loop(struct lowering *l, const struct node *loop, uint32_t paused)
{
	struct ir_program *ir = l->ir;

	ir_begin_loop(ir, IR_ITERATIONS_MAX);

	const uint32_t end = ir_label(ir);

	if (paused)
		ir_branch_constant(
			ir, BPF_JNE,
			ir_load(ir, 8, global_address(offsetof(struct control, wants_growth))), 0,
			paused);
	lower_iteration(l, loop, end);
	ir_return(ir, 0);
	ir_place(ir, end);
	ir_return(ir, 1);
	ir_end_loop(ir);
}

/* Whether the node adds to a table that may then need another hash map, or more spares. */
static bool may_need_room(const struct node *node, const void *lowering)
{
	const struct lowering *l = lowering;

	if (node->kind != NODE_ASSIGN && node->kind != NODE_UPDATE &&
	    node->intrinsic != INTRINSIC_AGGREGATE && node->intrinsic != INTRINSIC_APPEND)
		return false;

	const struct node *root = node_root(node_child(node, 0));
	const uint32_t store = root->kind == NODE_ELEMENT
				       ? layout_table(l->layout, root->variable)->store
				       : NO_STORE;

	return store != NO_STORE && (store_grows(&l->layout->object->stores.items[store]) ||
				     l->layout->script->tracer.is_realtime);
}

/*
 * Lowers a loop that yields to the runtime whenever a table must grow. A loop adds keys faster than
 * any probe, and might otherwise leave the runtime no CPU time to add a hash map.
 */
static void lower_pausing_loop(struct lowering *l, const struct node *loop)
{
	struct ir_program *ir = l->ir;
	const uint32_t top = ir_label(ir);
	const uint32_t paused = ir_label(ir);
	const uint32_t end = ir_label(ir);

	ir_place(ir, top);
	lower_kernel_loop(l, loop, paused);
	ir_jump(ir, end);
	ir_place(ir, paused);
	ir_store(ir, 8, global_address(offsetof(struct control, is_paused)), ir_constant(1));
	ir_yield(ir, top);
	ir_place(ir, end);
}

static void lower_loop(struct lowering *l, const struct node *loop)
{
	struct ir_program *ir = l->ir;
	const bool may_yield = ir->owns_scratch && !ir->open_loops.count;

	if (loop->variable) {
		lower_key_loop(l, loop);
	} else if (may_yield && (has_output(loop) || node_any(loop, node_is_key_loop, NULL))) {
		/* Yield after each iteration, so that output cannot fill the ring. */
		const uint32_t top = ir_label(ir);
		const uint32_t end = ir_label(ir);

		ir_place(ir, top);
		lower_iteration(l, loop, end);
		yield_to(l, top);
		ir_place(ir, end);
	} else if (may_yield && node_any(loop, may_need_room, l)) {
		lower_pausing_loop(l, loop);
	} else {
		lower_kernel_loop(l, loop, 0);
	}
}

static void lower_return(struct lowering *l, const struct node *value)
{
	const struct variable *result = l->targets.result;

	assert(result || !value);
	if (value && type_is_scalar(result->type))
		ir_move(l->ir, l->layout->autos[result->id], lower_scalar(l, value));
	else if (value && !result->is_result)
		copy_object(l, (struct object_value){ l->layout->autos[result->id], result->type },
			    lower_object(l, value));
	ir_jump(l->ir, l->targets.leave);
}

void lower_statement(struct lowering *l, const struct node *node)
{
	const struct frame_mark mark = l->frame;

	switch (node->kind) {
	case NODE_BLOCK:
		lower_statements(l, node);
		break;
	case NODE_IF:
		lower_if(l, node);
		break;
	case NODE_LOOP:
		lower_loop(l, node);
		break;
	case NODE_BREAK:
		ir_jump(l->ir, l->targets.loop_exit);
		break;
	case NODE_CONTINUE:
		ir_jump(l->ir, l->targets.loop_step);
		break;
	case NODE_RETURN:
		lower_return(l, node_child(node, 0));
		break;
	default:
		lower_effect(l, node);
		break;
	}
	l->frame = mark;
}

static bool is_loop(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_LOOP;
}

static struct operand make_result(struct lowering *l, const struct node *call)
{
	const struct type *type = call->type;

	if (type_is_scalar(type))
		return call->always_sets ? ir_register(l->ir) : ir_copy(l->ir, ir_constant(0));

	const struct object_value result =
		call->variable->is_result || node_any(call, is_loop, NULL)
			? (struct object_value){ scratch_temporary(l, value_size(type)), type }
			: temporary_object(l, type);

	if (!call->always_sets)
		clear_object(l, result);
	return result.address;
}

struct operand lower_call(struct lowering *l, const struct node *call)
{
	const struct operand result = call->variable ? make_result(l, call) : (struct operand){ 0 };
	const struct jump_targets outer = l->targets;
	const struct frame_mark mark = l->frame;

	if (call->variable)
		l->layout->autos[call->variable->id] = result;
	l->targets.result = call->variable;
	l->targets.leave = ir_label(l->ir);
	lower_statements(l, call);
	ir_place(l->ir, l->targets.leave);
	l->targets = outer;
	l->frame = mark;
	return result;
}
