/* D's plockstat provider: follows each thread through glibc's functions for mutexes and rwlocks. */

/* The kinds of lock function, in __family_number. The same numbers are in lang/dialects/d/plockstat.c. */
enum {
	PTHREAD_LOCK = 1 << 0,
	PTHREAD_TRY = 1 << 1,
	PTHREAD_UNLOCK = 1 << 2,
	PTHREAD_WAIT = 1 << 3,
	PTHREAD_READ_LOCK = 1 << 4,
	PTHREAD_READ_TRY = 1 << 5,
	PTHREAD_WRITE_LOCK = 1 << 6,
	PTHREAD_WRITE_TRY = 1 << 7
};

/* The indexes of the ints in a pthread_mutex_t, and the bits of its `kind` member. */
enum { GLIBC_LOCK_WORD, GLIBC_DEPTH, GLIBC_OWNER };
enum { GLIBC_RECURSIVE = 1, GLIBC_ERRORCHECK = 2, GLIBC_ADAPTIVE = 3, GLIBC_TYPE = 3 };
enum { GLIBC_ROBUST = 16, GLIBC_INHERITS = 32, GLIBC_PROTECTS = 64, GLIBC_OWNER_BITS = 0x3fffffff };

/* An rwlock's two futexes are in its first 16 bytes. */
enum { GLIBC_RWLOCK_FUTEXES = 16 };

/* The futex operations that wait, as bits: WAIT, LOCK_PI, WAIT_BITSET and LOCK_PI2. */
enum { FUTEX_WAITING_OPERATIONS = 1 << 0 | 1 << 6 | 1 << 9 | 1 << 13, FUTEX_OPERATION_BITS = 127 };

/*
 * The largest stack frame of a lock function that only calls another. A call from a signal handler is further
 * down the stack.
 */
enum { WRAPPER_FRAME_MAX = 256 };

struct pthread_call {
	unsigned long lock, pc;
	unsigned long stack; /* at the entry; 0 if there is no call */
	short does;
	char spins, has_blocked, releases;
};

/*
 * The call in progress; a call that a signal handler's call has interrupted; the call that is
 * returning.
 */
__thread struct pthread_call open_lock_call, interrupted_lock_call, ended_lock_call;

/* Whether the entry that is firing began a call, and whether the futex call is that call's first wait. */
__thread char begins_lock_call, begins_lock_wait;

/* Reads one of a lock's ints. A lock on a page that is not resident is taken to be unused, and all 0. */
int lock_int(unsigned long lock, long index)
{
	int word[1];

	__read_bytes(word, 0, 4, lock + 4 * index);
	return word[0];
}

int mutex_kind(unsigned long mutex) { return lock_int(mutex, is_64_bit() ? 4 : 3); }

/* The thread's id as glibc knows it, in the process's own pid namespace. */
int id_in_own_namespace(void) { return __task->thread_pid->numbers[__task->thread_pid->level].nr; }

/* Only some kinds of mutex refuse an unlock by a thread that does not hold them. */
int may_unlock(unsigned long mutex)
{
	int kind = mutex_kind(mutex);

	if (kind & (GLIBC_ROBUST | GLIBC_INHERITS))
		return (lock_int(mutex, GLIBC_LOCK_WORD) & GLIBC_OWNER_BITS) == id_in_own_namespace();
	if ((kind & GLIBC_TYPE) == GLIBC_RECURSIVE || (kind & GLIBC_TYPE) == GLIBC_ERRORCHECK)
		return lock_int(mutex, GLIBC_OWNER) == id_in_own_namespace();
	return 1;
}

int is_held_again(unsigned long mutex)
{
	return (mutex_kind(mutex) & GLIBC_TYPE) == GLIBC_RECURSIVE && lock_int(mutex, GLIBC_DEPTH) > 1;
}

int will_spin(unsigned long mutex)
{
	return (mutex_kind(mutex) & (GLIBC_TYPE | GLIBC_ROBUST | GLIBC_INHERITS | GLIBC_PROTECTS)) == GLIBC_ADAPTIVE &&
	       lock_int(mutex, GLIBC_LOCK_WORD);
}

int holds_for_writing(unsigned long rwlock) { return lock_int(rwlock, is_64_bit() ? 6 : 7) == id_in_own_namespace(); }

/* At a function's entry, the lock that is passed to it. */
unsigned long given_lock(void) { return __family_number == PTHREAD_WAIT ? __argument_word(2) : __argument_word(1); }

