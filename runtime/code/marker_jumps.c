/*
 * Works out which of the markers at a jump's target come before the target's label, and so run only
 * when control falls through. The evidence is the order and the indentation of the source.
 */
#include "runtime/code/markers.h"

/* The most instructions that are searched for a statement's code or for the marker before it. */
enum { DISTANCE_MAX = 256 };

/* Whether the marker's statement has code at `node`, or in the straight code after it. */
static bool has_code_from(const struct graph *graph, const struct graph_node *node, size_t row)
{
	const struct source_place place = graph->body->rows.items[row].place;
	const struct line_copy line = { graph->meanings[row].owner, place.path, place.line };

	for (unsigned i = 0; node && i < DISTANCE_MAX; i++, node = graph_sole_successor(node))
		if (node_is_part_of(node, line.instance,
				    graph->meanings[row].is_entry ? NULL : &line))
			return true;
	return false;
}

/* Back edges */

/* The last marker that runs before the loop's back edge, other than its head's; or SIZE_MAX. */
static size_t find_last_marker(const struct graph *graph, const struct graph_loop *loop)
{
	const struct graph_node *node;

	for (size_t m = 1; (node = graph_loop_member(graph, loop, m)); m++) {
		for (size_t i = node->first_row + node->row_count; i-- > node->first_row;)
			if (graph->meanings[i].owner)
				return i;
	}
	return SIZE_MAX;
}

static bool has_markers_outside(const struct graph *graph, const struct graph_loop *loop,
				const struct instance *call)
{
	const struct graph_node *node;

	for (size_t m = 1; (node = graph_loop_member(graph, loop, m)); m++) {
		for (size_t i = node->first_row; i < node->first_row + node->row_count; i++)
			if (graph->meanings[i].owner &&
			    !instance_is_within(graph->meanings[i].owner, call))
				return true;
	}
	return false;
}

/*
 * Whether a marker at the loop's head is indented less than all others of its function in the loop.
 */
static bool is_outdented(const struct graph *graph, const struct graph_loop *loop, size_t row)
{
	const struct line_row *rows = graph->body->rows.items;
	bool has_others = false;
	const struct graph_node *node;

	for (size_t m = 1; (node = graph_loop_member(graph, loop, m)); m++) {
		for (size_t i = node->first_row; i < node->first_row + node->row_count; i++) {
			if (graph->meanings[i].owner != graph->meanings[row].owner ||
			    graph->meanings[i].is_entry)
				continue;
			if (rows[i].place.column <= rows[row].place.column ||
			    rows[i].place.line <= rows[row].place.line)
				return false;
			has_others = true;
		}
	}
	return has_others;
}

static size_t count_rows_before_loop(const struct graph *graph, const struct graph_loop *loop)
{
	const struct line_row *rows = graph->body->rows.items;
	const struct graph_node *head = loop->head;
	const size_t last = find_last_marker(graph, loop);
	size_t count = 0;

	for (size_t i = head->first_row; i < head->first_row + head->row_count; i++) {
		const struct row_meaning *it = &graph->meanings[i];

		/*
		 * A `for` or `while` ends each iteration with its test, which precedes the body in
		 * the source.
		 */
		if (last != SIZE_MAX && !it->is_entry && it->owner == graph->meanings[last].owner &&
		    !graph->meanings[last].is_entry && rows[i].place.line >= rows[last].place.line)
			return i - head->first_row;
		/*
		 * An outdented statement with no code is a `for (;;)` or `do`: an `if` around the
		 * loop's body would have code.
		 */
		if (it->owner && !it->is_entry && is_outdented(graph, loop, i) &&
		    !has_code_from(graph, head, i))
			count = i + 1 - head->first_row;
		/* A loop that lies wholly inside an inlined call starts after that call does. */
		if (it->is_entry && last != SIZE_MAX &&
		    node_is_part_of(loop->latch, it->owner, NULL) &&
		    !has_markers_outside(graph, loop, it->owner))
			count = i + 1 - head->first_row;
	}
	return count;
}

/* Forward jumps */

/* A walk back through the markers that ran on one path. */
struct trail {
	const struct graph *graph;
	const struct graph_node *node; /* NULL at the end */
	size_t row;		       /* one past the next row to examine */
	unsigned distance;
};

static struct trail trail_from(const struct graph *graph, const struct graph_node *node,
			       size_t row_count)
{
	return (struct trail){ graph, node, node->first_row + row_count, 0 };
}

