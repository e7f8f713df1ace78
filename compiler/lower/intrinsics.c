/* The table of intrinsics, and those that are too small for a file of their own. */
#include "compiler/lower/lower.h"

static struct operand lower_helper(struct lowering *l, const struct node *node)
{
	const enum bpf_func_id helper = (enum bpf_func_id)node_child(node, 0)->value;
	struct operand arguments[IR_OPERANDS] = { 0 };

	if (node->intrinsic == INTRINSIC_STEADY_HELPER)
		return ir_steady_call(l->ir, ir_register(l->ir), helper);
	for (size_t i = 1; i < node->children.count; i++) {
		const struct node *argument = node_child(node, i);

		/* A missing argument stands for the program's context. */
		arguments[i - 1] = !argument ? l->context
				   : type_is_scalar(argument->type)
					   ? lower_scalar(l, argument)
					   : lower_object(l, argument).address;
	}
	return ir_call_into(l->ir, ir_register(l->ir), helper, arguments);
}

static struct operand lower_task(struct lowering *l, const struct node *node)
{
	(void)node;
	return read_location(l, &(struct location){ .kind = LOCATION_TASK }, 0);
}

static struct operand lower_fault(struct lowering *l, const struct node *node)
{
	raise_fault(l, (enum fault)node_child(node, 0)->value,
		    lower_scalar(l, node_child(node, 1)));
	return (struct operand){ 0 };
}

static struct operand lower_swap_bytes(struct lowering *l, const struct node *node)
{
	return ir_swap(l->ir, lower_scalar(l, node_child(node, 0)));
}

static struct operand lower_capacity(struct lowering *l, const struct node *node)
{
	(void)l;
	return ir_constant(node_child(node, 0)->type->string->capacity);
}

static struct operand lower_same_bytes(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct object_value a = lower_object(l, node_child(node, 0));
	const struct object_value b = lower_object(l, node_child(node, 1));
	const unsigned width = type_alignment(a.type);
	struct operand difference = ir_constant(0);

	for (int64_t at = 0; at < (int64_t)type_size(a.type); at += width) {
		const struct operand left = ir_load(ir, width, ir_offset(a.address, at));
		const struct operand right = ir_load(ir, width, ir_offset(b.address, at));

		difference = ir_alu(ir, BPF_OR, difference, ir_alu(ir, BPF_XOR, left, right));
	}
	return ir_alu_constant(ir, BPF_XOR, convert_scalar(l, difference, &type_ulong, &type_bool),
			       1);
}

static struct operand lower_is_assigned(struct lowering *l, const struct node *node)
{
	return is_assigned(l, node->variable);
}

static struct operand lower_probe_id(struct lowering *l, const struct node *node)
{
	return node->intrinsic == INTRINSIC_ENABLING ? l->inputs.enabling : l->inputs.probe_id;
}

static struct operand lower_user_register(struct lowering *l, const struct node *node)
{
	/* A system call's context starts with a pointer to the registers. */
	static const struct location saved = { .kind = LOCATION_CONTEXT, .size = 8 };
	const struct location field = { .kind = LOCATION_FIELD,
					.size = 8,
					.offset = 8 * node_child(node, 0)->value,
					.base = &saved };

	if (l->plan->hook->is_syscall && !l->ir->open_loops.count)
		return read_location(l, &field, 0);
	/*
	 * A user probe's context holds the registers, but code in a loop cannot access the context.
	 */
	const struct operand registers = l->plan->hook->stack_pointer && !l->ir->open_loops.count
						 ? l->context
						 : IR_CALL_INTO(l->ir, ir_pointer_register(l->ir),
								task_pt_regs, current_task(l));

	return ir_load(l->ir, 8, ir_offset(registers, 8 * node_child(node, 0)->value));
}

/*
 * Returns the offset from a task to its saved registers. The verifier treats the difference of two
 * pointers as a plain number.
 */
static struct operand lower_task_to_registers(struct lowering *l, const struct node *node)
{
	const struct operand task = current_task(l);

	(void)node;
	return ir_alu(l->ir, BPF_SUB,
		      IR_CALL_INTO(l->ir, ir_pointer_register(l->ir), task_pt_regs, task), task);
}

static struct operand lower_run_time(struct lowering *l, const struct node *node)
{
	return ir_load(l->ir, 8,
		       global_address(node->intrinsic == INTRINSIC_START_TIME
					      ? offsetof(struct control, start_time)
					      : offsetof(struct control, stop_time)));
}

static struct operand lower_activity(struct lowering *l, const struct node *node)
{
	(void)node;
	return ir_load(l->ir, 8, global_address(offsetof(struct control, activity)));
}

static struct operand lower_note_activity(struct lowering *l, const struct node *node)
{
	return ir_atomic(l->ir, BPF_OR, 8, global_address(offsetof(struct control, activity)),
			 ir_constant(node_child(node, 0)->value));
}

static struct operand lower_system_status(struct lowering *l, const struct node *node)
{
	const size_t index = (size_t)node_child(node, 0)->value;

	l->layout->object->reads_system_status = true;
	return ir_load(
		l->ir, 8,
		global_address((uint32_t)(offsetof(struct control, system_status) + 8 * index)));
}

static struct operand lower_has_matched(struct lowering *l, const struct node *node)
{
	(void)node;
	return ir_load(l->ir, 8, global_address(offsetof(struct control, has_matched)));
}

static struct operand lower_leave(struct lowering *l, const struct node *node)
{
	(void)node;
	ir_jump(l->ir, l->targets.finish);
	return (struct operand){ 0 };
}

static struct operand lower_no_speculation(struct lowering *l, const struct node *node)
{
	(void)node;
	count_loss(l, INCIDENT_NO_SPECULATION, NULL);
	return (struct operand){ 0 };
}

