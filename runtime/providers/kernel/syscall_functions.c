#include "runtime/providers/kernel/syscall_functions.h"

#include <assert.h>
#include <bpf/bpf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/kernel/preemption.h"
#include "runtime/process/ids.h"
#include "runtime/providers/kernel/hooks.h"
#include "runtime/providers/syscall/formulas.h"
#include "runtime/providers/syscall/names.h"

enum {
	FUNCTIONS_MAX = 8,	  /* each takes time to attach and detach */
	LAST_NUMBER_OF_6_1 = 450, /* a kernel passes no higher number than it knows to a function */
};

/* Runs in a thread that has a seccomp filter. Its result is 0, or -1 if it refuses the call. */
static const char seccomp_function[] = "__secure_computing";

struct function {
	const struct kernel_routine *routine;
	struct trampoline trampoline;
	struct probe_hook hook;
};

struct function_state {
	struct provider provider;
	/* The hook on which fentry was tried, until it has a real program; and the trial's link. */
	const struct probe_hook *tried_hook;
	int trial_link;
};

struct request {
	struct provider_context *context;
	const struct probe_hook *shared;
	struct dict functions; /* struct function, by name */
};

static struct function_state *state_of(struct provider_context *context)
{
	return provider_state(context, "syscall functions", sizeof(struct function_state));
}

static int attach(struct provider_context *context, const struct program *program, int program_fd,
		  struct link_set *links)
{
	struct function_state *state = state_of(context);
	int link = bpf_raw_tracepoint_open(NULL, program_fd);

	if (program->hook == state->tried_hook) {
		close(state->trial_link);
		state->tried_hook = NULL;
		/* The trial had the last place that was free on this function. */
		if (link == -E2BIG)
			link = bpf_raw_tracepoint_open(NULL, program_fd);
	}
	return link_set_add(links, link);
}

static bool wants_tracepoints(void)
{
	const char *value = getenv("VTRACE_SYSCALL_TRACEPOINTS");

	return value && *value;
}

/*
 * With another program on those tracepoints, every call is slowed anyway. And that program, or one
 * on a kernel function, could then run before a call's entry clauses instead of after them.
 */
static bool has_rival(const struct hook_division *division)
{
	vec_each(hook, &division->other_hooks)
		if ((*hook)->kind == HOOK_KERNEL &&
		    (is_trampoline(*hook) || is_kprobe(*hook) ||
		     strstr((*hook)->name, "sys_enter") || strstr((*hook)->name, "sys_exit")))
			return true;
	return false;
}

static const struct location *register_of(struct provider_context *context, const char *name)
{
	return location_of_member(context, LOCATION_FIELD,
				  location_in_context(context->arena, 0, 8), "pt_regs", name);
}

/* Returns the same object for the same name, or NULL if the kernel has no such function. */
static struct function *function_named(struct request *request, const char *name,
				       enum probe_point point)
{
	struct provider_context *context = request->context;
	struct function *function = dict_get(&request->functions, name);
	const struct kernel_routine *routine =
		function ? NULL : kernel_btf_function(context->btf, name);

	if (!routine)
		return function;
	function = ARENA_NEW(context->arena, struct function, routine,
			     { .btf_id = routine->id, .point = point }, *request->shared);

	const struct probe_hook *plain = trampoline_hook(context, &function->trampoline, name);
	struct provider *provider = &state_of(context)->provider;

	*provider = *plain->provider;
	provider->attach = attach;
	function->hook.name = name;
	function->hook.provider = provider;
	function->hook.detail = plain->detail;
	function->hook.is_divisible = false;
	function->hook.skipped_entries = NULL;
	/* x32 calls and vsyscalls reach the same functions, under other numbers. */
	function->hook.number = register_of(context, syscall_arch.number_register);
	dict_put(context->arena, &request->functions, name, function);
	return function;
}

/* What follows the prefix in the name of a 64-bit call's function. NULL if it has none. */
static const char *function_suffix(const struct syscall *call)
{
	const struct syscall_functions *functions = syscall_arch.functions;

	for (size_t i = 0; i < functions->exception_count; i++)
		if (strcmp(functions->exceptions[i].call, call->name) == 0)
			return functions->exceptions[i].function;
	return call->name;
}

static bool takes_registers(struct kernel_btf *btf, const struct kernel_routine *routine)
{
	const struct kernel_signature signature = kernel_btf_signature(btf, routine);

	return signature.parameters.count == 1 &&
	       strstr(signature.parameters.items[0].type_name, "struct pt_regs *");
}

/*
 * The name in BTF of a 64-bit call's function, or NULL. For a call without parameters, the usual
 * name is only an alias.
 */
