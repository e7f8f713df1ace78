/*
 * The target, and under --follow its descendants. The target is one process or a group
 * (lang/selection.h). lang/check/selection.c turns a group into constant hash sets, in which a key
 * is in slot KEY % SIZE.
 */

int has_chosen_id(struct task_struct *leader)
{
	unsigned long id = process_id_of(leader);

	return __id_set[id % (sizeof(__id_set) / sizeof(long))] == id && is_older_than_trace(leader);
}

/*
 * A process that started after the trace is not the one that was chosen, even if it has the same
 * id.
 */
int is_older_than_trace(struct task_struct *leader)
{
	return !__start_time || leader->start_time <= __start_time;
}

/* The kernel pads a name with zeros, so its two words can be hashed whole. */
unsigned long name_key(struct task_struct *leader)
{
	unsigned long *words = (unsigned long *)&leader->comm;

	return words[0] + words[1] * 0x1e3779b97f4a7c15ULL;
}

int has_chosen_short_name(struct task_struct *leader)
{
	unsigned long key = name_key(leader);

	return __name_set[key % (sizeof(__name_set) / sizeof(long))] == key;
}

/*
 * A namesake is a process whose name matches in the 15 characters that the kernel keeps.
 * `long_names` says whether the full name matches too, for processes that called exec or were
 * forked during the trace.
 */
enum { NAME_MATCHES = 1, NAME_DIFFERS };

int is_namesake(struct task_struct *leader)
{
	int stores = 0;

	if (stores)
		long_names[0L] = 0; /* declares the array, and is then optimised away */

	unsigned long id = process_id_of(leader);
	int verdict = long_names[(long)leader->signal];

	if (verdict)
		return verdict == NAME_DIFFERS;
	return __namesake_set[id % (sizeof(__namesake_set) / sizeof(long))] == id && is_older_than_trace(leader);
}

int has_chosen_name(struct task_struct *leader)
{
	if (!has_chosen_short_name(leader))
		return 0;
	if (__has_long_name)
		return !is_namesake(leader);
	return 1;
}

int is_in_chosen_cgroup(struct task_struct *thread)
{
	int stores = 0;

	if (stores)
		remade_cgroups[0UL] = 0; /* declares the array, and is then optimised away */
	/*
	 * `self` is the first member of a struct cgroup, so a pointer to it is also a pointer to
	 * the cgroup.
	 */
	for (struct cgroup *group = thread->cgroups->dfl_cgrp; group; group = (struct cgroup *)group->self.parent) {
		unsigned long id = group->kn->id;

		if (__cgroup_set[id % (sizeof(__cgroup_set) / sizeof(long))] == id ||
		    has_remade_cgroup && remade_cgroups[id])
			return 1;
	}
	return 0;
}

/* Whether the thread is in the target itself. A group never includes vtrace, or the idle tasks. */
int is_chosen(struct task_struct *thread)
{
	int is_in = 1;

	if (!__is_group) {
		is_in = process_id_of(thread) == __target;
	} else if (__id_count) {
		is_in = has_chosen_id(thread->group_leader);
	} else {
		if (__name_count)
			is_in = has_chosen_name(thread->group_leader);
		if (__cgroup_count)
			is_in = is_in && is_in_chosen_cgroup(thread);
		is_in = is_in && thread->pid && process_id_of(thread) != __trcid;
	}
	return is_in;
}

/*
 * Whether the thread is in the target or a descendant. `followed` is keyed by signal_struct, which outlasts a
 * process's id and any change of leader. Processes older than the trace are found through their ancestors.
 */
int is_followed(struct task_struct *thread)
{
	for (struct task_struct *elder = thread; elder->pid; elder = elder->real_parent) {
		if (is_chosen(elder))
			return followed[(long)thread->signal] = 1;
		if (followed[(long)elder->signal])
			return 1;
	}
	return 0;
}

enum { FORKED_WITHOUT_EXEC = 0x40 };

/* Whether this is a command that has not yet called exec, and so still runs vtrace's code and libraries. */
int is_launching(void)
{
	return __in_user_code && __task->group_leader->flags & FORKED_WITHOUT_EXEC && parent_id() == __trcid;
}

/*
 * A filter that leaves out the command that vtrace started, while it is waiting for tracing to
 * begin.
 */
int is_not_command(void) { return process_id() != __target; }

/*
 * Records whether the target or only a descendant had this event, so that vtrace can suggest
 * --follow if only descendants had any. It looks three generations up, which needs no loop, and
 * stops looking once the answer is known. A `thread` of 0 is the current one.
 */
