/*
 * The internal interface of bpftrace's parser. It works by recursive descent, since the meaning of
 * a character depends on its context. It stops at the first syntax error: from then on, every token
 * is the end of the text, and the nodes that are returned mean nothing.
 */
#pragma once

#include "lang/dialects/bpftrace/tree.h"
#include "lang/preprocessor/c_text.h"

/* Built-in variables, whose bare names never mean a type or a macro. */
#define BT_RESERVED_NAMES "pid tid nsecs args ctx kstack ustack"

enum bt_token_kind {
	TOKEN_END,
	TOKEN_NAME, /* or keyword */
	TOKEN_NUMBER,
	TOKEN_STRING,
	TOKEN_VARIABLE,
	TOKEN_PARAMETER, /* $1 or $# */
	TOKEN_MAP,
	TOKEN_SYMBOL, /* punctuation, or any other character */
	TOKEN_OPEN_STRING,
	TOKEN_OPEN_COMMENT,
};

struct bt_token {
	enum bt_token_kind kind;
	struct loc at; /* with its length */
};

struct bt_macro {
	const char *name;
	struct loc at;
	VEC(struct bt_node *) parameters; /* each a BT_VARIABLE, BT_MAP or BT_NAME */
	struct bt_node *body;
	struct bt_macro *next; /* another with the same name */
};

/* What all the texts of a script share; it is `own` in struct parsing. */
struct bt_reading {
	struct bt_program program;
	struct dict macros; /* struct bt_macro, by name */
	uint64_t expansions;
	size_t nodes;
	VEC(struct syntax *) clauses; /* one for each of the program's blocks */
	struct bt_config *config;
	struct c_text *c_text; /* NULL if there is none */
	struct dict imported;
	struct dict unexpanded; /* when formatting, the names of the #defines */
};

struct bt_parser {
	struct reader *reader;
	struct arena *arena;
	struct bt_reading *reading;
	struct bt_token token; /* the next one to be parsed */
	struct loc previous;   /* of the last one that was parsed */
	unsigned depth;
	bool has_failed;
	bool in_predicate;
	bool in_str;	   /* where a parameter may be missing without a warning */
	bool in_condition; /* so a `{` starts the body, and is not the operand of a cast */

	/*
	 * Set while the body of a #define is parsed. Its nodes and errors are all located where the
	 * macro is used.
	 */
	const char *macro;
	const struct bt_parser *macro_user;
	struct loc macro_use;
};

struct bt_buffer {
	VEC_FIELDS(char);
};

/* lexer.c */

/* Appends at most `most` bytes of the text, and returns all that the buffer holds. */
const char *bt_append(struct arena *arena, struct bt_buffer *buffer, const char *text, size_t most);

/* The first token at or after `at`. */
struct bt_token bt_scan(struct loc at);
struct bt_token bt_token_after(struct bt_token token);
bool bt_token_is(struct bt_token token, const char *text);
/* Whether the token is one of `words`, which are separated by single blanks. */
bool bt_token_is_in(struct bt_token token, const char *words);

/* Continues after `taken`, a piece of text that starts at the current token. */
void bt_skip(struct bt_parser *p, struct loc taken);
/* Moves to the next token, and returns the text of the one that it leaves. */
const char *bt_take(struct bt_parser *p);
bool bt_accept(struct bt_parser *p, const char *text);
void bt_expect(struct bt_parser *p, const char *text);
/* Takes a token of that kind. `what` is for the error. */
const char *bt_expect_kind(struct bt_parser *p, enum bt_token_kind kind, const char *what);
/* Reports that `what` should be where the current token is. */
void bt_expected(struct bt_parser *p, const char *what);
__attribute__((format(printf, 3, 4))) void bt_fail(struct bt_parser *p, struct loc at,
						   const char *format, ...);
/* Ends the parsing, after an error that has been reported. */
void bt_stop(struct bt_parser *p);
/* The text from `start` to the end of the last token that was parsed. */
struct loc bt_span(const struct bt_parser *p, struct loc start);
/* False after reporting too deep a nesting. Otherwise, the caller decrements `depth` later. */
bool bt_enter(struct bt_parser *p);

