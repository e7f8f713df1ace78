/* Divides a script's clauses among programs, and runs the compiler's passes on each. */
#include "compiler/compile.h"

#include <stdlib.h>

#include "compiler/bpf/emit.h"
#include "compiler/lower/lower.h"

enum {
	/* About how many syntax tree nodes fit one BPF program. A program too large is halved. */
	PROGRAM_NODES = 4000,
	/* Each program has its own copy of the stack walk, so those that use it are made larger. */
	PROGRAM_NODES_WITH_SUBROUTINES = 12000,
	/* A limit is needed because the ERROR clauses are copied after every other clause. */
	REPEATED_NODES_MAX = 2000000,
	FRAME_BYTES_MAX = 4 << 20,
	GLOBALS_BYTES_MAX = 256 << 20,
};

struct compilation {
	struct layout layout;
	struct compile_options options;
	struct diag *diag;
	const struct variable *continuation; /* links the parts of a split clause */
	struct clause_list on_error;
	size_t error_nodes;
	/* by clause of this hook: whether this-> variables forbid a split there */
	const bool *are_tied;
};

/*
 * The plan's first clause from the user's script. The prelude's clauses come earlier, and have no
 * source location.
 */
static const struct clause *first_written(const struct program_plan *plan)
{
	vec_each(clause, &plan->clauses)
		if ((*clause)->at.source)
			return *clause;
	return plan->clauses.items[0];
}

/* The error message for a program that is too large and cannot be split. */
static const char *size_problem(const struct program_plan *plan)
{
	if (first_written(plan) != plan->clauses.items[0])
		return "this clause, with the later ones on the same kernel event, is too large for the "
		       "kernel; read each argument once, into a variable";
	if (plan->clauses.items[0]->ordinal == vec_last(&plan->clauses)->ordinal)
		return "this clause is too large for the kernel; split it in two";
	return "this clause, with the later ones that share its this-> variables, is too large for "
	       "the kernel; use self-> for some";
}

/* Returns NULL on success, or else an error message. */
static const char *run_passes(struct compilation *c, const struct program_plan *plan,
			      struct ir_program *ir, struct program *program)
{
	struct allocation allocation;
	uint32_t scratch = 0;

	lower_program(ir, &c->layout, plan, &c->options);
	if (ir->loop_depth > IR_LOOP_DEPTH_MAX)
		return "the loops of this clause, with those that work on its strings and stacks, are "
		       "nested more than 6 deep";
	if (ir->scratch_bytes > FRAME_BYTES_MAX)
		return "this clause needs more than 4 MB for its variables and strings";
	ir_optimise(ir, layout_constant_map(&c->layout));
	if (!allocate(ir, &allocation))
		return size_problem(plan);

	const uint32_t bytes = allocation.scratch_objects + ir->scratch_bytes;

	/* Any number of threads may sleep in a program, and would use up the scratch pool. */
	ir->has_thread_scratch = plan->hook->may_sleep && bytes <= THREAD_SCRATCH_BYTES_MAX;
	if (allocation.uses_scratch)
		scratch = layout_scratch(&c->layout, ir, bytes);
	if (!emit_program(c->layout.arena, ir, &allocation, scratch, program))
		return size_problem(plan);
	if (c->options.ir_dump) {
		fprintf(c->options.ir_dump, "program on %s\n", plan->hook->name);
		ir_print(ir, c->options.ir_dump);
	}
	return NULL;
}

static struct program_plan part_of(const struct program_plan *plan, size_t first, size_t end)
{
	struct program_plan part = *plan;

	part.clauses = (struct clause_list){ plan->clauses.items + first, end - first, 0 };
	return part;
}

/*
 * Whether a new program may start at this clause. Copies of one source clause stay together, so
 * that at most one runs in a firing. So do clauses that share this-> variables, unless the event
 * loop runs them: it keeps those variables among the globals.
 */
static bool may_split_at(const struct compilation *c, const struct program_plan *plan, size_t index)
{
	return plan->clauses.items[index - 1]->ordinal != plan->clauses.items[index]->ordinal &&
	       (plan->hook->kind != HOOK_KERNEL ||
		!c->are_tied[plan->clauses.items + index - plan->all.items]);
}

/* Returns the clause nearest the middle at which the program may be split, or 0 if none. */
static size_t find_split(const struct compilation *c, const struct program_plan *plan)
{
	const size_t count = plan->clauses.count;

	for (size_t at = count / 2; at > 0; at--)
		if (may_split_at(c, plan, at))
			return at;
	for (size_t at = count / 2 + 1; at < count; at++)
		if (may_split_at(c, plan, at))
			return at;
	return 0;
}

static bool prints_cleared_table(const struct node *node, const void *unused)
{
	(void)unused;
	vec_each(table, &node->tables)
		if ((*table)->is_cleared)
			return node->intrinsic == INTRINSIC_ACTION;
	return false;
}

