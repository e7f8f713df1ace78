/* Resolves names, and creates the variables that are defined by being assigned. */
#include <stdlib.h>
#include <string.h>

#include "lang/check/checker.h"
#include "lang/predefined.h"

enum { ARGUMENTS_MAX = 32 };

struct variable *new_variable(struct checker *c, const char *name, struct loc at,
			      enum variable_class class, const struct type *type)
{
	return ARENA_NEW(c->arena, struct variable, .name = name, .at = at, .class = class,
			 .type = type, .id = c->script->variable_count++);
}

void add_local(struct checker *c, struct scope *scope, const char *name, struct loc at,
	       struct local local)
{
	if (dict_get(&scope->names, name))
		reject(c, at, "'%s' is already declared in this block", name);
	dict_put(c->arena, &scope->names, name, arena_copy(c->arena, &local, sizeof(local)));
}

static const struct local *find_local(const struct checker *c, const struct syntax *name)
{
	if (name->storage != STORAGE_DEFAULT && name->storage != STORAGE_AUTO)
		return NULL;
	for (const struct scope *scope = c->frame->scope; scope; scope = scope->outer) {
		const struct local *local = dict_get(&scope->names, name->text);

		if (local)
			return local;
	}
	return NULL;
}

struct dict *names_of(struct module *module, enum storage storage)
{
	if (storage == STORAGE_FIRING || storage == STORAGE_CLAUSE)
		return &module->firings;
	return storage == STORAGE_THREAD ? &module->threads : &module->globals;
}

enum variable_class class_of(enum storage storage)
{
	if (storage == STORAGE_FIRING || storage == STORAGE_CLAUSE)
		return VARIABLE_FIRING;
	return storage == STORAGE_THREAD ? VARIABLE_THREAD : VARIABLE_GLOBAL;
}

struct variable *find_variable(struct checker *c, const struct syntax *name)
{
	struct module *module = c->frame->module;
	const struct local *local = find_local(c, name);

	if (local || name->storage == STORAGE_AUTO || name->storage == STORAGE_KERNEL)
		return local ? local->variable : NULL;

	struct variable *variable = dict_get(names_of(module, name->storage), name->text);

	if (name->storage != STORAGE_DEFAULT || module->dialect->rules.has_separate_scopes)
		return variable;
	if (!variable)
		variable = dict_get(&module->threads, name->text);
	return variable ? variable : dict_get(&module->firings, name->text);
}

/* The N of __argN, or 0. */
static uint32_t argument_number(const char *name)
{
	char *end;

	if (strncmp(name, "__arg", 5) != 0 || name[5] < '1' || name[5] > '9')
		return 0;

	const unsigned long number = strtoul(name + 5, &end, 10);

	return *end || number > ARGUMENTS_MAX ? 0 : (uint32_t)number;
}

static const struct predefined_constant *find_in(const struct predefined_constant *constants,
						 const char *name)
{
	for (; constants->name; constants++)
		if (strcmp(constants->name, name) == 0)
			return constants;
	return NULL;
}

bool is_native_name(struct checker *c, const char *name)
{
	const struct builtin *builtin = find_builtin(c, BUILTIN_VARIABLE, name);
	const struct inline_value *definition = find_inline(c, name);

	if (definition)
		return definition->module->dialect == dialect_of(c);
	return is_own_builtin(c, builtin) && !is_reserved_name(c, name);
}

bool is_builtin_variable(struct checker *c, const char *name)
{
	const struct inline_value *definition = find_inline(c, name);

	if (definition && definition->module->is_library)
		return definition->value->kind != SYNTAX_NUMBER;
	return find_builtin(c, BUILTIN_VARIABLE, name) != NULL;
}

bool is_reserved_name(const struct checker *c, const char *name)
{
	return rules_of(c)->reserves_underscores && strncmp(name, "__", 2) == 0;
}

/*
 * Whether a script's variable hides the built-in of this name. That is allowed so that adding a
 * built-in breaks no script.
 */
static bool is_taken(struct checker *c, const char *name)
{
	return !is_reserved_name(c, name) && dict_get(&c->frame->module->assigned_names, name) &&
	       !is_native_name(c, name);
}

