#include "lang/probes/matcher.h"

#include <string.h>

#include "lang/base/units.h"
#include "lang/dialect.h"

static const char *key_of(const struct matcher *matcher,
			  const struct probe_description *description)
{
	struct arena *arena = matcher->arena;
	const char *key = arena_printf(arena, "%d %s", matcher->mode, description->dialect->name);

	vec_each(field, &description->fields)
		key = arena_printf(arena, "%s\n%s", key, field->text);
	return key;
}

/* Where to report a message: at the command-line argument whose value it quotes, if any. */
static struct loc place_for(const struct probe_description *description,
			    const struct diag_message *message)
{
	vec_each(field, &description->fields)
		if (message->at.offset == description->at.offset && !loc_is_argument(message->at) &&
		    loc_is_argument(field->at) && strstr(message->text, field->text))
			return field->at;
	return message->at;
}

void survey_description(struct matcher *matcher, const struct probe_description *description)
{
	struct diag ignored = { .arena = matcher->arena };

	matcher->mode = MATCH_SURVEYING;

	const char *key = key_of(matcher, description);
	struct site_list *none = ARENA_ARRAY(matcher->arena, struct site_list, 1);

	if (!dict_get(&matcher->known_sites, key)) {
		dict_put(matcher->arena, &matcher->known_sites, key, none);
		matcher->environment->wording = &description->dialect->wording;
		description->dialect->match_probe(matcher, description, none, &ignored);
	}
	matcher->mode = MATCH_ALONE;
}

/* A large script repeats its descriptions, so their sites are cached unless they can change. */
void match_description(struct matcher *matcher, const struct probe_description *description,
		       struct site_list *sites, struct diag *diag)
{
	const char *key = key_of(matcher, description);
	struct site_list *found = dict_get(&matcher->known_sites, key);
	struct diag own = { .arena = matcher->arena };

	if (!found) {
		found = ARENA_ARRAY(matcher->arena, struct site_list, 1);
		matcher->may_find_more = false;
		matcher->environment->wording = &description->dialect->wording;
		description->dialect->match_probe(matcher, description, found, &own);
		if (!own.messages.count && !matcher->may_find_more)
			dict_put(matcher->arena, &matcher->known_sites, key, found);
	}
	vec_each(site, found)
		vec_push(matcher->arena, sites, *site);
	if (!found->count && description->is_optional)
		return;
	vec_each(message, &own.messages) {
		message->at = place_for(description, message);
		diag_add(diag, *message);
	}
}

/* Matching nothing new is normal, so only errors from the providers are reported. */
void match_in_new_files(struct matcher *matcher, const struct probe_description *description,
			struct site_list *sites, struct diag *diag)
{
	struct diag ignored = { .arena = matcher->arena };

	matcher->mode = MATCH_IN_SCRIPT;
	matcher->late_diag = diag;
	matcher->environment->wording = &description->dialect->wording;
	if (!dict_get(&matcher->known_sites, key_of(matcher, description)))
		description->dialect->match_probe(matcher, description, sites, &ignored);
	matcher->late_diag = NULL;
	matcher->mode = MATCH_ALONE;
}

bool match_in_other_dialects(struct matcher *matcher, const struct probe_description *description,
			     bool may_guess, struct site_list *sites, struct diag *diag)
{
	for (const struct dialect *const *other = dialects; *other; other++)
		if (*other != description->dialect && (*other)->match_foreign_probe &&
		    (*other)->match_foreign_probe(matcher, description, may_guess, sites, diag))
			return true;
	return false;
}

static struct provider_info provider_named(const struct environment *environment, const char *name)
{
	vec_each(info, &environment->providers)
		if (strcmp(info->name, name) == 0)
			return *info;
	return (struct provider_info){ 0 };
}

static void survey_query(struct matcher *matcher, const struct probe_query *query)
{
	struct query_list *list = dict_get(&matcher->surveyed, query->provider);

	if (!list) {
		list = ARENA_ARRAY(matcher->arena, struct query_list, 1);
		dict_put(matcher->arena, &matcher->surveyed, query->provider, list);
	}
	vec_push(matcher->arena, list, *query);
}

struct found_sites matcher_find(struct matcher *matcher, const struct probe_query *query,
				struct diag *diag)
{
	struct environment *environment = matcher->environment;
	const struct provider_info info = provider_named(environment, query->provider);
	struct probe_query whole = *query;

	if (matcher->mode == MATCH_SURVEYING && info.compares_queries)
		survey_query(matcher, query);
	matcher->may_find_more |= info.finds_more;
	matcher->wants_user_exits |= info.finds_more && query->wants_exit;
	if (matcher->mode == MATCH_SURVEYING || (matcher->late_diag && !info.finds_more))
		return (struct found_sites){ 0 };
	if (matcher->mode == MATCH_IN_SCRIPT)
		whole.all_queries = dict_get(&matcher->surveyed, query->provider);
	return environment->find(environment, &whole,
				 matcher->late_diag ? matcher->late_diag : diag);
}

bool read_process_id(const struct probe_field *field, struct probe_process *process,
		     struct diag *diag)
{
	uint64_t pid = 0;

	if (strcmp(field->text, "*") != 0 && !parse_positive(field->text, INT32_MAX, &pid)) {
		diag_error(diag, field->at, "expected a process id or '*', not '%s'%s", field->text,
			   strcmp(field->text, "target") == 0 ? "; did you mean '$target'?" : "");
		return false;
	}
	*process = (struct probe_process){ .kind = pid ? PROCESS_ID : PROCESS_ALL,
					   .pid = (int32_t)pid,
					   .at = field->at };
	return true;
}
