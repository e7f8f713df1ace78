/* Matches D probe descriptions: each provider in turn adds those of its probes that fit. */
#include "lang/dialects/d/probes.h"

#include <ctype.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "lang/base/units.h"
#include "lang/probes/library_names.h"

/* The first probe id of each kind. Ids below ID_MADE_UP are the same in every run on one kernel. */
enum { ID_DTRACE = 1, ID_SYSCALL = 100, ID_EVENT = 2000, ID_MADE_UP = 10000 };

enum { SHORTEST_PERIOD = 200000 }; /* in nanoseconds */

struct request {
	struct matcher *matcher;
	struct arena *arena;
	const char *parts[PROBE_PARTS]; /* never empty: "*" matches all */
	struct probe_query query;	/* the parts as a query, for any provider */
	bool is_guess; /* the description is in another dialect's script, and may be a typo */
	struct site_list sites;
	struct diag reasons; /* why a provider had nothing; see report() */
};

/* One of D's providers. Most just rename one in runtime/providers. */
struct d_provider {
	const char *name;
	void (*match)(struct request *r, const struct d_provider *self);
	const char *provider; /* its name in runtime/providers */
	const char *module;   /* of all its probes, unless TAKES_MODULE; NULL for none */
	unsigned takes;	      /* enum query_field */
	uint32_t first_id;    /* the probe id of the site whose `index` is 1 */
};

static bool wants(const struct request *r, enum probe_part part, const char *text)
{
	return fnmatch(r->parts[part], text, 0) == 0;
}

static bool wants_all(const struct request *r, const char *provider, const char *module,
		      const char *name)
{
	return wants(r, PART_PROVIDER, provider) && wants(r, PART_MODULE, module) &&
	       wants(r, PART_FUNCTION, "") && wants(r, PART_NAME, name);
}

static bool is_open(const struct request *r, enum probe_part part)
{
	return strcmp(r->parts[part], "*") == 0;
}

static bool wants_calls(const struct request *r)
{
	return r->query.wants_entry || r->query.wants_exit;
}

static struct found_sites find(struct request *r, struct probe_query query, const char *provider)
{
	query.provider = provider;
	return matcher_find(r->matcher, &query, &r->reasons);
}

static uint32_t made_up_id(struct request *r, const char *description)
{
	struct dict *ids = &r->matcher->probe_ids;
	uint32_t *id = dict_get(ids, description);

	if (!id) {
		id = ARENA_NEW(r->arena, uint32_t, ID_MADE_UP + (uint32_t)ids->entries.count);
		dict_put(r->arena, ids, description, id);
	}
	return *id;
}

/* Names the site, and adds it to the result. If `id` is 0, a new probe id is allocated. */
static void add_site(struct request *r, struct probe_site *site, const char *provider, uint32_t id)
{
	site->description = arena_printf(r->arena, "%s:%s:%s:%s", provider, site->module,
					 site->function, site->name);
	site->function_offset = (uint32_t)(strlen(provider) + strlen(site->module) + strlen("::"));
	site->provider_name = provider;
	site->id = id && id < ID_MADE_UP ? id : made_up_id(r, site->description);
	vec_push(r->arena, &r->sites, site);
}

/* Matches a typical provider: the runtime matches the parts in `takes`; the rest are constant. */
static void match_parts(struct request *r, const struct d_provider *self)
{
	const char *module = self->module ? self->module : "";
	const unsigned takes = self->takes;

	if (!wants(r, PART_PROVIDER, self->name) ||
	    !(takes & TAKES_MODULE || wants(r, PART_MODULE, module)) ||
	    !(takes & TAKES_FUNCTION || wants(r, PART_FUNCTION, "")) ||
	    !(takes & TAKES_POINT ? wants_calls(r)
				  : takes & TAKES_EVENT || wants(r, PART_NAME, "")))
		return;

	const struct found_sites found = find(r, r->query, self->provider);

	vec_each(item, &found) {
		struct probe_site *site = *item;

		if (!(takes & TAKES_MODULE))
			site->module = module;
		if (!(takes & TAKES_FUNCTION))
			site->function = "";
		if (takes & TAKES_POINT)
			site->name = site->point == POINT_EXIT ? "return" : "entry";
		add_site(r, site, self->name, site->index ? self->first_id + site->index - 1 : 0);
	}
}

