/*
 * microstates.pb: where each thread's time goes, every second, like Solaris's prstat -mL.
 *
 * Usage: vtrace microstates [-p PID] [DURATION]
 *
 * Each thread has a stopwatch for each state, which the scheduler's events start and stop. Once a
 * second, all are read and compared with the reading before. docs/reference/profiling.md explains
 * the columns.
 */

#pragma vtrace summary "Where each thread's time goes, every second"
#pragma vtrace import "lib/common.pb"
#pragma vtrace optional irq_vectors
#pragma vtrace optional handle_mm_fault
#pragma vtrace setting looplimit=8000000

/* A thread is UNSEEN until its first switch or wakeup. */
enum { UNSEEN, RUNNING, TEXT_FAULT, DATA_FAULT, LOCKED, SLEEPING, WAITING, STATES };

enum {
	WHOLE = 1000, /* shares are in tenths of a percent */

	LONGEST_INSTRUCTION = 15, /* in bytes */
	FAULT_ON_INSTRUCTION = 0x100, /* among the flags of handle_mm_fault() */

	/* The kernel's bits in a task's flags and state. */
	FLAG_EXITING = 0x4,
	FLAG_KERNEL_THREAD = 0x200000,
	STOPPED_OR_TRACED = 0x4 | 0x8
};

/*
 * What the probes have counted for a thread. Each field is kept in its own array, keyed by the
 * task's address, which exec does not change. All start at zero, so they need no initialising.
 */
struct account {
	long state;
	/*
	 * Starting a stopwatch subtracts the current time and stopping adds it, so a running one is
	 * negative.
	 */
	long watch[STATES];
	long interrupted, voluntary, involuntary, calls, signals;
};

/* The fields that are copied from a thread's task_struct. */
struct facts {
	long pid, tid, uid, state, born, is_kernel, user_ticks, system_ticks;
	char process[16];
};

/* A snapshot of a thread. The array `previous` holds each thread's last shown one. */
struct reading {
	long id, time;
	struct facts facts;
	struct account account;
};

long ended_count, ended_shown, listed_count, birth_count, births_passed, seconds, has_shown_end;

/* Idle CPUs, and threads outside vtrace's pid namespace, have the process id 0. */
int is_chosen(struct task_struct *task)
{
	return in_target(task) && pid_of(task) != 0;
}

/* An exiting thread runs briefly after its account is closed, and must not open a new one. */
int is_followed(struct task_struct *task)
{
	return is_chosen(task) && (!(task->flags & FLAG_EXITING) || exists(states, (long)task));
}

unsigned long user_pc(struct task_struct *task) { return ((unsigned long *)user_registers(task))[R_PC]; }

/* Why a thread sleeps. Its saved registers show that, even if it slept before the trace began. */
long kind_of_sleep(struct task_struct *task)
{
	String call = syscall_name(task);

	if (task->__state & STOPPED_OR_TRACED)
		return SLEEPING;
	if (call == "futex" || call == "futex_time64" || call == "futex_wait" || call == "futex_waitv")
		return LOCKED;
	if (call == "" && fault_state[(long)task] && fault_instruction[(long)task] == user_pc(task))
		return fault_state[(long)task];
	return SLEEPING;
}

long later(long a, long b) { return a > b ? a : b; }

/* Moves a thread to the state `to`. An UNSEEN thread is taken to have been in `from` since the start. */
void change(struct task_struct *task, long from, long to)
{
	long id = (long)task;
	long now = timestamp();
	long state = states[id];

	watches[id, state == UNSEEN ? from : state] +=
		state == UNSEEN ? now - later(task->start_time, __start_time) : now;
	watches[id, to] -= now;
	states[id] = to;
}

struct account account_of(long id)
{
	struct account account;

	account.state = states[id];
	for (int state = RUNNING; state < STATES; state++)
		account.watch[state] = watches[id, state];
	account.interrupted = interrupted[id];
	account.voluntary = voluntary[id];
	account.involuntary = involuntary[id];
	account.calls = calls[id];
	account.signals = signals[id];
	return account;
}

