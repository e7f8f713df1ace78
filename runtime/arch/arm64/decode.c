/* The encodings are those of "A64 Instruction Set Encoding" in Arm's architecture manual. */
#include "runtime/arch/arm64/decode.h"

#include <string.h>

/* The lowest bits of the fields that name registers, by the manual's names. */
enum { RD = 0, RN = 5, RA = 10, RM = 16 };

static bool has_bit(uint32_t word, unsigned bit)
{
	return word >> bit & 1;
}

bool fetch_instruction(const struct machine_code *code, uint64_t address, uint32_t *word)
{
	const uint64_t at = address - code->address;

	if (code->is_32_bit || address % INSTRUCTION_BYTES || at >= code->size ||
	    code->size - at < INSTRUCTION_BYTES)
		return false;
	memcpy(word, code->bytes + at, sizeof(*word));
	return true;
}

static uint16_t test_of_register(uint32_t word, unsigned test)
{
	const unsigned number = data_register(word, RD);
	const unsigned is_negated = has_bit(word, 24);

	if (number == ZERO_REGISTER)
		return (uint16_t)(CONDITION_ALWAYS | is_negated);
	return (uint16_t)((number + 1) << CONDITION_REGISTER | test | is_negated);
}

/* br, blr and ret, also those that authenticate the address. */
static void decode_indirect(uint32_t word, struct transfer *it)
{
	static const enum control_flow flows[] = { FLOW_JUMP, FLOW_CALL, FLOW_RETURN, FLOW_TRAP };

	it->flow = has_bit(word, 23) ? FLOW_TRAP : flows[bit_field(word, 21, 2)];
	it->is_simulated = it->flow != FLOW_TRAP && (word & 0x0100fc1f) == 0;
	it->through = it->flow == FLOW_RETURN && !it->is_simulated ? LINK_REGISTER
								   : data_register(word, RN);
}

static bool is_trap(uint32_t word)
{
	const unsigned group = bit_field(word, 25, 4);

	/*
	 * Of the instructions that raise an exception, only svc continues with the next
	 * instruction.
	 */
	if ((word & 0xff000000) == 0xd4000000)
		return (word & 0xffe0001f) != A64_SVC;
	return (group == 0 && !has_bit(word, 31)) || group == 1 || group == 3;
}

struct transfer decode_transfer(uint32_t word, uint64_t address)
{
	struct transfer it = { .through = NO_OPERAND,
			       .tested = NO_OPERAND,
			       .condition = CONDITION_ALWAYS };
	int64_t distance = signed_field(word, 5, 19);

	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		it.flow = has_bit(word, 31) ? FLOW_CALL : FLOW_JUMP;
		it.is_simulated = true;
		distance = signed_field(word, 0, 26);
	} else if ((word & 0xff000000) == 0x54000000) { /* b.cond, bc.cond */
		it.flow = bit_field(word, 1, 3) == 7 ? FLOW_JUMP : FLOW_BRANCH;
		it.is_simulated = !has_bit(word, 4);
		if (it.flow == FLOW_BRANCH)
			it.condition = (uint16_t)bit_field(word, 0, 4);
	} else if ((word & 0x7c000000) == 0x34000000) { /* cbz, cbnz, tbz, tbnz */
		const unsigned is_wide = has_bit(word, 31);

		it.flow = FLOW_BRANCH;
		it.is_simulated = true;
		it.tested = data_register(word, RD);
		it.condition = test_of_register(
			word, has_bit(word, 25)
				      ? (is_wide << 5 | bit_field(word, 19, 5)) << 1
				      : CONDITION_OF_ALL_BITS | (is_wide ? 63U : 31U) << 1);
		if (has_bit(word, 25))
			distance = signed_field(word, 5, 14);
	} else if ((word & 0x7e000000) == 0x74000000) { /* cbgt and the like, from Armv9.6 */
		it.flow = FLOW_BRANCH;
		it.tested = data_register(word, RD);
		distance = signed_field(word, 5, 9);
	} else {
		if ((word & 0xfe1f0000) == 0xd61f0000)
			decode_indirect(word, &it);
		else if ((word & 0xffc0001f) == 0x5500001f) /* retaasppc, retabsppc */
			it.flow = FLOW_RETURN;
		else if (is_trap(word))
			it.flow = FLOW_TRAP;
		return it;
	}
	it.target = address + (uint64_t)(distance * INSTRUCTION_BYTES);
	return it;
}

static uint8_t transferred(uint32_t word, unsigned lowest)
{
	return has_bit(word, 26) ? (uint8_t)bit_field(word, lowest, 5)
				 : data_register(word, lowest);
}

