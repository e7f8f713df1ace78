/* Prints the IR, for --dump ir. */
#include <inttypes.h>

#include "compiler/ir/ir.h"

const char *ir_alu_spelling(uint32_t code)
{
	static const char *const spellings[16] = {
		"+", "-", "*", "/", "|", "&", "<<", ">>", "neg", "%", "^", "", "s>>", "swap",
	};

	return spellings[code >> 4];
}

const char *ir_condition_spelling(uint32_t code)
{
	static const char *const spellings[16] = {
		"", "==", ">", ">=", "&", "!=", "s>", "s>=", "", "", "<", "<=", "s<", "s<=",
	};

	return spellings[code >> 4];
}

const char *ir_helper_name(uint32_t helper)
{
#define NAME(function) #function
	static const char *const names[] = { __BPF_FUNC_MAPPER(NAME) };
#undef NAME

	return helper < COUNT_OF(names) ? names[helper] : "unknown";
}

static void print_operand(struct operand operand, FILE *out)
{
	static const char *const prefixes[] = {
		[OPERAND_REGISTER] = "v",      [OPERAND_STACK] = "stack",
		[OPERAND_SCRATCH] = "scratch", [OPERAND_MAP_VALUE] = "&map",
		[OPERAND_MAP] = "map",
	};

	if (operand.kind == OPERAND_CONSTANT) {
		fprintf(out, "%" PRId64, operand.value);
		return;
	}
	fputs(prefixes[operand.kind], out);
	if (operand.kind != OPERAND_STACK && operand.kind != OPERAND_SCRATCH)
		fprintf(out, "%u", operand.id);
	if (operand.value)
		fprintf(out, "%+" PRId64, operand.value);
}

static void print_operation(const struct instruction *instruction, FILE *out)
{
	static const char *const names[] = {
		[IR_CONTEXT] = "context", [IR_MAP_KEY] = "key",
		[IR_MOVE] = "move",	  [IR_ALU] = "alu",
		[IR_EXTEND] = "extend",	  [IR_SWAP] = "swap",
		[IR_INDEX] = "index",	  [IR_CPU_COPY] = "cpu_copy",
		[IR_LOAD] = "load",	  [IR_STORE] = "store",
		[IR_ATOMIC] = "atomic",	  [IR_COMPARE_EXCHANGE] = "cmpxchg",
		[IR_CALL] = "call",	  [IR_JUMP] = "jump",
		[IR_BRANCH] = "branch",	  [IR_LOOP] = "loop",
		[IR_LOOP_END] = "end",	  [IR_RETURN] = "return",
		[IR_YIELD] = "yield",	  [IR_CLAIM] = "claim",
		[IR_RELEASE] = "release", [IR_OBSCURE] = "obscure",
	};

	fputs(names[instruction->op], out);
	if (instruction->is_routine)
		fprintf(out, " routine%u", instruction->code);
	else if (instruction->is_kfunc)
		fprintf(out, " kfunc%u", instruction->code);
	else if (instruction->op == IR_CALL)
		fprintf(out, " %s%s", ir_helper_name(instruction->code),
			instruction->reads_kernel_too ? "_or_kernel" : "");
	else if (instruction->size)
		fprintf(out, ".%c%u", instruction->is_signed ? 's' : 'u', 8U * instruction->size);
	if (instruction->op == IR_ATOMIC && instruction->code == BPF_XCHG)
		fputs(" =", out);
	else if (instruction->op == IR_ALU || instruction->op == IR_ATOMIC)
		fprintf(out, " %s", ir_alu_spelling(instruction->code));
	if (instruction->op == IR_BRANCH)
		fprintf(out, " %s", ir_condition_spelling(instruction->code));
}

void ir_print(const struct ir_program *ir, FILE *out)
{
	int depth = 1;

	vec_each(instruction, &ir->code) {
		depth -= instruction->op == IR_LOOP_END;
		if (instruction->op == IR_LABEL) {
			fprintf(out, "%*sL%u:\n", 4 * depth - 4, "", instruction->label);
			continue;
		}
		fprintf(out, "%*s", 4 * depth, "");
		if (instruction->result)
			fprintf(out, "v%u = ", instruction->result);
		print_operation(instruction, out);
		for (size_t i = 0; i < IR_OPERANDS && instruction->operands[i].kind; i++) {
			fputs(i ? ", " : " ", out);
			print_operand(instruction->operands[i], out);
		}
		if (instruction->limit)
			fprintf(out, " (at most %u)", instruction->limit);
		if (instruction->label)
			fprintf(out, " -> L%u", instruction->label);
		fputc('\n', out);
		depth += instruction->op == IR_LOOP;
	}
}
