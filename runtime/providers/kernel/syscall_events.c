#include "runtime/providers/kernel/syscall_events.h"

#include <string.h>

#include "lang/base/str.h"
#include "runtime/providers/kernel/event_format.h"
#include "runtime/providers/syscall/names.h"

#define ENTRY_PREFIX "sys_enter_"
#define EXIT_PREFIX "sys_exit_"

/* The hook that all sys_enter_* events, or all sys_exit_* events, share. */
struct side {
	bool is_described;
	const struct probe_site *model; /* a site of the syscall provider, or NULL */
	struct probe_hook hook;
};

/* The system calls whose trace events bear the name of a kernel function instead. */
static const struct {
	const char *function, *call;
} renamed[] = {
	{ "newfstat", "fstat" },	 { "newlstat", "lstat" },
	{ "newstat", "stat" },		 { "newuname", "uname" },
	{ "sendfile64", "sendfile" },	 { "umount", "umount2" },
	{ "fadvise64_64", "fadvise64" }, { "arm64_personality", "personality" },
};

static const struct syscall *call_of(const char *function)
{
	for (size_t i = 0; i < COUNT_OF(renamed); i++)
		if (strcmp(renamed[i].function, function) == 0)
			return syscall_named(renamed[i].call);
	return syscall_named(function);
}

/* Copies the hook from the site of an unused system call, whose arguments are raw registers. */
static const struct side *side_of(struct provider_context *context, bool is_exit,
				  bool ignores_tracer)
{
	struct side *sides =
		provider_state(context, is_exit ? EXIT_PREFIX : ENTRY_PREFIX, 2 * sizeof(*sides));
	struct side *side = &sides[ignores_tracer];

	if (side->is_described)
		return side;
	side->is_described = true;

	struct diag ignored = { .arena = context->arena };
	const struct probe_query query = { .provider = "syscall",
					   .function.text = "syscall_99999",
					   .wants_entry = !is_exit,
					   .wants_exit = is_exit,
					   .width = WIDTH_64 };
	const struct found_sites sites =
		context->environment->find(context->environment, &query, &ignored);

	if (!sites.count)
		return side;
	side->model = sites.items[0];

	const struct probe_hook *shared = side->model->hook;

	side->hook = (struct probe_hook){ .kind = HOOK_KERNEL,
					  .never_bursts = true,
					  .never_nests = true,
					  .name = shared->name,
					  .must_pass_event_on = shared->must_pass_event_on,
					  .ignores_tracer = ignores_tracer,
					  .precedes_page_faults = shared->precedes_page_faults,
					  .is_divisible = shared->is_divisible,
					  .number = shared->number,
					  .alternate = shared->alternate,
					  .alternate_mask = shared->alternate_mask,
					  .provider = shared->provider };
	return side;
}

/* Recent kernels add a field `__NAME_val` for what the argument NAME points at. */
static const struct location *pointer_behind(struct arena *arena, const struct probe_value *fields,
					     size_t index)
{
	static const struct location none = { .kind = LOCATION_CONSTANT, .size = 8 };

	for (size_t i = 1; i < index; i++)
		if (strcmp(arena_printf(arena, "__%s_val", fields[i].name), fields[index].name) ==
		    0)
			return fields[i].location;
	return &none;
}

/* Gives each named field the location of the same field in `words`. */
static void move_named(struct arena *arena, const struct probe_value *words,
		       struct probe_site *site)
{
	struct value_list values = { 0 };

	for (uint32_t i = 0; i < site->named_count; i++) {
		struct probe_value value = site->named_values[i];

		if (i < site->argument_count) {
			value.location = words[i].location;
			value.type = value.is_indirect ? words[i].type : value.type;
			value.is_indirect = false;
		}
		/*
		 * Leave out the length fields: they describe data copied into a record, and here
		 * there is no record.
		 */
		if (i < site->argument_count || starts_with(value.name, "common_"))
			vec_push(arena, &values, value);
	}
	site->named_values = values.items;
	site->named_count = (uint32_t)values.count;
}

void syscall_event_reroute(struct provider_context *context, const char *event,
			   struct probe_site *site)
{
	const bool is_exit = strncmp(event, EXIT_PREFIX, strlen(EXIT_PREFIX)) == 0;

	if (!is_exit && strncmp(event, ENTRY_PREFIX, strlen(ENTRY_PREFIX)) != 0)
		return;

	const struct syscall *call = call_of(event + strlen(is_exit ? EXIT_PREFIX : ENTRY_PREFIX));
	const struct side *side = side_of(context, is_exit, site->hook->ignores_tracer);

	if (!call || call->number[ABI_64] == SYSCALL_NO_NUMBER || !side->model ||
	    !site->argument_count)
		return;

	struct probe_value *fields =
		arena_copy(context->arena, site->arguments, site->argument_count * sizeof(*fields));

	/* The first field is the system call's number. */
	fields[0].location = side->hook.number;
	for (size_t i = 1; i < site->argument_count; i++) {
		if (is_exit)
			fields[i].location = side->model->result.location;
		else if (fields[i].location->kind == LOCATION_KERNEL && i <= SYSCALL_ARGUMENTS)
			fields[i].location = side->model->arguments[i - 1].location;
		else
			fields[i].location = pointer_behind(context->arena, fields, i);
	}
	site->hook = &side->hook;
	site->first_selector = site->last_selector = (uint64_t)call->number[ABI_64];
	site->arguments = fields;
	move_named(context->arena, fields, site);
}

bool raw_syscall_event_is_needless(const struct event_name *name,
				   const struct name_list *read_names)
{
	const char *lacking = strcmp(name->name, "sys_exit") == 0 ? "id" : "args";

	if (!read_names || strcmp(name->group, "raw_syscalls") != 0)
		return false;
	vec_each(read, read_names)
		if (strcmp(*read, lacking) == 0)
			return false;
	return true;
}

void raw_syscall_event_reroute(struct provider_context *context, struct probe_site *site)
{
	const bool is_exit = strcmp(site->name, "sys_exit") == 0;
	const struct side *side = side_of(context, is_exit, site->hook->ignores_tracer);

	if (!side->model)
		return;

	struct probe_hook *hook = arena_copy(context->arena, &side->hook, sizeof(*hook));
	struct probe_value *fields =
		arena_copy(context->arena, site->named_values, site->named_count * sizeof(*fields));
	struct location *value =
		arena_copy(context->arena, is_exit ? side->model->result.location : hook->number,
			   sizeof(*value));

	value->is_signed = true;
	for (uint32_t i = 0; i < site->named_count; i++)
		if (strcmp(fields[i].name, is_exit ? "ret" : "id") == 0)
			fields[i].location = value;
	/* The site is for every call, so nothing need tell them apart. */
	hook->number = hook->alternate = NULL;
	site->hook = hook;
	site->named_values = fields;
}
