/* Gives each register of the IR a home: a BPF register, or else a word of memory. */
#pragma once

#include "compiler/ir/ir.h"

enum {
	/* Never allocated: the emitter uses these as temporaries. */
	REG_TEMPORARY = BPF_REG_0,
	REG_SECOND_TEMPORARY = BPF_REG_4,
	REG_THIRD_TEMPORARY = BPF_REG_5,
	REG_MAIN_FRAME = BPF_REG_8, /* in a loop's callback, the main function's frame pointer */
	REG_SCRATCH = BPF_REG_9,    /* the address of the scratch slot, if the program uses one */
};

/* The header at the top of the main function's stack. Below it are temporaries, then spills. */
enum {
	FRAME_SCRATCH = -8, /* a copy of REG_SCRATCH, for loop callbacks */
	/* holds the index of the scratch slot being locked, or which loop a shared callback runs */
	FRAME_KEY = -16,
	FRAME_HEADER = 16,
};

enum { ROUTINE_STACK_BYTES = 32 };

/* The header of a scratch slot. After it come spills, then temporaries. */
enum { SCRATCH_LOCK = 0, SCRATCH_BARRIER = 8, SCRATCH_ZERO = 16, SCRATCH_HEADER = 24 };

enum home_kind { HOME_REGISTER, HOME_MAIN_STACK, HOME_LOOP_STACK, HOME_SCRATCH, HOME_KINDS };

struct home {
	enum home_kind kind;
	int32_t at; /* the BPF register, or the offset from the base of that memory */
	/*
	 * The verifier knows the same about this value on every path, and it is assigned and used
	 * only once, or comes from ir_obscure(). So a branch need not obscure it; see select.c.
	 */
	bool is_fresh;
	/* The verifier's knowledge of this value may differ between paths. */
	bool is_varying;
};

struct allocation {
	struct home *homes; /* by register */
	bool *is_claimed;   /* by instruction: whether a scratch slot is locked there */
	bool uses_scratch;
	uint32_t scratch_objects; /* the offset of the temporaries in a scratch slot */
};

/* Returns false if more values are live at once than there is room for. */
bool allocate(const struct ir_program *ir, struct allocation *allocation);
