/*
 * The frames of Go's functions. The return address is saved at the stack pointer, and the caller's
 * frame pointer in the word below it, which the new frame pointer points to.
 */
#include <string.h>

#include "runtime/arch/arm64/stacks/shape.h"

enum { GOROUTINE_REGISTER = 28, INJECTED_BYTES = 16 };

static struct unwind_rule rule_of_size(int32_t size)
{
	struct unwind_rule rule = fixed_rule_of(RULE_FRAMELESS, WORD);

	if (size) {
		rule.cfa.offset = size;
		rule.pc = (struct recovery){ -size, REGISTER_CFA, RECOVER_LOAD };
		rule.frame = (struct recovery){ -size - WORD, REGISTER_CFA, RECOVER_LOAD };
		rule.flags = 0;
	}
	return rule;
}

/*
 * A signal handler makes a goroutine call these. It pushes the link register of the interrupted
 * function, and puts the address of the interrupted instruction in its place.
 */
static bool is_injected(const char *name)
{
	return strcmp(name, "runtime.asyncPreempt") == 0 || strcmp(name, "runtime.sigpanic") == 0;
}

static void visit_clone(const struct machine_code *code, const struct unwind_rule *rule,
			rule_visitor *visit, void *context)
{
	struct unwind_rule changed = *rule;

	for (uint64_t at = code->address; at - code->address < code->size;
	     at += INSTRUCTION_BYTES) {
		if (word_at(code, at) == A64_SVC && changed.flags == rule->flags)
			changed.flags |= RULE_ENDS_IN_CHILD;
		visit(context, at, at + INSTRUCTION_BYTES, &changed);
		/*
		 * Only the new thread runs the code after the first return, so its stack ends
		 * there.
		 */
		if (flow_at(code, at) == FLOW_RETURN)
			changed.flags = RULE_ENDS;
	}
}

/* The function through which C calls Go saves its registers as C does. */
static void visit_as_c(const struct machine_code *code, int32_t size, rule_visitor *visit,
		       void *context)
{
	struct shape shape = { .height = size, .has_link = true };
	struct unwind_rule rule;

	for (uint64_t at = code->address; at - code->address < code->size;
	     at += INSTRUCTION_BYTES) {
		visit(context, at, at + INSTRUCTION_BYTES,
		      shape_rule(&shape, &rule) ? &rule : NULL);
		shape_advance(&shape, word_at(code, at));
	}
}

/* Whether the instruction loads register `number` from a struct's member; if so, sets `offset`. */
static bool loads_member(uint32_t word, uint8_t number, int64_t *offset)
{
	struct memory_access access;

	if (!decode_memory_access(word, &access) || !access.loads || access.is_vector ||
	    access.first != number || access.base == STACK_POINTER)
		return false;
	*offset = access.offset;
	return true;
}

/*
 * The rule for a call on the system stack before Go 1.21, which replaced the frame pointer too. See
 * goroutine_stack() in the prelude for `index_register`.
 */
static struct unwind_rule rule_of_lost_pointer(const struct machine_code *code, uint64_t call,
					       int32_t size)
{
	struct unwind_rule rule = rule_of_size(size);
	int64_t offset = 0;

	rule.flags = RULE_RESUMES_GOROUTINE;
	for (uint64_t at = call; at < run_around(code, call + INSTRUCTION_BYTES).end;
	     at += INSTRUCTION_BYTES)
		if (loads_member(word_at(code, at), GOROUTINE_REGISTER, &offset))
			rule.index_register = (uint16_t)offset;
	return rule;
}

/* A function that runs another on a different stack, and then comes back to its own. */
static void visit_switch(const struct machine_code *code, int32_t size, rule_visitor *visit,
			 void *context)
{
	const uint64_t end = code->address + code->size;
	struct code_range away = { 0 };
	bool has_pointer = true;

	for (uint64_t at = code->address; at < end; at += INSTRUCTION_BYTES) {
		if (replaces_stack_pointer(word_at(code, at))) {
			away.start = away.start ? away.start : at + INSTRUCTION_BYTES;
			away.end = at + INSTRUCTION_BYTES;
		}
	}
	for (uint64_t at = code->address; at < end; at += INSTRUCTION_BYTES) {
		const uint32_t word = word_at(code, at);
		const bool is_indirect_call =
			flow_at(code, at) == FLOW_CALL && !decode_transfer(word, at).target;
		struct unwind_rule rule = rule_of_size(size);

		if (at >= away.start && at < away.end) {
			rule.cfa = (struct recovery){ size + WORD, REGISTER_FRAME, RECOVER_SUM };
			if (!has_pointer)
				rule = is_indirect_call
					       ? rule_of_lost_pointer(code, at, size)
					       : (struct unwind_rule){ .flags = RULE_SWITCHES };
		}
		visit(context, at, at + INSTRUCTION_BYTES, &rule);
		has_pointer &= !loads_member(word, FRAME_POINTER, &(int64_t){ 0 });
	}
}

void visit_go_rules(struct elf_file *file, const struct go_frame_span *span, rule_visitor *visit,
		    void *context)
{
	const struct machine_code code =
		code_in(file, (struct code_range){ span->start, span->end });
	struct unwind_rule rule = rule_of_size((int32_t)span->size);

	if (span->size > span->first_size) {
		rule = rule_of_size((int32_t)span->first_size);
		rule.cfa.offset = (int32_t)span->size;
	}
	if (is_injected(span->name)) {
		rule.stack.offset = INJECTED_BYTES;
		rule.extra = (struct recovery){ 0, REGISTER_CFA, RECOVER_LOAD };
		rule.flags |= RULE_IS_SIGNAL;
	}
	if (elf_file_word(file) != WORD || span->size >= INT32_MAX / 2)
		visit(context, span->start, span->end, NULL);
	else if (strcmp(span->name, "runtime.clone") == 0)
		visit_clone(&code, &rule, visit, context);
	else if (span->size && strcmp(span->name, "crosscall2") == 0)
		visit_as_c(&code, (int32_t)span->size, visit, context);
	else if (span->writes_sp && span->size)
		visit_switch(&code, (int32_t)span->size, visit, context);
	else if (span->writes_sp && strstr(span->name, "gogo"))
		visit(context, span->start, span->end,
		      &(struct unwind_rule){ .flags = RULE_SWITCHES });
	else
		visit(context, span->start, span->end, &rule);
}
