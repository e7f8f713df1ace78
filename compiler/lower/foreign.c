/* Reads foreign memory (the kernel's or a process's), and the values that a probe provides. */
#include "compiler/lower/lower.h"

static void read_either_way(struct lowering *l, struct operand status, struct operand to,
			    uint32_t size, struct operand address)
{
	struct ir_program *ir = l->ir;
	const uint32_t in_kernel = ir_label(ir);
	const uint32_t done = ir_label(ir);

	ir_branch_constant(ir, BPF_JSLT, address, 0, in_kernel);
	read_user(l, status, to, ir_constant(size), address);
	ir_jump(ir, done);
	ir_place(ir, in_kernel);
	IR_CALL_INTO(ir, status, probe_read_kernel, to, ir_constant(size), address);
	ir_place(ir, done);
}

/* Kernel addresses have the top bit set, so a script need not say which kind it has. */
void read_foreign(struct lowering *l, struct operand to, uint32_t size, const struct place *from)
{
	const struct operand address = foreign_address(l, from);
	const struct operand status = ir_register(l->ir);

	if (from->is_in_kernel) {
		IR_CALL_INTO(l->ir, status, probe_read_kernel, to, ir_constant(size), address);
	} else if (reads_user_plainly(l)) {
		read_user(l, status, to, ir_constant(size), address);
		vec_last(&l->ir->code).reads_kernel_too = true;
	} else {
		read_either_way(l, status, to, size, address);
	}
	if (!l->reads_quietly)
		require(l, BPF_JEQ, status, 0, FAULT_ADDRESS, address);
}

struct operand current_task(struct lowering *l)
{
	if (hook_visits_threads(l->plan->hook))
		return l->visited;
	return ir_steady_call(l->ir, ir_pointer_register(l->ir), BPF_FUNC_get_current_task_btf);
}

bool is_direct(const struct node *place)
{
	if (place->kind == NODE_FIELD)
		return !place->bit_width && is_direct(node_child(place, 0));
	if (place->kind != NODE_FOREIGN || !place->is_trusted || !type_is_record(place->type))
		return false;
	return node_child(place, 0)->intrinsic == INTRINSIC_TASK || is_direct(node_child(place, 0));
}

struct operand direct_address(struct lowering *l, const struct node *place)
{
	const struct node *base = node_child(place, 0);

	if (place->kind == NODE_FIELD)
		return ir_offset(direct_address(l, base), place->value / 8);
	if (base->intrinsic == INTRINSIC_TASK)
		return current_task(l);
	return ir_load_pointer(l->ir, direct_address(l, base));
}

static struct operand saved_registers(struct lowering *l)
{
	return IR_CALL_INTO(l->ir, ir_pointer_register(l->ir), task_pt_regs, current_task(l));
}

/* Returns the address of a location that BPF can load directly, without a helper. */
static struct operand known_address(struct lowering *l, const struct location *location)
{
	const struct location *base = location->base;

	if (location->kind == LOCATION_CONTEXT)
		return ir_offset(l->context, location->offset);
	if (base->kind == LOCATION_REGISTERS ||
	    (base->kind == LOCATION_CONTEXT && l->plan->hook->lacks_registers))
		return ir_offset(saved_registers(l), location->offset);
	return ir_offset(base->kind == LOCATION_TASK
				 ? current_task(l)
				 : ir_load_pointer(l->ir, known_address(l, base)),
			 location->offset);
}

static struct operand read_through_helper(struct lowering *l, const struct location *location,
					  uint32_t failed)
{
	struct ir_program *ir = l->ir;
	const struct operand base = read_location(l, location->base, failed);
	const bool is_context = location->base->kind == LOCATION_CONTEXT_ADDRESS;
	const struct operand address =
		is_context ? ir_offset(base, location->offset)
			   : ir_alu_constant(ir, BPF_ADD, base, location->offset);
	const struct operand buffer = temporary(l, 8);
	const struct operand status = ir_call_into(
		ir, ir_register(ir),
		location->kind == LOCATION_USER ? BPF_FUNC_probe_read_user
						: BPF_FUNC_probe_read_kernel,
		(struct operand[IR_OPERANDS]){ buffer, ir_constant(location->size), address });

	if (failed)
		ir_branch_constant(ir, BPF_JNE, status, 0, failed);
	else if (!is_context)
		require(l, BPF_JEQ, status, 0, FAULT_ADDRESS, address);
	return ir_load(ir, location->size, buffer);
}

