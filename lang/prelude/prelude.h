/*
 * The scripts that are embedded in the binary: the core, whose functions implement most built-ins,
 * and each dialect's library.
 */
#pragma once

#include "lang/dialect.h"
#include "lang/parse/syntax.h"
#include "lang/source/packed.h"

/*
 * The files of the core, as an archive: a packed file that holds the name and the text of each
 * source in turn, with a NUL after each. Together they compress better than they would apart.
 */
extern const struct packed_file prelude_archive[];

struct parsed_library {
	const struct dialect *dialect;
	VEC(struct unit) units;
	struct dict type_names; /* includes the predefined types */
};

struct prelude {
	struct parsed_library core;
	VEC(struct parsed_library) libraries; /* one for each dialect */
};

/* NULL after reporting a syntax error, since the checker relies on every function of the core. */
const struct prelude *prelude_parse(struct arena *arena, struct diag *diag, bool skips_bodies);
