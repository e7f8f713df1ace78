/*
 * A normal probe cannot take a page fault. So before a clause that reads a process's strings or
 * global variables, a sleepable clause is added that faults their pages in. If the clause reads
 * vector registers, the added one also makes the kernel save them.
 */
#include "lang/check/checker.h"

static bool reads_user_text(const struct node *node, const void *unused)
{
	(void)unused;
	return node->intrinsic == INTRINSIC_READ_USER_STRING;
}

static uint64_t bit_of(int64_t input)
{
	return input >= 0 && input < 64 ? UINT64_C(1) << input : 0;
}

/* A bit for each input that is the first argument of a function that reads a user string. */
static uint64_t inputs_read(const struct node *node)
{
	uint64_t inputs = 0;

	if (!node)
		return 0;
	vec_each(child, &node->children)
		inputs |= inputs_read(*child);
	if (node->kind != NODE_CALL || !node->children.count)
		return inputs;

	const struct node *first = node_child(node_child(node, 0), 0);

	while (first && first->kind == NODE_CONVERT)
		first = node_child(first, 0);
	if (first && first->kind == NODE_INPUT && node_any(node, reads_user_text, NULL))
		inputs |= bit_of(first->value);
	return inputs;
}

static bool is_text_argument(const struct probe_site *site, const struct question *question)
{
	const bool is_numbered =
		question->kind == ASK_ARGUMENT || question->kind == ASK_RAW_ARGUMENT ||
		question->kind == ASK_ARGUMENT_WORD || question->kind == ASK_TYPED_ARGUMENT;
	const struct probe_value *value = NULL;

	if (question->kind == ASK_NAMED_ARGUMENT)
		value = site_value_named(site, question->name);
	else if (is_numbered && question->index < site->argument_count)
		value = &site->arguments[question->index];
	return value && value->type && value->type->kind == TYPE_POINTER &&
	       holds_bytes(value->type);
}

void note_text_inputs(struct checker *c)
{
	struct clause *clause = c->clause;

	if (!c->site || !clause->inputs.count || !clause_has_node(clause, reads_user_text, NULL))
		return;
	clause->text_inputs = inputs_read(clause->predicate) | inputs_read(clause->body);
	vec_each(question, &c->questions)
		if (is_text_argument(c->site, question))
			clause->text_inputs |= bit_of(question->input);
}

static bool is_thread_local(const struct node *node, const void *unused)
{
	(void)unused;
	return node->global &&
	       (node->global->kind == GLOBAL_THREAD || node->global->kind == GLOBAL_THREAD_BY_SLOT);
}

static bool must_save_thread_pointer(const struct checker *c, const struct clause *clause)
{
	return c->environment->tracer.machine.has_stale_thread_pointer &&
	       clause_has_node(clause, is_thread_local, NULL);
}

static const struct node *make_prefaults(struct checker *c, const struct clause *clause)
{
	struct node *body = make_node(c, NODE_BLOCK, clause->at, &type_void);

	for (int64_t i = 0; i < (int64_t)clause->inputs.count; i++) {
		if (!(clause->text_inputs & bit_of(i)))
			continue;

		struct node *input = make_node(c, NODE_INPUT, clause->at, clause->inputs.items[i]);

		input->value = i;
		add_child(c, body,
			  add_child(c,
				    make_intrinsic(c, INTRINSIC_TOUCH, "touch", clause->at,
						   &type_void),
				    input));
	}
	touch_user_globals(c, clause, body);
	if (clause_has_node(clause, is_vector_read, NULL))
		add_child(c, body, call_prelude(c, "save_vectors", clause->at, NULL, NULL));
	if (must_save_thread_pointer(c, clause))
		add_child(c, body, call_prelude(c, "save_thread_pointer", clause->at, NULL, NULL));
	return body;
}

static bool is_static_global(const struct node *node, const void *unused)
{
	(void)unused;
	return node->global && node->global->kind == GLOBAL_STATIC;
}

bool needs_prefault(const struct checker *c, const struct clause *clause)
{
	return clause->text_inputs || clause_has_node(clause, is_static_global, NULL) ||
	       clause_has_node(clause, is_vector_read, NULL) || must_save_thread_pointer(c, clause);
}

static struct clause prefault_clause(struct checker *c, const struct clause *clause)
{
	struct clause prefault = { .at = clause->at,
				   .ordinal = clause->ordinal,
				   .is_declared = clause->is_declared,
				   .dialect = clause->dialect,
				   .inputs = clause->inputs };

	vec_each(own, &clause->sites) {
		const struct probe_hook *hook =
			c->environment->sleeping_hook(c->environment, own->site->hook);
		struct probe_site *site =
			hook ? arena_copy(c->arena, own->site, sizeof(*site)) : NULL;

		if (!site)
			continue;
		site->hook = hook;
		vec_push(c->arena, &prefault.sites, { site, own->sources });
	}
	prefault.body = make_prefaults(c, clause);
	return prefault;
}

/* Prefault clauses go first, so that their programs run before those that read the strings. */
void add_prefault_clauses(struct checker *c)
{
	const struct checked_clauses own = c->script->clauses;
	struct frame frame = { .module = &c->user };

	c->frame = &frame;
	c->script->clauses = (struct checked_clauses){ 0 };
	vec_each(clause, &own) {
		const struct clause prefault = needs_prefault(c, clause)
						       ? prefault_clause(c, clause)
						       : (struct clause){ 0 };

		if (prefault.sites.count)
			vec_push(c->arena, &c->script->clauses, prefault);
	}
	vec_each(clause, &own)
		vec_push(c->arena, &c->script->clauses, *clause);
	c->frame = NULL;
}
