/* The probes that fire after a time or a count: interval, profile, software, hardware, watchpoint.
 */
#include <fnmatch.h>
#include <inttypes.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "lang/base/units.h"
#include "lang/dialects/bpftrace/probes/request.h"

#define MICROSECOND (MILLISECOND / 1000)
/* The kernel's shortest sampling period. It rounds shorter ones up. */
#define SHORTEST_SAMPLING (10 * MICROSECOND)

/* Adds the provider's sites. With -l, their names leave out the count or period. */
static void add_sites(struct bt_request *r, const char *provider, const char *rest)
{
	const struct found_sites found = bt_find_sites(r, provider);

	if (r->matcher->environment->is_listing)
		rest = arena_printf(r->arena, "%.*s:", (int)strcspn(rest, ":"), rest);
	vec_each(site, &found)
		bt_add_site(r, *site, rest);
}

/* For -l: lists a name such as `profile:hz:`, which becomes a probe only when a number is added. */
static void list_name(struct bt_request *r, const char *name)
{
	if (fnmatch(r->fields[0].text, name, 0) == 0)
		bt_add_site(r, ARENA_NEW(r->arena, struct probe_site, .function = ""),
			    arena_printf(r->arena, "%s:", name));
}

/* Times */

/* The nanoseconds in a unit such as "ms", or 0. */
static uint64_t unit_named(const char *name)
{
	static const uint64_t units[] = { 1,	  1,	       MICROSECOND,   MILLISECOND,
					  SECOND, 60 * SECOND, 3600 * SECOND, 86400 * SECOND };
	const size_t index = choice_index(name, "|ns|us|ms|s|m|h|d", strncmp);

	return index == NO_CHOICE ? 0 : units[index];
}

/* Sets the query's period, and returns its name, such as "ms:250". NULL after an error. */
static const char *read_period(struct bt_request *r)
{
	const struct probe_field *last = &r->fields[r->field_count - 1];
	const bool has_unit = r->field_count == 2;
	uint64_t count = 0;
	const char *suffix = bt_scan_number(last->text, &count);
	const char *unit = has_unit ? r->fields[0].text : suffix;

	if (!suffix ||
	    (has_unit ? *suffix || !is_word_in(unit, "s ms us hz") : !unit_named(unit))) {
		bt_report_usage(r);
		return NULL;
	}
	if (strcmp(unit, "hz") == 0)
		r->query.period = count ? SECOND / count : 0;
	else if (__builtin_mul_overflow(count, unit_named(unit), &r->query.period))
		r->query.period = UINT64_MAX;
	if (r->query.period < MICROSECOND || r->query.period > LONGEST_SPAN) {
		diag_error(r->errors, last->at, "a period must be from a microsecond to a century");
		return NULL;
	}
	return arena_printf(r->arena, "%s:%" PRIu64, has_unit ? unit : "us",
			    has_unit ? count : r->query.period / MICROSECOND);
}

static void list_units(struct bt_request *r)
{
	static const char *const units[] = { "hz", "ms", "s", "us" };

	for (size_t i = 0; i < COUNT_OF(units); i++)
		list_name(r, units[i]);
}

void bt_match_profile(struct bt_request *r)
{
	if (r->is_listing_pattern) {
		list_units(r);
		return;
	}

	const char *period = read_period(r);

	r->query.period = max_u64(r->query.period, SHORTEST_SAMPLING);
	if (period)
		add_sites(r, "sampler", period);
}

/*
 * An interval interrupts whichever task is running on the first CPU. Unless the script looks at
 * that task, or the period is very short, the event loop runs it instead, which costs less.
 */
void bt_match_interval(struct bt_request *r)
{
	if (r->is_listing_pattern) {
		list_units(r);
		return;
	}

	const char *period = read_period(r);

	if (!period)
		return;
	r->query.process = (struct probe_process){ 0 };
	r->query.event.text = arena_printf(r->arena, "interval:%s", period);
	if (!r->needs.interval_reads_task && r->query.period >= MILLISECOND) {
		add_sites(r, "timer", period);
		return;
	}
	r->query.period = max_u64(r->query.period, SHORTEST_SAMPLING);
	vec_push(r->arena, &r->query.cpus, { 0, 0 });
	add_sites(r, "sampler", period);
}

