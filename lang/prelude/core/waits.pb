/* What a sleeping thread waits for. */

/* These have the values of D's SOBJ_ constants. */
enum {
	WAITS_FOR_MUTEX = 1,
	WAITS_FOR_RWLOCK,
	WAITS_FOR_EVENT,
	WAITS_FOR_SEMAPHORE,
	WAITS_FOR_FUTEX,
	WAITS_FOR_INHERITING_FUTEX
};

/*
 * The flags of the tracepoint contention_begin. For a mutex it fires twice: before spinning, and before
 * sleeping.
 */
enum { WANTED_BY_SPINNING = 1, WANTED_TO_READ = 2, WANTED_TO_WRITE = 4, WANTED_AS_MUTEX = 8 | 32 };

/* Returns 0 for a lock that only spins. */
int kind_of_lock(unsigned flags)
{
	if (flags & WANTED_BY_SPINNING && !(flags & WANTED_AS_MUTEX))
		return 0;
	if (flags & (WANTED_TO_READ | WANTED_TO_WRITE))
		return WAITS_FOR_RWLOCK;
	return flags & WANTED_AS_MUTEX ? WAITS_FOR_MUTEX : WAITS_FOR_SEMAPHORE;
}

/* A lock's address is a multiple of 8, so its kind fits in the low bits. */
enum { LOCK_KIND_BITS = 7 };

/*
 * Returns the lock that a thread waits for, after storing `lock` if that is given. It is kept in an array,
 * since another thread's variables cannot be read.
 */
long awaited_lock(struct task_struct *thread, long lock = 0)
{
	/*
	 * The test is on a variable so that it is not folded away when `lock` is the constant 0.
	 * The assignment must stay, since it declares the array.
	 */
	int stores = lock != 0;

	if (stores)
		awaited_locks[(long)thread] = lock;
	return awaited_locks[(long)thread];
}

/* The kind of lock that the thread has just begun to wait for, or 0. */
__firing int new_lock_wait;

@@tracepoint:*:contention_begin
when (kind_of_lock(__arg2) && awaited_lock(__task) != ((long)__arg1 | kind_of_lock(__arg2)))
{
	new_lock_wait = awaited_lock(__task, (long)__arg1 | kind_of_lock(__arg2)) & LOCK_KIND_BITS;
}

@@tracepoint:*:contention_end
when ((awaited_lock(__task) & ~LOCK_KIND_BITS) == (long)__arg1)
{
	delete(awaited_locks, (long)__task);
	new_lock_wait = 0;
}

/* new_lock_wait is 0 in other probes. It is read only so that the clauses above are compiled. */
long lock_of_sleeper(struct task_struct *thread) { return awaited_lock(thread) | new_lock_wait; }

enum { FUTEX_COMMAND_BITS = 0x7f, FUTEX_LOCK_PI = 6, FUTEX_WAIT_REQUEUE_PI = 11, FUTEX_LOCK_PI2 = 13 };

/* One of WAITS_FOR_FUTEX and WAITS_FOR_INHERITING_FUTEX, or 0. */
int kind_of_futex_wait(struct task_struct *thread)
{
	String call[31] = name_of_current_call(thread);
	long command = saved_call_argument(thread, 2) & FUTEX_COMMAND_BITS;

	if (call == "futex_wait" || call == "futex_waitv")
		return WAITS_FOR_FUTEX;
	if (call != "futex" && call != "futex_time64")
		return 0;
	return command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2 || command == FUTEX_WAIT_REQUEUE_PI ?
		WAITS_FOR_INHERITING_FUTEX : WAITS_FOR_FUTEX;
}

/* Linux's wait queues, timers and completions all count as events. */
int kind_of_wait(struct task_struct *thread)
{
	int lock = lock_of_sleeper(thread) & LOCK_KIND_BITS;
	int futex = kind_of_futex_wait(thread);

	if (futex == WAITS_FOR_INHERITING_FUTEX)
		return futex;
	return lock ? lock : futex ? futex : WAITS_FOR_EVENT;
}

/* The address of the lock or futex; 0 for an event, whose address Linux does not record. */
unsigned long awaited_address(struct task_struct *thread)
{
	int kind = kind_of_wait(thread);

	if (kind >= WAITS_FOR_FUTEX)
		return saved_call_argument(thread, 1);
	return lock_of_sleeper(thread) & ~LOCK_KIND_BITS;
}

/* The number of the system call that the thread is in, or 0. */
int number_of_current_call(struct task_struct *thread)
{
	int number = saved_call_number(thread);

	if (thread->flags & HAS_NO_USER_MODE || number < 0)
		return 0;
	return (__has_status && thread == __task) || !has_call_finished(thread) ? number : 0;
}
