/*
 * Tracepoints, as raw-tracepoint programs see them: each argument is one word of the context,
 * and only a number to the verifier.
 */
#include "runtime/providers/kernel/tracepoint.h"
#include "lang/base/str.h"

#include <bpf/bpf.h>
#include <string.h>

#include "runtime/providers/syscall/attach.h"

enum { NEAR_COUNT = 3, SHORTEST_WORD = 3 };

struct tracepoint {
	struct probe_hook hook;
	VEC(struct probe_value) arguments;
};

static int attach_tracepoint(struct provider_context *context, const struct program *program,
			     int program_fd, struct link_set *links)
{
	(void)context;
	return link_set_add(links, bpf_raw_tracepoint_open(program->hook->name, program_fd));
}

static const struct provider raw_tracepoints = { .program_type = BPF_PROG_TYPE_RAW_TRACEPOINT,
						 .attach = attach_tracepoint };

bool tracepoint_never_bursts(const char *name)
{
	static const char names[] =
		"sched_switch sched_process_fork sched_process_exec sched_process_exit sys_enter "
		"sys_exit page_fault_user signal_deliver irq_handler_entry irq_handler_exit "
		"softirq_entry softirq_exit local_timer_entry local_timer_exit "
		"call_function_entry call_function_exit call_function_single_entry "
		"call_function_single_exit";

	return is_word_in(name, names);
}

static bool is_of_syscalls(const char *name)
{
	return is_word_in(name, "sys_enter sys_exit");
}

static void describe(struct arena *arena, struct kernel_btf *btf,
		     const struct kernel_routine *routine, struct tracepoint *tracepoint)
{
	const struct kernel_signature signature = kernel_btf_signature(btf, routine);

	tracepoint->hook =
		(struct probe_hook){ .kind = HOOK_KERNEL,
				     .name = routine->name,
				     .never_bursts = tracepoint_never_bursts(routine->name),
				     .provider = &raw_tracepoints };
	/*
	 * vtrace's own system calls are skipped. Other tracepoints may fire in vtrace's context for
	 * an event that concerns another process.
	 */
	tracepoint->hook.ignores_tracer = is_of_syscalls(routine->name);
	vec_each(parameter, &signature.parameters) {
		const struct location *word =
			location_in_context(arena, 8 * tracepoint->arguments.count, 8);
		/* A small struct, such as a pte_t, arrives as its bytes, padded with zeros. */
		const struct type *type =
			type_is_scalar(parameter->type) ? parameter->type : &type_ulong;

		vec_push(arena, &tracepoint->arguments,
			 { .location = word,
			   .type = type,
			   .name = parameter->name,
			   .type_name = parameter->type_name });
	}
}

/* Moves sys_enter or sys_exit to its perf event, and finds the same two arguments there. */
static void move_to_event(struct provider_context *context, struct tracepoint *tracepoint)
{
	tracepoint->hook.provider = &syscall_provider;
	tracepoint->hook.must_pass_event_on = true;
	tracepoint->arguments.items[0].location = syscall_registers(context);
	if (strcmp(tracepoint->hook.name, "sys_exit") == 0)
		tracepoint->arguments.items[1].location = syscall_result(context, 8);
}

static bool site_in(struct provider_context *context, struct kernel_btf *btf, const char *name,
		    struct probe_site *site)
{
	const struct kernel_routine *routine = dict_get(kernel_btf_tracepoints(btf), name);

	if (!routine)
		return false;

	struct tracepoint *tracepoint = provider_state(
		context, arena_printf(context->arena, "tracepoint:%s", name), sizeof(*tracepoint));

	if (!tracepoint->hook.name) {
		describe(context->arena, btf, routine, tracepoint);
		if (is_of_syscalls(name) && syscalls_use_events(context))
			move_to_event(context, tracepoint);
	}
	site->hook = &tracepoint->hook;
	site->function = routine->name;
	site->arguments = tracepoint->arguments.items;
	site->argument_count = (uint32_t)tracepoint->arguments.count;
	return true;
}

bool tracepoint_site(struct provider_context *context, const char *name, struct probe_site *site)
{
	if (site_in(context, context->btf, name, site))
		return true;

	const struct kernel_btf_list *modules = kernel_btf_modules(context->btf);

	vec_each(module, modules)
		if (site_in(context, *module, name, site))
			return true;
	return false;
}

static void add_names(struct arena *arena, struct kernel_btf *btf, struct name_list *names)
{
	const struct dict *tracepoints = kernel_btf_tracepoints(btf);

	vec_each(entry, &tracepoints->entries)
		vec_push(arena, names, entry->name);
}

struct name_list tracepoint_names(struct provider_context *context, const char *wanted)
{
	struct name_list names = { 0 };

	add_names(context->arena, context->btf, &names);
	if (dict_get(kernel_btf_tracepoints(context->btf), wanted))
		return names;

	const struct kernel_btf_list *modules = kernel_btf_modules(context->btf);

	vec_each(module, modules)
		add_names(context->arena, *module, &names);
	return names;
}

/* A similarity score: how many characters of the words of `function` occur in `name`. */
static size_t likeness(const char *function, const char *name)
{
	size_t shared = 0;

	for (const char *word = function; *word; word += strspn(word, "_")) {
		const size_t length = strcspn(word, "_");

		if (length >= SHORTEST_WORD && memmem(name, strlen(name), word, length))
			shared += length;
		word += length;
	}
	return shared;
}

/* Removes and returns the most similar name, the shortest among equals; NULL if none is similar. */
static const char *take_nearest(struct name_list *names, const char *function)
{
	const char **best = NULL;
	size_t most = 0;

	vec_each(name, names) {
		const size_t shared = likeness(function, *name);

		if (shared > most || (best && shared == most && strlen(*name) < strlen(*best))) {
			best = name;
			most = shared;
		}
	}
	if (!best)
		return NULL;

	const char *nearest = *best;

	*best = names->items[--names->count];
	return nearest;
}

const char *tracepoints_near(struct provider_context *context, const char *function)
{
	struct name_list names = tracepoint_names(context, "*");
	const char *list = "";

	for (int i = 0; i < NEAR_COUNT; i++) {
		const char *name = take_nearest(&names, function);

		if (name)
			list = arena_printf(context->arena, "%s%s%s", list, i ? ", " : "", name);
	}
	return list;
}
