/* Builds tuples and records, and reads, converts and compares them; see lang/types/tuple.h. */
#include <string.h>

#include "lang/check/checker.h"
#include "lang/types/tuple.h"

/* In tuple(), a string holds this many characters, unless it is declared to be longer. */
enum { MEMBER_CHARACTERS = 255 };

const struct node *add_blank(struct checker *c, struct node *sequence, const struct type *type)
{
	struct node *declaration = make_node(c, NODE_DECLARE, sequence->at, &type_void);

	declaration->variable = new_variable(c, "tuple", sequence->at, VARIABLE_AUTO, type);
	add_child(c, sequence, declaration);
	return make_reference(c, sequence->at, declaration->variable);
}

static void set_member(struct checker *c, struct node *sequence, const struct node *tuple,
		       const struct member *member, const struct node *value)
{
	const struct node *field = make_field(c, value->at, tuple, member);

	value = convert(c, value, member->type, "this member");
	if (!failed(value))
		add_child(c, sequence,
			  make_pair(c, NODE_ASSIGN, value->at, field->type, field, value));
}

static const struct node *make_tuple_of(struct checker *c, struct loc at, const struct type *type,
					const struct node_list *values)
{
	struct node *sequence = start_sequence(c, at);
	const struct node *tuple = add_blank(c, sequence, type);

	if (type_size(type) > largest_shared_object(c))
		return reject(c, at, "a tuple may take at most %u bytes", largest_shared_object(c));
	for (size_t i = 0; i < values->count; i++) {
		if (failed(values->items[i]))
			return failure();
		set_member(c, sequence, tuple, &type->record->members.items[i], values->items[i]);
	}
	return finish_sequence(c, sequence, tuple);
}

const struct node *make_tuple(struct checker *c, struct loc at, const struct node_list *values,
			      const struct name_list *names)
{
	struct type_list types = { 0 };
	struct dict seen = { 0 };

	for (size_t i = 0; i < values->count; i++) {
		const struct node *value = values->items[i];

		if (failed(value))
			return value;
		if (!type_is_complete(value->type) || value->type->kind == TYPE_VIEW ||
		    !type_size(value->type))
			return reject(c, value->at, "a tuple cannot hold %s",
				      spell(c, value->type));
		if (names && dict_get(&seen, names->items[i]))
			return reject(c, value->at, "there is already a member named '%s'",
				      names->items[i]);
		if (names)
			dict_put(c->arena, &seen, names->items[i], &seen);
		vec_push(c->arena, &types, value->type);
	}
	return make_tuple_of(c, at, type_tuple(c->arena, &types, names), values);
}

const struct node *read_tuple_member(struct checker *c, struct loc at, const struct node *tuple,
				     const struct member *member)
{
	const struct node *field = make_field(c, at, tuple, member);

	if (!member->type->string)
		return field;

	const struct type *string = type_string(
		c->arena, (struct string_shape){ .capacity = member->type->length - 1 });

	add_flow(c, string, member->type, NULL);
	return make_unary(c, NODE_CONVERT, at, string, field);
}

const struct node *convert_tuple(struct checker *c, const struct node *value,
				 const struct type *type, const char *what)
{
	const struct type *from = value->type;

	if (from == type)
		return value;

	struct node *sequence = start_sequence(c, value->at);
	const struct node *source = bind_value(c, sequence, value);
	const struct node *tuple = add_blank(c, sequence, type);

	for (size_t i = 0; i < from->record->members.count; i++) {
		const struct member *member = tuple_counterpart(type, from, i);

		if (!member)
			return reject(c, value->at, "%s must be %s, not %s", what, spell(c, type),
				      spell(c, from));
		set_member(
			c, sequence, tuple, member,
			read_tuple_member(c, value->at, source, &from->record->members.items[i]));
	}
	return finish_sequence(c, sequence, tuple);
}

const struct node *convert_buffer(struct checker *c, const struct node *value,
				  const struct type *type)
{
	if (buffer_capacity(value->type) == buffer_capacity(type))
		return value;

	struct node *sequence = start_sequence(c, value->at);
	const struct node *buffer = add_blank(c, sequence, type);
	const struct node *start =
		make_field(c, value->at, buffer, &(struct member){ .type = value->type });

	add_child(c, sequence, make_pair(c, NODE_ASSIGN, value->at, value->type, start, value));
	return finish_sequence(c, sequence, buffer);
}

/*
 * Widens a tuple member's type, so that later tuples with other values of the same kind will fit.
 */
static const struct node *widen_member(struct checker *c, const struct node *value)
{
	const struct type *type = value->type;

	if (type->kind == TYPE_INTEGER)
		return cast(c, value, type_is_ulong(type_origin(type)) ? &type_ulong : &type_long);
	if (type->role == ROLE_LIST || type->role == ROLE_RANGE || type->role == ROLE_SYSCALL)
		return reject(c, value->at, "a tuple cannot hold %s", spell(c, type));
	if (!is_text_like(type) || type->kind == TYPE_POINTER)
		return value;
	value = as_string(c, value, "this member");
	if (failed(value))
		return value;

	struct string_shape shape = { .capacity = MEMBER_CHARACTERS };

	if (!value->type->string->is_inferred && value->type->string->capacity > shape.capacity)
		shape.capacity = value->type->string->capacity;
	type = type_string(c->arena, shape);
	add_flow(c, type, value->type, NULL);
	return make_unary(c, NODE_CONVERT, value->at, type, value);
}

const struct node *check_tuple_call(struct checker *c, const struct builtin *builtin,
				    struct syntax *call)
{
	const bool has_names = strcmp(builtin->name, "record") == 0;
	struct node_list values = { 0 };
	struct name_list names = { 0 };

	if (!check_argument_count(c, builtin->name, call->at, call->children.count, 1, SIZE_MAX))
		return failure();
	if (has_names && syntax_child(call, 0)->kind != SYNTAX_FIELD)
		return reject(c, call->at, "record() takes named members, as in record(.size = 4)");
	vec_each(member, &call->children) {
		vec_push(c->arena, &values,
			 widen_member(c, check_value(c, has_names ? syntax_child(*member, 0)
								  : *member)));
		vec_push(c->arena, &names, (*member)->text);
	}
	return make_tuple(c, call->at, &values, has_names ? &names : NULL);
}

const struct node *index_tuple(struct checker *c, const struct node *tuple,
			       const struct node *index)
{
	const struct record *record = tuple->type->record;

	if (index->kind != NODE_CONSTANT || (uint64_t)index->value >= record->members.count)
		return reject(c, index->at,
			      "the index of this tuple must be a constant from 0 to %zu",
			      record->members.count - 1);
	return read_tuple_member(c, index->at, tuple, &record->members.items[index->value]);
}
