/* The kernel's ways of running a program at one of its functions. */
#pragma once

#include "runtime/providers/provider.h"

/* The attach target of one fentry or fexit program. */
struct trampoline {
	const char *module;  /* NULL for the kernel itself */
	uint32_t program_id; /* if not 0, the function is in this BPF program instead */
	uint32_t btf_id;
	enum probe_point point;
	bool has_stack_arguments; /* older kernels then load the program, but cannot attach it */
};

/* Returns -errno if the kernel refuses the trampoline; 0 if not, or if nothing will be attached. */
int trampoline_try(struct provider_context *context, const struct trampoline *trampoline);

/* Really attaches fentry to a function of the kernel itself, for a moment. Returns 0 or -errno. */
int trampoline_attaches(struct provider_context *context, uint32_t btf_id);

/* Loads an empty program for the function, and attaches nothing. Returns 0 or -errno. */
int trampoline_loads(const struct trampoline *trampoline);

/*
 * Attaches an empty program. Returns its link, or -errno. Closing a function's last link takes
 * about 0.1 s, and closing another much less.
 */
int trampoline_hold(const struct trampoline *trampoline);

const struct probe_hook *trampoline_hook(struct provider_context *context,
					 const struct trampoline *trampoline, const char *name);

bool is_trampoline(const struct probe_hook *hook);

enum kprobe_support { KPROBES_NONE, KPROBES_SINGLY, KPROBES_IN_BATCHES };

/* Asks the kernel how it attaches kprobes. If nothing will be attached, batches are assumed. */
enum kprobe_support kprobe_support(struct provider_context *context);

bool is_kprobe(const struct probe_hook *hook);

/* Gives a site its function's selector on the hook that all kprobes, or all kretprobes, share. */
void kprobe_place(struct provider_context *context, struct probe_site *site);

/*
 * Like kprobe_place(), for an entry whose program overrides the function. The kernel attaches such
 * a program only to some functions, so these sites share a separate hook.
 */
void kprobe_place_overriding(struct provider_context *context, struct probe_site *site);

/* Whether kprobes become jumps, whose handlers cannot change where the function goes on. */
bool kprobes_ignore_override(void);

/*
 * Like kprobe_place(), for a site at an offset into its function. Such sites share a separate hook.
 */
void kprobe_place_inside(struct provider_context *context, struct probe_site *site,
			 uint64_t offset);

/* Returns -errno if the kernel refuses a kprobe there; 0 if not, or if nothing will be attached. */
int kprobe_try(struct provider_context *context, const char *function, uint64_t offset);
