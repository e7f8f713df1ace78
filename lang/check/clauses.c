/*
 * A clause is checked against one of its sites, and each fact that it needs about the site is
 * noted. Sites with the same facts share the result. The clause is checked again for the rest.
 */
#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/check/checker.h"
#include "lang/packet.h"

enum {
	CLAUSE_NODES_MAX = 500000,
	SCRIPT_NODES_MAX = 5000000,
};

/* Prefixes the predicate with the prelude's FAMILY_fires(), if the probe's family has one. */
static const struct node *with_family_condition(struct checker *c, const struct node *predicate,
						struct loc at)
{
	if (!c->site || !c->site->family)
		return predicate;

	const char *name = arena_printf(c->arena, "%s_fires", c->site->family);

	if (!dict_get(&c->prelude.functions, name))
		return predicate;

	const struct node *fires = call_prelude(c, name, at, NULL, NULL);

	return predicate ? make_binary(c, OP_LOGICAL_AND, at, fires, predicate) : fires;
}

static const struct node *check_predicate(struct checker *c, struct syntax *syntax)
{
	c->in_predicate = true;
	c->predicate_variables.count = 0;

	const struct node *value = check_value(c, syntax);
	const struct node *predicate =
		value->type->kind == TYPE_ARRAY && rules_of(c)->rejects_array_predicates
			? reject(c, syntax->at, "an array is not a predicate; test an element")
			: as_condition(c, value);

	c->in_predicate = false;
	if (!c->frame->module->dialect->rules.unassigned_fails_predicate)
		return predicate;

	struct dict seen = { 0 };

	vec_each(variable, &c->predicate_variables) {
		if (dict_get(&seen, (*variable)->name))
			continue;
		dict_put(c->arena, &seen, (*variable)->name, *variable);

		struct node *test =
			make_intrinsic(c, INTRINSIC_IS_ASSIGNED, "assigned", syntax->at, &type_int);

		test->variable = *variable;
		test->variable->tracks_assignment = true;
		predicate = make_binary(c, OP_LOGICAL_AND, syntax->at, test, predicate);
	}
	return predicate;
}

static const struct node *on_chosen_cpu(struct checker *c, const struct node *predicate,
					struct loc at)
{
	if (c->settings->only_cpu == EVERY_CPU || c->frame->module->is_prelude ||
	    !ask_site(c, ASK_IN_KERNEL_HOOK, 0, "cpu", at)->value)
		return predicate;

	const struct node *is_there =
		make_binary(c, OP_EQUAL, at, call_prelude(c, "current_cpu", at, NULL, NULL),
			    make_constant(c, at, &type_int, (int64_t)c->settings->only_cpu));

	return predicate ? make_binary(c, OP_LOGICAL_AND, at, is_there, predicate) : is_there;
}

/* Builds `others || function() == id || ...` for each id. `others` may be NULL. */
static const struct node *or_has_id(struct checker *c, const struct node *others,
				    const char *function, const struct chosen_ids *ids,
				    struct loc at)
{
	for (size_t i = 0; i < ids->count; i++) {
		const struct node *has_id =
			make_binary(c, OP_EQUAL, at, call_prelude(c, function, at, NULL, NULL),
				    make_constant(c, at, &type_long, (int64_t)ids->items[i]));

		others = others ? make_binary(c, OP_LOGICAL_OR, at, others, has_id) : has_id;
	}
	return others;
}

static const struct node *in_chosen_thread(struct checker *c, const struct node *predicate,
					   struct loc at)
{
	const struct chosen_ids *processes = &c->settings->only_processes;
	const struct chosen_ids *threads = &c->settings->only_threads;

	if (!(processes->count + threads->count) || c->frame->module->is_prelude ||
	    !ask_site(c, ASK_IN_KERNEL_HOOK, 0, "pid", at)->value)
		return predicate;

	const struct node *is_chosen = or_has_id(c, or_has_id(c, NULL, "process_id", processes, at),
						 "thread_id", threads, at);

	return predicate ? make_binary(c, OP_LOGICAL_AND, at, is_chosen, predicate) : is_chosen;
}

