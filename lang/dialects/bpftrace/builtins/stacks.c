/* Stacks and symbols, whose addresses get their names when they are printed. */
#include <string.h>

#include "lang/abi/stack.h"
#include "lang/dialects/bpftrace/checker.h"

enum { USUAL_FRAMES = 127, FRAMES_MAX = 1024 };

/*
 * A mode reaches the runtime only as these flags, which vtrace's other output formats understand
 * too.
 */
static const struct {
	const char *name;
	int64_t flags;
} modes[] = {
	[STACK_MODE_PLAIN] = { "bpftrace", STACK_OFFSETS },
	[STACK_MODE_PERF] = { "perf", STACK_ADDRESSES | STACK_OFFSETS | STACK_IMAGES },
	[STACK_MODE_RAW] = { "raw", STACK_ADDRESSES },
	[STACK_MODE_BUILD_ID] = { "build_id", STACK_ADDRESSES | STACK_IMAGES },
};

/*
 * Gives the value a new type with the same layout, which is compatible only with types of the same
 * `name`.
 */
static const struct node *renamed(struct bt_checker *b, const struct node *value, const char *name)
{
	if (failed(value))
		return value;

	struct type *type = arena_copy(b->arena, value->type, sizeof(*type));

	type->name = name;
	type->record = arena_copy(b->arena, type->record, sizeof(*type->record));
	return bt_reinterpret(b, value, type);
}

static bool find_mode(const struct bt_node *word, uint64_t *mode)
{
	for (size_t i = 0; word && word->kind == BT_NAME && i < COUNT_OF(modes); i++) {
		if (strcmp(modes[i].name, word->text) == 0) {
			*mode = i;
			return true;
		}
	}
	return false;
}

/*
 * The stack flags for a mode. A flame graph or a profile has one entry for each function, so its
 * frames get no offsets.
 */
static int64_t flags_of(const struct checker *c, uint64_t mode)
{
	const char *format = c->environment->tracer.output_format;
	const bool is_printed =
		!format || strcmp(format, "text") == 0 || strcmp(format, "json") == 0;

	return is_printed || mode != STACK_MODE_PLAIN ? modes[mode].flags : 0;
}

static const struct node *check_stack(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const bool is_user = strcmp(call->text, "kstack") != 0;
	uint64_t mode = c->settings->stack_mode;
	const bool has_mode = find_mode(bt_child(call, 0), &mode);
	const struct bt_node *given = bt_child(call, has_mode);
	int64_t limit = 0;

	if (!has_mode && call->children.count == 2)
		return reject(
			c, call->at,
			"Expected stack mode as first argument: bpftrace, raw, perf or build_id");
	if (mode == STACK_MODE_BUILD_ID && !is_user && has_mode)
		return reject(c, call->at, "'build_id' stack mode can only be used for ustack");
	if (given && !bt_constant(b, given, "a stack's limit", 0, FRAMES_MAX, &limit))
		return failure();

	const int64_t depth = given ? limit : -1;
	const int64_t flags = flags_of(c, mode) | (is_user ? STACK_USER : STACK_KERNEL);

	return renamed(b,
		       call_prelude(c, "counted_stack", call->at,
				    make_constant(c, call->at, &type_long, depth),
				    make_constant(c, call->at, &type_long, flags)),
		       arena_printf(b->arena, "%cstack_%s_%d", is_user ? 'u' : 'k',
				    modes[mode].name, given ? (int)limit : USUAL_FRAMES));
}

const struct node *bt_stack_length(struct bt_checker *b, const struct node *stack)
{
	return call_prelude(b->c, "frame_count", stack->at, bt_reinterpret(b, stack, &type_stack),
			    NULL);
}

const struct node *bt_make_symbol(struct bt_checker *b, struct loc at, const struct node *address,
				  bool is_user)
{
	struct checker *c = b->c;

	if (failed(address))
		return address;
	return renamed(b,
		       call_prelude(c, "function_or_address", at, cast(c, address, &type_ulong),
				    make_constant(c, at, &type_int, is_user)),
		       is_user ? "usym_t" : "ksym_t");
}

static const struct node *check_symbol(struct bt_checker *b, const struct bt_node *call)
{
	return bt_make_symbol(b, call->at, bt_integer(b, bt_child(call, 0), "an address"),
			      strcmp(call->text, "usym") == 0);
}

const struct bt_builtin bt_stack_builtins[] = {
	{ "dw_ustack", 0, 2, .check = check_stack }, { "kstack", 0, 2, .check = check_stack },
	{ "ksym", 1, 1, .check = check_symbol },     { "ustack", 0, 2, .check = check_stack },
	{ "usym", 1, 1, .check = check_symbol },     { 0 },
};
