/* Shows numbers, flags, strings, structs and arrays in strace's notation. */
#include <limits.h>

#include "lang/base/bits.h"
#include "runtime/decode/shape.h"

static const char digits[] = "0123456789abcdef";

static inline void put_digits(struct decoding *d, uint64_t number, unsigned base)
{
	char text[sizeof("18446744073709551615")];
	size_t start = sizeof(text);

	do {
		text[--start] = digits[number % base];
		number /= base;
	} while (number);
	sink_write(d->text, text + start, sizeof(text) - start);
}

void put_unsigned(struct decoding *d, uint64_t number)
{
	put_digits(d, number, 10);
}

void put_signed(struct decoding *d, int64_t number)
{
	if (number < 0)
		put(d, "-");
	put_unsigned(d, number < 0 ? -(uint64_t)number : (uint64_t)number);
}

void put_hex(struct decoding *d, uint64_t number)
{
	if (number)
		put(d, "0x");
	put_digits(d, number, 16);
}

void put_address(struct decoding *d, uint64_t address)
{
	if (address)
		put_hex(d, address);
	else
		put(d, "NULL");
}

/* Writes an escape in octal, as short as the next character allows. */
static char *escape_in_octal(char *out, unsigned char byte, bool precedes_digit)
{
	*out++ = '\\';
	if (byte >> 6 || precedes_digit)
		*out++ = digits[byte >> 6];
	if (byte >> 3 || precedes_digit)
		*out++ = digits[byte >> 3 & 7];
	*out++ = digits[byte & 7];
	return out;
}

/* Escapes bytes as in C. Only printable ASCII comes out, so the text cannot forge a line. */
static void put_escaped(struct decoding *d, const char *bytes, size_t length, bool is_in_brackets)
{
	const size_t most = length * strlen("\\377");
	char *const start = sink_claim(d->text, most);
	char *out = start;

	for (size_t i = 0; i < length; i++) {
		const unsigned char byte = (unsigned char)bytes[i];

		if (byte == '"' || byte == '\\') {
			*out++ = '\\';
			*out++ = (char)byte;
		} else if (byte >= '\t' && byte <= '\r') {
			*out++ = '\\';
			*out++ = "tnvfr"[byte - '\t'];
		} else if (byte < ' ' || byte > '~' ||
			   (is_in_brackets && (byte == '<' || byte == '>'))) {
			out = escape_in_octal(out, byte,
					      i + 1 < length && bytes[i + 1] >= '0' &&
						      bytes[i + 1] <= '7');
		} else {
			*out++ = (char)byte;
		}
	}
	d->text->used -= most - (size_t)(out - start);
}

void put_quoted(struct decoding *d, const char *bytes, size_t length)
{
	put(d, "\"");
	put_escaped(d, bytes, length, false);
	put(d, "\"");
}

static void put_quoted_hex(struct decoding *d, const char *bytes, size_t length)
{
	put(d, "\"");
	for (size_t i = 0; i < length; i++)
		sink_printf(d->text, "\\x%02x", (unsigned char)bytes[i]);
	put(d, "\"");
}

static void put_start(struct decoding *d, uint64_t address, uint64_t length,
		      void (*quote)(struct decoding *, const char *, size_t))
{
	size_t shown = min_u64(length, d->limit), available = 0;
	const char *bytes = shown ? copied_bytes(d, address, &available) : "";

	if (!bytes || !address) {
		put_address(d, address);
		return;
	}
	shown = min_u64(shown, available);
	quote(d, bytes, shown);
	if (shown < length)
		put(d, "...");
}

void put_copied_buffer(struct decoding *d, uint64_t address, uint64_t length)
{
	put_start(d, address, length, put_quoted);
}

void put_copied_string(struct decoding *d, uint64_t address, size_t most)
{
	size_t available;
	const char *bytes = copied_bytes(d, address, &available);

	if (!bytes) {
		put_address(d, address);
		return;
	}

	const size_t length = strnlen(bytes, available);

	put_quoted(d, bytes, min_u64(length, most));
	if (length > most || length == available)
		put(d, "...");
}

const char *constant_name(const struct shape *shape, uint64_t value)
{
	const struct constant *constant = shape->constants;

	while (constant->name && (value & constant->mask) != constant->bits)
		constant++;
	return constant->name;
}

const struct shape *resolve_shape(const struct decoding *d, const struct shape *shape)
{
	while (shape && shape->cases) {
		const struct shape_case *row = shape->cases;

		while (row->shape &&
		       (word_from(d, shape->selector) & shape->selector_mask) != row->value)
			row++;
		shape = row->shape ? row->shape : shape->target;
	}
	return shape == &shape_absent ? NULL : shape;
}

void put_shaped(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const unsigned bits = 8 * (unsigned)shape_size(shape, d->model);

	if (shape->prefix)
		put(d, shape->prefix);
	shape->show(d, shape, (uint64_t)extend_bits((int64_t)value, bits, shape->is_signed));
	if (shape->suffix)
		put(d, shape->suffix);
}

void put_labelled(struct decoding *d, const char *label, const struct shape *shape, uint64_t value)
{
	put(d, label);
	put_shaped(d, shape, value);
}

void put_stored(struct decoding *d, const struct shape *shape, const char *bytes)
{
	if (shape->show_bytes)
		shape->show_bytes(d, shape, bytes);
	else
		put_shaped(d, shape, integer_at(bytes, shape_size(shape, d->model)));
}

void show_decimal(struct decoding *d, const struct shape *shape, uint64_t value)
{
	if (shape->is_signed)
		put_signed(d, (int64_t)value);
	else
		put_unsigned(d, value);
}

static void show_hex(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_hex(d, value);
}

static void show_address(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_address(d, value);
}

