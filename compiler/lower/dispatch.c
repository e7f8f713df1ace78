/*
 * The dispatcher decides which clauses a firing runs, and loads their inputs.
 *
 * The selector is a number that says which of a hook's sites fired, such as a system call's number.
 * Each clause body is compiled once. Before it comes an entrance for each group of sites that are
 * handled alike: code that tests their guard and filter and loads their arguments. A binary search
 * on the selector finds the first entrance that matches, and another search after each clause finds
 * the next. So a firing pays only for the clauses that it runs.
 */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "compiler/lower/filter.h"
#include "lang/abi/user_event.h"
#include "lang/base/bits.h"

/* A switch with this many cases uses a table, since the verifier limits a program's branches. */
enum { TABLE_CASES_MIN = 1024, TABLE_ROWS_PER_CASE_MAX = 16 };

/* Selectors from `first` up to the next case's `first` go to `label`. */
struct switch_case {
	uint64_t first;
	uint32_t label;
};

struct case_list {
	VEC_FIELDS(struct switch_case);
};

struct body {
	const struct clause *clause;
	struct clause_inputs inputs;
	struct site_list sites;
	uint32_t label, after;
	struct case_list onward;
};

struct entrance {
	struct body *body;
	const struct clause_site *model;
	struct site_list sites;
	struct dict sources; /* each site's array of struct input_source, by the site's address */
	uint32_t label;
	struct case_list refused;
};

/* The bodies that came from one source clause. At most one of them runs in a firing. */
struct group {
	VEC(struct body *) bodies;
	VEC(struct entrance) entrances; /* real names first, then aliases */
};

struct dispatcher {
	struct lowering *l;
	struct arena *arena;
	VEC(struct group) groups;
	/*
	 * The selectors, divided into ranges that each site covers wholly or not at all. The same
	 * ranges apply again from SELECTOR_ALTERNATE up.
	 */
	VEC(uint64_t) range_starts;
	uint32_t *next_label; /* by range: the ordinary ranges, then the alternate ones */
	uint32_t end;
	uint32_t ignored; /* the label for a firing that is rejected before open_firing() */
	struct operand selector, process_id;
	bool needs_process_id;
	const struct dict *sources; /* of the entrance being emitted */
	size_t input;		    /* the one being loaded */
};

/* look_up() builds a table indexed by selector, so the selectors must be close together. */
static bool fit_one_table(const struct probe_site *a, const struct probe_site *b)
{
	return !a->is_numbered && !b->is_numbered &&
	       a->first_selector >> 16 == b->first_selector >> 16;
}

static bool is_displacement(const struct location *it)
{
	return it && it->kind == LOCATION_SUM && it->base && it->base->kind == LOCATION_CONTEXT &&
	       !it->index && it->size == 8 && it->offset == (int32_t)it->offset;
}

/*
 * Whether two locations are offsets from the same register. A global's address is such an offset
 * from the program counter, and differs at each site.
 */
static bool have_same_base(const struct location *a, const struct location *b)
{
	return is_displacement(a) && is_displacement(b) && location_equal(a->base, b->base);
}

static bool has_displacement(const struct clause *clause, const struct clause_site *site)
{
	for (size_t i = 0; i < clause->inputs.count; i++)
		if (is_displacement(site->sources[i].location))
			return true;
	return false;
}

static bool same_sources(const struct clause *clause, const struct clause_site *a,
			 const struct clause_site *b)
{
	for (size_t i = 0; i < clause->inputs.count; i++)
		if (a->sources[i].size != b->sources[i].size ||
		    a->sources[i].is_signed != b->sources[i].is_signed ||
		    !(location_equal(a->sources[i].location, b->sources[i].location) ||
		      (fit_one_table(a->site, b->site) &&
		       have_same_base(a->sources[i].location, b->sources[i].location))))
			return false;
	return true;
}

