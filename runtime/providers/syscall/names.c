/*
 * A name is resolved in three steps, none of them recursive: a synonym is replaced by its
 * meaning; aliases add other Linux names; and each Linux name brings its 32-bit variants.
 */
#include "runtime/providers/syscall/names.h"

#include <assert.h>
#include <fnmatch.h>
#include <string.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "runtime/providers/syscall/aliases.h"
#include "runtime/providers/syscall/formulas.h"

const struct syscall *syscall_named(const char *name)
{
	for (size_t i = 0; i < syscall_arch.call_count; i++)
		if (strcmp(syscall_arch.calls[i].name, name) == 0)
			return &syscall_arch.calls[i];
	return NULL;
}

const struct syscall *syscall_numbered(enum syscall_abi abi, uint32_t number)
{
	for (size_t i = 0; i < syscall_arch.call_count; i++)
		if (syscall_arch.calls[i].number[abi] == (int64_t)number)
			return &syscall_arch.calls[i];
	return NULL;
}

static const struct location *word_at(struct arena *arena, enum syscall_abi abi,
				      const struct location *pointer, int64_t index)
{
	const uint8_t size = syscall_arch.conventions[abi].word_size;

	return ARENA_NEW(arena, struct location, .kind = LOCATION_USER, .size = size,
			 .offset = index * size, .base = pointer);
}

/* Rounds up, as a wait does. In a 32-bit program's _time64 calls, each member takes two words. */
static const struct location *milliseconds_at(struct arena *arena,
					      const struct syscall_route *route,
					      const struct location *timespec)
{
	const int64_t second_member = strstr(route->call->name, "_time64") ? 2 : 1;
	const struct location *whole =
		formula_with(arena, word_at(arena, route->abi, timespec, 0), OP_MULTIPLY, 1000);
	const struct location *nanoseconds = formula_with(
		arena, word_at(arena, route->abi, timespec, second_member), OP_ADD, 999999);
	const struct location *sum =
		formula(arena, whole, OP_ADD, formula_with(arena, nanoseconds, OP_DIVIDE, 1000000));

	return formula(arena, formula_if(arena, timespec, sum), OP_SUBTRACT,
		       formula_with(arena, timespec, OP_EQUAL, 0));
}

/* Rounds to the nearest second, but gives 0 only if the timer was off. */
static const struct location *seconds_left_at(struct arena *arena, enum syscall_abi abi,
					      const struct location *itimerval)
{
	const struct location *seconds = word_at(arena, abi, itimerval, 2);
	const struct location *microseconds = word_at(arena, abi, itimerval, 3);
	const struct location *most_rounded_down =
		formula_if(arena, seconds, formula_constant(arena, 499999));

	return formula(arena, seconds, OP_ADD,
		       formula(arena, microseconds, OP_GREATER, most_rounded_down));
}

/* The location of the value that `source` describes; NULL for SOURCE_NONE. */
static const struct location *locate(struct arena *arena, const struct syscall_route *route,
				     struct syscall_source source)
{
	if (source.kind == SOURCE_NONE)
		return NULL;
	if (source.kind == SOURCE_CONSTANT)
		return ARENA_NEW(arena, struct location, .kind = LOCATION_CONSTANT,
				 .size = source.size, .offset = source.offset);

	const struct location *argument = route->arguments[source.argument - 1].location;

	if (source.kind == SOURCE_MEMORY)
		return ARENA_NEW(arena, struct location, .kind = LOCATION_USER, .size = source.size,
				 .offset = source.offset, .base = argument);
	if (source.kind == SOURCE_HALVES)
		return ARENA_NEW(arena, struct location, .kind = LOCATION_SUM, .size = source.size,
				 .base = argument,
				 .index = route->arguments[source.offset - 1].location,
				 .scale = INT64_C(1) << 32);
	if (source.kind == SOURCE_SCALED)
		return ARENA_NEW(arena, struct location, .kind = LOCATION_SUM, .size = source.size,
				 .index = argument, .scale = source.offset);
	if (source.kind == SOURCE_WORD)
		return word_at(arena, route->abi, argument, source.offset);
	if (source.kind == SOURCE_MILLISECONDS)
		return milliseconds_at(arena, route, argument);
	if (source.kind == SOURCE_SECONDS_LEFT)
		return seconds_left_at(arena, route->abi, argument);
	if (source.kind == SOURCE_IS_NULL)
		return formula_with(arena, argument, OP_EQUAL, 0);
	if (!source.size)
		return argument;

