#include "runtime/code/graph.h"

#include "lang/base/bits.h"
#include "runtime/symbols/elf/go.h"
#include "runtime/symbols/sorted.h"

/* How many instructions before an indirect jump are searched for the address of its table. */
enum { TABLE_DISTANCE_MAX = 12 };

struct graph_node *graph_node_at(const struct graph *graph, uint64_t address)
{
	return sorted_at(&graph->nodes, address);
}

struct graph_node *graph_sole_successor(const struct graph_node *node)
{
	struct graph_node *next = node->targets.count == 1 ? node->targets.items[0] : NULL;

	return next && next == node + 1 && next->sources.count == 1 ? next : NULL;
}

struct graph_node *graph_sole_predecessor(const struct graph_node *node)
{
	struct graph_node *previous = node->sources.count == 1 ? node->sources.items[0] : NULL;

	return previous && graph_sole_successor(previous) ? previous : NULL;
}

const struct graph_loop *graph_loop_of_edge(const struct graph_node *from,
					    const struct graph_node *to)
{
	vec_each(loop, &to->loops)
		if ((*loop)->latch == from)
			return *loop;
	return NULL;
}

bool node_is_part_of(const struct graph_node *node, const struct instance *instance,
		     const struct line_copy *line)
{
	const struct instance *holder = node->instance;
	struct source_place place = node->place;

	for (; holder && holder->depth > instance->depth; holder = holder->caller)
		if (!holder->is_continuation)
			place = holder->called;
	return holder == instance && !node->it.is_padding &&
	       (!line || (place.line == line->line && same_source_file(place.path, line->path)));
}

static bool decode_range(struct graph *graph, struct code_range range)
{
	const struct machine_code code = text_between(graph->text, range.start, range.end);
	struct machine_instruction it = { .end = range.start };

	if (graph->nodes.count && range.start < vec_last(&graph->nodes).it.end)
		return false;
	while (it.end < range.end) {
		if (!text_decode(graph->text, &code, it.end, &it))
			return false;
		/*
		 * Go marks an inlined call with the shortest no-op, which may be all the code that
		 * it has.
		 */
		if (graph->is_in_go && it.flow == FLOW_NEXT &&
		    it.end == it.address + breakpoint_code.size)
			it.is_padding = false;
		vec_push(graph->arena, &graph->nodes, { .it = it, .index = graph->nodes.count });
	}
	return true;
}

/* False if a row falls inside an instruction. */
static bool attach_rows(struct graph *graph)
{
	const struct function_body *body = graph->body;
	struct source_place place = { 0 };
	size_t row = 0;

	vec_each(node, &graph->nodes) {
		/*
		 * Go treats a `lock` prefix as an instruction, so a line table row may start just
		 * after it.
		 */
		while (graph->is_in_go && node->index && !node[-1].it.can_be_probed &&
		       row < body->rows.count &&
		       body->rows.items[row].at.address < node->it.address)
			row++;
		node->first_row = row;
		while (row < body->rows.count &&
		       body->rows.items[row].at.address == node->it.address)
			place = body->rows.items[row++].place;
		node->row_count = row - node->first_row;
		/*
		 * Go gives a line number even to spills and reloads, so trust only the rows that
		 * are marked as statements.
		 */
		if (graph->is_in_go && node->row_count && !body->rows.items[row - 1].is_statement)
			place.line = 0;
		node->place = place;
	}
	return row == body->rows.count;
}

static void attach_instances(struct graph *graph)
{
	vec_each(instance, &graph->body->instances) {
		vec_each(range, &(*instance)->ranges) {
			for (size_t i = sorted_rank(&graph->nodes, range->start - 1);
			     i < graph->nodes.count &&
			     graph->nodes.items[i].it.address < range->end;
			     i++)
				graph->nodes.items[i].instance = *instance;
		}
	}
}

static void add_edge(struct graph *graph, struct graph_node *from, struct graph_node *to)
{
	vec_each(known, &from->targets)
		if (*known == to)
			return;
	if (to)
		vec_push(graph->arena, &from->targets, to);
}

