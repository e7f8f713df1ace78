/*
 * A shape describes an argument, a result or a member of a struct: how to show it, and for a
 * pointer, what a probe must copy.
 */
#pragma once

#include <sys/types.h>

#include "lang/abi/syscall_record.h"
#include "runtime/arch/syscall.h"
#include "runtime/base/sink.h"

/* A 32-bit call with 64 in its name, such as stat64, has times and offsets of 64 bits. */
enum data_model { MODEL_64, MODEL_32, MODEL_32_WIDE, MODEL_COUNT };

/* An integer's size is a number of bytes, or one of these. */
enum { SIZE_OF_WORD = UINT16_MAX, SIZE_OF_TIME = UINT16_MAX - 1 };

/* A name applies if (value & mask) == bits. A list of names ends with an empty one. */
struct constant {
	const char *name;
	uint64_t bits, mask;
};

/* A member without a name is not shown. A list of members ends with one that has no shape. */
struct field {
	const char *name;
	const struct shape *shape;
};

/* A list of cases ends with one that has no shape. */
struct shape_case {
	uint64_t value;
	const struct shape *shape;
};

enum direction {
	DIRECTION_IN,
	DIRECTION_OUT,		  /* the call fills it in, if it succeeds */
	DIRECTION_IF_INTERRUPTED, /* the call fills it in if a signal interrupts it */
	DIRECTION_BOTH,		  /* shown at the entry, and then by show_change() */
};

/* The state of decoding one call. */
struct decoding {
	struct sink *text;
	const struct syscall_record *entry, *exit; /* one of them may be NULL */
	bool reads_exit; /* memory is taken as it was at the exit, rather than at the entry */
	bool has_missed; /* some memory was not in the records */
	enum data_model model;
	uint32_t limit;
	uint64_t words[RECORDED_WORDS]; /* as in a record, but 32-bit halves are joined */
	uint64_t unread_bytes;		/* bytes of the result not yet assigned to a buffer */
};

typedef void show_number(struct decoding *d, const struct shape *shape, uint64_t value);
typedef void show_memory(struct decoding *d, const struct shape *shape, const char *bytes);

struct shape {
	/* An integer or a pointer has `show`; a struct has `show_bytes`. */
	show_number *show;
	show_memory *show_bytes;
	uint16_t size; /* 0 if it follows from `fields` */
	bool is_signed;
	const char *prefix, *suffix;

	const struct constant *constants;
	const char *family; /* the prefix of their names, shown for a value with no name */
	const struct field *fields;
	bool is_abridged; /* the struct has more members than are shown */

	/* For a pointer. A step's address is filled in later, and so is a size of 0. */
	const struct shape *target;
	enum direction direction;
	struct copy_step steps[3];
	bool is_needed_at_entry; /* the last step of an output is taken at the entry too */
	uint8_t room_from; /* the argument with a buffer's size, which the result may exceed */
	bool is_shown_on_failure;
	bool needs_positive_result; /* the call leaves it untouched if it returns 0 */
	show_number *show_change;

	/*
	 * If set, the argument with this number chooses the shape: the first of `cases` that fits,
	 * or else `target`.
	 */
	uint8_t selector;
	uint64_t selector_mask;
	const struct shape_case *cases;
};

/* A row of the table of calls. */
struct call_shape {
	const char *name;
	const struct shape *result; /* NULL for a plain number */
	const struct shape *arguments[SYSCALL_ARGUMENTS];
};

/* clang-format off */
#define FLAG(name) { #name, (uint32_t)(name), (uint32_t)(name) }
#define EXACTLY(name) { #name, (uint32_t)(name), UINT32_MAX }
#define WITHIN(mask, name) { #name, (uint32_t)(name), (uint32_t)(mask) }
#define CONSTANTS(...) .constants = (const struct constant[]){ __VA_ARGS__, { 0 } }
#define NAMED(start, ...) { show_constants, .size = 4, .family = (start), CONSTANTS(__VA_ARGS__) }
#define NAMED_64(start, ...) { show_constants, .size = 8, .family = (start), CONSTANTS(__VA_ARGS__) }

