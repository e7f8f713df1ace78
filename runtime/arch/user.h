/* The calling conventions of C and Go: where a user function's arguments and result are. */
#pragma once

#include <elf.h>

#include "lang/probe.h"

/* The classes of value that the calling convention treats differently. */
enum value_class {
	CLASS_INTEGER, /* an integer or a pointer */
	CLASS_FLOAT,
	CLASS_SMALL_RECORD,   /* a plain C struct or union of up to two words */
	CLASS_INTEGER_RECORD, /* the same, with only aligned integers and pointers in it */
	CLASS_LARGE_RECORD,
	CLASS_UNKNOWN,
};

/* What calling conventions need to know about a type. */
struct value_layout {
	enum value_class class;
	uint64_t size;
	/* The rest is set only for a type that is not an integer, a pointer or a float. */
	uint8_t floats; /* how many floats or vectors it holds, if it is all of one such type */
	bool is_overaligned;	/* it has a member that is aligned to more than a word */
	bool may_be_by_address; /* a C++ class; a copy constructor would make it so */
	/* The debug information is too sparse to fill in the fields above. */
	bool is_obscure;
};

/*
 * The state of a walk through a function's parameters. Set `arena` and `is_32_bit`, and zero the
 * rest.
 */
struct user_call {
	struct arena *arena;
	bool is_32_bit;
	bool is_lost; /* a value of unknown layout was met, so later ones cannot be located */
	uint32_t registers, float_registers, stack_bytes;
};

/* Why a file can have no user probes, as the end of a sentence about it; or NULL. */
const char *user_machine_obstacle(const Elf64_Ehdr *header);

static inline bool user_machine_is_known(const Elf64_Ehdr *header)
{
	return !user_machine_obstacle(header);
}

/* The bytes that a call instruction puts on the stack. */
uint8_t user_pushed_by_call(bool is_32_bit);

/* The result at exit, or NULL if it cannot be read. Call this before locating arguments. */
const struct location *user_result(struct user_call *call, const struct value_layout *layout);
/* The next argument at entry, or NULL if it cannot be read. */
const struct location *user_next_argument(struct user_call *call,
					  const struct value_layout *layout);

/* The registers for floating-point arguments. The first also holds a floating-point result. */
uint32_t user_float_registers(const struct user_call *call, const struct location **registers);
/* The vector register with this DWARF number, or NULL. */
const struct location *user_vector_register(uint64_t dwarf_number, bool is_32_bit);

extern const struct location user_stack_pointer, user_program_counter;
/* Converts a DWARF register number to an index among the words of struct pt_regs, or -1. */
int user_register_word(uint64_t dwarf_number, bool is_32_bit);

/* Go passes up to this many integer arguments, or results, in registers. */
extern const int go_register_count;

const struct location *go_register(size_t index);
/* A register's position among Go's argument registers, or -1. */
int go_register_index(int64_t dwarf_number);

/* Where the dynamic linker looks last, separated by colons. */
extern const char user_library_folders[];
