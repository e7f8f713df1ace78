/*
 * Sampling probes. Each event and period has one hook: a perf event on each CPU, with the CPU
 * number as selector. To sample one process, these are filtered by pid. Per-thread events would
 * race with thread creation, and never see a thread that lives for less than a period.
 */
#include "runtime/providers/perf/sampling.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <inttypes.h>
#include <linux/bpf_perf_event.h>
#include <unistd.h>

#include "runtime/arch/frame.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/kernel/sample_event.h"
#include "runtime/kernel/tunable.h"

extern const struct provider sampler_provider;

/* The perf events that one program is attached to. */
struct attachment {
	const struct program *program;
	struct sample_event *events; /* by CPU */
	int program_fd;
	uint64_t checked_at;
	uint64_t throttled_time; /* nanoseconds not yet reported as lost samples */
};

struct sampler {
	struct probe_hook hook;
	struct perf_event_attr event;
	uint64_t period; /* in nanoseconds; 0 if it fires by a count of other events */
	uint32_t cpu_count;
	VEC(struct attachment) attachments;
};

static bool wants_cpu(const struct program *program, uint32_t cpu)
{
	vec_each(site, &program->sites)
		if ((*site)->first_selector <= cpu && cpu <= (*site)->last_selector)
			return true;
	return false;
}

static struct perf_event_attr event_for(bool counts_cycles, uint64_t period)
{
	if (counts_cycles)
		return (struct perf_event_attr){ .type = PERF_TYPE_HARDWARE,
						 .config = PERF_COUNT_HW_CPU_CYCLES,
						 .freq = true,
						 .sample_freq = SECOND / period };
	return (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					 .config = PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = period };
}

bool cycles_can_be_sampled(void)
{
	return perf_event_exists(event_for(true, SECOND));
}

static struct attachment *attachment_of(const struct program *program)
{
	vec_each(attachment, &((struct sampler *)program->hook->detail)->attachments)
		if (attachment->program == program)
			return attachment;
	return NULL;
}

static int sample_cpu(const struct sampler *sampler, struct attachment *attachment, uint32_t cpu,
		      struct link_set *links)
{
	return link_set_add(links, sample_event_open(&attachment->events[cpu], sampler->event, cpu,
						     attachment->program_fd));
}

/*
 * How many firings were missed in a pause of `time`. For a counter this is unknown, so report one.
 */
static uint64_t samples_in(const struct sampler *sampler, uint64_t time)
{
	return sampler->period ? time / sampler->period : time > 0;
}

/*
 * Watches for throttling where it is likely. A timer is watched if its rate exceeds the kernel's
 * current limit; below that, only a CPU that has long been idle is throttled. A hardware counter is
 * always watched, since its rate is unknown. A software counter is never throttled.
 */
static void watch_throttling(const struct sampler *sampler, struct attachment *attachment)
{
	const long limit = tunable_read("/proc/sys/kernel/perf_event_max_sample_rate");

	if (sampler->period ? limit <= 0 || SECOND / sampler->period <= (uint64_t)limit
			    : sampler->event.type == PERF_TYPE_SOFTWARE ||
				      sampler->event.type == PERF_TYPE_BREAKPOINT)
		return;
	for (uint32_t cpu = 0; cpu < sampler->cpu_count; cpu++)
		sample_event_watch_throttling(&attachment->events[cpu]);
}

static int attach_sampler(struct provider_context *context, const struct program *program,
			  int program_fd, struct link_set *links)
{
	struct sampler *sampler = program->hook->detail;

	vec_push(context->arena, &sampler->attachments,
		 { .program = program,
		   .program_fd = program_fd,
		   .events = ARENA_ARRAY(context->arena, struct sample_event, sampler->cpu_count),
		   .checked_at = clock_now() });

	struct attachment *attachment = &vec_last(&sampler->attachments);

	for (uint32_t cpu = 0; cpu < sampler->cpu_count; cpu++) {
		const int error =
			wants_cpu(program, cpu) ? sample_cpu(sampler, attachment, cpu, links) : 0;

		/* An offline CPU runs nothing to sample. */
		if (error && error != -ENODEV)
			return error;
		/* If all hardware counters are in use, a pinned event opens but does not run. */
		if (sampler->event.pinned && attachment->events[cpu].is_open &&
		    !sample_event_is_running(&attachment->events[cpu])) {
			fail("CPU %" PRIu32 " has no free hardware counter", cpu);
			return -EBUSY;
		}
	}
	watch_throttling(sampler, attachment);
	return 0;
}

static void sample_new_cpus(const struct sampler *sampler, struct attachment *attachment,
			    struct link_set *links)
{
	const uint64_t now = clock_now();

	/* Checking an event interrupts its CPU, so this is done at most twice a second. */
	if (now - attachment->checked_at < SECOND / 2)
		return;
	for (uint32_t cpu = 0; cpu < sampler->cpu_count; cpu++) {
		if (!wants_cpu(attachment->program, cpu) ||
		    sample_event_is_running(&attachment->events[cpu]))
			continue;
		sample_event_close(&attachment->events[cpu]);
		if (sample_cpu(sampler, attachment, cpu, links) == 0)
			report_drops(CAUSE_SAMPLE_MISSED,
				     samples_in(sampler, now - attachment->checked_at) +
					     !!sampler->period,
				     "CPU %" PRIu32
				     " came online%s, and may have missed this many samples",
				     cpu, sampler->event.pinned ? " or lost its counter" : "");
	}
	attachment->checked_at = now;
}

