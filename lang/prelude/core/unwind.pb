/*
 * Unwinds a user stack; see lang/abi/stack.h. runtime/stacks/finish.c does the same in user space. The
 * processor's part is in its frames.pb.
 */

enum { RULE_CACHE_SLOTS = 16384, RED_ZONE = 128, STEPPING_SLOT_BYTES = 128, IS_KERNEL_THREAD = 0x200000 };

/*
 * Each entry packs a file number, an offset and a rule number into one word, so that it is updated
 * atomically.
 */
unsigned long rule_cache[RULE_CACHE_SLOTS];

unsigned long frame_word(__walk walk, unsigned long address)
{
	unsigned long word[1];

	__read_bytes(word, 0, walk.record.state.word, address);
	return word[0];
}

/*
 * Like frame_word(), through a copy of that part of the stack. Copying a kilobyte costs little more than
 * copying a word. Returns 0 if the word is unreadable or crosses a page.
 */
unsigned long copied_word(__walk walk, unsigned long address)
{
	unsigned long offset = address - walk.window_start;

	if (offset >= walk.window_limit || offset & 7) {
		unsigned long size = PIECE_BYTES - (address & PIECE_BYTES - 1);

		if (size > sizeof(walk.window))
			size = sizeof(walk.window);
		if ((long)address < 0 || size < walk.record.state.word)
			return 0;
		__read_bytes(walk.window, 0, size, address);
		walk.window_start = address;
		walk.window_limit = size - walk.record.state.word + 1;
		offset = 0;
	}
	return walk.window[offset >> 3] & -1UL >> 64 - 8 * walk.record.state.word;
}

long fixed_rule(__walk walk, long rule)
{
	return walk.record.state.word == 8 ? rule : rule + FIXED_RULES;
}

long search_rows(__walk walk, unsigned long offset)
{
	__file_note *note = (__file_note *)walk.record.state.mapping.note;
	unsigned long file = (unsigned long)walk.record.state.mapping.number << 32;
	unsigned long value = note->levels ? note->root : fixed_rule(walk, RULE_FRAME_POINTER);

	for (long level = note->levels; level > 0; level--) {
		__row_page *page = (__row_page *)__page(file | value);
		long row = 0;

		for (long half = 128; half; half >>= 1)
			if (row + half < PAGE_ROWS && page->starts[row + half] <= offset)
				row += half;
		value = page->values[row];
	}
	return value;
}

long rule_in_file(__walk walk, unsigned offset)
{
	unsigned long key = (unsigned long)walk.record.state.mapping.number << 32 | offset;
	unsigned long slot = key * 0x9e3779b97f4a7c15 >> 40 & RULE_CACHE_SLOTS - 1;
	unsigned long cached = rule_cache[slot];

	if (cached >> 16 != key) {
		cached = key << 16 | search_rows(walk, offset);
		rule_cache[slot] = cached;
	}
	return cached & 0xffff;
}

/*
 * Loads REGISTER_FRAME and REGISTER_EXTRA from where they were saved. Few frames need them, so this is done
 * lazily.
 */
void load_saved_registers(__walk walk)
{
	if (walk.frame_at)
		walk.record.state.registers[REGISTER_FRAME] = frame_word(walk, walk.frame_at);
	if (walk.extra_at)
		walk.record.state.registers[REGISTER_EXTRA] = frame_word(walk, walk.extra_at);
	walk.frame_at = walk.extra_at = 0;
}

unsigned long sum_of(__walk walk, __recovery recovery)
{
	return walk.record.state.registers[recovery.base] + recovery.offset;
}

unsigned long recovered(__walk walk, __recovery recovery)
{
	unsigned long sum = sum_of(walk, recovery);

	return recovery.way == RECOVER_LOAD ? frame_word(walk, sum) : sum;
}

