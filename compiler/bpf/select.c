/*
 * Instruction selection: the BPF for each IR instruction.
 *
 * The verifier explores every path, and merges two only if the values that decide later branches
 * are alike on both. So a branch tests an obscured copy of its operand: the operand plus a zero
 * that the verifier cannot see. The verifier then learns nothing from the branch, all paths merge,
 * and its work is linear in the size of the code.
 *
 * Linux 6.1 also keeps paths apart if a stack word is zero on one, bounded on another or unknown on
 * a third. So values that vary by path are also obscured before they go on the stack.
 */
#include <stddef.h>

#include "compiler/bpf/emit.h"
#include "compiler/layout.h"

enum { T0 = REG_TEMPORARY, T1 = REG_SECOND_TEMPORARY, T2 = REG_THIRD_TEMPORARY };

struct memory {
	int base;
	int32_t offset;
};

static bool is_immediate(struct operand operand)
{
	return operand.kind == OPERAND_CONSTANT && operand.value == (int32_t)operand.value;
}

static int main_frame(const struct emitter *e)
{
	return e->in_loop ? REG_MAIN_FRAME : BPF_REG_10;
}

static struct memory home_memory(const struct emitter *e, struct home home)
{
	if (home.kind == HOME_SCRATCH)
		return (struct memory){ REG_SCRATCH, home.at };
	return (struct memory){ home.kind == HOME_MAIN_STACK ? main_frame(e) : BPF_REG_10,
				home.at };
}

/* Returns the BPF register allocated to an operand, or -1 if it has none. */
static int register_of(const struct emitter *e, struct operand operand)
{
	if (operand.kind != OPERAND_REGISTER ||
	    e->allocation->homes[operand.id].kind != HOME_REGISTER)
		return -1;
	return e->allocation->homes[operand.id].at;
}

/* Expresses an operand as a register plus an offset. Loads it into `spare` if necessary. */
static struct memory split(struct emitter *e, struct operand operand, int spare)
{
	const int32_t offset = (int32_t)operand.value;

	switch (operand.kind) {
	case OPERAND_STACK:
		return (struct memory){ main_frame(e),
					offset - FRAME_HEADER - (int32_t)e->ir->stack_bytes };
	case OPERAND_SCRATCH:
		return (struct memory){ REG_SCRATCH,
					offset + (int32_t)e->allocation->scratch_objects };
	case OPERAND_MAP_VALUE:
		asm_wide(&e->as, spare, BPF_PSEUDO_MAP_IDX_VALUE, (int32_t)operand.id, offset);
		return (struct memory){ spare, 0 };
	case OPERAND_MAP:
		asm_wide(&e->as, spare, BPF_PSEUDO_MAP_IDX, (int32_t)operand.id, 0);
		return (struct memory){ spare, 0 };
	case OPERAND_REGISTER:
		break;
	default:
		asm_constant(&e->as, spare, operand.value);
		return (struct memory){ spare, 0 };
	}
	if (register_of(e, operand) >= 0)
		return (struct memory){ register_of(e, operand), offset };

	const struct memory home = home_memory(e, e->allocation->homes[operand.id]);

	asm_load(&e->as, 8, spare, home.base, home.offset);
	return (struct memory){ spare, offset };
}

static void add_up(struct emitter *e, int to, struct memory parts)
{
	asm_move(&e->as, to, parts.base);
	if (parts.offset)
		asm_alu_immediate(&e->as, BPF_ADD, to, parts.offset);
}

void load_into(struct emitter *e, int to, struct operand operand)
{
	add_up(e, to, split(e, operand, to));
}

/* Returns a register that holds the operand. Do not modify that register unless it is `spare`. */
static int use(struct emitter *e, struct operand operand, int spare)
{
	const struct memory parts = split(e, operand, spare);

	if (!parts.offset)
		return parts.base;
	add_up(e, spare, parts);
	return spare;
}

static struct memory address(struct emitter *e, struct operand operand, int spare)
{
	const struct memory parts = split(e, operand, spare);

	if (parts.offset == (int16_t)parts.offset)
		return parts;
	add_up(e, spare, parts);
	return (struct memory){ spare, 0 };
}

