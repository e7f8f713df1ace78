#include "runtime/providers/syscall/attach.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "runtime/kernel/obstacles.h"
#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/preemption.h"
#include "runtime/kernel/tracefs.h"

/*
 * Offsets in a program's context. A raw tracepoint's has pt_regs, then the call's number or result.
 * A perf event's has a header, the number, and at the exit the result.
 */
enum { CONTEXT_REGISTERS = 0, CONTEXT_RESULT = 8, EVENT_RESULT = 16 };

/* The numbers of the two trace events. Both are 0 if the raw tracepoints are used. */
struct events {
	bool is_decided;
	uint64_t entry, exit;
};

static int try_sleeping_at(struct provider_context *context, const char *tracepoint)
{
	struct bpf_prog_load_opts options = {
		.sz = sizeof(options),
		.expected_attach_type = BPF_TRACE_RAW_TP,
		.attach_btf_id = kernel_btf_tracepoint(context->btf, tracepoint),
		.prog_flags = BPF_F_SLEEPABLE,
	};

	return try_empty_program(BPF_PROG_TYPE_TRACING, &options);
}

/*
 * Linux 6.1 loads a sleepable program for any tracepoint, and then runs it where it must not sleep.
 * A kernel that really supports this refuses such a program on sched_switch.
 */
static bool kernel_allows_sleep(struct provider_context *context)
{
	return try_sleeping_at(context, "sys_enter") == 0 &&
	       try_sleeping_at(context, "sched_switch") == -EINVAL;
}

/* Only the entry needs to sleep: by the exit, the kernel has faulted the arguments in itself. */
bool syscall_allows_sleep(struct provider_context *context, const struct probe_hook *hook)
{
	return hook->precedes_page_faults && context->will_attach && kernel_allows_sleep(context);
}

/* Tries a dummy event, since a tracepoint's would be slow to close. */
static bool may_open_events(void)
{
	const struct perf_event_attr dummy = { .type = PERF_TYPE_SOFTWARE,
					       .config = PERF_COUNT_SW_DUMMY };
	const int fd = perf_event_create(dummy, (uint32_t)sched_getcpu());

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

/* Returns 0 if tracefs cannot be read. */
static uint64_t event_number(const char *path)
{
	FILE *file = tracefs_open(path);
	char text[32];

	if (!file)
		return 0;

	const uint64_t number = fgets(text, sizeof(text), file) ? strtoull(text, NULL, 10) : 0;

	fclose(file);
	return number;
}

static const struct events *events_of(struct provider_context *context)
{
	struct events *events = provider_state(context, "syscall events", sizeof(*events));

	if (events->is_decided)
		return events;
	events->is_decided = true;
	if (context->will_attach && kernel_may_preempt() && kernel_allows_sleep(context) &&
	    may_open_events()) {
		events->entry = event_number("events/raw_syscalls/sys_enter/id");
		events->exit = event_number("events/raw_syscalls/sys_exit/id");
	}
	return events;
}

bool syscalls_use_events(struct provider_context *context)
{
	const struct events *events = events_of(context);

	return events->entry && events->exit;
}

const struct location *syscall_registers(struct provider_context *context)
{
	static const struct location saved = { .kind = LOCATION_REGISTERS, .size = 8 };

	return syscalls_use_events(context)
		       ? &saved
		       : location_in_context(context->arena, CONTEXT_REGISTERS, 8);
}

const struct location *syscall_result(struct provider_context *context, uint8_t size)
{
	return location_in_context(
		context->arena, syscalls_use_events(context) ? EVENT_RESULT : CONTEXT_RESULT, size);
}

/* A sleepable program, which only faults pages in, always goes on the raw tracepoint. */
static bool is_on_event(struct provider_context *context, const struct probe_hook *hook)
{
	return !hook->may_sleep && syscalls_use_events(context);
}

int syscall_load_spec(struct provider_context *context, const struct probe_hook *hook,
		      struct load_spec *spec)
{
	if (is_on_event(context, hook)) {
		spec->type = BPF_PROG_TYPE_TRACEPOINT;
		return 0;
	}
	spec->type = BPF_PROG_TYPE_TRACING;
	spec->expected_attach_type = BPF_TRACE_RAW_TP;
	spec->attach_btf_id = kernel_btf_tracepoint(context->btf, hook->name);
	return spec->attach_btf_id ? 0 : -ENOENT;
}

int syscall_attach(struct provider_context *context, const struct program *program, int program_fd,
		   struct link_set *links)
{
	if (!is_on_event(context, program->hook))
		return provider_attach_by_btf(context, program, program_fd, links);

	const struct events *events = events_of(context);
	const struct perf_event_attr event = {
		.type = PERF_TYPE_TRACEPOINT,
		.config = strcmp(program->hook->name, "sys_enter") == 0 ? events->entry
									: events->exit,
	};

	/* The program runs on every CPU, whichever one the perf event is opened on. */
	return link_set_add(links,
			    perf_link_create(event, (uint32_t)sched_getcpu(), program_fd, 0));
}
