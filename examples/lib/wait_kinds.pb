/*
 * Tells what the current thread is falling asleep for: above all, whether it is held up or has nothing to
 * do. docs/reference/profiling.md has the rules. Import thread_time.pb first.
 */

enum {
	DISK = FIRST_TOOL_KIND,
	FAULTS,
	MUTEX,
	OTHER_LOCK, /* a lock that futexwait -x does not show */
	NETWORK,
	CONDITION,
	EVENTS, /* in epoll */
	/* These look the same as an idle wait until they end. */
	PERHAPS_LOCK,
	PERHAPS_NETWORK,
	FIRST_UNUSED_KIND
};

enum { FUTEX_COMMAND = 0x7f, FUTEX_WAIT = 0, FUTEX_LOCK_PI = 6, FUTEX_WAIT_BITSET = 9, FUTEX_LOCK_PI2 = 13 };

/*
 * The values of a lock word that has waiters. CONTENDED is for glibc, Go and Rust;
 * CONTENDED_BY_WRITER for a read-write lock; HAS_WAITERS for musl, and robust mutexes.
 */
enum { CONTENDED = 2, CONTENDED_BY_WRITER = 3, HAS_WAITERS = 0x80000000 };

enum { SET_LOCK_AND_WAIT = 7, SET_OPEN_FILE_LOCK_AND_WAIT = 38, FOR_INPUT = 1, FOR_OUTPUT = 4, DNS_PORT = 53 };

struct polled { int fd; short events, returned_events; };

unsigned long user_pc(void) { return ((unsigned long *)user_registers(curthread))[R_PC]; }

/* No tracepoint marks the end of a fault, so it lasts until the program counter changes. */
@@tracepoint:exceptions:page_fault_user
when (has_tracepoint("page_fault_user") && is_timed(curthread))
{
	faulted_at[(long)curthread] = user_pc();
}

@@counter:*:page-faults:1
when (!has_tracepoint("page_fault_user") && !__kernelmode && is_timed(curthread))
{
	faulted_at[(long)curthread] = user_pc();
}

/*
 * The element is deleted at a context switch, since no sample can interrupt that and find it
 * locked.
 */
@@tracepoint:sched:sched_switch
when (__args->prev_state & TASK_DEAD)
{
	delete(faulted_at, (long)curthread);
}

int is_in_fault(void)
{
	return exists(faulted_at, (long)curthread) && faulted_at[(long)curthread] == user_pc() && !syscall_name();
}

int kind_of_futex(unsigned long address)
{
	enum { FRAME_BYTES = 512 };

	int command = syscall_argument(2) & FUTEX_COMMAND;
	unsigned value = syscall_argument(3);

	if (command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2)
		return MUTEX;
	/*
	 * musl's condition variables wait as a mutex does, but on a word in their own stack frame.
	 */
	if (command == FUTEX_WAIT && address - uregs[R_SP] > FRAME_BYTES &&
	    (value == CONTENDED || (value > HAS_WAITERS && value != ~0U)))
		return MUTEX;
	if (command == FUTEX_WAIT_BITSET && !syscall_argument(4) &&
	    (value == CONTENDED || value == CONTENDED_BY_WRITER))
		return PERHAPS_LOCK;
	return CONDITION;
}

/* A server that waits for a request is idle. A client that waits for the reply is held up. */
int kind_of_socket_wait(int fd, int is_sending)
{
	struct sock *socket = fd_socket(fd);

	if (!socket || socket->__sk_common.skc_state == TCP_LISTEN)
		return ASLEEP;
	if (is_sending)
		return NETWORK;
	if (socket->sk_protocol != IPPROTO_TCP)
		return sock_netinfo(socket).remote_port == DNS_PORT ? NETWORK : ASLEEP;

	struct tcp_sock *tcp = (struct tcp_sock *)socket;
	int ticks_from_input_to_output = tcp->lsndtime - tcp->inet_conn.icsk_ack.lrcvtime;

	/* An accepted socket inherits its listener's backlog. */
	if (socket->sk_max_ack_backlog || !tcp->bytes_sent || ticks_from_input_to_output < 0)
		return ASLEEP;
	return ticks_from_input_to_output || !tcp->bytes_received ? NETWORK : PERHAPS_NETWORK;
}

