/*
 * Linear-scan register allocation. A value keeps one home (a register or a word of memory) for its
 * whole life, and the least used values are spilled. Pointers spill to the stack, where the
 * verifier can track them. When the stack is full, other values spill to scratch, so no expression
 * is too large.
 *
 * A loop is a separate function, which only reads the main function's stack. Values that it shares
 * with the surrounding code live in scratch, where the verifier tracks nothing. That matters
 * because older verifiers assume that a loop runs once, and newer ones simulate it until the
 * tracked values stop changing.
 */
#include "compiler/bpf/allocate.h"

#include <stdlib.h>

#include "lang/base/bits.h"

enum {
	/* The kernel allows 512 bytes over all frames, and takes some for each loop it inlines. */
	STACK_BYTES = 480,
	LOOP_STACK_BYTES = 32,
	/*
	 * A prelude function that is called as a subroutine gets as much stack as one loop and one
	 * routine together.
	 */
	SUBROUTINE_STACK_BYTES = LOOP_STACK_BYTES + ROUTINE_STACK_BYTES,
	/* Stack kept for pointers, and for values still live after the scratch slot is released. */
	RESERVED_STACK_WORDS = 20,
	SCRATCH_WORDS_MAX = 4000, /* within reach of a 16-bit offset */
	REGISTERS = 10,
};

struct interval {
	uint32_t id;
	uint32_t start, end;
	uint32_t region; /* the start of the loop that contains it; 0 if there is none */
	uint32_t uses, assignments;
	uint32_t hint; /* the register that its first assignment reads */
	bool is_opaque, is_obscured, is_shared, is_in_memory;
};

/* Code that can repeat: a loop, or the range from a label to a yield that resumes there. */
struct cycle {
	uint32_t start, end;
};

struct word_pool {
	VEC(uint32_t) busy_until;
};

struct allocator {
	const struct ir_program *ir;
	struct allocation *result;
	struct interval *intervals; /* by register */
	VEC(struct interval *) order;
	/*
	 * By instruction: how many calls, and how many labels that a yield resumes at, precede it.
	 */
	uint32_t *calls_before, *resumes_before;
	/* by instruction: 1 + the position of the IR_CLAIM in force there; or 0 */
	uint32_t *claim_of;
	VEC(struct cycle) cycles;
	struct word_pool pools[HOME_KINDS];
};

static void mention(struct allocator *a, uint32_t id, uint32_t position, uint32_t region)
{
	struct interval *interval = &a->intervals[id];

	if (!interval->id) {
		*interval = (struct interval){ .id = id, .start = position, .region = region };
		vec_push(a->ir->arena, &a->order, interval);
	}
	interval->end = position;
	interval->is_shared |= interval->region != region;
}

static void note_registers(struct allocator *a, uint32_t position, uint32_t region)
{
	const struct instruction *it = &a->ir->code.items[position];
	const struct operand first = it->operands[0];

	for (size_t i = 0; i < IR_OPERANDS; i++) {
		if (it->operands[i].kind == OPERAND_REGISTER) {
			mention(a, it->operands[i].id, position, region);
			a->intervals[it->operands[i].id].uses++;
		}
	}
	if (!it->result)
		return;
	mention(a, it->result, position, region);

	struct interval *result = &a->intervals[it->result];

	if (result->assignments++ == 0 && first.kind == OPERAND_REGISTER)
		result->hint = first.id;
	result->is_opaque = it->op == IR_CALL || (it->op == IR_LOAD && first.kind != OPERAND_STACK);
	result->is_obscured = it->op == IR_OBSCURE;
}

