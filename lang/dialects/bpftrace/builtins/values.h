/* What the groups of built-ins share for taking their arguments and building their values. */
#pragma once

#include "lang/dialects/bpftrace/checker.h"

/* Calls a function of the prelude on behalf of the built-in `call`. */
#define BT_CALL_PRELUDE(b, call, function, ...)                                    \
	bt_call_prelude(b, call, function, (const struct node *[]){ __VA_ARGS__ }, \
			COUNT_OF(((const struct node *[]){ __VA_ARGS__ })))
const struct node *bt_call_prelude(struct bt_checker *b, const struct bt_node *call,
				   const char *function, const struct node **arguments,
				   size_t count);

/* "argument 2 of str()", for messages. */
const char *bt_argument_name(struct bt_checker *b, const struct bt_node *call, size_t index);
/* Like bt_integer(), but a bool or a pointer is an error. */
const struct node *bt_number_argument(struct bt_checker *b, const struct bt_node *call,
				      size_t index);
const struct node *bt_reject_argument(struct bt_checker *b, const struct bt_node *call,
				      size_t index, const char *wanted, const struct node *given);
/* Reports an error and returns false in a probe that vtrace itself runs, such as `begin`. */
bool bt_need_kernel_probe(struct bt_checker *b, const struct bt_node *call);

const struct node *bt_long(struct bt_checker *b, struct loc at, uint64_t value);
/* Member `index` of one of the built-in structs. */
const struct node *bt_part(struct bt_checker *b, const struct node *record, size_t index);
/* Adds to `sequence` a copy of the value's bytes to the start of `place`, which is no smaller. */
void bt_store_bytes(struct bt_checker *b, struct node *sequence, const struct node *place,
		    const struct node *value);
/* Adds to `sequence` a read of `count` bytes into the array. A failure is counted, and gives 0s. */
void bt_read_bytes(struct bt_checker *b, struct node *sequence, const struct node *array,
		   const struct node *count, const struct node *address);
/* Copies the value, pads the copy with zeros to `size` bytes, and returns its address. */
const struct node *bt_address_of_copy(struct bt_checker *b, struct node *sequence,
				      const struct node *value, uint64_t size);
/*
 * The address of the data that a value refers to: what a pointer or an integer holds, or where an
 * array's or a string's bytes are. `size` bytes may be read there.
 */
const struct node *bt_address_of_data(struct bt_checker *b, struct node *sequence,
				      const struct node *value, uint64_t size);
/* Adds a buffer to `sequence`, and fills it with `length` bytes of `data`, up to `capacity`. */
const struct node *bt_read_buffer(struct bt_checker *b, const struct bt_node *call,
				  struct node *sequence, const struct node *data,
				  const struct node *length, uint32_t capacity);
/* What max_strlen allows, in bytes. */
uint32_t bt_string_bytes(const struct bt_checker *b);
/* The size of a string type, without any room for a trailer. */
uint64_t bt_string_size(const struct bt_checker *b, const struct type *type);
