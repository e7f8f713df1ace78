/* Calls, and the uses of built-ins. */
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "lang/abi/system.h"
#include "lang/check/checker.h"
#include "lang/check/decoding.h"
#include "lang/check/kernel_features.h"

const struct builtin *find_builtin(struct checker *c, enum builtin_form form, const char *name)
{
	const struct builtin *builtin = dict_get(&c->frame->module->builtins[form], name);

	if (!builtin)
		builtin = dict_get(&c->builtins[form], name);
	return builtin && (!builtin->is_private || c->frame->module->is_prelude) ? builtin : NULL;
}

bool is_own_builtin(const struct checker *c, const struct builtin *builtin)
{
	return builtin &&
	       dict_get(&c->frame->module->builtins[builtin->form], builtin->name) == builtin;
}

void offer_builtins(const struct checker *c, struct suggestion *suggestion, enum builtin_form form)
{
	vec_each(entry, &c->builtins[form].entries) {
		const struct builtin *builtin = entry->value;

		if (!builtin->is_private && !(builtin->refusal && form == BUILTIN_VARIABLE))
			suggest_offer(suggestion, builtin->name);
	}
}

bool check_argument_count(struct checker *c, const char *name, struct loc at, size_t given,
			  size_t least, size_t most)
{
	const size_t wanted = given < least ? least : most;
	const char *bound = given < least ? "at least " : "at most ";

	if (given >= least && given <= most)
		return true;
	return !reject(c, at, "%s() takes %s%zu argument%s, not %zu", name,
		       least == most ? "" : bound, wanted, wanted == 1 ? "" : "s", given);
}

bool check_arguments(struct checker *c, const struct syntax *call, size_t first,
		     const char *parameters, struct node_list *arguments)
{
	const size_t required = strcspn(parameters, "|");
	const size_t allowed = strlen(parameters) - (parameters[required] == '|');
	bool is_valid = true;

	if (!check_argument_count(c, call->text, call->at, call->children.count, first + required,
				  first + allowed))
		return false;
	for (size_t i = first; i < call->children.count; i++) {
		const char letter = parameters[i - first + (i - first >= required)];
		const char *what =
			arena_printf(c->arena, "argument %zu of %s()", i + 1, call->text);
		const struct node *value = check_value(c, syntax_child(call, i));

		if (letter == 'n')
			value = cast(c, as_scalar(c, value, what), &type_long);
		else if (letter == 'i' || (letter == 'k' && value->type->kind != TYPE_STRING))
			value = convert(c, value, &type_long, what);
		else if (letter == 's')
			value = require_not_null(c, as_string(c, value, what));
		is_valid &= !failed(value);
		vec_push(c->arena, arguments, value);
	}
	return is_valid;
}

static const struct node *check_is_read(struct checker *c, const struct builtin *builtin,
					struct syntax *call)
{
	(void)builtin;
	return make_constant(c, call->at, &type_int,
			     find_variable(c, syntax_child(call, 0))->is_read);
}

/* The intrinsics that check their own arguments. */
static const struct node *(*const own_checks[INTRINSIC_COUNT])(struct checker *,
							       const struct builtin *,
							       struct syntax *) = {
	[INTRINSIC_RESULT] = check_result,
	[INTRINSIC_IS_READ] = check_is_read,
	[INTRINSIC_SUBROUTINE] = check_subroutine,
	[INTRINSIC_PRINTF] = check_printf,
	[INTRINSIC_PRINT] = check_print,
	[INTRINSIC_EXISTS] = check_element_call,
	[INTRINSIC_DELETE] = check_element_call,
	[INTRINSIC_COUNT_KEYS] = check_length,
	[INTRINSIC_CLEAR] = check_clear,
	[INTRINSIC_TUPLE] = check_tuple_call,
	[INTRINSIC_EXCHANGE] = check_exchange,
	[INTRINSIC_PRINT_ARGUMENTS] = check_print_arguments,
	[INTRINSIC_COPY_PLANS] = check_copy_plans,
	[INTRINSIC_SYSCALL_IN] = check_syscall_in,
	[INTRINSIC_DECODE] = check_decode,
	[INTRINSIC_HAS_TRACEPOINT] = check_has_tracepoint,
	[INTRINSIC_DROP_REASON_NAMES] = check_drop_reason_names,
	[INTRINSIC_APPEND] = check_append,
	[INTRINSIC_SET_RANGE] = check_set_range,
	[INTRINSIC_ADD_RANGE] = check_add_range,
	[INTRINSIC_COUNT_IN_RANGE] = check_qrange,
	[INTRINSIC_COPY] = check_copy,
	[INTRINSIC_RAW_ARGUMENT] = check_raw_argument,
	[INTRINSIC_TRACE] = check_trace,
	[INTRINSIC_TRACE_MEMORY] = check_trace_memory,
	[INTRINSIC_PRINT_TYPED] = check_print_typed,
	[INTRINSIC_PRINT_JOINED] = check_print_joined,
	[INTRINSIC_REPORT] = check_report,
	[INTRINSIC_ADJUST] = check_adjustment,
	[INTRINSIC_COPY_BYTES] = check_copy_bytes,
};

