/* Updating, adjusting and printing aggregations. */
#include <inttypes.h>
#include <string.h>

#include "lang/check/checker.h"

static const struct node *reject_aggregating(struct checker *c, const struct syntax *assignment,
					     const char *name)
{
	const struct syntax *call = syntax_child(assignment, 1);
	struct suggestion suggestion = { .wanted = call->text };

	if (call->kind != SYNTAX_CALL || assignment->op != OP_NONE)
		return reject(c, assignment->at,
			      "an aggregation takes an aggregating function, as in %s = count()",
			      name);
	offer_builtins(c, &suggestion, BUILTIN_AGGREGATING);
	return reject(c, call->at, "'%s' is not an aggregating function%s", call->text,
		      suggestion.best ? suggest_phrase(c->arena, &suggestion)
				      : ", as count() and sum() are");
}

static bool read_parameter(struct checker *c, const struct syntax *call, size_t index,
			   const char *name, int64_t least, int64_t most, int64_t *value)
{
	return !syntax_child(call, index) ||
	       check_constant(c, syntax_child(call, index),
			      arena_printf(c->arena, "the %s of %s()", name, call->text), least,
			      most, value);
}

static bool read_linear_shape(struct checker *c, const struct syntax *call,
			      struct histogram_shape *shape)
{
	if (!read_parameter(c, call, 1, "lower bound", INT32_MIN, INT32_MAX, &shape->low) ||
	    !read_parameter(c, call, 2, "upper bound", shape->low + 1, INT32_MAX, &shape->high) ||
	    !read_parameter(c, call, 3, "step", 1, UINT16_MAX, &shape->step))
		return false;

	const int64_t buckets = (shape->high - shape->low) / shape->step;

	shape->high = shape->low + buckets * shape->step;
	return (buckets >= 1 && buckets <= UINT16_MAX) ||
	       !reject(c, call->at,
		       "this step makes %" PRId64 " buckets, and there must be from 1 to %d",
		       buckets, UINT16_MAX);
}

/* Returns 0 on overflow. */
static uint64_t power_of(int64_t base, int64_t exponent)
{
	uint64_t power = 1;

	while (exponent-- > 0)
		if (__builtin_mul_overflow(power, base, &power))
			return 0;
	return power;
}

static bool read_log_linear_shape(struct checker *c, const struct syntax *call,
				  struct histogram_shape *shape)
{
	if (!read_parameter(c, call, 1, "factor", 2, UINT16_MAX, &shape->factor) ||
	    !read_parameter(c, call, 2, "low magnitude", 0, UINT16_MAX, &shape->low) ||
	    !read_parameter(c, call, 3, "high magnitude", shape->low, UINT16_MAX, &shape->high) ||
	    !read_parameter(c, call, 4, "steps", 1, UINT16_MAX, &shape->step))
		return false;
	if (!power_of(shape->factor, shape->high + 1))
		return !reject(c, call->at, "the buckets would reach beyond 64 bits");

	const uint64_t second = power_of(shape->factor, (shape->low ? shape->low : 1) + 1);

	if (shape->factor % shape->step == 0 ||
	    (shape->step % shape->factor == 0 && second % (uint64_t)shape->step == 0))
		return true;
	return !reject(
		c, call->at,
		"the steps must divide the factor, or be a multiple of it that divides %" PRIu64,
		second);
}

