/* The functions and tracepoints that the kernel or a module describes, and their parameters. */
#include <string.h>

#include "lang/base/str.h"
#include "runtime/kernel/btf_private.h"

/*
 * If the type has this BTF_KIND and its name starts with `prefix`, the rest of the name; else NULL.
 */
static const char *name_after(const struct kernel_btf *btf, uint32_t id, uint16_t kind,
			      const char *prefix)
{
	const struct btf_type *type = btf_file_type(btf->parsed, id);

	if (btf_kind(type) != kind)
		return NULL;

	const char *name = btf_file_name(btf->parsed, type->name_off);

	/* This runs for each of the kernel's types, and few pass the first characters. */
	while (*prefix && *name == *prefix)
		name++, prefix++;
	return *prefix ? NULL : name;
}

static void add_routine(struct kernel_btf *btf, struct dict *routines,
			struct kernel_routine routine)
{
	struct kernel_routine *namesake = dict_get(routines, routine.name);

	if (namesake) {
		namesake->is_ambiguous = true;
		return;
	}
	routine.name = arena_strdup(btf->arena, routine.name);
	dict_put(btf->arena, routines, routine.name,
		 arena_copy(btf->arena, &routine, sizeof(routine)));
}

const struct dict *kernel_btf_functions(struct kernel_btf *btf)
{
	if (btf->functions.entries.count || !kernel_btf_parsed(btf))
		return &btf->functions;
	for (uint32_t id = kernel_btf_first_id(btf); id < btf_file_end(btf->parsed); id++) {
		const char *name = name_after(btf, id, BTF_KIND_FUNC, "");

		if (name)
			add_routine(btf, &btf->functions,
				    (struct kernel_routine){ name, id, .names_id = id });
	}
	return &btf->functions;
}

const struct kernel_routine *kernel_btf_function(struct kernel_btf *btf, const char *name)
{
	struct dict found = { 0 };

	if (btf->functions.entries.count || !kernel_btf_parsed(btf))
		return dict_get(&btf->functions, name);
	for (uint32_t id = kernel_btf_first_id(btf) - 1;
	     (id = btf_file_next(btf->parsed, id, BTF_KIND_FUNC));) {
		const char *own =
			btf_file_name(btf->parsed, btf_file_type(btf->parsed, id)->name_off);

		if (*own == *name && strcmp(own, name) == 0)
			add_routine(btf, &found,
				    (struct kernel_routine){ name, id, .names_id = id });
	}
	return dict_get(&found, name);
}

static const struct btf_type *target_of(const struct kernel_btf *btf, const struct btf_type *type)
{
	return btf_file_type(btf->parsed, type->type);
}

static const struct btf_type *prototype_of(const struct kernel_btf *btf, uint32_t id)
{
	const struct btf_type *type = btf_file_type(btf->parsed, id);

	while (!btf_is_func_proto(type) && type->type)
		type = target_of(btf, type);
	return type;
}

/*
 * A tracepoint's own type does not name its parameters, but the helper functions generated with it
 * do. Which of those the BTF has depends on the kernel and on the tools that built it.
 */
static void find_names(struct kernel_btf *btf, uint32_t id)
{
	static const char *const prefixes[] = { "__probestub_", "__traceiter_", "__bpf_trace_" };

	for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
		const char *name = name_after(btf, id, BTF_KIND_FUNC, prefixes[i]);
		struct kernel_routine *tracepoint = name ? dict_get(&btf->tracepoints, name) : NULL;

		if (!tracepoint || tracepoint->names_id)
			continue;

		const struct btf_type *named = prototype_of(btf, id);

		if (btf_vlen(named) == btf_vlen(prototype_of(btf, tracepoint->id)) &&
		    btf_params(named)[0].name_off)
			tracepoint->names_id = id;
	}
}

const struct dict *kernel_btf_tracepoints(struct kernel_btf *btf)
{
	if (btf->tracepoints.entries.count || !kernel_btf_parsed(btf))
		return &btf->tracepoints;
	for (uint32_t id = kernel_btf_first_id(btf) - 1;
	     (id = btf_file_next(btf->parsed, id, BTF_KIND_TYPEDEF));) {
		const char *name = name_after(btf, id, BTF_KIND_TYPEDEF, "btf_trace_");

		if (name && btf_is_func_proto(prototype_of(btf, id)))
			add_routine(btf, &btf->tracepoints,
				    (struct kernel_routine){ name, id, .is_tracepoint = true });
	}
	for (uint32_t id = kernel_btf_first_id(btf) - 1;
	     (id = btf_file_next(btf->parsed, id, BTF_KIND_FUNC));)
		find_names(btf, id);
	return &btf->tracepoints;
}

struct kernel_signature kernel_btf_signature(struct kernel_btf *btf,
					     const struct kernel_routine *routine)
{
	struct kernel_signature signature = { .result = &type_void };

	if (!kernel_btf_parsed(btf))
		return signature;
	btf->is_probed = true;

	const struct btf_type *prototype =
		prototype_of(btf, routine->names_id ? routine->names_id : routine->id);

	/*
	 * A tracepoint's first parameter is its handler's private data, which scripts do not see.
	 */
	for (uint32_t i = routine->is_tracepoint ? 1 : 0; i < btf_vlen(prototype); i++) {
		const struct btf_param *parameter = &btf_params(prototype)[i];

		if (parameter->type == 0)
			signature.is_variadic = true;
		else
			vec_push(btf->arena, &signature.parameters,
				 { kernel_btf_string(btf, parameter->name_off),
				   kernel_btf_type(btf, parameter->type),
				   kernel_btf_spelling(btf, parameter->type) });
	}
	signature.result = kernel_btf_type(btf, prototype->type);
	signature.result_name = kernel_btf_spelling(btf, prototype->type);
	return signature;
}
