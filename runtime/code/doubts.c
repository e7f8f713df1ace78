/*
 * An optimiser keeps a call or a store on the path where the source has it, so a line with either
 * is trusted more. A pure computation may be moved earlier or later, shared, or dropped if its
 * result is known.
 */
#include "runtime/code/doubts.h"

#define VECTORISED "it is in a vectorised loop, where one pass does the work of several executions"
#define SCATTERED "the compiler has copied or moved its code"

/* What the instructions of a line or call do, and where it starts. */
struct survey {
	bool has_effect; /* a call, or a store outside the stack */
	bool has_work, has_several_blocks;
	bool closes_loop, closes_loop_without_call;

	/* Each of these is set if it holds for any of the starts. */
	bool is_vectorised, is_ambiguous, is_repeat, has_bypass;
	bool starts_in_mid_statement;
	bool starts_without_code; /* none of its instructions is in the start's basic block */
	bool starts_at_bare_join; /* likewise, and several paths meet at the start */
};

static const struct graph_node *start_of_block(const struct graph_node *node)
{
	while (graph_sole_predecessor(node))
		node--;
	return node;
}

static bool has_effect(const struct graph *graph, const struct graph_node *node)
{
	const struct machine_code code = text_between(graph->text, node->it.address, node->it.end);

	if (node->it.flow == FLOW_NEXT)
		return !node->it.is_move && instruction_writes_memory(&code, node->it.address);
	return node->it.flow == FLOW_CALL || (node->it.flow == FLOW_JUMP && !node->targets.count);
}

static bool has_call(const struct graph *graph, const struct graph_loop *loop)
{
	const struct graph_node *node;

	for (size_t i = 0; (node = graph_loop_member(graph, loop, i)); i++)
		if (node->it.flow == FLOW_CALL)
			return true;
	return false;
}

static void survey_instruction(const struct graph *graph, const struct graph_node *node,
			       struct survey *survey)
{
	survey->has_effect = survey->has_effect || has_effect(graph, node);
	survey->has_work |= !node->it.is_move && node->it.flow != FLOW_JUMP;
	vec_each(target, &node->targets) {
		const struct graph_loop *loop = graph_loop_of_edge(node, *target);

		survey->closes_loop |= loop != NULL;
		survey->closes_loop_without_call |= loop && !has_call(graph, loop);
	}
}

static void survey_start(const struct graph *graph, const struct start *start,
			 const struct dict *blocks, struct survey *survey)
{
	const struct graph_node *node = start->node;
	const bool lacks_code = !dict_get_number(blocks, start_of_block(node)->index);

	survey->is_vectorised |= start->is_vectorised;
	survey->is_ambiguous |= start->is_ambiguous;
	survey->is_repeat |= start->is_repeat;
	survey->has_bypass |= start->point.bypasses.count > 0;
	survey->starts_in_mid_statement |=
		node->row_count &&
		!graph->body->rows.items[node->first_row + node->row_count - 1].is_statement;
	survey->starts_without_code |= lacks_code;
	survey->starts_at_bare_join |= lacks_code && node->sources.count > 1;
}

static struct survey survey_code(const struct graph *graph, const struct instance *instance,
				 const struct line_copy *line, const struct start_list *starts)
{
	struct arena scratch = { 0 };
	struct dict blocks = { 0 };
	struct survey survey = { 0 };
	size_t block = 0;

	vec_each(node, &graph->nodes) {
		if (!graph_sole_predecessor(node))
			block = node->index;
		if (!node->arrival || !node_is_part_of(node, instance, line))
			continue;
		dict_put_number(&scratch, &blocks, block, node);
		survey_instruction(graph, node, &survey);
	}
	survey.has_several_blocks = blocks.entries.count > 1;
	vec_each(start, starts)
		survey_start(graph, start, &blocks, &survey);
	arena_free(&scratch);
	return survey;
}