/* The source position of the next marker of `owner` on the trail, or NULL. */
static const struct source_place *trail_next(struct trail *trail, const struct instance *owner)
{
	while (trail->node) {
		while (trail->row > trail->node->first_row)
			if (trail->graph->meanings[--trail->row].owner == owner)
				return &trail->graph->body->rows.items[trail->row].place;
		/* Follow the first predecessor, whose edge is never a back edge. */
		trail->node = trail->node != trail->graph->entry && trail->node->sources.count &&
					      ++trail->distance < DISTANCE_MAX
				      ? trail->node->sources.items[0]
				      : NULL;
		trail->row = trail->node ? trail->node->first_row + trail->node->row_count : 0;
	}
	return NULL;
}

/* Whether the next statement of the same block has its marker at `node` too. */
static bool is_followed_by_sibling(const struct graph *graph, const struct graph_node *node,
				   size_t row)
{
	const struct line_row *rows = graph->body->rows.items;

	for (size_t i = row + 1; i < node->first_row + node->row_count; i++)
		if (graph->meanings[i].owner == graph->meanings[row].owner)
			return rows[i].place.line > rows[row].place.line &&
			       rows[i].place.column == rows[row].place.column;
	return false;
}

/* Whether the jump from `source` lands after the marker `row`, which is at `node`. */
static bool jumps_past(const struct graph *graph, const struct graph_node *source,
		       const struct graph_node *node, size_t row)
{
	const struct instance *owner = graph->meanings[row].owner;
	const struct source_place *own = &graph->body->rows.items[row].place;
	struct trail jumping = trail_from(graph, source, source->row_count);
	struct trail falling = trail_from(graph, node - 1, node[-1].row_count);
	const struct source_place *left = trail_next(&jumping, owner);
	const struct source_place *before = trail_next(&falling, owner);

	if (!before || has_code_from(graph, node, row))
		return false;
	/* The jump's path never entered the inlined call that the statement is in. */
	if (!left)
		return jumping.distance < DISTANCE_MAX;
	if (before->line >= own->line || instance_has_label(owner, before->line, own->line))
		return false;
	/* The jump comes from a later statement, so its path has already run a copy of this one. */
	if (left->line >= own->line)
		return true;
	if (left->column == own->column && is_followed_by_sibling(graph, node, row))
		return false;
	/* The statement is the last in the body of an `if`, and the jump is that `if`'s test. */
	if (before->line > left->line && before->column == own->column &&
	    own->column > left->column)
		return true;
	/*
	 * The jump bypasses an earlier statement that always runs before this one. So it must come
	 * from a `return` or the like, and skips this statement too.
	 */
	for (; before && before->line > left->line && before->line < own->line;
	     before = trail_next(&falling, owner))
		if (before->column <= own->column &&
		    !instance_has_label(owner, before->line, own->line))
			return true;
	return false;
}

static size_t count_rows_before_label(const struct graph *graph, const struct graph_node *source,
				      const struct graph_node *node)
{
	const struct instance *skipped = NULL;
	bool is_fallen_into = false;
	size_t count = 0;

	vec_each(other, &node->sources)
		is_fallen_into |= *other + 1 == node && (*other)->it.flow != FLOW_JUMP;
	for (size_t i = 0; i < node->row_count && is_fallen_into; i++) {
		const struct row_meaning *it = &graph->meanings[node->first_row + i];

		if (!it->owner)
			continue;
		/* The calls that a skipped statement makes are skipped with it. */
		if (!skipped || it->owner == skipped || !instance_is_within(it->owner, skipped)) {
			if (it->is_entry || !jumps_past(graph, source, node, node->first_row + i))
				break;
			skipped = it->owner;
		}
		count = i + 1;
	}
	return count;
}

size_t markers_count_skipped(struct graph *graph, const struct graph_node *source,
			     const struct graph_node *node)
{
	/* A `case` has a marker of its own, which a jump table's entry does not skip. */
	if (!node->row_count || (source->it.flow == FLOW_JUMP && !source->it.target) ||
	    (source + 1 == node && !graph_loop_of_edge(source, node)))
		return 0;

	const uint64_t key = (uint64_t)source->index << 32 | node->index;
	const size_t *known = dict_get_number(&graph->skipped_rows, key);
	const struct graph_loop *loop = graph_loop_of_edge(source, node);

	if (known)
		return *known;
	markers_find_meanings(graph);

	const size_t count = loop ? count_rows_before_loop(graph, loop)
				  : count_rows_before_label(graph, source, node);

	dict_put_number(graph->arena, &graph->skipped_rows, key,
			ARENA_NEW(graph->arena, size_t, count));
	return count;
}
