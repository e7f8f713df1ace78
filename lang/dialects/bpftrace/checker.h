/*
 * The internal interface of bpftrace's checker. It applies that language's typing rules to the tree
 * of tree.h, and builds lang/tree.h with the functions of lang/check/checker.h.
 *
 * As there, a function that returns a node gives failure() after an error, and also while a map has
 * no type yet. It reports nothing more about an operand that has failed().
 */
#pragma once

#include "lang/check/checker.h"
#include "lang/dialects/bpftrace/tree.h"

struct bt_checker {
	struct checker *c;
	struct arena *arena;
	const struct bt_program *program;
	struct dict maps;		/* struct bt_map, by name */
	struct bt_variables *variables; /* the scratch variables of the current block */
	struct dict program_types;	/* the structs and unions found in probed files, by name */
	unsigned for_loops;		/* how many are open */
};

/* check/expressions.c */

/* Like enter_nesting(), but also false after reporting that the block has grown too large. */
bool bt_enter_nesting(struct bt_checker *b, struct loc at);
const struct node *bt_check(struct bt_checker *b, const struct bt_node *syntax);
/* Like bt_check(), but it must have a value. A struct's char array becomes a string. */
const struct node *bt_value(struct bt_checker *b, const struct bt_node *syntax);
/*
 * An integer, bool or pointer, extended to a 64-bit integer of the same signedness. `what` names it
 * in an error.
 */
const struct node *bt_integer(struct bt_checker *b, const struct bt_node *syntax, const char *what);
/* These report an error and return false or NULL, unless the value is known when compiling. */
bool bt_constant(struct bt_checker *b, const struct bt_node *syntax, const char *what,
		 int64_t least, int64_t most, int64_t *value);
const char *bt_text(struct bt_checker *b, const struct bt_node *syntax, const char *what);
/* An integer literal. Its type is the smallest signed one that holds the value. */
const struct node *bt_literal(struct bt_checker *b, struct loc at, int64_t value);
/*
 * An integer type that is wide enough for both int64 and uint64. A literal outside those two is an
 * error.
 */
__extension__ typedef __int128 bt_exact;
const struct node *bt_exact_literal(struct bt_checker *b, struct loc at, bt_exact value);
/* A literal of the smallest unsigned type, as sizeof gives. */
const struct node *bt_size_literal(struct bt_checker *b, struct loc at, uint64_t value);
const struct node *bt_bool(struct bt_checker *b, struct loc at, bool value);
/* Extends an integer, bool or pointer to 64 bits, according to its own signedness. */
const struct node *bt_widen(struct bt_checker *b, const struct node *value);
/* Reads a char array as a string, and takes an array with no length as a pointer. */
const struct node *bt_as_value(struct bt_checker *b, const struct node *node);
/* Like make_tuple(), but the members of a tuple of literals stay literals. */
const struct node *bt_make_tuple(struct bt_checker *b, struct loc at,
				 const struct node_list *values, const struct name_list *names);

static inline bool bt_is_literal(const struct node *value)
{
	return value->is_literal || value->kind == NODE_TEXT;
}

/* check/operators.c */