/* Matches a provider only if the description's provider field is not empty or `*`. */
static void match_if_named(struct request *r, const struct d_provider *self)
{
	if (!is_open(r, PART_PROVIDER))
		match_parts(r, self);
}

/* Matches the runtime's providers that are not in providers[], under their own names. */
static void match_others(struct request *r, const struct d_provider *self)
{
	(void)self;
	vec_each(info, &r->matcher->environment->providers)
		if (info->takes)
			match_if_named(r, &(struct d_provider){ info->name, .provider = info->name,
								.takes = info->takes });
}

/* Skips sdt for a description such as `read:entry`, which is not worth reading tracefs for. */
static void match_sdt(struct request *r, const struct d_provider *self)
{
	if (!is_open(r, PART_PROVIDER) || is_open(r, PART_NAME) || !wants_calls(r))
		match_parts(r, self);
}

/* A name in hexadecimal is an offset into the function. A glob may match offsets too. */
static void read_offsets(const struct request *r, struct probe_query *query)
{
	const char *name = r->parts[PART_NAME];

	query->wants_offsets = !name[strspn(name, "0123456789abcdefABCDEFx*?[]!-")];
	if (query->wants_offsets && !is_glob(name)) {
		char *end;

		query->event.text = arena_printf(r->arena, "%llx", strtoull(name, &end, 16));
		query->wants_offsets = !*end && *name != '-';
	}
}

/* Unlike pid, fbt has offsets only for a name that cannot mean `entry` or `return`. */
static void match_fbt_offsets(struct request *r, const struct d_provider *self)
{
	struct probe_query query = r->query;

	read_offsets(r, &query);
	if (!query.wants_offsets)
		return;

	const struct found_sites found = find(r, query, self->provider);

	vec_each(site, &found)
		add_site(r, *site, self->name, 0);
}

/* Skips fbt if provider and function are both omitted, or every kernel function would match. */
static void match_fbt(struct request *r, const struct d_provider *self)
{
	if (strcmp(r->parts[PART_PROVIDER], self->name) == 0 && !wants_calls(r))
		match_fbt_offsets(r, self);
	else if (!is_open(r, PART_PROVIDER) || !is_open(r, PART_FUNCTION) ||
		 r->matcher->environment->is_listing)
		match_parts(r, self);
}

/* Reads the process of a provider such as pid123. False if the description names another. */
static bool read_pid_suffix(struct request *r, const struct d_provider *self,
			    struct probe_query *query)
{
	const char *provider = r->parts[PART_PROVIDER];
	const size_t length = strlen(self->name);

	return strncmp(provider, self->name, length) == 0 && provider[length] &&
	       !provider[length + strspn(provider + length, "0123456789")] &&
	       read_process_id(&(struct probe_field){ provider + length, query->at },
			       &query->process, &r->reasons);
}

static struct found_sites find_user_functions(struct request *r, struct probe_query query,
					      const char *provider)
{
	/* On Solaris a module may have a link map's id in front. LM0 is the main link map. */
	if (starts_with(query.module.text, "LM0`"))
		query.module.text += strlen("LM0`");
	/*
	 * Search libc only if a function is named, or all of libc's other functions would match
	 * too.
	 */
	if (is_part_of_libc(query.module.text) && !is_open(r, PART_FUNCTION)) {
		struct probe_query in_libc = query;
		struct diag ignored = { .arena = r->arena };

		in_libc.module.text = "libc";
		in_libc.provider = provider;

		const struct found_sites found = matcher_find(r->matcher, &in_libc, &ignored);

		vec_each(site, &found)
			if (!(*site)->is_placeholder)
				return found;
	}
	return find(r, query, provider);
}

