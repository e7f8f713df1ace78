/*
 * Probes on the entry or exit of functions in loaded BPF programs that have BTF. A query's `module`
 * is a glob for the program's id. The sites have a result, but no arguments.
 */
#include <bpf/bpf.h>
#include <bpf/btf.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "runtime/providers/kernel/hooks.h"

enum { FUNCTIONS_MAX = 256 }; /* the kernel's limit for one program */

struct loaded_program {
	uint32_t id;
	struct btf *btf; /* NULL if it has none, or is gone */
	struct bpf_func_info functions[FUNCTIONS_MAX];
	uint32_t function_count;
};

static void read_program(struct loaded_program *program)
{
	struct bpf_prog_info info = { .func_info = (uintptr_t)program->functions,
				      .func_info_rec_size = sizeof(*program->functions),
				      .nr_func_info = FUNCTIONS_MAX };
	uint32_t size = sizeof(info);
	const int fd = bpf_prog_get_fd_by_id(program->id);

	if (fd < 0)
		return;
	if (bpf_obj_get_info_by_fd(fd, &info, &size) == 0 && info.btf_id &&
	    info.nr_func_info <= FUNCTIONS_MAX) {
		program->btf = btf__load_from_kernel_by_id(info.btf_id);
		program->function_count = info.nr_func_info;
	}
	close(fd);
}

/*
 * The kernel may refuse to probe a function, as it does in fentry programs. The site then has no
 * hook.
 */
static const struct probe_site *site_for(struct provider_context *context,
					 const struct trampoline *trampoline, const char *function,
					 uint32_t parameters)
{
	static const struct location words = { .kind = LOCATION_CONTEXT_ADDRESS, .size = 8 };
	struct arena *arena = context->arena;
	const char *name =
		arena_printf(arena, "bpf:%" PRIu32 ":%s:%s", trampoline->program_id, function,
			     trampoline->point == POINT_EXIT ? "exit" : "entry");
	struct probe_site *site = provider_state(
		context, arena_printf(arena, "%s %" PRIu32, name, trampoline->btf_id),
		sizeof(*site));

	if (site->hook || trampoline_try(context, trampoline) != 0)
		return site;
	*site = (struct probe_site){ .hook = trampoline_hook(context, trampoline, name),
				     .module = arena_printf(arena, "%" PRIu32,
							    trampoline->program_id),
				     .function = arena_strdup(arena, function),
				     .point = trampoline->point };
	if (site->point == POINT_EXIT)
		site->result =
			(struct probe_value){ ARENA_NEW(arena, struct location, LOCATION_KERNEL, 8,
							.offset = 8 * (int64_t)parameters,
							.base = &words),
					      .type = &type_int };
	return site;
}

static void add_functions(struct provider_context *context, const struct probe_query *query,
			  const struct loaded_program *program, struct found_sites *sites)
{
	for (uint32_t i = 0; i < program->function_count; i++) {
		const struct trampoline trampoline = { .program_id = program->id,
						       .btf_id = program->functions[i].type_id,
						       .point = query->wants_exit ? POINT_EXIT
										  : POINT_ENTRY };
		const struct btf_type *type = btf__type_by_id(program->btf, trampoline.btf_id);
		const char *name = btf__name_by_offset(program->btf, type->name_off);
		const uint32_t parameters = btf_vlen(btf__type_by_id(program->btf, type->type));

		/* If the BTF omits the parameters, the kernel's probe would overwrite them. */
		if (!parameters || fnmatch(query->function.text, name, 0) != 0)
			continue;

		const struct probe_site *site = site_for(context, &trampoline, name, parameters);

		if (site->hook)
			provider_add(context, sites, site);
	}
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	for (uint32_t id = 0; bpf_prog_get_next_id(id, &id) == 0;) {
		struct loaded_program program = { .id = id };

		if (fnmatch(query->module.text, arena_printf(context->arena, "%" PRIu32, id), 0) !=
		    0)
			continue;
		read_program(&program);
		if (program.btf)
			add_functions(context, query, &program, sites);
		btf__free(program.btf);
	}
	if (!sites->count)
		diag_error(
			diag, query->at,
			"no loaded BPF program has such a function that the kernel lets be traced");
}

const struct provider bpf_function_provider = { .info.name = "bpf_function", .find = find };
