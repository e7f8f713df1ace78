/* Programs and libraries, and the functions in them. */
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>
#include <stdbool.h>

#include "lang/base/dict.h"
#include "runtime/symbols/elf/bytes.h"
#include "runtime/symbols/elf/held_file.h"

struct elf_function {
	uint64_t offset;   /* the file offset; first, for sorted_rank() */
	const char *name;  /* without the @VERSION suffix */
	const char *shown; /* the demangled name, cached by the symbolizer; NULL until needed */
	uint64_t address;  /* the link-time address */
	uint64_t size;
	bool is_global;
	bool is_indirect; /* an IFUNC: the code here only selects the real function */
};

struct function_list {
	VEC_FIELDS(struct elf_function);
};

struct elf_file {
	struct arena *arena;
	const char *identity; /* a key that is equal for all paths to the file */
	const char *handle;   /* a path by which vtrace can open the file */
	const char *path;     /* the path as the traced process sees it */
	const char *root;     /* the traced process's root folder; "" for our own */
	uint64_t inode;
	struct file_version version;
	bool is_outdated;  /* the file has changed, so the next open must read it again */
	bool is_for_names; /* its DWARF need only give source lines and inlined calls */
	Elf *elf;
	GElf_Ehdr header;
	VEC(GElf_Phdr) segments;
	VEC(GElf_Phdr) code_segments; /* the loaded, executable segments */

	/* The remaining members are filled in when first needed. */
	const Elf_Data **segment_bytes; /* one for each of `segments` */
	bool has_functions, has_sought_debug, has_sought_dwarf, has_sought_minidebuginfo;
	struct function_list functions;
	Elf *debug, *minidebuginfo;
	struct download *download; /* the debug file's download, if it had not finished */
	struct held_file debug_source;
	const char *debug_path; /* with symbolic links resolved */
	Dwarf *dwarf;
	VEC(Dwarf *) dwarfs;   /* every libdw handle opened for this file, to be closed with it */
	VEC(Elf *) companions; /* the other files that `dwarfs` read, such as .dwo files */
	struct frame_table *frames;
	const struct go_program *go;
	const char *stale_debug; /* the path of a debug file rejected as being of another build */
};

/* A cache that opens each file once. Set `arena` and zero the rest. */
struct elf_files {
	struct arena *arena;
	struct dict by_identity;
};

/*
 * Opens the file at `handle`, and keeps no descriptor. Returns NULL with errno set on failure;
 * ENOEXEC means that it is not an ELF file.
 */
struct elf_file *elf_files_open(struct elf_files *files, const char *handle, const char *root,
				const char *path);
/* Like elf_files_open(), for a path under our own root. Follows symbolic links. */
struct elf_file *elf_files_open_path(struct elf_files *files, const char *path);
void elf_files_close(struct elf_files *files);

/* Wraps `elf` and takes ownership of it. The result is uncached, with no identity or handle. */
struct elf_file *elf_file_new(struct arena *arena, Elf *elf, const char *root, const char *path);
/* Like elf_file_new(), for a file kept open. NULL if it has been modified, or is not ELF. */
struct elf_file *elf_file_of_held(struct arena *arena, const struct held_file *held,
				  const char *root, const char *path);

/* Accepts NULL. */
void elf_file_close(struct elf_file *file);

/* Returns the size of a pointer in this file: 4 or 8. */
static inline uint8_t elf_file_word(const struct elf_file *file)
{
	return file->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
}

/* Maps an ELF file, and keeps no descriptor. Free it with elf_end(). NULL with errno set. */
Elf *elf_map(const char *path);

/* Return the first section with this name, or the next after `section`. NULL if there is none. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);
Elf_Scn *elf_next_section_named(Elf *elf, Elf_Scn *section, const char *name);
bool elf_has_dwarf(Elf *elf);

/* Empty if `data` is NULL, or has no contents in the file. */
static inline struct bytes elf_data_bytes(const Elf_Data *data)
{
	return data && data->d_buf ? (struct bytes){ data->d_buf, data->d_size }
				   : (struct bytes){ 0 };
}

struct symbol_table {
	Elf_Data *symbols; /* NULL if the file has no such table */
	struct bytes names;
};

/* `type` is SHT_SYMTAB or SHT_DYNSYM. `elf` may be NULL. */
struct symbol_table elf_symbol_table(Elf *elf, GElf_Word type);

/* Reads a symbol and returns its name, or "" if that is damaged. NULL past the table's end. */
const char *symbol_table_read(const struct symbol_table *table, size_t index, GElf_Sym *symbol);

/*
 * Returns the DWARF of the file or of its debug file, or NULL. Call shared_dwarf_attach() before
 * reading names or types from it.
 */
Dwarf *elf_file_dwarf(struct elf_file *file);

/*
 * If the debug file's download has finished since the last attempt, discards the cached symbols and
 * DWARF so that they are read again, and returns true.
 */
bool elf_file_take_download(struct elf_file *file);

/* Returns the bytes from a link-time address to the end of its segment. Reads no other segment. */
struct bytes elf_file_bytes(const struct elf_file *file, uint64_t address);

/* Converts a file offset to a link-time address. False if no loaded segment has the offset. */
bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address);
/* Converts a link-time address to a file offset. False if no loaded segment has the address. */
bool elf_file_offset(const struct elf_file *file, uint64_t address, uint64_t *offset);

/* Returns the file with the stripped symbols: the debug file, else MiniDebugInfo, else NULL. */
Elf *elf_file_stripped_symbols(struct elf_file *file);

/* Finds a symbol's link-time address. False if the name is missing or ambiguous. */
bool elf_file_symbol(struct elf_file *file, const char *name, uint64_t *address);
/* Like elf_file_symbol(), but does not look for a debug file. */
bool elf_file_own_symbol(const struct elf_file *file, const char *name, uint64_t *address);

/*
 * Returns the functions, including the debug file's, sorted by offset. Among aliases the best name
 * comes first: global, with the fewest leading underscores, then shortest.
 */
const struct function_list *elf_file_functions(struct elf_file *file);
/* The function that holds this offset, or NULL. */
const struct elf_function *elf_file_function_at(struct elf_file *file, uint64_t offset);

/* Sorts in the order that elf_file_functions() returns, which function_list_find() needs. */
void function_list_sort(struct function_list *functions);
struct elf_function *function_list_find(const struct function_list *functions, uint64_t offset);
