/*
 * Answers a clause's questions about its site (lang/site_facts.h). Each question is noted, so
 * that other sites that give the same answers can share the checked clause.
 */
#include <string.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/check/checker.h"

enum { NUMBER_DIGITS = 10 }; /* the most decimal digits in a 32-bit number */

/* The longest function name of a probe in a file that is mapped later. The rest is cut off. */
enum { LATER_FUNCTION_CHARACTERS = 1023 };

struct answer {
	const struct type *type; /* NULL if the site has no such value */
	struct input_source source;
	int64_t constant; /* if the source has no location */
	const char *text; /* a string answer, or NULL; `type` then only marks success */
	size_t length;
	bool is_indirect;    /* as in struct probe_value */
	const char *problem; /* NULL, or why there is no `type` */
	const struct type
		*intended; /* with `problem`: the type that the value would have, or NULL */
};

static bool is_float(const struct type *type)
{
	return type && type->kind == TYPE_FLOAT;
}

static struct answer describe_value(const struct probe_value *value, const struct type *declared)
{
	const struct location *location = value->location;
	const struct type *read_as = declared ? declared : value->type;
	struct answer answer = {
		.type = declared || (read_as && !value->is_widened) ? read_as : &type_long,
	};

	if (!location)
		return (struct answer){ .problem = value->problem, .intended = answer.type };
	/*
	 * Floats and integers are passed in different registers, so one cannot be read as the
	 * other.
	 */
	if (is_float(read_as) ? read_as != value->type : is_float(value->type))
		return (struct answer){ is_float(read_as) ? read_as : NULL, .constant = 0 };
	/*
	 * A vector register is compiled into the clause, not passed as an input. Put its number in
	 * the answer, so that sites with different registers do not share code.
	 */
	if (location->kind == LOCATION_VECTOR)
		answer.constant = 1 + location->offset;
	answer.source = (struct input_source){ location, location->size, location->is_signed };
	if (read_as && type_is_scalar(read_as)) {
		answer.source.size = (uint8_t)min_u64(read_as->size, location->size);
		answer.source.is_signed = read_as->is_signed;
	}
	return answer;
}

static uint32_t argument_index(const struct probe_site *site, const struct question *question)
{
	uint32_t index = 0;

	if (question->kind != ASK_NAMED_ARGUMENT)
		return question->index;
	while (index < site->argument_count &&
	       !same_text(site->arguments[index].name, question->name))
		index++;
	return index;
}

/* How many arguments the function is known to have. */
static int64_t count_arguments(const struct probe_site *site, const struct type *prototype)
{
	uint32_t count = 0;

	if (prototype && prototype->parameters.count)
		return (int64_t)min_u64(prototype->parameters.count, site->argument_count);
	while (count < site->argument_count && site->arguments[count].type)
		count++;
	return count;
}

/* A bit for each argument that is a string, and whose page may not be in memory yet. */
static int64_t untouched_strings(const struct probe_site *site)
{
	int64_t bits = 0;

	for (uint32_t i = 0; site->hook->precedes_page_faults && i < site->argument_count; i++) {
		const struct type *type = site->arguments[i].type;

		if (type && type->kind == TYPE_POINTER && holds_bytes(type))
			bits |= INT64_C(1) << i;
	}
	return bits;
}

static bool has_more_arguments(const struct probe_site *site, const struct type *prototype)
{
	if (prototype && prototype->parameters.count)
		return prototype->parameters.count > site->argument_count;
	return site->may_have_more_arguments;
}

/*
 * An inlined call has no frame or return address of its own, so it is like any other instruction.
 */
static enum probe_point user_point(const struct probe_site *site)
{
	return site->untyped && !(site->copy && site->copy->is_inlined) ? site->point : POINT_EVENT;
}

/* The same numbers are in lang/prelude/core/alias_buffers.pb. */
enum alias_conversion { CONVERTS_NOTHING, CONVERTS_STATX, CONVERTS_TIMESPEC };

static enum alias_conversion alias_conversion(const struct checker *c,
					      const struct probe_site *site)
{
	const bool is_select = same_text(site->function, "select");
	const bool is_stat = is_word_in(site->function, "stat lstat fstat stat64 lstat64 fstat64 "
							"xstat lxstat fxstat");
	const char *call = site->hook->is_syscall && !site->family && (is_select || is_stat)
				   ? c->environment->syscall_name(
					     c->environment, (int)(uint32_t)site->first_selector,
					     site->first_selector & SELECTOR_ALTERNATE)
				   : NULL;

	if (call && starts_with(call, "pselect"))
		return CONVERTS_TIMESPEC;
	return same_text(call, "statx") ? CONVERTS_STATX : CONVERTS_NOTHING;
}

