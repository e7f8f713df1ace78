/* Records of system calls, signals and exits, which the runtime decodes; see lang/abi/syscall_record.h. */

enum { SHOWN_BYTES = 32, KERNEL_SIGINFO_BYTES = 48 };

long row_of_number(void)
{
	return (is_32_bit_call() ? ROWS_PER_ABI : 0) + row_within_abi(current_call_number());
}

long row_of_subcall(void)
{
	return FIRST_SUBCALL_ROW + (current_subcall() < SUBCALL_ROWS ? current_subcall() : 0);
}

void require_system_call(void)
{
	__require(__in_syscall || __is_visit, "this needs a probe of a system call, or an iterator such as eachthread");
}

/* Whether the thread is in a system call. One that an iterator visits may not be. */
int is_in_call(void)
{
	return !__is_visit || (!(__task->flags & HAS_NO_USER_MODE) && saved_call_number(__task) >= 0 &&
			       !has_call_finished(__task));
}

int is_call_in(__call_set set)
{
	require_system_call();

	long membership = set.rows[row_of_number()];

	if (membership == SET_DEPENDS_ON_SUBCALL)
		membership = set.rows[row_of_subcall()];
	else if (membership == SET_HAS_SUCCESSFUL_EXIT)
		membership = __point == FUNCTION_EXIT && current_call_result() == 0;
	return membership && is_in_call();
}

void start_record(decoded_t call, long event, long flags, long limit)
{
	call.head.size = sizeof(call.head);
	call.head.event = event;
	call.head.flags = flags;
	call.head.limit = limit < 0 ? 0 : at_most(limit, RECORD_PIECES_BYTES);
}

void record_thread(decoded_t call, struct task_struct *thread, long flags)
{
	call.head.task = (long)thread;
	if (flags & (SYSCALL_DURATION | SYSCALL_SECONDS | SYSCALL_MICROSECONDS | SYSCALL_EPOCH))
		call.head.time = monotonic_time();
}

/* The arguments of a socketcall's sub-call are in memory. */
void record_subcall(decoded_t call)
{
	unsigned long address = call.head.words[1];
	unsigned words[6];
	long in_page = PAGE_BYTES - (address & PAGE_BYTES - 1);

	if (__read_bytes(words, 0, sizeof(words), address) < 0 &&
	    __read_bytes(words, 0, at_most(in_page, sizeof(words)), address) < 0)
		return;
	call.head.row = row_of_subcall();
	if (__copy_plans[call.head.row].kind == PLAN_HAS_SUBCALLS)
		return;
	call.head.words[0] = words[0];
	call.head.words[1] = words[1];
	call.head.words[2] = words[2];
	call.head.words[3] = words[3];
	call.head.words[4] = words[4];
	call.head.words[5] = words[5];
}

/*
 * Records an exec's arguments. The originals are gone after the exec, but the new stack has copies:
 * argc, the arrays argv and envp and, after the environment's strings, the path.
 */
void record_new_program(decoded_t call)
{
	unsigned long stack = call.head.words[FROM_STACK_POINTER - 1];
	long word = recorded_word_size(call);

	call.head.words[0] = __task->mm->env_end;
	call.head.words[1] = stack + word;
	call.head.words[2] = stack + word * (user_word(stack, word) + 2);
}

/* Whether SIGKILL, or another thread's exit or exec, is ending this thread. */
int is_being_killed(void)
{
	int signal = __task->signal->group_exit_code & STATUS_SIGNAL;

	return __task->pending.signal.sig[0] >> SIGKILL - 1 & 1 && (!signal || signal == SIGKILL);
}

void record_call(decoded_t call, long flags, long limit)
{
	require_system_call();
	require_user_memory();
	start_record(call, __is_visit ? RECORDED_IN_CALL : __point == FUNCTION_EXIT ? RECORDED_EXIT : RECORDED_ENTRY,
		     flags | (is_32_bit_call() ? SYSCALL_IS_32_BIT : 0), limit);
	call.head.number = current_call_number();
	call.head.row = row_of_number();
	call.head.words[FROM_STACK_POINTER - 1] = current_call_stack_pointer();
	call.head.words[FROM_RESULT - 1] = 0;
	record_call_arguments(call);
	if (__copy_plans[call.head.row].kind == PLAN_HAS_SUBCALLS)
		record_subcall(call);
	if (!__is_visit && __point == FUNCTION_EXIT) {
		long result = current_call_result();

		call.head.words[FROM_RESULT - 1] = result;
		if (result == 0 && __copy_plans[call.head.row].kind == PLAN_EXECUTES)
			record_new_program(call);
		if (result < 0 && is_being_killed())
			call.head.flags |= SYSCALL_IS_KILLED;
	}
	if (planned_steps(call))
		__call(copy_pieces(call));
	if (flags & SYSCALL_PATHS)
		__call(copy_paths(call));
}

