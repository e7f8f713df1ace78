/* Emits a program: the main function first, then a callback for each loop, then the routines. */
#include "compiler/bpf/emit.h"

#include "compiler/bpf/routines.h"
#include "lang/base/bits.h"

/* The limits of the strictest kernel, with room to spare. */
enum {
	BRANCHES_MAX = 7500, /* the verifier can have 8,192 branches pending */
	CALLBACKS_MAX = 250, /* the kernel allows 256 functions */
	MAPS_MAX = 64,
	EFFORT_MAX = 400000, /* the verifier explores at most a million instructions */
	/* how many times the verifier explores a loop's body each time it reaches the loop */
	EFFORT_PER_LOOP = 3,
	EFFORT_PER_ROUTINE = 2, /* how many times the verifier explores a routine at each call */
	BRANCHES_PER_ROUTINE = 2,
	OUTER_CALLBACKS = 120, /* with more loops than this, the outermost ones share callbacks */
};

struct loop {
	uint32_t start, end; /* positions in the IR */
	uint32_t reference;  /* the instruction that takes its callback's address */
	uint32_t effort;     /* how many times the verifier explores each of its instructions */
};

struct program_emitter {
	struct emitter e;
	VEC(struct loop) loops; /* the outermost first */
	size_t loops_per_callback;
	uint64_t effort;
	uint64_t *visits; /* by routine: how many times the verifier enters it */
};

static uint32_t loop_end(const struct ir_program *ir, uint32_t at)
{
	for (unsigned depth = 1; depth;) {
		at++;
		depth += ir->code.items[at].op == IR_LOOP;
		depth -= ir->code.items[at].op == IR_LOOP_END;
	}
	return at;
}

static bool is_map_loop(const struct instruction *it)
{
	return it->op == IR_LOOP && it->operands[0].kind != OPERAND_CONSTANT;
}

static void call_loop(struct program_emitter *p, struct loop loop)
{
	struct assembler *as = &p->e.as;
	const struct instruction *it = &p->e.ir->code.items[loop.start];

	load_into(&p->e, BPF_REG_1, it->operands[0]);
	if (!p->e.in_loop && p->loops_per_callback > 1) {
		asm_constant(as, BPF_REG_2, (int64_t)p->loops.count);
		asm_store(as, 8, BPF_REG_10, FRAME_KEY, BPF_REG_2);
	}
	loop.reference = asm_position(as);
	asm_wide(as, BPF_REG_2, BPF_PSEUDO_FUNC, 0, 0);
	asm_move(as, BPF_REG_3, p->e.in_loop ? REG_MAIN_FRAME : BPF_REG_10);
	asm_constant(as, BPF_REG_4, 0);
	asm_call(as, is_map_loop(it) ? BPF_FUNC_for_each_map_elem : BPF_FUNC_loop);
	as->branches += EFFORT_PER_LOOP;
	vec_push(as->work, &p->loops, loop);
}

static void note_line(struct assembler *as, struct loc at)
{
	struct program *program = as->program;

	if (at.source && (!program->lines.count || vec_last(&program->lines).at.line != at.line))
		vec_push(as->arena, &program->lines, { asm_position(as), at });
}

static void emit_range(struct program_emitter *p, uint32_t start, uint32_t end, uint32_t effort)
{
	struct emitter *e = &p->e;
	const uint32_t first = asm_position(&e->as);

	for (uint32_t at = start; at < end; at++) {
		const struct instruction *it = &e->ir->code.items[at];

		asm_keep_jumps_short(&e->as);
		note_line(&e->as, it->at);
		e->is_claimed = e->allocation->is_claimed[at];
		if (it->is_routine) {
			/*
			 * On Linux 6.1 and 6.12, the verifier does not explore a routine more often
			 * if more loops surround its call.
			 */
			p->visits[it->code] += min_u64(effort, EFFORT_PER_LOOP);
			e->as.branches += BRANCHES_PER_ROUTINE;
		}
		if (it->op != IR_LOOP) {
			select_instruction(e, it);
			continue;
		}
		e->last_written.kind = OPERAND_NONE;
		call_loop(p, (struct loop){ at, loop_end(e->ir, at), 0, effort * EFFORT_PER_LOOP });
		at = vec_last(&p->loops).end;
	}
	p->effort += (uint64_t)effort * (asm_position(&e->as) - first);
}

