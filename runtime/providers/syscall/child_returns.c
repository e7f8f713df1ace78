#include "runtime/providers/syscall/child_returns.h"

#include "lang/base/str.h"
#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/tunable.h"
#include "runtime/providers/syscall/names.h"

/*
 * The first function that a new thread runs. Only assembly code calls it, so it is never inlined.
 */
static const char first_function[] = "schedule_tail";

/*
 * Translates the location of a value at sys_exit to where the child has that value. The context of
 * sys_exit holds the registers, then the result.
 */
static const struct location *in_child(struct arena *arena, const struct location *location)
{
	if (!location)
		return NULL;
	if (location->kind == LOCATION_CONTEXT)
		return ARENA_NEW(arena, struct location, .size = location->size,
				 .kind = location->offset ? LOCATION_CONSTANT : LOCATION_REGISTERS);

	struct location *copy = arena_copy(arena, location, sizeof(*location));

	copy->base = in_child(arena, location->base);
	copy->index = in_child(arena, location->index);
	return copy;
}

static void move_guard(struct arena *arena, struct probe_guard *guard)
{
	guard->value = in_child(arena, guard->value);
	if (!guard->next)
		return;

	struct probe_guard *next = arena_copy(arena, guard->next, sizeof(*next));

	move_guard(arena, next);
	guard->next = next;
}

static int attach(struct provider_context *context, const struct program *program, int program_fd,
		  struct link_set *links)
{
	const struct perf_event_attr event = { .type = (uint32_t)tunable_read(KPROBE_EVENT_TYPE),
					       .kprobe_func = (uintptr_t)first_function };

	(void)context, (void)program;
	return link_set_add_kprobes(links, perf_link_create(event, 0, program_fd, 0));
}

/* The child has a copy of its parent's registers. A kernel thread's are all zero. */
static const struct probe_hook *child_hook(struct provider_context *context,
					   const struct probe_hook *exit_hook)
{
	static const struct provider provider = { .program_type = BPF_PROG_TYPE_KPROBE,
						  .attach = attach,
						  .runs_newest_first = true };
	struct probe_hook *hook = provider_state(context, first_function, sizeof(*hook));

	if (hook->name)
		return hook;
	*hook = *exit_hook;
	hook->name = "a child's return from fork";
	hook->is_at_kernel_edge = false;
	hook->lacks_registers = true;
	hook->number = in_child(context->arena, exit_hook->number);
	hook->provider = &provider;
	return hook;
}

static bool creates_thread(uint64_t selector)
{
	const struct syscall *call = syscall_numbered(
		selector & SELECTOR_ALTERNATE ? ABI_32 : ABI_64, (uint32_t)selector);

	return call && is_word_in(call->name, "clone clone3 fork vfork");
}

bool add_child_returns(struct provider_context *context, const struct probe_hook *exit_hook,
		       struct found_sites *sites)
{
	struct arena *arena = context->arena;
	const size_t count = sites->count;

	for (size_t i = 0; i < count; i++) {
		const struct probe_site *parent = sites->items[i];

		if (parent->hook != exit_hook || !creates_thread(parent->first_selector))
			continue;
		if (context->will_attach && tunable_read(KPROBE_EVENT_TYPE) < 0)
			return false;

		struct probe_site *child = provider_add(context, sites, parent);
		struct probe_value *arguments = arena_copy(
			arena, parent->arguments, parent->argument_count * sizeof(*arguments));

		for (size_t j = 0; j < parent->argument_count; j++)
			arguments[j].location = in_child(arena, arguments[j].location);
		child->hook = child_hook(context, exit_hook);
		child->arguments = arguments;
		child->result.location = in_child(arena, parent->result.location);
		move_guard(arena, &child->guard);
	}
	return true;
}
