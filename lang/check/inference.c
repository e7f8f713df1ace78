/*
 * Infers the types of undeclared integer variables, table values and keys. Each starts with the
 * type of its first value, and is widened to 64 bits if the script can store a value that does not
 * fit. A pass records what is stored. Types change only between passes, so each pass builds a
 * consistent tree.
 */
#include "lang/base/bits.h"
#include "lang/check/checker.h"

enum likelihood { NEVER, POSSIBLY, CERTAINLY };

/*
 * The values that a variable may get. No type holds both negative values and those above INT64_MAX,
 * so the likelier kind decides the sign.
 */
struct contents {
	int64_t least;
	uint64_t most;
	bool has_long;		  /* some value needs all 64 bits, such as an address */
	enum likelihood negative; /* below 0 */
	enum likelihood huge;	  /* above INT64_MAX */
};

struct inference {
	const struct type *first;
	const struct type *type; /* the type used in the current pass */
	struct contents contents;
	struct variable *variable; /* NULL for an auto variable, which each pass recreates */
	size_t key;		   /* 0 for the value; otherwise the key's number, from 1 */
};

static const struct contents any_sum = { .least = INT64_MIN, .most = INT64_MAX };

/* Returns whether `into` changed. */
static bool merge(struct contents *into, struct contents more)
{
	const struct contents old = *into;

	into->least = more.least < old.least ? more.least : old.least;
	into->most = max_u64(old.most, more.most);
	into->has_long |= more.has_long;
	into->negative = more.negative > old.negative ? more.negative : old.negative;
	into->huge = more.huge > old.huge ? more.huge : old.huge;
	return into->least != old.least || into->most != old.most ||
	       into->has_long != old.has_long || into->negative != old.negative ||
	       into->huge != old.huge;
}

static struct contents range_of_type(const struct type *type)
{
	const uint64_t most = type == &type_bool ? 1 : low_mask(8U * type->size - type->is_signed);

	return (struct contents){ .least = type->is_signed ? ~(int64_t)most : 0,
				  .most = most,
				  .has_long = type->size == 8 && !type->has_narrow_bits };
}

static struct contents range_of(const struct node *value)
{
	const int64_t number = value->value;

	if (value->kind != NODE_CONSTANT)
		return range_of_type(value->type);
	if (value->type->is_signed && number < 0)
		return (struct contents){ .least = number, .has_long = number < INT32_MIN };
	return (struct contents){ .most = (uint64_t)number,
				  .has_long = (uint64_t)number > UINT32_MAX };
}

/* How likely the value is to be negative, or above INT64_MAX, judging by this node alone. */
static struct contents signs_of(const struct node *value, enum likelihood of_constant)
{
	const struct contents range = range_of(value);
	const enum likelihood likelihood = value->kind == NODE_CONSTANT ? of_constant : POSSIBLY;

	return (struct contents){ .negative = range.least < 0 ? likelihood : NEVER,
				  .huge = range.most > INT64_MAX ? likelihood : NEVER };
}

static struct inference *inference_of(const struct node *node)
{
	return node->kind == NODE_VARIABLE || node->kind == NODE_ELEMENT ? node->variable->inference
									 : NULL;
}

static bool is_inferred(const struct node *node, const void *unused)
{
	(void)unused;
	return inference_of(node) != NULL;
}

/* Redoes int arithmetic in 64 bits, if it involves an inferred variable and could overflow. */
static const struct node *without_overflow(struct checker *c, const struct node *value)
{
	const bool is_binary = value->kind == NODE_BINARY && !operator_compares(value->op);

	if (value->type != &type_int || (!is_binary && value->kind != NODE_CONDITIONAL))
		return value;

	const size_t last = value->children.count - 1;
	const struct node *left = without_overflow(c, node_child(value, last - 1));
	const struct node *right = without_overflow(c, node_child(value, last));

	if (!left->type->origin && !right->type->origin &&
	    !(operator_may_overflow(value->op) && node_any(value, is_inferred, NULL)))
		return value;

	const struct type *type = type_widened(c->arena, &type_int, true, true);
	struct node *wide = make_node(c, value->kind, value->at, type);

	wide->op = value->op;
	if (!is_binary)
		add_child(c, wide, node_child(value, 0));
	return add_child(c, add_child(c, wide, cast(c, left, type)), cast(c, right, type));
}

const struct node *value_for(struct checker *c, const struct node *place, const struct node *value)
{
	return inference_of(place) ? without_overflow(c, value) : value;
}

static void add_dependence(struct checker *c, struct inference *to, const struct inference *from)
{
	vec_push(c->arena, &c->dependences, { to, from });
}

