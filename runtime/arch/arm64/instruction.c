#include "runtime/arch/instruction.h"

#include "lang/base/arena.h"
#include "runtime/arch/arm64/trail.h"

enum { MOST_SKIPPED = 16, REFERENCE_STEPS_MAX = 16, STUB_INSTRUCTIONS_MAX = 7 };

/*
 * The architecture guarantees progress only if the store-exclusive is within 128 bytes of its
 * load-exclusive.
 */
enum { EXCLUSIVE_INSTRUCTIONS_MAX = 32 };

const struct breakpoint_code breakpoint_code = { { 0xa0, 0x00, 0x20, 0xd4 }, INSTRUCTION_BYTES };

/* A bit for each hint that the kernel steps over: nop, xpaclri, those that sign a pointer, bti. */
#define STEPPABLE_HINTS UINT64_C(0x550f000581)

static bool is_steppable_system_instruction(uint32_t word)
{
	/*
	 * The system registers that are safe to read. Reading any other may trap into the kernel
	 * during the single step.
	 */
	static const uint32_t reads[] = { 0xd53bd040 /* tpidr_el0 */, 0xd53b4200 /* nzcv */,
					  0xd53b4400 /* fpcr */, 0xd53b4420 /* fpsr */,
					  0xd53b00e0 /* dczid_el0 */ };

	if (is_hint(word))
		return bit_field(word, 5, 7) < 64 && STEPPABLE_HINTS >> bit_field(word, 5, 7) & 1;
	for (size_t i = 0; i < COUNT_OF(reads); i++)
		if ((word & ~0x1fU) == reads[i])
			return true;
	return (word & 0xfffff01f) == 0xd503301f; /* barriers */
}

/*
 * Whether a uprobe on this instruction is safe; see arm_probe_decode_insn() in the kernel's
 * arch/arm64/kernel/probes/decode-insn.c. Older kernels accept loads of literals and the steps of a
 * block copy, but run them wrongly. All kernels mishandle a branch that they cannot simulate.
 */
static bool can_be_probed(uint32_t word, const struct transfer *transfer)
{
	struct memory_access access;

	if (transfer->flow != FLOW_NEXT)
		return transfer->is_simulated;
	if (decode_memory_access(word, &access))
		return access.addressing != ADDRESS_LITERAL && (word & 0x3f800000) != 0x08000000 &&
		       !is_block_operation(word);
	return (word & 0x1c000000) != 0x14000000 || is_steppable_system_instruction(word);
}

/* Sets `reference` to a register plus an offset, if the code just before gave it an address. */
static void find_reference(const struct machine_code *code, unsigned base, int64_t offset,
			   struct machine_instruction *it)
{
	const struct trail trail = { code, it->address, .steps_left = REFERENCE_STEPS_MAX };
	uint64_t address;

	if (trail_find_address(trail, base, &address))
		it->reference = address + (uint64_t)offset;
}

static void describe_access(const struct machine_code *code, const struct memory_access *access,
			    struct machine_instruction *it)
{
	const bool is_on_stack = access->base == STACK_POINTER || access->base == FRAME_POINTER;

	it->is_indexed = access->index != NO_OPERAND;
	it->is_move = !access->stores || (is_on_stack && !access->loads);
	it->registers &= ~(register_bit(access->base) | register_bit(access->index));
	if (access->stores && !is_on_stack && !it->is_indexed)
		find_reference(code, access->base, access->offset, it);
	it->writes_global = it->reference != 0;
}

static void describe_sum(const struct machine_code *code, uint32_t word,
			 const struct constant_sum *sum, struct machine_instruction *it)
{
	if (sum->destination == ZERO_REGISTER)
		return;
	if (sum->source == STACK_POINTER && sum->destination != STACK_POINTER)
		it->stack_use =
			sum->destination == FRAME_POINTER ? STACK_TO_FRAME_POINTER : STACK_COPIED;
	else if (sum->destination == STACK_POINTER && sum->source != STACK_POINTER)
		it->stack_use = STACK_LOADED;
	else if (is_address_from_pc(word) && !(word >> 31))
		it->reference = (uint64_t)sum->constant;
	else if (sum->is_64_bit && (word & 0xffc00000) == 0x91000000)
		find_reference(code, sum->source, sum->constant, it);
	it->is_move = it->reference || !sum->constant || sum->source >= FRAME_POINTER;
}

/* movk, a logical constant, and the copies between vector and general registers. */
static bool is_other_move(uint32_t word)
{
	return (word & 0x7f800000) == 0x72800000 || (word & 0x7f8003e0) == 0x320003e0 ||
	       (word & 0xfffffc00) == 0x93407c00 /* sxtw */ ||
	       (word & 0x7f36fc00) == 0x1e260000 /* fmov with a general register */ ||
	       (word & 0xff3ffc00) == 0x1e204000 /* fmov between vector registers */ ||
	       (word & 0xff201fe0) == 0x1e201000 /* fmov of a constant */ ||
	       (word & 0x9ff80400) == 0x0f000400 /* movi */ ||
	       (word & 0x9fe08400) == 0x0e000400 /* dup, ins, umov */;
}

