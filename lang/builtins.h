/* The built-in variables and functions. */
#pragma once

#include "lang/abi/actions.h"
#include "lang/site_facts.h"
#include "lang/types/type.h"

/* The operations that the checker or the compiler implements, because the prelude cannot. */
enum intrinsic {
	INTRINSIC_NONE,

	/* The checker replaces this group with other nodes; the compiler never sees them. */
	INTRINSIC_SITE_FACT,
	INTRINSIC_RESULT,
	INTRINSIC_ARGUMENT_WORD, /* (n): all of argument n, whatever its type; 0 if there is none */
	INTRINSIC_FAMILY_TEXT,
	INTRINSIC_WARN,	       /* (literal): a compile-time warning */
	INTRINSIC_KERNEL_CODE, /* an array: see kernel_code in struct environment */
	INTRINSIC_ERROR_NAMES, /* an array of names, by number */
	INTRINSIC_SIGNAL_NAMES,
	INTRINSIC_CPU_FACTS,	 /* an array by CPU and enum cpu_fact */
	INTRINSIC_SYSCALL_NAMES, /* the 64-bit calls, then the same number of 32-bit ones */
	INTRINSIC_PRINTF,
	INTRINSIC_PRINT, /* prints a table or a single value */
	INTRINSIC_PRINT_ARGUMENTS,
	INTRINSIC_COPY_PLANS, /* an array by row; see lang/abi/syscall_record.h */
	INTRINSIC_SYSCALL_IN,
	INTRINSIC_DECODE,
	INTRINSIC_SET_RANGE,
	INTRINSIC_ADD_RANGE,
	INTRINSIC_COUNT_IN_RANGE,
	INTRINSIC_COPY,
	INTRINSIC_COPY_BYTES,
	INTRINSIC_HAS_MEMBER,	  /* (pointer or record, "name") */
	INTRINSIC_PER_CPU_OFFSET, /* ("name"): the offset of a per-CPU kernel variable, or -1 */
	INTRINSIC_ENUMERATOR,	  /* ("name"): its value in the kernel, or -1 */
	INTRINSIC_HAS_TRACEPOINT,
	INTRINSIC_DROP_REASON_NAMES,
	INTRINSIC_TRACER_PID,
	INTRINSIC_TARGET,
	INTRINSIC_SELECTION,
	INTRINSIC_HEEDS_FOLLOW,
	INTRINSIC_PID_NAMESPACE,
	INTRINSIC_HAS_KERNEL_TYPES,
	INTRINSIC_HAS_USER_EXITS, /* whether the script may probe a user function's exit */
	INTRINSIC_IS_CONSTANT,
	INTRINSIC_IS_READ,   /* (variable): whether any clause so far reads the variable */
	INTRINSIC_FITS,	     /* (s, a[, b]): s grows to hold a, followed by b */
	INTRINSIC_TRACED,    /* (s): s holds text from the traced system */
	INTRINSIC_REQUIRE,   /* (constant, literal): an error in the script if the constant is 0 */
	INTRINSIC_ALLOCATES, /* (array, variable): sets the array's allocated_end */
	INTRINSIC_SETTING,
	INTRINSIC_STRING_LIMIT,
	INTRINSIC_CPU_COUNT,
	INTRINSIC_BOOT_TIME,
	INTRINSIC_JIFFY,
	INTRINSIC_NULL_STRING,
	INTRINSIC_RAW_ARGUMENT,
	INTRINSIC_TYPED_ARGUMENTS,
	INTRINSIC_ENABLING,
	INTRINSIC_EXCHANGE,
	INTRINSIC_TUPLE,
	INTRINSIC_TRACE,
	INTRINSIC_TRACE_MEMORY,
	INTRINSIC_PRINT_TYPED,
	INTRINSIC_PRINT_JOINED,
	INTRINSIC_REPORT,
	INTRINSIC_OUTPUT_FORMAT,
	INTRINSIC_COUNTS_CYCLES,
	INTRINSIC_ADJUST, /* clear(), trunc() or normalize() on an aggregation */
	INTRINSIC_C_CALL, /* (arguments...): calls the node's c_call */

