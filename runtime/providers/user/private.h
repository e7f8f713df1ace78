/* Shared by the user probe provider's files. "uft" is ProbeVue's "user function tracing". */
#pragma once

#include <pthread.h>

#include <regex.h>

#include "runtime/code/flow.h"
#include "runtime/code/point.h"
#include "runtime/providers/user/user.h"
#include "runtime/symbols/elf/notes.h"
#include "runtime/symbols/elf/variables.h"

extern const struct provider user_function_provider;

/*
 * A probed function, static probe or point inside a function. Its index in `uft_state.places` is
 * its selector.
 */
struct uft_place {
	struct elf_file *file;
	uint64_t address; /* the link-time address */
	/* the file offset of the USDT semaphore, which is nonzero while probed; or 0 */
	uint64_t semaphore;
	bool is_function;
	const struct code_point *point; /* NULL unless the place is inside a function */
	const char *label;		/* tells apart the points at one address */
	/* Orders the points at one address, from PASS_INSIDE to PASS_OFFSET. */
	uint32_t pass;
};

/* What the provider has learnt about one ELF file. */
struct user_file {
	struct text text;
	struct signatures *signatures; /* NULL without DWARF */
	struct bodies *bodies;	       /* NULL until needed */
	struct note_list notes;
	bool has_sought_signatures, has_notes, is_held;
	unsigned abilities; /* MAY_* bits: whether the file calls dlopen, exec, mmap and so on */
	bool has_abilities;
	int write_watch;		      /* an inotify watch descriptor, if positive */
	VEC(struct uft_place) guarded_places; /* the static probes that have a semaphore */
	VEC(uint64_t) breakpoints;	      /* the file offset of every breakpoint set so far */
	int32_t last_copier; /* the last process reported to have copied the file's code */
};

/* A range at which a watched process has mapped a file's code. */
struct mapped_text {
	struct elf_file *file;
	int32_t pid;
	uint64_t inode; /* as /proc/PID/maps shows it */
	uint64_t start, end;
	uint64_t origin; /* the address that corresponds to file offset 0 */
};

struct mapped_texts {
	VEC_FIELDS(struct mapped_text);
};

/* A program or library that a description's module field has matched. */
struct uft_module {
	struct elf_file *file;
	const char *name;
	bool is_program;
	const struct mapping *mapping; /* NULL unless a process has already mapped the file */
	int32_t pid;		       /* the process that has `mapping` */
	struct probe_guard guard;
	bool is_unstarted; /* none of the file's code has run yet, not even a resolver */
	/* For a resolved IFUNC: its resolver's address and the file offset chosen. Else 0. */
	uint64_t resolver, choice;
};

/* The resolver of an indirect function (IFUNC) that has yet to choose an implementation. */
struct resolver {
	struct uft_module module;
	const char *name;
	int32_t pid, watched;  /* the pid to probe (0 for several), and the watched one */
	VEC(uint64_t) choices; /* the file offsets chosen so far; 0 for code in another file */
	bool may_be_missed;
};

/* A late module: a file that a watched process, or a descendant, mapped after tracing began. */
struct late_module {
	struct uft_module module;
	struct watch *watch;
	int32_t pid;
	uint64_t time;
	bool is_matched, has_probes;
	bool was_missed; /* its code may have run before it had probes */
};

/* A probe description that matches nothing yet, but may match a file that is mapped later. */
struct awaited {
	struct loc at;	     /* identifies the description */
	struct loc shown_at; /* the field that did not match, for the error message */
	const char *complaint;
	bool has_matched;
};

struct uft_state {
	struct open_gate *gate; /* NULL until a file has probes */
	struct provider_context *context;
	struct elf_files files;
	struct dict user_files; /* struct user_file, by the file's identity */
	struct probe_hook hook, wait_hook;
	VEC(struct uft_place) places;
	struct dict selectors; /* by the file's identity, the address and the kind of place */
	struct probe_site untyped[2][2]; /* sites without types, indexed by [is_exit][is_32_bit] */
	/* descriptors held open so that their /proc/self/fd paths stay valid */
	VEC(int) held_files;

	VEC(struct watch *) watches;
	uint8_t *descendants; /* a bit for each pid; NULL without --follow */
	VEC(struct late_module) late_modules;
	bool is_matching_late_modules; /* descriptions now match only the unmatched late modules */
	VEC(struct awaited) awaited;
	VEC(struct resolver) resolvers;
	size_t attached_resolvers;
	/* the files with breakpoints on dlopen and exec */
	struct dict files_with_waits;
	/* the files already reported as unreadable, by device and inode */
	struct dict unread_files;
	/* See newcomers.c. The watch, if any, of the files that any process maps. */
	struct watch *everyone;
	struct dict examined_files; /* the ctime of each, by device and inode */
	struct mapped_texts texts;
	bool has_lost_notes, has_stopped;
	/* For foreign ids, which have no journal; see ids.h. */
	uint64_t next_scan;
	bool has_reported_filter;

