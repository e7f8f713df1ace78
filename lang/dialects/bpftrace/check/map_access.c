/* Reading and assigning the elements of maps, and loops over them. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/maps.h"

static struct bt_map *map_of(struct bt_checker *b, const struct bt_node *access)
{
	return bt_find_map(b, access->kind == BT_MAP ? access : bt_child(access, 0));
}

static const struct bt_node *key_of(const struct bt_node *access)
{
	return access->kind == BT_MAP ? NULL : bt_child(access, 1);
}

const struct node *bt_after(struct bt_checker *b, struct node *sequence, const struct node *value)
{
	return sequence->children.count ? finish_sequence(b->c, sequence, value) : value;
}

void bt_bind_keys(struct bt_checker *b, struct node *sequence, struct node_list *keys)
{
	vec_each(key, keys)
		if (!bt_is_literal(*key))
			*key = bind_value(b->c, sequence, *key);
}

const struct node *bt_element(struct bt_checker *b, struct bt_map *map, struct loc at,
			      const struct node_list *keys)
{
	struct variable *table = bt_table(b, map, at);

	if (!table)
		return failure();

	struct node *element = make_node(b->c, NODE_ELEMENT, at, table->type);

	element->variable = table;
	for (size_t i = 0; i < keys->count; i++)
		add_child(b->c, element, bt_convert(b, keys->items[i], table->keys.items[i]));
	return element;
}

static const struct node *read_figure(struct bt_checker *b, const struct node *element,
				      enum aggregation figure)
{
	struct node *copy = arena_copy(b->arena, element, sizeof(*element));

	copy->value = figure;
	return copy;
}

static const struct node *read_statistics(struct bt_checker *b, const struct node *element)
{
	const char *names[] = { "count", "average", "total" };
	const struct node *values[] = { read_figure(b, element, AGGREGATION_COUNT), element,
					read_figure(b, element, AGGREGATION_SUM) };

	return make_tuple(b->c, element->at, &(struct node_list){ values, COUNT_OF(values), 0 },
			  &(struct name_list){ names, COUNT_OF(names), 0 });
}

const struct node *bt_read_element(struct bt_checker *b, struct bt_map *map, struct loc at,
				   const struct node_list *keys)
{
	const struct node *element = bt_element(b, map, at, keys);

	if (failed(element))
		return element;
	if (map->function >= AGGREGATION_STATISTICS)
		return reject(b->c, at, "%s holds %s, so it can only be printed%s", map->name,
			      bt_spell_values(b, map),
			      has_bucket_key(map->function) ? " as a whole" : "");
	element->variable->is_read = true;
	return element;
}

static const struct node *warn_if_absent(struct bt_checker *b, struct bt_map *map, struct loc at,
					 const struct node_list *keys)
{
	struct checker *c = b->c;
	const struct node *exists = make_exists(c, at, bt_element(b, map, at, keys));

	return make_pair(c, NODE_IF, at, &type_void,
			 make_binary(c, OP_EQUAL, at, exists, make_constant(c, at, &type_int, 0)),
			 bt_note_absent_key(b, at));
}

const struct node *bt_read_map(struct bt_checker *b, const struct bt_node *access)
{
	struct bt_map *map = map_of(b, access);
	struct node *sequence = start_sequence(b->c, access->at);
	struct node_list keys = { 0 };
	const bool warns = b->c->settings->warns_of_failed_reads;

	if (!bt_check_key(b, map, key_of(access), access->at, sequence, &keys))
		return failure();
	if (warns)
		bt_bind_keys(b, sequence, &keys);

	const struct node *value = bt_read_element(b, map, access->at, &keys);

	if (failed(value))
		return value;
	if (warns)
		add_child(b->c, sequence, warn_if_absent(b, map, access->at, &keys));
	return bt_after(b, sequence, value);
}

const struct node *bt_value_to_print(struct bt_checker *b, const struct bt_node *syntax)
{
	struct bt_map *map = bt_is_map_access(syntax) ? map_of(b, syntax) : NULL;

	if (!map || map->function != AGGREGATION_STATISTICS)
		return bt_value(b, syntax);

	struct node *sequence = start_sequence(b->c, syntax->at);
	struct node_list keys = { 0 };

	if (!bt_check_key(b, map, key_of(syntax), syntax->at, sequence, &keys))
		return failure();
	bt_bind_keys(b, sequence, &keys);

	const struct node *element = bt_element(b, map, syntax->at, &keys);

	if (failed(element))
		return element;
	element->variable->is_read = true;
	return bt_after(b, sequence, read_statistics(b, element));
}

static bool may_assign(const struct bt_node *syntax)
{
	if (!syntax)
		return false;
	vec_each(child, &syntax->children)
		if (may_assign(*child))
			return true;
	return syntax->kind == BT_STEP || syntax->kind == BT_BLOCK ||
	       (syntax->kind == BT_CALL && is_word_in(syntax->text, "delete find"));
}

/*
 * Checks an assignment's right side. It is evaluated before the key, which matters only if either
 * has a side effect.
 */
