/* Collects a script's clauses, and finds the sites that their probe descriptions match. */
#include <inttypes.h>
#include <string.h>

#include "lang/check/job.h"
#include "lang/check/kernel_features.h"

static bool is_optional(const struct job *job, const struct probe_description *description)
{
	vec_each(field, &description->fields)
		vec_each(optional, &job->input->optional_fields)
			if (strcmp(field->text, *optional) == 0)
				return true;
	return false;
}

/*
 * If a shipped tool's probe fails, the user's input is at fault, so messages name the tool, not a
 * line of it.
 */
static void hide_lines(struct arena *arena, struct probe_description *description, const char *tool)
{
	description->at = loc_of_argument(arena, tool);
	vec_each(field, &description->fields) {
		if (loc_is_argument(field->at))
			continue;
		field->at = loc_of_argument(arena, tool);
		description->is_built_in |= field->text[0] == '/';
	}
}

/*
 * Reports a clause's messages, except those about probes that Linux lacks, which wait for
 * report_absences(). Another system's call is an error at once if the clause matches nothing else.
 */
static void report_matching(struct job *job, const struct matched_clause *clause,
			    const struct diag *own)
{
	vec_each(message, &own->messages) {
		job->checker.has_absent_events |= message->is_about_absent_event;
		if (message->is_about_absent_event ||
		    (message->absent_syscall && clause->sites.count))
			vec_push(own->arena, &job->absences, *message);
		else
			diag_add(job->diag, *message);
	}
}

/*
 * Other systems' calls share one warning. A probe whose event never happens on Linux rightly counts
 * 0, so it too gets only a warning, unless the script has no other probes.
 */
static void report_absences(struct job *job)
{
	struct arena *arena = job->checker.arena;
	struct dict seen = { 0 };
	const char *names = NULL;
	struct loc first = { 0 };

	vec_each(message, &job->absences) {
		const char *name = message->absent_syscall;

		if (!name || dict_get(&seen, name))
			continue;
		dict_put(arena, &seen, name, job);
		if (!names)
			first = message->at;
		names = names ? arena_printf(arena, "%s, %s", names, name) : name;
	}
	if (names)
		diag_warning(job->diag, first,
			     "these probes match nothing, since Linux has no such system call: %s",
			     names);
	vec_each(message, &job->absences) {
		if (message->absent_syscall)
			continue;
		if (job->sites)
			diag_warning(job->diag, message->at, "this never fires: %s", message->text);
		else
			diag_add(job->diag, *message);
	}
}

void match_clause(struct job *job, struct matched_clause *clause)
{
	struct checker *c = &job->checker;
	struct diag own = { .arena = c->arena };

	vec_each(description, clause->syntax->descriptions) {
		const size_t before = clause->sites.count;

		if (job->sites > SITES_MAX)
			break;
		if (job->input->tool)
			hide_lines(c->arena, description, job->input->tool);
		description->is_optional |=
			c->settings->allows_no_match || is_optional(job, description);
		match_description(&job->matcher, description, &clause->sites, &own);
		job->sites += clause->sites.count - before;
		if (job->sites > SITES_MAX)
			diag_error(job->diag, description->at,
				   "the clauses up to here match more than %d probes in all",
				   SITES_MAX);
	}
	report_matching(job, clause, &own);
}

/* Lists the clause's probes. A probe with several sites is listed once. */
static void note_matches(struct job *job, struct matched_clause *clause,
			 struct text_matches *matches)
{
	struct arena *arena = job->checker.arena;
	struct dict *seen = ARENA_ARRAY(arena, struct dict, 1);

	clause->enabling = job->enablings + 1;
	vec_each(site, &clause->sites) {
		if (!(*site)->id || (*site)->is_numbered || (*site)->is_placeholder ||
		    dict_get(seen, (*site)->description) || bookkeeping_of(&job->checker, *site))
			continue;
		dict_put(arena, seen, (*site)->description,
			 ARENA_NEW(arena, uint32_t, ++job->enablings));
		vec_push(arena, matches, { .site = *site });
	}
	dict_put_number(arena, &job->checker.script->enablings, clause->enabling, seen);
}

/* Adds a first BEGIN clause, which assigns the initial values of top-level declarations. */
void add_initialisers(struct job *job, const struct syntax *items)
{
	struct arena *arena = job->checker.arena;
	struct syntax *block = syntax_new(arena, SYNTAX_BLOCK, items->at);

	vec_each(item, &items->children) {
		bool has_value = false;

		if ((*item)->kind != SYNTAX_DECLARATIONS)
			continue;
		vec_each(declaration, &(*item)->children) {
			has_value |= syntax_child(*declaration, 1) != NULL;
			if ((*declaration)->storage == STORAGE_AUTO)
				diag_error(job->diag, (*declaration)->at,
					   "an __auto variable belongs inside a clause");
			else if (class_of((*declaration)->storage) != VARIABLE_GLOBAL &&
				 syntax_child(*declaration, 1))
				diag_error(
					job->diag, (*declaration)->at,
					"a thread variable starts at zero, and takes no initial value");
		}
		if (has_value)
			syntax_add(arena, block, *item);
	}
	if (!block->children.count)
		return;

	struct syntax *clause = syntax_new(arena, SYNTAX_CLAUSE, syntax_child(block, 0)->at);
	struct description_list *descriptions = ARENA_ARRAY(arena, struct description_list, 1);
	struct probe_description begin = { .dialect = prelude_dialect, .at = clause->at };

	vec_push(arena, &begin.fields, { .text = "BEGIN", .at = clause->at });
	vec_push(arena, descriptions, begin);
	clause->descriptions = descriptions;
	syntax_add(arena, syntax_add(arena, clause, NULL), block);
	vec_push(arena, &job->clauses, { .syntax = clause });
}

