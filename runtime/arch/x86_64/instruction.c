#include "runtime/arch/instruction.h"

#include <string.h>

#include "lang/base/str.h"
#include "runtime/arch/x86_64/decode.h"

enum { MOST_SKIPPED = 16, NO_BASE = 5, CALL_BYTES = 5 };
enum { OPCODE_TO_REGISTER = 1 << 1, OPCODE_STORE = 0x89, OPCODE_LOAD = 0x8b, OPCODE_CALL = 0xe8 };

const struct breakpoint_code breakpoint_code = { { 0xcc }, 1 };

static void open_decoder(const struct machine_code *code, ZydisDecoder *decoder)
{
	ZydisDecoderInit(decoder,
			 code->is_32_bit ? ZYDIS_MACHINE_MODE_LONG_COMPAT_32
					 : ZYDIS_MACHINE_MODE_LONG_64,
			 code->is_32_bit ? ZYDIS_STACK_WIDTH_32 : ZYDIS_STACK_WIDTH_64);
}

bool decode_instruction(const struct machine_code *code, uint64_t address,
			ZydisDecoderContext *context, ZydisDecodedInstruction *decoded)
{
	const uint64_t at = address - code->address;
	ZydisDecoder decoder;

	open_decoder(code, &decoder);
	return at < code->size &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, context, code->bytes + at,
							  code->size - at, decoded));
}

enum control_flow control_flow_of(const ZydisDecodedInstruction *decoded)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_CALL:
		return FLOW_CALL;
	case ZYDIS_MNEMONIC_JMP:
		return FLOW_JUMP;
	case ZYDIS_MNEMONIC_HLT:
	case ZYDIS_MNEMONIC_INT3:
	case ZYDIS_MNEMONIC_UD0:
	case ZYDIS_MNEMONIC_UD1:
	case ZYDIS_MNEMONIC_UD2:
		return FLOW_TRAP;
	case ZYDIS_MNEMONIC_INT:
		return decoded->raw.imm[0].value.u == 3 ? FLOW_TRAP : FLOW_NEXT;
	default:
		if (decoded->meta.category == ZYDIS_CATEGORY_RET)
			return FLOW_RETURN;
		return decoded->raw.imm[0].is_relative ? FLOW_BRANCH : FLOW_NEXT;
	}
}

/* Padding is nop or int3. 32-bit assemblers also pad with `lea 0(%esi), %esi`. */
bool is_padding_instruction(const struct machine_code *code, const ZydisDecodedInstruction *decoded)
{
	return decoded->mnemonic == ZYDIS_MNEMONIC_NOP ||
	       decoded->mnemonic == ZYDIS_MNEMONIC_INT3 ||
	       (code->is_32_bit && decoded->mnemonic == ZYDIS_MNEMONIC_LEA &&
		decoded->raw.disp.size && !decoded->raw.disp.value);
}

/*
 * Whether a uprobe on this instruction is safe. The kernel refuses some instructions (see
 * uprobe_init_insn() in arch/x86/kernel/uprobes.c), and runs others wrongly. It mistakes a vector
 * instruction for the legacy one with the same opcode, even a jump. Its single-stepping shows in
 * the flags that pushf saves, and traps on each repeat of a string instruction.
 */
static bool can_be_probed(const ZydisDecodedInstruction *decoded, enum control_flow flow)
{
	static const char prefixes[] = "\x26\x2e\x36\x3e\xf0";
	/*
	 * Unsafe one-byte opcodes: segment registers, ports, flags, far jumps, interrupts, loops on
	 * rcx.
	 */
	static const char short_opcodes[] =
		"\x07\x17\x1f\x6c\x6d\x6e\x6f\x8e\x9a\x9c\x9d\xca\xcb\xcd"
		"\xce\xcf\xe0\xe1\xe2\xe3\xe4\xe5\xe6\xe7\xea\xec\xed\xee"
		"\xef\xf1\xfa\xfb";
	/* Unsafe opcodes after 0x0f: system instructions and system calls. */
	static const char long_opcodes[] = "\x00\x01\x05\x07\x34\x35";

	if (decoded->encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY || flow == FLOW_TRAP ||
	    decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR ||
	    decoded->mnemonic == ZYDIS_MNEMONIC_XBEGIN ||
	    decoded->attributes &
		    (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE))
		return false;
	for (size_t i = 0; i < decoded->raw.prefix_count; i++) {
		const uint8_t prefix = decoded->raw.prefixes[i].value;

		if (memchr(prefixes, prefix, sizeof(prefixes) - 1) ||
		    (prefix == 0x66 && flow != FLOW_NEXT))
			return false;
	}
	if (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT)
		return !memchr(short_opcodes, decoded->opcode, sizeof(short_opcodes) - 1);
	return decoded->opcode_map != ZYDIS_OPCODE_MAP_0F ||
	       !memchr(long_opcodes, decoded->opcode, sizeof(long_opcodes) - 1);
}

