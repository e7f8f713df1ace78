/* What decoding a system call needs to know about the processor; runtime/arch defines it. */
#pragma once

#include "runtime/decode/shape.h"

/* The largest alignment of an integer in a 32-bit process. */
extern const size_t alignment_in_32_bit;

/* Offsets in struct stat, for each enum data_model. */
struct stat_layout {
	uint8_t mode, device, size, bytes;
};

extern const struct stat_layout stat_layouts[MODEL_COUNT];

/* Offsets from the stack pointer at sigreturn to the signal mask that it restores. */
struct signal_frame_layout {
	uint16_t mask_64, mask_32;	      /* for rt_sigreturn, by the width of the process */
	uint16_t old_mask_low, old_mask_high; /* for sigreturn, whose mask is in two halves */
};

extern const struct signal_frame_layout signal_frame_layout;

/* These have values that differ between processors. */
extern const struct shape open_flags, mmap_flags, protection;

/* clang-format off */
/* A 64-bit C library defines O_LARGEFILE as 0, but the kernel still reports it. */
#define OPEN_FLAGS(large_file) NAMED("O_", \
	WITHIN(O_ACCMODE, O_RDONLY), WITHIN(O_ACCMODE, O_WRONLY), WITHIN(O_ACCMODE, O_RDWR), \
	FLAG(O_ACCMODE), FLAG(O_CREAT), FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND), \
	FLAG(O_NONBLOCK), FLAG(O_SYNC), FLAG(O_DSYNC), FLAG(O_DIRECT), \
	{ "O_LARGEFILE", large_file, large_file }, FLAG(O_NOFOLLOW), FLAG(O_NOATIME), \
	FLAG(O_CLOEXEC), FLAG(O_PATH), FLAG(O_TMPFILE), FLAG(O_DIRECTORY), FLAG(FASYNC))

/* These two take the remaining flags, which may include the processor's own. */
#define MMAP_FLAGS(...) NAMED("MAP_", \
	WITHIN(MAP_TYPE, MAP_SHARED), WITHIN(MAP_TYPE, MAP_PRIVATE), \
	WITHIN(MAP_TYPE, MAP_SHARED_VALIDATE), WITHIN(MAP_TYPE, MAP_FILE), FLAG(MAP_FIXED), \
	__VA_ARGS__, FLAG(MAP_NORESERVE), FLAG(MAP_POPULATE), \
	FLAG(MAP_NONBLOCK), FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_EXECUTABLE), \
	FLAG(MAP_LOCKED), FLAG(MAP_STACK), FLAG(MAP_HUGETLB), FLAG(MAP_SYNC), \
	FLAG(MAP_FIXED_NOREPLACE))
#define PROTECTION(...) NAMED("PROT_", EXACTLY(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE), \
	FLAG(PROT_EXEC), FLAG(PROT_GROWSDOWN), __VA_ARGS__)

#define ON_STACK(offset, bytes) { COPY_BYTES, FROM_STACK_POINTER, 0, bytes, offset }
/* clang-format on */

/* The calls that only this processor has, or that it lays out in its own way. */
extern const struct call_shape arch_call_shapes[];