void close_account(long id)
{
	delete(states, id);
	delete(newborn, id);
	for (int state = RUNNING; state < STATES; state++)
		delete(watches, id, state);
	delete(interrupted, id);
	delete(interrupt_depth, id);
	delete(interrupt_start, id);
	delete(fault_state, id);
	delete(fault_instruction, id);
	delete(voluntary, id);
	delete(involuntary, id);
	delete(calls, id);
	delete(signals, id);
}

struct facts facts_of(struct task_struct *task)
{
	struct facts facts;

	facts.pid = pid_of(task);
	facts.tid = tid_of(task);
	facts.uid = task->real_cred->euid.val;
	facts.process = task->group_leader->comm;
	facts.born = task->start_time;
	facts.is_kernel = task->flags & FLAG_KERNEL_THREAD;
	facts.user_ticks = task->utime;
	facts.system_ticks = task->stime;
	return facts;
}

struct reading read_thread(struct task_struct *task)
{
	struct reading r;

	r.id = (long)task;
	r.facts = facts_of(task);
	if (task->on_cpu)
		r.facts.state = RUNNING;
	else if (!task->__state)
		r.facts.state = WAITING;
	else
		r.facts.state = task->stack ? kind_of_sleep(task) : SLEEPING;
	/* Read the probes' counts last, so that they include any event that changed the state above. */
	r.account = account_of(r.id);
	r.time = __stop_time ? __stop_time : timestamp();
	return r;
}

@@tracepoint:sched:sched_switch
when (is_followed(__args->prev))
{
	/* A thread can be preempted on its way to sleep. */
	change(__args->prev, RUNNING, __args->preempt || !__args->prev->__state ? WAITING : kind_of_sleep(__args->prev));

	if (__args->preempt || !__args->prev_state)
		involuntary[(long)__args->prev]++;
	else
		voluntary[(long)__args->prev]++;
}

@@tracepoint:sched:sched_switch
when (is_followed(__args->next))
{
	change(__args->next, WAITING, RUNNING);
}

/* Records a new thread, in case it is gone before any table has shown it. */
@@tracepoint:sched:sched_process_fork
when (is_followed(__arg2))
{
	states[(long)__arg2] += UNSEEN;
	newborn[(long)__arg2] = facts_of(__arg2);
	births[birth_count++] = (long)__arg2;
}

@@tracepoint:sched:sched_process_exec
when (exists(newborn, (long)curthread))
{
	newborn[(long)curthread] = facts_of(curthread);
}

/* A thread can be woken before it has left its CPU. */
@@tracepoint:sched:sched_wakeup, @@tracepoint:sched:sched_wakeup_new
when (is_followed(__arg1))
{
	__auto long state = states[(long)__arg1];

	if (state == UNSEEN ? !__arg1->on_cpu : state != RUNNING)
		change(__arg1, state == UNSEEN ? kind_of_sleep(__arg1) : state, WAITING);
}

/* No tracepoint marks the end of a fault, so it lasts until the program counter changes. */
@@tracepoint:exceptions:page_fault_user
when (has_tracepoint("page_fault_user") && is_followed(curthread))
{
	__auto unsigned long pc = user_pc(curthread);

	fault_state[(long)curthread] = __arg1 - pc < LONGEST_INSTRUCTION ? TEXT_FAULT : DATA_FAULT;
	fault_instruction[(long)curthread] = pc;
}

@@counter:*:page-faults:1
when (!has_tracepoint("page_fault_user") && !__kernelmode && is_followed(curthread))
{
	fault_state[(long)curthread] = DATA_FAULT;
	fault_instruction[(long)curthread] = user_pc(curthread);
}

@@kernel:vmlinux:handle_mm_fault:entry
when (!has_tracepoint("page_fault_user") && __arg3 & FAULT_ON_INSTRUCTION && is_followed(curthread))
{
	fault_state[(long)curthread] = TEXT_FAULT;
}

@@tracepoint:irq:irq_handler_entry, @@tracepoint:irq:softirq_entry,
@@tracepoint:irq_vectors:local_timer_entry, @@tracepoint:irq_vectors:call_function_entry,
@@tracepoint:irq_vectors:call_function_single_entry
when (is_followed(curthread))
{
	if (interrupt_depth[(long)curthread]++ == 0)
		interrupt_start[(long)curthread] = timestamp();
}

