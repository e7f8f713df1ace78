/* Finds what a script does that decides how its probes are attached. */
#include <fnmatch.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/checker.h"
#include "lang/dialects/bpftrace/probes/request.h"

#define ABOUT_THE_TASK                                                                        \
	"pid tid uid gid comm username cgroup curtask ppid pcomm leader_tid leader_comm cpu " \
	"numaid usermode kstack ustack dw_ustack reg ctx signal signal_thread"

struct uses {
	bool reads_task, reads_registers, calls_unwatch, overrides, has_old_delete;
	uint32_t argument_count;
};

static void find_uses(const struct bt_node *node, struct uses *uses)
{
	if (!node)
		return;
	vec_each(child, &node->children)
		find_uses(*child, uses);
	if (node->kind != BT_NAME && node->kind != BT_CALL)
		return;
	uses->reads_task |= is_word_in(node->text, ABOUT_THE_TASK);
	uses->reads_registers |=
		is_word_in(node->text, "reg ctx override") || starts_with(node->text, "sarg");
	uses->has_old_delete |= strcmp(node->text, "delete") == 0 && node->children.count == 1 &&
				bt_child(node, 0)->kind == BT_INDEX;
	uses->overrides |= node->kind == BT_CALL && strcmp(node->text, "override") == 0;
	uses->calls_unwatch |= strcmp(node->text, "unwatch") == 0;
	if (fnmatch("arg[0-9]", node->text, 0) == 0)
		uses->argument_count = (uint32_t)max_u64(
			uses->argument_count, (uint64_t)(node->text[strlen("arg")] - '0') + 1);
}

static struct uses uses_of(const struct bt_block *block)
{
	struct uses uses = { 0 };

	find_uses(block->predicate, &uses);
	find_uses(block->body, &uses);
	return uses;
}

static bool has_kind(const struct bt_block *block, const char *kinds)
{
	vec_each(description, block->descriptions) {
		const char *name = description->fields.items[0].text;
		const struct bt_probe_kind *kind = bt_probe_kind_named(name);

		if (kind ? is_word_in(kind->name, kinds) : is_glob(name))
			return true;
	}
	return false;
}

/* Adds each NAME of args.NAME. Returns false if `args` is used in any other way. */
static bool find_read_names(struct arena *arena, const struct bt_node *node,
			    struct name_list *names)
{
	if (!node)
		return true;
	if (node->kind == BT_MEMBER && bt_is_args(bt_child(node, 0))) {
		vec_push(arena, names, node->text);
		return true;
	}
	vec_each(child, &node->children)
		if (!find_read_names(arena, *child, names))
			return false;
	return !bt_is_args(node);
}

static const struct name_list *read_names_of(struct matcher *matcher,
					     const struct bt_program *program)
{
	static const struct name_list unknown;
	const struct name_list *known = dict_get_number(&matcher->read_names, (uintptr_t)program);

	if (!known) {
		struct name_list *names = ARENA_ARRAY(matcher->arena, struct name_list, 1);

		known = names;
		vec_each(block, &program->blocks)
			if (!find_read_names(matcher->arena, (*block)->predicate, names) ||
			    !find_read_names(matcher->arena, (*block)->body, names))
				known = &unknown;
		dict_put_number(matcher->arena, &matcher->read_names, (uintptr_t)program,
				(void *)known);
	}
	return known == &unknown || matcher->environment->is_listing ? NULL : known;
}

/*
 * Blocks on the same event must share a hook in order to run in sequence. So most needs are
 * collected from the whole script, not just from this block.
 */
struct bt_needs bt_needs_of(struct matcher *matcher, const struct syntax *clause)
{
	const struct bt_block *own = clause->own;
	struct bt_needs needs = { .read_names = read_names_of(matcher, own->program) };

	if (!has_kind(own, "interval kprobe kretprobe watchpoint asyncwatchpoint"))
		return needs;
	needs.argument_count = uses_of(own).argument_count;
	needs.overrides = uses_of(own).overrides;
	vec_each(block, &own->program->blocks) {
		const struct uses uses = uses_of(*block);

		needs.interval_reads_task |= uses.reads_task && has_kind(*block, "interval");
		needs.reads_registers |=
			uses.reads_registers && has_kind(*block, "kprobe kretprobe");
		needs.calls_unwatch |= uses.calls_unwatch;
	}
	return needs;
}

bool bt_has_old_spelling(const struct bt_program *program)
{
	vec_each(block, &program->blocks)
		if (uses_of(*block).has_old_delete)
			return true;
	return false;
}

bool bt_watches_argument(const struct probe_field *place)
{
	return fnmatch("?*+arg[0-9]", place->text, 0) == 0;
}

bool bt_has_argument_watchpoint(const struct bt_program *program)
{
	vec_each(block, &program->blocks)
		vec_each(description, (*block)->descriptions)
			if (description->fields.count > 1 &&
			    bt_watches_argument(&description->fields.items[1]))
				return true;
	return false;
}
