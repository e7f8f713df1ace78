/*
 * What the language needs to know about probes and the machine. The runtime describes probes with
 * these structs, and the compiler emits code from them.
 */
#pragma once

#include <string.h>

#include "lang/base/diag.h"
#include "lang/machine.h"
#include "lang/types/type.h"
#include "lang/user_global.h"

enum location_kind {
	LOCATION_CONSTANT,	  /* `offset` itself */
	LOCATION_CONTEXT,	  /* at `offset` in the program's context */
	LOCATION_CONTEXT_ADDRESS, /* the address of the context, as a base for LOCATION_KERNEL */
	LOCATION_COOKIE,	  /* the attachment's bpf_cookie */
	LOCATION_FUNCTION,  /* the address of the kernel function whose entry or exit this is */
	LOCATION_TASK,	    /* the current task_struct, as a base for LOCATION_FIELD */
	LOCATION_REGISTERS, /* its saved struct pt_regs */
	LOCATION_FIELD,	    /* at base + offset, where the verifier knows base's struct */
	LOCATION_KERNEL,    /* at base + offset in kernel memory; may fault */
	LOCATION_USER,	    /* at base + offset in the process's memory; may fault */
	LOCATION_SUM,	    /* the sum base + offset + index * scale; pointers may be NULL */
	LOCATION_OPERATION, /* `offset` is an enum operator_kind, applied to base and index */
	LOCATION_IF,	    /* `index` if `base` is not 0; otherwise 0, and `index` is not read */
	LOCATION_FAULT,	    /* for HOOK_ERROR: `offset` is an enum fault_field */
	LOCATION_WATCHED,   /* for a watchpoint: `offset` is an enum watched_value */
	/* in vector register number `offset`; the checker reads it through the prelude */
	LOCATION_VECTOR,
};

/* WATCHED_CHANGE has the bits that differ between the old and the new value. */
enum watched_value { WATCHED_ADDRESS, WATCHED_OLD, WATCHED_NEW, WATCHED_CHANGE, WATCHED_VALUES };

/* Where a value is when a probe fires. Only `size` bytes are read, and then extended to 64 bits. */
struct location {
	enum location_kind kind;
	uint8_t size;
	bool is_signed;
	int64_t offset;
	const struct location *base;
	const struct location *index;
	int64_t scale;
};

/* Either location may be NULL. */
bool location_equal(const struct location *a, const struct location *b);

enum hook_kind {
	HOOK_BEGIN, /* BEGIN, END and timers are run by the event loop, and can yield to it */
	HOOK_END,
	HOOK_TIMER,
	HOOK_KERNEL, /* run by the kernel, in whatever context the event has */
	HOOK_ERROR,  /* run by whichever program has just had a fault */
};

/* What makes the event loop run a HOOK_TIMER. Tests and benchmarks have a run_mode of their own. */
enum hook_trigger { TRIGGER_PERIOD, TRIGGER_SIGNAL, TRIGGER_TEST, TRIGGER_BENCHMARK };

/* When a BPF iterator runs. */
enum visit_time { VISIT_NEVER, VISIT_AT_BEGIN, VISIT_AT_END };

/*
 * What an iterator fires for. The first three belong to a thread, which then counts as current.
 * During VISIT_MAPPINGS, the process's mmap_lock is held. VISIT_OBJECTS is any other kind, such as
 * sockets.
 */
enum visit_subject { VISIT_THREADS, VISIT_DESCRIPTORS, VISIT_MAPPINGS, VISIT_OBJECTS };

/*
 * A place where a BPF program is attached. All clauses on a hook run in script order. Hooks are
 * compared by address, so a provider must return the same one for the same place.
 */
