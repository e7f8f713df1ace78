#include "runtime/arch/unwinding.h"

const bool has_link_register = true;

int walk_register(uint64_t dwarf_number, bool is_32_bit)
{
	enum { DWARF_X29 = 29, DWARF_X30, DWARF_SP, DWARF_PC };

	if (is_32_bit || dwarf_number > DWARF_PC)
		return -1;
	switch (dwarf_number) {
	case 0:
		return REGISTER_CALL_RESULT;
	case DWARF_X29:
		return REGISTER_FRAME;
	case DWARF_X30:
		return REGISTER_EXTRA;
	case DWARF_SP:
		return REGISTER_STACK;
	case DWARF_PC:
		return REGISTER_PC;
	default:
		return (int)dwarf_number;
	}
}

/*
 * A pointer's signature uses the bits above the kernel's virtual address size, which are the same
 * in every process. To find them, this has the processor strip the signature from the highest user
 * address. `hint 7` is xpaclri, which does nothing on a processor without pointer authentication.
 */
uint64_t code_address_mask(void)
{
	enum { KERNEL_HALF_BIT = 55 };
	register uint64_t address __asm__("x30") = (UINT64_C(1) << KERNEL_HALF_BIT) - 1;

	__asm__("hint 7" : "+r"(address));
	return address;
}
