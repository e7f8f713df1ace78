/* The names of the flags of the kernel's allocators, for %gr. The bits are those since Linux 6.3.
 */
#include <inttypes.h>

#include "runtime/output/bpftrace/parts.h"

enum {
	DMA = 1 << 0,
	HIGHMEM = 1 << 1,
	DMA32 = 1 << 2,
	MOVABLE = 1 << 3,
	HIGH = 1 << 5,
	IO = 1 << 6,
	FS = 1 << 7,
	DIRECT_RECLAIM = 1 << 10,
	KSWAPD_RECLAIM = 1 << 11,
	NOWARN = 1 << 13,
	COMP = 1 << 18,
	NOMEMALLOC = 1 << 19,
	HARDWALL = 1 << 20,
	ACCOUNT = 1 << 22,
	SKIP_KASAN = 1 << 25,

	RECLAIM = DIRECT_RECLAIM | KSWAPD_RECLAIM,
	KERNEL = RECLAIM | IO | FS,
	HIGHUSER = KERNEL | HARDWALL | HIGHMEM,
	HIGHUSER_MOVABLE = HIGHUSER | MOVABLE | SKIP_KASAN,
	TRANSHUGE_LIGHT = (HIGHUSER_MOVABLE | COMP | NOMEMALLOC | NOWARN) & ~RECLAIM,
};

/*
 * Names are tried in order, and a match removes its bits. So combinations come before single flags.
 */
static const struct {
	const char *name;
	uint64_t bits;
} names[] = {
	{ "GFP_TRANSHUGE", TRANSHUGE_LIGHT | DIRECT_RECLAIM },
	{ "GFP_TRANSHUGE_LIGHT", TRANSHUGE_LIGHT },
	{ "GFP_HIGHUSER_MOVABLE", HIGHUSER_MOVABLE },
	{ "GFP_HIGHUSER", HIGHUSER },
	{ "GFP_USER", KERNEL | HARDWALL },
	{ "GFP_KERNEL_ACCOUNT", KERNEL | ACCOUNT },
	{ "GFP_KERNEL", KERNEL },
	{ "GFP_NOFS", RECLAIM | IO },
	{ "GFP_ATOMIC", HIGH | KSWAPD_RECLAIM },
	{ "GFP_NOIO", RECLAIM },
	{ "GFP_NOWAIT", KSWAPD_RECLAIM | NOWARN },
	{ "GFP_DMA", DMA },
	{ "GFP_DMA32", DMA32 },
	{ "__GFP_HIGHMEM", HIGHMEM },
	{ "__GFP_HIGH", HIGH },
	{ "__GFP_IO", IO },
	{ "__GFP_FS", FS },
	{ "__GFP_ZERO", 1 << 8 },
	{ "__GFP_DIRECT_RECLAIM", DIRECT_RECLAIM },
	{ "__GFP_KSWAPD_RECLAIM", KSWAPD_RECLAIM },
	{ "__GFP_WRITE", 1 << 12 },
	{ "__GFP_NOWARN", NOWARN },
	{ "__GFP_RETRY_MAYFAIL", 1 << 14 },
	{ "__GFP_NOFAIL", 1 << 15 },
	{ "__GFP_NORETRY", 1 << 16 },
	{ "__GFP_MEMALLOC", 1 << 17 },
	{ "__GFP_COMP", COMP },
	{ "__GFP_NOMEMALLOC", NOMEMALLOC },
	{ "__GFP_HARDWALL", HARDWALL },
	{ "__GFP_THISNODE", 1 << 21 },
	{ "__GFP_ACCOUNT", ACCOUNT },
	{ "__GFP_ZEROTAGS", 1 << 23 },
	{ "__GFP_SKIP_ZERO", 1 << 24 },
	{ "__GFP_SKIP_KASAN", SKIP_KASAN },
	{ "__GFP_NO_OBJ_EXT", 1 << 26 },
};

void put_gfp_flags(struct sink *text, uint64_t flags)
{
	const char *separator = "";

	if (!flags)
		sink_text(text, "0");
	for (size_t i = 0; i < COUNT_OF(names); i++) {
		if ((flags & names[i].bits) == names[i].bits) {
			sink_printf(text, "%s%s", separator, names[i].name);
			flags &= ~names[i].bits;
			separator = "|";
		}
	}
	if (flags)
		sink_printf(text, "%s0x%" PRIx64, separator, flags);
}
