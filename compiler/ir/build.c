/* Functions that append instructions to the IR. */
#include <string.h>

#include "compiler/ir/ir.h"

void ir_open(struct ir_program *ir, struct arena *arena, bool owns_scratch)
{
	*ir = (struct ir_program){ .arena = arena,
				   .owns_scratch = owns_scratch,
				   .counter_copies = 1 };
	/* Register 0 and label 0 stand for none. */
	ir_register(ir);
	ir_label(ir);
}

struct operand ir_register(struct ir_program *ir)
{
	vec_push(ir->arena, &ir->holds_pointer, false);
	return (struct operand){ OPERAND_REGISTER, (uint32_t)ir->holds_pointer.count - 1, 0 };
}

struct operand ir_pointer_register(struct ir_program *ir)
{
	const struct operand pointer = ir_register(ir);

	vec_last(&ir->holds_pointer) = true;
	return pointer;
}

uint32_t ir_label(struct ir_program *ir)
{
	vec_push(ir->arena, &ir->label_depths, (uint32_t)ir->open_loops.count);
	return (uint32_t)ir->label_depths.count - 1;
}

void ir_add(struct ir_program *ir, struct instruction instruction)
{
	instruction.at = ir->at;
	vec_push(ir->arena, &ir->code, instruction);
}

#define ADD(ir, ...) ir_add(ir, (struct instruction){ __VA_ARGS__ })

static struct operand add_into(struct ir_program *ir, struct operand result,
			       struct instruction instruction)
{
	instruction.result = result.id;
	ir_add(ir, instruction);
	return result;
}

#define SCALAR(ir, ...) add_into(ir, ir_register(ir), (struct instruction){ __VA_ARGS__ })
#define POINTER(ir, ...) add_into(ir, ir_pointer_register(ir), (struct instruction){ __VA_ARGS__ })

void ir_move(struct ir_program *ir, struct operand to, struct operand from)
{
	ADD(ir, .op = IR_MOVE, .result = to.id, .operands = { from });
}

struct operand ir_copy(struct ir_program *ir, struct operand from)
{
	return SCALAR(ir, .op = IR_MOVE, .operands = { from });
}

struct operand ir_obscure(struct ir_program *ir, struct operand value)
{
	return SCALAR(ir, .op = IR_OBSCURE, .operands = { value });
}

struct operand ir_alu(struct ir_program *ir, uint32_t code, struct operand a, struct operand b)
{
	return SCALAR(ir, .op = IR_ALU, .code = code, .operands = { a, b });
}

struct operand ir_alu_constant(struct ir_program *ir, uint32_t code, struct operand a, int64_t b)
{
	return ir_alu(ir, code, a, ir_constant(b));
}

struct operand ir_extend(struct ir_program *ir, struct operand value, unsigned size, bool is_signed)
{
	if (size == 8)
		return value;
	return SCALAR(ir, .op = IR_EXTEND, .size = (uint8_t)size, .is_signed = is_signed,
		      .operands = { value });
}

struct operand ir_swap(struct ir_program *ir, struct operand value)
{
	return SCALAR(ir, .op = IR_SWAP, .operands = { value });
}

struct operand ir_index(struct ir_program *ir, struct operand address, struct operand bytes,
			uint32_t limit)
{
	return POINTER(ir, .op = IR_INDEX, .limit = limit, .operands = { address, bytes });
}

void ir_align_index(struct ir_program *ir, unsigned size)
{
	vec_last(&ir->code).size = (uint8_t)size;
}

struct operand ir_cpu_copy(struct ir_program *ir, struct operand counter)
{
	if (ir->counter_copies == 1)
		return counter;
	return POINTER(ir, .op = IR_CPU_COPY, .operands = { counter });
}

struct operand ir_load(struct ir_program *ir, unsigned size, struct operand address)
{
	return SCALAR(ir, .op = IR_LOAD, .size = (uint8_t)size, .operands = { address });
}

struct operand ir_load_pointer(struct ir_program *ir, struct operand address)
{
	return POINTER(ir, .op = IR_LOAD, .size = 8, .operands = { address });
}

void ir_store(struct ir_program *ir, unsigned size, struct operand address, struct operand value)
{
	ADD(ir, .op = IR_STORE, .size = (uint8_t)size, .operands = { address, value });
}

struct operand ir_atomic(struct ir_program *ir, uint32_t code, unsigned size,
			 struct operand address, struct operand value)
{
	return SCALAR(ir, .op = IR_ATOMIC, .code = code, .size = (uint8_t)size,
		      .operands = { address, value });
}

struct operand ir_compare_exchange(struct ir_program *ir, struct operand address,
				   struct operand expected, struct operand value)
{
	return SCALAR(ir, .op = IR_COMPARE_EXCHANGE, .size = 8,
		      .operands = { address, expected, value });
}

struct operand ir_call_into(struct ir_program *ir, struct operand result, enum bpf_func_id helper,
			    const struct operand arguments[IR_OPERANDS])
{
	struct instruction call = { .op = IR_CALL, .code = helper };

	memcpy(call.operands, arguments, sizeof(call.operands));
	return add_into(ir, result, call);
}

