/*
 * Finds the starts of lines and inlined calls where DWARF says only which instructions belong to
 * them, as with clang, rustc, Go and unoptimised code. This file calls those instructions members.
 * An execution starts at the first member that control reaches. It lasts, whatever else runs in
 * between, until an enclosing loop starts its next iteration, or the members start to repeat, as in
 * an unrolled loop.
 */
#include <string.h>

#include "lang/base/bits.h"
#include "runtime/code/starts.h"

struct node_facts {
	bool is_member;
	bool restarts; /* a new execution starts here, even if one is under way */
	bool is_in_own_loop, is_in_unrolled_loop;
	uint8_t after;	/* enum progress */
	unsigned depth; /* the number of enclosing loops that hold it */
	const struct graph_node *counted_head;
};

enum loop_role {
	LOOP_UNRELATED, /* the loop has no members, or only members */
	LOOP_ENCLOSING, /* each iteration is a new execution */
	LOOP_HEADED,	/* the line is the loop's `for` or `while`, and runs again at the latch */
};

struct search {
	struct graph *graph;
	const struct instance *instance;
	const struct line_copy *line;
	struct node_facts *facts; /* by node */
	enum loop_role *roles;	  /* by loop */
	/*
	 * Some member is reachable from the entry. If so, members in exception handlers never start
	 * an execution.
	 */
	bool is_reached;
	bool heads_loop;
};

static struct node_facts *facts_of(const struct search *s, const struct graph_node *node)
{
	return &s->facts[node->index];
}

void unmarked_visit_lines(struct graph *graph, line_visitor *visit, void *context)
{
	vec_each(node, &graph->nodes)
		if (node->arrival && !node->it.is_padding &&
		    (node->row_count || !node->index || node[-1].instance != node->instance))
			visit(context, node->instance, node->place);
	vec_each(instance, &graph->body->instances)
		if ((*instance)->caller && (*instance)->ranges.count)
			visit(context, (*instance)->caller, (*instance)->called);
}

/* Loops */

/*
 * Whether the instruction belongs to other source code. An optimiser gives the moves and jumps that
 * it adds the nearest line, so those do not count.
 */
static bool is_foreign(const struct search *s, const struct graph_loop *loop,
		       const struct graph_node *node)
{
	const bool is_glue = node->it.is_move || node->it.flow == FLOW_JUMP;

	return !facts_of(s, node)->is_member && node->place.line && !node->it.is_padding &&
	       (!s->graph->body->is_optimised || !is_glue || node == loop->latch);
}

static enum loop_role find_role(const struct search *s, const struct graph_loop *loop)
{
	bool has_member = false, has_foreign = false;
	bool is_first_line = s->line && facts_of(s, loop->latch)->is_member;

	vec_each(item, graph_loop_members(s->graph, loop)) {
		const struct graph_node *node = *item;

		has_member |= facts_of(s, node)->is_member;
		if (!is_foreign(s, loop, node))
			continue;
		has_foreign = true;
		is_first_line = is_first_line &&
				(node->instance != s->instance || node->place.line > s->line->line);
	}
	if (has_member && !has_foreign)
		vec_each(node, graph_loop_members(s->graph, loop))
			facts_of(s, *node)->is_in_own_loop = true;
	return !has_member || !has_foreign ? LOOP_UNRELATED
	       : is_first_line		   ? LOOP_HEADED
					   : LOOP_ENCLOSING;
}

/* Starts a new execution at the members that end the loop's iteration. */
static void restart_before_latch(const struct search *s, const struct graph_loop *loop)
{
	const struct graph_node *first = loop->latch;

	for (const struct graph_node *previous;
	     (previous = graph_sole_predecessor(first)) && facts_of(s, previous)->is_member;)
		first = previous;
	facts_of(s, first)->restarts = true;
}