void lockentry_notes(void)
{
	struct pthread_call call;

	call.lock = given_lock();
	call.pc = __user_register(R_PC);
	call.stack = __user_register(R_SP);
	call.does = __family_number;
	begins_lock_call = open_lock_call.stack - call.stack > WRAPPER_FRAME_MAX || open_lock_call.lock != call.lock ||
			   open_lock_call.does != call.does || open_lock_call.pc == call.pc;
	if (!begins_lock_call)
		return;
	if (__family_number == PTHREAD_LOCK)
		call.spins = will_spin(call.lock);
	if (__family_number == PTHREAD_WAIT)
		call.releases = may_unlock(call.lock);
	interrupted_lock_call = open_lock_call;
	open_lock_call = call;
}

void lockexit_notes(void)
{
	struct pthread_call none;

	if (open_lock_call.stack + pushed_by_call(is_64_bit() ? 8 : 4) != stack_after_return) {
		ended_lock_call = none;
		return;
	}
	ended_lock_call = open_lock_call;
	open_lock_call = interrupted_lock_call;
	interrupted_lock_call = none;
}

void lockwait_notes(void)
{
	unsigned long operation = __argument_word(2) & FUTEX_OPERATION_BITS;
	unsigned long room = open_lock_call.does & (PTHREAD_READ_LOCK | PTHREAD_WRITE_LOCK) ? GLIBC_RWLOCK_FUTEXES : 1;

	if (!open_lock_call.stack)
		return;
	begins_lock_wait = !open_lock_call.has_blocked && __argument_word(1) - open_lock_call.lock < room &&
			   operation < 32 && FUTEX_WAITING_OPERATIONS >> operation & 1;
	open_lock_call.has_blocked |= begins_lock_wait;
}

enum { GROUP_IS_EXITING = 4 };

/*
 * A cancelled wait takes its mutex again in a function that glibc does not export, and never returns. It
 * shows as a thread that ends during a wait, while its process goes on.
 */
void lockcancel_notes(void)
{
	if (open_lock_call.does == PTHREAD_WAIT && open_lock_call.releases &&
	    !(__task->signal->flags & GROUP_IS_EXITING) && !__task->signal->group_exec_task)
		__lose_waits(1);
}

/* The lock of the call that is returning, at an exit, or else of the call in progress. */
unsigned long lock_of_call(void) { return __point == FUNCTION_EXIT ? ended_lock_call.lock : open_lock_call.lock; }

int is_write_call(void)
{
	return ((__point == FUNCTION_EXIT ? ended_lock_call.does : open_lock_call.does) &
		(PTHREAD_WRITE_LOCK | PTHREAD_WRITE_TRY)) != 0;
}

int lock_call_result(void) { return __status; }

/* Whether the caller now has the lock. A wait on a condition takes its mutex again even if it fails. */
int has_taken_lock(void)
{
	if (__family_number == PTHREAD_WAIT)
		return ended_lock_call.releases && lock_call_result() != ENOTRECOVERABLE;
	return lock_call_result() == 0 || lock_call_result() == EOWNERDEAD;
}

/* EBUSY from a trylock is not an error, nor is a timeout of a wait on a condition variable. */
int has_lock_error(void)
{
	int result = lock_call_result();

	if (__family_number == PTHREAD_WAIT)
		return result == EPERM || result == EOWNERDEAD || result == ENOTRECOVERABLE;
	return result && result != EBUSY;
}

int is_first_wait_in(long calls) { return open_lock_call.does & calls && begins_lock_wait; }

int mutexspin_fires(void) { return begins_lock_call && open_lock_call.spins; }

int mutexspun_fires(void)
{
	if (__point == FUNCTION_EXIT)
		return ended_lock_call.spins && !ended_lock_call.has_blocked;
	else
		return is_first_wait_in(PTHREAD_LOCK) && open_lock_call.spins;
}

int has_spun_successfully(void)
{
	if (__point == FUNCTION_EXIT)
		return has_taken_lock();
	else
		return 0;
}

/* glibc keeps its spin count in a register, so it is unknown, -1, unless the call did not spin. */
int spin_count(void) { return __point == FUNCTION_EXIT && !ended_lock_call.spins ? 0 : -1; }

int mutexblock_fires(void) { return is_first_wait_in(PTHREAD_LOCK | PTHREAD_WAIT); }
int mutexblocked_fires(void) { return ended_lock_call.has_blocked; }
int mutexacquire_fires(void) { return ended_lock_call.stack && has_taken_lock(); }
int mutexerror_fires(void) { return ended_lock_call.stack && has_lock_error(); }

int mutexrelease_fires(void)
{
	if (__family_number == PTHREAD_WAIT)
		return begins_lock_call && open_lock_call.releases;
	else
		return may_unlock(given_lock());
}

int rwblock_fires(void) { return is_first_wait_in(PTHREAD_READ_LOCK | PTHREAD_WRITE_LOCK); }
int rwblocked_fires(void) { return mutexblocked_fires(); }
int rwacquire_fires(void) { return mutexacquire_fires(); }
int rwerror_fires(void) { return mutexerror_fires(); }