/* Returns the register to compute in: the result's own, unless that holds the second operand. */
static int target(const struct emitter *e, const struct instruction *it)
{
	const int reg = register_of(e, (struct operand){ OPERAND_REGISTER, it->result, 0 });

	return reg < 0 || (it->op == IR_ALU && reg == register_of(e, it->operands[1])) ? T0 : reg;
}

/*
 * Whether a branch may test the operand directly. That is so for a value in scratch, for example,
 * whose contents the verifier does not track.
 */
static bool needs_no_obscuring(const struct emitter *e, struct operand operand)
{
	return operand.kind != OPERAND_REGISTER || e->ir->holds_pointer.items[operand.id] ||
	       e->allocation->homes[operand.id].is_fresh ||
	       e->allocation->homes[operand.id].kind == HOME_SCRATCH;
}

static bool is_varying(const struct emitter *e, struct operand operand)
{
	return operand.kind == OPERAND_REGISTER && e->allocation->homes[operand.id].is_varying;
}

/* Copies a register in such a way that the verifier knows nothing about the copy. */
static int obscure_register(struct emitter *e, int to, int source)
{
	if (e->is_claimed) {
		asm_load(&e->as, 8, to, REG_SCRATCH, SCRATCH_ZERO);
	} else {
		load_into(e, to, global_address(offsetof(struct control, zero)));
		asm_load(&e->as, 8, to, to, 0);
	}
	asm_alu(&e->as, BPF_ADD, to, source);
	return to;
}

/* Copies an operand so that the verifier knows nothing about the copy. Clobbers T2. */
static int obscure(struct emitter *e, int to, struct operand operand)
{
	return obscure_register(e, to, use(e, operand, T2));
}

/* Moves the instruction's result from the register `from` to its home. Clobbers T1. */
static void deliver(struct emitter *e, const struct instruction *it, int from)
{
	const struct home home = e->allocation->homes[it->result];

	if (!it->result)
		return;
	if (home.kind == HOME_REGISTER) {
		asm_move(&e->as, home.at, from);
		return;
	}
	if (home.is_varying && home.kind != HOME_SCRATCH)
		from = obscure_register(e, T1, from);
	asm_store(&e->as, 8, home_memory(e, home).base, home.at, from);
}

static void clamp(struct emitter *e, int reg, uint32_t limit)
{
	const uint32_t within = asm_skip(&e->as, BPF_JLE, reg, (int32_t)limit);

	asm_constant(&e->as, reg, limit);
	asm_land(&e->as, within);
}

/*
 * Loads an offset or size into `to`, clamped to `limit`. The value is first passed through scratch,
 * or obscured, or else the verifier would keep apart all paths on which it differs.
 */
static void load_bounded(struct emitter *e, int to, struct operand operand, uint32_t limit)
{
	if (operand.kind == OPERAND_CONSTANT) {
		asm_constant(&e->as, to, (uint64_t)operand.value <= limit ? operand.value : limit);
		return;
	}
	if (e->allocation->homes[operand.id].kind == HOME_SCRATCH) {
		load_into(e, to, operand);
	} else if (e->is_claimed) {
		asm_store(&e->as, 8, REG_SCRATCH, SCRATCH_BARRIER, use(e, operand, to));
		asm_load(&e->as, 8, to, REG_SCRATCH, SCRATCH_BARRIER);
	} else {
		obscure(e, to, operand);
	}
	clamp(e, to, limit);
}

static void select_extend(struct emitter *e, const struct instruction *it, int to)
{
	const int32_t unused = 64 - 8 * it->size;

	if (!it->is_signed && it->size == 4) {
		asm_put(&e->as, BPF_ALU | BPF_MOV | BPF_X, to, use(e, it->operands[0], to), 0, 0);
		return;
	}
	load_into(e, to, it->operands[0]);
	if (it->is_signed) {
		asm_alu_immediate(&e->as, BPF_LSH, to, unused);
		asm_alu_immediate(&e->as, BPF_ARSH, to, unused);
	} else {
		asm_alu_immediate(&e->as, BPF_AND, to, (int32_t)(UINT64_MAX >> unused));
	}
}

