/* Finds, reads and writes places (lvalues). */
#include "compiler/lower/lower.h"
#include "lang/base/bits.h"

static struct place whole_place(struct lowering *l, const struct node *node)
{
	const struct variable *variable = node->variable;
	struct place place = {
		.type = node->type, .variable = variable, .at = node->at, .is_whole = true
	};

	if (node->kind == NODE_FOREIGN) {
		place.kind = PLACE_FOREIGN;
		place.is_trusted = node->is_trusted;
		place.is_in_kernel = node->is_trusted && type_is_record(node->type) &&
				     node->type->record->is_from_kernel;
		place.is_allocated = node->is_allocated;
		place.base = lower_scalar(l, node_child(node, 0));
	} else if (node->kind == NODE_ELEMENT) {
		place.kind = PLACE_ELEMENT;
		place.base = lower_key(l, node);
	} else if (node->kind != NODE_VARIABLE) {
		place.kind = PLACE_PRIVATE;
		place.base = lower_object(l, node).address;
	} else if (variable->class == VARIABLE_AUTO || variable->class == VARIABLE_FIRING) {
		place.base = l->layout->autos[variable->id];
		place.kind = type_is_scalar(node->type) && place.base.kind == OPERAND_REGISTER
				     ? PLACE_REGISTER
				     : PLACE_PRIVATE;
	} else {
		place.kind = variable->class == VARIABLE_THREAD ? PLACE_THREAD : PLACE_GLOBAL;
		place.offset = layout_home(l->layout, variable)->offset;
	}
	return place;
}

static bool is_guarded_place(const struct place *place)
{
	return (place->kind == PLACE_ELEMENT || place->kind == PLACE_GLOBAL) &&
	       is_guarded(place->variable);
}

/* Returns the place of an array, string or record whose member or element is wanted. */
static struct place container_place(struct lowering *l, const struct node *node, bool is_indexed)
{
	struct place place = lower_place(l, node);
	/* A PLACE_ELEMENT's base may be on the stack too, but that is only its key. */
	const bool is_on_stack = place.kind == PLACE_PRIVATE && place.base.kind == OPERAND_STACK;

	if (is_guarded_place(&place) || (is_indexed && is_on_stack)) {
		const struct object_value copy = load_object(l, &place);

		place = (struct place){ .kind = PLACE_PRIVATE, .base = indexable(l, copy).address };
	}
	place.is_whole = false;
	return place;
}

static struct place field_place(struct lowering *l, const struct node *node)
{
	struct place place = container_place(l, node_child(node, 0), false);
	const uint64_t bit = (uint64_t)node->value;
	/* A bit-field is accessed through the aligned unit, of its declared type, that holds it. */
	const uint64_t unit = node->bit_width ? 8U * node->type->size : 8;

	place.offset += (uint32_t)(bit / unit * unit / 8);
	place.first_bit = (uint8_t)(bit % unit);
	place.bit_width = node->bit_width;
	return place;
}

static struct place index_place(struct lowering *l, const struct node *node)
{
	const struct node *container = node_child(node, 0);
	const struct node *subscript = node_child(node, 1);
	const uint32_t size = (uint32_t)type_size(node->type);
	const uint32_t last = (uint32_t)type_size(container->type) - size;
	const bool is_fixed = subscript->kind == NODE_CONSTANT && size &&
			      (uint64_t)subscript->value < type_size(container->type) / size;
	struct place place = container_place(l, container, !is_fixed);

	if (is_fixed) {
		place.offset += (uint32_t)subscript->value * size;
		return place;
	}

	const struct operand index = lower_scalar(l, subscript);
	struct operand bytes = ir_alu_constant(l->ir, BPF_MUL, index, size);

