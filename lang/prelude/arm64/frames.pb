/* The part of unwind.pb and python.pb that is particular to arm64. */

/* The bit of pstate that is set in 32-bit code. */
enum { PSTATE_32_BIT = 0x10 };

/* How many instructions are searched for a sign of whether generated code has a frame. */
enum { INSTRUCTIONS_AHEAD = 64 };

/* Reads the thread's registers, other than the program counter and the stack pointer. */
void take_registers(__walk walk)
{
	__read_bytes(walk.record.state.registers, 0, 8 * (SAVED_CALL_NUMBER + 1),
		     (unsigned long)__task + __task_to_registers);
	walk.record.state.registers[REGISTER_FRAME] = walk.record.state.registers[R_FP];
	walk.record.state.registers[REGISTER_EXTRA] = walk.record.state.registers[R_LR];
	walk.record.state.registers[REGISTER_CALL_RESULT] = walk.record.state.registers[0];
	walk.record.state.word = walk.record.state.registers[R_PS] & PSTATE_32_BIT ? 4 : 8;
	walk.record.state.is_stack_lost = 0;
}

int is_32_bit_arm(__walk walk) { return walk.record.state.word == 4; }

int entered_by_system_call(__walk walk) { return (int)walk.record.state.registers[SAVED_CALL_NUMBER] >= 0; }

int follows_system_call(unsigned long pc) { return *(unsigned *)(pc - 4) == 0xd4000001; }

/* On arm64 the program counter stays at the breakpoint, so it needs no adjusting. */
unsigned long before_breakpoint(unsigned long pc) { return pc; }

/* Removes the signature of pointer authentication from a return address. */
unsigned long code_address(unsigned long address) { return address & stack_state.code_address_mask; }

/* bl, blr, or a form of blr that authenticates. */
int is_call_instruction(unsigned code) { return code >> 26 == 0x25 || (code & 0xfeff0000) == 0xd63f0000; }

int is_return_instruction(unsigned code) { return (code & 0xfffff000) == 0xd65f0000; }

/* stp x29, x30 with sp as the base, in any form. */
int saves_frame_record(unsigned code) { return (code & 0xfe407fff) == 0xa8007bfd; }

int follows_call(unsigned long address) { return !(address & 3) && is_call_instruction(user_word(address - 4, 4)); }

/* Only a frame that was interrupted still has its own value in the link register. */
int knows_link(__walk walk) { return walk.record.state.is_innermost || !walk.is_return; }

int lacks_return_address(__walk walk)
{
	return walk.rule.flags & RULE_NEEDS_LINK && !knows_link(walk) ||
	       walk.rule.flags & RULE_TRUSTS_CALLEE && walk.record.count > 2;
}

/* A program's first function is called with 0 as its frame pointer and as its return address. */
int ends_frame_chain(__walk walk)
{
	load_saved_registers(walk);
	return !(walk.rule.flags & RULE_IS_GUESS) && walk.record.state.mapping.has_file &&
	       !walk.record.state.registers[REGISTER_FRAME];
}

/*
 * Chooses a rule for code that is assumed to use a frame pointer. The frame is not set up during the first
 * two instructions or the last. If the code is unreadable, assume that a call has just arrived.
 */
long rule_by_frame_pointer(__walk walk)
{
	if (walk.is_return)
		return RULE_FRAME_POINTER;

	unsigned code = *(unsigned *)walk.record.state.registers[REGISTER_PC];

	/* Bit 23 is set in the form of stp that lowers sp. */
	if (!code || is_return_instruction(code) || saves_frame_record(code) && code & 1 << 23)
		return RULE_FRAMELESS;
	return code == 0x910003fd /* mov x29, sp */ ? RULE_PUSHED : RULE_FRAME_POINTER;
}

/*
 * Whether interrupted code without a file, such as a JIT's, may have no frame, so that its return
 * address is only in the link register. It does have a frame if it makes a call, or uses or
 * restores x29, before it saves x29 or returns.
 */
