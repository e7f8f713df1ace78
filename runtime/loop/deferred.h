/*
 * Prints, clears and zeroes deferred tables. Programs only send the action, and the runtime carries
 * it out on the table as it is by then, once the whole firing has ended.
 *
 * So from the first such action on, the firing's entries wait in a queue. That also shows whether a
 * print is followed by a clear. If so, the table's generation ends before the print, and no update
 * can fall between the two.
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