/* Each bit goes to the first name that applies. Bits without a name follow in hex. */
void show_constants(struct decoding *d, const struct shape *shape, uint64_t value)
{
	uint64_t named = 0;

	for (const struct constant *constant = shape->constants; constant->name; constant++) {
		if ((value & constant->mask) != constant->bits || (named & constant->mask))
			continue;
		if (named)
			put(d, "|");
		put(d, constant->name);
		named |= constant->mask;
	}
	if (named && !(value & ~named))
		return;
	if (named)
		put(d, "|");
	put_hex(d, value & ~named);
	if (!named && value && shape->family)
		sink_printf(d->text, " /* %s??? */", shape->family);
}

void show_struct(struct decoding *d, const struct shape *shape, const char *bytes)
{
	const char *separator = "{";
	size_t at = 0;

	for (const struct field *field = shape->fields; field->shape; field++) {
		at = field_offset(field, at, d->model);
		if (field->name) {
			put(d, separator);
			put(d, field->name);
			put(d, "=");
			put_stored(d, field->shape, bytes + at);
			separator = ", ";
		}
		at += shape_size(field->shape, d->model);
	}
	put(d, shape->is_abridged ? ", ...}" : "}");
}

/* A pointer to an integer is shown as an array of one. */
void show_target(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const struct shape *target = shape->target;
	const char *bytes = copied(d, value, shape_size(target, d->model));

	if (!bytes) {
		put_address(d, value);
		return;
	}
	put(d, target->show ? "[" : "");
	put_stored(d, target, bytes);
	put(d, target->show ? "]" : "");
}

void show_new_target(struct decoding *d, const struct shape *shape, uint64_t value)
{
	if (!value || result_of(d) <= 0)
		return;
	put(d, " => ");
	show_target(d, shape, value);
}

static void put_elements(struct decoding *d, const struct shape *element, uint64_t address,
			 uint64_t count, uint64_t most)
{
	const size_t size = shape_size(element, d->model);
	size_t available = 0;
	const char *bytes = count && most ? copied_bytes(d, address, &available) : "";
	const size_t shown = min_u64(min_u64(count, most), available / size);

	if (!bytes || !address) {
		put_address(d, address);
		return;
	}
	put(d, "[");
	for (size_t i = 0; i < shown; i++) {
		put(d, i ? ", " : "");
		put_stored(d, element, bytes + i * size);
	}
	put(d, shown == count ? "]" : shown ? ", ...]" : "...]");
}

void show_array(struct decoding *d, const struct shape *shape, uint64_t value)
{
	put_elements(d, shape->target, value, (uint32_t)element_count(d, shape), d->limit);
}

void show_pair(struct decoding *d, const struct shape *shape, uint64_t value)
{
	put_elements(d, shape->target, value, 2, 2);
}

void show_buffer(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const uint64_t room = shape->room_from ? word_from(d, shape->room_from) : UINT64_MAX;

	put_copied_buffer(d, value, min_u64(element_count(d, shape), room));
}

void show_hex_buffer(struct decoding *d, const struct shape *shape, uint64_t value)
{
	put_start(d, value, element_count(d, shape), put_quoted_hex);
}

void show_descriptor(struct decoding *d, const struct shape *shape, uint64_t value)
{
	static const char deleted[] = " (deleted)";
	const size_t mark = strlen(deleted);
	const char *name = shape->constants ? constant_name(shape, value) : NULL;
	const struct record_piece *piece =
		name || (int64_t)value >= 0 ? find_piece(d, PIECE_PATH, (uint32_t)value) : NULL;

	if (name)
		put(d, name);
	else
		put_signed(d, (int64_t)value);
	if (!piece)
		return;

	const char *path = (const char *)(piece + 1);
	const bool is_deleted =
		piece->length > mark && memcmp(path + piece->length - mark, deleted, mark) == 0;

	put(d, "<");
	put_escaped(d, path, piece->length - (is_deleted ? mark : 0), true);
	put(d, is_deleted ? ">(deleted)" : ">");
}

/* A user or a group; -1 leaves it unchanged. */
static void show_id(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_signed(d, value == UINT32_MAX ? -1 : (int64_t)value);
}

void show_string(struct decoding *d, const struct shape *shape, uint64_t value)
{
	put_copied_string(d, value,
			  shape->steps[0].operation == COPY_PATH ? PATH_MAX - 1 : d->limit);
}

const struct shape shape_absent = { 0 };
const struct shape shape_int = { show_decimal, .size = 4, .is_signed = true };
const struct shape shape_uint = { show_decimal, .size = 4 };
const struct shape shape_ushort = { show_decimal, .size = 2 };
const struct shape shape_long = { show_decimal, .size = SIZE_OF_WORD, .is_signed = true };
const struct shape shape_ulong = { show_decimal, .size = SIZE_OF_WORD };
const struct shape shape_int64 = { show_decimal, .size = 8, .is_signed = true };
const struct shape shape_uint64 = { show_decimal, .size = 8 };
const struct shape shape_time = { show_decimal, .size = SIZE_OF_TIME, .is_signed = true };
const struct shape shape_hex = { show_hex, .size = SIZE_OF_WORD };
const struct shape shape_hex32 = { show_hex, .size = 4 };
const struct shape shape_hex64 = { show_hex, .size = 8 };
const struct shape shape_address = { show_address, .size = SIZE_OF_WORD };
const struct shape shape_id = { show_id, .size = 4 };
const struct shape shape_descriptor = { show_descriptor, .size = 4, .is_signed = true };
const struct shape shape_path = { COPIES(show_string, IN, { COPY_PATH }) };
const struct shape shape_string = { COPIES(show_string, IN, { COPY_STRING }) };
