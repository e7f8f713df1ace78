/* The D front end. */
#pragma once

#include "lang/parse/reader.h"
#include "lang/source/packed.h"

/* Members of d_dialect. */
extern const struct builtin d_builtins[];
extern const struct packed_file d_library[];
void d_read(const struct reader *start);

/* The rest is shared by the lexer and the parser. */

enum d_place { D_BETWEEN, D_IN_DECLARATION, D_IN_PREDICATE, D_IN_BODY };

struct d_lexer {
	struct reader reader;
	enum d_place place;
	unsigned open_braces;
	unsigned angle_brackets; /* <> pairs still expected by an xlate or translator */
	int last_token;
	bool in_provider; /* a provider definition is being read */
	bool is_left_out; /* this library is skipped, as a dependency is missing */
	struct dict names_seen;
	struct loc
		library_dependency; /* of a `depends_on library` line; its source is NULL if none */
	/* Names that pragmas mention, and that the script must therefore define. */
	VEC(struct probe_field) annotated_names;
};

/* `body` is NULL if the text ends without one. */
struct syntax *d_build_clause(struct reader *reader, struct loc at,
			      const struct description_list *descriptions, struct syntax *predicate,
			      struct syntax *body);

/* Each of these examines the lexeme that has just been matched. */

bool d_starts_declaration(struct d_lexer *lexer, const char *text);
bool d_is_type(struct d_lexer *lexer, const char *name);
/* Checks the scope in scope`name. It must be a kernel module, or C or D for the script itself. */
void d_check_scope(struct d_lexer *lexer, const char *text);
/* Whether SCOPE`NAME is a traced program's variable, and not the kernel's or a type. */
bool d_names_user_global(struct d_lexer *lexer, const char *text);
bool d_ends_predicate(const struct d_lexer *lexer);
bool d_starts_parameter(const struct d_lexer *lexer);
bool d_follows_member_operator(const struct d_lexer *lexer);

/* macros.c */

struct probe_description d_read_description(struct d_lexer *lexer, const char *text);
const char *d_expand_macros(struct d_lexer *lexer, const char *text);
/* Expands a macro such as $1 to a number, a string or a name. */
struct syntax *d_read_macro(struct d_lexer *lexer, const char *text);

/* directives.c */

void d_read_directive(struct d_lexer *lexer, struct directive *directive);
/* Checks that the pragmas fit the rest of the text. Call after reading all of it. */
void d_check_pragmas(const struct d_lexer *lexer);
