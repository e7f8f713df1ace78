/*
 * An optimiser drops, merges and moves code without saying so in the debug information. These
 * functions look for signs of that, since a probe there would not fire once for each execution.
 * Each returns NULL, or what it found, worded as part of a sentence.
 */
#pragma once

#include "runtime/code/starts.h"

/* doubts.c */

const char *doubt_about_line(struct graph *graph, struct line_copy line,
			     const struct start_list *starts);
const char *doubt_about_call(struct graph *graph, const struct instance *call,
			     const struct start_list *starts);

/* marker_order.c: compares the order in which gcc's markers run with that of the source. */

const char *doubt_about_line_order(struct graph *graph, struct line_copy line);
const char *doubt_about_call_order(struct graph *graph, const struct instance *call);
