/* The state of the processor that is not among a thread's saved registers. */

int preempt_count(void) { return __task->thread_info.preempt.count; }

/* Every register of uregs[] is in struct pt_regs. */
unsigned long thread_register(int number) { return 0; }

enum { BL_OPCODE = 0x25 };

/* What the kernel's instruction before this return address calls; 0 unless it is a direct call. */
unsigned long direct_call_target(unsigned long caller)
{
	unsigned instruction = *(unsigned *)(caller - 4);

	return instruction >> 26 == BL_OPCODE ? caller - 4 + ((int)(instruction << 6) >> 4) : 0;
}
