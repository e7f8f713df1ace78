/* Translates DWARF's description of where a variable is into what a probe can read. */
#pragma once

#include "runtime/symbols/elf/bodies.h"

/* A variable, or a part of one that the compiler keeps apart from the rest. */
struct piece {
	uint64_t bits;			 /* UINT64_MAX if it is the whole variable */
	const struct location *location; /* of its value, or of its address; may be NULL */
	bool is_in_memory;
	struct bytes constant; /* without `location`: its value, unless this is empty */
	const char *problem;   /* NULL, or why it cannot be read, as part of a sentence */
};

struct piece_list {
	VEC_FIELDS(struct piece);
};

/* The point in the program at which variables' locations are looked up. */
struct vantage {
	struct bodies *bodies;
	const struct function_body *body;
	struct code_position at;
	/*
	 * The address of the breakpoint, where the registers are the same as at `at`, except for
	 * the program counter.
	 */
	uint64_t breakpoint;
};

/* Returns at least one piece. The result is valid while the file is open. */
struct piece_list locate_variable(const struct vantage *vantage, Dwarf_Die *variable);

/*
 * The value of `type` that starts at `bit` in the variable. `width` is 0 unless it is a bit-field.
 */
struct probe_value pieces_read(const struct vantage *vantage, const struct piece_list *pieces,
			       const struct type *type, uint64_t bit, unsigned width);

#define OPTIMISED_OUT "it is optimised out there"