	l->ir->at = node->at;
	if (place.kind != PLACE_FOREIGN && !node->is_trusted)
		require(l, BPF_JLT, index, container->type->length, FAULT_INDEX, index);
	if (place.index.kind != OPERAND_NONE)
		bytes = ir_alu(l->ir, BPF_ADD, place.index, bytes);
	place.index = bytes;
	place.index_limit += last;
	return place;
}

/* Whether this place would be at a different offset in a 32-bit process. */
static bool moves_with_width(const struct node *node)
{
	const struct node *base = node_child(node, 0);

	if (node->kind == NODE_FOREIGN)
		return base->kind == NODE_BINARY && base->type->kind == TYPE_POINTER &&
		       type_depends_on_width(node->type);
	if (node->kind == NODE_INDEX)
		return type_depends_on_width(node->type) || moves_with_width(base);

	const uint64_t moves_from = type_is_record(base->type) ? base->type->record->moves_from : 0;

	return (moves_from && (uint64_t)node->value >= moves_from) || moves_with_width(base);
}

struct place lower_place(struct lowering *l, const struct node *node)
{
	struct place place = node->kind == NODE_FIELD	? field_place(l, node)
			     : node->kind == NODE_INDEX ? index_place(l, node)
							: whole_place(l, node);

	place.type = node->type;
	place.at = node->at;
	place.assumes_width = place.kind == PLACE_FOREIGN && !place.is_trusted &&
			      type_depends_on_width(node_root(node)->type) &&
			      (type_depends_on_width(node->type) || moves_with_width(node));
	return place;
}

struct operand foreign_address(struct lowering *l, const struct place *place)
{
	const struct operand address = ir_alu_constant(l->ir, BPF_ADD, place->base, place->offset);

	return place->index.kind ? ir_alu(l->ir, BPF_ADD, address, place->index) : address;
}

struct operand place_address(struct lowering *l, const struct place *place, bool creates,
			     uint32_t absent)
{
	struct operand address = place->base;

	if (place->kind == PLACE_FOREIGN)
		return own_address(l, place);
	if (place->kind == PLACE_GLOBAL)
		address = global_address(0);
	else if (place->kind == PLACE_THREAD)
		address = thread_storage(l, place->variable, creates, absent);
	else if (place->kind == PLACE_ELEMENT)
		address = element_address(l, place, creates, absent);
	address = ir_offset(address, place->offset);
	return place->index.kind ? ir_index(l->ir, address, place->index, place->index_limit)
				 : address;
}

struct operand extract_bits(struct lowering *l, struct operand word, struct operand first_bit,
			    unsigned width, bool is_signed)
{
	const struct operand above = ir_alu(l->ir, BPF_SUB, ir_constant(64 - width), first_bit);

	return ir_alu_constant(l->ir, is_signed ? BPF_ARSH : BPF_RSH,
			       ir_alu(l->ir, BPF_LSH, word, above), 64 - width);
}

static struct operand load_at(struct lowering *l, const struct place *place, struct operand address)
{
	const struct type *type = place->type;
	const struct operand unit = ir_load(l->ir, type->size, address);

	if (!place->bit_width)
		return narrow(l, unit, type);
	return extract_bits(l, unit, ir_constant(place->first_bit), place->bit_width,
			    type->is_signed);
}

/*
 * Faults if a read assumes a 64-bit layout in a 32-bit process. Such a process has no addresses
 * above 4 GB, so those are not tested, unless they point into a copy of its memory.
 */
static void check_width(struct lowering *l, const struct place *place)
{
	const struct node *is_32_bit = l->layout->script->is_32_bit;

	if (!place->assumes_width || !is_32_bit || l->reads_quietly)
		return;

	const struct loc at = l->ir->at;
	const uint32_t sound = ir_label(l->ir), of_process = ir_label(l->ir);

	branch_if_copied(l, place->base, of_process);
	ir_branch_constant(l->ir, BPF_JNE, ir_alu_constant(l->ir, BPF_RSH, place->base, 32), 0,
			   sound);
	ir_place(l->ir, of_process);
	lower_branch(l, is_32_bit, false, sound);
	l->ir->at = at;
	raise_fault(l, FAULT_WIDTH, foreign_address(l, place));
	ir_place(l->ir, sound);
}

