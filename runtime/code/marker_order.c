#include "runtime/code/doubts.h"
#include "runtime/code/markers.h"

/* Special values of a row index: control comes from the call's entry, or from outside the call. */
#define FROM_ENTRY SIZE_MAX
#define FROM_OUTSIDE (SIZE_MAX - 1)

/*
 * The most loops to examine. An interpreter may have thousands that share one head, which would
 * take minutes.
 */
enum { LOOPS_MAX = 64 };

/* Two markers of one instance that can run one directly after the other, as indexes of rows. */
struct step {
	size_t from, to;
};

struct step_list {
	VEC_FIELDS(struct step);
};

struct walk {
	struct graph *graph;
	const struct instance *instance;
	struct step_list *steps;
	size_t to;
	struct arena scratch;
	struct dict visited;
	VEC(const struct graph_node *) pending;
};

/* Adds a step from the last marker among these rows. False if all belong to callees. */
static bool add_step(struct walk *w, size_t first, size_t end)
{
	for (size_t row = end; row-- > first;) {
		const struct row_meaning *it = &w->graph->meanings[row];

		if (!it->owner ||
		    (it->owner != w->instance && instance_is_within(it->owner, w->instance)))
			continue;

		const size_t from = it->owner != w->instance ? FROM_OUTSIDE
				    : it->is_entry	     ? FROM_ENTRY
							     : row;

		/* Several jumps to the marker may give the same step, so skip repeats. */
		if (!w->steps->count || vec_last(w->steps).from != from ||
		    vec_last(w->steps).to != w->to)
			vec_push(w->graph->arena, w->steps, { from, w->to });
		return true;
	}
	return false;
}

/* Searches backwards from just before the row `end` of `node`. */
static void walk_back(struct walk *w, const struct graph_node *node, size_t end)
{
	if ((node == w->graph->entry || !node->sources.count) &&
	    !add_step(w, node->first_row, end) && node == w->graph->entry)
		vec_push(w->graph->arena, w->steps,
			 { w->instance->caller ? FROM_OUTSIDE : FROM_ENTRY, w->to });
	vec_each(source, &node->sources) {
		const size_t first = node->first_row +
				     (node->loops.count > LOOPS_MAX
					      ? 0
					      : markers_count_skipped(w->graph, *source, node));

		if (end < first || add_step(w, first, end) ||
		    dict_get_number(&w->visited, (*source)->index))
			continue;
		dict_put_number(&w->scratch, &w->visited, (*source)->index, *source);
		vec_push(&w->scratch, &w->pending, *source);
	}
}

static void add_steps_to(struct graph *graph, size_t row, struct step_list *steps)
{
	struct walk w = { graph, graph->meanings[row].owner, steps, .to = row };

	walk_back(&w, graph_node_at(graph, graph->body->rows.items[row].at.address), row);
	while (w.pending.count) {
		const struct graph_node *node = w.pending.items[--w.pending.count];

		walk_back(&w, node, node->first_row + node->row_count);
	}
	arena_free(&w.scratch);
}

static const struct step_list *list_steps(struct graph *graph, const struct instance *instance)
{
	const struct row_meaning *meanings = markers_find_meanings(graph);
	struct step_list *steps = dict_get_number(&graph->steps, (uintptr_t)instance);

	if (steps)
		return steps;
	steps = ARENA_ARRAY(graph->arena, struct step_list, 1);
	dict_put_number(graph->arena, &graph->steps, (uintptr_t)instance, steps);
	for (size_t row = 0; row < graph->body->rows.count; row++)
		if (meanings[row].owner == instance && !meanings[row].is_entry)
			add_steps_to(graph, row, steps);
	return steps;
}

/* 0 for the start of the call, and for code outside it. */
static uint32_t line_of(const struct graph *graph, size_t row)
{
	return row < FROM_OUTSIDE ? graph->body->rows.items[row].place.line : 0;
}

/* A line that has markers, and the column of its first. The line is 0 if there is none. */
struct statement {
	uint32_t line, column;
};

struct neighbourhood {
	struct statement before, own, after;
};

static void keep_leftmost(struct statement *it, struct source_place place)
{
	if (it->line != place.line || place.column < it->column)
		*it = (struct statement){ place.line, place.column };
}

