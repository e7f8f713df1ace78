/* Places (lvalues): members, elements and dereferenced pointers. */
#include <inttypes.h>
#include <string.h>

#include "lang/base/str.h"
#include "lang/check/checker.h"
#include "lang/types/tuple.h"

static bool holds_string(struct checker *c, const struct syntax *syntax)
{
	const bool is_element = syntax->kind == SYNTAX_INDEX && rules_of(c)->has_one_subscript;
	const struct syntax *name = is_element ? syntax_child(syntax, 0) : syntax;
	const struct variable *variable = name->kind == SYNTAX_NAME ? find_variable(c, name) : NULL;

	return variable && (variable->class == VARIABLE_TABLE) == is_element && variable->type &&
	       variable->type->kind == TYPE_STRING;
}

bool is_character(struct checker *c, const struct syntax *syntax)
{
	const bool is_first = syntax->kind == SYNTAX_UNARY && syntax->op == OP_DEREFERENCE &&
			      rules_of(c)->has_sized_strings;

	return (is_first || (syntax->kind == SYNTAX_INDEX && syntax->children.count == 2)) &&
	       !c->frame->module->is_prelude && holds_string(c, syntax_child(syntax, 0));
}

struct character check_character(struct checker *c, const struct syntax *syntax)
{
	const struct node *string = check_value(c, syntax_child(syntax, 0));
	struct syntax *index = syntax_child(syntax, 1);

	return (struct character){ string,
				   index ? convert(c, check_value(c, index), &type_long, "an index")
					 : make_constant(c, syntax->at, &type_long, 0) };
}

const struct node *read_character_of(struct checker *c, struct loc at, struct character character)
{
	const struct node *byte = call_prelude(
		c, "character_at", at, require_not_null(c, character.string), character.index);

	return rules_of(c)->char_is_signed ? cast(c, byte, &type_char_signed) : byte;
}

/* Whether a read of this type may be of a system call's buffer; see alias_buffers.pb. */
static bool may_need_conversion(struct checker *c, const struct type *type,
				const struct node *address)
{
	if (c->frame->module->is_prelude || !c->clause || !c->site || failed(address) ||
	    address->kind == NODE_CONSTANT || !c->site->hook->is_syscall)
		return false;
	/* A dialect with copyin() converts there, and its pointers lead to the copy. */
	if (rules_of(c)->addresses_variables)
		return false;
	return !type_is_record(type) || !type->name ||
	       is_word_in(type->name, "stat stat64 timeval") ||
	       type != c->environment->kernel_type(c->environment, type->kind, type->name);
}

const struct node *make_foreign(struct checker *c, struct loc at, const struct type *type,
				const struct node *address)
{
	c->script->assumes_width |= !c->frame->module->is_prelude && type_depends_on_width(type);
	if (may_need_conversion(c, type, address) &&
	    ask_site(c, ASK_ALIAS_CONVERSION, 0, "a pointer", at)->value)
		address = cast(c,
			       call_prelude(c, "converted_address", at,
					    cast(c, address, &type_ulong), NULL),
			       address->type);
	return make_unary(c, NODE_FOREIGN, at, type, address);
}

const struct node *dereference(struct checker *c, struct loc at, const struct node *pointer)
{
	if (pointer->type->kind == TYPE_ARRAY)
		return make_pair(c, NODE_INDEX, at, pointer->type->target, pointer,
				 make_constant(c, at, &type_long, 0));
	if (failed(pointer))
		return pointer;
	if (pointer->type->kind == TYPE_VIEW)
		return dereference_view(c, at, pointer);
	if (pointer->type->kind == TYPE_STRING && rules_of(c)->has_sized_strings)
		return read_character_of(
			c, at, (struct character){ pointer, make_constant(c, at, &type_long, 0) });
	if (pointer->type->kind != TYPE_POINTER)
		return reject(c, at, "%s is not a pointer; cast it, or declare a prototype",
			      spell(c, pointer->type));

	const struct type *target = pointer->type->target;

	if (type_is_complete(target))
		return make_foreign(c, at, target, pointer);
	const char *problem = type_is_record(target)
				      ? c->environment->kernel_types_problem(c->environment)
				      : NULL;

	if (problem)
		return reject_machine(c, at, problem);
	if (type_is_record(target) && target->name &&
	    (problem = c->environment->kernel_conflict(c->environment, target->name)))
		return reject(c, at, "%s", problem);
	if (type_is_record(target))
		return reject(c, at, "neither the script nor the kernel defines %s",
			      spell(c, target));
	return reject(c, at, "%s cannot be followed; cast it to another pointer",
		      spell(c, pointer->type));
}

/* Computes a place's address if it is a constant, as offsetof needs. */
static bool constant_address(const struct node *place, uint64_t *address)
{
	const struct node *last = vec_last(&place->children);

	if (place->kind == NODE_FOREIGN) {
		*address = (uint64_t)last->value;
		return last->kind == NODE_CONSTANT;
	}
	if (!constant_address(node_child(place, 0), address))
		return false;
	*address += place->kind == NODE_FIELD ? (uint64_t)place->value / 8
					      : (uint64_t)last->value * type_size(place->type);
	return place->kind == NODE_FIELD || last->kind == NODE_CONSTANT;
}

