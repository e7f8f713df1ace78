#include "runtime/providers/syscall/claims.h"

#include <fnmatch.h>

#include "runtime/providers/syscall/aliases.h"

/* Penalties. A claim's rank is the sum of those that apply. */
enum { IS_RESPELT = 1, IS_SOLARIS = 2, IS_ALIAS = 4, IS_FROM_GLOB = 8, RANKS = 16 };

static bool matches(const struct probe_query *query, const char *name)
{
	return fnmatch(query->function.text, name, 0) == 0;
}

bool query_has_abi(const struct probe_query *query, enum syscall_abi abi)
{
	return query->width != (abi == ABI_32 ? WIDTH_64 : WIDTH_32);
}

bool queries_are_alike(const struct probe_query *a, const struct probe_query *b)
{
	return a->process.pid == b->process.pid && a->width == b->width &&
	       a->aliases_are_calls == b->aliases_are_calls &&
	       strcmp(a->function.text, b->function.text) == 0;
}

static bool is_solaris_name(const char *name)
{
	for (size_t i = 0; i < syscall_vocabulary.solaris_synonym_count; i++)
		if (strcmp(syscall_vocabulary.solaris_synonyms[i].name, name) == 0)
			return true;
	return false;
}

/*
 * Whether the pattern is an alias plus `*`. Scripts write `open*` for open and open64, and expect
 * open's arguments.
 */
static bool is_stem(const char *pattern, const struct syscall_alias *alias)
{
	const size_t length = strlen(alias->name);

	return alias->arguments[0].kind != SOURCE_NONE &&
	       strncmp(pattern, alias->name, length) == 0 && strcmp(pattern + length, "*") == 0;
}

/*
 * Claims each call that fires under `name`. With `skips_matched`, skips those whose Linux name the
 * query matches.
 */
static void claim_name(const struct syscall_names *names, struct claims *claims,
		       const struct probe_query *query, const char *name, bool skips_matched)
{
	const struct route_list routes = syscall_routes(names, name);
	struct claim claim = { query, name, syscall_meaning(name), is_solaris_name(name),
			       .rank = 0 };

	vec_each(route, &routes) {
		if (!query_has_abi(query, route->abi) ||
		    (skips_matched && matches(query, route->call->name)))
			continue;
		claim.route = *route;
		claim.rank = (strcmp(name, claim.meaning) != 0 ? IS_RESPELT : 0) +
			     (claim.is_solaris_name ? IS_SOLARIS : 0) +
			     (strcmp(claim.meaning, route->call->name) != 0 ? IS_ALIAS : 0) +
			     (is_glob(query->function.text) ? IS_FROM_GLOB : 0);
		vec_push(names->arena, &claims->list, claim);
	}
}

static void claim_by_glob(const struct syscall_names *names, struct claims *claims,
			  const struct probe_query *query)
{
	const struct syscall_vocabulary *vocabulary = &syscall_vocabulary;
	struct dict added = { 0 };

	for (size_t i = 0; i < vocabulary->alias_count; i++) {
		const struct syscall_alias *alias = &vocabulary->aliases[i];

		if (!matches(query, alias->name) || dict_get(&added, alias->name) ||
		    (alias->is_substitute &&
		     syscall_named(alias->name)->number[ABI_64] != SYSCALL_NO_NUMBER))
			continue;
		dict_put(names->arena, &added, alias->name, claims);
		claim_name(names, claims, query, alias->name,
			   !is_stem(query->function.text, alias));
	}
	for (size_t i = 0; i < vocabulary->solaris_synonym_count; i++) {
		const struct syscall_synonym *synonym = &vocabulary->solaris_synonyms[i];

		if (!matches(query, synonym->name) || matches(query, synonym->meaning) ||
		    dict_get(&added, synonym->meaning))
			continue;
		dict_put(names->arena, &added, synonym->meaning, claims);
		claim_name(names, claims, query, synonym->name, true);
	}
}

static bool is_repeated(const struct query_list *queries, const struct probe_query *query)
{
	for (const struct probe_query *earlier = queries->items; earlier < query; earlier++)
		if (queries_are_alike(earlier, query))
			return true;
	return false;
}

struct claims claims_of(const struct syscall_names *names, const struct query_list *queries)
{
	struct claims unsorted = { 0 }, claims = { .queries = queries };