struct probe_hook {
	enum hook_kind kind;
	const char *name;
	bool ignores_tracer;	   /* firings in vtrace's own process are skipped */
	bool must_pass_event_on;   /* the program must return 1, or other tracers miss the event */
	bool is_in_user_code;	   /* a place in a program, rather than in the kernel */
	bool is_at_kernel_edge;	   /* a kernel stack would show only the code that runs probes */
	bool is_syscall;	   /* the entry or exit of every system call */
	bool lacks_registers;	   /* with is_syscall: the context does not point at pt_regs */
	bool is_divisible;	   /* every system call's entry; see struct hook_division */
	bool never_bursts;	   /* interrupts are enabled between any two firings */
	bool never_nests;	   /* a firing never interrupts another on its thread */
	bool precedes_page_faults; /* a valid address may be in a page that is not resident yet */
	bool may_sleep;		   /* see sleeping_hook in struct environment */
	/* The prelude turns `number`, a BPF cookie, into a selector (lang/abi/user_event.h). */
	bool tracks_calls;
	bool may_set_registers; /* with tracks_calls: a program may change the thread's registers */
	enum visit_time visits;
	enum visit_subject visited;
	/* NULL, or where the iterator is pinned. It then runs whenever that file is read. */
	const char *pin_path;
	enum hook_trigger trigger;
	uint64_t period;		      /* for TRIGGER_PERIOD, in nanoseconds */
	int signal;			      /* for TRIGGER_SIGNAL: sent to vtrace itself */
	const struct location *stack_pointer; /* in user code; NULL elsewhere */
	/*
	 * For a watchpoint: the watched bytes. Each firing in that process saves their value, which
	 * is the old value at the next firing.
	 */
	const struct location *watched;
	int32_t watched_pid;
	bool needs_waits; /* the process must wait for vtrace when it maps files */
	/*
	 * If many sites share the hook, a firing's selector tells them apart: the low 32 bits
	 * of `number`, plus SELECTOR_ALTERNATE if `alternate & alternate_mask` is not zero.
	 * With no `number` the selector is 0.
	 */
	const struct location *number, *alternate;
	uint64_t alternate_mask;
	const struct skipped_entries *skipped_entries; /* NULL except for system call entries */
	/* loads and attaches the programs of a kernel hook */
	const struct provider *provider;
	void *detail; /* private to the provider */
};

static inline bool hook_visits_threads(const struct probe_hook *hook)
{
	return hook->visits != VISIT_NEVER && hook->visited != VISIT_OBJECTS;
}

#define SELECTOR_ALTERNATE (UINT64_C(1) << 32)

struct probe_value {
	/* The whole register or word, for a script that declares the type itself. */
	const struct location *location;
	/* For a script that declares no type. NULL if unknown: the value is then a long. */
	const struct type *type;
	const char *name; /* may be NULL */
	/* For listings. Either may be NULL. */
	const char *type_name;	 /* as the source writes it, with its typedefs */
	const char *declaration; /* the type and the name together */
	/* `type` only says how to extend the value, which the script sees as a long. */
	bool is_widened;
	/* For a named value: `type` is a pointer, and the script sees what it points at. */
	bool is_indirect;
	const char *problem; /* NULL, or why the value cannot be read */
};

/*
 * A condition on a firing: (value & mask) == expected. It is false if the value cannot be read,
 * even if negated; with `must_be_readable`, that is also counted as a fault.
 */
struct probe_guard {
	const struct location *value;
	uint64_t mask, expected;
	bool is_negated, must_be_readable;
	const struct probe_guard *next; /* must hold too */
};

bool guard_equal(const struct probe_guard *a, const struct probe_guard *b);

struct selector_list {
	VEC_FIELDS(uint64_t);
};

/*
 * For a system call that seccomp refuses, the kernel fires the exit's tracepoint but not the
 * entry's. This describes how to run the entry's clauses at the exit instead.
 */
struct skipped_entries {
	const struct probe_hook *exit_hook; /* also gives the entry's selectors and arguments */
	struct probe_guard is_possible;	    /* true in a thread with a seccomp filter */
	bool is_expected;		    /* a named process has a filter, or has yet to start */
	/* System calls that can install a seccomp filter, or that return under another number. */
	struct selector_list special_selectors;
	/* Those of them that can install a filter. */
	struct selector_list seccomp_selectors, prctl_selectors;
};

