/*
 * Probes that fire once for each thread, process, descriptor or mapping, as tracing begins or ends.
 * They read a query's `process` and `event`. The provider "iterator" has all the kernel's iterators
 * whose names match `function`, each with the members of its context as arguments.
 */
#include <errno.h>
#include <fnmatch.h>

#include "lang/base/str.h"
#include "runtime/providers/provider.h"

/* Offsets in struct bpf_iter__task_file and struct bpf_iter__task_vma. */
enum { CONTEXT_FD = 16, CONTEXT_FILE = 24, CONTEXT_VMA = 16 };

static const char *const iterator_names[] = {
	[VISIT_THREADS] = "task", [VISIT_DESCRIPTORS] = "task_file", [VISIT_MAPPINGS] = "task_vma"
};

static int load_spec(struct provider_context *context, const struct probe_hook *hook,
		     struct load_spec *spec)
{
	spec->type = BPF_PROG_TYPE_TRACING;
	spec->expected_attach_type = BPF_TRACE_ITER;
	spec->attach_btf_id = kernel_btf_iterator(context->btf, hook->detail);
	spec->flags = hook->visited >= VISIT_MAPPINGS ? 0 : BPF_F_SLEEPABLE;
	return spec->attach_btf_id ? 0 : -EOPNOTSUPP;
}

static const struct provider iterators = { .load_spec = load_spec };

/* What one provider visits. */
struct iteration {
	const char *name;
	enum visit_subject subject;
	bool is_per_process; /* of a process's threads, only one counts */
	const char *family;
	const char *kernel_name; /* for VISIT_OBJECTS */
	VEC(struct probe_value) arguments;
};

static const struct probe_hook *hook_for(struct provider_context *context,
					 const struct iteration *iteration, const char *moment,
					 enum visit_time time)
{
	const char *name = arena_printf(context->arena, "%s:%s", iteration->name, moment);
	struct probe_hook *hook = provider_state(context, name, sizeof(*hook));
	const bool is_of_threads = iteration->subject != VISIT_OBJECTS;
	const char *kernel_name =
		is_of_threads ? iterator_names[iteration->subject] : iteration->kernel_name;

	*hook = (struct probe_hook){ .kind = HOOK_KERNEL,
				     .name = name,
				     .visits = time,
				     .visited = iteration->subject,
				     .ignores_tracer = is_of_threads,
				     .never_bursts = true,
				     .provider = &iterators,
				     .detail = arena_strdup(context->arena, kernel_name) };
	return hook;
}

static const char *condition_for(const struct provider_context *context,
				 const struct iteration *iteration, enum visit_time time)
{
	/* The command of -c has not started yet, and is still a copy of vtrace. */
	if (context->command && time == VISIT_AT_BEGIN)
		return iteration->is_per_process ? "stands_for_other_process" : "is_not_command";
	return iteration->is_per_process ? "stands_for_process" : NULL;
}

static void add_sites(struct provider_context *context, const struct iteration *iteration,
		      const struct probe_query *query, struct found_sites *sites, struct diag *diag)
{
	for (enum visit_time time = VISIT_AT_BEGIN; time <= VISIT_AT_END; time++) {
		const char *moment = time == VISIT_AT_BEGIN ? "begin" : "end";
		const struct probe_site site = {
			.hook = hook_for(context, iteration, moment, time),
			.pid = query->process.pid,
			.name = moment,
			.condition = condition_for(context, iteration, time),
			.family = iteration->family,
			.arguments = iteration->arguments.items,
			.argument_count = (uint32_t)iteration->arguments.count,
		};

		if (fnmatch(query->event.text, moment, 0) == 0 &&
		    provider_need_btf(context, query->at, diag))
			provider_add(context, sites, &site);
	}
}

/* Reads the context as kernel memory: a directly loaded pointer allows no arithmetic. */
static void add_argument(struct arena *arena, struct iteration *iteration, const char *name,
			 const struct type *type, int64_t offset)
{
	static const struct location context = { .kind = LOCATION_CONTEXT_ADDRESS, .size = 8 };
	const struct location *location = ARENA_NEW(arena, struct location, LOCATION_KERNEL,
						    type->size, .offset = offset, .base = &context);

	vec_push(arena, &iteration->arguments,
		 { .location = location, .type = type, .name = name });
}

static const struct type *pointer_to(struct provider_context *context, const char *tag)
{
	const struct type *record = kernel_btf_record(context->btf, TYPE_STRUCT, tag);

	return record ? type_pointer(context->arena, record) : &type_void_pointer;
}

static void find_threads(struct provider_context *context, const struct probe_query *query,
			 struct found_sites *sites, struct diag *diag)
{
	add_sites(context, &(struct iteration){ .name = "eachthread" }, query, sites, diag);
}

