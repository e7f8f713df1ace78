/* The kernel ties a process's breakpoints to one thread. This moves them when that thread ends. */
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/providers/user/watch.h"

/* How long to wait, after that thread ends, to see whether the whole process is exiting. */
#define SURVIVAL_TIME (25 * MILLISECOND)

void attach_thread_replace(struct uft_state *state, struct watch *watch, bool is_stopped)
{
	struct arena scratch = { 0 };
	struct descriptor_list links = { 0 };

	vec_each(plan, &state->plans) {
		if ((*plan)->pid != watch->pid)
			continue;
		vec_each(fd, &(*plan)->links)
			vec_push(&scratch, &links, *fd);
		vec_each(process, &(*plan)->relocated)
			process->pid = 0;
		(*plan)->links.count = 0;
		(*plan)->return_sites = (struct dict){ 0 };
	}
	links_detach(state, &links);
	semaphores_update(state);
	arena_free(&scratch);
	watches_forget_code(state);
	watch->attach_thread = proc_live_thread(watch->pid);
	watch->has_lost_leader = watch->has_lost_breakpoints = watch->is_about_to_stop = false;
	watch->lost_at = 0;
	vec_each(it, &state->late_modules)
		it->was_missed |= it->watch == watch && !is_stopped;
	vec_each(plan, &state->plans) {
		if ((*plan)->pid != watch->pid)
			continue;

		const int error = plan_attach(state, *plan);

		if ((!is_stopped || error) && !(*plan)->only_waits)
			report_drops(
				CAUSE_LATE_PROBES, 1,
				"%s had no probes for a moment, as the thread of process %d that "
				"the kernel ties them to had ended",
				(*plan)->file->path, watch->pid);
	}
}

void attach_thread_check(struct uft_state *state, struct watch *watch, uint64_t now)
{
	if (watch->attach_thread == watch->pid && !watch->has_lost_leader &&
	    !watch->has_lost_breakpoints)
		return;

	const int32_t thread = proc_live_thread(watch->pid);

	if (thread != watch->attach_thread && thread != watch->pid) {
		/* uprobe-multi links outlive the main thread, except in new mappings. */
		if (!watch->is_attach_thread_used || attaches_in_bulk(state, watch->pid)) {
			watch->attach_thread = thread;
			watch->is_attach_thread_used = false;
		} else {
			watch->has_lost_breakpoints = true;
		}
	}
	if (!watch->has_lost_breakpoints || watch->is_about_to_stop)
		return;
	if (!watch->lost_at)
		watch->lost_at = now;
	if (now - watch->lost_at >= SURVIVAL_TIME && !proc_has_ended(thread))
		attach_thread_replace(state, watch, false);
}
