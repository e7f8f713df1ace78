#include "runtime/doctor/features.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "runtime/doctor/trial.h"
#include "runtime/kernel/obstacles.h"
#include "runtime/kernel/tunable.h"
#include "runtime/providers/kernel/hooks.h"
#include "runtime/providers/registry.h"

#define EVENT_SOURCES "/sys/bus/event_source/devices/"
#define MARK "{ printf(\"" TRIAL_MARK "\\n\"); }"
#define AT_EXEC "@@tracepoint:sched:sched_process_exec when (in_target()) "
/* A function that every kernel has, and that the trials' target calls. */
#define TRIED_FUNCTION "vfs_write"

/*
 * A feature and the script that tries it. No script here reads from any process but its own target.
 */
struct feature {
	const char *name;
	enum trial_kind kind;
	const char *script;
	const char *needs;  /* the kernel's option, to name if `source` is missing */
	const char *source; /* a file that exists if the kernel has that option; or NULL */
	bool is_essential;
};

static const struct feature btf = { "BTF", TRIAL_CHECK,
				    .script = "@@BEGIN { printf(\"%s\", __pname); }",
				    .is_essential = true };

static const struct feature features[] = {
	{ "tables and variables", TRIAL_FIRE,
	  .script = "__thread long n; " AT_EXEC "{ for (long i = 0; i < __tid % 4; i++) n += i;"
		    " @[\"" TRIAL_MARK "\"] = sum(n); }",
	  .is_essential = true },
	/* With an exit, this tries the tracepoints, which most scripts need. */
	{ "system calls", TRIAL_FIRE,
	  .script = "@@syscall:$__CPID:sync:exit {} @@syscall:$__CPID:exit_group:entry " MARK },
	{ "tracepoints", TRIAL_FIRE, .script = AT_EXEC MARK },
	{ "tracepoints' fields", TRIAL_FIRE,
	  .script =
		  "@@tracepoint:sched:sched_process_exec when (in_target() && __args->old_pid) " MARK },
	{ "user probes and USDT", TRIAL_FIRE,
	  .script =
		  "@@uft:$__CPID:libc.so.6:puts:entry when (get_userstring(__arg1, 8) != \"\") " MARK,
	  .needs = "CONFIG_UPROBE_EVENTS", .source = EVENT_SOURCES "uprobe" },
	{ "watchpoints", TRIAL_FIRE, .script = "@@watch:target:libc.so.6:optind:write " MARK,
	  .needs = "CONFIG_HAVE_HW_BREAKPOINT", .source = EVENT_SOURCES "breakpoint" },
	{ "sampling", TRIAL_ATTACH, .script = "@@sample:$__CPID:clock:99 { n++; }",
	  .needs = "CONFIG_PERF_EVENTS", .source = EVENT_SOURCES "software" },
	{ "software counters", TRIAL_FIRE,
	  .script = "@@counter:$__CPID:page-faults:1 when (!n++) " MARK,
	  .needs = "CONFIG_PERF_EVENTS", .source = EVENT_SOURCES "software" },
	{ "PMU", TRIAL_ATTACH, .script = "@@counter:$__CPID:cycles { n++; }" },
	{ "stacks and symbols", TRIAL_FIRE,
	  .script = AT_EXEC "{ @[\"" TRIAL_MARK "\", call_stack()] = count(); }" },
	{ "iterators", TRIAL_FIRE, .script = "@@eachthread:*:begin when (!n++) " MARK },
	{ "scheduler", TRIAL_ATTACH, .script = "@@sched:::on-cpu { n++; }" },
	{ "disk I/O", TRIAL_ATTACH, .script = "@@io:disk:*:*:* { n++; }" },
	{ "TCP", TRIAL_ATTACH, .script = "@@net:tcp:* { n++; }" },
	{ "packet filters", TRIAL_ATTACH, .script = "@@net:bpf:lo:udp:\"port 9\" { n++; }" },
	{ "kernel locks", TRIAL_ATTACH, .script = "@@lockstat:::adaptive-block { n++; }" },
};

static const struct feature kernel_functions = { "kernel functions", TRIAL_FIRE,
						 .script = "@@kernel:vmlinux:" TRIED_FUNCTION
							   ":entry when (in_target()) " MARK };

static void report_untried(struct doctor *doctor, const char *name)
{
	doctor_row(doctor, name, VERDICT_UNKNOWN, "not tried; first cure what is marked NO");
}

