/* Reads a loaded script's ring buffers, and runs its BEGIN, END and timer programs. */
#pragma once

#include "runtime/kernel/merge.h"
#include "runtime/loop/printer.h"

/* A zeroed collector is closed. An open one must stay at the same address. */
struct collector {
	const struct image *image;
	struct generations generations;
	struct printer printer;
	struct ring_reader events, replies;
	struct merge merge;  /* takes the place of `events` if there are CPU buffers */
	uint32_t ring_bytes; /* the size of MAP_EVENTS, or 0 */
	/* The latest drain found some records; it found so many that more may be waiting. */
	bool is_busy, is_behind;
};

/* These return false after reporting an error. `barrier` is open while kernel hooks may run. */
bool collector_open(struct collector *collector, struct arena *arena, const struct image *image,
		    const struct barrier *barrier, struct output *output);

/* Prints the records that probes have written, and deletes the rows of cleared tables. */
bool collector_catch_up(struct collector *collector);

/* Runs all programs of that kind to completion; or, if `hook` is not NULL, those on that hook. */
bool collector_fire(struct collector *collector, enum hook_kind kind,
		    const struct probe_hook *hook);

void collector_close(struct collector *collector);
