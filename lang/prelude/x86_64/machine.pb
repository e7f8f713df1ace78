/* What the rest of the prelude needs to know about x86-64. runtime/arch/x86_64/machine.c names the registers. */

enum { SEGMENT_32_BIT = 0x23 };

/* The low two bits of the code segment are the privilege level. */
int is_in_kernel_mode(void) { return (__privilege & 3) == 0; }

/* The base of the current thread's thread-local storage. */
unsigned long thread_pointer(void) { return __task->thread.fsbase; }

/* Where Go keeps the address of a thread's current goroutine. */
unsigned long goroutine_slot(void) { return thread_pointer() - 8; }

/* Where a function will return to, at its entry, a tail call or a return. 0 if it cannot be read. */
unsigned long pending_return_address(long word_size) { return user_word(__user_register(R_SP), word_size); }

/* Integer argument `n`, a constant from 1 to 6, at the entry of a C function. */
unsigned long c_argument(long n, long word_size)
{
	if (word_size == 4)
		return user_word(__user_register(R_SP) + 4 * n, 4);
	return __user_register(n == 1 ? REGISTER_ARGUMENT_1 : n == 2 ? REGISTER_ARGUMENT_2 :
			       n == 3 ? REGISTER_ARGUMENT_3 : n == 4 ? REGISTER_ARGUMENT_4 :
			       n == 5 ? REGISTER_ARGUMENT_5 : REGISTER_ARGUMENT_6);
}

/* Whether the bytes before a user address read as a call: direct, or through a register or memory. */
int follows_call(unsigned long address)
{
	unsigned long code = user_word(address - 8, 8);
	int is_indirect = 0;

	/* An indirect call is 0xff, then a byte whose middle three bits are 2, and up to five more. */
	is_indirect |= (code >> 48 & 0x38ff) == 0x10ff || (code >> 40 & 0x38ff) == 0x10ff;
	is_indirect |= (code >> 32 & 0x38ff) == 0x10ff || (code >> 16 & 0x38ff) == 0x10ff;
	is_indirect |= (code >> 8 & 0x38ff) == 0x10ff;
	return is_indirect || (code >> 24 & 0xff) == 0xe8;
}

/* In thread_info.status: the thread is in a 32-bit system call. */

enum { TS_COMPAT = 2 };

int is_in_32_bit_call(struct task_struct *thread) { return thread->thread_info.status & TS_COMPAT; }

/* The number of the thread's system call; negative if it entered the kernel in another way. */
int saved_call_number(struct task_struct *thread) { return saved_register(thread, R_ORIG_RAX); }

/* The kernel keeps -ENOSYS in the result's register until the call has finished. */
int has_call_finished(struct task_struct *thread) { return saved_register(thread, R_RAX) != -ENOSYS; }

unsigned long saved_call_argument(struct task_struct *thread, int n)
{
	int is_narrow = is_in_32_bit_call(thread);
	long narrow = n == 1 ? R_EBX : n == 2 ? R_ECX : n == 3 ? R_EDX : n == 4 ? R_ESI : n == 5 ? R_EDI : R_EBP;
	long wide = n == 1 ? R_RDI : n == 2 ? R_RSI : n == 3 ? R_RDX : n == 4 ? R_R10 : n == 5 ? R_R8 : R_R9;
	unsigned long value = saved_register(thread, is_narrow ? narrow : wide);

	return is_narrow ? (unsigned)value : value;
}

String floating_point_unit(void) { return "i387 compatible"; }
