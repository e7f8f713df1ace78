/* Checks the clauses, in as many passes as type inference needs. */
#include <string.h>

#include "lang/abi/user_event.h"
#include "lang/check/job.h"

/* After INFERRING_PASSES, or a pass with no progress, whatever is untyped is assumed to be long. */
enum { INFERRING_PASSES = 8, GUESSING_PASSES = 3 };

/* Bounds the memory of a script that needs many passes. */
enum { NODES_OF_ALL_PASSES_MAX = 10000000 };

/* A prelude clause maintains a variable, so it is needed only if something reads that variable. */
static bool is_wanted(struct checker *c, const struct syntax *clause)
{
	struct dict assigned = { 0 };

	if (strcmp(clause->descriptions->items[0].fields.items[0].text, USER_SUPPORT_PROVIDER) == 0)
		return c->script->tracked_selector != NULL;
	collect_assigned_names(c, clause, &assigned);
	vec_each(entry, &assigned.entries) {
		const struct variable *variable = dict_get(&c->prelude.threads, entry->name);

		if (!variable)
			variable = dict_get(&c->prelude.globals, entry->name);
		if (!variable)
			variable = dict_get(&c->prelude.firings, entry->name);
		if (variable && variable->is_read)
			return true;
	}
	return false;
}

static void describe_probes(struct job *job)
{
	struct checker *c = &job->checker;
	struct diag *real = c->diag;

	c->diag = ARENA_NEW(c->arena, struct diag, .arena = c->arena);
	for (size_t i = 0; i < job->input->texts.count; i++) {
		vec_each(probe, &c->script->matches[i]) {
			c->site = probe->site;
			c->questions.count = 0;
			probe->argument_types = describe_arguments(c);
		}
	}
	c->diag = real;
}

/* Calls `check` in an empty scope, as if in a clause of the script on `site`, which may be NULL. */
static void in_empty_clause(struct job *job, const struct probe_site *site,
			    void (*check)(struct job *job))
{
	struct checker *c = &job->checker;
	struct scope scope = { 0 };
	struct frame frame = { .module = &c->user, .scope = &scope, .outermost = &scope };
	struct clause nowhere = { 0 };

	c->frame = &frame;
	c->clause = &nowhere;
	c->site = site;
	check(job);
	c->frame = NULL;
	c->clause = NULL;
}

static const struct node *prelude_value(struct checker *c, const char *function)
{
	return call_prelude(c, function, (struct loc){ 0 }, NULL, NULL);
}

static void check_outside_clauses(struct job *job)
{
	struct checker *c = &job->checker;

	c->effects = 0;
	if (dialect_of(c)->semantics)
		dialect_of(c)->semantics->finish_pass(c);
	check_uncalled_functions(c);
	check_views(c);
	c->node_limit = SIZE_MAX;
	c->script->process_id = prelude_value(c, "process_id");
	if (job->input->describes_arguments)
		describe_probes(job);
}

static void run_pass(struct job *job)
{
	struct checker *c = &job->checker;
	uint32_t ordinal = (uint32_t)job->prelude_clauses.count;

	c->diag = ARENA_NEW(c->arena, struct diag, .arena = c->arena);
	c->script->clauses.count = 0;
	c->nodes = c->untyped_reads = c->newly_typed = 0;
	c->has_widened = false;
	vec_each(entry, &c->user.functions.entries)
		((struct function *)entry->value)->is_called = false;
	vec_each(clause, &job->clauses)
		check_clause(c, &c->user, clause->syntax, &clause->sites, ordinal++,
			     clause->enabling);
	in_empty_clause(job, NULL, check_outside_clauses);
}

static bool any_hook(const struct job *job, bool (*test)(const struct probe_hook *))
{
	vec_each(clause, &job->clauses)
		vec_each(site, &clause->sites)
			if (test((*site)->hook))
				return true;
	return false;
}

static bool tracks_calls(const struct probe_hook *hook)
{
	return hook->tracks_calls || hook->needs_waits;
}

static bool may_set_registers(const struct probe_hook *hook)
{
	return hook->may_set_registers;
}

/*
 * Checks the prelude code that pairs user function entries with exits. Call this after checking the
 * script's clauses, since that code saves only the values that they read.
 */
