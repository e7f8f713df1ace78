/*
 * Finds where a source line or an inlined call starts to run, so that a probe fires once each time.
 * An optimiser may have copied the code, and mixed it with its neighbours'.
 */
#pragma once

#include "runtime/code/graph.h"
#include "runtime/code/point.h"

struct start {
	struct code_point point;
	const struct graph_node *node; /* its first instruction, which may come before the point */
	struct code_position at;       /* the position at which to look up variables */
	const struct instance *instance; /* the function or inlined call that has the variables */
	uint32_t order;			 /* its firing order among the starts at one address */
	const char *obstacle; /* NULL, or why it cannot be probed, as part of a sentence */
	bool is_ambiguous;    /* some paths to it start an execution, and others continue one */
	bool is_repeat; /* the code seems to repeat, so a new execution is assumed to start here */
	bool is_vectorised; /* one firing may stand for several executions */
};

struct start_list {
	VEC_FIELDS(struct start);
};

struct line_copy_list {
	VEC_FIELDS(struct line_copy);
};

/* Results are in the graph's arena, but a point's bypasses last as long as the file. */

/* The lines that the graph has code for. */
struct line_copy_list graph_list_lines(struct graph *graph);
/* Whether the line is in the function's head, from its name to its opening brace. */
bool line_is_opening(struct line_copy line);
struct start_list starts_of_line(struct graph *graph, struct line_copy line);
/* Empty if DWARF does not say where the call starts. */
struct start_list starts_of_call(struct graph *graph, const struct instance *call);

/* The rest of this file is private to starts.c, marked.c and unmarked.c. */

/* Whether an execution of the line or call is under way. Both bits are set if paths disagree. */
enum progress { PROGRESS_UNKNOWN = 0, PROGRESS_OUTSIDE = 1 << 0, PROGRESS_INSIDE = 1 << 1 };

/* Appends a start at `node`, which does not fire if control comes from one of `bypasses`. */
struct start *starts_add(struct graph *graph, struct start_list *starts,
			 const struct instance *instance, const struct graph_node *node,
			 uint32_t view, const struct graph_nodes *bypasses);

/* Called for each line, perhaps several times. */
typedef void line_visitor(void *context, const struct instance *instance,
			  struct source_place place);

/* marked.c: for a unit that `marks_statements`. A `line` of NULL means the call of `instance`. */
void marked_visit_lines(struct graph *graph, line_visitor *visit, void *context);
struct start_list marked_find_starts(struct graph *graph, const struct instance *instance,
				     const struct line_copy *line);

/* unmarked.c: the same for other units. */
void unmarked_visit_lines(struct graph *graph, line_visitor *visit, void *context);
struct start_list unmarked_find_starts(struct graph *graph, const struct instance *instance,
				       const struct line_copy *line);
