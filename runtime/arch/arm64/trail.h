/*
 * Walks backwards through a function to learn what a register holds. An instruction cannot hold an
 * address, so code builds one in a register, in several steps.
 */
#pragma once

#include "runtime/arch/arm64/decode.h"

/* A position on one of the paths that lead to an instruction. */
struct trail {
	const struct machine_code *code;
	uint64_t address;
	uint32_t word; /* the instruction at `address` */
	unsigned steps_left;
	/*
	 * If control cannot fall through to an instruction, search the code for a jump to it, and
	 * continue there.
	 */
	bool follows_jumps;
	bool has_jumped; /* `word` is a jump or branch that was taken */
};

/* Moves to the instruction that ran before. False if there is none, or the walk is too long. */
bool trail_step_back(struct trail *trail);

/* Moves to the instruction that last set a register. */
bool trail_find_writer(struct trail *trail, unsigned number);

/* Finds the address in a register, if adr or adrp made it. */
bool trail_find_address(struct trail trail, unsigned number, uint64_t *address);
