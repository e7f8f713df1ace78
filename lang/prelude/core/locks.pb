/* The state of the kernel's locks. */

enum {
	MUTEX_FLAGS = 7,
	LOCK_WRITER = 0xff,
	LOCK_WRITER_WAITS = 0x100,
	LOCK_READER_SHIFT = 9,
	/*
	 * On PREEMPT_RT, the low bits of an rwlock_t count its readers, and these two bits describe
	 * the writer.
	 */
	RT_WRITER = 0x40000000,
	RT_NO_WRITER_SHIFT = 31
};

/* On PREEMPT_RT, a mutex is a wrapper around an rt_mutex. */
struct task_struct *mutex_holder(struct mutex *lock)
{
	if (__has_member(lock, "rtmutex"))
		return (struct task_struct *)((long)lock->rtmutex.owner & ~MUTEX_FLAGS);
	else
		return (struct task_struct *)(lock->owner.counter & ~MUTEX_FLAGS);
}

int is_mutex_owned(struct mutex *lock) { return mutex_holder(lock) != NULL; }

/* Every Linux mutex is adaptive: it spins for a while, and then sleeps. */
int is_mutex_adaptive(struct mutex *lock) { return 1; }
int is_mutex_spinning(struct mutex *lock) { return 0; }

int is_realtime_kernel(void) { return __has_member((struct mutex *)0, "rtmutex"); }

/* With or without PREEMPT_RT, the first word of an rwlock_t holds all its state. */
int is_read_locked(void *lock)
{
	unsigned state = *(unsigned *)lock;

	/* A reader adds itself to the count before it sees that a writer holds the lock. */
	if (!is_realtime_kernel() && (state & LOCK_WRITER))
		return 0;
	return (is_realtime_kernel() ? state & RT_WRITER - 1 : state >> LOCK_READER_SHIFT) != 0;
}

int is_write_locked(void *lock)
{
	return (*(unsigned *)lock & (is_realtime_kernel() ? RT_WRITER : LOCK_WRITER)) != 0;
}

int has_writer(void *lock)
{
	unsigned state = *(unsigned *)lock;

	return is_realtime_kernel() ? !(state >> RT_NO_WRITER_SHIFT) :
				      (state & (LOCK_WRITER | LOCK_WRITER_WAITS)) != 0;
}