/* The value of one of the kernel's enumerators, or -1 if this kernel lacks it. */
static int64_t enumerator_value(struct checker *c, const char *name)
{
	int64_t value;

	return c->environment->kernel_enumerator(c->environment, name, &value) ? value : -1;
}

static bool has_member(const struct type *type, const char *name)
{
	struct member member;

	if (type->kind == TYPE_POINTER)
		type = type->target;
	return type_is_record(type) && type_find_member(type, name, &member);
}

static const struct node *make_kernel_code(struct checker *c, struct loc at)
{
	static const uint64_t everything[] = { 0 };
	/* Reading the kernel's symbols takes longer than most scripts' whole start. */
	const struct address_list bounds = c->is_unreachable
						   ? (struct address_list){ 0 }
						   : c->environment->kernel_code(c->environment);
	struct node *node = make_node(
		c, NODE_BYTES, at,
		type_array(c->arena, &type_ulong, bounds.count ? (uint32_t)bounds.count : 1));

	node->bytes = bounds.count ? bounds.items : everything;
	return node;
}

static const struct node *make_cpu_facts(struct checker *c, struct loc at)
{
	const struct type *row = type_array(c->arena, &type_int, CPU_FACTS);
	struct node *node = make_node(
		c, NODE_BYTES, at, type_array(c->arena, row, c->environment->tracer.possible_cpus));

	node->bytes = c->environment->cpu_facts(c->environment);
	return node;
}

/* An array of `count` names, of which those that the C library lacks are empty. */
static const struct node *make_names(struct checker *c, struct loc at, const char *(*name_of)(int),
				     const char *prefix, uint32_t count)
{
	enum { NAME_BYTES = 16 };
	char *names = arena_alloc(c->arena, (size_t)count * NAME_BYTES);
	const struct type *name = type_array(c->arena, &type_char_unsigned, NAME_BYTES);
	struct node *node = make_node(c, NODE_BYTES, at, type_array(c->arena, name, count));

	for (size_t i = 1; i < count; i++)
		if (name_of((int)i))
			snprintf(names + i * NAME_BYTES, NAME_BYTES, "%s%s", prefix,
				 name_of((int)i));
	node->bytes = names;
	return node;
}

static const struct node *make_syscall_names(struct checker *c, struct loc at)
{
	enum { NAME_BYTES = 32, NUMBERS = 512, COUNT = 2 * NUMBERS };
	char *names = arena_alloc(c->arena, (size_t)COUNT * NAME_BYTES);
	const struct type *row = type_array(c->arena, &type_char_unsigned, NAME_BYTES);
	struct node *node = make_node(c, NODE_BYTES, at, type_array(c->arena, row, COUNT));

	for (int i = 0; i < COUNT; i++) {
		const char *name =
			c->environment->syscall_name(c->environment, i % NUMBERS, i >= NUMBERS);

		if (name)
			snprintf(names + (size_t)i * NAME_BYTES, NAME_BYTES, "%s", name);
	}
	node->bytes = names;
	return node;
}