static struct operand add_up(struct lowering *l, const struct location *location, uint32_t failed)
{
	struct operand sum = ir_constant(location->offset);

	if (location->base) {
		const struct operand base = read_location(l, location->base, failed);

		sum = ir_alu(l->ir, BPF_ADD, sum,
			     location->base->kind == LOCATION_CONTEXT_ADDRESS ? as_number(l, base)
									      : base);
	}
	if (!location->index)
		return sum;
	return ir_alu(l->ir, BPF_ADD, sum,
		      ir_alu_constant(l->ir, BPF_MUL, read_location(l, location->index, failed),
				      location->scale));
}

/* Applies a location's operator in 64 bits. It is signed if the location is. */
static struct operand operate(struct lowering *l, const struct location *location, uint32_t failed)
{
	const enum operator_kind op = (enum operator_kind)location->offset;
	const struct type *type = type_integer(8, location->is_signed);
	const struct operand left = read_location(l, location->base, failed);
	const struct operand right = read_location(l, location->index, failed);

	if (!operator_compares(op))
		return arithmetic(l, op, type, left, right);

	const struct operand holds = ir_copy(l->ir, ir_constant(1));
	const uint32_t done = ir_label(l->ir);

	ir_branch(l->ir, condition_code(op, type), left, right, done);
	ir_move(l->ir, holds, ir_constant(0));
	ir_place(l->ir, done);
	return holds;
}

static struct operand read_if(struct lowering *l, const struct location *location, uint32_t failed)
{
	const struct operand condition = read_location(l, location->base, failed);
	const struct operand value = ir_copy(l->ir, ir_constant(0));
	const uint32_t done = ir_label(l->ir);

	ir_branch_constant(l->ir, BPF_JEQ, condition, 0, done);
	ir_move(l->ir, value, read_location(l, location->index, failed));
	ir_place(l->ir, done);
	return value;
}

struct operand read_location(struct lowering *l, const struct location *location, uint32_t failed)
{
	const struct frame_mark mark = l->frame;
	struct operand value;

	switch (location->kind) {
	case LOCATION_CONSTANT:
		return ir_constant(location->offset);
	case LOCATION_CONTEXT_ADDRESS:
		return l->context;
	case LOCATION_COOKIE:
		return IR_CALL_HELPER(l->ir, get_attach_cookie, l->context);
	case LOCATION_FUNCTION:
		return IR_CALL_HELPER(l->ir, get_func_ip, l->context);
	case LOCATION_TASK:
		if (hook_visits_threads(l->plan->hook))
			return as_number(l, l->visited);
		return ir_steady_call(l->ir, ir_register(l->ir), BPF_FUNC_get_current_task);
	case LOCATION_REGISTERS:
		return as_number(l, saved_registers(l));
	case LOCATION_FAULT:
		return ir_load(l->ir, 8, ir_offset(l->fault, 8 * location->offset));
	case LOCATION_WATCHED:
		return l->watched[location->offset];
	case LOCATION_SUM:
		value = add_up(l, location, failed);
		break;
	case LOCATION_OPERATION:
		value = operate(l, location, failed);
		break;
	case LOCATION_IF:
		value = read_if(l, location, failed);
		break;
	case LOCATION_CONTEXT:
		value = ir_load(l->ir, 8, known_address(l, location));
		break;
	case LOCATION_FIELD:
		value = ir_load(l->ir, location->size, known_address(l, location));
		break;
	default:
		value = read_through_helper(l, location, failed);
		break;
	}
	l->frame = mark;
	return ir_extend(l->ir, value, location->size, location->is_signed);
}
