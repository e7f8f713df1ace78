/* The running kernel's symbols, from /proc/kallsyms. */
#pragma once

#include "lang/base/arena.h"
#include "runtime/symbols/symbolizer.h"

struct kernel_symbol {
	uint64_t address;
	const char *name;
	const char *module; /* NULL if the symbol is in vmlinux */
	char type;	    /* a type letter of nm(1) */
};

/* Sorted by address. Among aliases, the name with the fewest leading underscores comes last. */
struct kernel_symbol_list {
	VEC_FIELDS(struct kernel_symbol);
};

struct kallsyms {
	struct kernel_symbol_list symbols;
};

bool kernel_symbol_is_code(const struct kernel_symbol *symbol);

/* Reads /proc/kallsyms. The list is empty if the kernel hides its addresses. */
struct kallsyms *kallsyms_read(struct arena *arena);
/* Like kallsyms_read(), for another file of that format. */
struct kallsyms *kallsyms_read_file(struct arena *arena, const char *path);

/* Finds the function that contains `address`. Searches vmlinux only, not modules. */
struct symbol kallsyms_function_at(const struct kallsyms *kallsyms, uint64_t address);

/*
 * Returns the sorted start and end addresses of the kernel's code, without the code that only runs
 * probes. This implements `kernel_code` of struct environment.
 */
struct address_list kallsyms_own_code(const struct kallsyms *kallsyms, struct arena *arena);

/* The offset of one of vmlinux's per-CPU variables in each CPU's area, or -1. */
int64_t kallsyms_per_cpu_offset(const struct kallsyms *kallsyms, const char *name);

/* Finds a symbol's address. Returns NULL on success, or else an error message. */
const char *kallsyms_address(const struct kallsyms *kallsyms, struct arena *arena, const char *name,
			     uint64_t *address, bool *is_function);
