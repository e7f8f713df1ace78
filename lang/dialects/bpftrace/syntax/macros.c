/* bpftrace's macros: their definitions, and their expansion into the blocks that call them. */
#include <inttypes.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/checker.h"
#include "lang/dialects/bpftrace/syntax/parser.h"

enum { NODES_MAX = 1000000, OVERLOADS_MAX = 256 };

/* One call of a macro. Its arguments are expanded at each mention, in the scope of the `caller`. */
struct expansion {
	const struct bt_macro *macro;
	const struct bt_node *call;
	const struct expansion *caller; /* NULL in a probe's own block */
	uint64_t number;
};

static struct bt_node *expand(struct bt_parser *p, const struct expansion *scope,
			      const struct bt_node *node);

static void parse_parameters(struct bt_parser *p, struct bt_macro *macro)
{
	struct dict names = { 0 };

	do {
		const struct loc at = p->token.at;
		const enum bt_kind kind = p->token.kind == TOKEN_VARIABLE ? BT_VARIABLE
					  : p->token.kind == TOKEN_MAP	  ? BT_MAP
									  : BT_NAME;
		const char *name =
			kind == BT_NAME ? bt_expect_kind(p, TOKEN_NAME, "a parameter") : bt_take(p);

		if (dict_get(&names, name))
			bt_fail(p, at, "the macro already has a parameter %s", name);
		dict_put(p->arena, &names, name, macro);
		vec_push(p->arena, &macro->parameters, bt_leaf(p, kind, at, name));
	} while (bt_accept(p, ","));
}

static bool have_same_parameters(const struct bt_macro *one, const struct bt_macro *other)
{
	bool are_same = one->parameters.count == other->parameters.count;

	for (size_t i = 0; are_same && i < one->parameters.count; i++)
		are_same = one->parameters.items[i]->kind == other->parameters.items[i]->kind;
	return are_same;
}

void bt_parse_macro(struct bt_parser *p)
{
	struct bt_macro *macro = ARENA_NEW(p->arena, struct bt_macro, .at = p->token.at);
	unsigned overloads = 0;

	macro->name = bt_expect_kind(p, TOKEN_NAME, "the name of the macro");
	bt_expect(p, "(");
	if (!bt_token_is(p->token, ")"))
		parse_parameters(p, macro);
	bt_expect(p, ")");
	macro->body = bt_parse_block(p);
	macro->next = dict_get(&p->reading->macros, macro->name);
	for (const struct bt_macro *other = macro->next; other; other = other->next) {
		if (have_same_parameters(macro, other))
			bt_fail(p, macro->at, "Redefinition of macro: %s; it is also defined at %s",
				macro->name, loc_mention(p->arena, other->at, macro->at));
		if (++overloads == OVERLOADS_MAX)
			bt_fail(p, macro->at, "at most %d macros can share a name", OVERLOADS_MAX);
	}
	dict_put(p->arena, &p->reading->macros, macro->name, macro);
}

/* How many of the macro's $ and @ parameters the call fills; -1 if it does not fit. */
static int closeness(const struct bt_macro *macro, const struct bt_node *call)
{
	int count = 0;

	if (macro->parameters.count != call->children.count)
		return -1;
	for (size_t i = 0; i < call->children.count; i++) {
		const enum bt_kind kind = macro->parameters.items[i]->kind;

		if (kind != BT_NAME && kind != bt_child(call, i)->kind)
			return -1;
		count += kind != BT_NAME;
	}
	return count;
}

/*
 * Picks the overload that fits the call best; in a tie, the first one defined. NULL if none fits.
 */
static const struct bt_macro *choose_overload(const struct bt_macro *macro,
					      const struct bt_node *call)
{
	const struct bt_macro *best = NULL;

	for (int most = 0; macro; macro = macro->next) {
		if (closeness(macro, call) >= most) {
			most = closeness(macro, call);
			best = macro;
		}
	}
	return best;
}