static const struct node *check_right_side(struct bt_checker *b, struct bt_map *map,
					   const struct bt_node *assignment, struct node *sequence)
{
	if (assignment->kind == BT_STEP)
		return bt_literal(b, assignment->at, 1);
	map->is_being_assigned = true;

	const struct node *value = bt_value(b, bt_child(assignment, 1));

	map->is_being_assigned = false;
	if (failed(value) || bt_is_literal(value) || !key_of(bt_child(assignment, 0)) ||
	    !may_assign(assignment))
		return value;
	return bind_value(b->c, sequence, value);
}

static bool check_copied_map(struct bt_checker *b, const struct bt_node *value)
{
	while (value->kind == BT_BLOCK && value->value && value->children.count)
		value = vec_last(&value->children);

	const struct bt_map *source = bt_is_map_access(value) ? map_of(b, value) : NULL;

	return !source || !source->function ||
	       !reject(b->c, value->at,
		       "%s holds %s, which cannot be assigned from one map to another; for its "
		       "value, cast it to an integer",
		       source->name, bt_spell_values(b, source));
}

static const struct node *store(struct bt_checker *b, const struct node *element,
				const struct node *value)
{
	if (!failed(element))
		value = bt_convert(b, value, element->type);
	if (failed(element) || failed(value))
		return failure();
	return make_pair(b->c, NODE_ASSIGN, element->at, element->type, element, value);
}

/*
 * Applies a compound assignment to an element atomically, with the arithmetic of bt_binary().
 * `result` is the type that bt_binary() gives.
 */
static const struct node *update(struct bt_checker *b, const struct bt_node *assignment,
				 const struct node *element, const struct node *amount,
				 const struct type *result)
{
	struct checker *c = b->c;
	const enum operator_kind op = assignment->op;

	if (element->type->kind == TYPE_POINTER)
		amount = scale_for(c, element->type, amount);

	const bool is_signed = result == &type_long && op != OP_SHIFT_RIGHT;
	struct node *node = make_pair(c, NODE_UPDATE, assignment->at, element->type, element,
				      cast(c, amount, type_integer(8, is_signed)));

	element->variable->is_subtracted_from |=
		op == OP_SUBTRACT || (amount->is_literal && amount->value < 0);
	node->op = op;
	node->yields_old = assignment->kind == BT_STEP && assignment->value;
	return node;
}

static const struct node *assign_compound(struct bt_checker *b, struct bt_map *map,
					  const struct bt_node *assignment,
					  const struct node *amount, struct node *sequence,
					  struct node_list *keys)
{
	struct checker *c = b->c;
	const struct loc at = assignment->at;
	const enum operator_kind op = assignment->op;
	const struct type *first = amount->type == &type_bool ? &type_bool : bt_signless_type(1);
	const struct node *old = make_node(c, NODE_INPUT, at, map->value ? map->value : first);
	const struct node *result = bt_binary(b, op, at, old, amount);