static const struct node *condition_of(const struct clause *clause, const struct probe_site *site)
{
	if (site->condition && clause->site_conditions)
		vec_each(call, &clause->site_conditions->children)
			if (strcmp((*call)->text, site->condition) == 0)
				return *call;
	return NULL;
}

static bool can_share(const struct entrance *entrance, const struct clause_site *other)
{
	const struct clause *clause = entrance->body->clause;
	const struct probe_site *a = entrance->model->site;
	const struct probe_site *b = other->site;
	const bool names_probe = entrance->body->inputs.probe_name.kind != OPERAND_NONE;
	const bool has_labels = clause->labels[LABEL_MODULE] || clause->labels[LABEL_NAME];
	const bool has_ids =
		clause->needs_probe_id || entrance->body->inputs.enabling.kind != OPERAND_NONE;

	if ((names_probe || has_labels) && a->is_numbered &&
	    strcmp(a->description, b->description) != 0)
		return false;
	if ((clause->function_name || has_ids || names_probe || has_labels ||
	     has_displacement(clause, other)) &&
	    !(a->is_numbered && b->is_numbered) && !fit_one_table(a, b))
		return false;
	return a->is_alias == b->is_alias && a->pid == b->pid && a->filter == b->filter &&
	       condition_of(clause, a) == condition_of(clause, b) &&
	       guard_equal(&a->guard, &b->guard) && same_sources(clause, entrance->model, other);
}

static void add_site(struct dispatcher *d, struct group *group, struct body *body,
		     const struct clause_site *site)
{
	const struct probe_hook *hook = site->site->hook;
	struct entrance *shared = NULL;

	vec_each(entrance, &group->entrances)
		if (!shared && entrance->body == body && can_share(entrance, site))
			shared = entrance;
	if (!shared) {
		vec_push(d->arena, &group->entrances, { body, site, .label = ir_label(d->l->ir) });
		shared = &vec_last(&group->entrances);
	}
	vec_push(d->arena, &shared->sites, site->site);
	dict_put_number(d->arena, &shared->sources, (uintptr_t)site->site, (void *)site->sources);
	vec_push(d->arena, &body->sites, site->site);
	vec_push(d->arena, &d->range_starts, (uint32_t)site->site->first_selector);
	vec_push(d->arena, &d->range_starts, (uint32_t)(site->site->last_selector + 1));
	d->needs_process_id |= site->site->pid || hook->ignores_tracer;
}

static void add_sites(struct dispatcher *d, struct group *group, bool are_aliases)
{
	vec_each(body, &group->bodies)
		vec_each(site, &(*body)->clause->sites)
			if (site->site->hook == d->l->plan->hook &&
			    site->site->is_alias == are_aliases)
				add_site(d, group, *body, site);
}

static struct body *new_body(struct dispatcher *d, const struct clause *clause)
{
	struct ir_program *ir = d->l->ir;
	struct body *body = ARENA_NEW(d->arena, struct body, .clause = clause);

	body->label = ir_label(ir);
	body->after = ir_label(ir);
	body->inputs.name = ir_register(ir);
	body->inputs.probe_id = ir_register(ir);
	if (clause->needs_enabling || d->l->plan->on_error.count)
		body->inputs.enabling = ir_register(ir);
	for (enum site_label label = 0; label < SITE_LABELS; label++)
		if (clause->labels[label])
			body->inputs.labels[label] = ir_register(ir);
	body->inputs.is_numbered = ir_register(ir);
	if ((d->l->layout->script->tracer.output_needs & NEEDS_PROBE_NAMES) &&
	    (has_output(clause->predicate) || has_output(clause->body)))
		body->inputs.probe_name = ir_register(ir);
	body->inputs.values = ARENA_ARRAY(d->arena, struct operand, clause->inputs.count);
	for (size_t i = 0; i < clause->inputs.count; i++)
		body->inputs.values[i] = ir_register(ir);
	return body;
}

