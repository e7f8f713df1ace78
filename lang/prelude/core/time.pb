/* Time, in nanoseconds since boot. */

long monotonic_time(void)
{
	return __helper(BPF_FUNC_ktime_get_ns);
}

long elapsed_time(long earlier, long later, long unit)
{
	return (later - earlier) / unit;
}

/* AIX's clock ticks a hundred times a second. */
long ticks_since_boot(void)
{
	return __helper(BPF_FUNC_ktime_get_boot_ns) / (10 * MILLISECONDS);
}

__clause unsigned long time_of_clause;

unsigned long clause_time(void)
{
	if (!time_of_clause)
		time_of_clause = monotonic_time();
	return time_of_clause;
}

long wall_time(void)
{
	return __boot_time + __helper(BPF_FUNC_ktime_get_boot_ns);
}

/*
 * A thread's CPU time. The scheduler updates its total only at each tick. So that total is used
 * only as the starting value, at a thread's first query, and later time on a CPU is measured here.
 */
unsigned long switched_at[__cpu_count];
__thread unsigned long counted_from, counted_time;

unsigned long uncounted_time(unsigned long now)
{
	unsigned long since = switched_at[current_cpu()];

	return now - (since > counted_from ? since : counted_from);
}

@@tracepoint:*:sched_switch
{
	__auto unsigned long now = monotonic_time();

	if (counted_from)
		counted_time += uncounted_time(now);
	switched_at[current_cpu()] = now;
}

__clause unsigned long running_time_of_clause;

unsigned long running_time(void)
{
	if (__is_visit)
		return counted_from ? counted_time : __task->se.sum_exec_runtime;
	if (!counted_from) {
		counted_time = __task->se.sum_exec_runtime;
		counted_from = monotonic_time();
	}
	if (running_time_of_clause)
		return running_time_of_clause;

	unsigned long total = counted_time;
	unsigned long time = total + uncounted_time(monotonic_time());

	/* If a context switch came between the two reads, the updated total is more accurate. */
	running_time_of_clause = 1 + (counted_time == total ? time : counted_time);
	return running_time_of_clause;
}

enum { LONGEST_SPIN = 500000000 };

void spin_for(unsigned long nanoseconds)
{
	unsigned long start = monotonic_time();

	if (nanoseconds > LONGEST_SPIN)
		__fault(FAULT_OPERAND, nanoseconds);
	/* Two loops, since the kernel limits each to a few million iterations. */
	while (monotonic_time() - start < nanoseconds)
		while (monotonic_time() - start < nanoseconds)
			;
}