/* A node that covers bt_span(). */
struct bt_node *bt_build(struct bt_parser *p, enum bt_kind kind, struct loc start, size_t count,
			 struct bt_node *const children[]);
struct bt_node *bt_leaf(struct bt_parser *p, enum bt_kind kind, struct loc start, const char *text);

#define BT_BUILD(p, kind, start, ...)                                                          \
	bt_build(p, kind, start, sizeof((struct bt_node *[]){ __VA_ARGS__ }) / sizeof(void *), \
		 (struct bt_node *[]){ __VA_ARGS__ })

/* literals.c: each parses the current token. */

struct bt_node *bt_parse_number(struct bt_parser *p);
struct bt_node *bt_parse_string(struct bt_parser *p);
struct bt_node *bt_parse_parameter(struct bt_parser *p);
/* Returns NULL, or what is wrong with the number. */
const char *bt_read_number(struct arena *arena, const char *text, uint64_t *value);
/* The word given for the positional parameter at `at`, such as $1; NULL if it is missing. */
const char *bt_parameter_text(struct bt_parser *p, struct loc at);

/* expressions.c */

struct bt_node *bt_parse_expression(struct bt_parser *p);
/* The unary expression after `if`, `while` and the like. */
struct bt_node *bt_parse_condition(struct bt_parser *p);
/* An integer that is not negative, where only a literal may stand. */
uint64_t bt_parse_count(struct bt_parser *p);
/* The operator of a compound assignment such as `+=`, or OP_NONE. */
enum operator_kind bt_assignment_operator(struct bt_token token);

/* type_names.c */

struct bt_node *bt_parse_type(struct bt_parser *p);
/* Whether the current token, a `(`, starts a cast. */
bool bt_starts_cast(struct bt_parser *p);
/* The operand of sizeof and its kin. */
struct bt_node *bt_parse_type_or_expression(struct bt_parser *p);

/* statements.c */

struct bt_node *bt_parse_block(struct bt_parser *p);
struct bt_node *bt_parse_if(struct bt_parser *p);

/* descriptions.c */

/* The probe description that starts at `start`, with its length. */
struct loc bt_scan_description(struct loc start);
const struct description_list *bt_parse_descriptions(struct bt_parser *p);

/* c_text.c */

bool bt_starts_c_text(struct bt_token token);
/* The directive or the definition that starts with the token. */
struct loc bt_scan_c_item(struct bt_token first);
void bt_parse_c_text(struct bt_parser *p);
void bt_add_c_text(struct bt_parser *p, const struct source *source);
/* Adds the C declarations to the reader's items. Call it when the whole script has been parsed. */
void bt_declare_c_text(struct bt_parser *p);
/* The body of a #define, or NULL. Call it for every name that the C text could declare. */
const char *bt_c_macro(struct bt_parser *p, const char *name);
/* The expression that a #define stands for, or else the BT_NAME itself. */
struct bt_node *bt_expand_c_macro(struct bt_parser *p, struct bt_node *name);

/* kernel_headers.c */

extern const struct header_stand_in bt_kernel_headers;

/* config.c */

/* Reads the environment variables. */
void bt_start_config(struct bt_parser *p);
void bt_parse_config(struct bt_parser *p, struct loc start);
/* Warns of the feature or refuses it, as the setting unstable_FEATURE says. */
void bt_use_unstable(struct bt_parser *p, const char *feature, struct loc at);
struct bt_node *bt_config_record(struct bt_parser *p, struct loc at);
/* NULL if the record has no such member. */
struct bt_node *bt_config_member(struct bt_parser *p, const char *name, struct loc at);

/* imports.c */

struct bt_node *bt_parse_import_path(struct bt_parser *p);
void bt_parse_import(struct bt_parser *p, struct loc start);
/* For a BT_IMPORT: NULL, or why its file cannot be imported. */
const char *bt_import_problem(struct bt_parser *p, const struct bt_node *import);

/* read.c */

/* Parses a whole text with a parser of its own. If that fails, so does `outer`. */
void bt_parse_source(struct bt_parser *outer, const struct source *source);

/* macros.c */

void bt_parse_macro(struct bt_parser *p);
/* Replaces the block's trees with copies in which macros are expanded. */
void bt_expand_macros(struct bt_parser *p, struct bt_block *block);