static int compare_numbers(const void *left, const void *right)
{
	const uint64_t a = *(const uint64_t *)left;
	const uint64_t b = *(const uint64_t *)right;

	return (a > b) - (a < b);
}

static size_t sort_distinct(uint64_t *numbers, size_t count)
{
	size_t kept = 0;

	if (count)
		qsort(numbers, count, sizeof(*numbers), compare_numbers);
	for (size_t i = 0; i < count; i++)
		if (!kept || numbers[i] != numbers[kept - 1])
			numbers[kept++] = numbers[i];
	return kept;
}

static void gather(struct dispatcher *d)
{
	const struct clause *previous = NULL;

	vec_each(clause, &d->l->plan->clauses) {
		if (!previous || previous->ordinal != (*clause)->ordinal || previous->is_declared ||
		    (*clause)->is_declared)
			vec_push(d->arena, &d->groups, { .bodies.count = 0 });
		vec_push(d->arena, &vec_last(&d->groups).bodies, new_body(d, *clause));
		previous = *clause;
	}
	vec_push(d->arena, &d->range_starts, 0);
	vec_each(group, &d->groups) {
		add_sites(d, group, false);
		add_sites(d, group, true);
	}
	d->range_starts.count = sort_distinct(d->range_starts.items, d->range_starts.count);
}

static uint64_t range_selector(const struct dispatcher *d, size_t range)
{
	const size_t count = d->range_starts.count;

	return range < count ? d->range_starts.items[range]
			     : SELECTOR_ALTERNATE + d->range_starts.items[range - count];
}

static void add_case(struct dispatcher *d, struct case_list *cases, uint64_t first, uint32_t label)
{
	if (!cases->count || vec_last(cases).label != label)
		vec_push(d->arena, cases, { first, label });
}

/*
 * Returns where the selectors of these sites currently lead. If `label` is not 0, then redirects
 * them to it.
 */
static struct case_list route(struct dispatcher *d, const struct site_list *sites, uint32_t label)
{
	const size_t count = d->range_starts.count;
	struct case_list cases = { 0 };
	VEC(uint64_t) ranges = { 0 };

	vec_each(site, sites) {
		const uint64_t number = (uint32_t)(*site)->first_selector;
		const uint64_t *start = bsearch(&number, d->range_starts.items, count,
						sizeof(number), compare_numbers);
		size_t range = (size_t)(start - d->range_starts.items) +
			       ((*site)->first_selector >= SELECTOR_ALTERNATE ? count : 0);

		for (; range < 2 * count && range_selector(d, range) <= (*site)->last_selector;
		     range++)
			vec_push(d->arena, &ranges, range);
	}
	ranges.count = sort_distinct(ranges.items, ranges.count);
	vec_each(range, &ranges) {
		add_case(d, &cases, range_selector(d, *range), d->next_label[*range]);
		if (label)
			d->next_label[*range] = label;
	}
	return cases;
}

/* Finds where each clause jumps next. Works backwards, so that successors are already known. */
static void plan_routes(struct dispatcher *d)
{
	d->next_label = ARENA_ARRAY(d->arena, uint32_t, 2 * d->range_starts.count);
	for (size_t range = 0; range < 2 * d->range_starts.count; range++)
		d->next_label[range] = d->end;
	for (size_t i = d->groups.count; i-- > 0;) {
		struct group *group = &d->groups.items[i];

		vec_each(body, &group->bodies)
			(*body)->onward = route(d, &(*body)->sites, 0);
		for (size_t j = group->entrances.count; j-- > 0;) {
			struct entrance *entrance = &group->entrances.items[j];

			entrance->refused = route(d, &entrance->sites, entrance->label);
		}
	}
}