/* On FreeBSD, a system call's module is its ABI, `freebsd` or `linux`. Both are accepted. */
static void match_syscall(struct request *r, const struct d_provider *self)
{
	const char *module = r->parts[PART_MODULE];

	if (is_word_in(module, "freebsd linux"))
		r->parts[PART_MODULE] = self->module;
	match_parts(r, self);
	r->parts[PART_MODULE] = module;
}

static void match_pid(struct request *r, const struct d_provider *self)
{
	struct probe_query query = r->query;

	read_offsets(r, &query);
	if ((!wants_calls(r) && !query.wants_offsets) || !read_pid_suffix(r, self, &query))
		return;

	const struct found_sites found = find_user_functions(r, query, self->provider);

	vec_each(site, &found) {
		if ((*site)->point != POINT_EVENT)
			(*site)->name = (*site)->point == POINT_EXIT ? "return" : "entry";
		add_site(r, *site, r->parts[PART_PROVIDER], 0);
	}
}

/* In line123:FILE:FUNCTION:N, the module field is the source file. */
static void match_line(struct request *r, const struct d_provider *self)
{
	struct probe_query query = r->query;

	query.source_file = query.module;
	query.module.text = "*";
	if (!read_pid_suffix(r, self, &query))
		return;

	const struct found_sites found = find(r, query, self->provider);

	vec_each(site, &found)
		add_site(r, *site, r->parts[PART_PROVIDER], 0);
}

/* profile-N samples every CPU, and tick-N fires once in each period. */
static void add_periodic(struct request *r, const char *name)
{
	const bool is_tick = fnmatch("tick-*", name, 0) == 0;
	struct probe_query query = { .at = r->query.at,
				     .event.text = name,
				     .wants_program_counter = true };

	if ((!is_tick && fnmatch("profile-*", name, 0) != 0) ||
	    !wants_all(r, "profile", "", name) ||
	    !parse_period(strchr(name, '-') + 1, &query.period) || query.period > LONGEST_SPAN)
		return;
	if (query.period < SHORTEST_PERIOD) {
		diag_error(&r->reasons, query.at,
			   "%s would fire more than 5,000 times a second, or never", name);
		return;
	}

	const struct found_sites found = find(r, query, is_tick ? "timer" : "sampler");

	vec_each(site, &found) {
		(*site)->name = name;
		(*site)->family = is_tick ? "tick" : "profile";
		add_site(r, *site, "profile", 0);
	}
}

/* A glob matches only the default rates, such as profile-97. Any other rate must be spelt out. */
static void match_profile(struct request *r, const struct d_provider *self)
{
	static const char *const usual[] = {
		"profile-97",	"profile-199",	"profile-499", "profile-997", "profile-1999",
		"profile-4001", "profile-4999", "tick-1",      "tick-10",     "tick-100",
		"tick-500",	"tick-1000",	"tick-5000",
	};

	(void)self;
	if (!is_glob(r->parts[PART_NAME]))
		add_periodic(r, r->parts[PART_NAME]);
	else
		for (size_t i = 0; i < COUNT_OF(usual); i++)
			add_periodic(r, usual[i]);
}

