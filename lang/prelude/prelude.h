/*
 * The scripts that are embedded in the binary: the core, whose functions implement most built-ins,
 * and each dialect's library.
 */
#pragma once

#include "lang/dialect.h"
#include "lang/parse/syntax.h"

/* The files of the core. Ends with a NULL name. */
extern const struct source prelude_sources[];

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
