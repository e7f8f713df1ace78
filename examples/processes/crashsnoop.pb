#pragma vtrace summary "Each process that dies of a signal, with the cause and the stack"
#pragma vtrace about "The cause is a fault, with its address, or the signal's sender. A signal that the \
process handles and survives is not shown."
#pragma vtrace import "lib/common.pb"
#pragma vtrace import "lib/processor.pb"
#pragma vtrace option -s --signal=SIGNAL constant=SIG least=1 most=64 once "Only this one, such as 11 or SEGV"

enum {
	SIGNALS = 64,
	SIGNAL_IN_STATUS = 0x7f,
	FAULTS = 1 << SIGILL | 1 << SIGTRAP | 1 << SIGBUS | 1 << SIGFPE | 1 << SIGSEGV,
	NEVER_FATAL = 1 << SIGCHLD | 1 << SIGCONT | 1 << SIGURG | 1 << SIGWINCH | 1 << SIGSTOP | 1 << SIGTSTP |
		      1 << SIGTTIN | 1 << SIGTTOU
};

/* Values of si_code. Those between 0 and FROM_KERNEL say which fault it was. */
enum { NOT_MAPPED = 1, NOT_PERMITTED = 2, INTEGER_DIVISION = 1, NO_SUCH_PAGE = 2, FROM_KERNEL = 0x80 };

/* Results of sending a signal, after which it is pending. */
enum { QUEUED = 0, QUEUED_WITHOUT_DETAILS = 4 };

enum { UNKNOWN, FAULT, KERNEL, PROCESS };

struct cause {
	int signal, origin;
	int code, access; /* of a fault; `access` has bits such as ON_WRITE, or is -1 */
	unsigned long address;
	long pid, uid, receiver; /* of a signal that was sent; `receiver` is a task */
	char sender[16];
};

/* `handled` is the signal whose handler raised the fatal one, if any. */
struct death {
	struct cause cause, handled;
	long tid, handled_ago;
	char thread[16];
	stktrace_t stack;
};

__thread struct cause last_handled;
__thread long last_handled_at, running_handlers;

/* The arrays are keyed by this, which all threads of a process share. */
long process_of(struct task_struct *task) { return (long)task->signal; }

int is_among(int signal, int set) { return signal < 32 && set >> signal & 1; }

String describe_fault(struct cause fault)
{
	String at = fault.address ? lltostr(fault.address, 16) : "0x0";

	if (fault.code == FROM_KERNEL)
		return fault.signal == SIGTRAP ? "a breakpoint instruction" :
			"a fault with no address, as from a wild or misaligned pointer";
	if (fault.signal == SIGFPE)
		return (fault.code == INTEGER_DIVISION ? "integer division by zero, or overflow, at " :
			"an arithmetic fault at ") + at;
	if (fault.signal == SIGILL)
		return "an illegal instruction at " + at;
	if (fault.signal == SIGTRAP)
		return "a trap at " + at;

	String access = fault.access < 0 ? "a fault at " : fault.access & ON_FETCH ? "a jump to " :
			fault.access & ON_WRITE ? "a write to " : "a read of ";

	if (fault.signal == SIGBUS)
		return access + at + (fault.code == NO_SUCH_PAGE ? ", which its file cannot supply" : "");
	return access + at + (fault.code == NOT_MAPPED ? ", which is not mapped" :
			      fault.code == NOT_PERMITTED ? ", which is protected" : "");
}

void print_cause(struct cause cause)
{
	if (cause.origin == FAULT)
		printf("caused by %s\n", describe_fault(cause));
	else if (cause.origin == KERNEL)
		printf("sent by the kernel%s\n",
		       cause.signal == SIGKILL && curthread->signal->oom_mm ? ", for lack of memory" : "");
	else if (cause.origin == UNKNOWN)
		printf("its sending was not seen\n");
	else if (cause.pid == __pid)
		printf("sent by the process itself\n");
	else
		printf("sent by %s (%d), user %s\n", cause.sender, cause.pid, user_name(cause.uid));
}

/* Why the current thread gets this signal. */
struct cause cause_of(int signal, struct kernel_siginfo *info)
{
	struct cause cause;

	if (info && is_among(signal, FAULTS) && info->si_code > 0) {
		cause.origin = FAULT;
		cause.code = info->si_code;
		cause.address = (unsigned long)info->_sifields._sigfault._addr;
		cause.access = access_of_signalled_fault();
	} else {
		cause = sent[process_of(curthread), signal];
	}
	cause.signal = signal;
	return cause;
}

@@BEGIN
{
	printf("Tracing deaths by signal.\n");
}

