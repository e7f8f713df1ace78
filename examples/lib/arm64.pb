/* What the tools need to know about arm64. They import processor.pb. */

/* The width of the addresses that a process gets, unless it asks for higher ones. */
enum { USER_ADDRESS_BITS = 48 };

/* Bits that describe the access which caused a page fault. */
enum { ON_WRITE = 0x2, IN_USER_MODE = 0x4, ON_FETCH = 0x10 };

/* A fault's error code is its syndrome, from the register ESR. Gives -1 if that is not a page fault's. */
int access_of_fault(long error_code)
{
	enum { INSTRUCTION_ABORT = 0x20, DATA_ABORT = 0x24, FROM_KERNEL_MODE = 1, WRITES = 0x40, CLEANS_CACHE = 0x100 };

	int class = error_code >> 26 & 0x3f;
	int mode = class & FROM_KERNEL_MODE ? 0 : IN_USER_MODE;

	if ((class & ~FROM_KERNEL_MODE) == INSTRUCTION_ABORT)
		return mode | ON_FETCH;
	if ((class & ~FROM_KERNEL_MODE) != DATA_ABORT)
		return -1;
	return mode | ((error_code & (WRITES | CLEANS_CACHE)) == WRITES ? ON_WRITE : 0);
}

/*
 * The kind of access that caused the thread's latest signal from a fault; -1 if that was not a page
 * fault.
 */
int access_of_signalled_fault(void) { return access_of_fault(curthread->thread.fault_code); }

/* At a system call's exit: the kernel's result, with a negative code for an error. */
long raw_call_result(void) { return __ublock->is64u ? (long)uregs[R_R0] : (int)uregs[R_R0]; }

/* At a function's exit: the stack pointer that its entry saw. */
unsigned long stack_pointer_at_entry(void) { return uregs[R_SP]; }

/* At a function's entry: the low half of its return address, which pointer authentication leaves alone. */
unsigned mark_of_call(void) { return uregs[R_LR]; }

/*
 * At a function's entry: whether an outer call, with this stack pointer and mark, is still under way. Its
 * frame record is then the last one below that stack pointer.
 */
int is_inside_call(unsigned long stack_pointer, unsigned mark)
{
	unsigned long *record = (unsigned long *)uregs[R_FP];
	unsigned found = 0;

	for (int left = 64; left && (unsigned long)record < stack_pointer && can_read(record); left--) {
		found = record[1];
		record = (unsigned long *)record[0];
	}
	return uregs[R_SP] < stack_pointer && found == mark;
}

/* The return address of a function that has called no other. */
unsigned long link_register(void) { return uregs[R_LR]; }

/* Whether the thread made its current system call through the C library's syscall(). */
int is_through_wrapper(void)
{
	unsigned *code = (unsigned *)(uregs[R_PC] - 8);

	if (!can_read(code) || !can_read(code + 1))
		return 0;
	if (__ublock->is64u)
		return code[0] == 0xaa0703e6 && code[1] == 0xd4000001; /* mov x6, x7; svc 0 */
	/* ldm ip, {r3-r6}; svc 0, in Thumb and in ARM */
	return (code[0] >> 16 == 0xe89c && code[1] == 0xdf000078) || (code[0] == 0xe89c0078 && code[1] == 0xef000000);
}

/* Whether the code before this return address is `for (;;) wait(&(int){ 0 })`. */
int is_endless_wait(unsigned char *return_address)
{
	enum { NEAR = 1 << 20, LONGEST_LOOP = 32 };

	/* The shifts drop the signature of pointer authentication. */
	unsigned *next = (unsigned *)((unsigned long)return_address << 16 >> 16);

	if ((unsigned long)next - uregs[R_PC] + NEAR > 2 * NEAR || (long)next % 4 || !can_read(next) ||
	    !can_read(next - LONGEST_LOOP))
		return 0;

	unsigned length = 0x18000000 - *next; /* if it is a branch backward, the instructions that it goes back */

	for (unsigned i = 1; length <= LONGEST_LOOP && i <= length; i++)
		if ((*(next - i) & 0xffc0001f) == 0xb900001f) /* str wzr, [...] */
			return 1;
	return 0;
}
