/*
 * The event loop's calls into the provider of user probes: its start and finish, the journal's
 * records, the requests of waiting threads, and periodic work.
 */
#include <limits.h>

#include "runtime/base/clock.h"
#include "runtime/process/ids.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/newcomers.h"
#include "runtime/providers/user/watch.h"
#include "runtime/providers/user/watchpoint_spread.h"
#include "runtime/providers/user/watchpoints.h"
#include "runtime/symbols/elf/dynamic.h"

/* A new file is probed after this delay even if no thread has waited for it. */
#define PROBING_DELAY (100 * MILLISECOND)
/*
 * A new file is assumed not to have run if its process waits for vtrace within this time of mapping
 * it.
 */
#define LONGEST_LINKING (3 * SECOND)

/* With foreign ids there is no journal, and /proc is read this often instead. */
#define SCAN_PERIOD (250 * MILLISECOND)

static void foresee_exec(struct uft_state *state, const struct user_request *request)
{
	const int32_t thread = (int32_t)request->tid;
	char path[PATH_MAX] = "";
	uint64_t address = request->address;
	uint32_t argument = 0;

	if (request->cookie >> COOKIE_FLAGS & USER_IN_32_BIT &&
	    proc_read_memory(thread, address + sizeof(argument), &argument, sizeof(argument)))
		address = argument;
	if (proc_read_memory(thread, address, path, sizeof(path) - 1))
		watches_add_next_program(state, (int32_t)request->pid, path);
}

static int watches_start(struct uft_state *state)
{
	struct elf_file *self = user_open_program(state, 0, "/proc/self/exe");

	vec_each(watch, &state->watches) {
		if ((*watch)->has_descendants)
			watches_follow(state, (*watch)->pid);
		vec_each(entry, &(*watch)->files.entries)
			watch_add_waits(state, *watch, entry->value);
		watch_add_remap_waits(state, *watch);
	}

	/* A static program's descendants most likely use the same dynamic linker as vtrace. */
	const char *loader = self && state->descendants ? dynamic_read(self).interpreter : NULL;

	if (loader && !group_is_probed_singly(state))
		watches_add_next_program(state, state->context->target, loader);

	const int error = group_start(state);

	watches_scan_all(state);
	late_modules_probe(state, 0);
	state->late_modules.count = 0;
	copies_publish(state);
	return error;
}

void user_take_note(void *context, const struct note *note)
{
	struct uft_state *state = uft_state(context);
	struct watch *watch = user_watch_of(state, note->pid);

	if (state->has_late_semaphores)
		semaphores_take_note(state, note);
	if (note->kind == NOTE_GAP) {
		state->has_lost_notes = true;
	} else if (note->kind == NOTE_FORK) {
		watches_include(state, note->pid,
				watches_is_descendant(state, note->parent) &&
					!group_is_probed_singly(state));
		/* The watched pid has been reused by a new process. */
		if (watch)
			watch->pid = watch->attach_thread = -1;
	} else if (note->kind == NOTE_EXIT && watch) {
		watch->has_lost_leader |= note->tid == note->pid;
	} else if (note->kind == NOTE_EXEC && watch) {
		copies_forget_process(state, note->pid);
		watch->has_lost_breakpoints |=
			watch->has_lost_leader || watch->attach_thread != watch->pid;
		watch->is_about_to_stop = watch->has_lost_breakpoints && state->context->command &&
					  watch->pid == state->context->target;
	} else if (note->kind == NOTE_MAP && note->mapping.path[0] == '/' &&
		   (watch || watch_of_family(state, note->pid))) {
		watches_forget_code(state);
		overwrites_update(state);
		watches_add_mapping(state, note->pid, &note->mapping);
	} else if (note->kind == NOTE_MAP && note->mapping.path[0] == '/') {
		newcomers_take_mapping(state, note->pid, &note->mapping);
	}
	group_take_note(state, note);
}

static void make_up_for_lost_notes(struct uft_state *state)
{
	if (!state->has_lost_notes)
		return;
	state->has_lost_notes = false;
	watches_forget_code(state);
	watches_scan_all(state);
	newcomers_scan(state);
}

void user_note_missed_waits(struct provider_context *context)
{
	vec_each(it, &uft_state(context)->late_modules)
		it->was_missed = true;
	resolvers_note_missed_waits(uft_state(context));
}

/* Finds out from /proc what the journal would have told about a process. */
static void scan_waiting_process(struct uft_state *state, int32_t pid, enum user_event event)
{
	if (event == USER_AFTER_EXEC)
		copies_forget_process(state, pid);
	group_admit(state, pid);
	/* Only the target's own processes wait. */
	if (!group_is_probed_singly(state))
		watches_include(state, pid, true);
	watches_forget_code(state);
	watches_scan_process(state, pid);
}

