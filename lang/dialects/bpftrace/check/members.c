/* Members, elements, and what pointers point at. */
#include <inttypes.h>
#include <string.h>

#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

bool bt_is_args(const struct bt_node *syntax)
{
	if (syntax->kind == BT_UNARY && syntax->op == OP_DEREFERENCE)
		return bt_is_args(bt_child(syntax, 0));
	return (syntax->kind == BT_NAME || syntax->kind == BT_CALL) && !syntax->children.count &&
	       strcmp(syntax->text, "args") == 0;
}

const struct node *bt_dereference(struct bt_checker *b, struct loc at, const struct node *pointer)
{
	const struct type *type = pointer->type;

	if (failed(pointer))
		return pointer;
	if (type->kind == TYPE_INTEGER && type != &type_bool)
		return make_foreign(b->c, at, &type_ulong, cast(b->c, pointer, &type_ulong));
	if (type->kind != TYPE_POINTER)
		return reject(b->c, at, "%s is not a pointer", bt_spell(b, type));
	return dereference(b->c, at, pointer);
}

static const struct node *read_member(struct bt_checker *b, struct loc at, const struct node *base,
				      const struct member *member)
{
	const struct record *record = type_record(base->type);

	if (base->members)
		return base->members->items[member - record->members.items];
	if (record->is_tuple)
		return read_tuple_member(b->c, at, base, member);

	const struct node *field = make_field(b->c, at, base, member);

	/* In a script's own struct, a _Bool is a byte. */
	return field->type == &type_bool && !record->origin ? cast(b->c, field, &type_uchar)
							    : field;
}

bool bt_find_member(struct bt_checker *b, const struct type *type, const struct bt_node *name,
		    struct member *member)
{
	struct suggestion suggestion = { .wanted = name->text };

	if (!type_is_record(type) || type->role || (type_is_tuple(type) && !tuple_has_names(type)))
		return !reject(b->c, name->at, "%s has no members with names, such as '%s'",
			       bt_spell(b, type), name->text);
	if (type_find_member(type, name->text, member))
		return true;
	offer_members(&suggestion, type);
	return !reject(b->c, name->at, "%s has no member '%s'%s", bt_spell(b, type), name->text,
		       suggest_phrase(b->arena, &suggestion));
}

const struct node *bt_check_member(struct bt_checker *b, const struct bt_node *syntax)
{
	if (bt_is_args(bt_child(syntax, 0)))
		return bt_check_argument(b, syntax);

	const struct node *of_context = bt_check_context_member(b, syntax);

	if (of_context)
		return of_context;

	const struct node *base = bt_value(b, bt_child(syntax, 0));
	struct member member;

	while (base->type->kind == TYPE_POINTER)
		base = dereference(b->c, syntax->at, base);
	if (failed(base) || !bt_find_member(b, base->type, syntax, &member))
		return failure();
	if (type_is_tuple(base->type))
		vec_each(own, &base->type->record->members)
			if (strcmp(own->name, syntax->text) == 0)
				return read_member(b, syntax->at, base, own);
	return read_member(b, syntax->at, base, &member);
}

static const struct node *member_at(struct bt_checker *b, struct loc at, const struct node *tuple,
				    uint64_t index)
{
	const struct type *type = tuple->type;

	if (!type_is_tuple(type) || tuple_has_names(type))
		return reject(b->c, at, "%s is not a tuple", bt_spell(b, type));
	if (index >= type->record->members.count)
		return reject(b->c, at, "the tuple %s has no member %" PRIu64, bt_spell(b, type),
			      index);
	return read_member(b, at, tuple, &type->record->members.items[index]);
}

const struct node *bt_check_position(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *base = bt_value(b, bt_child(syntax, 0));

	return failed(base) ? base : member_at(b, syntax->at, base, syntax->value);
}

static const struct node *make_index(struct bt_checker *b, struct loc at, const struct node *base,
				     const struct node *index)
{
	const bool is_string = base->type->kind == TYPE_STRING;
	struct node *element = make_pair(b->c, NODE_INDEX, at,
					 is_string ? &type_schar : base->type->target, base, index);

	element->is_trusted = true;
	return element;
}

/* Indexes an array with a run-time check. An index out of range gives zeros, and a warning. */
static const struct node *index_checked(struct bt_checker *b, struct loc at,
					const struct node *base, const struct node *index,
					uint64_t length)
{
	struct checker *c = b->c;
	struct node *sequence = start_sequence(c, at);
	struct node *outside = start_sequence(c, at);

	if (node_root(base)->kind != NODE_VARIABLE && node_root(base)->kind != NODE_FOREIGN)
		base = bind_value(c, sequence, base);
	index = bind_value(c, sequence, cast(c, index, &type_ulong));

	const struct node *element = make_index(b, at, base, index);
	const struct node *is_inside = make_binary(
		c, OP_LESS, at, index, make_constant(c, at, &type_ulong, (int64_t)length));

	add_child(c, outside,
		  bt_make_complaint(
			  b, at, SEVERITY_WARNING,
			  "Array access out of bounds. This can lead to unexpected results."));
	return finish_sequence(
		c, sequence,
		add_child(c, make_pair(c, NODE_CONDITIONAL, at, element->type, is_inside, element),
			  finish_sequence(c, outside, add_blank(c, outside, element->type))));
}

const struct node *bt_check_index(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct node *base = bt_check(b, bt_child(syntax, 0));
	const struct node *index = bt_integer(b, bt_child(syntax, 1), "an index");
	const struct loc at = syntax->at;

	if (failed(base) || failed(index))
		return failure();
	if (base->type->kind == TYPE_ARRAY && !base->type->length)
		base = decay(b->c, base);

	const struct type *type = base->type;
	const bool is_constant = index->kind == NODE_CONSTANT;

	if (type_is_tuple(type) && is_constant)
		return member_at(b, at, base, (uint64_t)index->value);
	if (type_is_tuple(type))
		return reject(b->c, at, "the index of a tuple must be a literal");
	if (is_constant && index->value < 0)
		return reject(b->c, at, "an index cannot be negative");
	if (type->kind == TYPE_POINTER)
		return dereference(b->c, at, make_binary(b->c, OP_ADD, at, base, index));
	if (type->kind != TYPE_ARRAY && type->kind != TYPE_STRING)
		return reject(b->c, at, "%s cannot be indexed", bt_spell(b, type));

	const uint64_t length = type->kind == TYPE_STRING ? type_size(type) : type->length;

	if (is_constant && (uint64_t)index->value >= length)
		return reject(b->c, at, "the index %" PRId64 " is out of bounds for %s",
			      index->value, bt_spell(b, type));
	if (is_constant && base->kind == NODE_TEXT)
		return make_constant(b->c, at, &type_schar, base->text[index->value]);
	if (is_constant && !index->value && type->kind == TYPE_STRING)
		return cast(b->c, call_prelude(b->c, "first_character", at, base, NULL),
			    &type_schar);
	/* The bytes after a string's NUL are arbitrary, and a script must see zeros there. */
	if (type->kind == TYPE_STRING)
		base = bt_reinterpret(b, base, type_array(b->arena, &type_schar, (uint32_t)length));
	return is_constant ? make_index(b, at, base, index)
			   : index_checked(b, at, base, index, length);
}