static struct answer int_answer(int64_t value)
{
	return (struct answer){ &type_int, .constant = value };
}

static struct answer long_answer(int64_t value)
{
	return (struct answer){ &type_long, .constant = value };
}

/* An answer that is read from a byte when the probe fires; 0 if `location` is NULL. */
static struct answer byte_answer(const struct location *location)
{
	return (struct answer){ &type_int, .source = { location, 1, false } };
}

static struct answer address_answer(const struct location *location)
{
	return (struct answer){ &type_ulong, .source = { location, 8, false } };
}

static struct answer text_answer(const char *text)
{
	return (struct answer){ &type_char_unsigned, .text = text, .length = strlen(text) };
}

/* The probe's name up to its function. Sites that differ only in function can share this text. */
static struct answer text_before_function(const struct probe_site *site)
{
	return (struct answer){ &type_char_unsigned, .text = site->description,
				.length = site->function_offset };
}

static struct answer text_after_function(const struct probe_site *site)
{
	return text_answer(site->description + site->function_offset + strlen(site->function));
}

/* A system call's result before errors are turned into -1. */
static struct answer raw_status(const struct probe_site *site)
{
	const struct location *result = site->result.location;

	if (!result)
		return (struct answer){ 0 };
	return (struct answer){ &type_long, .source = { result, result->size, true } };
}

static bool has_value(const struct probe_site *site, uint32_t index)
{
	if (site->point != POINT_EXIT)
		return index < site->argument_count;
	if (index == 1)
		return site->result.location || site->result.problem || site->is_in_go;
	return index == 0 || index - 2 < site->more_result_count;
}

/* `index` is as in D: arg0 and arg1 are the result, and later ones are further results in Go. */
static const struct probe_value *result_of(const struct probe_site *site, uint32_t index)
{
	static const struct probe_value none = { 0 };

	if (index < 2)
		return &site->result;
	return index - 2 < site->more_result_count ? &site->more_results[index - 2] : &none;
}

/*
 * Whether an argument's location is wrong. A site without types assumes that all are integers,
 * which fails after a float or struct parameter, or if a struct is returned.
 */
static bool is_displaced(const struct probe_site *site, const struct type *prototype,
			 uint32_t index)
{
	if (site->arguments[index].type || !prototype)
		return false;
	for (uint32_t i = 0; i < index && i < prototype->parameters.count; i++)
		if (prototype->parameters.items[i]->kind == TYPE_FLOAT ||
		    type_is_record(prototype->parameters.items[i]))
			return true;
	return type_is_record(prototype->target);
}

static struct answer describe_argument(const struct probe_site *site, const struct type *prototype,
				       uint32_t index, bool keeps_type)
{
	struct probe_value declared;

	if (locate_among_floats(site, prototype, index, &declared))
		return describe_value(&declared, NULL);
	if (index >= site->argument_count || is_displaced(site, prototype, index))
		return (struct answer){ 0 };
	if (prototype && index < prototype->parameters.count)
		return describe_value(&site->arguments[index], prototype->parameters.items[index]);
	return describe_value(&site->arguments[index],
			      keeps_type ? site->arguments[index].type : NULL);
}

static struct answer describe_result(const struct probe_site *site, const struct type *prototype,
				     uint32_t index)
{
	const struct type *declared = prototype && index < 2 ? prototype->target : NULL;

	if ((declared == &type_float || declared == &type_double) && !site->result.type &&
	    site->float_register_count)
		return describe_value(
			&(struct probe_value){ site->float_registers, .type = declared }, NULL);
	return describe_value(result_of(site, index), declared);
}

static bool is_readable(struct answer answer)
{
	return answer.type && type_is_scalar(answer.type) &&
	       (!is_float(answer.type) || answer.source.location);
}

/* A register as a long. If the value's real type is known, that decides how it is sign-extended. */
static struct answer raw_value(const struct probe_value *word, const struct probe_value *typed,
			       const struct type *declared)
{
	const bool is_same =
		typed && !is_float(declared) && location_equal(typed->location, word->location);
	struct answer answer =
		is_same ? describe_value(typed, declared) : describe_value(word, NULL);

	if (answer.type)
		answer.type = &type_long;
	answer.intended = &type_long;
	return answer;
}

