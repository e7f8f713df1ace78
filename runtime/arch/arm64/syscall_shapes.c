/* The flags, structs and calls that are particular to ARM, for runtime/decode. */
#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/decode/arch.h"
#include "runtime/decode/shapes.h"

const size_t alignment_in_32_bit = 8;

const struct stat_layout stat_layouts[MODEL_COUNT] = {
	[MODEL_64] = { .mode = 16, .device = 32, .size = 48, .bytes = 128 },
	[MODEL_32] = { .mode = 8, .device = 16, .size = 20, .bytes = 64 },
	[MODEL_32_WIDE] = { .mode = 16, .device = 32, .size = 48, .bytes = 104 },
};

/* clang-format off */
const struct shape open_flags = OPEN_FLAGS(0400000);
const struct shape mmap_flags = MMAP_FLAGS(FLAG(MAP_ANONYMOUS));
const struct shape protection = PROTECTION(FLAG(PROT_GROWSUP), FLAG(PROT_BTI), FLAG(PROT_MTE));
/* clang-format on */

enum { MASK_64 = 168, MASK_32 = 232, OLD_MASK = 104 };

const struct signal_frame_layout signal_frame_layout = { MASK_64, MASK_32, OLD_MASK, OLD_MASK + 4 };

/* clang-format off */
const struct call_shape arch_call_shapes[] = {
	{ "rt_sigreturn", NULL, { SHAPE(COPIES(show_signal_frame, IN, ON_STACK(MASK_64, MASK_32 - MASK_64 + 8))) } },
	{ "sigreturn", NULL, { SHAPE(COPIES(show_old_signal_frame, IN, ON_STACK(OLD_MASK, 8))) } },
	{ "sync_file_range2", NULL, { &shape_descriptor, &sync_flags, &shape_int64, &shape_int64 } },
	{ 0 },
};
/* clang-format on */
