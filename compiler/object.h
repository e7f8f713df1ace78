/* The compiler's output: plain data from which the runtime loads programs and decodes records. */
#pragma once

#include <linux/bpf.h>

#include "compiler/cpu_buffers.h"
#include "compiler/store.h"
#include "lang/abi/actions.h"
#include "lang/abi/c_function.h"
#include "lang/abi/format.h"
#include "lang/abi/report.h"
#include "lang/abi/system.h"
#include "lang/probe.h"

/* Maps */

enum map_role {
	MAP_GLOBALS,	 /* one value that starts with struct control; the runtime mmaps it */
	MAP_CONSTANTS,	 /* one value; the runtime fills it from object.constants and freezes it */
	MAP_EVENTS,	 /* the ring that kernel hooks write; the runtime chooses its size */
	MAP_CPU_BUFFERS, /* one value, which the runtime mmaps; see compiler/cpu_buffers.h */
	MAP_REPLIES,	 /* the ring that the event loop's programs write; sized never to fill */
	MAP_REQUESTS,	 /* the ring of requests; see compiler/mailbox.h */
	MAP_PREEMPTIONS, /* the ring of CPUs on which a thread waits to be preempted */
	MAP_STACKS,	 /* the ring of stack records; see lang/abi/stack.h */
	MAP_PAGES,	 /* pages of unwind rules, which the runtime adds during the run */
	MAP_SCRATCH,
	MAP_THREAD,    /* task storage; needs BTF for an int key and a value of that size */
	MAP_GOROUTINE, /* goroutines' variables; the key starts with the process */
	MAP_TABLE,
	MAP_SECOND_SEGMENT, /* a table's second hash map; see compiler/store.h */
	MAP_LATER_SEGMENTS, /* an array of maps, each shaped like the map just before this one */
	MAP_WAKEUP,
};

struct map_spec {
	enum map_role role;
	const char *name;
	enum bpf_map_type type;
	uint32_t key_size, value_size, max_entries, flags;
};

enum run_state {
	STATE_STARTING, /* only the event loop's programs run their clauses */
	STATE_TRACING,	/* set by the runtime, once every hook is attached */
	STATE_DRAINING, /* tracing is over, but timers that were already due still fire */
	STATE_STOPPING, /* set by the runtime, or by exit(); only END clauses run */
};

struct control {
	uint64_t state;			/* enum run_state */
	uint64_t exit_status;		/* from the last exit() that gave a status */
	uint64_t start_time, stop_time; /* when STATE_TRACING began and ended; 0 until then */
	/* always 0, but an unknown value to the verifier; see compiler/bpf/select.c */
	uint64_t zero;
	/*
	 * A program sets wants_growth when a table needs another hash map, or more spares. A loop
	 * in BEGIN, END or a timer that sees it sets is_paused and yields, and is resumed once the
	 * table has them.
	 */
	uint64_t wants_growth, is_paused;
	uint64_t activity;			 /* bits of enum activity */
	uint64_t system_status[SYSTEM_STATUSES]; /* kept up to date if object.reads_system_status */
	/*
	 * Set before a yield: the offset in MAP_GLOBALS of the key_cursor that needs its next key.
	 */
	uint64_t key_cursor;
	uint64_t has_matched; /* the answer to ACTION_MATCH_STACK, after which a program yields */
	/*
	 * Writing a record does not normally wake the reader. If this is not zero, the writer that
	 * finds at least this many bytes waiting in MAP_EVENTS, or its CPU's buffer filling, zeroes
	 * it and wakes the reader. exit() always wakes the reader. This word changes often, so it
	 * is kept out of the cache line that every firing reads.
	 */
	_Alignas(CACHE_LINE_BYTES) uint64_t wake_at;
};

/* A loop over an array in BEGIN, END or a timer. The key's values follow, each of value_size(). */
struct key_cursor {
	uint64_t table; /* an index into object.tables */
	/*
	 * How many keys the runtime has supplied. It is 0 before the first key and after the last.
	 */
	uint64_t position;
};

