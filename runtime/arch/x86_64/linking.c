#include "runtime/arch/linking.h"

#include <elf.h>
#include <string.h>

enum relocation_kind relocation_kind(unsigned machine, uint64_t type)
{
	if (machine == EM_386)
		return type == R_386_IRELATIVE ? RELOCATION_INDIRECT : RELOCATION_OTHER;
	switch (machine == EM_X86_64 ? type : R_X86_64_NONE) {
	case R_X86_64_RELATIVE:
		return RELOCATION_RELATIVE;
	case R_X86_64_JUMP_SLOT:
	case R_X86_64_GLOB_DAT:
		return RELOCATION_IMPORT;
	case R_X86_64_IRELATIVE:
		return RELOCATION_INDIRECT;
	case R_X86_64_TPOFF64:
		return RELOCATION_THREAD;
	default:
		return RELOCATION_OTHER;
	}
}

/*
 * The thread-local block lies just below the thread pointer, with the padding that keeps it
 * aligned.
 */
int64_t program_tls_offset(uint64_t address, uint64_t size, uint64_t alignment)
{
	return -(int64_t)(size + (alignment ? -(address + size) & (alignment - 1) : 0));
}

/* A stub is `[endbr64] [mov $INDEX, %r11d] [bnd] jmp *SLOT(%rip)`. Only mold has the mov. */
static uint64_t slot_of_stub(const uint8_t *code, size_t size, uint64_t address)
{
	static const uint8_t endbr64[] = { 0xf3, 0x0f, 0x1e, 0xfa };
	static const uint8_t jump[] = { 0xff, 0x25 };
	static const uint8_t move[] = { 0x41, 0xbb };
	const uint8_t bnd = 0xf2;
	size_t at = memcmp(code, endbr64, sizeof(endbr64)) == 0 ? sizeof(endbr64) : 0;
	int32_t distance;

	if (memcmp(code + at, move, sizeof(move)) == 0)
		at += sizeof(move) + sizeof(uint32_t);
	at += at < size && code[at] == bnd;

	const size_t end = at + sizeof(jump) + sizeof(distance);

	if (end > size || memcmp(code + at, jump, sizeof(jump)) != 0)
		return 0;
	memcpy(&distance, code + at + sizeof(jump), sizeof(distance));
	return address + end + (uint64_t)(int64_t)distance;
}

struct plt_stub plt_stub_at(const uint8_t *code, size_t size, uint64_t address,
			    uint64_t stated_size)
{
	const size_t own = stated_size == 8 ? 8 : 16;

	return (struct plt_stub){ own <= size ? slot_of_stub(code, own, address) : 0, own };
}