static void select_computation(struct emitter *e, const struct instruction *it)
{
	const struct operand a = it->operands[0];
	const struct operand b = it->operands[1];
	int to = target(e, it);
	struct memory from;

	switch (it->op) {
	case IR_CONTEXT:
		to = BPF_REG_1;
		break;
	case IR_MAP_KEY:
		asm_move(&e->as, to, BPF_REG_2);
		break;
	case IR_MOVE:
		to = use(e, a, to);
		break;
	case IR_OBSCURE:
		to = obscure(e, to == register_of(e, a) ? T0 : to, a);
		break;
	case IR_EXTEND:
		select_extend(e, it, to);
		break;
	case IR_SWAP:
		load_into(e, to, a);
		asm_put(&e->as, BPF_ALU | BPF_END | BPF_TO_BE, to, 0, 0, 64);
		break;
	case IR_INDEX:
		load_bounded(e, T1, b, it->limit);
		if (it->size)
			asm_alu_immediate(&e->as, BPF_AND, T1, -it->size);
		load_into(e, to, a);
		asm_alu(&e->as, BPF_ADD, to, T1);
		break;
	case IR_CPU_COPY:
		asm_cpu_copy_offset(&e->as);
		to = T2;
		load_into(e, to, a);
		asm_alu(&e->as, BPF_ADD, to, BPF_REG_0);
		break;
	case IR_LOAD:
		from = address(e, a, to);
		asm_load(&e->as, it->size, to, from.base, from.offset);
		break;
	default:
		load_into(e, to, a);
		if (is_immediate(b))
			asm_alu_immediate(&e->as, it->code, to, (int32_t)b.value);
		else
			asm_alu(&e->as, it->code, to, use(e, b, T1));
		break;
	}
	deliver(e, it, to);
}

/* Successive writes to one map, such as a fault's address and its count, share a pointer. */
static struct memory destination(struct emitter *e, struct operand place)
{
	const int64_t distance = place.value - e->last_written.value;

	if (place.kind == OPERAND_MAP_VALUE && e->last_written.kind == OPERAND_MAP_VALUE &&
	    place.id == e->last_written.id && distance == (int16_t)distance)
		return (struct memory){ T1, (int32_t)distance };
	e->last_written = place;
	return address(e, place, T1);
}

static void select_write(struct emitter *e, const struct instruction *it)
{
	const struct memory to = destination(e, it->operands[0]);
	const struct operand value = it->operands[1];

	if (it->op == IR_STORE && is_immediate(value)) {
		asm_store_immediate(&e->as, it->size, to.base, to.offset, (int32_t)value.value);
	} else if (it->op == IR_STORE) {
		const bool hides = it->operands[0].kind == OPERAND_STACK && is_varying(e, value);

		asm_store(&e->as, it->size, to.base, to.offset,
			  hides ? obscure(e, T0, value) : use(e, value, T0));
	} else if (it->op == IR_COMPARE_EXCHANGE) {
		load_into(e, BPF_REG_0, value);
		asm_atomic(&e->as, 8, BPF_CMPXCHG, to.base, to.offset, use(e, it->operands[2], T2));
		deliver(e, it, BPF_REG_0);
	} else {
		load_into(e, T2, value);
		asm_atomic(&e->as, it->size, (int32_t)it->code | (it->result ? BPF_FETCH : 0),
			   to.base, to.offset, T2);
		deliver(e, it, T2);
	}
}

static bool is_source(const int sources[IR_OPERANDS], int reg)
{
	for (size_t i = 0; i < IR_OPERANDS; i++)
		if (sources[i] == reg && (int)i + BPF_REG_1 != reg)
			return true;
	return false;
}

/* Moves the arguments that are in registers, without overwriting one before it is read. */
static void shuffle_arguments(struct emitter *e, int sources[IR_OPERANDS])
{
	for (int waiting = 0; waiting >= 0;) {
		bool moved = false;

		waiting = -1;
		for (int i = 0; i < IR_OPERANDS; i++) {
			if (sources[i] >= 0 && is_source(sources, BPF_REG_1 + i)) {
				waiting = sources[i] == BPF_REG_1 + i ? waiting : BPF_REG_1 + i;
			} else if (sources[i] >= 0) {
				asm_move(&e->as, BPF_REG_1 + i, sources[i]);
				sources[i] = -1;
				moved = true;
			}
		}
		if (moved || waiting < 0)
			continue;
		/* The remaining moves form a cycle. Break it with a temporary. */
		asm_move(&e->as, T0, waiting);
		for (int i = 0; i < IR_OPERANDS; i++)
			sources[i] = sources[i] == waiting ? T0 : sources[i];
	}
}