/* Values */

/* A value's size in a map or record: 8 bytes for a scalar, and otherwise rounded up to 8. */
uint32_t value_size(const struct type *type);

/* Whether this is a long string, which in a record takes only its used bytes, rounded up to 8. */
bool value_is_packed(const struct type *type);

/* Tables: associative arrays and aggregations */

/* The start of every map key. The script's keys follow, zero-padded to the map's key size. */
struct key_header {
	uint32_t table; /* an index into object.tables, since tables may share a map */
	uint32_t generation;
};

/*
 * Every update hashes the whole key, so a key holds only the first KEY_HEAD_CHARACTERS (the head)
 * of a string type that is much longer. If a string does exceed that, the key goes to the table's
 * second store, for long keys. Those keys end with the remaining characters (the tail) of each such
 * string.
 */
enum { KEY_HEAD_CHARACTERS = 256 };

/* The bytes for a key's first KEY_HEAD_CHARACTERS (its head), and for the rest (its tail). */
uint32_t key_head_size(const struct type *type);
uint32_t key_tail_size(const struct type *type);

/* The running state of one row of an aggregation. Only accumulator_size() bytes are stored. */
struct accumulator {
	/* A sum; or a maximum or minimum, encoded by extreme_mask(). */
	uint64_t total;
	uint64_t count;
	union {
		uint64_t squares_low; /* the low half of the sum of the values' squares */
		uint64_t sum;	      /* the weighted sum of the values in a histogram's bucket */
		uint64_t period;      /* in a time series: its start, on the boot clock */
	};
	uint64_t squares_high;
};

static inline bool accumulator_has_count(enum aggregation aggregation)
{
	return aggregation >= AGGREGATION_AVERAGE && aggregation <= AGGREGATION_DEVIATION;
}

/*
 * XOR with this mask turns the minimum or maximum of some values into their unsigned maximum, and
 * back again.
 */
static inline int64_t extreme_mask(enum aggregation aggregation, bool is_signed)
{
	return (aggregation == AGGREGATION_MINIMUM ? -1 : 0) ^ (is_signed ? INT64_MIN : 0);
}

/* The smallest modulus under which quantize()'s bucket labels, as unsigned, are all distinct. */
enum { POWER_SLOTS = 557 };

static inline uint32_t power_slot(int64_t label)
{
	return (uint32_t)((uint64_t)label % POWER_SLOTS);
}

/* A deferred array that has no keys, and holds a scalar. It is empty if both words are 0. */
struct table_cell {
	uint64_t value, is_set;
};

/* Where a watchpoint is, and the last value seen there. The runtime initialises both. */
struct watched_state {
	uint64_t address, value;
};

struct table {
	const char *name; /* an aggregation's includes the @ */
	/* indexes into object.stores; equal unless the table can have long string keys */
	uint32_t store, long_store;
	struct type_list keys;
	/* the names that the keys have in output; see struct variable */
	struct name_list key_names;
	/*
	 * A scalar's bits above its width are arbitrary: pass it through type_narrow(). For an
	 * aggregation this is type_long or type_ulong, and gives the sign of its results.
	 */
	const struct type *value;
	/* An aggregation's values are accumulators. A histogram's last key is the bucket. */
	enum aggregation aggregation;
	struct histogram_shape histogram;
	struct series_shape series;
	bool has_sums; /* a histogram whose accumulators include `sum` */
	bool is_subtracted_from;
	bool is_printed_at_exit; /* unless D's printa() has printed it by then */
	bool is_never_printed;
	bool has_decimal_pointer_keys;
	bool is_deferred; /* see struct table_traits */
	/*
	 * The table's size is limited and cleared rows count against it, so they must be deleted at
	 * once.
	 */
	bool has_exact_room;
	/* Each clear sends a record, so that the runtime can keep the cleared rows. */
	bool keeps_rows;
	/*
	 * The value follows a 64-bit sequence word, which is odd while the value is being
	 * written, different after each write, and 0 if the element has no value yet.
	 */
	bool is_guarded;
	bool has_stack_key;
	bool holds_stacks; /* it has a stack among its keys, or anywhere in its value */
	bool only_adds;	   /* a deferred array or one with a stack key, changed only by += and -= */
	/* the internal table of user calls in progress; its first key is the process */
	bool holds_calls;
	/*
	 * The table has no keys and is an array map, of one accumulator or of one for each
	 * power_slot(). An accumulator that is all zeros was never updated.
	 */
	bool is_single;
	/* If not 0, the table has no store, but a struct table_cell at this offset in MAP_GLOBALS.
	 */
	uint32_t cell_offset;
	/*
	 * The offset in MAP_GLOBALS of a 64-bit count of clear() calls, or 0. The count's low half
	 * is the generation that programs put in keys. The runtime deletes elements of older
	 * generations, after waiting for running programs to finish and handling their records.
	 */
	uint32_t generation_offset;
};