	/* The compiler generates code for the rest. */
	INTRINSIC_ACTION,	 /* (fields...): sends a record to the runtime */
	INTRINSIC_APPEND,	 /* (list, list) */
	INTRINSIC_SAME_BYTES,	 /* (record, record) */
	INTRINSIC_SUBROUTINE,	 /* (workspace): calls the node's subroutine */
	INTRINSIC_CAPTURE_STACK, /* (array, most frames): the number of kernel frames stored */
	INTRINSIC_PAGE,		 /* (key): the address of a stack page (lang/abi/stack.h), or 0 */
	INTRINSIC_SEND, /* (record, bytes, is urgent) to the stack ring buffer: 0 or -errno */
	INTRINSIC_STACK_BACKLOG, /* the unread bytes in the stack ring buffer */
	INTRINSIC_EXIT,
	INTRINSIC_EXISTS,     /* (element) */
	INTRINSIC_DELETE,     /* (element): whether it existed, unless the node is void */
	INTRINSIC_COUNT_KEYS, /* the number of rows in the node's `variable` */
	INTRINSIC_CLEAR,      /* (fields...): clears a table; sends a record only if keeps_rows */
	/* (element, amount), then the value if a histogram keeps sums, or a time series' period */
	INTRINSIC_AGGREGATE,
	INTRINSIC_IS_ASSIGNED,
	INTRINSIC_FUNCTION_NAME,
	INTRINSIC_SITE_LABEL,	 /* `value` is an enum site_label */
	INTRINSIC_HELPER,	 /* (number, arguments...): a string is passed as its address */
	INTRINSIC_STEADY_HELPER, /* (number): the same result throughout a firing */
	INTRINSIC_TASK,
	INTRINSIC_FAULT, /* (enum fault, value) */
	INTRINSIC_SWAP_BYTES,
	INTRINSIC_CAPACITY,
	INTRINSIC_CUT,		    /* (s): reports that s was too short */
	INTRINSIC_WORD,		    /* (s, offset): eight bytes of s */
	INTRINSIC_EQUALS_TEXT,	    /* (s, literal) */
	INTRINSIC_PUT_STRING,	    /* (s, offset, from, offset): the characters copied */
	INTRINSIC_READ_USER_STRING, /* (s, characters, address): negative if it fails */
	INTRINSIC_READ_KERNEL_STRING,
	INTRINSIC_READ_USER_BYTES,
	INTRINSIC_TOUCH, /* (address): faults in the pages of a process's string */
	/* (array, offset, count, address): on failure, zeroes the bytes and is negative. */
	INTRINSIC_READ_BYTES,
	INTRINSIC_WRITE_USER, /* (address, array, offset, count): negative if it fails */
	INTRINSIC_IS_NULL,    /* (s) */
	INTRINSIC_NOT_NULL,   /* (s): returns s, or faults if it is NULL */
	INTRINSIC_PROBE_ID,
	INTRINSIC_USER_REGISTER,      /* (constant): that word of the saved registers */
	INTRINSIC_SET_USER_REGISTER,  /* (constant, value), if the hook may_set_registers */
	INTRINSIC_LEAVE,	      /* leaves the clause */
	INTRINSIC_NO_SPECULATION,     /* counts a failed speculation */
	INTRINSIC_LOSE_COMPLETIONS,   /* (count): counts I/O requests whose end cannot be seen */
	INTRINSIC_LOSE_EVENTS,	      /* (count): counts declared events that cannot fire */
	INTRINSIC_LOSE_INLINED_CALLS, /* (count): counts inlined calls that did not fire */
	INTRINSIC_LOSE_REFUSALS,      /* (count): counts seccomp filters that came too late */
	INTRINSIC_LOSE_RETURNS,	      /* (count): counts function returns that were missed */
	INTRINSIC_LOSE_WAITS,	      /* (count): counts waits on a condition that were cancelled */
	INTRINSIC_COOKIE,
	INTRINSIC_FORGET_GOROUTINE, /* deletes the current goroutine's variables */
	INTRINSIC_ASK,		    /* (fields of a struct user_request): the runtime's answer */
	INTRINSIC_CODE_EPOCH,
	INTRINSIC_REQUEST_PREEMPTION,
	INTRINSIC_YIELD,	  /* lets a thread that is waiting for this CPU run; it sleeps */
	INTRINSIC_IS_PROBED_TEXT, /* (start, end): whether the range may hold probed code */
	INTRINSIC_ACTIVITY,	  /* reads control.activity */
	INTRINSIC_NOTE_ACTIVITY,  /* (bits to set there) */
	INTRINSIC_SYSTEM_STATUS,  /* (enum system_status) */
	INTRINSIC_HAS_MATCHED,	  /* reads control.has_matched */
	INTRINSIC_START_TIME,
	INTRINSIC_STOP_TIME,
	INTRINSIC_TASK_TO_REGISTERS, /* the offset from task_struct to the saved registers */

	INTRINSIC_COUNT,
};

enum builtin_form { BUILTIN_FUNCTION, BUILTIN_VARIABLE, BUILTIN_AGGREGATING, BUILTIN_FORMS };

/* A built-in's side effects. A clause that speculates may have them only in certain orders. */
enum effect {
	EFFECT_RECORDS = 1 << 0,
	EFFECT_AGGREGATES = 1 << 1,
	EFFECT_SPECULATES = 1 << 2,
	EFFECT_COMMITS = 1 << 3,
	EFFECT_EXITS = 1 << 4,
	EFFECT_DESTROYS = 1 << 5, /* needs -w */
};

struct builtin {
	const char *name;
	enum builtin_form form;
	unsigned effects;
	bool accepts_null; /* a string argument may be NULL */
	bool is_task_name;
	bool is_pure;	/* it has no side effects, and gives the same result if called twice */
	size_t setting; /* for INTRINSIC_SETTING: the offset in struct settings */
	/* The prelude function that implements the built-in. */
	const char *implementation;
	bool fills_argument; /* the result is assigned to an extra, last argument */
	/* If set, the built-in is unsupported, and this is the error message. */
	const char *refusal;
	bool has_members; /* its members are the rows named `name->member` */

	enum intrinsic intrinsic;
	/*
	 * A letter for each parameter: i an integer, n that or a pointer, s a string, k either, v
	 * anything. Those after a | are optional. NULL if the intrinsic checks its own arguments.
	 */
	const char *parameters;
	const struct type *result; /* NULL for void */
	enum question_kind fact;
	enum aggregation aggregation;
	enum action_kind action;
	bool changes_first; /* assigns to its first argument, and may thereby define it */
	bool is_private;    /* only the prelude can use it */
};

/* Ends with a NULL name, as does each dialect's own table. */
extern const struct builtin shared_builtins[];