int may_return_by_link(__walk walk)
{
	unsigned ahead[INSTRUCTIONS_AHEAD];

	if (!knows_link(walk))
		return 0;
	__read_bytes(ahead, 0, sizeof(ahead), walk.record.state.registers[REGISTER_PC]);
	for (long i = 0; i < INSTRUCTIONS_AHEAD; i++) {
		unsigned code = ahead[i];

		if (is_return_instruction(code) || saves_frame_record(code) || (code & 0xffc003ff) == 0x910003fd)
			return 1;
		/* A call; ldp x29, x30; or a load or store that is based on x29. */
		if (is_call_instruction(code) || (code & 0xfe407c1f) == 0xa840781d || (code & 0x3a0003e0) == 0x380003a0)
			return 0;
	}
	return 1;
}

/*
 * Recovers the stack pointer after a callee was unwound by its frame pointer, which on arm64 does
 * not give the caller's stack pointer. It uses the fact that x29 points at the function's saved
 * frame record. Must match find_lost_stack() in finish.c.
 */
void find_lost_stack(__walk walk)
{
	unsigned long stack = walk.record.state.registers[REGISTER_FRAME] - walk.rule.frame.offset - walk.rule.cfa.offset;

	if (walk.rule.cfa.base == REGISTER_STACK && walk.rule.frame.way == RECOVER_LOAD &&
	    walk.rule.pc.offset == walk.rule.frame.offset + 8 &&
	    stack - walk.record.state.registers[REGISTER_STACK] < FRAME_BYTES_MAX)
		walk.record.state.registers[REGISTER_STACK] = stack;
}

/* Offsets in Go's struct g, which describes a goroutine. */
enum { GOROUTINE_STACK_TOP = 8, GOROUTINE_THREAD = 48, GOROUTINE_SAVED_STACK = 56 };

/*
 * The stack pointer of a goroutine that is waiting for a call on the system stack, before Go 1.21;
 * or 0. In a call of C, the goroutine's address and the depth of its stack are saved on the system
 * stack. Otherwise x28 is the system stack's own goroutine. That points at its thread's struct,
 * which has the waiting goroutine at `offset`.
 */
unsigned long goroutine_stack(__walk walk, unsigned long offset)
{
	unsigned long stack = walk.record.state.registers[REGISTER_STACK];
	unsigned long own = walk.record.state.registers[R_X28];

	if (!offset)
		return *(long *)(*(long *)stack + GOROUTINE_STACK_TOP) - *(long *)(stack + 8);
	if (stack < *(unsigned long *)own || stack > *(unsigned long *)(own + GOROUTINE_STACK_TOP))
		return 0;
	return *(long *)(*(long *)(*(long *)(own + GOROUTINE_THREAD) + offset) + GOROUTINE_SAVED_STACK);
}

/* Makes the registers ready for walk.rule. */
void prepare_step(__walk walk)
{
	if (walk.rule.flags & RULE_NEEDS_LINK || walk.record.state.is_stack_lost)
		load_saved_registers(walk);
	if (walk.record.state.is_stack_lost)
		find_lost_stack(walk);
	if (walk.rule.flags & RULE_RESUMES_GOROUTINE)
		walk.record.state.registers[REGISTER_STACK] = goroutine_stack(walk, walk.rule.index_register);
	walk.record.state.is_stack_lost = (walk.rule.flags & RULE_LOSES_STACK) != 0;
}

/* Whether a pthread_t is the current thread's. The C library puts its record just below the thread pointer. */
int is_own_pthread(unsigned long id, unsigned long pointer) { return pointer - id < 4096; }

/*
 * A program's first thread sets its thread pointer itself, and the kernel learns of that only when it next
 * switches threads.
 */
int may_have_stale_thread_pointer(void) { return __task->signal->nr_threads == 1; }
