/*
 * Running a traced file's IFUNC resolver would be unsafe, so this reads the result that it has
 * already given.
 */
#include "runtime/symbols/process/indirect.h"
#include "lang/base/str.h"
#include "runtime/base/file.h"
#include "runtime/symbols/elf/relocations.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <string.h>

/* Returns the link-time address of the GOT slot that gets the resolver's result, or 0. */
static uint64_t find_slot(const struct elf_file *file, const struct elf_function *function)
{
	const struct relocation_list slots = relocations_read(file, RELOCATION_INDIRECT);

	vec_each(slot, &slots)
		if (slot->addend == function->address)
			return slot->address;
	return 0;
}

static uint64_t ask_process(const struct elf_file *file, const struct elf_function *function,
			    int32_t pid, const struct mapping *mapping)
{
	const uint64_t slot = find_slot(file, function);
	const uint64_t bias =
		mapping->start - mapping->offset + function->offset - function->address;
	uint64_t chosen = 0;

	if (!slot ||
	    !proc_read_memory(proc_live_thread(pid), bias + slot, &chosen, elf_file_word(file)) ||
	    chosen < mapping->start || chosen >= mapping->end)
		return 0;
	return chosen - mapping->start + mapping->offset;
}

/* The setting that guides glibc's resolvers in a process, or "" if it has none for them. */
static const char *tunables_of(struct arena *arena, const char *environment_path)
{
	const struct file_contents all = file_read(arena, environment_path);

	for (const char *it = all.bytes; it < all.bytes + all.size; it += strlen(it) + 1)
		if (starts_with(it, "GLIBC_TUNABLES=") && strstr(it, "glibc.cpu."))
			return it;
	return "";
}

static bool chooses_as_we_do(int32_t pid)
{
	struct arena arena = { 0 };
	const bool is_alike = strcmp(tunables_of(&arena, "/proc/self/environ"),
				     tunables_of(&arena, proc_path(&arena, pid, "environ"))) == 0;

	arena_free(&arena);
	return is_alike;
}

/*
 * Resolves the function in vtrace itself, if `file` is the system's `library`. The choice depends
 * on the processor, so other processes with the same tunables get the same one.
 */
static uint64_t ask_ourselves(struct elf_files *files, struct elf_file *file,
			      const struct elf_function *function, const char *library)
{
	void *handle = dlopen(library, RTLD_LAZY);
	struct link_map *map = NULL;
	uint64_t offset = 0;

	if (!handle)
		return 0;
	if (dlinfo(handle, RTLD_DI_LINKMAP, (void *)&map) == 0 &&
	    elf_files_open_path(files, map->l_name) == file) {
		const void *chosen =
			dlsym(handle, elf_file_function_at(file, function->offset)->name);

		if (chosen && !elf_file_offset(file, (uintptr_t)chosen - map->l_addr, &offset))
			offset = INDIRECT_ELSEWHERE;
	}
	dlclose(handle);
	return offset;
}

uint64_t indirect_resolve(struct elf_files *files, struct elf_file *file,
			  const struct elf_function *function, int32_t pid,
			  const struct mapping *mapping)
{
	uint64_t offset = mapping ? ask_process(file, function, pid, mapping) : 0;

	if (offset || (mapping && !chooses_as_we_do(pid)))
		return offset;
	offset = ask_ourselves(files, file, function, LIBC_SO);
	return offset ? offset : ask_ourselves(files, file, function, LIBM_SO);
}
