/* bpftrace's types: their names, and sizeof, offsetof, typeof and typeinfo. */
#include <ctype.h>
#include <string.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

enum { ARRAY_BYTES_MAX = 1 << 20 };

#define SIGNED_INTEGER(bytes)                                                           \
	{                                                                               \
		.kind = TYPE_INTEGER, .name = "int", .size = (bytes), .is_signed = true \
	}

static const struct type signless_types[] = { SIGNED_INTEGER(1), SIGNED_INTEGER(2),
					      SIGNED_INTEGER(4), SIGNED_INTEGER(8) };
const struct type bt_type_counter = SIGNED_INTEGER(8);

const struct type *bt_signless_type(unsigned size)
{
	return &signless_types[__builtin_ctz(size)];
}

bool bt_is_signless(const struct type *type)
{
	return type->kind == TYPE_INTEGER && type == bt_signless_type(type->size);
}

bool bt_is_counter(const struct type *type)
{
	return type == &bt_type_counter || bt_is_signless(type);
}

const struct type *bt_string_type(struct bt_checker *b, uint32_t size)
{
	return type_string(b->arena, (struct string_shape){ .capacity = size - 1 });
}

const struct type *bt_pointer_to(struct bt_checker *b, const struct type *target)
{
	if (target->kind != TYPE_STRING)
		return type_pointer(b->arena, target);

	const uint32_t size = (uint32_t)bt_size_of(b, target);

	/*
	 * A pointer to a string points at a char array, or at a char if the type is a bare `string`
	 * with no length.
	 */
	return type_pointer(b->arena,
			    size > 1 ? type_array(b->arena, &type_char_signed, size) : &type_schar);
}

static const char *spell_tuple(struct bt_checker *b, const struct type *type)
{
	const bool has_names = tuple_has_names(type);
	struct name_list members = { 0 };
	const char *text = "";

	vec_each(member, &type->record->members)
		vec_push(b->arena, &members,
			 has_names ? arena_printf(b->arena, ".%s = %s", member->name,
						  bt_spell(b, member->type))
				   : bt_spell(b, member->type));
	vec_each(member, &members)
		text = arena_printf(b->arena, "%s%s%s", text,
				    !*text	? ""
				    : has_names ? ", "
						: ",",
				    *member);
	return arena_printf(b->arena, has_names ? "record { %s }" : "(%s)", text);
}

const char *bt_spell(struct bt_checker *b, const struct type *type)
{
	struct arena *arena = b->arena;

	if (type->role == ROLE_BUFFER || type->role == ROLE_IP_ADDRESS)
		return arena_printf(arena, "%s[%u]", type->name, (unsigned)bt_size_of(b, type));
	if (type->role)
		return type->name;
	if (type->enumeration)
		return arena_printf(arena, "enum %s",
				    type->enumeration->tag ? type->enumeration->tag : "{...}");
	switch (type->kind) {
	case TYPE_INTEGER:
		return type == &type_bool
			       ? "bool"
			       : arena_printf(arena, "%sint%u", type->is_signed ? "" : "u",
					      8U * type->size);
	case TYPE_POINTER:
		return arena_printf(arena, "%s *", bt_spell(b, type->target));
	case TYPE_STRING:
		return arena_printf(arena, "string[%u]", (unsigned)bt_size_of(b, type));
	case TYPE_ARRAY:
		return arena_printf(arena, "%s[%u]",
				    type->string ? "string" : bt_spell(b, type->target),
				    type->length);
	default:
		return type_is_tuple(type) ? spell_tuple(b, type) : type_spelling(arena, type);
	}
}

/* The base_type of typeinfo(). */
static const char *kind_word(const struct type *type)
{
	static const char *const words[] = {
		[TYPE_VOID] = "void",	    [TYPE_INTEGER] = "int",   [TYPE_FLOAT] = "float",
		[TYPE_POINTER] = "pointer", [TYPE_STRING] = "string", [TYPE_ARRAY] = "array",
		[TYPE_STRUCT] = "c_type",   [TYPE_UNION] = "c_type",  [TYPE_FUNCTION] = "c_type",
	};

	if (type_is_tuple(type))
		return tuple_has_names(type) ? "record" : "tuple";
	return type->role ? type->name : words[type->kind];
}

