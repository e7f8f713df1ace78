/*
 * A checked script. Every node has its type, every conversion is spelt out, names are
 * resolved, and each call holds its own copy of the function.
 */
#pragma once

#include "lang/abi/c_function.h"
#include "lang/abi/format.h"
#include "lang/abi/report.h"
#include "lang/builtins.h"
#include "lang/dialect.h"
#include "lang/probe.h"
#include "lang/static_probe.h"
#include "lang/types/operator.h"

enum variable_class {
	VARIABLE_GLOBAL,
	VARIABLE_THREAD,
	VARIABLE_FIRING, /* zero at first, and shared by the clauses that one event runs */
	VARIABLE_AUTO,
	VARIABLE_TABLE,
};

/* Recent kernels give a thread at most 8 KB from one map, their own header included. */
enum { THREAD_STORAGE_BYTES_MAX = 8000 };

/* A per-thread table has this many hidden keys before the script's own. */
enum { THREAD_KEYS = 2 };

struct variable {
	const char *name;
	struct loc at;
	enum variable_class class;
	const struct type *type; /* for a table, the type of its values; NULL until inferred */
	uint32_t id;		 /* below script.variable_count */

	struct type_list keys;
	struct name_list key_names; /* taken from the subscripts; may be NULL or missing */
	enum aggregation aggregation;
	struct histogram_shape histogram;
	struct series_shape series;
	uint32_t most_keys;	 /* the table's own limit, or 0 */
	bool evicts;		 /* when it is full, a new key replaces the least recently used */
	bool is_subtracted_from; /* some update is written with a minus sign */
	bool is_printed, is_cleared, is_deleted_from, is_looped_over, is_counted;
	bool keeps_rows;    /* some rows can survive a clear */
	bool holds_calls;   /* the table of calls in progress, in lang/prelude/core/calls.pb */
	bool is_per_thread; /* the first THREAD_KEYS keys identify the thread */
	struct table_traits traits;

	/* For the checker: NULL unless the value, or that key, is an integer of inferred type. */
	struct inference *inference, **key_inferences;

	/* For VARIABLE_FIRING: reset in each clause (an array is left undefined instead). */
	bool lasts_one_clause;
	bool is_addressed;
	bool stands_for_pointer; /* see lang/check/kept_strings.c */
	/* For the array behind alloca(): the variable that holds the end of the last allocation. */
	const struct variable *allocated_end;
	/* And two offsets in that array, around what copyin() copied. */
	const struct variable *copied_span;

	bool follows_goroutine; /* stored per goroutine; see lang/check/goroutines.c */
	bool is_read;
	bool tracks_assignment; /* records whether it was assigned, for INTRINSIC_IS_ASSIGNED */
	/* Every `return` in its function returns this local, so the result needs no copy. */
	bool is_result;
};

struct variable_list {
	VEC_FIELDS(struct variable *);
};

/* Each comment reads "children: other members used". Children in brackets may be NULL or absent. */
enum node_kind {
	NODE_CONSTANT, /* no children: value, already narrowed to its type */
	NODE_TEXT,     /* no children: text, as long as its type's capacity */
	NODE_BYTES,    /* no children: bytes, a constant struct or array */
	NODE_INPUT,    /* no children: value indexes clause.inputs */

	/* The next five are places (lvalues). */
	NODE_VARIABLE, /* no children: variable */
	NODE_ELEMENT,  /* keys...: variable; `value` may ask for an aggregation's count or sum */
	NODE_FOREIGN,  /* address, in the kernel or the traced process */
	NODE_FIELD,    /* record: value is the offset in bits; bit_width */
	NODE_INDEX,    /* array or string, index */

	NODE_ADDRESS,	  /* a place, or a literal text */
	NODE_VIEW,	  /* input: translator. Only the checker sees these. */
	NODE_CONVERT,	  /* value */
	NODE_BINARY,	  /* left, right: op, in the type of `left` */
	NODE_LOGICAL,	  /* left, right: op */
	NODE_CONDITIONAL, /* condition, then, else */
	NODE_ASSIGN,	  /* place, value: a scalar is converted to the place's type */
	NODE_UPDATE,	/* place, value: op (OP_NONE stores), in the type of `value`; yields_old */
	NODE_INTRINSIC, /* arguments...: intrinsic; variable or format for some */
	NODE_CALL,	/* statements...: variable is the result, unless void */

	NODE_BLOCK,   /* statements... */
	NODE_DECLARE, /* [value]: variable, an auto; zero if there is no value */
	NODE_BIND,    /* value: variable is another name for it, never assigned */
	NODE_IF,      /* condition, then, [else] */
	NODE_LOOP,    /* [condition], body, [step], keys...: variable, if over an array */
	NODE_BREAK,
	NODE_CONTINUE,
	NODE_RETURN, /* [value]: leaves the innermost NODE_CALL, or else the clause */
};

/* The children of a NODE_LOOP from here on are the variables that receive an array's keys. */
enum { LOOP_FIRST_KEY = 3 };

struct node_list {
	VEC_FIELDS(const struct node *);
};

