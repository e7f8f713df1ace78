/* Assignments, plain and compound. */
#include <string.h>

#include "lang/check/checker.h"
#include "lang/types/tuple.h"

/*
 * Whether a pointer comes from a variable or a call, and so may point into the script's own memory.
 */
static bool may_point_inside(const struct node *pointer)
{
	switch (pointer->kind) {
	case NODE_CONSTANT:
	case NODE_INPUT:
	case NODE_INTRINSIC:
		return false;
	case NODE_FOREIGN:
	case NODE_FIELD:
	case NODE_INDEX:
	case NODE_ADDRESS:
	case NODE_CONVERT:
	case NODE_BINARY:
		return may_point_inside(node_child(pointer, 0));
	default:
		return pointer->kind != NODE_TEXT;
	}
}

/* Rejects a packed member: updates, and stores to bit-fields, need an aligned word. */
static bool check_aligned(struct checker *c, struct loc at, const struct node *place)
{
	return !is_packed_part(place) ||
	       !reject(c, at,
		       "a member of a packed struct cannot be updated in place; copy it to a variable");
}

bool check_assignable(struct checker *c, struct loc at, const struct node *place)
{
	const struct node *root = node_root(place);

	if (failed(place))
		return false;
	if (place->type->kind == TYPE_ARRAY && !is_text_like(place->type) &&
	    rules_of(c)->rejects_array_assignment)
		return !reject(c, at, "an array cannot be assigned whole");
	if (place->kind == NODE_FIELD && type_is_tuple(node_child(place, 0)->type))
		return !reject(c, at, "a tuple or record can only be assigned whole");
	if (root->kind == NODE_FOREIGN)
		return (rules_of(c)->addresses_variables && !root->global &&
			may_point_inside(root)) ||
		       !reject(c, at, "a script cannot write to the memory that it traces");
	if (root->kind == NODE_ELEMENT && root != place &&
	    !root->variable->traits.has_assignable_members)
		return !reject(c, at, "an element of '%s' can only be assigned whole",
			       root->variable->name);
	if (root->kind != NODE_VARIABLE && root->kind != NODE_ELEMENT)
		return !reject(c, at, "only a variable or an element can be assigned");
	return !place->bit_width || check_aligned(c, at, place);
}

/* Whether assigning 0 resets the place, even if it is a struct. */
static bool is_reset_by_zero(const struct checker *c, const struct node *place)
{
	if (place->kind == NODE_ELEMENT)
		return place->variable->traits.zero_deletes;
	return place->kind == NODE_VARIABLE && place->variable->class == VARIABLE_THREAD &&
	       rules_of(c)->zero_clears_thread_records;
}

static const struct node *free_record(struct checker *c, struct loc at, const struct node *place)
{
	if (place->kind == NODE_ELEMENT)
		return add_child(c, make_intrinsic(c, INTRINSIC_DELETE, "delete", at, &type_void),
				 place);

	struct node *zeros = make_node(c, NODE_BYTES, at, place->type);

	zeros->bytes = arena_alloc(c->arena, type_size(place->type));
	return make_pair(c, NODE_ASSIGN, at, place->type, place, zeros);
}

const struct node *make_assignment(struct checker *c, struct loc at, const struct node *place,
				   const struct node *value)
{
	if (!check_assignable(c, at, place))
		return failure();
	if (type_is_record(place->type) && is_null_constant(value) && is_reset_by_zero(c, place))
		return free_record(c, at, place);
	value = value_for(c, place, value);
	note_assignment(c, place, value);

	const struct variable *variable = node_root(place)->variable;

	value = convert(c, value, place->type,
			variable ? arena_printf(c->arena, "a value for '%s'", variable->name)
				 : "this value");
	return failed(value) ? value : make_pair(c, NODE_ASSIGN, at, place->type, place, value);
}

/* Evaluates a place's keys once, in `block`, so that the place can be used several times. */
static const struct node *bind_keys(struct checker *c, struct node *block, const struct node *place)
{
	struct node *bound = make_node(c, place->kind, place->at, place->type);

	bound->variable = place->variable;
	vec_each(key, &place->children)
		add_child(c, bound, bind_value(c, block, *key));
	return bound;
}

/* `s += t` is `s = s + t`. */
static const struct node *make_append(struct checker *c, struct loc at, const struct node *place,
				      const struct node *value)
{
	struct node *block = make_node(c, NODE_BLOCK, at, &type_void);
	const struct node *target = bind_keys(c, block, place);

	return add_child(c, block,
			 make_assignment(c, at, target, make_binary(c, OP_ADD, at, target, value)));
}

static struct node *make_change(struct checker *c, enum operator_kind op, struct loc at,
				const struct node *place, const struct node *value)
{
	const struct type *type = operation_type(c, op, place, operator_shifts(op) ? place : value);
	struct node *update = make_pair(c, NODE_UPDATE, at, place->type, place,
					cast(c, value, working_type(c, type)));

	update->op = op;
	return update;
}

static bool may_change(const struct node *node, const void *root)
{
	const struct variable *variable = ((const struct node *)root)->variable;

	if (node->kind != NODE_ASSIGN && node->kind != NODE_UPDATE &&
	    node->intrinsic != INTRINSIC_DELETE)
		return false;

	const struct variable *changed = node_root(node_child(node, 0))->variable;

	/*
	 * A place with no root variable is reached through a pointer, so it may alias any variable
	 * whose address is taken.
	 */
	return changed == variable || (!variable && changed->is_addressed) ||
	       (!changed && variable->is_addressed);
}