/* NULL if it is not one of the language's own names. */
static const struct type *own_type(struct bt_checker *b, const char *name)
{
	static const struct {
		const char *name;
		const struct type *type;
	} types[] = {
		{ "bool", &type_bool },	   { "void", &type_void },   { "int8", &type_schar },
		{ "uint8", &type_uchar },  { "int16", &type_short }, { "uint16", &type_ushort },
		{ "int32", &type_int },	   { "uint32", &type_uint }, { "int64", &type_long },
		{ "uint64", &type_ulong }, { "int", &type_int },     { "char", &type_schar },
		{ "short", &type_short },  { "long", &type_long },   { "unsigned", &type_uint },
		{ "_Bool", &type_bool },
	};

	for (size_t i = 0; i < COUNT_OF(types); i++)
		if (strcmp(types[i].name, name) == 0)
			return types[i].type;
	if (strcmp(name, "string") == 0)
		return type_string(b->arena, (struct string_shape){ .is_inferred = true });
	return strcmp(name, "buffer") == 0 ? type_buffer(b->arena, 0) : bt_opaque_type(name);
}

/*
 * The probed file's definition of a struct or union that the script only names; or NULL. A block
 * that probes no file gets the definition that another block has found.
 */
static const struct type *program_type(struct bt_checker *b, struct loc at,
				       const struct type *named)
{
	struct checker *c = b->c;
	const char *key = type_spelling(b->arena, named);

	if (!c->site || !ask_site(c, ASK_IN_USER_CODE, 0, key, at)->value)
		return dict_get(&b->program_types, key);
	/*
	 * Record that the block depends on this type, so that probes whose files define it
	 * differently get separate code.
	 */
	ask_site(c, ASK_USER_TYPE, named->kind, named->name, at);

	const struct type *type =
		c->environment->user_type(c->environment, c->site, named->kind, named->name);

	if (type)
		dict_put(b->arena, &b->program_types, key, (void *)type);
	return type;
}

static const struct type *resolve_c_type(struct bt_checker *b, const struct bt_node *syntax)
{
	const enum syntax_kind kind = syntax->kind == BT_TYPE_STRUCT  ? SYNTAX_STRUCT_TYPE
				      : syntax->kind == BT_TYPE_UNION ? SYNTAX_UNION_TYPE
				      : syntax->kind == BT_TYPE_ENUM  ? SYNTAX_ENUM_TYPE
								      : SYNTAX_NAMED_TYPE;
	struct syntax *c_syntax = syntax_new(b->arena, kind, syntax->at);

	c_syntax->text = syntax->text;

	const struct type *type = resolve_type(b->c, c_syntax);

	if (kind == SYNTAX_NAMED_TYPE || !type_is_record(type))
		return type;

	/*
	 * A struct with an `origin` is the kernel's, and the probed file's definition takes
	 * precedence. The script's own structs have none.
	 */
	const struct type *probed = type->record->origin ? program_type(b, syntax->at, type) : NULL;

	if (probed)
		return probed;
	if (!type_is_complete(type))
		return dereference(b->c, syntax->at,
				   make_constant(b->c, syntax->at, type_pointer(b->arena, type), 0))
			->type;
	return type;
}

static const struct type *resolve_array(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct bt_node *written = bt_child(syntax, 0);
	const struct type *element = bt_type_of(b, written);
	const uint64_t length = syntax->value;
	const bool is_name = written->kind == BT_TYPE_NAME;

	if (element->kind == TYPE_ERROR)
		return element;
	if (is_name && element->kind == TYPE_STRING && length && length <= longest_string(b->c) + 1)
		return bt_string_type(b, (uint32_t)length);
	if (is_name && element->role == ROLE_BUFFER && length <= longest_string(b->c))
		return type_buffer(b->arena, (uint32_t)length);
	if (is_name && element->role == ROLE_IP_ADDRESS)
		return element;
	if (!type_is_complete(element) || element->kind == TYPE_STRING || element->role ||
	    length > ARRAY_BYTES_MAX || length * type_size(element) > ARRAY_BYTES_MAX)
		return reject(b->c, syntax->at, "there can be no such array of %s",
			      bt_spell(b, element))
			->type;
	return type_array(b->arena, element, (uint32_t)length);
}