static const struct node *check_register(struct checker *c, const struct named_register *all,
					 const struct syntax *name)
{
	for (const struct named_register *it = all; it->name; it++)
		if (strcmp(it->name, name->text) == 0)
			return make_constant(c, name->at, &type_int, it->index);
	return NULL;
}

/* Looks up a machine constant, such as a register's index. NULL if the name is not one. */
static const struct node *check_machine_constant(struct checker *c, const struct syntax *name)
{
	const struct machine_description *machine = &c->environment->tracer.machine;
	const struct node *index = check_register(c, machine->registers, name);

	if (strcmp(name->text, "__page_size") == 0)
		return make_constant(c, name->at, &type_int, machine->page_bytes);
	if (index || !c->frame->module->is_prelude)
		return index;
	if (strcmp(name->text, "PAGE_BYTES") == 0)
		return make_constant(c, name->at, &type_int, machine->page_bytes);
	return check_register(c, machine->convention, name);
}

/* NULL if no predefined constant has that name. */
static const struct node *check_predefined(struct checker *c, const struct syntax *name)
{
	const struct predefined_constant *unit = find_in(time_units, name->text);

	if (unit)
		return make_constant(c, name->at, &type_long, unit->value);

	const struct predefined_constant *constant =
		c->frame->module->is_prelude ? find_in(prelude_constants, name->text) : NULL;

	if (!constant)
		constant = find_in(predefined_constants, name->text);
	return constant ? make_constant(c, name->at, &type_int, constant->value)
			: check_machine_constant(c, name);
}

static const struct node *check_kernel_enumerator(struct checker *c, const struct syntax *name)
{
	int64_t value;
	const struct type *type =
		c->environment->kernel_enumerator(c->environment, name->text, &value);
	const char *conflict =
		type ? NULL : c->environment->kernel_conflict(c->environment, name->text);

	if (conflict)
		return reject(c, name->at, "%s", conflict);
	return type ? make_constant(c, name->at, type, value) : NULL;
}

const struct node *check_hidden_name(struct checker *c, const struct syntax *name)
{
	const struct module *module = c->frame->module;
	const struct node *fixed = NULL;

	if (argument_number(name->text))
		return check_argument(c, argument_number(name->text) - 1, name->text, name->at);

	const struct builtin *builtin = find_builtin(c, BUILTIN_VARIABLE, name->text);
	struct inline_value *definition = find_inline(c, name->text);

	if (builtin)
		return check_builtin(c, builtin, (struct syntax *)name);
	if (!definition || !is_native_name(c, name->text))
		fixed = strncmp(name->text, "__", 2) == 0 && strcmp(name->text, "__page_size") != 0
				? check_family_variable(c, name)
				: check_predefined(c, name);
	if (!fixed && definition)
		fixed = expand_inline(c, definition, name->text, name->at,
				      &(struct node_list){ 0 });
	return fixed || module->is_prelude ? fixed : check_kernel_enumerator(c, name);
}

/* NULL if the name is not a constant, an inline or a built-in variable. */
static const struct node *check_fixed_name(struct checker *c, const struct syntax *name)
{
	const struct node *constant = dict_get(&c->frame->module->constants, name->text);

	if (constant)
		return make_constant(c, name->at, constant->type, constant->value);
	if (is_program_variable(c, name))
		return ask_site(c, ASK_NAMED_ARGUMENT, 0, name->text, name->at);
	return is_taken(c, name->text) ? NULL : check_hidden_name(c, name);
}

static bool is_kernel_name(struct checker *c, const struct syntax *name)
{
	return name->storage == STORAGE_KERNEL ||
	       (name->storage == STORAGE_DEFAULT && !find_variable(c, name) &&
		dict_get(&c->frame->module->kernel_variables, name->text));
}

bool is_free_name(struct checker *c, const struct syntax *name)
{
	if (find_local(c, name) || find_variable(c, name) || is_kernel_name(c, name) ||
	    is_program_variable(c, name))
		return false;
	if (name->storage != STORAGE_DEFAULT)
		return true;
	return is_taken(c, name->text) ||
	       (strncmp(name->text, "__", 2) != 0 &&
		!find_builtin(c, BUILTIN_VARIABLE, name->text) && !find_inline(c, name->text));
}

