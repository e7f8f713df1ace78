/* The optimiser's passes, repeated until they remove nothing more. */
#include "compiler/ir/ir.h"

enum { MOST_ROUNDS = 8 };

static bool is_pure(const struct instruction *instruction)
{
	return (instruction->op >= IR_CONTEXT && instruction->op <= IR_LOAD) ||
	       instruction->is_steady;
}

static void count_uses(const struct instruction *instruction, int32_t *uses, int32_t change)
{
	for (size_t i = 0; i < IR_OPERANDS; i++)
		if (instruction->operands[i].kind == OPERAND_REGISTER)
			uses[instruction->operands[i].id] += change;
}

static void remove_unused_results(struct ir_program *ir, struct arena *arena)
{
	int32_t *uses = ARENA_ARRAY(arena, int32_t, ir->holds_pointer.count);

	vec_each(instruction, &ir->code)
		count_uses(instruction, uses, 1);
	for (size_t at = ir->code.count; at-- > 0;) {
		struct instruction *instruction = &ir->code.items[at];

		if (uses[instruction->result])
			continue;
		instruction->result = 0;
		if (is_pure(instruction)) {
			count_uses(instruction, uses, -1);
			*instruction = (struct instruction){ 0 };
		}
	}
}

/* Jump threading: points each jump at its final target, and drops jumps to the next instruction. */
static void shorten_jumps(struct ir_program *ir, struct arena *arena)
{
	uint32_t *destinations = ARENA_ARRAY(arena, uint32_t, ir->label_depths.count);
	/* Scanning backwards: the label that control reaches from here with no work done, or 0. */
	uint32_t onward = 0;
	/* The next instruction if it is a jump, and the value of `onward` just after that jump. */
	struct instruction *next_jump = NULL;
	uint32_t past_next_jump = 0;

	for (size_t at = ir->code.count; at-- > 0;) {
		struct instruction *it = &ir->code.items[at];

		if (it->op == IR_NOTHING)
			continue;
		if (it->op == IR_JUMP || it->op == IR_BRANCH)
			it->label = destinations[it->label];
		if (it->op == IR_BRANCH && next_jump && it->label == past_next_jump) {
			it->code = ir_negate(it->code);
			it->label = next_jump->label;
			*next_jump = (struct instruction){ 0 };
			onward = past_next_jump;
		}
		next_jump = NULL;
		if (it->op == IR_LABEL) {
			onward = destinations[it->label] = onward ? onward : it->label;
		} else if ((it->op == IR_JUMP || it->op == IR_BRANCH) && it->label == onward) {
			*it = (struct instruction){ 0 };
		} else {
			next_jump = it->op == IR_JUMP ? it : NULL;
			past_next_jump = onward;
			onward = next_jump ? it->label : 0;
		}
	}
}

static void compact(struct ir_program *ir, struct arena *arena)
{
	bool *is_target = ARENA_ARRAY(arena, bool, ir->label_depths.count);
	size_t kept = 0;

	vec_each(instruction, &ir->code)
		if (instruction->op != IR_LABEL && instruction->op != IR_NOTHING)
			is_target[instruction->label] = true;
	vec_each(instruction, &ir->code)
		if (instruction->op != IR_NOTHING &&
		    (instruction->op != IR_LABEL || is_target[instruction->label]))
			ir->code.items[kept++] = *instruction;
	ir->code.count = kept;
}

void ir_optimise(struct ir_program *ir, struct constant_map constants)
{
	size_t before = 0;

	for (unsigned round = 0; round < MOST_ROUNDS && ir->code.count != before; round++) {
		struct arena arena = { 0 };

		before = ir->code.count;
		/* Jump threading can leave unreachable code, which ir_propagate() then removes. */
		shorten_jumps(ir, &arena);
		ir_propagate(ir, constants, &arena);
		remove_unused_results(ir, &arena);
		compact(ir, &arena);
		arena_free(&arena);
	}
}