/* Unwinds one frame, using walk.rule. Returns false if the return address cannot be read. */
int step_out(__walk walk)
{
	if (walk.rule.cfa.base != REGISTER_STACK)
		load_saved_registers(walk);
	prepare_step(walk);

	unsigned long cfa = sum_of(walk, walk.rule.cfa);

	if (walk.rule.cfa.way == RECOVER_LOAD) {
		if (walk.rule.flags & RULE_IS_INDEXED)
			cfa += 8 * walk.record.state.registers[walk.rule.index_register];
		cfa = frame_word(walk, cfa) + walk.rule.cfa_addend;
	}
	walk.record.state.registers[REGISTER_CFA] = cfa;

	unsigned long pc = code_address(recovered(walk, walk.rule.pc));
	unsigned long stack = recovered(walk, walk.rule.stack);
	unsigned long extra = walk.rule.extra.way == RECOVER_SAME ? 0 : sum_of(walk, walk.rule.extra);

	if (!pc && walk.rule.pc.way == RECOVER_LOAD &&
	    __read_bytes(walk.piece.bytes, 0, 1, sum_of(walk, walk.rule.pc)) < 0)
		return 0;
	if (walk.rule.frame.way == RECOVER_LOAD) {
		walk.frame_at = sum_of(walk, walk.rule.frame);
	} else if (walk.rule.frame.way == RECOVER_SUM) {
		walk.record.state.registers[REGISTER_FRAME] = sum_of(walk, walk.rule.frame);
		walk.frame_at = 0;
	}
	if (walk.rule.extra.way == RECOVER_LOAD) {
		walk.extra_at = extra;
	} else if (walk.rule.extra.way == RECOVER_SUM) {
		walk.record.state.registers[REGISTER_EXTRA] = extra;
		walk.extra_at = 0;
	}
	walk.record.state.registers[REGISTER_PC] = pc;
	walk.record.state.registers[REGISTER_STACK] = stack;
	walk.record.state.is_innermost = 0;
	walk.is_return = !(walk.rule.flags & RULE_IS_SIGNAL);
	return 1;
}

/*
 * The value of register `number`: loaded from `address`, where it was saved, or still in the
 * register if `address` is 0.
 */
unsigned long noted_register(__walk walk, long number, unsigned long address)
{
	unsigned long word = address ? copied_word(walk, address) : walk.record.state.registers[number];

	note_read(walk, address ? address : ~number, word);
	return word;
}

/* Like step_out(), for a rule with RULE_IS_PLAIN. If anything is amiss, changes no register and returns false. */
int step_plainly(__walk walk)
{
	unsigned long cfa = walk.record.state.registers[REGISTER_STACK];

	if (walk.rule.cfa.base == REGISTER_FRAME)
		cfa = noted_register(walk, REGISTER_FRAME, walk.frame_at);
	if (!cfa || walk.record.state.is_stack_lost)
		return 0;
	cfa += walk.rule.cfa.offset;

	unsigned long pc_at = walk.rule.flags & RULE_NEEDS_LINK ? walk.extra_at : cfa + walk.rule.pc.offset;

	if (!pc_at && !(walk.rule.flags & RULE_NEEDS_LINK))
		return 0;

	unsigned long pc = code_address(noted_register(walk, REGISTER_EXTRA, pc_at));

	if (!pc)
		return 0;
	if (walk.rule.frame.way)
		walk.frame_at = cfa + walk.rule.frame.offset;
	if (walk.rule.extra.way)
		walk.extra_at = cfa + walk.rule.extra.offset;
	walk.record.state.registers[REGISTER_PC] = pc;
	walk.record.state.registers[REGISTER_STACK] = cfa;
	walk.record.state.is_innermost = 0;
	walk.is_return = 1;
	return 1;
}

/* Restores a return address that another tracer's return probe has replaced with its trampoline. */
void undo_return_probe(__walk walk)
{
	unsigned long slot = walk.record.state.registers[REGISTER_STACK] - pushed_by_call(walk.record.state.word);

	walk.is_repeatable = 0;
	for (struct return_instance *call = __task->utask->return_instances; call; call = call->next) {
		if (call->stack == slot) {
			walk.record.state.registers[REGISTER_PC] = call->orig_ret_vaddr;
			return;
		}
	}
}

/*
 * Corrects the program counter of a thread that is just past a breakpoint, or single-stepping the displaced
 * instruction.
 */
