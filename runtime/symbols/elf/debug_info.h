/* Declarations shared by the files that open and read DWARF. */
#pragma once

#include "lang/base/dict.h"
#include "lang/types/type.h"
#include "runtime/arch/user.h"
#include "runtime/symbols/elf/elf_file.h"
#include "runtime/symbols/symbolizer.h"

/* compressed.c */

/* Decompresses every zstd section into `arena`. A damaged section is left compressed. */
void elf_expand_zstd(struct arena *arena, Elf *elf);

/*
 * Opens the symbol file embedded in .gnu_debugdata, or returns NULL. Call elf_end() on the result
 * before freeing `arena`.
 */
Elf *elf_open_minidebuginfo(struct arena *arena, Elf *elf);

/* dwarf_image.c */

struct dwarf_section {
	const char *name;
	struct bytes bytes; /* not copied; may be empty */
};

/* Returns a section's decompressed contents. Empty if the section is NULL or unreadable. */
struct bytes dwarf_section_bytes(Elf_Scn *section);

/* Open DWARF from an ELF file or from loose sections. NULL on failure; else closed with `owner`. */
Dwarf *dwarf_image_of_elf(struct elf_file *owner, Elf *elf);
Dwarf *dwarf_image_of_sections(struct elf_file *owner, const struct dwarf_section *sections,
			       size_t count);

/* shared_dwarf.c */

/*
 * Gives libdw an empty supplementary (dwz) file, so that it does not open one without checking its
 * build id. That is enough for reading line numbers.
 */
void shared_dwarf_withhold(struct elf_file *file);

/* Attaches the supplementary (dwz) file, if one is needed. False if none has the right build id. */
bool shared_dwarf_attach(struct elf_file *file);

/* split_dwarf.c */

/* A reader of .dwo and .dwp files. Set `file` and zero the rest. */
struct split_dwarf {
	struct elf_file *file;
	Elf *package;
	struct dict units; /* the units found so far: a Dwarf_Die by id */
	struct dict types; /* the types read from `package` so far: a Dwarf_Die by signature */
};

/* Replaces a skeleton unit with the full unit, if that is found. Other units are unchanged. */
void split_dwarf_complete(struct split_dwarf *split, Dwarf_Die *unit);

/* Finds a type by its signature among the .dwp file's type units. */
bool split_dwarf_type(struct split_dwarf *split, uint64_t signature, Dwarf_Die *type);

/* dwarf_types.c */

/* Converts DWARF types to script types, which need the DWARF kept open. Set all but `records`. */
struct dwarf_types {
	struct arena *arena;
	bool is_32_bit;
	struct split_dwarf *split;
	struct dict records;
};

/* Finds a variable's, member's or function's type, past typedefs and qualifiers. False if void. */
bool dwarf_type_of(struct dwarf_types *types, Dwarf_Die *owner, Dwarf_Die *type);

/*
 * Returns an attribute of `die`, following DW_AT_abstract_origin and DW_AT_specification if needed.
 * NULL if there is none.
 */
Dwarf_Attribute *dwarf_inherited(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);
const char *dwarf_name_of(Dwarf_Die *die);

/* Finds the entry that an attribute refers to. */
bool dwarf_follow(Dwarf_Attribute *reference, Dwarf_Die *target);

/* Returns the value of a numeric attribute, own or inherited, or `fallback` if it is absent. */
uint64_t dwarf_number(Dwarf_Die *die, unsigned name, uint64_t fallback);

/* Converts the type of `owner`: a parameter's type, or a function's return type. */
const struct type *dwarf_types_convert(struct dwarf_types *types, Dwarf_Die *owner);

/* Converts the entry of a struct, class or union. */
const struct type *dwarf_types_record(struct dwarf_types *types, Dwarf_Die *die,
				      enum type_kind kind);

/* value_layout.c */

/* The language of the unit that holds the entry, or -1. */
int dwarf_language_of(Dwarf_Die *die);
/* Whether a type is from C code. `user` is a DWARF entry that has this type. */
bool dwarf_is_written_in_c(Dwarf_Die *type, Dwarf_Die *user);
/* Describes the type `die`, which converts to `type`. */
struct value_layout dwarf_value_layout(struct dwarf_types *types, Dwarf_Die *die, Dwarf_Die *user,
				       const struct type *type);

/* entries.c */

/* Follows a reference, such as DW_AT_abstract_origin, for as long as the entry reached has one. */
Dwarf_Die dwarf_last_of_chain(Dwarf_Die *die, unsigned reference);

/* Whether the attribute, which may be NULL, is a location list rather than one expression. */
bool dwarf_is_list(Dwarf_Attribute *location);

/* Reads an attribute that holds one expression. */
bool dwarf_read_expression(Dwarf_Attribute *attribute, Dwarf_Op **ops, size_t *count);

/* Whether the tag is that of a block of statements, which may declare variables. */
bool dwarf_is_block(int tag);

/* signatures.c */

struct signatures;

struct dwarf_types *signatures_types(struct signatures *signatures);

/* lines.c */

/* A range of code, and the compilation unit that describes it. */
struct unit_range {
	uint64_t start, end;
	Dwarf_Die unit;
};

struct line_index {
	VEC(struct unit_range) ranges; /* sorted by start */
};

/* Indexes compilation units by address. `dwarf` may be NULL; it must outlive all results. */
struct line_index *line_index_new(struct arena *arena, Dwarf *dwarf);

/* The source line at a link-time address. */
struct source_line line_index_find(const struct line_index *index, uint64_t address);

/* inlines.c */

/* `lines` must have been built from the DWARF of `file`. */
struct inline_index *inline_index_new(struct elf_file *file, const struct line_index *lines);

/* The calls inlined at a link-time address. The result points into `arena` and the file's DWARF. */
struct inlined_calls inline_index_find(struct inline_index *index, struct arena *arena,
				       uint64_t address);