/* Reading a string makes the checker bring its page into memory first; see lang/check/prefault.c. */
void want_string_arguments(void)
{
	if (__string_arguments & 1)
		string_bytes(__argument_word(1), 0);
	if (__string_arguments & 2)
		string_bytes(__argument_word(2), 0);
	if (__string_arguments & 4)
		string_bytes(__argument_word(3), 0);
	if (__string_arguments & 8)
		string_bytes(__argument_word(4), 0);
	if (__string_arguments & 16)
		string_bytes(__argument_word(5), 0);
}

decoded_t recorded_call(long flags = 0, long limit = 32)
{
	decoded_t call;

	want_string_arguments();
	record_call(call, flags, limit);
	if (!is_in_call())
		call.head.size = 0;
	return call;
}

decoded_t recorded_arguments(void)
{
	decoded_t call;

	want_string_arguments();
	record_call(call, SYSCALL_NO_RESULT, SHOWN_BYTES);
	return call;
}

/*
 * Records one value for decode(). A struct in kernel memory has the kernel's layout, even if the
 * process is 32-bit.
 */
decoded_t recorded_value(long row, long value, long count = 0)
{
	decoded_t call;

	require_user_memory();
	start_record(call, RECORDED_VALUE, value >= 0 && __task->mm && !is_64_bit() ? SYSCALL_IS_32_BIT : 0,
		     count > SHOWN_BYTES ? count : SHOWN_BYTES);
	call.head.row = row;
	call.head.words[0] = value;
	call.head.words[1] = count;
	if (planned_steps(call))
		__call(copy_pieces(call));
	return call;
}

void print_call_line(long flags = 0, long limit = 32)
{
	decoded_t call;

	if (!is_in_call())
		return;
	record_thread(call, __task, flags);
	call.head.thread_id = thread_id();
	record_call(call, flags, limit);
	__print_record(call);
}

/* The siginfo of a signal in a queue, or NULL. */
struct kernel_siginfo *queued_signal(struct sigpending *queue, int signal)
{
	struct list_head *link = queue->list.next;

	for (long left = 4096; left && link != &queue->list; left--) {
		struct sigqueue *entry = (struct sigqueue *)((long)link - offsetof(struct sigqueue, list));

		if (entry->info.si_signo == signal)
			return &entry->info;
		link = link->next;
	}
	return NULL;
}

/*
 * When a signal is fatal, the kernel gives each thread SIGKILL instead and leaves the real one in its queue.
 * The thread that it was sent to reports it, or the main thread if it was sent to the process.
 */
void print_signal_line(int signal, unsigned long info, long flags = 0, struct task_struct *receiver = 0)
{
	struct task_struct *thread = receiver ? receiver : __task;
	decoded_t call;

	if (signal == SIGKILL) {
		signal = thread->signal->group_exit_code & STATUS_SIGNAL;
		info = (long)queued_signal(&thread->pending, signal);
		if (!info && thread == thread->group_leader)
			info = (long)queued_signal(&thread->signal->shared_pending, signal);
		if (!info || signal == SIGKILL)
			return;
	}
	start_record(call, RECORDED_SIGNAL, flags, SHOWN_BYTES);
	record_thread(call, thread, flags);
	call.head.thread_id = thread_id_of(thread);
	call.head.words[0] = signal;
	call.head.words[1] = info;
	call.head.words[2] = process_id();
	call.head.words[3] = user_id();
	if ((long)info < 0)
		copy_piece(call, info, KERNEL_SIGINFO_BYTES);
	__print_record(call);
}

void print_exit_line(long flags = 0)
{
	decoded_t call;

	start_record(call, RECORDED_END, flags, 0);
	record_thread(call, __task, flags);
	call.head.thread_id = thread_id();
	call.head.words[FROM_RESULT - 1] = __task->exit_code;
	__print_record(call);
}
