/*
 * A provider finds the sites that a query asks for, describes them as data, and attaches programs
 * to their hooks. It emits no code, and leaves the spelling of names to the dialects.
 */
#pragma once

#include "compiler/object.h"
#include "lang/dialect.h"
#include "lang/probes/query.h"
#include "lang/settings.h"
#include "runtime/kernel/btf.h"
#include "runtime/kernel/linger.h"

/* Stands for the pid of a target that is a group (lang/selection.h). No process has this id. */
enum { GROUP_TARGET = 1 << 22 };

/* What all providers share during one run. */
struct provider_context {
	struct arena *arena;		 /* for sites, hooks and state; outlives the programs */
	struct environment *environment; /* through which one provider can query another */
	struct kernel_btf *btf;
	bool will_attach;    /* if false, nothing is loaded, not even to test the kernel */
	int32_t target;	     /* the process of -c, -X or -p; GROUP_TARGET; or 0 */
	const char *command; /* the target's executable, if vtrace starts it */
	bool lacks_target;   /* `target` is made up, as the script is only being checked */
	const struct settings *settings; /* may be NULL */
	struct control *control; /* the start of MAP_GLOBALS; NULL until the script is loaded */
	struct dict states;	 /* see provider_state() */
	struct lingering lingering;
};

/* How to load a program so that it can be attached to a hook. */
struct load_spec {
	bool has_inputs; /* set by the caller: the program reads the probe's arguments */
	enum bpf_prog_type type;
	enum bpf_attach_type expected_attach_type;
	uint32_t attach_btf_id; /* 0 if none */
	int module_btf_fd;	/* the module BTF that holds attach_btf_id; 0 for the kernel's */
	uint32_t flags;
};

/* Fills in the rest of `spec`, which starts zeroed. Returns 0 or -errno. */
int load_spec_of(struct provider_context *context, const struct probe_hook *hook,
		 struct load_spec *spec);
void load_spec_close(struct load_spec *spec);

/*
 * A provider's callbacks. The registry calls `find`; the others are reached through a hook's
 * `provider`. `load_spec` and `attach` return 0 or -errno.
 */
struct provider {
	struct provider_info info;
	/* Adds the query's sites with provider_add(). If there are none, it may report why. */
	void (*find)(struct provider_context *context, const struct probe_query *query,
		     struct found_sites *sites, struct diag *diag);
	enum bpf_prog_type program_type;
	/* For programs that need more than a type in order to load. May be NULL. */
	int (*load_spec)(struct provider_context *context, const struct probe_hook *hook,
			 struct load_spec *spec);
	/*
	 * Adds each link to `links` as it is made; the caller closes them, even after failure.
	 * NULL for an iterator over threads, which the event loop runs.
	 */
	int (*attach)(struct provider_context *context, const struct program *program,
		      int program_fd, struct link_set *links);
	/* Gives a message for an error of `attach`, or NULL for the usual one. May be NULL. */
	const char *(*explain_failure)(struct provider_context *context,
				       const struct probe_hook *hook, int error);
	/*
	 * Called about once a second, to report firings that the kernel has missed. `links` is NULL
	 * in the last call, after tracing has stopped, which releases what `attach` kept. May be
	 * NULL.
	 */
	void (*poll)(struct provider_context *context, const struct program *program,
		     struct link_set *links);
	/* Whether the kernel lets a program on this hook sleep. May be NULL. */
	bool (*allows_sleep)(struct provider_context *context, const struct probe_hook *hook);
	bool runs_newest_first; /* the kernel runs the last program attached to a hook first */
};

/*
 * Returns `size` bytes of state that lasts for the run: zeroed at first, and the same on every call
 * with this key. The key is not copied.
 */
__attribute__((returns_nonnull)) void *provider_state(struct provider_context *context,
						      const char *key, size_t size);

/* Appends a copy of `site`, and returns the copy. Parts of its name that are NULL become "". */
struct probe_site *provider_add(struct provider_context *context, struct found_sites *sites,
				const struct probe_site *site);

/* The kernel's BTF, or NULL after reporting at `at` why there is none. */
struct kernel_btf *provider_need_btf(struct provider_context *context, struct loc at,
				     struct diag *diag);

/* An `attach` callback for programs whose hook was fixed at load time, by `attach_btf_id`. */
int provider_attach_by_btf(struct provider_context *context, const struct program *program,
			   int program_fd, struct link_set *links);

/* The `size` bytes at `offset` in a program's context. */
const struct location *location_in_context(struct arena *arena, size_t offset, uint8_t size);

/*
 * A member, such as "seccomp.mode", of the kernel's struct that `base` points at. NULL if `base` is
 * NULL, or the running kernel has no such member.
 */
struct location *location_of_member(struct provider_context *context, enum location_kind kind,
				    const struct location *base, const char *tag, const char *path);
