#include "runtime/symbols/elf/parked_file.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "lang/base/vec.h"
#include "runtime/symbols/heap.h"

enum { SMALL_SECTION_BYTES = 1 << 20 };

struct byte_range {
	uint64_t start, size;
};

struct byte_ranges {
	VEC_FIELDS(struct byte_range);
};

static bool is_kept(const GElf_Shdr *section, const char *name)
{
	static const char *const tables[] = { "eh_frame", "debug_frame", "gopclntab",
					      "gnu_debugdata", ".plt" };

	if (section->sh_type != SHT_PROGBITS)
		return section->sh_type != SHT_NOBITS;
	for (size_t i = 0; i < COUNT_OF(tables); i++)
		if (strstr(name, tables[i]))
			return true;
	return section->sh_size <= SMALL_SECTION_BYTES && !starts_with(name, ".debug_") &&
	       !starts_with(name, ".zdebug_");
}

static struct byte_ranges kept_ranges(struct arena *arena, Elf *elf)
{
	struct byte_ranges ranges = { 0 };
	size_t names, sections;
	GElf_Ehdr file;
	GElf_Shdr header;

	if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &names) != 0 ||
	    elf_getshdrnum(elf, &sections) != 0 || !sections)
		return ranges;
	vec_push(arena, &ranges, { 0, file.e_ehsize });
	vec_push(arena, &ranges, { file.e_phoff, (uint64_t)file.e_phnum * file.e_phentsize });
	vec_push(arena, &ranges, { file.e_shoff, sections * file.e_shentsize });
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(elf, names, header.sh_name)
					   : NULL;

		if (name && is_kept(&header, name))
			vec_push(arena, &ranges, { header.sh_offset, header.sh_size });
	}
	return ranges;
}

static bool copy_range(int to, int from, struct byte_range range)
{
	off_t position = (off_t)range.start;
	ssize_t copied = lseek(to, position, SEEK_SET) < 0 ? -1 : 1;

	for (; copied > 0 && range.size; range.size -= copied > 0 ? (uint64_t)copied : 0)
		copied = sendfile(to, from, &position, range.size);
	return !range.size;
}

/* Returns the bytes copied. If that is 0, the excerpt is empty. */
static uint64_t fill_excerpt(int excerpt, const struct held_file *file, uint64_t room)
{
	struct arena scratch = { 0 };
	Elf *elf = held_file_elf(file);
	const struct byte_ranges ranges = kept_ranges(&scratch, elf);
	uint64_t total = 0;
	bool is_sound = ranges.count > 0;

	vec_each(range, &ranges) {
		is_sound &= range->size <= room - total;
		total += is_sound ? range->size : 0;
	}
	vec_each(range, &ranges)
		is_sound = is_sound && copy_range(excerpt, file->fd, *range);
	elf_end(elf);
	arena_free(&scratch);
	if (ftruncate(excerpt, is_sound ? (off_t)file->version.size : 0) != 0 || !is_sound)
		return 0;
	return total;
}

static uint64_t make_excerpt(struct parked_file *parked, const struct held_file *file,
			     uint64_t room)
{
	const int excerpt = held_file_memfd(file);

	if (excerpt < 0)
		return 0;

	struct arena scratch = { 0 };
	const char *path = held_file_path(file, &scratch);
	const size_t size = strlen(path) + 1;
	const uint64_t copied = fill_excerpt(excerpt, file, room);

	*parked = (struct parked_file){ memcpy(heap_alloc(size), path, size), file->version,
					excerpt, .has_symbols = copied > 0 };
	arena_free(&scratch);
	return copied;
}

/* Keeps the descriptor's number, which libelf may still read from. */
static bool redirect(struct held_file *file, int fd)
{
	if (dup3(fd, file->fd, O_CLOEXEC) < 0)
		return false;
	held_file_adopt(file, file->fd);
	return true;
}

uint64_t file_park(struct parked_file *parked, struct held_file *file, uint64_t room)
{
	const uint64_t copied = parked->path ? 0 : make_excerpt(parked, file, room);

	if (parked->path && !parked->is_parked)
		parked->is_parked = redirect(file, parked->excerpt_fd);
	return copied;
}

bool file_unpark(struct parked_file *parked, struct held_file *file, const char *path)
{
	struct held_file original = { 0 };
	struct stat status;

	if (!parked->is_parked || stat(path, &status) != 0)
		return !parked->is_parked;

	const struct file_version found = file_version_of(&status);

	if (memcmp(&found, &parked->version, sizeof(found)) == 0 &&
	    held_file_open(&original, AT_FDCWD, path, &status))
		parked->is_parked = !redirect(file, original.fd);
	held_file_close(&original);
	return !parked->is_parked;
}

void parked_file_close(struct parked_file *parked)
{
	if (parked->path)
		close(parked->excerpt_fd);
	free(parked->path);
	*parked = (struct parked_file){ 0 };
}
