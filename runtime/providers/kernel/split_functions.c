#include "runtime/providers/kernel/split_functions.h"

#include <string.h>

#include "runtime/arch/frame.h"
#include "runtime/providers/kernel/hooks.h"
#include "runtime/providers/kernel/offsets.h"

struct copies {
	VEC_FIELDS(const struct traceable *);
};

struct copy_index {
	bool is_built;
	struct dict by_original; /* struct copies */
};

static void build_index(struct arena *arena, const struct dict *functions, struct copy_index *index)
{
	index->is_built = true;
	vec_each(entry, &functions->entries) {
		const struct traceable *copy = entry->value;
		const char *suffix = strchr(copy->name, '.');

		if (!suffix || copy->is_ambiguous || strstr(suffix, ".cold"))
			continue;

		const char *name = arena_strndup(arena, copy->name, (size_t)(suffix - copy->name));
		struct copies *copies = dict_get(&index->by_original, name);

		if (!copies) {
			copies = ARENA_ARRAY(arena, struct copies, 1);
			dict_put(arena, &index->by_original, name, copies);
		}
		vec_push(arena, copies, copy);
	}
}

static const struct location *constant(struct arena *arena, uint64_t value)
{
	return ARENA_NEW(arena, struct location, LOCATION_CONSTANT, 8, .offset = (int64_t)value);
}

static const struct location *return_address(struct arena *arena)
{
	if (FRAME_LINK_REGISTER >= 0)
		return location_in_context(arena, FRAME_LINK_REGISTER, 8);
	return ARENA_NEW(arena, struct location, LOCATION_KERNEL, 8,
			 .base = location_in_context(arena, FRAME_STACK_POINTER, 8));
}

static void add_site(struct provider_context *context, const struct probe_site *original,
		     const struct traceable *copy, struct found_sites *sites)
{
	struct arena *arena = context->arena;
	const struct kernel_extent whole = kernel_function_extent(context, original->function);
	const struct kernel_extent part = kernel_function_extent(context, copy->name);
	/* The arguments of bypass_notes() in the prelude. */
	const struct probe_value arguments[] = {
		{ .location = return_address(arena) },
		{ .location = constant(arena, part.start) },
		{ .location = constant(arena, whole.start) },
		{ .location = constant(arena, whole.size) },
	};
	struct probe_site site = { .module = original->module,
				   .function = copy->name,
				   .point = POINT_ENTRY,
				   .family = "bypass",
				   .family_text = "",
				   .arguments = arena_copy(arena, arguments, sizeof(arguments)),
				   .argument_count = COUNT_OF(arguments) };

	if (!whole.size || !part.size)
		return;
	kprobe_place(context, &site);
	site.function = original->function;
	site.point = original->point;
	provider_add(context, sites, &site);
}

void add_bypass_sites(struct provider_context *context, const struct dict *functions,
		      const struct probe_site *original, struct found_sites *sites)
{
	struct copy_index *index = provider_state(context, "kernel copies", sizeof(*index));

	if (!index->is_built)
		build_index(context->arena, functions, index);

	const struct copies *copies = dict_get(&index->by_original, original->function);

	if (!copies || kprobe_support(context) == KPROBES_NONE)
		return;
	vec_each(copy, copies)
		if (strcmp((*copy)->module, original->module) == 0)
			add_site(context, original, *copy, sites);
}