	if (failed(result) || !bt_store_type(b, map, AGGREGATION_NONE, result->type, at))
		return failure();

	const bool divides = op == OP_DIVIDE || op == OP_REMAINDER;
	/*
	 * The atomic update can divide only by a positive number: BPF cannot divide a uint64 by a
	 * signed value, and a zero divisor needs a warning. Other divisors take a plain read and
	 * store.
	 */
	const bool is_plain = !divides || (amount->is_literal && amount->value > 0);

	if (!is_plain) {
		amount = bind_value(c, sequence, amount);
		bt_bind_keys(b, sequence, keys);
	}

	const struct node *element = bt_element(b, map, at, keys);

	if (failed(element))
		return element;
	if (is_plain)
		return update(b, assignment, element, amount, result->type);

	const struct node *is_positive =
		bt_binary(b, OP_GREATER, at, cast(c, amount, &type_long), bt_literal(b, at, 0));

	return add_child(c,
			 make_pair(c, NODE_CONDITIONAL, at, element->type, is_positive,
				   update(b, assignment, element, amount, result->type)),
			 store(b, element, bt_binary(b, op, at, element, amount)));
}

const struct node *bt_assign_map(struct bt_checker *b, const struct bt_node *assignment)
{
	const struct bt_node *target = bt_child(assignment, 0);
	const struct bt_node *right = bt_child(assignment, 1);
	const bool is_compound = assignment->op != OP_NONE;
	struct bt_map *map = map_of(b, target);
	struct node *sequence = start_sequence(b->c, assignment->at);
	struct node_list keys = { 0 };

	map->is_assigned = true;
	if (!is_compound && bt_is_map_function(right))
		return bt_aggregate(b, map, key_of(target), right, assignment->at);

	const struct node *value = check_right_side(b, map, assignment, sequence);
	const bool has_key = bt_check_key(b, map, key_of(target), target->at, sequence, &keys);

	if (failed(value) || (is_compound && !has_key))
		return failure();
	if (is_compound)
		return bt_after(b, sequence,
				assign_compound(b, map, assignment, value, sequence, &keys));
	if (!check_copied_map(b, right) ||
	    !bt_store_type(b, map, AGGREGATION_NONE, value->type, assignment->at) || !has_key)
		return failure();
	return bt_after(b, sequence, store(b, bt_element(b, map, assignment->at, &keys), value));
}

static struct variable *looped_table(struct bt_checker *b, const struct bt_node *name)
{
	if (name->kind != BT_MAP) {
		reject(b->c, name->at, "a loop needs a map or a range");
		return NULL;
	}

	struct bt_map *map = bt_find_map(b, name);
	struct variable *table = bt_require_shape(b, map, BT_SHAPE_KEYED, name->at)
					 ? bt_table(b, map, name->at)
					 : NULL;

	if (!table || map->function < AGGREGATION_STATISTICS)
		return table;
	reject(b->c, name->at, "Loop expression does not support type: %s",
	       bt_spell_values(b, map));
	return NULL;
}

const struct node *bt_check_map_loop(struct bt_checker *b, const struct bt_node *loop)
{
	struct checker *c = b->c;
	struct variable *table = looped_table(b, bt_child(loop, 1));

	if (!table) {
		bt_check_for_body(b, loop, failure());
		return failure();
	}

	struct bt_map *map = bt_find_map(b, bt_child(loop, 1));
	struct node *block = make_node(c, NODE_BLOCK, loop->at, &type_void);
	const struct node_list keys = declare_loop_keys(c, block, table);
	const struct node *element = bt_read_element(b, map, loop->at, &keys);
	const struct node *pair[] = {
		map->has_tuple_key ? make_tuple(c, loop->at, &keys, NULL) : keys.items[0],
		element,
	};
	const struct node *body = bt_check_for_body(
		b, loop,
		make_tuple(c, loop->at, &(struct node_list){ pair, COUNT_OF(pair), 0 }, NULL));

	return add_child(c, block, make_key_loop(c, loop->at, element, &keys, body));
}
