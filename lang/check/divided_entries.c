/*
 * Every system call on the machine pays for a program on the hook that their entries share. So if a
 * script wants only a few calls, its sites are moved to hooks that the other calls do not pass.
 */
#include "lang/check/checker.h"

/* Each clause may need a program of its own, and the kernel allows a function only 38. */
enum { CLAUSES_MAX = 16 };

/* Whether the location needs more of the context than the registers that it points at. */
static bool needs_context(const struct location *location)
{
	if (!location)
		return false;
	if (location->kind == LOCATION_FIELD && location->base->kind == LOCATION_CONTEXT)
		return location->base->offset != 0;
	return location->kind == LOCATION_CONTEXT || location->kind == LOCATION_CONTEXT_ADDRESS ||
	       needs_context(location->base) || needs_context(location->index);
}

static bool can_move_site(const struct clause *clause, const struct clause_site *own)
{
	for (size_t i = 0; i < clause->inputs.count; i++)
		if (own->sources[i].location != own->site->hook->number &&
		    needs_context(own->sources[i].location))
			return false;
	return own->site->first_selector == own->site->last_selector;
}

static bool takes_kernel_stack(const struct node *node, const void *unused)
{
	(void)unused;
	return node->intrinsic == INTRINSIC_CAPTURE_STACK;
}

/* Elsewhere a kernel stack would have other frames, and no program could sleep to read strings. */
static bool can_move_clause(struct checker *c, const struct clause *clause,
			    const struct probe_hook *hook)
{
	if (!hook->is_at_kernel_edge && clause_has_node(clause, takes_kernel_stack, NULL))
		return false;
	return !needs_prefault(c, clause) || !c->environment->sleeping_hook(c->environment, hook);
}

/* Fills in the request. Returns false if there is nothing to move, or something must stay. */
static bool describe_division(struct checker *c, struct hook_division *division)
{
	size_t clauses = 0;

	vec_each(clause, &c->script->clauses) {
		const size_t before = division->selectors.count;

		vec_each(own, &clause->sites) {
			const struct probe_hook *hook = own->site->hook;

			if (!division->shared && hook->is_divisible)
				division->shared = hook;
			if (hook == division->shared && can_move_site(clause, own))
				vec_push(c->arena, &division->selectors, own->site->first_selector);
			else if (hook->is_divisible)
				return false;
			else
				vec_push(c->arena, &division->other_hooks, hook);
		}
		if (division->selectors.count > before &&
		    (++clauses > CLAUSES_MAX || !can_move_clause(c, clause, division->shared)))
			return false;
	}
	return clauses > 0;
}

static struct clause_site moved_site(struct checker *c, const struct clause *clause,
				     const struct clause_site *own, const struct probe_hook *hook)
{
	struct probe_site *site = arena_copy(c->arena, own->site, sizeof(*site));
	struct input_source *sources =
		ARENA_ARRAY(c->arena, struct input_source, clause->inputs.count);

	for (size_t i = 0; i < clause->inputs.count; i++) {
		sources[i] = own->sources[i];
		if (sources[i].location == site->hook->number)
			sources[i].location = hook->number;
	}
	site->hook = hook;
	return (struct clause_site){ site, sources };
}

static struct clause without_sites(const struct clause *clause)
{
	struct clause copy = *clause;

	copy.sites.items = NULL;
	copy.sites.count = copy.sites.capacity = 0;
	return copy;
}

static void add_refusal_copy(struct checker *c, const struct hook_division *division,
			     const struct clause *clause)
{
	struct clause copy = without_sites(clause);

	copy.is_added = true;
	vec_each(own, &clause->sites)
		if (own->site->hook == division->shared)
			vec_push(c->arena, &copy.sites,
				 moved_site(c, clause, own, division->refusal_hook));
	if (copy.sites.count)
		vec_push(c->arena, &c->script->clauses, copy);
}

bool divide_entries(struct checker *c, bool wants_refusals)
{
	const struct checked_clauses original = c->script->clauses;
	struct hook_division division = { .wants_refusals = wants_refusals };
	size_t moved = 0;

	if (c->diag->errors || !describe_division(c, &division) ||
	    !c->environment->divide_hook(c->environment, &division))
		return false;
	c->script->clauses = (struct checked_clauses){ 0 };
	if (wants_refusals)
		vec_each(clause, &original)
			add_refusal_copy(c, &division, clause);
	vec_each(clause, &original) {
		struct clause copy = without_sites(clause);

		vec_each(own, &clause->sites) {
			struct clause_site site = *own;

			if (own->site->hook == division.shared)
				site = moved_site(c, clause, own, division.hooks.items[moved++]);
			vec_push(c->arena, &copy.sites, site);
		}
		vec_push(c->arena, &c->script->clauses, copy);
	}
	return true;
}