uint32_t accumulator_size(const struct table *table);

/* Records */

/* The fields of a table's print action. Every action starts with its tables' generations. */
enum print_field { PRINT_GENERATION, PRINT_ROWS, PRINT_FLAGS, PRINT_KEY_INDEX, PRINT_FIELDS };

/*
 * A record in a ring holds one clause's output, as a series of entries. An entry is a 64-bit index
 * into object.actions, followed by the values of that action's fields. If names_probe is set, the
 * high half of that word is an index into object.probe_names.
 */
struct action {
	enum action_kind kind;
	struct loc at;
	struct type_list fields;
	const struct format *format;
	const struct report *report;
	const struct cell_list *shown; /* if not NULL, these are printed in place of the fields */
	VEC(uint32_t) tables;
	/* Depends on the kind. For a print: a bit for each key that has a pattern in the fields. */
	uint32_t value;
	bool names_probe;
};

/* Incidents: faults, lost data and truncated strings, each of which has a counter */

enum incident_kind {
	INCIDENT_FAULT,
	INCIDENT_RING_FULL,	 /* counts records */
	INCIDENT_NO_SCRATCH,	 /* counts clause firings that found no free scratch slot */
	INCIDENT_TABLE_FULL,	 /* counts lost updates of a table */
	INCIDENT_STACKS_FULL,	 /* counts lost updates of a table that has a stack as a key */
	INCIDENT_TABLE_REFUSED,	 /* the kernel could not allocate, or the hash bucket was locked */
	INCIDENT_THREAD_STORAGE, /* no storage for the thread's variables */
	INCIDENT_CONTENDED,	 /* a shared value stayed locked; counts reads too */
	INCIDENT_DISTURBED_LOOP, /* counts loops over a table that another firing deleted from */
	INCIDENT_NO_STACK,	 /* counts stacks that could not be captured */
	INCIDENT_UNSEEN_COMPLETION,
	INCIDENT_UNSEEN_EVENT, /* a declared event that needs a probe of a kernel function */
	INCIDENT_NEW_FILTER,   /* counts seccomp filters whose refusals cannot be seen */
	INCIDENT_UNCOUNTED_CALL,
	INCIDENT_UNSEEN_RETURN,	 /* counts user calls whose return could not be probed */
	INCIDENT_CANCELLED_WAIT, /* counts waits on a condition that never returned */
	INCIDENT_NO_SPECULATION, /* counts calls of speculation() */
	INCIDENT_LAST_LOSS = INCIDENT_NO_SPECULATION,
	INCIDENT_STRING_CUT, /* a string was truncated; the value is the length kept */
};

struct incident_counter {
	uint64_t count;
	uint64_t value; /* a detail of the latest incident, such as the bad address */
};