void note_activity(struct task_struct *thread, int is_in)
{
	if (is_in) {
		if (!(__activity & ACTIVITY_IN_TARGET))
			__note_activity(ACTIVITY_IN_TARGET);
	} else if (!__is_visit && !__activity) {
		int is_child;

		if (!__is_group && !__pid_namespace && __is_constant(thread))
			is_child = has_target_as_ancestor();
		else
			is_child = has_chosen_ancestor(thread ? thread : __task);
		if (is_child)
			__note_activity(ACTIVITY_IN_CHILD);
	}
}

int has_chosen_ancestor(struct task_struct *thread)
{
	struct task_struct *parent = thread->real_parent;

	return process_id_of(thread) != __trcid &&
	       (is_chosen_parent(parent) || is_chosen_parent(parent = parent->real_parent) ||
		is_chosen_parent(parent->real_parent));
}

/*
 * A quicker test of ancestry, for the current thread and a target of one process. Reading members
 * of __task takes no helper call.
 */
int has_target_as_ancestor(void)
{
	return __task->tgid != __trcid &&
	       (__task->real_parent->tgid == __target || __task->real_parent->real_parent->tgid == __target ||
		__task->real_parent->real_parent->real_parent->tgid == __target);
}

/* A quicker is_chosen(), for ids and names. */
int is_chosen_parent(struct task_struct *thread)
{
	int is_in;

	if (!__is_group)
		is_in = process_id_of(thread) == __target;
	else if (__id_count)
		is_in = has_chosen_id(thread);
	else
		is_in = has_chosen_short_name(thread->group_leader);
	return is_in;
}

int is_in_target(struct task_struct *thread = 0)
{
	int is_in;

	__heeds_follow();
	if (!__target && !__is_group) {
		is_in = 1;
	} else if (__follows) {
		is_in = is_followed(thread ? thread : __task) && !is_launching();
	} else {
		if (!__is_group && __is_constant(thread))
			is_in = process_id() == __target;
		else
			is_in = is_chosen(thread ? thread : __task);
		/* Skip this for a cgroup target, which already includes its members' children. */
		if (__has_kernel_types && (__in_kernel_hook || __is_visit) && !__cgroup_count)
			note_activity(thread, is_in);
	}
	return is_in;
}

/* Mark a child before it first runs, so that it stays followed after its parent exits. */
@@tracepoint:*:sched_process_fork
when (__arg2->signal != __arg1->signal)
{
	if (is_followed(__arg1))
		followed[(long)__arg2->signal] = 1;
	else
		delete(followed, (long)__arg2->signal);
}

/* A process's main thread is freed last, so its entry in `followed` can go then. */
@@tracepoint:*:sched_process_free
when (__arg1->group_leader == __arg1 && followed[(long)__arg1->signal])
{
	followed[(long)__arg1->signal] = 0;
	delete(followed, (long)__arg1->signal);
}

/*
 * Whether the target includes this process name, either `whole` or as the kernel truncates it
 * (`cut`).
 */
int is_chosen_name(String whole, String cut)
{
	for (long i = 0; i < __name_count; i++) {
		String name[NAME_MAX] = __whole_names[i];

		if (name == whole || name == cut)
			return 1;
	}
	return 0;
}

@@tracepoint:*:sched_process_exec
{
	delete(long_names, (long)__task->signal);
	if (has_chosen_short_name(__task)) {
		String cut[TASK_NAME_LENGTH] = process_name();
		String whole[NAME_MAX] = base_name(kernel_string((long)__arg3->filename, STRING_MAX));

		/* A program that is run through a descriptor takes its name from the file. */
		if (!is_cut_from(cut, whole))
			whole = executable_name();
		long_names[(long)__task->signal] = is_chosen_name(whole, cut) ? NAME_MATCHES : NAME_DIFFERS;
	}
}

@@tracepoint:*:sched_process_fork
when (__arg2->signal != __arg1->signal)
{
	if (has_chosen_short_name(__arg1->group_leader))
		long_names[(long)__arg2->signal] = is_namesake(__arg1->group_leader) ? NAME_DIFFERS : NAME_MATCHES;
	else
		delete(long_names, (long)__arg2->signal);
}

@@tracepoint:*:sched_process_free
when (__arg1->group_leader == __arg1 && long_names[(long)__arg1->signal])
{
	long_names[(long)__arg1->signal] = 0;
	delete(long_names, (long)__arg1->signal);
}

/* A service that restarts gets a new cgroup, with the old name and a new id. */
int has_remade_cgroup;

@@tracepoint:*:cgroup_mkdir
{
	String name[NAME_MAX] = kernel_string((long)__arg1->kn->name, NAME_MAX);
	unsigned long parent = ((struct cgroup *)__arg1->self.parent)->kn->id;

	for (long i = 0; i < __cgroup_count && !__arg1->root->hierarchy_id; i++) {
		String chosen[NAME_MAX] = __cgroup_names[i];

		if (__cgroup_parents[i] == parent && chosen == name)
			has_remade_cgroup = remade_cgroups[__arg1->kn->id] = 1;
	}
}
