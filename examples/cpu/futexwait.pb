#pragma vtrace summary "Time spent waiting for locks, by address and user stack"
#pragma vtrace about "Waits on futexes, which lie under mutexes, conditions and semaphores. The lock with \
the largest total comes first, and under it the stacks that waited. Of a wait that began before the trace \
or outlasts it, the part within the trace counts."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -t --tid=TID thread "Only this thread"
#pragma vtrace option -l --lock=ADDRESS int least=1 once "Only the futex at this address"
#pragma vtrace option -x --mutexes flag "Leave out glibc's way of waiting for conditions, semaphores, \
read-write locks, threads and anything with a deadline"
#pragma vtrace option -m --min-wait-time=US int least=0 "Shortest wait that counts"
#pragma vtrace option -n --locks=N int default=10 least=0 "How many locks to show; 0 for all"
#pragma vtrace option -s --stacks=N int default=3 least=0 "How many stacks for each; 0 for all"
#pragma vtrace option -f --folded flag sets=format=folded "A line for each stack, for flame graphs"
#pragma vtrace exclusive pid tid

enum {
	COMMAND_MASK = 0x7f,
	WAIT = 0,
	LOCK_PI = 6,
	WAIT_BITSET = 9,
	WAIT_REQUEUE_PI = 11,
	LOCK_PI2 = 13
};

struct waiter { uint64_t value, address, flags; };

/* When the thread's wait began; or NOT_WAITING; or 0 until it is first seen to begin or end one. */
enum { NOT_WAITING = -1 };

__thread long since;
__thread int was_found_waiting;

int is_wait(int command)
{
	return command == WAIT || command == LOCK_PI || command == LOCK_PI2 ||
	       (!$mutexes && (command == WAIT_BITSET || command == WAIT_REQUEUE_PI));
}

int is_traced(void) { return in_target() && (!$tid || is_thread($tid)); }

unsigned long address_in(struct waiter *waiter) { return can_read(waiter) ? waiter->address : 0; }

/* The address of the futex that the thread's current system call waits for, or 0. */
unsigned long awaited_lock(void)
{
	String call = syscall_name();
	unsigned long first = syscall_argument(1);

	if (call == "futex" || call == "futex_time64")
		return is_wait(syscall_argument(2) & COMMAND_MASK) ? first : 0;
	if (call == "futex_waitv")
		return address_in((struct waiter *)first);
	return call == "futex_wait" ? first : 0;
}

/*
 * Ends a wait and returns its length, or -1 if it does not count. Two probes may do so at once;
 * exchange() lets only one of them count it.
 */
long end_wait(unsigned long lock)
{
	long began = exchange(since, NOT_WAITING);
	long waited = (__stop_time ? __stop_time : timestamp()) - (began ? began : __start_time);

	return began == NOT_WAITING || ($lock && lock != $lock) || waited < $min_wait_time * MICROSECONDS ?
	       -1 : waited;
}

void add_wait(unsigned long lock, long waited, stktrace_t stack)
{
	String pname = process_label();

	@wait_ns[pname, __pid, (void *)lock, stack] = sum(waited);
	@longest_wait_ns[pname, __pid, (void *)lock, stack] = max(waited);
	@waits[pname, __pid, (void *)lock, stack] = count();
}

@@BEGIN
{
	if ($lock % 4) {
		eprintf("--lock: no futex can be at %p, since its address is a multiple of 4.\n", $lock);
		exit(2);
	}
	printf("Tracing waits on futexes, in microseconds.\n");
}

@@eachthread:*:begin when (is_traced() && awaited_lock()) { was_found_waiting = 1; }

@@syscall:*:futex:entry when (is_wait(__arg2 & COMMAND_MASK) && is_traced()) { since = timestamp(); }
@@syscall:*:futex_wait:entry, @@syscall:*:futex_waitv:entry when (is_traced()) { since = timestamp(); }

/* After a process is stopped and continued, a wait with a timeout resumes as restart_syscall. */
@@syscall:*:restart_syscall:entry when (is_traced() && awaited_lock()) { since = timestamp(); }

void end_call(unsigned long lock)
{
	long waited = end_wait(lock);

	/* Failed calls that never slept are left out: EAGAIN means that the futex had already changed. */
	if (waited >= 0 && (!__errno || __errno == ETIMEDOUT || __errno == EINTR))
		add_wait(lock, waited, call_stack(STACK_USER));
}

@@syscall:*:futex:exit when (is_wait(__arg2 & COMMAND_MASK) && is_traced()) { end_call(__arg1); }

/* A wait on several futexes is charged to the one that ended it, or else to the first. */
@@syscall:*:futex_wait:exit, @@syscall:*:futex_waitv:exit, @@syscall:*:restart_syscall:exit
when (is_traced())
{
	String call = get_function();
	unsigned long lock = call == "futex_waitv" ?
			     address_in((struct waiter *)syscall_argument(1) + (__rv > 0 ? __rv : 0)) : awaited_lock();

	if (lock || call != "restart_syscall")
		end_call(lock);
}

@@eachthread:*:end
when (is_traced())
{
	long absence = off_cpu_id();
	unsigned long lock = awaited_lock();

	if (!lock || !(since || was_found_waiting))
		return;

	stktrace_t stack = call_stack(STACK_USER);
	long waited = absence && off_cpu_id() == absence ? end_wait(lock) : -1;

	if (waited >= 0)
		add_wait(lock, waited, stack);
}

@@END
{
	normalize(@wait_ns, MICROSECONDS);
	normalize(@longest_wait_ns, MICROSECONDS);
	report(@wait_ns,
	       rows("\nlock %p in %s (%d): %d waits, total %d, longest %d\n", key(2), key(0), key(1),
		    @waits, @wait_ns, @longest_wait_ns, top($locks)),
	       rows("    %d waits, total %d, longest %d\n%8t", @waits, @wait_ns,
		    @longest_wait_ns, key(3), top($stacks)));
}
