#pragma vtrace summary "Time blocked, by the stack of the waker"
#pragma vtrace about "Microseconds that the target had been asleep, charged to whoever woke it; smallest \
total first. A timer or a device wakes as [interrupt]."
#pragma vtrace import "lib/off_cpu.pb"
#pragma vtrace import "lib/interrupted.pb"

@@BEGIN
{
	printf("Tracing blocked time, in microseconds.\n");
}

@@tracepoint:sched:sched_switch
when (is_target(__args->prev) && !__args->preempt && __args->prev_state)
{
	if (__args->prev_state & TASK_DEAD)
		delete(since, __args->prev->pid);
	else
		since[__args->prev->pid] = timestamp();
}

/* sched_waking fires in the waker, so the stack is the waker's. */
@@tracepoint:sched:sched_waking
when (is_target(__args->p) && since[__args->p->pid])
{
	__auto long waited = timestamp() - since[__args->p->pid];

	since[__args->p->pid] = 0;
	if (counts(waited))
		@woken[worker_name(), work_stack(STYLE), __args->p->comm] = sum(waited);
}

/* A thread that runs again with `since` still set was woken before it slept, and never waited. */
@@tracepoint:sched:sched_switch
when (is_target(__args->next) && since[__args->next->pid])
{
	since[__args->next->pid] = 0;
}

@@END
{
	normalize(@woken, 1000);
	report(@woken, rows("\n    %-16s %s\n%4t    %-16s %s\n        %d\n",
			    "target:", key(2), key(1), "waker:", key(0), @woken, ascending(@woken)));
}