/* Checks the two pointer arguments for NULL. They never are, but the verifier requires it. */
static void emit_subroutine_entry(struct assembler *as)
{
	for (int reg = BPF_REG_1; reg <= BPF_REG_2; reg++) {
		const uint32_t is_given = asm_skip(as, BPF_JNE, reg, 0);

		asm_exit(as, 0);
		asm_land(as, is_given);
	}
	asm_move(as, REG_SCRATCH, BPF_REG_2);
	asm_store_immediate(as, 8, REG_SCRATCH, SCRATCH_ZERO, 0);
	asm_store(as, 8, BPF_REG_10, FRAME_SCRATCH, REG_SCRATCH);
}

/* Emits the jumps that resume a program after a yield. Its argument is the label to resume at. */
static void emit_resumption(struct emitter *e)
{
	struct assembler *as = &e->as;

	if (!e->ir->owns_scratch || !e->allocation->uses_scratch)
		return;
	asm_wide(as, REG_SCRATCH, BPF_PSEUDO_MAP_IDX_VALUE, (int32_t)e->scratch_map, 0);
	asm_store(as, 8, BPF_REG_10, FRAME_SCRATCH, REG_SCRATCH);
	vec_each(it, &e->ir->code) {
		if (it->op != IR_YIELD)
			continue;
		asm_load(as, 8, BPF_REG_0, BPF_REG_1, 0);
		asm_jump(as, BPF_JEQ, BPF_REG_0, 0, (int32_t)it->label, it->label);
	}
}

/*
 * Emits one callback for `count` loops. A constant selects the loop, so the verifier explores only
 * that one on each call.
 */
static void emit_callback(struct program_emitter *p, size_t first, size_t count)
{
	struct assembler *as = &p->e.as;
	const uint32_t start = asm_position(as);

	vec_push(as->arena, &as->program->callbacks, start);
	asm_move(as, REG_MAIN_FRAME,
		 is_map_loop(&p->e.ir->code.items[p->loops.items[first].start]) ? BPF_REG_4
										: BPF_REG_2);
	asm_load(as, 8, REG_SCRATCH, REG_MAIN_FRAME, FRAME_SCRATCH);
	if (count > 1)
		asm_load(as, 8, BPF_REG_0, REG_MAIN_FRAME, FRAME_KEY);
	for (size_t i = first; i < first + count; i++) {
		const struct loop loop = p->loops.items[i];
		const uint32_t next = (uint32_t)(p->e.ir->label_depths.count + i);

		as->program->code.items[loop.reference].imm = (int32_t)(start - loop.reference - 1);
		if (i + 1 < first + count)
			asm_jump(as, BPF_JNE, BPF_REG_0, 0, (int32_t)i, next);
		emit_range(p, loop.start + 1, loop.end, loop.effort);
		asm_label(as, next);
	}
	asm_end_function(as);
}

/* A subroutine's jumps and references are all relative, so its code is copied unchanged. */
static void append_subroutine(struct assembler *as, const struct subroutine *subroutine)
{
	struct program *program = as->program;
	const uint32_t start = asm_position(as);

	vec_push(as->arena, &program->global_functions,
		 { start, subroutine->workspace_bytes, subroutine->scratch_bytes });
	vec_each(callback, &subroutine->program.callbacks)
		vec_push(as->arena, &program->callbacks, start + *callback);
	vec_each(instruction, &subroutine->program.code)
		vec_push(as->arena, &program->code, *instruction);
}

