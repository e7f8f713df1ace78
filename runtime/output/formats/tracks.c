#include "runtime/output/formats/tracks.h"

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "runtime/base/escape.h"

/* Lanes with no thread id are numbered from the kernel's limit on ids. */
enum { FIRST_INVENTED_ID = 1 << 22 };

/*
 * A goroutine's key is its address, with the pid from this bit up. Addresses in Go's heap seldom
 * reach this bit.
 */
enum { GOROUTINE_PID_SHIFT = 42 };

static const char unfinished[] = "unfinished";
static const char end_unseen[] = "end not seen";
static const char start_unseen[] = "start not seen";

/* What a probe's site tells about its calls. */
struct callee {
	const char *name;
	bool is_syscall;
	bool is_alias; /* the name stands for other system calls too */
};

struct open_call {
	const struct callee *callee;
	uint64_t start;
	bool is_shown; /* a predicate was true at its entry or exit */
};

struct track {
	struct lane lane;
	bool is_live;
	int32_t tid; /* as recorded: 0 for a goroutine, or outside vtrace's namespace */
	VEC(struct open_call) calls;
	const char *wait; /* NULL while it runs */
	uint64_t wait_start;
	uint64_t latest; /* the last time that was given to an event */
	bool has_new_program;
	/* The last firing, to recognise its other clauses. */
	uint64_t firing_time;
	const char *firing_probe;
	struct trace_event hidden; /* the call that it ended, if no predicate has been true yet */
};

static void index_site(struct tracks *tracks, const struct probe_site *site)
{
	struct arena *arena = &tracks->arena;
	/*
	 * The trace events sys_enter_NAME and sys_exit_NAME also count as a system call's entry and
	 * exit.
	 */
	const char *event = site->description && site_value_named(site, "__syscall_nr")
				    ? strstr(site->description, "sys_e")
				    : NULL;

	if ((site->point == POINT_EVENT && !event) || site->family || !site->description ||
	    !dict_get(&tracks->recorded, site->description))
		return;

	const char *name = event	     ? strchr(event + strlen("sys_"), '_') + 1
			   : *site->function ? site->function
					     : site->description;
	struct callee *callee = ARENA_NEW(
		arena, struct callee, .name = escape_copy(arena, name, strlen(name)),
		.is_syscall = site->hook->is_syscall || event, .is_alias = site->is_alias);

	dict_put(arena, &tracks->sites, site->description, callee);
	if (event ? starts_with(event, "sys_exit_") : site->point == POINT_EXIT)
		dict_put(arena, &tracks->exits[callee->is_syscall], callee->name, callee);
}

static void index_new_sites(struct tracks *tracks)
{
	const struct object *object = tracks->writer->output->object;

	for (size_t i = tracks->recorded.entries.count; i < object->probe_names.count; i++)
		dict_put(&tracks->arena, &tracks->recorded, object->probe_names.items[i], tracks);
	for (; tracks->indexed_programs < object->programs.count; tracks->indexed_programs++)
		vec_each(site, &object->programs.items[tracks->indexed_programs].sites)
			index_site(tracks, *site);
}

/* Viewers cannot tell how slices nest if their ends coincide, so a track uses each time once. */
static uint64_t next_time(struct track *track, uint64_t time)
{
	return track->latest = max_u64(time, track->latest + 1);
}

static struct trace_event call_event(const struct callee *callee, uint64_t start, uint64_t end,
				     const char *note)
{
	return (struct trace_event){ .category = callee->is_syscall ? "syscall" : "function",
				     .name = callee->name,
				     .start = start,
				     .end = end,
				     .note = note };
}

static void end_wait(struct tracks *tracks, struct track *track, uint64_t time, const char *note)
{
	if (track->wait)
		events_add(tracks->writer, &track->lane,
			   &(struct trace_event){ .category = "wait",
						  .name = track->wait,
						  .start = track->wait_start,
						  .end = next_time(track, time),
						  .note = note });
	track->wait = NULL;
}

/* Ends all but the outermost `kept` calls. If `time` is 0, they become instants. */
static void end_calls(struct tracks *tracks, struct track *track, size_t kept, uint64_t time,
		      const char *note)
{
	while (track->calls.count > kept) {
		const struct open_call *call = &track->calls.items[--track->calls.count];
		const struct trace_event event = call_event(
			call->callee, call->start, time ? next_time(track, time) : 0, note);

		if (call->is_shown)
			events_add(tracks->writer, &track->lane, &event);
	}
}

