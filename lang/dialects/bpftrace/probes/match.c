/* Matches a block's probe descriptions, and decides what to do about those that match nothing. */
#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <regex.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "lang/dialects/bpftrace/probes/request.h"

#define PERIODS ":s|ms|us|hz:N, or with a duration such as :250ms"
#define WATCHED ":ADDRESS|FUNCTION+argN:LENGTH:rw|w|x"

/* clang-format off */
const struct bt_probe_kind bt_probe_kinds[] = {
	{ "begin",	"",	bt_match_lifetime,	"", .least = 0 },
	{ "end",	"",	bt_match_lifetime,	"", .least = 0 },
	{ "self",	"",	bt_match_self,		":signal:SIGUSR1", .least = 2, 2 },
	{ "test",	"",	bt_match_test,		":NAME", .least = 1, 1 },
	{ "bench",	"",	bt_match_test,		":NAME", .least = 1, 1 },
	{ "interval",	"i",	bt_match_interval,	PERIODS, .least = 1, 2 },
	{ "profile",	"p",	bt_match_profile,	PERIODS, .least = 1, 2 },
	{ "watchpoint",	"w",	bt_match_watchpoint,	WATCHED, .least = 3, 3 },
	{ "asyncwatchpoint", "aw", bt_match_watchpoint,	WATCHED, .least = 3, 3 },
	{ "kprobe",	"k",	bt_match_kprobe,	":[MODULE:]FUNCTION[+OFFSET]", 1, 2, .scope = SCOPE_KERNEL },
	{ "kretprobe",	"kr",	bt_match_kprobe,	":[MODULE:]FUNCTION", 1, 2, .is_exit = true },
	{ "uprobe",	"u",	bt_match_uprobe,	":FILE:[cpp:]FUNCTION[+OFFSET]", 1, 3, .scope = SCOPE_USER },
	{ "uretprobe",	"ur",	bt_match_uprobe,	":FILE:[cpp:]FUNCTION", 1, 3, .is_exit = true },
	{ "usdt",	"U",	bt_match_usdt,		":FILE:[PROVIDER:]NAME", 1, 3, .scope = SCOPE_USER },
	{ "tracepoint",	"t",	bt_match_tracepoint,	":GROUP:EVENT", 1, 2, .scope = SCOPE_KERNEL },
	{ "software",	"s",	bt_match_counter,	":EVENT[:COUNT]", 1, 2, .scope = SCOPE_KERNEL },
	{ "hardware",	"h",	bt_match_counter,	":EVENT[:COUNT]", 1, 2, .scope = SCOPE_KERNEL },
	{ "fentry",	"f kfunc",	bt_match_fentry, ":[MODULE:]FUNCTION", 1, 3, .scope = SCOPE_KERNEL },
	{ "fexit",	"fr kretfunc",	bt_match_fentry, ":[MODULE:]FUNCTION", 1, 3, .is_exit = true },
	{ "iter",	"it",	bt_match_iterator,	":NAME[:PIN]", 1, 2, .scope = SCOPE_KERNEL },
	{ "rawtracepoint", "rt", bt_match_raw_tracepoint, ":[MODULE:]EVENT", 1, 2, .scope = SCOPE_KERNEL },
	{ 0 },
};
/* clang-format on */

const struct bt_probe_kind *bt_probe_kind_named(const char *name)
{
	for (const struct bt_probe_kind *kind = bt_probe_kinds; kind->name; kind++)
		if (strcasecmp(name, kind->name) == 0 || is_word_in(name, kind->other_names))
			return kind;
	return NULL;
}

/* Fields */