static void examine_loops(struct search *s)
{
	vec_each(item, &s->graph->loops) {
		const struct graph_loop *loop = *item;
		const enum loop_role role = s->roles[loop->index] = find_role(s, loop);

		if (role == LOOP_HEADED) {
			s->heads_loop = true;
			restart_before_latch(s, loop);
		}
		vec_each(node, graph_loop_members(s->graph, loop)) {
			struct node_facts *facts = facts_of(s, *node);

			if (role == LOOP_ENCLOSING && facts->counted_head != loop->head) {
				facts->depth++;
				facts->counted_head = loop->head;
			}
		}
	}
}

/* Progress */

/* Whether an execution is under way when control goes from `source` to `node`. */
static unsigned progress_on_edge(const struct search *s, const struct graph_node *source,
				 const struct graph_node *node)
{
	const struct graph_loop *closed = graph_loop_of_edge(source, node);
	unsigned progress = facts_of(s, source)->after;

	if (!progress || facts_of(s, node)->restarts)
		return progress ? PROGRESS_OUTSIDE : PROGRESS_UNKNOWN;
	if (closed)
		return s->roles[closed->index] == LOOP_ENCLOSING ? PROGRESS_OUTSIDE : progress;
	/*
	 * An optimiser may peel a loop's first iteration, and spread its counter updates through
	 * the body. So in optimised code, the loop's role decides whether an execution is under way
	 * at its head.
	 */
	for (size_t i = 0; i < node->loops.count && s->graph->body->is_optimised; i++) {
		const enum loop_role role = s->roles[node->loops.items[i]->index];

		if (role == LOOP_HEADED)
			return PROGRESS_INSIDE;
		if (role == LOOP_ENCLOSING)
			progress = PROGRESS_OUTSIDE;
	}
	return progress;
}

static bool is_entered_directly(const struct search *s, const struct graph_node *node)
{
	return node == s->graph->entry || (!node->sources.count && !s->is_reached);
}

static unsigned progress_before(const struct search *s, const struct graph_node *node)
{
	unsigned progress = is_entered_directly(s, node) ? PROGRESS_OUTSIDE : PROGRESS_UNKNOWN;

	vec_each(source, &node->sources)
		progress |= progress_on_edge(s, *source, node);
	return progress;
}

static void follow_progress(const struct search *s)
{
	vec_each(node, &s->graph->nodes)
		facts_of(s, node)->after = PROGRESS_UNKNOWN;
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		vec_each(node, &s->graph->order) {
			struct node_facts *facts = facts_of(s, *node);
			const unsigned before = progress_before(s, *node);
			const unsigned after =
				before && facts->is_member ? PROGRESS_INSIDE : before;

			has_changed |= after != facts->after;
			facts->after = (uint8_t)after;
		}
	}
}

static bool fires_at(const struct search *s, const struct graph_node *node)
{
	return facts_of(s, node)->is_member && progress_before(s, node) & PROGRESS_OUTSIDE;
}

/* Copies */

/*
 * How strongly two similar instructions suggest duplicated code, rather than two steps of one
 * statement.
 */
enum weight { WEIGHT_NONE, WEIGHT_ARITHMETIC, WEIGHT_GLOBAL, WEIGHT_CALL };

/*
 * A group of instructions of the probed line or inlined call that do the same thing, ignoring the
 * registers and constants that differ between copies of the code.
 */
struct action {
	uint64_t key;
	const struct graph_node *last;
	size_t count;
};

/* The member instructions in one basic block, and their most telling actions (see enum weight). */
struct stretch {
	struct graph_nodes members;
	enum weight weight;
	VEC(struct action) actions;
	/*
	 * A hash of the set of actions; 0 if they are too ordinary to identify a copy of the code.
	 */
	uint64_t signature;
	bool fires;
};

struct stretch_list {
	VEC_FIELDS(struct stretch);
};

static enum weight weight_of(const struct machine_instruction *it)
{
	if (it->flow != FLOW_NEXT)
		return it->flow == FLOW_CALL ? WEIGHT_CALL : WEIGHT_NONE;
	return it->writes_global ? WEIGHT_GLOBAL : it->is_move ? WEIGHT_NONE : WEIGHT_ARITHMETIC;
}

