/* Writes a program as a script, in its dialect. */
#include <inttypes.h>
#include <stdio.h>

#include "tests/generator/program.h"

#define IN_VUE(name, c_type, vue, d) vue,
#define IN_D(name, c_type, vue, d) d,

static const struct spelling {
	const char *types[STRING + 1];
	const char *classes[AGGREGATION + 1];  /* in front of a declaration */
	const char *prefixes[AGGREGATION + 1]; /* in front of a use */
	const char *probes[HOOKS];
	const char *end, *exit;
} spellings[] = {
	[VUE] = { { INTEGER_TYPES(IN_VUE) "String" },
		  { "", "__thread ", "__auto ", NULL, NULL },
		  { "", "", "", NULL, "@" },
		  { "@@BEGIN", "@@interval:*:clock:1", "@@syscall:$__CPID:getpgid:entry",
		    "@@syscall:$__CPID:getpgid:exit" },
		  "@@END",
		  "exit()" },
	[D] = { { INTEGER_TYPES(IN_D) "string" },
		{ "", "self ", NULL, "this ", NULL },
		{ "", "self->", NULL, "this->", "@" },
		{ "BEGIN", "tick-1ms", "syscall::getpgid:entry", "syscall::getpgid:return" },
		"END",
		"exit(0)" },
};

static const char *const figures[] = { "count", "sum", "min", "max", "avg", "stddev", "quantize" };

static const char *const operators[] = {
	"+", "-",  "*", "/",  "%",  "&",  "|",	"^", "<<", ">>", "==", "!=",
	"<", "<=", ">", ">=", "&&", "||", "^^", "-", "~",  "!",	 "",
};

static const struct program *program;
static const struct spelling *spelling;
static FILE *out;

static const char *expression(const struct node *node);

static const char *child(const struct node *node, unsigned index)
{
	return index < node->count ? expression(node->children[index]) : "";
}

static const char *list(const struct node *node, unsigned count)
{
	const char *text = child(node, 0);

	for (unsigned i = 1; i < count; i++)
		text = format("%s, %s", text, child(node, i));
	return text;
}

static const char *name_of(const struct variable *variable)
{
	return format("%c%u", variable->key_count ? 'm' : 'v', variable->id);
}

static const char *constant(const struct node *node)
{
	const int64_t number = node->value.number;

	if (node->type == STRING)
		return format("\"%s\"", node->value.text);
	if (node->type == INT && number >= 0)
		return format("%" PRId64, number);
	return format("((%s)%#" PRIx64 ")", spelling->types[node->type], (uint64_t)number);
}

/* As far as its struct, if it is in one. */
static const char *container(const struct node *place)
{
	const struct variable *variable = place->variable;
	const char *name = format("%s%s", spelling->prefixes[variable->storage], name_of(variable));
	const unsigned count = variable->length ? 1 : variable->key_count;

	return count ? format("%s[%s]", name, list(place, count)) : name;
}

static const char *place(const struct node *node)
{
	const struct shape *shape = node->variable->shape;
	const char *text = container(node);

	if (shape->tag)
		text = format("%s.f%u", text, node->field);
	if (shape->fields[node->field].length)
		text = format("%s[%s]", text, child(node, node->count - 1));
	return text;
}

static const char *expression(const struct node *node)
{
	const char *op = operators[node->op];

	switch (node->kind) {
	case CONSTANT:
		return constant(node);
	case PLACE:
		return place(node);
	case CAST:
		return format("((%s)%s)", spelling->types[node->type], child(node, 0));
	case UNARY:
		return format("(%s%s)", op, child(node, 0));
	case BINARY:
		if (node->type == STRING && program->dialect == D)
			return format("strjoin(%s)", list(node, 2));
		/* As a count, an undeclared variable would rank as the int that it started as. */
		if ((node->op == SHIFT_LEFT || node->op == SHIFT_RIGHT) && program->dialect == D &&
		    node->children[1]->type == LONG)
			return format("(%s %s (%s)%s)", child(node, 0), op, spelling->types[LONG],
				      child(node, 1));
		return format("(%s %s %s)", child(node, 0), op, child(node, 1));
	case CONDITIONAL:
		return format("(%s ? %s : %s)", child(node, 0), child(node, 1), child(node, 2));
	case ASSIGN:
		return format("(%s %s= %s)", child(node, 0), op, child(node, 1));
	case PREFIX:
		return format("(%s%s%s)", op, op, child(node, 0));
	case POSTFIX:
		return format("(%s%s%s)", child(node, 0), op, op);
	case EXISTS:
		return format("exists(%s)", child(node, 0));
	case IS_NULL:
		return format("(%s == NULL)", child(node, 0));
	case SUBROUTINE:
		return format("%s(%s)", node->subroutine->name, list(node, node->count));
	default:
		return format("%s(%s)", name_of(node->function->variable), list(node, node->count));
	}
}