/* Calls the helper that can read the address in R3. Both take the same arguments. */
static void call_either_reader(struct emitter *e)
{
	struct assembler *as = &e->as;
	const uint32_t in_kernel = asm_skip(as, BPF_JSLT, obscure_register(e, T0, BPF_REG_3), 0);

	asm_call(as, BPF_FUNC_probe_read_user);

	const uint32_t done = asm_skip(as, BPF_JA, 0, 0);

	asm_land(as, in_kernel);
	asm_call(as, BPF_FUNC_probe_read_kernel);
	asm_land(as, done);
}

static void call_kfunc(struct assembler *as, uint32_t btf_id)
{
	asm_put(as, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_KFUNC_CALL, 0, (int32_t)btf_id);
}

static void select_call(struct emitter *e, const struct instruction *it)
{
	const bool is_bounded = it->limit != 0;
	const struct operand size = it->operands[it->size];
	/*
	 * A variable size is kept in scratch during the moves, which also hides it from the
	 * verifier.
	 */
	const bool is_set_aside = is_bounded && size.kind != OPERAND_CONSTANT;
	int sources[IR_OPERANDS];

	if (is_set_aside)
		asm_store(&e->as, 8, REG_SCRATCH, SCRATCH_BARRIER, use(e, size, T0));
	for (int i = 0; i < IR_OPERANDS; i++)
		sources[i] = is_bounded && i == it->size ? -1 : register_of(e, it->operands[i]);
	shuffle_arguments(e, sources);
	for (int i = 0; i < IR_OPERANDS && it->operands[i].kind; i++) {
		const struct operand argument = it->operands[i];
		const int to = BPF_REG_1 + i;

		if (is_set_aside && i == it->size) {
			asm_load(&e->as, 8, to, REG_SCRATCH, SCRATCH_BARRIER);
			clamp(e, to, it->limit);
		} else if (is_bounded && i == it->size) {
			load_bounded(e, to, argument, it->limit);
		} else if (register_of(e, argument) >= 0) {
			add_up(e, to, (struct memory){ to, (int32_t)argument.value });
		} else {
			load_into(e, to, argument);
		}
		if (it->adds_one && i == it->size)
			add_up(e, to, (struct memory){ to, 1 });
	}
	if (it->is_routine) /* emit_routines() patches in the address */
		asm_put(&e->as, BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0, (int32_t)it->code);
	else if (it->is_kfunc)
		call_kfunc(&e->as, it->code);
	else if (it->reads_kernel_too)
		call_either_reader(e);
	else
		asm_call(&e->as, (enum bpf_func_id)it->code);
	deliver(e, it, BPF_REG_0);
}

static int use_in_test(struct emitter *e, struct operand operand, int spare)
{
	return needs_no_obscuring(e, operand) ? use(e, operand, spare) : obscure(e, spare, operand);
}

static void select_branch(struct emitter *e, const struct instruction *it)
{
	const struct operand b = it->operands[1];
	const int left = use_in_test(e, it->operands[0], T0);

	if (is_immediate(b))
		asm_jump(&e->as, it->code, left, 0, (int32_t)b.value, it->label);
	else
		asm_jump(&e->as, it->code | BPF_X, left, use_in_test(e, b, T1), 0, it->label);
}

/* Gets the thread's own scratch memory into R0. Returns the jump that is taken on success. */
static uint32_t claim_in_thread(struct emitter *e)
{
	struct assembler *as = &e->as;

	if (e->ir->preempt_disable)
		call_kfunc(as, e->ir->preempt_disable);
	asm_call(as, BPF_FUNC_get_current_task_btf);
	asm_move(as, BPF_REG_2, BPF_REG_0);
	load_into(e, BPF_REG_1, map_operand(e->scratch_map));
	asm_constant(as, BPF_REG_3, 0);
	asm_constant(as, BPF_REG_4, BPF_LOCAL_STORAGE_GET_F_CREATE);
	asm_call(as, BPF_FUNC_task_storage_get);
	if (e->ir->preempt_enable) {
		asm_move(as, REG_SCRATCH, BPF_REG_0);
		call_kfunc(as, e->ir->preempt_enable);
		asm_move(as, BPF_REG_0, REG_SCRATCH);
	}
	return asm_skip(as, BPF_JNE, BPF_REG_0, 0);
}