static void offer_all(struct suggestion *suggestion, const struct dict *names)
{
	vec_each(entry, &names->entries)
		if ((entry->name[0] == '@') == (suggestion->wanted[0] == '@'))
			suggest_offer(suggestion, entry->name);
}

static void offer_predefined(const struct checker *c, struct suggestion *suggestion)
{
	offer_builtins(c, suggestion, BUILTIN_VARIABLE);
	suggest_offer(suggestion, "__arg1");
	for (const struct predefined_constant *it = predefined_constants; it->name; it++)
		suggest_offer(suggestion, it->name);
	for (const struct predefined_constant *it = time_units; it->name; it++)
		suggest_offer(suggestion, it->name);
}

/* The macro, such as `$1`, that a name was expanded from; or NULL. */
static const char *macro_origin(struct checker *c, struct loc at)
{
	const char *text = at.source->text + at.offset;

	return is_macro(at) ? arena_strndup(c->arena, text, strcspn(text, " \t\r\n,;()[]")) : NULL;
}

const struct node *reject_unknown(struct checker *c, const struct syntax *name, const char *what)
{
	const struct module *module = c->frame->module;
	const struct wording *wording = &module->dialect->wording;
	const char *macro = macro_origin(c, name->at);
	struct suggestion suggestion = { .wanted = name->text };

	/* The name's assignment may have been dropped after a syntax error, so say nothing. */
	if (module->is_partial && !is_reserved_name(c, name->text))
		return failure();
	/*
	 * The clause's probe was refused, and the name may be a variable of the probed program.
	 * Report nothing more.
	 */
	if (!c->site && c->clause && c->clause->at.source && c->copy_diag->errors &&
	    name->kind == SYNTAX_NAME && name->storage == STORAGE_DEFAULT)
		return failure();
	if (macro)
		return reject(c, name->at,
			      "unknown %s '%s', from %s; a string brings its own quotes: '\"%s\"'",
			      what, name->text, macro, name->text);
	if (rules_of(c)->declares_in_order && dict_get(&module->assigned_names, name->text))
		return reject(c, name->at, "no %s '%s%s' has been declared or assigned before this",
			      what,
			      name->storage == STORAGE_THREAD	? wording->thread_prefix
			      : name->storage == STORAGE_FIRING ? wording->firing_prefix
								: "",
			      name->text);
	if (find_builtin(c, BUILTIN_FUNCTION, name->text))
		return reject(c, name->at, "'%s' is a function; call it as %s()", name->text,
			      name->text);
	if (c->diag->errors > 100)
		return reject(c, name->at, "unknown %s '%s'", what, name->text);
	for (const struct scope *scope = c->frame->scope; scope; scope = scope->outer)
		offer_all(&suggestion, &scope->names);
	offer_all(&suggestion, &module->globals);
	offer_all(&suggestion, &module->threads);
	offer_all(&suggestion, &module->assigned_names);
	offer_all(&suggestion, &module->constants);
	offer_all(&suggestion, &module->inlines);
	for (uint32_t i = 0; c->site && c->site->has_variables && i < c->site->named_count; i++)
		suggest_offer(&suggestion, c->site->named_values[i].name);
	if (name->kind != SYNTAX_AGGREGATION)
		offer_predefined(c, &suggestion);
	/*
	 * Name the site, since the variable may exist at another source line that the clause
	 * probes.
	 */
	if (c->site && c->site->has_variables && name->kind == SYNTAX_NAME &&
	    name->storage == STORAGE_DEFAULT)
		return reject(c, name->at, "unknown %s '%s' in %s%s", what, name->text,
			      c->site->description, suggest_phrase(c->arena, &suggestion));
	return reject(c, name->at, "unknown %s '%s'%s", what, name->text,
		      suggest_phrase(c->arena, &suggestion));
}

bool postpone(struct checker *c, const struct syntax *name)
{
	if (!dict_get(&c->frame->module->assigned_names, name->text) ||
	    (rules_of(c)->declares_in_order && name->kind != SYNTAX_AGGREGATION))
		return false;
	if (c->untyped_reads++ == 0)
		c->first_untyped_read = name->at;
	return true;
}