/* Replaces an intrinsic by its result, if that is known at compile time. */
static const struct node *evaluate(struct checker *c, struct node *node)
{
	const struct node *first = node_child(node, 0);
	const struct loc at = node->at;

	switch (node->intrinsic) {
	case INTRINSIC_ARGUMENT_WORD:
		return ask_site(c, ASK_ARGUMENT_WORD, (uint32_t)first->value - 1, node->text, at);
	case INTRINSIC_FAMILY_TEXT:
		return make_text(c, at,
				 c->site && c->site->family_text ? c->site->family_text : "");
	case INTRINSIC_HAS_MEMBER:
		return make_constant(c, at, &type_int,
				     has_member(first->type, node_child(node, 1)->text));
	case INTRINSIC_PER_CPU_OFFSET:
		return make_constant(c, at, &type_long,
				     c->environment->per_cpu_offset(c->environment, first->text));
	case INTRINSIC_ENUMERATOR:
		return make_constant(c, at, &type_long, enumerator_value(c, first->text));
	case INTRINSIC_FUNCTION_NAME:
		return check_function_name(c, at);
	case INTRINSIC_PROBE_ID:
	case INTRINSIC_ENABLING:
		if (!c->clause)
			return reject(c, at, "%s has no value outside a clause", node->text);
		c->clause->needs_probe_id |= node->intrinsic == INTRINSIC_PROBE_ID;
		c->clause->needs_enabling |= node->intrinsic == INTRINSIC_ENABLING;
		return node;
	case INTRINSIC_TYPED_ARGUMENTS:
		return reject(c, at, "args is an array, as in args[0]");
	case INTRINSIC_KERNEL_CODE:
		return make_kernel_code(c, at);
	case INTRINSIC_CPU_FACTS:
		return make_cpu_facts(c, at);
	case INTRINSIC_ERROR_NAMES:
		return make_names(c, at, strerrorname_np, "", EHWPOISON + 1);
	case INTRINSIC_SIGNAL_NAMES:
		return make_names(c, at, sigabbrev_np, "SIG", SIGSYS + 1);
	case INTRINSIC_SYSCALL_NAMES:
		return make_syscall_names(c, at);
	case INTRINSIC_TRACER_PID:
		return make_constant(c, at, &type_long, c->environment->tracer.pid);
	case INTRINSIC_TARGET:
		return make_constant(c, at, &type_long, c->target);
	case INTRINSIC_PID_NAMESPACE:
		return make_constant(c, at, &type_long, c->environment->tracer.pid_namespace);
	case INTRINSIC_HAS_KERNEL_TYPES:
		return make_constant(c, at, &type_long,
				     c->environment->has_kernel_types(c->environment));
	case INTRINSIC_HAS_USER_EXITS:
		return make_constant(c, at, &type_long, c->has_user_exits);
	case INTRINSIC_CPU_COUNT:
		return make_constant(c, at, &type_long, c->environment->tracer.possible_cpus);
	case INTRINSIC_JIFFY:
		return make_constant(c, at, &type_long, c->environment->tracer.jiffy);
	case INTRINSIC_BOOT_TIME:
		return make_constant(c, at, &type_long, c->environment->tracer.boot_time);
	case INTRINSIC_COUNTS_CYCLES:
		return make_constant(c, at, &type_long,
				     c->environment->counts_cycles(c->environment));
	case INTRINSIC_STRING_LIMIT:
		return make_constant(c, at, &type_long, string_limit(c));
	case INTRINSIC_OUTPUT_FORMAT:
		return make_text(c, at, c->environment->tracer.output_format);
	case INTRINSIC_NULL_STRING:
		return make_null_string(c, at);
	case INTRINSIC_REQUIRE:
		if (first->kind != NODE_CONSTANT || !first->value)
			return reject(c, at, "%s", node_child(node, 1)->text);
		return make_node(c, NODE_BLOCK, at, &type_void);
	case INTRINSIC_IS_CONSTANT:
		return make_constant(c, at, &type_int, first->kind == NODE_CONSTANT);
	case INTRINSIC_FITS:
		add_flow(c, first->type, node_child(node, 1)->type,
			 node_child(node, 2) ? node_child(node, 2)->type : NULL);
		return make_node(c, NODE_BLOCK, at, &type_void);
	case INTRINSIC_ALLOCATES:
		first->variable->allocated_end = node_child(node, 1)->variable;
		first->variable->copied_span = node_child(node, 2)->variable;
		return make_node(c, NODE_BLOCK, at, &type_void);
	case INTRINSIC_WARN:
		diag_warning(c->diag, at, "%s", first->text);
		return make_node(c, NODE_BLOCK, at, &type_void);
	case INTRINSIC_HEEDS_FOLLOW:
		return heed_target(c, at);
	case INTRINSIC_TRACED:
		first->type->string->is_traced = true;
		return make_node(c, NODE_BLOCK, at, &type_void);
	case INTRINSIC_TASK:
		node->type = type_pointer(c->arena, tagged_type(c, TYPE_STRUCT, "task_struct"));
		return node;
	default:
		return node;
	}
}

static bool takes_string(const struct function *function, size_t index)
{
	const struct syntax *signature = syntax_child(function->declaration, 0);
	const struct syntax *parameter = syntax_child(syntax_child(signature, 1), index);

	return parameter && syntax_child(parameter, 0)->kind == SYNTAX_STRING_TYPE;
}

static const struct node *call_function(struct checker *c, struct function *function,
					const struct syntax *call, bool accepts_null)
{
	struct node_list arguments = { 0 };

	vec_each(argument, &call->children) {
		const struct node *value = check_value(c, *argument);

		if (is_null_constant(value) && takes_string(function, arguments.count))
			value = as_string(c, value, "this argument");
		vec_push(c->arena, &arguments, accepts_null ? value : require_not_null(c, value));
	}
	return limit_string(c, expand_function(c, function, call->text, call->at, &arguments));
}

