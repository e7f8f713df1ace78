/* The files that processes have mapped. Each is opened when first seen, and parsed on first use. */
#pragma once

#include "runtime/symbols/elf/parked_file.h"
#include "runtime/symbols/process/mappings.h"
#include "runtime/symbols/string_pool.h"
#include "runtime/symbols/symbolizer.h"

/* Set `strings` and `most_open`, and zero the rest. */
struct binaries {
	struct string_pool *strings;
	size_t most_open;
	/* how many files are open, and how many of those a target mapped */
	size_t open_count, target_count;
	uint64_t copied_bytes; /* the total size of the files that were copied to memory */
	bool has_run_out;      /* the warning about running out of descriptors has been given */
	bool needs_parking;    /* binaries_park() has work to do */
	bool keeps_mangled_names;
	void *tree;
};

struct binary {
	struct file_version version; /* only the device and inode, if the file was not found */
	const char *name;	     /* the base name */
	struct held_file file;
	struct binary_contents *contents; /* NULL until the file is parsed */
	struct binaries *owner;
	size_t references;
	int32_t pid; /* a process that mapped the file; debug files are sought under its root */
	/* the open file, or its debug file, prevents an unmount, so it should be copied or parked
	 */
	bool blocks_unmount, debug_blocks_unmount;
	struct parked_file parked, parked_debug;
	bool is_idle; /* no process maps the file any more, so it may be parked */
	bool has_tried_unparking, has_reported_loss;
	/* a target mapped the file, so it is never closed to make room for another */
	bool is_of_target;
	uint64_t copied_bytes;
	char path[];
};

/*
 * Returns a new reference to the mapping's file, even if the file cannot be opened. Returns NULL
 * for a mapping without a file.
 */
struct binary *binaries_get(struct binaries *binaries, const struct mapping *mapping,
			    const struct related_pids *pids, bool is_for_target);

void binaries_visit(const struct binaries *binaries, binary_visitor *visit, void *context);

/*
 * Copies the file to memory if keeping it open would block an unmount. Called when a process that
 * used the file exits, since its filesystem may be unmounted next. Returns false if it still
 * blocks one, since it is too large.
 */
bool binary_allow_unmount(struct binary *binary);

/* Says that no process maps the file any more. From now on it is open only while it is read. */
void binary_set_idle(struct binary *binary);
/* Opens an idle file again, if it is still there. Call this before reading `binary->file`. */
void binary_unpark(struct binary *binary);
/* Closes the idle files that are open. */
void binaries_park(struct binaries *binaries);

/* Take and drop a reference. `binary` may be NULL. */
void binary_retain(struct binary *binary);
void binary_release(struct binary *binary);

bool binary_is_vdso(const struct binary *binary);
bool binary_is_elf(struct binary *binary);
/* `binary` may be NULL. */
struct build_id binary_build_id(struct binary *binary);

/* Names the code at file offset `offset`, which is mapped at `address`. */
struct symbol binary_symbol(struct binary *binary, uint64_t offset, uint64_t address);
/*
 * Names the variable that holds `address`, or returns NULL. `code_offset` is the file offset of the
 * last byte of a mapping of code, and `origin` is that mapping's address for offset 0.
 */
const char *binary_variable(struct binary *binary, uint64_t origin, uint64_t code_offset,
			    uint64_t address);
struct source_line binary_line(struct binary *binary, uint64_t offset);
struct inlined_calls binary_inlined(struct binary *binary, uint64_t offset);
