/*
 * Infers unwind rules from the instructions of code that has no unwind information, such as musl,
 * the vDSO and the PLT.
 *
 * The frame's layout, called its shape, is known at a function's entry, and is carried forwards
 * along the control flow. The rest must be guessed: a call may or may not return, and code that
 * only an indirect jump reaches may be a function or a case of a switch. Each guess is a trial,
 * which is undone if it leads to a contradiction, such as a return with part of the frame left.
 * Code for which every trial fails gets no rule.
 */
#include <string.h>

#include "runtime/arch/arm64/stacks/shape.h"

struct step {
	struct shape shape;
	uint16_t flags; /* enum rule_flag */
	bool is_known;	/* `shape` is valid */
	bool is_called;
};

struct step_list {
	VEC_FIELDS(struct step *);
};

struct analysis {
	struct arena arena;
	const struct machine_code *code;
	struct step *steps;
	size_t count;
	struct step_list reached; /* the steps that the current trial has given a shape */
	struct step_list calls;	  /* the calls with a shape, in the order in which they got it */
	bool is_certain;	  /* the current trial started at what is known to be an entry */
};

static uint64_t address_of(const struct analysis *a, const struct step *step)
{
	return a->code->address + (uint64_t)(step - a->steps) * INSTRUCTION_BYTES;
}

static uint32_t word_of(const struct analysis *a, const struct step *step)
{
	return word_at(a->code, address_of(a, step));
}

static struct transfer transfer_of(const struct analysis *a, const struct step *step)
{
	return decode_transfer(word_of(a, step), address_of(a, step));
}

static struct step *step_at(const struct analysis *a, uint64_t address)
{
	const uint64_t index = (address - a->code->address) / INSTRUCTION_BYTES;

	return index < a->count ? &a->steps[index] : NULL;
}

static bool is_frameless(const struct shape *shape)
{
	return shape->has_link && shape->height <= 0 && !shape->pointer_height;
}

static bool is_breakpoint(uint32_t word)
{
	return (word & 0xffe0001f) == 0xd4200000;
}

static bool agree(const struct shape *a, const struct shape *b)
{
	if (a->pointer_height && b->pointer_height)
		return a->pointer_height == b->pointer_height;
	return a->height == b->height || a->height == NO_HEIGHT || b->height == NO_HEIGHT;
}

/*
 * Propagates `shape` to `step`, which is NULL outside the code. Returns false if it contradicts
 * what is already known.
 */
static bool reach(struct analysis *a, struct step *step, const struct shape *shape)
{
	if (!step || (step->is_called && a->reached.count))
		return a->is_certain || is_frameless(shape);
	if (step->is_known)
		return agree(&step->shape, shape);
	step->shape = *shape;
	step->is_known = true;
	vec_push(&a->arena, &a->reached, step);
	return true;
}

static bool follow(struct analysis *a, struct step *step)
{
	const struct transfer transfer = transfer_of(a, step);
	struct shape shape = step->shape;

	if (step->flags & RULE_ENDS)
		return true;
	if (!shape_advance(&shape, word_of(a, step)))
		return false;
	if (transfer.flow == FLOW_RETURN)
		return is_frameless(&shape) || (a->is_certain && !shape.has_link && !shape.link_at);
	/*
	 * Code may discard its return address only if it never returns. Accept that only in a trial
	 * that started at a known entry.
	 */
	if (!shape.has_link && !shape.link_at)
		return a->is_certain;
	/* Like a call, a breakpoint may or may not come back. */
	if (transfer.flow == FLOW_CALL || is_breakpoint(word_of(a, step))) {
		vec_push(&a->arena, &a->calls, step);
		return true;
	}
	if (transfer.target && !reach(a, step_at(a, transfer.target), &shape))
		return false;
	return (transfer.flow != FLOW_NEXT && transfer.flow != FLOW_BRANCH) ||
	       reach(a, step_at(a, address_of(a, step + 1)), &shape);
}

/*
 * Gives `start` a shape and propagates it as far as the next calls. On a contradiction, undoes that
 * and returns false.
 */
