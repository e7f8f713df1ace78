/*
 * A store is the set of maps that holds the elements of one or more tables. Both the BPF programs
 * and the runtime follow the design below.
 *
 * Segments. A hash map allocates its buckets when it is created, and cannot be enlarged. So a store
 * that grows is a series of maps, called segments. The first two exist from the start, and the
 * runtime adds each later one before it is needed. New keys go to the current segment until that is
 * full, and from then on to the next. An element never moves. An array has a key in only one
 * segment. An aggregation may have it in several, and the reader adds them up.
 *
 * Spares. The kernel takes new elements from a small per-CPU cache, which it refills only while
 * interrupts are on, or with PREEMPT_RT only between programs. That is not enough when one timer
 * interrupt wakes thousands of threads. So the runtime keeps dummy elements, called spares, in the
 * map. A program that finds the cache empty deletes a spare, which frees an element into the cache.
 *
 * A program asks for a segment or for more spares by writing to the ring MAP_WAKEUP.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { SEGMENTS_MAX = 6, SPARES_MAX = 16384 };

/*
 * If a script asks for a table's length, programs count the keys that they add and delete. The
 * counters form a ring: generation N uses counter N modulo KEY_COUNTS, and each clear resets the
 * counter on the opposite side of the ring.
 */
enum { KEY_COUNTS = 64 };

/*
 * Spares have this table number in their keys. The globals hold an array of struct key_header,
 * whose entry N is { SPARE_TABLE, N }. Spare N's key is the bytes that start at entry N, so a
 * program needs no memory in which to build it.
 */
#define SPARE_TABLE UINT32_MAX

#define NO_STORE UINT32_MAX

enum spare_need {
	SPARES_NONE,
	SPARES_FOR_A_FIRING, /* interrupts may be off while a clause runs */
	SPARES_FOR_A_BURST,  /* interrupts may stay off while any number of keys are added */
};

struct store {
	uint32_t first; /* the first hash map, as an index into object.maps */
	/* the second hash map, and the array of later ones; 0 unless the store grows */
	uint32_t second, later;
	uint32_t state_offset; /* the offset of its struct store_state in MAP_GLOBALS */
	enum spare_need spares;
	uint32_t counts_offset; /* of its KEY_COUNTS counters in MAP_GLOBALS; 0 if it has none */
	/*
	 * `holds_aggregations` is false for aggregations that, like arrays, must have each key only
	 * once.
	 */
	bool holds_aggregations, holds_long_keys;
	bool is_summed; /* programs add up its per-CPU values, so it must stay per-CPU */
	bool is_walked; /* programs loop over its keys, and find all of its segments in `later` */
};

struct store_state {
	uint64_t used; /* a bit for each segment after the first that may hold a key */
	uint64_t current;
	uint64_t spare_segment;
	uint64_t spare_mask; /* the number of spares, which is a power of two, minus one */
	uint64_t spares_taken;
	/*
	 * For each segment: how many more keys can be added before the next segment is requested.
	 */
	int64_t countdowns[SEGMENTS_MAX];
};

static inline bool store_grows(const struct store *store)
{
	return store->second != 0;
}
