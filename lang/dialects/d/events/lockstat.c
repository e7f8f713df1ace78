/*
 * D's lockstat provider: the kernel's locks. Waits come from the contention tracepoints, and holds
 * from the functions that take and release locks. The conditions are in
 * lang/prelude/providers/lockstat.pb.
 */
#include "lang/dialects/d/events/table.h"

/* What a function's result says about the lock. The same numbers are in lockstat.pb. */
enum { ALWAYS = 0, IF_ZERO = 1, IF_TRUE = 2, READER = 4 };

/* clang-format off */
#define WAITS(event, family) \
	{ event, "contentionbegin", ON("contention_begin") }, \
	{ event, "contentionend", ON("contention_end") }, \
	{ event, family, ON("contention_end") }

#define EXIT_OF(event, family, function, meaning) \
	{ event, family, CALL(kernel_function, function, EXIT), .number = (meaning) }

/*
 * The kernel's memory allocator takes only spin locks, so only these rows set may_hold_allocator.
 */
#define SPIN_EXIT(event, family, function, meaning) \
	{ event, family, CALL(kernel_function, function, EXIT), .number = (meaning), .may_hold_allocator = true }

/* Rows for a spin lock function, and for its variants that also mask interrupts. */
#define MASKING(ROW, event, family, function, with_flags, meaning) \
	ROW(event, family, function, meaning), \
	ROW(event, family, function "_bh", meaning), \
	ROW(event, family, function "_irq", meaning), \
	ROW(event, family, function with_flags, meaning)

/* The tracepoints miss some spins, so they are used only if the slow path cannot be probed. */
#define SLOW_SPIN(family, point, traced_family, ...) \
	{ "spin-spin", family, CALL(kernel_function, "[n_]*_queued_spin_lock_slowpath", point), .may_hold_allocator = true }, \
	{ "spin-spin", family, CALL(kernel_function, "queued_spin_lock_slowpath", point), OTHERWISE, .may_hold_allocator = true }, \
	{ "spin-spin", traced_family, __VA_ARGS__, OTHERWISE, .may_hold_allocator = true }

static const struct declared_event events[] = {
	WAITS("adaptive-block", "adaptiveblock"),
	WAITS("adaptive-spin", "adaptivespin"),
	EXIT_OF("adaptive-acquire", "adaptivehold", "mutex_lock", ALWAYS),
	EXIT_OF("adaptive-acquire", "adaptivehold", "mutex_lock_interruptible", IF_ZERO),
	EXIT_OF("adaptive-acquire", "adaptivehold", "mutex_lock_killable", IF_ZERO),
	EXIT_OF("adaptive-acquire", "adaptivehold", "mutex_trylock", IF_TRUE),
	EXIT_OF("adaptive-release", "adaptivehold", "mutex_unlock", ALWAYS),

	SLOW_SPIN("slowspinbegin", ENTRY, "contentionbegin", ON("contention_begin")),
	SLOW_SPIN("slowspinend", EXIT, "contentionend", ON("contention_end")),
	SLOW_SPIN("spinspin", EXIT, "spinspin", ON("contention_end"),
		  .caveat = "may miss the first CPU that waits for a lock, since this kernel's functions cannot be traced"),
	MASKING(SPIN_EXIT, "spin-acquire", "spinhold", "_raw_spin_lock", "_irqsave", ALWAYS),
	SPIN_EXIT("spin-acquire", "spinhold", "_raw_spin_trylock", IF_TRUE),
	SPIN_EXIT("spin-acquire", "spinhold", "_raw_spin_trylock_bh", IF_TRUE),
	MASKING(SPIN_EXIT, "spin-release", "spinhold", "_raw_spin_unlock", "_irqrestore", ALWAYS),

	WAITS("rw-block", "rwsemblock"),
	WAITS("rw-spin", "rwlockspin"),
	EXIT_OF("rw-acquire", "rwsemhold", "down_read", READER),
	EXIT_OF("rw-acquire", "rwsemhold", "down_read_interruptible", READER | IF_ZERO),
	EXIT_OF("rw-acquire", "rwsemhold", "down_read_killable", READER | IF_ZERO),
	EXIT_OF("rw-acquire", "rwsemhold", "down_read_trylock", READER | IF_TRUE),
	EXIT_OF("rw-acquire", "rwsemhold", "down_write", ALWAYS),
	EXIT_OF("rw-acquire", "rwsemhold", "down_write_killable", IF_ZERO),
	EXIT_OF("rw-acquire", "rwsemhold", "down_write_trylock", IF_TRUE),
	MASKING(EXIT_OF, "rw-acquire", "rwlockhold", "_raw_read_lock", "_irqsave", READER),
	EXIT_OF("rw-acquire", "rwlockhold", "_raw_read_trylock", READER | IF_TRUE),
	MASKING(EXIT_OF, "rw-acquire", "rwlockhold", "_raw_write_lock", "_irqsave", ALWAYS),
	EXIT_OF("rw-acquire", "rwlockhold", "_raw_write_lock_nested", ALWAYS),
	EXIT_OF("rw-acquire", "rwlockhold", "_raw_write_trylock", IF_TRUE),
	EXIT_OF("rw-release", "rwsemhold", "up_read", READER),
	EXIT_OF("rw-release", "rwsemhold", "up_write", ALWAYS),
	MASKING(EXIT_OF, "rw-release", "rwlockhold", "_raw_read_unlock", "_irqrestore", READER),
	MASKING(EXIT_OF, "rw-release", "rwlockhold", "_raw_write_unlock", "_irqrestore", ALWAYS),
	EXIT_OF("rw-downgrade", "rwsemdowngrade", "downgrade_write", ALWAYS),
	{ 0 },
};

static const struct refused_event refused[] = {
	{ "rw-upgrade", "cannot fire, since Linux never upgrades a reader's lock" },
	{ "thread-spin", "is for Solaris's thread locks; Linux's run queues have spin locks, so use spin-spin" },
	{ "sx-*", "is for FreeBSD's sx locks; use the probes rw-block, rw-acquire and rw-release" },
	{ 0 },
};

#define IN_KERNEL(events, functions) { events, "genunix", functions }, { events, "unix", functions }

static const struct solaris_place places[] = {
	IN_KERNEL("adaptive-acquire",	"mutex_enter"),
	IN_KERNEL("adaptive-block",	"mutex_enter"),
	IN_KERNEL("adaptive-spin",	"mutex_enter"),
	IN_KERNEL("adaptive-release",	"mutex_exit"),
	IN_KERNEL("spin-acquire",	"lock_set lock_set_spl"),
	IN_KERNEL("spin-spin",		"lock_set lock_set_spl"),
	IN_KERNEL("spin-release",	"lock_clear lock_clear_splx"),
	IN_KERNEL("rw-acquire",		"rw_enter"),
	IN_KERNEL("rw-block",		"rw_enter"),
	IN_KERNEL("rw-release",		"rw_exit"),
	IN_KERNEL("rw-downgrade",	"rw_downgrade"),
	IN_KERNEL("*",			""),
	{ 0 },
};
/* clang-format on */

const struct event_table d_lockstat_events = { "lockstat", FIRST_ID_LOCKSTAT, .events = events,
					       .refused = refused, .places = places };
