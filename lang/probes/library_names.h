/* What scripts written for AIX, Solaris, macOS and FreeBSD call Linux's libraries. */
#pragma once

#include <stdbool.h>

#include "lang/base/arena.h"

/* Linux's name for another system's library: `libc.a(shr.o)` gives "libc". Else returns `text`. */
const char *library_stem(struct arena *arena, const char *text);

/* Whether the functions of this library may be found in Linux's C library. */
bool is_part_of_libc(const char *name);

/* Whether this is libc with no version, or with Solaris's. */
bool is_name_of_libc(const char *name);