/* Calls the prelude function that computes the value's bucket label from the histogram's bounds. */
static const struct node *pick_bucket(struct checker *c, const struct variable *table,
				      const struct node *value)
{
	const struct histogram_shape *shape = &table->histogram;
	const struct picker {
		const char *function;
		size_t count;
		int64_t parameters[4];
	} pickers[] = {
		[AGGREGATION_POWERS] = { "power_bucket", 0, { 0 } },
		[AGGREGATION_BINARY] = { "binary_bucket", 1, { shape->step } },
		[AGGREGATION_LINEAR] = { "linear_bucket",
					 3,
					 { shape->low, shape->high, shape->step } },
		[AGGREGATION_LOG_LINEAR] = { "log_linear_bucket",
					     4,
					     { 0, 0, shape->step, shape->factor } },
	};
	struct picker picker = pickers[table->aggregation];
	struct node_list arguments = { 0 };

	if (table->aggregation == AGGREGATION_LOG_LINEAR) {
		picker.parameters[0] = (int64_t)power_of(shape->factor, shape->low);
		picker.parameters[1] = (int64_t)power_of(shape->factor, shape->high + 1);
	}
	vec_push(c->arena, &arguments, value);
	for (size_t i = 0; i < picker.count; i++)
		vec_push(c->arena, &arguments,
			 make_constant(c, value->at, &type_long, picker.parameters[i]));
	return expand_function(c, dict_get(&c->prelude.functions, picker.function), table->name,
			       value->at, &arguments);
}

const struct node *make_histogram_update(struct checker *c, struct loc at, struct node *element,
					 const struct node *value, const struct node *weight)
{
	const bool keeps_sums = c->environment->tracer.output_needs & NEEDS_HISTOGRAM_SUMS;
	struct node *node = make_intrinsic(c, INTRINSIC_AGGREGATE, "histogram", at, &type_void);
	struct node *block = make_node(c, NODE_BLOCK, at, &type_void);

	if (keeps_sums) {
		value = bind_value(c, block, value);
		weight = bind_value(c, block, weight);
	}
	add_child(c, add_child(c, node, element), weight);
	add_child(c, element, pick_bucket(c, element->variable, value));
	return keeps_sums ? add_child(c, block, add_child(c, node, value)) : node;
}

/*
 * Rejects reading a table that trunc() is used on. The rows that trunc() keeps are moved to the
 * runtime, where BPF programs cannot see them.
 */
static bool check_unkept(struct checker *c, const struct variable *table, struct loc at)
{
	return !table->is_read || !table->keeps_rows ||
	       !reject(c, at, "%s cannot be both read and truncated", table->name);
}

bool check_readable(struct checker *c, struct variable *table, struct loc at)
{
	if (!table->traits.is_readable || table->aggregation >= AGGREGATION_DEVIATION)
		return !reject(c, at, "the %s %s can only be updated, printed or cleared",
			       is_histogram(table->aggregation) ? "histogram"
			       : table->traits.is_readable	? "standard deviation"
								: "aggregation",
			       table->name);
	table->is_read = true;
	return check_unkept(c, table, at);
}

static bool settle_function(struct checker *c, struct variable *table,
			    const struct builtin *function, const struct syntax *call)
{
	struct histogram_shape shape = { .step = 1 };

	if ((function->aggregation == AGGREGATION_LINEAR && !read_linear_shape(c, call, &shape)) ||
	    (function->aggregation == AGGREGATION_LOG_LINEAR &&
	     !read_log_linear_shape(c, call, &shape)))
		return false;
	if (table->aggregation != AGGREGATION_NONE && table->aggregation != function->aggregation)
		return !reject(c, call->at, "%s has another aggregating function, on %s",
			       table->name, loc_mention(c->arena, table->at, call->at));
	if (table->aggregation != AGGREGATION_NONE &&
	    memcmp(&shape, &table->histogram, sizeof(shape)) != 0)
		return !reject(c, call->at, "%s has other buckets, on %s", table->name,
			       loc_mention(c->arena, table->at, call->at));
	table->aggregation = function->aggregation;
	table->histogram = shape;
	return !table->is_read || check_readable(c, table, call->at);
}

static bool check_target(struct checker *c, const struct syntax *target)
{
	for (const struct syntax *part = target; part->kind != SYNTAX_AGGREGATION;
	     part = syntax_child(part, 0)) {
		if (part->kind != SYNTAX_INDEX)
			return !reject(c, part->at, "an aggregation has no members");
		if (part != target && rules_of(c)->has_one_subscript)
			return !reject(c, part->at, "all keys stand in one pair of brackets");
	}
	return true;
}

