/*
 * A query says which probes are wanted, in no dialect's spelling. A dialect makes queries from
 * the descriptions in a script, and each is answered by one provider in runtime/providers/.
 */
#pragma once

#include "lang/probe.h"

/* The module of everything in the kernel that is not in a loadable one. */
#define KERNEL_MODULE "vmlinux"

struct probe_process {
	enum {
		PROCESS_ALL,
		PROCESS_ID,
		PROCESS_TARGET, /* the process of -c or -p; without one, all that have the module */
		PROCESS_PATH,	/* every process that runs this program, or maps this library */
	} kind;
	int32_t pid; /* 0 unless the kind is PROCESS_ID */
	const char *path;
	bool may_be_thread; /* `pid` may be the id of any thread */
	struct loc at;
};

enum syscall_width { WIDTH_ANY, WIDTH_32, WIDTH_64 };

enum sample_source { SAMPLE_CLOCK, SAMPLE_CYCLES, SAMPLE_CYCLES_OR_CLOCK };

enum counter_mode { COUNT_ALL, COUNT_USER, COUNT_KERNEL };
#define COUNTER_MODES "all|user|kernel"

struct cpu_range {
	uint64_t first, last;
};

/* The header comment of each provider says which members it reads. The rest may be zero. */
struct probe_query {
	const char *provider; /* its name in the registry */
	struct loc at;	      /* of the whole description */
	struct probe_process process;
	struct probe_field module, function, event; /* glob patterns */
	bool wants_entry, wants_exit;
	/*
	 * Match and name probes as the symbol table or ELF note does. A compiler's copy of a
	 * function then has only its own name, and inlined calls are left out.
	 */
	bool is_literal;

	/* The arguments and fields that the script reads by name or with types; NULL for any. */
	const struct name_list *read_names;
	uint64_t address; /* if not 0, the place in the code to probe, instead of `function` */

	/* Kernel functions and events */
	bool includes_tracer; /* fire for vtrace's own system calls too */
	bool needs_registers; /* the program's context must be a struct pt_regs */
	bool overrides;	      /* the program makes the function return at once */
	bool wants_words;     /* argument N must be the calling convention's register N... */
	uint32_t word_count;  /* ...for this many arguments, even if the function has fewer */

	/* System calls */
	enum syscall_width width;
	/*
	 * Aliases and Solaris names count as calls of their own: globs match them, and a call fires
	 * under only one of its names. A glob may then match nothing.
	 */
	bool aliases_are_calls;
	/* All the script's queries to this provider, if it `compares_queries`; otherwise NULL. */
	const struct query_list *all_queries;

	/* User probes */
	bool is_cxx;			/* name a C++ function without its parameters */
	struct probe_field source_file; /* a glob for the source file of a line */
	bool wants_offsets;	  /* `event` is a glob for offsets, in lower-case hexadecimal */
	const char *note_pattern; /* a glob for the provider name in a USDT probe's ELF note */
	bool is_optional;	  /* matching nothing is not worth a warning */
	/*
	 * The `function` is a regular expression from vtrace or a shipped tool, not from the user.
	 */
	bool is_built_in;
	/* If set, wait for a file with the USDT probe, and report this if none is mapped. */
	const char *error_if_unmatched;

	/* Timers and sampling */
	uint64_t period; /* in nanoseconds, or a counter's events */
	enum hook_trigger trigger;
	int signal;
	enum counter_mode mode;
	enum sample_source source;
	VEC(struct cpu_range) cpus; /* empty means all CPUs */
	bool wants_program_counter; /* pass the sampled PC as the first argument */

	/* Declared events and packets */
	const struct declared_event *declared;
	int64_t family_number;
	bool is_in_own_network;	   /* sets family_number to vtrace's network namespace id */
	struct name_list devices;  /* disks or network interfaces; empty means all */
	const char *protocol;	   /* a libpcap expression, or "" */
	struct probe_field filter; /* the script's own libpcap expression, or "" */

	struct loc list_at; /* of `cpus` or `devices` */
};

struct query_list {
	VEC_FIELDS(struct probe_query);
};

/* The common members of a query, in the order in which descriptions have them. */
enum query_field {
	TAKES_PROCESS = 1 << 0,
	TAKES_MODULE = 1 << 1,
	TAKES_FUNCTION = 1 << 2,
	TAKES_EVENT = 1 << 3,
	TAKES_POINT = 1 << 4,
};

/* What dialects know of a provider. */
struct provider_info {
	const char *name;
	/*
	 * enum query_field: the query members that the provider reads. If not 0, all dialects
	 * support the provider automatically; if 0, each needs its own code for it.
	 */
	unsigned takes;
	const char *events;    /* for messages, as in "begin|end"; may be NULL */
	bool finds_more;       /* it is asked again whenever a traced process maps new files */
	bool compares_queries; /* its answer depends on the script's other queries to it */
};
