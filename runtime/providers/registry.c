#include "runtime/providers/registry.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "runtime/decode/rows.h"
#include "runtime/kernel/facts.h"
#include "runtime/kernel/system.h"
#include "runtime/process/ids.h"
#include "runtime/providers/kernel/syscall_functions.h"
#include "runtime/providers/perf/sampling.h"
#include "runtime/providers/syscall/names.h"
#include "runtime/providers/user/globals.h"
#include "runtime/providers/user/program_names.h"
#include "runtime/providers/user/user.h"

/* Every provider. Each is defined in a file of its own, which needs no header. */
#define PROVIDERS(ROW)                    \
	ROW(argument_watchpoint_provider) \
	ROW(bpf_function_provider)        \
	ROW(breakpoint_provider)          \
	ROW(counter_provider)             \
	ROW(declared_provider)            \
	ROW(each_fd_provider)             \
	ROW(each_mapping_provider)        \
	ROW(each_process_provider)        \
	ROW(each_thread_provider)         \
	ROW(iterator_provider)            \
	ROW(kernel_function_provider)     \
	ROW(lifetime_provider)            \
	ROW(packet_provider)              \
	ROW(raw_tracepoint_provider)      \
	ROW(sampler_provider)             \
	ROW(source_line_provider)         \
	ROW(syscall_provider)             \
	ROW(timer_provider)               \
	ROW(trace_event_provider)         \
	ROW(tracepoint_provider)          \
	ROW(usdt_provider)                \
	ROW(user_function_provider)       \
	ROW(user_support_provider)        \
	ROW(watchpoint_provider)

#define DECLARE(name) extern const struct provider name;
#define ADDRESS(name) &(name),

PROVIDERS(DECLARE)
static const struct provider *const providers[] = { PROVIDERS(ADDRESS) };

static struct provider_context *context_of(struct environment *environment)
{
	return &((struct registry *)environment)->context;
}

static bool check_process(const struct probe_process *process, struct diag *diag)
{
	const int32_t id = process->pid;

	if (!thread_exists(id))
		diag_error(diag, process->at, "there is no process %s%d%s",
			   process->may_be_thread ? "or thread " : "", id, absent_process_hint());
	else if (!process->may_be_thread && !has_thread(id, id))
		diag_error(diag, process->at, "%d is a thread; give the id of its process", id);
	else
		return true;
	return false;
}

static struct found_sites find(struct environment *self, const struct probe_query *query,
			       struct diag *diag)
{
	struct provider_context *context = context_of(self);
	struct found_sites sites = { 0 };

	for (size_t i = 0; i < COUNT_OF(providers); i++) {
		const struct provider *provider = providers[i];

		if (strcmp(provider->info.name, query->provider) != 0)
			continue;
		/* A `finds_more` provider may be queried after the process has exited. */
		if (!query->process.pid || !context->will_attach || provider->info.finds_more ||
		    check_process(&query->process, diag))
			provider->find(context, query, &sites, diag);
	}
	return sites;
}

static bool has_module(struct environment *self, const char *name)
{
	return strcmp(name, KERNEL_MODULE) == 0 ||
	       access(arena_printf(context_of(self)->arena, "/sys/module/%s", name), F_OK) == 0;
}

static struct name_list find_programs(struct environment *self, const char *name, int32_t pid)
{
	return programs_named(context_of(self), name, pid);
}

static const char *syscall_name(struct environment *self, int row, bool is_32_bit)
{
	uint32_t number = (uint32_t)row;

	if (row >= FIRST_PRIVATE_ROW && syscall_arch.first_private_number)
		number += syscall_arch.first_private_number - FIRST_PRIVATE_ROW;

	const struct syscall *call = syscall_numbered(is_32_bit ? ABI_32 : ABI_64, number);

	(void)self;
	return call ? call->name : NULL;
}

static const struct cpu_facts *cpu_facts(struct environment *self)
{
	struct provider_context *context = context_of(self);
	const struct cpu_facts **facts =
		provider_state(context, "cpus", sizeof(const struct cpu_facts *));

	if (!*facts)
		*facts = cpu_facts_read(context->arena, self->tracer.possible_cpus);
	return *facts;
}

static bool counts_cycles(struct environment *self)
{
	(void)self;
	return cycles_can_be_sampled();
}