	bool has_asked_kernel, has_multi_attach, is_own_code_shielded;
	struct user_host *host;
	struct program_set *first_set, *new_set;
	struct user_program *waiter;
	VEC(struct plan *) plans; /* by id */
	bool has_late_semaphores;
};

/* state.c */

struct uft_state *uft_state(struct provider_context *context);
struct user_file *user_file(struct uft_state *state, struct elf_file *file);
/* Returns the selector of a place, registering the place if it is new. */
uint64_t uft_selector(struct provider_context *context, struct uft_place place);
/* Holds the file open, so that its handle stays valid after the process that mapped it exits. */
void user_hold_file(struct uft_state *state, struct elf_file *file);
/* Both return a file whose handle can be opened now, or NULL. errno is ENOEXEC if it is not ELF. */
struct elf_file *user_open_file(struct uft_state *state, const char *handle, const char *root,
				const char *path);
struct elf_file *user_open_mapped(struct uft_state *state, int32_t pid,
				  const struct mapping *mapping);
/*
 * Holds a file from user_open_mapped(), and finds it again if its handle has vanished since. That
 * happens when the dynamic linker splits the mapping.
 */
void user_hold_mapped(struct uft_state *state, struct elf_file *file, int32_t pid,
		      const struct mapping *mapping);

/* Returns the ELF file mapped at `*address`, or NULL, and converts `*address` to link time. */
struct elf_file *user_file_at(struct uft_state *state, int32_t pid, uint64_t *address);

/* The selector of a placeholder site, which stands for probes that do not exist yet. */
enum { NO_PLACE = SELECTOR_OF_EXIT - 1 };

/* The `privilege` of every site here: user probes always fire in user mode. */
extern const struct location uft_user_mode;

/* modules.c: resolves a description's process and module fields. */

struct uft_scope {
	int32_t pid;	 /* the pid for the sites; 0 for several processes */
	int32_t watched; /* the process whose future mappings the description also covers; or 0 */
	bool has_descendants;
	bool may_gain_modules; /* the process can load other files that might match */
	VEC(struct uft_module) modules;
	VEC(struct elf_file *) mapped; /* all files that the process has, or will start with */
};

/* Whether `process` is the placeholder target of a script that is only being checked. */
bool uft_names_missing_target(const struct provider_context *context,
			      const struct probe_process *process);

/*
 * Fills in `scope`. If no module matches, reports why and returns false; `may_gain_modules` is
 * still set if one may be loaded later.
 */
bool uft_find_modules(struct provider_context *context, const struct probe_process *process,
		      const struct probe_field *module, struct uft_scope *scope, struct diag *diag);

/* programs.c: finds the program that a process runs, and whether it can load more code. */

/*
 * Opens the program that exec(path) would map in process `pid`, following #! lines. A pid of 0
 * resolves the path as vtrace would. Returns NULL on failure.
 */
struct elf_file *user_open_program(struct uft_state *state, int32_t pid, const char *path);

bool user_is_program(struct elf_file *file);
bool user_is_static_program(struct elf_file *file);
bool user_is_dynamic_linker(struct elf_file *file);

enum {
	MAY_LOAD = 1 << 0,
	MAY_EXEC = 1 << 1,
	MAY_MPROTECT = 1 << 2,
	MAY_MREMAP = 1 << 3,
	MAY_MMAP = 1 << 4,
	MAY_REMAP = MAY_MPROTECT | MAY_MREMAP | MAY_MMAP,
};

/* The MAY_* bit that a call of this C library function implies, or 0. */
unsigned user_ability_of(const char *function);

/* Returns the MAY_* bits for the functions that this file imports. */
unsigned user_abilities(struct uft_state *state, struct elf_file *file);

/* names.c: matches a description's function field. */

/* What the suffix of a symbol such as f.isra.0 says about its code. */
enum suffix_kind {
	SUFFIX_OTHER,	    /* there is none, or the code is a function of its own */
	SUFFIX_RENAMED,	    /* the code is f, renamed to be unique in the program */
	SUFFIX_SPECIALISED, /* a copy for some of f's calls; its arguments may differ */
	SUFFIX_PART,	    /* a split-off part of f, which continues a call */
};

