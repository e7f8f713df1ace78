#pragma vtrace summary "Time blocked, by the stacks of the sleeper and of its waker"
#pragma vtrace about "Microseconds from blocking to wake-up, smallest total first. The waker's stack is \
reversed, so that the two meet at the separator. A timer or a device wakes as [interrupt]. \
A preempted thread has no waker, and its time lasts \
until it runs again. Of a wait that began before the trace or outlasts it, the part within the trace counts."
#pragma vtrace import "lib/off_cpu.pb"
#pragma vtrace import "lib/interrupted.pb"
#pragma vtrace override folded "A line for each pair of stacks, for flame graphs"
#pragma vtrace override stack-storage-size "Room for that many distinct pairs of stacks"

/*
 * The arrays are keyed by thread id. `since` is 0 while a thread runs, or once it has been woken.
 * `left_as` says why it last left a CPU, and `found_as` why it was off CPU when the trace began.
 */
enum { BLOCKED = 1, PREEMPTED };

/* BLOCKED or PREEMPTED, or 0 if the thread is not waiting. */
int kind_of_wait(int thread)
{
	return since[thread] ? left_as[thread] : left_as[thread] ? 0 : found_as[thread];
}

/* Two probes may end a wait at once; exchange() lets only one of them count it. */
void end_wait(struct task_struct *target, stktrace_t waker_stack, String waker)
{
	int thread = target->pid;
	long began = exchange(since[thread], 0);
	int was_found = !left_as[thread] && exchange(found_as[thread], 0);
	long waited = (__stop_time ? __stop_time : timestamp()) - (was_found ? __start_time : began);

	if ((began || was_found) && counts(waited))
		@blocked[target->comm, was_found ? found_at[thread] : blocked_at[thread], "-",
			 waker_stack, waker] = sum(waited);
}

@@BEGIN
{
	printf("Tracing blocked time, in microseconds.\n");
}

@@eachthread:*:begin
when (is_target(curthread) && off_cpu_id() && !curthread->exit_state)
{
	long absence = off_cpu_id();

	found_at[curthread->pid] = call_stack(STYLE);
	found_as[curthread->pid] = curthread->__state ? BLOCKED : PREEMPTED;
	if (!absence || off_cpu_id() != absence)
		found_as[curthread->pid] = 0;
}

@@tracepoint:sched:sched_switch
when (is_target(__args->prev))
{
	__auto int thread = __args->prev->pid;

	if (__args->prev_state & TASK_DEAD) {
		delete(blocked_at, thread);
		delete(left_as, thread);
		delete(since, thread);
		delete(found_at, thread);
		delete(found_as, thread);
		return;
	}
	blocked_at[thread] = call_stack(STYLE);
	left_as[thread] = __args->preempt || !__args->prev_state ? PREEMPTED : BLOCKED;
	since[thread] = timestamp();
}

/* sched_waking fires in the waker, so the stack is the waker's. */
@@tracepoint:sched:sched_waking
when (is_target(__args->p) && kind_of_wait(__args->p->pid) == BLOCKED)
{
	end_wait(__args->p, work_stack(STYLE | STACK_WAKER | STACK_OUTERMOST_FIRST), worker_name());
}

@@tracepoint:sched:sched_switch
when (is_target(__args->next) && kind_of_wait(__args->next->pid))
{
	__auto int thread = __args->next->pid;
	__auto stktrace_t nobody;

	/* A thread that is still BLOCKED here was woken before it slept, and never waited. */
	if (kind_of_wait(thread) == PREEMPTED) {
		end_wait(__args->next, nobody, "");
	} else {
		since[thread] = 0;
		delete(found_as, thread);
	}
}

@@eachthread:*:end
when (is_target(curthread) && kind_of_wait(curthread->pid) && (__stop_time || off_cpu_id()))
{
	__auto stktrace_t nobody;

	end_wait(curthread, nobody, kind_of_wait(curthread->pid) == BLOCKED ? "[not woken]" : "");
}

@@END
{
	normalize(@blocked, 1000);
	report(@blocked, rows("\n    %-16s %s\n%4t    %-16s %s\n%4t    %-16s %s\n        %d\n",
			      "waker:", key(4), key(3), key(2), key(2), key(1), "target:", key(0),
			      @blocked, ascending(@blocked)));
}
