/* Lowers a clause: the predicate, then the body. Each claims scratch only if it needs any. */
#include <stddef.h>

#include "compiler/lower/lower.h"

void claim_scratch(struct lowering *l, uint32_t failed)
{
	const struct incident loss = { .kind = INCIDENT_NO_SCRATCH, .stats = l->stats };

	ir_add(l->ir, (struct instruction){ .op = IR_CLAIM,
					    .label = failed,
					    .operands = { layout_incident(l->layout, loss) } });
}

static bool has_scratch(const struct lowering *l)
{
	return l->ir->owns_scratch || l->firing_bytes;
}

static void claim(struct lowering *l, const struct node *node, uint32_t failed)
{
	struct ir_program *ir = l->ir;

	if (!has_scratch(l))
		claim_scratch(l, failed);
	l->frame = (struct frame_mark){ .scratch = l->firing_bytes };
	l->targets = (struct jump_targets){ .abandon = ir_label(ir), .finish = ir_label(ir) };
	l->targets.leave = l->targets.finish;
	l->iterations_left = ir_copy(ir, ir_constant((int64_t)l->options->settings->loop_limit));
	open_output(l, node);
}

static void release(struct lowering *l)
{
	if (!has_scratch(l))
		ir_add(l->ir, (struct instruction){ .op = IR_RELEASE });
	l->frame = (struct frame_mark){ .scratch = l->firing_bytes };
}

static void finish(struct lowering *l)
{
	ir_place(l->ir, l->targets.finish);
	flush_output(l);
	ir_place(l->ir, l->targets.abandon);
	release(l);
}

/*
 * Releases scratch on both exits of a predicate or expression. Normal flow falls through. A jump to
 * targets.finish or targets.abandon continues at `other`.
 */
static void release_or_go(struct lowering *l, uint32_t other)
{
	const uint32_t releasing = ir_label(l->ir);
	const struct output_buffer output = l->output;

	flush_output(l);
	ir_jump(l->ir, releasing);
	l->output = output;
	finish(l);
	ir_jump(l->ir, other);
	ir_place(l->ir, releasing);
	release(l);
}

struct operand lower_alone(struct lowering *l, const struct node *node, uint32_t failed)
{
	claim(l, node, failed);

	const struct operand value = ir_copy(l->ir, lower_scalar(l, node));

	release_or_go(l, failed);
	return value;
}

bool runs_alone(const struct lowering *l)
{
	return l->plan->hook->kind == HOOK_BEGIN || l->plan->hook->kind == HOOK_END;
}

void require_running(struct lowering *l, uint32_t program_end)
{
	const enum hook_kind kind = l->plan->hook->kind;
	const struct operand state =
		ir_load(l->ir, 8, global_address(offsetof(struct control, state)));

	/* A later part of a split clause runs even if tracing has stopped since the first part. */
	if (l->plan->part.first && !l->clause)
		return;
	/* Like END, probes that visit each thread at the end fire however the run ended. */
	if (l->plan->hook->visits == VISIT_AT_END)
		return;
	/* A pinned iterator fires after the run. */
	if (l->plan->hook->pin_path)
		return;
	/* Only exit() cuts the visits at the start short; the end of the duration does not. */
	if (kind == HOOK_KERNEL && l->plan->hook->visits == VISIT_NEVER)
		ir_branch_constant(l->ir, BPF_JNE, state, STATE_TRACING, program_end);
	else if (kind != HOOK_END || l->layout->script->dialect->rules.exit_ends_end_clauses)
		ir_branch_constant(l->ir, BPF_JEQ, state, STATE_STOPPING, program_end);
}

static bool is_exit(const struct node *node, const void *unused)
{
	(void)unused;
	return node->intrinsic == INTRINSIC_EXIT;
}

static struct operand global_home(struct lowering *l, const struct variable *variable)
{
	return global_address(layout_home(l->layout, variable)->offset);
}

/* Loads the locals that the previous part of a split clause saved in the globals. */
static void take_over(struct lowering *l, const struct clause_part *part)
{
	struct ir_program *ir = l->ir;
	const struct operand continuation = ir_load(ir, 8, global_home(l, part->continuation));

	ir_branch_constant(ir, BPF_JEQ, continuation, 0, l->targets.abandon);
	ir_store(ir, 8, global_home(l, part->continuation), ir_constant(0));
	ir_move(ir, l->iterations_left, ir_alu_constant(ir, BPF_SUB, continuation, 1));
	for (size_t i = 0; i < part->first; i++) {
		const struct node *statement = node_child(l->clause->body, i);

		if (statement->kind != NODE_DECLARE)
			continue;

		const struct variable *variable = statement->variable;
		const struct operand home = global_home(l, variable);

		l->layout->autos[variable->id] =
			type_is_scalar(variable->type) ? ir_copy(ir, ir_load(ir, 8, home)) : home;
	}
}

static void hand_over(struct lowering *l, const struct clause_part *part)
{
	for (size_t i = 0; i < part->end; i++) {
		const struct node *statement = node_child(l->clause->body, i);

		if (statement->kind != NODE_DECLARE)
			continue;

		const struct variable *variable = statement->variable;
		const struct operand value = l->layout->autos[variable->id];

		if (type_is_scalar(variable->type))
			ir_store(l->ir, 8, global_home(l, variable), value);
		else if (i >= part->first)
			copy_memory(l, global_home(l, variable), value, value_size(variable->type));
	}
	ir_store(l->ir, 8, global_home(l, part->continuation),
		 ir_alu_constant(l->ir, BPF_ADD, l->iterations_left, 1));
}