enum suffix_kind uft_suffix_kind(const char *symbol);

enum pattern_kind { PATTERN_NAME, PATTERN_SIGNATURE, PATTERN_GLOB, PATTERN_REGEX };

struct uft_pattern {
	enum pattern_kind kind;
	const char *text;
	const char *normalised; /* `text` without the differences that C++ ignores */
	bool is_identifier;	/* it could be the name of a C function */
	bool is_cxx;		/* the probe is named without its parameters, as uftxlc++ does */
	regex_t regex;
};

/* A function's name in a site. See `function` and `signature` in struct probe_site. */
struct uft_name {
	const char *function, *signature, *symbol;
};

/* On failure, reports why and returns false; the pattern then needs no closing. */
bool uft_pattern_open(struct uft_pattern *pattern, struct arena *arena,
		      const struct probe_field *field, bool is_cxx, struct diag *diag);
void uft_pattern_close(struct uft_pattern *pattern);
/*
 * The function's fully qualified name, if the pattern is that name with some namespaces left out;
 * otherwise NULL.
 */
const char *uft_pattern_qualified(const struct uft_pattern *pattern, struct arena *arena,
				  const char *symbol);
bool uft_pattern_is_wild(const struct uft_pattern *pattern);
/* Whether the pattern matches a symbol, either as it is or demangled. */
bool uft_pattern_matches(const struct uft_pattern *pattern, const char *symbol);
/* The name of a probe on a symbol that the pattern matches. */
struct uft_name uft_pattern_name(const struct uft_pattern *pattern, struct arena *arena,
				 const char *symbol);
/* The spelling of a symbol to offer if the pattern is a misspelling of it. */
const char *uft_pattern_spelling(const struct uft_pattern *pattern, struct arena *arena,
				 const char *symbol);

/* values.c, go_values.c */

enum { RAW_ARGUMENTS = 32 };

/* Sets the site's arguments or result. `is_padded` adds untyped ones, so any __argN is valid. */
void uft_describe_values(struct uft_state *state, struct elf_file *file,
			 const struct elf_function *function, bool is_padded,
			 struct probe_site *site);
/* Like uft_describe_values(), as if the file had no DWARF. */
void uft_describe_words(struct uft_state *state, struct elf_file *file,
			const struct elf_function *function, struct probe_site *site);
/* Like uft_describe_values(), for a compiler's copy that stands for its function. */
void uft_describe_copy(struct uft_state *state, struct elf_file *file,
		       const struct elf_function *function, bool is_padded,
		       struct probe_site *site);
/*
 * Whether DWARF contradicts the arguments that uft_describe_values() gave the site. LLVM removes a
 * static function's unused and constant parameters without renaming it.
 */
bool uft_is_rewritten(struct uft_state *state, struct elf_file *file,
		      const struct elf_function *function, const struct probe_site *site);
/* Gives the site the arguments that DWARF locates, in place of the calling convention's. */
void uft_give_parameters(struct arena *arena, const struct parameter_values *parameters,
			 bool is_padded, struct probe_site *site);
/* The file's DWARF, as types. NULL if it has none. */
struct signatures *user_signatures(struct uft_state *state, struct elf_file *file);
/* The file's DWARF, as compiled functions. NULL if it has none. */
struct bodies *user_bodies(struct uft_state *state, struct elf_file *file);
/* Like uft_describe_values(), for a 64-bit function of which nothing is known. */
void uft_assume_values(struct uft_state *state, struct probe_site *site);
/* Like uft_describe_values(), for a Go function. `signature` is NULL without DWARF. */
void go_describe_values(struct elf_file *file, const struct elf_function *function,
			const struct signature *signature, bool is_padded, struct probe_site *site);

/* watch.c: a watch follows a process, so that the files that it maps later get probes too. */

struct watch {
	int32_t pid;
	bool has_descendants;
	struct dict remap_waits; /* by file: MAY_* bits of the functions with breakpoints */
	struct dict files, descendants_files; /* the files already matched against the script */
	/* The kernel ties a process's breakpoints to one thread: the main one, if it still runs. */
	int32_t attach_thread;
	bool is_attach_thread_used;
	bool has_lost_leader, has_lost_breakpoints;
	/* the process will stop after its exec, so breakpoints can move safely */
	bool is_about_to_stop;
	uint64_t lost_at;
};

/* Starts to watch the scope's process, so that its description is tried on later mappings. */
void user_watch(struct uft_state *state, const struct uft_scope *scope);
/* NULL if the process is not watched. */
struct watch *user_watch_of(const struct uft_state *state, int32_t pid);

