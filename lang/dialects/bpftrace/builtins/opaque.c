/* The names and sizes of the opaque types, and the built-ins for times and cgroups. */
#include <errno.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "lang/dialects/bpftrace/builtins/values.h"
#include "lang/types/printable.h"
#include "lang/types/tuple.h"

static const struct {
	const struct type *type;
	uint32_t shown_size; /* what sizeof gives */
} opaque_types[] = {
	{ &type_inet_address, 24 }, { &type_upper_mac_address, 6 }, { &type_formatted_time, 16 },
	{ &type_cgroup_name, 16 },  { &type_user_name, 8 },
};

const struct type *bt_opaque_type(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(opaque_types); i++)
		if (strcmp(opaque_types[i].type->name, name) == 0)
			return opaque_types[i].type;
	return NULL;
}

uint64_t bt_size_of(const struct bt_checker *b, const struct type *type)
{
	for (size_t i = 0; i < COUNT_OF(opaque_types); i++)
		if (opaque_types[i].type == type)
			return opaque_types[i].shown_size;
	if (type->role == ROLE_BUFFER)
		return buffer_capacity(type) + type_uint.size;
	return type->kind == TYPE_STRING ? bt_string_size(b, type) : type_size(type);
}

/* Builds an opaque value of `type`, whose two members are `number` and `text`. */
static const struct node *make_labelled(struct bt_checker *b, const struct bt_node *call,
					const struct type *type, const struct node *number,
					const char *text)
{
	struct checker *c = b->c;
	const struct member label = type_part(type, 1);

	if (failed(number) || !text)
		return failure();
	if (strlen(text) >= label.type->length)
		return reject(c, call->at, "the text of %s() may have at most %u characters",
			      call->text, label.type->length - 1);

	struct node *sequence = start_sequence(c, call->at);
	struct node *model = make_node(c, NODE_BYTES, call->at, type);
	char *bytes = arena_alloc(b->arena, type_size(type));

	memcpy(bytes + label.bit_offset / 8, text, strlen(text) + 1);
	model->bytes = bytes;

	const struct node *value = bind_value(c, sequence, model);
	const struct node *place = bt_part(b, value, 0);

	add_child(c, sequence, make_pair(c, NODE_ASSIGN, call->at, place->type, place, number));
	return finish_sequence(c, sequence, value);
}

static bool is_monotonic(const struct bt_node *time)
{
	const struct bt_node *mode = time->kind == BT_CALL ? bt_child(time, 0) : NULL;

	return mode && strcmp(time->text, "nsecs") == 0 && mode->kind == BT_NAME &&
	       strcmp(mode->text, "monotonic") == 0;
}

static const struct node *check_strftime(struct bt_checker *b, const struct bt_node *call)
{
	const char *format = bt_text(b, bt_child(call, 0), "the format of strftime()");

	if (is_monotonic(bt_child(call, 1)))
		return reject(b->c, call->at, "strftime() cannot take a monotonic time; use nsecs");
	return make_labelled(
		b, call, &type_formatted_time,
		BT_CALL_PRELUDE(b, call, "as_wall_time", bt_number_argument(b, call, 1)), format);
}

static const struct node *check_cgroup_path(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *id = bt_number_argument(b, call, 0);

	return make_labelled(b, call, &type_cgroup_name, id,
			     bt_child(call, 1)
				     ? bt_text(b, bt_child(call, 1), bt_argument_name(b, call, 1))
				     : "*");
}

/* cgroupid(path). A cgroup's id is the inode number of its directory. */
static const struct node *check_cgroupid(struct bt_checker *b, const struct bt_node *call)
{
	const char *path = bt_text(b, bt_child(call, 0), bt_argument_name(b, call, 0));
	struct statfs system;
	struct stat status;

	if (!path)
		return failure();
	if (stat(path, &status) != 0 || statfs(path, &system) != 0)
		return reject(b->c, call->at, "cannot find the cgroup %s: %s", path,
			      strerror(errno));
	if (system.f_type != CGROUP2_SUPER_MAGIC && system.f_type != CGROUP_SUPER_MAGIC)
		return reject(b->c, call->at, "%s is not a cgroup", path);
	return make_constant(b->c, call->at, &type_ulong, (int64_t)status.st_ino);
}

/* clang-format off */
const struct bt_builtin bt_opaque_builtins[] = {
	{ "strftime",		2, 2, .check = check_strftime },
	{ "cgroup_path",	1, 2, .check = check_cgroup_path },
	{ "cgroupid",		1, 1, .check = check_cgroupid },
	{ 0 },
};
/* clang-format on */
