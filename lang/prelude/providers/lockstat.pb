/* D's lockstat provider: times the waits for the kernel's locks, and says when each probe fires. */

/* The flags of the tracepoint contention_begin, whose arguments are (lock, flags). */
enum { CONTENDS_SPINNING = 1, CONTENDS_TO_READ = 2, CONTENDS_TO_WRITE = 4, CONTENDS_FOR_MUTEX = 32 };

/* Marks a wait in which the thread slept. */
enum { CONTENTION_SLEPT = 1 << 8 };

/* The parts of an rw_semaphore's count. */
enum { RWSEM_HAS_WRITER = 1, RWSEM_READERS_SHIFT = 8 };

/* The wait that has just ended by acquiring the lock; `ended_wait_kind` is 0 if there is none. */
__firing long ended_wait_kind, ended_wait_time, ended_wait_count;

/*
 * Spinning locks. Their probes must not allocate memory, and an interrupt may spin on a second lock during a
 * wait. So each CPU has a few slots, and a new wait takes a free one, or else the oldest.
 */

enum { SPIN_SLOTS = 8 };

struct spin_wait {
	unsigned long lock, start, kind;
};

struct spin_wait spin_waits[__cpu_count * SPIN_SLOTS];

void begin_spin(unsigned long lock, long kind)
{
	long first = __helper(BPF_FUNC_get_smp_processor_id) * SPIN_SLOTS;
	long chosen = first;

	for (long i = first; i < first + SPIN_SLOTS && spin_waits[chosen].lock; i++)
		if (!spin_waits[i].lock || spin_waits[i].start < spin_waits[chosen].start)
			chosen = i;
	spin_waits[chosen].lock = lock;
	spin_waits[chosen].kind = kind;
	spin_waits[chosen].start = __helper(BPF_FUNC_ktime_get_ns);
}

/* If the kernel skips the probe at a wait's end, a stale slot remains. So use the lock's newest slot. */
void end_spin(unsigned long lock)
{
	long first = __helper(BPF_FUNC_get_smp_processor_id) * SPIN_SLOTS;
	unsigned long start = 0;
	long kind = 0;

	for (long i = first; i < first + SPIN_SLOTS; i++) {
		if (spin_waits[i].lock != lock)
			continue;
		if (spin_waits[i].start > start) {
			start = spin_waits[i].start;
			kind = spin_waits[i].kind;
		}
		spin_waits[i].lock = 0;
	}
	ended_wait_kind = kind;
	ended_wait_time = __helper(BPF_FUNC_ktime_get_ns) - start;
}

/* A probe that fires while a BPF ring buffer is locked would deadlock if it printed. */
int is_ring_lock(unsigned long lock)
{
	struct bpf_ringbuf *ring = (struct bpf_ringbuf *)(lock - offsetof(struct bpf_ringbuf, spinlock));

	/* A ring buffer is page-aligned, and has three pages besides its data. */
	return (unsigned long)ring % PAGE_BYTES == 0 && (long)(ring->nr_pages - 3) * PAGE_BYTES == ring->mask + 1;
}

/*
 * Sleeping locks. A thread waits for only one at a time, but may both spin and sleep while it waits for a
 * mutex.
 */

struct sleeping_wait {
	unsigned long lock, kind, start, phase_start, time_asleep, switches, count;
};

__thread struct sleeping_wait lock_wait;

void end_phase(unsigned long now)
{
	if (!(lock_wait.kind & CONTENDS_SPINNING))
		lock_wait.time_asleep += now - lock_wait.phase_start;
	lock_wait.phase_start = now;
}

void begin_sleeping_wait(unsigned long lock, long kind)
{
	unsigned long now = __helper(BPF_FUNC_ktime_get_ns);

	if (lock_wait.lock == lock && kind & CONTENDS_FOR_MUTEX) {
		end_phase(now);
	} else {
		lock_wait.lock = lock;
		lock_wait.start = lock_wait.phase_start = now;
		lock_wait.time_asleep = 0;
		lock_wait.switches = __task->nvcsw;
		lock_wait.count = *(unsigned long *)lock;
	}
	lock_wait.kind = kind;
}

