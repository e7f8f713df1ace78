/* What the runtime and lang/prelude/core/python.pb tell each other about CPython. */
#pragma once

#include "lang/abi/stack.h"

/* The stack walker copies at most this much of a frame or code object. */
enum { PYTHON_COPY_BYTES = 256 };

/*
 * A copy of the start of an object. Reading it costs no more than reading one word. It is not
 * zeroed.
 */
struct python_copy {
	uint64_t words[PYTHON_COPY_BYTES / 8];
};

/*
 * The struct offsets of one CPython build, stored in file_note.language_data. A member that the
 * build lacks is 0.
 */
struct python_layout {
	/* Addresses, relative to the origin of the interpreter's code mapping. */
	uint32_t evaluator;		/* _PyEval_EvalFrameDefault; 0 if it has no symbol */
	uint32_t first_interpreter;	/* a pointer in _PyRuntime */
	uint32_t data_start, data_size; /* the initialised data, which holds the static objects */

	uint16_t minor_version;

	/* Offsets of members. */
	uint16_t interpreter_next, interpreter_threads;
	uint16_t thread_previous, thread_next, thread_interpreter, thread_id;
	uint16_t thread_frame; /* in 3.11 and 3.12 it leads to a _PyCFrame */
	uint16_t cframe_frame, cframe_previous;
	uint16_t frame_previous, frame_code, frame_instruction, frame_owner;
	uint16_t code_name, code_file, code_lines, code_first_line, code_first_traceable;
	uint16_t code_instructions;
	uint16_t frame_copy_index, code_copies; /* for builds with per-thread bytecode */
	uint16_t object_type, object_size;
	uint16_t string_state;
	uint16_t string_kind_bit; /* in string_state; the bits for compact and ASCII follow */
	uint16_t ascii_text, other_text; /* where the characters of a compact string start */

	uint16_t frame_size; /* how many bytes of a frame hold all the frame_ members */
	uint16_t code_size;  /* tp_basicsize, by which a code object is recognised */
};

/*
 * A FRAME_PYTHON_ENTRY ends the Python frames that one call of the evaluator runs; this enum is its
 * `value`. A FRAME_IN_PYTHON's `value` is the id of its code object (0 if unreadable), and its
 * `detail` is the instruction offset.
 */
enum python_entry {
	PYTHON_ENTRY_PLACED,   /* `place` is an address in the evaluator's C frame */
	PYTHON_ENTRY_UNPLACED, /* before 3.11 there is no such address */
	PYTHON_ENTRY_CUT,      /* like PYTHON_ENTRY_UNPLACED, and the stack was truncated here */
};

/* The characters of a string, or the contents of a bytes object. */
struct python_span {
	uint64_t address;
	uint32_t size; /* in bytes */
	/* Bytes per character. If 0, `address` is a static object's offset from `data_start`. */
	uint32_t width;
};

/* A line table with more bytes than this is truncated. */
enum { PYTHON_LINES_MAX = 1 << 20 };

enum python_part { PYTHON_NAME, PYTHON_FILE, PYTHON_LINES, PYTHON_PARTS };

/* The record of a Python code object. It is sent once, after copies of the memory in `parts`. */
struct python_code_record {
	struct record_header header;
	uint64_t id;
	uint32_t file; /* the interpreter's file number */
	int32_t first_line;
	struct python_span parts[PYTHON_PARTS];
};

extern const struct type type_python_layout, type_python_span, type_python_code_record;
extern const struct type type_python_copy;
