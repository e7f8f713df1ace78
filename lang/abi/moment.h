/* What programs record for a timeline. lang/prelude/core/moments.pb has the same definitions. */
#pragma once

#include <stdint.h>

enum moment_kind {
	/* These kinds describe the current thread, and fill in every member of struct moment. */
	MOMENT_OUTPUT, /* only says who prints the rest of the record */
	MOMENT_EVENT,
	MOMENT_ENTRY,
	MOMENT_EXIT,
	/* The predicate was false. These only keep entries and exits paired. */
	MOMENT_SKIPPED_ENTRY,
	MOMENT_SKIPPED_EXIT,
	/* These have only `time` and `task`. */
	MOMENT_ASLEEP,
	MOMENT_BLOCKED, /* in an uninterruptible sleep */
	MOMENT_RUNNABLE,
	MOMENT_RUNNING,
	MOMENT_EXEC,
	MOMENT_DEATH,
};

enum { MOMENT_NAME_BYTES = 16 };

struct moment {
	int64_t kind;
	uint64_t time; /* the same for all the clauses of one firing */
	uint64_t task; /* the address of the thread's task_struct */
	int32_t pid, tid;
	uint64_t goroutine; /* 0 outside Go */
	/*
	 * At a system call's exit: its result. At a user function's exit: the time of its entry, or
	 * 0.
	 */
	int64_t detail;
	char process[MOMENT_NAME_BYTES], thread[MOMENT_NAME_BYTES];
};