void end_sleeping_wait(int has_failed)
{
	unsigned long now = __helper(BPF_FUNC_ktime_get_ns);
	int has_slept = __task->nvcsw != lock_wait.switches;

	end_phase(now);
	lock_wait.lock = 0;
	ended_wait_kind = has_failed ? 0 : lock_wait.kind & ~CONTENDS_SPINNING | (has_slept ? CONTENTION_SLEPT : 0);
	ended_wait_time = has_slept ? lock_wait.time_asleep : now - lock_wait.start;
	ended_wait_count = lock_wait.count;
}

void require_ordinary_locks(void)
{
	__require(!__has_member((struct mutex *)0, "rtmutex"), "lockstat does not know the locks of a PREEMPT_RT kernel");
}

/* Semaphores, rt_mutexes and per-CPU rw_semaphores have other flags, and are left out. */
void contentionbegin_notes(void)
{
	require_ordinary_locks();
	if (__arg2 & CONTENDS_FOR_MUTEX || __arg2 == CONTENDS_TO_READ || __arg2 == CONTENDS_TO_WRITE)
		begin_sleeping_wait((unsigned long)__arg1, __arg2);
	else if (__arg2 & CONTENDS_SPINNING)
		begin_spin((unsigned long)__arg1, __arg2);
}

/* The arguments of contention_end are the lock and an error number. */
void contentionend_notes(void)
{
	if (lock_wait.lock == (unsigned long)__arg1)
		end_sleeping_wait(__arg2 != 0);
	else
		end_spin((unsigned long)__arg1);
}

/* Set the address's low bit, so that these slots do not clash with those of the tracepoints. */
void slowspinbegin_notes(void) { begin_spin((unsigned long)__arg1 | 1, CONTENDS_SPINNING); }
void slowspinend_notes(void) { end_spin((unsigned long)__arg1 | 1); }

int adaptiveblock_fires(void) { return ended_wait_kind == (CONTENDS_FOR_MUTEX | CONTENTION_SLEPT); }
int adaptivespin_fires(void) { return ended_wait_kind == CONTENDS_FOR_MUTEX; }
int rwsemblock_fires(void) { return ended_wait_kind & CONTENTION_SLEPT && !(ended_wait_kind & CONTENDS_FOR_MUTEX); }
int rwlockspin_fires(void) { return ended_wait_kind & CONTENDS_SPINNING && ended_wait_kind != CONTENDS_SPINNING; }
int spinspin_fires(void) { return ended_wait_kind == CONTENDS_SPINNING && !is_ring_lock((unsigned long)__arg1); }

long lock_wait_time(void) { return ended_wait_time; }
int has_waited_to_read(void) { return (ended_wait_kind & CONTENDS_TO_READ) != 0; }
int has_waited_for_writer(void) { return ended_wait_count & RWSEM_HAS_WRITER; }
int readers_waited_for(void) { return has_waited_for_writer() ? 0 : ended_wait_count >> RWSEM_READERS_SHIFT; }

/*
 * Acquiring and releasing locks. __family_number says what the function's result means; see
 * lang/dialects/d/events/lockstat.c.
 */

enum { HOLDS_IF_ZERO = 1, HOLDS_IF_TRUE = 2, HOLDS_TO_READ = 4 };

int has_changed_hold(void)
{
	require_ordinary_locks();
	if (__family_number & HOLDS_IF_ZERO)
		return (int)__status == 0;
	if (__family_number & HOLDS_IF_TRUE)
		return (int)__status != 0;
	return 1;
}

int is_read_hold(void) { return (__family_number & HOLDS_TO_READ) != 0; }

int adaptivehold_fires(void) { return has_changed_hold(); }
int spinhold_fires(void) { return has_changed_hold() && !is_ring_lock((unsigned long)__arg1); }
int rwsemhold_fires(void) { return has_changed_hold(); }
int rwlockhold_fires(void) { return has_changed_hold(); }
