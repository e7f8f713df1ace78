/*
 * The control flow graph of a function that DWARF describes, with a node for each instruction.
 * Compilers put no data in code, so the function is decoded from end to end. Every row of its line
 * table must then fall on the start of an instruction, or the graph is refused.
 */
#pragma once

#include "runtime/code/text.h"
#include "runtime/symbols/elf/bodies.h"

struct graph_nodes {
	VEC_FIELDS(struct graph_node *);
};

struct graph_node {
	struct machine_instruction it;
	size_t index;
	struct graph_nodes sources, targets;
	size_t first_row, row_count; /* the line table rows at this address */
	struct source_place place;
	/* The innermost function or inlined call that contains it. */
	const struct instance *instance;
	/* There is a path to it from the entry. An exception handler, for example, has none. */
	bool is_reached;
	/* The order in which a depth-first search came to the node and left it; 0 for padding. */
	size_t arrival, departure;
	VEC(struct graph_loop *) loops; /* the loops whose head this is */
};

/* A loop has one back edge, from `latch` to `head`. Several loops may share a head. */
struct graph_loop {
	struct graph_node *head, *latch;
	struct graph_nodes members; /* those found so far; see graph_loop_member() */
	size_t searched;	    /* how many members have had their predecessors added */
	size_t index;
};

struct graph {
	struct arena *arena;
	struct text *text;
	const struct function_body *body;
	bool is_in_go;
	const char *obstacle; /* NULL, or why there is no graph, as part of a sentence */
	VEC(struct graph_node) nodes;
	struct graph_nodes order; /* in topological order, ignoring back edges */
	VEC(struct graph_loop *) loops;
	struct graph_node *entry;
	const struct graph_loop **marks; /* by node: the last loop that it was found in */
	/* Caches for markers.h */
	const struct row_meaning *meanings;
	struct dict skipped_rows;
	struct dict steps; /* marker_order.c's cache, by instance */
};

/* The body must have been read. */
struct graph *graph_build(struct arena *arena, struct text *text, const struct function_body *body);

/* The node that starts at `address`, or NULL. */
struct graph_node *graph_node_at(const struct graph *graph, uint64_t address);

/* The instruction after this one, if control always goes on to it and reaches it no other way. */
struct graph_node *graph_sole_successor(const struct graph_node *node);
struct graph_node *graph_sole_predecessor(const struct graph_node *node);

/* The loop whose back edge this is, or NULL. */
const struct graph_loop *graph_loop_of_edge(const struct graph_node *from,
					    const struct graph_node *to);

/*
 * Returns node `index` of the loop, or NULL past the last. The nodes are the head, and those that
 * reach the latch without passing the head, nearest first. They are found on demand, since an
 * interpreter has thousands of loops that each hold most of its instructions.
 */
const struct graph_node *graph_loop_member(const struct graph *graph, const struct graph_loop *loop,
					   size_t index);
const struct graph_nodes *graph_loop_members(const struct graph *graph,
					     const struct graph_loop *loop);

/* One line of the source, in one instance of its function. */
struct line_copy {
	const struct instance *instance;
	const char *path;
	uint32_t line;
};

/*
 * Whether the instruction belongs to `line` or, if `line` is NULL, to the inlined call `instance`.
 */
bool node_is_part_of(const struct graph_node *node, const struct instance *instance,
		     const struct line_copy *line);
