#pragma vtrace summary "Start here: what holds a process or the machine up, and what to run next"
#pragma vtrace about "One screen: where threads' time went, the top stacks, system calls and errors, and what \
grew. Threads that only wait for work are counted as idle, and never blamed."
#pragma vtrace import "lib/common.pb"
#pragma vtrace import "lib/thread_time.pb"
#pragma vtrace import "lib/wait_kinds.pb"
#pragma vtrace import "lib/growth.pb"
#pragma vtrace override duration "How long to trace; without it, 10 seconds"

enum {
	STUCK = FIRST_UNUSED_KIND, /* on a mutex, for most of the trace and still at its end */
	FRAMES = 16,

	/*
	 * Less than this much of one thread's time is idleness. On a crowded machine, even an idle process's
	 * timers spend a while in the run queue.
	 */
	LEAST_BUSY_PERCENT = 5,
	LEAST_QUEUED_PERCENT = 50
};

/* The command that vtrace started, quoted for a shell. */
String command[1024];

/* The first process of the target that crashed. */
long crashed_pid, crash_signal;
String crashed_name;

/* The first process under "Growing", and the tool that finds the cause. */
long grower_pid, grower_born;
String grower_tool;

stktrace_t current_stack(void)
{
	if (curthread->flags & PF_KTHREAD)
		return call_stack(STACK_KERNEL, FRAMES);
	return call_stack(STACK_USER, FRAMES);
}

int kind_of_work(void) { return __kernelmode && is_in_fault() ? FAULTS : RUNNING; }

int is_crash(int signal)
{
	return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE || signal == SIGABRT ||
	       signal == SIGTRAP || signal == SIGSYS;
}

String heading_of(int kind)
{
	return kind == RUNNING ? "CPU" : kind == RUNNABLE ? "run queue" : kind == DISK ? "disk" :
	       kind == NETWORK ? "network" : kind == FAULTS ? "faults" : "locks";
}

void blame(int kind, long pid, long born, String pname, stktrace_t stack, long ns)
{
	@busy_ns[heading_of(kind), pid, pname, stack] = sum(ns);
	kind_ns[kind, pid, born] += ns;
}

void charge(struct account account, int kind, stktrace_t stack, long ns, int is_unfinished)
{
	int is_whole = !is_unfinished && account.since != __start_time;

	if (kind == PERHAPS_LOCK)
		kind = is_whole ? OTHER_LOCK : CONDITION;
	else if (kind == PERHAPS_NETWORK)
		kind = is_whole ? NETWORK : ASLEEP;
	else if (kind == MUTEX && is_unfinished && ns > (__stop_time - __start_time) / 2)
		kind = STUCK;

	String pname = account.process;

	if (kind == ASLEEP)
		idle_ns[kind] += ns;
	else if (kind == CONDITION || kind == EVENTS)
		unsorted_ns[kind, account.pid, account.born, pname, stack] += ns;
	else
		blame(kind, account.pid, account.born, pname, stack, ns);
}

String quoted(String word)
{
	String text[1024];
	int is_plain = word != "";

	for (int i = 0; word[i]; i++) {
		char c = word[i];

		is_plain &= (c >= '+' && c <= ':') || c == '=' || c == '_' || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
		text += c == '\'' ? "'\"'\"'" : substr(word, i, 1);
	}
	return is_plain ? text : "'" + text + "'";
}

@@BEGIN
{
	printf("Watching where the time goes.\n");
}

@@interval:*:clock:10000
when (!$duration)
{
	exit();
}

@@sample:*:clock:499
when (is_timed(curthread))
{
	take_sample();
}

@@tracepoint:sched:sched_process_exec
when (__ppid == __trcid && !command)
{
	enum { LONGEST = 200 }; /* even if every character needs quoting, it fits */

	unsigned long at = curthread->mm->arg_start;
	__auto String words[1024];

	if (curthread->mm->arg_end - at > LONGEST)
		words = " COMMAND";
	else
		while (at < curthread->mm->arg_end) {
			String word[LONGEST] = get_userstring(at, LONGEST);

			words += " " + quoted(word);
			at += strlen(word) + 1;
		}
	command = words;
	started_pid = __pid;
}

