/* Locates a user function's arguments and result, and gives them types if there is DWARF. */
#include <string.h>

#include "runtime/providers/user/private.h"
#include "runtime/symbols/elf/demangle.h"
#include "runtime/symbols/elf/go.h"

/* Without DWARF, a function is taken to have any number of word-sized parameters. */
static const struct signature undescribed = { .is_variadic = true };

struct signatures *user_signatures(struct uft_state *state, struct elf_file *file)
{
	struct user_file *own = user_file(state, file);

	if (!own->has_sought_signatures)
		own->signatures = signatures_open(file);
	own->has_sought_signatures = true;
	return own->signatures;
}

struct bodies *user_bodies(struct uft_state *state, struct elf_file *file)
{
	struct user_file *own = user_file(state, file);

	if (!own->bodies && user_signatures(state, file))
		own->bodies = bodies_open(file, own->signatures);
	return own->bodies;
}

static bool find_signature(struct uft_state *state, struct elf_file *file,
			   const struct elf_function *function, struct signature *signature)
{
	struct signatures *signatures = user_signatures(state, file);

	if (signatures && function->is_indirect)
		return signatures_find_indirect(signatures, function->address, signature);
	return signatures && signatures_find(signatures, function->address, signature);
}

/* Whether the ABI's calling convention holds. It may not for clones and 32-bit statics. */
static bool keeps_convention(const struct elf_function *function, bool is_32_bit)
{
	return (!*symbol_suffix(function->name) ||
		uft_suffix_kind(function->name) == SUFFIX_RENAMED) &&
	       (function->is_global || !is_32_bit);
}

static void locate_values(struct user_call *call, const struct signature *signature,
			  struct probe_site *site)
{
	const struct location *result = user_result(call, &signature->result.layout);
	const struct value_layout word = { .class = CLASS_INTEGER };
	VEC(struct probe_value) values = { 0 };

	site->float_register_count = user_float_registers(call, &site->float_registers);
	if (site->point == POINT_EXIT) {
		site->result.location = signature->is_irregular ? NULL : result;
		site->result.type = signature->result.type;
		return;
	}
	vec_each(parameter, &signature->parameters)
		vec_push(call->arena, &values,
			 { .location = user_next_argument(call, &parameter->layout),
			   .type = parameter->type,
			   .name = parameter->name,
			   .type_name = parameter->type_name });
	while (signature->is_variadic && values.count < RAW_ARGUMENTS)
		vec_push(call->arena, &values, { .location = user_next_argument(call, &word) });
	site->arguments = values.items;
	site->argument_count = (uint32_t)values.count;
}

static const struct probe_site *untyped_site(struct uft_state *state, struct arena *arena,
					     enum probe_point point, bool is_32_bit)
{
	struct probe_site *site = &state->untyped[point == POINT_EXIT][is_32_bit];

	if (site->point != point) {
		site->point = point;
		locate_values(&(struct user_call){ .arena = arena, .is_32_bit = is_32_bit },
			      &undescribed, site);
	}
	return site;
}

/*
 * The value as a clause reads it by position, as in __arg1. Only numbers and pointers can be read
 * that way; other types must be read by name.
 */
static struct probe_value by_position(struct probe_value value)
{
	if (value.is_indirect)
		value.type = value.type->target;
	if (type_is_scalar(value.type))
		return value;
	return (struct probe_value){
		.type = value.type,
		.name = value.name,
		.problem =
			value.location || type_is_record(value.type)
				? "it is not a number or a pointer, and can be read only by its name"
				: value.problem
	};
}

/*
 * Lists the values of arg0 and up. They stand for the integer argument registers, so floating-point
 * arguments are left out.
 */
static struct value_list list_words(struct arena *arena, const struct value_list *arguments,
				    struct probe_value rest)
{
	struct value_list words = { 0 };

	vec_each(argument, arguments) {
		if (!type_is_scalar(argument->type)) {
			rest = (struct probe_value){
				.problem =
					"it follows a struct that is passed by value, so use the argument's name"
			};
			break;
		}
		if (argument->type->kind != TYPE_FLOAT)
			vec_push(arena, &words, *argument);
	}
	while (words.count < RAW_ARGUMENTS)
		vec_push(arena, &words, rest);
	return words;
}

void uft_give_parameters(struct arena *arena, const struct parameter_values *parameters,
			 bool is_padded, struct probe_site *site)
{
	static const struct location zero = { .kind = LOCATION_CONSTANT, .size = 8 };
	const bool is_complete = parameters->is_known && !parameters->is_variadic;
	const struct probe_value rest = {
		is_complete ? &zero : NULL,
		.problem = is_complete ? NULL : "the debug information does not say where it is"
	};
	struct value_list arguments = { 0 }, named = parameters->members;

	vec_each(value, &parameters->values) {
		vec_push(arena, &arguments, by_position(*value));
		if (value->name && !location_equal(value->location, vec_last(&arguments).location))
			vec_push(arena, &named, *value);
	}

	const struct value_list words = list_words(arena, &arguments, rest);

	while ((is_padded || !is_complete) && arguments.count < RAW_ARGUMENTS)
		vec_push(arena, &arguments, rest);
	site->arguments = arguments.items;
	site->argument_count = (uint32_t)arguments.count;
	site->named_values = named.items;
	site->named_count = (uint32_t)named.count;
	site->may_have_more_arguments = !is_complete;
	site->untyped =
		ARENA_NEW(arena, struct probe_site, .point = POINT_ENTRY, .arguments = words.items,
			  .argument_count = (uint32_t)words.count);
}

