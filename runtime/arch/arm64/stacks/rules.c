/* The rules for code that no file describes, such as a JIT compiler's. */
#include "runtime/arch/arm64/stacks/shape.h"

enum { PATHS_MAX = 16, STEPS_MAX = 4096, SAVES_MAX = 4 };

/*
 * The frame pointer points at a record of the caller's frame pointer and the return address. That
 * may be anywhere in the frame, so the caller's stack pointer is only known to be above it.
 */
struct unwind_rule fixed_rule_of(enum fixed_rule number, unsigned word)
{
	struct unwind_rule rule = { .cfa = { 0, REGISTER_STACK, RECOVER_SUM },
				    .pc = { 0, REGISTER_EXTRA, RECOVER_SUM },
				    .stack = { 0, REGISTER_CFA, RECOVER_SUM },
				    .flags = RULE_NEEDS_LINK };

	(void)word;
	if (number == RULE_FRAMELESS)
		return rule;
	rule.cfa.offset = 2 * WORD;
	rule.cfa.base = number == RULE_PUSHED ? REGISTER_STACK : REGISTER_FRAME;
	rule.pc = (struct recovery){ -WORD, REGISTER_CFA, RECOVER_LOAD };
	rule.frame = (struct recovery){ -2 * WORD, REGISTER_CFA, RECOVER_LOAD };
	rule.flags = RULE_LOSES_STACK;
	return rule;
}

/*
 * A path through the code ahead. Its registers are expressed in terms of those at the path's start.
 */
struct path {
	uint64_t pc;
	struct recovery stack, frame, link; /* RECOVER_SAME stands for an unknown value */
	struct {
		struct recovery place, value;
	} saves[SAVES_MAX];
	size_t save_count;
	bool has_lost_stack; /* an unknown amount has been popped */
};

static struct recovery *register_of(struct path *path, uint8_t number)
{
	return number == STACK_POINTER	 ? &path->stack
	       : number == FRAME_POINTER ? &path->frame
	       : number == LINK_REGISTER ? &path->link
					 : NULL;
}

static struct recovery sum_of(struct path *path, uint8_t number, int64_t addend)
{
	const struct recovery *value = register_of(path, number);

	if (!value || value->way != RECOVER_SUM ||
	    (number == STACK_POINTER && path->has_lost_stack))
		return (struct recovery){ 0 };
	return (struct recovery){ (int32_t)((uint32_t)value->offset + (uint32_t)addend),
				  value->base, RECOVER_SUM };
}

static struct recovery loaded_from(const struct path *path, struct recovery place)
{
	for (size_t i = path->save_count; i-- > 0;)
		if (path->saves[i].place.base == place.base &&
		    path->saves[i].place.offset == place.offset)
			return path->saves[i].value;
	place.way = place.way == RECOVER_SUM ? RECOVER_LOAD : RECOVER_SAME;
	return place;
}

/* Returns false if the path has saved more than it can keep track of. */
static bool follow_access(struct path *path, const struct memory_access *access)
{
	const int64_t offset = access->addressing == ADDRESS_POST_INDEXED ? 0 : access->offset;
	const uint8_t base = access->index == NO_OPERAND ? access->base : NO_OPERAND;
	const struct recovery places[] = { sum_of(path, base, offset),
					   sum_of(path, base, offset + WORD) };
	const uint8_t numbers[] = { access->first, access->second };

	for (size_t i = 0; i < COUNT_OF(numbers) && !access->is_vector; i++) {
		struct recovery *value = register_of(path, numbers[i]);

		if (value && access->loads)
			*value = loaded_from(path, places[i]);
		if (!value || !access->stores)
			continue;
		if (path->save_count == SAVES_MAX)
			return false;
		path->saves[path->save_count].place = places[i];
		path->saves[path->save_count++].value = *value;
	}
	if (access->addressing != ADDRESS_OFFSET && register_of(path, access->base))
		*register_of(path, access->base) = sum_of(path, base, access->offset);
	return true;
}

static bool follow(struct path *path, uint32_t word)
{
	struct memory_access access;
	struct constant_sum sum;
	struct register_sum pop;

	if (is_hint(word))
		return true;
	if (decode_memory_access(word, &access) && access.is_plain)
		return follow_access(path, &access);
	if (decode_constant_sum(word, path->pc, &sum) && register_of(path, sum.destination)) {
		*register_of(path, sum.destination) = sum_of(path, sum.source, sum.constant);
		path->has_lost_stack &= sum.destination != STACK_POINTER;
	} else if (decode_register_sum(word, &pop) && pop.destination == STACK_POINTER &&
		   pop.first == STACK_POINTER && !pop.is_subtraction) {
		path->has_lost_stack = true;
	} else {
		for (unsigned number = FRAME_POINTER; number <= STACK_POINTER; number++)
			if (decode_register_use(word).written & register_bit(number))
				*register_of(path, (uint8_t)number) = (struct recovery){ 0 };
	}
	return true;
}

static bool rule_at_return(const struct path *path, struct unwind_rule *rule)
{
	*rule = (struct unwind_rule){
		.cfa = path->stack,
		.pc = path->link,
		.stack = { 0, REGISTER_CFA, RECOVER_SUM },
		.frame = path->frame,
		.flags = RULE_IS_INFERRED | (path->has_lost_stack ? RULE_LOSES_STACK : 0) |
			 (path->link.base == REGISTER_EXTRA ? RULE_NEEDS_LINK : 0),
	};
	return path->stack.way == RECOVER_SUM && path->link.way && path->frame.way;
}

/* Follows the code to a return. Only forward jumps are taken, so every path ends. */
bool infer_rule_ahead(const struct machine_code *code, struct unwind_rule *rule)
{
	struct path paths[PATHS_MAX] = { { .pc = code->address,
					   .stack = { 0, REGISTER_STACK, RECOVER_SUM },
					   .frame = { 0, REGISTER_FRAME, RECOVER_SUM },
					   .link = { 0, REGISTER_EXTRA, RECOVER_SUM } } };
	size_t count = 1;

	for (int steps = 0; count && steps < STEPS_MAX; steps++) {
		struct path *path = &paths[count - 1];
		const uint32_t word = word_at(code, path->pc);
		const struct transfer transfer = decode_transfer(word, path->pc);
		const bool is_forward = transfer.target > path->pc;

		if (transfer.flow == FLOW_RETURN && transfer.through == LINK_REGISTER &&
		    rule_at_return(path, rule))
			return true;
		if (transfer.flow == FLOW_RETURN || transfer.flow == FLOW_TRAP ||
		    (transfer.flow == FLOW_JUMP && !is_forward) || !follow(path, word)) {
			count--;
			continue;
		}
		path->pc =
			transfer.flow == FLOW_JUMP ? transfer.target : path->pc + INSTRUCTION_BYTES;
		if (transfer.flow == FLOW_CALL)
			path->link = (struct recovery){ 0 };
		if (transfer.flow == FLOW_BRANCH && is_forward && count < PATHS_MAX) {
			paths[count++] = *path;
			path->pc = transfer.target;
		}
	}
	return false;
}

bool restores_frame(const struct machine_code *code)
{
	struct memory_access access;

	for (uint64_t at = code->address;
	     flow_at(code, at) != FLOW_RETURN && flow_at(code, at) != FLOW_TRAP;
	     at += INSTRUCTION_BYTES)
		if (decode_memory_access(word_at(code, at), &access) && !access.is_vector &&
		    access.first == FRAME_POINTER && access.second == LINK_REGISTER)
			return access.loads;
	return false;
}
