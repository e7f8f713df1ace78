/*
 * Finishes a stack walk that BPF gave up, as in a file whose unwind rules it lacks, from the
 * registers and stack copy that BPF sent. It mirrors lang/prelude/core/unwind.pb.
 */
#include "runtime/stacks/private.h"
#include "runtime/symbols/process/proc.h"

struct walker {
	struct stacks *stacks;
	const struct process_memory *memory;
	struct capture *capture;
	struct walk_state state;
	struct known_file *missed; /* the file of `state.mapping`, where BPF stopped; may be NULL */
	bool is_return, is_first;
	struct unwind_rule inferred; /* a rule inferred from the code at the pc */
};

/* The mapping and file that contain an address. */
struct code_place {
	bool is_code, has_file;
	const struct known_file *file; /* NULL if the file cannot be read */
	uint64_t offset;
};

void mark_flaw(struct stacks *stacks, struct capture *capture, enum stack_flaw flaw)
{
	const uint32_t place = capture->user.count ? vec_last(&capture->user).place : 0;

	__atomic_add_fetch(&stacks->state->flaws[flaw], 1, __ATOMIC_RELAXED);
	vec_push(capture->arena, &capture->user,
		 { .value = flaw, .place = place, .kind = FRAME_MARK });
}

static struct code_place locate(struct walker *w, uint64_t address)
{
	const struct code_mapping *mapping = &w->state.mapping;

	if (address >= mapping->start && address < mapping->end)
		return (struct code_place){ true, mapping->has_file, w->missed,
					    address - mapping->origin };

	const struct region region =
		symbolizer_region(w->stacks->symbolizer, w->capture->space, address);

	return (struct code_place){ .is_code = region.end || region.is_contested,
				    .has_file = region.binary || region.is_contested,
				    .file = know_binary(w->stacks, region.binary),
				    .offset = address - region.origin };
}

/*
 * Returns the code from the pc on, from BPF's copy or else from the live process. Earlier code is
 * left out, since its instruction boundaries are unknown.
 */
static struct machine_code code_ahead(const struct walker *w, uint8_t bytes[CODE_WINDOW])
{
	enum { STEP_BYTES = 16 };
	struct machine_code code = { bytes, w->state.registers[REGISTER_PC], 0,
				     w->state.word == 4 };

	for (size_t size = STEP_BYTES - code.address % STEP_BYTES;
	     code.size + size <= CODE_WINDOW &&
	     memory_read(w->memory, code.address + code.size, bytes + code.size, size);
	     size = STEP_BYTES)
		code.size += size;
	if (!code.size)
		code.size =
			proc_read_memory(w->capture->space.pid, code.address, bytes, CODE_WINDOW);
	return code;
}

static const struct unwind_rule *rule_at(const struct walker *w, const struct code_place *place)
{
	const struct known_file *file = place->file;
	uint32_t number = fixed_rule(RULE_FRAME_POINTER, w->state.word);

	if (file && file->rows.count)
		number = rows_find(&file->rows, place->offset);
	else if (w->is_first && !place->has_file)
		number = w->state.guess % RULES_MAX;
	else if (!file && place->has_file)
		number = fixed_rule(RULE_UNKNOWN, w->state.word);
	return &w->stacks->book.rules[number];
}

static bool load(const struct walker *w, uint64_t address, uint64_t *value)
{
	*value = 0;
	return memory_read(w->memory, address, value, w->state.word);
}

static bool recover(const struct walker *w, struct recovery recovery, uint64_t *value)
{
	const uint64_t sum = w->state.registers[recovery.base] + (uint64_t)(int64_t)recovery.offset;

	if (recovery.way == RECOVER_LOAD)
		return load(w, sum, value);
	if (recovery.way == RECOVER_SUM)
		*value = sum;
	return true;
}

/*
 * Recovers the stack pointer after a callee was unwound by its frame pointer, which on arm64 does
 * not give the caller's stack pointer. Must match find_lost_stack() in the prelude.
 */
static void find_lost_stack(struct walker *w, const struct unwind_rule *rule)
{
	uint64_t *registers = w->state.registers;
	const uint64_t stack = registers[REGISTER_FRAME] -
			       (uint64_t)((int64_t)rule->frame.offset + rule->cfa.offset);

	if (w->state.is_stack_lost && rule->cfa.base == REGISTER_STACK &&
	    rule->frame.way == RECOVER_LOAD && rule->pc.offset == rule->frame.offset + 8 &&
	    stack - registers[REGISTER_STACK] < FRAME_BYTES_MAX)
		registers[REGISTER_STACK] = stack;
}

