/*
 * Gives each process a watchpoint of its own. A watchpoint's program remembers the last value, so
 * it can serve only one process. The clauses are therefore compiled again for each process that
 * comes later.
 */
#include "runtime/providers/user/watchpoint_spread.h"

#include <unistd.h>

#include "runtime/base/message.h"
#include "runtime/process/ids.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/watchpoints.h"
#include "runtime/symbols/process/members.h"

struct spread {
	VEC(struct probe_query) queries;
	struct pid_list noted;
	int32_t newcomer; /* the process that the script is being extended for, or 0 */
};

static struct spread *spread_of(struct provider_context *context)
{
	return provider_state(context, "watchpoint spread", sizeof(struct spread));
}

bool spread_is_needed(const struct provider_context *context, const struct probe_query *query)
{
	return query->process.kind == PROCESS_TARGET && context->target && !context->lacks_target &&
	       (context->target == GROUP_TARGET ||
		(context->settings && context->settings->follows_descendants));
}

static bool is_covered(const struct provider_context *context, int32_t pid)
{
	const struct selection *group = context->settings->selection;

	for (; pid > 0; pid = context->settings->follows_descendants ? proc_parent(pid) : 0)
		if (group ? group_has(group, pid) : pid == context->target)
			return true;
	return false;
}

static struct probe_query query_for(const struct probe_query *query, int32_t pid)
{
	struct probe_query own = *query;

	own.process = (struct probe_process){ PROCESS_ID, pid, .at = query->process.at };
	return own;
}

static bool has_object(struct provider_context *context, const struct probe_query *query,
		       struct diag *reasons)
{
	struct watched_object object = { .module = query->module.text, .type = &type_long };

	return watched_object_find(context, query, &object, reasons);
}

static void find_in_newcomer(struct provider_context *context, const struct probe_query *query,
			     struct found_sites *sites, struct diag *diag)
{
	struct uft_state *state = uft_state(context);
	const struct probe_query own = query_for(query, spread_of(context)->newcomer);

	/* Search all of the process's files, and not only those that are new to vtrace. */
	state->is_matching_late_modules = false;
	if (own.process.pid &&
	    has_object(context, &own, &(struct diag){ .arena = context->arena })) {
		watchpoints_find_in_one(context, &own, sites, diag);
		user_end_waiting(state, query->at);
	}
	state->is_matching_late_modules = true;
}

void spread_find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	struct uft_state *state = uft_state(context);

	if (state->is_matching_late_modules) {
		find_in_newcomer(context, query, sites, diag);
		return;
	}

	const struct pid_list pids = proc_list(context->arena);
	const bool may_grow = context->settings->follows_descendants || group_is_open(state);
	struct diag reasons = { .arena = context->arena };
	struct uft_scope scope = { 0 };
	bool is_found = false;

	vec_each(pid, &pids) {
		const struct probe_query own = query_for(query, *pid);

		if (*pid == own_ids().pid || !is_covered(context, *pid) ||
		    !has_object(context, &own, &reasons))
			continue;
		watchpoints_find_in_one(context, &own, sites, diag);
		is_found = true;
	}

	const char *reason = reasons.messages.count ? reasons.messages.items->text
						    : "no process has the variable";

	if (!is_found && !may_grow)
		diag_error(diag, query->function.at, "%s", reason);
	if (!may_grow)
		return;
	uft_find_modules(context, &query->process, &(struct probe_field){ "*", query->at }, &scope,
			 &reasons);
	user_watch(state, &scope);
	vec_push(context->arena, &spread_of(context)->queries, *query);
	watchpoints_add_placeholder(context, query, is_found ? NULL : sites);
	if (!is_found)
		user_await(state, (struct awaited){ query->at, query->function.at, reason, false },
			   diag);
}

void spread_note(struct uft_state *state, int32_t pid)
{
	struct spread *spread = spread_of(state->context);

	if (spread->queries.count)
		vec_push(state->context->arena, &spread->noted, pid);
}

static void admit(struct uft_state *state, int32_t pid, bool is_waiting)
{
	struct provider_context *context = state->context;
	struct spread *spread = spread_of(context);
	bool is_wanted = false;

	if (state->has_stopped || watchpoints_cover(context, pid))
		return;
	vec_each(query, &spread->queries) {
		const struct probe_query own = query_for(query, pid);

		is_wanted |= has_object(context, &own, &(struct diag){ .arena = context->arena });
	}
	if (!is_wanted && !is_waiting && proc_has_ended(proc_live_thread(pid)))
		report_drops(CAUSE_LATE_PROBES, 1, "process %d ended before it had a watchpoint",
			     pid);
	if (!is_wanted)
		return;
	spread->newcomer = pid;
	state->is_matching_late_modules = true;

	const bool is_set = state->host->extend(state->host);

	state->is_matching_late_modules = false;
	spread->newcomer = 0;
	if (!is_set)
		report_drops(CAUSE_LATE_PROBES, 1, "process %d could not be given a watchpoint",
			     pid);
	else if (!is_waiting)
		report_drops(CAUSE_LATE_PROBES, 1,
			     "process %d could run for a moment before it had a watchpoint", pid);
}

void spread_update(struct uft_state *state, int32_t waiting_pid)
{
	struct spread *spread = spread_of(state->context);
	size_t kept = 0;

	if (waiting_pid && spread->queries.count)
		admit(state, waiting_pid, true);
	vec_each(pid, &spread->noted) {
		if (!waiting_pid)
			admit(state, *pid, false);
		else if (*pid != waiting_pid)
			spread->noted.items[kept++] = *pid;
	}
	spread->noted.count = kept;
}
