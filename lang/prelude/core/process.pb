/* The current process. Ids are as vtrace's own pid namespace sees them, and 0 outside it. */

enum {
	PIDTYPE_PGID = 2,
	PIDTYPE_SID = 3,
	DEFAULT_PRIORITY = 120, /* the kernel's priority for a nice value of 0 */
	SIGNAL_COUNT = 64,
	ARGUMENT_BYTES = 79
};

long id_in_namespace(struct pid *pid)
{
	if (pid)
		for (long level = pid->level; level > 0; level--)
			if (pid->numbers[level].ns->ns.inum == __pid_namespace)
				return pid->numbers[level].nr;
	return 0;
}

/*
 * The id is read from the task_struct if possible, which on newer kernels is quicker than a helper
 * call.
 */
long process_id(void)
{
	long id;

	if (__pid_namespace)
		id = id_in_namespace(__task->group_leader->thread_pid);
	else if (__has_kernel_types)
		id = __task->tgid;
	else
		id = __steady_helper(BPF_FUNC_get_current_pid_tgid) >> 32;
	return id;
}

long thread_id(void)
{
	long id;

	if (__pid_namespace)
		id = id_in_namespace(__task->thread_pid);
	else if (__has_kernel_types)
		id = __task->pid;
	else
		id = (unsigned)__steady_helper(BPF_FUNC_get_current_pid_tgid);
	return id;
}

long parent_id(void)
{
	long id;

	if (__pid_namespace)
		id = id_in_namespace(__task->real_parent->group_leader->thread_pid);
	else
		id = __task->real_parent->tgid;
	return id;
}

unsigned user_id(void)
{
	unsigned id;

	if (__is_visit)
		id = __task->cred->uid.val;
	else
		id = __steady_helper(BPF_FUNC_get_current_uid_gid);
	return id;
}

unsigned group_id(void)
{
	unsigned id;

	if (__is_visit)
		id = __task->cred->gid.val;
	else
		id = __steady_helper(BPF_FUNC_get_current_uid_gid) >> 32;
	return id;
}

/* The current thread's CPU; or, if the thread is not running, the one that it last ran on. */
int current_cpu(void)
{
	int number;

	if (__is_visit)
		number = __task->thread_info.cpu;
	else
		number = __helper(BPF_FUNC_get_smp_processor_id);
	return number;
}

unsigned effective_user_id(void)
{
	return __task->cred->euid.val;
}

/* The main thread's name, even if the current thread has renamed itself. */
String process_name(void)
{
	return __task->group_leader->comm;
}

/* The untruncated name of the process's executable. It is empty for a kernel thread. */
String executable_name(void)
{
	struct file *program = __task->mm ? __task->mm->exe_file : NULL;

	return file_name(program);
}

long process_group_id(void) { return id_of(__task->signal->pids[PIDTYPE_PGID]); }

/* ProbeVue's __r3 to __r10. POWER passes arguments in those registers, and returns a result in r3. */

unsigned long register_3(void)
{
	unsigned long value;

	if (__has_status)
		value = system_call_result(__status);
	else if (get_location_point() == FUNCTION_EXIT)
		value = __status;
	else
		value = __argument_word(1);
	return value;
}

unsigned long register_4(void) { return __argument_word(2); }
unsigned long register_5(void) { return __argument_word(3); }
unsigned long register_6(void) { return __argument_word(4); }
unsigned long register_7(void) { return __argument_word(5); }
unsigned long register_8(void) { return __argument_word(6); }
unsigned long register_9(void) { return __argument_word(7); }
unsigned long register_10(void) { return __argument_word(8); }

/*
 * These give the members of __curthread, __curproc and __ublock. Only those that a script reads are
 * compiled.
 */

long real_user(void) { return user_id(); }
long effective_user(void) { return effective_user_id(); }
long saved_user(void) { return __task->cred->suid.val; }
long real_group(void) { return __task->cred->gid.val; }
long effective_group(void) { return __task->cred->egid.val; }

long thread_policy(void) { return __task->policy; }
long thread_priority(void) { return __task->prio; }
long thread_cpu(void) { return current_cpu(); }
long process_priority(void) { return __task->group_leader->prio; }
long process_nice(void) { return __task->group_leader->static_prio - DEFAULT_PRIORITY; }
long process_start_time(void) { return __task->group_leader->start_time; }
long thread_count(void) { return __task->signal->nr_threads; }

long blocked_signals(void) { return __task->blocked.sig[0]; }
long pending_signals(void) { return __task->signal->shared_pending.signal.sig[0]; }

long signals_handled_by(unsigned long least, unsigned long most)
{
	struct sighand_struct *handlers = __task->sighand;
	long signals = 0;

	for (long i = 0; handlers && i < SIGNAL_COUNT; i++) {
		unsigned long handler = (unsigned long)handlers->action[i].sa.sa_handler;

		if (handler >= least && handler <= most)
			signals |= 1L << i;
	}
	return signals;
}

long ignored_signals(void) { return signals_handled_by(SIG_IGN, SIG_IGN); }
long caught_signals(void) { return signals_handled_by(SIG_IGN + 1, -1); }