static void note_signs(struct checker *c, struct inference *to, const struct node *value,
		       enum likelihood of_constant);

static void note_operands(struct checker *c, struct inference *to, const struct node *binary)
{
	if (operator_compares(binary->op))
		return;
	merge(&to->contents,
	      (struct contents){ .negative = binary->op == OP_SUBTRACT ? POSSIBLY : NEVER,
				 .huge = signs_of(binary, NEVER).huge });
	note_signs(c, to, node_child(binary, 0), POSSIBLY);
	if (!operator_shifts(binary->op))
		note_signs(c, to, node_child(binary, 1), POSSIBLY);
}

static void note_signs(struct checker *c, struct inference *to, const struct node *value,
		       enum likelihood of_constant)
{
	const struct type *type = value->type;
	/* Unsigned arithmetic stored in an unsigned variable never counts as negative. */
	const bool has_operands_signs =
		type->kind == TYPE_INTEGER && !value->is_cast &&
		(type->is_signed || type->origin || (type->size == 8 && to->first != type));

	if (inference_of(value)) {
		add_dependence(c, to, inference_of(value));
	} else if (value->kind == NODE_ASSIGN || value->kind == NODE_UPDATE ||
		   (has_operands_signs && value->kind == NODE_CONVERT)) {
		note_signs(c, to, node_child(value, 0), of_constant);
	} else if (has_operands_signs && value->kind == NODE_CONDITIONAL) {
		note_signs(c, to, node_child(value, 1), of_constant);
		note_signs(c, to, node_child(value, 2), of_constant);
	} else if (has_operands_signs && value->kind == NODE_BINARY) {
		note_operands(c, to, value);
	} else {
		merge(&to->contents, signs_of(value, of_constant));
	}
}

static bool is_integral(const struct node *value)
{
	return value->type->kind == TYPE_INTEGER || value->type->kind == TYPE_POINTER;
}

static void note_value(struct checker *c, struct inference *to, const struct node *value)
{
	/* A result of the variable's own narrow type is meant to wrap, unless that is int. */
	const bool keeps_all_bits =
		value->uncut && (value->type == &type_int || value->type != to->first);
	const struct node *stored = keeps_all_bits ? value->uncut : value;

	merge(&to->contents,
	      keeps_all_bits && stored->kind != NODE_CONSTANT ? any_sum : range_of(stored));
	note_signs(c, to, stored, CERTAINLY);
}

static bool names_variable(const struct node *node, const void *variable)
{
	return inference_of(node) && node->variable == variable;
}

void note_assignment(struct checker *c, const struct node *place, const struct node *value)
{
	struct inference *inference = inference_of(place);
	const struct node *result = uncut(value);

	if (!inference || !is_integral(value) || c->in_sizeof)
		return;
	note_value(c, inference, value);
	/* `n = n + 1` makes a counter, like `n++`, so it can reach any value. */
	if (result->kind == NODE_BINARY && (result->op == OP_ADD || result->op == OP_SUBTRACT) &&
	    inference->first->size < 8 && node_any(result, names_variable, place->variable))
		merge(&inference->contents, any_sum);
}

void note_update(struct checker *c, const struct node *place, enum operator_kind op,
		 const struct node *value)
{
	struct inference *inference = inference_of(place);

	if (!inference || type_is_ulong(inference->first) || c->in_sizeof)
		return;
	if (op == OP_OR || op == OP_XOR)
		note_value(c, inference, value);
	if (!operator_may_overflow(op))
		return;

	/* An unsigned amount may really be a negative difference, so a total stays signed. */
	const struct contents amount = signs_of(value, CERTAINLY);
	const struct inference *source = inference_of(value);
	const bool is_huge = (source ? source->contents : amount).huge == CERTAINLY;

	if (inference->first->size < 8)
		merge(&inference->contents, any_sum);
	if (op == OP_SHIFT_LEFT)
		return;
	merge(&inference->contents,
	      (struct contents){ .most = is_huge ? UINT64_MAX : 0,
				 .has_long = range_of(value).has_long,
				 .negative =
					 amount.negative || op == OP_SUBTRACT ? POSSIBLY : NEVER,
				 .huge = is_huge && op == OP_ADD ? CERTAINLY : NEVER });
}

static struct inference *new_inference(struct checker *c, const struct type *type)
{
	struct inference *inference =
		ARENA_NEW(c->arena, struct inference, .first = type_origin(type), .type = type);

	vec_push(c->arena, &c->inferences, inference);
	return inference;
}

static bool may_widen(const struct checker *c, const struct type *type)
{
	return type->kind == TYPE_INTEGER && !c->frame->module->is_prelude;
}