static bool try_shape(struct analysis *a, struct step *start, struct shape shape, bool is_certain)
{
	const size_t calls = a->calls.count;

	a->reached.count = 0;
	a->is_certain = is_certain;

	bool holds = reach(a, start, &shape);

	for (size_t i = 0; holds && i < a->reached.count; i++)
		holds = follow(a, a->reached.items[i]);
	if (holds)
		return true;
	vec_each(step, &a->reached)
		(*step)->is_known = false;
	a->calls.count = calls;
	return false;
}

/*
 * Assumes that each call returns, unless that leads to a contradiction. Calls that are reached in
 * this way are tried too.
 */
static void cross_calls(struct analysis *a)
{
	for (size_t i = 0; i < a->calls.count; i++) {
		struct step *call = a->calls.items[i];
		struct step *next = step_at(a, address_of(a, call + 1));
		struct shape shape = call->shape;

		shape_advance(&shape, word_of(a, call));
		if (next && !next->is_called)
			try_shape(a, next, shape, false);
	}
	a->calls.count = 0;
}

/*
 * Guesses a shape for code to which no known path leads. After an indirect jump, the code is first
 * tried as a case of that switch; otherwise as a function. The last guess is an exception handler.
 */
static void guess_the_rest(struct analysis *a)
{
	const struct step *dispatch = NULL, *call = NULL;

	for (struct step *step = a->steps; step < a->steps + a->count; step++) {
		if (step->is_called)
			dispatch = call = NULL;
		if (!step->is_known && !step->is_called && !is_padding_word(word_of(a, step)) &&
		    !(dispatch && try_shape(a, step, dispatch->shape, false))) {
			if (try_shape(a, step, SHAPE_AT_ENTRY, false))
				dispatch = call = NULL;
			else if (call)
				try_shape(a, step, call->shape, false);
		}
		cross_calls(a);
		if (!step->is_known || is_frameless(&step->shape))
			continue;

		const struct transfer transfer = transfer_of(a, step);

		/*
		 * An indirect jump may be a switch. The PLT's first stub also jumps through x17
		 * while it has a frame, but is not one.
		 */
		if (transfer.flow == FLOW_JUMP && !transfer.target &&
		    (transfer.through != VENEER_REGISTER + 1 || step->shape.frame_at))
			dispatch = step;
		if (transfer.flow == FLOW_CALL)
			call = step;
	}
}

static void find_shapes(struct analysis *a)
{
	for (struct step *step = a->steps; step < a->steps + a->count; step++)
		if (step->is_called)
			try_shape(a, step, SHAPE_AT_ENTRY, true);
	cross_calls(a);
	guess_the_rest(a);
}

static void mark(const struct analysis *a, struct code_range range, uint16_t flags)
{
	for (uint64_t at = range.start; at < range.end && step_at(a, at); at += INSTRUCTION_BYTES)
		step_at(a, at)->flags = flags;
}

/* Marks the padding, and the code that jumps to another frame, as longjmp() does. */
static void find_ends(const struct analysis *a)
{
	for (struct step *step = a->steps; step < a->steps + a->count; step++) {
		const uint32_t word = word_of(a, step);

		/* A function may start with a nop, as a placeholder for a bti instruction. */
		if (!step->is_known && word == A64_NOP && step[1].is_known &&
		    is_frameless(&step[1].shape)) {
			step->shape = step[1].shape;
			step->is_known = true;
		}
		/* Only a made-up return address, such as makecontext()'s, can point into padding.
		 */
		if (!step->is_known && !step->flags && is_padding_word(word))
			step->flags = RULE_ENDS;
		if (replaces_stack_pointer(word) && !(step->is_known && step->shape.pointer_height))
			mark(a, run_around(a->code, address_of(a, step)), RULE_SWITCHES);
	}
}

static bool find_rule(const struct step *step, struct unwind_rule *rule)
{
	const bool is_last = step->flags & (RULE_ENDS | RULE_SWITCHES);

	if (is_last)
		*rule = (struct unwind_rule){ 0 };
	else if (!step->is_known || !shape_rule(&step->shape, rule))
		return false;
	rule->flags |= step->flags | RULE_IS_INFERRED;
	return true;
}

