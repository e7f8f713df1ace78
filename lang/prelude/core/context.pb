/* Plain facts about the current firing, with bpftrace's meanings. */

long initial_process_id(void) { return __task->tgid; }
long initial_thread_id(void) { return __task->pid; }
long possible_cpus(void) { return __cpu_count; }
long numa_node(void) { return __helper(BPF_FUNC_get_numa_node_id); }
long cgroup_id(void) { return __helper(BPF_FUNC_get_current_cgroup_id); }
long jiffy_count(void) { return __helper(BPF_FUNC_jiffies64); }
long time_since_boot(void) { return __helper(BPF_FUNC_ktime_get_boot_ns); }
long atomic_time(void) { return __helper(BPF_FUNC_ktime_get_tai_ns); }
unsigned random_bits(void) { return __helper(BPF_FUNC_get_prandom_u32); }
struct task_struct *current_thread(void) { return __task; }
int is_in_user_mode(void) { return !__in_kernel_hook || !is_in_kernel_mode(); }

/* BEGIN runs before the start time is set, so its first call starts the count instead. */
long elapsed_origin;

long time_since_start(void)
{
	if (!elapsed_origin)
		elapsed_origin = __start_time ? __start_time : monotonic_time();
	return monotonic_time() - elapsed_origin;
}

/*
 * Converts a time to nanoseconds since 1970, unless it already is. A time below 10^18 ns (31 years)
 * must be one since boot.
 */
long as_wall_time(unsigned long time) { return time < 1000000000000000000 ? __boot_time + time : time; }

int parent_thread_id(struct task_struct *thread) { return thread_id_of(thread->real_parent); }
int leader_thread_id(struct task_struct *thread) { return thread_id_of(thread->group_leader); }
String parent_name(struct task_struct *thread) { return thread->real_parent->comm; }
String leader_name(struct task_struct *thread) { return thread->group_leader->comm; }

String name_of_thread(int id)
{
	struct task_struct *thread = id > 0 ? first_thread_after(id - 1) : NULL;
	String name[63] = "N/A";

	if (thread && thread_id_of(thread) == id)
		name = thread->comm;
	return name;
}

/* These return 0 or -errno. */
int signal_process(unsigned signal) { return __helper(BPF_FUNC_send_signal, signal); }
int signal_own_thread(unsigned signal) { return __helper(BPF_FUNC_send_signal_thread, signal); }

/*
 * The address of the current CPU's copy of a per-CPU variable. The run queue is a per-CPU variable
 * too, so its address reveals where this CPU's copies are.
 */
unsigned long own_per_cpu_address(long offset)
{
	__require(__per_cpu_offset("runqueues") >= 0, "the kernel's BTF leaves out its per-CPU variables");
	return (long)__task->se.cfs_rq->rq - __per_cpu_offset("runqueues") + offset;
}

/* `areas` is the kernel's __per_cpu_offset. The result is 0 if there is no such CPU. */
unsigned long per_cpu_address(long offset, unsigned long *areas, unsigned long cpu)
{
	return cpu < __cpu_count ? own_per_cpu_address(offset) - areas[current_cpu()] + areas[cpu] : 0;
}

unsigned long cookie_of_socket(struct sock *socket) { return socket->__sk_common.skc_cookie.counter; }

/*
 * Only the runtime knows the frames' names, so the program returns to the event loop and resumes
 * with the answer.
 */
int frames_match(stktrace_t stack, String pattern)
{
	__require(!__in_kernel_hook, "stack_matches() works only in BEGIN, END and timers; keep the stack until then");
	__match_stack(stack, pattern);
	return __has_matched;
}
