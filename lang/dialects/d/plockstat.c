/*
 * D's plockstat provider: the mutexes and rwlocks of a process. glibc has no probes for them, so
 * they are followed through its exported functions, and the futex calls that those make. The
 * conditions are in lang/prelude/providers/plockstat.pb.
 */
#include <fnmatch.h>

#include "lang/base/str.h"
#include "lang/dialects/d/probes.h"
#include "lang/probes/library_names.h"

#define PROVIDER "plockstat"
#define STATIC_PROGRAM "a.out"

/* The kinds of lock function. The same numbers are in plockstat.pb. */
enum lock_call {
	MUTEX_LOCK = 1 << 0,
	MUTEX_TRY = 1 << 1,
	MUTEX_UNLOCK = 1 << 2,
	CONDITION_WAIT = 1 << 3,
	READ_LOCK = 1 << 4,
	READ_TRY = 1 << 5,
	WRITE_LOCK = 1 << 6,
	WRITE_TRY = 1 << 7,
	RWLOCK_UNLOCK = 1 << 8,

	MUTEX_WAITS = MUTEX_LOCK | CONDITION_WAIT,
	MUTEX_TAKES = MUTEX_WAITS | MUTEX_TRY,
	RWLOCK_WAITS = READ_LOCK | WRITE_LOCK,
	RWLOCK_TAKES = RWLOCK_WAITS | READ_TRY | WRITE_TRY,
};

/* Names that end in 64 are for 32-bit programs with a 64-bit time_t. */
static const struct {
	enum lock_call call;
	const char *pattern;
} functions[] = {
	{ MUTEX_LOCK, "/^(__)?pthread_mutex_(timed|clock)?lock(64)?$/" },
	{ MUTEX_TRY, "pthread_mutex_trylock" },
	{ MUTEX_UNLOCK, "pthread_mutex_unlock" },
	{ CONDITION_WAIT, "/^(__)?pthread_cond_(timed|clock)?wait(64)?$/" },
	{ READ_LOCK, "/^(__)?pthread_rwlock_(timed|clock)?rdlock(64)?$/" },
	{ READ_TRY, "pthread_rwlock_tryrdlock" },
	{ WRITE_LOCK, "/^(__)?pthread_rwlock_(timed|clock)?wrlock(64)?$/" },
	{ WRITE_TRY, "pthread_rwlock_trywrlock" },
	{ RWLOCK_UNLOCK, "pthread_rwlock_unlock" },
};

/*
 * `entries`, `exits` and `waits` are masks of enum lock_call. Probes that fire at the same moment
 * do so in this order.
 */
static const struct lock_event {
	const char *name, *family;
	unsigned entries, exits; /* where it fires */
	unsigned waits;		 /* the calls in which it fires at the first futex wait */
	bool needs_waits;	 /* it depends on whether the call has waited */
} events[] = {
	{ "mutex-spin", "mutexspin", .entries = MUTEX_LOCK },
	{ "mutex-spun", "mutexspun", .exits = MUTEX_LOCK, .waits = MUTEX_LOCK },
	{ "mutex-block", "mutexblock", .waits = MUTEX_WAITS },
	{ "mutex-blocked", "mutexblocked", .exits = MUTEX_WAITS, .needs_waits = true },
	{ "mutex-acquire", "mutexacquire", .exits = MUTEX_TAKES },
	{ "mutex-release", "mutexrelease", .entries = MUTEX_UNLOCK | CONDITION_WAIT },
	{ "mutex-error", "mutexerror", .exits = MUTEX_TAKES | MUTEX_UNLOCK },
	{ "rw-block", "rwblock", .waits = RWLOCK_WAITS },
	{ "rw-blocked", "rwblocked", .exits = RWLOCK_WAITS, .needs_waits = true },
	{ "rw-acquire", "rwacquire", .exits = RWLOCK_TAKES },
	{ "rw-release", "rwrelease", .entries = RWLOCK_UNLOCK },
	{ "rw-error", "rwerror", .exits = RWLOCK_TAKES },
};

struct search {
	struct matcher *matcher;
	struct probe_query query; /* with the process, and then the module that has glibc's locks */
	const char *provider;
	struct found_sites sites;
	struct diag *diag;
};

static struct found_sites find_function(const struct search *s, const char *module,
					const char *pattern, enum probe_point point,
					struct diag *diag)
{
	struct probe_query query = s->query;
	struct found_sites real = { 0 };

	query.provider = "user_function";
	query.module = (struct probe_field){ module, query.at };
	query.function = (struct probe_field){ pattern, query.at };
	query.wants_entry = point == POINT_ENTRY;
	query.wants_exit = point == POINT_EXIT;
	query.is_optional = true;
	query.is_built_in = true;

	const struct found_sites found = matcher_find(s->matcher, &query, diag);

	/* Drop placeholder sites, unless the script is only being checked and has no process. */
	vec_each(site, &found)
		if (!(*site)->is_placeholder || !(*site)->may_match_more)
			vec_push(s->matcher->arena, &real, *site);
	return real;
}

/*
 * The module that has glibc's lock functions, or NULL. Wrappers, such as a sanitizer's, end up
 * calling it.
 */