/* Applies `rule` to reach the caller. False if the return address is outside the copied stack. */
static bool step_out(struct walker *w, const struct unwind_rule *rule)
{
	find_lost_stack(w, rule);

	uint64_t *registers = w->state.registers;
	uint64_t cfa = registers[rule->cfa.base] + (uint64_t)(int64_t)rule->cfa.offset;

	if (rule->flags & RULE_IS_INDEXED)
		cfa += 8 * registers[rule->index_register];
	if (rule->cfa.way == RECOVER_LOAD && !load(w, cfa, &cfa))
		return false;
	registers[REGISTER_CFA] = cfa + (uint64_t)(int64_t)rule->cfa_addend;

	struct walk_state caller = w->state;

	recover(w, rule->frame, &caller.registers[REGISTER_FRAME]);
	recover(w, rule->extra, &caller.registers[REGISTER_EXTRA]);
	if (!recover(w, rule->pc, &caller.registers[REGISTER_PC]) ||
	    !recover(w, rule->stack, &caller.registers[REGISTER_STACK]))
		return false;
	caller.registers[REGISTER_PC] &= w->stacks->state->code_address_mask;
	caller.is_innermost = false;
	caller.is_stack_lost = !!(rule->flags & RULE_LOSES_STACK);
	w->state = caller;
	w->is_return = !(rule->flags & RULE_IS_SIGNAL);
	return true;
}

static bool is_outermost(const struct walker *w, const struct unwind_rule *rule)
{
	return rule->flags & RULE_ENDS ||
	       (rule->flags & RULE_ENDS_IN_CHILD && w->state.is_innermost &&
		!w->state.registers[REGISTER_CALL_RESULT]);
}

static void push_frame(struct walker *w, const struct code_place *place,
		       const struct unwind_rule *rule)
{
	const uint64_t number = place->file ? place->file->note.number : 0;

	vec_push(w->capture->arena, &w->capture->user,
		 { .value = w->state.registers[REGISTER_PC],
		   .detail = number ? number << 32 | (uint32_t)place->offset : 0,
		   .place = (uint32_t)w->state.registers[REGISTER_STACK],
		   .kind = FRAME_IN_NATIVE,
		   .is_return = w->is_return &&
				(w->state.is_innermost || !(rule->flags & RULE_IS_SIGNAL)) });
}

/* Lets each language try to unwind the latest frame, which is in JIT-compiled code. */
static enum step_outcome step_generated(struct walker *w)
{
	enum step_outcome outcome = STEP_NOT_OURS;

	for (size_t i = 0; i < LANGUAGES && outcome == STEP_NOT_OURS; i++)
		if (languages[i]->step && w->state.word == sizeof(uint64_t))
			outcome = languages[i]->step(w->stacks, w->capture->space, w->memory,
						     &w->state, &vec_last(&w->capture->user));
	if (outcome == STEP_TAKEN) {
		w->state.is_innermost = w->state.is_stack_lost = false;
		w->is_return = true;
	}
	return outcome;
}

/* Whether the frame's link register, if it has one, still holds what the frame left there. */
static bool knows_link(const struct walker *w)
{
	return has_link_register && (w->state.is_innermost || !w->is_return);
}

static bool leads_to_code(const struct walker *w, const struct unwind_rule *rule)
{
	struct walker trial = *w;

	return (!(rule->flags & RULE_NEEDS_LINK) || knows_link(w)) && step_out(&trial, rule) &&
	       locate(&trial, trial.state.registers[REGISTER_PC] - 1).is_code;
}

/*
 * Whether the code may have no frame yet, so that its return address is not beside the saved frame
 * pointer.
 */
static bool may_be_frameless(struct walker *w)
{
	uint64_t slot = w->state.registers[REGISTER_STACK], value = 0;

	if (knows_link(w))
		return true;
	for (int i = 0; i < JIT_SLOTS_SEARCHED && slot < w->state.registers[REGISTER_FRAME];
	     i++, slot += w->state.word)
		if (load(w, slot, &value) &&
		    locate(w, value & w->stacks->state->code_address_mask).is_code)
			return true;
	return false;
}

/*
 * Picks the unwind rule for JIT-compiled code, which usually keeps a frame pointer. If that is in
 * doubt, a rule is inferred from the instructions; failing that, it is marked as a guess.
 */
