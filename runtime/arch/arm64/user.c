/* C follows AAPCS64, the Procedure Call Standard for the Arm 64-bit Architecture. */
#include "runtime/arch/user.h"

#include "lang/base/bits.h"

enum { WORD = 8, ARGUMENT_REGISTERS = 8, FLOAT_REGISTERS = 8, GO_REGISTERS = 16 };

/* DWARF numbers x0 to x30, sp and pc in the order of struct pt_regs. v0 to v31 come later. */
enum { DWARF_SP = 31, DWARF_PC = 32, DWARF_V0 = 64 };

/* A user probe's context is the process's registers. */
#define REGISTER(number)                                                                   \
	{                                                                                  \
		.kind = LOCATION_CONTEXT, .size = WORD, .offset = (int64_t)WORD * (number) \
	}
#define VECTOR(number)                                                    \
	{                                                                 \
		.kind = LOCATION_VECTOR, .size = WORD, .offset = (number) \
	}
#define FOUR(kind, first) kind(first), kind((first) + 1), kind((first) + 2), kind((first) + 3)
#define SIXTEEN(kind, first)                                                 \
	FOUR(kind, first), FOUR(kind, (first) + 4), FOUR(kind, (first) + 8), \
		FOUR(kind, (first) + 12)

static const struct location general_registers[] = { SIXTEEN(REGISTER, 0) };
static const struct location vector_registers[] = { SIXTEEN(VECTOR, 0), SIXTEEN(VECTOR, 16) };
const struct location user_stack_pointer = REGISTER(DWARF_SP);
const struct location user_program_counter = REGISTER(DWARF_PC);

const char user_library_folders[] = "/lib/aarch64-linux-gnu:/usr/lib/aarch64-linux-gnu:/lib64:"
				    "/usr/lib64:/lib:/usr/lib";

const char *user_machine_obstacle(const Elf64_Ehdr *header)
{
	if (header->e_machine == EM_ARM)
		return "is 32-bit ARM code, in which the kernel cannot put probes";
	return header->e_machine == EM_AARCH64 && header->e_ident[EI_CLASS] == ELFCLASS64
		       ? NULL
		       : "is built for another kind of machine";
}

uint8_t user_pushed_by_call(bool is_32_bit)
{
	(void)is_32_bit;
	return 0;
}

static const struct location *next_on_stack(struct user_call *call, uint64_t size,
					    bool is_overaligned)
{
	const uint32_t offset = (uint32_t)round_up(call->stack_bytes, is_overaligned ? 16 : WORD);

	call->stack_bytes = offset + (uint32_t)round_up(size, WORD);
	return ARENA_NEW(call->arena, struct location, .kind = LOCATION_USER, .size = WORD,
			 .offset = offset, .base = &user_stack_pointer);
}

/*
 * Assigns vector registers to an argument. If it does not fit, it goes wholly on the stack, and so
 * do all later floating-point arguments.
 */
static const struct location *next_in_vectors(struct user_call *call, uint32_t count,
					      const struct value_layout *layout)
{
	const uint32_t first = call->float_registers;

	call->float_registers += count;
	return call->float_registers <= FLOAT_REGISTERS
		       ? &vector_registers[first]
		       : next_on_stack(call, layout->size, layout->size / count > WORD);
}

static const struct location *next_in_words(struct user_call *call, uint64_t size,
					    bool is_overaligned)
{
	const uint32_t first = (uint32_t)round_up(call->registers, is_overaligned ? 2 : 1);

	call->registers = first + (uint32_t)(round_up(size, WORD) / WORD);
	return call->registers <= ARGUMENT_REGISTERS ? &general_registers[first]
						     : next_on_stack(call, size, is_overaligned);
}

/* Sets aside the registers of a value that cannot be read as a number. */
static void skip_argument(struct user_call *call, const struct value_layout *layout)
{
	enum { FLOATS_MAX = 4 };
	const bool is_homogeneous = layout->floats && layout->floats <= FLOATS_MAX;
	const bool is_copied = layout->size > 2 * (uint64_t)WORD;

	/*
	 * A C++ class of up to a word takes one register, whether it is passed by value or by
	 * address.
	 */
	if (layout->is_obscure ||
	    (layout->may_be_by_address && (is_homogeneous || (layout->size > WORD && !is_copied))))
		call->is_lost = true;
	else if (is_homogeneous)
		next_in_vectors(call, layout->floats, layout);
	else if (is_copied)
		next_in_words(call, WORD, false);
	else
		next_in_words(call, layout->size, layout->is_overaligned);
}

const struct location *user_next_argument(struct user_call *call, const struct value_layout *layout)
{
	if (call->is_lost)
		return NULL;
	if (layout->class == CLASS_INTEGER)
		return next_in_words(call, WORD, false);
	if (layout->class == CLASS_FLOAT)
		return next_in_vectors(call, 1, layout);
	skip_argument(call, layout);
	return NULL;
}

/* The address for a result in memory is passed in x8, so it displaces no argument. */
const struct location *user_result(struct user_call *call, const struct value_layout *layout)
{
	(void)call;
	if (layout->class == CLASS_FLOAT)
		return &vector_registers[0];
	return layout->class == CLASS_INTEGER ? &general_registers[0] : NULL;
}

uint32_t user_float_registers(const struct user_call *call, const struct location **registers)
{
	*registers = vector_registers;
	return call->is_lost ? 0 : FLOAT_REGISTERS;
}

const struct location *user_vector_register(uint64_t dwarf_number, bool is_32_bit)
{
	return !is_32_bit && dwarf_number - DWARF_V0 < COUNT_OF(vector_registers)
		       ? &vector_registers[dwarf_number - DWARF_V0]
		       : NULL;
}

int user_register_word(uint64_t dwarf_number, bool is_32_bit)
{
	return !is_32_bit && dwarf_number <= DWARF_PC ? (int)dwarf_number : -1;
}

const int go_register_count = GO_REGISTERS;

const struct location *go_register(size_t index)
{
	return &general_registers[index];
}

int go_register_index(int64_t dwarf_number)
{
	return dwarf_number >= 0 && dwarf_number < GO_REGISTERS ? (int)dwarf_number : -1;
}