static const char *field_declaration(const struct field *field, const char *name)
{
	const char *text = format("%s %s", spelling->types[field->type], name);

	if (field->type == STRING && program->dialect == D)
		return text;
	if (field->type == STRING || field->length)
		return format("%s[%u]", text, field->length ? field->length : field->size);
	return field->size ? format("%s : %u", text, field->size) : text;
}

static const char *declaration(const struct variable *variable)
{
	const struct shape *shape = variable->shape;

	if (!shape->tag)
		return field_declaration(shape->fields, name_of(variable));
	return format("struct s%u %s%s", shape->tag, name_of(variable),
		      variable->length ? format("[%u]", variable->length) : "");
}

static const char *conversion(enum type type)
{
	return type == STRING ? " <%s>" : " %d";
}

static void write_print(const struct node *node)
{
	const char *cast = program->dialect == D ? "" : "(long)";

	fprintf(out, "printf(\"%" PRId64 ":", node->value.number);
	for (unsigned i = 0; i < node->count; i++)
		fputs(conversion(node->children[i]->type), out);
	fprintf(out, "\\n\"");
	for (unsigned i = 0; i < node->count; i++)
		fprintf(out, ", %s%s", node->children[i]->type == STRING ? "" : cast,
			child(node, i));
	fputs(");\n", out);
}

static void write_statement(const struct node *node, int depth)
{
	fprintf(out, "%*s", 2 * depth, "");
	switch (node->kind) {
	case BLOCK:
		fputs("{\n", out);
		for (unsigned i = 0; i < node->count; i++)
			write_statement(node->children[i], depth + 1);
		fprintf(out, "%*s}\n", 2 * depth, "");
		break;
	case DECLARE:
		fprintf(out, "__auto %s%s%s;\n", declaration(node->variable),
			node->count ? " = " : "", child(node, 0));
		break;
	case COPY:
		fprintf(out, "%s = %s;\n", container(node->children[0]),
			container(node->children[1]));
		break;
	case DELETE:
		fprintf(out, "delete(%s);\n", child(node, 0));
		break;
	case AGGREGATE:
		fprintf(out, "%s = %s(%s);\n", child(node, 0),
			figures[node->children[0]->variable->figure], child(node, 1));
		break;
	case PRINT:
		write_print(node);
		break;
	case IF:
	case WHILE:
		fprintf(out, "%s (%s)\n", node->kind == IF ? "if" : "while", child(node, 0));
		write_statement(node->children[1], depth);
		if (node->count > 2) {
			fprintf(out, "%*selse\n", 2 * depth, "");
			write_statement(node->children[2], depth);
		}
		break;
	case FOR:
		fprintf(out, "for (; %s; %s)\n", child(node, 0), child(node, 2));
		write_statement(node->children[1], depth);
		break;
	case DO:
		fputs("do\n", out);
		write_statement(node->children[1], depth);
		fprintf(out, "%*swhile (%s);\n", 2 * depth, "", child(node, 0));
		break;
	case BREAK:
	case CONTINUE:
		fprintf(out, "%s\n", node->kind == BREAK ? "break;" : "continue;");
		break;
	case RETURN:
		fprintf(out, "return %s;\n", child(node, 0));
		break;
	default:
		fprintf(out, "%s;\n", expression(node));
		break;
	}
}

