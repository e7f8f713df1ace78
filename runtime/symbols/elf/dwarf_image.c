/* Opens DWARF with libdw, from an ELF file or from sections gathered from several files. */

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/symbols/elf/debug_info.h"

struct bytes dwarf_section_bytes(Elf_Scn *section)
{
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header) ||
	    (header.sh_flags & SHF_COMPRESSED && elf_compress(section, 0, 0) < 0))
		return (struct bytes){ 0 };
	return elf_data_bytes(elf_getdata(section, NULL));
}

/* libdw reads and expands every section at once, but skips those that are marked as empty. */
static void hide_all_but_names(Elf *elf)
{
	static const char *const unneeded[] = { ".debug_loc",	   ".debug_loclists",
						".debug_macro",	   ".debug_macinfo",
						".debug_pubnames", ".debug_aranges" };

	for (size_t i = 0; i < COUNT_OF(unneeded); i++) {
		Elf_Scn *section = elf_section_named(elf, unneeded[i]);
		GElf_Shdr header;

		if (!section || !gelf_getshdr(section, &header))
			continue;
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}
}

/*
 * Returns NULL if a string table lacks its final NUL, since libdw before 0.189 would read past its
 * end.
 */
Dwarf *dwarf_image_of_elf(struct elf_file *owner, Elf *elf)
{
	static const char *const tables[] = { ".debug_str", ".debug_line_str", ".zdebug_str",
					      ".zdebug_line_str" };

	if (owner->is_for_names)
		hide_all_but_names(elf);
	elf_expand_zstd(owner->arena, elf);

	Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);

	if (!dwarf)
		return NULL;
	vec_push(owner->arena, &owner->dwarfs, dwarf);
	for (size_t i = 0; i < COUNT_OF(tables); i++) {
		const struct bytes strings =
			elf_data_bytes(elf_getdata(elf_section_named(elf, tables[i]), NULL));

		if (strings.size && strings.start[strings.size - 1])
			return NULL;
	}
	return dwarf;
}

static Elf_Scn *add_section(Elf *elf, GElf_Word type, size_t name, struct bytes bytes)
{
	GElf_Shdr header = { .sh_name = (GElf_Word)name, .sh_type = type, .sh_size = bytes.size };
	Elf_Scn *section = elf_newscn(elf);
	Elf_Data *data = elf_newdata(section);

	if (!data || !gelf_update_shdr(section, &header))
		return NULL;
	data->d_buf = (void *)bytes.start;
	data->d_size = bytes.size;
	return section;
}

static bool fill(struct elf_file *owner, Elf *elf, const struct dwarf_section *sections,
		 size_t count)
{
	/*
	 * libdw needs a .debug_info section, so add an empty one last. libdw ignores it if there is
	 * a real one.
	 */
	static const uint8_t empty_unit[] = { 8, 0, 0, 0, 4, 0, 0, 0, 0, 0, 8, 0 };
	static const struct dwarf_section last = { ".debug_info",
						   { empty_unit, sizeof(empty_unit) } };
	GElf_Ehdr header = owner->header;
	VEC(char) names = { 0 };

	if (!gelf_newehdr(elf, gelf_getclass(owner->elf)))
		return false;
	vec_push(owner->arena, &names, '\0');
	for (size_t i = 0; i <= count; i++) {
		const struct dwarf_section *section = i < count ? &sections[i] : &last;

		if (section->bytes.size &&
		    !add_section(elf, SHT_PROGBITS, names.count, section->bytes))
			return false;
		for (size_t at = 0; at <= strlen(section->name); at++)
			vec_push(owner->arena, &names, section->name[at]);
	}
	header.e_shstrndx = (GElf_Half)elf_ndxscn(add_section(
		elf, SHT_STRTAB, 0, (struct bytes){ (const uint8_t *)names.items, names.count }));
	return header.e_shstrndx && gelf_update_ehdr(elf, &header);
}

/* libdw reads only ELF, so wrap the sections in an ELF file that exists only in memory. */
Dwarf *dwarf_image_of_sections(struct elf_file *owner, const struct dwarf_section *sections,
			       size_t count)
{
	const int fd = memfd_create("dwarf", MFD_CLOEXEC);

	if (fd < 0)
		return NULL;

	Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);

	elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	if (!elf)
		return NULL;
	vec_push(owner->arena, &owner->companions, elf);
	return fill(owner, elf, sections, count) ? dwarf_image_of_elf(owner, elf) : NULL;
}
