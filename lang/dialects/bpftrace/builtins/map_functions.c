/* The map functions, such as count() and hist(), which make a map an aggregation. */
#include <inttypes.h>
#include <string.h>

#include "lang/dialects/bpftrace/maps.h"

enum { PART_BITS_MAX = 5, LINEAR_BUCKETS_MAX = 1000, PERIODS_MAX = 999999 };

static const struct node *reject_unassigned(struct bt_checker *b, const struct bt_node *call)
{
	return reject(b->c, call->at, "%s() must be assigned directly to a map", call->text);
}

/* The rows are in the order of `functions`. */
const struct bt_builtin bt_map_function_builtins[] = {
	{ "count", 0, 0, .check = reject_unassigned },
	{ "sum", 1, 1, .check = reject_unassigned },
	{ "avg", 1, 1, .check = reject_unassigned },
	{ "min", 1, 1, .check = reject_unassigned },
	{ "max", 1, 1, .check = reject_unassigned },
	{ "stats", 1, 1, .check = reject_unassigned },
	{ "hist", 1, 2, .check = reject_unassigned },
	{ "lhist", 4, 4, .check = reject_unassigned },
	{ "tseries", 3, 4, .check = reject_unassigned },
	{ 0 },
};

static const enum aggregation functions[COUNT_OF(bt_map_function_builtins)] = {
	AGGREGATION_COUNT,   AGGREGATION_SUM,	  AGGREGATION_AVERAGE,
	AGGREGATION_MINIMUM, AGGREGATION_MAXIMUM, AGGREGATION_STATISTICS,
	AGGREGATION_BINARY,  AGGREGATION_LINEAR,  AGGREGATION_SERIES,
};

/*
 * The function's index in bt_map_function_builtins; that of the terminating row if it is unknown.
 */
static size_t row_of(const char *name)
{
	size_t row = 0;

	while (bt_map_function_builtins[row].name &&
	       strcmp(bt_map_function_builtins[row].name, name) != 0)
		row++;
	return row;
}

bool bt_is_map_function(const struct bt_node *syntax)
{
	if (!syntax)
		return false;
	if (syntax->kind == BT_BLOCK)
		return syntax->value && syntax->children.count &&
		       bt_is_map_function(vec_last(&syntax->children));
	if (syntax->kind == BT_IF)
		return bt_child(syntax, 0)->kind == BT_COMPTIME &&
		       bt_is_map_function(bt_child(syntax, 1)) &&
		       bt_is_map_function(bt_child(syntax, 2));
	return (syntax->kind == BT_CALL || syntax->kind == BT_NAME) &&
	       functions[row_of(syntax->text)] != AGGREGATION_NONE;
}

static bool read_constant(struct bt_checker *b, const struct bt_node *call, size_t index,
			  const char *name, int64_t least, int64_t most, int64_t *value)
{
	return !bt_child(call, index) ||
	       bt_constant(b, bt_child(call, index),
			   arena_printf(b->arena, "the %s of %s()", name, call->text), least, most,
			   value);
}

static bool read_binary_shape(struct bt_checker *b, const struct bt_node *call,
			      struct histogram_shape *shape)
{
	int64_t bits = 0;

	if (!read_constant(b, call, 1, "bits", 0, PART_BITS_MAX, &bits))
		return false;
	shape->step = INT64_C(1) << bits;
	return true;
}

static bool read_linear_shape(struct bt_checker *b, const struct bt_node *call,
			      struct histogram_shape *shape)
{
	if (!read_constant(b, call, 1, "min", 0, INT64_MAX - 1, &shape->low) ||
	    !read_constant(b, call, 2, "max", shape->low + 1, INT64_MAX, &shape->high) ||
	    !read_constant(b, call, 3, "step", 1, shape->high - shape->low, &shape->step))
		return false;

	const int64_t buckets = (shape->high - shape->low) / shape->step;

	shape->high = shape->low + buckets * shape->step;
	return buckets <= LINEAR_BUCKETS_MAX ||
	       !reject(b->c, call->at,
		       "lhist() has too many buckets: %" PRId64 ", and the most is %d", buckets,
		       LINEAR_BUCKETS_MAX);
}

static bool read_series_shape(struct bt_checker *b, const struct bt_node *call,
			      struct series_shape *shape)
{
	if (!read_constant(b, call, 1, "interval", 1, INT64_MAX, &shape->period) ||
	    !read_constant(b, call, 2, "number of intervals", 1, PERIODS_MAX, &shape->periods))
		return false;
	if (!bt_child(call, 3))
		return true;

	const char *name = bt_text(b, bt_child(call, 3), "the function of tseries()");

	if (!name)
		return false;
	shape->function = functions[row_of(name)];
	return (shape->function >= AGGREGATION_SUM && shape->function <= AGGREGATION_MAXIMUM) ||
	       !reject(b->c, call->at,
		       "the function of tseries() is avg, max, min or sum, not '%s'", name);
}

/*
 * Reads the constant arguments of hist(), lhist() or tseries(). Every call that updates one map
 * must give the same constants.
 */
