/* Stack traces, and the tree of processes. */

enum { PROBE_FRAMES_MAX = 8, VERDICTS = 64 };

/* A cache for is_probe_frame(). Each entry is address << 1 | result. */
unsigned long verdicts[VERDICTS];

/* Whether the address is in one of vtrace's BPF programs, or in the kernel code that calls them. */
int is_probe_frame(unsigned long address)
{
	long slot = address & VERDICTS - 1;
	unsigned long verdict = verdicts[slot];
	long low = 0;
	long high = sizeof(__kernel_code) / sizeof(long);

	if ((verdict & ~1UL) == address << 1)
		return verdict & 1;
	while (low < high) {
		long middle = low + high >> 1;

		if (__kernel_code[middle] <= address)
			low = middle + 1;
		else
			high = middle;
	}
	verdicts[slot] = address << 1 | !(low & 1);
	return !(low & 1);
}

/*
 * Inserts the probed function's caller into the kernel stack, if the kernel left it out. Returns
 * the new number of frames.
 */
long with_unsaved_caller(__walk walk, long first, long count)
{
	unsigned long caller = __unsaved_caller;

	if (first >= count || first + 1 < count && walk.kernel[first + 1] == caller)
		return count;
	count += count < KERNEL_FRAMES_MAX;
	for (long i = count - 1; i > first; i--)
		walk.kernel[i] = i == first + 1 ? caller : walk.kernel[i - 1];
	return count;
}

/*
 * Captures the kernel stack. Sets walk.first_kernel to skip vtrace's own frames, and returns how
 * many remain.
 */
long take_kernel_frames(__walk walk, long room)
{
	long ours = 0;
	long all = room + (__is_constant(__privilege) || !__is_constant(__trap_pc) ? PROBE_FRAMES_MAX : 0);

	if (!__is_constant(__trap_pc) && !is_in_kernel_mode())
		return 0;
	all = __capture_stack(walk.kernel, all > KERNEL_FRAMES_MAX ? KERNEL_FRAMES_MAX : all);
	/* A sample starts from the interrupted registers, so its stack has no frames of the probe. */
	if (__is_constant(__privilege) && !__is_visit)
		while (ours < all && is_probe_frame(walk.kernel[ours]))
			ours++;
	if (!__is_constant(__trap_pc)) {
		while (ours < all && walk.kernel[ours] != __trap_pc)
			ours++;
	} else if (!__is_constant(__unsaved_caller)) {
		all = with_unsaved_caller(walk, ours, all);
	}
	walk.first_kernel = ours;
	return all - ours > room ? room : all - ours;
}

void take_user_frames(__walk walk, long room, int wants_id)
{
	require_user_memory();
	walk.room = room;
	walk.is_probed = __in_user_code;
	walk.is_at_entry = __user_point == FUNCTION_ENTRY;
	walk.is_return = __user_point == FUNCTION_EXIT;
	walk.record.state.registers[REGISTER_PC] = user_register(R_PC);
	walk.record.state.registers[REGISTER_STACK] = user_register(R_SP);
	__call(start_walk(walk));
	if (!walk.memory)
		return;
	if (wants_id && !__is_visit && __has_member(__task->mm, "mm_lock_seq")) {
		__call(recall_stack(walk));
		if (walk.is_recalled)
			return;
	}
	__call(unwind(walk));
	if (walk.interpreter.note && walk.record.count)
		__call(walk_python(walk));
}

/*
 * Captures up to `depth` frames, or all if negative. Kernel frames come first, as the innermost. If only the
 * stack's id is wanted, a memo may stand in for its user frames.
 */
void take_frames(__walk walk, long depth, int with_kernel, int with_user, int wants_id = 0)
{
	long room = depth < 0 || depth > USER_FRAMES_MAX ? USER_FRAMES_MAX : depth;
	long absence = 0;

	/* Another thread's registers and stack are stable only while it is off its CPU. */
	if (__is_visit) {
		absence = absence_number();
		if (!absence)
			room = 0;
	}

	walk.record.header.ticket = 0;
	walk.record.count = 0;
	walk.record.depth = room == USER_FRAMES_MAX ? 0 : room;
	walk.kernel_count = walk.has_java = walk.is_recalled = walk.is_repeatable = 0;
	/* In BEGIN, END and timers, the only stack is vtrace's own. Only D's tick-N shows its kernel part. */
	if (with_kernel && (__in_kernel_hook || __is_timer))
		walk.kernel_count = take_kernel_frames(walk, room);
	if (wants_id)
		__call(start_fingerprint(walk));
	if (with_user && __in_kernel_hook)
		if (room > walk.kernel_count)
			take_user_frames(walk, room - walk.kernel_count, wants_id);
	if (__is_visit)
		if (absence_number() != absence)
			walk.record.header.ticket = walk.record.count = walk.kernel_count = 0;
}

/* Captures a stack, and sets the record's id and its count of user frames. */
void identify_stack(__walk walk, long depth, int with_kernel, int with_user)
{
	take_frames(walk, depth, with_kernel, with_user, 1);
	if (walk.is_recalled)
		return;
	__call(register_stack(walk));
	if (with_user && __in_kernel_hook && !__is_visit)
		if (__has_member(__task->mm, "mm_lock_seq"))
			if (walk.is_repeatable)
				__call(remember_stack(walk));
}

stktrace_t captured_stack(long depth, int with_kernel, int with_user, long style = 0)
{
	stktrace_t stack;

	if (__in_kernel_hook || __is_timer && with_kernel) {
		__walk walk;

		identify_stack(walk, depth, with_kernel, with_user);
		stack.id = walk.record.id;
	}
	stack.style = style;
	return stack;
}

