/* A place inside a function at which a probe fires. */
#pragma once

#include <stdint.h>

#include "lang/base/vec.h"

/*
 * An instruction that leads to the point without starting a new execution of its statement or call.
 * An example is a loop's jump back, when the loop and the statement begin at the same instruction.
 */
struct bypass {
	uint64_t address;
	uint16_t condition; /* the branch condition under which it leads to the point */
};

struct code_point {
	uint64_t address; /* where the breakpoint goes */
	VEC(struct bypass) bypasses;
};
