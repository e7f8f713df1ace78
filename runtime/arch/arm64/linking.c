#include "runtime/arch/linking.h"

#include <elf.h>

#include "runtime/arch/arm64/decode.h"

enum relocation_kind relocation_kind(unsigned machine, uint64_t type)
{
	switch (machine == EM_AARCH64 ? type : R_AARCH64_NONE) {
	case R_AARCH64_RELATIVE:
		return RELOCATION_RELATIVE;
	case R_AARCH64_JUMP_SLOT:
	case R_AARCH64_GLOB_DAT:
		return RELOCATION_IMPORT;
	case R_AARCH64_IRELATIVE:
		return RELOCATION_INDIRECT;
	case R_AARCH64_TLS_TPREL:
		return RELOCATION_THREAD;
	default:
		return RELOCATION_OTHER;
	}
}

/* The thread-local block follows the thread control block, after padding that keeps it aligned. */
int64_t program_tls_offset(uint64_t address, uint64_t size, uint64_t alignment)
{
	const uint64_t control_block = 16;

	(void)size;
	return (int64_t)(control_block +
			 (alignment ? (address - control_block) & (alignment - 1) : 0));
}

/*
 * A stub is `[bti c] adrp x16; ldr x17, [x16, #SLOT]; add x16; [autia1716] br x17`, and nop pads it
 * to 16 or 24 bytes. Sizes differ within one section, and its header does not give them.
 */
struct plt_stub plt_stub_at(const uint8_t *code, size_t size, uint64_t address,
			    uint64_t stated_size)
{
	const struct machine_code section = { code, address, size, false };
	struct plt_stub stub = { .size = INSTRUCTION_BYTES };
	struct constant_sum page;
	struct memory_access load;
	uint64_t at = address;
	uint32_t word;

	(void)stated_size;
	if (fetch_instruction(&section, at, &word) && is_landing_pad(word))
		at += INSTRUCTION_BYTES;
	if (!fetch_instruction(&section, at, &word) || !is_address_from_pc(word) ||
	    !decode_constant_sum(word, at, &page) ||
	    !fetch_instruction(&section, at + INSTRUCTION_BYTES, &word) ||
	    !decode_memory_access(word, &load) || load.base != page.destination ||
	    !instruction_starts_stub(&section, address))
		return stub;
	while (fetch_instruction(&section, at, &word) &&
	       decode_transfer(word, at).flow == FLOW_NEXT)
		at += INSTRUCTION_BYTES;
	stub.slot = (uint64_t)page.constant + (uint64_t)load.offset;
	stub.size = at + INSTRUCTION_BYTES - address;
	return stub;
}
