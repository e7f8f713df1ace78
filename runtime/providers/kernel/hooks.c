#include "runtime/providers/kernel/hooks.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/tunable.h"
#include "runtime/process/signals.h"

enum { KPROBE_CONFIG_RETURN = 1 };

struct kprobe_hook {
	struct probe_hook hook;
	enum probe_point point;
	/* The functions' kernel names, by selector; a dialect may respell the sites' names. */
	struct name_list functions;
	struct address_list offsets; /* into those functions */
	struct dict selectors;	     /* uint64_t, by function and offset */
};

struct function_hooks {
	bool has_attached_trampoline, knows_support;
	enum kprobe_support support;
	struct kprobe_hook entry, exit, inside, overriding;
	const char *last_linked; /* the function of the latest attempt to attach one kprobe */
};

static struct function_hooks *state_of(struct provider_context *context)
{
	return provider_state(context, "function hooks", sizeof(struct function_hooks));
}

static int load_empty_program(const struct load_spec *spec)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = spec->expected_attach_type,
		    .attach_btf_id = spec->attach_btf_id,
		    .attach_btf_obj_fd = (uint32_t)spec->module_btf_fd);

	return bpf_prog_load(spec->type, "vt_trial", "GPL", code, COUNT_OF(code), &options);
}

/* Closes the descriptor that a libbpf call returned. Returns 0, or passes on -errno. */
static int discard(int fd_or_error)
{
	if (fd_or_error < 0)
		return fd_or_error;
	close(fd_or_error);
	return 0;
}

/* With ftrace turned off, the kernel accepts probes on functions, but they never fire. */
static bool is_ftrace_off(void)
{
	return tunable_read("/proc/sys/kernel/ftrace_enabled") == 0;
}

/* fentry and fexit */

static int describe_trampoline(const struct trampoline *trampoline, struct load_spec *spec)
{
	/* The kernel takes a program's descriptor in the same place as a module's BTF. */
	const int fd = trampoline->program_id ? bpf_prog_get_fd_by_id(trampoline->program_id)
		       : trampoline->module   ? kernel_btf_open_module(trampoline->module)
					      : 0;

	if (fd < 0)
		return fd;
	*spec = (struct load_spec){
		.type = BPF_PROG_TYPE_TRACING,
		.expected_attach_type =
			trampoline->point == POINT_EXIT ? BPF_TRACE_FEXIT : BPF_TRACE_FENTRY,
		.attach_btf_id = trampoline->btf_id,
		.module_btf_fd = fd,
	};
	return 0;
}

static int load_empty_trampoline(const struct trampoline *trampoline)
{
	struct load_spec spec = { 0 };
	const int error = describe_trampoline(trampoline, &spec);
	const int fd = error ? error : load_empty_program(&spec);

	load_spec_close(&spec);
	return fd;
}

int trampoline_try(struct provider_context *context, const struct trampoline *trampoline)
{
	struct function_hooks *state = state_of(context);
	int error = 0;

	if (!context->will_attach)
		return 0;
	if (!state->has_attached_trampoline && is_ftrace_off())
		return -EPERM;

	const int fd = load_empty_trampoline(trampoline);

	if (fd < 0)
		return fd;
	/* Loading shows only that this function is traceable, so attach once to test fentry. */
	if (!state->has_attached_trampoline || trampoline->has_stack_arguments)
		error = discard(bpf_raw_tracepoint_open(NULL, fd));
	state->has_attached_trampoline |= !error;
	close(fd);
	return error;
}

int trampoline_attaches(struct provider_context *context, uint32_t btf_id)
{
	state_of(context)->has_attached_trampoline = false;
	return trampoline_try(context,
			      &(struct trampoline){ .btf_id = btf_id, .point = POINT_ENTRY });
}

int trampoline_loads(const struct trampoline *trampoline)
{
	return discard(load_empty_trampoline(trampoline));
}

int trampoline_hold(const struct trampoline *trampoline)
{
	const int fd = is_ftrace_off() ? -EPERM : load_empty_trampoline(trampoline);

	if (fd < 0)
		return fd;

	const int link = bpf_raw_tracepoint_open(NULL, fd);

	close(fd);
	return link;
}

