/* The built-ins that turn the number of an error, a signal or a system call into its name. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "lang/dialects/bpftrace/builtins/values.h"

enum { NAME_BYTES = 64, SYSCALL_NUMBERS = 512 };

struct names {
	uint32_t count;
	uint32_t row_bytes;					  /* enough for the longest name */
	const char *(*name_of)(struct bt_checker *b, int number); /* may return NULL */
	const char *otherwise;
};

static const char *name_in(struct bt_checker *b, const struct names *names, uint32_t number)
{
	const char *name = number < names->count ? names->name_of(b, (int)number) : NULL;

	return name ? name : names->otherwise;
}

/* `number` is a uint32. */
static const struct node *look_up(struct bt_checker *b, const struct bt_node *call,
				  const struct names *names, const struct node *number)
{
	struct checker *c = b->c;
	const struct loc at = call->at;

	if (failed(number))
		return number;
	if (number->kind == NODE_CONSTANT)
		return bt_sized_string(b,
				       make_text(c, at, name_in(b, names, (uint32_t)number->value)),
				       NAME_BYTES);

	const struct type *row = type_array(b->arena, &type_char_signed, names->row_bytes);
	struct node *table =
		make_node(c, NODE_BYTES, at, type_array(b->arena, row, names->count + 1));
	char *rows = arena_alloc(b->arena, type_size(table->type));

	for (uint32_t i = 0; i <= names->count; i++)
		snprintf(rows + (size_t)i * names->row_bytes, names->row_bytes, "%s",
			 name_in(b, names, i));
	table->bytes = rows;

	struct node *element = make_pair(
		c, NODE_INDEX, at, row, table,
		BT_CALL_PRELUDE(b, call, "smaller_of", number, bt_long(b, at, names->count)));

	element->is_trusted = true;
	return bt_sized_string(b, as_string(c, element, "this"), NAME_BYTES);
}

static const struct node *number_of(struct bt_checker *b, const struct bt_node *call)
{
	return cast(b->c, bt_integer(b, bt_child(call, 0), bt_argument_name(b, call, 0)),
		    &type_uint);
}

static const char *describe_error(struct bt_checker *b, int number)
{
	(void)b;
	return strerrordesc_np(number);
}

static const struct node *check_strerror(struct bt_checker *b, const struct bt_node *call)
{
	static const struct names errors = { EHWPOISON + 1, 56, describe_error, "Unknown error" };

	return look_up(b, call, &errors,
		       BT_CALL_PRELUDE(b, call, "magnitude_of", number_of(b, call)));
}

static const char *describe_signal(struct bt_checker *b, int number)
{
	if (sigdescr_np(number))
		return sigdescr_np(number);
	return number >= SIGRTMIN ? arena_printf(b->arena, "Real-time signal %d", number - SIGRTMIN)
				  : arena_printf(b->arena, "Unknown signal %d", number);
}

static const struct node *check_signal_name(struct bt_checker *b, const struct bt_node *call)
{
	static const struct names signals = { NSIG, 32, describe_signal, "N/A" };

	return look_up(b, call, &signals, number_of(b, call));
}

static const char *name_syscall(struct bt_checker *b, int number)
{
	return b->c->environment->syscall_name(b->c->environment, number, false);
}

static const struct node *check_syscall_name(struct bt_checker *b, const struct bt_node *call)
{
	static const struct names calls = { SYSCALL_NUMBERS, 32, name_syscall, "Unknown syscall" };

	return look_up(b, call, &calls, number_of(b, call));
}

/* clang-format off */
const struct bt_builtin bt_name_builtins[] = {
	{ "strerror",		1, 1, .check = check_strerror },
	{ "signal_name",	1, 1, .check = check_signal_name },
	{ "syscall_name",	1, 1, .check = check_syscall_name },
	{ 0 },
};
/* clang-format on */
