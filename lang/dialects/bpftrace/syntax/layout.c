/* Writes statements and expressions, and the comments between them. */
#include "lang/dialects/bpftrace/syntax/layout.h"

#include <ctype.h>
#include <inttypes.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "lang/source/text.h"

enum { LINE_WIDTH = 80 };

static size_t column(const struct bt_layout *l)
{
	return l->text.count - l->line_start;
}

void bt_write(struct bt_layout *l, const char *text)
{
	bt_append(l->parser->arena, &l->text, text, l->is_trial ? LINE_WIDTH + 1 : SIZE_MAX);
}

void bt_write_source(struct bt_layout *l, struct loc at)
{
	bt_append(l->parser->arena, &l->text, loc_text(at),
		  l->is_trial ? min_u64(at.length, LINE_WIDTH + 1) : at.length);
}

static void break_line(struct bt_layout *l, size_t indent)
{
	while (l->text.count && vec_last(&l->text) == ' ')
		l->text.count--;
	bt_write(l, l->text.count ? "\n" : "");
	l->line_start = l->text.count;
	for (size_t i = 0; i < min_u64(indent, LINE_WIDTH); i++)
		bt_write(l, " ");
}

/* Comments */

/*
 * A comment of several lines is written as one comment for each line, so that it can be indented.
 */
static void write_comment(struct bt_layout *l, const char *text, size_t length)
{
	char *rest = arena_strndup(l->parser->arena, text, length);

	if (!strchr(rest, '\n')) {
		break_line(l, l->indent);
		bt_write(l, rest);
		return;
	}
	rest[length - 2] = '\0';
	rest += 2;
	for (bool is_first = true; rest; is_first = false) {
		const char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		line += *line == '*';
		if (!line[strspn(line, " \t")] && (is_first || !rest))
			continue;
		break_line(l, l->indent);
		bt_write(l, strchr(" \t", *line) ? "//" : "// ");
		bt_write(l, line);
	}
}

static void write_empty_lines(struct bt_layout *l, size_t newlines)
{
	for (; newlines > 1; newlines--)
		break_line(l, 0);
}

/* Writes the comments before `next`, and returns how many newlines directly precede it. */
static size_t write_comments(struct bt_layout *l, struct loc next)
{
	size_t newlines = 0;

	while (l->copied.offset < next.offset) {
		const char *text = loc_text(l->copied);
		const char *end = starts_with(text, "/*") ? strstr(text + 2, "*/") : NULL;
		size_t length = end			  ? (size_t)(end + 2 - text)
				: starts_with(text, "//") ? strcspn(text, "\n")
							  : 0;

		if (length) {
			write_empty_lines(l, newlines);
			write_comment(l, text, length);
		}
		if (!length && isspace((unsigned char)*text)) {
			newlines += *text == '\n';
			length = 1;
		} else {
			newlines = 0;
		}
		loc_advance(&l->copied, length ? length : bt_scan(l->copied).at.length);
	}
	return newlines;
}

void bt_start_line(struct bt_layout *l, struct loc next)
{
	write_empty_lines(l, write_comments(l, next));
	break_line(l, l->indent);
}

/* Expressions */

static bool is_primary(const struct bt_node *node)
{
	return node->kind != BT_UNARY && node->kind != BT_BINARY && node->kind != BT_STEP &&
	       node->kind != BT_IF && node->kind != BT_OR_ELSE && node->kind != BT_COMPTIME &&
	       node->kind != BT_CAST && node->kind != BT_BLOCK;
}

static void write_enclosed(struct bt_layout *l, const struct bt_node *node, bool is_enclosed)
{
	bt_write(l, is_enclosed ? "(" : "");
	bt_write_node(l, node);
	bt_write(l, is_enclosed ? ")" : "");
}

static void write_operand(struct bt_layout *l, const struct bt_node *node)
{
	write_enclosed(l, node, !is_primary(node));
}

/* Whether the node, and `more` characters, fit on the rest of the line. */
static bool fits(struct bt_layout *l, const struct bt_node *node, size_t more)
{
	const size_t count = l->text.count;

	if (l->is_trial)
		return true;
	l->is_trial = true;
	bt_write_node(l, node);
	l->is_trial = false;

	const size_t end = column(l) + more;

	l->text.count = count;
	return end <= LINE_WIDTH;
}

/* Writes a blank before the node, or else continues at the column `aligned` of the next line. */
static void make_room(struct bt_layout *l, const struct bt_node *node, size_t aligned)
{
	bt_write(l, " ");
	if (!fits(l, node, 1))
		break_line(l, aligned);
}

static void write_list(struct bt_layout *l, const struct bt_node *list, const char *opening,
		       const char *closing)
{
	bt_write(l, opening);

	const size_t aligned = column(l);

	vec_each(item, &list->children) {
		if (item != list->children.items) {
			bt_write(l, ",");
			make_room(l, *item, aligned);
		}
		bt_write_node(l, *item);
	}
	bt_write(l, closing);
}

