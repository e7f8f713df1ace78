/* The built-ins that describe the probe: its name, arguments, result and registers. */
#include <ctype.h>
#include <linux/bpf.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/base/units.h"
#include "lang/dialects/bpftrace/bpftrace.h"
#include "lang/dialects/bpftrace/checker.h"

#define SAMPLES "interval profile software hardware watchpoint asyncwatchpoint"
#define WITH_REGISTERS "kprobe kretprobe uprobe uretprobe usdt " SAMPLES

enum { STACK_ARGUMENTS_MAX = 100, USDT_ARGUMENTS_MAX = 12 };

/* The buffer size for the name of a probe in a file that is mapped later. */
enum { LATER_NAME_BYTES = 512 };

/* The probe's kind, such as "kprobe"; or "" if the block matches nothing. */
static const char *kind_of(struct bt_checker *b, struct loc at)
{
	const struct node *provider = ask_site(b->c, ASK_PROVIDER, 0, "probe", at);

	return failed(provider) ? "" : provider->text;
}

static bool is_kind(struct bt_checker *b, struct loc at, const char *kinds)
{
	return is_word_in(kind_of(b, at), kinds);
}

/* Reports an error and returns false unless the probe is of one of these kinds. */
static bool require_kind(struct bt_checker *b, const char *name, struct loc at, const char *kinds)
{
	const char *kind = kind_of(b, at);

	return !*kind || is_word_in(kind, kinds) ||
	       !reject(b->c, at, "The %s builtin can not be used with '%s' probes", name, kind);
}

/*
 * Like require_kind(), for a value from the probe's context, which bpftrace cannot read inside a
 * `for` loop.
 */
static bool require_context(struct bt_checker *b, const char *name, struct loc at,
			    const char *kinds)
{
	if (b->for_loops)
		return !reject(
			b->c, at,
			"'%s' builtin is not allowed in a for-loop; copy it to a variable first",
			name);
	return require_kind(b, name, at, kinds);
}

/*
 * Stands for a value that the probe lacks. It is zero, wrapped in a conversion so that it is not
 * folded as a constant.
 */
static const struct node *no_value(struct bt_checker *b, struct loc at, const struct type *type)
{
	return make_unary(b->c, NODE_CONVERT, at, type, make_constant(b->c, at, type, 0));
}

static const struct node *ask_word(struct bt_checker *b, enum question_kind kind, uint32_t index,
				   const char *name, struct loc at)
{
	const struct node *word = b->c->site ? ask_site(b->c, kind, index, name, at) : NULL;

	return !word || word->kind == NODE_CONSTANT ? no_value(b, at, &type_ulong)
						    : cast(b->c, word, &type_ulong);
}

/* Names */

/* The size of a string that holds the name of any of the block's probes. */
static uint32_t size_of_names(const struct checker *c)
{
	uint64_t size = 1;

	vec_each(site, c->sites)
		size = max_u64(size, (*site)->is_placeholder ? LATER_NAME_BYTES
							     : strlen((*site)->name) + 1);
	return (uint32_t)min_u64(size, STRING_MAX);
}

/*
 * `probe` is a string literal, unless the block has so many probes that they must share its code.
 */
static const struct node *check_probe(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *name = ask_site(b->c, ASK_NAME, 0, "probe", call->at);

	if (name->kind == NODE_TEXT)
		return make_text(b->c, call->at, name->text);
	return bt_sized_string(b, name, size_of_names(b->c));
}

static const struct node *check_probe_type(struct bt_checker *b, const struct bt_node *call)
{
	return make_text(b->c, call->at,
			 is_kind(b, call->at, "begin end self") ? "special" : kind_of(b, call->at));
}

static const struct node *check_elf_is_exe(struct bt_checker *b, const struct bt_node *call)
{
	return bt_bool(
		b, call->at,
		b->c->site && ask_site(b->c, ASK_IN_FIXED_PROGRAM, 0, call->text, call->at)->value);
}

static const struct node *check_elf_inode(struct bt_checker *b, const struct bt_node *call)
{
	return bt_size_literal(
		b, call->at,
		b->c->site ? (uint64_t)ask_site(b->c, ASK_INODE, 0, call->text, call->at)->value
			   : 0);
}