@@tracepoint:irq:irq_handler_exit, @@tracepoint:irq:softirq_exit,
@@tracepoint:irq_vectors:local_timer_exit, @@tracepoint:irq_vectors:call_function_exit,
@@tracepoint:irq_vectors:call_function_single_exit
when (is_followed(curthread) && interrupt_depth[(long)curthread] > 0)
{
	__auto long id = (long)curthread;

	if (interrupt_depth[id] == 1)
		interrupted[id] += timestamp() - interrupt_start[id];
	interrupt_depth[id]--;
}

@@tracepoint:*:sys_enter when (is_followed(curthread)) { calls[(long)curthread]++; }
@@sysproc:sigdispose:* when (is_followed(curthread)) { signals[(long)curthread]++; }

/* Queues an exiting thread's last reading, which the timer will show. */
@@sysproc:threadterminate:*
when (is_chosen(curthread))
{
	__auto long place = ended_count++;

	ended[place] = read_thread(curthread);
	close_account((long)curthread);
}

struct reading with_watches_stopped(struct reading r)
{
	if (r.account.state == UNSEEN)
		r.account.watch[r.facts.state] = r.time - later(r.facts.born, __start_time);
	for (int state = RUNNING; state < STATES; state++)
		if (r.account.watch[state] < 0)
			r.account.watch[state] += r.time;
	return r;
}

/*
 * The part of `time` spent in the kernel, from the user and system ticks. A thread that had no tick
 * in this interval gets the ratio of its whole life.
 */
long system_part(long time, struct facts now, struct facts before)
{
	long user = now.user_ticks - before.user_ticks;
	long system = now.system_ticks - before.system_ticks;

	if (user < 0 || system < 0 || user + system == 0) {
		user = now.user_ticks;
		system = now.system_ticks;
	}
	if (user + system == 0)
		return now.is_kernel ? time : 0;

	/* Divide in microseconds, so that years of CPU time do not overflow. */
	long tenths = system / MICROSECONDS * WHOLE / later((user + system) / MICROSECONDS, 1);

	return time * tenths / WHOLE;
}

/* From "0.0" to "100.0". Each row has eight of these, so it avoids the larger code of lltostr(). */
String decimal(long tenths)
{
	char digits[6];
	int length = 0;

	if (tenths >= WHOLE)
		digits[length++] = '1';
	if (tenths >= 100)
		digits[length++] = '0' + tenths / 100 % 10;
	digits[length] = '0' + tenths / 10 % 10;
	digits[length + 1] = '.';
	digits[length + 2] = '0' + tenths % 10;

	String text[5] = digits;

	return text;
}

enum { USR, SYS, TRP, TFL, DFL, LCK, SLP, LAT, SHARES };

/* Adds a row for what a thread has done since its previous reading. */
void show(struct reading now)
{
	struct reading before = previous[now.id];
	long spent[STATES], share[SHARES];
	long total = 0, so_far = 0, given = 0;

	/* A wakeup after the probes stopped is not part of the trace. */
	if (now.time == __stop_time && exists(previous, now.id) && now.facts.state != SLEEPING &&
	    now.facts.state != LOCKED)
		now.facts.state = before.facts.state;
	now = with_watches_stopped(now);
	previous[now.id] = now;
	for (int state = RUNNING; state < STATES; state++) {
		spent[state] = later(now.account.watch[state] - before.account.watch[state], 0);
		total += spent[state];
	}
	if (total == 0)
		return;

	long uninterrupted =
		later(spent[RUNNING] - (now.account.interrupted - before.account.interrupted), 0);

	share[SYS] = system_part(uninterrupted, now.facts, before.facts);
	share[USR] = uninterrupted - share[SYS];
	share[TRP] = spent[RUNNING] - uninterrupted;
	share[TFL] = spent[TEXT_FAULT];
	share[DFL] = spent[DATA_FAULT];
	share[LCK] = spent[LOCKED];
	share[SLP] = spent[SLEEPING];
	share[LAT] = spent[WAITING];

	/* Round the running total, not each share, so that the shares add up to exactly 100%. */
	for (int i = 0; i < SHARES; i++) {
		so_far += share[i];
		share[i] = (so_far * WHOLE + total / 2) / total - given;
		given += share[i];
	}

	@rows[now.facts.pid, user_name(now.facts.uid),
	      decimal(share[USR]), decimal(share[SYS]), decimal(share[TRP]), decimal(share[TFL]),
	      decimal(share[DFL]), decimal(share[LCK]), decimal(share[SLP]), decimal(share[LAT]),
	      now.account.voluntary - before.account.voluntary,
	      now.account.involuntary - before.account.involuntary,
	      now.account.calls - before.account.calls,
	      now.account.signals - before.account.signals,
	      now.facts.process, now.facts.tid] = sum(spent[RUNNING]);
}