static bool is_logical(enum operator_kind op)
{
	return op == OP_LOGICAL_AND || op == OP_LOGICAL_OR;
}

/*
 * An operand that is itself an operation gets parentheses, except in `a < b && c` and `a && b &&
 * c`, and the same with ||.
 */
static void write_binary(struct bt_layout *l, const struct bt_node *node)
{
	const size_t aligned = column(l);

	for (size_t i = 0; i < 2; i++) {
		const struct bt_node *operand = bt_child(node, i);
		const bool is_plain =
			operand->kind == BT_BINARY && is_logical(node->op) &&
			(operator_compares(operand->op) || (!i && operand->op == node->op));

		if (i) {
			bt_write(l, " ");
			bt_write(l, operator_spelling(node->op));
			make_room(l, operand, aligned);
		}
		write_enclosed(l, operand, !is_plain && !is_primary(operand));
	}
}

/* `pattern` is text in which %N stands for child N, and #N for the same as an operand. */
static void write_pattern(struct bt_layout *l, const struct bt_node *node, const char *pattern)
{
	for (; *pattern; pattern++) {
		if (*pattern == '%')
			bt_write_node(l, bt_child(node, (size_t)(*++pattern - '0')));
		else if (*pattern == '#')
			write_operand(l, bt_child(node, (size_t)(*++pattern - '0')));
		else
			bt_write(l, (char[]){ *pattern, '\0' });
	}
}

/* Statements */

static bool ends_in_block(const struct bt_node *node)
{
	return node->kind == BT_BLOCK || (node->kind >= BT_FOR_RANGE && node->kind <= BT_UNROLL) ||
	       (node->kind == BT_IF && bt_token_is(bt_scan(node->at), "if") &&
		bt_child(node, 0)->at.offset > node->at.offset);
}

static bool gives_value(const struct bt_node *block)
{
	return block->value && vec_last(&block->children)->kind < BT_ASSIGN;
}

static void write_statement(struct bt_layout *l, const struct bt_node *block, size_t index,
			    bool has_value)
{
	const struct bt_node *statement = bt_child(block, index);
	const bool is_last = index + 1 == block->children.count;
	/*
	 * In a block that gives a value, a `;` after the last statement's `}` discards that value,
	 * so it must be kept.
	 */
	const bool is_discarded =
		is_last && has_value && !block->value && statement->kind < BT_ASSIGN;

	bt_write_node(l, statement);
	if (ends_in_block(statement) ? is_discarded : !(is_last && has_value && gives_value(block)))
		bt_write(l, ";");
}

void bt_write_block(struct bt_layout *l, const struct bt_node *block, bool has_value)
{
	struct loc end = block->at;

	bt_write(l, "{");

	const size_t start = l->text.count;

	l->indent += BT_INDENT;
	for (size_t i = 0; i < block->children.count; i++) {
		if (l->is_trial)
			bt_write(l, " ");
		else
			bt_start_line(l, bt_child(block, i)->at);
		write_statement(l, block, i, has_value);
	}
	end.offset += end.length - 1;
	if (!l->is_trial)
		write_comments(l, end);
	l->indent -= BT_INDENT;
	if (l->text.count > start && l->is_trial)
		bt_write(l, " ");
	else if (l->text.count > start)
		break_line(l, l->indent);
	bt_write(l, "}");
}

static bool is_single(const struct bt_node *block)
{
	return block->kind == BT_BLOCK && block->children.count == 1 &&
	       !ends_in_block(bt_child(block, 0));
}

/* A block of one statement, or a choice between two values, may take one line. */
static bool write_on_one_line(struct bt_layout *l, const struct bt_node *node)
{
	const struct bt_node *first = bt_child(node, 1), *second = bt_child(node, 2);
	const bool is_short = node->kind == BT_BLOCK
				      ? is_single(node)
				      : second && is_single(first) && is_single(second) &&
						gives_value(first) && gives_value(second);

	if (l->is_trial || !is_short || !fits(l, node, 1))
		return false;
	l->is_trial = true;
	bt_write_node(l, node);
	l->is_trial = false;
	return true;
}

static void write_if(struct bt_layout *l, const struct bt_node *node)
{
	const struct bt_node *second = bt_child(node, 2);

	if (!ends_in_block(node)) {
		write_pattern(l, node, "#0 ? #1 : #2");
		return;
	}
	if (write_on_one_line(l, node))
		return;
	write_pattern(l, node, bt_child(node, 0)->kind == BT_COMPTIME ? "if %0 " : "if #0 ");
	bt_write_block(l, bt_child(node, 1), true);
	bt_write(l, second ? " else " : "");
	if (second && second->kind == BT_BLOCK)
		bt_write_block(l, second, true);
	else if (second)
		bt_write_node(l, second);
}

static void write_loop(struct bt_layout *l, const struct bt_node *node, const char *head)
{
	write_pattern(l, node, head);
	bt_write_block(l, vec_last(&node->children), false);
}

