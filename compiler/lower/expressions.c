/* Lowers expressions. Operands are evaluated from left to right. */
#include "compiler/lower/lower.h"

static struct operand lower_truth(struct lowering *l, const struct node *node)
{
	const struct operand truth = ir_copy(l->ir, ir_constant(1));
	const uint32_t done = ir_label(l->ir);

	lower_branch(l, node, true, done);
	ir_move(l->ir, truth, ir_constant(0));
	ir_place(l->ir, done);
	return truth;
}

static void evaluate_into(struct lowering *l, const struct node *node, const struct type *type,
			  struct operand result)
{
	const struct frame_mark mark = l->frame;

	if (type_is_scalar(type))
		ir_move(l->ir, result, lower_scalar(l, node));
	else
		copy_object(l, (struct object_value){ result, type }, lower_object(l, node));
	l->frame = mark;
}

static struct operand lower_conditional(struct lowering *l, const struct node *node,
					struct operand result)
{
	const uint32_t otherwise = ir_label(l->ir);
	const uint32_t done = ir_label(l->ir);

	lower_branch(l, node_child(node, 0), false, otherwise);
	evaluate_into(l, node_child(node, 1), node->type, result);
	ir_jump(l->ir, done);
	ir_place(l->ir, otherwise);
	evaluate_into(l, node_child(node, 2), node->type, result);
	ir_place(l->ir, done);
	return result;
}

static struct operand lower_binary(struct lowering *l, const struct node *node)
{
	const struct operand a = lower_scalar(l, node_child(node, 0));
	const struct operand b = lower_scalar(l, node_child(node, 1));

	return arithmetic(l, node->op, node->type, a, b);
}

static struct operand assign_scalar(struct lowering *l, const struct node *node)
{
	const struct place place = lower_place(l, node_child(node, 0));
	const struct node *source = node_child(node, 1);
	const struct operand value =
		convert_scalar(l, lower_scalar(l, source), source->type, node->type);

	store_scalar(l, &place, value);
	if (!place.bit_width)
		return value;
	return extract_bits(l, value, ir_constant(0), place.bit_width, place.type->is_signed);
}

static struct object_value assign_object(struct lowering *l, const struct node *node)
{
	const struct place place = lower_place(l, node_child(node, 0));
	const struct object_value value = lower_object(l, node_child(node, 1));

	if (place.kind == PLACE_ELEMENT && place.variable->traits.zero_deletes &&
	    node_child(node, 1)->kind == NODE_BYTES && is_guarded(place.variable))
		delete_guarded(l, &place, (struct operand){ 0 });
	else
		store_object(l, &place, value);
	return value;
}

/* The value of an assignment is what the target now holds, so a string may be truncated. */
static struct object_value assigned_object(struct lowering *l, const struct node *node)
{
	const struct object_value value = assign_object(l, node);

	if (node->type->kind != TYPE_STRING || type_size(value.type) <= type_size(node->type))
		return value;

	const struct object_value kept = temporary_object(l, node->type);

	IR_CALL_HELPER(l->ir, probe_read_kernel_str, kept.address,
		       ir_constant((int64_t)type_size(node->type)), value.address);
	return kept;
}

static struct operand read_place(struct lowering *l, const struct node *node)
{
	if (node->kind == NODE_ELEMENT && node->variable->aggregation != AGGREGATION_NONE)
		return lower_figure(l, node);
	if (node->type->kind == TYPE_INTEGER && is_direct(node))
		return narrow(l, ir_load(l->ir, node->type->size, direct_address(l, node)),
			      node->type);

	const struct place place = lower_place(l, node);

	return load_scalar(l, &place);
}

static struct operand scalar_of_kind(struct lowering *l, const struct node *node)
{
	const struct node *first = node_child(node, 0);

	if (is_truth(node))
		return lower_truth(l, node);
	switch (node->kind) {
	case NODE_CONSTANT:
		return ir_constant(node->value);
	case NODE_INPUT:
		return l->inputs.values[node->value];
	case NODE_ADDRESS:
		return lower_address(l, node);
	case NODE_CONVERT:
		return convert_scalar(l, lower_scalar(l, first), first->type, node->type);
	case NODE_BINARY:
		return lower_binary(l, node);
	case NODE_CONDITIONAL:
		return lower_conditional(l, node, ir_register(l->ir));
	case NODE_ASSIGN:
		return assign_scalar(l, node);
	case NODE_UPDATE:
		return lower_update(l, node);
	case NODE_INTRINSIC:
		return lower_intrinsic(l, node);
	case NODE_CALL:
		return lower_call(l, node);
	default:
		return read_place(l, node);
	}
}

struct operand lower_scalar(struct lowering *l, const struct node *node)
{
	const struct frame_mark mark = l->frame;
	const struct loc outer = l->ir->at;

	l->ir->at = node->at;

	const struct operand value = scalar_of_kind(l, node);

	l->ir->at = outer;
	l->frame = mark;
	return value;
}

static struct object_value read_object(struct lowering *l, const struct node *node)
{
	const struct object_value *snapshot = snapshot_of(l, node);

	if (snapshot)
		return *snapshot;

	const struct place place = lower_place(l, node);

	return load_object(l, &place);
}

/*
 * Converts a string to a NUL-padded array. The last byte is always NUL, unless the array was
 * declared as a string.
 */
static struct object_value array_from_string(struct lowering *l, const struct node *node)
{
	const struct string_shape shape = { .capacity = node->type->length - !node->type->string };
	const struct object_value text = temporary_object(l, type_string(l->layout->arena, shape));

	copy_padded_string(l, text, lower_object(l, node_child(node, 0)), NULL);
	return (struct object_value){ text.address, node->type };
}

static struct object_value object_of_kind(struct lowering *l, const struct node *node)
{
	switch (node->kind) {
	case NODE_TEXT:
		return (struct object_value){ layout_text(l->layout, node->text), node->type };
	case NODE_BYTES:
		return (struct object_value){ layout_shared(l->layout, node->bytes,
							    node->type->kind == TYPE_STRING
								    ? value_size(node->type)
								    : type_size(node->type)),
					      node->type };
	case NODE_CONVERT:
		return node->type->kind == TYPE_STRING ? convert_to_string(l, node)
						       : array_from_string(l, node);
	case NODE_CONDITIONAL:
		return (struct object_value){
			lower_conditional(l, node, temporary_object(l, node->type).address),
			node->type
		};
	case NODE_ASSIGN:
		return assigned_object(l, node);
	case NODE_INTRINSIC:
		if (node->intrinsic == INTRINSIC_SITE_LABEL)
			return lower_site_label(l, node);
		return node->intrinsic == INTRINSIC_NOT_NULL ? lower_not_null(l, node)
							     : lower_function_name(l, node);
	case NODE_CALL:
		return (struct object_value){ lower_call(l, node), node->type };
	default:
		return read_object(l, node);
	}
}

struct object_value lower_object(struct lowering *l, const struct node *node)
{
	const struct loc outer = l->ir->at;

	l->ir->at = node->at;

	const struct object_value value = object_of_kind(l, node);

	l->ir->at = outer;
	return value;
}

void lower_effect(struct lowering *l, const struct node *node)
{
	if (type_is_scalar(node->type) || node->type->kind == TYPE_VOID)
		lower_scalar(l, node);
	else if (node->kind == NODE_ASSIGN)
		assign_object(l, node);
	else
		lower_object(l, node);
}
