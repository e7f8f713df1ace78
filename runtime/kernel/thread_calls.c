#include "runtime/kernel/thread_calls.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "runtime/arch/syscall.h"

/* Offsets in struct bpf_iter__task, and in the struct bpf_iter_meta that it points to. */
enum { CONTEXT_META = 0, CONTEXT_TASK = 8, META_OUTPUT = 0 };

/* clang-format off */
#define LOAD(to, from, offset) { BPF_LDX | BPF_MEM | BPF_DW, to, from, offset, 0 }
#define COPY(to, from) { BPF_ALU64 | BPF_MOV | BPF_X, to, from, 0, 0 }
#define COMPUTE(operation, to, constant) { BPF_ALU64 | (operation) | BPF_K, to, 0, 0, constant }
#define CALL(helper) { BPF_JMP | BPF_CALL, 0, 0, 0, BPF_FUNC_##helper }
/* clang-format on */

int thread_calls_open(struct kernel_btf *btf)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_ITER,
		    .attach_btf_id = kernel_btf_iterator(btf, "task"));
	struct kernel_member number;

	if (!kernel_btf_member(btf, "pt_regs", syscall_arch.number_register, &number))
		return -EOPNOTSUPP;

	/* A task iterator that writes out the saved register which holds the call's number. */
	const struct bpf_insn code[] = {
		LOAD(BPF_REG_6, BPF_REG_1, CONTEXT_META),
		LOAD(BPF_REG_1, BPF_REG_1, CONTEXT_TASK),
		{ BPF_JMP | BPF_JEQ | BPF_K, BPF_REG_1, 0, .off = 8 }, /* jumps to the last two */
		CALL(task_pt_regs),
		{ BPF_LDX | BPF_MEM | BPF_W, BPF_REG_0, BPF_REG_0, .off = (int16_t)number.offset },
		{ BPF_STX | BPF_MEM | BPF_W, BPF_REG_10, BPF_REG_0, .off = -4 },
		LOAD(BPF_REG_1, BPF_REG_6, META_OUTPUT),
		COPY(BPF_REG_2, BPF_REG_10),
		COMPUTE(BPF_ADD, BPF_REG_2, -4),
		COMPUTE(BPF_MOV, BPF_REG_3, 4),
		CALL(seq_write),
		COMPUTE(BPF_MOV, BPF_REG_0, 0),
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "Dual MIT/GPL", code, COUNT_OF(code),
			     &options);
}

ssize_t thread_visit(int program_fd, int32_t thread, void *output, size_t room)
{
	union bpf_iter_link_info scope = { .task.tid = (uint32_t)thread };
	LIBBPF_OPTS(bpf_link_create_opts, options, .iter_info = &scope,
		    .iter_info_len = sizeof(scope));
	const int link = bpf_link_create(program_fd, 0, BPF_TRACE_ITER, &options);

	if (link < 0)
		return -1;

	const int iterator = bpf_iter_create(link);

	close(link);
	if (iterator < 0)
		return -1;

	const ssize_t size = read(iterator, output, room);

	close(iterator);
	return size;
}

bool thread_may_be_in_call(int program_fd, int32_t thread, const char *glob)
{
	int32_t number;
	const ssize_t size = thread_visit(program_fd, thread, &number, sizeof(number));

	if (size != sizeof(number))
		return size != 0;
	for (size_t i = 0; i < syscall_arch.call_count && number >= 0; i++)
		for (int abi = 0; abi < ABI_COUNT; abi++)
			if (syscall_arch.calls[i].number[abi] == number &&
			    fnmatch(glob, syscall_arch.calls[i].name, 0) == 0)
				return true;
	return false;
}
