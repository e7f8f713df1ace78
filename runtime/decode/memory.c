/* Finds the traced process's memory among the pieces that a probe copied. */
#include "lang/base/bits.h"
#include "runtime/decode/arch.h"
#include "runtime/decode/shape.h"

/* Returns the piece after `previous`, or the first if that is NULL. NULL after the last. */
static const struct record_piece *next_piece(const struct syscall_record *record,
					     const struct record_piece *previous)
{
	const char *start = (const char *)record;
	size_t at = sizeof(*record);

	if (!record)
		return NULL;
	if (previous)
		at = (size_t)((const char *)(previous + 1) - start) +
		     (previous->kind == PIECE_COUNT ? 0 : round_up(previous->length, 8));
	if (at + sizeof(*previous) > record->size)
		return NULL;

	const struct record_piece *piece = (const struct record_piece *)(start + at);

	return piece->kind == PIECE_COUNT || at + sizeof(*piece) + piece->length <= record->size
		       ? piece
		       : NULL;
}

static const char *bytes_in(const struct syscall_record *record, uint64_t address,
			    size_t *available)
{
	const char *bytes = NULL;

	*available = 0;
	for (const struct record_piece *piece = NULL; (piece = next_piece(record, piece));) {
		const uint64_t offset = address - piece->key;

		if (piece->kind == PIECE_MEMORY && offset < piece->length &&
		    piece->length - offset > *available) {
			bytes = (const char *)(piece + 1) + offset;
			*available = piece->length - offset;
		}
	}
	return bytes;
}

/*
 * If memory could not be read at the entry, because it was paged out, the copy from the exit is
 * used.
 */
static const char *find_bytes(struct decoding *d, uint64_t address, size_t least, size_t *available)
{
	const char *bytes = bytes_in(d->reads_exit ? NULL : d->entry, address, available);

	if (*available < least)
		bytes = bytes_in(d->exit, address, available);
	if (*available >= least)
		return bytes;
	d->has_missed |= address != 0;
	return NULL;
}

const char *copied_bytes(struct decoding *d, uint64_t address, size_t *available)
{
	return find_bytes(d, address, 1, available);
}

const char *copied(struct decoding *d, uint64_t address, size_t size)
{
	size_t available;

	return find_bytes(d, address, size, &available);
}

static const struct record_piece *piece_in(const struct syscall_record *record,
					   enum piece_kind kind, uint64_t key)
{
	const struct record_piece *piece = next_piece(record, NULL);

	while (piece && (piece->kind != kind || piece->key != key))
		piece = next_piece(record, piece);
	return piece;
}

const struct record_piece *find_piece(const struct decoding *d, enum piece_kind kind, uint64_t key)
{
	return piece_in(d->reads_exit || !d->entry ? d->exit : d->entry, kind, key);
}

size_t word_size(const struct decoding *d)
{
	return d->model == MODEL_64 ? 8 : 4;
}

uint64_t integer_at(const char *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, min_u64(size, sizeof(value)));
	return value;
}

uint64_t word_at(const struct decoding *d, const char *bytes, size_t index)
{
	return integer_at(bytes + index * word_size(d), word_size(d));
}

size_t shape_size(const struct shape *shape, enum data_model model)
{
	size_t size = 0;

	if (shape->size == SIZE_OF_WORD)
		return model == MODEL_64 ? 8 : 4;
	if (shape->size == SIZE_OF_TIME)
		return model == MODEL_32 ? 4 : 8;
	if (shape->size || !shape->fields)
		return shape->size;
	for (const struct field *field = shape->fields; field->shape; field++)
		size = field_offset(field, size, model) + shape_size(field->shape, model);
	return size;
}

size_t field_offset(const struct field *field, size_t end, enum data_model model)
{
	const struct shape *shape = field->shape;
	const size_t most = model == MODEL_64 ? 8 : alignment_in_32_bit;

	if (!shape->show)
		return end;
	return round_up(end, max_u64(1, min_u64(shape_size(shape, model), most)));
}

uint64_t element_count(const struct decoding *d, const struct shape *pointer)
{
	const unsigned source = pointer->steps[0].count_from;

	return source ? word_from(d, source) : 1;
}