static void lower_body_part(struct lowering *l, const struct clause_part *part, uint32_t done)
{
	const struct node_list *all = &l->clause->body->children;
	const struct node block = {
		.kind = NODE_BLOCK,
		.children = { all->items + part->first, part->end - part->first, 0 },
	};

	claim(l, &block, done);
	if (part->first)
		take_over(l, part);
	lower_statements(l, &block);
	if (part->end < all->count)
		hand_over(l, part);
}

static void add_to_stats(struct lowering *l, size_t counter, struct operand amount)
{
	add_to_counter(l, global_address(l->stats->offset + counter), amount);
}

/* A sleepable clause only pages in memory for another clause, so only its time is counted. */
static void count_in_stats(struct lowering *l, const struct clause_part *part, size_t counter)
{
	if (l->stats && !part->first && !l->plan->hook->may_sleep)
		add_to_stats(l, counter, ir_constant(1));
}

static struct operand stats_clock(struct lowering *l)
{
	return l->stats ? IR_CALL_HELPER(l->ir, ktime_get_ns, { 0 }) : (struct operand){ 0 };
}

static void lower_parts(struct lowering *l, const struct clause *clause,
			const struct clause_part *part)
{
	const uint32_t done = ir_label(l->ir);
	const uint32_t unfired = ir_label(l->ir);

	l->clause = clause;
	l->statement = 0;
	l->ir->at = clause->at;
	l->stats = layout_clause_stats(l->layout, clause);
	if (clause->condition)
		ir_branch_constant(l->ir, BPF_JEQ, lower_alone(l, clause->condition, unfired), 0,
				   unfired);
	count_in_stats(l, part, offsetof(struct clause_counters, firings));

	const struct operand start = stats_clock(l);

	if (!part->first)
		reset_clause_variables(l, clause);
	if (clause->predicate && !part->first) {
		claim(l, clause->predicate, done);
		lower_branch(l, clause->predicate, false, l->targets.finish);
		release_or_go(l, done);
	}
	count_in_stats(l, part, offsetof(struct clause_counters, bodies));
	if (part->continuation) {
		lower_body_part(l, part, done);
	} else {
		claim(l, clause->body, done);
		lower_statement(l, clause->body);
	}
	l->ir->at = clause->at;
	finish(l);
	ir_place(l->ir, done);
	if (l->stats)
		add_to_stats(l, offsetof(struct clause_counters, nanoseconds),
			     ir_alu(l->ir, BPF_SUB, stats_clock(l), start));
	ir_place(l->ir, unfired);
	l->stats = NULL;
}

static bool may_exit(const struct clause *clause)
{
	return clause_has_node(clause, is_exit, NULL);
}

static struct clause_inputs error_inputs(struct lowering *l, const struct clause *clause)
{
	struct clause_inputs inputs = {
		.values = ARENA_ARRAY(l->ir->arena, struct operand, clause->inputs.count),
		.name = ir_constant(layout_text(l->layout, "").value),
	};

	inputs.name_limit = (uint32_t)inputs.name.value;
	vec_each(own, &clause->sites) {
		if (own->site->hook->kind != HOOK_ERROR)
			continue;
		inputs.probe_id = ir_constant(own->site->id);
		inputs.enabling =
			ir_constant(clause_enabling(l->layout->script, clause, own->site));
		if (l->layout->script->tracer.output_needs & NEEDS_PROBE_NAMES)
			inputs.probe_name = ir_constant(layout_probe_name(l->layout, own->site));
		for (size_t i = 0; i < clause->inputs.count; i++)
			inputs.values[i] = read_location(l, own->sources[i].location, 0);
	}
	return inputs;
}

/* Jumps only go forward, so the ERROR clauses are copied after each clause that can fault. */
static void lower_error_clauses(struct lowering *l, uint32_t program_end)
{
	const uint32_t done = ir_label(l->ir);

	ir_branch_constant(l->ir, BPF_JEQ, ir_load(l->ir, 8, l->fault), 0, done);
	l->is_on_error = true;
	vec_each(clause, &l->plan->on_error) {
		l->inputs = error_inputs(l, *clause);
		lower_parts(l, *clause, &(struct clause_part){ 0 });
		if (may_exit(*clause))
			require_running(l, program_end);
	}
	l->is_on_error = false;
	ir_place(l->ir, done);
}

void lower_clause(struct lowering *l, const struct clause *clause, uint32_t program_end)
{
	const struct clause_part *part = &l->plan->part;

	l->may_fault = false;
	if (l->fault.kind != OPERAND_NONE)
		ir_store(l->ir, 8, l->fault, ir_constant(0));
	lower_parts(l, clause, part);
	if (l->may_fault)
		lower_error_clauses(l, program_end);
	/* Stop after an exit(). A part of a split clause ends its program anyway. */
	if (!part->continuation && may_exit(clause))
		require_running(l, program_end);
	l->clause = NULL;
}