/* Sums a counter over the process. The kernel's total covers only ended threads, so add the live ones. */
long process_total(struct task_struct *thread, long of_ended, long offset_in_task)
{
	struct list_head *head = &thread->signal->thread_head;
	long total = of_ended;

	/*
	 * This is safe without a lock: a thread that is removed from the list meanwhile still links
	 * back to the head.
	 */
	for (struct list_head *node = head->next; node != head; node = node->next)
		total += *(long *)((long)node - offsetof(struct task_struct, thread_node) + offset_in_task);
	return total;
}

long major_faults(void)
{
	return process_total(__task, __task->signal->maj_flt, offsetof(struct task_struct, maj_flt));
}

long minor_faults(void)
{
	return process_total(__task, __task->signal->min_flt, offsetof(struct task_struct, min_flt));
}

long user_time_of(struct task_struct *thread)
{
	return process_total(thread, thread->signal->utime, offsetof(struct task_struct, utime));
}

long user_seconds(void) { return user_time_of(__task) / SECONDS; }

long system_time_of(struct task_struct *thread)
{
	return process_total(thread, thread->signal->stime, offsetof(struct task_struct, stime));
}

long system_seconds(void) { return system_time_of(__task) / SECONDS; }

/* Kernel threads have no address space, and nor has a process late in its exit. */

long image_pages(void) { return __task->mm ? __task->mm->total_vm : 0; }
long text_start(void) { return __task->mm ? __task->mm->start_code : 0; }
long text_size(void) { return __task->mm ? __task->mm->end_code - text_start() : 0; }
long data_start(void) { return __task->mm ? __task->mm->start_data : 0; }
long stack_start(void) { return __task->mm ? __task->mm->start_stack : 0; }
long is_64_bit(void) { return __task->mm && __task->mm->task_size >> 32; }

long data_size(void)
{
	if (!__task->mm)
		return 0;
	return __task->mm->end_data - __task->mm->start_data + __task->mm->brk -
	       __task->mm->start_brk;
}

long data_limit(void) { return __task->signal->rlim[RLIMIT_DATA].rlim_cur; }
long stack_limit(void) { return __task->signal->rlim[RLIMIT_STACK].rlim_cur; }

/* The process, thread and parent ids as ints, which is their type in D. */

int narrow_process_id(void) { return process_id(); }
int narrow_thread_id(void) { return thread_id(); }
int narrow_parent_id(void) { return parent_id(); }
String thread_name(void) { return __task->comm; }

/* Together, thread_address() and thread_birth() identify a thread among all others, past and future. */
unsigned long thread_address(void) { return (unsigned long)__task; }

/* A thread's start time is saved here, since exec replaces it with the main thread's. */
__thread unsigned long own_start_time;

unsigned long thread_birth(void)
{
	if (!own_start_time && __task != __task->group_leader)
		own_start_time = __task->start_time;
	return own_start_time ? own_start_time : __task->start_time;
}

/*
 * Identifies a thread for the indentation of -F. Its id cannot serve: ids are reused, and many
 * threads have 0.
 */
unsigned long flow_thread(void) { return thread_address() ^ thread_birth() << 8; }

long id_of(struct pid *number)
{
	return __pid_namespace ? id_in_namespace(number) : number ? number->numbers[0].nr : 0;
}

long group_of(struct task_struct *thread) { return id_of(thread->signal->pids[PIDTYPE_PGID]); }
long session_of(struct task_struct *thread) { return id_of(thread->signal->pids[PIDTYPE_SID]); }

int descends_from(int ancestor)
{
	for (struct task_struct *thread = __task; thread->pid; thread = thread->real_parent)
		if (process_id_of(thread) == ancestor)
			return 1;
	return 0;
}

/*
 * Whether the thread's arguments can be read from the current address space: it shares that space,
 * or was just forked from it.
 */
int has_arguments_here(struct task_struct *thread)
{
	return thread->mm && __task->mm && thread->mm->arg_start == __task->mm->arg_start &&
	       (thread->mm == __task->mm || thread->real_parent->tgid == __task->tgid);
}

/* The start of the thread's command line, or its name if that cannot be read. */
String command_line_of(struct task_struct *thread, long most)
{
	String text[most];
	long size = has_arguments_here(thread) ? thread->mm->arg_end - thread->mm->arg_start - 1 : 0;

	__traced(text);
	if (size > most)
		size = most;
	if (size <= 0 || __read_user_bytes(text, size, thread->mm->arg_start) < 0)
		return thread->comm;
	for (long at = 0; at < size; at++)
		if (!text[at])
			text[at] = ' ';
	text[size] = 0;
	return text;
}

String arguments_of(struct task_struct *thread) { return command_line_of(thread, ARGUMENT_BYTES); }
String command_line(void) { return command_line_of(__task, __string_limit); }

int is_narrow(struct task_struct *thread) { return thread->mm && !(thread->mm->task_size >> 32); }
int is_32_bit_process(void) { return is_narrow(__task); }

/* argc is the first word of the initial stack. */
int argument_count_of(struct task_struct *thread)
{
	return has_arguments_here(thread) ? *(int *)thread->mm->start_stack : 0;
}

void raise_signal(int signal)
{
	__require(!__is_visit, "an iterator such as eachthread cannot send a signal; use system() and kill");
	if (signal <= 0 || signal > SIGNAL_COUNT || (long)__helper(BPF_FUNC_send_signal, signal) < 0)
		__fault(FAULT_OPERAND, signal);
}

void stop_process(void) { raise_signal(SIGSTOP); }