/* Reads EVENT-MODE-COUNT, where the event's name may have dashes too. */
static bool read_counter_name(struct request *r, struct probe_query *query)
{
	char *event = arena_strdup(r->arena, r->parts[PART_NAME]);
	const char *count = strrchr(event, '-');
	const char *mask = NULL;

	for (char *dash = event; (dash = strchr(dash, '-')) && dash != count; dash++) {
		const char *word = arena_strndup(r->arena, dash + 1, strcspn(dash + 1, "-"));
		const size_t mode = choice_index(word, COUNTER_MODES, strncmp);

		if (mode == NO_CHOICE)
			continue;
		query->mode = (enum counter_mode)mode;
		query->event.text = event;
		mask = dash + 1 + strlen(word);
		*dash = '\0';
		break;
	}
	if (!mask || !parse_positive(count + 1, INT64_MAX, &query->period))
		diag_error(
			&r->reasons, query->at,
			"a cpc probe is named EVENT-MODE-COUNT, where the mode is user, kernel or "
			"all, as in cpu-clock-all-1000000; '%s' is not",
			r->parts[PART_NAME]);
	else if (mask != count)
		diag_error(
			&r->reasons, query->at,
			"a counter takes no mask or attributes; put them in the event's code, as "
			"in r1a8-all-10000");
	else
		return true;
	return false;
}

/* A glob matches only each counter's default probe. Any other must be spelt out. */
static void match_cpc(struct request *r, const struct d_provider *self)
{
	const char *name = r->parts[PART_NAME];
	const bool is_pattern = is_glob(name);
	struct probe_query query = { .at = r->query.at, .event = { "*", r->query.at } };

	if (!wants(r, PART_PROVIDER, self->name) || !wants(r, PART_MODULE, "") ||
	    !wants(r, PART_FUNCTION, "") ||
	    (is_pattern ? is_open(r, PART_PROVIDER) && !r->matcher->environment->is_listing
			: !read_counter_name(r, &query)))
		return;

	const struct found_sites found = find(r, query, self->provider);

	vec_each(item, &found) {
		struct probe_site *site = *item;

		site->name = is_pattern ? arena_printf(r->arena, "%s-all-%" PRId64, site->name,
						       site->family_number)
					: name;
		site->family = "profile";
		if (wants(r, PART_NAME, site->name))
			add_site(r, site, self->name, 0);
	}
}

static void match_watch(struct request *r, const struct d_provider *self)
{
	struct probe_query query = r->query;

	if (strcmp(r->parts[PART_PROVIDER], self->name) != 0 && !read_pid_suffix(r, self, &query))
		return;
	query.process.at = query.at;

	const struct found_sites found = find(r, query, self->provider);

	vec_each(site, &found)
		add_site(r, *site, r->parts[PART_PROVIDER], 0);
}

static void match_events(struct request *r, const struct d_provider *self)
{
	const struct found_sites found =
		d_find_events(r->matcher, r->parts, r->query.at, &r->reasons);

	(void)self;
	vec_each(site, &found)
		add_site(r, *site, (*site)->provider_name, (*site)->id);
}

static void match_plockstat(struct request *r, const struct d_provider *self)
{
	(void)self;
	if (!d_is_plockstat(r->parts[PART_PROVIDER]))
		return;

	const struct found_sites found =
		d_find_plockstat(r->matcher, r->parts, r->query.at, &r->reasons);

	vec_each(site, &found)
		add_site(r, *site, (*site)->provider_name, 0);
}

static void match_usdt(struct request *r, const struct d_provider *self);

/* The cheapest to search come first. A row without a name stands for several providers. */
static const struct d_provider providers[] = {
	{ "dtrace", match_parts, "lifetime", .takes = TAKES_EVENT, .first_id = ID_DTRACE },
	{ "profile", .match = match_profile },
	{ "cpc", match_cpc, .provider = "counter" },
	{ .match = match_others },
	{ .match = match_events },
	{ "syscall", match_syscall, "syscall", KERNEL_MODULE, TAKES_FUNCTION | TAKES_POINT,
	  ID_SYSCALL },
	{ "sdt", match_sdt, "trace_event", NULL, TAKES_MODULE | TAKES_EVENT, ID_EVENT },
	{ "rawtp", match_if_named, "tracepoint", .takes = TAKES_MODULE | TAKES_EVENT },
	{ "fbt", match_fbt, "kernel_function",
	  .takes = TAKES_MODULE | TAKES_FUNCTION | TAKES_POINT },
	{ "rawfbt", match_if_named, "kernel_function",
	  .takes = TAKES_MODULE | TAKES_FUNCTION | TAKES_POINT },
	{ "pid", match_pid, .provider = "user_function" },
	{ "line", match_line, .provider = "source_line" },
	{ "watch", match_watch, .provider = "watchpoint" },
	{ "plockstat", .match = match_plockstat },
	{ .match = match_usdt, .provider = "usdt" },
};

