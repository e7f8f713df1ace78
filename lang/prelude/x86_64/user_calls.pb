/* How calls, jumps and system calls look at a user probe on x86-64. See core/calls.pb and core/remaps.pb. */

/* A call pushes its return address. */
long pushed_by_call(long word_size) { return word_size; }

/*
 * The key of a call in the table of calls: the stack pointer at the callee's entry. No two active
 * calls share it.
 */
unsigned long slot_of_call(unsigned long position, unsigned long address) { return position; }
unsigned long slot_of_pending_call(unsigned long position) { return position; }

/*
 * At a return site: false if control is known to have come in another way than by a return. A catch block
 * may jump here, but its own calls will have overwritten the return address.
 */
int may_have_returned(unsigned long address, long word_size)
{
	return may_return_to(address << CHAIN_ADDRESS, user_word(__user_register(R_SP) - word_size, word_size));
}

/* Argument `n` of a system call, at the instruction before or after it. */
unsigned long raw_syscall_argument(long n, int is_after)
{
	return n == 4 ? __user_register(R_R10) : c_argument(n, 8);
}

/* Argument `n` at a call instruction, where no return address lies below the arguments on the stack yet. */
unsigned long outgoing_argument(long n) { return n == 7 ? user_word(__user_register(R_SP), 8) : c_argument(n, 8); }

/*
 * Evaluates a conditional jump's condition code against the flags. An odd code negates the even one before
 * it.
 */
int is_jump_taken(long condition)
{
	unsigned long flags = __user_register(R_RFL);
	long carry = flags & 1, parity = flags >> 2 & 1, zero = flags >> 6 & 1;
	long sign = flags >> 7 & 1, overflow = flags >> 11 & 1;
	long outcomes = overflow | carry << 1 | zero << 2 | (carry | zero) << 3 | sign << 4 |
			parity << 5 | (sign ^ overflow) << 6 | (sign ^ overflow | zero) << 7 |
			1 << CONDITION_ALWAYS / 2;

	return (outcomes >> (condition >> 1 & 15) ^ condition) & 1;
}

/*
 * A checksum of registers, never 0. It tells a jump back to a function's entry from a new call,
 * since a jump leaves these registers unchanged.
 */
unsigned long register_checksum(void)
{
	return __user_register(R_RAX) * 3 + __user_register(R_RCX) * 5 +
	       __user_register(R_RDX) * 7 + __user_register(R_RSI) * 11 +
	       __user_register(R_RDI) * 13 << 1 | 1;
}

enum { SEGMENT_64_BIT = 0x33, TRAP_FLAG = 1 << 8, HAS_SHADOW_STACK = 1, OPCODE_REPEAT_RETURN = 0xc3f3 };

/*
 * The uprobe that is firing, if this is the last BPF program of any tracer to run for this hit.
 * Otherwise NULL.
 */
struct uprobe *uprobe_if_last(void)
{
	/* This program was attached through a perf event, from which the uprobe cannot be found. */
	if (((struct bpf_trace_run_ctx *)__task->bpf_ctx)->bpf_cookie == __cookie)
		return NULL;

	struct bpf_uprobe *own = ((struct bpf_uprobe_multi_run_ctx *)__task->bpf_ctx)->uprobe;
	struct uprobe *probe = own->uprobe;

	/*
	 * The kernel puts later consumers at the front of the list, so the one at the back runs
	 * last.
	 */
	return probe->consumers.prev == &own->consumer.cons_node ? probe : NULL;
}

/*
 * Emulates a probed `ret`, so that the kernel need not single-step it. In a virtual machine that
 * step costs ten times as much as the breakpoint. Unusual cases are left to the kernel. Returns
 * whether it emulated the return.
 */
int return_without_step(void)
{
	if (event_of(__cookie) != USER_RETURN || (__user_register(R_CS) & 0xffff) != SEGMENT_64_BIT ||
	    __user_register(R_RFL) & TRAP_FLAG)
		return 0;
	if (__has_member(&__task->thread, "features"))
		if (__task->thread.features & HAS_SHADOW_STACK)
			return 0;

	struct uprobe *probe = uprobe_if_last();
	unsigned short code = probe ? *(unsigned short *)&probe->arch.insn : 0;

	if ((code & 0xff) != OPCODE_RETURN && code != OPCODE_REPEAT_RETURN)
		return 0;

	unsigned long address = pending_return_address(8);

	/* The kernel skips the instruction only if the program counter has changed. */
	if (!address || address >> 47 || address == __user_register(R_PC))
		return 0;
	__set_user_register(R_SP, __user_register(R_SP) + 8);
	__set_user_register(R_PC, address);
	return 1;
}
