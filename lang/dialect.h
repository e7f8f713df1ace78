/*
 * A dialect is a script language. It is described by one struct dialect, in its own folder of
 * lang/dialects; the rest of vtrace reads that struct and never asks which dialect it has.
 */
#pragma once

#include "lang/abi/format.h"
#include "lang/builtins.h"
#include "lang/probe.h"

struct checker;
struct matcher;
struct node;
struct packed_file;
struct reader;
struct syntax;

/* The ways in which dialects differ in meaning. */
struct rules {
	/* Text */
	bool packs_characters;	    /* 'ab' is a number */
	bool keeps_unknown_escapes; /* "\q" is two characters, rather than an error */
	bool rejects_nested_comments;
	bool needs_last_argument; /* it is an error not to use the last command-line argument */
	bool has_format_sections; /* %[ and %] enclose an optional part of a format */
	bool rejects_empty_formats;

	/* Expressions */
	bool char_is_signed;
	/* Arithmetic is in 64 bits, and a result is truncated to its type only when it is used. */
	bool computes_wide;
	bool needs_casts;	    /* between integers, floats, and pointers to different types */
	bool rejects_zero_divisors; /* a constant 0 divisor; otherwise it faults at run time */
	bool rejects_void_arithmetic;
	bool rejects_array_assignment;
	bool rejects_array_predicates;
	/* With a constant condition, `?:` is replaced by one branch. The other is not checked. */
	bool folds_conditionals;
	bool arrow_needs_pointer; /* otherwise `->` also takes a struct, as `.` does */
	/* A string holds at most `strsize` characters, and may be NULL or a struct member. */
	bool has_sized_strings;
	/* The script's own arrays and strings have addresses, and pointers can write to them. */
	bool addresses_variables;

	/* Declarations */
	bool rejects_redefinitions;	 /* of a typedef, or of a constant as a variable */
	bool rejects_empty_declarations; /* `int;` and `struct s {}` */
	bool rejects_empty_arrays;
	bool enumerators_fit_int; /* unless written as unsigned; otherwise up to UINT_MAX */
	bool resolves_enum_tags;  /* an undefined `enum tag` is the kernel's type, not an int */
	/* An enum is a type of its own, whose values print as names, and may have 64 bits. */
	bool names_enums;
	bool extern_names_kernel; /* `extern int x;` declares a variable of the kernel */

	/* Variables */
	bool reserves_underscores; /* an assignment cannot create a name that starts with __ */
	bool declares_in_order;	   /* a name is unknown above its first assignment */
	/* A unary operator's operand may be an element or a self-> or this-> variable that is new.
	 */
	bool unary_operators_declare;
	bool has_separate_scopes; /* x, self->x and this->x are different variables */
	/* A predicate is false if it reads a thread variable that this thread never assigned. */
	bool unassigned_fails_predicate;
	bool zero_clears_thread_records; /* assigning 0 resets a thread variable that is a struct */

	/* Tables */
	bool has_one_subscript; /* keys are written a[i, j]; a[i][j] indexes the element a[i] */
	bool has_record_keys;	/* structs and arrays can be keys */
	bool has_thread_tables;
	bool keeps_narrow_columns; /* inferred integer columns are not widened to long */

	/* Running */
	/* A failed read is counted and gives zero, instead of abandoning the clause. */
	bool failed_reads_give_zero;
	bool exit_ends_clause;	    /* otherwise the statements after exit() still run */
	bool exit_ends_command;	    /* exit() also ends the command started by -c */
	bool exit_ends_end_clauses; /* exit() in an END clause skips the later ones */
	bool ends_without_events;   /* a script that has only BEGIN and END ends at once */
	bool terminates_command;    /* the command of -c gets SIGTERM just before END */
};

/* For a dialect whose typing rules are not C's, and which therefore checks its clauses itself. */
struct semantics {
	/* Adds the clause's statements to `block`, and returns its predicate, or NULL. */
	const struct node *(*check_clause)(struct checker *c, const struct syntax *clause,
					   struct node *block);
	void (*finish_pass)(struct checker *c);
};

/* How a table behaves. Each table copies these from the dialect that creates it. */
struct table_traits {
	bool is_readable;  /* an element can be used as a value */
	bool zero_deletes; /* storing zero removes the element */
	bool has_assignable_members;
	bool is_printed_at_exit; /* unless the script has printed the table itself */
	bool has_decimal_pointer_keys;
	/* Printing, clearing and zeroing wait for the clause's end; see runtime/loop/deferred.h. */
	bool is_deferred;
};

/* A run-time fault in a clause, as the ERROR probe sees it. */
struct fault_report {
	enum fault fault;
	uint64_t value;
	uint32_t enabling, statement;
	struct loc at;
	const struct probe_site *probe; /* NULL if the clause has several probes */
};