static const struct node *call_implementation(struct checker *c, const struct builtin *builtin,
					      const struct syntax *use)
{
	const struct node *result =
		call_function(c, dict_get(&c->prelude.functions, builtin->implementation), use,
			      builtin->accepts_null);

	if (builtin->is_task_name && !failed(result))
		result->type->string->is_task_name = true;
	return builtin->effects & EFFECT_COMMITS ? with_collected_rows(c, result) : result;
}

static const struct node *fill_argument(struct checker *c, struct function *function,
					const struct syntax *call)
{
	struct syntax inputs = *call;

	if (call->children.count < 2)
		return reject(c, call->at, "%s() also takes the variable to fill", call->text);
	inputs.children.count--;

	const struct node *value = call_function(c, function, &inputs, false);

	return make_assignment(c, call->at, check_place(c, vec_last(&call->children), value->type),
			       value);
}

const struct node *check_builtin(struct checker *c, const struct builtin *builtin,
				 struct syntax *use)
{
	if (builtin->refusal)
		return reject(c, use->at, "%s %s", builtin->name, builtin->refusal);
	if (!add_effects(c, builtin->effects, builtin->name, use->at))
		return failure();
	if (builtin->intrinsic == INTRINSIC_SELECTION)
		return make_selection_fact(c, use->at, builtin->name);
	if (builtin->intrinsic == INTRINSIC_SETTING)
		return make_constant(
			c, use->at, &type_long,
			*(const int64_t *)((const char *)c->settings + builtin->setting));
	if (builtin->fills_argument)
		return fill_argument(c, dict_get(&c->prelude.functions, builtin->implementation),
				     use);
	if (builtin->implementation)
		return call_implementation(c, builtin, use);
	if (own_checks[builtin->intrinsic])
		return own_checks[builtin->intrinsic](c, builtin, use);

	struct node *node = make_intrinsic(c, builtin->intrinsic, builtin->name, use->at,
					   builtin->result ? builtin->result : &type_void);

	node->action = builtin->action;
	if (builtin->parameters &&
	    !check_arguments(c, use, 0, builtin->parameters, &node->children))
		return failure();
	if (builtin->intrinsic == INTRINSIC_SITE_FACT)
		return ask_site(c, builtin->fact, 0, builtin->name, use->at);
	return evaluate(c, node);
}

static const struct node *reject_call(struct checker *c, const struct syntax *call)
{
	const struct module *module = c->frame->module;
	const char *name = call->text;
	struct suggestion suggestion = { .wanted = name };

	if (find_builtin(c, BUILTIN_VARIABLE, name))
		return reject(c, call->at, "'%s' is a variable, and takes no parentheses", name);
	if (dict_get(&module->prototypes, name))
		return reject(c, call->at,
			      "'%s' has only a prototype; to call it in what is printed, name its "
			      "library first, as in extern \"libc.so.6\"",
			      name);
	if (is_column_word(name))
		return reject(
			c, call->at,
			"%s() is only a whole column of report(), or an argument of a C call there",
			name);
	vec_each(entry, &module->functions.entries)
		suggest_offer(&suggestion, entry->name);
	offer_builtins(c, &suggestion, BUILTIN_FUNCTION);
	offer_builtins(c, &suggestion, BUILTIN_AGGREGATING);
	if (module->is_partial && !suggestion.best)
		return failure();
	return reject(c, call->at, "unknown function '%s'%s", name,
		      suggest_phrase(c->arena, &suggestion));
}

/* An aggregating function outside an aggregation: valid only on a list, as in sum(list). */
static const struct node *check_stray_aggregating(struct checker *c, const struct builtin *of_list,
						  const struct syntax *call)
{
	if (of_list && call->children.count == 1) {
		const struct node *value = check_value(c, syntax_child(call, 0));

		if (failed(value) || value->type->role == ROLE_LIST)
			return call_prelude(c, of_list->implementation, call->at, value, NULL);
	}
	return reject(c, call->at, "this %s() updates an aggregation, as in @name = %s(...)%s",
		      call->text, call->text,
		      is_own_builtin(c, of_list) && call->children.count
			      ? "; otherwise it takes one list"
			      : "");
}

const struct node *check_call(struct checker *c, struct syntax *call)
{
	const struct module *module = c->frame->module->is_library ? &c->prelude : c->frame->module;
	struct function *function = dict_get(&module->functions, call->text);
	struct c_function *c_function = dict_get(&module->c_functions, call->text);
	const struct builtin *builtin = find_builtin(c, BUILTIN_FUNCTION, call->text);

	if (function)
		return call_function(c, function, call, false);
	if (c_function)
		return check_c_call(c, c_function, call);
	if (find_builtin(c, BUILTIN_AGGREGATING, call->text) &&
	    (!builtin || builtin->implementation || !call->children.count))
		return check_stray_aggregating(c, builtin, call);
	return builtin ? check_builtin(c, builtin, call) : reject_call(c, call);
}
