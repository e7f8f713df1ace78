/* The machine's system calls: their numbers, their parameters, and where those arrive. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SYSCALL_ARGUMENTS = 6, SYSCALL_NO_NUMBER = -1 };

enum syscall_abi { ABI_64, ABI_32, ABI_COUNT };

/* The C type of a parameter or result. Longs and pointers have the width of the calling process. */
enum syscall_kind {
	KIND_UNKNOWN,
	KIND_INT,
	KIND_UINT,
	KIND_LONG,
	KIND_ULONG,
	KIND_POINTER,
	KIND_STRING,
};

struct syscall_parameter {
	enum syscall_kind kind;
	const char *name; /* NULL past the call's last parameter */
};

enum source_kind {
	SOURCE_NONE,
	SOURCE_ARGUMENT,
	SOURCE_MEMORY,	 /* at `offset` from where the argument points */
	SOURCE_CONSTANT, /* the number `offset` */
	SOURCE_HALVES, /* 64 bits: the argument has the low half, and argument `offset` the high */
	SOURCE_SCALED, /* the argument times `offset` */
	SOURCE_WORD,   /* element `offset` of the array of longs that the argument points at */
	/* The milliseconds in the struct timespec that it points at; -1 for NULL. */
	SOURCE_MILLISECONDS,
	/* The seconds in the struct itimerval that it points at, rounded as by alarm(). */
	SOURCE_SECONDS_LEFT,
	SOURCE_IS_NULL,
};

/* Where a value comes from, in terms of a call's arguments. */
struct syscall_source {
	enum source_kind kind;
	uint8_t argument; /* counted from 1 */
	uint8_t size;	  /* 0 for the whole of an argument */
	int16_t offset;
};

/* clang-format off */
#define ARG(n) { SOURCE_ARGUMENT, n, 0, 0 }
#define LOW_BYTE(n) { SOURCE_ARGUMENT, n, 1, 0 }
#define INT_AT(n, index) { SOURCE_MEMORY, n, 4, 4 * (index) }
#define INT64_AT(n) { SOURCE_MEMORY, n, 8, 0 }
#define HALVES(low, high) { SOURCE_HALVES, low, 8, high }
#define SCALED(n, unit) { SOURCE_SCALED, n, 8, unit }
#define WORD_AT(n, index) { SOURCE_WORD, n, 0, index }
#define MILLISECONDS_AT(n) { SOURCE_MILLISECONDS, n, 8, 0 }
#define SECONDS_LEFT_AT(n) { SOURCE_SECONDS_LEFT, n, 8, 0 }
#define IS_NULL(n) { SOURCE_IS_NULL, n, 8, 0 }
#define CONSTANT(value) { SOURCE_CONSTANT, 0, 8, value }
/* clang-format on */

struct syscall_signature {
	enum syscall_kind result;
	struct syscall_parameter parameters[SYSCALL_ARGUMENTS];
};

struct syscall {
	const char *name;
	int32_t number[ABI_COUNT];
	const struct syscall_signature *signature;
	/*
	 * Where each parameter is. NULL in the usual case, where parameter N is in argument
	 * register N.
	 */
	const struct syscall_source *layout;
	/*
	 * The call replaces every register, as sigreturn does. Its exit then has the number
	 * SYSCALL_FORGOTTEN, and no real result.
	 */
	bool restores_registers;
};

#define SYSCALL_FORGOTTEN UINT32_MAX

/* Holds if (value & mask) == expected. */
struct syscall_condition {
	struct syscall_source value;
	uint64_t mask, expected;
};

/* An alias makes probes on the call `name` fire for the call `call` too. */
struct syscall_alias {
	const char *name, *call;
	/*
	 * Where the arguments of `name` are in `call`. If none is given, they are the same as those
	 * of `call`.
	 */
	struct syscall_source arguments[SYSCALL_ARGUMENTS];
	/* the alias applies only if this holds; always, if it is unset */
	struct syscall_condition when;
	struct syscall_condition and_when[4]; /* these must hold too */
	/* If given, `call` succeeds by returning 0, and leaves the result of `name` here. */
	struct syscall_source result;
	/*
	 * The condition `when` reads user memory, to rule out a clone that creates a thread. When
	 * the call returns in the new thread, that memory can no longer be relied on.
	 */
	bool excludes_threads;
	/*
	 * The alias applies only in an ABI that lacks the call `name`, where the C library uses
	 * `call` instead.
	 */
	bool is_substitute;
	/*
	 * A more general alias covers the same calls. If a script probes both, only this one fires.
	 */
	bool is_special_case;
};

struct syscall_convention {
	uint8_t word_size;
	const char *argument_registers[SYSCALL_ARGUMENTS]; /* members of struct pt_regs */
};

/* A call whose function has another name; NULL if the call never reaches the one of its name. */
struct syscall_function_name {
	const char *call, *function;
};

/* The kernel's functions that run system calls. Each takes the address of the registers first. */
struct syscall_functions {
	const char *prefix; /* before a 64-bit call's name */
	const struct syscall_function_name *exceptions;
	size_t exception_count;
	const char *compat_dispatcher; /* runs each 32-bit call that the kernel has a number for */
	const char *pc_register;       /* a member of struct pt_regs */
};

struct syscall_arch {
	const char *processor; /* the name of its folder in runtime/arch */
	struct syscall_convention conventions[ABI_COUNT];
	const char *number_register; /* the member of struct pt_regs that keeps the call's number */
	/*
	 * NULL if a successful exec returns with the number of execve in the new program's ABI.
	 * Otherwise an exec keeps the number that it was entered with, even if the ABI has changed.
	 * These then name the registers in which a program passes a call's number: an exec is
	 * recognised because it leaves them zero.
	 */
	const char *cleared_by_exec[ABI_COUNT];
	bool child_skips_exit; /* a new process or thread fires no sys_exit as it starts */
	/* While a 32-bit call runs, this member of struct task_struct has this bit set. */
	const char *compat_member;
	uint32_t compat_mask;
	const struct syscall_functions *functions; /* NULL if only the tracepoints are used */

	/* A name has one entry, or one for each ABI where they disagree, the 64-bit one first. */
	const struct syscall *calls;
	size_t call_count;
	/* The first number of a separate range of calls, or 0; see FIRST_PRIVATE_ROW. */
	uint32_t first_private_number;
	const char *absent_calls; /* calls that only other processors have, separated by blanks */
};

extern const struct syscall_arch syscall_arch;

/* The calls that a 32-bit C library makes in place of those that a program names. */
extern const struct syscall_alias syscall_variants[];
extern const size_t syscall_variant_count;