/* Without a target, a crash somewhere on the machine is not what the user asks about. */
@@sysproc:exit:*
when ($pid && in_target() && !crashed_pid && is_crash(__exitinfo->signo))
{
	crashed_pid = __pid;
	crashed_name = __pname;
	crash_signal = __exitinfo->signo;
}

/* These errors only mean that a call would have waited, or has stopped waiting. */
@@syscall:*:*:exit
when (is_timed(curthread))
{
	@calls[get_function()] = count();
	if (__errno && __errno != EAGAIN && __errno != EINTR && __errno != EINPROGRESS &&
	    !(__errno == ETIMEDOUT && strstr(get_function(), "futex")))
		@errors[get_function(), errno_name(__errno)] = count();
}

/* Prints a row of the first table. THREADS is the mean number of threads in that state. */
void print_time(String heading, long ns, long all_ns)
{
	long hundredths = (ns / ((__stop_time - __start_time) / 1000 + 1) + 5) / 10;

	printf("%-12s %5d.%02d", heading, hundredths / 100, hundredths % 100);
	if (all_ns)
		printf(" %4d%%", (ns + all_ns / 200) / (all_ns / 100 + 1));
	printf("\n");
}

/* Prints the first table, and returns its top heading, or "" if the threads were idle. */
String print_times(void)
{
	String first;
	long all_ns = 0;

	for (int kind = RUNNING; kind <= NETWORK; kind++)
		unprinted[heading_of(kind)] = 0;
	for (kind, pid, born in kind_ns) {
		unprinted[heading_of(kind)] += kind_ns[kind, pid, born];
		all_ns += kind_ns[kind, pid, born];
	}

	long queued_ns = unprinted[heading_of(RUNNABLE)];
	long percent_ns = (__stop_time - __start_time) / 100;

	printf("\nTIME          THREADS SHARE\n");
	while (len(unprinted)) {
		String largest;

		for (heading in unprinted)
			if (!largest || unprinted[heading] > unprinted[largest])
				largest = heading;
		print_time(largest, unprinted[largest], all_ns + 1);
		if (!first)
			first = largest;
		delete(unprinted, largest);
	}
	print_time("(conditions)", idle_ns[CONDITION], 0);
	print_time("(idle)", idle_ns[ASLEEP], 0);
	return all_ns - queued_ns > LEAST_BUSY_PERCENT * percent_ns || queued_ns > LEAST_QUEUED_PERCENT * percent_ns ?
	       first : "";
}

/* `tool` comes with its options. A process that has ended cannot be named, so the machine is traced. */
void print_next(String why, String tool, long pid, long born)
{
	String seconds = tool == "pstack" || tool == "crashsnoop" ? "" : " 10";

	printf("%s:\n    vtrace %s", why, tool);
	if (command)
		printf("%s --%s\n", pid == started_pid ? "" : " --follow", command);
	else if (exists(survivors, pid, born))
		printf(" -p %d%s\n", pid, seconds);
	else
		printf("%s\n", seconds);
}

/* Suggests the tool for the kind of time, and the process, that has most of the top heading. */
void advise(String heading)
{
	long most = 0, top_kind = 0, top_pid = 0, top_born = 0;

	for (kind, pid, born in kind_ns)
		if (heading_of(kind) == heading && kind_ns[kind, pid, born] > most) {
			most = kind_ns[kind, pid, born];
			top_kind = kind;
			top_pid = pid;
			top_born = born;
		}
	if (top_kind == RUNNABLE) {
		printf("Threads wait for a CPU, or for their cgroup's quota. To see what has the CPUs:\n"
		       "    vtrace cpuprofile 10\n");
		return;
	}
	/*
	 * When many threads queue for one lock, some wait for the whole trace without being
	 * deadlocked. Also, pstack needs a running process.
	 */
	if (top_kind == STUCK && (kind_ns[MUTEX, top_pid, top_born] > most / 10 || command ||
				  !exists(survivors, top_pid, top_born)))
		top_kind = MUTEX;

	String why = top_kind == RUNNING ? "Most time goes to computing. To see in which code" :
		     top_kind == DISK ? "Threads wait for a disk. To see from which code" :
		     top_kind == NETWORK ? "Threads wait for a peer on the network. To see from which code" :
		     top_kind == FAULTS ? "Most time goes to page faults. To see which code causes them" :
		     top_kind == STUCK ? "Threads are stuck on a lock. To see its holder, and any deadlock" :
		     "Threads wait for locks. To see which, and where";
	String tool = top_kind == RUNNING ? "cpuprofile --stacks -n 5" : top_kind == FAULTS ? "pagefaults --stacks" :
		      top_kind == STUCK ? "pstack" : top_kind == MUTEX ? "futexwait -x" : "wallprofile";

	print_next(why, tool, top_pid, top_born);
}