/*
 * Locks a free slot of the scratch pool. Returns the jump that is taken on success. The lock is an
 * atomic exchange, even on one CPU, since probes can nest or be preempted.
 */
static uint32_t claim_in_pool(struct emitter *e)
{
	struct assembler *as = &e->as;
	const int attempts_left = REG_SCRATCH;

	asm_call(as, BPF_FUNC_get_smp_processor_id);
	asm_alu_immediate(as, BPF_MUL, BPF_REG_0, SCRATCH_SLOTS_PER_CPU);
	asm_constant(as, attempts_left, SCRATCH_SLOTS_TRIED);

	const uint32_t attempt = asm_position(as);

	asm_store(as, 4, BPF_REG_10, FRAME_KEY, BPF_REG_0);
	load_into(e, BPF_REG_1, map_operand(e->scratch_map));
	add_up(e, BPF_REG_2, (struct memory){ BPF_REG_10, FRAME_KEY });
	asm_call(as, BPF_FUNC_map_lookup_elem);

	const uint32_t no_slot = asm_skip(as, BPF_JEQ, BPF_REG_0, 0);

	asm_constant(as, BPF_REG_1, 1);
	asm_atomic(as, 8, BPF_XCHG, BPF_REG_0, SCRATCH_LOCK, BPF_REG_1);

	const uint32_t taken = asm_skip(as, BPF_JEQ, BPF_REG_1, 0);

	asm_load(as, 4, BPF_REG_0, BPF_REG_10, FRAME_KEY);
	asm_alu_immediate(as, BPF_ADD, BPF_REG_0, 1);
	asm_alu_immediate(as, BPF_SUB, attempts_left, 1);
	asm_put(as, BPF_JMP | BPF_JNE, attempts_left, 0, (int32_t)(attempt - asm_position(as) - 1),
		0);
	as->branches += 2 * SCRATCH_SLOTS_TRIED;

	asm_land(as, no_slot);
	return taken;
}

static void select_claim(struct emitter *e, const struct instruction *it)
{
	struct assembler *as = &e->as;
	const uint32_t taken = e->ir->has_thread_scratch ? claim_in_thread(e) : claim_in_pool(e);

	load_into(e, REG_SCRATCH, it->operands[0]);
	asm_count(as, REG_SCRATCH);
	asm_jump(as, BPF_JA, 0, 0, 0, it->label);

	asm_land(as, taken);
	asm_move(as, REG_SCRATCH, BPF_REG_0);
	if (e->ir->loop_depth)
		asm_store(as, 8, BPF_REG_10, FRAME_SCRATCH, REG_SCRATCH);
}

/* Another CPU may take the slot next, and must not see this one's earlier stores arrive late. */
static void select_release(struct emitter *e)
{
	if (e->ir->is_weakly_ordered) {
		asm_constant(&e->as, T2, 0);
		asm_atomic(&e->as, 8, BPF_XCHG, REG_SCRATCH, SCRATCH_LOCK, T2);
	} else {
		asm_store_immediate(&e->as, 8, REG_SCRATCH, SCRATCH_LOCK, 0);
	}
}

void select_instruction(struct emitter *e, const struct instruction *it)
{
	switch (it->op) {
	case IR_STORE:
	case IR_ATOMIC:
	case IR_COMPARE_EXCHANGE:
		select_write(e, it);
		break;
	case IR_CALL:
		select_call(e, it);
		break;
	case IR_LABEL:
		asm_label(&e->as, it->label);
		break;
	case IR_JUMP:
		asm_jump(&e->as, BPF_JA, 0, 0, 0, it->label);
		break;
	case IR_BRANCH:
		select_branch(e, it);
		break;
	case IR_RETURN:
		asm_exit(&e->as, (int32_t)it->operands[0].value);
		break;
	case IR_YIELD:
		asm_exit(&e->as, (int32_t)it->label);
		break;
	case IR_CLAIM:
		if (e->is_claimed)
			select_claim(e, it);
		break;
	case IR_RELEASE:
		if (e->is_claimed)
			select_release(e);
		break;
	default:
		select_computation(e, it);
		break;
	}
	if (it->op != IR_STORE)
		e->last_written.kind = OPERAND_NONE;
}
