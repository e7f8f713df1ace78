/* A table's rows once they are copied from the kernel, and arithmetic on aggregations. */
#pragma once

#include "compiler/object.h"
#include "runtime/tables/value.h"

/* In a time series, `label` is a period's start on the boot clock, and `count` is its value. */
struct bucket {
	int64_t label, count;
};

/* An aggregation's data for one key, summed over all CPUs. */
struct aggregate {
	struct accumulator accumulator;
	VEC(struct bucket) buckets; /* a histogram's used buckets, sorted by label */
	uint32_t age;		    /* how many times it has been carried over a clear() */
	long double order;	    /* for sorting only */
};

struct row {
	union value *cells;	      /* the keys, then the value */
	uint64_t rank, tie_rank;      /* for sorting only */
	struct aggregate *aggregates; /* one for each of the snapshot's columns */
};

struct column {
	const struct table *table;
	int64_t divisor;
	uint32_t generation;
};

/*
 * A table's contents at one moment.
 *
 * A deferred table is ready to show when it reaches the output format's print_table(), or at exit
 * its print_summary(). Its rows are in order and cut to the number asked for, and value cells and
 * buckets are already divided. For AGGREGATION_STATISTICS the value cell is the average. A table
 * without keys that is printed while empty has one row of zeros, unless it has buckets.
 */
struct snapshot {
	const struct table *table;
	struct row *rows;
	size_t count;
	uint32_t generation;	    /* for an array; aggregations have theirs in `columns` */
	VEC(struct column) columns; /* the aggregations, if any, that are joined here */
	enum action_kind style;	    /* whether to draw bars, and on what scale */
	bool hides_symbols;
	bool may_repeat_keys; /* read from several maps, and not yet merged */
};

/*
 * Adds an accumulator to `sum`. In a time series the two may be of different periods; the later one
 * is then kept.
 */
void accumulator_add(enum aggregation aggregation, struct accumulator *sum,
		     const struct accumulator *more);

/* Divides as signed or unsigned, as `type` says. `divisor` is above 0. */
int64_t quotient(const struct type *type, int64_t value, int64_t divisor);

/* The aggregation's result, such as the average. For a histogram, the total count. */
int64_t aggregate_figure(const struct column *column, const struct aggregate *aggregate);

/* The name of the aggregating function; NULL for an array. */
const char *aggregation_name(enum aggregation aggregation);

/* Whether it makes sense to add two rows' results: true for counts, false for averages. */
bool adds_up(enum aggregation aggregation);

struct label_list {
	VEC_FIELDS(int64_t);
};

/* The labels of all of a histogram's buckets, in ascending order. */
struct label_list histogram_labels(struct arena *arena, const struct table *table);

size_t bucket_index(const struct label_list *labels, int64_t label);

/* The largest value in a bucket. Not for the last bucket, which has no upper bound. */
int64_t bucket_top(const struct table *table, const struct label_list *labels, size_t index);
