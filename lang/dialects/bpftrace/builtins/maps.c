/* The built-ins that take a map. */
#include "lang/dialects/bpftrace/maps.h"

/* What a call such as has_key(@map, key) works on. */
struct lookup {
	struct bt_map *map;
	struct node *sequence;
	struct node_list keys;
};

static bool check_lookup(struct bt_checker *b, const struct bt_node *call, struct lookup *lookup)
{
	*lookup =
		(struct lookup){ bt_map_argument(b, call), start_sequence(b->c, call->at), { 0 } };
	return lookup->map &&
	       bt_check_key(b, lookup->map, bt_child(call, 1), call->at, lookup->sequence,
			    &lookup->keys) &&
	       bt_table(b, lookup->map, bt_child(call, 0)->at);
}

/* Tests or deletes an element, and gives whether it was there. */
static const struct node *test_element(struct bt_checker *b, const struct bt_node *call,
				       struct lookup *lookup, enum intrinsic intrinsic)
{
	struct bt_map *map = lookup->map;

	if (has_bucket_key(map->function)) {
		diag_warning(b->c->diag, call->at,
			     "%s() never finds a key of %s, since each bucket of a %s is a key",
			     call->text, map->name, bt_spell_values(b, map));
		bt_bind_keys(b, lookup->sequence, &lookup->keys);
		return make_constant(b->c, call->at, &type_bool, false);
	}
	map->table->is_deleted_from |= intrinsic == INTRINSIC_DELETE;
	return add_child(b->c, make_intrinsic(b->c, intrinsic, call->text, call->at, &type_bool),
			 bt_element(b, map, call->at, &lookup->keys));
}

static const struct node *check_test(struct bt_checker *b, const struct bt_node *call,
				     enum intrinsic intrinsic)
{
	struct lookup lookup;

	if (!check_lookup(b, call, &lookup))
		return failure();
	return bt_after(b, lookup.sequence, test_element(b, call, &lookup, intrinsic));
}

static const struct node *check_has_key(struct bt_checker *b, const struct bt_node *call)
{
	return check_test(b, call, INTRINSIC_EXISTS);
}

static bool is_keyed_access(const struct bt_node *syntax)
{
	return syntax->kind == BT_INDEX && bt_is_map_access(syntax);
}

/* delete(@map, key), delete(@map), or the older delete(@map[key], ...). */
static const struct node *check_delete(struct bt_checker *b, const struct bt_node *call)
{
	if (!is_keyed_access(bt_child(call, 0)))
		return check_argument_count(b->c, call->text, call->at, call->children.count, 1, 2)
			       ? check_test(b, call, INTRINSIC_DELETE)
			       : failure();

	struct node *sequence = start_sequence(b->c, call->at);
	const struct node *last = NULL;

	vec_each(access, &call->children) {
		struct bt_node one = *call;

		if (!is_keyed_access(*access))
			return reject(b->c, (*access)->at,
				      "delete() takes a map and a key, as in delete(@map, key)");
		if (last)
			add_child(b->c, sequence, last);
		one.children = (*access)->children;
		last = check_test(b, &one, INTRINSIC_DELETE);
	}
	return bt_after(b, sequence, last);
}

static const struct node *check_find(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct bt_node *variable = bt_child(call, 2);
	struct lookup lookup;

	if (variable->kind != BT_VARIABLE)
		return reject(c, variable->at, "find() needs a variable here, for the value");
	if (!check_lookup(b, call, &lookup))
		return bt_assign_variable(b, variable, failure());
	bt_bind_keys(b, lookup.sequence, &lookup.keys);

	const struct node *value = bt_read_element(b, lookup.map, call->at, &lookup.keys);

	if (failed(value))
		return value;

	/*
	 * Read the value before testing for the key. In the other order, a deletion in between
	 * would report the key as found, with a value of zero.
	 */
	value = bind_value(c, lookup.sequence, value);

	const struct node *exists =
		bind_value(c, lookup.sequence, test_element(b, call, &lookup, INTRINSIC_EXISTS));

	add_child(c, lookup.sequence,
		  make_pair(c, NODE_IF, call->at, &type_void, exists,
			    bt_assign_variable(b, variable, value)));
	return finish_sequence(c, lookup.sequence, exists);
}

static const struct node *check_len(struct bt_checker *b, const struct bt_node *call)
{
	const struct bt_node *argument = bt_child(call, 0);
	struct bt_map *map = argument->kind == BT_MAP ? bt_find_map(b, argument) : NULL;

	if (map && !bt_table(b, map, argument->at))
		return failure();
	if (map && map->shape == BT_SHAPE_KEYED)
		return make_key_count(b->c, call->at, map->table);

	const struct node *value = bt_value(b, argument);

	if (failed(value))
		return value;
	if (value->type->role == ROLE_STACK)
		return bt_stack_length(b, value);
	return reject(b->c, argument->at, "len() takes a map with keys or a stack, not %s",
		      bt_spell(b, value->type));
}

static struct node *make_map_action(struct bt_checker *b, const struct bt_node *call,
				    enum action_kind kind)
{
	struct bt_map *map = bt_map_argument(b, call);
	struct variable *table = map ? bt_table(b, map, bt_child(call, 0)->at) : NULL;

	if (!table)
		return NULL;

	struct node *action = make_action(b->c, kind, call->text, call->at);

	table->is_cleared |= kind != ACTION_PRINT_MAP;
	vec_push(b->arena, &action->tables, table);
	return action;
}

static const struct node *check_map_clear(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *action = make_map_action(b, call, ACTION_TRUNCATE);

	return action ? action : failure();
}

static const struct node *check_zero(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *action = make_map_action(b, call, ACTION_ZERO);

	return action ? action : failure();
}

const struct node *bt_print_map(struct bt_checker *b, const struct bt_node *call)
{
	static const char *const names[] = { "the number of rows to print", "print()'s divisor" };

	if (!check_argument_count(b->c, call->text, call->at, call->children.count, 1, 3))
		return failure();

	struct node *action = make_map_action(b, call, ACTION_PRINT_MAP);

	for (size_t i = 0; action && i < COUNT_OF(names); i++) {
		int64_t value = 0;

		if (bt_child(call, 1 + i) &&
		    !bt_constant(b, bt_child(call, 1 + i), names[i], INT64_MIN, INT64_MAX, &value))
			return failure();
		add_child(b->c, action, make_constant(b->c, call->at, &type_long, value));
	}
	return action ? action : failure();
}

const struct bt_builtin bt_map_builtins[] = {
	{ "clear", 1, 1, .check = check_map_clear, .is_action = true },
	{ "delete", 1, BT_ANY_COUNT, .check = check_delete, .is_action = true },
	{ "find", 3, 3, .check = check_find },
	{ "has_key", 2, 2, .check = check_has_key },
	{ "len", 1, 1, .check = check_len },
	{ "zero", 1, 1, .check = check_zero, .is_action = true },
	{ 0 },
};
