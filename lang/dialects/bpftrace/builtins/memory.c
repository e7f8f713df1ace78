/* The built-ins that find, read, compare and write memory. */
#include <string.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/builtins/values.h"
#include "lang/types/tuple.h"

static bool is_data(const struct type *type)
{
	return (type->kind == TYPE_INTEGER && type != &type_bool) || type->kind == TYPE_POINTER ||
	       type->kind == TYPE_ARRAY || type->kind == TYPE_STRING;
}

const struct node *bt_read_buffer(struct bt_checker *b, const struct bt_node *call,
				  struct node *sequence, const struct node *data,
				  const struct node *length, uint32_t capacity)
{
	struct checker *c = b->c;
	const struct node *address =
		bind_value(c, sequence, bt_address_of_data(b, sequence, data, capacity));
	const struct node *buffer = add_blank(c, sequence, type_buffer(b->arena, capacity));
	const struct node *count = bt_part(b, buffer, 0);

	add_child(c, sequence,
		  make_pair(c, NODE_ASSIGN, call->at, count->type, count,
			    BT_CALL_PRELUDE(b, call, "smaller_of", length,
					    bt_long(b, call->at, capacity))));
	if (capacity)
		bt_read_bytes(b, sequence, bt_part(b, buffer, 1), count, address);
	return buffer;
}

static uint32_t capacity_for(const struct node *length, uint64_t most)
{
	return (uint32_t)(length->kind == NODE_CONSTANT ? min_u64((uint64_t)length->value, most)
							: most);
}

static const struct node *check_buf(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *data = bt_check(b, bt_child(call, 0));
	/* max_strlen limits the whole buffer, including its length field. */
	const uint64_t most = max_u64(bt_string_bytes(b), type_uint.size) - type_uint.size;

	if (!is_data(data->type))
		return bt_reject_argument(b, call, 0, "a pointer, an array or a string", data);
	if (!bt_child(call, 1) && data->type->kind != TYPE_ARRAY)
		return reject(c, call->at, "buf() needs a length, unless it is given an array");

	const struct node *length = bt_child(call, 1) ? bt_number_argument(b, call, 1)
						      : bt_long(b, call->at, type_size(data->type));

	if (failed(length))
		return length;
	if (length->kind == NODE_CONSTANT && length->value < 0 && length->type->is_signed)
		return reject(c, length->at, "the length of buf() cannot be negative");

	struct node *sequence = start_sequence(c, call->at);

	return finish_sequence(
		c, sequence,
		bt_read_buffer(b, call, sequence, data, length, capacity_for(length, most)));
}

static const struct node *check_write_user(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct loc at = call->at;
	struct node *sequence = start_sequence(c, at);
	const struct node *to = bt_integer(b, bt_child(call, 0), bt_argument_name(b, call, 0));
	const struct node *data = bt_check(b, bt_child(call, 1));
	const struct node *length = bt_number_argument(b, call, 2);

	if (!is_data(data->type))
		return bt_reject_argument(b, call, 1, "a pointer, an array or a string", data);
	if (failed(to) || failed(length))
		return failure();

	const uint32_t capacity =
		(uint32_t)max_u64(capacity_for(length, max_u64(STRING_MAX, bt_string_bytes(b))), 1);
	const struct type *bytes = type_array(b->arena, &type_uchar, capacity);
	struct node *read = make_intrinsic(c, INTRINSIC_READ_BYTES, call->text, at, &type_long);
	struct node *write = make_intrinsic(c, INTRINSIC_WRITE_USER, call->text, at, &type_long);
	const struct node *zero = bt_long(b, at, 0);

	to = bind_value(c, sequence, to);

	const struct node *from = bind_value(
		c, sequence, cast(c, bt_address_of_data(b, sequence, data, capacity), &type_long));
	const struct node *copy = add_blank(c, sequence, bytes);

	length = bind_value(c, sequence, cast(c, length, &type_ulong));
	add_child(c, add_child(c, add_child(c, add_child(c, read, copy), zero), length), from);
	add_child(c, add_child(c, add_child(c, add_child(c, write, to), copy), zero), length);

	/* Write to the process only if the length fits and the whole source could be read. */
	const struct node *fits =
		make_binary(c, OP_LESS_EQUAL, at, length, bt_long(b, at, capacity));
	const struct node *is_read =
		make_binary(c, OP_LOGICAL_AND, at, fits, make_binary(c, OP_EQUAL, at, read, zero));

	return finish_sequence(
		c, sequence,
		bt_condition(b, make_binary(c, OP_LOGICAL_AND, at, is_read,
					    make_binary(c, OP_EQUAL, at, write, zero))));
}

/*
 * memcmp() compares the bytes of the values themselves, even if they are pointers. The shorter
 * value is padded with zeros.
 */
static const struct node *check_memcmp(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	struct node *sequence = start_sequence(c, call->at);
	const struct node *left = bt_value(b, bt_child(call, 0));
	const struct node *right = bt_value(b, bt_child(call, 1));
	const struct node *count = bt_number_argument(b, call, 2);

	if (failed(left) || failed(right) || failed(count))
		return failure();

	const uint64_t size = max_u64(type_size(left->type), type_size(right->type));

	if (size > largest_shared_object(b->c))
		return reject(c, call->at, "memcmp() compares values of at most %u bytes",
			      largest_shared_object(b->c));
	left = bt_address_of_copy(b, sequence, left, size);
	right = bt_address_of_copy(b, sequence, right, size);
	count = BT_CALL_PRELUDE(b, call, "smaller_of", count, bt_long(b, call->at, size));
	return finish_sequence(c, sequence,
			       BT_CALL_PRELUDE(b, call, "compare_memory", left, right, count));
}