static struct answer raw_answer(const struct probe_site *site, const struct type *prototype,
				const struct question *question)
{
	const uint32_t index = question->index;

	if (question->kind == ASK_RAW_RESULT)
		return raw_value(result_of(site->untyped, index), result_of(site, index),
				 prototype && index < 2 ? prototype->target : NULL);
	return raw_value(&site->untyped->arguments[index],
			 index < site->argument_count ? &site->arguments[index] : NULL,
			 prototype && index < prototype->parameters.count
				 ? prototype->parameters.items[index]
				 : NULL);
}

/* A value that has only a name, or NULL if the question is about anything else. */
static const struct probe_value *named_value(const struct probe_site *site,
					     const struct question *question)
{
	const struct probe_site only_named = { .named_values = site->named_values,
					       .named_count = site->named_count };

	return question->kind == ASK_NAMED_ARGUMENT ? site_value_named(&only_named, question->name)
						    : NULL;
}

static struct answer describe_named(const struct probe_value *value)
{
	struct answer answer = value->problem ? (struct answer){ .problem = value->problem,
								 .intended = value->type }
					      : describe_value(value, NULL);

	answer.is_indirect = value->is_indirect;
	return answer;
}

static struct answer word_answer(struct arena *arena, struct location location)
{
	return (struct answer){ &type_ulong,
				.source = { arena_copy(arena, &location, sizeof(location)), 8 } };
}

static struct answer context_word(struct arena *arena, const struct probe_site *site,
				  uint32_t index)
{
	return word_answer(
		arena,
		(struct location){ site->trap_registers ? LOCATION_KERNEL : LOCATION_CONTEXT, 8,
				   .offset = 8 * (int64_t)index, .base = site->trap_registers });
}

static struct answer context_address(struct arena *arena)
{
	static const struct location context = { LOCATION_CONTEXT_ADDRESS, .size = 8 };

	return word_answer(arena, (struct location){ LOCATION_SUM, 8, .base = &context });
}

/* A 32-bit program passes its arguments on the stack instead. */
static struct answer call_register(const struct checker *c, const struct probe_site *site,
				   uint32_t index)
{
	const struct probe_site *untyped = site->untyped;
	const char *name = arena_printf(c->arena, "REGISTER_ARGUMENT_%u", index + 1);

	if (untyped && index < untyped->argument_count && untyped->arguments[index].location &&
	    untyped->arguments[index].location->kind == LOCATION_USER)
		return describe_value(&untyped->arguments[index], &type_ulong);
	for (const struct named_register *it = c->environment->tracer.machine.convention; it->name;
	     it++)
		if (strcmp(it->name, name) == 0)
			return context_word(c->arena, site, it->index);
	return (struct answer){ .problem = "no register passes it" };
}

static bool is_by_position(enum question_kind kind)
{
	return kind == ASK_ARGUMENT || kind == ASK_TYPED_ARGUMENT || kind == ASK_RAW_ARGUMENT ||
	       kind == ASK_HAS_VALUE || kind == ASK_ARGUMENT_WORD || kind == ASK_ARGUMENT_COUNT;
}

#define FACT_CASE(id, name, answer) \
	case ASK_##id:              \
		return answer;

static struct answer answer_for(const struct checker *c, const struct probe_site *site,
				const struct question *question)
{
	const struct type *prototype =
		site->family ? NULL : dict_get(&c->user.prototypes, site->function);
	const uint32_t index = argument_index(site, question);
	const struct probe_value *named = named_value(site, question);

	if (named)
		return describe_named(named);
	if (site->argument_problem && is_by_position(question->kind))
		return (struct answer){ .problem = site->argument_problem };
	if (site->untyped &&
	    (question->kind == ASK_RAW_ARGUMENT || question->kind == ASK_RAW_RESULT))
		return raw_answer(site, prototype, question);
	switch (question->kind) {
	case ASK_RAW_ARGUMENT:
	case ASK_ARGUMENT:
	case ASK_NAMED_ARGUMENT:
	case ASK_TYPED_ARGUMENT:
		return describe_argument(site, prototype, index,
					 question->kind == ASK_TYPED_ARGUMENT);
	case ASK_IS_READABLE:
		return int_answer(is_readable(describe_argument(site, prototype, index, false)));
	case ASK_HAS_VALUE:
		return int_answer(has_value(site->untyped ? site->untyped : site, index));
	case ASK_ARGUMENT_WORD:
		if (index >= site->argument_count)
			return (struct answer){ &type_ulong, .constant = 0 };
		return describe_value(&site->arguments[index], &type_ulong);
	case ASK_CALL_REGISTER:
		return call_register(c, site, index);
	case ASK_CONTEXT_WORD:
		return context_word(c->arena, site, index);
	case ASK_KERNEL_FUNCTION:
		return word_answer(c->arena, (struct location){ LOCATION_FUNCTION, .size = 8 });
	case ASK_CONTEXT:
		return context_address(c->arena);
	case ASK_USER_TYPE:
		return long_answer((intptr_t)c->environment->user_type(
			c->environment, site, (enum type_kind)index, question->name));
	case ASK_RAW_RESULT:
	case ASK_RESULT:
		return describe_result(site, prototype, index);
		SITE_FACTS(FACT_CASE)
	}
	return (struct answer){ 0 };
}