/* Sets whether the target's watch covers this process too, as it does a descendant. */
void watches_include(struct uft_state *state, int32_t pid, bool is_included);
/* Takes note of the files that a covered process has mapped. */
void watches_scan_process(struct uft_state *state, int32_t pid);

/* late_modules.c */

/* Forgets a file that has been overwritten. */
void watches_forget_file(struct uft_state *state, const struct elf_file *file);

/* Warns that a description matches nothing yet. It becomes an error if it never does. */
void user_await(struct uft_state *state, struct awaited awaited, struct diag *diag);
void user_end_waiting(struct uft_state *state, struct loc at);

/* plan.c: works out the breakpoints that sites need. */

struct user_program {
	size_t index; /* among the compiled object's programs */
	struct site_list sites;
	int fd;
	int event_fd; /* the same program loaded for perf events; 0 until needed */
};

struct user_programs {
	VEC_FIELDS(struct user_program *);
};

/*
 * BPF programs that were compiled together, in running order. The `prefault` ones run first, and
 * only fault in the pages that the `main` ones will read.
 */
struct program_set {
	struct user_programs prefault, main;
};

/* The firing order of several breakpoints on one instruction: lower passes fire first. */
enum {
	PASS_ENTRY,
	PASS_INSIDE, /* the first of a range that ends before PASS_OFFSET */
	PASS_OFFSET = PASS_INSIDE + 1024,
	PASS_STATIC_PROBE,
	PASS_JUMP,
	PASS_RETURN,
};

struct breakpoint {
	uint64_t address, cookie;
	uint32_t pass;
};

struct breakpoint_list {
	VEC_FIELDS(struct breakpoint);
};

/*
 * Breakpoints, grouped by the programs that they run. At a `waiting` one (a wait point), the thread
 * waits for vtrace.
 */
struct breakpoints {
	struct breakpoint_list prefault, main, waiting;
};

struct descriptor_list {
	VEC_FIELDS(int);
};

/* The breakpoints that one set of programs needs in one file, for one process or for many. */
struct plan {
	uint32_t id;
	struct elf_file *file;
	int32_t pid; /* 0 for every process */
	bool is_for_descendants, only_waits;
	const struct program_set *programs;
	struct breakpoints breakpoints;
	struct descriptor_list links;
	struct dict return_sites; /* by address: how many calls each return site can end */
	/* Breakpoints that are set in each process only once it has relocated the file. */
	struct breakpoints after_relocation;
	VEC(struct relocated_process) relocated;
};

struct relocated_process {
	int32_t pid;
	struct descriptor_list links;
};

/* Plans the breakpoints for a set of programs, and appends the plans to `state->plans`. */
void plans_add(struct uft_state *state, const struct program_set *programs);
/* Makes threads wait for vtrace at the file's dlopen and exec functions. NULL if it has none. */
struct plan *plan_waits(struct uft_state *state, struct elf_file *file, int32_t pid);

/* Makes each process of the target that starts this program wait for vtrace. */
struct plan *plan_gate(struct uft_state *state, struct elf_file *program);

/* Makes threads wait for vtrace at the file's mmap, mprotect or mremap, as `abilities` selects. */
struct plan *plan_remaps(struct uft_state *state, struct elf_file *file, int32_t pid,
			 unsigned abilities);

/* Makes threads wait for vtrace at the returns of the IFUNC resolver with this index. */
struct plan *plan_resolver(struct uft_state *state, size_t index);
/* Returns the first plan for this file and pid, or NULL. */
struct plan *plan_find(const struct uft_state *state, const struct elf_file *file, int32_t pid);

/* Finds or creates a plan to own links in this file, for process `pid` or, with 0, for all. */
struct plan *plan_for_links(struct uft_state *state, struct elf_file *file, int32_t pid);

/* attach.c. The functions that return an int return 0 or -errno. */

int uft_load_spec(struct provider_context *context, const struct probe_hook *hook,
		  struct load_spec *spec);
bool uft_allows_sleep(struct provider_context *context, const struct probe_hook *hook);
int uft_attach(struct provider_context *context, const struct program *program, int program_fd,
	       struct link_set *links);

/* Attaches `programs` at `breakpoints` in process `pid` or, with 0, in every process. */
int breakpoints_attach(struct uft_state *state, const struct program_set *programs,
		       const struct breakpoints *breakpoints, struct elf_file *file, int32_t pid,
		       struct descriptor_list *links);