struct node {
	enum node_kind kind;
	enum operator_kind op;
	enum intrinsic intrinsic;
	enum action_kind action; /* of INTRINSIC_ACTION and INTRINSIC_CLEAR, with `value` */
	uint8_t bit_width;	 /* 0 unless a bit-field */
	bool is_cast;		 /* a conversion that the script asks for */
	bool is_literal;   /* a constant that bpftrace folds exactly, and types by its value */
	bool is_allocated; /* a NODE_FOREIGN whose address comes from alloca() or copyin() */
	bool yields_old;
	bool reads_first; /* read the place first: evaluating the value may change it */
	bool tests_last;  /* a do-while loop */
	bool always_sets; /* every path through this call assigns its result */
	/*
	 * The node is from the prelude, so it needs no run-time checks: loops end, indexes are in
	 * range, and pointers followed from the current task are not NULL.
	 */
	bool is_trusted;
	struct loc at; /* for a node of the prelude, the script's use of it */
	const struct type *type;
	struct node_list children;
	int64_t value;
	const char *text;
	const void *bytes;
	struct variable *variable;
	struct variable_list tables; /* the tables that an action works on */
	const struct format *format;
	const struct report *report;
	const struct cell_list *shown; /* what an action prints, if that is not just its children */
	struct c_call *c_call;
	const struct translator *translator;
	const struct user_global *global; /* for a NODE_FOREIGN: a traced program's variable */
	const struct node *subroutine;	  /* a NODE_CALL that starts by binding its one parameter */
	const struct node_list *members;  /* for a tuple of literals: the literals */
	const struct node *uncut;	  /* the untruncated value; see rules.computes_wide */
};

static inline const struct node *node_child(const struct node *node, size_t index)
{
	return index < node->children.count ? node->children.items[index] : NULL;
}

/* The variable, element or traced memory that contains a field or an array element. */
const struct node *node_root(const struct node *place);

/* Whether `test` holds for the node or for any below it. */
bool node_any(const struct node *node, bool (*test)(const struct node *, const void *),
	      const void *context);

/* An input is a value that a clause takes from its probe. This says where one site keeps it. */
struct input_source {
	const struct location *location;
	uint8_t size;
	bool is_signed;
};

struct clause_site {
	const struct probe_site *site;
	const struct input_source *sources; /* one for each input of the clause */
};

/*
 * The parts of a site's name that are constants in a clause, unless its sites have many different
 * values.
 */
enum site_label { LABEL_MODULE, LABEL_NAME, SITE_LABELS };

static inline const char *site_label(const struct probe_site *site, enum site_label label)
{
	return label == LABEL_MODULE ? site->module : site->name;
}

/* A checked clause. A source clause gives several of these if its sites differ in types. */
struct clause {
	struct loc at;
	uint32_t ordinal; /* the position of the source clause in the script */
	/*
	 * The clause is on a declared event, so it runs even if another copy of its source clause
	 * has run.
	 */
	bool is_declared;
	bool is_in_go; /* its sites are functions in Go */
	const struct dialect *dialect;
	VEC(struct clause_site) sites;
	struct type_list inputs;
	uint64_t text_inputs; /* a bit for each input that points to a string that is read */
	const struct type *function_name;	/* NULL unless the clause asks for it */
	const struct type *labels[SITE_LABELS]; /* NULL unless looked up at run time */
	bool needs_probe_id, needs_enabling;
	bool is_added;	   /* added by the checker, so --stats gives it no row */
	uint32_t enabling; /* DTrace's enabled probe id (epid) of its first probe, from 1 */
	const struct node *condition; /* NULL, or a test of whether its sites really fired */
	/*
	 * NULL, or a block with a call of each `condition` that the clause's sites have. If a
	 * site's is false, the clause's next site may still fire.
	 */
	const struct node *site_conditions;
	const struct node *packet_route; /* NULL unless the filter of a site needs it */
	const struct node *predicate;	 /* may be NULL */
	const struct node *body;
};

/* node_any() on the clause's predicate and body. */
bool clause_has_node(const struct clause *clause, bool (*test)(const struct node *, const void *),
		     const void *context);

/* For node_any(): whether the node is a loop over `table`, or over any array if that is NULL. */
bool node_is_key_loop(const struct node *node, const void *table);
bool clause_has_key_loop(const struct clause *clause, const struct variable *table);

struct checked_clauses {
	VEC_FIELDS(struct clause);
};

struct matched_probe {
	const struct probe_site *site;
	struct name_list argument_types; /* only with script_input.describes_arguments */
};

/* The probes that one text matched, clause by clause. */
struct text_matches {
	VEC_FIELDS(struct matched_probe);
};

struct script {
	const struct dialect *dialect;
	struct text_matches *matches;		/* one for each of script_input.texts */
	struct checked_clauses clauses;		/* in script order */
	VEC(const struct variable *) tables;	/* in order of first mention */
	struct variable_list lasting_variables; /* the script's global and thread variables */
	uint32_t variable_count;
	struct c_function_list c_functions; /* only those that are called */
	const struct node *process_id;	    /* computes the pid, for sites that filter by it */
	/*
	 * For a hook with tracks_calls: how its first program computes the selector, and how later
	 * programs read it.
	 */
	const struct node *tracked_selector, *shared_selector;
	const struct node *after_breakpoint;  /* runs last on a hook that may_set_registers */
	const struct node *goroutine_keys[2]; /* compute the keys of a goroutine's variables */
	bool asks_in_user_code; /* a user probe that fires only in the target calls in_target() */
	bool assumes_width; /* the script reads a type whose layout differs in 32-bit processes */
	const struct node *is_32_bit; /* tests the current process; NULL if not needed */
	/* By a clause's `enabling`, a dictionary of the uint32_t epids of its probes, by
	 * description. */
	struct dict enablings;
	struct static_probe_list static_probes; /* those that the script defines */
	struct tracer_facts tracer;
	struct job *job; /* for script_extend() */
};

/* The epid of a clause at a site. A probe that is found while tracing shares the clause's first. */
uint32_t clause_enabling(const struct script *script, const struct clause *clause,
			 const struct probe_site *site);

void script_dump(const struct script *script, FILE *out);
