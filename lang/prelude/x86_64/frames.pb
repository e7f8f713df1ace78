/* The part of unwind.pb and python.pb that is particular to x86-64. */

/* The first bytes of some instructions, as little-endian numbers. */
enum {
	OPCODE_PUSH_FRAME = 0x55,
	OPCODE_RETURN_AND_POP = 0xc2,
	OPCODE_RETURN = 0xc3,
	OPCODE_BREAKPOINT = 0xcc,
	OPCODE_SYSTEM_CALL = 0x050f,
	OPCODE_SYSTEM_CALL_32 = 0x80cd,
	OPCODE_SET_FRAME = 0xe58948,
	OPCODE_SET_FRAME_TOO = 0xec8b48
};

/* Reads the thread's registers, other than the program counter and the stack pointer. */
void take_registers(__walk walk)
{
	__read_bytes(walk.record.state.registers, 0, 8 * (R_SS + 1), (unsigned long)__task + __task_to_registers);
	walk.record.state.registers[REGISTER_FRAME] = walk.record.state.registers[R_RBP];
	walk.record.state.registers[REGISTER_EXTRA] = walk.record.state.registers[R_RBX];
	walk.record.state.registers[REGISTER_CALL_RESULT] = walk.record.state.registers[R_RAX];
	walk.record.state.word = (walk.record.state.registers[R_CS] & 0xffff) == SEGMENT_32_BIT ? 4 : 8;
	walk.record.state.is_stack_lost = 0;
}

int entered_by_system_call(__walk walk) { return (long)walk.record.state.registers[R_ORIG_RAX] >= 0; }

int follows_system_call(unsigned long pc)
{
	unsigned short code = *(unsigned short *)(pc - 2);

	return code == OPCODE_SYSTEM_CALL || code == OPCODE_SYSTEM_CALL_32;
}

/* On x86 a breakpoint leaves the program counter just past the int3, so this steps back over it. */
unsigned long before_breakpoint(unsigned long pc)
{
	return pc % 16 && *(unsigned char *)(pc - 1) == OPCODE_BREAKPOINT ? pc - 1 : pc;
}

/*
 * Chooses a rule for code that is assumed to use a frame pointer. The frame is not set up during the first
 * two instructions or the last. If the code is unreadable, assume that a call has just arrived.
 */
long rule_by_frame_pointer(__walk walk)
{
	if (walk.is_return)
		return fixed_rule(walk, RULE_FRAME_POINTER);

	unsigned code = *(unsigned *)walk.record.state.registers[REGISTER_PC] & 0xffffff;
	unsigned char first = code;

	if (!code || first == OPCODE_PUSH_FRAME || first == OPCODE_RETURN || first == OPCODE_RETURN_AND_POP)
		return fixed_rule(walk, RULE_FRAMELESS);
	return fixed_rule(walk, code == OPCODE_SET_FRAME || code == OPCODE_SET_FRAME_TOO ? RULE_PUSHED :
											     RULE_FRAME_POINTER);
}

/* Whether a pthread_t is the current thread's. The C library puts its record at the thread pointer. */
int is_own_pthread(unsigned long id, unsigned long pointer) { return id == pointer; }

/* The kernel's copy of the thread pointer is up to date, since the C library sets it by a system call. */
int may_have_stale_thread_pointer(void) { return 0; }

/* Return addresses are never signed, nor in a register, and a frame pointer gives the caller's stack pointer. */
unsigned long code_address(unsigned long address) { return address; }
int lacks_return_address(__walk walk) { return 0; }
int ends_frame_chain(__walk walk) { return 0; }
int may_return_by_link(__walk walk) { return 0; }
void prepare_step(__walk walk) { }
int is_32_bit_arm(__walk walk) { return 0; }
