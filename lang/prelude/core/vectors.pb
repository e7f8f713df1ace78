/*
 * Reads the vector registers, which hold floating-point arguments and results. The kernel leaves them in the
 * processor when it runs a probe, and saves them only when it switches to another thread. So a sleepable
 * clause first asks vtrace to preempt this thread, and waits for that to happen.
 */

/* A wait times out only after LEAST_SPINS too, since the clock runs on while a virtual machine is paused. */
enum { PREEMPTION_TIMEOUT = 1000000000, LEAST_SPINS = 100000, TIMEOUTS_TO_SKIP = 10 };

/* The probed instruction at which the thread's registers have just been saved, or 0. */
__thread unsigned long vectors_saved_at;
__firing int has_tried_to_save;

/* After a timeout, threads skip the wait until this time, in case vtrace is stopped. */
long preemption_resumes_at;

/* The compiler may reuse a value read through __task. A parameter gives fresh counts. */
unsigned long switch_count(struct task_struct *thread) { return thread->nvcsw + thread->nivcsw; }

/* Asks vtrace to preempt this thread, and returns whether that happened in time. It may sleep. */
int await_preemption(void)
{
	unsigned long switches = switch_count(__task);
	long start = __helper(BPF_FUNC_ktime_get_ns);

	if (start < preemption_resumes_at)
		return 0;
	__request_preemption();
	for (long spins = 0; switch_count(__task) == switches; spins++) {
		if (spins > LEAST_SPINS && __helper(BPF_FUNC_ktime_get_ns) - start > PREEMPTION_TIMEOUT) {
			preemption_resumes_at = start + (long)PREEMPTION_TIMEOUT * TIMEOUTS_TO_SKIP;
			return 0;
		}
		__yield();
	}
	return switch_count(__task) != switches;
}

void save_vectors(void)
{
	if (has_tried_to_save)
		return;
	has_tried_to_save = 1;
	vectors_saved_at = await_preemption() ? __user_register(R_PC) : 0;
}

/*
 * 1 + the thread's count of execs when the kernel last saved its thread pointer; 0 if it never has.
 */
__thread unsigned long thread_pointer_saved_in;

/*
 * Brings thread_pointer() up to date. Only a program's first thread can have a stale one, since it
 * sets the pointer itself, once.
 */
void save_thread_pointer(void)
{
	unsigned long program = __task->self_exec_id + 1;

	if (__task->pid == __task->tgid && (thread_pointer_saved_in != program || !thread_pointer()))
		if (await_preemption())
			thread_pointer_saved_in = program;
}