const char *bt_scan_number(const char *text, uint64_t *value)
{
	const bool is_hexadecimal = strncasecmp(text, "0x", 2) == 0;
	const unsigned base = is_hexadecimal ? 16 : text[0] == '0' ? 8 : 10;
	const char *at = text + (is_hexadecimal ? 2 : 0);

	if (!(is_hexadecimal ? isxdigit((unsigned char)*at) : isdigit((unsigned char)*at)))
		return NULL;
	for (*value = 0; *at == '_' || isxdigit((unsigned char)*at); at++) {
		const unsigned digit =
			(unsigned)(isdigit((unsigned char)*at) ? *at - '0'
							       : tolower(*at) - 'a' + 10);

		if (*at == '_')
			continue;
		if (digit >= base)
			break;
		if (__builtin_mul_overflow(*value, base, value) ||
		    __builtin_add_overflow(*value, digit, value))
			return NULL;
	}
	if (*at != 'e' || !isdigit((unsigned char)at[1]))
		return at;

	char *end;

	for (unsigned long exponent = strtoul(at + 1, &end, 10); exponent && *value; exponent--)
		if (__builtin_mul_overflow(*value, 10, value))
			return NULL;
	return end;
}

bool bt_is_number(const char *text, uint64_t *value)
{
	const char *rest = bt_scan_number(text, value);

	return rest && !*rest;
}

bool bt_read_place(struct bt_request *r, const struct probe_field *field)
{
	const char *plus = strrchr(field->text, '+');
	uint64_t number = 0;

	r->query.function = *field;
	r->query.wants_exit = r->kind->is_exit;
	r->query.wants_entry = !r->kind->is_exit;
	if (bt_is_number(field->text, &number)) {
		r->query.address = number;
		return true;
	}
	if (!plus || !bt_is_number(plus + 1, &number))
		return true;
	if (r->kind->is_exit) {
		diag_error(r->errors, field->at, "a %s takes no offset", r->kind->name);
		return false;
	}
	r->query.function.text = arena_strndup(r->arena, field->text, (size_t)(plus - field->text));
	r->query.event =
		(struct probe_field){ arena_printf(r->arena, "%" PRIx64, number), field->at };
	r->query.wants_offsets = number != 0;
	r->query.wants_entry = number == 0;
	return true;
}

const char *bt_spell_place(const struct bt_request *r, const char *function)
{
	if (r->query.address)
		return arena_printf(r->arena, "%" PRIu64, r->query.address);
	if (!r->query.wants_offsets)
		return function;
	return arena_printf(r->arena, "%s+%llu", function, strtoull(r->query.event.text, NULL, 16));
}

void bt_report_usage(struct bt_request *r)
{
	diag_error(r->errors, r->query.at, "this probe is written %s%s", r->kind->name,
		   r->kind->usage);
}

/* Sites */

struct found_sites bt_find_sites(struct bt_request *r, const char *provider)
{
	r->query.provider = provider;
	return matcher_find(r->matcher, &r->query, r->reasons);
}

void bt_add_site(struct bt_request *r, struct probe_site *site, const char *rest)
{
	const char *name =
		rest ? arena_printf(r->arena, "%s:%s", r->kind->name, rest) : r->kind->name;
	const char *function = strstr(name, site->function);

	site->provider_name = r->kind->name;
	site->name = site->description = name;
	site->function = function ? site->function : "";
	site->function_offset = function ? (uint32_t)(function - name) : 0;
	site->fields_query = NULL;
	vec_push(r->arena, &r->sites, site);
}

/* One description */

static void match_kind(struct bt_request *r, const struct bt_probe_kind *kind,
		       const struct probe_description *description)
{
	const struct loc at = description->at;
	const size_t count = description->fields.count - 1;

	r->kind = kind;
	r->fields = description->fields.items + 1;
	r->field_count = count;
	r->query = (struct probe_query){ .at = at,
					 .is_literal = true,
					 .includes_tracer = true,
					 .read_names = r->needs.read_names };
	if (r->settings->only_process)
		r->query.process =
			(struct probe_process){ PROCESS_ID, (int32_t)r->settings->only_process,
						.at = at };
	if (count < kind->least || count > kind->most)
		bt_report_usage(r);
	else
		kind->match(r);
}

/*
 * Handles a wildcard in place of the probe's kind. It covers user probes if the next field is a
 * path, and kernel probes otherwise. With -p it always covers user probes.
 */
