/*
 * Decodes the classes of A64 instruction that vtrace needs, for the files of this folder. Every
 * instruction is one word, and a mask tells its class.
 */
#pragma once

#include "runtime/arch/instruction.h"

enum { INSTRUCTION_BYTES = 4 };

/* General registers by number. An encoded 31 means STACK_POINTER or ZERO_REGISTER, by class. */
enum {
	VENEER_REGISTER = 16, /* x16 and x17 are free for the code that a linker adds */
	FRAME_POINTER = 29,
	LINK_REGISTER = 30,
	STACK_POINTER = 31,
	ZERO_REGISTER = 32,
	NO_OPERAND = 33,
};

/* Returns false if `address` is not aligned, or lies outside the code. */
bool fetch_instruction(const struct machine_code *code, uint64_t address, uint32_t *word);

static inline uint32_t bit_field(uint32_t word, unsigned lowest, unsigned width)
{
	return word >> lowest & ((1U << width) - 1);
}

static inline int64_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
	const int64_t sign = INT64_C(1) << (width - 1);

	return ((int64_t)bit_field(word, lowest, width) ^ sign) - sign;
}

/* The register that a field names, where 31 is the zero register. */
static inline uint8_t data_register(uint32_t word, unsigned lowest)
{
	return bit_field(word, lowest, 5) == 31 ? ZERO_REGISTER
						: (uint8_t)bit_field(word, lowest, 5);
}

/* The register that a field names, where 31 is the stack pointer. */
static inline uint8_t address_register(uint32_t word, unsigned lowest)
{
	return (uint8_t)bit_field(word, lowest, 5);
}

/* A register as a member of a set. The zero register is in no set. */
static inline uint32_t register_bit(unsigned number)
{
	return number <= STACK_POINTER ? 1U << number : 0;
}

#define VENEER_REGISTERS (3U << VENEER_REGISTER)

/* Instructions without operands. */
#define A64_NOP 0xd503201fU
#define A64_SVC 0xd4000001U /* svc #0 */

static inline bool is_hint(uint32_t word)
{
	return (word & 0xfffff01f) == A64_NOP;
}

/* bti, with any kind of target. */
static inline bool is_landing_pad(uint32_t word)
{
	return (word & 0xffffff3f) == 0xd503241f;
}

/* cpy and set, which copy or fill memory in three steps. */
static inline bool is_block_operation(uint32_t word)
{
	return (word & 0x3b200c00) == 0x19000400;
}

/* adr and adrp. */
static inline bool is_address_from_pc(uint32_t word)
{
	return (word & 0x1f000000) == 0x10000000;
}

/* Go fills the space between functions with zeros. */
static inline bool is_padding_word(uint32_t word)
{
	return word == A64_NOP || !word;
}

/* Where control goes after an instruction. A word that is no instruction is a FLOW_TRAP. */
struct transfer {
	enum control_flow flow;
	uint64_t target;    /* 0 if it is indirect */
	uint8_t through;    /* the register that holds an indirect target; or NO_OPERAND */
	uint8_t tested;	    /* the register that a branch tests; or NO_OPERAND */
	uint16_t condition; /* see lang/abi/user_event.h */
	bool is_simulated;  /* the kernel knows how to take it on behalf of a probe */
};

struct transfer decode_transfer(uint32_t word, uint64_t address);

enum addressing {
	ADDRESS_OFFSET,	      /* base + offset, or base + (index << shift) */
	ADDRESS_PRE_INDEXED,  /* the offset is added to the base register, then that is used */
	ADDRESS_POST_INDEXED, /* the base register is used, then the offset is added to it */
	ADDRESS_LITERAL,      /* the instruction's own address + offset */
};

struct memory_access {
	bool loads, stores;    /* both for an atomic operation; neither for a prefetch */
	bool is_vector;	       /* `first` and `second` are numbers of vector registers */
	bool is_signed;	       /* a load extends the sign */
	bool is_exclusive;     /* ldxr, stxr and their kin */
	bool is_plain;	       /* a simple load or store; only then are all the fields valid */
	uint8_t first, second; /* the registers transferred; or NO_OPERAND */
	uint8_t size;	       /* in bytes, for each of them */
	uint8_t base, index;   /* or NO_OPERAND */
	uint8_t shift;
	enum addressing addressing;
	int64_t offset;
};

/* Returns false unless the instruction is a load, store or prefetch. SVE's are not recognised. */
bool decode_memory_access(uint32_t word, struct memory_access *access);

/*
 * destination = source + constant. This covers add and sub with a constant, and the moves of a
 * register or a constant (whose source is ZERO_REGISTER), and adr and adrp.
 */
struct constant_sum {
	uint8_t destination, source;
	bool is_64_bit;
	int64_t constant;
};

bool decode_constant_sum(uint32_t word, uint64_t address, struct constant_sum *sum);

/* destination = first + (second << shift), or minus. Only the low `bits` of `second` are used. */
struct register_sum {
	uint8_t destination, first, second;
	uint8_t shift, bits;
	bool is_signed, is_subtraction;
};

bool decode_register_sum(uint32_t word, struct register_sum *sum);

/* Sets of general registers, made of register_bit(). Those that SVE reads are left out. */
struct register_use {
	uint32_t read, written;
};

struct register_use decode_register_use(uint32_t word);