/* The kernel sends some signals in a process's name, such as SIGPIPE, so the system call decides. */
@@tracepoint:signal:signal_generate
when (in_target(__args->task) && !is_among(__args->sig, NEVER_FATAL) &&
      (__args->result == QUEUED || __args->result == QUEUED_WITHOUT_DETAILS))
{
	unsigned long info = (unsigned long)__args->info; /* or 0 from a process, or 1 from the kernel */
	String call = syscall_name();
	__auto struct cause cause;

	cause.origin = KERNEL;
	cause.receiver = (long)__args->task;
	if ((info > 1 ? __args->info->si_code <= 0 : !info) &&
	    (strstr(call, "kill") || strstr(call, "sigqueue") || call == "pidfd_send_signal")) {
		cause.origin = PROCESS;
		cause.pid = __pid;
		cause.uid = __uid;
		cause.sender = curthread->group_leader->comm;
	}
	sent[process_of(__args->task), __args->sig] = cause;
	was_signalled[process_of(__args->task)] = 1;
}

/*
 * A handler that leaves by longjmp is never seen to return, so a handler is assumed to end within a
 * fixed time.
 */
int is_in_handler(void) { return running_handlers && timestamp() - last_handled_at < 10L * SECONDS; }

/* A handler that reports a crash may fault too, as Java's does. The first signal is the one that matters. */
@@tracepoint:signal:signal_deliver
when (in_target() && (unsigned long)__args->ka->sa.sa_handler > 1)
{
	if (is_in_handler()) {
		running_handlers++;
		return;
	}
	running_handlers = 1;
	last_handled = cause_of(__args->sig, __args->info);
	last_handled_at = timestamp();
}

@@sysproc:sighandlefinish:*
when (running_handlers > 0)
{
	running_handlers--;
}

/*
 * Once a process is dying, each thread gets a SIGKILL with no details, and the real signal is in the exit
 * status. The stack to keep is that of the thread that took the real signal, or else of the one that it was
 * sent to, or else of any.
 */
@@tracepoint:signal:signal_deliver
when (in_target() && !__args->ka->sa.sa_handler && !is_among(__args->sig, NEVER_FATAL))
{
	int signal = __args->info ? __args->sig : curthread->signal->group_exit_code & SIGNAL_IN_STATUS;
	struct death death = deaths[process_of(curthread)];
	__auto struct cause none;

	if (!signal || (!__args->info && death.cause.signal == signal &&
			(death.cause.origin == FAULT || death.cause.receiver != (long)curthread ||
			 was_taken[process_of(curthread)] == signal)))
		return;
	if (__args->info)
		was_taken[process_of(curthread)] = signal;
	death.cause = cause_of(signal, __args->info);
	/* A signal that its own handler raises is usually blocked until that returns. */
	death.handled = is_in_handler() || last_handled.signal == signal ? last_handled : none;
	death.handled_ago = timestamp() - last_handled_at;
	death.tid = __tid;
	death.thread = curthread->comm;
	death.stack = call_stack(STACK_USER | STACK_IMAGES | STACK_OFFSETS);
	deaths[process_of(curthread)] = death;
}

@@sysproc:exit:*
when (in_target() && __exitinfo->signo && (!$signal || __exitinfo->signo == $signal))
{
	struct death death = deaths[process_of(curthread)];

	printf("\n%#.0A %s (%d) died of %s%s\n  ", timestamp(), __pname, __pid, signal_name(__exitinfo->signo),
	       __exitinfo->iscore ? " (core dumped)" : "");
	if (death.cause.signal != __exitinfo->signo) {
		print_cause(cause_of(__exitinfo->signo, NULL));
		printf("  no thread was seen to take the signal, so there is no stack\n");
		return;
	}
	print_cause(death.cause);
	if (death.cause.pid == __pid && death.handled.signal && !is_among(death.handled.signal, NEVER_FATAL)) {
		printf("  %d ms after it handled %s, ", death.handled_ago / MILLISECONDS,
		       signal_name(death.handled.signal));
		print_cause(death.handled);
	}
	printf("  in thread %d (%s):\n%4t", death.tid, death.thread, death.stack);
}

/* A zombie can still be sent signals, so a process is forgotten only when its main thread is freed. */
@@tracepoint:sched:sched_process_free
when (__arg1->pid == __arg1->tgid)
{
	long process = process_of(__arg1);

	for (int signal = 1; signal <= SIGNALS && was_signalled[process]; signal++)
		delete(sent, process, signal);
	delete(was_signalled, process);
	delete(was_taken, process);
	delete(deaths, process);
}