/* Splits one clause into two parts. That works only for programs that the event loop runs. */
static bool halve_clause(const struct compilation *c, const struct program_plan *plan,
			 struct program_plan halves[2])
{
	const struct node *body = plan->clauses.items[0]->body;
	const size_t first = plan->part.first;
	const size_t end = plan->part.continuation ? plan->part.end : body->children.count;
	size_t middle = first;

	if (plan->hook->kind == HOOK_KERNEL || plan->clauses.count > 1)
		return false;
	/*
	 * Keep a print in the same program as the clear after it, or updates between them are lost.
	 */
	while (middle < (first + end) / 2 &&
	       !node_any(node_child(body, middle), prints_cleared_table, NULL))
		middle++;
	halves[0] = halves[1] = *plan;
	halves[0].part = (struct clause_part){ first, middle, c->continuation };
	halves[1].part = (struct clause_part){ middle, end, c->continuation };
	return middle > first;
}

static bool halve(const struct compilation *c, const struct program_plan *plan,
		  struct program_plan halves[2])
{
	const size_t split = find_split(c, plan);

	if (!split)
		return halve_clause(c, plan, halves);
	halves[0] = part_of(plan, 0, split);
	halves[1] = part_of(plan, split, plan->clauses.count);
	return true;
}

static void add_program(struct compilation *c, const struct program_plan *plan,
			struct program *program)
{
	vec_each(clause, &plan->clauses)
		vec_each(site, &(*clause)->sites)
			if (site->site->hook == plan->hook)
				vec_push(c->layout.arena, &program->sites, site->site);
	vec_each(clause, &plan->all)
		program->has_inputs |= (*clause)->inputs.count > 0;
	program->index = c->layout.object->programs.count;
	vec_push(c->layout.arena, &c->layout.object->programs, *program);
}

/* Returns false after reporting an error. */
static bool compile_plan(struct compilation *c, struct program_plan plan)
{
	struct program program = { .hook = plan.hook };
	struct arena work = { 0 };
	struct ir_program ir;

	if (plan.hook->watched)
		program.watched_offset = plan.watched_offset =
			layout_reserve(&c->layout, 0, sizeof(struct watched_state));
	ir_open(&ir, &work, plan.hook->kind != HOOK_KERNEL);
	ir.is_weakly_ordered = c->layout.script->tracer.machine.is_weakly_ordered;
	ir.preempt_disable = c->options.preempt_disable;
	ir.preempt_enable = c->options.preempt_enable;
	ir.counter_copies = ir.owns_scratch ? 1 : c->layout.object->counter_copies;

	const char *problem = run_passes(c, &plan, &ir, &program);
	struct program_plan halves[2];

	arena_free(&work);
	if (!problem) {
		add_program(c, &plan, &program);
		return true;
	}
	if (!halve(c, &plan, halves)) {
		/*
		 * Each clause normally takes its own scratch slot. The search for a free slot is
		 * costly to verify, so try again with a single slot for all the clauses.
		 */
		if (plan.clauses.count > 1 && !plan.claims_once) {
			plan.claims_once = true;
			return compile_plan(c, plan);
		}
		diag_error(c->diag, first_written(&plan)->at, "%s", problem);
		return false;
	}

	const bool is_sound = compile_plan(c, halves[0]);

	/* Report only one error for a split clause. */
	if (!is_sound && halves[0].part.continuation)
		return false;
	return compile_plan(c, halves[1]) && is_sound;
}

static size_t count_nodes(const struct node *node)
{
	size_t count = node != NULL;

	for (size_t i = 0; node && i < node->children.count; i++)
		count += count_nodes(node_child(node, i));
	return count;
}

static bool is_subroutine_call(const struct node *node, const void *unused)
{
	(void)unused;
	return node->subroutine != NULL;
}

static size_t nodes_for_each_program(const struct program_plan *all)
{
	for (size_t i = 0; i < all->clauses.count; i++)
		if (clause_has_node(all->clauses.items[i], is_subroutine_call, NULL))
			return PROGRAM_NODES_WITH_SUBROUTINES;
	return PROGRAM_NODES;
}

static void compile_hook(struct compilation *c, struct program_plan *all)
{
	const size_t most_nodes = nodes_for_each_program(all);
	size_t first = 0;
	size_t nodes = 0;

	all->all = all->clauses;
	/*
	 * Sleepable clauses get no ERROR clauses. They cannot fault, and must not hold scratch for
	 * ERROR while they sleep.
	 */
	if (!all->hook->may_sleep)
		all->on_error = c->on_error;
	all->firing_variables = find_firing_variables(c->layout.arena, all);
	c->are_tied = find_firing_ties(c->layout.arena, &all->clauses);

	for (size_t at = 0; at < all->clauses.count; at++) {
		const struct clause *clause = all->clauses.items[at];
		const size_t size = count_nodes(clause->predicate) + count_nodes(clause->body) +
				    c->error_nodes + count_nodes(clause->packet_route);

		if (nodes + size > most_nodes && at > first && may_split_at(c, all, at)) {
			compile_plan(c, part_of(all, first, at));
			first = at;
			nodes = 0;
		}
		nodes += size;
	}
	compile_plan(c, part_of(all, first, all->clauses.count));
}

