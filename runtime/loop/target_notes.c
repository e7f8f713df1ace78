#include "runtime/loop/target_notes.h"

#include <string.h>
#include <unistd.h>

#include "lang/tree.h"
#include "runtime/base/message.h"
#include "runtime/process/host.h"
#include "runtime/process/ids.h"
#include "runtime/symbols/process/members.h"

/* The unwind rules of any further processes are loaded when a stack first needs them. */
enum { EXPECTED_PROCESSES_MAX = 64 };

/* Whether the condition is in_target(), or a chain of && that starts with it. */
static bool starts_with_in_target(const struct node *condition)
{
	while (condition && condition->kind == NODE_LOGICAL && condition->op == OP_LOGICAL_AND)
		condition = node_child(condition, 0);
	/* A call that names a thread has a statement for that argument, before the body. */
	return condition && condition->kind == NODE_CALL &&
	       strcmp(condition->text, "is_in_target") == 0 && condition->children.count == 1 &&
	       node_child(condition, 0)->is_trusted;
}

bool sees_only_target(const struct image *image, const struct script *script)
{
	const struct provider_context *context = image->providers;

	if (!context->target || context->settings->selection ||
	    context->settings->follows_descendants)
		return false;
	vec_each(clause, &script->clauses)
		vec_each(own, &clause->sites)
			if (!clause->is_added && !own->site->pid &&
			    own->site->hook->kind == HOOK_KERNEL &&
			    !starts_with_in_target(clause->predicate))
				return false;
	return true;
}

void expect_stacks_of_group(struct output *output)
{
	if (!output->settings->selection)
		return;

	struct arena scratch = { 0 };
	const struct pid_list members = group_members(output->settings->selection, &scratch);

	for (size_t i = 0; i < members.count && i < EXPECTED_PROCESSES_MAX; i++) {
		symbolizer_follow(output->symbolizer, members.items[i]);
		stacks_expect(output->stacks, members.items[i], NULL);
	}
	arena_free(&scratch);
}

void note_empty_group(const struct settings *settings)
{
	struct arena scratch = { 0 };

	if (settings->selection && !group_members(settings->selection, &scratch).count)
		report_notice("there are no %s yet", settings->selection->description);
	arena_free(&scratch);
}

static bool has_iterators(const struct image *image)
{
	vec_each(program, &image->object->programs)
		if (program->hook->visits)
			return true;
	return false;
}

void note_pid_namespace(const struct image *image, const struct script *script)
{
	const struct provider_context *context = image->providers;
	const struct selection *group = context->settings->selection;
	const bool is_confined = group ? group->pids.count > 0 : context->target != 0;

	if (ids_are_foreign() && has_iterators(image))
		report_warning("the kernel's iterators, such as eachthread, skip the processes "
			       "outside this container, so their state at the start and the end "
			       "is missing; " SHARE_PIDS);
	if (!ids_are_foreign() && script->tracer.pid_namespace && !is_confined &&
	    image_has_kernel_hooks(image))
		report_warning("processes outside this pid namespace have id 0 and no symbols; to "
			       "trace the host's, add --host" SEE_DOCTOR);
}

static bool is_target(const struct provider_context *context, int32_t pid)
{
	const struct selection *group = context->settings->selection;

	return group ? group_has(group, pid) : pid == context->target;
}

static bool has_children(const struct provider_context *context)
{
	struct arena scratch = { 0 };
	const struct pid_list pids = proc_list(&scratch);
	bool has = false;

	vec_each(pid, &pids)
		has = has || (*pid != own_ids().pid && is_target(context, proc_parent(*pid)) &&
			      !is_target(context, *pid));
	arena_free(&scratch);
	return has;
}

void suggest_following(const struct image *image, const struct script *script)
{
	const struct provider_context *context = image->providers;
	const struct selection *group = context->settings->selection;
	const uint64_t activity = image->control->activity;
	struct arena scratch = { 0 };
	const char *target =
		group ? group->description : arena_printf(&scratch, "process %d", context->target);

	if (activity == ACTIVITY_IN_CHILD)
		report_notice("%s gave no events, but %s children did; add --follow to trace them",
			      target, group ? "their" : "its");
	else if (!activity && script->asks_in_user_code && has_children(context))
		report_notice("%s gave no events, and %s children have no probes; add --follow to "
			      "trace them",
			      target, group ? "their" : "its");
	arena_free(&scratch);
}