	struct location *part = arena_copy(arena, argument, sizeof(*argument));

	part->size = source.size;
	return part;
}

struct syscall_route syscall_direct_route(const struct syscall_names *names,
					  const struct syscall *call, enum syscall_abi abi)
{
	struct syscall_route raw = { .call = call, .abi = abi, .result = call->signature->result };

	for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++) {
		raw.arguments[i].location = names->registers[abi][i];
		raw.arguments[i].parameter = call->signature->parameters[i];
	}

	struct syscall_route route = raw;

	for (size_t i = 0; call->layout && i < SYSCALL_ARGUMENTS; i++)
		if (call->signature->parameters[i].name)
			route.arguments[i].location = locate(names->arena, &raw, call->layout[i]);
	return route;
}

/*
 * An argument that the alias passes on keeps its own type, which may be more exact than the alias's
 * (a buffer may be another struct). Any other gets the `expected` type.
 */
static struct syscall_argument take_argument(struct arena *arena, const struct syscall_route *inner,
					     struct syscall_source source,
					     struct syscall_parameter expected)
{
	static const struct syscall_source zero = CONSTANT(0);
	struct syscall_argument argument = {
		.location = locate(arena, inner, source.kind == SOURCE_NONE ? zero : source),
		.parameter = expected,
	};

	if (source.kind == SOURCE_ARGUMENT && inner->arguments[source.argument - 1].parameter.name)
		argument.parameter = inner->arguments[source.argument - 1].parameter;
	return argument;
}

/* The bits in which a value differs from what its condition expects; 0 if the condition holds. */
static const struct location *mismatch(struct arena *arena, const struct syscall_route *route,
				       const struct syscall_condition *condition)
{
	const struct location *bits = formula_with(arena, locate(arena, route, condition->value),
						   OP_AND, (int64_t)condition->mask);

	return formula_with(arena, bits, OP_XOR, (int64_t)condition->expected);
}

/* All the alias's conditions make one guard, so that it can be negated. */
static struct probe_guard guard_of(struct arena *arena, const struct syscall_alias *alias,
				   const struct syscall_route *inner)
{
	if (alias->and_when[0].value.kind == SOURCE_NONE)
		return (struct probe_guard){ .value = locate(arena, inner, alias->when.value),
					     .mask = alias->when.mask,
					     .expected = alias->when.expected };

	const struct location *all = mismatch(arena, inner, &alias->when);

	for (size_t i = 0; i < COUNT_OF(alias->and_when) && alias->and_when[i].value.kind; i++)
		all = formula(arena, all, OP_OR, mismatch(arena, inner, &alias->and_when[i]));
	return (struct probe_guard){ .value = all, .mask = UINT64_MAX };
}

/* Turns a route of `alias->call` into one of `alias->name`. */
static struct syscall_route apply_alias(struct arena *arena, const struct syscall_alias *alias,
					const struct syscall_route *inner)
{
	const struct syscall *own = syscall_named(alias->name);
	const struct syscall_signature *signature = (own ? own : inner->call)->signature;
	struct syscall_route route = *inner;

	route.result = signature->result;
	route.excludes_threads |= alias->excludes_threads;
	route.is_substitute = alias->is_substitute;
	route.is_special_case = alias->is_special_case;
	route.moves_arguments |= alias->arguments[0].kind != SOURCE_NONE;
	if (alias->result.kind != SOURCE_NONE)
		route.stored_result = locate(arena, inner, alias->result);
	if (alias->when.value.kind != SOURCE_NONE) {
		assert(!inner->guard.value);
		route.guard = guard_of(arena, alias, inner);
	}
	if (alias->arguments[0].kind != SOURCE_NONE)
		for (size_t i = 0; i < SYSCALL_ARGUMENTS; i++)
			route.arguments[i] = take_argument(arena, inner, alias->arguments[i],
							   signature->parameters[i]);
	return route;
}

static struct route_list direct_routes(const struct syscall_names *names, const char *name)
{
	struct route_list routes = { 0 };