static void decode_literal(uint32_t word, struct memory_access *it)
{
	const unsigned form = bit_field(word, 30, 2);

	it->loads = it->is_plain = form != 3;
	it->is_signed = form == 2 && !it->is_vector;
	it->size = (uint8_t)(it->is_signed ? 4 : 4 << form);
	it->base = NO_OPERAND;
	it->addressing = ADDRESS_LITERAL;
	it->offset = signed_field(word, 5, 19) * INSTRUCTION_BYTES;
}

static enum addressing indexing(unsigned mode)
{
	return mode == 1 ? ADDRESS_POST_INDEXED : mode == 3 ? ADDRESS_PRE_INDEXED : ADDRESS_OFFSET;
}

static void decode_pair(uint32_t word, struct memory_access *it)
{
	const unsigned form = bit_field(word, 30, 2);
	const bool is_odd_form = form == 1 && !it->is_vector; /* ldpsw, or stgp */

	it->is_plain = true;
	it->is_signed = is_odd_form && it->loads;
	it->second = transferred(word, RA);
	it->size = (uint8_t)(it->is_vector ? 4 << form : form == 0 || it->is_signed ? 4 : 8);
	it->addressing = indexing(bit_field(word, 23, 2));
	it->offset = signed_field(word, 15, 7) * (is_odd_form && it->stores ? 16 : it->size);
}

/* Sets the direction and size of an instruction that transfers one register. */
static unsigned decode_width(uint32_t word, struct memory_access *it)
{
	const unsigned scale = it->is_vector && has_bit(word, 23) ? 4 : bit_field(word, 30, 2);

	it->size = (uint8_t)(1 << scale);
	it->is_plain = true;
	if (!it->is_vector && has_bit(word, 23)) {
		it->stores = false;
		it->loads = it->is_signed = it->is_plain = scale != 3;
	}
	return scale;
}

static void decode_single(uint32_t word, struct memory_access *it)
{
	const unsigned mode = bit_field(word, 10, 2);

	if (has_bit(word, 24)) {
		it->offset = (int64_t)bit_field(word, 10, 12) << decode_width(word, it);
	} else if (!has_bit(word, 21)) {
		decode_width(word, it);
		it->addressing = indexing(mode);
		it->offset = signed_field(word, 12, 9);
	} else if (mode == 2) {
		const unsigned scale = decode_width(word, it);

		it->index = data_register(word, RM);
		it->shift = (uint8_t)(has_bit(word, 12) ? scale : 0);
	} else { /* atomic operations and ldapr; ldraa and ldrab */
		it->loads = true;
		it->stores = mode == 0 && bit_field(word, 12, 4) != 0xc;
		it->addressing = mode == 3 ? ADDRESS_PRE_INDEXED : ADDRESS_OFFSET;
	}
}

static bool is_compare_and_swap(uint32_t word)
{
	return (word & 0x3f200000) == 0x08200000 && (has_bit(word, 23) || !has_bit(word, 31));
}

static void decode_ordered(uint32_t word, struct memory_access *it)
{
	if (is_compare_and_swap(word)) {
		it->loads = it->stores = true;
		return;
	}
	it->is_exclusive = !has_bit(word, 23);
	if (has_bit(word, 21))
		it->second = data_register(word, RA);
}

bool decode_memory_access(uint32_t word, struct memory_access *it)
{
	if ((word & 0x0a000000) != 0x08000000)
		return false;
	*it = (struct memory_access){ .loads = has_bit(word, 22),
				      .stores = !has_bit(word, 22),
				      .is_vector = has_bit(word, 26),
				      .first = transferred(word, RD),
				      .second = NO_OPERAND,
				      .base = address_register(word, RN),
				      .index = NO_OPERAND };
	if ((word & 0x3b000000) == 0x18000000) {
		it->stores = false;
		decode_literal(word, it);
	} else if ((word & 0x3a000000) == 0x28000000) {
		decode_pair(word, it);
	} else if ((word & 0x3a000000) == 0x38000000) {
		decode_single(word, it);
	} else if ((word & 0x3f000000) == 0x08000000) {
		decode_ordered(word, it);
	} else if ((word & 0x3f200c00) == 0x19000000) { /* ldapur, stlur */
		decode_width(word, it);
		it->offset = signed_field(word, 12, 9);
	} else if ((word & 0xbe800000) == 0x0c800000) { /* ld1, st1 and so on, with an increment */
		it->addressing = ADDRESS_POST_INDEXED;
		it->index = data_register(word, RM);
	} else if ((word & 0xff200000) == 0xd9200000) { /* memory tags */
		it->loads = it->loads && !bit_field(word, 10, 2);
		it->stores = !it->loads;
		it->addressing = indexing(bit_field(word, 10, 2));
		it->offset = signed_field(word, 12, 9) * 16;
	} else if (is_block_operation(word)) {
		it->loads = it->stores = true;
	}
	return true;
}

