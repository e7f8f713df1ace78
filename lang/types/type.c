#include "lang/types/type.h"

#include <string.h>

#include "lang/base/bits.h"
#include "lang/base/dict.h"
#include "lang/base/str.h"
#include "lang/types/opaque.h"

#define INTEGER(spelling, bytes, sign)                                                         \
	{                                                                                      \
		.kind = TYPE_INTEGER, .name = (spelling), .size = (bytes), .is_signed = (sign) \
	}

const struct type type_error = { .kind = TYPE_ERROR, .name = "<error>" };
const struct type type_void = { .kind = TYPE_VOID, .name = "void" };
const struct type type_void_pointer = { .kind = TYPE_POINTER, .size = 8, .target = &type_void };
const struct type type_bool = INTEGER("_Bool", 1, false);
const struct type type_char_signed = INTEGER("char", 1, true);
const struct type type_char_unsigned = INTEGER("char", 1, false);
const struct type type_schar = INTEGER("signed char", 1, true);
const struct type type_uchar = INTEGER("unsigned char", 1, false);
const struct type type_short = INTEGER("short", 2, true);
const struct type type_ushort = INTEGER("unsigned short", 2, false);
const struct type type_int = INTEGER("int", 4, true);
const struct type type_uint = INTEGER("unsigned int", 4, false);
const struct type type_long = INTEGER("long", 8, true);
const struct type type_ulong = INTEGER("unsigned long", 8, false);
const struct type type_word = INTEGER("long", 8, true);
const struct type type_uword = INTEGER("unsigned long", 8, false);
const struct type type_float = { .kind = TYPE_FLOAT, .name = "float", .size = 4 };
const struct type type_double = { .kind = TYPE_FLOAT, .name = "double", .size = 8 };

const struct type *type_integer(unsigned size, bool is_signed)
{
	switch (size) {
	case 1:
		return is_signed ? &type_schar : &type_uchar;
	case 2:
		return is_signed ? &type_short : &type_ushort;
	case 4:
		return is_signed ? &type_int : &type_uint;
	default:
		return is_signed ? &type_long : &type_ulong;
	}
}

const struct type *type_widened(struct arena *arena, const struct type *origin, bool is_signed,
				bool has_narrow_bits)
{
	const struct type *plain = type_integer(8, is_signed);

	if (type_equal(origin, plain))
		return plain;

	struct type *widened = arena_copy(arena, plain, sizeof(*plain));

	widened->origin = origin;
	widened->has_narrow_bits = has_narrow_bits && origin->size < 8;
	return widened;
}

bool type_depends_on_width(const struct type *type)
{
	if (type->kind == TYPE_ARRAY)
		return type_depends_on_width(type->target);
	if (type_is_record(type))
		return type->record->depends_on_width;
	return type == &type_word || type == &type_uword ||
	       (type->kind == TYPE_POINTER && type->size == 8);
}

bool type_is_ulong(const struct type *type)
{
	return type == &type_ulong || type == &type_uword;
}

const struct type *type_origin(const struct type *type)
{
	return type->origin ? type->origin : type;
}

const struct type *type_shown(const struct type *type, int64_t value)
{
	const struct type *origin = type_origin(type);

	return type->origin && type_narrow(origin, value) == value &&
			       (value >= 0 || origin->is_signed == type->is_signed)
		       ? origin
		       : type;
}

const struct type *type_pointer(struct arena *arena, const struct type *target)
{
	return ARENA_NEW(arena, struct type, .kind = TYPE_POINTER, .size = 8, .target = target);
}

const struct type *type_array(struct arena *arena, const struct type *element, uint32_t length)
{
	return ARENA_NEW(arena, struct type, .kind = TYPE_ARRAY, .target = element,
			 .length = length);
}

const struct type *type_string(struct arena *arena, struct string_shape shape)
{
	return ARENA_NEW(arena, struct type, .kind = TYPE_STRING, .name = "String",
			 .string = arena_copy(arena, &shape, sizeof(shape)));
}

bool type_is_scalar(const struct type *type)
{
	return type->kind == TYPE_INTEGER || type->kind == TYPE_POINTER || type->kind == TYPE_FLOAT;
}