static void match_any_kind(struct bt_request *r, const struct probe_description *description)
{
	struct diag *errors = r->errors, *reasons = r->reasons;
	const bool names_file =
		description->fields.count > 2 && strchr(description->fields.items[1].text, '/');
	const bool finds[] = {
		[SCOPE_KERNEL] = !names_file, [SCOPE_USER] = names_file || r->settings->only_process
	};

	r->errors = r->reasons = ARENA_NEW(r->arena, struct diag, .arena = r->arena);
	for (const struct bt_probe_kind *kind = bt_probe_kinds; kind->name; kind++)
		if (finds[kind->scope] &&
		    fnmatch(description->fields.items[0].text, kind->name, 0) == 0)
			match_kind(r, kind, description);
	r->errors = errors;
	r->reasons = reasons;
}

static void report_unknown(const struct bt_request *r, const struct probe_field *name)
{
	struct suggestion suggestion = { .wanted = name->text };

	for (const struct bt_probe_kind *kind = bt_probe_kinds; kind->name; kind++)
		suggest_offer(&suggestion, kind->name);
	diag_error(r->errors, name->at, "Invalid probe type: %s%s", name->text,
		   suggest_phrase(r->arena, &suggestion));
}

void bt_match_description(struct bt_request *r, const struct probe_description *description)
{
	const struct probe_field *name = description->fields.items;
	const struct bt_probe_kind *kind = bt_probe_kind_named(name->text);

	r->matcher->environment->wording = &description->dialect->wording;
	if (kind)
		match_kind(r, kind, description);
	else if (strchr(name->text, '*'))
		match_any_kind(r, description);
	else
		report_unknown(r, name);
}

/* A block */

static bool is_in_run(const struct settings *settings, const struct probe_site *site)
{
	const struct probe_hook *hook = site->hook;

	return settings->run_mode == RUN_TRACE || hook->kind == HOOK_END ||
	       hook->trigger == TRIGGER_TEST || hook->trigger == TRIGGER_BENCHMARK;
}

/* Appends the request's sites that this run wants. Sites with the same name get the same id. */
static void keep_sites(struct bt_request *r, struct site_list *sites)
{
	const char *pattern = r->settings->probe_filter;
	struct dict *all_ids = &r->matcher->probe_ids;
	struct dict ids = { 0 };
	regex_t filter;

	if (pattern && regcomp(&filter, pattern, REG_EXTENDED | REG_NOSUB) != 0) {
		diag_error(r->errors, (struct loc){ 0 },
			   "--probe-filter: '%s' is not a regular expression", pattern);
		return;
	}
	vec_each(item, &r->sites) {
		struct probe_site *site = *item;
		const bool is_lifetime =
			site->hook->kind == HOOK_BEGIN || site->hook->kind == HOOK_END;
		const struct probe_site *namesake = dict_get(&ids, site->name);

		if (!is_in_run(r->settings, site) ||
		    (pattern && !is_lifetime && regexec(&filter, site->name, 0, NULL, 0) != 0))
			continue;
		site->id = namesake ? namesake->id : (uint32_t)all_ids->entries.count + 1;
		dict_put(r->arena, &ids, site->name, site);
		dict_put_number(r->arena, all_ids, site->id, site);
		vec_push(r->arena, sites, site);
	}
	if (pattern)
		regfree(&filter);
}

static struct bt_request start_request(struct matcher *matcher, struct diag *errors)
{
	return (struct bt_request){
		.matcher = matcher,
		.arena = matcher->arena,
		.settings = matcher->settings,
		.errors = errors,
		.reasons = ARENA_NEW(matcher->arena, struct diag, .arena = matcher->arena),
	};
}

static bool has_wildcard(const struct probe_description *description)
{
	vec_each(field, &description->fields)
		if (strchr(field->text, '*'))
			return true;
	return false;
}

static void report_missing(const struct bt_request *r, const struct probe_description *description,
			   enum missing_probes policy)
{
	struct diag_message message = { .at = description->at, .severity = SEVERITY_WARNING };
	const char *name = NULL, *reason = "";

