/*
 * Pairs the entries and exits of user functions, without changing any return address.
 *
 * A call is identified by its slot: where the stack pointer stood at its entry (see slot_of_call()). Calls
 * linked by tail calls share a slot and return together, and are called a chain. A return site is the
 * instruction that a call returns to. See "User probes" in docs/development/architecture.md.
 */

enum { NO_SELECTOR = -1, NO_SLOT = 1 };

/*
 * The table `calls` has four keys: the process, the goroutine, the slot's position, and one of
 * these fields added to the number of the plan (the set of breakpoints). The last four fields repeat
 * for each call in a chain. The runtime deletes the keys of processes that exit.
 */
enum { FIELD_CHAIN, FIELD_LOOP, FIELD_BYPASS, FIELD_RETURN_SITE, FIELD_SELECTOR, FIELD_START, FIELD_JUMP,
       FIELD_ENTRY };
enum { FIELDS_OF_LEVEL = 4 };

/* FIELD_CHAIN is one word: the selector of the chain's latest call, then these bits. */
enum {
	CHAIN_IN_TRANSIT = 1 << COOKIE_EVENT, /* set from a tail call's jump until the next entry */
	CHAIN_LENGTH = COOKIE_EVENT + 1,
	CHAIN_LENGTH_MAX = 2047,
	CHAIN_ADDRESS = CHAIN_LENGTH + 11 /* the low bits of the return address */
};

/*
 * FIELD_RETURN_SITE is one word. Its low bits hold the length of the longest chain whose exits the
 * return site's breakpoints can report. SITE_IS_FINAL means that no more can be added. The high
 * bits hold __code_epoch, so that the word is ignored once the process's code has changed.
 */
enum { SITE_IS_FINAL = 1 << 15, SITE_EPOCH = 16 };

/* How far below the stack pointer to search for the slot of a callee that pops its arguments. */
enum { POPPED_WORDS_MAX = 32 };

/* Details of the call whose exit probe is firing. */
__thread unsigned long return_address, stack_after_return;
__thread unsigned long entry_of_call; /* the address of the called function */
__thread long duration_of_call, start_of_call;
__thread long exit_cookie; /* the cookie of the return or tail call; its low bits are its offset */

/* The goroutine in which the Go function's probe is firing, or the thread's id if there is none. */
__thread unsigned long goroutine_of_firing;

/*
 * Several BPF programs may run on one breakpoint. The first saves here which probe fired, for the
 * others.
 */
__thread long tracked_selector;

/* The thread's pending request to the runtime, and the call that it concerns; then the answer. */
__thread unsigned long asked_cookie, asked_address, asked_goroutine, asked_position;
__thread long asked_length, asked_epoch, answer, time_waited;
__thread int must_ask, has_answer;

long event_of(unsigned long cookie) { return cookie >> COOKIE_EVENT & 15; }
long flags_of(unsigned long cookie) { return cookie >> COOKIE_FLAGS; }
long plan_of(unsigned long cookie) { return (cookie >> COOKIE_PLAN & PLANS_MAX - 1) << 16; }
long word_size_of(unsigned long cookie) { return flags_of(cookie) & USER_IN_32_BIT ? 4 : 8; }
long length_of(unsigned long chain) { return chain >> CHAIN_LENGTH & CHAIN_LENGTH_MAX; }

int returns_to(unsigned long chain, unsigned long address)
{
	return chain && (chain ^ address << CHAIN_ADDRESS) >> CHAIN_ADDRESS == 0;
}

/*
 * Like returns_to(), but also true if either address is unknown. An address is 0 if it could not be read, as
 * when the kernel was moving the stack's page.
 */
int may_return_to(unsigned long chain, unsigned long address)
{
	return !address || !(chain >> CHAIN_ADDRESS) || returns_to(chain, address);
}

/*
 * A key for the process. The high half is its global pid, which is unique. The low half is its pid
 * in vtrace's namespace, which the runtime reads.
 */
unsigned long process_key(void)
{
	return __steady_helper(BPF_FUNC_get_current_pid_tgid) >> 32 << 32 | process_id();
}

void forget_chain(unsigned long goroutine, unsigned long position, long plan)
{
	delete(calls, process_key(), goroutine, position, plan + FIELD_CHAIN);
}

