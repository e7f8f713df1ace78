/* What script_check() is given: the texts of a script, and its arguments. */
#pragma once

#include "lang/dialect.h"
#include "lang/probe.h"
#include "lang/settings.h"
#include "lang/source/parameter.h"
#include "lang/source/text.h"

/* The error for $target or $__CPID, after that name, when the target is a group. */
#define NOT_ONE_PROCESS "is one process, but the target is a group; choose with in_target()"

struct script_text {
	const struct source *source;
	const struct dialect *dialect;
	bool is_header;	      /* holds only declarations */
	bool is_library;      /* from a folder of -L: left out if what it depends on is missing */
	bool is_preprocessed; /* a script under -C */
	bool is_option;	      /* given as an option, so its last clause needs no body */
	/* How many trailing fields D's probe descriptions omit: 1 for -f, 2 for -m, 3 for -P. */
	uint8_t parts_left_open;
};

struct script_input {
	VEC(struct script_text) texts;	  /* at least one; all in one dialect; imports first */
	struct name_list arguments;	  /* $1, $2, ... */
	struct dict macros;		  /* struct script_macro by name; these hide other macros */
	struct name_list optional_fields; /* descriptions with one of these need no match */
	struct name_list disabled_fields; /* a probe with such a field is left out */
	const char *tool; /* the name of a shipped tool; NULL for any other script */
	int32_t target;	  /* $__CPID and $target; 0 if there is no such process */
	const char *(*getenv)(const char *name);
	struct settings *settings;     /* pragmas change them */
	bool describes_arguments;      /* fill in matched_probe.argument_types */
	const struct prelude *prelude; /* an already parsed prelude to reuse, or NULL */

	/* For the C preprocessor. read_include() sets errno when it returns NULL. */
	struct source *(*read_include)(struct arena *arena, const char *path);
	struct name_list include_folders;
	struct name_list definitions; /* `NAME BODY` for -D, and `!NAME` for -U */
	FILE *include_log;	      /* for -H; may be NULL */
};