static const struct type *resolve(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct type *type;

	switch (syntax->kind) {
	case BT_TYPEOF:
		return bt_type_of(b, bt_child(syntax, 0));
	case BT_TYPE_POINTER:
		type = bt_type_of(b, bt_child(syntax, 0));
		return type->kind == TYPE_ERROR ? type : bt_pointer_to(b, type);
	case BT_TYPE_ARRAY:
		return resolve_array(b, syntax);
	case BT_TYPE_NAME:
		type = own_type(b, syntax->text);
		return type ? type : resolve_c_type(b, syntax);
	default:
		return resolve_c_type(b, syntax);
	}
}

/*
 * Whether a bare name, as in sizeof(name), is a value. Only a few built-in variables and the
 * enumerators are; any other name is a type.
 */
static bool names_value(struct bt_checker *b, const struct bt_node *syntax)
{
	static const char *const variables[] = { "pid", "tid",	  "nsecs",  "args",
						 "ctx", "kstack", "ustack", "retval" };
	struct checker *c = b->c;
	const char *name = syntax->text;
	int64_t value;

	if (syntax->kind != BT_TYPE_NAME || own_type(b, name) || dict_get(&c->user.types, name))
		return false;
	for (size_t i = 0; i < COUNT_OF(variables); i++)
		if (strcmp(variables[i], name) == 0)
			return true;
	return dict_get(&c->user.constants, name) ||
	       (starts_with(name, "arg") && isdigit((unsigned char)name[3])) ||
	       (!dict_get(&c->library.types, name) &&
		c->environment->kernel_enumerator(c->environment, name, &value));
}

const struct type *bt_type_of(struct bt_checker *b, const struct bt_node *syntax)
{
	struct bt_node name = *syntax;

	if (names_value(b, syntax)) {
		name.kind = BT_NAME;
		syntax = &name;
	}
	if (bt_is_type(syntax)) {
		if (!enter_nesting(b->c, syntax->at))
			return &type_error;

		const struct type *type = resolve(b, syntax);

		b->c->depth--;
		return type;
	}
	b->c->in_sizeof++;

	const struct node *value = syntax->kind == BT_MAP ? bt_map_value_type(b, syntax)
							  : bt_as_value(b, bt_check(b, syntax));

	b->c->in_sizeof--;
	return value->type;
}

static const struct node *check_offsetof(struct bt_checker *b, const struct bt_node *syntax,
					 const struct type *type)
{
	uint64_t bits = 0;

	if (type_is_tuple(type))
		return reject(b->c, syntax->at, "offsetof takes a C struct or union");
	for (size_t i = 1; i < syntax->children.count; i++) {
		struct member member;

		if (!bt_find_member(b, type, bt_child(syntax, i), &member))
			return failure();
		bits += member.bit_offset;
		type = member.type;
	}
	return bt_size_literal(b, syntax->at, bits / 8);
}

static const struct node *make_typeinfo(struct bt_checker *b, struct loc at,
					const struct type *type)
{
	const char *names[] = { "btf_id", "base_type", "full_type" };
	const struct node *values[] = { bt_literal(b, at, 0), make_text(b->c, at, kind_word(type)),
					make_text(b->c, at, bt_spell(b, type)) };

	return bt_make_tuple(b, at, &(struct node_list){ values, COUNT_OF(values), 0 },
			     &(struct name_list){ names, COUNT_OF(names), 0 });
}

const struct node *bt_check_type_query(struct bt_checker *b, const struct bt_node *syntax)
{
	const struct type *type = bt_type_of(b, bt_child(syntax, 0));

	if (type->kind == TYPE_ERROR)
		return failure();
	if (syntax->kind == BT_OFFSETOF)
		return check_offsetof(b, syntax, type);
	if (syntax->kind == BT_TYPEINFO)
		return make_typeinfo(b, syntax->at, type);
	if (bt_child(syntax, 0)->kind == BT_TYPE_ENUM)
		type = &type_ulong;
	return bt_size_literal(b, syntax->at, bt_size_of(b, type));
}
