/*
 * Divides all of each traced thread's time among its stacks, on the CPU and off it. The tool defines:
 *
 *   stktrace_t current_stack(void)   the stack to charge
 *   int kind_of_work(void)           RUNNING, or a kind of its own, at a sample
 *   int kind_of_sleep(void)          ASLEEP, or a kind of its own
 *   void charge(struct account account, int kind, stktrace_t stack, long ns, int is_unfinished)
 *
 * and calls take_sample() from its sampling probe. The tool's END runs after all time is charged.
 */
#pragma vtrace import "scheduler.pb"

enum { RUNNING = 1, RUNNABLE, ASLEEP, FIRST_TOOL_KIND };

/*
 * Accounts are keyed by the task's address, which exec does not change. Only the thread's own
 * switches and samples write them. The first look at a sleeping thread could race with those, so it
 * puts the account in `found` instead, and then sets `is_found`. Nothing is deleted from those two
 * arrays: a deletion locks the key, and the thread could preempt the clause that holds the lock.
 */
struct account {
	long pid, born;
	char process[16];
	long since; /* when the present state began, or the last sample */
	int state, sampled_kind;
	long runtime, switches; /* the kernel's counts for the thread, at `since` */
	long unsampled; /* time on a CPU that the next sample will stand for */
	stktrace_t left_at, sampled_at;
};

/* Leaves out idle CPUs, vtrace, and vtrace's command until its exec. */
int is_timed(struct task_struct *task)
{
	return in_target(task) && pid_of(task) && pid_of(task) != __trcid &&
	       !(task->group_leader->flags & PF_FORKNOEXEC && pid_of(task->real_parent) == __trcid);
}

struct account named(struct account account, struct task_struct *task)
{
	account.pid = pid_of(task);
	account.born = task->group_leader->start_time;
	account.process = task->group_leader->comm;
	return account;
}

/* Charges a time off the CPU: as sleep until the wake-up, and then as waiting for a CPU. */
void charge_absence(struct account account, long woken, long now, int is_unfinished)
{
	int was_woken = woken >= account.since && woken <= now;
	long ready = account.state == RUNNABLE ? account.since : was_woken ? woken : now;

	if (ready > account.since)
		charge(account, account.state, account.left_at, ready - account.since, is_unfinished && !was_woken);
	if (now > ready)
		charge(account, RUNNABLE, account.left_at, now - ready, is_unfinished);
}

/* Charges the CPU time after a thread's last sample to that sample, or with none to an empty stack. */
void charge_remainder(struct account account)
{
	if (account.unsampled > 0)
		charge(account, account.sampled_kind ? account.sampled_kind : RUNNING, account.sampled_at,
		       account.unsampled, 0);
}

long switches_of(struct task_struct *task) { return task->nvcsw + task->nivcsw; }

/*
 * Ends the account's present state at `now`. The thread was on a CPU for `ran` nanoseconds of it.
 * If the state is RUNNING, the rest was time off the CPU whose start was not seen.
 */
struct account settled(struct account account, long task, long ran, long now, int is_unfinished)
{
	stktrace_t unknown;

	ran = ran < 0 ? 0 : ran > now - account.since ? now - account.since : ran;
	if (account.state == RUNNING) {
		account.state = ASLEEP;
		account.left_at = unknown;
	}
	charge_absence(account, woken_at[task], now - ran, is_unfinished);
	account.unsampled += ran;
	return account;
}

enum { ARRIVING, STAYING, LEAVING };

/* When the first look at the threads ended. */
long last_visit;

/* How a thread with no account came to be on a CPU, in case that first look was too late for it. */
struct sight { struct account account; long woken; int has_arrived; };

void note_first_sight(struct task_struct *task, struct account account, int move)
{
	struct sight sight;

	sight.account = account;
	sight.woken = woken_at[(long)task];
	sight.has_arrived = move == ARRIVING;
	first_sights[(long)task] = sight;
}

/* Charges the time from the start of the trace to such a sight. Its stack is unknown. */
void charge_early_time(struct sight sight)
{
	long ready = sight.has_arrived && sight.woken ? sight.woken : __start_time;

	for (int is_ready = 0; is_ready < 2; is_ready++) {
		long ns = is_ready ? sight.account.since - ready : ready - __start_time;

		if (ns > 0)
			charge(sight.account, !is_ready ? ASLEEP : sight.has_arrived ? RUNNABLE : RUNNING,
			       sight.account.left_at, ns, 0);
	}
}