/* Emits only the routines that are still called, since the verifier refuses unreachable code. */
static void emit_routines(struct program_emitter *p)
{
	const struct ir_program *ir = p->e.ir;
	struct assembler *as = &p->e.as;
	const uint32_t end = asm_position(as);
	uint32_t *starts = ARENA_ARRAY(as->work, uint32_t, ir->routines.count);

	for (size_t i = 0; i < ir->routines.count; i++) {
		if (!p->visits[i])
			continue;
		starts[i] = asm_position(as);
		vec_push(as->arena, &as->program->callbacks, starts[i]);
		if (ir->routines.items[i].subroutine) {
			append_subroutine(as, ir->routines.items[i].subroutine);
			p->visits[i] = EFFORT_PER_LOOP;
		} else if (ir->routines.items[i].pins_offset) {
			emit_pin_routine(as, &ir->routines.items[i]);
		} else {
			emit_routine(as, &ir->routines.items[i]);
		}
		p->effort += p->visits[i] * EFFORT_PER_ROUTINE * (asm_position(as) - starts[i]);
	}
	for (uint32_t at = 0; at < end; at++) {
		struct bpf_insn *it = &as->program->code.items[at];

		if (it->code == (BPF_JMP | BPF_CALL) && it->src_reg == BPF_PSEUDO_CALL)
			it->imm = (int32_t)(starts[it->imm] - at - 1);
	}
}

static size_t count_maps(const struct program *program, struct arena *arena)
{
	VEC(int32_t) maps = { 0 };

	vec_each(it, &program->code) {
		bool is_new =
			it->code == (BPF_LD | BPF_DW) && (it->src_reg == BPF_PSEUDO_MAP_IDX ||
							  it->src_reg == BPF_PSEUDO_MAP_IDX_VALUE);

		for (size_t i = 0; is_new && i < maps.count; i++)
			is_new = maps.items[i] != it->imm;
		if (is_new)
			vec_push(arena, &maps, it->imm);
	}
	return maps.count;
}

/*
 * Keeps a program on its thread's stack. Since Linux 6.13, the kernel may give a program one stack
 * for each CPU instead. If a run is preempted or sleeps, another run then overwrites its pointers,
 * and the kernel crashes. The kernel does not do that to a program that contains a tail call, even
 * one that is never reached.
 */
static void keep_thread_stack(struct assembler *as)
{
	asm_constant(as, BPF_REG_0, 0);

	const uint32_t skip = asm_skip(as, BPF_JEQ, BPF_REG_0, 0);

	asm_call(as, BPF_FUNC_tail_call);
	asm_land(as, skip);
}

bool emit_program(struct arena *arena, const struct ir_program *ir,
		  const struct allocation *allocation, uint32_t scratch_map,
		  struct program *program)
{
	struct program_emitter p = {
		.e = { .as = { .arena = arena,
			       .work = ir->arena,
			       .program = program,
			       .counter_copies = ir->counter_copies },
		       .ir = ir,
		       .allocation = allocation,
		       .scratch_map = scratch_map },
		.visits = ARENA_ARRAY(ir->arena, uint64_t, ir->routines.count),
	};
	size_t loops = 0;
	bool has_map_loop = false;

	vec_each(it, &ir->code) {
		loops += it->op == IR_LOOP;
		has_map_loop |= is_map_loop(it);
	}
	/*
	 * The callback of a loop over a map gets different arguments, so loops cannot share
	 * callbacks if there is one.
	 */
	p.loops_per_callback = has_map_loop ? 1 : 1 + loops / OUTER_CALLBACKS;
	/* Each loop gets an extra label, numbered after those of the IR. */
	p.e.as.positions = ARENA_ARRAY(ir->arena, uint32_t, ir->label_depths.count + loops);

	if (ir->is_subroutine) {
		emit_subroutine_entry(&p.e.as);
	} else {
		if (program->hook->is_in_user_code || program->hook->may_sleep)
			keep_thread_stack(&p.e.as);
		emit_resumption(&p.e);
	}
	emit_range(&p, 0, (uint32_t)ir->code.count, 1);
	asm_end_function(&p.e.as);

	const size_t outermost = p.loops.count;

	p.e.in_loop = true;
	for (size_t next = 0, count; next < p.loops.count; next += count) {
		count = next < outermost ? min_u64(p.loops_per_callback, outermost - next) : 1;
		emit_callback(&p, next, count);
	}
	emit_routines(&p);
	return p.e.as.branches <= BRANCHES_MAX && p.effort <= EFFORT_MAX &&
	       program->callbacks.count <= CALLBACKS_MAX &&
	       count_maps(program, ir->arena) <= MAPS_MAX;
}
