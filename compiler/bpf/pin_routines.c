/* The lock routines of compiler/pins.h. Each tries once directly, then retries in a callback. */
#include <stddef.h>

#include "compiler/bpf/routines.h"
#include "compiler/pins.h"

enum { R0, R1, R2, R3, R4, R5, FRAME = BPF_REG_10 };
enum { STRIPE = R3, TICKET = R4, OWN_BEFORE = R5, COUNTER = BPF_REG_6 };
enum { SLOT_TICKET = -8, SLOT_COUNTER = -16 };
enum { USERS = offsetof(struct pin_stripe, users) };
enum { EXCLUDERS = offsetof(struct pin_stripe, excluders) };
enum label { BODY, SUCCEEDED, WITHDRAW, BLOCKED, LABELS };

static void find_stripe(struct assembler *as, const struct routine *routine)
{
	asm_move(as, R0, TICKET);
	asm_alu_immediate(as, BPF_RSH, R0, 64 - PIN_STRIPE_BITS);
	asm_alu_immediate(as, BPF_MUL, R0, sizeof(struct pin_stripe));
	asm_wide(as, STRIPE, BPF_PSEUDO_MAP_IDX_VALUE, 0, (int32_t)routine->pins_offset);
	asm_alu(as, BPF_ADD, STRIPE, R0);
}

/*
 * Jumps if the lock word in R0 shows that this key may be locked. Otherwise sets R0 to the number
 * of holders, 0 or 1.
 */
static void jump_if_held(struct assembler *as, enum label label)
{
	asm_move(as, R1, R0);
	asm_alu(as, BPF_SUB, R1, TICKET);
	asm_jump(as, BPF_JEQ, R1, 0, 0, label);
	asm_alu_immediate(as, BPF_AND, R0, (1 << PIN_COUNT_BITS) - 1);
	asm_jump(as, BPF_JGT, R0, 0, 1, label);
}

/* Tries once to take the lock. Jumps to SUCCEEDED, or falls through on failure. */
static void attempt(struct assembler *as, enum routine_kind kind)
{
	const int32_t own = kind == ROUTINE_PIN ? USERS : EXCLUDERS;

	asm_load(as, 8, R0, STRIPE, kind == ROUTINE_DRAIN ? USERS : EXCLUDERS);
	jump_if_held(as, BLOCKED);
	if (kind == ROUTINE_DRAIN) {
		asm_jump(as, BPF_JA, 0, 0, 0, SUCCEEDED);
		asm_label(as, BLOCKED);
		return;
	}
	asm_move(as, OWN_BEFORE, TICKET);
	asm_atomic(as, 8, BPF_ADD | BPF_FETCH, STRIPE, own, OWN_BEFORE);
	if (kind == ROUTINE_PIN) {
		asm_load(as, 8, R0, STRIPE, EXCLUDERS);
		jump_if_held(as, WITHDRAW);
		asm_jump(as, BPF_JEQ, R0, 0, 0, SUCCEEDED);
		/*
		 * Another firing is waiting to lock a different key of this stripe exclusively. It
		 * can tell which key is held only while there is a single holder, so proceed only
		 * if we are the first holder.
		 */
		asm_jump(as, BPF_JEQ, OWN_BEFORE, 0, 0, SUCCEEDED);
	} else {
		asm_move(as, R0, OWN_BEFORE);
		jump_if_held(as, WITHDRAW);
		asm_jump(as, BPF_JA, 0, 0, 0, SUCCEEDED);
	}
	asm_label(as, WITHDRAW);
	asm_constant(as, R0, 0);
	asm_alu(as, BPF_SUB, R0, TICKET);
	asm_atomic(as, 8, BPF_ADD, STRIPE, own, R0);
	asm_label(as, BLOCKED);
}

static void end(struct assembler *as)
{
	asm_exit(as, 0);
	asm_label(as, SUCCEEDED);
	asm_exit(as, 1);
	asm_end_function(as);
}

/* Returns the position of the instruction that loads the callback's address, to be patched. */
static uint32_t attempt_in_loop(struct assembler *as)
{
	asm_store(as, 8, FRAME, SLOT_TICKET, TICKET);
	asm_store(as, 8, FRAME, SLOT_COUNTER, R2);
	asm_constant(as, R1, PIN_ATTEMPTS);

	const uint32_t reference = asm_position(as);

	asm_wide(as, R2, BPF_PSEUDO_FUNC, 0, 0);
	asm_move(as, R3, FRAME);
	asm_alu_immediate(as, BPF_ADD, R3, SLOT_TICKET);
	asm_constant(as, R4, 0);
	asm_call(as, BPF_FUNC_loop);
	asm_jump(as, BPF_JNE, R0, 0, PIN_ATTEMPTS, SUCCEEDED);
	asm_load(as, 8, R2, FRAME, SLOT_COUNTER);
	return reference;
}

static uint32_t emit_first_attempt(struct assembler as, const struct routine *routine)
{
	uint32_t positions[LABELS] = { 0 };

	as.positions = positions;
	emit_routine_prologue(&as, BODY);
	asm_move(&as, TICKET, R1);
	find_stripe(&as, routine);
	attempt(&as, routine->kind);

	const uint32_t reference = routine->waits ? attempt_in_loop(&as) : 0;

	asm_move(&as, COUNTER, R2);
	asm_count(&as, COUNTER);
	end(&as);
	return reference;
}

/*
 * The callback of bpf_loop(), which returns the number of iterations that it ran. The last
 * iteration does not try the lock, so that the full count always means failure.
 */
static void emit_later_attempts(struct assembler as, const struct routine *routine)
{
	uint32_t positions[LABELS] = { 0 };

	as.positions = positions;
	asm_jump(&as, BPF_JEQ, R1, 0, PIN_ATTEMPTS - 1, BLOCKED);
	asm_load(&as, 8, TICKET, R2, 0);
	find_stripe(&as, routine);
	attempt(&as, routine->kind);
	end(&as);
}

void emit_pin_routine(const struct assembler *caller, const struct routine *routine)
{
	const struct assembler as = { .arena = caller->arena,
				      .work = caller->work,
				      .program = caller->program,
				      .counter_copies = caller->counter_copies };
	const uint32_t reference = emit_first_attempt(as, routine);
	const uint32_t callback = asm_position(&as);

	if (!routine->waits)
		return;
	as.program->code.items[reference].imm = (int32_t)(callback - reference - 1);
	vec_push(as.arena, &as.program->callbacks, callback);
	emit_later_attempts(as, routine);
}
