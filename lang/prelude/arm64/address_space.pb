/*
 * An id for the address space. arm64's kernel has no permanent one, so this combines the process's
 * start time and its count of execs. A child that shares its parent's memory, as after vfork, uses
 * the parent's id.
 */
long address_space_id(void)
{
	struct task_struct *owner = __task->real_parent->mm == __task->mm ? __task->real_parent : __task;

	return __task->mm ? owner->group_leader->start_time ^ (owner->self_exec_id & 0x7ff) << 52 : 0;
}
