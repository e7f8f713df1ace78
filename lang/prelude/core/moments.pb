/* Records for `--format timeline`. lang/abi/moment.h explains them; the checker adds the calls. */

enum {
	MOMENT_OUTPUT, MOMENT_EVENT, MOMENT_ENTRY, MOMENT_EXIT, MOMENT_SKIPPED_ENTRY, MOMENT_SKIPPED_EXIT,
	MOMENT_ASLEEP, MOMENT_BLOCKED, MOMENT_RUNNABLE, MOMENT_RUNNING, MOMENT_EXEC, MOMENT_DEATH
};

struct timeline_moment {
	long kind, time, task;
	int pid, tid;
	long goroutine, detail;
	char process[16], thread[16];
};

/*
 * `timeline_states` holds each task's last state. This bit is added so that the value is never 0.
 */
enum { ON_TIMELINE = 0x100 };

/* In a task's __state. */
enum { THREAD_UNINTERRUPTIBLE = 2, THREAD_DEAD = 0x80, THREAD_NO_LOAD = 0x400 };

__firing long time_of_moment;

/* `extra` is the goroutine in user code, and the result in a trace event at a system call's exit. */
void record_moment(long kind, long extra)
{
	__auto struct timeline_moment moment;

	if (!time_of_moment)
		time_of_moment = monotonic_time();
	moment.kind = kind;
	moment.time = time_of_moment;
	moment.task = thread_address();
	moment.pid = process_id();
	moment.tid = thread_id();
	moment.goroutine = __in_user_code ? extra : 0;
	if (__user_point == FUNCTION_EXIT)
		moment.detail = call_duration() ? start_of_call : 0;
	else if (__has_status && __point == FUNCTION_EXIT)
		moment.detail = __status;
	else if (!__in_user_code)
		moment.detail = extra;
	moment.process = __task->group_leader->comm;
	moment.thread = __task->comm;
	__record_moment(moment);
}

long record_state(long kind, long task)
{
	__auto struct timeline_moment moment;

	moment.kind = kind;
	moment.time = monotonic_time();
	moment.task = task;
	__record_moment(moment);
	return kind;
}

/* The kind of timeline record that starts a wait, given the task's __state. */
long moment_of_wait(long state)
{
	return !state ? MOMENT_RUNNABLE :
	       (state & (THREAD_UNINTERRUPTIBLE | THREAD_NO_LOAD)) == THREAD_UNINTERRUPTIBLE ?
		       MOMENT_BLOCKED : MOMENT_ASLEEP;
}

/*
 * Records the wait that a thread is already in when an iterator visits it. The thread may wake
 * meanwhile.
 */
void record_present_wait(void)
{
	long absence = absence_number();

	if (absence) {
		timeline_states[(long)__task] = record_state(moment_of_wait(__task->__state), (long)__task);
		if (absence_number() != absence)
			timeline_states[(long)__task] = record_state(MOMENT_RUNNING, (long)__task);
	}
}

/*
 * Starts to record the current thread's waits too. Idle tasks and vtrace's own threads are left
 * out.
 */
void record_waits(void)
{
	if (!__task->pid || __task->exit_state || process_id() == __trcid)
		return;
	timeline_states[(long)__task] |= ON_TIMELINE;
	if (timeline_states[(long)__task] == ON_TIMELINE)
		if (__is_visit)
			record_present_wait();
}

/*
 * Records an entry or exit whose predicate was false. Returns false, so that the clause is still
 * skipped.
 */
int record_skipped(long kind, long extra)
{
	if (!time_of_moment && timeline_states[(long)__task])
		record_moment(kind, extra);
	return 0;
}

/* The arguments are (whether preempted, the current thread, the next one). */
@@tracepoint:*:sched_switch
{
	if (timeline_states[(long)__task]) {
		long state = __arg1 ? 0 : __task->__state;

		if (state & THREAD_DEAD) {
			record_state(MOMENT_DEATH, (long)__task);
			delete(timeline_states, (long)__task);
		} else {
			timeline_states[(long)__task] = record_state(moment_of_wait(state), (long)__task);
		}
	}
	if (timeline_states[(long)__arg3])
		timeline_states[(long)__arg3] = record_state(MOMENT_RUNNING, (long)__arg3);
}

@@tracepoint:*:sched_wakeup
{
	long state = timeline_states[(long)__arg1] & ~ON_TIMELINE;

	if (state == MOMENT_ASLEEP || state == MOMENT_BLOCKED)
		timeline_states[(long)__arg1] = record_state(MOMENT_RUNNABLE, (long)__arg1);
}

@@tracepoint:*:sched_process_exec
when (timeline_states[(long)__task])
{
	timeline_states[(long)__task] = record_state(MOMENT_EXEC, (long)__task);
}