static struct operand count_losses(struct lowering *l, const struct node *node,
				   enum incident_kind kind)
{
	const struct incident loss = { .kind = kind };

	add_to_counter(l, layout_incident(l->layout, loss), lower_scalar(l, node_child(node, 0)));
	return (struct operand){ 0 };
}

static struct operand lower_lose_returns(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_UNSEEN_RETURN);
}

static struct operand lower_lose_waits(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_CANCELLED_WAIT);
}

static struct operand lower_lose_completions(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_UNSEEN_COMPLETION);
}

static struct operand lower_lose_events(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_UNSEEN_EVENT);
}

static struct operand lower_lose_refusals(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_NEW_FILTER);
}

static struct operand lower_lose_inlined_calls(struct lowering *l, const struct node *node)
{
	return count_losses(l, node, INCIDENT_UNCOUNTED_CALL);
}

static struct operand lower_set_user_register(struct lowering *l, const struct node *node)
{
	const struct operand value = lower_scalar(l, node_child(node, 1));

	ir_store(l->ir, 8, ir_offset(l->context, 8 * node_child(node, 0)->value), value);
	return value;
}

static struct operand lower_cookie(struct lowering *l, const struct node *node)
{
	(void)node;
	if (l->plan->hook->tracks_calls)
		return l->cookie;
	return IR_CALL_HELPER(l->ir, get_attach_cookie, l->context);
}

static struct operand (*const lowerings[INTRINSIC_COUNT])(struct lowering *,
							  const struct node *) = {
	[INTRINSIC_ACTION] = lower_action,
	[INTRINSIC_APPEND] = lower_append,
	[INTRINSIC_SAME_BYTES] = lower_same_bytes,
	[INTRINSIC_SUBROUTINE] = lower_subroutine,
	[INTRINSIC_CAPTURE_STACK] = lower_capture_stack,
	[INTRINSIC_PAGE] = lower_page,
	[INTRINSIC_SEND] = lower_send,
	[INTRINSIC_STACK_BACKLOG] = lower_stack_backlog,
	[INTRINSIC_EXIT] = lower_exit,
	[INTRINSIC_EXISTS] = lower_exists,
	[INTRINSIC_DELETE] = lower_delete,
	[INTRINSIC_COUNT_KEYS] = lower_key_count,
	[INTRINSIC_CLEAR] = lower_clear,
	[INTRINSIC_AGGREGATE] = lower_aggregate,
	[INTRINSIC_IS_ASSIGNED] = lower_is_assigned,
	[INTRINSIC_HELPER] = lower_helper,
	[INTRINSIC_STEADY_HELPER] = lower_helper,
	[INTRINSIC_TASK] = lower_task,
	[INTRINSIC_FAULT] = lower_fault,
	[INTRINSIC_SWAP_BYTES] = lower_swap_bytes,
	[INTRINSIC_CAPACITY] = lower_capacity,
	[INTRINSIC_CUT] = lower_cut,
	[INTRINSIC_WORD] = lower_word,
	[INTRINSIC_EQUALS_TEXT] = lower_equals_text,
	[INTRINSIC_PUT_STRING] = lower_put_string,
	[INTRINSIC_READ_USER_STRING] = lower_read_string,
	[INTRINSIC_TOUCH] = lower_touch,
	[INTRINSIC_READ_KERNEL_STRING] = lower_read_string,
	[INTRINSIC_READ_USER_BYTES] = lower_read_string,
	[INTRINSIC_READ_BYTES] = lower_read_bytes,
	[INTRINSIC_WRITE_USER] = lower_write_user,
	[INTRINSIC_IS_NULL] = lower_is_null,
	[INTRINSIC_ENABLING] = lower_probe_id,
	[INTRINSIC_PROBE_ID] = lower_probe_id,
	[INTRINSIC_USER_REGISTER] = lower_user_register,
	[INTRINSIC_SET_USER_REGISTER] = lower_set_user_register,
	[INTRINSIC_LEAVE] = lower_leave,
	[INTRINSIC_NO_SPECULATION] = lower_no_speculation,
	[INTRINSIC_LOSE_COMPLETIONS] = lower_lose_completions,
	[INTRINSIC_LOSE_EVENTS] = lower_lose_events,
	[INTRINSIC_LOSE_INLINED_CALLS] = lower_lose_inlined_calls,
	[INTRINSIC_LOSE_REFUSALS] = lower_lose_refusals,
	[INTRINSIC_LOSE_RETURNS] = lower_lose_returns,
	[INTRINSIC_LOSE_WAITS] = lower_lose_waits,
	[INTRINSIC_COOKIE] = lower_cookie,
	[INTRINSIC_FORGET_GOROUTINE] = lower_forget_goroutine,
	[INTRINSIC_ASK] = lower_ask,
	[INTRINSIC_CODE_EPOCH] = lower_code_epoch,
	[INTRINSIC_REQUEST_PREEMPTION] = lower_request_preemption,
	[INTRINSIC_YIELD] = lower_yield_cpu,
	[INTRINSIC_IS_PROBED_TEXT] = lower_is_probed_text,
	[INTRINSIC_ACTIVITY] = lower_activity,
	[INTRINSIC_NOTE_ACTIVITY] = lower_note_activity,
	[INTRINSIC_HAS_MATCHED] = lower_has_matched,
	[INTRINSIC_SYSTEM_STATUS] = lower_system_status,
	[INTRINSIC_START_TIME] = lower_run_time,
	[INTRINSIC_STOP_TIME] = lower_run_time,
	[INTRINSIC_TASK_TO_REGISTERS] = lower_task_to_registers,
};

struct operand lower_intrinsic(struct lowering *l, const struct node *node)
{
	return lowerings[node->intrinsic](l, node);
}
