/* Reads from DWARF what calling conventions need to know about a type. */
#include <dwarf.h>

#include "lang/base/bits.h"
#include "runtime/symbols/elf/debug_info.h"

enum { DEPTH_MAX = 16, WORD = 8 };

/* The scalars in a type. */
struct contents {
	struct dwarf_types *types;
	uint64_t float_size; /* of the floating-point numbers and vectors; 0 if there are none */
	bool has_vectors, has_scalars;
	bool is_mixed; /* there is something else, or they differ in size */
	bool is_overaligned, is_obscure;
	unsigned steps_left;
};

int dwarf_language_of(Dwarf_Die *die)
{
	Dwarf_Die unit;

	return dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL));
}

/* A type in a unit made by dwz has no language, so that of its `user` decides. */
bool dwarf_is_written_in_c(Dwarf_Die *type, Dwarf_Die *user)
{
	const int language =
		dwarf_language_of(type) >= 0 ? dwarf_language_of(type) : dwarf_language_of(user);

	return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
	       language == DW_LANG_C11;
}

/* Whether every member is an aligned integer or pointer. */
static bool holds_only_integers(const struct type *type)
{
	vec_each(member, &type_record(type)->members)
		if ((member->type->kind != TYPE_INTEGER && member->type->kind != TYPE_POINTER) ||
		    (!member->bit_width && member->bit_offset % (8 * type_size(member->type))))
			return false;
	return true;
}

static enum value_class classify(Dwarf_Die *die, Dwarf_Die *user, const struct type *type,
				 uint64_t size)
{
	if (type_is_scalar(type))
		return type->kind == TYPE_FLOAT ? CLASS_FLOAT : CLASS_INTEGER;
	if (!type_is_record(type))
		return CLASS_UNKNOWN;
	if (size > 2 * (uint64_t)WORD)
		return CLASS_LARGE_RECORD;
	/* In C++, how a small class is passed depends on its constructors. */
	if (!dwarf_is_written_in_c(die, user))
		return CLASS_UNKNOWN;
	/* A larger alignment can leave a word of padding, which takes no register. */
	return size && holds_only_integers(type) && !dwarf_hasattr(die, DW_AT_alignment)
		       ? CLASS_INTEGER_RECORD
		       : CLASS_SMALL_RECORD;
}

static void add_floats(struct contents *contents, uint64_t size, bool is_vector)
{
	contents->has_vectors |= is_vector;
	contents->has_scalars |= !is_vector;
	contents->is_mixed |= !size || (contents->float_size && contents->float_size != size) ||
			      (contents->has_vectors && contents->has_scalars);
	contents->is_overaligned |= size > WORD;
	contents->float_size = size;
}

static void survey(struct contents *contents, Dwarf_Die *type, int depth);

static void survey_type_of(struct contents *contents, Dwarf_Die *owner, int depth)
{
	Dwarf_Die type;

	if (depth < DEPTH_MAX && contents->steps_left &&
	    dwarf_type_of(contents->types, owner, &type)) {
		contents->steps_left--;
		survey(contents, &type, depth + 1);
	} else {
		contents->is_obscure = true;
	}
}

/*
 * A large struct is passed in registers only if all its members are floats, so the survey stops at
 * the first other member.
 */
static void survey_members(struct contents *contents, Dwarf_Die *record, int depth)
{
	const bool is_large = dwarf_number(record, DW_AT_byte_size, 0) > 2 * (uint64_t)WORD;
	Dwarf_Die child;

	contents->is_obscure |= dwarf_hasattr(record, DW_AT_declaration);
	for (int end = dwarf_child(record, &child); !end && !(is_large && contents->is_mixed);
	     end = dwarf_siblingof(&child, &child)) {
		const int tag = dwarf_tag(&child);

		contents->is_obscure |= tag == DW_TAG_variant_part;
		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    dwarf_hasattr(&child, DW_AT_declaration))
			continue;
		contents->is_overaligned |= dwarf_number(&child, DW_AT_alignment, 0) > WORD;
		survey_type_of(contents, &child, depth);
	}
}

static void survey(struct contents *contents, Dwarf_Die *type, int depth)
{
	const int tag = dwarf_tag(type);
	const uint64_t encoding = dwarf_number(type, DW_AT_encoding, 0);
	Dwarf_Word size = 0;

	dwarf_aggregate_size(type, &size);
	if (tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type) {
		survey_members(contents, type, depth);
	} else if (dwarf_hasattr(type, DW_AT_GNU_vector)) {
		add_floats(contents, size, true);
		contents->is_obscure |= size != WORD && size != 2 * (uint64_t)WORD;
	} else if (tag == DW_TAG_array_type) {
		survey_type_of(contents, type, depth);
	} else if (encoding == DW_ATE_float || encoding == DW_ATE_complex_float) {
		add_floats(contents, encoding == DW_ATE_float ? size : size / 2, false);
	} else {
		contents->is_mixed = true;
		contents->is_overaligned |= tag == DW_TAG_base_type && size > WORD;
	}
}

struct value_layout dwarf_value_layout(struct dwarf_types *types, Dwarf_Die *die, Dwarf_Die *user,
				       const struct type *type)
{
	enum { STEPS_MAX = 256 };
	struct value_layout layout = { 0 };
	struct contents contents = { .types = types, .steps_left = STEPS_MAX };

	dwarf_aggregate_size(die, &layout.size);
	layout.class = classify(die, user, type, layout.size);
	if (type_is_scalar(type))
		return layout;
	survey(&contents, die, 0);

	const bool has_only_floats = contents.float_size && !contents.is_mixed;

	if (has_only_floats)
		layout.floats = (uint8_t)min_u64(layout.size / contents.float_size, UINT8_MAX);
	layout.is_overaligned = contents.is_overaligned;
	layout.may_be_by_address = type_is_record(type) && !dwarf_is_written_in_c(die, user);
	/* Padding for a larger alignment would be counted as floats. */
	layout.is_obscure =
		contents.is_obscure || !layout.size || dwarf_language_of(user) == DW_LANG_Rust ||
		(has_only_floats && (dwarf_hasattr(die, DW_AT_alignment) ||
				     (contents.is_overaligned && contents.float_size <= WORD)));
	return layout;
}