/*
 * A request to replace the hook that every system call enters with hooks that only some calls pass.
 * Clauses find the registers there as before, but nothing else in the context.
 */
struct hook_division {
	const struct probe_hook *shared;
	struct selector_list selectors;		    /* of the wanted calls; may repeat */
	VEC(const struct probe_hook *) other_hooks; /* the rest of the script's; may repeat */
	bool wants_refusals;

	/* The answer: a hook for each selector, and if wanted, one for seccomp's refusals. */
	VEC(const struct probe_hook *) hooks;
	const struct probe_hook *refusal_hook;
};

/*
 * A copy of a function's code, made by the compiler: an inlined call, or a clone such as f.isra.0.
 */
struct function_copy {
	const char *place; /* for messages, as in "the call inlined at main.c:12" */
	bool is_inlined;
	/*
	 * A clause that reads a value which this copy lacks skips the copy, instead of being an
	 * error.
	 */
	bool is_optional;
	bool is_paired; /* if one clause skips the copy, all must */
};

enum probe_point { POINT_EVENT, POINT_ENTRY, POINT_EXIT };

/*
 * A site is a probe, or part of one: a hook, and which of its firings count. If several sites of a
 * clause fit a firing, the clause runs once, for the first of them.
 */
/* The family of a site that counts its firings as lost, in place of running a clause. */
#define FAMILY_UNCOUNTED "uncounted"

struct probe_site {
	const struct probe_hook *hook;
	uint64_t first_selector, last_selector; /* both have SELECTOR_ALTERNATE, or neither */
	int32_t pid;				/* fires only in this process, unless 0 */
	struct probe_guard guard;		/* unused if guard.value is NULL */
	const char *condition; /* NULL, or a function of the prelude that must return true too */

	/* The parts of the probe's name, each "" if absent. A dialect may respell them. */
	const char *provider_name, *module, *name;
	const char *function;  /* a script's prototype of this name gives the site its types */
	const char *signature; /* NULL, or for a C++ function, `function` and its parameters */
	const char *symbol;    /* NULL, or a user function's name in the symbol table */
	uint32_t index;	       /* position in the provider's fixed list, from 1; or 0 */
	bool is_numbered;      /* the hook's number follows `function`, as in syscall_999 */
	bool is_alias;	       /* another name for a system call; a site with the real name wins */

	/* The dialect sets the next four members. */
	const char *description;  /* the probe's full name, for messages and listings */
	uint32_t function_offset; /* where `function` starts in `description` */
	uint32_t id;		  /* D's probe id, shared by the probe's sites; 0 if it has none */
	bool has_pid_suffix;	  /* the id of the process follows `provider_name` */

	enum probe_point point;
	const struct function_copy *copy; /* NULL for the function itself */
	bool is_in_go;
	bool is_in_fixed_program; /* its file is an executable that is not position-independent */
	uint64_t inode;		  /* of the probed file, or 0 */
	bool is_placeholder;	  /* never fires; lets a clause be checked before its sites exist */
	/* More sites may be matched while tracing, so strings for their names need spare room. */
	bool may_match_more;
	bool may_match_longer; /* later sites may have a longer `function` than this one */