static void find_intervals(struct allocator *a)
{
	const struct ir_program *ir = a->ir;
	uint32_t *label_positions = ARENA_ARRAY(ir->arena, uint32_t, ir->label_depths.count);
	bool *is_resumed = ARENA_ARRAY(ir->arena, bool, ir->label_depths.count);
	uint32_t regions[IR_LOOP_DEPTH_MAX + 1] = { 0 };
	unsigned depth = 0;

	vec_each(it, &ir->code)
		is_resumed[it->label] |= it->op == IR_YIELD;
	for (uint32_t at = 0; at < ir->code.count; at++) {
		const struct instruction *it = &ir->code.items[at];
		const bool calls = it->op == IR_CALL || it->op == IR_LOOP || it->op == IR_CLAIM ||
				   it->op == IR_CPU_COPY;

		note_registers(a, at, regions[depth]);
		a->calls_before[at + 1] = a->calls_before[at] + calls;
		a->resumes_before[at + 1] =
			a->resumes_before[at] + (it->op == IR_LABEL && is_resumed[it->label]);
		if (it->op == IR_LABEL)
			label_positions[it->label] = at + 1;
		else if (it->op == IR_YIELD && label_positions[it->label])
			vec_push(ir->arena, &a->cycles, { label_positions[it->label] - 1, at });
		else if (it->op == IR_LOOP)
			regions[++depth] = at + 1;
		else if (it->op == IR_LOOP_END)
			vec_push(ir->arena, &a->cycles, { regions[depth--] - 1, at });
	}
}

/*
 * Marks the instructions that run with a slot of scratch locked: from each IR_CLAIM to the last
 * IR_RELEASE before the next one.
 */
static void find_claims(struct allocator *a)
{
	const struct instruction *code = a->ir->code.items;
	uint32_t claim = 0;
	uint32_t covered = 0;

	for (uint32_t at = 0; at < a->ir->code.count; at++) {
		if (code[at].op == IR_CLAIM) {
			claim = at + 1;
			covered = at;
		}
		for (; code[at].op == IR_RELEASE && covered <= at; covered++)
			a->claim_of[covered] = claim;
	}
}

/*
 * A value whose life crosses the start or end of a cycle (code that repeats) must stay live for all
 * of it. `cycles` lists inner ones first, so one pass is enough.
 */
static void widen_over_cycles(struct allocator *a, struct interval *interval)
{
	interval->is_shared |=
		a->resumes_before[interval->end] != a->resumes_before[interval->start];
	if (!interval->is_shared)
		return;
	vec_each(cycle, &a->cycles) {
		const bool overlaps =
			interval->start <= cycle->end && interval->end >= cycle->start;

		if (overlaps && (interval->start < cycle->start || interval->end > cycle->end)) {
			interval->start = (uint32_t)min_u64(interval->start, cycle->start);
			interval->end = (uint32_t)max_u64(interval->end, cycle->end);
		}
	}
}

static int compare_by_start(const void *left, const void *right)
{
	const struct interval *a = *(struct interval *const *)left;
	const struct interval *b = *(struct interval *const *)right;

	if (a->start != b->start)
		return a->start < b->start ? -1 : 1;
	return a->id < b->id ? -1 : 1;
}

static int compare_by_region(const void *left, const void *right)
{
	const struct interval *a = *(struct interval *const *)left;
	const struct interval *b = *(struct interval *const *)right;

	if (a->region != b->region)
		return a->region < b->region ? -1 : 1;
	return compare_by_start(left, right);
}

static bool may_hold(const struct allocator *a, const struct interval *interval, int32_t reg)
{
	if (reg >= BPF_REG_1 && reg <= BPF_REG_3)
		return interval->end <= interval->start ||
		       a->calls_before[interval->end] == a->calls_before[interval->start + 1];
	if (reg == REG_MAIN_FRAME)
		return interval->region == 0;
	if (reg == REG_SCRATCH)
		return !a->result->uses_scratch;
	return reg == BPF_REG_6 || reg == BPF_REG_7;
}

static bool is_busier(const struct interval *a, const struct interval *b)
{
	return (uint64_t)(a->uses + a->assignments) * (b->end - b->start + 1) >
	       (uint64_t)(b->uses + b->assignments) * (a->end - a->start + 1);
}

static bool is_free(const struct interval *holder, const struct interval *interval)
{
	return !holder || holder->region != interval->region || holder->end <= interval->start;
}

static bool is_fresh(const struct interval *interval)
{
	return interval->is_obscured ||
	       (interval->is_opaque && interval->assignments == 1 && interval->uses == 1);
}