/* Whether the amount is written as negative, as in `-size` or `is_open ? 1 : -1`. */
static bool is_negative(const struct syntax *amount)
{
	const struct syntax *first = syntax_child(amount, 0);
	const struct syntax *second = syntax_child(amount, 1);

	switch (amount->kind) {
	case SYNTAX_NUMBER:
		return amount->value < 0;
	case SYNTAX_UNARY:
		return amount->op == OP_SUBTRACT;
	case SYNTAX_CAST:
		return is_negative(second);
	case SYNTAX_CONDITIONAL:
		return is_negative(second) || is_negative(syntax_child(amount, 2));
	case SYNTAX_BINARY:
		if (amount->op == OP_SUBTRACT)
			return first->kind == SYNTAX_NUMBER && first->value == 0;
		return (amount->op == OP_MULTIPLY || amount->op == OP_DIVIDE) &&
		       is_negative(first) != is_negative(second);
	default:
		return false;
	}
}

const struct node *check_aggregation(struct checker *c, struct syntax *assignment)
{
	const struct syntax *target = syntax_child(assignment, 0);
	const struct syntax *name = syntax_root(target);
	const struct syntax *call = syntax_child(assignment, 1);
	const struct builtin *function = NULL;
	struct syntax_list keys = { 0 };
	struct node_list arguments = { 0 };

	if (!check_target(c, target))
		return failure();
	collect_keys(c, target, &keys);

	const struct node *element = check_element(c, name, keys.items, keys.count, &type_long);

	if (call->kind == SYNTAX_CALL && assignment->op == OP_NONE)
		function = find_builtin(c, BUILTIN_AGGREGATING, call->text);
	if (!function)
		return reject_aggregating(c, assignment, name->text);
	if (!check_arguments(c, call, 0, function->parameters, &arguments) || failed(element) ||
	    !settle_function(c, element->variable, function, call) ||
	    !add_effects(c, EFFECT_AGGREGATES, function->name, call->at))
		return failure();

	struct node *node =
		make_intrinsic(c, INTRINSIC_AGGREGATE, function->name, assignment->at, &type_void);
	const struct node *amount = make_constant(c, call->at, &type_long, 1);

	/* A histogram's last parameter is the weight. */
	if (arguments.count && (!is_histogram(function->aggregation) ||
				arguments.count == strlen(function->parameters) - 1)) {
		amount = vec_last(&arguments);
		element->variable->is_subtracted_from |= is_negative(vec_last(&call->children));
	}
	if (!is_histogram(function->aggregation))
		return add_child(c, add_child(c, node, element), amount);
	return make_histogram_update(c, node->at, (struct node *)element, arguments.items[0],
				     amount);
}

struct variable *aggregation_argument(struct checker *c, const struct syntax *call, size_t index)
{
	const struct syntax *name = syntax_child(call, index);

	if (name && name->kind == SYNTAX_AGGREGATION)
		return check_table_name(c, name);
	reject(c, name ? name->at : call->at, "%s() takes an aggregation here, without keys",
	       call->text);
	return NULL;
}

/*
 * The statements to run before each commit(). All commits share this one block, since a later
 * clause may still add to it.
 */
static struct node *before_commit(struct checker *c, struct loc at)
{
	if (!c->before_commit)
		c->before_commit = make_node(c, NODE_BLOCK, at, &type_void);
	return c->before_commit;
}

const struct node *with_collected_rows(struct checker *c, const struct node *commit)
{
	struct node *block = make_node(c, NODE_BLOCK, commit->at, &type_void);

	if (failed(commit))
		return commit;
	return add_child(c, add_child(c, block, before_commit(c, commit->at)), commit);
}

/*
 * A speculated clear() or trunc() is carried out by the runtime at the commit, on the rows that the
 * runtime holds. So this adds a trunc() with no limit before the commit, which only moves the
 * latest rows to the runtime.
 */