static void reject_arguments(struct bt_parser *p, const struct bt_macro *macro,
			     const struct bt_node *call)
{
	struct name_list forms = { 0 };

	for (; macro; macro = macro->next) {
		struct name_list names = { 0 };

		vec_each(parameter, &macro->parameters)
			vec_push(p->arena, &names, (*parameter)->text);
		vec_push(p->arena, &forms,
			 arena_printf(p->arena, "%s(%s)", macro->name,
				      names.count ? names_joined(p->arena, &names, ", ") : ""));
	}
	bt_fail(p, call->at, "Call to %s() has arguments that do not match any definition: %s",
		call->text, names_joined(p->arena, &forms, " or "));
}

static struct bt_node *expand_call(struct bt_parser *p, const struct expansion *scope,
				   const struct bt_macro *macro, const struct bt_node *call)
{
	const struct expansion inner = { macro, call, scope, ++p->reading->expansions };

	for (const struct expansion *outer = scope; outer; outer = outer->caller)
		if (outer->macro == macro)
			bt_fail(p, call->at, "Recursive macro call detected: %s() calls itself",
				macro->name);

	struct bt_node *body = expand(p, &inner, macro->body);

	body->at = call->at;
	return body;
}

/* What the call gave for the parameter that `name` mentions; NULL if it is not a parameter. */
static const struct bt_node *argument_for(const struct expansion *scope, const struct bt_node *name)
{
	if (!scope || (name->kind != BT_VARIABLE && name->kind != BT_MAP && name->kind != BT_NAME &&
		       name->kind != BT_TYPE_NAME))
		return NULL;
	for (size_t i = 0; i < scope->macro->parameters.count; i++)
		if (strcmp(scope->macro->parameters.items[i]->text, name->text) == 0)
			return bt_child(scope->call, i);
	return NULL;
}

static void check_in_macro(struct bt_parser *p, const struct expansion *scope,
			   const struct bt_node *node)
{
	if (node->kind == BT_MAP)
		bt_fail(p, node->at,
			"Unhygienic access to map: %s. Pass it to %s() as an argument.", node->text,
			scope->macro->name);
	else if (node->kind == BT_RETURN)
		bt_fail(p, node->at, "'return' is not allowed in a macro");
	else if (node->kind == BT_LET && argument_for(scope, bt_child(node, 0)))
		bt_fail(p, node->at, "Variable declaration shadows macro arg %s",
			bt_child(node, 0)->text);
}

/*
 * In `sizeof(x[0])`, a macro's parameter x was parsed as a type. If the call gave it an expression,
 * this turns the array type back into an index.
 */
static void restore_index(struct bt_parser *p, struct bt_node *node)
{
	if (node->kind != BT_TYPE_ARRAY || bt_is_type(bt_child(node, 0)))
		return;
	node->kind = BT_INDEX;
	vec_push(p->arena, &node->children,
		 ARENA_NEW(p->arena, struct bt_node, .kind = BT_INTEGER, .at = node->at,
			   .value = node->value));
}

/*
 * A macro's parameter in the place of a type, as in a cast, may have been given a type's bare name.
 * That was parsed as an expression, so this turns it back into a type.
 */
static void restore_type(struct bt_parser *p, const struct bt_node *node)
{
	struct bt_node *type = bt_child(node, 0);

	if (node->kind != BT_CAST && node->kind != BT_TYPE_POINTER && node->kind != BT_LET)
		return;
	if (node->kind == BT_LET)
		type = bt_child(node, 1);
	if (type && type->kind == BT_NAME)
		type->kind = BT_TYPE_NAME;
	else if (type && !bt_is_type(type))
		bt_fail(p, type->at, "the macro uses this argument as a type; write typeof(...)");
}

/*
 * Checks that string literals fit in max_strlen. Format strings, and literals that only name
 * something, are exempt.
 */
static void check_literals(struct bt_parser *p, const struct bt_node *parent)
{
	const uint64_t most = p->reader->input->settings->string_bytes;
	const bool is_format = parent->kind == BT_CALL && strcmp(parent->text, "printf") == 0;

	if (parent->kind == BT_PARAMETER ||
	    (parent->kind == BT_CALL && !is_format && strcmp(parent->text, "print") != 0))
		return;
	for (size_t i = is_format; i < parent->children.count; i++) {
		const struct bt_node *child = bt_child(parent, i);

		if (child && child->kind == BT_STRING && child->value >= most &&
		    *loc_text(child->at) == '"')
			bt_fail(p, child->at,
				"String is too long (over %" PRIu64 " bytes); raise max_strlen",
				most);
	}
}

