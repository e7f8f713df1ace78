#include "runtime/arch/arm64/trail.h"

/* A call may change x0 to x18. */
enum { CALLER_SAVED = (1 << 19) - 1 };

static bool jumps_to(const struct machine_code *code, uint64_t address, uint64_t target)
{
	uint32_t word;

	if (!fetch_instruction(code, address, &word))
		return false;

	const struct transfer it = decode_transfer(word, address);

	return it.target == target && it.flow != FLOW_CALL;
}

/*
 * Moves to a jump that leads here. A jump from a lower address is preferred, since it cannot be a
 * loop's back edge.
 */
static bool step_to_jump(struct trail *trail)
{
	const struct machine_code *code = trail->code;
	uint64_t at = code->address;

	if (!trail->follows_jumps)
		return false;
	while (at - code->address < code->size && !jumps_to(code, at, trail->address))
		at += INSTRUCTION_BYTES;
	if (!fetch_instruction(code, at, &trail->word))
		return false;
	trail->address = at;
	trail->has_jumped = true;
	return true;
}

/* `live` has the registers that must survive the step. */
static bool step_back(struct trail *trail, uint32_t live)
{
	uint32_t word;

	if (!trail->steps_left ||
	    !fetch_instruction(trail->code, trail->address - INSTRUCTION_BYTES, &word))
		return false;
	trail->steps_left--;

	const struct transfer it = decode_transfer(word, trail->address - INSTRUCTION_BYTES);
	/*
	 * A call overwrites the caller-saved registers. If one of those is live here, control
	 * cannot have come from the call.
	 */
	const bool falls_through = it.flow == FLOW_CALL
					   ? !(live & CALLER_SAVED)
					   : it.flow == FLOW_NEXT || it.flow == FLOW_BRANCH;

	if (!falls_through && step_to_jump(trail))
		return true;
	/*
	 * If no jump leads here, this is a case of a switch, whose indirect jump lies somewhere
	 * above.
	 */
	if (!falls_through && (!trail->follows_jumps || it.flow == FLOW_CALL))
		return false;
	trail->address -= INSTRUCTION_BYTES;
	trail->word = word;
	trail->has_jumped = false;
	return true;
}

bool trail_step_back(struct trail *trail)
{
	return step_back(trail, CALLER_SAVED);
}

bool trail_find_writer(struct trail *trail, unsigned number)
{
	while (step_back(trail, register_bit(number)))
		if (decode_register_use(trail->word).written & register_bit(number))
			return true;
	return false;
}

bool trail_find_address(struct trail trail, unsigned number, uint64_t *address)
{
	struct constant_sum sum;

	*address = 0;
	while (number < STACK_POINTER && trail_find_writer(&trail, number) &&
	       decode_constant_sum(trail.word, trail.address, &sum) && sum.is_64_bit) {
		*address += (uint64_t)sum.constant;
		if (is_address_from_pc(trail.word))
			return true;
		number = sum.source;
	}
	return false;
}
