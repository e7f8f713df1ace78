/* Enums that the checker, the compiled programs and the runtime all use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum aggregation {
	AGGREGATION_NONE, /* an associative array */
	AGGREGATION_COUNT,
	AGGREGATION_SUM,
	AGGREGATION_AVERAGE,
	AGGREGATION_MINIMUM,
	AGGREGATION_MAXIMUM,
	AGGREGATION_STATISTICS, /* an average, shown with its count and total */
	AGGREGATION_DEVIATION,
	/*
	 * A time series: a value for each of the latest periods. The periods form a ring, and a
	 * period's index in it is stored as an extra key.
	 */
	AGGREGATION_SERIES,
	/* Histograms. A bucket's label is stored as an extra key. */
	AGGREGATION_POWERS,
	AGGREGATION_BINARY, /* powers of two, subdivided equally; one bucket for negatives */
	AGGREGATION_LINEAR,
	AGGREGATION_LOG_LINEAR,
};

static inline bool is_histogram(enum aggregation aggregation)
{
	return aggregation >= AGGREGATION_POWERS;
}

static inline bool has_bucket_key(enum aggregation aggregation)
{
	return aggregation >= AGGREGATION_SERIES;
}

/*
 * The buckets of a histogram. A bucket is labelled by its value nearest to zero, or in a linear
 * histogram by its lowest value. The underflow bucket is labelled low - 1, which is -1 in a binary
 * histogram.
 */
struct histogram_shape {
	int64_t factor;	   /* if log-linear */
	int64_t low, high; /* values if linear, and otherwise powers of the factor */
	int64_t step;	   /* a bucket's width if linear, and otherwise steps in each power */
};

struct series_shape {
	int64_t period; /* in nanoseconds */
	int64_t periods;
	enum aggregation function; /* for each period; AGGREGATION_NONE keeps the last value */
};

/* The flags of print(). Within each group, the first flag is the default. */
enum print_flag {
	SORT_TYPE_ASCEND = 1 << 0,
	SORT_TYPE_DESCEND = 1 << 1,

	SORT_BY_KEY = 1 << 2,
	SORT_BY_VALUE = 1 << 3,

	USE_LIST_AVG = 1 << 4,
	USE_LIST_SUM = 1 << 5,
	USE_LIST_MIN = 1 << 6,
	USE_LIST_MAX = 1 << 7,
	USE_LIST_COUNT = 1 << 8,

	STKTRC_NO_SYM = 1 << 9,

	PRINT_DIRECTIONS = SORT_TYPE_ASCEND | SORT_TYPE_DESCEND,
	PRINT_COLUMNS = SORT_BY_KEY | SORT_BY_VALUE,
	PRINT_FIGURES = USE_LIST_AVG | USE_LIST_SUM | USE_LIST_MIN | USE_LIST_MAX | USE_LIST_COUNT,
	PRINT_FLAGS_ALL = PRINT_DIRECTIONS | PRINT_COLUMNS | PRINT_FIGURES | STKTRC_NO_SYM,
};

/* An action is work that a BPF program asks the runtime to do, by sending a record with fields. */
enum action_kind {
	ACTION_PRINTF,	     /* fields: the arguments */
	ACTION_PRINTF_ERROR, /* fields: the arguments; prints to standard error */
	ACTION_PRINT_VALUE,  /* one field, to be printed on a line of its own */
	ACTION_PRINT_TABLE,  /* fields: enum print_field, then patterns for the keys */
	ACTION_DRAW_LINEAR,  /* like ACTION_PRINT_TABLE, but draws bars */
	ACTION_DRAW_LOGARITHMIC,
	ACTION_SET_PRINT_FLAGS, /* one field: the default flags of later prints */
	/*
	 * Tentative output. One field names the section: an integer or a string. Sections nest, and
	 * end with the clause at the latest.
	 */
	ACTION_HOLD,
	ACTION_STOP_HOLDING,
	ACTION_COMMIT,
	ACTION_DISCARD,
	/*
	 * These keep tentative output open between the records of one firing. Their one field is
	 * the thread, and their `value` is the clause's ordinal.
	 */
	ACTION_SUSPEND_HOLDING,
	ACTION_RESUME_HOLDING,