	for (size_t i = 0; i < syscall_arch.call_count; i++) {
		const struct syscall *call = &syscall_arch.calls[i];

		if (strcmp(call->name, name) != 0)
			continue;
		for (enum syscall_abi abi = 0; abi < ABI_COUNT; abi++)
			if (call->number[abi] != SYSCALL_NO_NUMBER)
				vec_push(names->arena, &routes,
					 syscall_direct_route(names, call, abi));
	}
	return routes;
}

/* Whether an earlier route already takes every firing of this one. */
static bool is_hidden(struct route_list *routes, const struct syscall_route *route)
{
	vec_each(earlier, routes)
		if (earlier->call == route->call && earlier->abi == route->abi &&
		    !earlier->guard.value)
			return true;
	return false;
}

static bool has_own_call(struct route_list *routes, enum syscall_abi abi)
{
	vec_each(route, routes)
		if (route->abi == abi && !route->is_substitute)
			return true;
	return false;
}

static void add_aliased(struct arena *arena, struct route_list *routes,
			const struct syscall_alias *alias, struct route_list inner)
{
	vec_each(route, &inner)
		if (!is_hidden(routes, route) &&
		    !(alias->is_substitute && has_own_call(routes, route->abi)))
			vec_push(arena, routes, apply_alias(arena, alias, route));
}

static struct route_list linux_routes(const struct syscall_names *names, const char *name)
{
	struct route_list routes = direct_routes(names, name);

	for (size_t i = 0; i < syscall_variant_count; i++) {
		const struct syscall_alias *variant = &syscall_variants[i];

		if (strcmp(variant->name, name) == 0)
			add_aliased(names->arena, &routes, variant,
				    direct_routes(names, variant->call));
	}
	return routes;
}

const char *syscall_meaning(const char *name)
{
	for (size_t i = 0; i < syscall_vocabulary.synonym_count; i++)
		if (strcmp(syscall_vocabulary.synonyms[i].name, name) == 0)
			return syscall_vocabulary.synonyms[i].meaning;
	for (size_t i = 0; i < syscall_vocabulary.solaris_synonym_count; i++)
		if (strcmp(syscall_vocabulary.solaris_synonyms[i].name, name) == 0)
			return syscall_vocabulary.solaris_synonyms[i].meaning;
	return name;
}

struct route_list syscall_routes(const struct syscall_names *names, const char *name)
{
	const char *meaning = syscall_meaning(name);
	struct route_list routes = linux_routes(names, meaning);

	for (size_t i = 0; i < syscall_vocabulary.alias_count; i++) {
		const struct syscall_alias *alias = &syscall_vocabulary.aliases[i];

		if (strcmp(alias->name, meaning) == 0)
			add_aliased(names->arena, &routes, alias, linux_routes(names, alias->call));
	}
	return routes;
}

static bool is_absent_here(const char *name)
{
	return is_word_in(syscall_meaning(name), syscall_arch.absent_calls);
}

bool syscall_is_foreign(const char *name)
{
	if (is_absent_here(name))
		return true;
	for (const char *const *pattern = syscall_vocabulary.foreign_calls; *pattern; pattern++)
		if (fnmatch(*pattern, name, 0) == 0)
			return true;
	return false;
}

const char *syscall_refusal(struct arena *arena, const char *name)
{
	const struct syscall_vocabulary *vocabulary = &syscall_vocabulary;
	struct suggestion suggestion = { .wanted = name };

	for (size_t i = 0; i < vocabulary->absence_count; i++)
		if (strcmp(vocabulary->absences[i].name, name) == 0)
			return arena_printf(arena,
					    "Linux has nothing like AIX's '%s'; the nearest are %s",
					    name, vocabulary->absences[i].nearest);
	if (is_absent_here(name))
		return arena_printf(arena, "%s has no system call '%s'", syscall_arch.processor,
				    name);
	if (syscall_is_foreign(name))
		return arena_printf(
			arena,
			"'%s' is a system call of Solaris, macOS or FreeBSD that Linux lacks",
			name);
	for (size_t i = 0; i < syscall_arch.call_count; i++)
		suggest_offer(&suggestion, syscall_arch.calls[i].name);
	for (size_t i = 0; i < vocabulary->synonym_count; i++)
		suggest_offer(&suggestion, vocabulary->synonyms[i].name);
	for (size_t i = 0; i < vocabulary->alias_count; i++)
		suggest_offer(&suggestion, vocabulary->aliases[i].name);
	return arena_printf(arena, "unknown system call '%s'%s", name,
			    suggest_phrase(arena, &suggestion));
}
