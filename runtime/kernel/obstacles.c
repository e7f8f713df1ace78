#include "runtime/kernel/obstacles.h"

#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "lang/base/arena.h"
#include "runtime/base/message.h"

#define RUN_AS_ROOT "; run vtrace as root, for instance with sudo" SEE_DOCTOR
#define LACKS(feature) "this kernel lacks " feature "; use a newer one" SEE_DOCTOR

bool has_capability(unsigned capability)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };

	/*
	 * If the capabilities cannot be read, assume that we have it; the kernel will refuse if
	 * not.
	 */
	if (syscall(SYS_capget, &header, sets) != 0)
		return true;
	return sets[CAP_TO_INDEX(capability)].effective & (1U << capability % 32);
}

bool is_administrator(void)
{
	return has_capability(CAP_SYS_ADMIN);
}

const char *privilege_obstacle(void)
{
	const bool has_bpf = has_capability(CAP_BPF);
	const bool has_perfmon = has_capability(CAP_PERFMON);

	if ((has_bpf && has_perfmon) || is_administrator())
		return NULL;
	if (has_bpf)
		return "tracing needs the capability CAP_PERFMON as well as CAP_BPF" RUN_AS_ROOT;
	if (has_perfmon)
		return "tracing needs the capability CAP_BPF as well as CAP_PERFMON" RUN_AS_ROOT;
	return "tracing needs the capabilities CAP_BPF and CAP_PERFMON" RUN_AS_ROOT;
}

static const struct bpf_insn empty_program[] = {
	{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_0 },
	{ .code = BPF_JMP | BPF_EXIT },
};

static int try_program(enum bpf_prog_type type, struct bpf_prog_load_opts *options,
		       const struct bpf_insn *code, size_t length)
{
	const int fd = bpf_prog_load(type, NULL, "GPL", code, length, options);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

int try_empty_program(enum bpf_prog_type type, struct bpf_prog_load_opts *options)
{
	return try_program(type, options, empty_program, COUNT_OF(empty_program));
}

/*
 * Loads a test program to see if it gets compiled. The sysctl net.core.bpf_jit_enable would say,
 * but is hidden outside the initial network namespace.
 */
bool is_jit_off(void)
{
	const int fd = bpf_prog_load(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, "GPL", empty_program,
				     COUNT_OF(empty_program), NULL);
	struct bpf_prog_info info = { 0 };
	uint32_t size = sizeof(info);

	if (fd < 0)
		return false;

	const bool is_off = bpf_obj_get_info_by_fd(fd, &info, &size) == 0 && !info.jited_prog_len;

	close(fd);
	return is_off;
}

/*
 * Loads a program that calls bpf_probe_read_kernel(), which a locked-down kernel refuses.
 * /sys/kernel/security/lockdown would say too, but is often not mounted.
 */
static int try_reading_kernel_memory(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ST | BPF_MEM | BPF_DW, .dst_reg = BPF_REG_10, .off = -8 },
		{ .code = BPF_ALU64 | BPF_MOV | BPF_X,
		  .dst_reg = BPF_REG_1,
		  .src_reg = BPF_REG_10 },
		{ .code = BPF_ALU64 | BPF_ADD, .dst_reg = BPF_REG_1, .imm = -8 },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_2, .imm = 8 },
		{ .code = BPF_ALU64 | BPF_MOV, .dst_reg = BPF_REG_3 },
		{ .code = BPF_JMP | BPF_CALL, .imm = BPF_FUNC_probe_read_kernel },
		{ .code = BPF_JMP | BPF_EXIT },
	};

	return try_program(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL, code, COUNT_OF(code));
}

bool may_write_to_processes(void)
{
	return libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, BPF_FUNC_probe_write_user,
				       NULL) != 0 &&
	       is_administrator();
}

bool is_locked_down(void)
{
	return try_reading_kernel_memory() == -EINVAL;
}

static bool lacks_helper(enum bpf_func_id helper)
{
	return libbpf_probe_bpf_helper(BPF_PROG_TYPE_RAW_TRACEPOINT, helper, NULL) == 0;
}

/* Each feature is tried, and never inferred from the version: vendors backport them. */
static const char *missing_feature(void)
{
	if (libbpf_probe_bpf_map_type(BPF_MAP_TYPE_RINGBUF, NULL) == 0)
		return LACKS("BPF ring buffers");
	if (libbpf_probe_bpf_map_type(BPF_MAP_TYPE_TASK_STORAGE, NULL) == 0)
		return LACKS("BPF task storage");
	if (lacks_helper(BPF_FUNC_loop))
		return LACKS("BPF loops");
	if (is_locked_down())
		return "the kernel is locked down, so tracers may not read its memory; "
		       "boot it with lockdown=integrity or without lockdown" SEE_DOCTOR;
	return NULL;
}

const char *missing_helper(const struct bpf_insn *code, size_t length)
{
#define HELPER_NAME(name, ...) [BPF_FUNC_##name] = "bpf_" #name
	static const char *const names[] = { __BPF_FUNC_MAPPER(HELPER_NAME) };
	/*
	 * Load a bare call of the helper. It is always refused, but the verifier's message shows
	 * whether the helper exists.
	 */
	struct bpf_insn trial[] = { { .code = BPF_JMP | BPF_CALL },
				    { .code = BPF_JMP | BPF_EXIT } };
	bool is_tried[COUNT_OF(names)] = { false };
	char log[1024];
	LIBBPF_OPTS(bpf_prog_load_opts, options, .log_level = 1, .log_buf = log,
		    .log_size = sizeof(log));

	for (const struct bpf_insn *it = code; it < code + length; it++) {
		if (it->code != trial->code || it->src_reg || (size_t)it->imm >= COUNT_OF(names) ||
		    is_tried[it->imm])
			continue;
		is_tried[it->imm] = true;
		trial->imm = it->imm;
		*log = '\0';
		if (try_program(BPF_PROG_TYPE_RAW_TRACEPOINT, &options, trial, COUNT_OF(trial)) &&
		    strstr(log, "invalid func "))
			return names[it->imm];
	}
	return NULL;
}

const char *kernel_obstacle(void)
{
	/*
	 * Check for permission first: to libbpf's feature probes, a denied feature looks like a
	 * missing one.
	 */
	switch (try_empty_program(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL)) {
	case 0:
		return missing_feature();
	case -EPERM:
	case -EACCES:
		return "BPF is denied here by a user namespace, a seccomp filter or a security "
		       "module; run vtrace on the host or in a privileged container" SEE_DOCTOR;
	case -ENOSYS:
	case -EINVAL:
		return "this kernel cannot trace with BPF; use one that is "
		       "built with CONFIG_BPF_SYSCALL and CONFIG_BPF_EVENTS" SEE_DOCTOR;
	default:
		return NULL;
	}
}