/* In a packed kernel struct, a bit-field may extend past its unit, so it is read by bytes. */
static struct operand load_foreign(struct lowering *l, struct place place)
{
	const struct operand buffer = temporary(l, 8);

	check_allocated(l, &place, place.type->size);
	check_width(l, &place);
	if (place.bit_width) {
		place.offset += place.first_bit / 8;
		place.first_bit %= 8;
		place.type = type_integer(8, place.type->is_signed);
		zero_memory(l, buffer, 8);
	}

	const uint64_t size = place.bit_width ? round_up(place.first_bit + place.bit_width, 8) / 8
					      : place.type->size;

	read_foreign(l, buffer, (uint32_t)min_u64(size, 8), &place);
	return load_at(l, &place, buffer);
}

struct operand load_scalar(struct lowering *l, const struct place *place)
{
	if (place->kind == PLACE_REGISTER)
		return ir_copy(l->ir, place->base);
	if (place->kind == PLACE_FOREIGN)
		return load_foreign(l, *place);
	if (place->kind == PLACE_PRIVATE || place->kind == PLACE_GLOBAL)
		return load_at(l, place, place_address(l, place, false, 0));

	const struct operand value = ir_copy(l->ir, ir_constant(0));
	const struct pin pin = take_pin(l, place, PIN_TO_READ);

	ir_move(l->ir, value, load_at(l, place, place_address(l, place, false, pin.done)));
	drop_pin(l, &pin);
	return value;
}

struct object_value load_object(struct lowering *l, const struct place *place)
{
	if (place->kind == PLACE_PRIVATE && !place->index.kind)
		return (struct object_value){ ir_offset(place->base, place->offset), place->type };
	if (is_guarded_place(place))
		return load_guarded(l, place);

	const struct object_value copy = temporary_object(l, place->type);

	if (place->kind == PLACE_FOREIGN) {
		/* Only the start is checked: tracemem() reads its limit, whatever the data's
		 * length. */
		if (place->is_allocated)
			check_allocated(l, place, 0);
		check_width(l, place);
		read_foreign(l, copy.address, (uint32_t)type_size(copy.type), place);
		return copy;
	}
	if (place->kind == PLACE_THREAD || place->kind == PLACE_ELEMENT)
		clear_object(l, copy);

	const struct pin pin = take_pin(l, place, PIN_TO_READ);

	copy_object(l, copy,
		    (struct object_value){ place_address(l, place, false, pin.done), copy.type });
	drop_pin(l, &pin);
	return copy;
}

void store_scalar(struct lowering *l, const struct place *place, struct operand value)
{
	if (place->kind == PLACE_REGISTER) {
		ir_move(l->ir, place->base, value);
	} else if (place->kind == PLACE_ELEMENT && place->is_whole) {
		store_element(l, place, value);
	} else if (place->bit_width) {
		update_place(l, place, OP_NONE, place->type, value);
	} else {
		const struct pin pin = take_pin(l, place, PIN_TO_WRITE);

		ir_store(l->ir, place->type->size, place_address(l, place, true, pin.done), value);
		drop_pin(l, &pin);
	}
}

void store_object(struct lowering *l, const struct place *place, struct object_value value)
{
	if (is_guarded_place(place)) {
		store_guarded(l, place, value);
		return;
	}

	/* Appending to a list changes several words, so replacing it must wait for appends. */
	const struct pin pin =
		take_pin(l, place, place->type->role == ROLE_LIST ? PIN_TO_EXCLUDE : PIN_TO_WRITE);

	copy_object(l,
		    (struct object_value){ place_address(l, place, true, pin.done), place->type },
		    value);
	drop_pin(l, &pin);
}
