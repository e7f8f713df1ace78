/*
 * When seccomp refuses a system call, the kernel fires its exit but not its entry, so a script
 * would pair that exit with an earlier entry. To prevent that, each entry clause is copied to the
 * exit hook. The copy runs first, and only if the entry was skipped. Two added clauses detect that;
 * their code is in lang/prelude/core/syscalls.pb. None of that is needed if divided_entries.c finds
 * a hook for refusals.
 */
#include <inttypes.h>

#include "lang/check/checker.h"

struct recovery {
	const struct probe_hook *entry_hook;
	/* At the exit of a call that seccomp refused, where the entry clauses run instead. */
	const struct probe_hook *late_hook;
	const struct node *was_skipped;
	struct clause on_entry, on_exit;
	struct dict watched; /* the sites already added to on_entry and on_exit */
};

static bool is_firing_variable(const struct node *node, const void *unused)
{
	(void)unused;
	return node->variable && node->variable->class == VARIABLE_FIRING;
}

/*
 * Returns false if the entry clauses need no copies. Probing exits too makes counting a system call
 * 50% slower, so that is avoided if every entry probe names a running process that has no seccomp
 * filter.
 */
static bool find_hooks(struct checker *c, struct recovery *r)
{
	bool has_exit = false, has_any_process = false, uses_firing_variables = false;

	vec_each(clause, &c->script->clauses) {
		bool has_entry = false;

		vec_each(own, &clause->sites) {
			if (clause->at.source && own->site->hook->skipped_entries) {
				r->entry_hook = own->site->hook;
				has_entry = true;
				has_any_process |= !own->site->pid;
			}
		}
		uses_firing_variables |=
			has_entry && clause_has_node(clause, is_firing_variable, NULL);
	}
	if (!r->entry_hook)
		return false;
	r->late_hook = r->entry_hook->skipped_entries->exit_hook;
	vec_each(clause, &c->script->clauses)
		vec_each(own, &clause->sites)
			has_exit |= own->site->hook == r->late_hook;
	/*
	 * Use a copy of the hook, and so a separate BPF program, to keep the this-> variables of
	 * entry and exit clauses apart.
	 */
	if (uses_firing_variables)
		r->late_hook = arena_copy(c->arena, r->late_hook, sizeof(*r->late_hook));
	return has_exit || has_any_process || r->entry_hook->skipped_entries->is_expected;
}

/* Adds this range of system calls to the two clauses that detect a skipped entry. */
static void watch(struct checker *c, struct recovery *r, uint64_t first, uint64_t last, int32_t pid)
{
	const struct skipped_entries *skipped = r->entry_hook->skipped_entries;
	const char *key = arena_printf(c->arena, "%" PRIx64 " %" PRIx64 " %d", first, last, pid);
	struct probe_site site = { .hook = r->entry_hook,
				   .first_selector = first,
				   .last_selector = last,
				   .pid = pid,
				   .guard = skipped->is_possible,
				   .description = "seccomp",
				   .function = "" };

	if (dict_get(&r->watched, key))
		return;
	dict_put(c->arena, &r->watched, key, r);
	vec_push(c->arena, &r->on_entry.sites,
		 { .site = arena_copy(c->arena, &site, sizeof(site)) });
	site.hook = skipped->exit_hook;
	vec_push(c->arena, &r->on_exit.sites,
		 { .site = arena_copy(c->arena, &site, sizeof(site)) });
}

static struct clause late_copy(struct checker *c, struct recovery *r, const struct clause *clause)
{
	struct clause late = *clause;

	late.sites.items = NULL;
	late.sites.count = late.sites.capacity = 0;
	late.text_inputs = 0;
	late.is_added = true;
	late.condition = r->was_skipped;
	vec_each(own, &clause->sites) {
		if (own->site->hook != r->entry_hook)
			continue;

		struct probe_site *site = arena_copy(c->arena, own->site, sizeof(*site));

		site->hook = r->late_hook;
		site->guard = r->entry_hook->skipped_entries->is_possible;
		site->guard.next = &own->site->guard;
		vec_push(c->arena, &late.sites, { site, own->sources });
		watch(c, r, site->first_selector, site->last_selector, site->pid);
	}
	return late;
}

static struct clause prelude_clause(struct checker *c, const char *function)
{
	const struct loc nowhere = { 0 };

	return (struct clause){
		.ordinal = UINT32_MAX,
		.is_added = true,
		.dialect = c->prelude.dialect,
		.body = add_child(c, make_node(c, NODE_BLOCK, nowhere, &type_void),
				  call_prelude(c, function, nowhere, NULL, NULL)),
	};
}

/* Adds a clause that runs the prelude's `function` at these calls of each process that is named. */
static void watch_for_filter(struct checker *c, const struct recovery *r, const char *function,
			     const struct selector_list *selectors)
{
	struct clause watcher = prelude_clause(c, function);
	struct dict pids = { 0 };

	vec_each(clause, &c->script->clauses)
		vec_each(own, &clause->sites) {
			const int32_t pid = own->site->pid;

			if (!clause->at.source || own->site->hook != r->entry_hook ||
			    dict_get_number(&pids, (uint64_t)pid))
				continue;
			dict_put_number(c->arena, &pids, (uint64_t)pid, &watcher);
			vec_each(selector, selectors)
				vec_push(c->arena, &watcher.sites,
					 { .site = ARENA_NEW(c->arena, struct probe_site,
							     .hook = r->entry_hook,
							     .first_selector = *selector,
							     .last_selector = *selector, .pid = pid,
							     .description = "seccomp",
							     .function = "") });
		}
	vec_push(c->arena, &c->script->clauses, watcher);
}

void add_late_entries(struct checker *c)
{
	const struct checked_clauses own = c->script->clauses;
	struct scope scope = { 0 };
	struct frame frame = { .module = &c->prelude, .scope = &scope, .outermost = &scope };
	struct recovery r = { 0 };

	const bool needs_copies = !c->diag->errors && find_hooks(c, &r);

	if (!r.entry_hook) {
		divide_entries(c, false);
		return;
	}
	if (needs_copies && divide_entries(c, true))
		return;
	c->frame = &frame;
	c->clause = &r.on_exit;
	c->site = NULL;
	c->node_limit = SIZE_MAX;
	if (!needs_copies) {
		const struct skipped_entries *skipped = r.entry_hook->skipped_entries;

		watch_for_filter(c, &r, "note_seccomp_call", &skipped->seccomp_selectors);
		watch_for_filter(c, &r, "note_prctl_call", &skipped->prctl_selectors);
		c->frame = NULL;
		c->clause = NULL;
		divide_entries(c, false);
		return;
	}
	r.was_skipped = call_prelude(c, "was_entry_skipped", (struct loc){ 0 }, NULL, NULL);
	r.on_entry = prelude_clause(c, "note_call_entry");
	r.on_exit = prelude_clause(c, "note_call_exit");
	c->frame = NULL;
	c->clause = NULL;

	c->script->clauses = (struct checked_clauses){ 0 };
	vec_each(clause, &own) {
		const struct clause late = late_copy(c, &r, clause);

		if (late.sites.count)
			vec_push(c->arena, &c->script->clauses, late);
	}
	vec_each(selector, &r.entry_hook->skipped_entries->special_selectors)
		watch(c, &r, *selector, *selector, 0);
	vec_push(c->arena, &c->script->clauses, r.on_entry);
	vec_push(c->arena, &c->script->clauses, r.on_exit);
	vec_each(clause, &own)
		vec_push(c->arena, &c->script->clauses, *clause);
}
