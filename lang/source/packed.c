#include "lang/source/packed.h"

#include <zstd.h>

const char *packed_text(struct arena *arena, const struct packed_file *file)
{
	char *text = arena_alloc(arena, file->length + 1);

	/* The data is part of the program, so only a lack of memory can cause a failure. */
	if (ZSTD_decompress(text, file->length, file->packed, file->packed_size) != file->length)
		out_of_memory();
	return text;
}