static void collect_rows_at_commit(struct checker *c, struct variable *table, struct loc at)
{
	struct node *block = before_commit(c, at);
	struct node *keep_all = make_action(c, ACTION_TRUNCATE, "trunc", at);

	vec_each(earlier, &block->children)
		if ((*earlier)->tables.items[0] == table)
			return;
	keep_all->intrinsic = INTRINSIC_CLEAR;
	vec_push(c->arena, &keep_all->tables, table);
	add_child(c, block, add_child(c, keep_all, make_constant(c, at, &type_long, INT64_MAX)));
}

const struct node *check_adjustment(struct checker *c, const struct builtin *builtin,
				    struct syntax *call)
{
	const struct syntax *first = syntax_child(call, 0);
	struct node *node = make_action(c, builtin->action, builtin->name, call->at);

	if (builtin->action == ACTION_ZERO && first && first->kind == SYNTAX_NAME &&
	    find_variable(c, first))
		return check_clear(c, builtin, call);

	struct variable *table = aggregation_argument(c, call, 0);

	if (!table || !check_arguments(c, call, 1, builtin->parameters, &node->children))
		return failure();
	vec_push(c->arena, &node->tables, table);
	node->value = (c->effects & EFFECT_SPECULATES) != 0;
	if (builtin->action == ACTION_NORMALIZE)
		return node;
	node->intrinsic = INTRINSIC_CLEAR;
	table->is_cleared = true;
	table->keeps_rows |= builtin->action == ACTION_ZERO || node->children.count || node->value;
	if (node->value)
		collect_rows_at_commit(c, table, call->at);
	return check_unkept(c, table, call->at) ? node : failure();
}

static bool have_same_keys(const struct variable *a, const struct variable *b)
{
	bool is_same = a->keys.count == b->keys.count;

	for (size_t i = 0; is_same && i < a->keys.count; i++) {
		const struct type *left = a->keys.items[i];
		const struct type *right = b->keys.items[i];

		is_same =
			type_is_scalar(left) ? left->kind == right->kind : type_equal(left, right);
	}
	return is_same;
}

bool join_aggregation(struct checker *c, struct node *action, const struct syntax *call,
		      size_t index)
{
	struct variable *table = aggregation_argument(c, call, index);

	if (!table)
		return false;
	if (action->tables.count && !have_same_keys(action->tables.items[0], table))
		return !reject(c, syntax_child(call, index)->at,
			       "%s cannot be joined with %s, whose keys differ", table->name,
			       action->tables.items[0]->name);
	if (action->tables.count)
		note_joined_keys(c, action->tables.items[0], table);
	table->is_printed |= action->action != ACTION_PRINT_JOINED;
	vec_push(c->arena, &action->tables, table);
	return true;
}

/* Checks printa()'s format: conversions take the keys in order, but those with @ take a value. */
static void match_format(struct checker *c, struct format *format, const struct variable *table,
			 struct loc at)
{
	const struct piece_list pieces = format_arguments(c, format);
	size_t next = 0;

	vec_each(piece, &pieces) {
		if ((*piece)->flags & FORMAT_AGGREGATED)
			convert_for(c, *piece, make_node(c, NODE_INPUT, at, &type_long));
		else if (next == table->keys.count)
			reject(c, at, "the format takes more keys than the %zu of %s", next,
			       table->name);
		else
			convert_for(c, *piece,
				    make_node(c, NODE_INPUT, at, table->keys.items[next++]));
	}
}

const struct node *check_print_joined(struct checker *c, const struct builtin *builtin,
				      struct syntax *call)
{
	const struct syntax *text = syntax_child(call, 0);
	const size_t first = text && (text->kind == SYNTAX_STRING ||
				      (text->kind == SYNTAX_NAME && call->children.count > 1));
	struct node *node = make_action(c, builtin->action, builtin->name, call->at);
	struct variable *model = aggregation_argument(c, call, first);

	for (size_t i = first; model && i < call->children.count; i++)
		if (!join_aggregation(c, node, call, i))
			return failure();

	struct format *format = first ? check_first_format(c, builtin, call) : NULL;

	if (!model || (first && !format))
		return failure();
	if (format)
		match_format(c, format, model, text->at);
	node->format = format;
	return node;
}
