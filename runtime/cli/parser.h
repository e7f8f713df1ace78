/* What the command lines of vtrace, probevue, dtrace and bpftrace share. */
#pragma once

#include <getopt.h>
#include <limits.h>

#include "runtime/cli/options.h"

/* The flags that mean the same to vtrace as to dtrace, for getopt. */
#define D_LETTERS "b:CD:f:Fi:m:n:P:qU:wZ"

/* The long options of every command line. */
enum {
	OPTION_CHECK = UCHAR_MAX + 1,
	OPTION_CGROUP,
	OPTION_CONTAINER,
	OPTION_PNAME,
	OPTION_UNIT,
	OPTION_DEBUG,
	OPTION_DOCTOR,
	OPTION_DUMP,
	OPTION_DURATION,
	OPTION_EXAMPLES,
	OPTION_FOLLOW,
	OPTION_FORMAT,
	OPTION_HELP,
	OPTION_HOST,
	OPTION_LANGUAGE,
	OPTION_LICENSES,
	OPTION_SHOW,
	OPTION_VERSION,
	OPTION_STATS,
	OPTION_FIRST_OF_STYLE, /* a style numbers its own from here */
};

struct parser {
	struct options *options;
	struct arena *arena;
	const char *command, *pid, *program, *program_arguments; /* -c, -p, -X and -A */
	const char *format; /* an -f that names a format, unless it turns out to be D */
	bool has_bad_setting;
	bool mixes_operands; /* options may follow operands, which go to options->arguments */
};

/* The options accepted under one name, such as vtrace or dtrace. */
struct command_style {
	const char *name;
	const char *usage;   /* NULL to print the whole help instead */
	const char *letters; /* for getopt: `+` stops at the script, `:` leaves messages to us */
	const struct option *long_options; /* NULL, or its own; they hide the shared ones */
	/* Handles the option that getopt has just returned, which is part of `word`. */
	bool (*take)(struct parser *parser, int option, const char *word);
	/* Takes what follows the options, which ends with NULL. NULL for the usual way. */
	bool (*take_operands)(struct parser *parser, char **operands);
	const char *default_script; /* NULL if one must be given */
	const char *dialect;	    /* NULL to detect it from the script */
	bool splits_at_blanks;	    /* quotes in -c's command are ordinary characters */
	bool mixes_operands;
	bool shares_stdout;   /* the command of -c writes there even among lines of JSON */
	bool ignores_library; /* a script's name is always that of a file */
	const char *version;  /* NULL for vtrace's */
	/* The exit statuses for bad usage, and for failing to load or attach. */
	int usage_status, load_status;
	void (*print_help)(FILE *out);
	/* Prints an extra message when the script does not compile. May be NULL. */
	void (*report_rejection)(const struct diag *diag);
};

extern const struct command_style vtrace_style, probevue_style, dtrace_style, bpftrace_style;

/* Handles one of vtrace's own options. */
bool take_option(struct parser *parser, int option, const char *word);

/* The long options of a style, with the shared ones. The last has no name. */
const struct option *long_options_of(const struct command_style *style, struct arena *arena);

/* Handles a -c or a -p after the first. */
bool take_other_target(struct parser *parser, int option, const char *text);

/* Handles NAME[=VALUE], as -x takes it. */
bool take_setting(struct parser *parser, const char *text);
/* Handles dtrace's variables, such as DTRACE_OPT_QUIET. */
void take_environment_settings(struct parser *parser);

/* Handles one of D_LETTERS, or `s` for a script. */
bool take_d_option(struct parser *parser, int option);

/*
 * Takes the options in `words`, which has the form of argv. Returns the operands after them, or
 * NULL after reporting bad usage.
 */
char **take_options(struct parser *parser, const struct command_style *style,
		    const struct name_list *words);

void print_vtrace_help(FILE *out);
void print_probevue_help(FILE *out);
void print_dtrace_help(FILE *out);
void print_bpftrace_help(FILE *out);
