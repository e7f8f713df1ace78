/*
 * Subroutines are prelude functions that are too large to inline at each call. Each becomes a BPF
 * global function, which the kernel verifies once for all its callers. It works in memory that the
 * caller passes in. It cannot use tables, since Linux 6.1 refuses a key in that memory.
 */
#include <assert.h>

#include "compiler/bpf/emit.h"
#include "compiler/lower/lower.h"

/* The first statement of the call binds the parameter, and the second is the body. */
static void lower_body(struct lowering *l, const struct node *call, struct operand workspace)
{
	const struct jump_targets outer = l->targets;
	const uint32_t end = ir_label(l->ir);

	l->layout->autos[node_child(call, 0)->variable->id] = workspace;
	l->targets = (struct jump_targets){ .abandon = end, .finish = end, .leave = end };
	l->reads_quietly = true;
	lower_statement(l, node_child(call, 1));
	l->reads_quietly = false;
	ir_place(l->ir, end);
	l->targets = outer;
}

static struct subroutine *compile_subroutine(const struct lowering *caller, const struct node *use)
{
	static const struct probe_hook any_hook = { .kind = HOOK_KERNEL };
	struct layout *layout = caller->layout;
	struct subroutine *subroutine = ARENA_ARRAY(layout->arena, struct subroutine, 1);
	struct allocation allocation;
	struct arena work = { 0 };
	struct ir_program ir;

	ir_open(&ir, &work, true);
	ir.is_subroutine = true;
	ir.is_weakly_ordered = caller->ir->is_weakly_ordered;
	ir.counter_copies = layout->object->counter_copies;

	struct lowering l = { .ir = &ir,
			      .layout = layout,
			      .plan = &(struct program_plan){ .hook = &any_hook },
			      .options = caller->options,
			      .context = ir_pointer_register(&ir) };

	ir_add(&ir, (struct instruction){ .op = IR_CONTEXT, .result = l.context.id });
	lower_body(&l, use->subroutine, l.context);
	ir_return(&ir, 0);
	ir_optimise(&ir, layout_constant_map(layout));

	const bool fits = allocate(&ir, &allocation) &&
			  emit_program(layout->arena, &ir, &allocation, 0, &subroutine->program);

	/* A prelude function is the same in every script, so it always fits. */
	assert(fits);
	(void)fits;
	subroutine->workspace_bytes = value_size(node_child(use, 0)->type);
	subroutine->scratch_bytes = allocation.scratch_objects + ir.scratch_bytes;
	subroutine->loop_depth = ir.loop_depth;
	if (caller->options->ir_dump) {
		fprintf(caller->options->ir_dump, "subroutine %s\n", use->text);
		ir_print(&ir, caller->options->ir_dump);
	}
	arena_free(&work);
	return subroutine;
}

struct operand lower_subroutine(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	struct subroutine *subroutine = dict_get(&l->layout->subroutines, node->text);

	/* Linux 6.1 cannot pass a task to a global function, so inline the body. */
	if (hook_visits_threads(l->plan->hook)) {
		lower_body(l, node->subroutine, lower_object(l, node_child(node, 0)).address);
		return (struct operand){ 0 };
	}
	if (!subroutine) {
		subroutine = compile_subroutine(l, node);
		dict_put(l->layout->arena, &l->layout->subroutines, node->text, subroutine);
	}

	const struct operand workspace = lower_object(l, node_child(node, 0)).address;
	const uint32_t depth = (uint32_t)ir->open_loops.count + 1 + subroutine->loop_depth;

	ir_call_routine(ir, ir_register(ir),
			(struct routine){ .kind = ROUTINE_SUBROUTINE, .subroutine = subroutine },
			(struct operand[IR_OPERANDS]){
				workspace, scratch_temporary(l, subroutine->scratch_bytes) });
	if (depth > ir->loop_depth)
		ir->loop_depth = depth;
	return (struct operand){ 0 };
}