static void end_track(struct tracks *tracks, struct track *track, uint64_t time, const char *note)
{
	end_wait(tracks, track, time, note);
	end_calls(tracks, track, 0, time, note);
	track->is_live = false;
	track->has_new_program = false;
}

static void rename_lane(struct lane *lane, const char *process, const char *thread)
{
	if (strncmp(lane->process, process, MOMENT_NAME_BYTES) == 0 &&
	    strncmp(lane->thread, thread, MOMENT_NAME_BYTES) == 0)
		return;
	memcpy(lane->process, process, MOMENT_NAME_BYTES);
	memcpy(lane->thread, thread, MOMENT_NAME_BYTES);
	lane->is_named = false;
}

/* A goroutine's calls move between threads, so it has a track of its own. */
static struct track *track_of(struct tracks *tracks, const struct moment *moment)
{
	static const char goroutine_name[MOMENT_NAME_BYTES] = "goroutine";
	const bool is_goroutine = moment->goroutine && moment->goroutine != (uint64_t)moment->tid;
	struct dict *dict = is_goroutine ? &tracks->goroutines : &tracks->threads;
	const uint64_t key = is_goroutine ? moment->goroutine ^ (uint64_t)moment->pid
									<< GOROUTINE_PID_SHIFT
					  : moment->task;
	const int32_t tid = is_goroutine ? 0 : moment->tid;
	struct track *track = dict_get_number(dict, key);

	if (!track) {
		track = ARENA_ARRAY(&tracks->arena, struct track, 1);
		dict_put_number(&tracks->arena, dict, key, track);
	}
	/*
	 * The thread's id has changed: either its task_struct was reused, or exec has given it the
	 * id of its process.
	 */
	if (track->is_live && (track->lane.pid != moment->pid || track->tid != tid))
		end_track(tracks, track, track->latest, end_unseen);
	if (!track->is_live) {
		track->is_live = true;
		track->tid = tid;
		track->lane = (struct lane){
			.pid = moment->pid,
			.tid = tid ? tid : FIRST_INVENTED_ID + tracks->invented_ids++,
		};
	}
	rename_lane(&track->lane, moment->process, is_goroutine ? goroutine_name : moment->thread);
	return track;
}

static void change_state(struct tracks *tracks, struct track *track, const struct moment *moment)
{
	static const char *const waits[] = { [MOMENT_ASLEEP] = "[asleep]",
					     [MOMENT_BLOCKED] = "[blocked]",
					     [MOMENT_RUNNABLE] = "[runnable]",
					     [MOMENT_DEATH] = NULL };
	const bool is_expected =
		moment->kind == MOMENT_RUNNING ||
		(moment->kind == MOMENT_RUNNABLE && track->wait != waits[MOMENT_RUNNABLE]);

	end_wait(tracks, track, moment->time, is_expected ? NULL : end_unseen);
	track->wait = waits[moment->kind];
	track->wait_start = next_time(track, moment->time);
	track->has_new_program |= moment->kind == MOMENT_EXEC;
	if (moment->kind == MOMENT_DEATH)
		end_track(tracks, track, moment->time, unfinished);
}

static bool is_same_callee(const struct callee *a, const struct callee *b)
{
	return a->is_syscall == b->is_syscall &&
	       (a->is_alias || b->is_alias || strcmp(a->name, b->name) == 0);
}

static void enter(struct tracks *tracks, struct track *track, const struct callee *callee,
		  const struct moment *moment)
{
	/* System calls do not nest, so the exit of one that is still open was lost. */
	if (callee->is_syscall && track->calls.count && vec_last(&track->calls).callee->is_syscall)
		end_calls(tracks, track, track->calls.count - 1, 0, end_unseen);
	vec_push(&tracks->arena, &track->calls,
		 { callee, next_time(track, moment->time), moment->kind == MOMENT_ENTRY });
}

/*
 * The depth, from 1, of the call that is returning; or 0. If the time of its entry is known, this
 * picks the outermost call that began since then, because an exception may have left inner calls
 * open.
 */
static size_t find_call(const struct track *track, const struct callee *callee, uint64_t entered)
{
	size_t found = 0;

	for (size_t depth = track->calls.count; depth > 0 && (entered || !found); depth--) {
		const struct open_call *call = &track->calls.items[depth - 1];

		if (call->start < entered)
			break;
		if (is_same_callee(call->callee, callee))
			found = depth;
	}
	return found;
}

