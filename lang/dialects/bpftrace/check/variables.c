/*
 * Scratch variables, such as $x. A later assignment can widen a variable's type, so a block is
 * checked in rounds until no type changes.
 */
#include <inttypes.h>

#include "lang/dialects/bpftrace/checker.h"
#include "lang/types/tuple.h"

/* A type that still grows after this many rounds must contain itself. */
enum { ROUNDS_MAX = 64 };

/* What the rounds so far have learnt about a variable. */
struct knowledge {
	const struct type *type; /* NULL if nothing has been stored yet */
	/* Its address is taken, so it lives in memory, as a tuple of one. */
	bool is_addressed;
	bool is_awaited; /* it was read in this round while it had no type */
};

struct scratch {
	struct knowledge *known;
	struct node *declaration;
	bool is_fixed;	 /* `let` gave the type */
	bool has_failed; /* the first value stored in it had an error */
};

struct bt_scope {
	struct bt_scope *outer;
	struct node *statements; /* where declarations go */
	struct dict names;	 /* struct scratch */
};

struct bt_variables {
	struct bt_scope *scope, *outermost;
	struct dict knowledge; /* by the address of the name that declares the variable */
	/*
	 * Early releases of bpftrace had no scopes, so old scripts set a variable in each arm of an
	 * `if` and read it afterwards. `declared` counts the declarations of each name in this
	 * round. If a name was declared in several scopes and is read after they have closed, it
	 * goes in `hoisted`, and is then declared in the outermost scope.
	 */
	struct dict declared, hoisted;
	bool has_changed;
};

static const char *key_of(struct bt_checker *b, const struct bt_node *name)
{
	return name->value ? arena_printf(b->arena, "%s %" PRIu64, name->text, name->value)
			   : name->text;
}

void bt_open_scope(struct bt_checker *b, struct node *statements)
{
	struct bt_variables *variables = b->variables;

	variables->scope = ARENA_NEW(b->arena, struct bt_scope, .outer = variables->scope,
				     .statements = statements);
	if (!variables->scope->outer)
		variables->outermost = variables->scope;
}

void bt_close_scope(struct bt_checker *b)
{
	b->variables->scope = b->variables->scope->outer;
}

static struct scratch *find(struct bt_checker *b, const struct bt_node *name)
{
	const char *key = key_of(b, name);

	for (const struct bt_scope *scope = b->variables->scope; scope; scope = scope->outer)
		if (dict_get(&scope->names, key))
			return dict_get(&scope->names, key);
	return NULL;
}

static void apply_type(struct bt_checker *b, struct scratch *scratch)
{
	const struct type *type = scratch->known->type ? scratch->known->type : &type_long;

	if (scratch->known->is_addressed)
		type = type_tuple(b->arena, &(struct type_list){ &type, 1, 0 }, NULL);
	scratch->declaration->variable->type = type;
}

static struct scratch *declare_in(struct bt_checker *b, struct bt_scope *scope,
				  const struct bt_node *name)
{
	struct bt_variables *variables = b->variables;
	const char *key = key_of(b, name);
	unsigned *count = dict_get(&variables->declared, key);
	struct scratch *scratch =
		ARENA_NEW(b->arena, struct scratch,
			  .known = dict_get_number(&variables->knowledge, (uintptr_t)name),
			  .declaration = make_node(b->c, NODE_DECLARE, name->at, &type_void));

	if (!scratch->known) {
		scratch->known = ARENA_ARRAY(b->arena, struct knowledge, 1);
		dict_put_number(b->arena, &variables->knowledge, (uintptr_t)name, scratch->known);
	}
	dict_put(b->arena, &variables->declared, key,
		 ARENA_NEW(b->arena, unsigned, count ? *count + 1 : 1));
	scratch->declaration->variable =
		new_variable(b->c, name->text, name->at, VARIABLE_AUTO, NULL);
	apply_type(b, scratch);
	add_child(b->c, scope->statements, scratch->declaration);
	dict_put(b->arena, &scope->names, key, scratch);
	return scratch;
}

static bool is_unsized(const struct type *type)
{
	return (type->kind == TYPE_STRING && type->string->is_inferred) ||
	       (type->role == ROLE_BUFFER && !buffer_capacity(type));
}