bool decode_constant_sum(uint32_t word, uint64_t address, struct constant_sum *sum)
{
	*sum = (struct constant_sum){ .destination = data_register(word, RD),
				      .source = ZERO_REGISTER,
				      .is_64_bit = has_bit(word, 31) };
	if (is_address_from_pc(word)) {
		const uint64_t distance =
			(uint64_t)(signed_field(word, 5, 19) * 4 + bit_field(word, 29, 2));

		sum->is_64_bit = true;
		sum->constant = (int64_t)(has_bit(word, 31) ? ((address >> 12) + distance) << 12
							    : address + distance);
	} else if ((word & 0x1f800000) == 0x11000000) { /* add, sub */
		const int64_t amount = (int64_t)bit_field(word, 10, 12) << 12 * has_bit(word, 22);

		if (!has_bit(word, 29))
			sum->destination = address_register(word, RD);
		sum->source = address_register(word, RN);
		sum->constant = has_bit(word, 30) ? -amount : amount;
	} else if ((word & 0x3f800000) == 0x12800000) { /* movn, movz */
		const uint64_t value = (uint64_t)bit_field(word, 5, 16)
				       << 16 * bit_field(word, 21, 2);
		const uint64_t result = has_bit(word, 30) ? value : ~value;

		sum->constant = (int64_t)(sum->is_64_bit ? result : (uint32_t)result);
	} else if ((word & 0x7fe0ffe0) == 0x2a0003e0) { /* mov, which is orr with zero */
		sum->source = data_register(word, RM);
	} else {
		return false;
	}
	return true;
}

bool decode_register_sum(uint32_t word, struct register_sum *sum)
{
	const bool is_extended = has_bit(word, 21);

	if ((word & 0x1fc00000) != 0x0b000000)
		return false;
	*sum = (struct register_sum){
		.destination = is_extended && !has_bit(word, 29) ? address_register(word, RD)
								 : data_register(word, RD),
		.first = is_extended ? address_register(word, RN) : data_register(word, RN),
		.second = data_register(word, RM),
		.shift = (uint8_t)bit_field(word, 10, is_extended ? 3 : 6),
		.bits = (uint8_t)(is_extended ? 8 << bit_field(word, 13, 2)
					      : 32 << has_bit(word, 31)),
		.is_signed = is_extended && has_bit(word, 15),
		.is_subtraction = has_bit(word, 30),
	};
	return true;
}

static uint32_t data_bit(uint32_t word, unsigned lowest)
{
	return register_bit(data_register(word, lowest));
}

static uint32_t address_bit(uint32_t word, unsigned lowest)
{
	return register_bit(address_register(word, lowest));
}

static struct register_use use_by_access(uint32_t word, const struct memory_access *it)
{
	const uint32_t data =
		it->is_vector ? 0 : register_bit(it->first) | register_bit(it->second);
	struct register_use use = { register_bit(it->base) | register_bit(it->index), 0 };

	if (it->addressing == ADDRESS_PRE_INDEXED || it->addressing == ADDRESS_POST_INDEXED)
		use.written = register_bit(it->base);
	if (is_block_operation(word)) {
		use.read |= data_bit(word, RD) | data_bit(word, RM);
		use.written = use.read;
	} else if (is_compare_and_swap(word)) {
		const uint32_t count = has_bit(word, 23) ? 1 : 3; /* casp takes even-odd pairs */

		use.written = data_bit(word, RM) * count & ~register_bit(STACK_POINTER);
		use.read |= use.written | (data * count & ~register_bit(STACK_POINTER));
	} else if (it->loads) {
		use.written |= data;
		use.read |= it->stores ? data_bit(word, RM) : 0;
	} else if (it->stores) {
		use.read |= data;
		use.written |= it->is_exclusive ? data_bit(word, RM) : 0;
	}
	return use;
}

static struct register_use use_with_constant(uint32_t word)
{
	const unsigned operation = bit_field(word, 29, 2);
	const uint32_t result = data_bit(word, RD);

	switch (bit_field(word, 23, 3)) {
	case 2: /* add, sub */
	case 3: /* addg, subg */
		return (struct register_use){ address_bit(word, RN),
					      operation & 1 ? result : address_bit(word, RD) };
	case 4: /* and, orr, eor, ands */
		return (struct register_use){ data_bit(word, RN),
					      operation == 3 ? result : address_bit(word, RD) };
	case 5: /* movn, movz, movk */
		return (struct register_use){ operation == 3 ? result : 0, result };
	case 6: /* sbfm, bfm, ubfm */
		return (struct register_use){ data_bit(word, RN) | (operation == 1 ? result : 0),
					      result };
	case 7: /* extr */
		return (struct register_use){ data_bit(word, RN) | data_bit(word, RM), result };
	default: /* adr, adrp */
		return (struct register_use){ 0, result };
	}
}