/* Returns a struct program_plan for each hook, in order of first mention. */
static struct dict group_by_hook(struct arena *arena, const struct script *script)
{
	struct dict plans = { 0 };
	struct program_plan *plan = NULL;

	vec_each(clause, &script->clauses) {
		vec_each(site, &clause->sites) {
			const struct probe_hook *hook = site->site->hook;

			if (!plan || plan->hook != hook) {
				const char *key = arena_printf(arena, "%p", (const void *)hook);

				plan = dict_get(&plans, key);
				if (!plan)
					plan = ARENA_NEW(arena, struct program_plan, .hook = hook);
				dict_put(arena, &plans, key, plan);
			}
			if (!plan->clauses.count || vec_last(&plan->clauses) != clause)
				vec_push(arena, &plan->clauses, clause);
		}
	}
	return plans;
}

static void note_error_clauses(struct compilation *c, const struct program_plan *plan)
{
	c->on_error = plan->clauses;
	vec_each(clause, &plan->clauses)
		c->error_nodes += count_nodes((*clause)->predicate) + count_nodes((*clause)->body);
	vec_each(clause, &plan->clauses)
		vec_each(site, &(*clause)->sites)
			vec_push(c->layout.arena, &c->layout.object->probes, site->site);
}

static int compare_ids(const void *left, const void *right)
{
	const uint32_t a = (*(const struct probe_site *const *)left)->id;
	const uint32_t b = (*(const struct probe_site *const *)right)->id;

	return (a > b) - (a < b);
}

static void compile_hooks(struct compilation *c, const struct dict *plans)
{
	struct object *object = c->layout.object;

	vec_each(entry, &plans->entries)
		if (((struct program_plan *)entry->value)->hook->kind != HOOK_ERROR)
			compile_hook(c, entry->value);
	object->c_functions = c->layout.script->c_functions;
	vec_sort(&object->probes, compare_ids);
}

static const struct object *compile_once(struct arena *arena, const struct script *script,
					 const struct compile_options *options,
					 bool has_plain_stores, struct diag *diag)
{
	struct object *object = ARENA_ARRAY(arena, struct object, 1);
	struct script *extended = arena_copy(arena, script, sizeof(*script));
	struct compilation *c =
		ARENA_NEW(arena, struct compilation, .options = *options, .diag = diag,
			  .continuation = ARENA_NEW(arena, struct variable, .type = &type_ulong,
						    .id = extended->variable_count++));
	const struct dict plans = group_by_hook(arena, script);

	object->compilation = c;
	layout_open(&c->layout, arena, object, extended, options->settings, has_plain_stores);
	vec_each(entry, &plans.entries)
		if (((struct program_plan *)entry->value)->hook->kind == HOOK_ERROR)
			note_error_clauses(c, entry->value);
	if (c->error_nodes * script->clauses.count > REPEATED_NODES_MAX) {
		diag_error(
			diag, c->on_error.items[0]->at,
			"the ERROR clauses are too large to be repeated after each of %zu clauses",
			script->clauses.count);
		return NULL;
	}
	compile_hooks(c, &plans);
	if (object->maps.items[0].value_size > GLOBALS_BYTES_MAX)
		diag_error(diag, (struct loc){ 0 }, "the script's globals take more than 256 MB");
	if (script->tracked_selector)
		layout_leave_room(&c->layout);
	return diag->errors ? NULL : object;
}

const struct object *compile(struct arena *arena, const struct script *script,
			     const struct compile_options *options, struct diag *diag)
{
	struct diag unseen = { .arena = arena };
	const bool has_optional_code =
		script->tables.count || wanted_cpu_buffers(&script->tracer, options->settings);
	const struct object *object =
		has_optional_code ? compile_once(arena, script, options, false, &unseen) : NULL;

	/* A clause that is too large may fit without the code that grows tables and serves many
	 * CPUs. */
	return object ? object : compile_once(arena, script, options, true, diag);
}

void compile_more(const struct object *object, const struct script *script, struct diag *diag)
{
	struct compilation *c = object->compilation;
	struct object *own = c->layout.object;
	const struct object before = *own;
	const struct dict plans = group_by_hook(c->layout.arena, script);

	c->diag = diag;
	layout_reopen(&c->layout, script);
	compile_hooks(c, &plans);
	if (layout_close_again(&c->layout))
		return;
	diag_error(diag, script->clauses.items[0].at,
		   "the probes that came later need more memory than was set aside for them");
	own->programs.count = before.programs.count;
	own->incidents.count = before.incidents.count;
}