/*
 * Updates the account of a thread that is on a CPU. Some kernels hide a few context switches from
 * probes. The kernel's own count of CPU time, which lags by up to a tick, then says how long the
 * thread ran.
 */
struct account running_account(struct task_struct *task, int move)
{
	long now = timestamp();
	struct account account = accounts[(long)task];

	if (is_found[(long)task] && exchange(is_found[(long)task], 0) && !account.state)
		account = found[(long)task];

	int left_unseen = switches_of(task) != account.switches + (move == LEAVING);

	if (!left_unseen && account.state == RUNNING)
		account.unsampled += now - account.since;
	else if (!left_unseen && account.state && move == ARRIVING)
		charge_absence(account, woken_at[(long)task], now, 0);
	else if (account.state)
		account = settled(account, (long)task, task->se.sum_exec_runtime - account.runtime, now, 0);

	int is_new = !account.state;

	account.runtime = task->se.sum_exec_runtime;
	account.switches = switches_of(task);
	account.state = RUNNING;
	account.since = now;
	account = named(account, task);
	if (is_new && !exists(first_sights, (long)task))
		note_first_sight(task, account, move);
	return account;
}

void take_sample(void)
{
	struct account account = running_account(curthread, STAYING);

	account.sampled_kind = kind_of_work();
	account.sampled_at = current_stack();
	charge_remainder(account);
	account.unsampled = 0;
	accounts[(long)curthread] = account;
}

@@eachthread:*:begin
when (is_timed(curthread) && !curthread->exit_state)
{
	long absence = off_cpu_id();
	__auto struct account account;

	account.since = __start_time;
	account.runtime = curthread->se.sum_exec_runtime;
	account.switches = switches_of(curthread);
	account.state = !absence ? RUNNING : curthread->__state ? kind_of_sleep() : RUNNABLE;
	if (absence)
		account.left_at = current_stack();
	found[(long)curthread] = named(account, curthread);
	exchange(is_found[(long)curthread], 1);
	if (off_cpu_id() != absence)
		is_found[(long)curthread] = 0;
	last_visit = timestamp();
}

@@tracepoint:sched:sched_wakeup_new
when (is_timed(__arg1))
{
	__auto struct account account;

	account.state = RUNNABLE;
	account.since = timestamp();
	account.runtime = __arg1->se.sum_exec_runtime;
	accounts[(long)__arg1] = named(account, __arg1);
}

@@tracepoint:sched:sched_wakeup
when (is_timed(__arg1))
{
	woken_at[(long)__arg1] = timestamp();
}

@@tracepoint:sched:sched_process_exec
when (is_timed(curthread))
{
	accounts[(long)curthread] = running_account(curthread, STAYING);
}

/* A thread can cease to be a target, as by exec. Its account is closed when it next leaves a CPU. */
@@tracepoint:sched:sched_switch
when (is_timed(curthread) || exists(accounts, (long)curthread) || is_found[(long)curthread])
{
	struct account account = running_account(curthread, LEAVING);

	if (__args->prev_state & TASK_DEAD || !is_timed(curthread)) {
		charge_remainder(account);
		delete(accounts, (long)curthread);
		delete(woken_at, (long)curthread);
		return;
	}
	/* A thread can be preempted on its way to sleep. */
	account.state = __args->preempt || !curthread->__state ? RUNNABLE : kind_of_sleep();
	account.left_at = current_stack();
	accounts[(long)curthread] = account;
}

@@tracepoint:sched:sched_switch
when (is_timed(__args->next))
{
	accounts[(long)__args->next] = running_account(__args->next, ARRIVING);
}

@@END
{
	for (id in first_sights)
		if (first_sights[id].account.since <= last_visit)
			charge_early_time(first_sights[id]);
	for (id in found)
		if (is_found[id] && !exists(accounts, id))
			accounts[id] = found[id];
	for (id in accounts) {
		struct account account = accounts[id];
		struct task_struct *task = (struct task_struct *)id;
		long ran = account.state == RUNNING && can_read(&task->se.sum_exec_runtime) ?
			   task->se.sum_exec_runtime - account.runtime : 0;

		charge_remainder(settled(account, (long)task, ran, __stop_time, 1));
	}
}
