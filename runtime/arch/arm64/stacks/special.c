/* Recognises code whose frames are not ordinary: a thread's start, a signal's end, an exception's.
 */
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "runtime/arch/arm64/stacks/shape.h"

/* How many instructions may separate the parts of one of these patterns. */
enum { NEARBY = 8, NEARBY_BYTES = NEARBY * INSTRUCTION_BYTES };

/* mov x8, #number, or the same with w8. */
static bool sets_call_number(uint32_t word, uint32_t number)
{
	return (word & 0x7fffffff) == (0x52800008 | number << 5);
}

struct machine_code code_in(struct elf_file *file, struct code_range range)
{
	const struct bytes data = elf_file_bytes(file, range.start);
	const uint64_t size = range.end - range.start;

	return (struct machine_code){ data.start, range.start, size <= data.size ? size : 0,
				      false };
}

struct code_range run_around(const struct machine_code *code, uint64_t address)
{
	struct code_range run = { address, address };

	while (flow_at(code, run.start - INSTRUCTION_BYTES) == FLOW_NEXT &&
	       word_at(code, run.start - INSTRUCTION_BYTES) != A64_SVC)
		run.start -= INSTRUCTION_BYTES;
	while (flow_at(code, run.end) == FLOW_NEXT)
		run.end += INSTRUCTION_BYTES;
	run.end += INSTRUCTION_BYTES;
	return run;
}

const struct unwind_rule *signal_return_at(const struct machine_code *code, uint64_t address)
{
	/* The stack pointer points at a siginfo_t, which a ucontext_t follows. */
#define SAVED(member)                                                                         \
	{                                                                                     \
		sizeof(siginfo_t) + offsetof(ucontext_t, uc_mcontext.member), REGISTER_STACK, \
			RECOVER_LOAD                                                          \
	}
	static const struct unwind_rule rule = {
		.cfa = SAVED(sp),
		.pc = SAVED(pc),
		.stack = { 0, REGISTER_CFA, RECOVER_SUM },
		.frame = SAVED(regs[FRAME_POINTER]),
		.extra = SAVED(regs[LINK_REGISTER]),
		.flags = RULE_IS_SIGNAL,
	};

	return sets_call_number(word_at(code, address), SYS_rt_sigreturn) &&
			       word_at(code, address + INSTRUCTION_BYTES) == A64_SVC
		       ? &rule
		       : NULL;
}

static bool is_clone_call(const struct machine_code *code, uint64_t address)
{
	for (uint64_t at = address - NEARBY_BYTES; at != address; at += INSTRUCTION_BYTES)
		if (sets_call_number(word_at(code, at), SYS_clone) ||
		    sets_call_number(word_at(code, at), SYS_clone3))
			return true;
	return false;
}

/* The parent returns at once, and the child branches away. After vfork(), both return. */
bool clone_at(const struct machine_code *code, uint64_t address, struct clone_code *clone)
{
	const uint64_t test = run_around(code, address + INSTRUCTION_BYTES).end - INSTRUCTION_BYTES;
	const uint32_t word = word_at(code, test);
	const bool is_if_zero = (word & 0xff00001f) == 0x54000000 || /* b.eq */
				(word & 0x7f00001f) == 0x34000000;   /* cbz x0 */

	if (!is_clone_call(code, address) || test - address > NEARBY_BYTES || !is_if_zero)
		return false;

	const uint64_t child = decode_transfer(word, test).target;

	clone->both = (struct code_range){ address, test + INSTRUCTION_BYTES };
	clone->child = (struct code_range){ child, run_around(code, child).end };
	/*
	 * The code after the call of the thread's function makes the system call that ends the
	 * thread.
	 */
	for (uint64_t at = clone->child.end; at < clone->child.end + NEARBY_BYTES;
	     at += INSTRUCTION_BYTES) {
		if (word_at(code, at) == A64_SVC) {
			clone->child.end = at + INSTRUCTION_BYTES;
			break;
		}
	}
	return true;
}

/* Whether a function does nothing, as libgcc's hook for debuggers. */
static bool is_empty_function(struct elf_file *file, uint64_t address)
{
	const struct machine_code code =
		code_in(file, (struct code_range){ address, address + NEARBY_BYTES });

	while (is_hint(word_at(&code, address)))
		address += INSTRUCTION_BYTES;
	return flow_at(&code, address) == FLOW_RETURN;
}

/*
 * The preparation is two calls: uw_install_context_1(), which overwrites the saved registers, and
 * then the hook for debuggers.
 */
bool landing_at(const struct machine_code *function, struct elf_file *file, uint64_t address,
		struct landing_code *landing)
{
	for (uint64_t at = function->address; at - function->address < function->size;
	     at += INSTRUCTION_BYTES) {
		const struct transfer call = decode_transfer(word_at(function, at), at);

		if (call.flow != FLOW_CALL || !call.target || !is_empty_function(file, call.target))
			continue;

		const uint64_t install = run_around(function, at).start - INSTRUCTION_BYTES;

		if (flow_at(function, install) != FLOW_CALL)
			continue;
		landing->preparation =
			(struct code_range){ install,
					     run_around(function, at + INSTRUCTION_BYTES).end };
		landing->epilogue = run_around(function, address);
		/* Since gcc 14, a branch between the loads and the move skips it in a plain return.
		 */
		if (flow_at(function, landing->epilogue.start - INSTRUCTION_BYTES) == FLOW_BRANCH &&
		    landing->epilogue.start == address)
			landing->epilogue.start =
				run_around(function, address - INSTRUCTION_BYTES).start;
		return true;
	}
	return false;
}
