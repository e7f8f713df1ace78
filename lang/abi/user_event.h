/*
 * The cookie of a breakpoint in a user program says what it is there for. The runtime makes
 * cookies, and lang/prelude/core/calls.pb acts on them.
 */
#pragma once

/* The provider of the prelude's own clauses that serve user probes. */
#define USER_SUPPORT_PROVIDER "__user"

/* The first bit of each field of a cookie. The low bits are the selector of the sites to fire. */
enum {
	COOKIE_EVENT = 24,
	/*
	 * The number of the plan (the set of breakpoints), since two plans may probe one function.
	 */
	COOKIE_PLAN = 28,
	COOKIE_FLAGS = 45,
	/*
	 * A jump's condition takes the remaining bits. It overlaps two flags, which only an entry
	 * uses.
	 */
	COOKIE_CONDITION = 51,
	COOKIE_POPPED = 58, /* the stack that a return pops, in units of 4 bytes */
};

/*
 * The condition of a jump. Its lowest bit negates it. Values up to 15 are the processor's own codes
 * for testing the flags. arm64 can also jump if one bit of a register is zero; that bit's number is
 * then stored just above the lowest bit.
 */
enum {
	CONDITION_ALWAYS = 16,
	CONDITION_REGISTER = 7, /* the first of 5 bits that hold 1 + the register's number */
	CONDITION_OF_ALL_BITS = 1 << 12, /* all lower bits of the register must be zero too */
};

enum {
	SELECTOR_OF_EXIT = 1 << 23, /* an exit's selector is its entry's plus this */
	SELECTOR_MASK = (1 << COOKIE_EVENT) - 1,
	PLANS_MAX = 1 << (COOKIE_FLAGS - COOKIE_PLAN),
	/*
	 * A probe on a return can report the exits of this many calls linked by tail calls. A
	 * longer chain needs a probe on the return site.
	 */
	SHORT_CHAIN_MAX = 4,
};

enum user_event {
	USER_ENTRY,	     /* a function's entry, or a static probe */
	USER_LOOP,	     /* a jump back to the entry */
	USER_NEAR_TAIL_CALL, /* a jump to a function whose exits are probed */
	USER_FAR_TAIL_CALL,  /* a jump to other code, so the caller's return site needs a probe */
	USER_RETURN,
	USER_RETURN_SITE,
	USER_APPROACH, /* the call instruction before a probed return site */
	USER_GOROUTINE_END,
	/*
	 * With USER_FIRES, a probed point inside a function. Without it, a bypass: a path to that
	 * point on which the probe must not fire.
	 */
	USER_POINT,
	/* At the events below, the thread waits for the runtime to probe new code. */
	USER_LIBRARIES_CHANGED,
	/* before a library loads, so that an overwritten file is detached first */
	USER_BEFORE_LOAD,
	USER_RESOLVED, /* an indirect function has chosen its code */
	USER_BEFORE_EXEC,
	USER_AFTER_EXEC,
	USER_UNSTOPPED_EXEC, /* replaces USER_AFTER_EXEC if the command cannot be stopped */
	USER_BEFORE_REMAP,   /* a possible copy of probed code is becoming executable */
};

/*
 * A request with the event USER_ENTRY is about a watchpoint on a function's argument. Its selector
 * is the number of the watchpoint to set at the address, or WATCH_CLEAR to clear all at that
 * address.
 */
enum { WATCH_CLEAR = SELECTOR_MASK };

/* The selector of USER_BEFORE_REMAP is one of these, plus flags. */
enum remap_call { REMAP_BY_MPROTECT, REMAP_BY_MREMAP, REMAP_BY_MMAP, REMAP_CALL_MASK = 3 };

/*
 * Details of a USER_BEFORE_REMAP breakpoint. The first three say where it is; with none of them, it
 * is at the entry of a C library function.
 */
enum remap_flag {
	REMAP_AT_WRAPPER_CALL = 1 << 2, /* at a call of a wrapper such as syscall() */
	REMAP_BEFORE_SYSCALL = 1 << 3,
	REMAP_AFTER_SYSCALL = 1 << 4,
	REMAP_IN_ANY_PROCESS = 1 << 5, /* for every process, so library addresses are not known */
	REMAP_STAYS_WRITABLE = 1 << 6, /* in a request only: the code may be filled in afterwards */
};

/* A copy of code at a different address is only checked for breakpoints if it is this large. */
enum { DISTANT_COPY_MIN = 1 << 20 };

enum user_flag {
	USER_FIRES = 1 << 0, /* the entry has clauses */
	/*
	 * On an entry: the function jumps back to it. On a tail call: many more tail calls may
	 * follow.
	 */
	USER_HAS_LOOP = 1 << 1,
	USER_IN_GO = 1 << 2, /* Go code, whose stacks can move */
	USER_IN_32_BIT = 1 << 3,
	USER_IF_FOLLOWED = 1 << 4, /* fires only in the target and its descendants */
	USER_MAY_POP = 1 << 5,	   /* the callee may take its arguments off the stack */
	USER_HAS_EXIT = 1 << 6,	   /* there is an exit probe, so the call is recorded */
	USER_IS_CALLEE = 1 << 7,   /* a function with an exit probe may jump here */
};