bool answers_alike(const struct checker *c, const struct probe_site *site)
{
	if (site->is_in_go != c->site->is_in_go || site->has_variables != c->site->has_variables ||
	    (c->missed.text && !is_optional_copy(site)) ||
	    !same_text(site->family, c->site->family) ||
	    !same_text(site->family_text, c->site->family_text))
		return false;
	if (find_static_probe(c, site) != find_static_probe(c, c->site))
		return false;
	/* Two declared events can fire together, so each needs its own copy of the clause. */
	if (site->family && !same_text(site->family, FAMILY_UNCOUNTED) &&
	    (!same_text(site->function, c->site->function) || site->id != c->site->id))
		return false;
	vec_each(question, &c->questions) {
		const struct answer a = answer_for(c, c->site, question);
		const struct answer b = answer_for(c, site, question);

		if (a.length != b.length || (a.length && memcmp(a.text, b.text, a.length) != 0) ||
		    a.constant != b.constant || !a.source.location != !b.source.location ||
		    a.is_indirect != b.is_indirect || !a.problem != !b.problem ||
		    !a.type != !b.type || (a.type && !type_alike(a.type, b.type)))
			return false;
	}
	return true;
}

static struct question *note_question(struct checker *c, enum question_kind kind, uint32_t index,
				      const char *name)
{
	vec_each(question, &c->questions)
		if (question->kind == kind && question->index == index &&
		    same_text(question->name, name))
			return question;
	vec_push(c->arena, &c->questions, { kind, index, name, -1 });
	return &vec_last(&c->questions);
}

bool site_has_value(struct checker *c, const char *name)
{
	note_question(c, ASK_NAMED_ARGUMENT, 0, name);
	return site_value_named(c->site, name) != NULL;
}

static const struct node *reject_missing(struct checker *c, const struct question *question,
					 const char *name, struct loc at)
{
	const struct probe_site *site = c->site;
	const enum question_kind kind = question->kind;
	const bool is_argument = kind == ASK_ARGUMENT || kind == ASK_NAMED_ARGUMENT ||
				 kind == ASK_TYPED_ARGUMENT || kind == ASK_RAW_ARGUMENT;

	if (is_argument ? argument_index(site, question) < site->argument_count
			: site->point == POINT_EXIT)
		return reject(c, at,
			      "%s cannot be read in %s: an x87 value, a struct passed by value, "
			      "an unusual calling convention or a missing symbol hides it",
			      name, site->description);
	if (kind == ASK_NAMED_ARGUMENT) {
		struct suggestion suggestion = { .wanted = name };

		for (uint32_t i = 0; i < site->argument_count; i++)
			if (site->arguments[i].name)
				suggest_offer(&suggestion, site->arguments[i].name);
		for (uint32_t i = 0; i < site->named_count; i++)
			if (site->named_values[i].name)
				suggest_offer(&suggestion, site->named_values[i].name);
		return reject(c, at, "%s has no %s named '%s'%s", site->description,
			      site->has_variables ? "variable" : "argument", name,
			      suggest_phrase(c->arena, &suggestion));
	}
	if (!is_argument)
		return reject(c, at, "%s needs an exit probe, and %s is not one", name,
			      site->description);
	if (site->argument_count == 0)
		return reject(c, at, "there is no %s: %s has no arguments", name,
			      site->description);
	return reject(c, at, "there is no %s: %s has %u", name, site->description,
		      site->argument_count);
}

static const struct node *make_name(struct checker *c, struct loc at, struct answer answer)
{
	const struct node *text =
		make_text(c, at, arena_strndup(c->arena, answer.text, answer.length));

	if (!failed(text) && c->site->may_match_more)
		text->type->string->room = LATER_NAME_CHARACTERS;
	return text;
}

/* What `pointer` points at. An array of characters that has no fixed length is a string. */
static const struct node *read_indirect(struct checker *c, const struct node *pointer)
{
	const struct node *value = dereference(c, pointer->at, pointer);
	const struct type *type = value->type;

	if (type->kind == TYPE_ARRAY && !type->length && is_text_like(type))
		return as_string(c, value, "this value");
	return value;
}

