/* The state of the processor that is not among a thread's saved registers. */

/* From Linux 6.2 to 6.14, the count follows a pointer in the struct pcpu_hot. */
int preempt_count(void)
{
	/*
	 * The run queue is a per-CPU variable too, so its address reveals where this CPU's
	 * variables are.
	 */
	long area = (long)__task->se.cfs_rq->rq - __per_cpu_offset("runqueues");

	__require(__per_cpu_offset("runqueues") >= 0 &&
		  (__per_cpu_offset("pcpu_hot") >= 0 || __per_cpu_offset("__preempt_count") >= 0),
		  "telling an interrupt from a thread needs the kernel's per-CPU variables, which its BTF leaves out; "
		  "/proc/kallsyms shows them only with CAP_SYSLOG and CONFIG_KALLSYMS_ALL");
	if (__per_cpu_offset("pcpu_hot") >= 0)
		return *(int *)(area + __per_cpu_offset("pcpu_hot") + sizeof(void *));
	return *(int *)(area + __per_cpu_offset("__preempt_count"));
}

/*
 * A register of uregs[] that is not in struct pt_regs. The kernel saves the segment registers only
 * when it switches threads.
 */
unsigned long thread_register(int number)
{
	struct thread_struct *saved = &__task->thread;

	return number == R_DS ? saved->ds : number == R_ES ? saved->es :
	       number == R_FS ? saved->fsindex : number == R_GS ? saved->gsindex :
	       number == R_TRAPNO ? saved->trap_nr : saved->error_code;
}

enum { CALL_OPCODE = 0xe8 };

/* What the kernel's instruction before this return address calls; 0 unless it is a direct call. */
unsigned long direct_call_target(unsigned long caller)
{
	return *(unsigned char *)(caller - 5) == CALL_OPCODE ? caller + *(int *)(caller - 4) : 0;
}
