/* The compiler's entry point: from a checked script to an object. Makes no system calls. */
#pragma once

#include "compiler/object.h"
#include "lang/check/script.h"

struct compile_options {
	const struct settings *settings;
	/*
	 * Some kernels let no thread create task storage while another on its CPU is looking up its
	 * own, even if that one has been preempted. There these are the BTF ids of the kernel
	 * functions that programs call around each lookup. Otherwise they are 0.
	 */
	uint32_t preempt_disable, preempt_enable;
	FILE *ir_dump; /* if not NULL, receives each program's optimised IR */
};

/* Returns NULL after reporting errors to `diag`. The result lives in `arena`. */
const struct object *compile(struct arena *arena, const struct script *script,
			     const struct compile_options *options, struct diag *diag);

/*
 * Compiles the clauses that script_extend() returned, and appends their programs and any new maps
 * to `object`. Existing maps keep their sizes. A clause with an error is reported to `diag` and
 * left out.
 */
void compile_more(const struct object *object, const struct script *script, struct diag *diag);

/* Lists the maps and disassembles the programs. */
void object_dump(const struct object *object, FILE *out);