void undo_breakpoint(__walk walk, struct uprobe_task *probed)
{
	unsigned long pc = walk.record.state.registers[REGISTER_PC];

	if (probed->active_uprobe && pc - probed->xol_vaddr < STEPPING_SLOT_BYTES)
		pc += probed->vaddr - probed->xol_vaddr;
	else
		pc = before_breakpoint(pc);
	walk.record.state.registers[REGISTER_PC] = pc;
}

/*
 * Prepares to unwind a user stack, or sets walk.memory to 0 if there is none. The caller has set the program
 * counter and the stack pointer. Called with __call(), so it is not inlined.
 */
void start_walk(__walk walk)
{
	/*
	 * Kernel threads have no user stack, nor do a process's io_uring workers, whose registers are 0. A
	 * program counter of 0 alone comes from a call through a null pointer.
	 */
	walk.memory = 0;
	if (!(__task->flags & IS_KERNEL_THREAD) &&
	    walk.record.state.registers[REGISTER_PC] | walk.record.state.registers[REGISTER_STACK])
		walk.memory = (unsigned long)__task->mm;
	if (!walk.memory)
		return;
	take_registers(walk);
	walk.record.state.is_innermost = 1;
	walk.record.state.mapping.start = walk.record.state.mapping.end = 0;
	walk.frame_at = walk.extra_at = walk.mapping_count = walk.interpreter.note = 0;
	walk.window_limit = walk.memo.read_count = 0;
	if (walk.is_probed)
		return;
	/*
	 * After a system call, treat the pc as a return address: the call may be its function's last
	 * instruction.
	 */
	if (entered_by_system_call(walk))
		walk.is_return = follows_system_call(walk.record.state.registers[REGISTER_PC]);
	else if (__task->utask)
		undo_breakpoint(walk, __task->utask);
}

/*
 * Hands the rest of the walk to the runtime, by sending a copy of the stack. A ticket is the number that ties
 * the copy to the record.
 */
void take_ticket(__walk walk)
{
	struct mm_struct *memory = (struct mm_struct *)walk.memory;
	unsigned long start = walk.record.state.registers[REGISTER_STACK];
	unsigned long end = find_area(memory, start)->vm_end;
	unsigned long ticket = ++stack_state.tickets;
	unsigned long pc = walk.record.state.registers[REGISTER_PC];
	int needs_code = !walk.record.state.mapping.has_file && !walk.has_java;

	load_saved_registers(walk);
	/* Do not copy the program's arguments, which lie above its first frame. */
	if (start <= memory->start_stack && memory->start_stack < end)
		end = memory->start_stack + 8;
	if (!end || end > start + TICKET_BYTES_MAX)
		end = start + TICKET_BYTES_MAX;
	/* The last quarter of the ring is kept for stacks that need no copy. */
	if (__stack_backlog + (end - start) < STACK_RING_BYTES / 4 * 3 &&
	    send_memory(walk, ticket, start - RED_ZONE, end) &&
	    (!needs_code || send_memory(walk, ticket, pc - CODE_WINDOW, pc + CODE_WINDOW)))
		walk.record.header.ticket = ticket;
	else
		mark_flaw(walk, FLAW_NO_TABLE);
}

int is_new_child(__walk walk)
{
	return walk.rule.flags & RULE_ENDS_IN_CHILD && walk.record.state.is_innermost &&
	       !walk.record.state.registers[REGISTER_CALL_RESULT];
}

enum { WALK_ENDED = -1, WALK_NEEDS_TICKET = -2, WALK_GOES_ON = -3 };

void note_jit_frame(__walk walk)
{
	load_saved_registers(walk);
	walk.compiled.pc = walk.record.state.registers[REGISTER_PC];
	walk.compiled.stack = walk.record.state.registers[REGISTER_STACK];
	walk.compiled.frame = walk.record.state.registers[REGISTER_FRAME];
	walk.compiled.is_innermost = walk.record.state.is_innermost;
}

/*
 * Whether a return address lies between the stack pointer and the frame pointer of JIT-compiled
 * code. If so, the frame pointer may still be the caller's, and following it would skip the caller.
 */