static void poll_sampler(struct provider_context *context, const struct program *program,
			 struct link_set *links)
{
	const struct sampler *sampler = program->hook->detail;
	struct attachment *attachment = attachment_of(program);

	(void)context;
	if (!attachment)
		return;
	for (uint32_t cpu = 0; cpu < sampler->cpu_count; cpu++) {
		attachment->throttled_time += sample_event_throttled_time(&attachment->events[cpu]);
		if (!links)
			sample_event_close(&attachment->events[cpu]);
	}
	report_drops(
		CAUSE_SAMPLE_MISSED, samples_in(sampler, attachment->throttled_time),
		"%s was throttled, so the kernel may have skipped this many samples, of any process; "
		"raise kernel.perf_event_max_sample_rate, or sample less often",
		sampler->hook.name);
	attachment->throttled_time %= sampler->period ? sampler->period : 1;
	if (!links)
		return;
	sample_new_cpus(sampler, attachment, links);
	watch_throttling(sampler, attachment);
}

static uint64_t period_of(const struct perf_event_attr *event)
{
	const bool is_clock =
		event->type == PERF_TYPE_SOFTWARE && (event->config == PERF_COUNT_SW_CPU_CLOCK ||
						      event->config == PERF_COUNT_SW_TASK_CLOCK);

	return event->freq ? SECOND / event->sample_freq : is_clock ? event->sample_period : 0;
}

static const struct sampler *sampler_for(struct provider_context *context,
					 const struct perf_event_attr *event, const char *name)
{
	static const struct location cookie = { .kind = LOCATION_COOKIE, .size = 4 };
	const char *key = arena_printf(context->arena, "sampling:%u:%llx:%llu:%d%d%d:%llx:%llu:%u",
				       event->type, event->config, event->sample_period,
				       event->freq, event->exclude_user, event->exclude_kernel,
				       event->bp_addr, event->bp_len, event->bp_type);
	struct sampler *sampler = provider_state(context, key, sizeof(*sampler));

	if (!sampler->cpu_count)
		*sampler = (struct sampler){
			.hook = { .kind = HOOK_KERNEL,
				  .name = name,
				  .never_bursts = period_of(event) != 0,
				  .number = &cookie,
				  .provider = &sampler_provider,
				  .detail = sampler },
			.event = *event,
			.period = period_of(event),
			.cpu_count = (uint32_t)libbpf_num_possible_cpus(),
		};
	return sampler;
}

struct probe_site sampling_site(struct provider_context *context, struct perf_event_attr event,
				const char *name)
{
	static const struct location privilege = { .kind = LOCATION_CONTEXT,
						   .size = 1,
						   .offset = FRAME_PRIVILEGE };
	static const struct location program_counter = { .kind = LOCATION_CONTEXT,
							 .size = 8,
							 .offset = FRAME_PROGRAM_COUNTER };
	static const struct location address = { .kind = LOCATION_CONTEXT,
						 .size = 8,
						 .offset = offsetof(struct bpf_perf_event_data,
								    addr) };
	static const struct probe_value arguments[] = {
		{ .location = &program_counter, .type = &type_ulong, .name = "pc" },
		{ .location = &address, .type = &type_ulong, .name = "address" },
	};
	const struct sampler *sampler = sampler_for(context, &event, name);

	return (struct probe_site){ .hook = &sampler->hook,
				    .last_selector = sampler->cpu_count - 1,
				    .arguments = arguments,
				    .privilege = &privilege };
}

static bool has_online_cpu(struct arena *arena, const struct cpu_range *range)
{
	/* sysfs has a CPU's topology folder only while the CPU is online. */
	for (uint64_t cpu = range->first; cpu <= range->last; cpu++)
		if (access(arena_printf(arena, "/sys/devices/system/cpu/cpu%" PRIu64 "/topology",
					cpu),
			   F_OK) == 0)
			return true;
	return false;
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	const bool counts_cycles = query->source != SAMPLE_CLOCK && cycles_can_be_sampled();

	if (query->source == SAMPLE_CYCLES && !counts_cycles && context->will_attach) {
		diag_error(
			diag, query->event.at,
			"this machine has no counter of cycles; use 'clock', or 'best' for either" SEE_DOCTOR);
		return;
	}

	struct probe_site site =
		sampling_site(context, event_for(counts_cycles, query->period),
			      arena_printf(context->arena, "sampling every %.9g ms",
					   (double)query->period / MILLISECOND));
	const uint64_t last_cpu = site.last_selector;

	site.pid = query->process.pid;
	site.argument_count = query->wants_program_counter;
	if (!query->cpus.count)
		provider_add(context, sites, &site);
	vec_each(range, &query->cpus) {
		if (range->last > last_cpu) {
			diag_error(diag, query->list_at,
				   "there is no CPU %" PRIu64 "; this machine's last is %" PRIu64,
				   range->last, last_cpu);
			return;
		}
		if (context->will_attach && !has_online_cpu(context->arena, range))
			diag_warning(diag, query->list_at,
				     "CPU %" PRIu64
				     " is offline, and fires nothing until it comes online",
				     range->first);
		site.first_selector = range->first;
		site.last_selector = range->last;
		provider_add(context, sites, &site);
	}
}

const struct provider sampler_provider = {
	.info.name = "sampler",
	.find = find,
	.program_type = BPF_PROG_TYPE_PERF_EVENT,
	.attach = attach_sampler,
	.poll = poll_sampler,
};