/* Whether the expression reads a variable that is not yet defined, and is not in `own`. */
static bool reads_new_name(struct checker *c, const struct syntax *syntax, const struct dict *own)
{
	if (!syntax)
		return false;
	if (syntax->kind == SYNTAX_NAME)
		return !dict_get(own, syntax->text) && is_free_name(c, syntax) &&
		       dict_get(&c->frame->module->assigned_names, syntax->text);
	vec_each(child, &syntax->children)
		if (reads_new_name(c, *child, own))
			return true;
	return false;
}

static bool is_own_thread_variable(const struct node *node, const void *module)
{
	const struct dict *threads = &((const struct module *)module)->threads;

	return node->variable && node->variable->class == VARIABLE_THREAD &&
	       dict_get(threads, node->variable->name) == node->variable;
}

static void check_thread_variables(struct checker *c, struct loc at)
{
	if (c->site && c->site->thread_variable_problem &&
	    clause_has_node(c->clause, is_own_thread_variable, &c->user))
		reject(c, at, "%s cannot use thread variables: %s", c->site->description,
		       c->site->thread_variable_problem);
}

/* Whether the expression changes something, or may depend on the probe's arguments. */
static bool needs_event(struct checker *c, const struct syntax *syntax)
{
	if (!syntax)
		return false;
	if (syntax->kind == SYNTAX_ASSIGN || syntax->kind == SYNTAX_POSTFIX ||
	    syntax->kind == SYNTAX_CALL)
		return true;
	if (syntax->kind == SYNTAX_NAME)
		return syntax->storage == STORAGE_DEFAULT
			       ? !is_word_in(syntax->text, "pid tid ppid uid execname __pid __tid "
							   "__ppid __uid __pname")
			       : syntax->storage != STORAGE_THREAD;
	vec_each(child, &syntax->children)
		if (needs_event(c, *child))
			return true;
	return false;
}

/*
 * The operands of a predicate's && that only select threads, such as `pid == 1`. NULL if there are
 * none.
 */
static const struct node *check_choice_of_thread(struct checker *c, struct syntax *syntax)
{
	if (!syntax || syntax->kind != SYNTAX_BINARY || syntax->op != OP_LOGICAL_AND)
		return !syntax || needs_event(c, syntax) ? NULL : check_predicate(c, syntax);

	const struct node *left = check_choice_of_thread(c, syntax_child(syntax, 0));
	const struct node *right = check_choice_of_thread(c, syntax_child(syntax, 1));

	if (left && right)
		return make_binary(c, OP_LOGICAL_AND, syntax->at, left, right);
	return left ? left : right;
}

/*
 * Some sites stand for events that cannot be reported. There the prelude's FAMILY_unseen() counts
 * them as lost, in the threads that the predicate could select. Returns false at any other site.
 */
static bool check_unseen(struct checker *c, const struct syntax *syntax, struct node *body)
{
	const char *name = c->site && c->site->family
				   ? arena_printf(c->arena, "%s_unseen", c->site->family)
				   : NULL;

	if (!name || !dict_get(&c->prelude.functions, name))
		return false;
	c->clause->is_added = true;
	c->clause->predicate =
		in_chosen_thread(c, check_choice_of_thread(c, syntax_child(syntax, 0)), syntax->at);
	c->clause->body = add_child(c, body, call_prelude(c, name, syntax->at, NULL, NULL));
	return true;
}

