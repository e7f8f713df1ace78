/*
 * Turns the programs' timeline records (moments) into nested slices: each thread's calls and waits.
 */
#pragma once

#include "runtime/output/formats/trace_events.h"

struct tracks {
	struct arena arena;
	struct event_writer *writer;
	struct dict threads, goroutines;
	int32_t invented_ids;
	/* An index of the sites of the first `indexed_programs` programs. */
	size_t indexed_programs;
	struct dict recorded; /* the descriptions of the probes that send records */
	struct dict sites;    /* by description */
	struct dict exits[2]; /* by function name: [1] for system calls, [0] for other probes */
};

/* `probe` is the description of the probe that fired. Returns the moment's lane, or NULL. */
struct lane *tracks_add(struct tracks *tracks, const struct moment *moment, const char *probe);

/* Ends every call and wait that is still open. */
void tracks_end(struct tracks *tracks, uint64_t time);
