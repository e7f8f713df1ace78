/* The types of script values. They are shared by pointer, and freed with their arena. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "lang/base/vec.h"

enum { STRING_MAX = 4096, TASK_NAME_MAX = 15 }; /* characters, not counting the NUL */

enum type_kind {
	TYPE_ERROR, /* of an expression already reported; accepted anywhere */
	TYPE_VOID,
	TYPE_INTEGER,
	TYPE_FLOAT, /* stored as its bit pattern */
	TYPE_POINTER,
	TYPE_STRING,
	TYPE_ARRAY,
	TYPE_STRUCT,
	TYPE_UNION,
	TYPE_FUNCTION,
	TYPE_VIEW, /* an xlate to `target`: only its members can be read */
};

/* Marks the built-in structs whose members are hidden from scripts; see lang/types/opaque.h. */
enum type_role {
	ROLE_NONE,
	ROLE_IP_ADDRESS,
	ROLE_MAC_ADDRESS,
	ROLE_LIST,
	ROLE_RANGE,
	ROLE_RANGE_SLOT,
	ROLE_STACK,
	ROLE_SYMBOL,
	ROLE_BUFFER,	  /* see lang/types/tuple.h */
	ROLE_TIME,	  /* a time and its format for strftime() */
	ROLE_CGROUP,	  /* a cgroup's id, printed as its path */
	ROLE_USER,	  /* a user's id, printed as the name */
	ROLE_SYSCALL,	  /* see lang/abi/syscall_record.h; otherwise like a workspace */
	ROLE_WORKSPACE,	  /* is not zeroed, and is passed by reference */
	ROLE_STACK_STATE, /* the runtime needs this variable's address */
};

struct member {
	const char *name; /* NULL for an anonymous struct or union */
	const struct type *type;
	uint64_t bit_offset;
	uint8_t bit_width; /* 0 unless a bit-field */
};

/* The members and layout of a struct or union. */
struct record {
	VEC(struct member) members;
	uint32_t size, alignment;
	/* For a script's own struct: its nesting depth, and its members at all levels. */
	uint32_t depth, all_members;
	/*
	 * Whether the layout differs in a 32-bit process, and the bit offset of the first member
	 * that moves.
	 */
	bool depends_on_width;
	uint64_t moves_from; /* 0 if no member moves */
	bool is_complete;
	bool is_from_kernel; /* the kernel's BTF describes it */
	bool is_tuple;	     /* see lang/types/tuple.h */
	/* If set, called once to fill in the rest when it is first needed. */
	void (*complete)(struct record *record);
	void *origin; /* for `complete` */
};

/* What is known of a string's contents. Final once the whole script is checked. */
struct string_shape {
	uint32_t capacity; /* characters, not counting the NUL */
	bool is_inferred;  /* grows to fit whatever is stored in it */
	bool is_traced;	   /* may hold text from the traced system, to be escaped */
	bool may_be_null;
	bool is_task_name; /* the kernel truncates it to TASK_NAME_MAX */
	uint32_t limit;	   /* the most that it can grow to; 0 for longest_string() */
	uint32_t room;	   /* the smallest capacity of any string that this is copied to */
	bool is_settled;   /* loaded programs depend on the capacity, so it is fixed */
};

struct type_list {
	VEC_FIELDS(const struct type *);
};

/* The named values of an enum. */
struct enumeration {
	const char *tag; /* NULL if anonymous */
	VEC(struct enumerator {
		const char *name;
		int64_t value;
	})
	items;
};

struct type {
	enum type_kind kind;
	enum type_role role;
	const char *name; /* an integer's spelling, or a tag (NULL if anonymous) */
	uint8_t size;	  /* of an integer or pointer */
	bool is_signed;
	const struct type *target; /* pointee, element or result */
	uint32_t length;	   /* of an array; 0 if open-ended */
	struct type_list parameters;
	struct record *record;
	struct string_shape *string; /* for a string, or a char array that holds one in a record */
	const struct enumeration *enumeration; /* for an integer that is an enum; or NULL */

	/* For an integer that inference widened to 64 bits: the type that it started with. */
	const struct type *origin;
	bool has_narrow_bits; /* widened only to avoid overflow or mixed signs */
};

extern const struct type type_error, type_void, type_void_pointer, type_bool;
extern const struct type type_schar, type_uchar, type_short, type_ushort;
extern const struct type type_int, type_uint, type_long, type_ulong, type_float, type_double;
/* A script's `long` and size_t: like type_long and type_ulong, but 32 bits in a 32-bit process. */
extern const struct type type_word, type_uword;
/* Whether the type has a different layout in a 32-bit process. */
bool type_depends_on_width(const struct type *type);
/* True for unsigned long and its typedefs, but not for a type that inference widened. */
bool type_is_ulong(const struct type *type);
/* Plain char is signed in some dialects and unsigned in others. An array of either is text. */
extern const struct type type_char_signed, type_char_unsigned;

/* `size` is 1, 2, 4 or 8. */
const struct type *type_integer(unsigned size, bool is_signed);
/* A 64-bit integer type that remembers that it was widened from `origin`. */
const struct type *type_widened(struct arena *arena, const struct type *origin, bool is_signed,
				bool has_narrow_bits);
/* The type before it was widened. */
const struct type *type_origin(const struct type *type);
/* The type to print a value as: the type before widening, if the value fits that. */
const struct type *type_shown(const struct type *type, int64_t value);
const struct type *type_pointer(struct arena *arena, const struct type *target);
const struct type *type_array(struct arena *arena, const struct type *element, uint32_t length);
const struct type *type_string(struct arena *arena, struct string_shape shape);

/* True for integers, pointers and floating point. */
bool type_is_scalar(const struct type *type);
bool type_is_record(const struct type *type);
/* False for void, functions, and records whose members are unknown. */
bool type_is_complete(const struct type *type);
bool type_equal(const struct type *a, const struct type *b);
/*
 * Like type_equal(), but distinct structs or unions also match if they have the same name and
 * layout, as do all that they refer to. Each source file of a program has its own copy of a
 * header's structs.
 */
bool type_alike(const struct type *a, const struct type *b);

/* The size in bytes, which for a string includes the NUL. */
uint64_t type_size(const struct type *type);
uint32_t type_alignment(const struct type *type);

const struct record *type_record(const struct type *type);
/* Looks inside anonymous members too; the offset found is from the start of `type`. */
bool type_find_member(const struct type *type, const char *name, struct member *found);
/* Member number `index` of a struct, or an array's element described as a member. */
struct member type_part(const struct type *type, size_t index);

/* The value after conversion to a scalar type, extended to 64 bits. */
int64_t type_narrow(const struct type *type, int64_t value);

int64_t float_bits(const struct type *type, double value);
double float_value(const struct type *type, int64_t bits);

const char *type_spelling(struct arena *arena, const struct type *type);
