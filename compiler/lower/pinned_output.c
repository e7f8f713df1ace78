/* The printf of a pinned iterator, which has the kernel write the text to the file's reader. */
#include <string.h>

#include "compiler/lower/lower.h"

/* Copies `length` bytes to a temporary, and ends them with a NUL. */
static struct operand store_text(struct lowering *l, const char *text, size_t length)
{
	const struct operand copy = temporary(l, (uint32_t)(length / 8 + 1) * 8);

	for (size_t i = 0; i <= length; i += sizeof(int32_t)) {
		int32_t word = 0;

		memcpy(&word, text + i, length - i < sizeof(word) ? length - i : sizeof(word));
		ir_store(l->ir, sizeof(word), ir_offset(copy, (int64_t)i), ir_constant(word));
	}
	return copy;
}

static const char *kernel_conversion(struct arena *arena, const struct format_piece *piece)
{
	const bool is_long = piece->size && !strchr("scp", piece->letter);

	return arena_printf(arena, "%%%s%s%s%s%s%s%c", piece->flags & FORMAT_LEFT ? "-" : "",
			    piece->flags & FORMAT_PLUS ? "+" : "",
			    piece->flags & FORMAT_SPACE ? " " : "",
			    piece->flags & FORMAT_ZERO ? "0" : "",
			    piece->width > 0 ? arena_printf(arena, "%d", piece->width) : "",
			    is_long ? "ll" : "", piece->letter);
}

static void print_value(struct lowering *l, const struct format_piece *piece, struct operand value)
{
	const char *text = kernel_conversion(l->ir->arena, piece);
	const struct operand format = store_text(l, text, strlen(text));
	const struct operand argument = temporary(l, sizeof(uint64_t));

	ir_store(l->ir, sizeof(uint64_t), argument, value);
	IR_CALL_HELPER(l->ir, seq_printf, visit_file(l), format,
		       ir_constant((int64_t)strlen(text) + 1), argument,
		       ir_constant(sizeof(uint64_t)));
}

void print_pinned(struct lowering *l, const struct format *format,
		  const struct object_value *values)
{
	vec_each(piece, &format->pieces) {
		/* The kernel's formats may hold only ASCII, so literal text is written as it is. */
		if (piece->length) {
			const struct operand text = store_text(l, piece->text, piece->length);

			IR_CALL_HELPER(l->ir, seq_write, visit_file(l), text,
				       ir_constant((int64_t)piece->length));
		}
		if (piece->conversion != CONVERT_NOTHING)
			print_value(l, piece, (values++)->address);
	}
}

/* vtrace has ended by the time of a fault, so the report goes to the file's reader. */
void print_pinned_fault(struct lowering *l, const char *cause)
{
	const struct frame_mark mark = l->frame;
	const char *line = arena_printf(l->ir->arena, "vtrace: fault at line %d: %s\n",
					(int)l->ir->at.line, cause);
	const struct operand text = store_text(l, line, strlen(line));

	IR_CALL_HELPER(l->ir, seq_write, visit_file(l), text, ir_constant((int64_t)strlen(line)));
	l->frame = mark;
}