static void write_struct(const struct shape *shape)
{
	fprintf(out, "struct s%u {", shape->tag);
	for (unsigned i = 0; i < shape->count; i++)
		fprintf(out, " %s;", field_declaration(&shape->fields[i], format("f%u", i)));
	fputs(" };\n", out);
}

/* In Vue an associative array has no declaration: its first assignment gives it its types. */
static void write_first_use(const struct variable *table)
{
	const char *element = table->keys[0] == STRING ? "\"\"" : "0";

	if (table->key_count > 1)
		element = format("%s, %s", element, table->keys[1] == STRING ? "\"\"" : "0");
	element = format("%s[%s]", name_of(table), element);
	fprintf(out, "@@BEGIN { %s = %s; delete(%s); }\n", element,
		table->shape->fields[0].type == STRING ? "\"\"" : "0", element);
}

static void write_variable(const struct variable *variable)
{
	if (variable->key_count && program->dialect == VUE) {
		write_first_use(variable);
		return;
	}
	if (variable->is_undeclared) {
		const char *name =
			format("%s%s", spelling->prefixes[variable->storage], name_of(variable));

		/* It must end up signed, with 64 bits, whatever else is stored in it. */
		fprintf(out, "%s { %s = 0; %s = -0x100000000; %s = 0; }\n", spelling->probes[BEGIN],
			name, name, name);
		return;
	}
	fprintf(out, "%s%s", spelling->classes[variable->storage], declaration(variable));
	for (unsigned i = 0; i < variable->key_count; i++)
		fprintf(out, "%s%s", i ? ", " : "[", spelling->types[variable->keys[i]]);
	fprintf(out, "%s\n", variable->key_count ? "];" : ";");
}

static void write_clause_heading(const struct node *clause)
{
	const char *predicate = child(clause, 1);

	if (program->dialect == D && program->hook >= CALL_ENTRY)
		predicate = format("pid == $target%s%s", *predicate ? " && " : "", predicate);
	fputs(spelling->probes[program->hook], out);
	if (*predicate)
		fprintf(out, program->dialect == D ? " /%s/" : " when (%s)", predicate);
	fputc('\n', out);
}

static void write_function_heading(const struct node *item)
{
	fprintf(out, "%s %s(", spelling->types[item->type], name_of(item->variable));
	for (unsigned i = 1; i < item->count; i++) {
		const struct variable *parameter = item->children[i]->variable;
		const bool is_unsized = parameter->shape->fields[0].size == LONGEST_STRING;

		fprintf(out, "%s%s", i > 1 ? ", " : "",
			is_unsized ? format("String %s", name_of(parameter))
				   : declaration(parameter));
	}
	fputs(")\n", out);
}

static void write_printa(const struct variable *aggregation)
{
	fprintf(out, "%s { printa(\"@%u:", spelling->end, aggregation->id);
	for (unsigned i = 0; i < aggregation->key_count; i++)
		fputs(conversion(aggregation->keys[i]), out);
	fprintf(out, " =%%@d\\n\", @%s); }\n", name_of(aggregation));
}

void write_program(const struct program *chosen, FILE *stream)
{
	program = chosen;
	spelling = &spellings[program->dialect];
	out = stream;
	if (program->dialect == D)
		fprintf(out, "#pragma D option quiet\n#pragma D option strsize=%u\n",
			program->string_size);
	for (size_t i = 0; i < COUNT_OF(program->structs); i++)
		write_struct(&program->structs[i]);
	for (unsigned i = 0; i < program->variables->count; i++)
		write_variable(program->variables->children[i]->variable);
	for (unsigned i = 0; i < program->items->count; i++) {
		const struct node *item = program->items->children[i];

		if (item->kind == CLAUSE)
			write_clause_heading(item);
		else
			write_function_heading(item);
		write_statement(item->children[0], 0);
	}
	if (program->hook < CALL_ENTRY)
		fprintf(out, "%s { %s; }\n", spelling->probes[program->hook], spelling->exit);
	for (unsigned i = 0; i < program->aggregations->count; i++)
		write_printa(program->aggregations->children[i]->variable);
}
