/* Prints an object, for --dump bpf. Handles only the instructions that the compiler emits. */
#include <inttypes.h>

#include "compiler/compile.h"
#include "compiler/ir/ir.h"

static void print_source(const struct bpf_insn *it, FILE *out)
{
	if (BPF_SRC(it->code) == BPF_X)
		fprintf(out, "r%d", it->src_reg);
	else
		fprintf(out, "%d", it->imm);
}

static void print_memory(const struct bpf_insn *it, int base, FILE *out)
{
	static const int bits[] = { 32, 16, 8, 64 };

	fprintf(out, "*(u%d *)(r%d %+d)", bits[BPF_SIZE(it->code) >> 3], base, it->off);
}

static void print_wide(const struct bpf_insn *it, size_t position, FILE *out)
{
	fprintf(out, "r%d = ", it->dst_reg);
	if (it->src_reg == BPF_PSEUDO_MAP_IDX)
		fprintf(out, "map%d", it->imm);
	else if (it->src_reg == BPF_PSEUDO_MAP_IDX_VALUE)
		fprintf(out, "&map%d%+d", it->imm, it[1].imm);
	else if (it->src_reg == BPF_PSEUDO_FUNC)
		fprintf(out, "function at %zu", position + 1 + (size_t)it->imm);
	else
		fprintf(out, "%#" PRIx64, (uint64_t)(uint32_t)it[1].imm << 32 | (uint32_t)it->imm);
}

static void print_store(const struct bpf_insn *it, FILE *out)
{
	const bool is_atomic = BPF_MODE(it->code) == BPF_ATOMIC;

	if (is_atomic)
		fputs(it->imm & BPF_FETCH ? "atomic fetch " : "atomic ", out);
	print_memory(it, it->dst_reg, out);
	if (BPF_CLASS(it->code) == BPF_ST)
		fprintf(out, " = %d", it->imm);
	else if (!is_atomic || it->imm == BPF_XCHG)
		fprintf(out, " = r%d", it->src_reg);
	else if (it->imm == BPF_CMPXCHG)
		fprintf(out, " = r%d if it is r0", it->src_reg);
	else
		fprintf(out, " %s= r%d", ir_alu_spelling(BPF_OP((uint32_t)it->imm)), it->src_reg);
}

static void print_jump(const struct bpf_insn *it, size_t position, FILE *out)
{
	const uint32_t code = BPF_OP(it->code);

	if (code == BPF_CALL && it->src_reg == BPF_PSEUDO_CALL) {
		fprintf(out, "call function at %zu", position + 1 + (size_t)it->imm);
		return;
	}
	if (code == BPF_CALL && it->src_reg == BPF_PSEUDO_KFUNC_CALL) {
		fprintf(out, "call kfunc%d", it->imm);
		return;
	}
	if (code == BPF_CALL) {
		fprintf(out, "call %s", ir_helper_name((uint32_t)it->imm));
		return;
	}
	if (code == BPF_EXIT) {
		fputs("exit", out);
		return;
	}
	if (code != BPF_JA) {
		fprintf(out, "if r%d %s ", it->dst_reg, ir_condition_spelling(code));
		print_source(it, out);
		fputc(' ', out);
	}
	fprintf(out, "goto %zu", position + 1 + (size_t)it->off);
}

static void print_instruction(const struct bpf_insn *it, size_t position, FILE *out)
{
	switch (BPF_CLASS(it->code)) {
	case BPF_LD:
		print_wide(it, position, out);
		break;
	case BPF_LDX:
		fprintf(out, "r%d = ", it->dst_reg);
		print_memory(it, it->src_reg, out);
		break;
	case BPF_ST:
	case BPF_STX:
		print_store(it, out);
		break;
	case BPF_JMP:
		print_jump(it, position, out);
		break;
	case BPF_ALU:
		if (BPF_OP(it->code) == BPF_END)
			fprintf(out, "r%d = swap r%d", it->dst_reg, it->dst_reg);
		else
			fprintf(out, "r%d = (u32)r%d", it->dst_reg, it->src_reg);
		break;
	default:
		fprintf(out, "r%d %s= ", it->dst_reg, ir_alu_spelling(BPF_OP(it->code)));
		print_source(it, out);
		break;
	}
}

static void print_program(const struct program *program, FILE *out)
{
	size_t line = 0;

	fprintf(out, "\nprogram on %s: %zu instructions\n", program->hook->name,
		program->code.count);
	for (size_t at = 0; at < program->code.count; at++) {
		const struct bpf_insn *it = &program->code.items[at];

		for (; line < program->lines.count && program->lines.items[line].instruction <= at;
		     line++)
			fprintf(out, "; line %u\n", program->lines.items[line].at.line);
		fprintf(out, "%6zu: ", at);
		print_instruction(it, at, out);
		fputc('\n', out);
		at += BPF_CLASS(it->code) == BPF_LD;
	}
}

void object_dump(const struct object *object, FILE *out)
{
	vec_each(map, &object->maps)
		fprintf(out, "map%td %s: key %u, value %u, entries %u\n", map - object->maps.items,
			map->name, map->key_size, map->value_size, map->max_entries);
	vec_each(program, &object->programs)
		print_program(program, out);
}
