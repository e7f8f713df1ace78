/*
 * Tells a thread's own work from that of an interrupt which found it running. A software interrupt that the
 * thread raised itself, as by sending a packet to this machine, is its own work.
 */

enum { MOST_CPUS = 8192, SOFTIRQ_KINDS = 15 };

/* `raisers` has the thread that last raised each kind, or 0. The struct fills a cache line. */
struct softirqs { int raisers[SOFTIRQ_KINDS], is_own; };

struct softirqs softirqs_of_cpu[MOST_CPUS];

int is_interrupted(void)
{
	unsigned level = ipl;

	return level > 1 || (level && !softirqs_of_cpu[cpu].is_own);
}

/* Like in_target(), but an interrupt's work is no process's. */
int is_work_of_target(void)
{
	return in_target() && !(__has_target && is_interrupted());
}

String worker_name(void)
{
	return is_interrupted() ? "[interrupt]" : execname;
}

/* The stack of the current work. An interrupt has no user frames. */
stktrace_t work_stack(long flags)
{
	stktrace_t stack;

	if (!is_interrupted())
		stack = call_stack(flags);
	else if ((flags & (STACK_KERNEL | STACK_USER)) != STACK_USER)
		stack = restyle_stack(call_stack(STACK_KERNEL), flags);
	return stack;
}

@@tracepoint:irq:softirq_raise
{
	softirqs_of_cpu[cpu].raisers[__arg1] = is_interrupted() ? 0 : curthread->pid;
}

@@tracepoint:irq:softirq_entry
{
	softirqs_of_cpu[cpu].is_own = curthread->pid && softirqs_of_cpu[cpu].raisers[__arg1] == curthread->pid;
	softirqs_of_cpu[cpu].raisers[__arg1] = 0;
}
