/*
 * A file that is opened now and read later, so that it survives deletion. It can still be
 * overwritten, so it is not mapped: reading a mapping past the file's new end would raise SIGBUS.
 */
#pragma once

#include <libelf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "lang/base/arena.h"

/* Identifies a file's contents: equal for all paths to the file, until the file is modified. */
struct file_version {
	uint64_t device, inode, size, modified;
};

/* A zeroed struct is a closed file. */
struct held_file {
	bool is_open;
	int fd;
	struct file_version version;
};

/* Converts to nanoseconds since 1970, for comparing file timestamps. */
uint64_t file_time(struct timespec time);
struct file_version file_version_of(const struct stat *status);

/* Opens `path`. Fails unless it is a regular file, and still the one that `status` describes. */
bool held_file_open(struct held_file *file, int folder, const char *path,
		    const struct stat *status);
/* Takes ownership of `fd`. */
void held_file_adopt(struct held_file *file, int fd);
void held_file_close(struct held_file *file);

/* Returns the file's path from /proc/self/fd, so with links resolved; "" on failure. */
const char *held_file_path(const struct held_file *file, struct arena *arena);

/* Creates an empty file in memory, named after this one. Returns its descriptor, or -1. */
int held_file_memfd(const struct held_file *file);

/* Replaces the file with a copy in memory, so that its filesystem can be unmounted. */
bool held_file_detach(struct held_file *file);

bool held_file_is_intact(const struct held_file *file);

/*
 * Opens the file with libelf. Call elf_end() on the result before closing the file. Returns NULL if
 * the file has been modified, or is not ELF.
 */
Elf *held_file_elf(const struct held_file *file);