static bool decode_with_operands(const struct machine_code *code, uint64_t address,
				 ZydisDecodedInstruction *decoded, ZydisDecodedOperand *operands)
{
	ZydisDecoderContext context;
	ZydisDecoder decoder;

	open_decoder(code, &decoder);
	return decode_instruction(code, address, &context, decoded) &&
	       ZYAN_SUCCESS(ZydisDecoderDecodeOperands(&decoder, &context, decoded, operands,
						       decoded->operand_count));
}

bool instruction_writes_memory(const struct machine_code *code, uint64_t address)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;

	return decode_with_operands(code, address, &decoded, operands) && decoded.operand_count &&
	       operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY &&
	       operands[0].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
}

static void describe_operand(const struct machine_code *code,
			     const ZydisDecodedInstruction *decoded,
			     struct machine_instruction *instruction)
{
	const bool has_sib = decoded->attributes & ZYDIS_ATTRIB_HAS_SIB;
	const bool has_no_base =
		decoded->raw.modrm.mod == 0 &&
		(has_sib ? decoded->raw.sib.base : decoded->raw.modrm.rm) == NO_BASE;

	instruction->is_indexed =
		has_sib && (decoded->raw.sib.index != NO_INDEX || decoded->raw.rex.X);
	if (decoded->raw.disp.size != 32) {
		if (decoded->raw.imm[0].size >= 32 && !decoded->raw.imm[0].is_relative)
			instruction->reference = decoded->raw.imm[0].value.u;
		return;
	}
	instruction->writes_global = has_no_base && !instruction->is_indexed &&
				     instruction_writes_memory(code, instruction->address);
	instruction->displacement = decoded->raw.disp.value;
	instruction->reference = has_no_base && !has_sib && !code->is_32_bit
					 ? instruction->end + (uint64_t)decoded->raw.disp.value
					 : (uint32_t)decoded->raw.disp.value;
}

static void describe_registers(const ZydisDecodedInstruction *decoded,
			       struct machine_instruction *instruction)
{
	if (!(decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM))
		return;

	const int first = instruction->flow == FLOW_NEXT ? register_field(decoded) : NO_OPERAND;
	const int second = other_field(decoded);
	const int source = decoded->opcode & OPCODE_TO_REGISTER ? second : first;
	const int destination = decoded->opcode & OPCODE_TO_REGISTER ? first : second;

	instruction->registers = (uint16_t)(1U << first | 1U << second);
	if (decoded->mnemonic == ZYDIS_MNEMONIC_LEA) {
		if (decoded->attributes & ZYDIS_ATTRIB_HAS_SIB && first != STACK_POINTER &&
		    (decoded->raw.sib.base | decoded->raw.rex.B << 3) == STACK_POINTER)
			instruction->stack_use = STACK_COPIED;
	} else if (decoded->mnemonic == ZYDIS_MNEMONIC_MOV &&
		   (decoded->opcode == OPCODE_STORE || decoded->opcode == OPCODE_LOAD)) {
		if (destination == STACK_POINTER)
			instruction->stack_use = STACK_LOADED;
		else if (source == STACK_POINTER)
			instruction->stack_use = destination == FRAME_POINTER
							 ? STACK_TO_FRAME_POINTER
							 : STACK_COPIED;
	}
}

static bool is_move(const ZydisDecodedInstruction *decoded)
{
	const bool is_to_memory =
		other_field(decoded) == NO_OPERAND && decoded->attributes & ZYDIS_ATTRIB_HAS_MODRM;
	const bool is_on_stack =
		(decoded->attributes & ZYDIS_ATTRIB_HAS_SIB
			 ? decoded->raw.sib.base == STACK_POINTER
			 : decoded->raw.modrm.rm == FRAME_POINTER && decoded->raw.modrm.mod) &&
		!decoded->raw.rex.B;

	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		return !is_to_memory || is_on_stack || (decoded->opcode | 1) == OPCODE_LOAD;
	case ZYDIS_MNEMONIC_XOR:
		return !decoded->raw.imm[0].size && register_field(decoded) == other_field(decoded);
	case ZYDIS_MNEMONIC_LEA:
	case ZYDIS_MNEMONIC_PUSH:
	case ZYDIS_MNEMONIC_POP:
		return true;
	default:
		return decoded->meta.category == ZYDIS_CATEGORY_DATAXFER;
	}
}