/*
 * Records a call at its stack position. Unless a tail call led here, this replaces any calls that an
 * exception or longjmp left there.
 */
void record_entry(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	unsigned long process = process_key();
	long plan = plan_of(cookie);
	unsigned long address = pending_return_address(word_size_of(cookie));
	unsigned long chain = calls[process, goroutine, position, plan + FIELD_CHAIN];
	long length = chain & CHAIN_IN_TRANSIT && may_return_to(chain, address) ? length_of(chain) : 0;
	long level = plan + FIELDS_OF_LEVEL * length;

	if (!(flags_of(cookie) & USER_HAS_EXIT)) {
		if (length)
			calls[process, goroutine, position, plan + FIELD_CHAIN] = chain ^ CHAIN_IN_TRANSIT;
		else if (chain)
			forget_chain(goroutine, position, plan);
		return;
	}
	if (length)
		calls[process, goroutine, position, level + FIELD_SELECTOR] = chain & SELECTOR_MASK;
	calls[process, goroutine, position, plan + FIELD_CHAIN] =
		cookie & SELECTOR_MASK | length + 1 << CHAIN_LENGTH | address << CHAIN_ADDRESS;
	if (__is_read(duration_of_call))
		calls[process, goroutine, position, level + FIELD_START] = __helper(BPF_FUNC_ktime_get_ns);
	if (__is_read(entry_of_call))
		calls[process, goroutine, position, level + FIELD_ENTRY] = __user_register(R_PC);
	if (__is_read(exit_cookie))
		delete(calls, process, goroutine, position, level + FIELD_JUMP);
}

unsigned long returning_function(void) { return entry_of_call; }

long enter_function(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	long flags = flags_of(cookie);
	long field = plan_of(cookie) + FIELD_LOOP;
	long checksum = flags & USER_HAS_LOOP ? calls[process_key(), goroutine, position, field] : 0;

	if (checksum) {
		delete(calls, process_key(), goroutine, position, field);
		if (checksum == register_checksum())
			return NO_SELECTOR;
	}
	if (__has_user_exits && flags & (USER_HAS_EXIT | USER_IS_CALLEE))
		record_entry(cookie, goroutine, position);
	return flags & USER_FIRES ? (long)(cookie & SELECTOR_MASK) : NO_SELECTOR;
}

/*
 * Removes the latest call of a chain, and returns the selector of its exit probe. The program runs
 * several times at a return instruction, once for each call that the chain may have.
 */
long end_call(unsigned long goroutine, unsigned long position, long plan, unsigned long chain)
{
	unsigned long process = process_key();
	long level = plan + FIELDS_OF_LEVEL * (length_of(chain) - 1);

	if (__is_read(duration_of_call)) {
		long start = calls[process, goroutine, position, level + FIELD_START];

		duration_of_call = start ? __helper(BPF_FUNC_ktime_get_ns) - start : 0;
		if (__is_read(start_of_call))
			start_of_call = start;
		delete(calls, process, goroutine, position, level + FIELD_START);
	}
	if (__is_read(entry_of_call)) {
		entry_of_call = calls[process, goroutine, position, level + FIELD_ENTRY];
		delete(calls, process, goroutine, position, level + FIELD_ENTRY);
	}
	if (__is_read(exit_cookie)) {
		long jump = calls[process, goroutine, position, level + FIELD_JUMP];

		if (jump)
			exit_cookie = jump;
		delete(calls, process, goroutine, position, level + FIELD_JUMP);
	}
	if (level == plan) {
		forget_chain(goroutine, position, plan);
	} else {
		calls[process, goroutine, position, plan + FIELD_CHAIN] =
			(chain & ~(long)SELECTOR_MASK) - (1L << CHAIN_LENGTH) |
			calls[process, goroutine, position, level + FIELD_SELECTOR];
		delete(calls, process, goroutine, position, level + FIELD_SELECTOR);
	}
	return chain & SELECTOR_MASK | SELECTOR_OF_EXIT;
}