/* The parameters at a function's first instruction, as DWARF locates them. */
static struct parameter_values locate_by_dwarf(struct uft_state *state, struct elf_file *file,
					       const struct elf_function *function)
{
	struct bodies *bodies = user_bodies(state, file);
	struct function_body *body = bodies ? bodies_find(bodies, function->address) : NULL;

	if (!body)
		return (struct parameter_values){ 0 };
	body_read(bodies, body);

	const struct vantage vantage = {
		bodies,
		body,
		{ function->address, 0 },
		flow_of_function(&user_file(state, file)->text, function->address)->entry
	};

	return variables_of_call(&vantage, body->instances.items[0]);
}

/* Takes from DWARF the arguments that the calling convention does not locate. */
static void fill_gaps(struct uft_state *state, struct elf_file *file,
		      const struct elf_function *function, struct probe_site *site)
{
	struct probe_value *arguments = (struct probe_value *)site->arguments;
	struct probe_site located = { 0 };
	bool has_gaps = false;

	for (uint32_t i = 0; i < site->argument_count; i++)
		has_gaps |= !arguments[i].location && arguments[i].type &&
			    arguments[i].type->kind != TYPE_FLOAT;
	/* An indirect function's DWARF locates the variables of its resolver. */
	if (!has_gaps || function->is_indirect)
		return;

	const struct parameter_values parameters = locate_by_dwarf(state, file, function);

	uft_give_parameters(file->arena, &parameters, false, &located);
	site->named_values = located.named_values;
	site->named_count = located.named_count;
	/* A copy's own entry may list the parameters in another order than the source does. */
	for (size_t i = 0; i < parameters.values.count && i < site->argument_count; i++)
		if (*symbol_suffix(function->name) ||
		    (!arguments[i].location && located.arguments[i].location))
			arguments[i] = located.arguments[i];
}

bool uft_is_rewritten(struct uft_state *state, struct elf_file *file,
		      const struct elf_function *function, const struct probe_site *site)
{
	struct bodies *bodies = function->is_global || function->is_indirect || site->is_in_go
					? NULL
					: user_bodies(state, file);
	struct function_body *body =
		bodies && site->argument_count ? bodies_find(bodies, function->address) : NULL;

	if (!body || !body_may_be_rewritten(body))
		return false;

	const struct parameter_values located = locate_by_dwarf(state, file, function);

	for (size_t i = 0;
	     i < located.values.count && i < site->argument_count && !body->stores_arguments; i++) {
		const struct location *usual = site->arguments[i].location;

		if (usual && usual->kind == LOCATION_CONTEXT &&
		    !location_equal(usual, located.values.items[i].location))
			return true;
	}
	return false;
}

void uft_describe_copy(struct uft_state *state, struct elf_file *file,
		       const struct elf_function *function, bool is_padded, struct probe_site *site)
{
	if (site->point == POINT_ENTRY) {
		const struct parameter_values parameters = locate_by_dwarf(state, file, function);

		uft_give_parameters(file->arena, &parameters, is_padded, site);
		return;
	}
	uft_describe_values(state, file, function, is_padded, site);

	struct signature signature;
	const bool is_void = find_signature(state, file, function, &signature) &&
			     signature.result.type == &type_void;

	/* gcc drops the result of such a copy if no caller uses it, and DWARF does not say so. */
	if (is_void || !strstr(function->name, ".isra.") ||
	    text_uses_result(&user_file(state, file)->text, function->address))
		return;
	site->result.location = NULL;
	site->result.problem =
		"no caller is seen to use the result, so the compiler may have dropped it";
	site->untyped = ARENA_NEW(file->arena, struct probe_site, .point = POINT_EXIT,
				  .result = site->result);
}

/* `described` is NULL without DWARF. */
static void describe(struct uft_state *state, struct elf_file *file,
		     const struct elf_function *function, const struct signature *described,
		     bool is_padded, struct probe_site *site)
{
	struct signature signature = described ? *described : undescribed;
	struct user_call call = { .arena = file->arena, .is_32_bit = elf_file_word(file) == 4 };

	if (go_holds_function(file, function->address)) {
		go_describe_values(file, function, described, is_padded, site);
		return;
	}
	call.is_lost = signature.is_irregular || !keeps_convention(function, call.is_32_bit);
	site->may_have_more_arguments =
		signature.is_variadic || (site->point == POINT_EXIT && signature.parameters.count);
	signature.is_variadic |= is_padded;
	if (is_padded && signature.result.type == &type_void)
		signature.result.type = NULL;
	locate_values(&call, &signature, site);
	fill_gaps(state, file, function, site);
	site->untyped = untyped_site(state, call.arena, site->point, call.is_32_bit);
}

void uft_describe_values(struct uft_state *state, struct elf_file *file,
			 const struct elf_function *function, bool is_padded,
			 struct probe_site *site)
{
	struct signature signature;
	const bool is_described = find_signature(state, file, function, &signature);

	describe(state, file, function, is_described ? &signature : NULL, is_padded, site);
}

void uft_describe_words(struct uft_state *state, struct elf_file *file,
			const struct elf_function *function, struct probe_site *site)
{
	describe(state, file, function, NULL, true, site);
}

void uft_assume_values(struct uft_state *state, struct probe_site *site)
{
	struct arena *arena = state->context->arena;

	locate_values(&(struct user_call){ .arena = arena }, &undescribed, site);
	site->may_have_more_arguments = true;
	if (site->point != POINT_EVENT)
		site->untyped = untyped_site(state, arena, site->point, false);
}