/* Counters */

static const struct counter {
	const char *kind, *name;
	uint64_t usual_count;
	const char *perf_name; /* the name in vtrace's perf provider, if it differs */
} counters[] = {
	/* clang-format off */
	{ "software", "alignment-faults",	.usual_count = 1 },
	{ "software", "bpf-output",		.usual_count = 1 },
	{ "software", "context-switches",	.usual_count = 1000 },
	{ "software", "cs",			.usual_count = 1000 },
	{ "software", "cpu-clock",		.usual_count = 1000000 },
	{ "software", "cpu",			.usual_count = 1000000, "cpu-clock" },
	{ "software", "cpu-migrations",		.usual_count = 1 },
	{ "software", "dummy",			.usual_count = 1 },
	{ "software", "emulation-faults",	.usual_count = 1 },
	{ "software", "major-faults",		.usual_count = 1 },
	{ "software", "minor-faults",		.usual_count = 100 },
	{ "software", "page-faults",		.usual_count = 100 },
	{ "software", "faults",			.usual_count = 100 },
	{ "software", "task-clock",		.usual_count = 1 },
	{ "hardware", "backend-stalls",		.usual_count = 1000000, "stalled-cycles-backend" },
	{ "hardware", "branch-instructions",	.usual_count = 100000 },
	{ "hardware", "branches",		.usual_count = 100000 },
	{ "hardware", "branch-misses",		.usual_count = 100000 },
	{ "hardware", "bus-cycles",		.usual_count = 100000 },
	{ "hardware", "cache-misses",		.usual_count = 1000000 },
	{ "hardware", "cache-references",	.usual_count = 1000000 },
	{ "hardware", "cpu-cycles",		.usual_count = 1000000, "cycles" },
	{ "hardware", "cycles",			.usual_count = 1000000 },
	{ "hardware", "frontend-stalls",	.usual_count = 1000000, "stalled-cycles-frontend" },
	{ "hardware", "instructions",		.usual_count = 1000000 },
	{ "hardware", "ref-cycles",		.usual_count = 1000000 },
	/* clang-format on */
};

static void add_counter(struct bt_request *r, const struct counter *counter, uint64_t count)
{
	const char *name = counter->perf_name ? counter->perf_name : counter->name;
	char *own = arena_strdup(r->arena, name);

	if (strcmp(own, "branch-instructions") == 0)
		own[strlen("branch")] = '_';
	r->query.event = (struct probe_field){ own, r->fields[0].at };
	r->query.period = count ? count : counter->usual_count;
	if (strstr(name, "-clock"))
		r->query.period = max_u64(r->query.period, SHORTEST_SAMPLING);
	add_sites(r, "counter",
		  count ? arena_printf(r->arena, "%s:%" PRIu64, counter->name, count)
			: counter->name);
}

void bt_match_counter(struct bt_request *r)
{
	const struct probe_field *name = &r->fields[0];
	const char *number = r->field_count > 1 ? r->fields[1].text : "*";
	struct suggestion suggestion = { .wanted = name->text };
	uint64_t count = 0;
	bool is_known = is_glob(name->text) || r->is_listing_pattern;

	if (*number && strcmp(number, "*") != 0 &&
	    (!bt_is_number(number, &count) || count > INT64_MAX)) {
		diag_error(r->errors, r->fields[1].at, "expected a count of events, not '%s'",
			   number);
		return;
	}
	for (const struct counter *it = counters; it < counters + COUNT_OF(counters); it++) {
		if (strcmp(it->kind, r->kind->name) != 0)
			continue;
		suggest_offer(&suggestion, it->name);
		is_known |= strcmp(name->text, it->name) == 0;
		if (r->is_listing_pattern)
			list_name(r, it->name);
		else if (fnmatch(name->text, it->name, 0) == 0)
			add_counter(r, it, count);
	}
	if (!is_known)
		diag_error(r->errors, name->at, "'%s' is not a %s event%s", name->text,
			   r->kind->name, suggest_phrase(r->arena, &suggestion));
}

