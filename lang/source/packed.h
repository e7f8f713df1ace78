/* Text files that are compressed into the binary. lang/source/embed writes arrays of them. */
#pragma once

#include <stdint.h>

#include "lang/base/arena.h"

struct packed_file {
	const char *name;   /* NULL at the end of an array */
	const void *packed; /* by zstd */
	uint32_t packed_size;
	uint32_t length; /* of the text */
};

/* The file's text, with a NUL after it. */
const char *packed_text(struct arena *arena, const struct packed_file *file);
