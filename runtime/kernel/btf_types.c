/* Converts BTF types to the language's. A struct's members are converted only when first needed. */
#include <string.h>

#include "runtime/kernel/btf_private.h"

struct record_origin {
	struct kernel_btf *btf;
	uint32_t id;
};

const char *kernel_btf_string(struct kernel_btf *btf, uint32_t offset)
{
	const char *name = btf_file_name(btf->parsed, offset);

	return *name ? arena_strdup(btf->arena, name) : NULL;
}

static void complete_record(struct record *record)
{
	const struct record_origin *origin = record->origin;
	struct kernel_btf *btf = origin->btf;

	if (!kernel_btf_parsed(btf))
		return;

	const struct btf_type *source = btf_file_type(btf->parsed, origin->id);

	for (uint32_t i = 0; i < btf_vlen(source); i++) {
		const struct member member = {
			.name = kernel_btf_string(btf, btf_members(source)[i].name_off),
			.type = kernel_btf_type(btf, btf_members(source)[i].type),
			.bit_offset = btf_member_bit_offset(source, i),
			.bit_width = (uint8_t)btf_member_bitfield_size(source, i),
		};

		if (member.name || type_is_record(member.type))
			vec_push(btf->arena, &record->members, member);
	}
	record->size = source->size;
	record->alignment = btf_file_alignment(btf->parsed, origin->id);
	record->is_complete = true;
}

/* A struct that the kernel or one module only declares may be defined in another module. */
static void complete_declared(struct record *record)
{
	const struct record_origin *origin = record->origin;
	struct kernel_btf *btf = origin->btf;

	if (!kernel_btf_parsed(btf))
		return;

	const struct btf_type *source = btf_file_type(btf->parsed, origin->id);
	const struct type *defined =
		kernel_btf_tagged(btf, btf_kflag(source) ? TYPE_UNION : TYPE_STRUCT,
				  btf_file_name(btf->parsed, source->name_off));

	if (defined)
		*record = *type_record(defined);
}

/* Converts a BTF struct or union, or the forward declaration of one. */
static const struct type *convert_record(struct kernel_btf *btf, uint32_t id, enum type_kind kind)
{
	const struct btf_type *source = btf_file_type(btf->parsed, id);

	/* Modules share the kernel's types, so each is converted once, for the kernel. */
	if (btf->base && id < btf_file_end(btf->base->parsed))
		btf = btf->base;
	struct type *type = dict_get_number(&btf->records, id);

	if (type)
		return type;
	type = ARENA_NEW(btf->arena, struct type, .kind = kind,
			 .name = kernel_btf_string(btf, source->name_off),
			 .record = arena_alloc(btf->arena, sizeof(struct record)));
	type->record->is_from_kernel = true;
	type->record->complete = btf_is_fwd(source) ? complete_declared : complete_record;
	type->record->origin = ARENA_NEW(btf->arena, struct record_origin, btf, id);
	dict_put_number(btf->arena, &btf->records, id, type);
	return type;
}