const struct node *ask_site(struct checker *c, enum question_kind kind, uint32_t index,
			    const char *name, struct loc at)
{
	c->site_reads++;
	if (!c->clause)
		return reject(c, at, "%s has no value outside a clause", name);
	if (!c->site && (kind == ASK_PROVIDER || kind == ASK_MODULE || kind == ASK_NAME))
		return make_text(c, at, "");
	if (!c->site)
		return failure();

	const struct node *label = look_up_label(c, kind, at);

	if (label)
		return label;

	struct question *question = note_question(c, kind, index, name);
	const struct answer answer = answer_for(c, c->site, question);

	if (answer.problem && c->site->copy)
		return miss_in_copy(c, at, name, answer.intended, answer.problem);
	if (answer.problem)
		return reject(c, at, "%s cannot be read in %s: %s", name, c->site->description,
			      answer.problem);
	if (!answer.type)
		return reject_missing(c, question, name, at);
	if (answer.type->kind == TYPE_ERROR)
		return failure();
	if (answer.text)
		return make_name(c, at, answer);
	if (is_float(answer.type) && !answer.source.location)
		return reject(
			c, at,
			"%s is floating point, and its place is not known; that needs DWARF of the same type, or a prototype in a 64-bit program",
			name);
	if (!type_is_scalar(answer.type))
		return reject(c, at, "%s cannot be read as %s, which its prototype says it is",
			      name, spell(c, answer.type));
	if (!answer.source.location)
		return make_constant(c, at, answer.type, answer.constant);
	if (answer.source.location->kind == LOCATION_VECTOR)
		return read_vector_register(c, at, answer.source.location->offset, answer.type);
	if (question->input < 0) {
		question->input = (int32_t)c->clause->inputs.count;
		vec_push(c->arena, &c->clause->inputs, answer.type);
	}

	struct node *input = make_node(c, NODE_INPUT, at, answer.type);

	input->value = question->input;
	return answer.is_indirect ? read_indirect(c, input) : input;
}

const struct node *ask_result(struct checker *c, enum question_kind kind, const char *name,
			      struct loc at)
{
	const struct node *result = ask_site(c, kind, 0, name, at);

	if (failed(result) || !ask_site(c, ASK_HAS_STATUS, 0, name, at)->value)
		return result;
	return cast(c, call_prelude(c, "system_call_result", at, result, NULL), result->type);
}

const struct node *check_result(struct checker *c, const struct builtin *builtin,
				struct syntax *use)
{
	return ask_result(c, ASK_RESULT, builtin->name, use->at);
}

const struct node *check_function_name(struct checker *c, struct loc at)
{
	if (!c->clause)
		return reject(c, at, "no function is probed outside a clause");
	/* The string's size is known only once the clause has all its sites. */
	if (!c->clause->function_name)
		c->clause->function_name = inferred_string(c);
	return make_intrinsic(c, INTRINSIC_FUNCTION_NAME, "get_function", at,
			      c->clause->function_name);
}

const struct node *check_family_variable(struct checker *c, const struct syntax *name)
{
	const char *family = c->site ? c->site->family : NULL;
	const char *own = arena_printf(c->arena, "%s%s", family ? family : "", name->text);
	const size_t length = strlen(name->text);

	if (dict_get(&c->prelude.functions, own))
		return call_prelude(c, own, name->at, NULL, NULL);
	vec_each(entry, &c->prelude.functions.entries) {
		const size_t whole = strlen(entry->name);

		if (whole <= length || strcmp(entry->name + whole - length, name->text) != 0)
			continue;
		if (!c->site)
			return failure();
		return reject(c, name->at, "%s is not available in %s", name->text,
			      c->site->description);
	}
	return NULL;
}

void add_site(struct checker *c, const struct probe_site *site)
{
	struct clause *clause = c->clause;
	struct input_source *sources =
		ARENA_ARRAY(c->arena, struct input_source, clause->inputs.count);

	vec_each(question, &c->questions)
		if (question->input >= 0)
			sources[question->input] = answer_for(c, site, question).source;
	vec_push(c->arena, &clause->sites, { site, sources });
	fit_labels(clause, site);
	if (clause->function_name) {
		struct string_shape *shape = clause->function_name->string;
		const size_t length =
			strlen(site->function) + (site->is_numbered ? NUMBER_DIGITS : 0);

		shape->capacity = (uint32_t)min_u64(max_u64(shape->capacity, length), STRING_MAX);
		if (site->may_match_longer)
			shape->room = LATER_FUNCTION_CHARACTERS;
	}
}