	const struct probe_value *arguments;
	uint32_t argument_count;
	/* NULL, or why a script may not read any argument. */
	const char *argument_problem;
	const struct probe_value *named_values; /* read as __args->NAME, and not by position */
	uint32_t named_count;
	bool has_variables; /* the named values are the program's variables, and need no __args-> */
	/* For a raw tracepoint: finds its event, whose named values are its fields. */
	const struct probe_query *fields_query;
	bool may_have_more_arguments;		/* more than those whose types are known */
	struct probe_value result;		/* absent if result.location is NULL */
	const struct probe_value *more_results; /* a Go function's results after the first */
	uint32_t more_result_count;
	bool result_is_errno; /* -4095 to -1 stand for an error number */
	/* For a user function: the same site with its registers as untyped words. */
	const struct probe_site *untyped;
	/* The registers for floating-point arguments, or the result, that only a prototype
	 * declares. */
	const struct location *float_registers;
	uint32_t float_register_count;
	/* NULL, or why a script may not use thread variables here. */
	const char *thread_variable_problem;
	/* The saved register that tells user mode from kernel mode. NULL for kernel code. */
	const struct location *privilege;
	/*
	 * NULL, unless the probe runs in a trap handler on behalf of the code that trapped. They
	 * are then the address of that code's struct pt_regs, and its program counter.
	 */
	const struct location *trap_registers, *trap_pc;
	/*
	 * NULL, or the register that holds the caller's address, which the kernel's unwinder
	 * misses.
	 */
	const struct location *unsaved_caller;

	/*
	 * A declared event (lang/probes/declared.h) has a family F, a prefix of names in the
	 * prelude. The event fires only if F_fires(), where that exists, returns true. A variable
	 * `__name` is what F__name() returns. The arguments are the inlines F__arg0 and so on; D's
	 * arg0 prefers F__arg0_raw. All of these can read the underlying probe's arguments,
	 * __family_number and __family_text. If F_notes() exists, the site is only for bookkeeping:
	 * that function runs there, once and before the clauses, and the clause does not.
	 */
	const char *family;
	int64_t family_number;
	const char *family_text;
	/* F_notes() sends a request to the runtime, and the thread waits for the answer. */
	bool asks_runtime;
	const struct packet_filter *filter; /* if not NULL, must accept the packet */
};

/* The first named value, or else the argument, that has this name; or NULL. */
const struct probe_value *site_value_named(const struct probe_site *site, const char *name);

struct site_list {
	VEC_FIELDS(const struct probe_site *);
};

/* Sites as a provider returns them: fresh copies, with no `description` yet. */
struct found_sites {
	VEC_FIELDS(struct probe_site *);
};

struct probe_field {
	const char *text; /* without surrounding blanks or quotes, macros replaced */
	struct loc at;
};

static inline bool is_glob(const char *text)
{
	return strpbrk(text, "*?[") != NULL;
}

/* A probe as a script writes it, split at its colons. */
struct probe_description {
	const struct dialect *dialect;
	VEC(struct probe_field) fields;
	struct loc at;
	bool is_optional; /* it need not match anything */
	bool is_built_in; /* see struct probe_query */
};

struct copy_plan;
struct cpu_facts;
struct probe_query;

/* Extra data that programs record only for the output formats that need it. */
enum output_need {
	NEEDS_PROBE_NAMES = 1 << 0,    /* with each action, the probe that fired */
	NEEDS_HISTOGRAM_SUMS = 1 << 1, /* with each bucket, the sum of its values */
	NEEDS_MOMENTS = 1 << 2,	       /* calls, waits and who prints; see lang/abi/moment.h */
};

/* Facts about this run that are fixed before it starts. */
struct tracer_facts {
	struct machine_description machine;
	int32_t pid;		/* vtrace's own, in its own namespace */
	uint32_t pid_namespace; /* that namespace's inode number; 0 for the initial one */
	uint32_t possible_cpus, online_cpus;
	bool has_cpu_clock; /* each CPU reads the monotonic clock from a counter of its own */
	bool is_realtime;   /* the kernel is built with PREEMPT_RT */
	int32_t parent, group, session;
	uint32_t user, effective_user, user_group, effective_user_group;
	int64_t boot_time; /* in nanoseconds since 1970 */
	int64_t jiffy;	   /* the period of the kernel's tick, in nanoseconds */
	const char *output_format;
	unsigned output_needs; /* enum output_need */
};

struct address_list {
	VEC_FIELDS(uint64_t);
};

