/* The system-call tables agree with one another, and the provider's sites cover what they should.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

#include "lang/dialect.h"
#include "lang/probes/matcher.h"
#include "runtime/providers/registry.h"
#include "runtime/providers/syscall/aliases.h"
#include "runtime/providers/syscall/names.h"

struct fixture {
	struct arena arena;
	struct registry registry;
	struct matcher matcher;
	struct diag diag;
};

static int set_up(void **state)
{
	struct fixture *fixture = test_calloc(1, sizeof(*fixture));

	fixture->matcher.arena = fixture->diag.arena = &fixture->arena;
	fixture->matcher.environment = &fixture->registry.environment;
	*state = fixture;
	return !registry_open(&fixture->registry, &fixture->arena, 0, &fixture->diag);
}

static int tear_down(void **state)
{
	struct fixture *fixture = *state;

	registry_close(&fixture->registry);
	arena_free(&fixture->arena);
	test_free(fixture);
	return 0;
}

static struct site_list match(struct fixture *fixture, const char *name, const char *point)
{
	const char *const fields[] = { "syscall", "*", name, point };
	struct probe_description description = { .dialect = dialect_named("vue") };
	struct site_list sites = { 0 };

	if (kernel_btf_problem(fixture->registry.context.btf))
		skip();
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		vec_push(&fixture->arena, &description.fields,
			 (struct probe_field){ .text = fields[i] });
	match_description(&fixture->matcher, &description, &sites, &fixture->diag);
	if (fixture->diag.errors)
		fail_msg("%s", fixture->diag.messages.items[0].text);
	return sites;
}

static size_t count_sites_at(struct site_list sites, uint64_t selector)
{
	size_t count = 0;

	vec_each(site, &sites)
		count += (*site)->first_selector <= selector && selector <= (*site)->last_selector;
	return count;
}

static void wildcard_covers_each_number_once(void **state)
{
	const char *const points[] = { "entry", "exit" };

	for (size_t i = 0; i < COUNT_OF(points); i++) {
		const struct site_list all = match(*state, "*", points[i]);
		struct site_list sites = { 0 };

		/* A successful execveat may also return under the number of execve. */
		vec_each(site, &all)
			if (!(*site)->is_alias || strcmp((*site)->function, "execveat") != 0)
				vec_push(&((struct fixture *)*state)->arena, &sites, *site);
		for (uint64_t half = 0; half <= SELECTOR_ALTERNATE; half += SELECTOR_ALTERNATE) {
			for (uint64_t number = 0; number < 1000; number++)
				assert_int_equal(count_sites_at(sites, half + number), 1);
			assert_int_equal(count_sites_at(sites, half + UINT32_MAX - 1), 1);
			assert_true(count_sites_at(sites, half + UINT32_MAX) > 0);
		}
	}
}

static bool has_number(const struct syscall *call, enum syscall_abi abi)
{
	return call->number[abi] != SYSCALL_NO_NUMBER;
}

static void assert_reaches(struct fixture *fixture, const char *name, const char *linux_name)
{
	const struct site_list sites = match(fixture, name, "entry");
	size_t reached = 0;

	for (size_t i = 0; i < syscall_arch.call_count; i++) {
		const struct syscall *call = &syscall_arch.calls[i];

		if (strcmp(call->name, linux_name) != 0)
			continue;
		if (has_number(call, ABI_64))
			reached += count_sites_at(sites, call->number[ABI_64]);
		if (has_number(call, ABI_32))
			reached += count_sites_at(sites, SELECTOR_ALTERNATE + call->number[ABI_32]);
	}
	if (!reached)
		fail_msg("'%s' does not reach '%s'", name, linux_name);
}

static void every_call_has_a_name(void **state)
{
	for (size_t i = 0; i < syscall_arch.call_count; i++) {
		const char *name = syscall_arch.calls[i].name;

		if (has_number(&syscall_arch.calls[i], ABI_64) ||
		    has_number(&syscall_arch.calls[i], ABI_32))
			assert_reaches(*state, strcmp(name, "exit") == 0 ? "exit_thread" : name,
				       name);
	}
}

static void every_alias_reaches_its_call(void **state)
{
	const struct syscall_vocabulary *vocabulary = &syscall_vocabulary;

	for (size_t i = 0; i < syscall_variant_count; i++)
		assert_reaches(*state, syscall_variants[i].name, syscall_variants[i].call);
	for (size_t i = 0; i < vocabulary->alias_count; i++) {
		const struct syscall_alias *alias = &vocabulary->aliases[i];

		if (!alias->is_substitute || !has_number(syscall_named(alias->name), ABI_64))
			assert_reaches(*state, alias->name, alias->call);
	}
	for (size_t i = 0; i < vocabulary->synonym_count; i++)
		assert_reaches(*state, vocabulary->synonyms[i].name,
			       vocabulary->synonyms[i].meaning);
}

static void repeated_descriptions_share_their_sites(void **state)
{
	const struct site_list first = match(*state, "*", "*");
	const struct site_list second = match(*state, "*", "*");

	assert_int_equal(first.count, second.count);
	assert_memory_equal(first.items, second.items, first.count * sizeof(*first.items));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(wildcard_covers_each_number_once),
		cmocka_unit_test(every_call_has_a_name),
		cmocka_unit_test(every_alias_reaches_its_call),
		cmocka_unit_test(repeated_descriptions_share_their_sites),
	};

	return cmocka_run_group_tests(tests, set_up, tear_down);
}
