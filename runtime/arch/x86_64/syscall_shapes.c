/* The flags, structs and calls that are particular to x86, for runtime/decode. */
#include <asm/ldt.h>
#include <asm/prctl.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "runtime/decode/arch.h"
#include "runtime/decode/shapes.h"

const size_t alignment_in_32_bit = 4;

const struct stat_layout stat_layouts[MODEL_COUNT] = {
	[MODEL_64] = { .mode = 24, .device = 40, .size = 48, .bytes = 144 },
	[MODEL_32] = { .mode = 8, .device = 16, .size = 20, .bytes = 64 },
	[MODEL_32_WIDE] = { .mode = 16, .device = 32, .size = 44, .bytes = 96 },
};

/* clang-format off */
const struct shape open_flags = OPEN_FLAGS(0100000);
const struct shape mmap_flags = MMAP_FLAGS(FLAG(MAP_ANONYMOUS), FLAG(MAP_32BIT));
const struct shape protection = PROTECTION(FLAG(PROT_GROWSUP));

static const struct shape arch_option = NAMED("ARCH_",
	EXACTLY(ARCH_SET_GS), EXACTLY(ARCH_SET_FS), EXACTLY(ARCH_GET_FS), EXACTLY(ARCH_GET_GS),
	EXACTLY(ARCH_GET_CPUID), EXACTLY(ARCH_SET_CPUID), EXACTLY(ARCH_GET_XCOMP_SUPP),
	EXACTLY(ARCH_GET_XCOMP_PERM), EXACTLY(ARCH_REQ_XCOMP_PERM));
/* clang-format on */

static void show_segment(struct decoding *d, const struct shape *shape, const char *bytes)
{
	struct user_desc segment;

	(void)shape;
	memcpy(&segment, bytes, sizeof(segment));
	sink_printf(d->text,
		    "{entry_number=%d, base_addr=%#08x, limit=%#08x, seg_32bit=%d, contents=%d, "
		    "read_exec_only=%d, limit_in_pages=%d, seg_not_present=%d, useable=%d}",
		    (int)segment.entry_number, segment.base_addr, segment.limit, segment.seg_32bit,
		    segment.contents, segment.read_exec_only, segment.limit_in_pages,
		    segment.seg_not_present, segment.useable);
}

static const struct shape segment = { .show_bytes = show_segment,
				      .size = sizeof(struct user_desc) };

static void show_chosen_segment(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const char *bytes = copied(d, word_from(d, 1), 4);

	(void)shape;
	put_unsigned(d, value);
	if (bytes)
		sink_printf(d->text, " (entry_number=%d)", (int)integer_at(bytes, 4));
}

enum { MASK_64 = 296, MASK_32 = 248, OLD_MASK_LOW = 80, OLD_MASK_HIGH = 712 };

const struct signal_frame_layout signal_frame_layout = { MASK_64, MASK_32, OLD_MASK_LOW,
							 OLD_MASK_HIGH };

/* clang-format off */
const struct call_shape arch_call_shapes[] = {
	{ "rt_sigreturn", NULL, { SHAPE(COPIES(show_signal_frame, IN, ON_STACK(MASK_32, MASK_64 - MASK_32 + 8))) } },
	{ "sigreturn", NULL, { SHAPE(COPIES(show_old_signal_frame, IN, ON_STACK(OLD_MASK_LOW, 4),
					    ON_STACK(OLD_MASK_HIGH, 4))) } },
	{ "arch_prctl", NULL, { &arch_option, SHAPE(.target = &shape_hex, SWITCH(1, UINT32_MAX,
		{ ARCH_GET_FS, OUT(shape_address) }, { ARCH_GET_GS, OUT(shape_address) })) } },
	{ "set_thread_area", SHAPE(show_chosen_segment, .size = 4), { IN(segment) } },
	{ 0 },
};
/* clang-format on */