	if (policy == MISSING_IS_IGNORED)
		return;
	vec_each(field, &description->fields)
		name = name ? arena_printf(r->arena, "%s:%s", name, field->text) : field->text;
	vec_each(other, &r->reasons->messages)
		if (other->severity == SEVERITY_ERROR && !*reason)
			reason = arena_printf(r->arena, ": %s", other->text);
	message.text = arena_printf(r->arena, "No matches for %s%s", name, reason);
	if (policy == MISSING_IS_ERROR)
		message.severity = SEVERITY_ERROR;
	diag_add(r->errors, message);
}

/* The run ends when an iterator finishes, so a script with one can have no other event probes. */
static void check_alone(const struct bt_request *r, const struct syntax *clause)
{
	const struct bt_block *block = clause->own;

	if (r->sites.count && r->sites.items[0]->hook->visits &&
	    (r->sites.count > 1 || clause->descriptions->count > 1 ||
	     block->program->blocks.count > 1))
		diag_error(r->errors, r->query.at, "an iter probe must be the script's only probe");
}

/*
 * What to do about a probe that matches nothing. Old scripts list every name that a function has
 * had in different kernels or libraries, and expect only a warning for the missing names.
 */
static enum missing_probes policy_for(const struct bt_request *r, const struct bt_program *program,
				      bool has_others)
{
	if (has_others && !program->sets_missing_probes && r->kind &&
	    is_word_in(r->kind->name, "kprobe kretprobe tracepoint uprobe uretprobe") &&
	    bt_has_old_spelling(program))
		return MISSING_IS_WARNING;
	return r->settings->missing_probes;
}

/*
 * Enforces BPFTRACE_MAX_BPF_PROGS as bpftrace counts: one program for each match of a wildcard,
 * except for kprobes and uprobes, which it attaches all at once.
 */
static void count_programs(const struct bt_request *r, const struct probe_description *description)
{
	const uint64_t limit = r->settings->max_blocks;

	if (!has_wildcard(description) || r->matcher->environment->is_listing ||
	    (r->kind && is_word_in(r->kind->name, "kprobe kretprobe uprobe uretprobe")))
		return;
	r->matcher->expanded_probes += r->sites.count;
	if (limit && r->matcher->expanded_probes > limit)
		diag_error(
			r->errors, description->at,
			"Your program is trying to generate more than %zu BPF programs, which exceeds the "
			"current limit of %" PRIu64 "; BPFTRACE_MAX_BPF_PROGS raises it",
			r->matcher->expanded_probes, limit);
}

void bt_match_block(struct matcher *matcher, const struct syntax *clause, struct site_list *sites,
		    struct diag *diag)
{
	const struct bt_needs needs = bt_needs_of(matcher, clause);
	const size_t count = clause->descriptions->count;
	struct bt_request *requests = ARENA_ARRAY(matcher->arena, struct bt_request, count);
	const struct bt_block *block = clause->own;
	const unsigned errors = diag->errors;
	bool has_match = false;

	for (size_t i = 0; i < count; i++) {
		struct bt_request *r = &requests[i];

		*r = start_request(matcher, diag);
		r->needs = needs;
		bt_match_description(r, &clause->descriptions->items[i]);
		check_alone(r, clause);
		count_programs(r, &clause->descriptions->items[i]);
		keep_sites(r, sites);
		has_match |= r->sites.count || r->is_unused;
	}
	for (size_t i = 0; i < count && diag->errors == errors; i++) {
		const struct probe_description *description = &clause->descriptions->items[i];
		const struct bt_request *r = &requests[i];

		if (!r->sites.count && !r->is_unused && !(has_match && has_wildcard(description)))
			report_missing(r, description, policy_for(r, block->program, count > 1));
		vec_each(message, &r->reasons->messages)
			if (r->sites.count && message->severity == SEVERITY_WARNING)
				diag_add(diag, *message);
	}
}

/* Finds only the probes in files that are mapped later. bt_match_block() finds all the others. */
void bt_match_probe(struct matcher *matcher, const struct probe_description *description,
		    struct site_list *sites, struct diag *diag)
{
	struct bt_request r = start_request(matcher, diag);

	if (!matcher->late_diag)
		return;
	bt_match_description(&r, description);
	keep_sites(&r, sites);
}
