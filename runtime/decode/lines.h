/*
 * Lays out calls, signals and exits in lines, as strace does. A call's line is begun at its entry
 * and ended at its exit; anything that comes between splits it into an unfinished and a resumed
 * part.
 */
#pragma once

#include "lang/abi/syscall_record.h"
#include "runtime/base/sink.h"

enum { THREAD_BUCKETS = 1024 };

/* The state of the layout. Set the first three members, and zero the rest. */
struct call_lines {
	int32_t target;		/* while this thread is alone, its lines do not name it */
	bool names_every_line;	/* in the shorter style of a file */
	bool keeps_lines_whole; /* a call is shown only at its exit */

	struct traced_thread **buckets; /* THREAD_BUCKETS chains, allocated on first use */
	size_t thread_count;
	const struct traced_thread *open; /* whose line has been begun, or NULL */
	size_t column;			  /* the length of that line so far */
	int64_t clock_offset;		  /* from a record's time to the time of day */
	int64_t clock_second;		  /* when that was last read */
	char time_of_day[sizeof("23:59:59")];
};

/* These append to `text`. */
void call_lines_add(struct call_lines *lines, struct sink *text,
		    const struct syscall_record *record);
/* Ends a line that has been begun, so that other output can follow. */
void call_lines_interrupt(struct call_lines *lines, struct sink *text);
void call_lines_close(struct call_lines *lines, struct sink *text);
