/* For a timeline, makes the script's clauses record when and in which thread they run. */
#include "lang/abi/moment.h"
#include "lang/check/checker.h"

static bool is_printing(const struct node *node, const void *unused)
{
	(void)unused;
	return node->intrinsic == INTRINSIC_ACTION && !node->tables.count;
}

/* Whether the probe is one of the trace events sys_enter_NAME and sys_exit_NAME. */
static bool is_syscall_event(struct checker *c)
{
	return site_has_value(c, "__syscall_nr");
}

static enum probe_point point_of_call(struct checker *c, struct loc at)
{
	/*
	 * A declared event is not shown as a call, even if its underlying probe is an entry or
	 * exit.
	 */
	if (c->site->family)
		return POINT_EVENT;
	if (is_syscall_event(c))
		return site_has_value(c, "ret") ? POINT_EXIT : POINT_ENTRY;
	return (enum probe_point)ask_site(c, ASK_POINT, 0, "time", at)->value;
}

static const struct node *record(struct checker *c, const char *function, enum moment_kind kind,
				 struct loc at)
{
	const struct node *extra = make_constant(c, at, &type_long, 0);

	if (c->clause->is_in_go)
		extra = call_prelude(c, "firing_goroutine", at, NULL, NULL);
	else if (is_syscall_event(c) && site_has_value(c, "ret"))
		extra = ask_site(c, ASK_NAMED_ARGUMENT, 0, "ret", at);
	return call_prelude(c, function, at, make_constant(c, at, &type_long, kind), extra);
}

/*
 * Records entries and exits whose predicate is false. Without those records, the runtime could pair
 * an entry with the exit of a different call.
 */
static void record_skipped_firings(struct checker *c, enum probe_point point, struct loc at)
{
	const struct node *predicate = c->clause->predicate;
	const enum moment_kind kind =
		point == POINT_ENTRY ? MOMENT_SKIPPED_ENTRY : MOMENT_SKIPPED_EXIT;

	if (predicate && predicate->kind != NODE_CONSTANT)
		c->clause->predicate = make_binary(c, OP_LOGICAL_OR, at, predicate,
						   record(c, "record_skipped", kind, at));
}

void add_moment(struct checker *c, struct node *body, const struct node *statements)
{
	const struct loc at = body->at;

	if (!(c->environment->tracer.output_needs & NEEDS_MOMENTS) || !c->site ||
	    c->frame->module->is_prelude || !ask_site(c, ASK_IN_KERNEL_HOOK, 0, "time", at)->value)
		return;

	const enum probe_point point = point_of_call(c, at);
	const enum moment_kind kind = point == POINT_ENTRY	    ? MOMENT_ENTRY
				      : point == POINT_EXIT	    ? MOMENT_EXIT
				      : !statements->children.count ? MOMENT_EVENT
								    : MOMENT_OUTPUT;

	if (kind == MOMENT_OUTPUT && !node_any(statements, is_printing, NULL))
		return;

	struct node *block = make_node(c, NODE_BLOCK, at, &type_void);

	block->action = ACTION_MOMENT;
	add_child(c, body, add_child(c, block, record(c, "record_moment", kind, at)));
	/*
	 * Start to record the thread's waits, unless the clause only prints conditionally: such a
	 * clause may run in every thread of the machine.
	 */
	if (kind != MOMENT_OUTPUT || c->always_records)
		add_child(c, block, call_prelude(c, "record_waits", at, NULL, NULL));
	if (point != POINT_EVENT)
		record_skipped_firings(c, point, at);
}