static int trampoline_load_spec(struct provider_context *context, const struct probe_hook *hook,
				struct load_spec *spec)
{
	(void)context;
	return describe_trampoline(hook->detail, spec);
}

const struct probe_hook *trampoline_hook(struct provider_context *context,
					 const struct trampoline *trampoline, const char *name)
{
	static const struct provider provider = {
		.load_spec = trampoline_load_spec,
		.attach = provider_attach_by_btf,
		.runs_newest_first = true,
	};

	return ARENA_NEW(context->arena, struct probe_hook, .kind = HOOK_KERNEL, .name = name,
			 .provider = &provider,
			 .detail = arena_copy(context->arena, trampoline, sizeof(*trampoline)));
}

bool is_trampoline(const struct probe_hook *hook)
{
	return hook->provider->load_spec == trampoline_load_spec;
}

/* kprobes */

struct kprobe_batch {
	struct name_list names;
	struct address_list offsets;
	VEC(__u64) cookies;
	bool is_exit;
};

static int link_batch(int program_fd, const struct kprobe_batch *batch)
{
	LIBBPF_OPTS(bpf_link_create_opts, options);

	options.kprobe_multi.flags = batch->is_exit ? BPF_F_KPROBE_MULTI_RETURN : 0;
	options.kprobe_multi.cnt = (uint32_t)batch->names.count;
	options.kprobe_multi.syms = batch->names.items;
	options.kprobe_multi.cookies = batch->cookies.items;
	return bpf_link_create(program_fd, 0, BPF_TRACE_KPROBE_MULTI, &options);
}

/*
 * Tests for kprobe_multi by attaching to a function that does not exist. A kernel that has
 * kprobe_multi answers ESRCH.
 */
static bool takes_batches(struct arena *arena)
{
	const int fd = load_empty_program(&(struct load_spec){
		.type = BPF_PROG_TYPE_KPROBE, .expected_attach_type = BPF_TRACE_KPROBE_MULTI });
	struct kprobe_batch batch = { 0 };

	if (fd < 0)
		return false;
	vec_push(arena, &batch.names, "no such function");

	const int error = discard(link_batch(fd, &batch));

	close(fd);
	return error == -ESRCH;
}

static enum kprobe_support find_support(struct arena *arena)
{
	if (is_ftrace_off() || tunable_read(KPROBE_EVENT_TYPE) < 0)
		return KPROBES_NONE;
	return takes_batches(arena) ? KPROBES_IN_BATCHES : KPROBES_SINGLY;
}

enum kprobe_support kprobe_support(struct provider_context *context)
{
	struct function_hooks *state = state_of(context);

	if (!state->knows_support)
		state->support =
			context->will_attach ? find_support(context->arena) : KPROBES_IN_BATCHES;
	state->knows_support = true;
	return state->support;
}

bool kprobes_ignore_override(void)
{
	return tunable_read("/proc/sys/kernel/ftrace_enabled") < 0 &&
	       tunable_read("/proc/sys/debug/kprobes-optimization") > 0;
}

/* A batch can hold only entries and exits. It does not tell which function refuses an override. */
static bool is_batched(struct provider_context *context, const struct kprobe_hook *hook)
{
	return hook->point != POINT_EVENT && hook != &state_of(context)->overriding &&
	       kprobe_support(context) == KPROBES_IN_BATCHES;
}

static int kprobe_load_spec(struct provider_context *context, const struct probe_hook *hook,
			    struct load_spec *spec)
{
	spec->type = BPF_PROG_TYPE_KPROBE;
	if (is_batched(context, hook->detail))
		spec->expected_attach_type = BPF_TRACE_KPROBE_MULTI;
	return 0;
}

static struct perf_event_attr kprobe_event(const char *function, uint64_t offset, bool is_exit)
{
	return (struct perf_event_attr){ .type = (uint32_t)tunable_read(KPROBE_EVENT_TYPE),
					 .config = is_exit ? KPROBE_CONFIG_RETURN : 0,
					 .kprobe_func = (uintptr_t)function,
					 .probe_offset = offset };
}