static void add_call_tracking(struct job *job)
{
	struct checker *c = &job->checker;

	/* Load the kernel's types if they exist: probes on Go's assembly code need them. */
	c->environment->kernel_types_problem(c->environment);
	c->has_user_exits = job->matcher.wants_user_exits;
	c->script->goroutine_keys[0] = prelude_value(c, "process_key");
	c->script->goroutine_keys[1] = prelude_value(c, "firing_goroutine");
	c->script->tracked_selector = prelude_value(c, "track_user_event");
	c->script->shared_selector = prelude_value(c, "shared_selector");
	if (any_hook(job, may_set_registers))
		c->script->after_breakpoint = prelude_value(c, "return_without_step");

	struct variable *calls = dict_get(&c->prelude.globals, "calls");

	if (calls)
		calls->holds_calls = true;
}

static void add_width_test(struct job *job)
{
	struct checker *c = &job->checker;

	if (!c->environment->kernel_types_problem(c->environment))
		c->script->is_32_bit = prelude_value(c, "is_32_bit_process");
}

/* The prelude's clauses go first, so that the script's clauses see what they store. */
static void add_prelude_clauses(struct job *job)
{
	struct checker *c = &job->checker;
	const struct checked_clauses own = c->script->clauses;

	c->script->clauses = (struct checked_clauses){ 0 };
	vec_each(clause, &job->prelude_clauses) {
		if (!is_wanted(c, clause->syntax))
			continue;

		/* A kernel may be built without io_uring, and then has nothing to record there. */
		struct probe_description *first = clause->syntax->descriptions->items;
		const bool is_optional = first->fields.count > 1 &&
					 strcmp(first->fields.items[1].text, "io_uring") == 0;

		vec_each(description, clause->syntax->descriptions)
			description->is_optional = is_optional;
		match_clause(job, clause);
		if (is_optional && !clause->sites.count)
			continue;
		collect_assigned_names(c, clause->syntax, &c->prelude.assigned_names);
		check_clause(c, &c->prelude, clause->syntax, &clause->sites,
			     (uint32_t)(clause - job->prelude_clauses.items), 0);
	}
	vec_each(clause, &own)
		vec_push(c->arena, &c->script->clauses, *clause);
}

/* Returns false after an error, if inference takes too much work. */
static bool infer_types(struct job *job)
{
	struct checker *c = &job->checker;
	unsigned guesses = 0;
	size_t nodes = 0;

	for (unsigned pass = 1; guesses < GUESSING_PASSES; pass++) {
		run_pass(job);

		struct loc unsettled = c->first_untyped_read;

		if (!settle_inferences(c, &unsettled) && !c->untyped_reads && !c->has_widened)
			break;
		nodes += c->nodes;
		if (nodes + c->nodes > NODES_OF_ALL_PASSES_MAX) {
			diag_error(job->diag, c->untyped_reads ? c->first_untyped_read : unsettled,
				   "the script is too large to infer the type of this; declare it");
			return false;
		}
		if (!c->untyped_reads || c->has_widened)
			continue;
		c->guesses_types |= !c->newly_typed || pass >= INFERRING_PASSES;
		guesses += c->guesses_types;
	}
	return true;
}

static void keep_copies_paired(struct job *job)
{
	bool has_dropped = false;

	vec_each(clause, &job->clauses)
		has_dropped |= drop_unpaired_copies(&job->checker, &clause->sites);
	if (has_dropped && !job->checker.diag->errors)
		run_pass(job);
}

void run_passes(struct job *job)
{
	static const struct probe_hook kernel_hook = { .kind = HOOK_KERNEL };
	static const struct probe_hook user_hook = { .kind = HOOK_KERNEL, .is_in_user_code = true };
	static const struct probe_site in_kernel = { .hook = &kernel_hook, .function = "" };
	static const struct probe_site in_user_code = { .hook = &user_hook, .function = "" };
	struct checker *c = &job->checker;

	c->copy_diag = job->diag;
	if (!infer_types(job))
		return;
	keep_copies_paired(job);
	if (any_hook(job, tracks_calls))
		in_empty_clause(job, &in_user_code, add_call_tracking);
	if (c->script->assumes_width || any_hook(job, tracks_calls))
		in_empty_clause(job, &in_kernel, add_width_test);
	choose_goroutine_variables(job);
	add_prelude_clauses(job);
	add_late_entries(c);
	add_prefault_clauses(c);
	vec_each(message, &c->diag->messages)
		diag_add(job->diag, *message);
	check_target_is_heeded(c, job->input->tool, job->diag);
	if (c->untyped_reads && !job->diag->errors)
		diag_error(job->diag, c->first_untyped_read, "the type of this cannot be inferred");
}
