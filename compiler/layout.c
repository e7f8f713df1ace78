#include "compiler/layout.h"

#include <string.h>

#include "compiler/mailbox.h"
#include "lang/abi/stack.h"
#include "lang/base/bits.h"

enum {
	PACKED_ABOVE = 32,
	GOROUTINES_MAX = 1 << 18,
	/* Room for programs that are compiled later, which add little but counters. */
	SPARE_GLOBAL_BYTES = 64 << 10,
	SPARE_COUNTERS = 1024,
	/*
	 * With no more CPUs than this, two seldom write at the same instant. Programs then do
	 * without per-CPU buffers and counters, and are smaller.
	 */
	FEW_CPUS = 4,
	COUNTER_COPIES_MAX = 256,
};

uint32_t value_size(const struct type *type)
{
	return (uint32_t)round_up(type_size(type), 8);
}

bool value_is_packed(const struct type *type)
{
	return type->kind == TYPE_STRING && value_size(type) > PACKED_ABOVE;
}

uint32_t accumulator_size(const struct table *table)
{
	if (table->aggregation == AGGREGATION_DEVIATION)
		return sizeof(struct accumulator);
	if (table->has_sums || table->aggregation == AGGREGATION_SERIES)
		return offsetof(struct accumulator, squares_high);
	if (accumulator_has_count(table->aggregation))
		return offsetof(struct accumulator, squares_low);
	return offsetof(struct accumulator, count);
}

bool holds_role(const struct type *type, enum type_role role)
{
	if (type->kind == TYPE_ARRAY)
		return holds_role(type->target, role);
	if (type_is_record(type) && !type->role)
		vec_each(member, &type->record->members)
			if (holds_role(member->type, role))
				return true;
	return type->role == role;
}

bool is_guarded(const struct variable *variable)
{
	const struct type *type = variable->type;

	/* Members that are assigned one at a time need no lock, nor do a list's atomic updates. */
	if (variable->class == VARIABLE_TABLE && !variable->traits.has_assignable_members)
		return (!type_is_scalar(type) && type->role != ROLE_LIST) ||
		       variable->aggregation == AGGREGATION_SERIES;
	return type->kind == TYPE_STRING &&
	       (variable->class == VARIABLE_TABLE || variable->class == VARIABLE_GLOBAL);
}

struct operand global_address(size_t offset)
{
	return (struct operand){ OPERAND_MAP_VALUE, 0, (int64_t)offset };
}

struct operand map_operand(uint32_t map)
{
	return (struct operand){ OPERAND_MAP, map, 0 };
}

uint32_t layout_add_map(struct layout *layout, struct map_spec map)
{
	vec_push(layout->arena, &layout->object->maps, map);
	return (uint32_t)layout->object->maps.count - 1;
}

static uint32_t add_array(struct layout *layout, enum map_role role, const char *name,
			  uint32_t entries, uint32_t flags)
{
	return layout_add_map(layout, (struct map_spec){ role, name, BPF_MAP_TYPE_ARRAY,
							 sizeof(uint32_t), 0, entries, flags });
}

static struct map_spec *map_at(const struct layout *layout, uint32_t map)
{
	return &layout->object->maps.items[map];
}

static bool is_for_many_cpus(const struct layout *layout)
{
	return layout->object->counter_copies > 1;
}

uint32_t layout_reserve(struct layout *layout, uint32_t map, uint64_t size)
{
	const uint32_t offset = map_at(layout, map)->value_size;
	/*
	 * Give each global its own cache line, so that writes to it do not slow down the readers of
	 * its neighbour.
	 */
	const uint64_t unit = map == 0 && is_for_many_cpus(layout) ? CACHE_LINE_BYTES : 8;

	/* Saturate instead of wrapping, so that an excessive size is detected and refused. */
	map_at(layout, map)->value_size =
		(uint32_t)min_u64(offset + round_up(size, unit), INT32_MAX);
	return offset;
}

/* Returns the offset of the first copy. A cache line holds one CPU's copies of several counters. */
static uint32_t reserve_counters(struct layout *layout, uint32_t size)
{
	if (!is_for_many_cpus(layout))
		return layout_reserve(layout, 0, size);
	if (layout->counters_room < size) {
		layout->counters_offset = layout_reserve(
			layout, 0, (uint64_t)layout->object->counter_copies * CACHE_LINE_BYTES);
		layout->counters_room = CACHE_LINE_BYTES;
	}
	layout->counters_room -= size;
	layout->counters_offset += size;
	return layout->counters_offset - size;
}