/* Loads the row for `value` from a constant table whose first row is for `least`. */
static struct operand load_row(struct dispatcher *d, const uint32_t *rows, uint32_t count,
			       struct operand value, uint64_t least)
{
	struct ir_program *ir = d->l->ir;
	const uint32_t size = sizeof(*rows);
	const struct operand table = layout_constant(d->l->layout, rows, count * size);
	const struct operand row = ir_alu_constant(ir, BPF_SUB, value, (int64_t)least);

	return ir_load(
		ir, size,
		ir_index(ir, table, ir_alu_constant(ir, BPF_MUL, row, size), (count - 1) * size));
}

static void emit_switch(struct dispatcher *d, struct operand value, const struct switch_case *cases,
			size_t count);

/*
 * Emits a table lookup of the jump target, and a switch on the result. False if that would not be
 * worthwhile.
 */
static bool emit_table_switch(struct dispatcher *d, struct operand value,
			      const struct switch_case *cases, size_t count)
{
	struct ir_program *ir = d->l->ir;
	const uint64_t least = cases[1].first, end = cases[count - 1].first;

	if (end - least > TABLE_ROWS_PER_CASE_MAX * count)
		return false;

	uint32_t *rows = ARENA_ARRAY(d->arena, uint32_t, end - least);
	struct case_list targets = { 0 };
	struct dict numbers = { 0 }; /* a target's number, by its label */

	for (size_t i = 1; i < count - 1; i++) {
		uint32_t *number = dict_get_number(&numbers, cases[i].label);

		if (!number) {
			number = ARENA_NEW(d->arena, uint32_t, (uint32_t)targets.count);
			dict_put_number(d->arena, &numbers, cases[i].label, number);
			vec_push(d->arena, &targets, { *number, cases[i].label });
		}
		for (uint64_t selector = cases[i].first; selector < cases[i + 1].first; selector++)
			rows[selector - least] = *number;
	}
	if (targets.count > count / 2)
		return false;
	ir_branch_constant(ir, BPF_JLT, value, (int64_t)least, cases[0].label);
	ir_branch_constant(ir, BPF_JGE, value, (int64_t)end, cases[count - 1].label);
	emit_switch(d, load_row(d, rows, (uint32_t)(end - least), value, least), targets.items,
		    targets.count);
	return true;
}

/* A binary search. Its tests are of `copy`, which is `value` from ir_obscure(). */
static void emit_search(struct dispatcher *d, struct operand value, struct operand copy,
			const struct switch_case *cases, size_t count)
{
	struct ir_program *ir = d->l->ir;
	const size_t half = count / 2;

	assert(count > 0);
	if (count == 1) {
		ir_jump(ir, cases[0].label);
		return;
	}
	if (count >= TABLE_CASES_MIN && emit_table_switch(d, value, cases, count))
		return;
	/* A single value between two ranges with the same target needs only one test. */
	if (count == 3 && cases[0].label == cases[2].label &&
	    cases[1].first + 1 == cases[2].first) {
		ir_branch_constant(ir, BPF_JEQ, copy, (int64_t)cases[1].first, cases[1].label);
		ir_jump(ir, cases[0].label);
		return;
	}

	const uint32_t upper = ir_label(ir);

	ir_branch_constant(ir, BPF_JGE, copy, (int64_t)cases[half].first, upper);
	emit_search(d, value, copy, cases, half);
	ir_place(ir, upper);
	emit_search(d, value, copy, cases + half, count - half);
}

static void emit_switch(struct dispatcher *d, struct operand value, const struct switch_case *cases,
			size_t count)
{
	emit_search(d, value, ir_obscure(d->l->ir, value), cases, count);
}

static void go_by_selector(struct dispatcher *d, const struct case_list *cases)
{
	emit_switch(d, d->selector, cases->items, cases->count);
}

