/*
 * The C text at the start of a script in another language, such as bpftrace's. Only the
 * declarations that the script names are taken from its headers, so the rest may be any C at all.
 */
#pragma once

#include "lang/parse/reader.h"

struct c_text;

/* Stands in for headers that need not be installed, such as the kernel's. */
struct header_stand_in {
	bool (*serves)(const char *path);
	/*
	 * Whether this is a kernel header. An installed copy is meant for user programs, so the
	 * structs in the kernel's BTF take precedence over it.
	 */
	bool (*is_kernels)(const char *path);
	/*
	 * The macros of all those headers, each a line `NAME BODY`. Any other definition of a name,
	 * even as an enumerator, is preferred.
	 */
	const char *(*macros)(struct arena *arena);
};

/* `macros` are predefined, each by a line `NAME BODY`. */
struct c_text *c_text_open(const struct reader *reader, const char *macros,
			   const struct header_stand_in *stand_in);

/* Preprocesses a piece of the text. */
void c_text_add(struct c_text *text, const struct source *source);

/*
 * The body of a macro without parameters; NULL if there is no such macro. Other macros in it are
 * expanded only if it calls one with parameters.
 */
const char *c_text_macro(struct c_text *text, const char *name);

/* Notes that the script uses a name, which may be a tag, a typedef or an enumerator. */
void c_text_mention(struct c_text *text, const char *name);

/* The script's own declarations and those that it needs from headers, ready to be parsed. */
const struct source *c_text_finish(struct c_text *text);
