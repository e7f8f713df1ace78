/* Data-flow analysis of strings: their sizes, and whether they can be traced text or NULL. */
#include "lang/base/bits.h"
#include "lang/check/checker.h"
#include "lang/types/opaque.h"

/* A string that still grows after this many rounds is in a cycle, as in `s = s + "x"`. */
enum { EXACT_ROUNDS = 6 };

uint32_t longest_string(const struct checker *c)
{
	return (uint32_t)max_u64(STRING_MAX, c->settings->string_bytes + CUT_TRAILER_MAX);
}

uint32_t largest_shared_object(const struct checker *c)
{
	return 4 * longest_string(c);
}

uint32_t string_limit(const struct checker *c)
{
	return c->user.dialect->rules.has_sized_strings ? (uint32_t)c->settings->string_characters
							: longest_string(c);
}

const struct type *inferred_string(struct checker *c)
{
	const uint32_t limit = rules_of(c)->has_sized_strings ? string_limit(c) : 0;

	return type_string(c->arena, (struct string_shape){ .is_inferred = true, .limit = limit });
}

const struct node *limit_string(struct checker *c, const struct node *value)
{
	if (value->type->kind != TYPE_STRING || value->kind == NODE_TEXT ||
	    !rules_of(c)->has_sized_strings)
		return value;

	const struct type *type = inferred_string(c);

	add_flow(c, type, value->type, NULL);
	return make_unary(c, NODE_CONVERT, value->at, type, value);
}

const struct node *make_null_string(struct checker *c, struct loc at)
{
	static const uint64_t word = NULL_STRING_WORD;
	struct node *node =
		make_node(c, NODE_BYTES, at,
			  type_string(c->arena, (struct string_shape){ .may_be_null = true }));

	node->bytes = &word;
	return node;
}

const struct node *require_not_null(struct checker *c, const struct node *value)
{
	if (value->type->kind != TYPE_STRING || value->kind == NODE_TEXT ||
	    value->intrinsic == INTRINSIC_C_CALL || !rules_of(c)->has_sized_strings)
		return value;
	return add_child(c,
			 make_intrinsic(c, INTRINSIC_NOT_NULL, "not null", value->at, value->type),
			 value);
}

/*
 * An unassigned element, member or thread variable is NULL, and is stored as an empty string. So is
 * a missing macro argument.
 */
const struct node *make_null_test(struct checker *c, const struct node *string)
{
	const struct node *root =
		node_root(string->kind == NODE_CONVERT ? node_child(string, 0) : string);
	const bool may_be_unset = root->kind == NODE_ELEMENT ||
				  (root->kind == NODE_VARIABLE &&
				   (root != string || root->variable->class == VARIABLE_THREAD));

	if (may_be_unset || (root->kind == NODE_TEXT && is_macro(root->at)))
		return make_binary(c, OP_EQUAL, string->at, string, make_text(c, string->at, ""));
	if (root->kind == NODE_VARIABLE && root->variable->class == VARIABLE_FIRING)
		root->type->string->may_be_null = true;
	return add_child(c, make_intrinsic(c, INTRINSIC_IS_NULL, "is null", string->at, &type_int),
			 string);
}

void add_flow(struct checker *c, const struct type *to, const struct type *first,
	      const struct type *second)
{
	vec_push(c->arena, &c->flows,
		 { to->string, first->string, second ? second->string : NULL });
}

static bool follow(const struct string_flow *flow, uint32_t longest, bool is_exact)
{
	const struct string_shape second =
		flow->second ? *flow->second : (struct string_shape){ 0 };
	const uint32_t limit = flow->to->limit ? flow->to->limit : longest;
	const uint32_t needed =
		(uint32_t)min_u64(max_u64(flow->first->capacity, flow->first->room) +
					  max_u64(second.capacity, second.room),
				  limit);
	const bool grows =
		flow->to->is_inferred && !flow->to->is_settled && needed > flow->to->capacity;
	const bool is_tainted =
		!flow->to->is_traced && (flow->first->is_traced || second.is_traced);
	const bool admits_null =
		!flow->to->may_be_null && flow->first->may_be_null && !flow->second;

	if (grows)
		flow->to->capacity = is_exact ? needed : limit;
	flow->to->is_traced |= is_tainted;
	flow->to->may_be_null |= admits_null;
	return grows || is_tainted || admits_null;
}

void settle_strings(struct checker *c, uint32_t key_characters)
{
	const struct string_flow *flows = c->flows.items;
	const size_t count = c->flows.count;
	bool changed = true;

	/* Alternating the direction settles a long chain of assignments in few rounds. */
	for (unsigned round = 0; changed; round++) {
		changed = false;
		for (size_t i = 0; i < count; i++)
			changed |= follow(&flows[round % 2 ? count - 1 - i : i], longest_string(c),
					  round < EXACT_ROUNDS);
	}

	/* If the script raised the limit on strings, that applies to keys too. */
	if (longest_string(c) > STRING_MAX)
		key_characters = longest_string(c);

	const uint32_t longest_key =
		(uint32_t)max_u64(key_characters, c->user.dialect->rules.has_sized_strings
							  ? string_limit(c)
							  : c->longest_declared_string);

	vec_each(table, &c->script->tables)
		vec_each(key, &(*table)->keys)
			if ((*key)->kind == TYPE_STRING && (*key)->string->capacity > longest_key)
				(*key)->string->capacity = longest_key;
}

static void freeze_type(const struct type *type)
{
	if (type && type->kind == TYPE_STRING)
		type->string->is_settled = true;
}

void freeze_strings(struct checker *c)
{
	vec_each(flow, &c->flows)
		flow->to->is_settled = true;
	c->flows.count = 0;
	vec_each(variable, &c->script->lasting_variables)
		freeze_type((*variable)->type);
	vec_each(table, &c->script->tables) {
		freeze_type((*table)->type);
		vec_each(key, &(*table)->keys)
			freeze_type(*key);
	}
}