static bool falls_through(struct graph *graph, const struct graph_node *node,
			  const bool *is_jumped_to)
{
	const struct machine_instruction *it = &node->it;

	if (node == &vec_last(&graph->nodes) || node[1].it.address != it->end)
		return false;
	/* What follows a call that never returns is padding, or is reached by a jump. */
	if (it->flow == FLOW_CALL)
		return !it->target || (!is_jumped_to[node->index + 1] && !node[1].it.is_padding) ||
		       text_may_return(graph->text, it->target);
	return it->flow == FLOW_NEXT || it->flow == FLOW_BRANCH;
}

static void add_direct_edges(struct graph *graph)
{
	bool *is_jumped_to = ARENA_ARRAY(graph->arena, bool, graph->nodes.count);

	vec_each(node, &graph->nodes) {
		struct graph_node *target =
			node->it.flow == FLOW_CALL ? NULL : graph_node_at(graph, node->it.target);

		add_edge(graph, node, target);
		if (target)
			is_jumped_to[target->index] = true;
	}
	vec_each(node, &graph->nodes)
		if (falls_through(graph, node, is_jumped_to))
			add_edge(graph, node, node + 1);
}

/*
 * A jump table's length is not recorded. It is taken to end at the next table, or at an entry that
 * points outside this function.
 */
static void add_cases(struct graph *graph, struct graph_node *jump, uint64_t table,
		      const struct dict *references, unsigned size, uint64_t base)
{
	const struct bytes entries = elf_file_bytes(graph->text->file, table);

	for (uint64_t at = 0;
	     at + size <= entries.size && !(at && dict_get_number(references, table + at));
	     at += size) {
		const int64_t entry =
			extend_bits((int64_t)bytes_number(entries, at, size), 8 * size, true);
		struct graph_node *target = graph_node_at(graph, base + (uint64_t)entry);

		if (!target || target == graph->entry)
			return;
		add_edge(graph, jump, target);
	}
}

static void add_table(struct graph *graph, struct graph_node *jump, uint64_t table,
		      const struct dict *references)
{
	add_cases(graph, jump, table, references, elf_file_word(graph->text->file), 0);
	if (!jump->targets.count)
		add_cases(graph, jump, table, references, 4, table);
}

/* Adds the cases of a jump table whose form can be read from the code before the jump. */
static void add_described_cases(struct graph *graph, struct graph_node *jump,
				const struct dict *references)
{
	const struct machine_code function = text_extent(graph->text, jump->it.address);
	struct jump_table table;
	uint64_t address;

	if (!instruction_jump_table(&function, jump->it.address, &table))
		return;
	for (uint64_t i = 0; (address = text_case(graph->text, &table, i)); i++) {
		struct graph_node *target = graph_node_at(graph, address);
		const bool is_case = target && target != graph->entry;

		if (!table.count &&
		    (!is_case ||
		     (i && dict_get_number(references, table.address + i * table.entry_bytes))))
			return;
		if (is_case)
			add_edge(graph, jump, target);
	}
}

static bool is_indirect_jump(const struct graph_node *node)
{
	return node->it.flow == FLOW_JUMP && !node->it.target;
}

static void add_switch_edges(struct graph *graph)
{
	struct dict references = { 0 };
	bool has_switch = false;

	vec_each(node, &graph->nodes)
		has_switch |= is_indirect_jump(node);
	vec_each(node, &graph->nodes)
		if (has_switch && node->it.reference)
			dict_put_number(graph->arena, &references, node->it.reference, node);
	vec_each(node, &graph->nodes) {
		if (!is_indirect_jump(node))
			continue;
		add_described_cases(graph, node, &references);
		for (size_t back = 0;
		     back <= min_u64(node->index, TABLE_DISTANCE_MAX) && !node->targets.count;
		     back++)
			if ((node - back)->it.reference)
				add_table(graph, node, (node - back)->it.reference, &references);
		/*
		 * The table's address may have been put in a register long before, ahead of a loop.
		 */
		for (size_t i = node->index;
		     i-- > 0 && !node->targets.count && node[-1].it.is_addition;)
			if (graph->nodes.items[i].it.reference &&
			    graph->nodes.items[i].it.registers & node[-1].it.registers)
				add_table(graph, node, graph->nodes.items[i].it.reference,
					  &references);
	}
}

