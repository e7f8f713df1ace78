/* The actions that print: values, formats, messages, times, files and commands. */
#include <linux/bpf.h>
#include <string.h>

#include "lang/dialects/bpftrace/checker.h"

enum { JOINED_WORDS = 16, DEBUG_ARGUMENTS_MAX = 3 };

/*
 * An action that prints a run-time warning or error. Its text is `start`, followed by `detail`
 * unless that is NULL.
 */
static const struct node *make_complaint(struct bt_checker *b, struct loc at,
					 enum complaint complaint, const char *start,
					 const struct node *detail)
{
	struct node *action = make_action(b->c, ACTION_COMPLAIN, "errorf", at);
	struct format *format = ARENA_ARRAY(b->arena, struct format, 1);

	vec_push(b->arena, &format->pieces,
		 { .text = start,
		   .length = strlen(start),
		   .conversion = detail ? CONVERT_ANY : CONVERT_NOTHING,
		   .width = FORMAT_ABSENT,
		   .precision = FORMAT_ABSENT });
	action->format = format;
	action->value = complaint;
	return detail ? add_child(b->c, action, detail) : action;
}

const struct node *bt_make_complaint(struct bt_checker *b, struct loc at, enum severity severity,
				     const char *text)
{
	if (severity == SEVERITY_ERROR)
		return make_complaint(b, at, COMPLAINT_RUN_ERROR, text, NULL);
	if (b->c->settings->hides_warnings)
		return make_node(b->c, NODE_BLOCK, at, &type_void);
	return make_complaint(b, at, COMPLAINT_RUN_WARNING, text, NULL);
}

const struct node *bt_note_absent_key(struct bt_checker *b, struct loc at)
{
	if (!b->c->settings->warns_of_failed_reads)
		return make_node(b->c, NODE_BLOCK, at, &type_void);
	return make_complaint(b, at, COMPLAINT_ABSENT_KEY,
			      "Can't lookup map element because it does not exist.", NULL);
}

static const struct node *check_print_call(struct bt_checker *b, const struct bt_node *call)
{
	if (bt_child(call, 0)->kind == BT_MAP)
		return bt_print_map(b, call);

	const struct node *value = bt_value_to_print(b, bt_child(call, 0));

	if (failed(value))
		return value;
	if (call->children.count > 1)
		return reject(b->c, call->at, "Non-map print() only takes 1 argument, %zu found",
			      call->children.count);
	return add_child(b->c, make_action(b->c, ACTION_PRINT_VALUE, "print", call->at), value);
}

static const struct node *check_printf_call(struct bt_checker *b, const struct bt_node *call)
{
	return bt_check_formatted(b, call, ACTION_PRINTF, 0);
}

static const struct node *check_errorf(struct bt_checker *b, const struct bt_node *call)
{
	return bt_check_formatted(b, call, ACTION_COMPLAIN, COMPLAINT_ERROR);
}

static const struct node *check_warnf(struct bt_checker *b, const struct bt_node *call)
{
	return bt_check_formatted(b, call, ACTION_COMPLAIN, COMPLAINT_WARNING);
}

static const struct node *check_cat(struct bt_checker *b, const struct bt_node *call)
{
	return bt_check_formatted(b, call, ACTION_PRINT_FILE, 0);
}

static const struct node *check_system(struct bt_checker *b, const struct bt_node *call)
{
	return bt_check_formatted(b, call, ACTION_PRINT_COMMAND, 0);
}

/* debugf(): the kernel formats the text, and writes it to its trace pipe. */
static const struct node *check_debugf(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct loc at = call->at;
	const struct node *checked = bt_check_formatted(b, call, ACTION_PRINTF, 0);
	struct node *block = make_node(c, NODE_BLOCK, at, &type_void);
	struct node *helper = make_intrinsic(c, INTRINSIC_HELPER, "debugf", at, &type_long);

	if (failed(checked))
		return checked;
	if (checked->children.count > DEBUG_ARGUMENTS_MAX)
		return reject(c, at, "cannot use more than %d conversion specifiers",
			      DEBUG_ARGUMENTS_MAX);

	const char *text = bt_text(b, bt_child(call, 0), "a format");
	const struct piece_list pieces = format_arguments(c, checked->format);

	add_child(c, helper, make_constant(c, at, &type_long, BPF_FUNC_trace_printk));
	add_child(c, helper, make_text(c, at, text));
	add_child(c, helper, make_constant(c, at, &type_long, (int64_t)strlen(text) + 1));
	for (size_t i = 0; i < pieces.count; i++) {
		const struct node *value = node_child(checked, i);
		const char letter = pieces.items[i]->letter;

		if (strchr("gor", letter) || (letter == 's' && value->type->kind != TYPE_STRING))
			return reject(c, value->at, "the kernel cannot print %s with %%%c",
				      bt_spell(b, value->type), letter);
		add_child(c, helper, bind_value(c, block, value));
	}
	diag_warning(
		c->diag, at,
		"debugf() is not meant for production: the whole system shares the trace pipe");
	return add_child(c, block, helper);
}