uint32_t layout_probe_name(struct layout *layout, const struct probe_site *site)
{
	const uint32_t *known = dict_get(&layout->probe_names, site->description);
	const uint32_t index = (uint32_t)layout->object->probe_names.count;

	if (known)
		return *known;
	vec_push(layout->arena, &layout->object->probe_names, site->description);
	dict_put(layout->arena, &layout->probe_names, site->description,
		 arena_copy(layout->arena, &index, sizeof(index)));
	return index;
}

static bool has_tables(const struct node *node, const void *unused)
{
	(void)unused;
	return node->tables.count > 0;
}

bool acts_on_tables(const struct node *node)
{
	return node_any(node, has_tables, NULL);
}

static bool has_urgent_records(const struct script *script)
{
	vec_each(clause, &script->clauses) {
		vec_each(own, &clause->sites) {
			if (own->site->hook->kind != HOOK_KERNEL)
				continue;
			if (acts_on_tables(clause->body))
				return true;
			break;
		}
	}
	return false;
}

static void add_clause_stats(struct layout *layout)
{
	vec_each(clause, &layout->script->clauses) {
		const char *key = arena_printf(layout->arena, "%u", clause->ordinal);
		struct clause_stats *stats = dict_get(&layout->clause_stats, key);

		if (!clause->sites.count || clause->sites.items[0].site->hook->may_sleep ||
		    clause->is_added)
			continue;
		if (!stats) {
			stats = ARENA_NEW(
				layout->arena, struct clause_stats, .at = clause->at,
				.offset = reserve_counters(layout, sizeof(struct clause_counters)));
			dict_put(layout->arena, &layout->clause_stats, key, stats);
			vec_push(layout->arena, &layout->object->clause_stats, stats);
		}
		vec_each(own, &clause->sites)
			vec_push(layout->arena, &stats->sites, own->site);
	}
}

const struct clause_stats *layout_clause_stats(struct layout *layout, const struct clause *clause)
{
	return layout->clause_stats.entries.count
		       ? dict_get(&layout->clause_stats,
				  arena_printf(layout->arena, "%u", clause->ordinal))
		       : NULL;
}

uint32_t wanted_cpu_buffers(const struct tracer_facts *tracer, const struct settings *settings)
{
	if (settings->cpu_buffers != USUAL_CPU_BUFFERS)
		return (uint32_t)settings->cpu_buffers;
	return tracer->online_cpus > FEW_CPUS
		       ? (uint32_t)min_u64(tracer->online_cpus, CPU_BUFFERS_MAX)
		       : 0;
}

/* Chooses how many CPU buffers there are, and how many copies of each counter. */
static void plan_for_cpus(struct object *object, const struct tracer_facts *tracer,
			  const struct settings *settings)
{
	const uint32_t count = wanted_cpu_buffers(tracer, settings);
	const bool is_sized = settings->buffer_bytes && settings->buffer_policy == POLICY_SWITCH;
	uint32_t bytes = CPU_BUFFER_BYTES_MAX;

	while (object->counter_copies < min_u64(count, COUNTER_COPIES_MAX))
		object->counter_copies *= 2;
	while (is_sized && bytes / 2 >= max_u64(settings->buffer_bytes, CPU_BUFFER_BYTES_MIN))
		bytes /= 2;
	/*
	 * If the CPUs share one clock device, reading it for time stamps would cost more than the
	 * shared ring's lock.
	 */
	if (settings->cpu_buffers != USUAL_CPU_BUFFERS || tracer->has_cpu_clock)
		object->cpu_buffers = (struct cpu_buffer_shape){ count, bytes };
}

void layout_open(struct layout *layout, struct arena *arena, struct object *object,
		 const struct script *script, const struct settings *settings,
		 bool has_plain_stores)
{
	*layout = (struct layout){
		.has_plain_stores = has_plain_stores,
		.arena = arena,
		.object = object,
		.script = script,
		.has_urgent_records = has_urgent_records(script),
		.homes = ARENA_ARRAY(arena, struct variable_home, script->variable_count),
		.autos = ARENA_ARRAY(arena, struct operand, script->variable_count),
	};
	object->counter_copies = 1;
	if (!has_plain_stores)
		plan_for_cpus(object, &script->tracer, settings);
	add_array(layout, MAP_GLOBALS, "globals", 1, BPF_F_MMAPABLE);
	layout_reserve(layout, 0, sizeof(struct control));
	layout_add_tables(layout, settings);
	if (settings->keeps_clause_stats)
		add_clause_stats(layout);
}