static struct neighbourhood find_neighbours(const struct graph *graph,
					    const struct step_list *steps, uint32_t line)
{
	struct neighbourhood near = { 0 };

	vec_each(step, steps) {
		const struct source_place place = graph->body->rows.items[step->to].place;

		if (place.line == line)
			keep_leftmost(&near.own, place);
		else if (place.line < line && place.line >= near.before.line)
			keep_leftmost(&near.before, place);
		else if (place.line > line && (!near.after.line || place.line <= near.after.line))
			keep_leftmost(&near.after, place);
	}
	return near;
}

/* Whether control goes to the line `target` from some line from `first` to `last`. */
static bool is_reached_from(const struct graph *graph, const struct step_list *steps,
			    uint32_t target, uint32_t first, uint32_t last)
{
	vec_each(step, steps)
		if (line_of(graph, step->to) == target && line_of(graph, step->from) >= first &&
		    line_of(graph, step->from) <= last)
			return true;
	return false;
}

static bool leads_to(const struct graph *graph, const struct step_list *steps, size_t row,
		     uint32_t line)
{
	vec_each(step, steps)
		if (step->from == row && line_of(graph, step->to) == line)
			return true;
	return false;
}

/*
 * Whether control can go from the previous statement to a later one without passing the line. That
 * counts if the previous statement is in the same block, or if it is a test and one copy of it
 * never leads to the line.
 */
static bool is_skipped_after_previous(const struct graph *graph, const struct step_list *steps,
				      const struct neighbourhood *near)
{
	vec_each(step, steps) {
		const uint32_t to = line_of(graph, step->to);

		/* A later statement on that line may be a `goto` or the like. */
		if (line_of(graph, step->from) == near->before.line && to != near->before.line &&
		    to != near->own.line &&
		    graph->body->rows.items[step->from].place.column == near->before.column &&
		    (near->before.column == near->own.column ||
		     !leads_to(graph, steps, step->from, near->own.line)))
			return true;
	}
	return false;
}

/*
 * Whether the block that the line opens can be entered both through the line and without passing
 * it.
 */
static bool is_skipped_before_block(const struct graph *graph, const struct step_list *steps,
				    const struct neighbourhood *near)
{
	const uint32_t line = near->own.line, next = near->after.line;

	return near->own.column < near->after.column &&
	       is_reached_from(graph, steps, next, line, line) &&
	       (is_reached_from(graph, steps, next, 0, line - 1) ||
		is_reached_from(graph, steps, next, next + 1, UINT32_MAX));
}

/* Whether a jump table leads to the line. */
static bool is_case(const struct graph *graph, const struct step_list *steps, uint32_t line)
{
	vec_each(step, steps) {
		if (line_of(graph, step->to) != line)
			continue;
		vec_each(source, &graph_node_at(graph, graph->body->rows.items[step->to].at.address)
					  ->sources)
			if ((*source)->it.flow == FLOW_JUMP && !(*source)->it.target)
				return true;
	}
	return false;
}

const char *doubt_about_line_order(struct graph *graph, struct line_copy line)
{
	const struct step_list *steps = list_steps(graph, line.instance);
	const struct neighbourhood near = find_neighbours(graph, steps, line.line);
	const uint32_t before = near.before.line;
	const bool follows_previous =
		before && is_reached_from(graph, steps, line.line, before, before);

	/* A line in an exception handler appears in no step, so there is nothing to check. */
	if (!near.own.line)
		return NULL;
	if (!is_reached_from(graph, steps, line.line, 0, line.line - 1))
		return "the compiler has dropped its first execution, as of a loop's first test";
	if ((follows_previous && is_skipped_after_previous(graph, steps, &near)) ||
	    is_skipped_before_block(graph, steps, &near))
		return "some path through the code skips it";
	if (follows_previous && near.before.column <= near.own.column &&
	    is_reached_from(graph, steps, line.line, 0, before - 1) &&
	    !is_case(graph, steps, line.line))
		return "some path through the code reaches it without the statement before it";
	return NULL;
}

const char *doubt_about_call_order(struct graph *graph, const struct instance *call)
{
	bool has_entry = false, has_side_entry = false;

	vec_each(step, list_steps(graph, call)) {
		has_entry |= step->from == FROM_ENTRY;
		has_side_entry |= step->from == FROM_OUTSIDE;
	}
	return has_entry && has_side_entry ? "some path through the code enters it past its start"
					   : NULL;
}