const struct node *bt_check_unary(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_binary(struct bt_checker *b, enum operator_kind op, struct loc at,
			     const struct node *left, const struct node *right);
/* The value as a bool. */
const struct node *bt_condition(struct bt_checker *b, const struct node *value);
/* A condition to branch on: any scalar, which is true unless it is zero. */
const struct node *bt_test(struct bt_checker *b, const struct bt_node *syntax);

/* check/members.c */

/* Whether the expression is `args`, in any spelling. */
bool bt_is_args(const struct bt_node *syntax);
/* Reports an error and returns false if the type has no member with the text of `name`. */
bool bt_find_member(struct bt_checker *b, const struct type *type, const struct bt_node *name,
		    struct member *member);
const struct node *bt_check_member(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_check_position(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_check_index(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_dereference(struct bt_checker *b, struct loc at, const struct node *pointer);

/* check/types.c */

/* The type that is written, or else the type of the expression, which is not run. */
const struct type *bt_type_of(struct bt_checker *b, const struct bt_node *syntax);
/* A string of `size` bytes, including its NUL. */
const struct type *bt_string_type(struct bt_checker *b, uint32_t size);
const struct type *bt_pointer_to(struct bt_checker *b, const struct type *target);
/*
 * The type of a non-negative literal. It becomes signed or unsigned to match the type that it is
 * combined with.
 */
const struct type *bt_signless_type(unsigned size);
bool bt_is_signless(const struct type *type);
/*
 * The type of arithmetic, other than `-`, on signless types, as in `@n = @n + 1`. It is an int64,
 * but becomes a uint64 in a variable that also holds unsigned values. bt_is_counter() is true for
 * this type and for the signless ones.
 */
extern const struct type bt_type_counter;
bool bt_is_counter(const struct type *type);
/* As bpftrace spells it, such as "uint8". */
const char *bt_spell(struct bt_checker *b, const struct type *type);
/* sizeof, offsetof and typeinfo. */
const struct node *bt_check_type_query(struct bt_checker *b, const struct bt_node *syntax);

/* check/casts.c */

const struct node *bt_check_cast(struct bt_checker *b, const struct bt_node *syntax);
/* The value's bytes as another type, which is no larger. A string is padded with zeros. */
const struct node *bt_reinterpret(struct bt_checker *b, const struct node *value,
				  const struct type *type);

/* check/unify.c */

/*
 * The type of a variable that holds both types: `held` itself if that is enough, and NULL if there
 * is none. `held` is NULL for a new variable.
 */
const struct type *bt_unify(struct bt_checker *b, const struct type *held,
			    const struct type *added);
/* Whether a variable of the fixed type `held` can take `added`, if need be by cutting integers. */
bool bt_fits(struct bt_checker *b, const struct type *held, const struct type *added);
/* Converts a value to a type that bt_unify() gave for it. A string keeps its own type. */
const struct node *bt_convert(struct bt_checker *b, const struct node *value,
			      const struct type *type);
/* Copies a string, such as the result of a prelude function, into one of `size` bytes. */
const struct node *bt_sized_string(struct bt_checker *b, const struct node *string, uint32_t size);

/* check/variables.c */

/* The scope's variables are declared in `statements`, before the statement being checked. */
void bt_open_scope(struct bt_checker *b, struct node *statements);
void bt_close_scope(struct bt_checker *b);
const struct node *bt_variable(struct bt_checker *b, const struct bt_node *name);
/* Whether `let` gave the variable its type. */
bool bt_is_fixed(struct bt_checker *b, const struct bt_node *name);
const struct node *bt_check_address(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_assign_variable(struct bt_checker *b, const struct bt_node *name,
				      const struct node *value);
/* Declares a new variable in the current scope. `type` is NULL if it is to be inferred. */
bool bt_declare(struct bt_checker *b, const struct bt_node *name, const struct type *type);
/* Calls `check` until no scratch variable's type changes, and keeps the last round's messages. */
void bt_infer_variables(struct bt_checker *b, void (*check)(struct bt_checker *, void *),
			void *context);

/* check/statements.c */

const struct node *bt_check_statement(struct bt_checker *b, const struct bt_node *syntax);
/* Adds the first `count` statements of a BT_BLOCK, in the current scope. */
void bt_add_statements(struct bt_checker *b, const struct bt_node *block, size_t count,
		       struct node *statements);
/* A BT_ASSIGN or BT_STEP. */
const struct node *bt_check_assignment(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_check_or_else(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_check_block(struct bt_checker *b, const struct bt_node *syntax);
const struct node *bt_check_if(struct bt_checker *b, const struct bt_node *syntax);
/* Checks the body of a `for` loop, whose variable is set to `value` in each iteration. */
const struct node *bt_check_for_body(struct bt_checker *b, const struct bt_node *loop,
				     const struct node *value);

/* check/maps.c. An `access` is a BT_MAP, or a BT_INDEX of one. */

static inline bool bt_is_map_access(const struct bt_node *syntax)
{
	return syntax->kind == BT_MAP ||
	       (syntax->kind == BT_INDEX && bt_child(syntax, 0)->kind == BT_MAP);
}

const struct node *bt_read_map(struct bt_checker *b, const struct bt_node *access);
/* Like bt_value(), but an element of a map of stats() is a record. */
const struct node *bt_value_to_print(struct bt_checker *b, const struct bt_node *syntax);
/* A BT_ASSIGN, plain or compound, or a BT_STEP, whose target is an access. */
const struct node *bt_assign_map(struct bt_checker *b, const struct bt_node *assignment);
const struct node *bt_check_map_loop(struct bt_checker *b, const struct bt_node *loop);
/* For typeof and its kin: a node of the type of the BT_MAP's key, or else of its value. */
const struct node *bt_map_value_type(struct bt_checker *b, const struct bt_node *map);
/* `print(@map[, top[, divisor]])` */
const struct node *bt_print_map(struct bt_checker *b, const struct bt_node *call);
/* Called after each pass over the whole script. */
void bt_finish_maps(struct bt_checker *b);

/* check/calls.c */

/* A BT_CALL or a BT_NAME. */
const struct node *bt_check_call(struct bt_checker *b, const struct bt_node *call);
bool bt_is_builtin(const char *name);
/* Whether the expression calls a built-in whose value may go unused. */
bool bt_is_action(const struct bt_node *syntax);

/* builtins/: each file has a table of built-ins, and check/calls.c lists the tables. */

enum { BT_ANY_COUNT = UINT8_MAX };

/* A built-in function or variable. If it needs no arguments, its parentheses are optional. */
struct bt_builtin {
	const char *name;
	uint8_t least, most; /* the number of arguments */
	/* `call` is a BT_CALL or a BT_NAME. If NULL, the built-in is a function of the prelude. */
	const struct node *(*check)(struct bt_checker *b, const struct bt_node *call);
	const char *prelude;
	const struct type *result; /* NULL, or the scalar type to cast the prelude's result to */
	bool is_unsafe;		   /* needs --unsafe */
	bool is_action;		   /* its value may go unused without a warning */
};

/* Each ends with a NULL name. */
extern const struct bt_builtin bt_compile_time_builtins[];
extern const struct bt_builtin bt_map_builtins[];
extern const struct bt_builtin bt_map_function_builtins[];
extern const struct bt_builtin bt_memory_builtins[];
extern const struct bt_builtin bt_name_builtins[];
extern const struct bt_builtin bt_network_builtins[];
extern const struct bt_builtin bt_opaque_builtins[];
extern const struct bt_builtin bt_printing_builtins[];
extern const struct bt_builtin bt_probe_builtins[];
extern const struct bt_builtin bt_process_builtins[];
extern const struct bt_builtin bt_run_builtins[];
extern const struct bt_builtin bt_string_builtins[];
extern const struct bt_builtin bt_stack_builtins[];

/* builtins/opaque.c */

/* The opaque type of that name, such as inet; or NULL. */
const struct type *bt_opaque_type(const char *name);
/* The size that a script sees. Opaque values and the result of str() really take more. */
uint64_t bt_size_of(const struct bt_checker *b, const struct type *type);

/* builtins/probe.c */

/* `args.NAME`, in any spelling. `member` is the BT_MEMBER. */
const struct node *bt_check_argument(struct bt_checker *b, const struct bt_node *member);
/* A member of `ctx` that must be read directly. NULL if the BT_MEMBER is anything else. */
const struct node *bt_check_context_member(struct bt_checker *b, const struct bt_node *member);
/* The name is arg0, sarg0 or the like. NULL if it is not. */
const struct node *bt_check_numbered_argument(struct bt_checker *b, const struct bt_node *name);

/* builtins/printing.c */

/* An action that reports a problem at run time, as a located warning or error. */
const struct node *bt_make_complaint(struct bt_checker *b, struct loc at, enum severity severity,
				     const char *text);
/* Warns that a map lacks a key, if -k asks for that. */
const struct node *bt_note_absent_key(struct bt_checker *b, struct loc at);

/* builtins/formats.c */

/* An action with the format and the arguments of a call like printf(). */
const struct node *bt_check_formatted(struct bt_checker *b, const struct bt_node *call,
				      enum action_kind kind, int64_t value);

/* builtins/stacks.c */

/* What ksym() or usym() gives for an address. */
const struct node *bt_make_symbol(struct bt_checker *b, struct loc at, const struct node *address,
				  bool is_user);
/* The number of frames in a value of ROLE_STACK, for len(). */
const struct node *bt_stack_length(struct bt_checker *b, const struct node *stack);
