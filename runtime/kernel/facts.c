#include "runtime/kernel/facts.h"

#include <bpf/libbpf.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "runtime/arch/machine.h"
#include "runtime/base/clock.h"
#include "runtime/base/file.h"
#include "runtime/kernel/preemption.h"
#include "runtime/process/ids.h"

/* The coarse clock advances once in each tick. */
static int64_t jiffy_length(void)
{
	struct timespec resolution = { 0 };

	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	return resolution.tv_nsec;
}

/*
 * Whether the kernel's clock source is a counter in each CPU. Other sources are devices, which
 * serve one CPU at a time, or they count only the kernel's ticks.
 */
static bool has_cpu_clock(void)
{
	struct arena arena = { 0 };
	const char *source =
		file_read(&arena,
			  "/sys/devices/system/clocksource/clocksource0/current_clocksource")
			.bytes;
	const bool is_of_cpu =
		starts_with_any(source, (const char *const[]){ "tsc", "kvm-clock", "xen",
							       "hyperv_clocksource_tsc_page",
							       "arch_sys_counter", NULL });

	arena_free(&arena);
	return is_of_cpu;
}

bool tracer_facts_read(struct tracer_facts *facts, struct diag *diag)
{
	const int cpus = libbpf_num_possible_cpus();
	const struct loc nowhere = { 0 };
	const uint32_t pid_namespace = ids_namespace();
	const struct own_ids own = own_ids();

	if (cpus < 1) {
		diag_error(diag, nowhere,
			   "cannot count the CPUs in /sys/devices/system/cpu/possible; mount /sys");
		return false;
	}
	if (!clock_init()) {
		diag_error(diag, nowhere,
			   "cannot read the offsets of this time namespace; use unshare --fork");
		return false;
	}
	*facts = (struct tracer_facts){
		.machine = machine_describe(),
		.pid = own.pid,
		.possible_cpus = (uint32_t)cpus,
		.online_cpus = (uint32_t)sysconf(_SC_NPROCESSORS_ONLN),
		.has_cpu_clock = has_cpu_clock(),
		.is_realtime = kernel_is_realtime(),
		.parent = own.parent,
		.group = own.group,
		.session = own.session,
		.user = getuid(),
		.effective_user = geteuid(),
		.user_group = getgid(),
		.effective_user_group = getegid(),
		.boot_time = (int64_t)(clock_read(CLOCK_REALTIME) - clock_since_boot()),
		.jiffy = jiffy_length(),
	};
	if (!pid_namespace)
		diag_warning(diag, nowhere,
			     "cannot read /proc/self/ns/pid, so process ids are those of the host");
	else if (pid_namespace != INITIAL_PID_NAMESPACE)
		facts->pid_namespace = pid_namespace;
	return true;
}
