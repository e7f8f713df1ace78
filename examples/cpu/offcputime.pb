#pragma vtrace summary "Time off the CPU, by stack"
#pragma vtrace about "Microseconds from leaving a CPU, asleep or preempted, to running again; smallest \
total first. Of a wait that began before the trace or outlasts it, the part within the trace counts."
#pragma vtrace import "lib/off_cpu.pb"
#pragma vtrace override pid "Only this process"
#pragma vtrace override tid "Only this thread"
#pragma vtrace override user-threads-only "Only user threads"
#pragma vtrace override kernel-threads-only "Only kernel threads"

long last_visit;

/*
 * The arrays are keyed by thread id. Two probes may end a wait at once; exchange() lets only one of
 * them count it.
 */
void end_wait(struct task_struct *target, long now)
{
	int thread = target->pid;
	long began = exchange(since[thread], 0);

	if (began) {
		if (counts(now - began))
			@off[target->comm, left_at[thread]] = sum(now - began);
	} else if (!exists(left_at, thread) && !exists(first_ran, thread)) {
		if (was_found[thread] && exchange(was_found[thread], 0)) {
			if (counts(now - __start_time))
				@off[target->comm, found_at[thread]] = sum(now - __start_time);
		} else if (target->nvcsw || target->nivcsw) {
			first_ran[thread] = now;
			first_name[thread] = target->comm;
		}
	}
}

@@BEGIN
{
	printf("Tracing time off the CPU, in microseconds.\n");
}

@@eachthread:*:begin
when (is_target(curthread) && off_cpu_id() && !curthread->exit_state)
{
	long absence = off_cpu_id();

	found_at[curthread->pid] = call_stack(STYLE);
	was_found[curthread->pid] = 1;
	if (!absence || off_cpu_id() != absence)
		was_found[curthread->pid] = 0;
}

@@eachthread:*:begin
when (is_target(curthread))
{
	last_visit = timestamp();
}

@@tracepoint:sched:sched_switch
when (is_target(__args->prev))
{
	__auto int thread = __args->prev->pid;

	if (__args->prev_state & TASK_DEAD) {
		delete(left_at, thread);
		delete(since, thread);
		delete(found_at, thread);
		delete(was_found, thread);
	} else {
		left_at[thread] = call_stack(STYLE);
		since[thread] = timestamp();
	}
}

@@tracepoint:sched:sched_switch
when (is_target(__args->next))
{
	end_wait(__args->next, timestamp());
}

@@eachthread:*:end
when (is_target(curthread) && (__stop_time || off_cpu_id()))
{
	end_wait(curthread, __stop_time ? __stop_time : timestamp());
}

@@END
{
	stktrace_t unknown;

	/* These threads ran before the first visit could take their stacks. */
	for (thread in first_ran)
		if (first_ran[thread] <= last_visit && counts(first_ran[thread] - __start_time))
			@off[first_name[thread], unknown] = sum(first_ran[thread] - __start_time);
	normalize(@off, 1000);
	report(@off, rows("\n%4t    %-16s %s\n        %d\n", key(1), "-", key(0), @off, ascending(@off)));
}
