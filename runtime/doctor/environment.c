#include "runtime/doctor/environment.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/kernel/memory.h"
#include "runtime/kernel/obstacles.h"
#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/tracefs.h"
#include "runtime/kernel/tunable.h"
#include "runtime/load/budget.h"
#include "runtime/process/host.h"
#include "runtime/process/ids.h"

/* The inode number of the initial user namespace: PROC_USER_INIT_INO in the kernel. */
#define INITIAL_USER_NAMESPACE 0xeffffffdU

enum {
	MEGABYTE = 1 << 20,
	/* A profile with stacks has a perf event, its link and two journals on each CPU. */
	FILES_PER_CPU = 4,
	OTHER_FILES = 256,
};

static void examine_machine(struct doctor *doctor)
{
	const int cpus = libbpf_num_possible_cpus();
	struct utsname system;

	uname(&system);
	if (cpus < 1)
		doctor_row(doctor, "machine", VERDICT_FATAL, "cannot count the CPUs; mount /sys");
	else
		doctor_row(doctor, "machine", VERDICT_OK, "Linux %s on %s, %ld of %d CPUs online",
			   system.release, system.machine, sysconf(_SC_NPROCESSORS_ONLN), cpus);
}

static void examine_capabilities(struct doctor *doctor)
{
	static const struct {
		unsigned number;
		const char *text;
	} extras[] = {
		{ CAP_SYSLOG, "CAP_SYSLOG for the kernel's symbols" },
		{ CAP_SYS_PTRACE, "CAP_SYS_PTRACE for other users' programs" },
		{ CAP_DAC_READ_SEARCH, "CAP_DAC_READ_SEARCH for tracefs" },
		{ CAP_SYS_ADMIN, "CAP_SYS_ADMIN for copyout() and --host" },
	};
	const char *obstacle = privilege_obstacle();
	const char *lacking = "";

	for (size_t i = 0; i < COUNT_OF(extras); i++)
		if (!has_capability(extras[i].number))
			lacking = arena_printf(&doctor->arena, "%s%s%s", lacking,
					       *lacking ? ", " : "", extras[i].text);
	if (obstacle)
		doctor_row(doctor, "capabilities", VERDICT_FATAL, "%s", obstacle);
	else if (*lacking)
		doctor_row(doctor, "capabilities", VERDICT_LIMITED, "add %s; or run as root",
			   lacking);
	else
		doctor_row(doctor, "capabilities", VERDICT_OK, "all that vtrace uses");
}

/* Opens an event that counts nothing. Returns 0 or -errno. */
static int try_perf_event(void)
{
	const int fd =
		perf_event_create_in_thread((struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
								      .config = PERF_COUNT_SW_DUMMY,
								      .disabled = true },
					    0);

	if (fd < 0)
		return fd;
	close(fd);
	return 0;
}

static void examine_seccomp(struct doctor *doctor)
{
	static const char cure[] = "lift the filter, as with --security-opt seccomp=unconfined";

	if (prctl(PR_GET_SECCOMP) == 0)
		doctor_row(doctor, "seccomp", VERDICT_OK, "no filter");
	else if (privilege_obstacle())
		doctor_row(doctor, "seccomp", VERDICT_UNKNOWN,
			   "a filter is on; it must allow bpf and perf_event_open");
	else if (try_empty_program(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL) != 0)
		doctor_row(doctor, "seccomp", VERDICT_FATAL, "a filter is on, and bpf fails; %s",
			   cure);
	else if (try_perf_event() != 0)
		doctor_row(doctor, "seccomp", VERDICT_LIMITED,
			   "a filter is on, and perf_event_open fails; %s", cure);
	else
		doctor_row(doctor, "seccomp", VERDICT_OK,
			   "a filter is on, and allows bpf and perf_event_open");
}

/*
 * Writing to a process is not tried, since loading such a program makes the kernel log a warning.
 * So the mode `integrity` is seen only where securityfs is mounted.
 */
static void examine_lockdown(struct doctor *doctor)
{
	const char *modes = file_read(&doctor->arena, "/sys/kernel/security/lockdown").bytes;
	const bool can_try =
		!privilege_obstacle() && try_empty_program(BPF_PROG_TYPE_RAW_TRACEPOINT, NULL) == 0;

	if (can_try ? is_locked_down() : strstr(modes, "[confidentiality]") != NULL)
		doctor_row(doctor, "lockdown", VERDICT_FATAL,
			   "tracers may not read the kernel's memory; boot with lockdown=integrity "
			   "or without lockdown");
	else if (strstr(modes, "[integrity]"))
		doctor_row(doctor, "lockdown", VERDICT_LIMITED,
			   "integrity, which forbids copyout(); boot without lockdown, which may "
			   "need Secure Boot off");
	else if (can_try || *modes)
		doctor_row(doctor, "lockdown", VERDICT_OK, "the kernel's memory may be read");
	else
		doctor_row(doctor, "lockdown", VERDICT_UNKNOWN, "cannot be tried without BPF");
}

static void examine_paranoia(struct doctor *doctor)
{
	static const char name[] = "perf_event_paranoid",
			  path[] = "/proc/sys/kernel/perf_event_paranoid";
	const long level = tunable_read(path);

	if (access(path, R_OK) != 0)
		doctor_row(doctor, name, VERDICT_UNKNOWN,
			   "cannot read %s; mount /proc, or use a kernel with CONFIG_PERF_EVENTS",
			   path);
	else if (level > 2 && try_perf_event() == -EACCES)
		doctor_row(
			doctor, name, VERDICT_LIMITED,
			"%ld, which denies sampling, counters and user probes; add CAP_SYS_ADMIN, "
			"or run: sysctl kernel.perf_event_paranoid=2",
			level);
	else
		doctor_row(doctor, name, VERDICT_OK, "%ld", level);
}

