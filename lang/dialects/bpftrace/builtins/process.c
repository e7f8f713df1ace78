/* The built-ins that describe the current thread and the time, or signal the thread. */
#include <signal.h>
#include <string.h>
#include <strings.h>

#include "lang/dialects/bpftrace/builtins/values.h"
#include "lang/types/printable.h"

/* A word that a built-in takes as its argument, and the prelude's function for it. */
struct mode {
	const char *word, *function;
};

/*
 * Calls the prelude function for the mode that the call names. The first of `modes` is the default,
 * and the list ends with a NULL word.
 */
static const struct node *call_mode(struct bt_checker *b, const struct bt_node *call,
				    const struct mode *modes, const struct type *result)
{
	const struct bt_node *given = bt_child(call, 0);
	const char *words = "";

	for (const struct mode *mode = modes; mode->word; mode++) {
		if (!given || (given->kind == BT_NAME && strcmp(given->text, mode->word) == 0))
			return cast(b->c, bt_call_prelude(b, call, mode->function, NULL, 0),
				    result);
		words = arena_printf(b->arena, "%s%s%s", words,
				     !*words	    ? ""
				     : mode[1].word ? ", "
						    : " or ",
				     mode->word);
	}
	return reject(b->c, given->at, "the argument of %s() must be %s", call->text, words);
}

static const struct node *check_pid(struct bt_checker *b, const struct bt_node *call)
{
	static const struct mode modes[] = { { "curr_ns", "process_id" },
					     { "init", "initial_process_id" },
					     { 0 } };

	return call_mode(b, call, modes, &type_uint);
}

static const struct node *check_tid(struct bt_checker *b, const struct bt_node *call)
{
	static const struct mode modes[] = { { "curr_ns", "thread_id" },
					     { "init", "initial_thread_id" },
					     { 0 } };

	return call_mode(b, call, modes, &type_uint);
}

static const struct node *check_nsecs(struct bt_checker *b, const struct bt_node *call)
{
	static const struct mode modes[] = { { "boot", "time_since_boot" },
					     { "monotonic", "monotonic_time" },
					     { "tai", "atomic_time" },
					     { "sw_tai", "atomic_time" },
					     { 0 } };

	return call_mode(b, call, modes, &type_ulong);
}

static const struct node *check_comm(struct bt_checker *b, const struct bt_node *call)
{
	if (call->children.count)
		return bt_sized_string(
			b,
			BT_CALL_PRELUDE(b, call, "name_of_thread", bt_number_argument(b, call, 0)),
			64);

	const struct node *name = bt_call_prelude(b, call, "thread_name", NULL, 0);

	if (!failed(name))
		name->type->string->is_task_name = true;
	return bt_sized_string(b, name, TASK_NAME_MAX + 1);
}

/* Calls `function` on the given thread, or the current one. */
static const struct node *call_on_thread(struct bt_checker *b, const struct bt_node *call,
					 const char *function)
{
	return BT_CALL_PRELUDE(b, call, function,
			       call->children.count
				       ? bt_value(b, bt_child(call, 0))
				       : bt_call_prelude(b, call, "current_thread", NULL, 0));
}

static const struct node *check_relative_id(struct bt_checker *b, const struct bt_node *call)
{
	return call_on_thread(
		b, call, strcmp(call->text, "ppid") == 0 ? "parent_thread_id" : "leader_thread_id");
}

/* pcomm and leader_comm have the size of a struct's char[16]. */
static const struct node *check_relative_name(struct bt_checker *b, const struct bt_node *call)
{
	const char *function = strcmp(call->text, "pcomm") == 0 ? "parent_name" : "leader_name";

	return bt_sized_string(b, call_on_thread(b, call, function), TASK_NAME_MAX + 2);
}

static const struct node *check_username(struct bt_checker *b, const struct bt_node *call)
{
	return bt_reinterpret(b,
			      cast(b->c, bt_call_prelude(b, call, "user_id", NULL, 0), &type_ulong),
			      &type_user_name);
}