#define SHAPE(...) (&(const struct shape){ __VA_ARGS__ })
#define FIELDS(...) .fields = (const struct field[]){ __VA_ARGS__, { 0 } }
#define STRUCT(...) .show_bytes = show_struct, FIELDS(__VA_ARGS__)
#define SWITCH(argument, mask, ...) .selector = (argument), .selector_mask = (mask), \
	.cases = (const struct shape_case[]){ __VA_ARGS__, { 0 } }

#define POINTS(to, way) .show = show_target, .size = SIZE_OF_WORD, .target = &(to), \
	.direction = DIRECTION_##way, .steps = { { COPY_BYTES } }
#define IN(to) SHAPE(POINTS(to, IN))
#define OUT(to) SHAPE(POINTS(to, OUT))
#define ARRAY_OF(element, way, count) SHAPE(.show = show_array, .size = SIZE_OF_WORD, \
	.target = &(element), .direction = DIRECTION_##way, \
	.steps = { { COPY_ARRAY, .count_from = (count) } })
/* The shape of a pointer: the probe copies memory by the given steps, and `function` shows it. */
#define COPIES(function, way, ...) .show = (function), .size = SIZE_OF_WORD, \
	.direction = DIRECTION_##way, .steps = { __VA_ARGS__ }
#define BUFFER(way, count) SHAPE(COPIES(show_buffer, way, { COPY_ARRAY, 0, count, 1 }))
/* clang-format on */

/* memory.c: reads the records. */

/* The copied bytes from `address` on, and how many there are. NULL if there are none. */
const char *copied_bytes(struct decoding *d, uint64_t address, size_t *available);
/* NULL unless all `size` bytes were copied. */
const char *copied(struct decoding *d, uint64_t address, size_t size);
/* A piece of the given kind, or NULL. Its bytes follow it. */
const struct record_piece *find_piece(const struct decoding *d, enum piece_kind kind, uint64_t key);
size_t word_size(const struct decoding *d);
uint64_t integer_at(const char *bytes, size_t size);
size_t shape_size(const struct shape *shape, enum data_model model);
/* Where a member starts, if the one before ends at `end`. Only integers are aligned. */
size_t field_offset(const struct field *field, size_t end, enum data_model model);
/* Word number `index` of a struct. */
uint64_t word_at(const struct decoding *d, const char *bytes, size_t index);

static inline uint64_t word_from(const struct decoding *d, unsigned source)
{
	return d->words[source - 1];
}

static inline int64_t result_of(const struct decoding *d)
{
	return (int64_t)word_from(d, FROM_RESULT);
}

/* The elements of an array that a pointer's step copies. */
uint64_t element_count(const struct decoding *d, const struct shape *pointer);

/* values.c: shows the general kinds of value. */

static inline void put(struct decoding *d, const char *text)
{
	sink_text(d->text, text);
}

void put_signed(struct decoding *d, int64_t number);
void put_unsigned(struct decoding *d, uint64_t number);
void put_hex(struct decoding *d, uint64_t number);
void put_address(struct decoding *d, uint64_t address);
void put_quoted(struct decoding *d, const char *bytes, size_t length);
/* The start of the `length` bytes at `address`. */
void put_copied_buffer(struct decoding *d, uint64_t address, uint64_t length);
void put_copied_string(struct decoding *d, uint64_t address, size_t most);
/* The name of the first constant that applies, or NULL. */
const char *constant_name(const struct shape *shape, uint64_t value);

/* Follows a shape's choices. NULL if the argument is left out. */
const struct shape *resolve_shape(const struct decoding *d, const struct shape *shape);
void put_shaped(struct decoding *d, const struct shape *shape, uint64_t value);
void put_stored(struct decoding *d, const struct shape *shape, const char *bytes);
void put_labelled(struct decoding *d, const char *label, const struct shape *shape, uint64_t value);

show_number show_decimal, show_constants, show_target, show_array;
show_number show_buffer, show_hex_buffer, show_descriptor, show_pair, show_new_target;
show_number show_string;
show_memory show_struct;

/* As the shape of a case, this leaves the argument out. */
extern const struct shape shape_absent;
extern const struct shape shape_int, shape_uint, shape_ushort, shape_long, shape_ulong;
extern const struct shape shape_int64, shape_uint64, shape_time, shape_hex, shape_hex32;
extern const struct shape shape_hex64, shape_address, shape_id, shape_descriptor;
extern const struct shape shape_path, shape_string;