/* An auto variable is recreated in each pass, so its inference is found by source position. */
static void infer_automatic(struct checker *c, struct variable *variable)
{
	const char *name = arena_printf(c->arena, "%p %u %s", (const void *)variable->at.source,
					variable->at.offset, type_origin(variable->type)->name);

	variable->inference = dict_get(&c->automatic_inferences, name);
	if (!variable->inference) {
		variable->inference = new_inference(c, variable->type);
		dict_put(c->arena, &c->automatic_inferences, name, variable->inference);
	}
	variable->type = variable->inference->type;
}

void start_inference(struct checker *c, struct variable *variable)
{
	if (!may_widen(c, variable->type))
		return;
	if (variable->class == VARIABLE_AUTO) {
		infer_automatic(c, variable);
		return;
	}
	variable->inference = new_inference(c, variable->type);
	variable->inference->variable = variable;
}

void start_key_inference(struct checker *c, struct variable *table)
{
	table->key_inferences = ARENA_ARRAY(c->arena, struct inference *, table->keys.count);
	for (size_t i = table->is_per_thread ? THREAD_KEYS : 0; i < table->keys.count; i++) {
		if (!may_widen(c, table->keys.items[i]))
			continue;
		table->key_inferences[i] = new_inference(c, table->keys.items[i]);
		table->key_inferences[i]->variable = table;
		table->key_inferences[i]->key = i + 1;
	}
}

static struct inference *key_inference(const struct variable *table, size_t index)
{
	return table->key_inferences ? table->key_inferences[index] : NULL;
}

static bool holds(const struct type *type, struct contents contents)
{
	const struct contents range = range_of_type(type);

	return contents.least >= range.least && contents.most <= range.most;
}

void note_key(struct checker *c, const struct variable *table, size_t index, const struct node *key)
{
	struct inference *inference = key_inference(table, index);

	if (!inference || !is_integral(key) || c->in_sizeof)
		return;

	const struct type *first = inference->first;
	const struct type *own = type_origin(key->type);

	/* The column of an aggregation is as wide as the widest of its keys. */
	if (first->size < 8 &&
	    !holds(first, key->kind == NODE_CONSTANT ? range_of(key) : range_of_type(own)))
		inference->first = own->size > first->size && (own->is_signed || !first->is_signed)
					   ? type_integer(own->size, own->is_signed)
					   : &type_long;
	note_value(c, inference, key);
}

void note_joined_keys(struct checker *c, const struct variable *a, const struct variable *b)
{
	for (size_t i = 0; i < a->keys.count; i++) {
		if (!key_inference(a, i) || !key_inference(b, i))
			continue;
		add_dependence(c, key_inference(a, i), key_inference(b, i));
		add_dependence(c, key_inference(b, i), key_inference(a, i));
	}
}

/* Propagates to a fixed point. Scanning both ways settles a chain quickly in either order. */
static void spread_contents(struct checker *c)
{
	for (bool has_changed = true; has_changed;) {
		has_changed = false;
		for (size_t i = 0; i < c->dependences.count; i++) {
			const struct dependence *ahead = &c->dependences.items[i];
			const struct dependence *back = &vec_last(&c->dependences) - i;

			has_changed |= merge(&ahead->to->contents, ahead->from->contents);
			has_changed |= merge(&back->to->contents, back->from->contents);
		}
	}
	c->dependences.count = 0;
}

static const struct type *fitting_type(struct checker *c, const struct inference *inference)
{
	const struct contents contents = inference->contents;
	const struct type *first = inference->first;

	if (holds(first, contents))
		return first;

	const bool is_signed = contents.huge == contents.negative
				       ? !type_is_ulong(first)
				       : contents.huge < contents.negative;

	if (!is_signed && contents.huge == CERTAINLY)
		return &type_ulong;
	return type_widened(c->arena, first, is_signed || (!contents.has_long && first->size < 8),
			    !contents.has_long);
}

bool settle_inferences(struct checker *c, struct loc *changed)
{
	bool has_changed = false;

	spread_contents(c);
	vec_each(each, &c->inferences) {
		struct inference *inference = *each;
		struct variable *variable = inference->variable;
		const struct type *type = fitting_type(c, inference);

		if (type_equal(type, inference->type) && type->origin == inference->type->origin &&
		    type->has_narrow_bits == inference->type->has_narrow_bits)
			continue;
		has_changed = true;
		inference->type = type;
		if (!variable)
			continue;
		*changed = variable->at;
		if (inference->key)
			variable->keys.items[inference->key - 1] = type;
		else
			variable->type = type;
	}
	return has_changed;
}
