/* How calls, jumps and system calls look at a user probe on arm64. See core/calls.pb and core/remaps.pb. */

/* A call leaves its return address in the link register. */
long pushed_by_call(long word_size) { return 0; }

/*
 * The key of a call in the table of calls. It is the stack pointer at the callee's entry, but a
 * caller without a frame has the same one, as when a Go function asks for more stack. So the low
 * bits of the return address go in the key's unused high bits.
 */
unsigned long slot_of_call(unsigned long position, unsigned long address) { return position ^ address << 46; }
unsigned long slot_of_pending_call(unsigned long position) { return slot_of_call(position, __user_register(R_LR)); }

/*
 * At a return site: false if control is known to have come in another way than by a return, as from a catch
 * block. A return leaves its address in a register, nearly always the link register.
 */
int may_have_returned(unsigned long address, long word_size)
{
	if (pending_return_address(word_size) == address)
		return 1;
	for (long number = R_X0; number < R_LR; number++)
		if (probed_register(number) == address)
			return 1;
	return 0;
}

/* A general register whose number is known only when the probe fires. */
unsigned long probed_register(long number) { return saved_register(__task, number); }

/* Argument `n` of a system call, at the instruction before or after it. The result replaces the first. */
unsigned long raw_syscall_argument(long n, int is_after)
{
	return n == 1 && is_after ? probed_register(R_ORIG_X0) : c_argument(n, 8);
}

/* Argument `n` at a call instruction. */
unsigned long outgoing_argument(long n) { return c_argument(n, 8); }

/* Evaluates a branch's condition; see lang/abi/user_event.h. */
int is_jump_taken(long condition)
{
	long tested = condition >> CONDITION_REGISTER & 31;
	long test = condition >> 1 & 63;

	if (tested) {
		unsigned long bits = probed_register(tested - 1) << 63 - test;

		return !(condition & CONDITION_OF_ALL_BITS ? bits : bits >> 63) ^ condition & 1;
	}

	unsigned long flags = __user_register(R_PS);
	long negative = flags >> 31 & 1, zero = flags >> 30 & 1, carry = flags >> 29 & 1, overflow = flags >> 28 & 1;
	long outcomes = zero | carry << 1 | negative << 2 | overflow << 3 | (carry & ~zero) << 4 |
			(negative ^ overflow ^ 1) << 5 | ((negative ^ overflow | zero) ^ 1) << 6 |
			1 << CONDITION_ALWAYS / 2;

	return (outcomes >> test ^ condition) & 1;
}

/*
 * A checksum of registers, never 0. It tells a jump back to a function's entry from a new call,
 * since a jump leaves these registers unchanged.
 */
unsigned long register_checksum(void)
{
	return __user_register(R_X0) * 3 + __user_register(R_X1) * 5 + __user_register(R_X2) * 7 +
	       __user_register(R_X3) * 11 + __user_register(R_X4) * 13 << 1 | 1;
}

/* Nothing to do: arm64's kernel emulates a probed return, and does not single-step it. */
int return_without_step(void) { return 0; }