	vec_each(query, queries) {
		const char *pattern = query->function.text;

		if (is_repeated(queries, query))
			continue;
		if (!is_glob(pattern))
			claim_name(names, &unsorted, query, pattern, false);
		else if (query->aliases_are_calls && strcmp(pattern, "*") != 0)
			claim_by_glob(names, &unsorted, query);
	}
	for (unsigned rank = 0; rank < RANKS; rank++)
		vec_each(claim, &unsorted.list)
			if (claim->rank == rank)
				vec_push(names->arena, &claims.list, *claim);
	return claims;
}

/* Whether the query covers the claim's processes and ABI. */
static bool covers(const struct probe_query *query, const struct claim *claim)
{
	return (!query->process.pid || query->process.pid == claim->query->process.pid) &&
	       query_has_abi(query, claim->route.abi);
}

/*
 * Whether one system call can take both routes. It cannot if their guards differ, as for stat and
 * lstat.
 */
static bool overlap(const struct syscall_route *a, const struct syscall_route *b)
{
	return a->call == b->call && a->abi == b->abi &&
	       (!a->guard.value || !b->guard.value || guard_equal(&a->guard, &b->guard));
}

static bool has_point(const struct probe_query *query, enum probe_point point)
{
	return point == POINT_EXIT ? query->wants_exit : query->wants_entry;
}

bool is_call_probed(const struct claims *claims, const struct syscall *call, const char *name,
		    enum probe_point point)
{
	vec_each(query, claims->queries)
		if (has_point(query, point) &&
		    (matches(query, name) || (call && matches(query, call->name))))
			return true;
	return false;
}

/*
 * Whether both claims are aliases of one call, and `special` covers a subset of `general`'s
 * firings.
 */
static bool is_special_case_of(const struct claim *special, const struct claim *general)
{
	return special->route.is_special_case && !general->route.is_special_case &&
	       general->rank & IS_ALIAS && special->route.call == general->route.call &&
	       special->route.abi == general->route.abi;
}

static bool gives_way(const struct claims *claims, const struct claim *claim,
		      const struct claim *better, enum probe_point point)
{
	if (!overlap(&claim->route, &better->route) || !covers(better->query, claim) ||
	    strcmp(claim->name, better->name) == 0 || is_special_case_of(claim, better) ||
	    is_special_case_of(better, claim))
		return false;
	if (strcmp(claim->meaning, better->meaning) != 0)
		return true;
	/*
	 * Synonyms have the same arguments, so both may stay. But a Solaris name gives way if the
	 * same call would otherwise fire twice.
	 */
	vec_each(query, claims->queries)
		if (claim->is_solaris_name && has_point(query, point) &&
		    queries_are_alike(query, better->query))
			return true;
	return false;
}

bool claim_fits_glob(const struct claim *claim, const struct probe_query *glob)
{
	return !(claim->rank & IS_ALIAS) || matches(glob, claim->name) ||
	       matches(glob, claim->meaning);
}

const char *claim_rival(const struct claims *claims, const struct claim *claim,
			enum probe_point point)
{
	const char *own_name = claim->route.call->name;
	bool needs_one_name = claim->query->aliases_are_calls;

	vec_each(query, claims->queries) {
		if (!is_glob(query->function.text) || !covers(query, claim) ||
		    !matches(query, own_name))
			continue;
		if (claim_fits_glob(claim, query))
			needs_one_name = true;
		else if (claim->query->aliases_are_calls || claim->route.moves_arguments)
			return own_name;
	}
	for (const struct claim *better = claims->list.items; needs_one_name && better < claim;
	     better++)
		if (gives_way(claims, claim, better, point) && !claim_rival(claims, better, point))
			return better->name;
	return NULL;
}

struct syscall_route claim_route(struct arena *arena, const struct claims *claims,
				 const struct claim *claim, enum probe_point point)
{
	struct syscall_route route = claim->route;

	vec_each(special, &claims->list) {
		if (!is_special_case_of(special, claim) || !covers(special->query, claim) ||
		    !is_call_probed(claims, NULL, special->name, point) ||
		    claim_rival(claims, special, point))
			continue;

		const struct probe_guard rest = route.guard;

		route.guard = special->route.guard;
		route.guard.is_negated = true;
		route.guard.next = rest.value ? arena_copy(arena, &rest, sizeof(rest)) : NULL;
	}
	return route;
}