static bool is_call(const struct bt_node *node)
{
	return node->kind == BT_CALL || node->kind == BT_NAME;
}

static bool is_config(struct bt_parser *p, const struct expansion *scope,
		      const struct bt_node *node)
{
	return is_call(node) && !node->children.count && strcmp(node->text, "config") == 0 &&
	       !argument_for(scope, node) && !dict_get(&p->reading->macros, node->text);
}

/* The value of `config` or of a member of it; NULL for any other node. */
static struct bt_node *expand_config(struct bt_parser *p, const struct expansion *scope,
				     const struct bt_node *node)
{
	if (node->kind == BT_MEMBER && is_config(p, scope, bt_child(node, 0)))
		return bt_config_member(p, node->text, node->at);
	return is_config(p, scope, node) ? bt_config_record(p, node->at) : NULL;
}

/*
 * Strips the prefix from __builtin_NAME, a built-in's second name, which a script's macro cannot
 * hide.
 */
static const char *without_builtin_prefix(const char *name)
{
	static const char prefix[] = "__builtin_";

	if (starts_with(name, prefix) &&
	    is_word_in(name + strlen(prefix),
		       "comm cpid cpu elapsed func ncpus probe probetype retval usermode"))
		return name + strlen(prefix);
	return name;
}

static struct bt_node *expand_node(struct bt_parser *p, const struct expansion *scope,
				   const struct bt_node *node)
{
	const struct bt_node *argument = argument_for(scope, node);

	if (scope && argument)
		return expand(p, scope->caller, argument);
	if (is_call(node) &&
	    (node->kind == BT_CALL || !is_word_in(node->text, BT_RESERVED_NAMES))) {
		const struct bt_macro *named = dict_get(&p->reading->macros, node->text);
		const struct bt_macro *macro = choose_overload(named, node);

		if (macro)
			return expand_call(p, scope, macro, node);
		if (named && !bt_is_builtin(node->text) && node->kind == BT_CALL)
			reject_arguments(p, named, node);
	}

	struct bt_node *setting = expand_config(p, scope, node);

	if (setting)
		return setting;
	if (node->kind == BT_TYPEINFO)
		bt_use_unstable(p, "typeinfo", node->at);
	if (is_call(node) && is_word_in(node->text, "tseries dw_ustack"))
		bt_use_unstable(p, node->text, node->at);

	struct bt_node *copy = arena_copy(p->arena, node, sizeof(*node));

	if (node->kind == BT_IMPORT) {
		bt_use_unstable(p, "import_statement", node->at);
		copy->text = bt_import_problem(p, node);
		return copy;
	}
	if (node->kind == BT_NAME)
		copy->text = without_builtin_prefix(node->text);
	if (scope)
		check_in_macro(p, scope, node);
	if (scope && node->kind == BT_VARIABLE)
		copy->value = scope->number;
	if (!node->children.count)
		return copy;
	vec_move(p->arena, &copy->children);
	/* The other children of offsetof are the names of members. */
	for (size_t i = 0; i < (node->kind == BT_OFFSETOF ? 1 : node->children.count); i++)
		if (bt_child(node, i))
			copy->children.items[i] = expand(p, scope, bt_child(node, i));
	restore_index(p, copy);
	restore_type(p, copy);
	check_literals(p, copy);
	return copy;
}

static struct bt_node *expand(struct bt_parser *p, const struct expansion *scope,
			      const struct bt_node *node)
{
	if (++p->reading->nodes > NODES_MAX)
		bt_fail(p, node->at, "the script is too large once its macros are expanded");
	if (p->depth >= NESTING_MAX)
		bt_fail(p, node->at, "this is nested more than %d deep", NESTING_MAX);
	if (p->has_failed)
		return bt_leaf(p, BT_INTEGER, node->at, NULL);
	p->depth++;

	struct bt_node *expanded = expand_node(p, scope, node);

	p->depth--;
	return expanded;
}

void bt_expand_macros(struct bt_parser *p, struct bt_block *block)
{
	if (block->predicate)
		block->predicate = expand(p, NULL, block->predicate);
	block->body = expand(p, NULL, block->body);
}