static const char *find_library(const struct search *s)
{
	/*
	 * Search by glob, since a library's plain name would match even if the program does not use
	 * it.
	 */
	static const struct {
		const char *module, *pattern, *function;
	} signs[] = {
		{ "libpthread.so.0", "libpthread.so.[0]", "pthread_mutex_unlock" }, /* until 2.33 */
		{ "libc.so.6", "libc.so.[6]", "gnu_get_libc_version" },
		{ STATIC_PROGRAM, STATIC_PROGRAM, "__lll_lock_wait_private" },
	};
	struct diag ignored = { .arena = s->matcher->arena };

	for (size_t i = 0; i < COUNT_OF(signs); i++)
		if (find_function(s, signs[i].pattern, signs[i].function, POINT_ENTRY, &ignored)
			    .count)
			return signs[i].module;
	return NULL;
}

/*
 * Reports why glibc was not found. The process may have glibc but allow no probes at all, as a
 * 32-bit ARM one does; that error is then reported instead.
 */
static void explain_missing_library(const struct search *s, const char *pid)
{
	struct diag obstacles = { .arena = s->matcher->arena };

	find_function(s, STATIC_PROGRAM, "__lll_lock_wait_private", POINT_ENTRY, &obstacles);
	vec_each(message, &obstacles.messages) {
		if (message->severity == SEVERITY_ERROR) {
			diag_error(s->diag, s->query.at, "%s", message->text);
			return;
		}
	}
	diag_error(s->diag, s->query.at,
		   "plockstat needs glibc, and process %s has neither libc.so.6 nor the symbols of "
		   "a static copy",
		   pid);
}

static void add_sites(struct search *s, const struct lock_event *event, const char *family,
		      unsigned call, struct found_sites found)
{
	vec_each(item, &found) {
		struct probe_site *site = *item;

		site->provider_name = s->provider;
		site->module = s->query.module.text;
		site->function = "";
		site->name = event->name;
		site->family = family;
		site->family_number = call;
		site->family_text = "";
		vec_push(s->matcher->arena, &s->sites, site);
	}
}

static void add_calls(struct search *s, const struct lock_event *event, const char *family,
		      unsigned calls, enum probe_point point)
{
	const char *module = s->query.module.text;

	for (size_t i = 0; i < COUNT_OF(functions); i++) {
		if (!(calls & functions[i].call))
			continue;

		struct diag own = { .arena = s->matcher->arena };
		const struct found_sites found =
			find_function(s, module, functions[i].pattern, point, &own);

		add_sites(s, event, family, functions[i].call, found);
		/* A static program has only the functions that it calls. */
		if (found.count || strcmp(module, STATIC_PROGRAM) != 0)
			vec_each(message, &own.messages)
				diag_add(s->diag, *message);
	}
}

static struct found_sites find_futex(const struct search *s)
{
	const struct probe_query query = { .provider = "syscall",
					   .at = s->query.at,
					   .process = s->query.process,
					   .function = { "futex", s->query.at },
					   .wants_entry = true };

	return matcher_find(s->matcher, &query, s->diag);
}

static struct found_sites find_thread_exit(const struct search *s)
{
	const struct probe_query query = { .provider = "tracepoint",
					   .at = s->query.at,
					   .module = { "*", s->query.at },
					   .event = { "sched_process_exit", s->query.at } };

	return matcher_find(s->matcher, &query, s->diag);
}

static void add_event(struct search *s, const struct lock_event *event)
{
	/* Unlock calls need no tracking: their entry alone has all that the probe needs. */
	const unsigned followed =
		(event->entries & ~(MUTEX_UNLOCK | RWLOCK_UNLOCK)) | event->exits | event->waits;

	add_calls(s, event, "lockentry", followed, POINT_ENTRY);
	add_calls(s, event, "lockexit", followed, POINT_EXIT);
	if (event->waits || event->needs_waits)
		add_sites(s, event, "lockwait", 0, find_futex(s));
	if (event->exits == MUTEX_TAKES)
		add_sites(s, event, "lockcancel", 0, find_thread_exit(s));
	add_calls(s, event, event->family, event->entries, POINT_ENTRY);
	if (event->waits)
		add_sites(s, event, event->family, 0, find_futex(s));
	add_calls(s, event, event->family, event->exits, POINT_EXIT);
}

bool d_is_plockstat(const char *provider)
{
	if (!starts_with(provider, PROVIDER))
		return false;

	const char *pid = provider + strlen(PROVIDER);

	return !pid[strspn(pid, "0123456789")] || strcmp(pid, "*") == 0;
}

static bool wants_module(const char *pattern, const char *library)
{
	return fnmatch(pattern, library, 0) == 0 || is_name_of_libc(pattern);
}

struct found_sites d_find_plockstat(struct matcher *matcher, const char *const parts[PROBE_PARTS],
				    struct loc at, struct diag *diag)
{
	const struct probe_field pid = { parts[PART_PROVIDER] + strlen(PROVIDER), at };
	struct search s = { matcher, { .at = at }, parts[PART_PROVIDER], .diag = diag };

	if (!*pid.text || is_glob(pid.text)) {
		diag_error(diag, at,
			   "plockstat traces one process; write plockstat$target or plockstatPID");
		return s.sites;
	}
	if (!read_process_id(&pid, &s.query.process, diag))
		return s.sites;
	s.query.module.text = find_library(&s);
	if (!s.query.module.text) {
		/*
		 * If the process does not exist, find_futex() finds nothing and reports that
		 * itself.
		 */
		if (find_futex(&s).count)
			explain_missing_library(&s, pid.text);
		return s.sites;
	}
	if (!wants_module(parts[PART_MODULE], s.query.module.text) ||
	    fnmatch(parts[PART_FUNCTION], "", 0) != 0)
		return s.sites;
	for (size_t i = 0; i < COUNT_OF(events); i++)
		if (fnmatch(parts[PART_NAME], events[i].name, 0) == 0)
			add_event(&s, &events[i]);
	return s.sites;
}