void show_ended(void)
{
	for (; exists(ended, ended_shown); ended_shown++) {
		struct reading last = ended[ended_shown];

		show(last);
		delete(previous, last.id);
		delete(ended, ended_shown);
	}
}

/* Shows every live thread. In BEGIN it only takes the readings that the first table starts from. */
void show_living(void)
{
	long count = 0, tid = 0;

	for (struct task_struct *task = thread_after(0); task; task = thread_after(tid)) {
		/* In a pid namespace, a thread that has just gone has the id 0. */
		tid = later(tid_of(task), tid + 1);
		if (!is_followed(task))
			continue;
		states[(long)task] += UNSEEN;

		struct reading now = read_thread(task);

		/* The thread may have exited during the reading. */
		if (!is_followed(task))
			continue;
		if (__start_time)
			show(now);
		else
			previous[now.id] = now;
		if (!__stop_time)
			listed[count++] = now.id;
	}
	if (!__stop_time)
		listed_count = count;
}

/* Shows the threads that exited between the probes stopping and END, as Ctrl-C can make them. */
void show_vanished(void)
{
	for (long i = 0; i < listed_count; i++) {
		long id = listed[i];
		struct reading last = previous[id];

		/*
		 * Until the first table is printed, skip UNSEEN threads, which may have exited
		 * before tracing began.
		 */
		if (exists(previous, id) && last.time != __stop_time &&
		    (seconds || states[id] != UNSEEN)) {
			last.time = __stop_time;
			last.account = account_of(id);
			show(last);
		}
	}
}

/* Empties the queue of new threads. At the end, it shows those that are gone and were never read. */
void pass_births(long count)
{
	for (; births_passed < count; births_passed++) {
		long id = births[births_passed];
		struct reading last;

		delete(births, births_passed);
		if (!__stop_time || !exists(newborn, id) || exists(previous, id))
			continue;
		last.id = id;
		last.time = __stop_time;
		last.facts = newborn[id];
		last.facts.state = WAITING;
		last.account = account_of(id);
		show(last);
	}
}

void print_table(void)
{
	printf("\n%7s %-8s %5s %5s %5s %5s %5s %5s %5s %5s %5s %5s %7s %4s %s\n", "PID", "USERNAME",
	       "USR", "SYS", "TRP", "TFL", "DFL", "LCK", "SLP", "LAT", "VCX", "ICX", "SCL", "SIG",
	       "PROCESS/LWPID");
	report(@rows, rows("%7d %-8s %5s %5s %5s %5s %5s %5s %5s %5s %5d %5d %7d %4d %s/%d\n",
			   key(0), key(1), key(2), key(3), key(4), key(5), key(6), key(7), key(8),
			   key(9), key(10), key(11), key(12), key(13), key(14), key(15),
			   descending(@rows)));
	clear(@rows);
}

@@BEGIN
{
	show_living();
	printf("Percentages of each thread's time, and counts, for each second.\n");
}

/* If vtrace was held up past the end, the first late table covers all the time that was left. */
@@interval:*:clock:1000
when (!has_shown_end)
{
	__auto long born = birth_count;

	has_shown_end = __stop_time != 0;
	show_ended();
	show_living();
	if (has_shown_end)
		show_vanished();
	pass_births(born);
	print_table();
	seconds++;
}

/* Prints the last table, unless the timer did so as the duration ended. */
@@END
when (!has_shown_end && (!$duration || seconds < $duration))
{
	show_ended();
	show_living();
	show_vanished();
	pass_births(birth_count);
	print_table();
}