int plan_attach(struct uft_state *state, struct plan *plan);
/* Plans and attaches the programs given to uft_attach() since the last call. */
int attach_new_programs(struct uft_state *state);
/* Closes links, first releasing the threads that wait for us, as a detach would block on them. */
void links_detach(struct uft_state *state, struct descriptor_list *links);
/* Whether a uprobe-multi link can attach many breakpoints at once in this process. */
bool attaches_in_bulk(const struct uft_state *state, int32_t pid);

/* copies.c */

void copies_note_mapping(struct uft_state *state, int32_t pid, struct elf_file *file,
			 const struct mapping *mapping);
void copies_forget_process(struct uft_state *state, int32_t pid);
/* Tells the BPF programs which address ranges of watched processes have breakpoints. */
void copies_publish(struct uft_state *state);
/* If the memory in the request is a copy of probed code, removes its breakpoints. */
void copies_serve(struct uft_state *state, const struct user_request *request);

/* attach_timer.c */

/* Clears the mailbox's `attach_deadline` if the calling thread deadlocks while it attaches. */
struct attach_timer {
	uint64_t *deadline;
	int wchan_fd, stop_fd;
	pthread_t thread;
	bool is_running;
};

void attach_timer_start(struct attach_timer *timer, uint64_t *deadline);
void attach_timer_stop(struct attach_timer *timer);

/* overwrites.c */

void overwrites_watch(struct uft_state *state, struct elf_file *file);
/* Detaches the breakpoints of files that have been written to. */
void overwrites_update(struct uft_state *state);
/* Detaches the file's breakpoints if its size or mtime changed. Returns `is_outdated`. */
bool overwrites_check(struct uft_state *state, struct elf_file *file, const char *handle);

/* own_code.c */

/* Keeps every tracer's user probes from firing in the files that vtrace has mapped. */
void own_code_shield(struct uft_state *state);

/* resident.c */

typedef void resident_visitor(void *context, uint64_t address, const uint8_t *bytes, size_t size);

/* Calls `visit` for each present or swapped page of the mapping. `memory_fd` is /proc/TID/mem. */
void resident_memory_visit(int32_t thread, int memory_fd, const struct mapping *mapping,
			   resident_visitor *visit, void *context);

/* resolvers.c */

bool resolver_can_be_awaited(struct uft_state *state, const struct uft_module *module,
			     const struct elf_function *function);
void resolver_await(struct uft_state *state, const struct uft_scope *scope,
		    const struct uft_module *module, const struct elf_function *function);
/* Attaches the resolvers added since the last call. Returns 0 or -errno. */
int resolvers_attach(struct uft_state *state);
/* Handles an IFUNC resolver's return: newly chosen code is queued in `late_modules`. */
void resolver_serve(struct uft_state *state, const struct user_request *request);
void resolvers_note_missed_waits(struct uft_state *state);
void resolvers_finish(const struct uft_state *state);
/* Whether a waiting process has yet to relocate this module. False if that is unknown. */
bool user_awaits_relocation(const struct uft_module *module);

/* return_sites.c */

/* Probes the request's return address. Returns how many probed calls can end there at once. */
uint16_t return_site_attach(struct uft_state *state, const struct user_request *request);

/* semaphores.c */

bool semaphore_needs_relocation(const struct elf_file *file, uint64_t offset);
/* Attaches the plan's `after_relocation` probes in each process that has relocated the file. */
int semaphores_start(struct uft_state *state, struct plan *plan);
void semaphores_serve(struct uft_state *state, int32_t pid);
void semaphores_take_note(struct uft_state *state, const struct note *note);
/* Detaches the `after_relocation` probes from processes that have exited or called exec. */
void semaphores_update(struct uft_state *state);

/* uprobes.c */

/* BPF_TRACE_UPROBE_MULTI, which is newer than our headers. */
enum { UPROBE_MULTI_ATTACH_TYPE = 48 };

struct uprobe_batch {
	const char *path;
	/* 0 for every process; with perf events, it may be any thread of the process */
	int32_t pid;
	VEC(uint64_t) offsets, semaphores, cookies;
	/* the mailbox's attach_deadline, set before each perf event is attached */
	uint64_t *deadline;
};

bool uprobes_have_multi_attach(void);
bool uprobes_may_set_registers(struct kernel_btf *btf);

/* Returns the link or -errno. Needs a program loaded with UPROBE_MULTI_ATTACH_TYPE. */
int uprobes_link_together(const struct uprobe_batch *batch, int program_fd);

/* Returns 0 or -errno. */
int uprobes_attach_singly(const struct uprobe_batch *batch, int program_fd, struct link_set *links);
