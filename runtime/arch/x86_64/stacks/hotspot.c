/*
 * A partial x86-64 emulator. It tracks only how addresses move between the registers and the stack;
 * every other result becomes unknown.
 */

#include <Zydis/Zydis.h>

#include "runtime/arch/unwinding.h"
#include "runtime/stacks/hotspot/private.h"

enum { WORD = 8, ALIGNMENT = 16, NO_REGISTER = -1 };
enum { OPCODE_CALL = 0xe8, OPCODE_INDIRECT = 0xff, OPERAND_CALL_REGISTER = 0xd0 };

/* DWARF's numbers for the registers. */
enum { RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP, R8, R9, R10, R11, R12, R13, R14, R15 };

struct conventions conventions_of(const struct jvm *jvm)
{
	(void)jvm;
	return (struct conventions){ .bytecode = (uint8_t)walk_register(R13, false),
				     .sender = (uint8_t)walk_register(R13, false),
				     .thrower = (uint8_t)walk_register(RDX, false),
				     .saved_bytecode = 64,
				     .interpreter_frame = 72,
				     .call_stub_extra = 56 };
}

bool machine_follows_call(const struct jvm *jvm, uint64_t pc)
{
	uint8_t before[5];

	return jvm_read(jvm, pc - sizeof(before), before, sizeof(before)) &&
	       (before[0] == OPCODE_CALL ||
		(before[3] == OPCODE_INDIRECT && (before[4] & ~7) == OPERAND_CALL_REGISTER));
}

uint64_t machine_return_address(const struct machine *machine, uint64_t *stack)
{
	*stack = machine->registers[REGISTER_STACK] + WORD;
	return machine_load(machine, machine->registers[REGISTER_STACK]);
}

/*
 * The stack is aligned if the frame exists. Without the frame only the return address is on it,
 * which leaves it misaligned.
 */
bool machine_has_frame(const struct machine *machine, const struct blob *method,
		       const struct machine_effect *jump)
{
	(void)method, (void)jump;
	return machine->registers[REGISTER_STACK] % ALIGNMENT == 0;
}

static int number_of(ZydisRegister name)
{
	static const uint8_t as_encoded[] = { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI,
					      R8,  R9,	R10, R11, R12, R13, R14, R15 };
	const ZydisRegister whole =
		ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);

	return whole >= ZYDIS_REGISTER_RAX && whole <= ZYDIS_REGISTER_R15
		       ? walk_register(as_encoded[whole - ZYDIS_REGISTER_RAX], false)
		       : NO_REGISTER;
}

static uint64_t register_value(const struct machine *machine, ZydisRegister name)
{
	return number_of(name) == NO_REGISTER ? 0 : machine->registers[number_of(name)];
}

static uint64_t address_of(const struct machine *machine, const ZydisDecodedOperand *operand)
{
	return operand->type == ZYDIS_OPERAND_TYPE_MEMORY &&
			       operand->mem.index == ZYDIS_REGISTER_NONE
		       ? machine_sum(register_value(machine, operand->mem.base),
				     operand->mem.disp.value)
		       : 0;
}

static uint64_t value_of(const struct machine *machine, const ZydisDecodedOperand *operand)
{
	if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return operand->imm.value.u;
	if (operand->size != 8 * WORD)
		return 0;
	return operand->type == ZYDIS_OPERAND_TYPE_REGISTER
		       ? register_value(machine, operand->reg.value)
		       : machine_load(machine, address_of(machine, operand));
}

static void assign(struct machine *machine, const ZydisDecodedOperand *operand, uint64_t value)
{
	const bool is_word = operand->size == 8 * WORD;

	if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
		if (number_of(operand->reg.value) != NO_REGISTER)
			machine->registers[number_of(operand->reg.value)] = is_word ? value : 0;
	} else if (is_word) {
		machine_store(machine, address_of(machine, operand), value);
	}
}

static void push(struct machine *machine, uint64_t value)
{
	machine->registers[REGISTER_STACK] = machine_sum(machine->registers[REGISTER_STACK], -WORD);
	machine_store(machine, machine->registers[REGISTER_STACK], value);
}

