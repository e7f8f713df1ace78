#include "runtime/arch/machine.h"

#include <asm/ptrace.h>
#include <stddef.h>

#include "runtime/arch/frame.h"

/* clang-format off */
#define R(name, member) { #name, offsetof(struct pt_regs, member) / 8 }
/* Names a register that is not in struct pt_regs. The prelude's thread_register() reads those. */
#define BEYOND(name, index) { #name, sizeof(struct pt_regs) / 8 + (index) }

static const struct named_register registers[] = {
	R(R_PC, rip), R(R_SP, rsp), R(R_FP, rbp), R(R_PS, eflags), R(R_R0, rax), R(R_R1, rdx),

	R(R_RAX, rax), R(R_RBX, rbx), R(R_RCX, rcx), R(R_RDX, rdx), R(R_RSI, rsi), R(R_RDI, rdi),
	R(R_RBP, rbp), R(R_RSP, rsp), R(R_RIP, rip), R(R_RFL, eflags), R(R_ORIG_RAX, orig_rax),
	R(R_R8, r8), R(R_R9, r9), R(R_R10, r10), R(R_R11, r11), R(R_R12, r12), R(R_R13, r13),
	R(R_R14, r14), R(R_R15, r15), R(R_CS, cs), R(R_SS, ss),

	R(R_EAX, rax), R(R_EBX, rbx), R(R_ECX, rcx), R(R_EDX, rdx), R(R_ESI, rsi), R(R_EDI, rdi),
	R(R_EBP, rbp), R(R_ESP, rsp), R(R_EIP, rip), R(R_EFL, eflags),

	BEYOND(R_DS, 0), BEYOND(R_ES, 1), BEYOND(R_FS, 2), BEYOND(R_GS, 3), BEYOND(R_TRAPNO, 4),
	BEYOND(R_ERR, 5),
	{ 0 },
};

static const struct named_register kernel_names[] = {
	R(ax, rax), R(bx, rbx), R(cx, rcx), R(dx, rdx), R(si, rsi), R(di, rdi), R(bp, rbp), R(sp, rsp),
	R(r8, r8), R(r9, r9), R(r10, r10), R(r11, r11), R(r12, r12), R(r13, r13), R(r14, r14),
	R(r15, r15), R(ip, rip), R(pc, rip), R(flags, eflags), R(cs, cs), R(ss, ss),
	R(orig_ax, orig_rax), R(orig_rax, orig_rax),
	{ 0 },
};

static const struct named_register convention[] = {
	R(REGISTER_ARGUMENT_1, rdi), R(REGISTER_ARGUMENT_2, rsi), R(REGISTER_ARGUMENT_3, rdx),
	R(REGISTER_ARGUMENT_4, rcx), R(REGISTER_ARGUMENT_5, r8), R(REGISTER_ARGUMENT_6, r9),
	R(REGISTER_RESULT, rax), R(REGISTER_GO_ARGUMENT_1, rax), R(REGISTER_GOROUTINE, r14),
	R(REGISTER_SYSCALL_ARGUMENT_4, r10), R(REGISTER_LAST_SAVED, ss), BEYOND(REGISTER_LAST, 5),
	{ 0 },
};
/* clang-format on */

struct machine_description machine_describe(void)
{
	static const char *const c_macros[] = { "__x86_64__", "__x86_64", "__amd64__", "__amd64",
						NULL };
	static const char *const c_macros_32[] = { "__i386__", "__i386", NULL };

	return (struct machine_description){ .page_bytes = (uint32_t)page_bytes(),
					     .argument_registers = FRAME_ARGUMENT_REGISTERS,
					     .stack_arguments_offset = FRAME_STACK_ARGUMENTS,
					     .registers = registers,
					     .kernel_names = kernel_names,
					     .convention = convention,
					     .c_macros = c_macros,
					     .c_macros_32 = c_macros_32 };
}