static const struct probe_hook *sleeping_hook(struct environment *self,
					      const struct probe_hook *hook)
{
	struct provider_context *context = context_of(self);

	if (hook->kind != HOOK_KERNEL || !hook->provider->allows_sleep)
		return NULL;

	struct probe_hook *twin = provider_state(
		context, arena_printf(context->arena, "before %p", (const void *)hook),
		sizeof(*twin));

	if (!twin->name) {
		*twin = *hook;
		twin->tracks_calls = false;
		twin->must_pass_event_on = false;
		twin->may_sleep = hook->provider->allows_sleep(context, hook);
	}
	return twin->may_sleep ? twin : NULL;
}

static bool divide_hook(struct environment *self, struct hook_division *division)
{
	return divide_among_syscall_functions(context_of(self), division);
}

static const struct type *kernel_typedef(struct environment *self, const char *name)
{
	return kernel_btf_typedef(context_of(self)->btf, name);
}

static const struct type *kernel_enumerator(struct environment *self, const char *name,
					    int64_t *value)
{
	return kernel_btf_enumerator(context_of(self)->btf, name, value);
}

static struct symbolizer *symbolizer_of(struct environment *self)
{
	return ((struct registry *)self)->symbolizer;
}

/* Some kernels' BTF has no per-CPU variables, not even the run queues. */
static int64_t per_cpu_offset(struct environment *self, const char *name)
{
	struct kernel_btf *btf = context_of(self)->btf;

	if (kernel_btf_per_cpu_offset(btf, "runqueues") < 0)
		return kernel_per_cpu_offset(symbolizer_of(self), name);
	return kernel_btf_per_cpu_offset(btf, name);
}

static const struct type *kernel_type(struct environment *self, enum type_kind kind,
				      const char *tag)
{
	return kernel_btf_tagged(context_of(self)->btf, kind, tag);
}

static const char *kernel_conflict(struct environment *self, const char *name)
{
	return kernel_btf_conflict(context_of(self)->btf, name);
}

static const char *kernel_types_problem(struct environment *self)
{
	return kernel_btf_problem(context_of(self)->btf);
}

static bool has_kernel_types(struct environment *self)
{
	return kernel_btf_is_read(context_of(self)->btf);
}

static const char *kernel_symbol(struct environment *self, const char *name, uint64_t *address,
				 bool *is_function)
{
	return kernel_symbol_address(symbolizer_of(self), name, address, is_function);
}

static const char *user_global(struct environment *self, const struct probe_site *site,
			       const char *module, const char *name, struct user_global *global)
{
	return user_global_at_site(context_of(self), site, module, name, global);
}

static const struct type *user_type(struct environment *self, const struct probe_site *site,
				    enum type_kind kind, const char *tag)
{
	return user_type_at_site(context_of(self), site, kind, tag);
}

static struct address_list kernel_code(struct environment *self)
{
	return symbolizer_kernel_code(symbolizer_of(self));
}

bool registry_open(struct registry *registry, struct arena *arena, int32_t target,
		   struct diag *diag)
{
	*registry = (struct registry){
		.environment = { .find = find,
				 .has_module = has_module,
				 .find_programs = find_programs,
				 .syscall_name = syscall_name,
				 .copy_plans = copy_plans,
				 .syscall_set = syscall_set,
				 .value_decoder = value_decoder,
				 .cpu_facts = cpu_facts,
				 .counts_cycles = counts_cycles,
				 .sleeping_hook = sleeping_hook,
				 .divide_hook = divide_hook,
				 .kernel_typedef = kernel_typedef,
				 .kernel_enumerator = kernel_enumerator,
				 .per_cpu_offset = per_cpu_offset,
				 .kernel_type = kernel_type,
				 .kernel_conflict = kernel_conflict,
				 .kernel_types_problem = kernel_types_problem,
				 .has_kernel_types = has_kernel_types,
				 .kernel_symbol = kernel_symbol,
				 .user_global = user_global,
				 .user_type = user_type,
				 .kernel_code = kernel_code },
		.context = { .arena = arena,
			     .environment = &registry->environment,
			     .btf = kernel_btf_new(arena),
			     .target = target },
		.symbolizer = symbolizer_new(),
	};
	for (size_t i = 0; i < COUNT_OF(providers); i++)
		vec_push(arena, &registry->environment.providers, providers[i]->info);
	return tracer_facts_read(&registry->environment.tracer, diag);
}

void registry_close(struct registry *registry)
{
	uft_release(&registry->context);
	kernel_btf_release(registry->context.btf);
	symbolizer_free(registry->symbolizer);
	registry->symbolizer = NULL;
	lingering_close(&registry->context.lingering);
}