static void check_parts(struct checker *c, const struct syntax *syntax)
{
	struct node *body = make_node(c, NODE_BLOCK, syntax->at, &type_void);
	struct node *statements = make_node(c, NODE_BLOCK, syntax->at, &type_void);
	struct syntax *condition = syntax_child(syntax, 0);
	struct dict assigned = { 0 };

	c->frame->entry = body;
	c->questions.count = 0;
	c->missed.text = NULL;
	c->effects = 0;
	c->always_records = false;
	c->node_limit = min_u64(c->nodes + CLAUSE_NODES_MAX, SCRIPT_NODES_MAX);
	collect_assigned_names(c, condition, &assigned);

	const char *bookkeeping = bookkeeping_of(c, c->site);

	if (bookkeeping) {
		c->clause->is_added = true;
		c->clause->body =
			add_child(c, body, call_prelude(c, bookkeeping, syntax->at, NULL, NULL));
		return;
	}
	if (check_unseen(c, syntax, body))
		return;

	/* The predicate may read a variable that the body is the first to assign. */
	const bool is_body_first =
		rules_of(c)->declares_in_order && reads_new_name(c, condition, &assigned);

	if (is_body_first)
		check_statements(c, syntax_child(syntax, 1), statements);

	const struct node *predicate = condition ? check_predicate(c, condition) : NULL;

	if (syntax->own)
		predicate = dialect_of(c)->semantics->check_clause(c, syntax, statements);
	predicate =
		in_chosen_thread(c, with_family_condition(c, predicate, syntax->at), syntax->at);
	c->clause->predicate = on_chosen_cpu(c, predicate, syntax->at);
	if (!is_body_first)
		check_statements(c, syntax_child(syntax, 1), statements);
	reject_undeferred_c_calls(c, statements);
	add_moment(c, body, statements);
	add_announced(c, body, statements);
	c->clause->body = body;
	mark_allocated_accesses(c);
	check_thread_variables(c, syntax->at);
}

static void add_packet_route(struct checker *c, const struct site_list *sites, struct loc at)
{
	vec_each(site, sites)
		if (c->site->filter && (*site)->filter && (*site)->filter->needs_route &&
		    !c->clause->packet_route)
			c->clause->packet_route = call_prelude(c, "packet_route", at, NULL, NULL);
}

static void add_site_conditions(struct checker *c, struct loc at)
{
	struct dict added = { 0 };
	struct node *calls = NULL;

	vec_each(own, &c->clause->sites) {
		const char *condition = own->site->condition;

		if (!condition || dict_get(&added, condition))
			continue;
		if (!calls)
			calls = make_node(c, NODE_BLOCK, at, &type_void);
		add_child(c, calls, call_prelude(c, condition, at, NULL, NULL));
		dict_put(c->arena, &added, condition, calls);
	}
	c->clause->site_conditions = calls;
}

/* A timer whose predicate is constant false is dropped, so that it never wakes vtrace. */
static bool is_idle_timer(const struct clause *clause, const struct probe_site *site)
{
	return site->hook->kind == HOOK_TIMER && clause->predicate &&
	       clause->predicate->kind == NODE_CONSTANT && !clause->predicate->value;
}

void check_clause(struct checker *c, struct module *module, const struct syntax *syntax,
		  const struct site_list *sites, uint32_t ordinal, uint32_t enabling)
{
	struct site_list waiting = *sites;
	struct left_out_copies left_out = { 0 };

	c->sites = sites;
	note_label_counts(c, sites);
	do {
		struct scope scope = { 0 };
		struct frame frame = { .module = module, .scope = &scope, .outermost = &scope };
		struct clause clause = { .ordinal = ordinal,
					 .enabling = enabling,
					 .dialect = module->dialect };
		struct site_list others = { 0 };

		if (!module->is_prelude)
			clause.at = syntax->at;
		c->frame = &frame;
		c->clause = &clause;
		c->site = waiting.count ? waiting.items[0] : NULL;
		clause.is_declared = waiting.count && waiting.items[0]->family;
		clause.is_in_go = waiting.count && waiting.items[0]->is_in_go;
		check_parts(c, syntax);
		add_packet_route(c, &waiting, syntax->at);
		note_text_inputs(c);
		vec_each(site, &waiting) {
			if (!answers_alike(c, *site))
				vec_push(c->arena, &others, *site);
			else if (c->missed.text)
				leave_out_copy(c, *site, &left_out, &others);
			else if (!is_idle_timer(&clause, *site))
				add_site(c, *site);
		}
		add_site_conditions(c, syntax->at);
		vec_each(site, &clause.sites)
			check_pinned_site(c, site->site);
		vec_push(c->arena, &c->script->clauses, clause);
		c->frame = NULL;
		c->clause = NULL;
		waiting = others;
	} while (waiting.count);
	report_left_out_copies(c, &left_out, sites->count);
}