static const struct unwind_rule *rule_of_generated(struct walker *w, const struct unwind_rule *rule)
{
	const bool is_plausible = leads_to_code(w, rule);
	uint8_t bytes[CODE_WINDOW];

	if (is_plausible && (rule->cfa.base != REGISTER_FRAME || !may_be_frameless(w)))
		return rule;

	const struct machine_code code = code_ahead(w, bytes);

	if (infer_rule_ahead(&code, &w->inferred) && leads_to_code(w, &w->inferred))
		return &w->inferred;
	return restores_frame(&code)
		       ? rule
		       : &w->stacks->book.rules[fixed_rule(RULE_UNKNOWN, w->state.word)];
}

/*
 * Unwinds a native frame. Returns false if the walk ends; `flaw` then says why, or is STACK_FLAWS
 * at the true end of the stack.
 */
static bool step_native(struct walker *w, const struct unwind_rule *rule, bool has_file,
			enum stack_flaw *flaw)
{
	const bool has_table = !(rule->flags & RULE_IS_INFERRED);
	const bool is_innermost = w->state.is_innermost;
	/* Go's struct g, which would lead to the goroutine's stack, is not in the copied memory. */
	const bool switches = rule->flags & (RULE_SWITCHES | RULE_RESUMES_GOROUTINE);

	*flaw = switches ? FLAW_SWITCH : FLAW_NO_RULE;
	if (switches || (rule->flags & RULE_NEEDS_REGISTERS && !is_innermost) ||
	    (rule->flags & RULE_NEEDS_LINK && !knows_link(w)) ||
	    (rule->flags & RULE_TRUSTS_CALLEE && w->capture->user.count > 2))
		return false;

	const bool has_stepped = step_out(w, rule);

	if (has_table && !(has_stepped && is_innermost))
		*flaw = has_stepped ? STACK_FLAWS : FLAW_UNREADABLE;
	/* A program's first function is called with 0 as its frame pointer and in its link
	 * register. */
	if (has_link_register && has_stepped && !(rule->flags & RULE_IS_GUESS) && has_file &&
	    !w->state.registers[REGISTER_FRAME])
		*flaw = STACK_FLAWS;
	return has_stepped && (w->state.registers[REGISTER_PC] || !w->is_return);
}

/* Returns why the stack was truncated, or STACK_FLAWS if it is complete. */
static enum stack_flaw walk(struct walker *w, size_t room)
{
	for (bool was_guessed = false;; w->is_first = false) {
		const struct code_place place =
			locate(w, w->state.registers[REGISTER_PC] - w->is_return);
		const struct unwind_rule *rule = rule_at(w, &place);
		enum stack_flaw flaw;

		if (!place.is_code)
			return FLAW_NO_RULE;
		if (was_guessed)
			mark_flaw(w->stacks, w->capture, FLAW_GAP);
		if (w->capture->user.count >= NATIVE_FRAMES_MAX)
			return FLAW_DEPTH;
		push_frame(w, &place, rule);

		const enum step_outcome outcome =
			place.has_file ? STEP_NOT_OURS : step_generated(w);

		if (w->capture->user.count >= room || is_outermost(w, rule))
			return STACK_FLAWS;
		if (outcome == STEP_FAILED)
			return FLAW_JAVA;
		if (outcome == STEP_NOT_OURS && !place.has_file)
			rule = rule_of_generated(w, rule);
		if (outcome == STEP_NOT_OURS && !step_native(w, rule, place.has_file, &flaw))
			return flaw;
		was_guessed = outcome == STEP_NOT_OURS && rule->flags & RULE_IS_GUESS;
	}
}

void finish_walk(struct stacks *stacks, const struct stack_record *record,
		 const struct process_memory *memory, size_t room, struct capture *capture)
{
	/* Read new mappings first: a new file may just have been mapped over a known one. */
	symbolizer_refresh(stacks->symbolizer);
	/* Give BPF the rules of newly mapped interpreters now, not after all the queued walks. */
	preload_new_files(stacks);

	struct walker w = { .stacks = stacks,
			    .memory = memory,
			    .capture = capture,
			    .state = record->state,
			    .missed = record->state.mapping.has_file
					      ? know_missed_file(stacks, record)
					      : NULL,
			    .is_first = true,
			    .is_return = vec_last(&capture->user).is_return };

	/* Drop the last frame: walk() adds it again, this time with its file. */
	capture->user.count--;
	/*
	 * BPF had no note for this executable, so the mapping's origin and end are only now known.
	 */
	if (w.missed && w.state.mapping.is_program) {
		w.state.mapping.origin = w.state.mapping.start - w.missed->note.code_offset;
		w.state.mapping.end = w.state.mapping.start + w.missed->note.code_size;
	}

	const enum stack_flaw flaw = walk(&w, room);

	if (flaw != STACK_FLAWS)
		mark_flaw(stacks, capture, flaw);
}