static void examine_pointer_restriction(struct doctor *doctor)
{
	const long level = tunable_read("/proc/sys/kernel/kptr_restrict");

	if (level < 0)
		doctor_row(doctor, "kptr_restrict", VERDICT_UNKNOWN, "cannot be read; mount /proc");
	else if (level >= 2)
		doctor_row(
			doctor, "kptr_restrict", VERDICT_LIMITED,
			"%ld, which hides the kernel's symbols; run: sysctl kernel.kptr_restrict=1",
			level);
	else
		doctor_row(doctor, "kptr_restrict", VERDICT_OK, "%ld", level);
}

static void examine_tracefs(struct doctor *doctor)
{
	FILE *events = tracefs_open("events");

	if (events) {
		fclose(events);
		doctor_row(doctor, "tracefs", VERDICT_OK, "%s",
			   access("/sys/kernel/tracing/events", F_OK) == 0
				   ? "mounted"
				   : "vtrace mounts it privately");
	} else if (errno == ENODEV) {
		doctor_row(doctor, "tracefs", VERDICT_MISSING, "use a kernel with CONFIG_FTRACE");
	} else {
		doctor_row(doctor, "tracefs", VERDICT_MISSING, "%s",
			   errno == EACCES ? "cannot be read; add CAP_DAC_READ_SEARCH"
					   : "not mounted; add CAP_SYS_ADMIN, or run: mount -t "
					     "tracefs nodev /sys/kernel/tracing");
	}
}

static void examine_memory(struct doctor *doctor)
{
	const uint64_t limit = cgroup_memory();

	doctor_row(doctor, "memory", VERDICT_OK,
		   "%" PRIu64 " MB available%s; the trace buffer may take %" PRIu64
		   " MB; ulimit -l does not limit maps",
		   available_memory() / MEGABYTE,
		   limit == UINT64_MAX ? ""
				       : arena_printf(&doctor->arena,
						      ", with the cgroup's limit of %" PRIu64 " MB",
						      limit / MEGABYTE),
		   largest_event_ring() / MEGABYTE);
}

static void examine_open_files(struct doctor *doctor)
{
	const rlim_t wanted = OTHER_FILES + FILES_PER_CPU * (rlim_t)sysconf(_SC_NPROCESSORS_ONLN);
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_NOFILE, &limit);
	if (limit.rlim_max < wanted)
		doctor_row(doctor, "open files", VERDICT_LIMITED,
			   "at most %ju, and a profile may need %ju; raise ulimit -Hn",
			   (uintmax_t)limit.rlim_max, (uintmax_t)wanted);
	else
		doctor_row(doctor, "open files", VERDICT_OK, "at most %ju",
			   (uintmax_t)limit.rlim_max);
}

static void examine_user_namespace(struct doctor *doctor)
{
	struct stat status;

	/* A kernel without user namespaces has no such file. */
	if (stat("/proc/self/ns/user", &status) != 0 || status.st_ino == INITIAL_USER_NAMESPACE)
		doctor_row(doctor, "user namespace", VERDICT_OK, "the host's");
	else
		doctor_row(doctor, "user namespace", VERDICT_FATAL,
			   "its capabilities do not count for BPF; run on the host, or in a "
			   "container of the real root with --userns=host");
}

static void examine_pid_namespace(struct doctor *doctor)
{
	static const char name[] = "pid namespace";
	const uint32_t namespace = ids_namespace();
	const char *folder = host_proc_folder(&doctor->arena);

	if (!namespace)
		doctor_row(doctor, name, VERDICT_UNKNOWN, "cannot be read; mount /proc");
	else if (ids_are_foreign())
		doctor_row(
			doctor, name, VERDICT_LIMITED,
			"the ids are the host's, but iterators see only the container, and user probes slow other processes; " SHARE_PIDS);
	else if (namespace == INITIAL_PID_NAMESPACE)
		doctor_row(doctor, name, VERDICT_OK, "the host's");
	else if (folder)
		doctor_row(doctor, name, VERDICT_LIMITED,
			   "processes outside it have id 0; add --host, which will use %s", folder);
	else
		doctor_row(doctor, name, VERDICT_LIMITED, "processes outside it have id 0; %s",
			   HOST_CURE);
}

static void examine_cgroups(struct doctor *doctor)
{
	if (strstr(file_read(&doctor->arena, "/proc/self/mountinfo").bytes, " - cgroup2 "))
		doctor_row(doctor, "cgroup v2", VERDICT_OK, "mounted");
	else
		doctor_row(doctor, "cgroup v2", VERDICT_MISSING,
			   "--cgroup, --unit and --container need it; boot with "
			   "systemd.unified_cgroup_hierarchy=1, or mount cgroup2");
}

void examine_environment(struct doctor *doctor)
{
	examine_machine(doctor);
	examine_capabilities(doctor);
	examine_seccomp(doctor);
	examine_lockdown(doctor);
	examine_paranoia(doctor);
	examine_pointer_restriction(doctor);
	examine_tracefs(doctor);
	examine_memory(doctor);
	examine_open_files(doctor);
	examine_user_namespace(doctor);
	examine_pid_namespace(doctor);
	examine_cgroups(doctor);
}