/* Computes the selector. Most firings match no clause, and are rejected here by number alone. */
static void emit_selector(struct dispatcher *d)
{
	struct lowering *l = d->l;
	struct ir_program *ir = l->ir;
	const struct probe_hook *hook = l->plan->hook;
	const size_t count = d->range_starts.count;
	const uint32_t wanted = ir_label(ir);
	const uint32_t known = ir_label(ir);
	struct case_list cases = { 0 };

	for (size_t range = 0; range < count; range++) {
		const bool is_wanted =
			d->next_label[range] != d->end || d->next_label[count + range] != d->end;

		add_case(d, &cases, range_selector(d, range), is_wanted ? wanted : d->ignored);
	}
	emit_switch(d, l->number, cases.items, cases.count);
	ir_place(ir, wanted);
	d->selector = ir_copy(ir, l->number);
	if (!hook->alternate)
		return;
	ir_branch_constant(ir, BPF_JEQ,
			   ir_alu_constant(ir, BPF_AND,
					   read_location(l, hook->alternate, d->ignored),
					   (int64_t)hook->alternate_mask),
			   0, known);
	ir_move(ir, d->selector, ir_alu_constant(ir, BPF_OR, l->number, SELECTOR_ALTERNATE));
	ir_place(ir, known);
}

static void admit_firing(struct dispatcher *d)
{
	struct lowering *l = d->l;

	require_running(l, d->ignored);
	if (d->needs_process_id)
		d->process_id = lower_alone(l, l->layout->script->process_id, d->ignored);
	if (l->plan->hook->ignores_tracer)
		ir_branch_constant(l->ir, BPF_JEQ, d->process_id, l->layout->script->tracer.pid,
				   d->ignored);
}

/*
 * Turns a breakpoint's cookie into a selector. If the hook has several programs, only the first
 * updates the record of calls.
 */
static void track_call(struct dispatcher *d)
{
	struct lowering *l = d->l;
	const struct script *script = l->layout->script;
	const struct node *selector = l->plan->clauses.items == l->plan->all.items
					      ? script->tracked_selector
					      : script->shared_selector;
	const uint32_t known = ir_label(l->ir);

	admit_firing(d);
	open_thread_pages(l, selector);
	l->cookie = read_location(l, l->plan->hook->number, d->ignored);
	l->number = ir_copy(l->ir, l->cookie);
	ir_branch_constant(l->ir, BPF_JLT, l->cookie, 1 << COOKIE_EVENT, known);
	ir_move(l->ir, l->number, narrow(l, lower_alone(l, selector, d->ignored), &type_uint));
	ir_place(l->ir, known);
}

/* Runs after every hit of a breakpoint, even one that was ignored. */
static void leave_breakpoint(struct lowering *l)
{
	const uint32_t done = ir_label(l->ir);

	l->cookie = read_location(l, l->plan->hook->number, done);
	lower_alone(l, l->layout->script->after_breakpoint, done);
	ir_place(l->ir, done);
}

static void emit_prologue(struct dispatcher *d)
{
	struct lowering *l = d->l;
	const struct probe_hook *hook = l->plan->hook;
	struct case_list cases = { 0 };

	if (hook->visits)
		open_visit(l, d->ignored);
	if (hook->watched)
		open_watched(l, d->ignored);
	if (hook->tracks_calls)
		track_call(d);
	else if (hook->number)
		l->number = narrow(l, read_location(l, hook->number, d->ignored), &type_uint);
	else
		l->number = ir_constant(0);
	emit_selector(d);
	if (!hook->tracks_calls) {
		admit_firing(d);
		open_thread_pages(l, NULL);
	}
	open_firing(l, d->ignored);
	for (size_t range = 0; range < 2 * d->range_starts.count; range++)
		add_case(d, &cases, range_selector(d, range), d->next_label[range]);
	go_by_selector(d, &cases);
}

typedef uint32_t site_fact(struct dispatcher *d, struct body *body, const struct probe_site *site);

static uint32_t text_offset(struct dispatcher *d, struct body *body, const char *text)
{
	const uint32_t offset = (uint32_t)layout_text(d->l->layout, text).value;

	body->inputs.name_limit = (uint32_t)max_u64(body->inputs.name_limit, offset);
	return offset;
}