static void leave(struct tracks *tracks, struct track *track, const struct callee *callee,
		  const struct moment *moment)
{
	const uint64_t entered = callee->is_syscall ? 0 : (uint64_t)moment->detail;
	const size_t timed = find_call(track, callee, entered);
	/*
	 * `entered` is too late if the thread waited at the entry for vtrace to place a probe, so
	 * fall back on a search without it.
	 */
	const size_t depth = timed ? timed : find_call(track, callee, 0);
	size_t outer = depth ? depth - 1 : track->calls.count;
	struct open_call call = { .start = entered };

	while (entered && !depth && outer && track->calls.items[outer - 1].start >= entered)
		outer--;
	end_calls(tracks, track, depth ? depth : outer, moment->time, end_unseen);
	if (depth)
		call = track->calls.items[--track->calls.count];

	const uint64_t time = next_time(track, moment->time);

	track->hidden = call.start
				? call_event(depth ? call.callee : callee, call.start, time, NULL)
				: call_event(callee, time, 0, start_unseen);
	track->hidden.result = callee->is_syscall ? &moment->detail : NULL;
	if (call.is_shown || moment->kind == MOMENT_EXIT) {
		events_add(tracks->writer, &track->lane, &track->hidden);
		track->hidden.name = NULL;
	}
	if (track->has_new_program && callee->is_syscall) {
		end_calls(tracks, track, 0, time, unfinished);
		track->has_new_program = false;
	}
}

static void add_call(struct tracks *tracks, struct track *track, const struct callee *callee,
		     const struct moment *moment, bool is_repeated)
{
	const bool is_entry = moment->kind == MOMENT_ENTRY || moment->kind == MOMENT_SKIPPED_ENTRY;
	const bool has_exit = dict_get(&tracks->exits[callee->is_syscall], callee->name);

	end_wait(tracks, track, moment->time, end_unseen);
	if (is_repeated && is_entry && has_exit) {
		if (track->calls.count && is_same_callee(vec_last(&track->calls).callee, callee))
			vec_last(&track->calls).is_shown = true;
	} else if (is_repeated) {
		/* Only a firing's first moment can be a skipped one. */
		track->hidden.result = !is_entry && callee->is_syscall ? &moment->detail : NULL;
		if (track->hidden.name)
			events_add(tracks->writer, &track->lane, &track->hidden);
		track->hidden.name = NULL;
	} else if (!is_entry) {
		leave(tracks, track, callee, moment);
	} else if (has_exit) {
		enter(tracks, track, callee, moment);
	} else {
		track->hidden = call_event(callee, moment->time, 0, NULL);
		if (moment->kind == MOMENT_ENTRY) {
			events_add(tracks->writer, &track->lane, &track->hidden);
			track->hidden.name = NULL;
		}
	}
}

struct lane *tracks_add(struct tracks *tracks, const struct moment *moment, const char *probe)
{
	if (moment->kind >= MOMENT_ASLEEP) {
		struct track *track = dict_get_number(&tracks->threads, moment->task);

		if (track && track->is_live)
			change_state(tracks, track, moment);
		return NULL;
	}

	struct track *track = track_of(tracks, moment);

	if (moment->kind == MOMENT_OUTPUT || !probe)
		return &track->lane;
	index_new_sites(tracks);

	const struct callee *callee = dict_get(&tracks->sites, probe);
	const bool is_repeated = track->firing_time == moment->time &&
				 (track->firing_probe == probe || (callee && callee->is_syscall));

	if (!is_repeated)
		track->hidden.name = NULL;
	track->firing_time = moment->time;
	track->firing_probe = probe;
	if (moment->kind != MOMENT_EVENT && callee)
		add_call(tracks, track, callee, moment, is_repeated);
	else if (!is_repeated)
		events_add(tracks->writer, &track->lane,
			   &(struct trace_event){
				   .category = "probe", .name = probe, .start = moment->time });
	return &track->lane;
}

void tracks_end(struct tracks *tracks, uint64_t time)
{
	vec_each(entry, &tracks->threads.entries)
		end_track(tracks, entry->value, time, unfinished);
	vec_each(entry, &tracks->goroutines.entries)
		end_track(tracks, entry->value, time, unfinished);
}