static void examine(struct doctor *doctor, const struct feature *feature, bool can_try)
{
	const enum verdict failure = feature->is_essential ? VERDICT_FATAL : VERDICT_MISSING;

	if (feature->source && access(EVENT_SOURCES, F_OK) == 0 &&
	    access(feature->source, F_OK) != 0) {
		doctor_row(doctor, feature->name, failure, "use a kernel with %s", feature->needs);
		return;
	}
	if (!can_try) {
		report_untried(doctor, feature->name);
		return;
	}

	const struct trial_result result =
		trial_run(&doctor->arena, feature->kind, feature->script);

	doctor_row(doctor, feature->name,
		   !result.has_passed ? failure
		   : result.message   ? VERDICT_LIMITED
				      : VERDICT_OK,
		   "%s", result.message ? result.message : "");
}

static void examine_bpf(struct doctor *doctor)
{
	if (privilege_obstacle()) {
		report_untried(doctor, "BPF");
		report_untried(doctor, "BPF JIT");
		return;
	}

	const char *obstacle = kernel_obstacle();

	doctor_row(doctor, "BPF", obstacle ? VERDICT_FATAL : VERDICT_OK, "%s",
		   obstacle ? obstacle : "ring buffers, task storage and loops");
	if (obstacle)
		report_untried(doctor, "BPF JIT");
	else if (is_jit_off())
		doctor_row(doctor, "BPF JIT", VERDICT_FATAL,
			   "it is off; run: sysctl net.core.bpf_jit_enable=1");
	else
		doctor_row(doctor, "BPF JIT", VERDICT_OK, "on");
}

static const char *function_tracing_cure(const char *options)
{
	return tunable_read("/proc/sys/kernel/ftrace_enabled") == 0
		       ? "function tracing is off; run: sysctl kernel.ftrace_enabled=1"
		       : options;
}

static void examine_fentry(struct doctor *doctor, struct provider_context *context)
{
	const struct kernel_routine *routine = kernel_btf_function(context->btf, TRIED_FUNCTION);
	const int error = routine ? trampoline_attaches(context, routine->id) : -ENOENT;

	if (!error)
		doctor_row(doctor, "fentry", VERDICT_OK, "%s", "");
	else
		doctor_row(doctor, "fentry", VERDICT_MISSING, "%s; %s", strerror(-error),
			   function_tracing_cure("use a kernel that allows it, with "
						 "CONFIG_DYNAMIC_FTRACE_WITH_DIRECT_CALLS"));
}

static void examine_kprobes(struct doctor *doctor, struct provider_context *context)
{
	const enum kprobe_support support = kprobe_support(context);
	const int error = support == KPROBES_SINGLY ? kprobe_try(context, TRIED_FUNCTION, 0) : 0;

	if (support == KPROBES_NONE)
		doctor_row(doctor, "kprobes", VERDICT_MISSING, "%s",
			   function_tracing_cure("use a kernel with CONFIG_KPROBE_EVENTS"));
	else if (error)
		doctor_row(doctor, "kprobes", VERDICT_MISSING, "%s%s", strerror(-error),
			   is_administrator() ? "" : "; add CAP_SYS_ADMIN");
	else if (support == KPROBES_SINGLY)
		doctor_row(doctor, "kprobes", VERDICT_LIMITED,
			   "wide patterns are slow or refused; use a kernel with CONFIG_FPROBE");
	else
		doctor_row(doctor, "kprobes", VERDICT_OK, "many at once");
}

/* A script cannot choose between fentry and kprobes, so their provider is asked directly. */
static void examine_kernel_functions(struct doctor *doctor, bool can_try)
{
	struct diag diag = { .arena = &doctor->arena };
	struct registry registry = { 0 };
	const unsigned missing_before = doctor->counts[VERDICT_MISSING];

	if (can_try && registry_open(&registry, &doctor->arena, 0, &diag)) {
		registry.context.will_attach = true;
		examine_fentry(doctor, &registry.context);
		examine_kprobes(doctor, &registry.context);
	} else {
		report_untried(doctor, "fentry");
		report_untried(doctor, "kprobes");
	}
	registry_close(&registry);
	if (doctor->counts[VERDICT_MISSING] == missing_before + 2)
		doctor_row(doctor, kernel_functions.name, VERDICT_MISSING,
			   "they need fentry or kprobes");
	else
		examine(doctor, &kernel_functions, can_try);
}

void examine_features(struct doctor *doctor)
{
	examine_bpf(doctor);
	examine(doctor, &btf, true);
	for (size_t i = 0; i < COUNT_OF(features); i++)
		examine(doctor, &features[i], !doctor->counts[VERDICT_FATAL]);
	examine_kernel_functions(doctor, !doctor->counts[VERDICT_FATAL]);
}