/* Called just after a return, with the stack pointer's position. Gives the call's slot, or NO_SLOT. */
unsigned long find_returned_slot(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	unsigned long address = __user_register(R_PC) - (cookie & SELECTOR_MASK);
	long size = word_size_of(cookie);
	long pushed = pushed_by_call(size);
	long most = flags_of(cookie) & USER_MAY_POP ? POPPED_WORDS_MAX * pushed : pushed;

	for (long below = pushed; below <= most; below += size) {
		unsigned long slot = slot_of_call(position - below, address);

		if (returns_to(calls[process_key(), goroutine, slot, plan_of(cookie) + FIELD_CHAIN], address))
			return below > pushed || may_have_returned(address, size) ? slot : NO_SLOT;
	}
	return NO_SLOT;
}

long leave_function(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	unsigned long stack = __user_register(R_SP);
	int is_after = event_of(cookie) == USER_RETURN_SITE;
	unsigned long slot = is_after ? find_returned_slot(cookie, goroutine, position) : slot_of_pending_call(position);
	long size = word_size_of(cookie);
	unsigned long chain = slot == NO_SLOT ? 0 : calls[process_key(), goroutine, slot, plan_of(cookie) + FIELD_CHAIN];

	if (!chain)
		return NO_SELECTOR;
	/* A return site's cookie says how far past the return address its breakpoint is. */
	return_address = is_after ? __user_register(R_PC) - (cookie & SELECTOR_MASK) :
				    pending_return_address(size);
	stack_after_return = is_after ? stack : stack + pushed_by_call(size) + 4 * (cookie >> COOKIE_POPPED);
	if (__is_read(exit_cookie))
		exit_cookie = cookie;
	return end_call(goroutine, slot, plan_of(cookie), chain);
}

/*
 * Runs at the call instruction that precedes a return site; the cookie holds the distance between
 * them. If an earlier call from here is still recorded, an exception must have left it, so forget
 * it. A call with another return address is kept, since it may just have returned to this very
 * instruction.
 */
void approach_return_site(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	unsigned long address = __user_register(R_PC) + cookie; /* only the low bits are correct */
	unsigned long slot = slot_of_call(position - pushed_by_call(word_size_of(cookie)), address);
	unsigned long chain = calls[process_key(), goroutine, slot, plan_of(cookie) + FIELD_CHAIN];

	if (chain && !((chain >> CHAIN_ADDRESS ^ address) & SELECTOR_MASK))
		forget_chain(goroutine, slot, plan_of(cookie));
}

/* Records a tail call. If the callee's exits have no probes, asks the runtime to probe the return site. */
void make_tail_call(unsigned long cookie, unsigned long goroutine, unsigned long position)
{
	unsigned long process = process_key();
	long plan = plan_of(cookie);
	unsigned long chain = calls[process, goroutine, position, plan + FIELD_CHAIN];
	long length = length_of(chain);

	if (!chain)
		return;
	calls[process, goroutine, position, plan + FIELD_CHAIN] = chain | CHAIN_IN_TRANSIT;
	/*
	 * Only a call's first tail call is its exit point. Later jumps are made by callees that
	 * have no exit probe.
	 */
	if (__is_read(exit_cookie)) {
		long field = plan + FIELDS_OF_LEVEL * (length - 1) + FIELD_JUMP;

		if (!calls[process, goroutine, position, field])
			calls[process, goroutine, position, field] = cookie;
	}
	if (event_of(cookie) == USER_NEAR_TAIL_CALL &&
	    (length < SHORT_CHAIN_MAX || !(flags_of(cookie) & USER_HAS_LOOP)))
		return;

	unsigned long address = pending_return_address(word_size_of(cookie));
	long site = calls[process, 0UL, address, plan + FIELD_RETURN_SITE];

	if (!(chain >> CHAIN_ADDRESS))
		calls[process, goroutine, position, plan + FIELD_CHAIN] =
			chain | CHAIN_IN_TRANSIT | address << CHAIN_ADDRESS;
	if (site >> SITE_EPOCH != __code_epoch)
		site = 0;
	if ((site & SITE_IS_FINAL - 1) >= length)
		return;
	if (site & SITE_IS_FINAL) {
		__lose_returns(length);
		forget_chain(goroutine, position, plan);
		return;
	}
	asked_cookie = cookie & ~(long)SELECTOR_MASK | chain & SELECTOR_MASK;
	asked_address = address;
	asked_goroutine = goroutine;
	asked_position = position;
	asked_length = length;
	asked_epoch = __code_epoch;
	must_ask = 1;
}

