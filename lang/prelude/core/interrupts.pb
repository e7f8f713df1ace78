/* What kind of interrupt the processor is serving. */

/*
 * Masks for the kernel's preempt_count. The last two apply to its upper bits, which count hardware
 * interrupts.
 */
enum { SERVING_SOFTIRQ = 0x100, IN_HARDIRQ = 0xf, IN_NMI = 0x70 };

unsigned interrupt_level(void)
{
	int count = preempt_count();
	/*
	 * A kernel that has this variable keeps an extra count in preempt_count, which moves the
	 * upper bits.
	 */
	int upper = count >> (__per_cpu_offset("local_interrupt_disable_state") >= 0 ? 24 : 16);

	/* With PREEMPT_RT, each thread counts the software interrupts that it serves. */
	if (__has_member(__task, "softirq_disable_cnt"))
		count |= __task->softirq_disable_cnt;
	return upper & IN_NMI ? 3 : upper & IN_HARDIRQ ? 2 : count & SERVING_SOFTIRQ ? 1 : 0;
}
