/* The processor and its conventions. The runtime describes them, in runtime/arch. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* A register, by its index among the 64-bit words of the kernel's struct pt_regs. */
struct named_register {
	const char *name;
	uint8_t index;
};

struct machine_description {
	uint32_t page_bytes;
	/* Other CPUs may see a CPU's loads and stores in any order, unless a barrier is between. */
	bool is_weakly_ordered;
	/* At a function's entry: how many registers hold arguments, and where on the stack the rest
	 * are. */
	uint8_t argument_registers, stack_arguments_offset;
	/* The names that scripts use with uregs[], such as R_PC. A NULL name ends each list. */
	const struct named_register *registers;
	/* The names that the kernel and its tools use, such as "ax" or "x0". */
	const struct named_register *kernel_names;
	/* The calling convention, as names that only the prelude sees, such as REGISTER_RESULT. */
	const struct named_register *convention;
	/* The macros that a C compiler predefines for this processor. NULL ends the list. */
	const char *const *c_macros, *const *c_macros_32;
	/*
	 * A program sets its thread pointer itself, and the kernel's copy is updated only at a
	 * context switch.
	 */
	bool has_stale_thread_pointer;
};