struct incident {
	enum incident_kind kind;
	enum fault fault;
	struct loc at;	      /* may be empty */
	const char *variable; /* may be NULL */
	uint32_t offset;      /* the offset of its struct incident_counter in MAP_GLOBALS */
	/* For a fault in a clause: what the ERROR probe reports. `probe` is NULL if ambiguous. */
	uint32_t enabling, statement;
	const struct probe_site *probe;
	/* happened at a system call's entry, where arguments may not be paged in */
	bool is_at_call_entry;
	/* the statistics of the clause where it happened; NULL unless they are kept */
	const struct clause_stats *stats;
};

/* Statistics: how often each clause of the script runs, and for how long */

struct clause_counters {
	uint64_t firings, bodies; /* `bodies` counts the firings that passed the predicate */
	uint64_t nanoseconds;
};

struct clause_stats {
	struct loc at; /* empty for a clause that the checker added for a built-in */
	struct site_list sites;
	uint32_t offset; /* the offset of its struct clause_counters in MAP_GLOBALS */
};

/* Programs */

struct program_line {
	uint32_t instruction; /* the first one compiled from this line */
	struct loc at;
};

/*
 * A BPF global function, which the kernel verifies once, apart from its callers. Its two arguments
 * point to buffers of these sizes.
 */
struct global_function {
	uint32_t start;
	uint32_t workspace_bytes, scratch_bytes;
};

/*
 * Instructions refer to maps by index in object.maps, through the fd_array given when loading.
 *
 * The event loop runs its own programs (BEGIN, END and timers) as raw-tracepoint programs with one
 * argument, at first 0. A result other than 0 means that the program has yielded: handle the
 * records in MAP_REPLIES, and run it again with that result as the argument. Handle the records
 * after the last run too.
 */
struct program {
	size_t index; /* in object.programs */
	const struct probe_hook *hook;
	struct site_list sites;
	bool has_inputs; /* some clause on its hook uses a value of the site, such as an argument */
	uint32_t watched_offset; /* for a watchpoint: of its struct watched_state in MAP_GLOBALS */
	VEC(struct bpf_insn) code;
	/* The start of each function after the first. If there are any, all functions need BTF. */
	VEC(uint32_t) callbacks;
	VEC(struct global_function) global_functions; /* the callbacks that are not static */
	VEC(struct program_line) lines;
};

struct object {
	VEC(struct map_spec) maps; /* MAP_GLOBALS is always the first */
	VEC(uint8_t) constants;	   /* the contents of the latest MAP_CONSTANTS */
	VEC(struct table) tables;  /* in order of first mention */
	VEC(struct store) stores;
	uint32_t spare_keys_offset; /* in MAP_GLOBALS; 0 if no table keeps spare elements */
	VEC(struct action) actions;
	struct c_function_list c_functions;
	VEC(struct incident) incidents;
	VEC(struct clause_stats *) clause_stats; /* in script order */
	/* A large script has several programs on one hook. Attach or run them in this order. */
	VEC(struct program) programs;
	uint32_t largest_record;	     /* in MAP_EVENTS, in bytes */
	struct cpu_buffer_shape cpu_buffers; /* of MAP_CPU_BUFFERS, if there is such a map */
	/*
	 * Each incident_counter and clause_counters has this many copies, a cache line apart. It is
	 * a power of two. A CPU adds to the copy of its number, modulo that, and the runtime sums
	 * them.
	 */
	uint32_t counter_copies;
	bool hides_stacks; /* stacks are kept in thread variables, which the runtime cannot read */
	/* the script records stacks, or other user addresses that need symbols */
	bool captures_stacks;
	bool reads_system_status;
	struct site_list probes; /* the probes whose ids appear in records, in order of id */
	struct name_list probe_names;
	uint32_t mailbox_offset;	 /* in MAP_GLOBALS; 0 if there is none */
	uint32_t stack_state_offset;	 /* in MAP_GLOBALS; 0 if there is none */
	struct compilation *compilation; /* for compile_more() */
};
