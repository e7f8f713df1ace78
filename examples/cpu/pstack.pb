#pragma vtrace summary "What each thread of a process is doing now, and any deadlock"
#pragma vtrace about "Each thread's state, what it waits in and its stack, without stopping the process. \
Threads with equal stacks are shown together. A thread that waits for one of glibc's mutexes is shown \
with its holder, and threads that wait for each other are reported as a deadlock."
#pragma vtrace import "lib/pid.pb"
#pragma vtrace import "lib/processor.pb"
#pragma vtrace override pid required "The process"
#pragma vtrace option -U --user-stacks-only flag "Only user frames"
#pragma vtrace option -f --folded flag sets=format=folded "A line for each stack, for flame graphs"

enum {
	STYLE = STACK_IMAGES | ($user_stacks_only ? STACK_USER : STACK_DELIMITED),
	TICKS_FOR_SAMPLES = 20
};

enum { INTERRUPTIBLE = 1, STOPPED = 4, TRACED = 8, NO_LOAD = 0x400, FROZEN = 0x8000 };
enum { COMMAND_MASK = 0x7f, WAIT = 0, LOCK_PI = 6, WAIT_BITSET = 9, LOCK_PI2 = 13, ID_MASK = 0x3fffffff };

/* glibc's pthread_mutex_t. In a 32-bit program, `users` and `kind` are swapped. */
struct mutex { unsigned word, count, owner, users, kind; };

enum {
	CONTENDED = 2,
	CEILING_SHIFT = 19,
	LARGEST_ID = 1 << 22,
	TYPE_MASK = 3,
	RECURSIVE = 1,
	ROBUST = 16,
	INHERITS = 32,
	HAS_CEILING = 64,
	KIND_MASK = 0x3f3
};

/* What a thread sleeps on. `holder` is a thread id in the sleeper's own pid namespace. */
enum { OTHER, FUTEX, MUTEX, INHERITING_FUTEX, THREAD_END, REFUSED_MUTEX };

struct wait { int kind, has_deadline; unsigned long address; long holder, absence; };

__thread int is_due, is_shown;
__thread struct wait first_seen, seen; /* in the first pass over the threads, and in this one */

long due, shown, ticks, stuck_count;

/*
 * The id of the mutex's holder, or 0 unless the memory and the wait look just like those of a
 * locked glibc mutex. glibc's mutexes make their system calls inline, never through syscall().
 */
long holder_of_mutex(struct mutex *address, unsigned expected)
{
	if ((long)address % (__ublock->is64u ? 8 : 4) || !can_read(address) || !can_read(&address->kind) ||
	    is_through_wrapper())
		return 0;

	struct mutex mutex = *address;
	unsigned kind = __ublock->is64u ? mutex.kind : mutex.users;
	unsigned users = __ublock->is64u ? mutex.users : mutex.kind;
	int is_counted = kind & (ROBUST | HAS_CEILING) || (kind & TYPE_MASK) == RECURSIVE;

	if (kind & (~KIND_MASK | INHERITS) || !users || users > LARGEST_ID || !mutex.count != !is_counted)
		return 0;
	if (kind & ROBUST)
		return mutex.word == expected && expected > ID_MASK ? mutex.word & ID_MASK : 0;
	if (kind & HAS_CEILING)
		expected &= (1 << CEILING_SHIFT) - 1;
	return expected == CONTENDED && mutex.word && mutex.owner <= LARGEST_ID ? mutex.owner : 0;
}

/*
 * Whether the thread hangs on a priority-inheritance mutex that the kernel refused with EDEADLK.
 * glibc then sleeps forever on a word in its own stack frame.
 */
int was_refused(unsigned long address)
{
	enum { FRAME_BYTES = 256 };

	if (!__ublock->is64u || address - uregs[R_SP] > FRAME_BYTES)
		return 0;
	if (is_endless_wait((unsigned char *)link_register()))
		return 1;
	for (unsigned char **slot = (unsigned char **)uregs[R_SP]; (unsigned long)(slot + 1) <= address; slot++)
		if (is_endless_wait(*slot))
			return 1;
	return 0;
}

struct wait current_wait(void)
{
	struct wait wait;
	String call = syscall_name();
	int command = syscall_argument(2) & COMMAND_MASK;
	unsigned expected = syscall_argument(3);

	wait.absence = off_cpu_id();
	if (!curthread->__state || (call != "futex" && call != "futex_time64"))
		return wait;
	wait.kind = FUTEX;
	wait.address = syscall_argument(1);
	wait.has_deadline = syscall_argument(4) != 0;
	if (command == LOCK_PI || command == LOCK_PI2) {
		wait.holder = can_read(wait.address) ? *(unsigned *)wait.address & ID_MASK : 0;
		wait.kind = !wait.holder ? FUTEX : is_through_wrapper() ? INHERITING_FUTEX : MUTEX;
		return wait;
	}
	/* Condition variables and semaphores use WAIT_BITSET. A mutex does so only with a deadline. */
	if (command == WAIT || (command == WAIT_BITSET && wait.has_deadline))
		wait.holder = holder_of_mutex((struct mutex *)wait.address, expected);

	struct task_struct *joined = expected && expected <= LARGEST_ID ? thread_known_as(expected) : NULL;

	if (wait.holder) {
		wait.kind = MUTEX;
	} else if (joined && joined->mm == curthread->mm && (unsigned long)joined->clear_child_tid == wait.address) {
		wait.kind = THREAD_END;
		wait.holder = expected;
	} else if (command == WAIT_BITSET && !expected && !wait.has_deadline && was_refused(wait.address)) {
		wait.kind = REFUSED_MUTEX;
	}
	return wait;
}