const struct node *address_of(struct checker *c, struct loc at, const struct node *place)
{
	const struct type *type = type_pointer(c->arena, place->type);
	const struct node *root = node_root(place);
	const bool is_own_part =
		root != place && (root->kind == NODE_VARIABLE || root->kind == NODE_ELEMENT);
	uint64_t address;

	if (is_own_part && (rules_of(c)->addresses_variables || c->frame->module->is_prelude))
		root->variable->is_addressed = true;
	else if (root->kind != NODE_FOREIGN)
		return reject(c, at, "only what a pointer leads to%s has an address",
			      rules_of(c)->addresses_variables ? ", or a part of a variable," : "");
	if (place->bit_width)
		return reject(c, at, "a bit-field has no address");
	if (!is_own_part && constant_address(place, &address))
		return make_constant(c, at, type, (int64_t)address);
	return make_unary(c, NODE_ADDRESS, at, type, place);
}

const struct node *string_address(struct checker *c, const struct node *string)
{
	const struct type *type = type_pointer(c->arena, &type_char_signed);

	if (string->kind == NODE_TEXT ||
	    (string->kind == NODE_VARIABLE && string->variable->class == VARIABLE_GLOBAL))
		return make_unary(c, NODE_ADDRESS, string->at, type, string);
	return cast(c, call_prelude(c, "string_in_scratch", string->at, string, NULL), type);
}

bool is_packed_part(const struct node *place)
{
	if (node_root(place)->kind == NODE_FOREIGN)
		return false;
	for (; place->kind == NODE_FIELD || place->kind == NODE_INDEX; place = node_child(place, 0))
		if (type_alignment(node_child(place, 0)->type) < type_alignment(place->type))
			return true;
	return false;
}

const struct node *make_field(struct checker *c, struct loc at, const struct node *record,
			      const struct member *member)
{
	struct node *field = make_unary(c, NODE_FIELD, at, member->type, record);

	field->value = (int64_t)member->bit_offset;
	field->bit_width = member->bit_width;
	if (member->bit_width && is_packed_part(field) &&
	    member->bit_offset % (8 * type_size(member->type)) + member->bit_width >
		    8 * type_size(member->type))
		return reject(
			c, at,
			"this bit-field of a packed struct can be read only through a pointer");
	return field;
}

void offer_members(struct suggestion *suggestion, const struct type *type)
{
	vec_each(member, &type_record(type)->members) {
		if (member->name)
			suggest_offer(suggestion, member->name);
		else if (type_is_record(member->type))
			offer_members(suggestion, member->type);
	}
}

static bool has_builtin_members(struct checker *c, const char *name)
{
	const struct builtin *builtin = find_builtin(c, BUILTIN_VARIABLE, name);

	return builtin && builtin->has_members;
}

static const struct node *check_member(struct checker *c, const struct syntax *syntax)
{
	const struct syntax *owner = syntax_child(syntax, 0);

	if (is_named_argument(syntax))
		return ask_site(c, ASK_NAMED_ARGUMENT, 0, syntax->text, syntax->at);
	if (owner->kind == SYNTAX_NAME && has_builtin_members(c, owner->text)) {
		struct syntax whole = *owner;

		whole.text = arena_printf(c->arena, "%s->%s", owner->text, syntax->text);
		return check_name(c, &whole, NULL);
	}

	const struct node *base = check_value(c, syntax_child(syntax, 0));
	struct suggestion suggestion = { .wanted = syntax->text };
	struct member member;

	if (base->type->kind == TYPE_VIEW)
		return view_member(c, base, syntax);
	/* Built-in structs such as __iobuf are not pointers, but scripts use `->` on them. */
	if (syntax->op == OP_DEREFERENCE &&
	    (!type_is_record(base->type) ||
	     (rules_of(c)->arrow_needs_pointer && base->kind != NODE_CALL)))
		base = dereference(c, syntax->at, base);
	if (failed(base))
		return base;
	if (!type_is_record(base->type) || (base->type->role && !c->frame->module->is_prelude))
		return reject(c, syntax->at, "%s has no members%s", spell(c, base->type),
			      base->type->kind == TYPE_POINTER ? "; use '->'" : "");
	if (!type_find_member(base->type, syntax->text, &member)) {
		const struct node *added = added_member(c, base, syntax);

		if (added)
			return added;
		offer_members(&suggestion, base->type);
		return reject(c, syntax->at, "%s has no member '%s'%s", spell(c, base->type),
			      syntax->text, suggest_phrase(c->arena, &suggestion));
	}

	return make_field(c, syntax->at, base, &member);
}

static const struct node *check_subscript(struct checker *c, const struct node *base,
					  struct syntax *subscript)
{
	const struct node *index = check_value(c, subscript);
	const struct loc at = subscript->at;

