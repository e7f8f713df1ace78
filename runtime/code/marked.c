/* Finds the starts of lines and inlined calls from gcc's statement markers; see markers.h. */
#include <string.h>

#include "runtime/code/markers.h"
#include "runtime/code/starts.h"

void marked_visit_lines(struct graph *graph, line_visitor *visit, void *context)
{
	const struct row_meaning *meanings = markers_find_meanings(graph);

	for (size_t i = 0; i < graph->body->rows.count; i++)
		if (meanings[i].owner)
			visit(context, meanings[i].owner, graph->body->rows.items[i].place);
}

struct search {
	struct graph *graph;
	const struct instance *instance;
	const struct line_copy *line;
	bool is_single; /* each matching marker starts a new execution */
	/* gcc dropped the marker of the call's entry, so the call starts at its first statement. */
	bool lacks_entry;
	uint8_t *after; /* by node: an enum progress */
};

static bool is_wanted(const struct search *s, size_t row)
{
	const struct row_meaning *it = &s->graph->meanings[row];

	if (s->lacks_entry)
		return instance_is_within(it->owner, s->instance);
	return it->owner == s->instance && it->is_entry == !s->line &&
	       (!s->line ||
		(s->graph->body->rows.items[row].place.line == s->line->line &&
		 same_source_file(s->graph->body->rows.items[row].place.path, s->line->path)));
}

/*
 * Whether an execution is under way just before row `end` of `node`, when control comes from
 * `source`, which may be NULL. PROGRESS_UNKNOWN if that path skips the row. An execution lasts
 * until a marker that belongs neither to it nor to a call that it makes.
 */
static unsigned progress_at(const struct search *s, const struct graph_node *source,
			    const struct graph_node *node, size_t end)
{
	const size_t first =
		node->first_row + (source ? markers_count_skipped(s->graph, source, node) : 0);
	unsigned progress = source ? s->after[source->index] : PROGRESS_OUTSIDE;

	for (size_t i = first; i < end; i++) {
		const struct instance *owner = s->graph->meanings[i].owner;

		if (is_wanted(s, i) && !s->is_single)
			progress = PROGRESS_INSIDE;
		else if (owner && (owner == s->instance || !instance_is_within(owner, s->instance)))
			progress = PROGRESS_OUTSIDE;
	}
	return end < first ? PROGRESS_UNKNOWN : progress;
}

static bool has_no_known_source(const struct graph *graph, const struct graph_node *node)
{
	return node == graph->entry || !node->sources.count;
}

static void follow_progress(struct search *s)
{
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		vec_each(item, &s->graph->order) {
			const struct graph_node *node = *item;
			const size_t end = node->first_row + node->row_count;
			unsigned progress = s->after[node->index];

			if (has_no_known_source(s->graph, node))
				progress |= progress_at(s, NULL, node, end);
			vec_each(source, &node->sources)
				progress |= progress_at(s, *source, node, end);
			has_changed |= progress != s->after[node->index];
			s->after[node->index] = (uint8_t)progress;
		}
	}
}

/*
 * The instance whose variables are visible at `node`. If gcc split the function, that is the part
 * that contains `node`.
 */
static const struct instance *part_at(const struct search *s, const struct graph_node *node)
{
	for (const struct instance *it = node->instance; it && s->line; it = it->caller)
		if (it->is_continuation && it->caller == s->instance)
			return it;
	return s->instance;
}

static void try_row(const struct search *s, size_t row, struct start_list *starts)
{
	const struct code_position at = s->graph->body->rows.items[row].at;
	const struct graph_node *node = graph_node_at(s->graph, at.address);
	struct graph_nodes bypasses = { 0 };
	bool fires = has_no_known_source(s->graph, node) &&
		     progress_at(s, NULL, node, row) & PROGRESS_OUTSIDE;

	vec_each(source, &node->sources) {
		if (progress_at(s, *source, node, row) & PROGRESS_OUTSIDE)
			fires = true;
		else
			vec_push(s->graph->arena, &bypasses, *source);
	}
	if (fires)
		starts_add(s->graph, starts, part_at(s, node), node, at.view, &bypasses);
}

struct row_list {
	VEC_FIELDS(size_t);
};

static struct row_list list_wanted(const struct search *s)
{
	struct row_list rows = { 0 };

	for (size_t i = 0; i < s->graph->body->rows.count; i++)
		if (is_wanted(s, i))
			vec_push(s->graph->arena, &rows, i);
	return rows;
}

struct start_list marked_find_starts(struct graph *graph, const struct instance *instance,
				     const struct line_copy *line)
{
	struct search s = { graph, instance, line,
			    .after = arena_alloc(graph->arena, graph->nodes.count) };
	struct start_list starts = { 0 };

	markers_find_meanings(graph);

	struct row_list rows = list_wanted(&s);

	s.lacks_entry = !line && !rows.count;
	if (s.lacks_entry)
		rows = list_wanted(&s);
	s.is_single = !s.lacks_entry && (!line || rows.count == 1);
	if (s.is_single)
		memset(s.after, PROGRESS_OUTSIDE, graph->nodes.count);
	else
		follow_progress(&s);
	vec_each(row, &rows)
		try_row(&s, *row, &starts);
	return starts;
}
