#include "runtime/arch/arm64/stacks/shape.h"

enum { HEIGHT_MAX = 1 << 28 };

static int32_t height_after(int32_t height, int64_t addend)
{
	const int64_t result = height - addend;

	return height == NO_HEIGHT || result < 0 || result > HEIGHT_MAX ? NO_HEIGHT
									: (int32_t)result;
}

/* The height of the address in a register, or NO_HEIGHT. */
static int32_t height_of(const struct shape *shape, uint8_t number)
{
	if (number == FRAME_POINTER && shape->pointer_height)
		return shape->pointer_height;
	return number == STACK_POINTER ? shape->height : NO_HEIGHT;
}

static void forget(struct shape *shape, uint32_t written)
{
	if (written & register_bit(STACK_POINTER))
		shape->height = NO_HEIGHT;
	if (written & register_bit(FRAME_POINTER))
		shape->pointer_height = 0;
	if (written & register_bit(LINK_REGISTER))
		shape->has_link = shape->is_link_spent = false;
	if (shape->constant_register && written & register_bit(shape->constant_register - 1))
		shape->constant_register = 0;
}

static void save(struct shape *shape, uint8_t number, int32_t place)
{
	if (place <= 0)
		return;
	if (number == LINK_REGISTER && shape->has_link && !shape->link_at)
		shape->link_at = place;
	if (number == FRAME_POINTER && !shape->frame_at)
		shape->frame_at = place;
}

static void restore(struct shape *shape, uint8_t number, int32_t place)
{
	forget(shape, register_bit(number));
	if (number == LINK_REGISTER && place == shape->link_at && place) {
		shape->link_at = 0;
		shape->has_link = true;
	}
	if (number == FRAME_POINTER && place == shape->frame_at)
		shape->frame_at = 0;
}

static bool follow_access(struct shape *shape, const struct memory_access *access)
{
	const bool moves_base = access->addressing == ADDRESS_PRE_INDEXED ||
				access->addressing == ADDRESS_POST_INDEXED;
	const int64_t offset = access->addressing == ADDRESS_POST_INDEXED ? 0 : access->offset;
	const bool has_words = !access->is_vector && access->size == WORD;
	const bool is_record = has_words && access->base == STACK_POINTER &&
			       access->first == FRAME_POINTER && access->second == LINK_REGISTER;

	if (access->stores && has_words && access->base == STACK_POINTER &&
	    (access->first == LINK_REGISTER || access->second == LINK_REGISTER) &&
	    (shape->is_link_spent || (is_record && (!shape->has_link || shape->link_at))))
		return false;
	/* An instruction that loads the frame record reveals the stack pointer's height again. */
	if (access->loads && is_record && shape->height == NO_HEIGHT && shape->frame_at)
		shape->height = height_after(shape->frame_at, -offset);

	const int32_t place = has_words && access->index == NO_OPERAND
				      ? height_after(height_of(shape, access->base), offset)
				      : NO_HEIGHT;

	if (access->stores) {
		save(shape, access->first, place);
		save(shape, access->second, height_after(place, WORD));
	} else if (access->loads && !access->is_vector) {
		restore(shape, access->first, place);
		restore(shape, access->second, height_after(place, WORD));
	}
	if (moves_base && access->base == STACK_POINTER && access->index == NO_OPERAND)
		shape->height = height_after(shape->height, access->offset);
	else if (moves_base)
		forget(shape, register_bit(access->base));
	return true;
}

static void follow_sum(struct shape *shape, const struct constant_sum *sum)
{
	const int32_t height = height_after(height_of(shape, sum->source), sum->constant);

	forget(shape, register_bit(sum->destination));
	if (sum->destination == STACK_POINTER)
		shape->height = height;
	/*
	 * x29 is a frame pointer only if it points at its own saved value. Otherwise it points at a
	 * local variable.
	 */
	if (sum->destination == FRAME_POINTER && height == shape->frame_at)
		shape->pointer_height = height;
	if (sum->source == ZERO_REGISTER && sum->destination < FRAME_POINTER && sum->constant > 0 &&
	    sum->constant <= HEIGHT_MAX) {
		shape->constant_register = sum->destination + 1;
		shape->constant = (int32_t)sum->constant;
	}
}

/* Follows `movk xN, #high, lsl 16` and `sub sp, sp, xN` or its `add`, where xN has the constant. */
static bool follow_constant(struct shape *shape, uint32_t word)
{
	const unsigned number = shape->constant_register - 1U;
	struct register_sum sum;

	if (word == (0xf2a00000 | (word & 0x1ffe0) | number)) {
		shape->constant =
			(int32_t)(bit_field(word, 5, 12) << 16) | (shape->constant & 0xffff);
		return true;
	}
	if (!decode_register_sum(word, &sum) || sum.destination != STACK_POINTER ||
	    sum.first != STACK_POINTER || sum.second != number || sum.shift)
		return false;
	shape->height = height_after(shape->height,
				     sum.is_subtraction ? -shape->constant : shape->constant);
	return true;
}

bool shape_advance(struct shape *shape, uint32_t word)
{
	struct memory_access access;
	struct constant_sum sum;

	/* The hints that sign and authenticate x30 leave the address in it. */
	if (is_hint(word) || (shape->constant_register && follow_constant(shape, word)))
		return true;
	if (decode_memory_access(word, &access) && access.is_plain)
		return follow_access(shape, &access);
	if (decode_constant_sum(word, 0, &sum)) {
		follow_sum(shape, &sum);
	} else if (decode_transfer(word, 0).flow == FLOW_CALL) {
		forget(shape, ~(register_bit(FRAME_POINTER) | register_bit(STACK_POINTER)));
		shape->is_link_spent = true;
	} else {
		forget(shape, decode_register_use(word).written);
	}
	return true;
}

bool shape_rule(const struct shape *shape, struct unwind_rule *rule)
{
	*rule = fixed_rule_of(RULE_FRAMELESS, WORD);
	if (shape->link_at) {
		rule->pc = (struct recovery){ -shape->link_at, REGISTER_CFA, RECOVER_LOAD };
		rule->flags = 0;
	}
	if (shape->frame_at)
		rule->frame = (struct recovery){ -shape->frame_at, REGISTER_CFA, RECOVER_LOAD };
	/* The frame pointer is preferred: alloca() may have moved the stack pointer on some paths.
	 */
	if (shape->pointer_height)
		rule->cfa = (struct recovery){ shape->pointer_height, REGISTER_FRAME, RECOVER_SUM };
	else if (shape->height != NO_HEIGHT)
		rule->cfa.offset = shape->height;
	else if (shape->link_at || shape->frame_at)
		return false;
	else
		rule->flags |= RULE_LOSES_STACK;
	return shape->link_at || shape->has_link;
}