/*
 * A client polls one socket, and perhaps a descriptor for interrupting it. An event loop polls
 * more.
 */
int kind_of_poll(struct polled *polled, unsigned count)
{
	int kind = ASLEEP;

	for (unsigned i = 0; count <= 3 && i < count && kind == ASLEEP; i++)
		if (can_read(&polled[i]) && can_read(&polled[i].events) && polled[i].events & (FOR_INPUT | FOR_OUTPUT))
			kind = kind_of_socket_wait(polled[i].fd, polled[i].events & FOR_OUTPUT);
	return kind;
}

int kind_of_uninterruptible(String call, int fd)
{
	if (is_in_fault())
		return FAULTS;
	if (curthread->in_iowait)
		return DISK;
	if (curthread->flags & PF_KTHREAD || !call || strstr(call, "fork") || strstr(call, "clone"))
		return ASLEEP;
	/* File systems also wait for their journals and for each other's I/O. */
	if (strstr(call, "sync") ||
	    ((strstr(call, "read") || strstr(call, "write")) && fd_ftype(fd) == F_REG))
		return DISK;
	return OTHER_LOCK;
}

int kind_of_sleep(void)
{
	String call = syscall_name();
	unsigned long first = syscall_argument(1);

	if ((curthread->__state & (TASK_UNINTERRUPTIBLE | TASK_NOLOAD | TASK_FROZEN)) == TASK_UNINTERRUPTIBLE)
		return kind_of_uninterruptible(call, first);
	if (!(curthread->__state & TASK_INTERRUPTIBLE))
		return ASLEEP;
	if (call == "futex" || call == "futex_time64")
		return kind_of_futex(first);
	if (strstr(call, "epoll"))
		return EVENTS;
	if (call == "poll" || call == "ppoll")
		return kind_of_poll((struct polled *)first, syscall_argument(2));
	if (call == "flock")
		return OTHER_LOCK;
	if (call == "fcntl" || call == "fcntl64") {
		unsigned long command = syscall_argument(2);

		return command == SET_LOCK_AND_WAIT || command == SET_OPEN_FILE_LOCK_AND_WAIT ? OTHER_LOCK : ASLEEP;
	}

	int is_sending = call == "connect" || call == "write" || call == "writev" || strstr(call, "send");

	if (is_sending || call == "read" || call == "readv" || strstr(call, "recv"))
		return kind_of_socket_wait(first, is_sending);
	return ASLEEP;
}

/*
 * Whether a wait for a CONDITION or for EVENTS is really for a lock. To the kernel, these locks look just
 * like an idle worker, so only the functions on the stack tell. It works only in END and timers.
 */
int is_waiting_for_lock(stktrace_t stack)
{
	stktrace_t frames = restyle_stack(stack, STACK_IMAGES);

	/* Python builds its conditions, joins and queues on locks. */
	if (stack_matches(frames, "PyThread_acquire_lock|_PyMutex_Lock"))
		return !stack_matches(frames, "(wait|_wait_for_tstate_lock|join|_shutdown) \\(threading\\.py|"
					      "_worker \\(thread\\.py|_queue[._]");
	return stack_matches(frames,
			     "pthread_cond_timedwait[^;]*;(lib)?python[^;]*`|" /* its global interpreter lock */
			     "ObjectMonitor::(enter|EnterI|[rR]eenter)|concurrent\\.locks\\.(Reentrant|Stamped)|"
			     "`(PGSemaphoreLock|ProcSleep|LockBufferForCleanup);|" /* PostgreSQL */
			     "pthread_rwlock_[a-z]*(rd|wr)lock");
}