/* Searches depth first. Appends each node to `order` as it is left, and records back edges. */
static void search_from(struct graph *graph, struct graph_node *root, size_t *clock)
{
	struct visit {
		struct graph_node *node;
		size_t next_target;
	};
	VEC(struct visit) path = { 0 };

	root->arrival = ++*clock;
	vec_push(graph->arena, &path, { root, 0 });
	while (path.count) {
		struct graph_node *node = vec_last(&path).node;

		node->is_reached = root == graph->entry;
		if (vec_last(&path).next_target == node->targets.count) {
			node->departure = ++*clock;
			vec_push(graph->arena, &graph->order, node);
			path.count--;
			continue;
		}

		struct graph_node *target = node->targets.items[vec_last(&path).next_target++];

		vec_push(graph->arena, &target->sources, node);
		if (!target->arrival) {
			target->arrival = ++*clock;
			vec_push(graph->arena, &path, { target, 0 });
		} else if (!target->departure) {
			struct graph_loop *loop =
				ARENA_NEW(graph->arena, struct graph_loop, .head = target,
					  .latch = node, .index = graph->loops.count);

			vec_push(graph->arena, &graph->loops, loop);
			vec_push(graph->arena, &target->loops, loop);
		}
	}
}

static void order_nodes(struct graph *graph)
{
	size_t clock = 0;

	search_from(graph, graph->entry, &clock);
	vec_each(node, &graph->nodes)
		if (!node->arrival && !node->it.is_padding)
			search_from(graph, node, &clock);
	for (size_t i = 0, j = graph->order.count - 1; i < j; i++, j--) {
		struct graph_node *first = graph->order.items[i];

		graph->order.items[i] = graph->order.items[j];
		graph->order.items[j] = first;
	}
}

/* Searches backwards from the latch, until `wanted` nodes of the loop are known, or all are. */
static void find_members(const struct graph *graph, struct graph_loop *loop, size_t wanted)
{
	const struct graph_node *head = loop->head;
	const struct graph_loop **marks = graph->marks;

	if (!loop->members.count) {
		vec_push(graph->arena, &loop->members, loop->head);
		if (loop->latch != head)
			vec_push(graph->arena, &loop->members, loop->latch);
		loop->searched = 1;
	}
	vec_each(member, &loop->members)
		marks[(*member)->index] = loop;
	while (loop->searched < loop->members.count && loop->members.count < wanted) {
		const struct graph_node *node = loop->members.items[loop->searched++];

		vec_each(source, &node->sources) {
			if (marks[(*source)->index] == loop || (*source)->arrival < head->arrival ||
			    (*source)->departure > head->departure)
				continue;
			marks[(*source)->index] = loop;
			vec_push(graph->arena, &loop->members, *source);
		}
	}
}

const struct graph_node *graph_loop_member(const struct graph *graph, const struct graph_loop *loop,
					   size_t index)
{
	if (index >= loop->members.count &&
	    (!loop->searched || loop->searched < loop->members.count))
		find_members(graph, graph->loops.items[loop->index], 2 * (index + 1));
	return index < loop->members.count ? loop->members.items[index] : NULL;
}

const struct graph_nodes *graph_loop_members(const struct graph *graph,
					     const struct graph_loop *loop)
{
	graph_loop_member(graph, loop, graph->nodes.count);
	return &loop->members;
}

struct graph *graph_build(struct arena *arena, struct text *text, const struct function_body *body)
{
	struct graph *graph =
		ARENA_NEW(arena, struct graph, .arena = arena, .text = text, .body = body,
			  .is_in_go = go_holds_function(text->file, body->entry));
	struct range_list ranges = { 0 };
	bool is_code = true;

	vec_each(range, &body->instances.items[0]->ranges)
		vec_push(arena, &ranges, *range);
	vec_sort(&ranges, compare_starts);
	vec_each(range, &ranges)
		is_code = is_code && decode_range(graph, *range);
	graph->entry = graph_node_at(graph, body->entry);
	if (!is_code || !graph->entry || !attach_rows(graph)) {
		graph->obstacle =
			"the code of the function that holds it does not agree with its debug information";
		return graph;
	}
	attach_instances(graph);
	add_direct_edges(graph);
	add_switch_edges(graph);
	order_nodes(graph);
	graph->marks = ARENA_ARRAY(arena, const struct graph_loop *, graph->nodes.count);
	return graph;
}