static struct name_list provider_names(struct arena *arena, const struct environment *environment)
{
	struct name_list names = { 0 };

	for (size_t i = 0; i < COUNT_OF(providers); i++)
		if (providers[i].name)
			vec_push(arena, &names, providers[i].name);
	vec_each(info, &environment->providers)
		if (info->takes)
			vec_push(arena, &names, info->name);
	d_add_event_providers(arena, &names);
	return names;
}

bool d_has_provider(struct arena *arena, const struct environment *environment, const char *name)
{
	const struct name_list names = provider_names(arena, environment);

	vec_each(own, &names)
		if (strcmp(*own, name) == 0)
			return true;
	return false;
}

/* Whether an unmatched USDT provider may be in a library loaded later, rather than be a typo. */
static bool may_come_later(const struct request *r)
{
	const char *pattern = r->parts[PART_PROVIDER];
	const struct name_list names = provider_names(r->arena, r->matcher->environment);
	struct suggestion suggestion = { .wanted = pattern };

	if (r->sites.count || is_open(r, PART_PROVIDER))
		return false;
	vec_each(name, &names)
		suggest_offer(&suggestion, *name);
	return isdigit((unsigned char)pattern[strlen(pattern) - 1]) ||
	       (!r->is_guess && (!suggestion.best || (r->query.is_optional && is_glob(pattern))));
}

#define NO_MATCH "probe description %s:%s:%s:%s does not match any probes"

/* An unknown provider is taken as a USDT provider's name, followed by a process id or `*`. */
static void match_usdt(struct request *r, const struct d_provider *self)
{
	const char *const *parts = r->parts;
	struct probe_query query = r->query;

	query.note_pattern = parts[PART_PROVIDER];
	if (fnmatch("@(pid|line|watch)[0-9]*", query.note_pattern, FNM_EXTMATCH) == 0 ||
	    d_is_plockstat(query.note_pattern) ||
	    d_has_provider(r->arena, r->matcher->environment, query.note_pattern))
		return;
	if (may_come_later(r))
		query.error_if_unmatched =
			arena_printf(r->arena, NO_MATCH, parts[PART_PROVIDER], parts[PART_MODULE],
				     parts[PART_FUNCTION], parts[PART_NAME]);

	const struct found_sites found = find(r, query, self->provider);

	vec_each(item, &found) {
		struct probe_site *site = *item;
		const char *bare = site->provider_name;

		if (site->is_placeholder) {
			add_site(r, site, query.note_pattern, 0);
		} else if (site->pid) {
			add_site(r, site, arena_printf(r->arena, "%s%d", bare, site->pid), 0);
		} else {
			add_site(r, site, arena_printf(r->arena, "%s*", bare), 0);
			site->provider_name = bare;
			site->has_pid_suffix = true;
		}
	}
}

/* Whether the description names one function or event, so that the search can stop at a match. */
static bool is_exact(const struct request *r)
{
	const enum probe_part last = is_open(r, PART_FUNCTION) ? PART_NAME : PART_FUNCTION;

	return !is_glob(r->parts[last]) && (last == PART_FUNCTION || !wants_calls(r));
}

