/* The built-ins for network addresses, byte order and sockets. */
#include <arpa/inet.h>
#include <string.h>

#include "lang/dialects/bpftrace/builtins/values.h"
#include "lang/types/opaque.h"
#include "lang/types/printable.h"

enum { IP4_BYTES = 4, IP6_BYTES = 16, SAVED_BYTES_MAX = 2048 };

static const struct node *check_ntop(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const size_t last = call->children.count - 1;
	const struct node *family = last ? bt_number_argument(b, call, 0) : NULL;
	const struct node *bytes = bt_check(b, bt_child(call, last));
	const enum type_kind kind = bytes->type->kind;

	if (kind == TYPE_INTEGER && bytes->type != &type_bool)
		bytes = cast(c, cast(c, bytes, type_integer(bytes->type->size, false)), &type_uint);
	else if ((kind != TYPE_ARRAY && kind != TYPE_STRING) ||
		 (type_size(bytes->type) != IP4_BYTES && type_size(bytes->type) != IP6_BYTES))
		return bt_reject_argument(b, call, last, "an integer or an array of 4 or 16 bytes",
					  bytes);
	if (!family)
		family = bt_long(b, call->at,
				 type_size(bytes->type) == IP6_BYTES ? AF_INET6 : AF_INET);
	if (failed(family))
		return family;

	struct node *sequence = start_sequence(c, call->at);
	const struct node *address = add_blank(c, sequence, &type_inet_address);

	add_child(c, sequence,
		  make_pair(c, NODE_ASSIGN, call->at, &type_int, bt_part(b, address, 0), family));
	bt_store_bytes(b, sequence, bt_part(b, address, 1), bytes);
	return finish_sequence(c, sequence, address);
}

static const struct node *check_pton(struct bt_checker *b, const struct bt_node *call)
{
	const char *text = bt_text(b, bt_child(call, 0), bt_argument_name(b, call, 0));

	if (!text)
		return failure();

	const bool is_ip6 = strchr(text, ':') != NULL;
	uint8_t *bytes = arena_alloc(b->arena, IP6_BYTES);
	struct node *node =
		make_node(b->c, NODE_BYTES, call->at,
			  type_array(b->arena, &type_uchar, is_ip6 ? IP6_BYTES : IP4_BYTES));

	if (inet_pton(is_ip6 ? AF_INET6 : AF_INET, text, bytes) != 1)
		return reject(b->c, call->at, "\"%s\" is not an IPv4 or IPv6 address", text);
	node->bytes = bytes;
	return node;
}

static const struct node *check_macaddr(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *data = bt_check(b, bt_child(call, 0));
	const struct type *type = data->type;
	const uint64_t size = sizeof(struct mac_address);
	const bool has_bytes = (type->kind == TYPE_ARRAY || type->kind == TYPE_STRING) &&
			       data->kind != NODE_TEXT &&
			       (type_size(type) >= size || !type_size(type));

	if (!has_bytes && type->kind != TYPE_POINTER &&
	    (type->kind != TYPE_INTEGER || type == &type_bool))
		return bt_reject_argument(b, call, 0, "a pointer or an array of at least 6 bytes",
					  data);

	struct node *sequence = start_sequence(c, call->at);
	const struct node *from = bt_address_of_data(b, sequence, data, size);
	const struct node *address = add_blank(c, sequence, &type_upper_mac_address);

	bt_read_bytes(b, sequence, bt_part(b, address, 0), bt_long(b, call->at, size), from);
	return finish_sequence(c, sequence, address);
}

static const struct node *check_bswap(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *value = bt_value(b, bt_child(call, 0));
	const struct type *type = value->type;

	if (type->kind != TYPE_INTEGER || type == &type_bool)
		return bt_reject_argument(b, call, 0, "an integer", value);
	return cast(
		b->c,
		BT_CALL_PRELUDE(b, call, "swap_low_bytes", value, bt_long(b, call->at, type->size)),
		type_integer(type->size, false));
}

static bool points_at(const struct type *type, const char *tag)
{
	return type->kind == TYPE_POINTER && type->target->kind == TYPE_STRUCT &&
	       type->target->name && strcmp(type->target->name, tag) == 0;
}

static const struct node *check_socket_cookie(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *socket = bt_value(b, bt_child(call, 0));

	if (!points_at(socket->type, "sock"))
		return bt_reject_argument(b, call, 0, "struct sock *", socket);
	if (!bt_need_kernel_probe(b, call))
		return failure();

	/*
	 * The kernel assigns a socket's cookie only when one is first requested. This merely reads
	 * the field, so it may still be 0.
	 */
	struct node *sequence = start_sequence(c, call->at);
	const struct node *cookie =
		bind_value(c, sequence, BT_CALL_PRELUDE(b, call, "cookie_of_socket", socket));

	add_child(c, sequence,
		  make_pair(c, NODE_IF, call->at, &type_void,
			    make_binary(c, OP_EQUAL, call->at, cookie, bt_long(b, call->at, 0)),
			    bt_make_complaint(b, call->at, SEVERITY_WARNING,
					      "This socket has no cookie yet; the result is 0.")));
	return finish_sequence(c, sequence, cookie);
}

/* skboutput(file, packet, length, offset) saves what lies between `offset` and `length`. */
static const struct node *check_skboutput(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const char *file = bt_text(b, bt_child(call, 0), bt_argument_name(b, call, 0));
	const struct node *packet = bt_integer(b, bt_child(call, 1), bt_argument_name(b, call, 1));
	const struct node *length = bt_number_argument(b, call, 2);
	const struct node *offset = bt_number_argument(b, call, 3);

	if (!file || failed(packet) || failed(length) || failed(offset) ||
	    !bt_need_kernel_probe(b, call))
		return failure();

	struct node *sequence = start_sequence(c, call->at);
	struct node *action = make_action(c, ACTION_SAVE_PACKET, call->text, call->at);

	packet = bind_value(c, sequence, packet);
	length = bind_value(c, sequence, length);
	offset = bind_value(c, sequence, offset);

	const struct node *data = BT_CALL_PRELUDE(b, call, "packet_data_at", packet, offset);
	const struct node *kept =
		BT_CALL_PRELUDE(b, call, "linear_bytes_after", packet, length, offset);

	if (failed(data) || failed(kept))
		return failure();
	add_child(c, action, make_text(c, call->at, file));
	add_child(c, action, bt_call_prelude(b, call, "wall_time", NULL, 0));
	add_child(c, action, BT_CALL_PRELUDE(b, call, "bytes_after", length, offset));
	add_child(c, action, bt_read_buffer(b, call, sequence, data, kept, SAVED_BYTES_MAX));
	add_child(c, sequence, action);
	return finish_sequence(c, sequence, make_constant(c, call->at, &type_uint, 0));
}

/* clang-format off */
const struct bt_builtin bt_network_builtins[] = {
	{ "ntop",		1, 2, .check = check_ntop },
	{ "pton",		1, 1, .check = check_pton },
	{ "macaddr",		1, 1, .check = check_macaddr },
	{ "bswap",		1, 1, .check = check_bswap },
	{ "socket_cookie",	1, 1, .check = check_socket_cookie },
	{ "skboutput",		4, 4, .check = check_skboutput, .is_action = true },
	{ 0 },
};
/* clang-format on */