/* What the text output prints around the script's own output. */
struct text_style {
	/* Selects other layouts for the text and JSON formats; see output_format.variant. */
	const char *variant;
	bool announces_firings; /* prints a heading, then the CPU and probe of each firing */
	bool reports_matches;	/* at the start, how many probes each text matched */
	bool reports_target_exit;
	bool reports_attached;	   /* at the start, "Attached 3 probes" */
	bool marks_spans;	   /* see struct diag_style */
	bool ends_interrupt_line;  /* a newline after the ^C that a terminal echoes */
	bool prints_empty_summary; /* a blank line at exit, even if no table follows */
	const char *buffer_option; /* named in the advice about a full trace buffer */
	const char *aggregation_drop, *variable_drop; /* what a lost update is called */
	/* A one-line message for each fault. If NULL, faults are shown like compile errors. */
	const char *(*describe_fault)(struct arena *arena, const struct fault_report *report);
};

/* How error messages, and the advice in them, spell the dialect's constructs. */
struct wording {
	const char *example_clause, *string_type;
	const char *string_reader;		   /* the function that reads a process's string */
	const char *thread_prefix, *firing_prefix; /* before a variable's name; may be "" */
	/* Offered, beside C's, for a misspelt word that starts a statement. Ends with NULL. */
	const char *const *keywords;
	const char *probe_mark; /* what every probe description starts with; may be NULL */
	const char *any_tracepoint, *any_syscall; /* probes, with NAME for the user to fill in */
};

/*
 * How likely a text is to be in a dialect. It is asked when the default dialect has rejected the
 * text.
 */
enum likeness {
	LIKENESS_NONE,
	LIKENESS_POSSIBLE, /* it may be valid here; if not, show the default dialect's errors */
	LIKENESS_NEARER,
};

struct dialect {
	const char *name;
	const char *usual_suffix; /* the file name ending of its tools in the library */
	const char *suffixes[3];  /* file name endings that select this dialect */
	/* Whether the text is clearly in this dialect. May be NULL. */
	bool (*recognises)(const struct source *source);
	/* For a text that no dialect recognises. May be NULL. */
	enum likeness (*likeness)(const struct source *source);
	/* The script, laid out anew; NULL after reporting a syntax error. May be NULL. */
	const char *(*format)(const struct source *source, struct diag *diag);
	bool takes_preprocessor;   /* supports -C */
	bool has_embedded_options; /* reads #VUE_CMD_ARGS; see runtime/cli/embedded.h */
	bool takes_bpftrace_flags; /* also after the script; see runtime/cli/bpftrace.c */
	const char *inline_name;   /* in messages, for -e and standard input; NULL for the usual */
	/* NULL, or its own defaults as NAME=VALUE, ending with NULL. */
	const char *const *default_settings;

	/* Adds the declarations, functions and clauses of the reader's text to its `items`. */
	void (*parse)(const struct reader *start);
	const struct semantics *semantics; /* NULL if the shared checker does it all */
	/* Appends the description's sites, named in this dialect, or reports why there are none. */
	void (*match_probe)(struct matcher *matcher, const struct probe_description *description,
			    struct site_list *sites, struct diag *diag);
	/*
	 * Matches all of a clause's descriptions, for a dialect in which that depends on what the
	 * clause does. Each probe gets an id, and fires the clause even if another has. May be
	 * NULL.
	 */
	void (*match_clause)(struct matcher *matcher, const struct syntax *clause,
			     struct site_list *sites, struct diag *diag);
	/*
	 * Lets other dialects' scripts use this one's probes. Returns true, having acted like
	 * match_probe(), if the description is clearly in this dialect, or with `may_guess`, if it
	 * matches here. May be NULL.
	 */
	bool (*match_foreign_probe)(struct matcher *matcher,
				    const struct probe_description *description, bool may_guess,
				    struct site_list *sites, struct diag *diag);
	/* Appends the sites that -l lists for `pattern`, or all if NULL. May be unset. */
	void (*list_probes)(struct matcher *matcher, const char *pattern, int32_t target,
			    struct site_list *sites, struct diag *diag);
	bool lists_declarations; /* -lv declares arguments and types as C does */
	/* Other dialects can use these built-ins too, where the names do not clash. */
	const struct builtin *builtins;
	/* Types, inlines and translators, in this dialect: an archive as in prelude.h, or NULL. */
	const struct packed_file *library;
	struct format_syntax formats;
	struct rules rules;
	struct table_traits arrays, aggregations;
	struct text_style style;
	struct wording wording;
};

/* Ends with NULL. */
extern const struct dialect *const dialects[];
/* The dialect that lang/prelude is written in. */
extern const struct dialect *const prelude_dialect;

/* NULL if there is no such dialect. */
const struct dialect *dialect_named(const char *name);
/* Picks a dialect by the suffix of `path`, which may be NULL, and then by the text. */
const struct dialect *dialect_detect(const char *path, const struct source *source);
