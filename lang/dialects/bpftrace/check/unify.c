/*
 * Type unification. A variable, key or map has one type, which must be able to hold everything that
 * is stored in it.
 */
#include "lang/base/bits.h"
#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

static const struct type *unify_integers(const struct type *held, const struct type *added)
{
	const unsigned size = (unsigned)max_u64(held->size, added->size);

	if (held == &type_bool || added == &type_bool)
		return held == added ? held : NULL;
	if (held->enumeration && held->enumeration == added->enumeration)
		return held->size == size ? held : added;
	if (bt_is_signless(held) && bt_is_signless(added))
		return bt_signless_type(size);
	if (bt_is_counter(held) && bt_is_counter(added))
		return &bt_type_counter;
	if (bt_is_counter(held) || bt_is_counter(added) || held->is_signed == added->is_signed)
		return type_integer(size, (bt_is_counter(held) ? added : held)->is_signed);

	const unsigned unsigned_size = (held->is_signed ? added : held)->size;

	return type_integer((unsigned)min_u64(max_u64(size, 2ULL * unsigned_size), 8), true);
}

/* The type that a tuple's member has when it is read. A string is stored in a tuple as an array. */
static const struct type *value_type(struct bt_checker *b, const struct type *member)
{
	return member->kind == TYPE_ARRAY && member->string ? bt_string_type(b, member->length)
							    : member;
}

static const struct type *unify_tuples(struct bt_checker *b, const struct type *held,
				       const struct type *added)
{
	const struct type *model = held ? held : added;
	struct type_list types = { 0 };
	struct name_list names = { 0 };
	bool has_grown = !held;

	for (size_t i = 0; i < model->record->members.count; i++) {
		const struct member *own = &model->record->members.items[i];
		const struct member *other = tuple_counterpart(added, model, i);
		const struct type *before = held ? value_type(b, own->type) : NULL;
		const struct type *after =
			other ? bt_unify(b, before, value_type(b, other->type)) : NULL;

		if (!after)
			return NULL;
		has_grown |= after != before;
		vec_push(b->arena, &types, after);
		vec_push(b->arena, &names, own->name);
	}
	return has_grown ? type_tuple(b->arena, &types, tuple_has_names(model) ? &names : NULL)
			 : held;
}

/*
 * The type of a new variable that is given a value of `type`. A string gets a copy of the type,
 * since each string type records whether it may hold traced text.
 */
static const struct type *first_type(struct bt_checker *b, const struct type *type)
{
	if (type->kind == TYPE_STRING)
		return bt_string_type(b, (uint32_t)type_size(type));
	if (type_is_tuple(type))
		return unify_tuples(b, NULL, type);
	return type->kind != TYPE_ERROR && type_is_complete(type) && type_size(type) ? type : NULL;
}

/*
 * A string variable may be widened after its address is taken, so pointers to strings of different
 * lengths must unify.
 */
static bool points_at_longer_string(const struct type *pointer, const struct type *other)
{
	const struct type *own = pointer->target, *others = other->target;

	return own->kind == TYPE_ARRAY && others->kind == TYPE_ARRAY && is_text_like(own) &&
	       is_text_like(others) && own->length > others->length;
}

const struct type *bt_unify(struct bt_checker *b, const struct type *held, const struct type *added)
{
	if (!held)
		return first_type(b, added);
	if (held->kind != added->kind || held->role != added->role ||
	    type_is_tuple(held) != type_is_tuple(added))
		return NULL;
	if (held->kind == TYPE_INTEGER)
		return unify_integers(held, added);
	if (held->kind == TYPE_POINTER)
		return points_at_longer_string(added, held) ? added : held;
	if (held->kind == TYPE_STRING)
		return type_size(added) > type_size(held) ? first_type(b, added) : held;
	if (held->role == ROLE_BUFFER)
		return buffer_capacity(added) > buffer_capacity(held) ? added : held;
	if (type_is_tuple(held))
		return unify_tuples(b, held, added);
	return type_alike(held, added) ? held : NULL;
}

bool bt_fits(struct bt_checker *b, const struct type *held, const struct type *added)
{
	if (held->kind == TYPE_INTEGER && added->kind == TYPE_INTEGER)
		return (held == &type_bool) == (added == &type_bool);
	if (!type_is_tuple(held) || !type_is_tuple(added))
		return bt_unify(b, held, added) == held;
	for (size_t i = 0; i < added->record->members.count; i++) {
		const struct member *member = tuple_counterpart(held, added, i);
		const struct type *own = added->record->members.items[i].type;

		if (!member || !bt_fits(b, value_type(b, member->type), value_type(b, own)) ||
		    (bt_is_signless(own) &&
		     own->size > member->type->size + !member->type->is_signed))
			return false;
	}
	return true;
}

/* Whether some value of the type `from` changes when it is stored as `to`. */
static bool may_change(const struct type *from, const struct type *to)
{
	if (from->kind != TYPE_INTEGER || to->kind != TYPE_INTEGER)
		return false;
	if (bt_is_counter(from) || from->is_signed == to->is_signed)
		return from->size > to->size;
	return from->is_signed || from->size >= to->size;
}

const struct node *bt_convert(struct bt_checker *b, const struct node *value,
			      const struct type *type)
{
	if (failed(value))
		return value;
	if (may_change(value->type, type) && !value->is_literal)
		diag_warning(
			b->c->diag, value->at,
			"this %s is stored as %s, which may change it; a cast says that is meant",
			bt_spell(b, value->type), bt_spell(b, type));
	if (type_is_record(type) && !type_is_tuple(type) && type->role != ROLE_BUFFER)
		return value;
	return convert(b->c, value, type, "this value");
}

const struct node *bt_sized_string(struct bt_checker *b, const struct node *string, uint32_t size)
{
	if (failed(string))
		return string;

	const struct type *type = bt_string_type(b, size);

	add_flow(b->c, type, string->type, NULL);
	return make_unary(b->c, NODE_CONVERT, string->at, type, string);
}