static const struct node *make_update(struct checker *c, const struct syntax *syntax,
				      const struct node *place, const struct node *value)
{
	const enum operator_kind op = syntax->op;
	const struct type *type = place->type;

	if (!check_assignable(c, syntax->at, place) || failed(value))
		return failure();
	if (type->kind == TYPE_STRING && op == OP_ADD && is_text_like(value->type))
		return make_append(c, syntax->at, place, value);
	if (!type_is_scalar(type) || type->kind == TYPE_FLOAT || value->type->kind != TYPE_INTEGER)
		return reject(c, syntax->at, "'%s' cannot combine %s and %s", operator_spelling(op),
			      spell(c, type), spell(c, value->type));
	if (!check_operands(c, op, syntax->at, place, value))
		return failure();
	if (type->kind == TYPE_POINTER && (op == OP_ADD || op == OP_SUBTRACT))
		value = scale_for(c, type, value);
	if (failed(value) || !check_aligned(c, syntax->at, place))
		return failure();
	value = value_for(c, place, value);
	note_update(c, place, op, value);

	struct node *update = make_change(c, op, syntax->at, place, value);

	update->yields_old = syntax->kind == SYNTAX_POSTFIX;
	update->reads_first = node_any(value, may_change, node_root(place));
	return update;
}

const struct node *check_exchange(struct checker *c, const struct builtin *builtin,
				  struct syntax *call)
{
	if (!check_argument_count(c, builtin->name, call->at, call->children.count, 2, 2))
		return failure();

	const struct node *value = check_value(c, syntax_child(call, 1));
	const struct node *place = check_place(c, syntax_child(call, 0), &type_long);

	if (!check_assignable(c, call->at, place) || failed(value) ||
	    !check_aligned(c, call->at, place))
		return failure();
	if (place->type->kind != TYPE_INTEGER || value->type->kind != TYPE_INTEGER)
		return reject(c, call->at, "exchange() takes integers, not %s and %s",
			      spell(c, place->type), spell(c, value->type));
	/* For inference, exchange() is like `|=`: the variable must hold every bit of the value. */
	note_update(c, place, OP_OR, value);

	struct node *update = make_pair(c, NODE_UPDATE, call->at, place->type, place,
					cast(c, value, place->type));

	update->op = OP_NONE;
	update->yields_old = true;
	return update;
}

/* `s[i] = c` replaces the whole string. */
static const struct node *assign_character(struct checker *c, const struct syntax *assignment,
					   const struct node *value)
{
	const struct loc at = assignment->at;
	struct node *sequence = start_sequence(c, at);
	struct character character = check_character(c, syntax_child(assignment, 0));

	if (failed(character.string) || failed(character.index) || failed(value))
		return failure();
	character.string = bind_keys(c, sequence, character.string);
	character.index = bind_value(c, sequence, character.index);

	const struct node *old = read_character_of(c, at, character);

	if (assignment->op != OP_NONE) {
		old = bind_value(c, sequence, old);
		value = make_binary(c, assignment->op, at, old, value);
	}
	value = bind_value(c, sequence, convert(c, value, old->type, "a character"));

	const struct node *values[] = { require_not_null(c, character.string), character.index,
					value };
	const struct node *changed =
		expand_function(c, dict_get(&c->prelude.functions, "with_character"), "[]", at,
				&(struct node_list){ values, COUNT_OF(values), 0 });

	add_child(c, sequence, make_assignment(c, at, character.string, changed));
	return finish_sequence(c, sequence, assignment->kind == SYNTAX_POSTFIX ? old : value);
}

/* In `thread:cpu = cpu`, the right side is the built-in, which the variable hides elsewhere. */
static const struct node *check_assigned_value(struct checker *c, const struct syntax *assignment)
{
	const struct syntax *to = syntax_child(assignment, 0);
	struct syntax *from = syntax_child(assignment, 1);
	const bool is_namesake = to->kind == SYNTAX_NAME && from->kind == SYNTAX_NAME &&
				 to->storage != STORAGE_DEFAULT &&
				 from->storage == STORAGE_DEFAULT &&
				 strcmp(to->text, from->text) == 0;
	const struct variable *variable = is_namesake ? find_variable(c, from) : NULL;

	if (is_namesake && is_builtin_variable(c, from->text) &&
	    (!variable || variable == find_variable(c, to)) && !rules_of(c)->has_separate_scopes)
		return check_hidden_name(c, from);
	return check_value(c, from);
}

static const struct node *check_plain_assignment(struct checker *c, const struct syntax *syntax,
						 const struct node *value)
{
	const struct node *place = check_assigned_place(c, syntax, value);
	const struct node *assignment = make_assignment(c, syntax->at, place, value);
	struct syntax *amount = failed(assignment) || value->type->kind != TYPE_INTEGER
					? NULL
					: counted_amount(c, syntax, place);

	if (!amount || is_packed_part(place))
		return assignment;
	return make_change(c, syntax_child(syntax, 1)->op, syntax->at, place,
			   value_for(c, place, check_value(c, amount)));
}

const struct node *check_assignment(struct checker *c, struct syntax *syntax)
{
	struct syntax *target = syntax_child(syntax, 0);

	if (syntax_root(target)->kind == SYNTAX_AGGREGATION)
		return check_aggregation(c, syntax);

	const struct node *value = check_assigned_value(c, syntax);

	if (is_character(c, target))
		return assign_character(c, syntax, value);
	if (syntax->op == OP_NONE)
		return check_plain_assignment(c, syntax, value);
	/* A variable first seen in `n++` or `n += x` is a long. */
	return make_update(
		c, syntax,
		check_place(c, target, type_is_scalar(value->type) ? &type_long : value->type),
		value);
}