/* Registers */

static const struct machine_description *machine_of(const struct bt_checker *b)
{
	return &b->c->environment->tracer.machine;
}

/* A register's index in struct pt_regs, or -1. */
static int register_in(const struct named_register *names, const char *name)
{
	for (const struct named_register *it = names; it->name; it++)
		if (strcmp(it->name, name) == 0)
			return it->index;
	return -1;
}

static const struct node *read_register(struct bt_checker *b, const char *name, struct loc at)
{
	const int index = register_in(machine_of(b)->kernel_names, name);

	if (index < 0)
		return reject(b->c, at, "'%s' is not a valid register on this architecture", name);
	/* A uretprobe may fire just before the return, but must show the state after it. */
	if (is_kind(b, at, "uretprobe") && is_word_in(name, "sp ip pc"))
		return cast(b->c,
			    call_prelude(b->c, "user_register", at,
					 make_constant(b->c, at, &type_long, index), NULL),
			    &type_ulong);
	return ask_word(b, ASK_CONTEXT_WORD, (uint32_t)index, "reg", at);
}

static const struct node *check_reg(struct bt_checker *b, const struct bt_node *call)
{
	const char *name = bt_text(b, bt_child(call, 0), "a register's name");

	if (!name || !require_kind(b, "reg", call->at, WITH_REGISTERS))
		return failure();
	return read_register(b, name, call->at);
}

/* `func` is a symbol, so any address inside the probed function will do. */
static const struct node *check_func(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct loc at = call->at;
	const bool is_user = is_kind(b, at, "uprobe uretprobe");

	if (!require_kind(b, "func", at, "kprobe kretprobe uprobe uretprobe fentry fexit") ||
	    !c->site)
		return failure();
	if (is_kind(b, at, "uretprobe"))
		return bt_make_symbol(b, at, call_prelude(c, "returning_function", at, NULL, NULL),
				      true);
	if (is_user || ask_site(c, ASK_POINT, 0, "func", at)->value == POINT_EVENT)
		return bt_make_symbol(b, at, read_register(b, "pc", at), is_user);
	return bt_make_symbol(b, at, ask_site(c, ASK_KERNEL_FUNCTION, 0, "func", at), false);
}

static const struct type *kernel_struct(struct bt_checker *b, const char *tag)
{
	struct environment *environment = b->c->environment;
	const struct type *type = environment->kernel_type(environment, TYPE_STRUCT, tag);

	return type ? type : &type_void;
}

/*
 * The type of `ctx` in a sampling probe. The verifier rewrites direct loads from that context, so
 * the documented struct does not exist in memory. The real one starts with a pointer to the
 * registers, and a read through a pointer can reach only those.
 */
static const struct node *sample_context(struct bt_checker *b, const struct node *address)
{
	const struct type *registers = kernel_struct(b, "pt_regs");
	struct record *record =
		ARENA_NEW(b->arena, struct record, .size = (uint32_t)type_size(registers),
			  .alignment = 8, .is_complete = true);

	vec_push(b->arena, &record->members, { .name = "regs", .type = registers });
	return make_foreign(
		b->c, address->at,
		type_pointer(b->arena, ARENA_NEW(b->arena, struct type, TYPE_STRUCT,
						 .name = "bpf_perf_event_data", .record = record)),
		address);
}

static const struct node *check_ctx(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct loc at = call->at;

	if (is_kind(b, at, "tracepoint"))
		return reject(c, at, "Use args instead of ctx in tracepoint");
	if (!require_context(b, "ctx", at, WITH_REGISTERS " iter") || !c->site)
		return failure();

	const struct node *address = ask_site(c, ASK_CONTEXT, 0, "ctx", at);
	const char *tag = is_kind(b, at, "iter")
				  ? arena_printf(b->arena, "bpf_iter__%s", c->site->function)
				  : "pt_regs";

	if (is_kind(b, at, SAMPLES))
		return sample_context(b, address);
	return cast(c, address, type_pointer(b->arena, kernel_struct(b, tag)));
}