static uint64_t key_of(const struct graph_node *node)
{
	const struct machine_instruction *it = &node->it;
	const uint64_t parts[] = { node->place.line, node->place.column, (uintptr_t)node->instance,
				   it->writes_global ? 0 : it->operation,
				   it->writes_global ? it->reference : it->target };
	uint64_t key = 0;

	for (size_t i = 0; i < COUNT_OF(parts); i++)
		key = (key ^ key >> 29 ^ parts[i]) * UINT64_C(0x9e3779b97f4a7c15);
	return key;
}

static void note_action(struct arena *arena, struct stretch *stretch, const struct graph_node *node)
{
	const uint64_t key = key_of(node);

	vec_each(action, &stretch->actions) {
		if (action->key == key) {
			action->last = node;
			action->count++;
			return;
		}
	}
	vec_push(arena, &stretch->actions, { key, node, 1 });
}

static void summarise(struct arena *arena, struct stretch *stretch)
{
	bool is_telling = false;

	vec_each(node, &stretch->members)
		if (weight_of(&(*node)->it) > stretch->weight)
			stretch->weight = weight_of(&(*node)->it);
	vec_each(item, &stretch->members) {
		const struct graph_node *node = *item;

		is_telling |= node->it.is_indexed && node->it.flow == FLOW_NEXT;
		if (!stretch->weight || weight_of(&node->it) != stretch->weight)
			continue;
		note_action(arena, stretch, node);
		/*
		 * A macro or a `switch` may repeat an operation without being a copy, but then
		 * gives every repeat the same column.
		 */
		is_telling |= stretch->weight > WEIGHT_ARITHMETIC ||
			      node->place.column != stretch->actions.items[0].last->place.column;
	}
	vec_each(action, &stretch->actions)
		stretch->signature += is_telling ? action->key : 0;
}

static struct stretch_list list_stretches(const struct search *s)
{
	struct arena *arena = s->graph->arena;
	struct stretch_list stretches = { 0 };
	bool is_open = false;

	vec_each(node, &s->graph->nodes) {
		is_open = is_open && graph_sole_predecessor(node);
		if (!facts_of(s, node)->is_member)
			continue;
		if (!is_open)
			vec_push(arena, &stretches, { .weight = WEIGHT_NONE });
		is_open = true;
		vec_push(arena, &vec_last(&stretches).members, node);
	}
	vec_each(stretch, &stretches)
		summarise(arena, stretch);
	return stretches;
}

/*
 * Whether the stretch merely prepares values on one path, for member instructions that come after
 * that path has joined others.
 */
static bool is_preparation(const struct search *s, const struct stretch *stretch)
{
	const struct graph_node *last = vec_last(&stretch->members);

	if (stretch->weight > WEIGHT_ARITHMETIC || !s->line)
		return false;
	while (graph_sole_successor(last) && last->it.flow != FLOW_CALL)
		last = graph_sole_successor(last);

	const struct graph_node *join = last->targets.count == 1 ? last->targets.items[0] : NULL;

	if (!join || join->sources.count < 2 || join->loops.count)
		return false;
	while (join && !facts_of(s, join)->is_member && join->it.flow != FLOW_CALL)
		join = graph_sole_successor(join);
	return join && facts_of(s, join)->is_member;
}

/*
 * Go may attribute a loop's register reloads to the line that uses the variables after the loop,
 * and even mark them as a statement. So moves are ignored if they are nested in more loops than any
 * of the line's real work.
 */
static void drop_reloads(const struct search *s, const struct stretch_list *stretches)
{
	bool has_work = false;
	unsigned deepest = 0;

	vec_each(stretch, stretches) {
		if (stretch->weight) {
			has_work = true;
			deepest = (unsigned)max_u64(deepest,
						    facts_of(s, stretch->members.items[0])->depth);
		}
	}
	vec_each(stretch, stretches)
		vec_each(node, &stretch->members)
			if (has_work && facts_of(s, *node)->depth > deepest)
				facts_of(s, *node)->is_member = false;
}

/*
 * Ignores jumps that only end a block. Such a jump has the line of the closing brace. In `} else if
 * (test)`, that is also the line of a test that the jump skips.
 */