	/* These enclose a clause's output. The start's fields are the CPU and the probe id. */
	ACTION_START_FIRING, /* value: the clause's ordinal */
	ACTION_END_FIRING,   /* value: whether to print a line even with no output */
	ACTION_TRACE,	     /* D's trace(): one field, in a column of the firing's line */
	ACTION_DUMP_MEMORY,  /* fields: an array, and how many of its bytes to show */
	ACTION_DUMP_TYPED,   /* fields: a value, then its address if it has one */

	ACTION_PRINT_JOINED, /* aggregations side by side; the format may be NULL */
	ACTION_REPORT,	     /* fields: the CELL_FIELD values of its report */
	ACTION_ZERO,	     /* zeroes an aggregation's values and keeps its keys */
	ACTION_TRUNCATE,     /* one field: keep the N largest rows, or the -N smallest */
	ACTION_PRINT_MAP,    /* a deferred table; fields: how many rows to print, the divisor */
	ACTION_NORMALIZE,    /* one field: the divisor; without it, stops dividing */
	ACTION_PRINT_CALL,   /* one field: a struct syscall_record, for a line as strace prints */
	ACTION_MOMENT,	     /* one field: a struct moment, for a timeline */
	ACTION_MATCH_STACK,  /* fields: a stack, a regular expression; sets control.has_matched */

	ACTION_SET_OPTION, /* fields: the name, then any value */
	ACTION_EMPTY_FILE,
	ACTION_REOPEN, /* fields, for both: the arguments of a format */
	ACTION_SYSTEM,
	ACTION_SAVE_PACKET, /* fields: a file's name, the wall time, the whole length, a buffer */

	ACTION_COMPLAIN,      /* fields: the arguments of a format; value: enum complaint */
	ACTION_PRINT_TIME,    /* one field: a format for strftime() */
	ACTION_PRINT_WORDS,   /* fields: a separator, how many strings to print, and the strings */
	ACTION_PRINT_FILE,    /* fields, for both: the arguments of a format */
	ACTION_PRINT_COMMAND, /* like ACTION_SYSTEM, but the command's output becomes the script's
			       */
};

/* A message about a place in the script. */
enum complaint {
	COMPLAINT_ERROR,       /* from errorf() */
	COMPLAINT_WARNING,     /* from warnf() */
	COMPLAINT_RUN_ERROR,   /* from a check that the compiler added */
	COMPLAINT_RUN_WARNING, /* likewise from such a check */
	COMPLAINT_ABSENT_KEY,
};

/* Why a clause was abandoned. */
enum fault {
	/* These have DTrace's numbers, which the ERROR probe reports. */
	FAULT_ADDRESS = 1,  /* value: the address */
	FAULT_OPERAND = 3,  /* value: an argument that is out of range */
	FAULT_DIVISION = 4, /* by zero */
	FAULT_SCRATCH = 5,  /* value: the bytes wanted */
	FAULT_INDEX = 11,   /* value: the index */

	FAULT_PACKET, /* value: the offset of bytes that are not in the packet's own buffer */
	FAULT_LOOP,   /* value: the limit on iterations */
	FAULT_RANGE,  /* a range_t that is unset, full, or of the wrong kind */
	FAULT_WIDTH,  /* value: an address in a 32-bit process, which was read with a 64-bit layout
		       */
	/* the process lacks the file that holds a global variable */
	FAULT_NOT_LOADED,
	FAULT_NOT_SAVED, /* the vector registers were not saved in time */
};

/* The words of data that the ERROR probe receives. */
enum fault_field {
	FAULT_KIND,
	FAULT_VALUE,
	FAULT_ENABLING,
	FAULT_STATEMENT,
	FAULT_LINE,
	FAULT_FIELDS
};