static bool calls(const struct syntax *syntax, const char *function)
{
	if (!syntax)
		return false;
	vec_each(child, &syntax->children)
		if (calls(*child, function))
			return true;
	return syntax->kind == SYNTAX_CALL && strcmp(syntax->text, function) == 0;
}

/*
 * Several probes may share one hook and selector. Keeps the first of each such group in `sites`,
 * and returns the rest.
 */
static struct site_list take_overlaps(struct arena *arena, struct site_list *sites)
{
	struct arena scratch = { 0 };
	struct dict first = { 0 };
	struct site_list kept = { 0 }, overlaps = { 0 };

	vec_each(site, sites) {
		const char *place =
			arena_printf(&scratch, "%p %" PRIu64, (const void *)(*site)->hook,
				     (*site)->first_selector);
		const struct probe_site *other = dict_get(&first, place);
		struct site_list *list = other && other->id != (*site)->id ? &overlaps : &kept;

		if (!other)
			dict_put(&scratch, &first, place, (void *)*site);
		vec_push(arena, list, *site);
	}
	arena_free(&scratch);
	*sites = kept;
	return overlaps;
}

/*
 * Adds a clause whose dialect matches it as a whole. If several of its probes share a site, the
 * clause is added again for each, so that each fires.
 */
static void add_whole_clause(struct job *job, const struct dialect *dialect,
			     struct matched_clause clause, struct text_matches *matches)
{
	dialect->match_clause(&job->matcher, clause.syntax, &clause.sites, job->diag);
	job->sites += clause.sites.count;
	if (job->sites > SITES_MAX) {
		diag_error(job->diag, clause.syntax->at,
			   "the clauses up to here match more than %d probes in all", SITES_MAX);
		return;
	}
	do {
		const struct site_list overlaps = take_overlaps(job->checker.arena, &clause.sites);

		note_matches(job, &clause, matches);
		vec_push(job->checker.arena, &job->clauses, clause);
		clause.sites = overlaps;
		clause.is_repeat = true;
	} while (clause.sites.count);
}

static void add_unit(struct job *job, const struct unit *unit, size_t index)
{
	const struct script_text *text = &job->input->texts.items[index];

	vec_each(item, &unit->items->children) {
		struct matched_clause clause = { .syntax = *item };

		if ((*item)->kind != SYNTAX_CLAUSE || is_for_other_kernels(&job->checker, *item))
			continue;
		if (text->is_header)
			diag_error(job->diag, (*item)->at, "a header cannot hold a clause");
		if (text->dialect->match_clause) {
			if (job->sites <= SITES_MAX)
				add_whole_clause(job, text->dialect, clause,
						 &job->checker.script->matches[index]);
			continue;
		}
		job->checker.changes_settings |= calls(*item, "setopt");
		match_clause(job, &clause);
		/* Skip an optional clause with no probes: its types may be missing too. */
		if (!clause.sites.count && is_optional(job, (*item)->descriptions->items))
			continue;
		share_bookkeeping(job, &clause.sites);
		note_matches(job, &clause, &job->checker.script->matches[index]);
		vec_push(job->checker.arena, &job->clauses, clause);
	}
}

/* Whether the field has this text or, if the text is `$name`, came from that option. */
static bool is_field(const struct job *job, const struct probe_field *field, const char *text)
{
	const struct script_macro *macro =
		*text == '$' ? dict_get(&job->input->macros, text + 1) : NULL;

	if (!macro)
		return !loc_is_argument(field->at) && strcmp(field->text, text) == 0;
	return loc_is_argument(field->at) && strcmp(field->at.source->name, macro->label) == 0;
}

static bool is_disabled(const struct job *job, const struct probe_description *description)
{
	vec_each(field, &description->fields)
		vec_each(disabled, &job->input->disabled_fields)
			if (is_field(job, field, *disabled))
				return true;
	return false;
}

/* Removes the probes that the script's options turn off, and the clauses that have no others. */
static void remove_disabled(const struct job *job, struct syntax *items)
{
	size_t kept = 0;

	vec_each(item, &items->children) {
		if ((*item)->kind == SYNTAX_CLAUSE) {
			struct description_list *enabled =
				ARENA_ARRAY(job->checker.arena, struct description_list, 1);

			vec_each(description, (*item)->descriptions)
				if (!is_disabled(job, description))
					vec_push(job->checker.arena, enabled, *description);
			if (!enabled->count)
				continue;
			(*item)->descriptions = enabled;
		}
		items->children.items[kept++] = *item;
	}
	items->children.count = kept;
}

void add_clauses(struct job *job, const struct unit *units)
{
	for (size_t i = 0; i < job->input->texts.count && job->input->disabled_fields.count; i++)
		remove_disabled(job, units[i].items);
	for (size_t i = 0; i < job->input->texts.count; i++)
		vec_each(item, &units[i].items->children)
			if ((*item)->kind == SYNTAX_CLAUSE &&
			    !is_for_other_kernels(&job->checker, *item))
				vec_each(description, (*item)->descriptions)
					survey_description(&job->matcher, description);
	job->matcher.mode = MATCH_IN_SCRIPT;
	for (size_t i = 0; i < job->input->texts.count; i++)
		add_unit(job, &units[i], i);
	job->matcher.mode = MATCH_ALONE;
	report_absences(job);
}