static void find_processes(struct provider_context *context, const struct probe_query *query,
			   struct found_sites *sites, struct diag *diag)
{
	add_sites(context, &(struct iteration){ .name = "eachprocess", .is_per_process = true },
		  query, sites, diag);
}

static void find_descriptors(struct provider_context *context, const struct probe_query *query,
			     struct found_sites *sites, struct diag *diag)
{
	struct iteration iteration = { "eachfd", VISIT_DESCRIPTORS, .is_per_process = true,
				       .family = "eachfd" };

	add_argument(context->arena, &iteration, "fd", &type_int, CONTEXT_FD);
	add_argument(context->arena, &iteration, "file", pointer_to(context, "file"), CONTEXT_FILE);
	add_sites(context, &iteration, query, sites, diag);
}

static void find_mappings(struct provider_context *context, const struct probe_query *query,
			  struct found_sites *sites, struct diag *diag)
{
	struct iteration iteration = { "eachmapping", VISIT_MAPPINGS, .is_per_process = true,
				       .family = "eachmapping" };

	add_argument(context->arena, &iteration, "vma", pointer_to(context, "vm_area_struct"),
		     CONTEXT_VMA);
	add_sites(context, &iteration, query, sites, diag);
}

/* These iterators run over a single map or cgroup, which would have to be named when attaching. */
#define NEEDS_CONTAINER "bpf_map_elem bpf_sk_storage_map sockmap cgroup"

/*
 * An iterator's context has a word for each parameter of its function. The first is the kernel's
 * own metadata, and is skipped.
 */
static void add_parameters(struct provider_context *context, struct iteration *iteration,
			   const struct kernel_routine *routine)
{
	const struct kernel_signature signature = kernel_btf_signature(context->btf, routine);

	for (size_t i = 1; i < signature.parameters.count; i++) {
		const struct kernel_parameter *parameter = &signature.parameters.items[i];

		add_argument(context->arena, iteration, parameter->name, parameter->type,
			     8 * (int64_t)i);
		vec_last(&iteration->arguments).type_name = parameter->type_name;
	}
}

static void add_named(struct provider_context *context, const struct probe_query *query,
		      const char *name, struct found_sites *sites, struct diag *diag)
{
	const char *tag = arena_printf(context->arena, "bpf_iter__%s", name);
	const struct kernel_routine *routine = kernel_btf_function(
		context->btf, arena_printf(context->arena, "bpf_iter_%s", name));
	struct iteration iteration = { arena_printf(context->arena, "iter:%s", name), VISIT_OBJECTS,
				       .kernel_name = name };

	if (!routine || !kernel_btf_record(context->btf, TYPE_STRUCT, tag))
		return;
	if (is_word_in(name, NEEDS_CONTAINER) && !context->environment->is_listing) {
		diag_error(
			diag, query->function.at,
			"that iterator runs over one map or cgroup, and a script cannot name one");
		return;
	}
	for (size_t i = 0; i < COUNT_OF(iterator_names); i++)
		if (strcmp(name, iterator_names[i]) == 0)
			iteration.subject = (enum visit_subject)i;
	add_parameters(context, &iteration, routine);
	provider_add(context, sites,
		     &(struct probe_site){
			     .hook = hook_for(context, &iteration, "begin", VISIT_AT_BEGIN),
			     .function = name,
			     .arguments = iteration.arguments.items,
			     .argument_count = (uint32_t)iteration.arguments.count });
}

static void find_named(struct provider_context *context, const struct probe_query *query,
		       struct found_sites *sites, struct diag *diag)
{
	static const char prefix[] = "bpf_iter_";

	if (!provider_need_btf(context, query->at, diag))
		return;
	if (!is_glob(query->function.text)) {
		add_named(context, query, query->function.text, sites, diag);
		return;
	}
	vec_each(entry, &kernel_btf_functions(context->btf)->entries) {
		const char *name = ((const struct kernel_routine *)entry->value)->name;

		if (starts_with(name, prefix) &&
		    fnmatch(query->function.text, name + strlen(prefix), 0) == 0)
			add_named(context, query,
				  arena_strdup(context->arena, name + strlen(prefix)), sites, diag);
	}
}

const struct provider iterator_provider = { .info.name = "iterator", .find = find_named };

#define ITERATOR(name)                                                     \
	{                                                                  \
		(name), TAKES_PROCESS | TAKES_EVENT, .events = "begin|end" \
	}

const struct provider each_thread_provider = { ITERATOR("eachthread"), .find = find_threads };
const struct provider each_process_provider = { ITERATOR("eachprocess"), .find = find_processes };
const struct provider each_fd_provider = { ITERATOR("eachfd"), .find = find_descriptors };
const struct provider each_mapping_provider = { ITERATOR("eachmapping"), .find = find_mappings };