/* Zydis has no category for these, but their names are regular: paddd, vpmulld, addps. */
static bool is_packed(const ZydisDecodedInstruction *decoded)
{
	static const char *const on_integers[] = { "add", "sub", "mul", "madd", "min", "max",
						   "cmp", "sll", "srl", "sra",	NULL };
	static const char *const on_floats[] = { "add", "sub", "mul", "div", "fmadd", NULL };
	const char *name = ZydisMnemonicGetString(decoded->mnemonic);

	if (decoded->opcode_map == ZYDIS_OPCODE_MAP_DEFAULT || !name)
		return false;
	name += *name == 'v';
	if (*name == 'p')
		return starts_with_any(name + 1, on_integers);
	if (!starts_with_any(name, on_floats))
		return false;

	const char *ending = name + strlen(name) - 2;

	return strcmp(ending, "ps") == 0 || strcmp(ending, "pd") == 0;
}

bool instruction_decode(const struct machine_code *code, uint64_t address,
			struct machine_instruction *instruction)
{
	ZydisDecodedInstruction decoded;

	if (!decode_instruction(code, address, NULL, &decoded))
		return false;

	const enum control_flow flow = control_flow_of(&decoded);

	*instruction = (struct machine_instruction){
		.address = address,
		.end = address + decoded.length,
		.flow = flow,
		.condition = flow == FLOW_BRANCH ? decoded.opcode & 0xf : CONDITION_ALWAYS,
		.popped = flow == FLOW_RETURN ? (uint16_t)decoded.raw.imm[0].value.u : 0,
		.is_padding = is_padding_instruction(code, &decoded),
		.is_push = decoded.mnemonic == ZYDIS_MNEMONIC_PUSH,
		.is_addition = decoded.mnemonic == ZYDIS_MNEMONIC_ADD && !decoded.raw.imm[0].size,
		.operation = (uint16_t)decoded.mnemonic,
		.is_move = is_move(&decoded),
		.is_packed = flow == FLOW_NEXT && is_packed(&decoded),
		.may_become_call =
			decoded.mnemonic == ZYDIS_MNEMONIC_NOP && decoded.length == CALL_BYTES,
		.can_be_probed = can_be_probed(&decoded, flow),
	};
	if (decoded.raw.imm[0].is_relative)
		instruction->target = instruction->end + (uint64_t)decoded.raw.imm[0].value.s;
	describe_operand(code, &decoded, instruction);
	describe_registers(&decoded, instruction);
	return true;
}

static bool is_general(ZydisRegister name)
{
	const ZydisRegisterClass class = ZydisRegisterGetClass(name);

	return class == ZYDIS_REGCLASS_GPR8 || class == ZYDIS_REGCLASS_GPR16 ||
	       class == ZYDIS_REGCLASS_GPR32 || class == ZYDIS_REGCLASS_GPR64 ||
	       class == ZYDIS_REGCLASS_IP;
}

static bool may_be_skipped(const struct machine_code *code, uint64_t address, bool may_store)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;

	if (!decode_with_operands(code, address, &decoded, operands))
		return false;
	for (const ZydisDecodedOperand *it = operands; it < operands + decoded.operand_count; it++)
		if (it->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE &&
		    (it->type == ZYDIS_OPERAND_TYPE_REGISTER ? is_general(it->reg.value)
							     : !may_store))
			return false;
	return true;
}

bool instruction_keeps_registers(const struct machine_code *code, uint64_t address)
{
	return may_be_skipped(code, address, true);
}

/* Always false: on x86 an atomic update is a single instruction. */
bool instruction_is_in_atomic_sequence(const struct machine_code *function, uint64_t address)
{
	(void)function;
	(void)address;
	return false;
}

bool instruction_starts_stub(const struct machine_code *code, uint64_t address)
{
	enum { STUB_INSTRUCTIONS = 2 }; /* the first may be endbr64 */
	struct machine_instruction it = { .end = address };

	for (int i = 0; i < STUB_INSTRUCTIONS && instruction_decode(code, it.end, &it); i++)
		if (it.flow != FLOW_NEXT)
			return it.flow == FLOW_JUMP && !it.target;
	return false;
}