static const char *name_argument(struct bt_checker *b, const struct bt_node *call)
{
	return bt_text(b, bt_child(call, 0), bt_argument_name(b, call, 0));
}

/* Returns NULL, or why the kernel has no such symbol. */
static const char *find_symbol(struct bt_checker *b, const char *name, uint64_t *address)
{
	bool is_function;

	return b->c->environment->kernel_symbol(b->c->environment, name, address, &is_function);
}

static const struct node *check_kaddr(struct bt_checker *b, const struct bt_node *call)
{
	const char *name = name_argument(b, call);
	uint64_t address = 0;
	const char *problem = name ? find_symbol(b, name, &address) : NULL;

	if (problem)
		return reject(b->c, call->at, "%s", problem);
	return name ? make_constant(b->c, call->at, &type_ulong, (int64_t)address) : failure();
}

static const struct node *check_percpu_kaddr(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const char *name = name_argument(b, call);
	const int64_t offset = name ? c->environment->per_cpu_offset(c->environment, name) : 0;
	uint64_t areas;

	if (!name)
		return failure();
	if (offset < 0)
		return reject(c, call->at, "the kernel shows no per-CPU variable '%s'", name);
	if (!bt_child(call, 1))
		return BT_CALL_PRELUDE(b, call, "own_per_cpu_address",
				       bt_long(b, call->at, (uint64_t)offset));

	const char *problem = find_symbol(b, "__per_cpu_offset", &areas);

	if (problem)
		return reject(c, call->at, "cannot find another CPU's '%s': %s", name, problem);
	return BT_CALL_PRELUDE(b, call, "per_cpu_address", bt_long(b, call->at, (uint64_t)offset),
			       bt_long(b, call->at, areas), bt_number_argument(b, call, 1));
}

/* uaddr() gives a pointer to an integer of the symbol's size, or else of 8 bytes. */
static const struct node *check_uaddr(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const char *name = name_argument(b, call);

	if (!name)
		return failure();
	if (!c->site)
		return make_constant(c, call->at, type_pointer(b->arena, &type_long), 0);
	if (!ask_site(c, ASK_IN_USER_CODE, 0, call->text, call->at)->value)
		return reject(c, call->at,
			      "uaddr() needs a uprobe, uretprobe or usdt probe, not %s",
			      c->site->description);

	struct syntax *global = syntax_new(b->arena, SYNTAX_NAME, call->at);

	global->text = arena_printf(b->arena, "`%s", name);

	const struct node *place = check_user_global(c, global);
	const uint64_t size = type_size(place->type);

	if (failed(place))
		return place;
	if (place->kind != NODE_FOREIGN)
		return reject(c, call->at, "'%s' is a constant, and has no address", name);
	return cast(
		c, make_unary(c, NODE_ADDRESS, call->at, &type_void_pointer, place),
		type_pointer(b->arena,
			     type_integer(size == 1 || size == 2 || size == 4 ? (unsigned)size : 8,
					  true)));
}

/*
 * uptr() and kptr() change nothing, since an address itself shows whether it is user or kernel
 * memory.
 */
static const struct node *check_side(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *value = bt_check(b, bt_child(call, 0));

	if (!is_data(value->type) || value->type->kind == TYPE_STRING)
		return bt_reject_argument(b, call, 0, "an integer or a pointer", value);
	return value->is_literal ? make_constant(b->c, value->at, value->type, value->value)
				 : value;
}

static const struct node *check_container_of(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *inner = bt_integer(b, bt_child(call, 0), bt_argument_name(b, call, 0));
	const struct type *type = bt_type_of(b, bt_child(call, 1));
	const struct bt_node *name = bt_child(call, 2);
	struct member member;

	if (name->kind != BT_NAME)
		return reject(c, name->at, "%s must be a member's name",
			      bt_argument_name(b, call, 2));
	if (type->kind == TYPE_ERROR || !bt_find_member(b, type, name, &member))
		return failure();
	return cast(c,
		    make_binary(c, OP_SUBTRACT, call->at, inner,
				bt_long(b, call->at, member.bit_offset / 8)),
		    type_pointer(b->arena, type));
}

/*
 * Tests for a kfunc, a kernel function that BPF programs may call. They are recognised by their
 * prefix.
 */
static const struct node *check_kfunc(struct bt_checker *b, const struct bt_node *call)
{
	struct environment *environment = b->c->environment;
	const char *name = name_argument(b, call);
	uint64_t address;
	bool is_function = false;

	if (!name)
		return failure();
	if (strcmp(call->text, "kfunc_allowed") == 0 && !starts_with(name, "bpf_"))
		return bt_bool(b, call->at, false);
	return bt_bool(b, call->at,
		       !environment->kernel_symbol(environment, name, &address, &is_function) &&
			       is_function);
}

/* clang-format off */
const struct bt_builtin bt_memory_builtins[] = {
	{ "buf",		1, 2, .check = check_buf },
	{ "memcmp",		3, 3, .check = check_memcmp },
	{ "write_user",		3, 3, .check = check_write_user, .is_unsafe = true, .is_action = true },
	{ "kaddr",		1, 1, .check = check_kaddr },
	{ "percpu_kaddr",	1, 2, .check = check_percpu_kaddr },
	{ "uaddr",		1, 1, .check = check_uaddr },
	{ "kptr",		1, 1, .check = check_side },
	{ "uptr",		1, 1, .check = check_side },
	{ "container_of",	3, 3, .check = check_container_of },
	{ "is_err",		1, 1, .prelude = "is_error_pointer", .result = &type_bool },
	{ "kfunc_exist",	1, 1, .check = check_kfunc },
	{ "kfunc_allowed",	1, 1, .check = check_kfunc },
	{ 0 },
};
/* clang-format on */
