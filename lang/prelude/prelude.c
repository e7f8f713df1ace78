#include "lang/prelude/prelude.h"

#include <string.h>

#include "lang/parse/reader.h"
#include "lang/predefined.h"

/* Returns the source at `*rest` in an archive's text, and moves past it. */
static const struct source *take_source(struct arena *arena, const char **rest)
{
	const char *text = *rest + strlen(*rest) + 1;
	const struct source *source = ARENA_NEW(arena, struct source, .name = *rest, .text = text,
						.length = strlen(text));

	*rest = text + source->length + 1;
	return source;
}

static struct parsed_library parse_library(struct arena *arena, struct diag *diag,
					   const struct dialect *dialect,
					   const struct packed_file *archive, bool skips_bodies)
{
	struct parsed_library library = { .dialect = dialect };
	struct parsing parsing = { .arena = arena, .diag = diag, .skips_bodies = skips_bodies };

	predefined_types_add(arena, &parsing.type_names);
	for (const char *rest = archive ? packed_text(arena, archive) : ""; *rest;) {
		const struct script_text text = { .source = take_source(arena, &rest),
						  .dialect = dialect };

		vec_push(arena, &library.units, read_unit(&parsing, &text));
	}
	library.type_names = parsing.type_names;
	return library;
}

const struct prelude *prelude_parse(struct arena *arena, struct diag *diag, bool skips_bodies)
{
	struct prelude *prelude = ARENA_ARRAY(arena, struct prelude, 1);
	const unsigned errors = diag->errors;

	prelude->core = parse_library(arena, diag, prelude_dialect, prelude_archive, skips_bodies);
	for (const struct dialect *const *dialect = dialects; *dialect; dialect++)
		vec_push(arena, &prelude->libraries,
			 parse_library(arena, diag, *dialect, (*dialect)->library, false));
	return diag->errors == errors ? prelude : NULL;
}
