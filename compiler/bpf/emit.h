/* From allocated IR to BPF instructions. */
#pragma once

#include "compiler/bpf/allocate.h"
#include "compiler/bpf/assembler.h"

/* A prelude function that is compiled once, and appended to each program that calls it. */
struct subroutine {
	struct program program;
	uint32_t workspace_bytes, scratch_bytes;
	uint32_t loop_depth;
};

/* Returns false if the program exceeds the limits of the strictest verifier. */
bool emit_program(struct arena *arena, const struct ir_program *ir,
		  const struct allocation *allocation, uint32_t scratch_map,
		  struct program *program);

/* The state shared by emit.c, which lays out functions, and select.c. */

struct emitter {
	struct assembler as;
	const struct ir_program *ir;
	const struct allocation *allocation;
	uint32_t scratch_map;
	bool in_loop;
	bool is_claimed;
	/* The address in a map that the last instruction left in REG_SECOND_TEMPORARY, or none. */
	struct operand last_written;
};

/* Emits any IR instruction except IR_LOOP and IR_LOOP_END. */
void select_instruction(struct emitter *e, const struct instruction *it);
/* Puts the operand in the BPF register `to`. */
void load_into(struct emitter *e, int to, struct operand operand);
