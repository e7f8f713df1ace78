/* Tentative tracing: output that is held under a name until it is committed or discarded. */
#pragma once

#include "runtime/output/output.h"

/* A trunc(), clear() or normalize() that waits for its speculation to be committed. */
struct deferred_action {
	struct deferred_action *next;
	const struct action *action;
	union value fields[2];
};

struct tentative {
	void *buffers; /* a tsearch() tree of struct held_output */
	/* The innermost open start_tentative() section, which gets the output. */
	struct section *innermost;
	struct suspension *suspended;
	struct deferred_action *committed; /* for the caller to carry out, in order, and free */
	/*
	 * While output is being held, this is the real sink, and output->sink is a buffer in
	 * memory. At other times the two are swapped.
	 */
	struct sink other_sink;
	uint64_t data_bytes; /* how much the diverted output counts against specsize */
	size_t bytes;
	/* Unreported drops, by the limit that was exceeded: total memory, or specsize. */
	uint64_t beyond_memory, beyond_setting;
};

/*
 * Carries out an action that holds, commits or discards output. `field` is the section's name or,
 * for an action that suspends or resumes holding, the thread.
 */
void tentative_perform(struct tentative *tentative, struct output *output,
		       const struct action *action, union value field);

/* Holds an action with the output of the innermost section, which must be open. */
void tentative_defer(struct tentative *tentative, const struct action *action,
		     const union value *fields);

/* Counts an action's fields against the specsize limit, if output is being held. */
void tentative_charge(struct tentative *tentative, const struct action *action,
		      const union value *fields);

/* Ends every open section, so that output goes where it went before. */
void tentative_stop_holding(struct tentative *tentative, struct output *output);

void tentative_report_drops(struct tentative *tentative);

/* Discards all output that was never committed. */
void tentative_close(struct tentative *tentative);
