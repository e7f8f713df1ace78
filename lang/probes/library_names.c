#include "lang/probes/library_names.h"

#include "lang/base/str.h"

/* The Linux library that corresponds to one of Solaris, macOS or FreeBSD, or else `text`. */
static const char *foreign_library(const char *text)
{
	static const struct {
		const char *foreign, *here;
	} renamed[] = { { "libc.so.1", "libc" },      { "libm.so.2", "libm" },
			{ "libsocket.so.1", "libc" }, { "libsocket", "libc" },
			{ "libc.so.7", "libc" },      { "libSystem.B.dylib", "libc" },
			{ "ld.so.1", "ld-linux*" },   { "ld-elf.so.1", "ld-linux*" },
			{ "dyld", "ld-linux*" } };

	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (strcmp(renamed[i].foreign, text) == 0)
			return renamed[i].here;
	return text;
}

const char *library_stem(struct arena *arena, const char *text)
{
	static const struct {
		const char *aix, *here;
	} renamed[] = { { "libpthreads", "libc" }, { "libC", "libstdc++" } };
	const size_t length = strcspn(text, "(");

	if (length < 2 || strncmp(text + length - 2, ".a", 2) != 0)
		return foreign_library(text);

	const char *stem = basename(arena_strndup(arena, text, length - 2));

	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (strcmp(renamed[i].aix, stem) == 0)
			return renamed[i].here;
	return stem;
}

bool is_part_of_libc(const char *name)
{
	return starts_with(name, "libsystem_") ||
	       is_word_in(name, "libnsl libnsl.so.1 libthread libthread.so.1 "
				"libthr libthr.so.3 libpthread libpthread.so libpthread.so.0 "
				"libpthread.so.1 librt librt.so librt.so.1");
}

bool is_name_of_libc(const char *name)
{
	return is_word_in(name, "libc libc.so libc.so.1");
}