bool type_is_record(const struct type *type)
{
	return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

const struct record *type_record(const struct type *type)
{
	struct record *record = type->record;
	void (*complete)(struct record *) = record->complete;

	if (complete) {
		record->complete = NULL;
		complete(record);
	}
	return record;
}

bool type_is_complete(const struct type *type)
{
	if (type_is_record(type))
		return type_record(type)->is_complete;
	return type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION;
}

bool type_equal(const struct type *a, const struct type *b)
{
	if (a->kind != b->kind)
		return false;
	switch (a->kind) {
	case TYPE_INTEGER:
	case TYPE_FLOAT:
		return a->size == b->size && a->is_signed == b->is_signed &&
		       (a == &type_bool) == (b == &type_bool);
	case TYPE_POINTER:
	case TYPE_FUNCTION:
	case TYPE_VIEW:
		return type_equal(a->target, b->target);
	case TYPE_ARRAY:
		return a->length == b->length && type_equal(a->target, b->target);
	case TYPE_STRUCT:
	case TYPE_UNION:
		/* A script's copy of a kernel struct has its own record, but shares the members. */
		return a->record == b->record ||
		       (a->name && b->name && strcmp(a->name, b->name) == 0 &&
			type_record(a)->members.items == type_record(b)->members.items);
	default:
		return true;
	}
}

struct comparison {
	struct arena arena;
	struct dict partners; /* maps each struct or union seen to its counterpart */
	VEC(const struct type *) pending;
};

/* Compares all but the members of records, which are left for later. */
static bool start_comparing(struct comparison *c, const struct type *a, const struct type *b)
{
	if (type_equal(a, b))
		return true;
	if (a->kind != b->kind)
		return false;
	if (a->kind == TYPE_POINTER || a->kind == TYPE_FUNCTION || a->kind == TYPE_ARRAY)
		return (a->kind != TYPE_ARRAY || a->length == b->length) &&
		       start_comparing(c, a->target, b->target);
	if (!type_is_record(a) || !same_text(a->name, b->name))
		return false;

	const struct type *partner = dict_get_number(&c->partners, (uintptr_t)a->record);

	if (partner)
		return partner->record == b->record;
	dict_put_number(&c->arena, &c->partners, (uintptr_t)a->record, (void *)b);
	vec_push(&c->arena, &c->pending, a);
	return true;
}

static bool compare_members(struct comparison *c, const struct record *a, const struct record *b)
{
	/* A struct that a script declares has no origin, and matches only itself. */
	if (!a->origin || !b->origin || a->size != b->size || a->members.count != b->members.count)
		return false;
	for (size_t i = 0; i < a->members.count; i++) {
		const struct member *x = &a->members.items[i], *y = &b->members.items[i];

		if (!same_text(x->name, y->name) || x->bit_offset != y->bit_offset ||
		    x->bit_width != y->bit_width || !start_comparing(c, x->type, y->type))
			return false;
	}
	return true;
}

bool type_alike(const struct type *a, const struct type *b)
{
	struct comparison c = { 0 };
	bool is_alike = start_comparing(&c, a, b);

	for (size_t i = 0; is_alike && i < c.pending.count; i++) {
		const struct type *own = c.pending.items[i];
		const struct type *other = dict_get_number(&c.partners, (uintptr_t)own->record);

		/* One file may see only the declaration of a struct that a member points at. */
		if (type_is_complete(own) && type_is_complete(other))
			is_alike = compare_members(&c, type_record(own), type_record(other));
		else if (i == 0)
			is_alike = type_is_complete(own) == type_is_complete(other);
	}
	arena_free(&c.arena);
	return is_alike;
}

uint64_t type_size(const struct type *type)
{
	switch (type->kind) {
	case TYPE_STRING:
		return type->string->capacity + 1;
	case TYPE_ARRAY:
		return type->length * type_size(type->target);
	case TYPE_STRUCT:
	case TYPE_UNION:
		return type_record(type)->size;
	default:
		return type->size;
	}
}

uint32_t type_alignment(const struct type *type)
{
	if (type->kind == TYPE_ARRAY)
		return type_alignment(type->target);
	return (uint32_t)max_u64(type_is_record(type) ? type_record(type)->alignment : type->size,
				 1);
}

bool type_find_member(const struct type *type, const char *name, struct member *found)
{
	vec_each(member, &type_record(type)->members) {
		if (member->name && strcmp(member->name, name) == 0) {
			*found = *member;
			return true;
		}
		if (!member->name && type_is_record(member->type) &&
		    type_find_member(member->type, name, found)) {
			found->bit_offset += member->bit_offset;
			return true;
		}
	}
	return false;
}

struct member type_part(const struct type *type, size_t index)
{
	if (type->kind != TYPE_ARRAY)
		return type_record(type)->members.items[index];
	return (struct member){ .type = type->target,
				.bit_offset = 8 * index * type_size(type->target) };
}

int64_t type_narrow(const struct type *type, int64_t value)
{
	if (type == &type_bool)
		return value != 0;
	return extend_bits(value, 8U * type->size, type->is_signed);
}

int64_t float_bits(const struct type *type, double value)
{
	const float narrow = (float)value;
	int64_t bits = 0;

	memcpy(&bits, type == &type_float ? (const void *)&narrow : &value, type->size);
	return bits;
}

double float_value(const struct type *type, int64_t bits)
{
	double wide;
	float narrow;

	memcpy(&wide, &bits, sizeof(wide));
	memcpy(&narrow, &bits, sizeof(narrow));
	return type == &type_float ? narrow : wide;
}

static const char *tuple_spelling(struct arena *arena, const struct type *type)
{
	struct name_list members = { 0 };

	vec_each(member, &type->record->members)
		vec_push(arena, &members,
			 member->name ? arena_printf(arena, ".%s", member->name)
				      : type_spelling(arena, member->type));
	return arena_printf(arena, "%s(%s)",
			    type->record->members.items[0].name ? "record" : "tuple",
			    names_joined(arena, &members, ", "));
}

const char *type_spelling(struct arena *arena, const struct type *type)
{
	if (type->role || type == &type_long_double || (type->kind == TYPE_ARRAY && type->string))
		return type->name;
	switch (type->kind) {
	case TYPE_POINTER:
		return arena_printf(arena, "%s%s*", type_spelling(arena, type->target),
				    type->target->kind == TYPE_POINTER ? "" : " ");
	case TYPE_ARRAY:
		return arena_printf(arena, "%s[%u]", type_spelling(arena, type->target),
				    type->length);
	case TYPE_VIEW:
		return arena_printf(arena, "a translated %s", type_spelling(arena, type->target));
	case TYPE_FUNCTION:
		return arena_printf(arena, "%s ()", type_spelling(arena, type->target));
	case TYPE_STRUCT:
	case TYPE_UNION:
		if (type->record->is_tuple)
			return tuple_spelling(arena, type);
		return arena_printf(arena, "%s %s", type->kind == TYPE_STRUCT ? "struct" : "union",
				    type->name ? type->name : "{...}");
	default:
		return type->name;
	}
}