static uint32_t function_offset(struct dispatcher *d, struct body *body,
				const struct probe_site *site)
{
	return text_offset(d, body, site->function);
}

static uint32_t module_offset(struct dispatcher *d, struct body *body,
			      const struct probe_site *site)
{
	return text_offset(d, body, site->module);
}

static uint32_t name_offset(struct dispatcher *d, struct body *body, const struct probe_site *site)
{
	return text_offset(d, body, site->name);
}

static uint32_t probe_id(struct dispatcher *d, struct body *body, const struct probe_site *site)
{
	(void)body;
	vec_push(d->l->layout->arena, &d->l->layout->object->probes, site);
	return site->id;
}

static uint32_t enabling(struct dispatcher *d, struct body *body, const struct probe_site *site)
{
	return clause_enabling(d->l->layout->script, body->clause, site);
}

static uint32_t probe_name(struct dispatcher *d, struct body *body, const struct probe_site *site)
{
	(void)body;
	return layout_probe_name(d->l->layout, site);
}

/*
 * Returns a property of the site that fired: a constant if all the entrance's sites agree, or else
 * a load from a table indexed by selector.
 */
static struct operand look_up(struct dispatcher *d, const struct entrance *entrance,
			      site_fact *fact_of)
{
	const uint32_t usual = fact_of(d, entrance->body, entrance->model->site);
	uint32_t least = UINT32_MAX;
	uint32_t most = 0;
	bool differ = false;

	vec_each(site, &entrance->sites) {
		differ |= fact_of(d, entrance->body, *site) != usual;
		least = (uint32_t)min_u64(least, (uint32_t)(*site)->first_selector);
		most = (uint32_t)max_u64(most, (uint32_t)(*site)->first_selector);
	}
	if (!differ)
		return ir_constant(usual);

	uint32_t *facts = ARENA_ARRAY(d->arena, uint32_t, most - least + 1);

	for (size_t i = entrance->sites.count; i-- > 0;) {
		const struct probe_site *site = entrance->sites.items[i];

		facts[(uint32_t)site->first_selector - least] = fact_of(d, entrance->body, site);
	}
	return load_row(d, facts, most - least + 1, d->l->number, least);
}

static uint32_t displacement(struct dispatcher *d, struct body *body, const struct probe_site *site)
{
	const struct input_source *sources = dict_get_number(d->sources, (uintptr_t)site);

	(void)body;
	return (uint32_t)sources[d->input].location->offset;
}

static struct operand read_input(struct dispatcher *d, const struct entrance *entrance,
				 size_t input)
{
	struct lowering *l = d->l;
	const struct location *location = entrance->model->sources[input].location;

	if (!is_displacement(location))
		return read_location(l, location, 0);
	d->sources = &entrance->sources;
	d->input = input;

	const struct operand base = read_location(l, location->base, 0);

	return ir_alu(l->ir, BPF_ADD, base,
		      ir_extend(l->ir, look_up(d, entrance, displacement), sizeof(int32_t), true));
}