static bool is_alike(const struct step *a, const struct step *b)
{
	return a->flags == b->flags && a->is_known == b->is_known &&
	       (!a->is_known ||
		(memcmp(&a->shape, &b->shape, offsetof(struct shape, constant)) == 0 &&
		 a->shape.has_link == b->shape.has_link));
}

/*
 * The rule of sigreturn code also covers the byte before it, since a walk looks up a return address
 * minus one.
 */
static void visit_rules(const struct analysis *a, rule_visitor *visit, void *context)
{
	const struct step *first = a->steps, *end = a->steps + a->count;
	struct unwind_rule rule;

	for (const struct step *step = a->steps; step <= end; step++) {
		const uint64_t address = address_of(a, step);
		const struct unwind_rule *signal_rule = signal_return_at(a->code, address);

		if (step > first && (step == end || signal_rule || !is_alike(first, step))) {
			visit(context, address_of(a, first), address - !!signal_rule,
			      find_rule(first, &rule) ? &rule : NULL);
			first = step;
		}
		if (signal_rule) {
			first = ++step + 1;
			visit(context, address - (address > a->code->address), address_of(a, first),
			      signal_rule);
		}
	}
}

/*
 * Whether a call's target may be a function's entry. Data among the code can decode as a call, so a
 * target that the previous instruction falls into is not trusted.
 */
static bool may_be_entry(const struct analysis *a, uint64_t address)
{
	const uint64_t before = address - INSTRUCTION_BYTES;
	const enum control_flow flow = flow_at(a->code, before);

	return step_at(a, address) && (is_padding_word(word_at(a->code, before)) ||
				       (flow != FLOW_NEXT && flow != FLOW_BRANCH));
}

static void start_analysis(struct analysis *a, const struct machine_code *code)
{
	*a = (struct analysis){ .code = code, .count = code->size / INSTRUCTION_BYTES };
	a->steps = ARENA_ARRAY(&a->arena, struct step, a->count + 1);
	for (struct step *step = a->steps; step < a->steps + a->count; step++) {
		const struct transfer transfer = transfer_of(a, step);
		struct clone_code clone;

		if (transfer.flow == FLOW_CALL && transfer.target &&
		    may_be_entry(a, transfer.target))
			step_at(a, transfer.target)->is_called = true;
		if (word_of(a, step) == A64_SVC && clone_at(code, address_of(a, step), &clone)) {
			mark(a, clone.both, RULE_ENDS_IN_CHILD);
			mark(a, clone.child, RULE_ENDS);
		}
	}
}

void visit_function_rules(const struct machine_code *function, rule_visitor *visit, void *context)
{
	struct analysis a;

	start_analysis(&a, function);
	a.steps->is_called = true;
	find_shapes(&a);
	find_ends(&a);
	visit_rules(&a, visit, context);
	arena_free(&a.arena);
}

/* Most code without unwind information is only padding, and needs no analysis. */
static bool is_all_padding(const struct machine_code *code)
{
	for (uint64_t at = 0; at < code->size; at += INSTRUCTION_BYTES)
		if (!is_padding_word(word_at(code, code->address + at)))
			return false;
	return true;
}

void visit_gap_rules(const struct machine_code *gap, uint64_t entry, rule_visitor *visit,
		     void *context)
{
	const uint64_t end = gap->address + gap->size;
	struct analysis a;

	if (gap->is_32_bit || gap->address % INSTRUCTION_BYTES) {
		visit(context, gap->address, end, NULL);
		return;
	}
	if (is_all_padding(gap)) {
		visit(context, gap->address, end, &(struct unwind_rule){ .flags = RULE_ENDS });
		return;
	}
	start_analysis(&a, gap);
	find_shapes(&a);
	find_ends(&a);
	if (step_at(&a, entry) && !step_at(&a, entry)->is_called) {
		uint64_t at = entry;

		while (flow_at(gap, at) == FLOW_NEXT || flow_at(gap, at) == FLOW_CALL) {
			if (step_at(&a, at)->is_called)
				break;
			step_at(&a, at)->flags = RULE_ENDS;
			at += INSTRUCTION_BYTES;
		}
	}
	visit_rules(&a, visit, context);
	if (gap->size % INSTRUCTION_BYTES)
		visit(context, end - gap->size % INSTRUCTION_BYTES, end, NULL);
	arena_free(&a.arena);
}
