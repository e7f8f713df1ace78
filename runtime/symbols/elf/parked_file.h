/*
 * Closes a file that is too large to copy, so that its filesystem can be unmounted, and opens it
 * again when it is read. Meanwhile its descriptor refers to an excerpt in memory: a sparse copy
 * that has what names and unwinds code, but not the code, large data or DWARF.
 */
#pragma once

#include "runtime/symbols/elf/held_file.h"

/* Zeroed until the file is first parked. */
struct parked_file {
	char *path;
	struct file_version version;
	int excerpt_fd;
	bool has_symbols; /* false if there was no room for them in the excerpt */
	bool is_parked;
};

/* Returns how many bytes were copied, at most `room`. Only the first call for a file copies any. */
uint64_t file_park(struct parked_file *parked, struct held_file *file, uint64_t room);

/* Opens the original at `path`. Returns false if it is not there, or has been modified. */
bool file_unpark(struct parked_file *parked, struct held_file *file, const char *path);

void parked_file_close(struct parked_file *parked);
