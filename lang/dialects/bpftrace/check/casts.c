/* Checks casts, and reinterprets the bytes of a value as another type. */
#include <inttypes.h>

#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

const struct node *bt_reinterpret(struct bt_checker *b, const struct node *value,
				  const struct type *type)
{
	const struct node *stored =
		make_tuple(b->c, value->at, &(struct node_list){ &value, 1, 0 }, NULL);

	return failed(stored)
		       ? stored
		       : make_field(b->c, value->at, stored, &(struct member){ .type = type });
}

static bool is_word_size(uint64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool has_value(const struct enumeration *enumeration, int64_t value)
{
	vec_each(enumerator, &enumeration->items)
		if (enumerator->value == value)
			return true;
	return false;
}

/* These return NULL if there is no such cast. */

static const struct node *cast_to_scalar(struct bt_checker *b, const struct node *value,
					 const struct type *type)
{
	struct checker *c = b->c;

	if (type->enumeration && value->is_literal && !has_value(type->enumeration, value->value))
		return reject(c, value->at, "%s has no enumerator with the value %" PRId64,
			      bt_spell(b, type), value->value);
	if (type->kind == TYPE_POINTER)
		value = decay(c, value);
	if (value->type->kind == TYPE_ARRAY && type->kind == TYPE_INTEGER &&
	    type_size(value->type) == type->size)
		return bt_reinterpret(b, value, type);
	value = bt_as_value(b, value);
	if (value->type->kind == TYPE_STRING && type == &type_bool)
		return cast(c, as_condition(c, value), type);
	if (value->type->kind != TYPE_INTEGER && value->type->kind != TYPE_POINTER)
		return NULL;
	/* An integer is zero-extended, not sign-extended, when it becomes a pointer. */
	if (type->kind == TYPE_POINTER && value->type->kind == TYPE_INTEGER)
		value = cast(c, value, type_integer(value->type->size, false));
	/*
	 * Make a new constant even if the type is unchanged, since the result of a cast is not a
	 * literal.
	 */
	if (value->kind == NODE_CONSTANT)
		return make_constant(c, value->at, type, value->value);
	return cast(c, value, type);
}

static const struct node *cast_to_array(struct bt_checker *b, const struct node *value,
					const struct type *type)
{
	const struct type *element = type->target;

	value = bt_as_value(b, value);
	if (element->kind != TYPE_INTEGER)
		return type_equal(value->type, type) ? value : NULL;
	if (value->is_literal && value->type->kind == TYPE_INTEGER &&
	    type_size(type) > value->type->size && is_word_size(type_size(type)))
		value = cast(b->c, value,
			     type_integer((unsigned)type_size(type), value->type->is_signed));

	const enum type_kind kind = value->type->kind;
	const uint64_t size = type_size(value->type);

	if ((kind != TYPE_INTEGER && kind != TYPE_STRING && kind != TYPE_ARRAY) ||
	    size % element->size || (type->length && type_size(type) != size))
		return NULL;
	return bt_reinterpret(b, value,
			      type_array(b->arena, element, (uint32_t)(size / element->size)));
}

static const struct node *cast_to_object(struct bt_checker *b, const struct node *value,
					 const struct type *type)
{
	value = bt_as_value(b, value);
	if (type->kind == TYPE_STRING && value->type->kind == TYPE_STRING &&
	    type_size(type) >= type_size(value->type))
		return bt_sized_string(b, value, (uint32_t)type_size(type));
	if (type_is_record(type) && bt_fits(b, type, value->type))
		return bt_convert(b, value, type);
	return NULL;
}

const struct node *bt_check_cast(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct type *type = bt_type_of(b, bt_child(syntax, 0));
	const struct node *value = bt_check(b, bt_child(syntax, 1));
	const struct node *result;

	if (failed(value) || type->kind == TYPE_ERROR)
		return failure();
	if (type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER)
		result = cast_to_scalar(
			b, value, bt_is_counter(type) ? type_integer(type->size, true) : type);
	else if (type->kind == TYPE_ARRAY)
		result = cast_to_array(b, value, type);
	else
		result = cast_to_object(b, value, type);
	return result ? result
		      : reject(b->c, syntax->at, "cannot cast %s to %s", bt_spell(b, value->type),
			       bt_spell(b, type));
}