/* The text of the node that follows its last `mark`. */
static void write_tail(struct bt_layout *l, const struct bt_node *node, char mark)
{
	struct loc tail = node->at;
	const char *start = memrchr(loc_text(tail), mark, tail.length);
	const uint32_t skipped = start ? (uint32_t)(start - loc_text(tail)) : 0;

	tail.offset += skipped;
	tail.length -= skipped;
	bt_write_source(l, tail);
}

static void write_statement_kind(struct bt_layout *l, const struct bt_node *node)
{
	switch (node->kind) {
	case BT_BLOCK:
		if (!write_on_one_line(l, node))
			bt_write_block(l, node, true);
		break;
	case BT_ASSIGN:
		write_pattern(l, node, "%0 ");
		bt_write(l, node->op == OP_NONE ? "" : operator_spelling(node->op));
		write_pattern(l, node, "= %1");
		break;
	case BT_LET:
		write_pattern(l, node, bt_child(node, 1) ? "let %0 : %1" : "let %0");
		write_pattern(l, node, bt_child(node, 2) ? " = %2" : "");
		break;
	case BT_FOR_RANGE:
		write_loop(l, node, "for %0 : #1..#2 ");
		break;
	case BT_FOR_MAP:
		write_loop(l, node, "for %0 : %1 ");
		break;
	case BT_WHILE:
		write_loop(l, node, "while #0 ");
		break;
	case BT_UNROLL:
		write_loop(l, node, "unroll (%0) ");
		break;
	case BT_RETURN:
		write_pattern(l, node, bt_child(node, 0) ? "return #0" : "return");
		break;
	default:
		bt_write_source(l, node->at);
	}
}

static void write_expression_kind(struct bt_layout *l, const struct bt_node *node)
{
	const char *step = node->op == OP_ADD ? "++" : "--";

	switch (node->kind) {
	case BT_INDEX:
		write_pattern(l, node, "#0");
		if (bt_child(node, 1)->kind == BT_TUPLE && bt_child(node, 1)->children.count > 1)
			write_list(l, bt_child(node, 1), "[", "]");
		else
			write_pattern(l, node, "[%1]");
		break;
	case BT_MEMBER:
		write_pattern(l, node, "#0.");
		bt_write(l, node->text);
		break;
	case BT_POSITION:
		write_pattern(l, node, arena_printf(l->parser->arena, "#0.%" PRIu64, node->value));
		break;
	case BT_CALL:
		bt_write(l, node->text);
		write_list(l, node, "(", ")");
		break;
	case BT_UNARY:
		bt_write(l, operator_spelling(node->op));
		write_pattern(l, node, "#0");
		break;
	case BT_BINARY:
		write_binary(l, node);
		break;
	case BT_STEP:
		bt_write(l, node->value ? "" : step);
		write_pattern(l, node, "%0");
		bt_write(l, node->value ? step : "");
		break;
	case BT_IF:
		write_if(l, node);
		break;
	case BT_OFFSETOF:
		write_pattern(l, node, "offsetof(%0, ");
		for (size_t i = 1; i < node->children.count; i++) {
			bt_write(l, bt_child(node, i)->text);
			bt_write(l, i + 1 < node->children.count ? "." : ")");
		}
		break;
	case BT_TUPLE:
	case BT_RECORD:
		write_list(l, node, "(",
			   node->kind == BT_TUPLE && node->children.count == 1 ? ",)" : ")");
		break;
	case BT_FIELD:
		bt_write(l, node->text);
		write_pattern(l, node, "=%0");
		break;
	case BT_TYPE_STRUCT:
	case BT_TYPE_UNION:
	case BT_TYPE_ENUM:
		bt_write_source(l, bt_scan(node->at).at);
		bt_write(l, " ");
		bt_write(l, node->text);
		break;
	case BT_TYPE_ARRAY:
		write_pattern(l, node, "%0");
		write_tail(l, node, '[');
		break;
	default:
		bt_write_source(l, node->at);
	}
}

void bt_write_node(struct bt_layout *l, const struct bt_node *node)
{
	static const char *const patterns[BT_TYPEOF + 1] = {
		[BT_OR_ELSE] = "#0 ?: #1",	[BT_COMPTIME] = "comptime #0",
		[BT_CAST] = "(%0)#1",		[BT_SIZEOF] = "sizeof(%0)",
		[BT_TYPEINFO] = "typeinfo(%0)", [BT_DISCARD] = "_ = %0",
		[BT_IMPORT] = "import %0",	[BT_TYPE_POINTER] = "%0*",
		[BT_TYPEOF] = "typeof(%0)",
	};

	if (l->text.count > SCRIPT_BYTES_MAX)
		bt_fail(l->parser, node->at, "the script is too large to format");
	if ((l->is_trial && column(l) > LINE_WIDTH) || !bt_enter(l->parser))
		return;
	if (patterns[node->kind])
		write_pattern(l, node, patterns[node->kind]);
	else if (node->kind >= BT_BLOCK && !bt_is_type(node))
		write_statement_kind(l, node);
	else
		write_expression_kind(l, node);
	l->parser->depth--;
}
