/* The results of system calls, as a C program sees them. */

enum {
	LARGEST_ERROR = 4095,
	/* The kernel's own codes for a call that a signal interrupted. */
	FIRST_RESTART = 512,
	NO_IOCTL = 515,
	LAST_RESTART = 516
};

__thread int last_error;

int has_failed(void)
{
	return (unsigned long)__status >= (unsigned long)-LARGEST_ERROR;
}

long system_call_result(long result)
{
	return has_failed() ? -1 : result;
}

int system_call_error(void)
{
	int code = -__status;

	if (!has_failed())
		return 0;
	return code >= FIRST_RESTART && code <= LAST_RESTART && code != NO_IOCTL ? EINTR : code;
}

int error_number(void)
{
	int code;

	if (__has_status)
		code = system_call_error();
	else
		code = last_error;
	return code;
}

/* Vue's __errno. It is refused in a user probe, where the C library's errno may be different. */
int program_error_number(void)
{
	__require(!__in_user_code, "__errno cannot be read in a user probe, where it would be the "
				   "C library's; errno has the error of the thread's last system call");
	return error_number();
}

/* The name of an errno. Accepts either sign, since the kernel's functions return negative codes. */
String name_of_error(int code)
{
	unsigned number = code < 0 ? -code : code;
	String name[15];

	if (number < sizeof(__error_names) / sizeof(__error_names[0]))
		name = __error_names[number];
	if (!name[0])
		name = digits_of(number, 10);
	return name;
}

enum { HAS_NO_USER_MODE = 0x00200000 | 0x10 }; /* PF_KTHREAD and PF_IO_WORKER */

/* A register that the thread saved on entering the kernel; 0 if it has ended and its stack is freed. */
unsigned long saved_register(struct task_struct *thread, long index)
{
	long address = (long)saved_registers(thread) + 8 * index;
	unsigned long word[1];

	if (address < 0)
		__read_bytes(word, 0, sizeof(word), address);
	return word[0];
}

unsigned long argument_of_current_call(int n)
{
	__require(__is_constant(n) && n >= 1 && n <= 6, "the argument must be a constant from 1 to 6");
	return saved_call_argument(__task, n);
}

/*
 * A futex wait with a timeout resumes as restart_syscall after the thread is stopped, with the same
 * arguments.
 */
int is_futex_restarted(struct task_struct *thread)
{
	unsigned long address = saved_call_argument(thread, 1);

	return address >= PAGE_BYTES && (unsigned long)thread->restart_block.futex.uaddr == address &&
	       thread->restart_block.futex.val == (unsigned)saved_call_argument(thread, 3) &&
	       thread->restart_block.futex.bitset;
}

long row_within_abi(unsigned number)
{
	if (FIRST_PRIVATE_NUMBER && number - FIRST_PRIVATE_NUMBER < PRIVATE_ROWS)
		return number - FIRST_PRIVATE_NUMBER + FIRST_PRIVATE_ROW;
	return number < FIRST_PRIVATE_ROW ? number : number == (unsigned)-1 ? ROW_SIGRETURN : ROW_UNKNOWN;
}

String name_of_current_call(struct task_struct *other = 0)
{
	struct task_struct *thread = other ? other : __task;
	int number = saved_call_number(thread);
	int is_at_exit_probe = __has_status && thread == __task;
	String name[31];

	if (thread->flags & HAS_NO_USER_MODE || number < 0 || (!is_at_exit_probe && has_call_finished(thread)))
		return name;
	name = __syscall_names[row_within_abi(number) + (is_in_32_bit_call(thread) ? ROWS_PER_ABI : 0)];
	if (!name[0])
		name = "syscall_" + digits_of(number, 10);
	if (name == "restart_syscall" && is_futex_restarted(thread))
		name = "futex";
	return name;
}

@@syscall:*:*:exit
{
	__auto int code = system_call_error();

	/* Store only a change, so that threads whose calls never fail get no storage allocated. */
	if (code != last_error)
		last_error = code;
}

/*
 * The kernel reports the success of execveat as that of execve. An exec renames the thread just before
 * the call's number is replaced.
 */
__thread int is_in_execveat;

@@tracepoint:task:task_rename
{
	__auto int is_execveat = saved_call_number(__task) == (is_in_32_bit_call(__task) ? EXECVEAT_32 : EXECVEAT_64);

	if (is_execveat != is_in_execveat)
		is_in_execveat = is_execveat;
}

int entered_by_execveat(void) { return is_in_execveat; }
int entered_by_execve(void) { return !is_in_execveat || has_exec_failed(); }

/* Detects calls that a seccomp filter refuses, in threads that have one; see lang/check/late_entries.c. */

enum { CALL_UNKNOWN, CALL_ENTERED, CALL_RETURNED };

__thread int call_state;

void note_call_entry(void) { call_state = CALL_ENTERED; }
void note_call_exit(void) { call_state = CALL_RETURNED; }

/*
 * Whether seccomp refused this call, so that its entry probe did not fire. The first exit seen in a
 * thread may instead lack an entry because the call began before tracing. So it counts as refused
 * only if its error is one that seccomp filters usually return.
 */
int was_entry_skipped(void)
{
	int state = call_state;
	int error = -__user_register(REGISTER_RESULT);

	if (state != CALL_UNKNOWN)
		return state == CALL_RETURNED;
	/*
	 * A thread that started during the trace cannot have been in a call before it. It may have
	 * been given a seccomp filter while it waited.
	 */
	if (CHILD_SKIPS_EXIT && __task->start_time > __start_time && error > 0 && error < FIRST_RESTART)
		return error != EINTR && error != EAGAIN && error != ETIMEDOUT;
	return error == EPERM || error == ENOSYS || error == EACCES;
}
