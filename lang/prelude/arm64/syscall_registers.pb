/* The registers of system calls, for lang/prelude/core/syscalls.pb and decoding.pb. */

/* As in struct syscall_arch. */
enum { FIRST_PRIVATE_NUMBER = 0xf0000, CHILD_SKIPS_EXIT = 1 };

enum {
	HAS_32_BIT_CALLS = 1 << 22, /* TIF_32BIT */
	/* Words of struct pt_regs; x0 to x30 come first. */
	CALL_NUMBER_32 = 7,
	CALL_NUMBER_64 = 8,
	STACK_POINTER_32 = 13,
	SAVED_FIRST_ARGUMENT = 34, /* orig_x0, since the result replaces x0 */
	SAVED_CALL_NUMBER = 35,	   /* syscallno, in the low half */
	/* The numbers of the calls that can change a thread's ABI. */
	EXECVE_64 = 221,
	EXECVEAT_64 = 281,
	EXECVE_32 = 11,
	EXECVEAT_32 = 387
};

int is_in_32_bit_call(struct task_struct *thread) { return thread->thread_info.flags & HAS_32_BIT_CALLS; }

/* Unlike is_in_32_bit_call(), this reads the task directly, which takes no helper call. */
int is_32_bit_call(void) { return __task->thread_info.flags & HAS_32_BIT_CALLS; }

/*
 * The number of the thread's system call; negative if it entered the kernel in another way. An exec
 * clears the registers and keeps its number, which may be that of the old program's ABI.
 */
int saved_call_number(struct task_struct *thread)
{
	int number = saved_register(thread, SAVED_CALL_NUMBER);
	int is_execve = number == EXECVE_64 || number == EXECVE_32;

	if ((!is_execve && number != EXECVEAT_64 && number != EXECVEAT_32) ||
	    saved_register(thread, CALL_NUMBER_32) || saved_register(thread, CALL_NUMBER_64))
		return number;
	if (is_in_32_bit_call(thread))
		return is_execve ? EXECVE_32 : EXECVEAT_32;
	return is_execve ? EXECVE_64 : EXECVEAT_64;
}

/*
 * The only sign that a call has finished is that its result has replaced the first argument. So a
 * call that returns its own first argument looks unfinished until the thread next enters the
 * kernel, as it does at each tick.
 */
int has_call_finished(struct task_struct *thread)
{
	return saved_register(thread, 0) != saved_register(thread, SAVED_FIRST_ARGUMENT);
}

unsigned long saved_call_argument(struct task_struct *thread, int n)
{
	unsigned long value = saved_register(thread, n == 1 ? SAVED_FIRST_ARGUMENT : n - 1);

	return is_in_32_bit_call(thread) ? (unsigned)value : value;
}

/* After a successful exec this is the new program's execve, whose arguments a record then holds. */
int current_call_number(void)
{
	/* The verifier refuses a direct load of the whole word. */
	int number = saved_register(__task, SAVED_CALL_NUMBER);

	if (number <= 0 || __user_register(CALL_NUMBER_32) | __user_register(CALL_NUMBER_64))
		return number;
	return is_32_bit_call() ? EXECVE_32 : EXECVE_64;
}

unsigned long current_call_stack_pointer(void)
{
	return is_32_bit_call() ? (unsigned)__user_register(STACK_POINTER_32) : __user_register(R_SP);
}

/* There is no socketcall. */
unsigned current_subcall(void) { return 0; }

long current_call_result(void) { return is_32_bit_call() ? (int)__user_register(0) : (long)__user_register(0); }

void record_call_arguments(decoded_t call)
{
	unsigned long mask = call.head.flags & SYSCALL_IS_32_BIT ? 0xffffffffUL : ~0UL;

	call.head.words[0] = __user_register(SAVED_FIRST_ARGUMENT) & mask;
	call.head.words[1] = __user_register(1) & mask;
	call.head.words[2] = __user_register(2) & mask;
	call.head.words[3] = __user_register(3) & mask;
	call.head.words[4] = __user_register(4) & mask;
	call.head.words[5] = __user_register(5) & mask;
}