static void ask_providers(struct request *r)
{
	struct probe_query *query = &r->query;

	query->module = (struct probe_field){ r->parts[PART_MODULE], query->at };
	query->function = (struct probe_field){ r->parts[PART_FUNCTION], query->at };
	query->event = (struct probe_field){ r->parts[PART_NAME], query->at };
	query->wants_entry = wants(r, PART_NAME, "entry");
	query->wants_exit = wants(r, PART_NAME, "return");
	query->aliases_are_calls = true;
	for (size_t i = 0; i < COUNT_OF(providers) && !(r->sites.count && is_exact(r)); i++)
		providers[i].match(r, &providers[i]);
}

/*
 * Reports a provider's own errors if the description names it exactly, or by a glob that matched
 * nothing. Otherwise, matching nothing gets a general message.
 */
static void report(const struct request *r, const struct probe_field *fields, bool has_matched,
		   struct diag *diag)
{
	const bool is_explained = r->reasons.errors && !is_open(r, PART_PROVIDER);
	const bool shows_errors =
		is_explained && (!has_matched || !is_glob(r->parts[PART_PROVIDER]));

	vec_each(message, &r->reasons.messages)
		if (message->severity == SEVERITY_WARNING ? has_matched : shows_errors)
			diag_add(diag, *message);
	if (!has_matched && !is_explained)
		diag_error(diag, r->query.at, NO_MATCH, fields[PART_PROVIDER].text,
			   fields[PART_MODULE].text, fields[PART_FUNCTION].text,
			   fields[PART_NAME].text);
}

static void match_request(struct request r, const struct probe_description *description,
			  struct site_list *sites, struct diag *diag)
{
	const struct probe_field *fields = description->fields.items;
	const size_t before = sites->count;
	uint64_t id = 0;

	r.arena = r.reasons.arena = r.matcher->arena;
	r.query.at = description->at;
	r.query.is_optional = description->is_optional;
	for (enum probe_part part = 0; part < PROBE_PARTS; part++)
		r.parts[part] = *fields[part].text ? fields[part].text : "*";

	/* A description that is only a number is a probe's id. */
	const bool is_by_id = is_open(&r, PART_PROVIDER) && is_open(&r, PART_MODULE) &&
			      is_open(&r, PART_FUNCTION) && parse_count(r.parts[PART_NAME], &id);

	if (is_by_id)
		r.parts[PART_NAME] = "*";
	ask_providers(&r);
	vec_each(site, &r.sites)
		if (!is_by_id || ((*site)->id == id && id < ID_MADE_UP))
			vec_push(r.arena, sites, *site);
	report(&r, fields, sites->count > before, diag);
}

void d_match_probe(struct matcher *matcher, const struct probe_description *description,
		   struct site_list *sites, struct diag *diag)
{
	match_request((struct request){ .matcher = matcher }, description, sites, diag);
}

bool d_match_foreign_probe(struct matcher *matcher, const struct probe_description *description,
			   bool may_guess, struct site_list *sites, struct diag *diag)
{
	const struct probe_field *given = description->fields.items;
	const size_t before = sites->count;
	struct probe_description whole = { .at = description->at,
					   .is_optional = description->is_optional };
	struct diag own = { .arena = matcher->arena };

	/* Only D leaves fields empty, as in syscall::read:entry. */
	if (description->fields.count == PROBE_PARTS &&
	    (!*given[PART_MODULE].text || !*given[PART_FUNCTION].text)) {
		d_match_probe(matcher, description, sites, diag);
		return true;
	}
	if (!may_guess || description->fields.count > PROBE_PARTS)
		return false;
	/* The given fields fill the parts from the right. */
	while (whole.fields.count + description->fields.count < PROBE_PARTS)
		vec_push(matcher->arena, &whole.fields, { .text = "" });
	vec_each(field, &description->fields)
		vec_push(matcher->arena, &whole.fields, *field);
	match_request((struct request){ .matcher = matcher, .is_guess = true }, &whole, sites,
		      &own);
	if (sites->count == before)
		return false;
	vec_each(message, &own.messages)
		diag_add(diag, *message);
	return true;
}