int may_be_frameless(__walk walk)
{
	unsigned long found = 0;

	if (may_return_by_link(walk))
		return 1;
	for (long i = 0; i < JIT_SLOTS_SEARCHED && !found && walk.compiled.stack + 8 * i < walk.compiled.frame; i++) {
		unsigned long value = code_address(*(unsigned long *)(walk.compiled.stack + 8 * i));

		/* A read that fails is slow, so skip values that look like integers rather than addresses. */
		if ((long)value > PAGE_BYTES * 16 && (unsigned)value && follows_call(value))
			found = value;
	}
	return found && find_area((struct mm_struct *)walk.memory, found)->vm_flags & MAY_EXECUTE;
}

/*
 * Backs up to the previous frame, after unwinding it gave a bad address. If that frame is in
 * JIT-compiled code, it may have no frame pointer, and the runtime can still unwind it by analysing
 * the code.
 */
long go_back(__walk walk)
{
	if (!walk.compiled.pc)
		return FLAW_NO_RULE;
	walk.record.state.registers[REGISTER_PC] = walk.compiled.pc;
	walk.record.state.registers[REGISTER_STACK] = walk.compiled.stack;
	walk.record.state.registers[REGISTER_FRAME] = walk.compiled.frame;
	walk.record.state.is_innermost = walk.compiled.is_innermost;
	walk.record.state.is_stack_lost = walk.frame_at = 0;
	return WALK_NEEDS_TICKET;
}

/*
 * Records frame number `count`, whose mapping has been entered if `is_code`, and unwinds to its caller. Returns
 * WALK_GOES_ON, WALK_ENDED, WALK_NEEDS_TICKET, or else an enum stack_flaw.
 */
long unwind_frame(__walk walk, long count, unsigned long address, int is_code)
{
	unsigned long file = is_code ? walk.record.state.mapping.number : 0;
	unsigned offset = address - walk.record.state.mapping.origin;
	long rule = fixed_rule(walk, RULE_FRAME_POINTER);

	if (!file)
		walk.is_repeatable = 0;
	/* Half-way through an exec, the registers are still those of the old program. */
	if (!is_code && count == 1 && __task->in_execve)
		return WALK_ENDED;
	if (!is_code && walk.is_return)
		return go_back(walk);
	if (count > 1 && walk.rule.flags & RULE_IS_GUESS)
		mark_flaw(walk, FLAW_GAP);
	if (walk.record.count >= NATIVE_FRAMES_MAX)
		return FLAW_DEPTH;

	long java = is_code && !walk.record.state.mapping.has_file && walk.record.state.word == 8 ?
			    step_java(walk) : JAVA_ABSENT;

	if (java == JAVA_STEPPED) {
		if (count >= walk.room)
			return WALK_ENDED;
		walk.rule.flags = walk.compiled.pc = 0;
		return WALK_GOES_ON;
	}
	if (file)
		rule = rule_in_file(walk, offset);
	/* There is no frame yet at a function's entry, or after a call through a bad pointer. */
	if (count == 1 && walk.is_at_entry || !is_code) {
		rule = fixed_rule(walk, RULE_FRAMELESS);
	} else if (rule == fixed_rule(walk, RULE_FRAME_POINTER)) {
		rule = rule_by_frame_pointer(walk);
		walk.is_repeatable = 0;
	}
	walk.rule = stack_state.rules[rule];
	/*
	 * A signal handler returns to a trampoline. No call precedes that, so it is not
	 * marked as a return address.
	 */
	push_frame(walk, FRAME_IN_NATIVE, walk.record.state.registers[REGISTER_PC],
		   file ? file << 32 | offset : 0, walk.record.state.registers[REGISTER_STACK],
		   walk.is_return && (count == 1 || !(walk.rule.flags & RULE_IS_SIGNAL)));
	walk.record.state.guess = rule;
	if (java == JAVA_IN_DOUBT)
		return WALK_NEEDS_TICKET;
	if (count >= walk.room || walk.rule.flags & RULE_ENDS)
		return WALK_ENDED;
	if (file && walk.rule.flags & RULE_IS_PLAIN && !lacks_return_address(walk) && step_plainly(walk)) {
		walk.compiled.pc = 0;
		return WALK_GOES_ON;
	}
	walk.is_repeatable = 0;
	if (is_new_child(walk))
		return WALK_ENDED;
	if (walk.rule.flags & RULE_SWITCHES)
		return FLAW_SWITCH;
	if (walk.rule.flags & RULE_NEEDS_REGISTERS && !walk.record.state.is_innermost ||
	    lacks_return_address(walk))
		return FLAW_NO_RULE;
	if (is_code && !file && walk.record.state.mapping.has_file && !(count == 1 && walk.is_at_entry))
		return WALK_NEEDS_TICKET;

	int has_table = !(walk.rule.flags & RULE_IS_INFERRED);
	int is_innermost = walk.record.state.is_innermost;

	walk.compiled.pc = 0;
	if (is_code && !walk.record.state.mapping.has_file)
		note_jit_frame(walk);
	if (walk.compiled.pc && rule == RULE_FRAME_POINTER && !walk.has_java && may_be_frameless(walk))
		return WALK_NEEDS_TICKET;
	if (!step_out(walk))
		return has_table ? FLAW_UNREADABLE : go_back(walk);
	/*
	 * A return address of 0 ends some coroutines' stacks, but is also the usual result
	 * of a wrong rule.
	 */
	if (!walk.record.state.registers[REGISTER_PC] && walk.is_return)
		return has_table && !is_innermost || ends_frame_chain(walk) ? WALK_ENDED : go_back(walk);
	return WALK_GOES_ON;
}

