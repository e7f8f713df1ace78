/*
 * What a probe copies so that the runtime can decode a system call: its registers, and the pieces
 * of memory that they point to. A plan for each call says which pieces those are.
 */
#pragma once

#include "lang/types/type.h"

/* The flags of syscall_text(), print_syscall(), print_signal() and print_exit(). */
enum syscall_flag {
	SYSCALL_PATHS = 1 << 0,
	SYSCALL_DURATION = 1 << 1,
	SYSCALL_SECONDS = 1 << 2,
	SYSCALL_MICROSECONDS = 1 << 3,
	SYSCALL_EPOCH = 1 << 4,
	SYSCALL_FAILED = 1 << 5,
	SYSCALL_SUCCEEDED = 1 << 6,

	/* The prelude sets these. */
	SYSCALL_NO_RESULT = 1 << 8,
	SYSCALL_IS_32_BIT = 1 << 9,
	SYSCALL_IS_KILLED = 1 << 10, /* the thread dies before it can see the result */
};

enum syscall_event {
	RECORDED_ENTRY,
	RECORDED_EXIT,
	RECORDED_IN_CALL, /* an iterator found the thread inside the call */
	RECORDED_VALUE,	  /* for decode() */
	RECORDED_SIGNAL,  /* arguments: the signal, its siginfo, the sender's process and user */
	RECORDED_END,	  /* of a thread; the result is its status, as wait() gives it */
};

/*
 * A row is an index into the plans, and into a set of calls. Each ABI has a range of rows, by call
 * number. Then come the sub-calls of socketcall, and the kinds of value that decode() takes.
 */
enum {
	ROWS_PER_ABI = 512,
	PRIVATE_ROWS = 8, /* for a processor's own calls, whose numbers are far above the rest */
	FIRST_PRIVATE_ROW = ROWS_PER_ABI - 2 - PRIVATE_ROWS,
	ROW_UNKNOWN = ROWS_PER_ABI - 2,	  /* for any higher number */
	ROW_SIGRETURN = ROWS_PER_ABI - 1, /* for the number -1, which sigreturn leaves */
	FIRST_SUBCALL_ROW = 2 * ROWS_PER_ABI,
	SUBCALL_ROWS = 32,
	FIRST_VALUE_ROW = FIRST_SUBCALL_ROW + SUBCALL_ROWS,
	SYSCALL_ROWS = FIRST_VALUE_ROW + 32,
};

/* A set of system calls is an array with one of these values for each row. */
enum set_membership { SET_LACKS, SET_HAS, SET_HAS_SUCCESSFUL_EXIT, SET_DEPENDS_ON_SUBCALL };

/* A copy step names its inputs by number: 1 to 6 are the call's arguments, and these follow. */
enum { FROM_STACK_POINTER = 7, FROM_RESULT = 8, RECORDED_WORDS = 8 };

enum copy_operation {
	COPY_NOTHING,
	COPY_BYTES,    /* `size` bytes, from `extra` bytes further on */
	COPY_INDIRECT, /* `size` bytes at the pointer that is `extra` bytes further on */
	COPY_ARRAY,    /* elements of `size` bytes, up to the record's limit or `extra` */
	COPY_PATH,
	COPY_STRING,   /* up to the record's limit */
	COPY_STRINGS,  /* an array of strings that ends with NULL */
	COPY_VECTORS,  /* an array of struct iovec, and the start of each buffer */
	COPY_MESSAGES, /* an array of struct msghdr, `size` bytes apart, and their parts */
	COUNT_POINTERS,
	COUNT_ENTRIES, /* of a directory; each has its length `size` bytes from its start */
};

struct copy_step {
	uint8_t operation;
	uint8_t address_from;
	uint8_t count_from; /* 0 if the count is 1 */
	uint16_t size, extra;
};

enum { PLAN_STEPS = 6 };
enum plan_kind { PLAN_PLAIN, PLAN_HAS_SUBCALLS, PLAN_EXECUTES };

struct copy_plan {
	uint8_t kind;
	uint8_t has_descriptor_sets; /* the call is select() or a variant */
	/* An exit repeats the entry's steps, since a page may have come into memory meanwhile. */
	uint8_t entry_steps, exit_steps;
	uint8_t descriptors; /* bit N - 1 is set if source N is a descriptor */
	/* An array whose elements start with a descriptor. `extra` is its length, if fixed. */
	struct copy_step descriptor_array;
	struct copy_step steps[PLAN_STEPS];
};

enum piece_kind {
	PIECE_MEMORY, /* the key is an address */
	PIECE_PATH,   /* the key is a descriptor */
	PIECE_COUNT,  /* no bytes follow: `length` is the number of elements at that address */
};

/* Its bytes follow, padded to a multiple of 8. */
struct record_piece {
	uint64_t key;
	uint32_t length, kind;
};

/* In the ring buffer, a record takes only `size` bytes. */
struct syscall_record {
	uint32_t size; /* with the pieces, which follow */
	uint16_t row, event;
	uint32_t flags;
	uint32_t limit; /* the bytes of a buffer, and the elements of an array, to show */
	int32_t thread_id, number;
	uint64_t task;			/* tells threads apart, even if exec changes an id */
	uint64_t time;			/* only if a flag needs it */
	uint64_t words[RECORDED_WORDS]; /* source N is at index N - 1 */
};

enum { RECORD_PIECES_BYTES = 16 << 10, COPY_JOBS_MAX = 16, CONTROL_BYTES_MAX = 256 };

/* type_syscall holds a struct syscall_record, its pieces, and room for the prelude to work in. */
extern const struct type type_syscall, type_copy_plan, type_copy_step, type_call_set;