static bool is_packed(uint32_t word)
{
	const bool is_logical = bit_field(word, 11, 5) == 3;

	return ((word & 0x9f200400) == 0x0e200400 && !is_logical) /* operands of one width */ ||
	       (word & 0x9f200c00) == 0x0e200000 /* widening */ ||
	       ((word & 0x9f800400) == 0x0f000400 && bit_field(word, 19, 4)) /* shifts */ ||
	       (word & 0x9f000400) == 0x0f000000 /* by one element */ ||
	       (word & 0xff204000) == 0x04000000 || (word & 0xff20e000) == 0x04200000 ||
	       (word & 0xff000000) == 0x65000000 /* SVE */;
}

/* The bits that select the operation, without those of its operands. */
static uint16_t operation_of(uint32_t word)
{
	/* Constants reach up to bit 21, and addresses to bit 23. */
	if ((word & 0x1c000000) == 0x10000000)
		return (uint16_t)(word >> 21 & (is_address_from_pc(word) ? 0x4f8 : 0x7fc));
	if ((word & 0x1c000000) == 0x14000000)
		return (uint16_t)(word >> 21 & 0x7e0);
	if ((word & 0x0a000000) == 0x08000000)
		return (uint16_t)(word >> 21 & 0x7e6);
	if ((word & 0x0e000000) == 0x0e000000 || (word & 0x1fe00000) == 0x1ac00000)
		return (uint16_t)(word >> 21 | bit_field(word, 11, 5) << 11);
	return (uint16_t)(word >> 21);
}

bool instruction_decode(const struct machine_code *code, uint64_t address,
			struct machine_instruction *it)
{
	struct memory_access access;
	struct constant_sum constant_sum;
	struct register_sum register_sum;
	uint32_t word;

	if (!fetch_instruction(code, address, &word))
		return false;

	const struct transfer transfer = decode_transfer(word, address);
	const struct register_use use = decode_register_use(word);

	*it = (struct machine_instruction){
		.address = address,
		.end = address + INSTRUCTION_BYTES,
		.flow = transfer.flow,
		.target = transfer.target,
		.condition = transfer.condition,
		.registers = use.read | use.written,
		.is_padding = is_padding_word(word),
		.operation = operation_of(word),
		.is_move = is_other_move(word) || (is_hint(word) && word != A64_NOP),
		.is_packed = is_packed(word),
		.can_be_probed = can_be_probed(word, &transfer),
		.may_return_elsewhere =
			transfer.flow == FLOW_RETURN && transfer.through != LINK_REGISTER,
	};
	if (decode_memory_access(word, &access))
		describe_access(code, &access, it);
	else if (decode_constant_sum(word, address, &constant_sum))
		describe_sum(code, word, &constant_sum, it);
	else if (decode_register_sum(word, &register_sum))
		it->is_addition = !register_sum.is_subtraction;
	return true;
}

bool instruction_writes_memory(const struct machine_code *code, uint64_t address)
{
	struct memory_access access;
	uint32_t word;

	if (!fetch_instruction(code, address, &word))
		return false;
	if (decode_memory_access(word, &access))
		return access.stores;
	return (word & 0xfe000000) == 0xe4000000; /* SVE's stores */
}

bool instruction_keeps_registers(const struct machine_code *code, uint64_t address)
{
	uint32_t word;

	return fetch_instruction(code, address, &word) && !decode_register_use(word).written;
}

uint64_t instruction_next_probeable(const struct machine_code *code, uint64_t address,
				    bool may_store)
{
	/*
	 * No probe reads these registers across a call. x27 is the scratch register of Go's
	 * assembler.
	 */
	const uint32_t scratch = VENEER_REGISTERS | register_bit(27);
	struct machine_instruction it;
	uint32_t word;

	for (int i = 0; i < MOST_SKIPPED && instruction_decode(code, address, &it); i++) {
		if (it.can_be_probed)
			return address;
		if (it.flow != FLOW_NEXT || !fetch_instruction(code, address, &word) ||
		    decode_register_use(word).written & ~scratch ||
		    (!may_store && instruction_writes_memory(code, address)))
			break;
		address = it.end;
	}
	return 0;
}