/*
 * Unwinds the native frames, and returns the last one's outcome. If the walk ends before it meets
 * an interpreter, further iterations try the hints for finding one. They share this loop because
 * enter_mapping() is too large to inline twice.
 */
long walk_native_frames(__walk walk)
{
	struct xol_area *area = ((struct mm_struct *)walk.memory)->uprobes_state.xol_area;
	unsigned long trampoline = area ? area->vaddr : 0;
	long outcome = WALK_GOES_ON;
	long hints = 0;

	walk.compiled.pc = 0;
	for (long count = 1;; count++) {
		unsigned long address;

		if (outcome == WALK_GOES_ON) {
			if (walk.record.state.registers[REGISTER_PC] == trampoline && trampoline && count > 1)
				undo_return_probe(walk);
			address = walk.record.state.registers[REGISTER_PC] - walk.is_return;
		} else {
			address = interpreter_hint(walk, hints++);
		}

		int is_code = address && enter_mapping(walk, address);

		if (outcome == WALK_GOES_ON) {
			outcome = unwind_frame(walk, count, address, is_code);
			if (outcome == WALK_GOES_ON)
				continue;
			if (outcome == WALK_ENDED)
				return outcome;
			walk.stopped = walk.record.state;
		}
		if (walk.interpreter.note || hints == INTERPRETER_HINTS)
			break;
	}
	walk.record.state = walk.stopped;
	return outcome;
}

/*
 * 32-bit ARM programs have another kind of unwind table, and no usable frame pointer. Only their pc
 * is recorded.
 */
long refuse_32_bit_arm(__walk walk)
{
	push_frame(walk, FRAME_IN_NATIVE, walk.record.state.registers[REGISTER_PC], 0, 0, 0);
	return walk.room > 1 ? FLAW_32_BIT_ARM : WALK_ENDED;
}

/* After start_walk(), adds the user stack to walk.record. Called with __call(), so it is not inlined. */
void unwind(__walk walk)
{
	long outcome = WALK_ENDED;

	walk.record.header.space = current_space();
	if (walk.record.header.space.tag != TAG_NO_PROGRAM)
		outcome = is_32_bit_arm(walk) ? refuse_32_bit_arm(walk) : walk_native_frames(walk);
	/* A memo would not notice a change in an interpreter's own frames. */
	if (outcome != WALK_ENDED || !walk.record.count || walk.interpreter.note)
		walk.is_repeatable = 0;
	if (outcome == WALK_NEEDS_TICKET)
		take_ticket(walk);
	else if (outcome != WALK_ENDED)
		mark_flaw(walk, outcome);
}
