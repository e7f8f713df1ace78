/* Machine instructions: where control goes after each, and which the kernel can probe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lang/abi/user_event.h"

/* A range of a program's code, with its link-time address. */
struct machine_code {
	const uint8_t *bytes;
	uint64_t address, size;
	bool is_32_bit;
};

/* What the kernel writes over a probed instruction. No instruction is shorter. */
extern const struct breakpoint_code {
	uint8_t bytes[4];
	uint8_t size;
} breakpoint_code;

enum control_flow {
	FLOW_NEXT,
	FLOW_CALL,
	FLOW_JUMP,
	FLOW_BRANCH, /* a conditional jump */
	FLOW_RETURN,
	FLOW_TRAP,
};

enum stack_use {
	STACK_OTHER,
	STACK_TO_FRAME_POINTER,
	STACK_COPIED, /* the stack pointer, or an address near it, is stored elsewhere */
	STACK_LOADED, /* the stack pointer is replaced */
};

struct machine_instruction {
	uint64_t address, end;
	enum control_flow flow;
	uint64_t target;    /* of a call, jump or branch; 0 if it is indirect */
	uint16_t condition; /* a conditional jump's condition; otherwise CONDITION_ALWAYS */
	uint16_t popped;    /* the bytes of arguments that a return removes from the stack */
	uint64_t reference; /* an address that its operand may hold, such as a table's; or 0 */
	int64_t displacement;
	bool is_indexed; /* its memory operand has an index register */
	/*
	 * A bit for each register that a move, addition or jump names outside its memory operand.
	 */
	uint32_t registers;
	bool is_padding, is_push;
	bool is_addition;   /* it adds two operands, neither of them a constant */
	uint16_t operation; /* equal for instructions that differ only in their operands */
	bool is_move;	    /* it only sets a register, or saves one on the stack */
	bool writes_global; /* it changes the memory at `reference` */
	bool is_packed;	    /* it does arithmetic on the elements of a vector */
	enum stack_use stack_use;
	bool may_return_elsewhere; /* a return that takes its address from an unusual place */
	bool can_be_probed;
	/*
	 * Recent kernels replace such an instruction with a call when it is probed, which
	 * overwrites the data below the stack pointer.
	 */
	bool may_become_call;
};

/* Returns false if the bytes at `address` are not a valid instruction. */
bool instruction_decode(const struct machine_code *code, uint64_t address,
			struct machine_instruction *instruction);

/*
 * Finds the first instruction at or after `address` that the kernel can probe. Returns 0 if one
 * that is skipped changes a general register, or changes memory and `may_store` is false.
 */
uint64_t instruction_next_probeable(const struct machine_code *code, uint64_t address,
				    bool may_store);

/* Whether the instruction's first operand is memory that it changes. */
bool instruction_writes_memory(const struct machine_code *code, uint64_t address);

/* Whether the instruction leaves all general registers as they are. */
bool instruction_keeps_registers(const struct machine_code *code, uint64_t address);

/* The condition that holds exactly when a conditional jump's does not. */
static inline uint16_t condition_opposite(uint16_t condition)
{
	return condition ^ 1;
}

/* Whether a trap here would make an atomic update fail, and so retry for ever. */
bool instruction_is_in_atomic_sequence(const struct machine_code *function, uint64_t address);

/* Whether the code here only jumps on through a pointer, as a stub of the PLT does. */
bool instruction_starts_stub(const struct machine_code *code, uint64_t address);

/* Whether the linker moved the instruction at `origin` here, and added a jump back. */
bool instruction_is_displaced(const struct machine_code *code, uint64_t address, uint64_t origin);

/* The table of a `switch`. Its cases are at base + (entry << shift). */
struct jump_table {
	uint64_t address, base;
	uint32_t count; /* 0 if it is not known */
	uint8_t entry_bytes, shift;
	bool is_signed;
};

/*
 * Reads the form of an indirect jump's table from the code before it. If this fails, a table can
 * still be guessed from the `reference` of other instructions.
 */
bool instruction_jump_table(const struct machine_code *function, uint64_t jump,
			    struct jump_table *table);

/* A constant that lies among the code. */
struct literal {
	uint64_t address, size;
};

/* Searches for a load of a literal, from `address` on. Returns the address after it, or 0. */
uint64_t instruction_find_literal(const struct machine_code *code, uint64_t address,
				  struct literal *literal);

/*
 * Whether the code from `address` on, where a call returns, is seen to use the call's result. Only
 * the first few instructions are examined.
 */
bool instruction_uses_result(const struct machine_code *code, uint64_t address);

/*
 * Searches for the bytes of a call of `callee`, from `address` on. Returns where it would return
 * to, or 0.
 */
uint64_t instruction_find_call(const struct machine_code *code, uint64_t address, uint64_t callee);
/*
 * Like instruction_find_call(), for a jump with a full-size displacement. Returns the address after
 * it, or 0.
 */
uint64_t instruction_find_jump(const struct machine_code *code, uint64_t address, uint64_t target);

/*
 * Searches for the bytes that make the execve system call. Returns their address, or 0. The caller
 * must check that they start an instruction.
 */
uint64_t instruction_find_execve(const struct machine_code *code);
