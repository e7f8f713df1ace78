/* Probes on tracefs events. Their named fields cost more than a tracepoint's raw arguments. */
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#include "runtime/base/message.h"
#include "runtime/kernel/perf_link.h"
#include "runtime/kernel/tracefs.h"
#include "runtime/providers/kernel/event_format.h"
#include "runtime/providers/kernel/syscall_events.h"
#include "runtime/providers/kernel/tracepoint.h"

extern const struct provider trace_event_provider;

enum { FEW_EVENTS = 8 };

struct event {
	struct probe_hook hook;
	struct event_format format;
	struct probe_site site;
	const char *tracepoint; /* NULL if the event is not a tracepoint, as for a kprobe event */
};

/* How many of the matched events have a hook of their own. */
static size_t *event_count(struct provider_context *context)
{
	return provider_state(context, "sdt count", sizeof(size_t));
}

/*
 * An event is attached as a perf event or as a raw tracepoint. Only a perf event has the fields,
 * and it skips the firings that our own programs cause, as by allocating. But it is hundreds of
 * times slower to close, so raw tracepoints are preferred when there are many events.
 */
static bool needs_perf_event(struct provider_context *context, const struct event *event,
			     bool has_inputs)
{
	return !event->tracepoint || (has_inputs && event->format.words.count) ||
	       *event_count(context) <= FEW_EVENTS;
}

static int event_load_spec(struct provider_context *context, const struct probe_hook *hook,
			   struct load_spec *spec)
{
	spec->type = needs_perf_event(context, hook->detail, spec->has_inputs)
			     ? BPF_PROG_TYPE_TRACEPOINT
			     : BPF_PROG_TYPE_RAW_TRACEPOINT;
	return 0;
}

static int attach_event(struct provider_context *context, const struct program *program,
			int program_fd, struct link_set *links)
{
	const struct event *event = program->hook->detail;
	const struct perf_event_attr attributes = { .type = PERF_TYPE_TRACEPOINT,
						    .config = event->format.number };

	if (!needs_perf_event(context, event, program->has_inputs))
		return link_set_add(links, bpf_raw_tracepoint_open(event->tracepoint, program_fd));

	/* The program runs on every CPU, whichever one the perf event is opened on. */
	const uint32_t cpu = (uint32_t)sched_getcpu();

	if (*event_count(context) <= FEW_EVENTS)
		return link_set_add(links, perf_link_create(attributes, cpu, program_fd, 0));

	struct lingering *lingering = &context->lingering;
	const int fd = perf_event_create(attributes, cpu);

	if (fd < 0)
		return fd;
	lingering->links.arena = context->arena;
	vec_push(context->arena, &lingering->events, fd);
	return link_set_add(&lingering->links,
			    bpf_link_create(program_fd, fd, BPF_PERF_EVENT, NULL));
}

static struct event_format read_format(struct provider_context *context, FILE *events,
				       const struct event_name *name)
{
	const char *path = arena_printf(context->arena, "%s/%s/format", name->group, name->name);
	const int fd = openat(fileno(events), path, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");
	struct event_format format = { 0 };

	if (file) {
		format = event_format_read(context, file);
		fclose(file);
	}
	return format;
}

static const struct event *event_for(struct provider_context *context, FILE *events,
				     const struct event_name *name, const struct probe_query *query)
{
	const bool includes_tracer = query->includes_tracer;
	const bool is_needless = raw_syscall_event_is_needless(name, query->read_names);
	const char *key = arena_printf(context->arena, "sdt:%s::%s", name->group, name->name);
	struct event *event = provider_state(
		context,
		arena_printf(context->arena, "%s %d %d", key, includes_tracer, is_needless),
		sizeof(*event));
	const bool is_repeated = dict_get(&event_catalogue(context)->repeated, name->name) != NULL;

	if (!event->hook.name) {
		event->hook = (struct probe_hook){
			.kind = HOOK_KERNEL,
			.name = key,
			.must_pass_event_on = true,
			.never_bursts = !is_repeated && tracepoint_never_bursts(name->name),
			.ignores_tracer = !includes_tracer && strstr(name->group, "syscalls"),
			.provider = &trace_event_provider,
			.detail = event
		};
		event->format = read_format(context, events, name);
		event->site = (struct probe_site){
			.hook = &event->hook,
			.module = name->group,
			.name = name->name,
			.arguments = event->format.words.items,
			.argument_count = (uint32_t)event->format.words.count,
			.named_values = event->format.fields.items,
			.named_count = (uint32_t)event->format.fields.count,
		};
		if (strcmp(name->group, "syscalls") == 0)
			syscall_event_reroute(context, name->name, &event->site);
		else if (is_needless)
			raw_syscall_event_reroute(context, &event->site);
		else if (!is_repeated &&
			 tracepoint_site(context, name->name, &(struct probe_site){ 0 }))
			event->tracepoint = name->name;
		*event_count(context) += event->site.hook == &event->hook;
	}
	return event;
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	const struct event_catalogue *catalogue = event_catalogue(context);
	FILE *events = catalogue->error ? NULL : tracefs_open("events");

	if (!events) {
		diag_error(
			diag, query->at,
			"events and their fields need tracefs, %s; %s has raw arguments without it" SEE_DOCTOR,
			(catalogue->error ? catalogue->error : errno) == EACCES
				? "and reading it takes CAP_DAC_READ_SEARCH"
				: "which is not mounted, and mounting it takes CAP_SYS_ADMIN",
			context->environment->wording->any_tracepoint);
		return;
	}
	vec_each(name, &catalogue->events) {
		if (fnmatch(query->module.text, name->group, 0) != 0 ||
		    fnmatch(query->event.text, name->name, 0) != 0)
			continue;

		const struct event *event = event_for(context, events, name, query);

		if (event->format.number)
			provider_add(context, sites, &event->site)->index =
				(uint32_t)(name - catalogue->events.items) + 1;
	}
	fclose(events);
}

const struct provider trace_event_provider = {
	.info.name = "trace_event",
	.find = find,
	.load_spec = event_load_spec,
	.attach = attach_event,
};