int kprobe_try(struct provider_context *context, const char *function, uint64_t offset)
{
	if (!context->will_attach)
		return 0;
	return discard(perf_event_create(kprobe_event(function, offset, false), 0));
}

static int link_singly(struct provider_context *context, int program_fd,
		       const struct kprobe_batch *batch, struct link_set *links)
{
	int error = 0;

	for (size_t i = 0; i < batch->names.count && !error && !signals_want_stop(); i++) {
		const struct perf_event_attr event = kprobe_event(
			batch->names.items[i], batch->offsets.items[i], batch->is_exit);

		state_of(context)->last_linked = batch->names.items[i];
		/* The program runs on every CPU, though the perf event is opened on CPU 0. */
		error = link_set_add_kprobes(
			links, perf_link_create(event, 0, program_fd, batch->cookies.items[i]));
	}
	return error;
}

static int attach_kprobes(struct provider_context *context, const struct program *program,
			  int program_fd, struct link_set *links)
{
	const struct kprobe_hook *hook = program->hook->detail;
	bool *is_taken = ARENA_ARRAY(context->arena, bool, hook->functions.count);
	struct kprobe_batch batch = { .is_exit = hook->point == POINT_EXIT };

	vec_each(site, &program->sites) {
		if (is_taken[(*site)->first_selector])
			continue;
		is_taken[(*site)->first_selector] = true;
		vec_push(context->arena, &batch.names,
			 hook->functions.items[(*site)->first_selector]);
		vec_push(context->arena, &batch.offsets,
			 hook->offsets.items[(*site)->first_selector]);
		vec_push(context->arena, &batch.cookies, (*site)->first_selector);
	}
	if (is_batched(context, hook))
		return link_set_add_kprobes(links, link_batch(program_fd, &batch));
	return link_singly(context, program_fd, &batch, links);
}

static const char *explain_kprobe_failure(struct provider_context *context,
					  const struct probe_hook *hook, int error)
{
	const struct function_hooks *state = state_of(context);

	if (hook->detail != &state->overriding || error != -EINVAL)
		return NULL;
	return arena_printf(
		context->arena,
		"the kernel does not allow override() in '%s'; the functions that allow "
		"it are in /sys/kernel/debug/error_injection/list",
		state->last_linked);
}

static void add_selector(struct provider_context *context, struct kprobe_hook *shared,
			 const char *name, struct probe_site *site, uint64_t offset)
{
	static const struct location cookie = { .kind = LOCATION_COOKIE, .size = 4 };
	static const struct provider provider = {
		.load_spec = kprobe_load_spec,
		.attach = attach_kprobes,
		.explain_failure = explain_kprobe_failure,
		.runs_newest_first = true,
	};

	shared->point = site->point;
	shared->hook = (struct probe_hook){ .kind = HOOK_KERNEL,
					    .name = name,
					    .number = &cookie,
					    .provider = &provider,
					    .detail = shared };
	site->hook = &shared->hook;

	const char *key = arena_printf(context->arena, "%s+%" PRIx64, site->function, offset);
	uint64_t *selector = dict_get(&shared->selectors, key);

	if (!selector) {
		selector = ARENA_NEW(context->arena, uint64_t, shared->functions.count);
		dict_put(context->arena, &shared->selectors, key, selector);
		vec_push(context->arena, &shared->functions, site->function);
		vec_push(context->arena, &shared->offsets, offset);
	}
	site->first_selector = site->last_selector = *selector;
}

bool is_kprobe(const struct probe_hook *hook)
{
	return hook->provider->attach == attach_kprobes;
}

void kprobe_place(struct provider_context *context, struct probe_site *site)
{
	if (site->point == POINT_EXIT)
		add_selector(context, &state_of(context)->exit, "a kretprobe", site, 0);
	else
		add_selector(context, &state_of(context)->entry, "a kprobe", site, 0);
}

void kprobe_place_overriding(struct provider_context *context, struct probe_site *site)
{
	add_selector(context, &state_of(context)->overriding, "a kprobe that overrides", site, 0);
}

void kprobe_place_inside(struct provider_context *context, struct probe_site *site, uint64_t offset)
{
	add_selector(context, &state_of(context)->inside, "a kprobe at an offset", site, offset);
}
