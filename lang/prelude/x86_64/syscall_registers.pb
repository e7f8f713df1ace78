/* The registers of the current system call, for lang/prelude/core/decoding.pb. */

/* As in struct syscall_arch. */
enum { FIRST_PRIVATE_NUMBER = 0, CHILD_SKIPS_EXIT = 0 };

unsigned long current_call_stack_pointer(void) { return __user_register(R_SP); }

int current_call_number(void) { return __user_register(R_ORIG_RAX); }

/* Unlike is_in_32_bit_call(), this reads the task directly, which takes no helper call. */
int is_32_bit_call(void) { return __task->thread_info.status & TS_COMPAT; }

/* A 32-bit socketcall has its sub-call in the first argument. */
unsigned current_subcall(void) { return __user_register(R_EBX); }

long current_call_result(void)
{
	return is_32_bit_call() ? (int)__user_register(R_EAX) : (long)__user_register(R_RAX);
}

void record_call_arguments(decoded_t call)
{
	if (call.head.flags & SYSCALL_IS_32_BIT) {
		call.head.words[0] = (unsigned)__user_register(R_EBX);
		call.head.words[1] = (unsigned)__user_register(R_ECX);
		call.head.words[2] = (unsigned)__user_register(R_EDX);
		call.head.words[3] = (unsigned)__user_register(R_ESI);
		call.head.words[4] = (unsigned)__user_register(R_EDI);
		call.head.words[5] = (unsigned)__user_register(R_EBP);
	} else {
		call.head.words[0] = __user_register(R_RDI);
		call.head.words[1] = __user_register(R_RSI);
		call.head.words[2] = __user_register(R_RDX);
		call.head.words[3] = __user_register(R_R10);
		call.head.words[4] = __user_register(R_R8);
		call.head.words[5] = __user_register(R_R9);
	}
}

enum { EXECVEAT_64 = 322, EXECVEAT_32 = 358 };

int has_exec_failed(void) { return saved_register(__task, R_RAX) != 0; }