static void serve_process(struct uft_state *state, const struct user_request *request,
			  enum user_event event)
{
	const int32_t pid = (int32_t)request->pid;
	struct watch *watch = user_watch_of(state, pid);

	if (ids_are_foreign())
		scan_waiting_process(state, pid, event);
	make_up_for_lost_notes(state);
	if (event == USER_BEFORE_EXEC)
		foresee_exec(state, request);
	if (event == USER_AFTER_EXEC && watch && watch->has_lost_breakpoints)
		attach_thread_replace(state, watch, true);
	if (event == USER_AFTER_EXEC)
		semaphores_update(state);
	if (event == USER_RESOLVED)
		resolver_serve(state, request);
	vec_each(it, &state->late_modules)
		if (it->pid == pid && !it->is_matched && !it->was_missed && !it->module.resolver)
			it->module.is_unstarted = !it->module.mapping || event == USER_AFTER_EXEC ||
						  user_awaits_relocation(&it->module);
	group_catch_up(state);
	late_modules_probe(state, pid);
	if (event == USER_AFTER_EXEC || event == USER_LIBRARIES_CHANGED)
		watchpoints_update(state->context, pid,
				   !state->host->mailbox->is_overdue || event == USER_AFTER_EXEC);
	if (event == USER_LIBRARIES_CHANGED)
		spread_update(state, pid);
	if (event == USER_LIBRARIES_CHANGED && state->has_late_semaphores)
		semaphores_serve(state, pid);
	if (event != USER_AFTER_EXEC &&
	    __atomic_load_n(&state->host->mailbox->is_overdue, __ATOMIC_SEQ_CST))
		user_note_missed_waits(state->context);
	late_modules_settle(state, pid, 0);
}

uint16_t user_serve(struct provider_context *context, const struct user_request *request)
{
	struct uft_state *state = uft_state(context);
	const enum user_event event = request->cookie >> COOKIE_EVENT & 0xf;
	struct watch *watch = user_watch_of(state, (int32_t)request->pid);

	overwrites_update(state);
	if (event == USER_BEFORE_LOAD)
		return 0;
	if (event == USER_UNSTOPPED_EXEC) {
		if (watch)
			watch->is_about_to_stop = false;
		watchpoints_update(context, (int32_t)request->pid, false);
		return 0;
	}
	if (watch && event != USER_AFTER_EXEC && !watch->has_lost_breakpoints)
		attach_thread_check(state, watch, clock_now());
	if (event == USER_ENTRY) {
		argument_watchpoints_serve(context, request);
		return 0;
	}
	if (event < USER_LIBRARIES_CHANGED)
		return return_site_attach(state, request);
	if (event == USER_BEFORE_REMAP)
		copies_serve(state, request);
	else
		serve_process(state, request, event);
	copies_publish(state);
	return 0;
}

void user_update(struct provider_context *context, uint64_t now)
{
	struct uft_state *state = uft_state(context);

	overwrites_update(state);
	if (ids_are_foreign() && now >= state->next_scan) {
		state->has_lost_notes = true;
		state->next_scan = now + SCAN_PERIOD;
	}
	make_up_for_lost_notes(state);
	vec_each(watch, &state->watches)
		attach_thread_check(state, *watch, now);
	group_update(state, now);
	spread_update(state, 0);
	if (state->has_late_semaphores)
		semaphores_update(state);
	if (newcomers_are_queued(state) ||
	    (state->late_modules.count &&
	     now > state->late_modules.items[0].time + PROBING_DELAY)) {
		late_modules_probe(state, 0);
		late_modules_settle(state, 0, now - LONGEST_LINKING);
	}
	copies_publish(state);
}

int user_start(struct provider_context *context, struct user_host *host)
{
	struct uft_state *state = uft_state(context);

	state->host = host;

	const int error = attach_new_programs(state);

	return error ? error : watches_start(state);
}

bool user_needs_notes(struct provider_context *context)
{
	const struct uft_state *state = uft_state(context);

	vec_each(place, &state->places)
		if (place->semaphore && semaphore_needs_relocation(place->file, place->semaphore))
			return true;
	return state->watches.count > 0 || state->everyone;
}

void user_stop(struct provider_context *context)
{
	uft_state(context)->has_stopped = true;
}

bool user_finish(struct provider_context *context)
{
	struct uft_state *state = uft_state(context);
	struct diag diag = { .arena = context->arena };

	overwrites_update(state);
	make_up_for_lost_notes(state);
	late_modules_probe(state, 0);
	late_modules_settle(state, 0, UINT64_MAX);
	resolvers_finish(state);
	group_finish(state);
	vec_each(it, &state->awaited)
		if (!it->has_matched)
			diag_error(&diag, it->shown_at, "%s", it->complaint);
	diag_flush(&diag, stderr);
	return !diag.errors;
}
