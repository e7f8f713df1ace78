/* Turns addresses into names and source lines. Each file is read once, on first use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lang/base/vec.h"
#include "lang/probe.h"
#include "lang/types/opaque.h"

/* A named address. Its strings live as long as the symbolizer, and are not escaped. */
struct symbol {
	const char *name;  /* demangled; NULL if no function is known to hold the address */
	const char *image; /* a file's base name, a module or "vmlinux"; NULL if unknown */
	uint64_t offset;   /* into the function, else into the file, else the address itself */
	/* the address that nm shows; in a module, the text offset; else the address itself */
	uint64_t linked;
	/* the link-time start of a nameless function found in .eh_frame; else 0 */
	uint64_t unnamed_start;
	bool is_module; /* `image` is a kernel module */
};

struct source_line {
	const char *file; /* a base name; NULL if unknown */
	uint32_t line;
};

/* The name of an inlined function whose description is missing or damaged. */
#define UNNAMED_INLINE "(inlined)"

struct inlined_call {
	const char *name;	 /* demangled; never NULL */
	struct source_line line; /* the current line within this function */
};

/* The functions that were inlined at an address, innermost first. */
struct inlined_calls {
	VEC_FIELDS(struct inlined_call);
	/*
	 * The line from which the enclosing function, which is not inlined, calls the last item. It
	 * is unset if there are no items.
	 */
	struct source_line outer_line;
};

struct symbolizer *symbolizer_new(void);
/* Accepts NULL. */
void symbolizer_free(struct symbolizer *symbolizer);

/* Leaves the names of functions as their files have them. Call it before any is looked up. */
void symbolizer_keep_mangled_names(struct symbolizer *symbolizer);

struct symbol symbolizer_kernel(struct symbolizer *symbolizer, uint64_t address);
/* Names a user address, unless the program has mapped two different files there in turn. */
struct symbol symbolizer_user(struct symbolizer *symbolizer, struct address_space space,
			      uint64_t address);

/* The name of the program's or library's variable that holds a user address, or NULL. */
const char *symbolizer_variable(struct symbolizer *symbolizer, struct address_space space,
				uint64_t address);

/* The source line at an address (the kernel's if the pid is 0); in inlined code, the innermost. */
struct source_line symbolizer_line(struct symbolizer *symbolizer, struct address_space space,
				   uint64_t address);

/*
 * Lists the functions inlined at a user address. For a return address, pass the address minus one.
 * The items live as long as the symbolizer.
 */
struct inlined_calls symbolizer_inlined(struct symbolizer *symbolizer, struct address_space space,
					uint64_t address);

struct binary;
typedef void binary_visitor(void *context, struct binary *binary);

/* The mapped code that contains `address`; all zero if none is known. */
struct region symbolizer_region(struct symbolizer *symbolizer, struct address_space space,
				uint64_t address);
/* Returns the first region of code whose file has this base name; all zero if there is none. */
struct region symbolizer_region_named(struct symbolizer *symbolizer, struct address_space space,
				      const char *name);
/* Reads a live process's mappings again, since one of its files has been rewritten in place. */
void symbolizer_reread(struct symbolizer *symbolizer, int32_t pid);
/* A hash that identifies the program that `pid` runs now; 0 if the process is not followed. */
uint32_t symbolizer_tag(const struct symbolizer *symbolizer, int32_t pid);
/* Visits the files that `pid` has mapped, unless its symbolizer_tag() is `unless_tag`. */
void symbolizer_visit_process(struct symbolizer *symbolizer, int32_t pid, uint32_t unless_tag,
			      binary_visitor *visit, void *context);
/* Visit the files of all followed processes, or count those that are open. */
void symbolizer_visit_files(struct symbolizer *symbolizer, binary_visitor *visit, void *context);
size_t symbolizer_open_files(const struct symbolizer *symbolizer);

/*
 * Start to record the mappings of one process, or of all, so that their addresses can be named even
 * after an exit or exec.
 */
void symbolizer_follow(struct symbolizer *symbolizer, int32_t pid);
void symbolizer_follow_all(struct symbolizer *symbolizer);

/* Returns a descriptor for edge-triggered epoll that signals when to refresh, or -1. */
int symbolizer_fd(const struct symbolizer *symbolizer);

/*
 * Reads the latest changes to mappings and modules. Call it in the event loop, and between fetching
 * addresses and looking them up. It is cheap when nothing has changed.
 */
void symbolizer_refresh(struct symbolizer *symbolizer);
/* Closes the files that would block an unmount. Call this before waiting for events. */
void symbolizer_close_idle_files(struct symbolizer *symbolizer);

/* The start and end addresses of the kernel's code, without the code that only runs probes. */
struct address_list symbolizer_kernel_code(struct symbolizer *symbolizer);

/* Finds a kernel symbol's address. Returns NULL on success, or else an error message. */
const char *kernel_symbol_address(struct symbolizer *symbolizer, const char *name,
				  uint64_t *address, bool *is_function);
/* The offset of a per-CPU variable in each CPU's area, or -1. */
int64_t kernel_per_cpu_offset(struct symbolizer *symbolizer, const char *name);
