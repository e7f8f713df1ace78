/* Follows what instructions do to a function's frame. */
#pragma once

#include "runtime/arch/arm64/decode.h"
#include "runtime/stacks/processor.h"

enum { WORD = 8, NO_HEIGHT = -1 };

/*
 * The frame's layout just before an instruction. Heights and positions are in bytes below the CFA,
 * which is the caller's stack pointer.
 */
struct shape {
	int32_t height;		   /* of the stack pointer; or NO_HEIGHT */
	int32_t pointer_height;	   /* of the frame pointer; 0 if x29 is not this frame's */
	int32_t link_at, frame_at; /* where x30 and x29 are saved; 0 if they are not */
	int32_t constant;	   /* the size of a large frame goes through a register */
	uint8_t constant_register; /* 1 + that register; or 0 */
	bool has_link;		   /* x30 holds the return address */
	/* X30 is left over from a call, so it is not the return address. */
	bool is_link_spent;
};

#define SHAPE_AT_ENTRY ((struct shape){ .has_link = true })

/*
 * Updates `shape` for an instruction. Returns false on a contradiction: the instruction starts a
 * function, but the shape is that of a function in progress.
 */
bool shape_advance(struct shape *shape, uint32_t word);

/* Returns false if the shape does not tell where the return address is. */
bool shape_rule(const struct shape *shape, struct unwind_rule *rule);

/* The instruction at `address`; 0, which is a trap, outside the code. */
static inline uint32_t word_at(const struct machine_code *code, uint64_t address)
{
	uint32_t word;

	return fetch_instruction(code, address, &word) ? word : 0;
}

static inline enum control_flow flow_at(const struct machine_code *code, uint64_t address)
{
	return decode_transfer(word_at(code, address), address).flow;
}

/* mov sp, xN, for any register but the frame pointer. */
static inline bool replaces_stack_pointer(uint32_t word)
{
	return (word & 0xfffffc1f) == 0x9100001f && address_register(word, 5) < FRAME_POINTER;
}

/* gaps.c */

/* Infers the rules of one function, whose entry is the first instruction. */
void visit_function_rules(const struct machine_code *function, rule_visitor *visit, void *context);

/* special.c */

/* The code of `file` in a range; empty if the file does not have all of it. */
struct machine_code code_in(struct elf_file *file, struct code_range range);

/* The straight-line code around `address`, with the jump, call or return that ends it. */
struct code_range run_around(const struct machine_code *code, uint64_t address);

/* The two sides of the system call in clone(), which returns 0 on a new thread's stack. */
struct clone_code {
	struct code_range both;	 /* from the system call until the two sides part */
	struct code_range child; /* up to the call of the thread's function */
};

/* Returns false unless the instruction at `address` is that system call. */
bool clone_at(const struct machine_code *code, uint64_t address, struct clone_code *clone);

/* libgcc's jump to an exception handler, which overwrites the frame's saved registers. */
struct landing_code {
	struct code_range preparation, epilogue;
};

/* Returns false unless the instruction at `address` is the one that moves to the handler's stack.
 */
bool landing_at(const struct machine_code *function, struct elf_file *file, uint64_t address,
		struct landing_code *landing);
