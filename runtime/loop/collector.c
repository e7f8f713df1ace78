#include "runtime/loop/collector.h"

#include <bpf/bpf.h>
#include <sched.h>

#include "runtime/base/message.h"
#include "runtime/load/store_manager.h"
#include "runtime/loop/cursors.h"
#include "runtime/loop/export.h"

static bool open_ring(struct collector *collector, struct ring_reader *ring, enum map_role role)
{
	const struct kernel_map *map = image_map(collector->image, role);

	return !map || ring_open(ring, map->fd, map->max_entries, printer_handle_record,
				 &collector->printer);
}

static bool open_events(struct collector *collector, struct arena *arena)
{
	const struct image *image = collector->image;
	const struct kernel_map *ring = image_map(image, MAP_EVENTS);
	const struct kernel_map *cpu_buffers = image_map(image, MAP_CPU_BUFFERS);

	if (!ring)
		return true;
	collector->ring_bytes = ring->max_entries;
	if (!cpu_buffers)
		return open_ring(collector, &collector->events, MAP_EVENTS);
	return merge_open(&collector->merge, arena, ring, cpu_buffers, image->object->cpu_buffers,
			  printer_handle_record, &collector->printer);
}

static bool drain_events(struct collector *collector)
{
	const bool merges = collector->merge.count > 0;
	const bool is_drained =
		merges ? merge_drain(&collector->merge) : ring_drain(&collector->events);
	const uint64_t bytes = merges ? collector->merge.drained : collector->events.drained;
	/*
	 * Decide whether more records may be waiting. A merge leaves those that were written while
	 * it ran. A single ring leaves some only after a whole ring's worth.
	 */
	const uint64_t many =
		merges ? collector->image->object->cpu_buffers.bytes / CPU_WAKE_FRACTION
		       : collector->ring_bytes;

	collector->is_busy = bytes > 0;
	collector->is_behind = bytes > 0 && bytes >= many;
	return is_drained;
}

bool collector_open(struct collector *collector, struct arena *arena, const struct image *image,
		    const struct barrier *barrier, struct output *output)
{
	collector->image = image;
	generations_init(&collector->generations, arena, image, barrier);
	printer_init(&collector->printer, arena, output, &collector->generations);
	return open_events(collector, arena) &&
	       open_ring(collector, &collector->replies, MAP_REPLIES);
}

bool collector_catch_up(struct collector *collector)
{
	struct generations *generations = &collector->generations;

	if (!generations_have_garbage(generations))
		return drain_events(collector);
	return generations_mark(generations) && drain_events(collector) &&
	       export_marked(collector->printer.output, generations) &&
	       generations_purge(generations);
}

/* If the program has yielded to get the next key of a loop over an array, supplies that key. */
static bool serve_cursor(struct collector *collector, struct cursors *cursors)
{
	struct control *control = collector->image->control;
	const uint64_t offset = control->key_cursor;

	if (!offset)
		return true;
	control->key_cursor = 0;
	if (control->wants_growth)
		store_manager_catch_up(collector->image->store_manager);
	return cursors_advance(cursors, &collector->generations,
			       (struct key_cursor *)((char *)control + offset));
}

static bool run_to_end(struct collector *collector, size_t index, struct cursors *cursors)
{
	const struct probe_hook *hook = collector->image->object->programs.items[index].hook;
	struct control *control = collector->image->control;
	uint64_t resume_at = 0;

	do {
		struct bpf_test_run_opts run = {
			.sz = sizeof(run),
			.ctx_in = &resume_at,
			.ctx_size_in = sizeof(resume_at),
		};
		const int error =
			bpf_prog_test_run_opts(collector->image->program_fds.items[index], &run);

		if (error)
			return fail("cannot run %s: %s", hook->name, strerror(-error));
		resume_at = run.retval;
		if (control->is_paused) {
			control->is_paused = 0;
			store_manager_catch_up(collector->image->store_manager);
			continue;
		}
		if (!ring_drain(&collector->replies) || !serve_cursor(collector, cursors))
			return false;
		/*
		 * Print the other probes' records too, except in a timer's clause, where they would
		 * land in the middle of its output.
		 */
		if (hook->kind != HOOK_TIMER && !collector_catch_up(collector))
			return false;
	} while (resume_at != 0);
	return true;
}

static bool run_program(struct collector *collector, size_t index)
{
	struct cursors cursors = { 0 };
	const bool has_ended = run_to_end(collector, index, &cursors);

	cursors_close(&cursors);
	return has_ended;
}

static bool run_programs(struct collector *collector, enum hook_kind kind,
			 const struct probe_hook *hook)
{
	const struct object *object = collector->image->object;

	collector->printer.deferred.is_in_firing = true;
	for (size_t i = 0; i < object->programs.count; i++) {
		const struct probe_hook *own = object->programs.items[i].hook;

		if (own->kind == kind && (!hook || own == hook) && !run_program(collector, i))
			return false;
	}
	return printer_end_firing(&collector->printer);
}

/* Moves this thread to `cpu`. Returns false if it cannot, as when that CPU is not allowed. */
static bool move_to_cpu(uint64_t cpu, cpu_set_t *before)
{
	cpu_set_t only;

	if (cpu >= CPU_SETSIZE || sched_getaffinity(0, sizeof(*before), before) != 0)
		return false;
	CPU_ZERO(&only);
	CPU_SET(cpu, &only);
	return sched_setaffinity(0, sizeof(only), &only) == 0;
}

bool collector_fire(struct collector *collector, enum hook_kind kind, const struct probe_hook *hook)
{
	cpu_set_t before;

	if (!collector_catch_up(collector))
		return false;

	/* With -x cpu, BEGIN, END and timers must run on that CPU too. Move back afterwards. */
	const bool has_moved = move_to_cpu(collector->printer.output->settings->only_cpu, &before);
	const bool has_run = run_programs(collector, kind, hook);

	if (has_moved)
		sched_setaffinity(0, sizeof(before), &before);
	return has_run;
}

void collector_close(struct collector *collector)
{
	ring_close(&collector->events);
	merge_close(&collector->merge);
	ring_close(&collector->replies);
	printer_close(&collector->printer);
}