static const char *function_name(struct provider_context *context, const struct syscall *call)
{
	const char *const prefixes[] = { syscall_arch.functions->prefix, "__do_sys_" };
	const char *suffix = function_suffix(call);

	for (size_t i = 0; suffix && i < COUNT_OF(prefixes); i++) {
		const struct kernel_routine *routine = kernel_btf_function(
			context->btf, arena_printf(context->arena, "%s%s", prefixes[i], suffix));

		if (routine && takes_registers(context->btf, routine))
			return routine->name;
	}
	return NULL;
}

/* The function that every call with this selector passes, or NULL. */
static struct function *function_for(struct request *request, uint64_t selector)
{
	const enum syscall_abi abi = selector & SELECTOR_ALTERNATE ? ABI_32 : ABI_64;
	const struct syscall *call = syscall_numbered(abi, (uint32_t)selector);

	if (!call)
		return NULL;
	if (abi == ABI_64) {
		const char *name = function_name(request->context, call);

		return name ? function_named(request, name, POINT_ENTRY) : NULL;
	}
	if ((uint32_t)selector > LAST_NUMBER_OF_6_1 && !function_name(request->context, call))
		return NULL;
	return function_named(request, syscall_arch.functions->compat_dispatcher, POINT_ENTRY);
}

/*
 * The hook's number is that of the refused call, and otherwise -1, which no site has. seccomp also
 * judges vsyscalls, which are made from an address above user space, and fire no tracepoint.
 */
static const struct probe_hook *refusal_hook(struct request *request)
{
	struct provider_context *context = request->context;
	struct arena *arena = context->arena;
	struct function *function = function_named(request, seccomp_function, POINT_EXIT);

	if (!function)
		return NULL;

	const size_t parameters =
		kernel_btf_signature(context->btf, function->routine).parameters.count;
	const struct location *is_refused = formula_with(
		arena, location_in_context(arena, 8 * parameters, 4), OP_EQUAL, UINT32_MAX);
	const struct location *is_real =
		formula_with(arena, register_of(context, syscall_arch.functions->pc_register),
			     OP_LESS, INT64_MAX);
	const struct location *successor =
		formula_with(arena, register_of(context, syscall_arch.number_register), OP_ADD, 1);

	function->hook.lacks_registers = true;
	function->hook.number = formula_with(
		arena, formula_if(arena, is_refused, formula_if(arena, is_real, successor)), OP_ADD,
		-1);
	return &function->hook;
}

static bool find_functions(struct request *request, struct hook_division *division)
{
	struct arena *arena = request->context->arena;
	struct dict known = { 0 }; /* struct function, by selector */

	vec_each(selector, &division->selectors) {
		struct function *function = dict_get_number(&known, *selector);

		if (!function)
			function = function_for(request, *selector);
		if (!function || request->functions.entries.count > FUNCTIONS_MAX)
			return false;
		dict_put_number(arena, &known, *selector, function);
		vec_push(arena, &division->hooks, &function->hook);
	}
	if (division->wants_refusals)
		division->refusal_hook = refusal_hook(request);
	return !division->wants_refusals || division->refusal_hook;
}

/*
 * Only attaching shows whether the kernel allows fentry. That is tried on the function for 32-bit
 * calls, if it is needed, since some kernels cannot trace it.
 */
static bool can_attach(const struct request *request)
{
	struct function_state *state = state_of(request->context);
	const struct function *tried =
		dict_get(&request->functions, syscall_arch.functions->compat_dispatcher);

	assert(request->functions.entries.items);
	if (!tried)
		tried = request->functions.entries.items[0].value;
	vec_each(entry, &request->functions.entries) {
		const struct function *function = entry->value;

		if (function != tried && trampoline_loads(&function->trampoline) != 0)
			return false;
	}
	state->trial_link = trampoline_hold(&tried->trampoline);
	state->tried_hook = state->trial_link < 0 ? NULL : &tried->hook;
	return state->trial_link >= 0;
}

/* The fentry of an inlined function never fires. Only Clang inlines across the kernel's files. */
static bool may_inline_across_files(struct arena *arena)
{
	const struct file_contents version = file_read(arena, "/proc/version");

	return !version.was_opened || strstr(version.bytes, "clang");
}

/*
 * Detaching waits for every process that is exiting, and the first process of a pid namespace waits
 * in its exit for the others. So Linux 6.1 deadlocks if our namespace ends while we detach.
 */
static bool is_in_initial_namespace(void)
{
	return !ids_are_foreign() && ids_namespace() == INITIAL_PID_NAMESPACE;
}

bool divide_among_syscall_functions(struct provider_context *context,
				    struct hook_division *division)
{
	struct request request = { .context = context, .shared = division->shared };

	if (!context->will_attach || !syscall_arch.functions || wants_tracepoints() ||
	    has_rival(division))
		return false;
	/* If an fentry program is preempted, the kernel skips it for other threads on that CPU. */
	return !kernel_may_preempt() && !may_inline_across_files(context->arena) &&
	       is_in_initial_namespace() && find_functions(&request, division) &&
	       can_attach(&request);
}