/* Prints the process whose use of a resource grew most, if by at least `least`. */
int print_growth(int resource, long least, String unit, String tool)
{
	long most = least - 1, top_pid = 0, top_born = 0;

	for (pid, born in survivors)
		if (growth_of(pid, born, resource) > most) {
			most = growth_of(pid, born, resource);
			top_pid = pid;
			top_born = born;
		}
	if (top_pid)
		printf("    %s (%d): +%d %s, to %d; see vtrace %s -p %d 10\n", survivors[top_pid, top_born], top_pid,
		       most, unit, at_end[top_pid, top_born, resource], tool, top_pid);
	if (top_pid && !grower_pid) {
		grower_pid = top_pid;
		grower_born = top_born;
		grower_tool = tool;
	}
	return top_pid != 0;
}

@@END
{
	for (kind, pid, born, pname, waited_at in unsorted_ns) {
		long ns = unsorted_ns[kind, pid, born, pname, waited_at];

		if (is_waiting_for_lock(waited_at))
			blame(OTHER_LOCK, pid, born, pname, waited_at, ns);
		else
			idle_ns[kind == EVENTS ? ASLEEP : CONDITION] += ns;
	}
}

@@END
{
	long ms = (__stop_time - __start_time) / MILLISECONDS;

	verdict = print_times();
	if (verdict)
		report(@busy_ns, rows("\nTop stacks for %s:\n", key(0), top(1)),
		       rows("  %.0f%% in %s (%d)\n%4t", percent(@busy_ns), key(2), key(1), key(3), top(2)));
	printf("\nCalls in %d.%d s:", ms / 1000, ms % 1000 / 100);
	report(@calls, rows("  %s %d", key(0), @calls, top(4)));
	printf("%s\nErrors:", len(@calls) ? "" : " none");
	report(@errors, rows("  %s %s %d", key(0), key(1), @errors, top(3)));
	printf("%s\n", len(@errors) ? "" : " none");
}

@@END
{
	printf("Growing:\n");

	int grew = print_growth(MEMORY_KB, 2048, "KB resident", "memleak");

	grew |= print_growth(DESCRIPTORS, 5, "descriptors", "fdleak");
	grew |= print_growth(THREADS, 5, "threads", "threadsnoop");
	printf("%s\n", grew ? "" : "    nothing\n");
}

@@END
{
	long root_pid = 0, root_born = 0;

	if (crashed_pid) {
		printf("%s (%d) died of %s. ", crashed_name, crashed_pid, signal_name(crash_signal));
		print_next("To see where, next time", "crashsnoop", crashed_pid, 0);
		return;
	}
	if (verdict) {
		advise(verdict);
		return;
	}
	/*
	 * Growth counts only for a running target: a command grows as it starts, and on a whole
	 * machine some process is always growing.
	 */
	if (grower_pid && $pid && !command) {
		print_next("The threads are mostly idle, but the process grows. To see from which code", grower_tool,
			   grower_pid, grower_born);
		return;
	}
	for (pid, born in survivors)
		if (pid == $pid || len(survivors) == 1) {
			root_pid = pid;
			root_born = born;
		}
	print_next("The threads are idle. If they should not be, see where they wait",
		   root_pid && len(survivors) > 1 && !command ? "wallprofile --follow" : "wallprofile",
		   command ? started_pid : root_pid, root_born);
}