static void load_inputs(struct dispatcher *d, const struct entrance *entrance)
{
	struct lowering *l = d->l;
	struct body *body = entrance->body;
	const struct probe_site *site = entrance->model->site;

	l->targets.abandon = body->after;
	for (size_t i = 0; i < body->clause->inputs.count; i++) {
		const struct input_source *source = &entrance->model->sources[i];
		const struct type *type = type_integer(source->size, source->is_signed);
		const struct operand value = narrow(l, read_input(d, entrance, i), type);

		ir_move(l->ir, body->inputs.values[i],
			convert_scalar(l, value, type, body->clause->inputs.items[i]));
	}
	if (body->clause->needs_probe_id)
		ir_move(l->ir, body->inputs.probe_id, look_up(d, entrance, probe_id));
	if (body->inputs.enabling.kind != OPERAND_NONE)
		ir_move(l->ir, body->inputs.enabling, look_up(d, entrance, enabling));
	if (body->inputs.probe_name.kind != OPERAND_NONE)
		ir_move(l->ir, body->inputs.probe_name, look_up(d, entrance, probe_name));
	if (body->clause->labels[LABEL_MODULE])
		ir_move(l->ir, body->inputs.labels[LABEL_MODULE],
			look_up(d, entrance, module_offset));
	if (body->clause->labels[LABEL_NAME])
		ir_move(l->ir, body->inputs.labels[LABEL_NAME], look_up(d, entrance, name_offset));
	if (!body->clause->function_name)
		return;
	ir_move(l->ir, body->inputs.name, look_up(d, entrance, function_offset));
	ir_move(l->ir, body->inputs.is_numbered, ir_constant(site->is_numbered));
	if (site->is_numbered)
		body->inputs.numbered_prefix = site->function;
}

static void emit_entrance(struct dispatcher *d, const struct entrance *entrance)
{
	struct ir_program *ir = d->l->ir;
	const struct probe_site *site = entrance->model->site;
	const struct node *condition = condition_of(entrance->body->clause, site);
	const uint32_t refused = ir_label(ir);

	ir->at = entrance->body->clause->at;
	ir_place(ir, entrance->label);
	d->l->targets.abandon = refused;
	if (site->pid)
		ir_branch_constant(ir, BPF_JNE, d->process_id, site->pid, refused);
	for (const struct probe_guard *guard = &site->guard; guard && guard->value;
	     guard = guard->next) {
		const struct operand value =
			read_location(d->l, guard->value, guard->must_be_readable ? 0 : refused);

		ir_branch_constant(ir, guard->is_negated ? BPF_JEQ : BPF_JNE,
				   ir_alu_constant(ir, BPF_AND, value, (int64_t)guard->mask),
				   (int64_t)guard->expected, refused);
	}
	if (condition)
		ir_branch_constant(ir, BPF_JEQ, lower_alone(d->l, condition, entrance->body->after),
				   0, refused);
	load_inputs(d, entrance);
	if (site->filter) {
		d->l->inputs = entrance->body->inputs;
		lower_filter(d->l, entrance->body->clause, site->filter, refused);
	}
	ir_jump(ir, entrance->body->label);
	ir_place(ir, refused);
	go_by_selector(d, &entrance->refused);
}

static void emit_body(struct dispatcher *d, const struct body *body)
{
	ir_place(d->l->ir, body->label);
	d->l->inputs = body->inputs;
	if (d->l->plan->hook->visits)
		pause_visits(d->l);
	lower_clause(d->l, body->clause, d->end);
	ir_place(d->l->ir, body->after);
	go_by_selector(d, &body->onward);
}

void lower_program(struct ir_program *ir, struct layout *layout, const struct program_plan *plan,
		   const struct compile_options *options)
{
	struct lowering l = {
		.ir = ir,
		.layout = layout,
		.plan = plan,
		.options = options,
		.context = ir_pointer_register(ir),
	};
	struct dispatcher d = {
		.l = &l, .arena = ir->arena, .end = ir_label(ir), .ignored = ir_label(ir)
	};

	ir_add(ir, (struct instruction){ .op = IR_CONTEXT, .result = l.context.id });
	gather(&d);
	plan_routes(&d);
	emit_prologue(&d);
	vec_each(group, &d.groups) {
		vec_each(entrance, &group->entrances)
			emit_entrance(&d, entrance);
		vec_each(body, &group->bodies)
			emit_body(&d, *body);
	}
	ir_place(ir, d.end);
	close_firing(&l);
	ir_place(ir, d.ignored);
	if (plan->hook->tracks_calls && layout->script->after_breakpoint)
		leave_breakpoint(&l);
	ir_return(ir, plan->hook->must_pass_event_on);
}