static struct register_use use_with_registers(uint32_t word)
{
	struct register_use use = { data_bit(word, RN) | data_bit(word, RM), data_bit(word, RD) };
	struct register_sum sum;

	if (decode_register_sum(word, &sum))
		return (struct register_use){ register_bit(sum.first) | register_bit(sum.second),
					      register_bit(sum.destination) };
	if ((word & 0x1fe00000) == 0x1a400000) /* ccmp, ccmn */
		return (struct register_use){ has_bit(word, 11) ? data_bit(word, RN) : use.read,
					      0 };
	if ((word & 0x1fe00000) == 0x1a000000 && bit_field(word, 10, 2)) /* rmif, setf8, setf16 */
		return (struct register_use){ data_bit(word, RN), 0 };
	if ((word & 0x5fe00000) ==
	    0x5ac00000) /* one source; pacia and its kin read the result too */
		use.read = data_bit(word, RN) | (has_bit(word, 16) ? use.written : 0);
	if ((word & 0x1f000000) == 0x1b000000) /* madd and its kin */
		use.read |= data_bit(word, RA);
	return use;
}

/* Conversions and copies between general and vector registers. */
static struct register_use use_with_vectors(uint32_t word)
{
	const unsigned conversion = bit_field(word, 16, 3), copy = bit_field(word, 11, 4);
	const struct register_use from = { data_bit(word, RN), 0 }, to = { 0, data_bit(word, RD) };

	if ((word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000)
		return conversion == 2 || conversion == 3 || conversion == 7 ? from : to;
	if ((word & 0xbfe08400) == 0x0e000400 && copy & 1)
		return copy < 4 ? from : to;
	return (struct register_use){ 0 };
}

static uint32_t written_by_sve(uint32_t word)
{
	if ((word & 0xffa0f000) == 0x04205000) /* addvl, addpl */
		return address_bit(word, RD);
	return (word & 0xffbff000) == 0x04bf5000 ||		    /* rdvl */
			       (word & 0xff20e000) == 0x0420e000 || /* cntb, incb and so on */
			       (word & 0xff3fc000) == 0x25208000 || /* cntp */
			       (word & 0xff38f800) == 0x25288800 || /* incp, decp */
			       (word & 0xff2ee000) == 0x0520a000    /* lasta, clasta and so on */
		       ? data_bit(word, RD)
		       : 0;
}

/* The hints that sign, authenticate or strip a pointer. */
static struct register_use use_by_hint(uint32_t word)
{
	const unsigned number = bit_field(word, 5, 7);
	const uint32_t link = register_bit(LINK_REGISTER), x17 = register_bit(VENEER_REGISTER + 1);

	if (number == 7 || number >> 3 == 3)
		return (struct register_use){ link, link };
	if (number >> 3 == 1)
		return (struct register_use){ x17 | register_bit(VENEER_REGISTER), x17 };
	return (struct register_use){ 0 };
}

static struct register_use use_by_control(uint32_t word)
{
	const struct transfer it = decode_transfer(word, 0);

	if (is_hint(word))
		return use_by_hint(word);
	if ((word & 0xffe0001f) == A64_SVC) /* x0 to x5 and x8 */
		return (struct register_use){ 0x13f, register_bit(0) };
	if ((word & 0xffc00000) == 0xd5000000) /* mrs, msr and other system instructions */
		return has_bit(word, 21) ? (struct register_use){ 0, data_bit(word, RD) }
					 : (struct register_use){ data_bit(word, RD), 0 };
	return (struct register_use){ register_bit(it.through) | register_bit(it.tested),
				      it.flow == FLOW_CALL ? register_bit(LINK_REGISTER) : 0 };
}

struct register_use decode_register_use(uint32_t word)
{
	struct memory_access access;

	if (decode_memory_access(word, &access))
		return use_by_access(word, &access);
	if ((word & 0x1c000000) == 0x10000000)
		return use_with_constant(word);
	if ((word & 0x1c000000) == 0x14000000)
		return use_by_control(word);
	if ((word & 0x0e000000) == 0x0a000000)
		return use_with_registers(word);
	if ((word & 0x0e000000) == 0x0e000000)
		return use_with_vectors(word);
	return (struct register_use){ 0, written_by_sve(word) };
}