/* A kernel or user stack that also carries its number of frames, in its `style` member. */
stktrace_t counted_stack(long depth, long flags)
{
	stktrace_t stack;

	stack.style = style_for(flags) | STACK_REAL_DEPTH;
	if (__in_kernel_hook) {
		__walk walk;

		identify_stack(walk, depth, (flags & STACK_KERNEL) != 0, (flags & STACK_USER) != 0);
		stack.id = walk.record.id;
		stack.style += (walk.record.count + walk.kernel_count) * STACK_COUNT_UNIT;
		if (walk.record.header.ticket)
			stack.style |= STACK_COUNT_IS_SHORT;
	}
	return stack;
}

long frame_count(stktrace_t stack)
{
	if (stack.style & STACK_COUNT_IS_SHORT)
		stack_state.flaws[FLAW_NO_TABLE]++;
	return stack.style % STACK_COUNT_IS_SHORT / STACK_COUNT_UNIT;
}

stktrace_t whole_stack(long depth = -1)
{
	return captured_stack(depth, __has_kernel_stack, 1);
}

long style_for(long flags)
{
	if (__is_constant(flags))
		__require(!(flags & ~STACK_FLAGS_ALL), "these are not the flags of a stack");
	return flags & STACK_FLAGS_ALL | STACK_STYLED;
}

stktrace_t restyled_stack(stktrace_t stack, long flags)
{
	stktrace_t copy = stack;

	copy.style = style_for(flags);
	return copy;
}

stktrace_t styled_stack(long flags = 0, long depth = -1)
{
	return captured_stack(depth,
			      __has_kernel_stack && (flags & (STACK_KERNEL | STACK_USER)) != STACK_USER,
			      (flags & (STACK_KERNEL | STACK_USER)) != STACK_KERNEL, style_for(flags));
}

/* The instruction that was interrupted or probed. */
unsigned long program_counter(void)
{
	__walk walk;

	take_frames(walk, 1, __has_kernel_stack, 0);
	if (walk.kernel_count)
		return walk.kernel[walk.first_kernel];
	if (__in_kernel_hook)
		return __task->mm ? user_register(R_PC) : 0;
	return 0;
}

void print_stack(long flags, long depth)
{
	stktrace_t stack = captured_stack(depth, __has_kernel_stack,
					  flags & GET_USER_TRACE || !__has_kernel_stack || !is_in_kernel_mode());

	if (flags & PRINT_SYMBOLS)
		printf("%t", stack);
	else
		printf("%T", stack);
}

enum { ANCESTORS_MAX = 64 };

/* Prints the current process below up to `depth` of its ancestors, or all if `depth` is negative. */
void print_ancestry(long depth = -1)
{
	struct task_struct *line[ANCESTORS_MAX];
	struct task_struct *task = __task->group_leader;
	long count = 0;

	while (count < ANCESTORS_MAX && task->pid && (depth < 0 || count <= depth)) {
		line[count++] = task;
		task = task->real_parent->group_leader;
	}
	printf("%-10s %s\n", "PID", "CMD");
	for (long level = 0; level < count; level++) {
		task = line[count - 1 - level];
		printf("%-10d %*s%s\n", process_id_of(task),
		       2 * level, "", task->comm);
	}
}

/* D's stack(), ustack(), stackdepth and caller. */

__frames frames_of(long depth, int in_user)
{
	stktrace_t part = captured_stack(depth, !in_user, in_user);
	__frames stack;

	stack.id = part.id;
	return stack;
}

enum { UNSPECIFIED = 0x7fffffff };

__frames kernel_frames(long depth = 0x7fffffff)
{
	__require(__is_constant(depth) && depth > 0, "the number of frames must be a constant above 0");
	return frames_of(depth == UNSPECIFIED ? __kernel_frames : depth, 0);
}

/* D's ustack(). `name_bytes` is ignored: it is for DTrace's ustack helpers, which Linux does not have. */
__frames user_frames(long depth = 0x7fffffff, long name_bytes = 0)
{
	__require(__is_constant(depth) && depth > 0, "the number of frames must be a constant above 0");
	__require(__is_constant(name_bytes) && name_bytes >= 0, "the size for names must be a constant");
	return frames_of(depth == UNSPECIFIED ? __user_frames : depth, 1);
}

unsigned kernel_depth(void)
{
	__walk walk;

	take_frames(walk, -1, 1, 0);
	return walk.kernel_count;
}

unsigned long kernel_caller(void)
{
	__walk walk;

	take_frames(walk, 2, 1, 0);
	return walk.kernel_count == 2 ? walk.kernel[walk.first_kernel + 1] : 0;
}

/*
 * Captures only the native user frames, and returns their number. If unwind rules are missing, the walk stops
 * short, but the stack is still sent so that the runtime loads them for next time.
 */
long native_frames(__walk walk, long depth)
{
	long count = 0;

	take_frames(walk, depth, 0, 1);
	if (__in_kernel_hook)
		if (walk.record.header.ticket) {
			stack_state.flaws[FLAW_NO_TABLE]++;
			__call(start_fingerprint(walk));
			__call(register_stack(walk));
		}
	for (long i = 0; i < walk.record.count; i++)
		if (walk.record.frames[i].kind != FRAME_MARK && walk.record.frames[i].kind < FIRST_INTERPRETED_KIND)
			walk.record.frames[count++].value =
				walk.record.frames[i].kind == FRAME_IN_JAVA_BYTECODE ? 0 : walk.record.frames[i].value;
	return count;
}

unsigned user_depth(void)
{
	__walk walk;

	return native_frames(walk, -1);
}

unsigned long user_caller(void)
{
	__walk walk;

	return native_frames(walk, 2) == 2 ? walk.record.frames[1].value : 0;
}