const struct type *inferred_type(struct checker *c, const struct type *stored)
{
	/* Errors in a clause with no probes may go unreported, so keep its variables usable. */
	if (stored->kind == TYPE_ERROR && !c->site &&
	    (c->settings->allows_no_match || c->has_absent_events))
		return &type_long;
	if (stored->kind == TYPE_VIEW && type_is_record(stored->target))
		return stored->target;
	if (stored->kind == TYPE_POINTER && stored->size < type_void_pointer.size)
		return type_pointer(c->arena, stored->target);
	return is_text_like(stored) && stored->kind != TYPE_POINTER ? inferred_string(c) : stored;
}

static struct variable *introduce(struct checker *c, const struct syntax *name)
{
	struct frame *frame = c->frame;
	struct variable *variable =
		new_variable(c, name->text, name->at, class_of(name->storage), NULL);

	if (name->storage != STORAGE_AUTO) {
		dict_put(c->arena, names_of(frame->module, name->storage), name->text, variable);
		return variable;
	}

	struct node *declaration = make_node(c, NODE_DECLARE, name->at, &type_void);

	variable->class = VARIABLE_AUTO;
	declaration->variable = variable;
	add_child(c, frame->entry, declaration);
	add_local(c, frame->outermost, name->text, name->at,
		  (struct local){ .variable = variable });
	return variable;
}

/* False if the variable's type is still unknown. */
static bool infer(struct checker *c, struct variable *variable, const struct syntax *name,
		  const struct type *stored)
{
	const bool is_auto = variable->class == VARIABLE_AUTO;

	/* The value may have failed only because a type is not known yet, so try again later. */
	if (stored && stored->kind == TYPE_ERROR && c->untyped_reads && !is_auto)
		return false;
	if (!stored && !is_auto && !c->guesses_types && postpone(c, name))
		return false;
	variable->type = stored ? inferred_type(c, stored) : &type_long;
	if (!check_variable_type(c, name->at, name->text, variable->class, variable->type))
		variable->type = &type_error;
	c->newly_typed += !is_auto;
	start_inference(c, variable);
	return true;
}

/* Finds the variable, or creates it if this use can. NULL after an error, or until a later pass. */
static struct variable *resolve_variable(struct checker *c, const struct syntax *name,
					 const struct type *stored)
{
	struct variable *variable = find_variable(c, name);
	const bool is_auto = name->storage == STORAGE_AUTO;
	const struct syntax *assigned = dict_get(&c->frame->module->assigned_names, name->text);

	if (variable)
		return variable;

	if (is_reserved_name(c, name->text) || !c->frame->scope ||
	    (is_auto && c->in_predicate && !c->frame->call) ||
	    (!stored && (is_auto || !assigned || assigned->storage == STORAGE_AUTO ||
			 rules_of(c)->declares_in_order))) {
		reject_unknown(c, name, "variable");
		return NULL;
	}
	if (stored)
		return introduce(c, name);
	if (!c->guesses_types) {
		postpone(c, name);
		return NULL;
	}
	/*
	 * Every assignment has been checked, and none gave this name a type. So they assigned
	 * another variable with the same name.
	 */
	reject(c, name->at, "'%s' is never assigned here: the one on %s is another variable",
	       name->text, loc_mention(c->arena, assigned->at, name->at));
	return NULL;
}

const struct node *check_name(struct checker *c, const struct syntax *name,
			      const struct type *stored)
{
	const struct local *local = find_local(c, name);

	if (local && local->constant)
		return local->constant;
	if (is_kernel_name(c, name))
		return check_kernel_variable(c, name);
	if (name->storage == STORAGE_DEFAULT && !find_variable(c, name)) {
		const struct node *fixed = check_fixed_name(c, name);

		if (fixed && stored)
			return reject(c, name->at, "'%s' cannot be assigned", name->text);
		if (fixed)
			return fixed;
	}

	struct variable *variable = resolve_variable(c, name, stored);

	if (variable && variable->class == VARIABLE_TABLE)
		return reject(c, name->at, "'%s' is an associative array, and needs a key",
			      name->text);
	if (!variable || (!variable->type && !infer(c, variable, name, stored)))
		return failure();
	variable->is_read |= !stored;
	if (variable->class == VARIABLE_THREAD && c->in_predicate && !c->frame->call && !stored)
		vec_push(c->arena, &c->predicate_variables, variable);
	return make_reference(c, name->at, variable);
}