static void drop_closing_jumps(const struct search *s)
{
	const struct graph_node *work = NULL;
	bool has_test = false;

	vec_each(node, &s->graph->nodes) {
		if (!facts_of(s, node)->is_member || node->it.flow == FLOW_JUMP)
			continue;
		work = work ? work : node;
		has_test |= node->it.flow == FLOW_BRANCH;
	}
	for (size_t i = 0; has_test && i < work->index; i++) {
		const struct graph_node *node = &s->graph->nodes.items[i];
		const struct graph_node *target =
			node->targets.count ? node->targets.items[0] : NULL;

		/* A `while` may start with a jump to its own test. */
		if (target && (target < work || !facts_of(s, target)->is_member))
			facts_of(s, node)->is_member = false;
	}
}

/* Drops the members that the optimiser moved away from their statement, such as out of its loop. */
static void drop_strays(const struct search *s, const struct stretch_list *stretches)
{
	struct dict looped = { 0 };
	unsigned deepest = 0;

	vec_each(node, &s->graph->nodes)
		if (facts_of(s, node)->is_member)
			deepest = (unsigned)max_u64(deepest, facts_of(s, node)->depth);
	vec_each(node, &s->graph->nodes)
		if (deepest && facts_of(s, node)->is_member &&
		    facts_of(s, node)->depth == deepest && weight_of(&node->it))
			dict_put_number(s->graph->arena, &looped, key_of(node), node);
	vec_each(stretch, stretches) {
		bool is_stray = facts_of(s, stretch->members.items[0])->depth < deepest &&
				stretch->weight != WEIGHT_CALL;

		vec_each(node, &stretch->members)
			is_stray = is_stray && !dict_get_number(&looped, key_of(*node));
		is_stray |= is_preparation(s, stretch);
		vec_each(node, &stretch->members)
			facts_of(s, *node)->is_member &= !is_stray;
	}
}

/* Whether `node` has the same action as a member after `last`. Those members end the final copy. */
static bool finishes_copy(const struct stretch *stretch, const struct graph_node *last,
			  const struct graph_node *node)
{
	vec_each(other, &stretch->members)
		if (*other > last && key_of(*other) == key_of(node))
			return true;
	return false;
}

/*
 * If all of the stretch's actions repeat, it holds several copies of the code. Starts a new
 * execution after each copy but the last.
 */
static void split_copies(const struct search *s, const struct stretch *stretch)
{
	const struct action *final = stretch->actions.items;
	size_t copies = SIZE_MAX, seen = 0;
	bool is_pending = false;

	vec_each(action, &stretch->actions) {
		copies = min_u64(copies, action->count);
		if (action->last > final->last)
			final = action;
	}
	vec_each(item, &stretch->members) {
		const struct graph_node *node = *item;

		if (is_pending && !finishes_copy(stretch, final->last, node)) {
			facts_of(s, node)->restarts = true;
			is_pending = false;
		}
		if (key_of(node) == final->key && ++seen % (final->count / copies) == 0)
			is_pending = seen / (final->count / copies) < copies;
	}
}

/* Collects the loop's members and all their actions. False if some are in a loop inside it. */
static bool survey_loop(const struct search *s, const struct graph_loop *loop, struct stretch *all)
{
	vec_each(node, &loop->members) {
		const struct node_facts *facts = facts_of(s, *node);

		if (facts->is_member && (facts->is_in_own_loop || facts->is_in_unrolled_loop ||
					 facts->depth != facts_of(s, loop->head)->depth))
			return false;
		if (!facts->is_member || !weight_of(&(*node)->it))
			continue;
		vec_push(s->graph->arena, &all->members, *node);
		note_action(s->graph->arena, all, *node);
	}
	return true;
}

/*
 * If the members have several actions, and each repeats within one iteration, the loop was
 * unrolled. Starts a new execution at each repeat of the first action, even if the copies have
 * branches.
 */
