/* Parses the command line of vtrace, probevue, dtrace or bpftrace. */
#pragma once

#include "lang/settings.h"
#include "lang/source/named_arguments.h"
#include "runtime/cli/cgroup_names.h"
#include "runtime/load/image.h"

enum { EXIT_USAGE = 2 };

enum task {
	TASK_TRACE,
	TASK_CHECK,
	TASK_DUMP_TREE,
	TASK_DUMP_IR,
	TASK_DUMP_BPF,
	TASK_PROVIDER_HEADER,
	TASK_PROVIDER_OBJECT,
	TASK_FORMAT,
	TASK_LIST,
	TASK_EXAMPLES,
	TASK_SHOW,
	TASK_LICENSES,
	TASK_HELP,
	TASK_SCRIPT_HELP,
	TASK_VERSION,
	TASK_INFO,
	TASK_DOCTOR,
};

/* A D program that one of dtrace's flags gives, such as -n TEXT or -s FILE. */
struct program_option {
	char letter; /* s for a file; otherwise n, f, m, P or i */
	const char *text;
};

/* A process that a further -c or -p adds. */
struct other_target {
	struct name_list command; /* empty, or ending with NULL */
	int32_t pid;
};

/* The dialect to try if the script is not valid in the one that it was taken for. */
struct dialect_guess {
	const struct dialect *dialect; /* NULL if there is none */
	enum likeness likeness;
};

struct options {
	struct dialect_guess second_guess;
	const struct source *standard_input; /* the script `-`, if it has been read before */
	const struct command_style *style;   /* by the name that vtrace was run under */
	enum task task;
	const char *shown_tool;		       /* --show */
	const struct dialect *dialect;	       /* NULL to detect it from the script */
	const char *script_path, *script_text; /* both NULL if `programs` is used */
	const char *script_name;	       /* script_path as it was typed */
	VEC(struct program_option) programs;
	bool preprocesses, lists_includes;
	struct name_list definitions, include_folders;
	struct name_list library_folders;
	const char *system_library_folder; /* may be NULL, or missing */
	bool shows_code;		   /* print the IR to standard error */
	struct name_list arguments, header_paths;
	bool overrides_script_flags; /* the script's #VUE_CMD_ARGS is ignored */
	const char *pattern;	     /* for -l; may be NULL */
	bool lists_types;

	struct name_list command; /* empty, or ending with NULL */
	int32_t pid;		  /* the first of group.pids, or 0 */
	struct selection group;
	VEC(struct cgroup_name) cgroup_names;
	VEC(struct other_target) other_targets;
	uint64_t duration; /* in nanoseconds; 0 for no limit */

	const char *output_path; /* NULL for standard output */
	const struct output_format *format;
	bool appends_output;
	bool is_debugging;
	bool needs_w; /* reject -X and -o in #VUE_CMD_ARGS, since -w was not given */
	struct settings settings;

	/* For bpftrace's flags */
	const char *bpftrace_flag; /* NULL, or a flag that was given and that other dialects lack */
	struct name_list includes; /* from --include */
	struct named_arguments named_arguments;
	bool has_end_mark; /* `arguments` come after a `--` */
	bool uses_target;  /* the script declares no option, reads no $1, and refers to a target */
	bool is_dry, shows_tree, shows_bpf;
	bool is_misused; /* bad usage came to light only once the script was read */
};

/* Returns 0, or the exit status after reporting what is wrong. */
int options_parse(struct options *options, struct arena *arena, int argc, char **argv);

/* Prints how vtrace is used, after a report of bad usage. Returns the exit status. */
int options_report_usage(const struct options *options);
