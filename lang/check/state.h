/* The checker's state: its namespaces and scopes, and what it knows of the current clause. */
#pragma once

#include "lang/check/script.h"
#include "lang/parse/syntax.h"
#include "lang/tree.h"

enum {
	OBJECT_BYTES_MAX = 1 << 20,
	KEYS_MAX = 16,
};

/*
 * A namespace: that of the script, of the prelude's core, or of one dialect's library. A script
 * sees the types, inlines and translators of the libraries, and a library can call the core.
 */
struct module {
	const struct dialect *dialect;
	struct dict builtins[BUILTIN_FORMS]; /* the built-ins specific to the dialect */
	bool is_prelude;		     /* true for the prelude's core and for libraries */
	bool is_library;
	bool is_partial;
	struct dict kernel_variables; /* const struct type */
	struct dict types, tags;      /* const struct type */
	struct dict alignments;	      /* uint64_t, for the typedefs that have their own */
	const char *last_typedef;
	struct dict constants;	      /* const struct node */
	struct dict globals;	      /* struct variable; tables too */
	struct dict threads, firings; /* struct variable */
	struct dict prototypes;	      /* const struct type */
	struct dict functions;	      /* struct function */
	struct dict c_functions;      /* struct c_function */
	struct dict inlines;	      /* struct inline_value */
	VEC(struct translator *) translators;
	struct dict assigned_names; /* every name that is assigned anywhere */
};

/* A named expression, which is checked anew at each use. */
struct inline_value {
	struct syntax *value;
	const struct syntax *parameters; /* NULL if the inline has no parameters */
	struct type_list parameter_types;
	const struct type *type;
	struct module *module;
	bool is_active;
};

struct translator {
	const struct type *input, *output;
	struct dict members; /* struct inline_value, whose one parameter is the input */
};

struct function {
	struct syntax *declaration, *body;
	struct module *module;
	struct dict assigned_names;
	bool is_subroutine;	       /* __call() has used it */
	const struct node *subroutine; /* the checked body, if `is_subroutine` */
	bool is_active, is_called;
};

struct scope {
	struct scope *outer;
	struct dict names; /* struct local */
};

/* An auto variable, or a parameter that is an alias for its argument's node. */
struct local {
	struct variable *variable;
	const struct node *constant;
};

/* The context of a clause, or of one inlined call. */
struct frame {
	struct module *module;
	struct scope *scope, *outermost;
	struct node *entry;		/* the block to which implicit declarations are added */
	struct node *call;		/* the inlined call; NULL in a clause */
	struct variable *shared_result; /* the local that all `return`s so far return, or NULL */
	unsigned returns;
	unsigned loops;
	struct loc use; /* in the prelude, the script's call that led here */
};

/* A fact that the clause needed about its site. Sites with the same answers share the clause. */
struct question {
	enum question_kind kind;
	uint32_t index;
	const char *name;
	int32_t input; /* the clause's input that holds the value, or -1 */
};

/* A string assignment: `to` must be able to hold `first`, followed by `second` if set. */
struct string_flow {
	struct string_shape *to;
	const struct string_shape *first, *second;
};

/* For integer inference: any value of `from` may be stored in `to`. */
struct dependence {
	struct inference *to;
	const struct inference *from;
};

struct checker {
	struct arena *arena;
	struct diag *diag;
	struct environment *environment;
	struct script *script;
	const struct settings *settings;
	int32_t target; /* the pid from -p or -c; 0 if there is none */
	bool heeds_follow;
	struct module user, prelude;
	struct dict prelude_type_names; /* for parsing the prelude's skipped bodies */
	struct module library; /* the names that the libraries export, and the predefined types */
	struct dict builtins[BUILTIN_FORMS]; /* the shared built-ins, and those of every dialect */
	bool changes_settings;		     /* the script calls setopt() */
	/*
	 * A probe names an event that never happens on Linux, so a clause may validly have no
	 * sites.
	 */
	bool has_absent_events;
	bool is_unreachable; /* the current code is in a branch that a constant rules out */
	bool has_user_exits; /* the script may probe a user function's exit */
	/* Whether the current clause's sites have too many modules, or names; see labels.c. */
	bool has_many_labels[SITE_LABELS];

	struct frame *frame;
	struct clause *clause;
	const struct probe_site *site; /* NULL if the clause matched nothing */
	const struct site_list *sites; /* all that the source clause matched */
	VEC(struct question) questions;
	/* If the site is an optional copy of a function: the first value that it lacks. */
	struct diag_message missed;
	struct dict unpaired_copies; /* see drop_unpaired_copies() */
	struct diag *copy_diag;	     /* for warnings about skipped copies of functions */
	size_t site_reads;	     /* how often any fact about a site has been asked for */
	bool in_predicate;
	unsigned in_sizeof;  /* depth of sizeof, whose operand is not evaluated */
	unsigned effects;    /* enum effect, for the clause so far */
	bool always_records; /* the clause has a recording action outside any `if` */
	unsigned open_branches;
	struct node *before_commit; /* see with_collected_rows() */
	VEC(struct variable *) predicate_variables;
	unsigned depth;
	size_t nodes, node_limit;

	/* A name may be read before the assignment that gives its type; that needs another pass. */
	unsigned untyped_reads, newly_typed;
	struct loc first_untyped_read;
	bool guesses_types;
	bool has_widened; /* a dialect's `semantics` changed a type, which needs another pass too */
	void *own;	  /* the private state of the dialect's `semantics` */

	VEC(struct inference *) inferences;
	struct dict automatic_inferences;
	VEC(struct dependence) dependences;

	VEC(struct string_flow) flows;
	uint32_t longest_declared_string;
};

static inline const struct dialect *dialect_of(const struct checker *c)
{
	return c->frame->module->dialect;
}

static inline const struct rules *rules_of(const struct checker *c)
{
	return &dialect_of(c)->rules;
}