/*
 * Records the runtime's answer to a request for a probe on a return site. The program that waited for it
 * cannot use tables, so this runs at the thread's next event.
 */
void apply_answer(void)
{
	unsigned long process = process_key();
	long plan = plan_of(asked_cookie);
	long start = plan + FIELDS_OF_LEVEL * (asked_length - 1) + FIELD_START;

	has_answer = 0;
	if (answer >= 0)
		calls[process, 0UL, asked_address, plan + FIELD_RETURN_SITE] =
			asked_epoch << SITE_EPOCH | (answer < asked_length ? SITE_IS_FINAL : 0) | answer;
	if (answer < asked_length)
		forget_chain(asked_goroutine, asked_position, plan);
	else if (__is_read(duration_of_call))
		if (calls[process, asked_goroutine, asked_position, start])
			calls[process, asked_goroutine, asked_position, start] += time_waited;
}

/*
 * Whether the process could tell that vtrace had stopped and continued it. SIGCONT discards pending stop
 * signals, and a SIGCONT that is blocked stays pending.
 */
int would_notice_stop(void)
{
	long stops = 1 << SIGSTOP - 1 | 1 << SIGTSTP - 1 | 1 << SIGTTIN - 1 | 1 << SIGTTOU - 1;

	if (__has_kernel_types)
		return blocked_signals() & 1 << SIGCONT - 1 ||
		       (pending_signals() | __task->pending.signal.sig[0]) & stops;
	return 0;
}

/*
 * Handles a point inside a function, or a bypass: an instruction from which control reaches the point without
 * starting its statement again. A bypass leaves a mark for the thread, which cancels the point's next firing.
 * The mark's key has the selector in place of a position.
 */
long pass_point(unsigned long cookie, unsigned long goroutine)
{
	unsigned long owner = goroutine ? goroutine : thread_id();
	unsigned long selector = cookie & SELECTOR_MASK;
	long field = plan_of(cookie) + FIELD_BYPASS;

	if (!(flags_of(cookie) & USER_FIRES)) {
		if (is_jump_taken(cookie >> COOKIE_CONDITION))
			calls[process_key(), owner, selector, field] = 1;
		return NO_SELECTOR;
	}
	if (flags_of(cookie) & USER_HAS_LOOP && calls[process_key(), owner, selector, field]) {
		delete(calls, process_key(), owner, selector, field);
		return NO_SELECTOR;
	}
	return selector;
}

long handle_user_event(unsigned long cookie)
{
	long event = event_of(cookie);
	unsigned long stack = __user_register(R_SP);
	unsigned long goroutine = flags_of(cookie) & USER_IN_GO ? current_goroutine(stack) : 0;

	if (goroutine == GOROUTINE_UNREADABLE) {
		goroutine = 0;
		if (event == USER_RETURN || event == USER_RETURN_SITE ||
		    event == USER_ENTRY && flags_of(cookie) & USER_HAS_EXIT)
			__lose_returns(1);
		if (event == USER_ENTRY)
			cookie &= ~((unsigned long)(USER_HAS_EXIT | USER_IS_CALLEE) << COOKIE_FLAGS);
	}

	/* Go moves a stack to make it larger, but keeps each frame's distance from the top. */
	unsigned long position = goroutine ? stack - last_stack_top : stack;
	unsigned long slot = slot_of_pending_call(position);

	if (flags_of(cookie) & USER_IN_GO)
		goroutine_of_firing = goroutine ? goroutine : thread_id();
	if (event == USER_LOOP || event == USER_NEAR_TAIL_CALL || event == USER_FAR_TAIL_CALL) {
		if (!is_jump_taken(cookie >> COOKIE_CONDITION))
			return NO_SELECTOR;
		if (event == USER_LOOP)
			calls[process_key(), goroutine, slot, plan_of(cookie) + FIELD_LOOP] = register_checksum();
		else if (__has_user_exits)
			make_tail_call(cookie, goroutine, slot);
	} else if (event == USER_ENTRY) {
		return enter_function(cookie, goroutine, slot);
	} else if (__has_user_exits && (event == USER_RETURN || event == USER_RETURN_SITE)) {
		return leave_function(cookie, goroutine, position);
	} else if (event == USER_POINT) {
		return pass_point(cookie, goroutine);
	} else if (__has_user_exits && event == USER_APPROACH) {
		approach_return_site(cookie, goroutine, position);
	} else if (event == USER_GOROUTINE_END) {
		__forget_goroutine();
	} else if (event != USER_BEFORE_EXEC || flags_of(cookie) & USER_IF_FOLLOWED || would_notice_stop()) {
		asked_cookie = cookie;
		/*
		 * The result or the first argument. For 32-bit code, the stack pointer, from which the
		 * runtime reads it.
		 */
		asked_address = event == USER_RESOLVED ? __user_register(REGISTER_RESULT) :
				flags_of(cookie) & USER_IN_32_BIT ? stack :
				goroutine ? __user_register(REGISTER_GO_ARGUMENT_1) : __user_register(REGISTER_ARGUMENT_1);
		asked_length = 0;
		must_ask = 1;
	}
	return NO_SELECTOR;
}