static const struct node *check_cpid(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;

	if (!c->settings->has_command)
		diag_warning(c->diag, call->at, "cpid is 0, since no command was given with -c");
	return make_constant(c, call->at, &type_ulong, c->settings->has_command ? c->target : 0);
}

static const struct node *check_has_cpid(struct bt_checker *b, const struct bt_node *call)
{
	return make_constant(b->c, call->at, &type_bool, b->c->settings->has_command != 0);
}

static const struct node *signal_named(struct bt_checker *b, const struct node *name)
{
	const char *word = name->text + (strncasecmp(name->text, "SIG", 3) == 0 ? 3 : 0);

	for (int number = 1; number <= SIGSYS; number++)
		if (strcasecmp(word, sigabbrev_np(number)) == 0)
			return bt_long(b, name->at, (uint64_t)number);
	if (strcasecmp(word, "IO") == 0)
		return bt_long(b, name->at, SIGIO);
	return reject(b->c, name->at, "there is no signal named \"%s\"", name->text);
}

static const struct node *check_signal(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *number = bt_value(b, bt_child(call, 0));
	const char *function =
		strcmp(call->text, "signal") == 0 ? "signal_process" : "signal_own_thread";

	if (number->kind == NODE_TEXT)
		number = signal_named(b, number);
	if (number->type->kind != TYPE_INTEGER || number->type == &type_bool)
		return bt_reject_argument(b, call, 0, "an integer or a string literal", number);
	if (number->is_literal && (number->value < 1 || number->value >= NSIG))
		return reject(c, number->at, "a signal's number must be from 1 to %d", NSIG - 1);
	if (!bt_need_kernel_probe(b, call))
		return failure();

	const struct node *status = BT_CALL_PRELUDE(b, call, function, number);

	if (failed(status))
		return status;
	return make_pair(c, NODE_IF, call->at, &type_void, status,
			 bt_make_complaint(b, call->at, SEVERITY_WARNING,
					   "The kernel did not send the signal."));
}

/* clang-format off */
const struct bt_builtin bt_process_builtins[] = {
	{ "pid",		0, 1, .check = check_pid },
	{ "tid",		0, 1, .check = check_tid },
	{ "uid",		0, 0, .prelude = "user_id",		.result = &type_ulong },
	{ "gid",		0, 0, .prelude = "group_id",		.result = &type_ulong },
	{ "cpu",		0, 0, .prelude = "current_cpu",		.result = &type_ulong },
	{ "ncpus",		0, 0, .prelude = "possible_cpus",	.result = &type_ulong },
	{ "numaid",		0, 0, .prelude = "numa_node",		.result = &type_ulong },
	{ "cgroup",		0, 0, .prelude = "cgroup_id",		.result = &type_ulong },
	{ "jiffies",		0, 0, .prelude = "jiffy_count",		.result = &type_ulong },
	{ "elapsed",		0, 0, .prelude = "time_since_start",	.result = &type_ulong },
	{ "rand",		0, 0, .prelude = "random_bits",		.result = &type_ulong },
	{ "usermode",		0, 0, .prelude = "is_in_user_mode",	.result = &type_schar },
	{ "curtask",		0, 0, .prelude = "current_thread" },
	{ "ppid",		0, 1, .check = check_relative_id },
	{ "leader_tid",		0, 1, .check = check_relative_id },
	{ "nsecs",		0, 1, .check = check_nsecs },
	{ "comm",		0, 1, .check = check_comm },
	{ "pcomm",		0, 1, .check = check_relative_name },
	{ "leader_comm",	0, 1, .check = check_relative_name },
	{ "username",		0, 0, .check = check_username },
	{ "cpid",		0, 0, .check = check_cpid },
	{ "has_cpid",		0, 0, .check = check_has_cpid },
	{ "signal",		1, 1, .check = check_signal,	.is_unsafe = true, .is_action = true },
	{ "signal_thread",	1, 1, .check = check_signal,	.is_unsafe = true, .is_action = true },
	{ 0 },
};
/* clang-format on */