static const char *doubt_marked_line(struct graph *graph, struct line_copy line,
				     const struct survey *it, size_t start_count)
{
	if (it->starts_at_bare_join && (it->has_bypass || line.instance->caller))
		return "it has no code of its own where paths meet, so it could be on any of them";
	if ((start_count > 1 && it->starts_without_code) || (start_count > 2 && !it->has_effect))
		return SCATTERED;
	return doubt_about_line_order(graph, line);
}

static const char *doubt_unmarked_line(struct line_copy line, const struct survey *it,
				       size_t start_count)
{
	const struct source_function *function = line.instance->function;

	/*
	 * The `for` or `while` line of a loop should have two starts: one before the loop, and one
	 * at the end of each iteration.
	 */
	if (it->is_repeat && it->closes_loop)
		return start_count != 2 || it->closes_loop_without_call
			       ? "the compiler may have unrolled its loop, or dropped a test"
			       : NULL;
	if (!it->has_effect &&
	    (start_count > 1 || it->is_repeat || it->starts_in_mid_statement ||
	     it->has_several_blocks || function->hosts.count + function->bodies.count > 1))
		return SCATTERED;
	return NULL;
}

static bool calls_memory_function(const struct graph *graph, struct line_copy line)
{
	vec_each(node, &graph->nodes)
		if (node->instance == line.instance && node->it.target &&
		    node->it.flow != FLOW_BRANCH && node_is_part_of(node, line.instance, &line) &&
		    text_fills_or_copies(graph->text, node->it.target))
			return true;
	return false;
}

static bool has_branch(const struct graph *graph, struct line_copy line)
{
	vec_each(node, &graph->nodes)
		if (node->it.flow == FLOW_BRANCH && node_is_part_of(node, line.instance, &line))
			return true;
	return false;
}

static bool has_marker(const struct graph *graph, struct line_copy line)
{
	vec_each(row, &graph->body->rows)
		if (row->is_statement && row->place.line == line.line &&
		    same_source_file(row->place.path, line.path))
			return true;
	return false;
}

/*
 * Whether `body` may be the body of a loop that the compiler replaced with a call of memset() or
 * the like. gcc then drops its statement marker. Without markers, it looks the same as such a call
 * under an `if`.
 */
static bool may_be_replaced_loop(const struct graph *graph, struct line_copy body)
{
	const struct line_copy head = { body.instance, body.path, body.line - 1 };

	return calls_memory_function(graph, body) &&
	       (graph->body->unit->marks_statements ? !has_marker(graph, body)
						    : has_branch(graph, head));
}

static bool is_optimised(const struct graph *graph)
{
	return graph->body->is_optimised || graph->body->unit->marks_statements;
}

const char *doubt_about_line(struct graph *graph, struct line_copy line,
			     const struct start_list *starts)
{
	if (!is_optimised(graph) || !starts->count)
		return NULL;
	if (line_is_opening(line))
		return line.instance->caller ? doubt_about_call(graph, line.instance, starts)
					     : NULL;

	const struct survey it = survey_code(graph, line.instance, &line, starts);

	if (it.is_vectorised)
		return VECTORISED;
	if (it.is_ambiguous)
		return SCATTERED;
	if (may_be_replaced_loop(graph, line) ||
	    may_be_replaced_loop(graph,
				 (struct line_copy){ line.instance, line.path, line.line + 1 }))
		return "it may be part of a loop that the compiler has replaced with a call";
	return graph->body->unit->marks_statements
		       ? doubt_marked_line(graph, line, &it, starts->count)
		       : doubt_unmarked_line(line, &it, starts->count);
}

const char *doubt_about_call(struct graph *graph, const struct instance *call,
			     const struct start_list *starts)
{
	if (!is_optimised(graph) || !starts->count)
		return NULL;

	const struct survey it = survey_code(graph, call, NULL, starts);

	if (it.is_vectorised)
		return VECTORISED;
	if (it.is_ambiguous || (starts->count > 1 && !it.has_effect))
		return SCATTERED;
	if (graph->body->unit->marks_statements)
		return doubt_about_call_order(graph, call);
	/* Go marks each inlined call with an instruction. */
	return !graph->is_in_go && !it.has_effect && (!it.has_work || it.starts_in_mid_statement)
		       ? SCATTERED
		       : NULL;
}
