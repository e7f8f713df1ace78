/*
 * The built-ins that read, compare and search strings. When max_strlen truncates a string, the BPF
 * program appends a trailer, such as "..". So a string's type has more room than sizeof shows.
 */
#include <inttypes.h>
#include <string.h>

#include "lang/base/bits.h"
#include "lang/dialects/bpftrace/builtins/values.h"

static const char *trailer_of(const struct bt_checker *b)
{
	const char *trailer = b->c->settings->cut_trailer;

	return arena_strndup(b->arena, trailer, strnlen(trailer, CUT_TRAILER_MAX));
}

uint32_t bt_string_bytes(const struct bt_checker *b)
{
	return (uint32_t)max_u64(b->c->settings->string_bytes, 1);
}

/* The real size, with room for the trailer, of a string whose sizeof is max_strlen. */
static uint32_t whole_size(const struct bt_checker *b)
{
	return bt_string_bytes(b) + (uint32_t)strlen(trailer_of(b)) + 1;
}

uint64_t bt_string_size(const struct bt_checker *b, const struct type *type)
{
	return type_size(type) == whole_size(b) ? b->c->settings->string_bytes : type_size(type);
}

/* str(value, bytes), of a string or an address. `bytes` may be NULL. */
static const struct node *read_string(struct bt_checker *b, const struct bt_node *call,
				      const struct node *value, const struct node *bytes)
{
	const struct loc at = call->at;
	const uint32_t most = bt_string_bytes(b);
	const bool is_short = bytes && bytes->is_literal && (uint64_t)bytes->value < most;
	const uint32_t size = is_short ? (uint32_t)bytes->value + 1 : whole_size(b);
	const bool is_string = value->type->kind == TYPE_STRING;

	return BT_CALL_PRELUDE(b, call, is_string ? "sized_text_of" : "sized_text_at",
			       is_string ? value : cast(b->c, value, &type_long),
			       bytes ? bytes : bt_long(b, at, UINT64_MAX), bt_long(b, at, size - 1),
			       bt_long(b, at, most), make_text(b->c, at, trailer_of(b)));
}

/* The text that str() takes from a literal, a parameter, or either plus an offset; or NULL. */
static const char *literal_text(struct bt_checker *b, const struct bt_node *syntax)
{
	if (syntax->kind == BT_PARAMETER)
		return syntax->text ? syntax->text : "";
	if (syntax->kind == BT_STRING)
		return syntax->text;
	if (syntax->kind != BT_BINARY || syntax->op != OP_ADD)
		return NULL;
	for (size_t side = 0; side < 2; side++) {
		const char *text = literal_text(b, bt_child(syntax, side));
		const struct node *offset = text ? bt_value(b, bt_child(syntax, !side)) : NULL;

		if (offset && offset->is_literal && offset->type->kind == TYPE_INTEGER)
			return text + min_u64((uint64_t)offset->value, strlen(text));
	}
	return NULL;
}

static const struct node *check_str(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const char *text = literal_text(b, bt_child(call, 0));
	const struct node *value =
		text ? make_text(c, call->at, text) : bt_value(b, bt_child(call, 0));
	const struct node *bytes = bt_child(call, 1) ? bt_value(b, bt_child(call, 1)) : NULL;
	const enum type_kind kind = value->type->kind;

	if ((kind != TYPE_STRING && kind != TYPE_INTEGER && kind != TYPE_POINTER) ||
	    value->type == &type_bool)
		return bt_reject_argument(b, call, 0, "a pointer, an integer or a string", value);
	if (bytes && (bytes->type->kind != TYPE_INTEGER || bytes->type == &type_bool))
		return bt_reject_argument(b, call, 1, "an integer", bytes);
	if (bytes && bytes->is_literal && bytes->value < 0 && bytes->type->is_signed)
		return reject(c, bytes->at, "the length of str() cannot be negative");
	if (!bt_is_literal(value) || (bytes && !bytes->is_literal))
		return read_string(b, call, value, bytes);

	/* str() of a literal is computed now. Its length argument then does not count the NUL. */
	text = kind == TYPE_STRING
		       ? value->text
		       : arena_printf(b->arena, value->type->is_signed ? "%" PRId64 : "%" PRIu64,
				      value->value);
	return make_text(c, call->at,
			 arena_strndup(b->arena, text,
				       strnlen(text, bytes ? (size_t)bytes->value : SIZE_MAX)));
}