static uint32_t add_task_storage(struct layout *layout, const char *name)
{
	return layout_add_map(layout,
			      (struct map_spec){ MAP_THREAD, name, BPF_MAP_TYPE_TASK_STORAGE,
						 sizeof(int), 0, 0, BPF_F_NO_PREALLOC });
}

static uint32_t thread_page_for(struct layout *layout, uint32_t size)
{
	if (!layout->thread_page ||
	    map_at(layout, layout->thread_page)->value_size + size > THREAD_STORAGE_BYTES_MAX)
		layout->thread_page = add_task_storage(layout, "thread");
	return layout->thread_page;
}

uint32_t layout_goroutine_page(struct layout *layout, uint32_t thread_page)
{
	const char *key = arena_printf(layout->arena, "%u", thread_page);
	uint32_t *map = dict_get(&layout->goroutine_pages, key);

	if (!map) {
		const struct map_spec spec = { .role = MAP_GOROUTINE,
					       .name = "goroutine",
					       .type = BPF_MAP_TYPE_HASH,
					       .key_size = GOROUTINE_KEY_BYTES,
					       .max_entries = GOROUTINES_MAX,
					       .flags = BPF_F_NO_PREALLOC };

		map = ARENA_NEW(layout->arena, uint32_t, layout_add_map(layout, spec));
		dict_put(layout->arena, &layout->goroutine_pages, key, map);
	}
	/* A goroutine's variables mirror a thread's, whose map grows as variables are added. */
	if (*map >= layout->fixed_maps)
		map_at(layout, *map)->value_size = map_at(layout, thread_page)->value_size;
	return *map;
}

const struct variable_home *layout_home(struct layout *layout, const struct variable *variable)
{
	struct variable_home *home = &layout->homes[variable->id];
	const uint32_t size = value_size(variable->type);
	const uint32_t sequence = is_guarded(variable) ? SEQUENCE_BYTES : 0;

	if (home->is_placed)
		return home;
	home->is_placed = true;
	if (variable->class == VARIABLE_THREAD)
		home->map = thread_page_for(layout, size);
	/*
	 * A clause's buffer gets twice its size. A read into it may have a variable offset and
	 * length, and the verifier checks the sum of their maximums against the end of the map.
	 */
	home->offset = sequence +
		       layout_reserve(layout, home->map,
				      sequence + (variable->lasts_one_clause ? 2 * size : size));
	if (variable->class == VARIABLE_THREAD && holds_role(variable->type, ROLE_STACK))
		layout->object->hides_stacks = true;
	if (variable->type->role == ROLE_STACK_STATE)
		layout->object->stack_state_offset = home->offset;
	if (variable->tracks_assignment)
		home->assigned_offset = layout_reserve(layout, home->map, 1);
	return home;
}

const struct table *layout_table(struct layout *layout, const struct variable *variable)
{
	return &layout->object->tables.items[layout->homes[variable->id].offset];
}

struct operand layout_constant(struct layout *layout, const void *bytes, size_t size)
{
	if (!layout->constants)
		layout->constants =
			add_array(layout, MAP_CONSTANTS, "constants", 1, BPF_F_RDONLY_PROG);
	for (size_t i = 0; i < round_up(size, 8); i++)
		vec_push(layout->arena, &layout->object->constants,
			 i < size ? ((const uint8_t *)bytes)[i] : 0);
	return (struct operand){ OPERAND_MAP_VALUE, layout->constants,
				 layout_reserve(layout, layout->constants, size) };
}

struct operand layout_text(struct layout *layout, const char *text)
{
	const struct operand *known = dict_get(&layout->texts, text);

	if (known)
		return *known;

	const struct operand address = layout_constant(layout, text, strlen(text) + 1);

	dict_put(layout->arena, &layout->texts, text,
		 arena_copy(layout->arena, &address, sizeof(address)));
	return address;
}