struct environment {
	struct tracer_facts tracer;
	bool is_listing;	       /* running for -l, which lists USDT probes per process */
	const struct wording *wording; /* for advice: that of the dialect being matched */
	VEC(struct provider_info) providers;
	/* The sites that fit the query. If there are none, `diag` may say why. */
	struct found_sites (*find)(struct environment *self, const struct probe_query *query,
				   struct diag *diag);
	bool (*has_module)(struct environment *self, const char *name);
	/*
	 * The paths that `name` stands for. It is a path, a command or a library such as libc, and
	 * may be a glob. A process, unless `pid` is 0, sees its own files and has its own
	 * libraries.
	 */
	struct name_list (*find_programs)(struct environment *self, const char *name, int32_t pid);
	/* NULL if no system call has this row among its ABI's (lang/abi/syscall_record.h). */
	const char *(*syscall_name)(struct environment *self, int row, bool is_32_bit);
	/*
	 * The next three use the rows of lang/abi/syscall_record.h. The last two return NULL or an
	 * error message.
	 */
	const struct copy_plan *(*copy_plans)(void);
	const char *(*syscall_set)(struct arena *arena, const char *text, uint8_t *members);
	const char *(*value_decoder)(struct arena *arena, const char *name, bool has_length,
				     uint16_t *row);
	/* An array of tracer.possible_cpus; see lang/abi/system.h. */
	const struct cpu_facts *(*cpu_facts)(struct environment *self);
	/* Whether the processor can be sampled by its cycles. */
	bool (*counts_cycles)(struct environment *self);
	/*
	 * A hook that fires just before `hook`, and whose programs may sleep to fault a page in.
	 * They must do nothing else, since the runtime cannot wait for them and the kernel may skip
	 * them. NULL if the kernel has no such hook.
	 */
	const struct probe_hook *(*sleeping_hook)(struct environment *self,
						  const struct probe_hook *hook);
	/* Answers the request. Returns false if no such hooks would give the same firings. */
	bool (*divide_hook)(struct environment *self, struct hook_division *division);
	/* The typedef of that name in the kernel or a loaded module, or NULL. */
	const struct type *(*kernel_typedef)(struct environment *self, const char *name);
	/* The type and value of the kernel's enumerator of that name, or NULL. */
	const struct type *(*kernel_enumerator)(struct environment *self, const char *name,
						int64_t *value);
	/* The offset of a variable of the kernel in each CPU's area, or -1. */
	int64_t (*per_cpu_offset)(struct environment *self, const char *name);
	/* The kernel's struct, union or enum (TYPE_INTEGER) with that tag, or NULL. */
	const struct type *(*kernel_type)(struct environment *self, enum type_kind kind,
					  const char *tag);
	/* NULL, or a message if a name was not found because modules define it differently. */
	const char *(*kernel_conflict)(struct environment *self, const char *name);
	/* NULL, or a message on why the kernel's types cannot be read. */
	const char *(*kernel_types_problem)(struct environment *self);
	/* Whether the kernel's types have been read already, and so cost nothing more to use. */
	bool (*has_kernel_types)(struct environment *self);
	/* Finds the address of a kernel symbol. Returns NULL, or a message on why it cannot. */
	const char *(*kernel_symbol)(struct environment *self, const char *name, uint64_t *address,
				     bool *is_function);
	/*
	 * Finds a global variable of the process that `site`, which may be NULL, fires in. `module`
	 * is as in a user probe. Returns NULL, or a message on why it cannot.
	 */
	const char *(*user_global)(struct environment *self, const struct probe_site *site,
				   const char *module, const char *name,
				   struct user_global *global);
	/* The struct or union with that tag in the DWARF of the file that `site` probes, or NULL.
	 */
	const struct type *(*user_type)(struct environment *self, const struct probe_site *site,
					enum type_kind kind, const char *tag);
	/*
	 * The ranges of the kernel's code, as sorted pairs of start and end, without the code that
	 * only runs probes. Empty if they cannot be known.
	 */
	struct address_list (*kernel_code)(struct environment *self);
};