static const struct node *check_assert(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct node *holds = bt_test(b, bt_child(call, 0));
	const struct node *message = bt_value(b, bt_child(call, 1));
	struct bt_node leave = { .kind = BT_CALL, .at = call->at, .text = "exit" };
	struct node *otherwise = make_node(c, NODE_BLOCK, call->at, &type_void);

	if (failed(holds) || failed(message))
		return failure();
	vec_push(b->arena, &leave.children,
		 ARENA_NEW(b->arena, struct bt_node, .kind = BT_INTEGER, .at = call->at,
			   .value = 1));
	add_child(c, otherwise,
		  make_complaint(b, call->at, COMPLAINT_ERROR, "assert failed: ", message));
	add_child(c, otherwise, bt_check_call(b, &leave));
	return add_child(c,
			 make_pair(c, NODE_IF, call->at, &type_void, holds,
				   make_node(c, NODE_BLOCK, call->at, &type_void)),
			 otherwise);
}

/* An optional argument that must be a string literal; `otherwise` if it is left out. */
static const struct node *optional_text(struct bt_checker *b, const struct bt_node *call,
					size_t index, const char *what, const char *otherwise)
{
	const struct bt_node *given = bt_child(call, index);
	const char *text = given ? bt_text(b, given, what) : otherwise;

	return text ? make_text(b->c, call->at, text) : failure();
}

static const struct node *check_time(struct bt_checker *b, const struct bt_node *call)
{
	const struct node *format = optional_text(b, call, 0, "a format", "%H:%M:%S\n");

	if (failed(format))
		return format;
	return add_child(b->c, make_action(b->c, ACTION_PRINT_TIME, "time", call->at), format);
}

static const struct node *check_join(struct bt_checker *b, const struct bt_node *call)
{
	struct checker *c = b->c;
	const struct loc at = call->at;
	const struct node *words = bt_integer(b, bt_child(call, 0), "the list for join()");
	const struct node *separator = optional_text(b, call, 1, "a separator", " ");
	struct node *block = make_node(c, NODE_BLOCK, at, &type_void);
	struct node *action = make_action(c, ACTION_PRINT_WORDS, "join", at);

	if (failed(words) || failed(separator))
		return failure();
	words = bind_value(c, block, cast(c, words, type_pointer(b->arena, &type_long)));

	const struct node *count =
		bind_value(c, block,
			   call_prelude(c, "word_count", at, words,
					make_constant(c, at, &type_long, JOINED_WORDS)));

	add_child(c, add_child(c, action, separator), count);
	for (int64_t i = 0; i < JOINED_WORDS; i++) {
		const struct node *arguments[] = { words, make_constant(c, at, &type_long, i),
						   count };

		add_child(c, action,
			  expand_function(
				  c, dict_get(&c->prelude.functions, "joined_word"), "join", at,
				  &(struct node_list){ arguments, COUNT_OF(arguments), 0 }));
	}
	return add_child(c, block, action);
}

const struct bt_builtin bt_printing_builtins[] = {
	{ "assert", 2, 2, .check = check_assert },
	{ "cat", 1, BT_ANY_COUNT, .check = check_cat },
	{ "debugf", 1, BT_ANY_COUNT, .check = check_debugf },
	{ "errorf", 1, BT_ANY_COUNT, .check = check_errorf },
	{ "join", 1, 2, .check = check_join },
	{ "print", 1, 3, .check = check_print_call },
	{ "printf", 1, BT_ANY_COUNT, .check = check_printf_call },
	{ "system", 1, BT_ANY_COUNT, .check = check_system, .is_unsafe = true },
	{ "time", 0, 1, .check = check_time },
	{ "warnf", 1, BT_ANY_COUNT, .check = check_warnf },
	{ 0 },
};