bool bt_declare(struct bt_checker *b, const struct bt_node *name, const struct type *type)
{
	if (find(b, name))
		return !reject(b->c, name->at, "the variable %s is already declared", name->text);

	struct scratch *scratch = declare_in(b, b->variables->scope, name);

	scratch->has_failed = type && type->kind == TYPE_ERROR;
	if (!type || scratch->has_failed)
		return !scratch->has_failed;
	scratch->is_fixed = !is_unsized(type);
	if (scratch->is_fixed || !scratch->known->type)
		scratch->known->type = bt_unify(b, NULL, type);
	if (!scratch->known->type ||
	    !check_variable_type(b->c, name->at, name->text, VARIABLE_AUTO, scratch->known->type)) {
		scratch->has_failed = true;
		return !reject(b->c, name->at, "%s cannot have the type %s", name->text,
			       bt_spell(b, type));
	}
	apply_type(b, scratch);
	return true;
}

static const struct node *reject_undefined(struct bt_checker *b, const struct bt_node *name)
{
	struct bt_variables *variables = b->variables;
	const char *key = key_of(b, name);
	const unsigned *count = dict_get(&variables->declared, key);
	struct suggestion suggestion = { .wanted = name->text };

	if (count && *count > 1 && variables->scope && !dict_get(&variables->hoisted, key)) {
		dict_put(b->arena, &variables->hoisted, key, variables);
		variables->has_changed = true;
	}
	if (count)
		return reject(b->c, name->at,
			      "the variable %s is undefined here, since its braces have ended; "
			      "declare it earlier with let",
			      name->text);
	for (const struct bt_scope *scope = variables->scope; scope; scope = scope->outer)
		vec_each(entry, &scope->names.entries)
			suggest_offer(&suggestion, entry->name);
	return reject(b->c, name->at, "the variable %s is undefined%s", name->text,
		      suggest_phrase(b->arena, &suggestion));
}

static bool store_type(struct bt_checker *b, struct scratch *scratch, const struct bt_node *name,
		       const struct type *stored)
{
	struct knowledge *known = scratch->known;
	const struct type *type =
		scratch->is_fixed ? known->type : bt_unify(b, known->type, stored);

	if (!type || (scratch->is_fixed && !bt_fits(b, type, stored))) {
		scratch->has_failed = !known->type;
		if (!known->type)
			return !reject(b->c, name->at, "%s cannot hold %s", name->text,
				       bt_spell(b, stored));
		return !reject(b->c, name->at, "type mismatch: %s is %s, and cannot hold %s",
			       name->text, bt_spell(b, known->type), bt_spell(b, stored));
	}
	if (!check_variable_type(b->c, name->at, name->text, VARIABLE_AUTO, type)) {
		scratch->has_failed = true;
		return false;
	}
	if (type != known->type) {
		b->variables->has_changed |= known->type || known->is_awaited;
		known->type = type;
		apply_type(b, scratch);
	}
	return true;
}

static const struct node *place_of(struct bt_checker *b, struct loc at,
				   const struct scratch *scratch)
{
	const struct node *place = make_reference(b->c, at, scratch->declaration->variable);

	if (!scratch->known->is_addressed)
		return place;
	return make_field(b->c, at, place, &place->type->record->members.items[0]);
}

static struct scratch *find_or_declare(struct bt_checker *b, const struct bt_node *name)
{
	struct bt_variables *variables = b->variables;
	struct scratch *scratch = find(b, name);

	if (scratch)
		return scratch;
	return declare_in(b,
			  dict_get(&variables->hoisted, key_of(b, name)) ? variables->outermost
									 : variables->scope,
			  name);
}

const struct node *bt_variable(struct bt_checker *b, const struct bt_node *name)
{
	struct scratch *scratch = find(b, name);

	if (!scratch)
		return reject_undefined(b, name);
	if (scratch->has_failed)
		return failure();
	if (!scratch->known->type) {
		scratch->known->is_awaited = true;
		return reject(b->c, name->at, "%s has no type, since nothing is assigned to it",
			      name->text);
	}

	const struct node *place = place_of(b, name->at, scratch);

	if (place->kind != NODE_FIELD || !place->type->string)
		return place;
	return read_tuple_member(b->c, name->at, node_child(place, 0),
				 &(struct member){ .type = place->type });
}