/* Watchpoints */

/* The providers' name for a mode. NULL if the processor cannot do that. */
static const char *access_named(const char *mode)
{
	if (is_word_in(mode, "rw wr"))
		return "access";
	return strcmp(mode, "w") == 0 ? "write" : strcmp(mode, "x") == 0 ? "execute" : NULL;
}

static bool read_watchpoint(struct bt_request *r)
{
	enum { ADDRESS, LENGTH, MODE };
	const struct probe_field *fields = r->fields;
	struct probe_query *query = &r->query;

	query->event = (struct probe_field){ access_named(fields[MODE].text), fields[MODE].at };
	if (!bt_watches_argument(&fields[ADDRESS]) &&
	    (!bt_is_number(fields[ADDRESS].text, &query->address) || !query->address))
		diag_error(r->errors, fields[ADDRESS].at, "expected an address, not '%s'",
			   fields[ADDRESS].text);
	else if (!bt_is_number(fields[LENGTH].text, &query->period) || query->period > 8 ||
		 __builtin_popcountll(query->period) != 1)
		diag_error(r->errors, fields[LENGTH].at, "a watchpoint's length is 1, 2, 4 or 8");
	else if (!query->event.text)
		diag_error(r->errors, fields[MODE].at,
			   "this processor's watchpoints take rw, w or x, not '%s'",
			   fields[MODE].text);
	else
		return true;
	return false;
}

/*
 * A watchpoint on FUNCTION+argN. The thread always waits until the watchpoint is set, so
 * asyncwatchpoint behaves the same.
 */
static void match_argument(struct bt_request *r)
{
	struct probe_query *query = &r->query;
	const struct probe_field *place = &r->fields[0];
	const char *plus = strrchr(place->text, '+');

	if (!r->matcher->target) {
		diag_error(r->errors, place->at,
			   "a watchpoint on a function's argument needs -c or -p");
		return;
	}
	query->process = (struct probe_process){ PROCESS_ID, r->matcher->target, .at = query->at };
	query->function = (struct probe_field){
		arena_strndup(r->arena, place->text, (size_t)(plus - place->text)), place->at
	};
	query->family_number = plus[strlen("+arg")] - '0';

	const struct found_sites found = bt_find_sites(r, "argument_watchpoint");

	vec_each(site, &found) {
		if (r->needs.calls_unwatch && !(*site)->family)
			(*site)->family = "clearable_watchpoint";
		bt_add_site(r, *site,
			    arena_printf(r->arena, "%s:%" PRIu64 ":%s", place->text, query->period,
					 r->fields[2].text));
	}
}

/* A process's data is watched in its own threads, and anything else on every CPU. */
void bt_match_watchpoint(struct bt_request *r)
{
	struct probe_query *query = &r->query;

	if (!read_watchpoint(r))
		return;
	if (bt_watches_argument(&r->fields[0])) {
		match_argument(r);
		return;
	}

	const int32_t target = r->matcher->target;
	const bool is_own_data = target && (int64_t)query->address > 0 && *r->fields[2].text != 'x';

	if (target && (int64_t)query->address > 0)
		query->process = (struct probe_process){ PROCESS_ID, target, .at = query->at };
	query->module.text = "";
	query->function = (struct probe_field){ arena_printf(r->arena, "0x%" PRIx64 "/%" PRIu64,
							     query->address, query->period),
						query->at };

	const struct found_sites found =
		bt_find_sites(r, is_own_data ? "watchpoint" : "breakpoint");

	vec_each(site, &found) {
		(*site)->function = "";
		(*site)->family_number = (int64_t)query->address;
		(*site)->condition = r->needs.calls_unwatch ? "is_still_watched" : NULL;
		bt_add_site(r, *site,
			    arena_printf(r->arena, "%" PRIu64 ":%" PRIu64 ":%s", query->address,
					 query->period, r->fields[2].text));
	}
}