/* A string, or the one that a pointer points at. */
static const struct node *string_argument(struct bt_checker *b, const struct bt_node *call,
					  size_t index)
{
	const struct node *value = bt_value(b, bt_child(call, index));
	const struct type *type = value->type;

	if (type->kind == TYPE_POINTER)
		return read_string(b, call, value, NULL);
	if (type->kind == TYPE_ARRAY && type->target->kind == TYPE_INTEGER &&
	    type->target->size == 1 && type->target->is_signed)
		return as_string(
			b->c,
			bt_reinterpret(b, value,
				       type_array(b->arena, &type_char_signed, type->length)),
			"this");
	return type->kind == TYPE_STRING ? value
					 : bt_reject_argument(b, call, index, "a string", value);
}

/* The string's length, without the trailer that marks truncation. */
static const struct node *length_of(struct bt_checker *b, const struct bt_node *call,
				    const struct node *string)
{
	const uint64_t most = failed(string) || type_size(string->type) == whole_size(b)
				      ? bt_string_bytes(b)
				      : type_size(string->type);

	return BT_CALL_PRELUDE(b, call, "length_up_to", string, bt_long(b, call->at, most));
}

static const struct node *check_strlen(struct bt_checker *b, const struct bt_node *call)
{
	return length_of(b, call, string_argument(b, call, 0));
}

static const struct node *check_strcap(struct bt_checker *b, const struct bt_node *call)
{
	const struct type *type = bt_type_of(b, bt_child(call, 0));
	const struct node *string = string_argument(b, call, 0);

	if (failed(string) || type->kind == TYPE_POINTER)
		return length_of(b, call, string);
	return bt_size_literal(b, call->at, bt_size_of(b, type));
}

static const struct node *call_on_strings(struct bt_checker *b, const struct bt_node *call,
					  const char *function)
{
	const struct node *first = string_argument(b, call, 0);
	const struct node *second = string_argument(b, call, 1);

	return BT_CALL_PRELUDE(b, call, function, first, second);
}

static const struct node *check_concat(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *joined = call_on_strings(b, call, "join_strings");

	if (failed(joined))
		return joined;
	return read_string(b, call, joined,
			   make_constant(b->c, call->at, &type_long, bt_string_bytes(b)));
}

static const struct node *check_strcontains(struct bt_checker *b, const struct bt_node *call)
{
	return cast(b->c, call_on_strings(b, call, "string_contains"), &type_bool);
}

static const struct node *check_strstr(struct bt_checker *b, const struct bt_node *call)
{
	return call_on_strings(b, call, "offset_in_string");
}

static const struct node *check_strncmp(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *first = string_argument(b, call, 0);
	const struct node *second = string_argument(b, call, 1);
	int64_t count;

	if (!bt_constant(b, bt_child(call, 2), "the length of strncmp()", 0, INT64_MAX, &count))
		return failure();
	return cast(b->c,
		    BT_CALL_PRELUDE(b, call, count <= 8 ? "short_strings_differ" : "strings_differ",
				    first, second, bt_long(b, call->at, (uint64_t)count)),
		    &type_ulong);
}

/* The text of a struct path, or of a pointer to one. */
static const struct node *check_path(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *path = bt_value(b, bt_child(call, 0));
	const struct type *type =
		path->type->kind == TYPE_POINTER ? path->type->target : path->type;
	int64_t bytes = bt_string_bytes(b);

	if (type->kind != TYPE_STRUCT || !type->name || strcmp(type->name, "path") != 0)
		return bt_reject_argument(b, call, 0, "a struct path or a pointer to one", path);
	if (!bt_need_kernel_probe(b, call) ||
	    (bt_child(call, 1) &&
	     !bt_constant(b, bt_child(call, 1), "the size of path()", 0, INT64_MAX, &bytes)))
		return failure();

	struct node *sequence = start_sequence(c, call->at);

	if (path->type == type)
		path = node_root(path)->kind == NODE_FOREIGN
			       ? address_of(c, call->at, path)
			       : bt_address_of_copy(b, sequence, path, 0);

	const struct node *text = BT_CALL_PRELUDE(b, call, "path_text", path);

	if (failed(text))
		return text;
	return finish_sequence(
		c, sequence,
		read_string(b, call, text,
			    bt_child(call, 1) ? bt_literal(b, call->at, bytes) : NULL));
}

/* clang-format off */
const struct bt_builtin bt_string_builtins[] = {
	{ "str",		1, 2, .check = check_str },
	{ "strlen",		1, 1, .check = check_strlen },
	{ "strcap",		1, 1, .check = check_strcap },
	{ "str_concat",		2, 2, .check = check_concat },
	{ "strcontains",	2, 2, .check = check_strcontains },
	{ "strstr",		2, 2, .check = check_strstr },
	{ "strncmp",		3, 3, .check = check_strncmp },
	{ "path",		1, 2, .check = check_path },
	{ 0 },
};
/* clang-format on */