/* Whether the value is a call's result that is only tested, at once. It can stay where it is. */
static bool is_status(const struct allocator *a, const struct interval *interval)
{
	const struct instruction *first = &a->ir->code.items[interval->start];

	return first->op == IR_CALL && is_fresh(interval) && interval->end == interval->start + 1 &&
	       first[1].op == IR_BRANCH && first[1].operands[1].kind == OPERAND_CONSTANT;
}

/* Returns a free register, or else one whose value is used less densely; or else -1. */
static int32_t choose_register(const struct allocator *a, struct interval *const holders[REGISTERS],
			       const struct interval *interval)
{
	const struct home hint = a->result->homes[interval->hint];
	int32_t victim = -1;

	if (is_status(a, interval))
		return BPF_REG_0;
	if (hint.kind == HOME_REGISTER && may_hold(a, interval, hint.at) &&
	    is_free(holders[hint.at], interval))
		return hint.at;
	for (int32_t reg = 0; reg < REGISTERS; reg++) {
		if (!may_hold(a, interval, reg))
			continue;
		if (is_free(holders[reg], interval))
			return reg;
		if (is_busier(victim < 0 ? interval : holders[victim], holders[reg]))
			victim = reg;
	}
	return victim;
}

static void assign_registers(struct allocator *a)
{
	struct interval *holders[REGISTERS] = { 0 };

	vec_sort(&a->order, compare_by_region);
	vec_each(next, &a->order) {
		struct interval *interval = *next;
		const int32_t reg =
			interval->is_shared ? -1 : choose_register(a, holders, interval);

		interval->is_in_memory = reg < 0;
		a->result->homes[interval->id] =
			(struct home){ .at = reg < 0 ? 0 : reg, .is_fresh = is_fresh(interval) };
		if (reg < 0)
			continue;
		if (!is_free(holders[reg], interval))
			holders[reg]->is_in_memory = true;
		holders[reg] = interval;
	}
}

/* Spills to a free word among the first `limit` of that kind of memory. False if none is free. */
static bool take_word(struct allocator *a, const struct interval *interval, enum home_kind kind,
		      size_t limit)
{
	struct word_pool *pool = &a->pools[kind];
	struct home *home = &a->result->homes[interval->id];
	size_t word = 0;

	while (word < pool->busy_until.count && pool->busy_until.items[word] >= interval->start)
		word++;
	if (word >= limit)
		return false;
	if (word == pool->busy_until.count)
		vec_push(a->ir->arena, &pool->busy_until, 0);
	pool->busy_until.items[word] = interval->end;

	const int32_t offset = 8 * (int32_t)word;
	const int32_t above =
		kind == HOME_MAIN_STACK ? FRAME_HEADER + (int32_t)a->ir->stack_bytes : 0;

	home->kind = kind;
	home->at = kind == HOME_SCRATCH ? SCRATCH_HEADER + offset : -above - offset - 8;
	return true;
}

static bool assign_word(struct allocator *a, const struct interval *interval)
{
	const struct ir_program *ir = a->ir;
	const size_t callees =
		LOOP_STACK_BYTES * ir->loop_depth + (ir->routines.count ? ROUTINE_STACK_BYTES : 0);
	const size_t frame = ir->is_subroutine ? SUBROUTINE_STACK_BYTES : STACK_BYTES - callees;
	const size_t words = (frame - FRAME_HEADER - ir->stack_bytes) / 8;
	const uint32_t claim = a->claim_of[interval->start];
	const bool is_pointer = ir->holds_pointer.items[interval->id];
	const bool may_use_scratch =
		!is_pointer && a->result->uses_scratch &&
		(ir->owns_scratch || (claim && claim == a->claim_of[interval->end]));
	const bool is_local_to_loop = interval->region && !interval->is_shared;

	if (!may_use_scratch)
		return is_local_to_loop
			       ? take_word(a, interval, HOME_LOOP_STACK, LOOP_STACK_BYTES / 8)
			       : take_word(a, interval, HOME_MAIN_STACK, words);
	if (!interval->region && !interval->is_shared && words > RESERVED_STACK_WORDS &&
	    take_word(a, interval, HOME_MAIN_STACK, words - RESERVED_STACK_WORDS))
		return true;
	if (claim)
		a->result->is_claimed[claim - 1] = true;
	return take_word(a, interval, HOME_SCRATCH, SCRATCH_WORDS_MAX);
}