struct operand layout_shared(struct layout *layout, const void *bytes, size_t size)
{
	const char *identity = arena_printf(layout->arena, "%p %zu", bytes, size);
	const struct operand *known = dict_get(&layout->shared, identity);

	if (known)
		return *known;

	const struct operand address = layout_constant(layout, bytes, size);

	dict_put(layout->arena, &layout->shared, identity,
		 arena_copy(layout->arena, &address, sizeof(address)));
	return address;
}

struct operand layout_zeros(struct layout *layout, uint32_t size)
{
	if (size > layout->zeros_size) {
		layout->zeros_offset = layout_reserve(layout, 0, size);
		layout->zeros_size = size;
	}
	return global_address(layout->zeros_offset);
}

bool layout_is_constant(const struct layout *layout, struct operand address)
{
	/* `constants` is a map index, or 0 if there is no such map; but map 0 is the globals. */
	return layout->constants && address.kind == OPERAND_MAP_VALUE &&
	       address.id == layout->constants;
}

struct constant_map layout_constant_map(const struct layout *layout)
{
	return (struct constant_map){ layout->constants, layout->object->constants.items,
				      layout->object->constants.count };
}

struct operand layout_fault(struct layout *layout)
{
	if (!layout->fault_offset)
		layout->fault_offset = layout_reserve(layout, 0, FAULT_FIELDS * sizeof(uint64_t));
	return global_address(layout->fault_offset);
}

struct operand layout_incident(struct layout *layout, struct incident incident)
{
	/* Incidents with the same kind, place and variable share a counter. */
	const char *key =
		arena_printf(layout->arena, "%d %d %p %p %u %s", incident.kind, incident.fault,
			     (const void *)incident.stats, (const void *)incident.at.source,
			     incident.at.offset, incident.variable ? incident.variable : "");
	const size_t *index = dict_get(&layout->counters, key);

	if (index) {
		struct incident *known = &layout->object->incidents.items[*index];

		known->is_at_call_entry |= incident.is_at_call_entry;
		return global_address(known->offset);
	}
	incident.offset = reserve_counters(layout, sizeof(struct incident_counter));
	dict_put(layout->arena, &layout->counters, key,
		 ARENA_NEW(layout->arena, size_t, layout->object->incidents.count));
	vec_push(layout->arena, &layout->object->incidents, incident);
	return global_address(incident.offset);
}

static uint32_t add_ring(struct layout *layout, enum map_role role, const char *name)
{
	return layout_add_map(layout,
			      (struct map_spec){ role, name, BPF_MAP_TYPE_RINGBUF, 0, 0,
						 layout->script->tracer.machine.page_bytes, 0 });
}

uint32_t layout_wakeup_ring(struct layout *layout)
{
	if (!layout->wakeup_ring)
		layout->wakeup_ring = add_ring(layout, MAP_WAKEUP, "wakeup");
	return layout->wakeup_ring;
}

uint32_t layout_event_ring(struct layout *layout, uint32_t bytes)
{
	if (!layout->events)
		layout->events = add_ring(layout, MAP_EVENTS, "events");
	layout->object->largest_record = (uint32_t)max_u64(layout->object->largest_record, bytes);
	return layout->events;
}

uint32_t layout_cpu_buffers(struct layout *layout)
{
	const struct cpu_buffer_shape shape = layout->object->cpu_buffers;

	/* The runtime reads only the buffers that existed at the start. */
	if (!layout->cpu_buffers && shape.count && !layout->fixed_maps) {
		layout->cpu_buffers =
			add_array(layout, MAP_CPU_BUFFERS, "cpu_buffers", 1, BPF_F_MMAPABLE);
		layout_reserve(layout, layout->cpu_buffers,
			       (uint64_t)shape.count * cpu_buffer_stride(shape));
	}
	return layout->cpu_buffers;
}

uint32_t layout_reply_ring(struct layout *layout, uint64_t bytes)
{
	if (!layout->replies)
		layout->replies = add_ring(layout, MAP_REPLIES, "replies");
	/* Allow twice the bytes: each record has a header, no larger than the smallest entry. */
	while (map_at(layout, layout->replies)->max_entries <= 2 * bytes)
		map_at(layout, layout->replies)->max_entries *= 2;
	return layout->replies;
}

