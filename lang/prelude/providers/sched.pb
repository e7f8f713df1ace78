/* When D's sched probes fire. __family_text is the probe's name. The arguments are in provider_sched.d. */

/* Idle threads do not fire the probes that would show them as waiting. */
int sleep_fires(void) { return blockthread_fires(); }
int preempt_fires(void) { return preempted_fires(); }
int requeue_fires(void) { return preempted_fires(); }
int dequeue_fires(void) { return __arg3->pid; }
int resume_fires(void) { return __arg1; }
int remain_fires(void) { return !__arg1; }

/*
 * __family_number is 0 if the probe is on the kernel's tick function. If the probe is on every
 * timer, __family_number is the address of the tick timer's callback.
 */
int clocktick_fires(void)
{
	int is_tick = 1;

	if (__family_number)
		is_tick = (long)__arg1->function == __family_number;
	return is_tick && __task->pid;
}

/* The tracepoint's arguments are (thread, its CPU); the function's is the CPU's run queue. */
int surrender_fires(void) { return __arg1->pid && __arg2 != current_cpu(); }
int resched_fires(void) { return __arg1->curr->pid && __arg1->cpu != current_cpu(); }

/* Priority changes. A lower number runs first, and those below FIRST_SHARING_PRIORITY are real-time. */
enum { FIRST_SHARING_PRIORITY = 100, LEAST_NICE = -20, MOST_NICE = 19 };

/* The arguments are (thread, the waiter that lends it a priority or NULL). */
int inherited_priority(void)
{
	return __arg2 && __arg2->prio < __arg1->normal_prio ? __arg2->prio : __arg1->normal_prio;
}

int inherit_fires(void) { return inherited_priority() != __arg1->prio; }

/* The arguments are (thread, nice value). */
int reniced_priority(void) { return DEFAULT_PRIORITY + __arg2; }

int renice_fires(void)
{
	return __arg2 >= LEAST_NICE && __arg2 <= MOST_NICE && __arg1->prio >= FIRST_SHARING_PRIORITY &&
	       __arg1->prio != reniced_priority();
}

/* The thread that the current system call names, and its priority before the call. */
__thread struct task_struct *reprioritised;
__thread int priority_before;

struct task_struct *thread_or_self(int tid) { return tid ? thread_with_own_id(tid) : __task; }

@@syscall:*:sched_setscheduler:entry, @@syscall:*:sched_setparam:entry, @@syscall:*:sched_setattr:entry
{
	reprioritised = thread_or_self(__arg1);
	priority_before = reprioritised ? reprioritised->prio : 0;
}

/* A first argument of 0 is PRIO_PROCESS. */
@@syscall:*:setpriority:entry
{
	reprioritised = __arg1 == 0 ? thread_or_self(__arg2) : NULL;
	priority_before = reprioritised ? reprioritised->prio : 0;
}

struct task_struct *reprioritised_thread(void) { return reprioritised; }

/* __family_number is 1 for setpriority(). For a group or a user, it may change some threads and still fail. */
int reprioritise_fires(void)
{
	if (__family_number)
		__lose_events((__arg1 == 1 || __arg1 == 2) && __status != -ESRCH);
	return !has_failed() && reprioritised && reprioritised->prio != priority_before;
}

/* D's change-pri shows the priority before the change, even where it fires afterwards. */
int shown_priority(struct task_struct *thread)
{
	int priority = thread->prio;

	if (__family_text == "change-pri" && __has_status)
		priority = thread == reprioritised ? priority_before : priority;
	return priority;
}

/* Whether the probe is at a context switch away from this thread, while it is still runnable. */
int is_being_preempted(struct task_struct *thread)
{
	int is_preempted = 0;

	if (__family_text == "off-cpu" || __family_text == "preempt" || __family_text == "inv_swtch" ||
	    __family_text == "pswitch")
		is_preempted = thread == __arg2 && stays_runnable();
	return is_preempted;
}
