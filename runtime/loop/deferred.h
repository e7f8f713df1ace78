/*
 * Prints, clears and zeroes deferred tables, which are bpftrace's maps. A program only sends the
 * action. The runtime carries it out once the whole firing has ended, on the table as it is then.
 *
 * So the first such action, and all of the firing's later ones, wait in a queue. The queue also
 * shows whether a print is followed by a clear. If so, the table's generation ends before the
 * print, so that no update falls between the two.
 */
#pragma once

#include "runtime/output/aggregations.h"

struct deferred {
	struct aggregations *aggregations;
	struct deferred_table *tables; /* by table */
	struct sink queue;
	bool is_in_firing; /* the event loop's programs are running, and may send more records */
	bool is_replaying;
};

void deferred_init(struct deferred *deferred, struct arena *arena,
		   struct aggregations *aggregations);
/* Safe to call on a zeroed struct. */
void deferred_close(struct deferred *deferred);

/* Whether the action works on a deferred table. */
bool deferred_owns(const struct deferred *deferred, const struct action *action);
/* If an action must wait for the firing's end, adds its entry to the queue and returns true. */
bool deferred_keep(struct deferred *deferred, const struct action *action, const char *entry,
		   size_t size);

/* The functions below return false after reporting an error. */

bool deferred_perform(struct deferred *deferred, const struct action *action,
		      const union value *fields);
/* At exit, prints the tables that have rows. */
bool deferred_print_all(struct deferred *deferred);