static uint64_t pop(struct machine *machine)
{
	const uint64_t value = machine_load(machine, machine->registers[REGISTER_STACK]);

	machine->registers[REGISTER_STACK] = machine_sum(machine->registers[REGISTER_STACK], WORD);
	return value;
}

static uint64_t computed(ZydisMnemonic mnemonic, uint64_t left, const ZydisDecodedOperand *right)
{
	if (right->type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
		return 0;
	if (mnemonic == ZYDIS_MNEMONIC_AND)
		return left & right->imm.value.u;
	return machine_sum(left, (int64_t)(mnemonic == ZYDIS_MNEMONIC_ADD ? right->imm.value.u
									  : -right->imm.value.u));
}

static void move_data(struct machine *machine, const ZydisDecodedInstruction *decoded,
		      const ZydisDecodedOperand *operands)
{
	switch (decoded->mnemonic) {
	case ZYDIS_MNEMONIC_MOV:
		assign(machine, &operands[0], value_of(machine, &operands[1]));
		break;
	case ZYDIS_MNEMONIC_LEA:
		assign(machine, &operands[0], address_of(machine, &operands[1]));
		break;
	case ZYDIS_MNEMONIC_ADD:
	case ZYDIS_MNEMONIC_SUB:
	case ZYDIS_MNEMONIC_AND:
		assign(machine, &operands[0],
		       computed(decoded->mnemonic, value_of(machine, &operands[0]), &operands[1]));
		break;
	case ZYDIS_MNEMONIC_PUSH:
		push(machine, value_of(machine, &operands[0]));
		break;
	case ZYDIS_MNEMONIC_PUSHFQ:
		push(machine, 0);
		break;
	case ZYDIS_MNEMONIC_POP:
		assign(machine, &operands[0], pop(machine));
		break;
	case ZYDIS_MNEMONIC_POPFQ:
		pop(machine);
		break;
	case ZYDIS_MNEMONIC_LEAVE:
		machine->registers[REGISTER_STACK] = machine->registers[REGISTER_FRAME];
		machine->registers[REGISTER_FRAME] = pop(machine);
		break;
	default:
		for (size_t i = 0; i < decoded->operand_count; i++)
			if (operands[i].actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
				assign(machine, &operands[i], 0);
	}
}

static void note_operands(const ZydisDecodedInstruction *decoded,
			  const ZydisDecodedOperand *operands, struct machine_effect *effect)
{
	for (size_t i = 0; i < decoded->operand_count; i++) {
		if (operands[i].type != ZYDIS_OPERAND_TYPE_MEMORY)
			continue;
		effect->needs_frame |=
			operands[i].mem.base == ZYDIS_REGISTER_RBP ||
			(effect->flow == FLOW_JUMP && operands[i].mem.index != ZYDIS_REGISTER_NONE);
	}
}

struct machine_effect machine_run(struct machine *machine, struct bytes code)
{
	const struct machine_code text = { code.start, machine->pc, code.size, false };
	ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
	ZydisDecodedInstruction decoded;
	struct machine_instruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	if (!instruction_decode(&text, machine->pc, &instruction) ||
	    !ZYAN_SUCCESS(
		    ZydisDecoderDecodeFull(&decoder, code.start, code.size, &decoded, operands)))
		return (struct machine_effect){ .flow = FLOW_TRAP };

	struct machine_effect effect = { instruction.flow, instruction.target,
					 .is_indirect = !instruction.target };

	machine->pc = instruction.end;
	note_operands(&decoded, operands, &effect);
	if (effect.flow == FLOW_NEXT) {
		move_data(machine, &decoded, operands);
	} else if (effect.flow == FLOW_RETURN) {
		effect.target = pop(machine);
	} else if (effect.flow == FLOW_JUMP && effect.is_indirect) {
		effect.target = value_of(machine, &operands[0]);
	} else if (effect.flow == FLOW_CALL) {
		static const uint8_t scratch[] = { RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11 };

		for (size_t i = 0; i < COUNT_OF(scratch); i++)
			machine->registers[walk_register(scratch[i], false)] = 0;
	}
	return effect;
}
