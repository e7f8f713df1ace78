/* Assigns maps and offsets to a script's data. Each item is placed when first asked for. */
#pragma once

#include "compiler/compile.h"
#include "compiler/ir/ir.h"
#include "lang/settings.h"
#include "lang/tree.h"

enum {
	SEQUENCE_BYTES = 8, /* the sequence word before a guarded value; see is_guarded() */
	/* The search for a free scratch slot starts at this CPU's slots, then tries later CPUs'. */
	SCRATCH_SLOTS_PER_CPU = 4,
	SCRATCH_SLOTS_TRIED = 16,
	THREAD_SCRATCH_BYTES_MAX = 1024,
	GOROUTINE_KEY_BYTES = 16,
};

struct variable_home {
	bool is_placed;
	bool knows_of_pins, needs_pins; /* caches needs_pin() in compiler/lower/pins.c */
	uint32_t map;
	uint32_t offset; /* within the map's value; for a table, its index in object.tables */
	uint32_t assigned_offset;
	bool knows_of_walks;	   /* whether `deletions_offset` is set */
	uint32_t deletions_offset; /* of a count in MAP_GLOBALS; 0 if no probe loops over the table
				    */
};

struct layout {
	struct arena *arena;
	struct object *object;
	const struct script *script;
	struct variable_home *homes; /* indexed by variable id */
	/* by variable id: a local's register or address, while it is in scope */
	struct operand *autos;
	struct dict clause_stats; /* struct clause_stats, by the clause's ordinal */
	/* a kernel probe prints or clears a table, so the ring keeps room for such records */
	bool has_urgent_records;
	struct dict goroutine_pages; /* uint32_t: a goroutine map, by the index of its thread map */
	struct dict texts, shared;   /* struct operand: the addresses of constants already placed */
	struct dict counters;	     /* size_t: an index into object.incidents */
	struct dict probe_names;     /* uint32_t: an index into object.probe_names */
	/* Indexes of maps; 0 until one is needed. */
	uint32_t constants, events, replies, scratch_pool, own_scratch, thread_scratch, thread_page,
		wakeup_ring, cpu_buffers;
	/* For smaller code, tables neither grow nor keep spares, and CPUs share a ring and
	 * counters. */
	bool has_plain_stores;
	uint32_t requests, preemptions, stacks, pages;
	struct dict subroutines; /* struct subroutine, by name */
	/* For compile_more(): the number of maps already created, and the bytes of globals. */
	uint32_t fixed_maps, globals_used, globals_size;
	uint32_t zeros_offset, zeros_size;
	uint32_t fault_offset; /* where the event loop's programs record a fault; 0 until needed */
	uint32_t pins_offset;
	uint32_t counters_offset, counters_room; /* the free end of the latest line of counters */
	uint32_t tables_with_stores;
};

/* Returns the index of the site's name in object.probe_names, adding it if necessary. */
uint32_t layout_probe_name(struct layout *layout, const struct probe_site *site);

/* Whether anything in `node` prints, clears or otherwise acts on a whole table. */
bool acts_on_tables(const struct node *node);

/* Returns NULL unless statistics are being kept for each clause. */
const struct clause_stats *layout_clause_stats(struct layout *layout, const struct clause *clause);

/* The number of CPUs that should have a buffer and counters of their own; 0 on a small machine. */
uint32_t wanted_cpu_buffers(const struct tracer_facts *tracer, const struct settings *settings);

void layout_open(struct layout *layout, struct arena *arena, struct object *object,
		 const struct script *script, const struct settings *settings,
		 bool has_plain_stores);

uint32_t layout_add_map(struct layout *layout, struct map_spec map);
/* Adds `size` bytes to the map's value, and returns their offset. */
uint32_t layout_reserve(struct layout *layout, uint32_t map, uint64_t size);

/*
 * Support for compiling more programs while the first ones run. Call layout_leave_room() after the
 * first batch, and put layout_reopen() and layout_close_again() around each later one.
 */
void layout_leave_room(struct layout *layout);
void layout_reopen(struct layout *layout, const struct script *script);
/* Returns false if the new programs' data does not fit the existing maps. Nor will any later. */
bool layout_close_again(struct layout *layout);

/* Whether the type, or any part of it, has this role. */
bool holds_role(const struct type *type, enum type_role role);

/*
 * A guarded value is too large to access atomically, and is protected by a sequence lock; see
 * compiler/lower/guarded.c. Returns whether the variable, or each of its elements, is guarded.
 */
bool is_guarded(const struct variable *variable);

/*
 * Returns the map and offset of any variable but an auto. A firing's variable (D's this->) is
 * placed among the globals, which is where the event loop's programs keep it.
 */
const struct variable_home *layout_home(struct layout *layout, const struct variable *variable);
const struct table *layout_table(struct layout *layout, const struct variable *variable);

/* Returns the map with the goroutines' copies of the variables in the map `thread_page`. */
uint32_t layout_goroutine_page(struct layout *layout, uint32_t thread_page);

struct operand global_address(size_t offset);
struct operand map_operand(uint32_t map);

/* Adds read-only data, zero-padded to whole words, and returns its address. */
struct operand layout_constant(struct layout *layout, const void *bytes, size_t size);
/* Like layout_constant(), but one copy for each `bytes` pointer, which must outlive the layout. */
struct operand layout_shared(struct layout *layout, const void *bytes, size_t size);
struct operand layout_text(struct layout *layout, const char *text);
struct operand layout_zeros(struct layout *layout, uint32_t size);
struct constant_map layout_constant_map(const struct layout *layout);
bool layout_is_constant(const struct layout *layout, struct operand address);

/* The address of the words that describe a fault, indexed by enum fault_field. */
struct operand layout_fault(struct layout *layout);

struct operand layout_mailbox(struct layout *layout);
uint32_t layout_request_ring(struct layout *layout);
uint32_t layout_preemption_ring(struct layout *layout);

uint32_t layout_stack_ring(struct layout *layout);
uint32_t layout_pages(struct layout *layout);

/* The address of the first copy of the incident's counter. */
struct operand layout_incident(struct layout *layout, struct incident incident);

/* Each returns a map large enough for `bytes`: of one record, of one run's output, or of a slot. */
uint32_t layout_event_ring(struct layout *layout, uint32_t bytes);
uint32_t layout_reply_ring(struct layout *layout, uint64_t bytes);
uint32_t layout_scratch(struct layout *layout, const struct ir_program *ir, uint32_t bytes);
uint32_t layout_wakeup_ring(struct layout *layout);
/* Returns MAP_CPU_BUFFERS, or 0 if records have no stamps and all go to the shared ring. */
uint32_t layout_cpu_buffers(struct layout *layout);

/* table_layout.c */

/* BEGIN and END run alone. A clause that matches no probe yet may match any kind later. */
bool may_run_with_others(const struct clause *clause);
void layout_add_tables(struct layout *layout, const struct settings *settings);
/*
 * Records that a program which adds keys to `store` has this need for spare elements, which are
 * freed when the kernel has no memory. Returns whether to emit the code that uses them.
 */
bool layout_ask_for_spares(struct layout *layout, struct store *store, enum spare_need need);