static uint32_t routine_index(struct ir_program *ir, struct routine wanted)
{
	vec_each(routine, &ir->routines)
		if (routine->kind == wanted.kind && routine->store == wanted.store &&
		    routine->subroutine == wanted.subroutine && routine->waits == wanted.waits &&
		    routine->only_stores == wanted.only_stores)
			return (uint32_t)(routine - ir->routines.items);
	vec_push(ir->arena, &ir->routines, wanted);
	return (uint32_t)ir->routines.count - 1;
}

void ir_call_routine(struct ir_program *ir, struct operand result, struct routine routine,
		     const struct operand arguments[IR_OPERANDS])
{
	struct instruction call = { .op = IR_CALL,
				    .is_routine = true,
				    .code = routine_index(ir, routine) };

	if (routine.waits && ir->open_loops.count >= ir->loop_depth)
		ir->loop_depth = (uint32_t)ir->open_loops.count + 1;
	memcpy(call.operands, arguments, sizeof(call.operands));
	add_into(ir, result, call);
}

struct operand ir_steady_call(struct ir_program *ir, struct operand result, enum bpf_func_id helper)
{
	return add_into(ir, result,
			(struct instruction){ .op = IR_CALL, .code = helper, .is_steady = true });
}

void ir_call_kfunc(struct ir_program *ir, uint32_t btf_id)
{
	if (btf_id)
		ADD(ir, .op = IR_CALL, .code = btf_id, .is_kfunc = true);
}

void ir_bound_argument(struct ir_program *ir, unsigned argument, uint32_t limit)
{
	vec_last(&ir->code).size = (uint8_t)argument;
	vec_last(&ir->code).limit = limit;
}

void ir_place(struct ir_program *ir, uint32_t label)
{
	ADD(ir, .op = IR_LABEL, .label = label);
}

/* Returns `label`; or, if that is outside the open loop, a label inside that leads to it. */
static uint32_t reach(struct ir_program *ir, uint32_t label)
{
	if (ir->label_depths.items[label] == ir->open_loops.count)
		return label;

	struct ir_open_loop *loop = &vec_last(&ir->open_loops);

	vec_each(escape, &loop->escapes)
		if (escape->target == label)
			return escape->inside;
	vec_push(ir->arena, &loop->escapes, { ir_label(ir), label });
	return vec_last(&loop->escapes).inside;
}

void ir_jump(struct ir_program *ir, uint32_t label)
{
	ADD(ir, .op = IR_JUMP, .label = reach(ir, label));
}

void ir_branch(struct ir_program *ir, uint32_t code, struct operand a, struct operand b,
	       uint32_t label)
{
	ADD(ir, .op = IR_BRANCH, .code = code, .label = reach(ir, label), .operands = { a, b });
}

void ir_branch_constant(struct ir_program *ir, uint32_t code, struct operand a, int64_t b,
			uint32_t label)
{
	ir_branch(ir, code, a, ir_constant(b), label);
}

void ir_return(struct ir_program *ir, int64_t value)
{
	ADD(ir, .op = IR_RETURN, .operands = { ir_constant(value) });
}

void ir_yield(struct ir_program *ir, uint32_t label)
{
	ADD(ir, .op = IR_YIELD, .label = label);
}

static void begin_loop(struct ir_program *ir, struct operand range)
{
	vec_push(ir->arena, &ir->open_loops, { .escape_taken = ir_copy(ir, ir_constant(0)) });
	if (ir->open_loops.count > ir->loop_depth)
		ir->loop_depth = (uint32_t)ir->open_loops.count;
	ADD(ir, .op = IR_LOOP, .operands = { range });
}

void ir_begin_loop(struct ir_program *ir, uint32_t most_iterations)
{
	begin_loop(ir, ir_constant(most_iterations));
}

struct operand ir_begin_map_loop(struct ir_program *ir, struct operand map)
{
	const struct operand key = ir_pointer_register(ir);

	begin_loop(ir, map);
	ADD(ir, .op = IR_MAP_KEY, .result = key.id);
	return key;
}

void ir_end_loop(struct ir_program *ir)
{
	const struct ir_open_loop loop = vec_last(&ir->open_loops);

	ir_return(ir, 0);
	for (size_t i = 0; i < loop.escapes.count; i++) {
		ir_place(ir, loop.escapes.items[i].inside);
		ir_move(ir, loop.escape_taken, ir_constant((int64_t)i + 1));
		ir_return(ir, 1);
	}
	ADD(ir, .op = IR_LOOP_END);
	ir->open_loops.count--;
	for (size_t i = 0; i < loop.escapes.count; i++)
		ir_branch_constant(ir, BPF_JEQ, loop.escape_taken, (int64_t)i + 1,
				   loop.escapes.items[i].target);
}

uint32_t ir_negate(uint32_t code)
{
	static const uint32_t opposites[][2] = {
		{ BPF_JEQ, BPF_JNE },	{ BPF_JLT, BPF_JGE },	{ BPF_JGT, BPF_JLE },
		{ BPF_JSLT, BPF_JSGE }, { BPF_JSGT, BPF_JSLE },
	};
	size_t row = 0;

	while (opposites[row][0] != code && opposites[row][1] != code)
		row++;
	return opposites[row][opposites[row][0] == code];
}
