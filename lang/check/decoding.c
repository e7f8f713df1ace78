#include "lang/check/decoding.h"

#include "lang/abi/syscall_record.h"

static const struct node *make_bytes(struct checker *c, struct loc at, const struct type *type,
				     const void *bytes)
{
	struct node *node = make_node(c, NODE_BYTES, at, type);

	node->bytes = bytes;
	return node;
}

const struct node *check_copy_plans(struct checker *c, const struct builtin *builtin,
				    struct syntax *use)
{
	(void)builtin;
	return make_bytes(c, use->at, type_array(c->arena, &type_copy_plan, SYSCALL_ROWS),
			  c->environment->copy_plans());
}

/* The call's first argument, if that is a literal. Otherwise NULL, after reporting an error. */
static const struct node *first_literal(struct checker *c, const struct syntax *call,
					const char *example)
{
	const struct node *text = check_value(c, syntax_child(call, 0));

	if (text->kind == NODE_TEXT)
		return text;
	if (!failed(text))
		reject(c, text->at, "%s() starts with text in quotes, such as \"%s\"", call->text,
		       example);
	return NULL;
}

const struct node *check_syscall_in(struct checker *c, const struct builtin *builtin,
				    struct syntax *call)
{
	if (!check_argument_count(c, builtin->name, call->at, call->children.count, 1, 1))
		return failure();

	const struct node *text = first_literal(c, call, "%file,close");

	if (!text)
		return failure();

	uint8_t *members = arena_alloc(c->arena, SYSCALL_ROWS);
	const char *problem = c->environment->syscall_set(c->arena, text->text, members);

	/*
	 * Make sure that the message quotes the whole text. If that came from an option of the
	 * script, parameter_claim_errors() then reports the error against the option.
	 */
	if (problem && !strstr(problem, arena_printf(c->arena, "'%s'", text->text)))
		return reject(c, text->at, "in '%s', %s", text->text, problem);
	if (problem)
		return reject(c, text->at, "%s", problem);
	return call_prelude(c, "is_call_in", call->at,
			    make_bytes(c, call->at, &type_call_set, members), NULL);
}

const struct node *check_decode(struct checker *c, const struct builtin *builtin,
				struct syntax *call)
{
	struct node_list values = { 0 }, arguments = { 0 };
	uint16_t row;

	if (!check_arguments(c, call, 1, "n|i", &values))
		return failure();

	const struct node *kind = first_literal(c, call, "open_flags");

	if (!kind)
		return failure();

	const char *problem =
		c->environment->value_decoder(c->arena, kind->text, values.count > 1, &row);

	if (problem)
		return reject(c, kind->at, "%s", problem);
	vec_push(c->arena, &arguments, make_constant(c, call->at, &type_long, row));
	vec_each(value, &values)
		vec_push(c->arena, &arguments, *value);
	return expand_function(c, dict_get(&c->prelude.functions, "recorded_value"), builtin->name,
			       call->at, &arguments);
}