/* Handles a breakpoint's event, and returns the selector of the probes to fire. Runs once for each hit. */
long track_user_event(void)
{
	unsigned long cookie = __cookie;
	long selector = NO_SELECTOR;
	int counts = 1;

	if (__follows)
		counts = !(flags_of(cookie) & USER_IF_FOLLOWED) || is_followed(__task) && !is_launching();
	else if (__is_group)
		counts = !(flags_of(cookie) & USER_IF_FOLLOWED) || is_chosen(__task);
	if (counts) {
		if (__has_user_exits && has_answer)
			apply_answer();
		selector = handle_user_event(cookie);
	}
	return tracked_selector = selector;
}

unsigned long firing_goroutine(void) { return goroutine_of_firing; }
unsigned long top_of_goroutine_stack(void) { return goroutine_of_firing == last_goroutine ? last_stack_top : 0; }
long shared_selector(void) { return tracked_selector; }

/*
 * Where the call left its function: the offset of the return or tail call from the function's
 * start.
 */
long exit_offset(void) { return exit_cookie << 64 - COOKIE_EVENT >> 64 - COOKIE_EVENT; }

long call_duration(void)
{
	__require(__user_point == FUNCTION_EXIT, "call_time() needs the exit probe of a user function");
	return duration_of_call;
}

/* Sends the thread's pending request to the runtime, and waits. It runs at the breakpoint that made it. */
@@__user:wait
when (must_ask)
{
	long start = __helper(BPF_FUNC_ktime_get_ns);

	must_ask = 0;
	answer = __ask(asked_cookie, process_id(), thread_id(), asked_address, asked_length, 0, 0);
	time_waited = __helper(BPF_FUNC_ktime_get_ns) - start;
	has_answer = asked_length > 0;
	if (has_answer && answer < asked_length)
		__lose_returns(asked_length);
}

/*
 * A sleepable clause that acts only if the breakpoint has a cookie: before a probe in Go, and at a
 * call that maps memory.
 */
@@__user:wait
when (__cookie)
{
	if (flags_of(__cookie) & USER_IN_GO)
		current_goroutine(__user_register(R_SP));
	else
		wait_before_remap(__cookie);
}

/*
 * At each exec after the first, the command that vtrace started stops itself, so that vtrace can
 * probe the new program and then continue it. A command that could notice the stop has waited
 * before the exec instead. For a watchpoint, the site's
 * number is 1, and the first exec counts too.
 */
int has_command_started;

@@__user:exec
{
	if (has_command_started || __family_number) {
		long event = would_notice_stop() ? USER_UNSTOPPED_EXEC : USER_AFTER_EXEC;

		if (event == USER_AFTER_EXEC)
			__helper(BPF_FUNC_send_signal, SIGSTOP);
		__ask(event << COOKIE_EVENT, process_id(), thread_id(), 0, 0, 0, 0);
	}
	has_command_started = 1;
}

/*
 * Wait points run the BPF program of the user probes. This empty clause makes sure that there is
 * such a program, even if the script has only watchpoints.
 */
@@__user:idle {}