uint32_t layout_scratch(struct layout *layout, const struct ir_program *ir, uint32_t bytes)
{
	uint32_t *map = ir->has_thread_scratch ? &layout->thread_scratch
			: ir->owns_scratch     ? &layout->own_scratch
					       : &layout->scratch_pool;
	const uint32_t slots =
		layout->script->tracer.possible_cpus * SCRATCH_SLOTS_PER_CPU + SCRATCH_SLOTS_TRIED;

	if (!*map || (*map < layout->fixed_maps && map_at(layout, *map)->value_size < bytes))
		*map = ir->has_thread_scratch ? add_task_storage(layout, "thread_scratch")
					      : add_array(layout, MAP_SCRATCH, "scratch",
							  ir->owns_scratch ? 1 : slots, 0);
	/* Round up to whole cache lines, to avoid false sharing between slots. */
	map_at(layout, *map)->value_size = (uint32_t)max_u64(map_at(layout, *map)->value_size,
							     round_up(bytes, CACHE_LINE_BYTES));
	return *map;
}

struct operand layout_mailbox(struct layout *layout)
{
	if (!layout->object->mailbox_offset)
		layout->object->mailbox_offset = layout_reserve(layout, 0, sizeof(struct mailbox));
	return global_address(layout->object->mailbox_offset);
}

uint32_t layout_request_ring(struct layout *layout)
{
	if (!layout->requests)
		layout->requests = add_ring(layout, MAP_REQUESTS, "requests");
	map_at(layout, layout->requests)->max_entries = REQUEST_RING_BYTES;
	return layout->requests;
}

uint32_t layout_preemption_ring(struct layout *layout)
{
	if (!layout->preemptions)
		layout->preemptions = add_ring(layout, MAP_PREEMPTIONS, "preemptions");
	map_at(layout, layout->preemptions)->max_entries = REQUEST_RING_BYTES;
	return layout->preemptions;
}

uint32_t layout_stack_ring(struct layout *layout)
{
	if (!layout->stacks)
		layout->stacks = add_ring(layout, MAP_STACKS, "stacks");
	map_at(layout, layout->stacks)->max_entries = STACK_RING_BYTES;
	layout->object->captures_stacks = true;
	return layout->stacks;
}

uint32_t layout_pages(struct layout *layout)
{
	const struct map_spec pages = { .role = MAP_PAGES,
					.name = "pages",
					.type = BPF_MAP_TYPE_HASH,
					.key_size = sizeof(uint64_t),
					.value_size = UNWIND_PAGE_BYTES,
					.max_entries = PAGES_MAX,
					.flags = BPF_F_NO_PREALLOC };

	if (!layout->pages)
		layout->pages = layout_add_map(layout, pages);
	return layout->pages;
}

void layout_leave_room(struct layout *layout)
{
	const uint64_t copies = layout->object->counter_copies;
	uint64_t bytes = SPARE_GLOBAL_BYTES;

	if (is_for_many_cpus(layout))
		bytes = bytes / 8 * CACHE_LINE_BYTES +
			SPARE_COUNTERS * copies * sizeof(struct incident_counter);
	layout->globals_used = layout_reserve(layout, 0, bytes);
	layout->globals_size = map_at(layout, 0)->value_size;
}

void layout_reopen(struct layout *layout, const struct script *script)
{
	/* One extra, for the compiler's own variable `continuation`. */
	const size_t count = script->variable_count + 1;
	struct variable_home *homes = ARENA_ARRAY(layout->arena, struct variable_home, count);

	memcpy(homes, layout->homes,
	       min_u64(count, layout->script->variable_count) * sizeof(*homes));
	layout->homes = homes;
	layout->autos = ARENA_ARRAY(layout->arena, struct operand, count);
	layout->script = arena_copy(layout->arena, script, sizeof(*script));
	layout->fixed_maps = (uint32_t)layout->object->maps.count;
	layout->constants = layout->thread_page = 0;
	layout->object->constants.count = 0;
	layout->texts = layout->shared = (struct dict){ 0 };
	map_at(layout, 0)->value_size = layout->globals_used;
}

bool layout_close_again(struct layout *layout)
{
	layout->globals_used = map_at(layout, 0)->value_size;
	map_at(layout, 0)->value_size = layout->globals_size;
	/* The runtime reads only the rings that existed at the start, so a new one is a failure. */
	return layout->globals_used <= layout->globals_size &&
	       max_u64(layout->events, layout->stacks) < layout->fixed_maps;
}
