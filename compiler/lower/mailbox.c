/* Sends requests from probes to the runtime; see compiler/mailbox.h. */
#include "compiler/mailbox.h"

#include <linux/futex.h>
#include <stddef.h>

#include "compiler/lower/lower.h"

#define LONGEST_SERVICE_NS INT64_C(60000000000)

/* One bpf_loop() has too few iterations for the longest wait, so it is nested in another. */
enum { WAIT_LOOPS = 64 };

#define MAILBOX(l, member) ir_offset(layout_mailbox((l)->layout), offsetof(struct mailbox, member))

struct operand lower_code_epoch(struct lowering *l, const struct node *node)
{
	(void)node;
	return ir_load(l->ir, 8, MAILBOX(l, code_epoch));
}

/*
 * Whether a range overlaps any of probed_text. It compares by the signs of differences, without
 * branches, so that the verifier has one path to follow.
 */
struct operand lower_is_probed_text(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct operand start = lower_scalar(l, node_child(node, 0));
	const struct operand end = lower_scalar(l, node_child(node, 1));
	struct operand signs = ir_copy(ir, ir_constant(0));

	for (int64_t i = 0; i < PROBED_RANGES; i++) {
		const struct operand range = ir_offset(MAILBOX(l, probed_text),
						       i * (int64_t)sizeof(struct address_range));
		const struct operand starts_before =
			ir_alu(ir, BPF_SUB, ir_load(ir, 8, range), end);
		const struct operand ends_after = ir_alu(
			ir, BPF_SUB, start,
			ir_load(ir, 8, ir_offset(range, offsetof(struct address_range, end))));

		signs = ir_alu(ir, BPF_OR, signs, ir_alu(ir, BPF_AND, starts_before, ends_after));
	}
	return ir_alu_constant(ir, BPF_RSH, signs, 63);
}

/* Loads the word of `answers` that belongs to `request`, which is on the stack. */
static struct operand load_answer(struct lowering *l, struct operand request)
{
	struct ir_program *ir = l->ir;
	const struct operand slot =
		ir_alu_constant(ir, BPF_AND, ir_load(ir, 8, request), MAILBOX_ANSWERS - 1);

	return ir_load(ir, 8,
		       ir_index(ir, MAILBOX(l, answers), ir_alu_constant(ir, BPF_LSH, slot, 3),
				8 * (MAILBOX_ANSWERS - 1)));
}

static void go_unless_waiting(struct lowering *l, struct operand request, struct operand start,
			      uint32_t done)
{
	struct ir_program *ir = l->ir;
	const uint32_t keep_waiting = ir_label(ir);

	ir_branch(ir, BPF_JGE, ir_alu_constant(ir, BPF_RSH, load_answer(l, request), ANSWER_BITS),
		  ir_load(ir, 8, request), done);
	ir_branch_constant(ir, BPF_JNE,
			   ir_load(ir, 8, global_address(offsetof(struct control, state))),
			   STATE_TRACING, done);
	ir_branch_constant(ir, BPF_JNE, ir_load(ir, 8, MAILBOX(l, is_overdue)), 0, done);

	const struct operand now = IR_CALL_HELPER(ir, ktime_get_ns, { 0 });
	const struct operand waited = ir_alu(ir, BPF_SUB, now, ir_load(ir, 8, start));
	const struct operand lock = ir_load(ir, 4, MAILBOX(l, lock));

	ir_branch_constant(ir, BPF_JNE, ir_alu_constant(ir, BPF_AND, lock, FUTEX_OWNER_DIED), 0,
			   done);
	ir_branch(ir, BPF_JGT, now, ir_load(ir, 8, MAILBOX(l, attach_deadline)), done);
	ir_branch(ir, BPF_JLT, waited, ir_load(ir, 8, MAILBOX(l, timeout)), keep_waiting);
	ir_branch_constant(ir, BPF_JEQ, lock, 0, done);
	ir_branch_constant(ir, BPF_JGT, waited, LONGEST_SERVICE_NS, done);
	ir_place(ir, keep_waiting);
}

/*
 * Reads the thread's stack only to yield the CPU. That works even on a kernel without preemption.
 */