String name_of_holder(long id)
{
	struct task_struct *holder = thread_known_as(id);

	if (!holder || holder->exit_state)
		return "a thread that has ended";
	if (pid_of(holder) != __pid)
		return "thread " + lltostr(tid_of(holder)) + " of process " + lltostr(pid_of(holder));
	return "thread " + lltostr(tid_of(holder));
}

String describe(struct wait wait)
{
	if (wait.kind == OTHER)
		return "";
	if (wait.kind == REFUSED_MUTEX)
		return "a priority-inheriting mutex that it can never get";

	String holder = wait.holder ? name_of_holder(wait.holder) : "";
	String address = lltostr(wait.address, 16);

	return (wait.kind == THREAD_END ? "the end of " + holder :
		(wait.kind == MUTEX ? "mutex " : "futex ") + address + (holder ? " held by " + holder : "")) +
	       (wait.has_deadline ? ", with a deadline" : "");
}

String state_name(void)
{
	unsigned state = curthread->__state;

	return curthread->exit_state ? "zombie" : !state ? "runnable" : state & TRACED ? "traced" :
	       state & STOPPED ? "stopped" : state & FROZEN ? "frozen" :
	       state & INTERRUPTIBLE ? "sleeping" : state & NO_LOAD ? "idle" : "uninterruptible";
}

/* Shows a thread once. The sample and eachthread probes may race; exchange() lets only one through. */
void show(String state, String call, String awaited, stktrace_t stack)
{
	if (exchange(is_shown, 1))
		return;
	due -= exchange(is_due, 0);
	shown++;
	if (__format == "folded" || __format == "flame" || __format == "pprof")
		@stacks[__pname, stack] = count();
	else
		@threads[stack, __tid, execname,
			 state + (call ? " in " + call : "") + (awaited ? ", waiting for " + awaited : "")] = count();
}

@@eachthread:*:begin, @@eachthread:*:end
when (in_target())
{
	seen = current_wait();
}

@@eachthread:*:begin
when (in_target())
{
	is_due = !is_shown;
	due += is_due;
	first_seen = seen;
}

@@eachthread:*:begin, @@eachthread:*:end
when (in_target() && off_cpu_id())
{
	if (is_shown)
		return;

	struct wait wait = seen;
	String state = state_name();
	String call = syscall_name();
	String awaited = describe(wait);
	stktrace_t stack = call_stack(STYLE);

	if (wait.absence && off_cpu_id() == wait.absence)
		show(state, call, awaited, stack);
}

/* The stack of a thread that is on a CPU can be read only from a sample. */
@@sample:*:clock:997
when (in_target())
{
	if (!is_shown)
		show("running", __kernelmode ? syscall_name() : "", "", call_stack(STYLE));
}

@@interval:*:clock:10
when (due <= 0 || ++ticks == TICKS_FOR_SAMPLES)
{
	exit();
}

/*
 * Threads are read one after another, so a cycle of waits may never have existed at one moment. It
 * is real if each thread slept, waiting for the same holder, from the first pass to this one.
 */
@@eachthread:*:end
when (in_target())
{
	struct wait wait = seen;
	struct task_struct *holder = wait.holder ? thread_known_as(wait.holder) : NULL;
	stktrace_t none;

	show("running", "", "", none);
	if (!(holder || wait.kind == REFUSED_MUTEX) || wait.has_deadline || !wait.absence ||
	    wait.absence != first_seen.absence || wait.holder != first_seen.holder || off_cpu_id() != wait.absence)
		return;
	stuck[stuck_count++] = __tid;
	waits_for[__tid] = holder ? tid_of(holder) : 0;
	names[__tid] = execname;
	reasons[__tid] = describe(wait);
}

void print_stuck(long thread)
{
	printf("    thread %d (%s) waits for %s\n", thread, names[thread], reasons[thread]);
}

/* Follows the chain of holders, marking each thread. Meeting this walk's own mark means a cycle. */
void print_cycle_from(long start)
{
	long thread = start;

	for (; waits_for[thread] && !reached_from[thread]; thread = waits_for[thread])
		reached_from[thread] = start;
	if (reached_from[thread] != start)
		return;
	printf("Found a deadlock:\n");
	print_stuck(thread);
	for (long next = waits_for[thread]; next != thread; next = waits_for[next])
		print_stuck(next);
}

/* Prints a deadlock that the kernel reported with EDEADLK: this thread, and all that wait for it. */
void print_refusal(long thread)
{
	printf("Found a deadlock:\n");
	print_stuck(thread);
	for (long i = 0; i < stuck_count; i++) {
		long other = waits_for[stuck[i]];

		for (long steps = 0; other && other != thread && steps < 64; steps++)
			other = waits_for[other];
		if (other == thread)
			print_stuck(stuck[i]);
	}
}

@@END
{
	if (!shown) {
		printf("The process ended before any of its threads could be seen.\n");
		exit(1);
		return;
	}
	if (__format == "folded" || __format == "flame" || __format == "pprof") {
		report(@stacks, rows("%s\n%4t%d\n", key(0), key(1), @stacks));
		return;
	}
	report(@threads, rows("%4t\n", key(0), footer()),
	       rows("thread %d (%s): %s\n", key(1), key(2), key(3), ascending(key(1))));
	for (long i = 0; i < stuck_count; i++)
		if (waits_for[stuck[i]])
			print_cycle_from(stuck[i]);
		else
			print_refusal(stuck[i]);
}
