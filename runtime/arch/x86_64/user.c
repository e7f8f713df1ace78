#include "runtime/arch/user.h"

#include <asm/ptrace.h>

enum { FLOAT_REGISTERS = 8, GO_REGISTERS = 9 };

/* A user probe's context is the process's registers. */
#define REGISTER(name, bytes)                              \
	{                                                  \
		.kind = LOCATION_CONTEXT, .size = (bytes), \
		.offset = offsetof(struct pt_regs, name)   \
	}

static const struct location argument_registers[] = {
	REGISTER(rdi, 8), REGISTER(rsi, 8), REGISTER(rdx, 8),
	REGISTER(rcx, 8), REGISTER(r8, 8),  REGISTER(r9, 8),
};
#define VECTOR(number)                                                 \
	{                                                              \
		.kind = LOCATION_VECTOR, .size = 8, .offset = (number) \
	}

/* C passes arguments in the first FLOAT_REGISTERS of these. */
static const struct location vector_registers[] = {
	VECTOR(0),  VECTOR(1),	VECTOR(2),  VECTOR(3),	VECTOR(4),  VECTOR(5),
	VECTOR(6),  VECTOR(7),	VECTOR(8),  VECTOR(9),	VECTOR(10), VECTOR(11),
	VECTOR(12), VECTOR(13), VECTOR(14), VECTOR(15),
};
const struct location user_stack_pointer = REGISTER(rsp, 8);
const struct location user_program_counter = REGISTER(rip, 8);
static const struct location result_64 = REGISTER(rax, 8);
static const struct location result_32 = REGISTER(rax, 4);

const char user_library_folders[] = "/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:/lib64:"
				    "/usr/lib64:/lib/i386-linux-gnu:/usr/lib/i386-linux-gnu:"
				    "/lib32:/usr/lib32:/lib:/usr/lib";

const char *user_machine_obstacle(const Elf64_Ehdr *header)
{
	return header->e_machine == (header->e_ident[EI_CLASS] == ELFCLASS32 ? EM_386 : EM_X86_64)
		       ? NULL
		       : "is built for another kind of machine";
}

uint8_t user_pushed_by_call(bool is_32_bit)
{
	return is_32_bit ? 4 : 8;
}

static uint8_t word_size(const struct user_call *call)
{
	return call->is_32_bit ? 4 : 8;
}

static const struct location *next_on_stack(struct user_call *call, uint64_t size)
{
	const uint8_t word = word_size(call);
	const uint8_t width = size > word ? 8 : word;
	/* Skip the return address, which is on top of the stack. */
	const int64_t offset = word + call->stack_bytes;

	call->stack_bytes += width;
	return ARENA_NEW(call->arena, struct location, .kind = LOCATION_USER, .size = width,
			 .offset = offset, .base = &user_stack_pointer);
}

const struct location *user_next_argument(struct user_call *call, const struct value_layout *layout)
{
	const enum value_class class = layout->class;
	const uint64_t size = layout->size;
	const uint32_t words = (uint32_t)((size + 7) / 8);

	if (class == CLASS_INTEGER_RECORD && !call->is_32_bit &&
	    call->registers + words <= COUNT_OF(argument_registers)) {
		call->registers += words;
		return NULL;
	}
	call->is_lost |= class != CLASS_INTEGER && class != CLASS_FLOAT;
	if (call->is_lost)
		return NULL;
	if (class == CLASS_FLOAT) {
		if (call->is_32_bit || call->float_registers == FLOAT_REGISTERS)
			return next_on_stack(call, size);
		return &vector_registers[call->float_registers++];
	}
	if (call->is_32_bit || call->registers == COUNT_OF(argument_registers))
		return next_on_stack(call, size);
	return &argument_registers[call->registers++];
}

const struct location *user_result(struct user_call *call, const struct value_layout *layout)
{
	const enum value_class class = layout->class;
	const bool is_small_record = class == CLASS_SMALL_RECORD || class == CLASS_INTEGER_RECORD;

	/*
	 * A large struct is returned in memory, and so is any struct in 32-bit code. Its address is
	 * a hidden first argument.
	 */
	if (class == CLASS_LARGE_RECORD || (is_small_record && call->is_32_bit))
		user_next_argument(call, &(struct value_layout){ .class = CLASS_INTEGER });
	call->is_lost |= class == CLASS_UNKNOWN;
	/* A 32-bit function leaves its result on the x87 stack. */
	if (class == CLASS_FLOAT && !call->is_32_bit)
		return &vector_registers[0];
	if (class != CLASS_INTEGER || layout->size > word_size(call))
		return NULL;
	return call->is_32_bit ? &result_32 : &result_64;
}

uint32_t user_float_registers(const struct user_call *call, const struct location **registers)
{
	*registers = vector_registers;
	return call->is_32_bit || call->is_lost ? 0 : FLOAT_REGISTERS;
}

const struct location *user_vector_register(uint64_t dwarf_number, bool is_32_bit)
{
	const uint64_t number = dwarf_number - (is_32_bit ? 21 : 17);

	return number < (is_32_bit ? FLOAT_REGISTERS : COUNT_OF(vector_registers))
		       ? &vector_registers[number]
		       : NULL;
}

int user_register_word(uint64_t dwarf_number, bool is_32_bit)
{
#define WORD(name) (offsetof(struct pt_regs, name) / 8)
	static const uint8_t words_64[] = { WORD(rax), WORD(rdx), WORD(rcx), WORD(rbx), WORD(rsi),
					    WORD(rdi), WORD(rbp), WORD(rsp), WORD(r8),	WORD(r9),
					    WORD(r10), WORD(r11), WORD(r12), WORD(r13), WORD(r14),
					    WORD(r15), WORD(rip) };
	static const uint8_t words_32[] = { WORD(rax), WORD(rcx), WORD(rdx), WORD(rbx), WORD(rsp),
					    WORD(rbp), WORD(rsi), WORD(rdi), WORD(rip) };
#undef WORD

	if (dwarf_number >= (is_32_bit ? sizeof(words_32) : sizeof(words_64)))
		return -1;
	return is_32_bit ? words_32[dwarf_number] : words_64[dwarf_number];
}

/* Go's argument registers, in the order in which they are assigned. */
static const struct {
	struct location location;
	int64_t dwarf_number;
} go_registers[GO_REGISTERS] = {
	{ REGISTER(rax, 8), 0 }, { REGISTER(rbx, 8), 3 },  { REGISTER(rcx, 8), 2 },
	{ REGISTER(rdi, 8), 5 }, { REGISTER(rsi, 8), 4 },  { REGISTER(r8, 8), 8 },
	{ REGISTER(r9, 8), 9 },	 { REGISTER(r10, 8), 10 }, { REGISTER(r11, 8), 11 },
};

const int go_register_count = GO_REGISTERS;

const struct location *go_register(size_t index)
{
	return &go_registers[index].location;
}

int go_register_index(int64_t dwarf_number)
{
	for (int i = 0; i < GO_REGISTERS; i++)
		if (go_registers[i].dwarf_number == dwarf_number)
			return i;
	return -1;
}