/* Whether a store-exclusive can be reached from `address` before anything clears the monitor. */
static bool reaches_exclusive_store(const struct machine_code *code, uint64_t address,
				    unsigned steps, unsigned branches)
{
	struct memory_access access;
	uint32_t word;

	while (steps-- && fetch_instruction(code, address, &word)) {
		const struct transfer it = decode_transfer(word, address);

		if (decode_memory_access(word, &access) && access.is_exclusive)
			return access.stores;
		if (it.flow == FLOW_BRANCH && branches &&
		    reaches_exclusive_store(code, it.target, steps, branches - 1))
			return true;
		if (it.flow != FLOW_NEXT && it.flow != FLOW_BRANCH && it.flow != FLOW_JUMP)
			break;
		address = it.flow == FLOW_JUMP ? it.target : address + INSTRUCTION_BYTES;
	}
	return false;
}

bool instruction_is_in_atomic_sequence(const struct machine_code *function, uint64_t address)
{
	enum { BRANCHES_MAX = 3 };

	return reaches_exclusive_store(function, address, EXCLUSIVE_INSTRUCTIONS_MAX, BRANCHES_MAX);
}

/* A PLT stub or a veneer changes only x16 and x17, which are reserved for such code. */
bool instruction_starts_stub(const struct machine_code *code, uint64_t address)
{
	uint32_t word;

	for (int i = 0; i < STUB_INSTRUCTIONS_MAX && fetch_instruction(code, address, &word); i++) {
		const struct transfer it = decode_transfer(word, address);

		if (it.flow != FLOW_NEXT)
			return it.flow == FLOW_JUMP && register_bit(it.through) & VENEER_REGISTERS;
		if (decode_register_use(word).written & ~VENEER_REGISTERS ||
		    instruction_writes_memory(code, address))
			break;
		address += INSTRUCTION_BYTES;
	}
	return false;
}

/* To avoid the Cortex-A53's errata 843419 and 835769, a linker moves a load, store or multiply. */
bool instruction_is_displaced(const struct machine_code *code, uint64_t address, uint64_t origin)
{
	const uint64_t next = address + INSTRUCTION_BYTES;
	uint32_t moved, jump;

	return fetch_instruction(code, address, &moved) && fetch_instruction(code, next, &jump) &&
	       ((moved & 0x3b000000) == 0x39000000 || (moved & 0xff000000) == 0x9b000000) &&
	       decode_transfer(jump, next).flow == FLOW_JUMP &&
	       decode_transfer(jump, next).target == origin + INSTRUCTION_BYTES;
}

uint64_t instruction_find_literal(const struct machine_code *code, uint64_t address,
				  struct literal *literal)
{
	struct memory_access access;

	for (uint32_t word; fetch_instruction(code, address, &word); address += INSTRUCTION_BYTES) {
		if (decode_memory_access(word, &access) && access.addressing == ADDRESS_LITERAL &&
		    access.loads) {
			*literal =
				(struct literal){ address + (uint64_t)access.offset, access.size };
			return address + INSTRUCTION_BYTES;
		}
	}
	return 0;
}

bool instruction_uses_result(const struct machine_code *code, uint64_t address)
{
	uint32_t word;

	for (int i = 0; i < MOST_SKIPPED && fetch_instruction(code, address, &word); i++) {
		const struct register_use use = decode_register_use(word);
		const struct transfer it = decode_transfer(word, address);

		if ((use.read | use.written) & register_bit(0))
			return use.read & register_bit(0);
		if (it.flow != FLOW_NEXT && it.flow != FLOW_BRANCH && it.flow != FLOW_JUMP)
			return false;
		address = it.flow == FLOW_JUMP ? it.target : address + INSTRUCTION_BYTES;
	}
	return false;
}

static uint64_t find_transfer(const struct machine_code *code, uint64_t address, uint32_t opcode,
			      uint64_t target)
{
	for (uint32_t word; fetch_instruction(code, address, &word); address += INSTRUCTION_BYTES)
		if ((word & 0xfc000000) == opcode &&
		    decode_transfer(word, address).target == target)
			return address + INSTRUCTION_BYTES;
	return 0;
}

uint64_t instruction_find_call(const struct machine_code *code, uint64_t address, uint64_t callee)
{
	return find_transfer(code, address, 0x94000000, callee);
}

uint64_t instruction_find_jump(const struct machine_code *code, uint64_t address, uint64_t target)
{
	return find_transfer(code, address, 0x14000000, target);
}

uint64_t instruction_find_execve(const struct machine_code *code)
{
	const uint32_t move = 0x52801ba8; /* mov w8, #221; with the top bit, x8 */
	uint32_t word, next;

	for (uint64_t at = (code->address + INSTRUCTION_BYTES - 1) & -(uint64_t)INSTRUCTION_BYTES;
	     fetch_instruction(code, at, &word); at += INSTRUCTION_BYTES)
		if ((word & 0x7fffffff) == move &&
		    fetch_instruction(code, at + INSTRUCTION_BYTES, &next) && next == A64_SVC)
			return at;
	return 0;
}