static bool settle_shape(struct bt_checker *b, struct bt_map *map, enum aggregation function,
			 const struct bt_node *call)
{
	struct histogram_shape histogram = { 0 };
	struct series_shape series = { 0 };

	if ((function == AGGREGATION_BINARY && !read_binary_shape(b, call, &histogram)) ||
	    (function == AGGREGATION_LINEAR && !read_linear_shape(b, call, &histogram)) ||
	    (function == AGGREGATION_SERIES && !read_series_shape(b, call, &series)))
		return false;
	if (!map->value) {
		map->histogram = histogram;
		map->series = series;
	}
	if (map->function != function ||
	    (memcmp(&histogram, &map->histogram, sizeof(histogram)) == 0 &&
	     series.period == map->series.period && series.periods == map->series.periods &&
	     series.function == map->series.function))
		return true;
	return !reject(b->c, call->at, "every %s() of %s must have the same constants", call->text,
		       map->name);
}

static const struct node *check_amount(struct bt_checker *b, const struct bt_node *call)
{
	if (!call->children.count)
		return make_constant(b->c, call->at, &type_ulong, 1);

	const struct node *value = bt_value(b, bt_child(call, 0));

	if (failed(value) || (value->type->kind == TYPE_INTEGER && value->type != &type_bool))
		return value;
	return reject(b->c, call->at, "%s() only supports integer arguments (%s provided)",
		      call->text, bt_spell(b, value->type));
}

static const struct node *add_to_series(struct bt_checker *b, struct node *sequence,
					struct node *element, const struct node *value)
{
	struct checker *c = b->c;
	const struct loc at = element->at;
	const struct series_shape *shape = &element->variable->series;
	const struct node *period = make_constant(c, at, &type_ulong, shape->period);
	const struct node *now =
		bt_check_call(b, &(struct bt_node){ .kind = BT_NAME, .at = at, .text = "nsecs" });
	const struct node *number =
		bind_value(c, sequence, make_binary(c, OP_DIVIDE, at, now, period));
	struct node *node = make_intrinsic(c, INTRINSIC_AGGREGATE, "tseries", at, &type_void);

	add_child(c, element,
		  make_binary(c, OP_REMAINDER, at, number,
			      make_constant(c, at, &type_ulong, shape->periods)));
	add_child(c, add_child(c, node, element), value);
	return add_child(c, node, make_binary(c, OP_MULTIPLY, at, number, period));
}

static const struct node *check_call_of_function(struct bt_checker *b, struct bt_map *map,
						 const struct bt_node *key,
						 const struct bt_node *call, struct loc at)
{
	struct checker *c = b->c;
	const size_t row = row_of(call->text);
	const enum aggregation function = functions[row];
	struct node *sequence = make_node(c, NODE_BLOCK, at, &type_void);
	struct node_list keys = { 0 };

	if (!check_argument_count(c, call->text, call->at, call->children.count,
				  bt_map_function_builtins[row].least,
				  bt_map_function_builtins[row].most))
		return failure();
	map->is_being_assigned = true;

	const struct node *value = check_amount(b, call);
	const bool has_key = bt_check_key(b, map, key, at, sequence, &keys);
	/* Record the map's function even if the argument's type is not known until a later pass. */
	const struct type *type = is_histogram(function) ? &type_long
				  : failed(value)	 ? bt_signless_type(1)
							 : value->type;

	map->is_being_assigned = false;
	if (!settle_shape(b, map, function, call) || !bt_store_type(b, map, function, type, at) ||
	    !has_key || failed(value))
		return failure();

	struct node *element = (struct node *)bt_element(b, map, at, &keys);

	if (failed(element))
		return element;
	value = cast(c, bt_widen(b, value), element->type);
	if (function == AGGREGATION_SERIES)
		return add_child(c, sequence, add_to_series(b, sequence, element, value));
	if (is_histogram(function))
		return add_child(c, sequence,
				 make_histogram_update(c, at, element, value,
						       make_constant(c, at, &type_long, 1)));

	struct node *node = make_intrinsic(c, INTRINSIC_AGGREGATE, call->text, at, &type_void);

	return add_child(c, sequence, add_child(c, add_child(c, node, element), value));
}

const struct node *bt_aggregate(struct bt_checker *b, struct bt_map *map, const struct bt_node *key,
				const struct bt_node *value, struct loc at)
{
	if (value->kind == BT_IF) {
		const struct node *condition = bt_test(b, bt_child(value, 0));

		return failed(condition)
			       ? condition
			       : bt_aggregate(b, map, key,
					      bt_child(value, condition->value ? 1 : 2), at);
	}
	if (value->kind != BT_BLOCK)
		return check_call_of_function(b, map, key, value, at);

	struct node *block = make_node(b->c, NODE_BLOCK, value->at, &type_void);

	bt_open_scope(b, block);
	bt_add_statements(b, value, value->children.count - 1, block);
	add_child(b->c, block, bt_aggregate(b, map, key, vec_last(&value->children), at));
	bt_close_scope(b);
	return block;
}