static bool assign_homes(struct allocator *a)
{
	for (size_t kind = 0; kind < HOME_KINDS; kind++)
		a->pools[kind].busy_until.count = 0;
	if (!a->order.count)
		return true;
	assign_registers(a);
	vec_sort(&a->order, compare_by_start);
	vec_each(interval, &a->order)
		if ((*interval)->is_in_memory && !assign_word(a, *interval))
			return false;
	return true;
}

static bool passes_on_variation(const struct allocator *a, const struct instruction *it)
{
	if (it->op == IR_LOAD)
		return it->operands[0].kind == OPERAND_STACK;
	if (it->op == IR_OBSCURE)
		return false;
	for (size_t i = 0; it->op != IR_CALL && i < IR_OPERANDS; i++)
		if (it->operands[i].kind == OPERAND_REGISTER &&
		    a->result->homes[it->operands[i].id].is_varying)
			return true;
	return false;
}

static void mark_varying(struct allocator *a)
{
	vec_each(it, &a->ir->code)
		if (it->result && !a->ir->holds_pointer.items[it->result])
			a->result->homes[it->result].is_varying =
				a->intervals[it->result].assignments > 1 ||
				passes_on_variation(a, it);
}

static bool computes_from_fresh(const struct allocator *a, const struct instruction *it)
{
	for (size_t i = 0; i < IR_OPERANDS; i++)
		if (it->operands[i].kind == OPERAND_REGISTER &&
		    !a->result->homes[it->operands[i].id].is_fresh)
			return false;
	return it->op == IR_ALU || it->op == IR_EXTEND || it->op == IR_SWAP;
}

static void spread_freshness(struct allocator *a)
{
	vec_each(it, &a->ir->code) {
		const struct interval *interval = &a->intervals[it->result];

		if (interval->assignments == 1 && interval->uses == 1 && computes_from_fresh(a, it))
			a->result->homes[it->result].is_fresh = true;
	}
}

static bool needs_scratch(const struct instruction *instruction)
{
	for (size_t i = 0; i < IR_OPERANDS; i++)
		if (instruction->operands[i].kind == OPERAND_SCRATCH)
			return true;
	return instruction->op == IR_LOOP || instruction->op == IR_YIELD;
}

bool allocate(const struct ir_program *ir, struct allocation *allocation)
{
	const size_t count = ir->code.count;
	struct allocator a = {
		.ir = ir,
		.result = allocation,
		.intervals = ARENA_ARRAY(ir->arena, struct interval, ir->holds_pointer.count),
		.calls_before = ARENA_ARRAY(ir->arena, uint32_t, count + 1),
		.resumes_before = ARENA_ARRAY(ir->arena, uint32_t, count + 1),
		.claim_of = ARENA_ARRAY(ir->arena, uint32_t, count),
	};

	*allocation = (struct allocation){
		.homes = ARENA_ARRAY(ir->arena, struct home, ir->holds_pointer.count),
		.is_claimed = ARENA_ARRAY(ir->arena, bool, count),
		.uses_scratch = ir->is_subroutine,
	};
	find_intervals(&a);
	find_claims(&a);
	vec_each(interval, &a.order)
		widen_over_cycles(&a, *interval);
	for (size_t at = 0; at < count; at++) {
		if (!needs_scratch(&ir->code.items[at]))
			continue;
		allocation->uses_scratch = true;
		if (a.claim_of[at])
			allocation->is_claimed[a.claim_of[at] - 1] = true;
	}
	if (!assign_homes(&a)) {
		allocation->uses_scratch = true;
		if (!assign_homes(&a))
			return false;
	}
	mark_varying(&a);
	spread_freshness(&a);
	for (size_t at = 0; at < count; at++)
		allocation->is_claimed[at] = a.claim_of[at]
						     ? allocation->is_claimed[a.claim_of[at] - 1]
						     : ir->owns_scratch && allocation->uses_scratch;
	allocation->scratch_objects =
		SCRATCH_HEADER + 8 * (uint32_t)a.pools[HOME_SCRATCH].busy_until.count;
	return true;
}