static bool holds_literal(const struct type *type, const struct node *literal)
{
	const bool is_huge = !literal->type->is_signed && literal->value < 0;

	return type_narrow(type, literal->value) == literal->value &&
	       (literal->value >= 0 || type->is_signed != is_huge);
}

const struct node *bt_assign_variable(struct bt_checker *b, const struct bt_node *name,
				      const struct node *value)
{
	if (!b->variables->scope)
		return reject_undefined(b, name);

	struct scratch *scratch = find_or_declare(b, name);

	scratch->has_failed |= failed(value) && !scratch->known->type;
	if (failed(value) || scratch->has_failed || !store_type(b, scratch, name, value->type))
		return failure();

	const struct type *type = scratch->known->type;

	if (scratch->is_fixed && value->is_literal && type->kind == TYPE_INTEGER &&
	    !holds_literal(type, value))
		return reject(b->c, name->at,
			      "type mismatch: %s is %s, and this number does not fit", name->text,
			      bt_spell(b, type));

	const struct node *place = place_of(b, name->at, scratch);

	value = bt_convert(b, value, type);
	if (place->type->kind == TYPE_ARRAY)
		value = convert(b->c, value, place->type, "this value");
	return failed(value) ? value
			     : make_pair(b->c, NODE_ASSIGN, name->at, place->type, place, value);
}

bool bt_is_fixed(struct bt_checker *b, const struct bt_node *name)
{
	const struct scratch *scratch = find(b, name);

	return scratch && scratch->is_fixed;
}

const struct node *bt_check_address(struct bt_checker *b, const struct bt_node *syntax)
{
	struct checker *c = b->c;
	const struct bt_node *operand = bt_child(syntax, 0);

	if (operand->kind != BT_VARIABLE && operand->kind != BT_MAP)
		return reject(c, syntax->at, "'&' takes only a variable or a map");

	const struct node *value = bt_value(b, operand);
	struct scratch *scratch = operand->kind == BT_VARIABLE ? find(b, operand) : NULL;
	const struct bt_node *copy = ARENA_NEW(b->arena, struct bt_node, .kind = BT_VARIABLE,
					       .at = operand->at, .text = operand->text);

	if (failed(value) || !b->variables->scope)
		return failed(value) ? value : reject(c, syntax->at, "a predicate cannot use '&'");

	struct node *sequence = start_sequence(c, syntax->at);

	/* A script cannot point into a map, so the address of a map's value is that of a copy. */
	if (!scratch) {
		scratch = declare_in(b, b->variables->scope, copy);
		scratch->known->is_addressed = true;
		add_child(c, sequence, bt_assign_variable(b, copy, value));
	} else if (!scratch->known->is_addressed) {
		scratch->known->is_addressed = b->variables->has_changed = true;
		apply_type(b, scratch);
	}

	return finish_sequence(c, sequence,
			       make_unary(c, NODE_ADDRESS, syntax->at,
					  bt_pointer_to(b, value->type),
					  place_of(b, syntax->at, scratch)));
}

void bt_infer_variables(struct bt_checker *b, void (*check)(struct bt_checker *, void *),
			void *context)
{
	struct checker *c = b->c;
	struct diag *const diag = c->diag;
	const size_t nodes = c->nodes;
	struct bt_variables variables = { 0 };
	unsigned round = 0;

	b->variables = &variables;
	do {
		c->diag = ARENA_NEW(b->arena, struct diag, .arena = b->arena);
		c->nodes = nodes;
		variables.has_changed = false;
		variables.declared = (struct dict){ 0 };
		check(b, context);
	} while (variables.has_changed && ++round < ROUNDS_MAX && c->nodes <= c->node_limit);
	if (variables.has_changed && !c->diag->errors)
		reject(c, c->clause->at, "the types of this block's variables never stop growing");
	vec_each(message, &c->diag->messages)
		diag_add(diag, *message);
	c->diag = diag;
	b->variables = NULL;
}