const struct node *bt_check_context_member(struct bt_checker *b, const struct bt_node *member)
{
	const struct bt_node *base = bt_child(member, 0);
	struct member found;

	if (base->kind == BT_CAST)
		base = bt_child(base, 1);
	if (base->kind != BT_NAME || strcmp(base->text, "ctx") != 0 ||
	    !is_word_in(member->text, "sample_period addr") || !is_kind(b, member->at, SAMPLES))
		return NULL;
	if (b->c->site && b->c->site->trap_registers)
		return reject(b->c, member->at, "a watchpoint has no ctx->%s on this processor",
			      member->text);
	if (!bt_find_member(b, kernel_struct(b, "bpf_perf_event_data"), member, &found))
		return failure();
	return ask_word(b, ASK_CONTEXT_WORD, (uint32_t)(found.bit_offset / 64), "ctx", member->at);
}

/* Arguments and results */

static bool require_args(struct bt_checker *b, struct loc at)
{
	return require_context(b, "args", at, "tracepoint rawtracepoint fentry fexit uprobe") &&
	       b->c->site;
}

const struct node *bt_check_argument(struct bt_checker *b, const struct bt_node *member)
{
	struct checker *c = b->c;

	if (!require_args(b, member->at))
		return failure();
	if (starts_with(member->text, "common_") && is_kind(b, member->at, "tracepoint"))
		return reject(c, member->at,
			      "a tracepoint's common fields, such as '%s', cannot be read",
			      member->text);
	if (strcmp(member->text, "retval") == 0 && is_kind(b, member->at, "fexit") &&
	    !site_has_value(c, "retval"))
		return ask_site(c, ASK_RESULT, 0, "retval", member->at);
	return ask_site(c, ASK_NAMED_ARGUMENT, 0, member->text, member->at);
}

/* All the arguments, as a record. */
static const struct node *check_args(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	struct node_list values = { 0 };
	struct name_list names = { 0 };

	if (!require_args(b, call->at))
		return failure();

	const struct node *count = ask_site(c, ASK_ARGUMENT_COUNT, 0, "args", call->at);

	for (int64_t i = 0; !failed(count) && i < count->value; i++) {
		const char *name = c->site->arguments[i].name;

		if (!name)
			continue;
		vec_push(b->arena, &names, name);
		vec_push(b->arena, &values,
			 bt_as_value(b, ask_site(c, ASK_NAMED_ARGUMENT, 0, name, call->at)));
	}
	if (!names.count)
		return reject(c, call->at, "%s has no arguments with known names",
			      c->site->description);
	return make_tuple(c, call->at, &values, &names);
}

/*
 * argN in a kernel probe. fentry gives an argument in its declared size, so it is zero-extended, as
 * it would be in a register.
 */
static const struct node *kernel_argument(struct bt_checker *b, uint32_t index,
					  const struct bt_node *name)
{
	struct checker *c = b->c;

	if (ask_site(c, ASK_POINT, 0, name->text, name->at)->value == POINT_EVENT)
		return ask_word(b, ASK_CALL_REGISTER, index, name->text, name->at);

	const struct node *value = ask_site(c, ASK_ARGUMENT, index, name->text, name->at);

	return failed(value) ? value
			     : cast(c, cast(c, value, type_integer(value->type->size, false)),
				    &type_ulong);
}

/* argN in a USDT probe. It is 0 if the probe has fewer arguments. */
static const struct node *usdt_argument(struct bt_checker *b, uint32_t index,
					const struct bt_node *name)
{
	struct checker *c = b->c;

	if (!ask_site(c, ASK_HAS_VALUE, index, name->text, name->at)->value)
		return no_value(b, name->at, &type_long);

	const struct node *value = ask_site(c, ASK_ARGUMENT, index, name->text, name->at);

	return value->kind == NODE_CONSTANT || failed(value) ? value : cast(c, value, &type_long);
}

static const struct node *check_register_argument(struct bt_checker *b, const struct bt_node *name,
						  uint32_t index)
{
	const struct loc at = name->at;
	const uint32_t registers = machine_of(b)->argument_registers;

	if (!require_context(b, name->text, at, "kprobe uprobe usdt rawtracepoint"))
		return failure();
	if (is_kind(b, at, "usdt"))
		return usdt_argument(b, index, name);
	if (is_kind(b, at, "rawtracepoint"))
		return ask_word(b, ASK_ARGUMENT_WORD, index, name->text, at);
	if (index >= registers && b->c->site)
		return reject(b->c, at, "only arg0 to arg%u are in registers; %s is sarg%u",
			      registers - 1, name->text, index - registers);
	if (is_kind(b, at, "kprobe"))
		return kernel_argument(b, index, name);
	return ask_word(b, ASK_CALL_REGISTER, index, name->text, at);
}