/* Always false: x86 linkers move no instructions. */
bool instruction_is_displaced(const struct machine_code *code, uint64_t address, uint64_t origin)
{
	(void)code;
	(void)address;
	(void)origin;
	return false;
}

/*
 * x86 instructions cannot be decoded backwards, so the code before the jump is not read. The caller
 * recognises a table by its entries instead.
 */
bool instruction_jump_table(const struct machine_code *function, uint64_t jump,
			    struct jump_table *table)
{
	(void)function;
	(void)jump;
	(void)table;
	return false;
}

/* Finds none: x86 compilers keep constants out of the code. */
uint64_t instruction_find_literal(const struct machine_code *code, uint64_t address,
				  struct literal *literal)
{
	(void)code;
	(void)address;
	(void)literal;
	return 0;
}

static bool is_result_register(ZydisRegister name)
{
	return ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name) ==
	       ZYDIS_REGISTER_RAX;
}

bool instruction_uses_result(const struct machine_code *code, uint64_t address)
{
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	struct machine_instruction step;

	for (int i = 0; i < MOST_SKIPPED && instruction_decode(code, address, &step) &&
			decode_with_operands(code, address, &decoded, operands);
	     i++) {
		unsigned actions = 0;

		for (const ZydisDecodedOperand *it = operands;
		     it < operands + decoded.operand_count && !step.is_padding; it++) {
			if (it->type == ZYDIS_OPERAND_TYPE_REGISTER &&
			    is_result_register(it->reg.value))
				actions |= it->actions;
			if (it->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			    (is_result_register(it->mem.base) || is_result_register(it->mem.index)))
				return true;
		}
		/*
		 * `xor %eax, %eax` does not really use the register's value, and a push may be
		 * there only to align the stack.
		 */
		if (actions)
			return actions & ZYDIS_OPERAND_ACTION_MASK_READ && !step.is_push &&
			       !(step.is_move && decoded.mnemonic == ZYDIS_MNEMONIC_XOR);
		if (step.flow != FLOW_NEXT && step.flow != FLOW_BRANCH && step.flow != FLOW_JUMP)
			return false;
		address = step.flow == FLOW_JUMP ? step.target : step.end;
	}
	return false;
}

static uint64_t find_transfer(const struct machine_code *code, uint64_t address, uint8_t opcode,
			      uint64_t target)
{
	const uint8_t *end = code->bytes + code->size;

	for (const uint8_t *at = code->bytes + (address - code->address);
	     (at = memchr(at, opcode, (size_t)(end - at))) && end - at >= CALL_BYTES; at++) {
		const uint64_t next = code->address + (uint64_t)(at - code->bytes) + CALL_BYTES;
		int32_t distance;

		memcpy(&distance, at + 1, sizeof(distance));
		if (next + (uint64_t)(int64_t)distance == target)
			return next;
	}
	return 0;
}

uint64_t instruction_find_call(const struct machine_code *code, uint64_t address, uint64_t callee)
{
	return find_transfer(code, address, OPCODE_CALL, callee);
}

uint64_t instruction_find_jump(const struct machine_code *code, uint64_t address, uint64_t target)
{
	enum { OPCODE_JUMP = 0xe9 };

	return find_transfer(code, address, OPCODE_JUMP, target);
}

uint64_t instruction_next_probeable(const struct machine_code *code, uint64_t address,
				    bool may_store)
{
	struct machine_instruction instruction;

	for (int i = 0; i < MOST_SKIPPED && instruction_decode(code, address, &instruction); i++) {
		if (instruction.can_be_probed)
			return address;
		if (instruction.flow != FLOW_NEXT || !may_be_skipped(code, address, may_store))
			break;
		address = instruction.end;
	}
	return 0;
}

uint64_t instruction_find_execve(const struct machine_code *code)
{
	/* mov $59, %eax; syscall */
	static const uint8_t in_64_bit[] = { 0xb8, 59, 0, 0, 0, 0x0f, 0x05 };
	/* mov $11, %eax; call *%gs:... */
	static const uint8_t in_32_bit[] = { 0xb8, 11, 0, 0, 0, 0x65, 0xff };
	const uint8_t *found = memmem(code->bytes, code->size,
				      code->is_32_bit ? in_32_bit : in_64_bit, sizeof(in_64_bit));

	return found ? code->address + (uint64_t)(found - code->bytes) : 0;
}
