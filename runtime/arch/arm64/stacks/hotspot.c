/*
 * A partial arm64 emulator, for HotSpot's code. It tracks only how addresses move between the
 * registers and the stack; every other result becomes unknown.
 */
#include "runtime/arch/arm64/stacks/shape.h"
#include "runtime/stacks/hotspot/private.h"

/* The interpreter's registers, and the last register that a C function may overwrite. */
enum {
	THROWER = 3,
	OLD_SENDER = 13,
	LAST_SCRATCH = 18,
	SENDER = 19,
	DISPATCH_TABLE = 21,
	BYTECODE
};

/* The size assumed for a method's locals, when the emulator cannot know it. */
enum { ASSUMED_LOCALS_BYTES = 2048 };

struct conventions conventions_of(const struct jvm *jvm)
{
	return (struct conventions){ .bytecode = BYTECODE,
				     .sender = jvm->version >= 20 ? SENDER : OLD_SENDER,
				     .thrower = THROWER,
				     .saved_bytecode = 72,
				     .interpreter_frame = 80 };
}

bool machine_follows_call(const struct jvm *jvm, uint64_t pc)
{
	const uint64_t call = pc - INSTRUCTION_BYTES;

	return decode_transfer((uint32_t)jvm_number(jvm, call, INSTRUCTION_BYTES), call).flow ==
	       FLOW_CALL;
}

uint64_t machine_return_address(const struct machine *machine, uint64_t *stack)
{
	*stack = machine->registers[REGISTER_STACK];
	return machine->registers[REGISTER_EXTRA];
}

/*
 * Whether the method still has its frame at a jump. A direct jump out of a method comes only after
 * the frame is popped. At an indirect jump, the link register decides: the frame exists if the
 * register has been overwritten since the entry, or if it equals the copy saved in the frame. In a
 * stub that forwards one of the method's calls, it points into the method.
 */
bool machine_has_frame(const struct machine *machine, const struct blob *method,
		       const struct machine_effect *jump)
{
	const uint64_t link = machine->registers[REGISTER_EXTRA];
	const uint64_t saved = machine->registers[REGISTER_STACK] + method->frame_size - WORD;

	return jump->is_indirect && machine->pc <= method->stubs &&
	       (!link || (link >= method->code && link < method->end) ||
		link == machine_load(machine, saved));
}

static uint64_t value_of(const struct machine *machine, uint8_t number)
{
	return number <= STACK_POINTER ? machine->registers[walk_register(number, false)] : 0;
}

static void assign(struct machine *machine, unsigned number, uint64_t value)
{
	if (number <= STACK_POINTER)
		machine->registers[walk_register(number, false)] = value;
}

static void run_access(struct machine *machine, const struct memory_access *access)
{
	const uint64_t base = access->index == NO_OPERAND ? value_of(machine, access->base) : 0;
	const uint64_t address =
		machine_sum(base, access->addressing == ADDRESS_POST_INDEXED ? 0 : access->offset);
	const uint8_t numbers[] = { access->first, access->second };

	for (size_t i = 0; i < COUNT_OF(numbers) && !access->is_vector; i++) {
		const uint64_t place =
			access->size == WORD ? machine_sum(address, (int64_t)i * WORD) : 0;

		if (access->loads)
			assign(machine, numbers[i], machine_load(machine, place));
		else if (access->stores && numbers[i] != NO_OPERAND)
			machine_store(machine, place, value_of(machine, numbers[i]));
	}
	if (access->addressing == ADDRESS_PRE_INDEXED || access->addressing == ADDRESS_POST_INDEXED)
		assign(machine, access->base, machine_sum(base, access->offset));
}

/* Runs `and sp, xN, #-16`. At a method's entry, xN depends on how many locals the method has. */
static void align_stack(struct machine *machine, uint8_t source)
{
	const uint64_t value = value_of(machine, source);

	assign(machine, STACK_POINTER,
	       value ? value & ~UINT64_C(15)
		     : machine_sum(value_of(machine, STACK_POINTER), -ASSUMED_LOCALS_BYTES));
}

/* Returns whether the instruction needs the interpreter's frame to be complete. */
static bool move_data(struct machine *machine, uint32_t word, uint64_t address)
{
	struct memory_access access;
	struct constant_sum sum;

	if (decode_memory_access(word, &access) && access.is_plain) {
		run_access(machine, &access);
		return access.base == FRAME_POINTER || access.base == DISPATCH_TABLE;
	}
	if (decode_constant_sum(word, address, &sum)) {
		const bool is_adr = (word & 0x9f000000) == 0x10000000;

		assign(machine, sum.destination,
		       is_adr	       ? (uint64_t)sum.constant
		       : sum.is_64_bit ? machine_sum(value_of(machine, sum.source), sum.constant)
				       : 0);
		return sum.source == FRAME_POINTER && sum.destination == STACK_POINTER;
	}
	if ((word & 0xfffffc1f) == 0x927cec1f) {
		align_stack(machine, data_register(word, 5));
		return false;
	}

	const uint32_t written = is_hint(word) ? 0 : decode_register_use(word).written;

	for (unsigned number = 0; number <= STACK_POINTER; number++)
		if (written & register_bit(number))
			assign(machine, number, 0);
	return false;
}

struct machine_effect machine_run(struct machine *machine, struct bytes code)
{
	const struct machine_code text = { code.start, machine->pc, code.size, false };
	const uint32_t word = word_at(&text, text.address);
	const struct transfer transfer = decode_transfer(word, text.address);
	struct machine_effect effect = { transfer.flow, transfer.target,
					 .is_indirect = !transfer.target };

	machine->pc += INSTRUCTION_BYTES;
	if (effect.flow == FLOW_NEXT) {
		effect.needs_frame = move_data(machine, word, text.address);
	} else if (effect.flow == FLOW_CALL) {
		for (unsigned number = 0; number <= LAST_SCRATCH; number++)
			assign(machine, number, 0);
		assign(machine, LINK_REGISTER, 0);
	} else if (effect.is_indirect) {
		effect.target = value_of(machine, transfer.through);
	}
	return effect;
}