	/* As in C, `1[a]` is `a[1]`. */
	if (base->type->kind == TYPE_INTEGER && decay(c, index)->type->kind == TYPE_POINTER)
		return dereference(c, at, make_binary(c, OP_ADD, at, base, index));
	/* A string inside a struct or array is a char array, so its characters can be assigned. */
	if (base->kind == NODE_CONVERT && node_child(base, 0)->type->kind == TYPE_ARRAY &&
	    node_child(base, 0)->type->string)
		base = node_child(base, 0);
	index = convert(c, index, &type_long, "an index");

	const struct type *type = base->type;

	if (failed(base) || failed(index))
		return failure();
	if (type->kind == TYPE_POINTER)
		return dereference(c, at, make_binary(c, OP_ADD, at, base, index));
	if (type->kind == TYPE_STRING && !c->frame->module->is_prelude)
		return read_character_of(c, at, (struct character){ base, index });
	if (type->kind == TYPE_STRING)
		return make_pair(c, NODE_INDEX, at, &type_uchar, base, index);
	if (type_is_tuple(type))
		return index_tuple(c, base, index);
	if (type->kind != TYPE_ARRAY)
		return reject(c, at, "%s cannot be indexed", spell(c, type));
	if (index->kind == NODE_CONSTANT && node_root(base)->kind != NODE_FOREIGN &&
	    (uint64_t)index->value >= type->length)
		return reject(c, at, "index %" PRId64 " is outside %s", index->value,
			      spell(c, type));
	return make_pair(c, NODE_INDEX, at, type->target, base, index);
}

/* `args[N]`, or an inline with parameters. NULL if it is neither. */
static const struct node *check_indexed_name(struct checker *c, struct syntax *syntax)
{
	const struct syntax *name = syntax_child(syntax, 0);

	if (name->kind != SYNTAX_NAME || name->storage != STORAGE_DEFAULT ||
	    find_variable(c, name) || is_free_name(c, name))
		return NULL;

	const struct builtin *builtin = find_builtin(c, BUILTIN_VARIABLE, name->text);
	struct inline_value *definition = find_inline(c, name->text);

	if (builtin && builtin->intrinsic == INTRINSIC_TYPED_ARGUMENTS)
		return check_typed_argument(c, syntax);
	if (!definition || !definition->parameters)
		return NULL;

	const struct node_list arguments =
		check_keys(c, syntax->children.items + 1, syntax->children.count - 1);

	return expand_inline(c, definition, name->text, name->at, &arguments);
}

/* The table's name in `a[i]`, or in `a[i][j]` if the dialect allows that. Otherwise NULL. */
static struct syntax *indexed_table(struct checker *c, const struct syntax *syntax)
{
	struct syntax *base = syntax_child(syntax, 0);

	while (base->kind == SYNTAX_INDEX && !rules_of(c)->has_one_subscript)
		base = syntax_child(base, 0);
	return names_table(c, base) ? base : NULL;
}

static const struct node *check_index(struct checker *c, struct syntax *syntax,
				      const struct type *stored)
{
	const struct node *base = check_indexed_name(c, syntax);
	const struct syntax *name = indexed_table(c, syntax);
	const bool has_one_subscript = rules_of(c)->has_one_subscript;
	struct syntax_list keys = { syntax->children.items + 1, syntax->children.count - 1, 0 };
	size_t used = 0;

	if (base)
		return base;
	if (name) {
		const struct variable *table = find_variable(c, name);

		keys = (struct syntax_list){ 0 };
		collect_keys(c, syntax, &keys);
		/* Subscripts beyond the keys index the value, if it can be indexed. */
		used = keys.count;
		if (table && table->keys.count < used && table->type->kind != TYPE_INTEGER &&
		    !stored && !has_one_subscript)
			used = table->keys.count;
		base = check_element_access(c, name, keys.items, used, stored);
	} else {
		base = check_value(c, syntax_child(syntax, 0));
		if (has_one_subscript && keys.count > 1 && !failed(base))
			return reject(c, keys.items[1]->at, "%s takes one subscript",
				      spell(c, base->type));
	}
	for (size_t i = used; i < keys.count; i++)
		base = check_subscript(c, base, keys.items[i]);
	return base;
}

const struct node *check_place(struct checker *c, struct syntax *syntax, const struct type *stored)
{
	const struct node *part =
		syntax->kind == SYNTAX_NAME ? NULL : check_variable_part(c, syntax);

	if (part)
		return part;
	switch (syntax->kind) {
	case SYNTAX_NAME:
		return check_name(c, syntax, stored);
	case SYNTAX_INDEX:
		return check_index(c, syntax, stored);
	case SYNTAX_MEMBER:
		return check_member(c, syntax);
	case SYNTAX_AGGREGATION:
		return check_element_access(c, syntax, NULL, 0, stored);
	default:
		return syntax->kind == SYNTAX_UNARY ? check_expression(c, syntax)
						    : check_value(c, syntax);
	}
}