static const struct node *check_stack_argument(struct bt_checker *b, const struct bt_node *name,
					       uint32_t index)
{
	struct checker *c = b->c;
	const struct loc at = name->at;

	if (!require_context(b, name->text, at, "kprobe uprobe"))
		return failure();
	return make_foreign(c, at, &type_ulong,
			    make_binary(c, OP_ADD, at, read_register(b, "sp", at),
					make_constant(c, at, &type_ulong,
						      machine_of(b)->stack_arguments_offset +
							      8 * (int64_t)index)));
}

const struct node *bt_check_numbered_argument(struct bt_checker *b, const struct bt_node *name)
{
	const bool is_on_stack = name->text[0] == 's';
	const char *rest = name->text + is_on_stack;
	uint64_t index = 0;

	if (!starts_with(rest, "arg") ||
	    (strcmp(rest, "arg0") != 0 &&
	     !parse_positive(rest + strlen("arg"),
			     is_on_stack ? STACK_ARGUMENTS_MAX : USDT_ARGUMENTS_MAX, &index)))
		return NULL;
	return is_on_stack ? check_stack_argument(b, name, (uint32_t)index)
			   : check_register_argument(b, name, (uint32_t)index);
}

static const struct node *check_retval(struct bt_checker *b, const struct bt_node *call)
{
	const struct loc at = call->at;

	if (is_kind(b, at, "tracepoint"))
		return reject(
			b->c, at,
			"The retval builtin can not be used with 'tracepoint' probes; try args.ret");
	if (!require_context(b, "retval", at, "kretprobe uretprobe fexit"))
		return failure();
	if (is_kind(b, at, "uretprobe"))
		return ask_word(b, ASK_CONTEXT_WORD,
				(uint32_t)register_in(machine_of(b)->convention, "REGISTER_RESULT"),
				"retval", at);
	if (is_kind(b, at, "fexit"))
		return ask_site(b->c, ASK_RESULT, 0, "retval", at);
	return ask_word(b, ASK_RESULT, 0, "retval", at);
}

static const struct node *check_unwatch(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *address = bt_integer(b, bt_child(call, 0), "an address");
	const char *function =
		bt_has_argument_watchpoint(b->program) ? "stop_watching_argument" : "stop_watching";

	return failed(address) ? address
			       : call_prelude(b->c, function, call->at,
					      cast(b->c, address, &type_ulong), NULL);
}

static const struct node *check_override(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *result = bt_integer(b, bt_child(call, 0), "the result of override()");
	struct node *node = make_intrinsic(c, INTRINSIC_HELPER, call->text, call->at, &type_long);
	uint64_t address;
	bool is_function;

	if (!require_context(b, call->text, call->at, "kprobe") || failed(result))
		return failure();
	if (c->environment->kernel_symbol(c->environment, "bpf_override_return", &address,
					  &is_function))
		return reject(c, call->at,
			      "override() needs a kernel built with CONFIG_BPF_KPROBE_OVERRIDE");
	add_child(c, node, make_constant(c, call->at, &type_long, BPF_FUNC_override_return));
	return add_child(c, add_child(c, node, NULL), result);
}

const struct bt_builtin bt_probe_builtins[] = {
	{ "__builtin_elf_ino", .check = check_elf_inode },
	{ "__builtin_elf_is_exe", .check = check_elf_is_exe },
	{ "args", .check = check_args },
	{ "ctx", .check = check_ctx },
	{ "func", .check = check_func },
	{ "override", 1, 1, .check = check_override, .is_unsafe = true, .is_action = true },
	{ "probe", .check = check_probe },
	{ "probetype", .check = check_probe_type },
	{ "reg", 1, 1, .check = check_reg },
	{ "retval", .check = check_retval },
	{ "unwatch", 1, 1, .check = check_unwatch, .is_action = true },
	{ 0 },
};
