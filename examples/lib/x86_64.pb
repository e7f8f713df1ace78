/* What the tools need to know about x86-64. They import processor.pb. */

/* The width of the addresses that a process gets, unless it asks for higher ones. */
enum { USER_ADDRESS_BITS = 47 };

/* Bits that describe the access which caused a page fault. They are those of its error code. */
enum { ON_WRITE = 0x2, IN_USER_MODE = 0x4, ON_FETCH = 0x10 };

int access_of_fault(long error_code) { return error_code; }

/*
 * The kind of access that caused the thread's latest signal from a fault; -1 if that was not a page
 * fault.
 */
int access_of_signalled_fault(void)
{
	enum { PAGE_FAULT_TRAP = 14 };

	return curthread->thread.trap_nr == PAGE_FAULT_TRAP ? curthread->thread.error_code : -1;
}

/* At a system call's exit: the kernel's result, with a negative code for an error. */
long raw_call_result(void) { return uregs[R_R0]; }

/* At a function's exit: the stack pointer that its entry saw. The return address has been popped since. */
unsigned long stack_pointer_at_entry(void) { return uregs[R_SP] - (__ublock->is64u ? 8 : 4); }

/* At a function's entry: the low half of its return address. */
unsigned mark_of_call(void) { return *(unsigned *)uregs[R_SP]; }

/* At a function's entry: whether an outer call, with this stack pointer and mark, is still under way. */
int is_inside_call(unsigned long stack_pointer, unsigned mark)
{
	return uregs[R_SP] < stack_pointer && *(unsigned *)stack_pointer == mark;
}

/* A return address that is not on the stack; there is none here. */
unsigned long link_register(void) { return 0; }

/* Whether the thread made its current system call through the C library's syscall(). */
int is_through_wrapper(void)
{
	uint64_t *code = (uint64_t *)(uregs[R_PC] - 8);

	return can_read(code) && *code >> 8 == 0x050f08244c8b4c; /* mov 8(%rsp),%r9; syscall */
}

/* Whether the code before this return address is `for (;;) wait(&(int){ 0 })`. */
int is_endless_wait(unsigned char *next)
{
	enum { JUMP = 0xeb, STORE = 0xc7, NEAR = 1 << 20 };

	if ((unsigned long)next - uregs[R_PC] + NEAR > 2 * NEAR || !can_read(next) || !can_read(next + 1) ||
	    next[0] != JUMP || !can_read(next - 128))
		return 0;
	for (unsigned char *at = next + 2 + (signed char)next[1]; at < next - 8; at++)
		if (at[0] == STORE && (at[1] == 0x44 ? !*(unsigned *)(at + 4) : at[1] == 0x45 && !*(unsigned *)(at + 3)))
			return 1;
	return 0;
}
