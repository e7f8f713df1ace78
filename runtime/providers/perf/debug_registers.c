/*
 * Each thread gets a perf event, which the threads that it creates inherit. A thread that appears
 * meanwhile may or may not have inherited one, so it gets its own only if the kernel's list of its
 * events lacks it. An event on each CPU would be simpler, but takes a debug register from every
 * process, and traps any that uses the same address.
 */
#include "runtime/providers/perf/debug_registers.h"

#include <bpf/libbpf.h>
#include <dirent.h>
#include <errno.h>
#include <linux/hw_breakpoint.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "lang/base/dict.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/thread_calls.h"
#include "runtime/kernel/thread_events.h"
#include "runtime/process/ids.h"
#include "runtime/symbols/process/proc.h"

/* How long to wait for threads that were creating others when they got their event. */
#define CLONE_PATIENCE SECOND

static const struct timespec time_between_passes = { .tv_nsec = 200000 };

/* The state of setting one watchpoint in a process. */
struct setter {
	const struct watched_range *range;
	int program_fd;
	struct link_set *links;
	struct watchpoint_links *own;
	struct arena arena;
	int calls_fd;
	struct thread_events events;
	struct dict covered;	 /* the threads that are known to have the event */
	struct pid_list cloning; /* those that may be creating a thread that lacks it */
};

static struct perf_event_attr event_for(const struct watched_range *range)
{
	/* Exclude kernel mode, so that a probe's own reads do not trigger the watchpoint. */
	return (struct perf_event_attr){
		.type = PERF_TYPE_BREAKPOINT,
		.bp_type = range->is_code	   ? HW_BREAKPOINT_X
			   : range->includes_reads ? HW_BREAKPOINT_RW
						   : HW_BREAKPOINT_W,
		.bp_addr = range->address,
		.bp_len = range->is_code ? sizeof(long) : range->size,
		.sample_period = 1,
		.exclude_kernel = range->includes_reads,
	};
}

int debug_registers_try(int32_t pid, size_t count)
{
	struct perf_event_attr event = event_for(&(struct watched_range){ .size = 1 });

	if (!count)
		return 0;
	event.disabled = true;

	const int fd =
		perf_event_create_in_thread(event, ids_are_foreign() ? 0 : proc_live_thread(pid));

	if (fd < 0)
		return fd;

	const int error = debug_registers_try(pid, count - 1);

	close(fd);
	return error;
}

static struct pid_list list_threads(struct arena *arena, int32_t pid)
{
	DIR *folder = opendir(arena_printf(arena, "/proc/%d/task", pid));
	struct pid_list threads = { 0 };

	if (!folder)
		return threads;
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			vec_push(arena, &threads, (int32_t)strtol(entry->d_name, NULL, 10));
	closedir(folder);
	return threads;
}

static int keep(int link, struct link_set *links, struct watchpoint_links *own)
{
	if (link >= 0)
		vec_push(links->arena, own, link);
	return link_set_add(links, link);
}

/* Returns 1 if the thread lacked the event, or has ended; else 0 or -errno. */
static int cover(struct setter *s, int32_t thread, bool may_have_inherited)
{
	struct perf_event_attr event = event_for(s->range);
	const int found = may_have_inherited ? thread_has_breakpoint(&s->events, thread,
								     s->program_fd, event.bp_addr)
					     : 0;

	if (found < 0)
		return found == -EAGAIN ? 1 : found;
	dict_put_number(&s->arena, &s->covered, (uint64_t)thread, s);
	if (found)
		return 0;
	event.inherit = event.inherit_thread = event.remove_on_exec = true;

	const int error =
		keep(perf_link_create_in_thread(event, thread, s->program_fd), s->links, s->own);

	if (!error)
		vec_push(&s->arena, &s->cloning, thread);
	return error && error != -ESRCH ? error : 1;
}

/* Returns 1 if another pass is needed, since a new thread may lack the event; else 0 or -errno. */
static int cover_new_threads(struct setter *s)
{
	const bool is_first_pass = !s->covered.entries.count;
	struct arena scratch = { 0 };
	size_t kept = 0;

	/* clone() copies the events early, and shows the new thread in /proc only later. */
	vec_each(thread, &s->cloning)
		if (thread_may_be_in_call(s->calls_fd, *thread, "clone*"))
			s->cloning.items[kept++] = *thread;
	s->cloning.count = kept;

	const struct pid_list threads = list_threads(&scratch, s->range->pid);
	int result = kept > 0;

	vec_each(thread, &threads) {
		if (result < 0 || dict_get_number(&s->covered, (uint64_t)*thread))
			continue;

		const int own = cover(s, *thread, !is_first_pass);

		result = own ? own : result;
	}
	arena_free(&scratch);
	return result;
}

static int set_in_process(struct kernel_btf *btf, const struct watched_range *range, int program_fd,
			  struct link_set *links, struct watchpoint_links *own)
{
	struct setter s = { range,
			    program_fd,
			    links,
			    own,
			    .calls_fd = thread_calls_open(btf),
			    .events = { .btf = btf } };

	if (s.calls_fd < 0)
		return s.calls_fd;

	int result = cover_new_threads(&s);
	const uint64_t deadline = clock_now() + CLONE_PATIENCE;

	for (bool is_late = false; result > 0 && !is_late;) {
		is_late = clock_now() >= deadline;
		result = cover_new_threads(&s);
		if (result > 0)
			nanosleep(&time_between_passes, NULL);
	}
	if (result > 0)
		report_drops(CAUSE_LATE_PROBES, max_u64(s.cloning.count, 1),
			     "process %d took over a second to create a thread, which may lack the "
			     "watchpoint",
			     range->pid);
	thread_events_close(&s.events);
	close(s.calls_fd);
	arena_free(&s.arena);
	return result < 0 ? result : 0;
}

static int set_on_cpus(const struct watched_range *range, int program_fd, struct link_set *links,
		       struct watchpoint_links *own)
{
	for (int cpu = 0; cpu < libbpf_num_possible_cpus(); cpu++) {
		const int error =
			keep(perf_link_create(event_for(range), (uint32_t)cpu, program_fd, 0),
			     links, own);

		if (error && error != -ENODEV)
			return error;
	}
	return 0;
}

int debug_registers_set(struct kernel_btf *btf, const struct watched_range *range, int program_fd,
			struct link_set *links, struct watchpoint_links *own)
{
	/* A perf event cannot name a thread by a foreign id. */
	const int error = ids_are_foreign() ? set_on_cpus(range, program_fd, links, own)
					    : set_in_process(btf, range, program_fd, links, own);

	if (error)
		debug_registers_clear(links, own);
	return error;
}

void debug_registers_clear(struct link_set *links, struct watchpoint_links *own)
{
	if (own->count)
		link_set_close_some(links, own->items, own->count);
	own->count = 0;
}
