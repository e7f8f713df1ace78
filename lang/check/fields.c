/*
 * A program on a tracepoint sees either its raw arguments or the fields of its event, never both. A
 * clause gets the arguments, unless it reads a name that only a field has. The other clauses on
 * that tracepoint then use the event too if they can, so that they still run in one program.
 */
#include <fnmatch.h>

#include "lang/base/str.h"
#include "lang/check/job.h"

/* The names that a clause reads, including through the functions and inlines that it uses. */
struct survey {
	struct checker *checker;
	VEC(const struct syntax *) uses; /* each __args->NAME */
	bool reads_by_position;
	const struct syntax *firing_variable; /* any that the clause mentions, or NULL */
	struct dict reached;
	VEC(const struct syntax *) waiting;
};

static void reach(struct survey *survey, const char *name, const struct syntax *body)
{
	if (!body || dict_get(&survey->reached, name))
		return;
	dict_put(survey->checker->arena, &survey->reached, name, survey);
	vec_push(survey->checker->arena, &survey->waiting, body);
}

static bool is_positional(const char *name)
{
	return is_word_in(name, "args print_args") || fnmatch("arg[0-9]", name, 0) == 0 ||
	       fnmatch("__arg[1-9]*", name, 0) == 0 || fnmatch("__r[1-9]*", name, 0) == 0;
}

static void find_uses(struct survey *survey, const struct syntax *syntax)
{
	const struct module *module = &survey->checker->user;

	if (!syntax)
		return;
	vec_each(child, &syntax->children)
		find_uses(survey, *child);
	if (syntax->kind == SYNTAX_CALL || syntax->kind == SYNTAX_NAME)
		survey->reads_by_position |= is_positional(syntax->text);
	if (syntax->kind == SYNTAX_NAME && syntax->storage == STORAGE_FIRING)
		survey->firing_variable = syntax;
	if (is_named_argument(syntax)) {
		vec_push(survey->checker->arena, &survey->uses, syntax);
	} else if (syntax->kind == SYNTAX_CALL) {
		const struct function *function = dict_get(&module->functions, syntax->text);

		reach(survey, syntax->text, function ? function->body : NULL);
	} else if (syntax->kind == SYNTAX_NAME) {
		const struct inline_value *definition = dict_get(&module->inlines, syntax->text);

		reach(survey, syntax->text, definition ? definition->value : NULL);
	}
}

/*
 * The clause's first use of a name that the site `without` lacks. If `with` is not NULL, that site
 * must have the name.
 */
static const struct syntax *first_use(const struct survey *survey, const struct probe_site *without,
				      const struct probe_site *with)
{
	vec_each(use, &survey->uses)
		if (!site_value_named(without, (*use)->text) &&
		    (!with || site_value_named(with, (*use)->text)))
			return *use;
	return NULL;
}

/*
 * Returns a copy of the raw tracepoint's site on its event's hook. `field` is the name that
 * requires this.
 */
static const struct probe_site *on_event(struct arena *arena, const struct probe_site *raw,
					 const struct probe_site *event, const char *field)
{
	struct probe_site *site = arena_copy(arena, raw, sizeof(*raw));
	VEC(struct probe_value) values = { 0 };

	site->hook = event->hook;
	site->fields_query = NULL;
	site->arguments = NULL;
	site->argument_count = 0;
	site->argument_problem = arena_printf(
		arena,
		"this clause reads the field '%s', and so has no raw arguments; use a clause for each",
		field);
	for (uint32_t i = 0; i < event->named_count; i++)
		vec_push(arena, &values, event->named_values[i]);
	for (uint32_t i = 0; i < raw->argument_count; i++)
		vec_push(arena, &values,
			 { .name = raw->arguments[i].name, .problem = site->argument_problem });
	site->named_values = values.items;
	site->named_count = (uint32_t)values.count;
	return site;
}

/*
 * Returns a copy of `raw` that also lists the event's fields, to suggest them for an unknown name.
 */
static const struct probe_site *with_suggestions(struct arena *arena, const struct probe_site *raw,
						 const struct probe_site *event)
{
	struct probe_site *site = arena_copy(arena, raw, sizeof(*raw));
	VEC(struct probe_value) values = { 0 };

	for (uint32_t i = 0; i < event->named_count; i++)
		if (!site_value_named(raw, event->named_values[i].name))
			vec_push(arena, &values, event->named_values[i]);
	site->named_values = values.items;
	site->named_count = (uint32_t)values.count;
	return site;
}

/* A tracepoint whose fields some clause reads. */
struct moved_tracepoint {
	const struct probe_site *event;
	const char *field;
};

static const struct probe_site *move_if_needed(struct job *job, const struct survey *survey,
					       const struct probe_site *raw, struct dict *moved)
{
	struct arena *arena = job->checker.arena;
	const struct syntax *unknown = first_use(survey, raw, NULL);

	if (!unknown)
		return raw;

	struct probe_query query = *raw->fields_query;

	query.at = unknown->at;

	const struct found_sites events = matcher_find(&job->matcher, &query, job->diag);

	if (!events.count)
		return raw;

	const struct probe_site *event = events.items[0];
	const struct syntax *field = first_use(survey, raw, event);

	if (!field)
		return with_suggestions(arena, raw, event);
	dict_put(arena, moved, raw->hook->name,
		 ARENA_NEW(arena, struct moved_tracepoint, event, field->text));
	return on_event(arena, raw, event, field->text);
}

/* Whether each name that the clause reads is both an argument and a field, of the same type. */
static bool means_the_same(const struct survey *survey, const struct probe_site *raw,
			   const struct probe_site *event)
{
	vec_each(use, &survey->uses) {
		const struct probe_value *argument = site_value_named(raw, (*use)->text);
		const struct probe_value *field = site_value_named(event, (*use)->text);

		if (!argument || !field || !type_equal(argument->type, field->type))
			return false;
	}
	return !survey->reads_by_position;
}

static const struct probe_site *follow_others(struct job *job, const struct survey *survey,
					      const struct probe_site *raw, struct dict *moved)
{
	const struct moved_tracepoint *other = dict_get(moved, raw->hook->name);

	if (!other)
		return raw;
	if (means_the_same(survey, raw, other->event))
		return on_event(job->checker.arena, raw, other->event, other->field);
	if (survey->firing_variable)
		diag_warning(job->diag, survey->firing_variable->at,
			     "this clause reads the raw arguments of %s, so it does not share this "
			     "variable with the clauses that read its fields",
			     raw->description);
	return raw;
}

static struct survey survey_clause(struct checker *c, const struct syntax *clause)
{
	struct survey survey = { .checker = c };

	find_uses(&survey, clause);
	for (size_t i = 0; i < survey.waiting.count; i++)
		find_uses(&survey, survey.waiting.items[i]);
	return survey;
}

typedef const struct probe_site *site_chooser(struct job *job, const struct survey *survey,
					      const struct probe_site *raw, struct dict *moved);

static void replace_raw_sites(struct job *job, site_chooser *choose, struct dict *moved)
{
	vec_each(clause, &job->clauses) {
		struct survey survey = { 0 };

		vec_each(site, &clause->sites) {
			if (!(*site)->fields_query)
				continue;
			if (!survey.checker)
				survey = survey_clause(&job->checker, clause->syntax);
			*site = choose(job, &survey, *site, moved);
		}
	}
}

void choose_fields(struct job *job)
{
	struct dict moved = { 0 }; /* struct moved_tracepoint, by name */

	replace_raw_sites(job, move_if_needed, &moved);
	replace_raw_sites(job, follow_others, &moved);
}