struct operand lower_yield_cpu(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct operand task =
		IR_CALL_INTO(ir, ir_pointer_register(ir), get_current_task_btf, { 0 });
	const struct operand registers =
		IR_CALL_INTO(ir, ir_pointer_register(ir), task_pt_regs, task);

	(void)node;
	IR_CALL_HELPER(ir, copy_from_user_task, MAILBOX(l, unused), ir_constant(1),
		       ir_load(ir, 8, ir_offset(registers, l->plan->hook->stack_pointer->offset)),
		       task, ir_constant(0));
	return (struct operand){ 0 };
}

struct operand lower_request_preemption(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct operand cpu = temporary(l, 8);

	(void)node;
	ir_store(ir, 8, cpu, IR_CALL_HELPER(ir, get_smp_processor_id, { 0 }));
	IR_CALL_HELPER(ir, ringbuf_output, map_operand(layout_preemption_ring(l->layout)), cpu,
		       ir_constant(8), ir_constant(BPF_RB_FORCE_WAKEUP));
	return (struct operand){ 0 };
}

/* Spins until the answer comes, or until there is a reason to give up. */
static void wait_for_answer(struct lowering *l, struct operand request)
{
	struct ir_program *ir = l->ir;
	const struct operand start = temporary(l, 8);

	ir_store(ir, 8, start, IR_CALL_HELPER(ir, ktime_get_ns, { 0 }));
	ir_begin_loop(ir, WAIT_LOOPS);

	const uint32_t outer_done = ir_label(ir);

	go_unless_waiting(l, request, start, outer_done);
	ir_begin_loop(ir, IR_ITERATIONS_MAX);

	const uint32_t inner_done = ir_label(ir);

	go_unless_waiting(l, request, start, inner_done);
	lower_yield_cpu(l, NULL);
	ir_return(ir, 0);
	ir_place(ir, inner_done);
	ir_return(ir, 1);
	ir_end_loop(ir);
	ir_return(ir, 0);
	ir_place(ir, outer_done);
	ir_return(ir, 1);
	ir_end_loop(ir);
}

/* Sends the runtime a request. Yields its answer, or -1. Only a sleepable program waits for one. */
struct operand lower_ask(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct operand request = temporary(l, sizeof(struct user_request));
	const struct operand answer = ir_copy(ir, ir_constant(-1));
	const bool waits = l->plan->hook->may_sleep;
	const uint32_t gave_up = ir_label(ir);
	const uint32_t missed = ir_label(ir);
	const uint32_t done = ir_label(ir);

	if (waits)
		ir_branch_constant(ir, BPF_JNE, ir_load(ir, 8, MAILBOX(l, is_overdue)), 0, missed);
	for (size_t i = 0; i < node->children.count; i++)
		ir_store(ir, 8, ir_offset(request, 8 * ((int64_t)i + 1)),
			 lower_scalar(l, node_child(node, i)));
	ir_store(ir, 8, request,
		 ir_alu_constant(ir, BPF_ADD,
				 ir_atomic(ir, BPF_ADD, 8, MAILBOX(l, tickets), ir_constant(1)),
				 1));
	ir_branch_constant(ir, BPF_JNE,
			   IR_CALL_HELPER(ir, ringbuf_output,
					  map_operand(layout_request_ring(l->layout)), request,
					  ir_constant(sizeof(struct user_request)),
					  ir_constant(BPF_RB_FORCE_WAKEUP)),
			   0, gave_up);
	if (waits) {
		wait_for_answer(l, request);

		const struct operand word = load_answer(l, request);

		ir_branch(ir, BPF_JNE, ir_alu_constant(ir, BPF_RSH, word, ANSWER_BITS),
			  ir_load(ir, 8, request), gave_up);
		ir_move(ir, answer, ir_alu_constant(ir, BPF_AND, word, (1 << ANSWER_BITS) - 1));
	}
	ir_jump(ir, done);
	ir_place(ir, gave_up);
	ir_store(ir, 8, MAILBOX(l, is_overdue), ir_constant(1));
	ir_place(ir, missed);
	ir_store(ir, 8, MAILBOX(l, has_missed_wait), ir_constant(1));
	ir_place(ir, done);
	return answer;
}
