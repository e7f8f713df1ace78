/* Removes breakpoints from the copies that a traced process makes of probed code; see copies.c. */
#pragma once

#include "runtime/providers/user/private.h"

/* A breakpoint is removed only if this many bytes on each side match the file. */
enum { CONTEXT_BYTES = 32 };

/* A range of memory that may hold a copy of probed code. */
struct copy {
	int32_t pid;
	int memory_fd;
	uint64_t position;    /* the copy's offset in `memory_fd` */
	uint64_t destination; /* the address at which the copy will run */
	uint64_t size;
	int32_t thread; /* if the range may be read-only: the thread whose memory_fd this is */
};

/*
 * Whether `copied` equals `stored` except for breakpoints. Compilers also fill memory with the
 * breakpoint byte, so at least as many other bytes must match. Both must start where an
 * instruction can.
 */
bool copy_is_same_code(const uint8_t *copied, const uint8_t *stored, size_t size);

/*
 * Restores the file's bytes at each breakpoint in the copy. `first` is the file offset that
 * corresponds to the copy's first byte.
 */
void copy_restore(struct uft_state *state, const struct copy *copy, struct elf_file *file,
		  uint64_t first);

/* For a call that maps over probed code: removes the breakpoints from the copy that was saved. */
void saved_code_clean(struct uft_state *state, struct arena *scratch,
		      const struct user_request *request, const struct mapped_texts *texts);