static void split_unrolled_loop(const struct search *s, const struct graph_loop *loop)
{
	struct stretch all = { .weight = WEIGHT_NONE };
	size_t copies = SIZE_MAX, repeats = 0;

	if (!survey_loop(s, loop, &all) || all.actions.count < 2)
		return;

	const struct graph_node *first = all.members.items[0];

	vec_each(node, &all.members)
		if ((*node)->departure > first->departure)
			first = *node;
	vec_each(action, &all.actions) {
		copies = min_u64(copies, action->count);
		repeats = action->key == key_of(first) ? action->count : repeats;
	}
	if (copies < 2 || repeats != copies)
		return;
	vec_each(node, &loop->members)
		facts_of(s, *node)->is_in_unrolled_loop = true;
	vec_each(node, &all.members)
		facts_of(s, *node)->restarts = *node != first && key_of(*node) == key_of(first);
}

/*
 * Starts a new execution wherever the member instructions repeat the first actions of an execution.
 */
static void find_copies(const struct search *s, const struct stretch_list *stretches)
{
	struct dict starting = { 0 };

	vec_each(stretch, stretches) {
		vec_each(node, &stretch->members)
			stretch->fires |= fires_at(s, *node);
		if (stretch->fires && stretch->signature)
			dict_put_number(s->graph->arena, &starting, stretch->signature, stretch);
	}
	vec_each(stretch, stretches) {
		struct node_facts *first = facts_of(s, stretch->members.items[0]);

		if (!first->is_member || first->is_in_own_loop || first->is_in_unrolled_loop ||
		    !dict_get_number(&starting, stretch->signature))
			continue;
		first->restarts |= !stretch->fires;
		split_copies(s, stretch);
	}
}

/*
 * Handles loops that contain only members. If the line has code that leads into the loop, the loop
 * is part of the line. Otherwise the line is the whole body of a `for (;;)`, and each iteration is
 * a new execution.
 */
static void enclose_in_bare_loops(const struct search *s)
{
	vec_each(item, &s->graph->loops) {
		const struct graph_loop *loop = *item;

		if (s->roles[loop->index] == LOOP_UNRELATED &&
		    loop->latch->instance == s->instance && fires_at(s, loop->head))
			s->roles[loop->index] = LOOP_ENCLOSING;
	}
}

static void add_start(const struct search *s, const struct graph_node *node,
		      struct start_list *starts)
{
	struct graph_nodes bypasses = { 0 };

	vec_each(source, &node->sources)
		if (progress_on_edge(s, *source, node) == PROGRESS_INSIDE)
			vec_push(s->graph->arena, &bypasses, *source);

	struct start *start = starts_add(s->graph, starts, s->instance, node, 0, &bypasses);

	start->is_repeat = facts_of(s, node)->restarts;
	vec_each(source, &node->sources)
		start->is_ambiguous |=
			progress_on_edge(s, *source, node) == (PROGRESS_INSIDE | PROGRESS_OUTSIDE);
}

struct start_list unmarked_find_starts(struct graph *graph, const struct instance *instance,
				       const struct line_copy *line)
{
	struct search s = {
		graph, instance, line,
		.facts = ARENA_ARRAY(graph->arena, struct node_facts, graph->nodes.count),
		.roles = ARENA_ARRAY(graph->arena, enum loop_role, graph->loops.count)
	};
	struct start_list starts = { 0 };

	vec_each(node, &graph->nodes) {
		facts_of(&s, node)->is_member =
			node->arrival && node_is_part_of(node, instance, line);
		s.is_reached |= node->is_reached && facts_of(&s, node)->is_member;
	}
	if (line && !graph->body->is_optimised)
		drop_closing_jumps(&s);
	examine_loops(&s);
	if (graph->body->is_optimised && !s.heads_loop) {
		const struct stretch_list stretches = list_stretches(&s);

		if (graph->is_in_go)
			drop_reloads(&s, &stretches);
		drop_strays(&s, &stretches);
		vec_each(loop, &graph->loops)
			if (s.roles[(*loop)->index] == LOOP_ENCLOSING)
				split_unrolled_loop(&s, *loop);
		follow_progress(&s);
		find_copies(&s, &stretches);
	}
	follow_progress(&s);
	if (line)
		enclose_in_bare_loops(&s);
	vec_each(node, &graph->nodes)
		if (fires_at(&s, node))
			add_start(&s, node, &starts);
	return starts;
}