const struct type *kernel_btf_record(struct kernel_btf *btf, enum type_kind kind, const char *tag)
{
	const uint32_t id =
		kernel_btf_find(btf, tag, kind == TYPE_UNION ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	return id ? convert_record(btf, id, kind) : NULL;
}

static const struct type *convert_declaration(struct kernel_btf *btf, uint32_t id)
{
	const struct btf_type *source = btf_file_type(btf->parsed, id);
	const enum type_kind kind = btf_kflag(source) ? TYPE_UNION : TYPE_STRUCT;
	const struct type *defined =
		kernel_btf_record(btf, kind, btf_file_name(btf->parsed, source->name_off));

	return defined ? defined : convert_record(btf, id, kind);
}

static const struct type *convert_integer(struct kernel_btf *btf, const struct btf_type *source)
{
	const bool is_signed = btf_int_encoding(source) & BTF_INT_SIGNED;

	if (source->size > sizeof(uint64_t))
		return type_array(btf->arena, &type_ulong, source->size / sizeof(uint64_t));
	if (btf_int_encoding(source) & BTF_INT_BOOL)
		return &type_bool;
	if (strcmp(btf_file_name(btf->parsed, source->name_off), "char") == 0)
		return is_signed ? &type_char_signed : &type_char_unsigned;
	return type_integer(source->size, is_signed);
}

void kernel_btf_name_enums(struct kernel_btf *btf)
{
	btf->names_enums = true;
}

static const struct type *convert_enum(struct kernel_btf *btf, uint32_t id, bool with_names)
{
	const struct btf_type *source = btf_file_type(btf->parsed, id);
	const struct type *plain =
		type_integer(source->size ? source->size : sizeof(int), btf_kflag(source));

	if (!with_names)
		return plain;
	if (btf->base && id < btf_file_end(btf->base->parsed))
		btf = btf->base;

	struct type *type = dict_get_number(&btf->enums, id);

	if (type)
		return type;

	struct enumeration *enumeration = ARENA_NEW(
		btf->arena, struct enumeration, .tag = kernel_btf_string(btf, source->name_off));

	for (uint32_t i = 0; i < btf_vlen(source); i++) {
		struct enumerator item;

		item.name = kernel_btf_string(btf, btf_enumerator(source, i, &item.value));
		vec_push(btf->arena, &enumeration->items, item);
	}
	type = arena_copy(btf->arena, plain, sizeof(*plain));
	type->enumeration = enumeration;
	dict_put_number(btf->arena, &btf->enums, id, type);
	return type;
}

static const struct type *convert_function(struct kernel_btf *btf, const struct btf_type *source)
{
	struct type *type = ARENA_NEW(btf->arena, struct type, .kind = TYPE_FUNCTION,
				      .target = kernel_btf_type(btf, source->type));

	/* A last parameter without a type stands for `...`. */
	for (uint32_t i = 0; i < btf_vlen(source) && btf_params(source)[i].type != 0; i++)
		vec_push(btf->arena, &type->parameters,
			 kernel_btf_type(btf, btf_params(source)[i].type));
	return type;
}

const struct type *kernel_btf_type(struct kernel_btf *btf, uint32_t id)
{
	const struct btf_type *source = btf_file_type(btf->parsed, id);

	if (btf_is_mod(source) || btf_is_typedef(source))
		return kernel_btf_type(btf, source->type);
	switch (btf_kind(source)) {
	case BTF_KIND_INT:
		return convert_integer(btf, source);
	case BTF_KIND_ENUM:
	case BTF_KIND_ENUM64:
		return convert_enum(btf, id, (btf->base ? btf->base : btf)->names_enums);
	case BTF_KIND_FLOAT: /* as an array of bytes, so that it cannot pass for an integer */
		return type_array(btf->arena, &type_uchar, source->size);
	case BTF_KIND_PTR:
		return type_pointer(btf->arena, kernel_btf_type(btf, source->type));
	case BTF_KIND_ARRAY:
		return type_array(btf->arena, kernel_btf_type(btf, btf_array(source)->type),
				  btf_array(source)->nelems);
	case BTF_KIND_STRUCT:
		return convert_record(btf, id, TYPE_STRUCT);
	case BTF_KIND_UNION:
		return convert_record(btf, id, TYPE_UNION);
	case BTF_KIND_FWD:
		return convert_declaration(btf, id);
	case BTF_KIND_FUNC_PROTO:
		return convert_function(btf, source);
	default:
		return &type_void;
	}
}

static const struct type *find_type(struct kernel_btf *btf, const char *name, uint32_t kind)
{
	const struct btf_definition found = kernel_btf_definition(btf, name, kind);

	return found.owner ? kernel_btf_type(found.owner, found.named.id) : NULL;
}

const struct type *kernel_btf_typedef(struct kernel_btf *btf, const char *name)
{
	return find_type(btf, name, BTF_KIND_TYPEDEF);
}

const struct type *kernel_btf_tagged(struct kernel_btf *btf, enum type_kind kind, const char *tag)
{
	if (kind != TYPE_INTEGER)
		return find_type(btf, tag, kind == TYPE_UNION ? BTF_KIND_UNION : BTF_KIND_STRUCT);

	const struct btf_definition found = kernel_btf_definition(btf, tag, BTF_KIND_ENUM);

	return found.owner ? convert_enum(found.owner, found.named.id, true) : NULL;
}
