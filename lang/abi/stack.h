/*
 * Data shared by the BPF stack walker in the prelude and by the runtime, which stores and names
 * stacks. The prelude sees these structs as the types declared at the end. See "Stacks" in
 * docs/development/architecture.md.
 */
#pragma once

#include "lang/abi/hotspot.h"
#include "lang/types/opaque.h"

enum {
	KERNEL_FRAMES_MAX = 127,
	NATIVE_FRAMES_MAX = 1024,
	USER_FRAMES_MAX = 1536, /* includes interpreted frames, and those that mark a gap */
	STACK_FRAMES = KERNEL_FRAMES_MAX + USER_FRAMES_MAX,
};

/* Which frames of a stack are taken, and how they are shown. */
enum stack_flag {
	STACK_KERNEL = 1 << 0, /* with neither this nor STACK_USER, both are meant */
	STACK_USER = 1 << 1,
	STACK_OUTERMOST_FIRST = 1 << 2,
	STACK_ADDRESSES = 1 << 3,
	STACK_OFFSETS = 1 << 4,
	STACK_IMAGES = 1 << 5,
	STACK_DELIMITED = 1 << 6,
	STACK_WAKER = 1 << 7, /* in a flame graph, drawn upside down on the previous stack */
	STACK_FLAGS_ALL = (1 << 8) - 1,

	/* the flags above apply; otherwise the stack's type says how it is shown */
	STACK_STYLED = 1 << 8,
	STACK_CANONICAL = 1 << 9,	/* stack_canonicalize() has replaced the id */
	STACK_REAL_DEPTH = 1 << 10,	/* inlined frames do not count towards its limit */
	STACK_COUNT_UNIT = 1 << 16,	/* the bits from here on may hold the number of frames */
	STACK_COUNT_IS_SHORT = 1 << 30, /* the walk stopped for lack of a file's unwind rules */
};

/*
 * A stack as a script's value. Equal stacks have equal ids, except that each stack that the runtime
 * has to finish unwinding gets a new one.
 */
struct stack_trace {
	uint64_t id[2]; /* a keyed fingerprint; or zero and then an enum plain_stack */
	uint64_t style; /* enum stack_flag */
};

enum plain_stack { PLAIN_EMPTY, PLAIN_LOST };

/* Frames */

enum frame_kind {
	FRAME_IN_KERNEL,
	/* `detail` has the file number (or 0) in its high half, and the file offset in its low. */
	FRAME_IN_NATIVE,
	FRAME_MARK, /* `value` is an enum stack_flaw */
	/* Frames in HotSpot's code cache; lang/abi/hotspot.h explains their `detail`. */
	FRAME_IN_JAVA_CODE,
	FRAME_IN_JAVA_BYTECODE, /* `value` is the address of the method's ConstMethod */
	FRAME_IN_JAVA_STUB,
	/* The kinds below are stored after the native frames; the runtime interleaves them. */
	FIRST_INTERPRETED_KIND,
	FRAME_IN_PYTHON, /* see lang/abi/python.h */
	FRAME_PYTHON_ENTRY,
};

/* Why frames are missing. All but FLAW_GAP, FLAW_PYTHON and FLAW_VIRTUAL_THREAD end a stack. */
enum stack_flaw {
	FLAW_GAP,	 /* code without unwind rules was skipped by frame pointer */
	FLAW_NO_RULE,	 /* no unwind rule, and the frame pointer was no help */
	FLAW_UNREADABLE, /* the stack's memory could not be read */
	FLAW_DEPTH,
	/* a file's unwind rules were not ready, nor was there room to copy the stack */
	FLAW_NO_TABLE,
	FLAW_LOST,	     /* the ring had no room for the stack's frames */
	FLAW_PYTHON,	     /* the Python frames could not be read */
	FLAW_JAVA,	     /* a Java frame's caller could not be found reliably */
	FLAW_VIRTUAL_THREAD, /* a virtual thread's outer frames are in Java's heap */
	FLAW_SWITCH,	     /* the thread was jumping to another frame or stack */
	FLAW_32_BIT_ARM,     /* such code is not unwound */
	STACK_FLAWS,
};

struct stack_frame {
	uint64_t value;	 /* an address, unless the kind says otherwise */
	uint64_t detail; /* below 1 << 48 */
	/*
	 * The low 32 bits of the stack pointer, by which Python frames are ordered among native
	 * ones.
	 */
	uint32_t place;
	uint16_t kind;	    /* enum frame_kind */
	uint16_t is_return; /* a return address, so address - 1 is looked up */
};

/* Unwind rules */

/*
 * Indexes of the registers in a walk. First comes a copy of the start of struct pt_regs, which is
 * valid only for the innermost frame. The named registers after it are the same on every processor.
 */
enum {
	SAVED_REGISTERS_MAX = 36,
	REGISTER_CALL_RESULT = SAVED_REGISTERS_MAX, /* also valid only for the innermost frame */
	REGISTER_PC,
	REGISTER_STACK,
	REGISTER_FRAME,
	REGISTER_EXTRA, /* rbx on x86-64; the link register on arm64 */
	REGISTER_CFA,	/* the caller's stack pointer */
	WALK_REGISTERS,
};

enum recovery_way { RECOVER_SAME, RECOVER_SUM, RECOVER_LOAD };

/* How to recover a caller's register: unchanged, base register + offset, or loaded from there. */
struct recovery {
	int32_t offset;
	uint16_t base, way;
};

enum rule_flag {
	RULE_ENDS = 1 << 0,	       /* the frame is the outermost */
	RULE_ENDS_IN_CHILD = 1 << 1,   /* the outermost if a system call has just returned 0 */
	RULE_IS_SIGNAL = 1 << 2,       /* the next frame was interrupted, and made no call */
	RULE_IS_GUESS = 1 << 3,	       /* the rule is a guess, and may skip frames */
	RULE_NEEDS_REGISTERS = 1 << 4, /* uses registers known only in the innermost frame */
	RULE_IS_INDEXED = 1 << 5,      /* the CFA's address adds 8 * index_register */
	RULE_IS_INFERRED = 1 << 6,     /* derived from the code, not from an unwind table */
	RULE_SWITCHES = 1 << 7,	       /* the code is switching stacks, so has no caller */
	/* the return address is in the link register, which only an interrupted frame still has */
	RULE_NEEDS_LINK = 1 << 8,
	/* the caller's stack pointer may be higher than the rule says; its frame pointer is exact
	 */
	RULE_LOSES_STACK = 1 << 9,
	/* the return address is in a scratch register, which the function's one callee leaves alone
	 */
	RULE_TRUSTS_CALLEE = 1 << 10,
	/* the frame is on a goroutine's stack, which can be found only through Go's struct g */
	RULE_RESUMES_GOROUTINE = 1 << 11,
	/* the rule has the usual form, which BPF follows faster; see is_plain() in rows.c */
	RULE_IS_PLAIN = 1 << 12,
};

/* How to unwind from a frame to its caller. It has no padding, so it can be compared as bytes. */
struct unwind_rule {
	struct recovery cfa, pc, stack, frame, extra;
	int32_t cfa_addend;
	uint16_t flags, index_register;
};

/* Unwind rules with fixed numbers. Their 32-bit versions follow, in the same order. */
enum fixed_rule {
	RULE_UNKNOWN,
	RULE_FRAME_POINTER,
	RULE_FRAMELESS, /* as at a function's entry */
	RULE_PUSHED,	/* just after the frame pointer is pushed */
	FIXED_RULES,
};

/* Two frames further apart than this are on different stacks, as with a signal stack. */
enum { FRAME_BYTES_MAX = 1 << 20 };

enum { RULES_MAX = 8192, FILES_MAX = 1 << 16 };

/* Pages: fixed-size values that the runtime puts in a BPF hash map, under 64-bit keys. */

enum { PAGE_ROWS = 240, UNWIND_PAGE_BYTES = 8 * PAGE_ROWS, PAGES_MAX = 1 << 16 };

/*
 * A node of the search tree from file offsets to unwind rules. Its key has the file number in the
 * high half, and the page number in the low.
 */
struct row_page {
	uint32_t starts[PAGE_ROWS]; /* offsets into the file; UINT32_MAX past the last */
	uint32_t values[PAGE_ROWS]; /* in a leaf a rule's number, and otherwise a page's */
};

/*
 * Identifies a file inside the kernel. stat() can report a different device, so the runtime first
 * publishes a file with device 0. For a vDSO, only `inode` is set, to its word size.
 */
struct file_key {
	uint32_t device, inode;
	uint64_t size, modified, changed;
};

/*
 * The map key of a struct file_note, which is what the runtime tells the BPF stack walker about a
 * file. Must match key_of_note() in the prelude.
 */
static inline uint64_t key_of_note(const struct file_key *key)
{
	return (key->device * UINT64_C(0x9e3779b97f4a7c15) +
		key->inode * UINT64_C(0xc2b2ae3d27d4eb4f) +
		key->size * UINT64_C(0x165667b19e3779f9) + key->modified * 3 + key->changed) |
	       UINT64_C(1) << 63;
}

enum language { LANGUAGE_NONE, LANGUAGE_PYTHON, LANGUAGE_JAVA, LANGUAGES };

enum { LANGUAGE_WORDS = 200 };

struct file_note {
	struct file_key key;
	uint32_t number;
	uint32_t levels, root; /* of its search tree of unwind rules; 0 levels if it has none */
	uint32_t language;     /* enum language, if the file is an interpreter or a VM */
	/* If an executable's code is contiguous in the file: its offset and size. */
	uint64_t code_offset, code_size;
	/*
	 * If the program links to an interpreter's library: the offset of a pointer into that
	 * library. Otherwise 0.
	 */
	uint64_t interpreter_link;
	uint64_t language_data[LANGUAGE_WORDS];
};

/* Records in the stack ring */

enum {
	STACK_RING_BYTES = 8 << 20,
	PIECE_BYTES = 4096,
	TICKET_BYTES_MAX = 256 << 10,
	JIT_SLOTS_SEARCHED = 64, /* words of a JIT frame that are searched for a return address */
	CODE_WINDOW = 8192
};

enum record_kind { RECORD_PIECE, RECORD_STACK, RECORD_PYTHON_CODE };

/* Starts every record. A ticket ties a record to the copies of memory (pieces) sent before it. */
struct record_header {
	uint64_t kind;	 /* enum record_kind */
	uint64_t ticket; /* 0 if it has no pieces */
	struct address_space space;
};

/* A copy of the process's memory, from within one page. Only the bytes in use are sent. */
struct memory_piece {
	struct record_header header;
	uint64_t address;
	uint8_t bytes[PIECE_BYTES];
};

struct code_mapping {
	uint64_t start, end;
	uint64_t origin; /* where the file's first byte would be */
	uint64_t note;	 /* the kernel address of the file_note; 0 if there is none */
	uint32_t number; /* the file number; 0 if there is no note */
	uint16_t has_file;
	uint16_t is_program; /* the executable's code, even if it was remapped */
};

/* The unwinder's state at the last native frame that it reached. */
struct walk_state {
	uint64_t registers[WALK_REGISTERS];
	uint16_t word;		/* the process's word size: 4 or 8 */
	uint16_t is_stack_lost; /* the last rule had RULE_LOSES_STACK */
	uint16_t is_innermost;
	uint16_t guess; /* the unwind rule to assume, if the frame's code has no file */
	struct code_mapping mapping;
	struct file_key key; /* identifies the mapping's file, if that has no note yet */
};

/*
 * The record of a stack, sent when it is first seen. If it has a ticket, the runtime must finish
 * unwinding it. Native frames come first, innermost first, then interpreted ones, then the
 * kernel's. Only the frames in use are sent.
 */
struct stack_record {
	struct record_header header;
	uint64_t id[2];
	uint32_t count;
	uint32_t depth; /* the frames that were asked for; 0 for all */
	struct walk_state state;
	struct stack_frame frames[STACK_FRAMES];
};

/* Memos of recent walks; see lang/prelude/core/stack_memos.pb */

/* The state of the hash that gives stacks their ids. */
struct hash_state {
	uint64_t a, b, c, d;
};

/*
 * The inputs of a walk, other than the stack words that it reads. A memo applies only if they
 * match.
 */
struct memo_key {
	uint64_t pc, stack;
	uint64_t manner;	  /* the depth, the word size, and how to treat the first frame */
	uint64_t thread, born;	  /* the thread's id with its count of execs, and its start time */
	uint64_t memory, changes; /* the mm_struct, and its count of changes to the mappings */
	struct hash_state kernel; /* the hash's state after the kernel's frames */
};

struct memo_read {
	uint64_t place; /* a user or kernel address; or the complement of a register's number */
	uint64_t word;
};

enum { MEMO_READS = 120 }; /* this makes a memo 2 KB */

struct stack_memo {
	uint64_t is_locked;
	struct memo_key key;
	uint64_t id[2];
	int64_t frame_count, read_count;
	struct memo_read reads[MEMO_READS];
};

/* The stack walker's working memory */

enum { SENT_SLOTS = 1 << 16, CACHED_MAPPINGS = 8, STACK_WINDOW_BYTES = 1024 };

/* The previous frame's registers, if it was in JIT-compiled code. Otherwise `pc` is 0. */
struct jit_frame {
	uint64_t pc, stack, frame;
	int64_t is_innermost;
};

/* Scratch memory for capturing one stack. It is not zeroed, and is passed by reference. */
struct stack_walk {
	uint64_t kernel[KERNEL_FRAMES_MAX];
	int64_t first_kernel, kernel_count;
	int64_t room;	   /* how many native frames may be stored */
	int64_t is_probed; /* a uprobe has fired, so the registers are exact */
	int64_t is_at_entry;
	int64_t is_return; /* the next frame's address is a return address */
	uint64_t memory;   /* the mm_struct */
	uint64_t frame_at,
		extra_at; /* if not 0, the addresses at which those registers were saved */
	struct unwind_rule rule;
	struct jit_frame compiled;
	struct walk_state stopped; /* where the walk stopped, while an interpreter is sought */
	int64_t mapping_count;	   /* how many were ever added to the cache */
	struct code_mapping mappings[CACHED_MAPPINGS];
	struct code_mapping interpreter; /* the first interpreter seen; its `note` is 0 if none */
	int64_t has_java; /* the walk has been in a JVM's code, which `java` describes */
	struct hotspot_layout java;
	struct stack_frame java_frame;
	/* A copy of part of the stack. A word may start at any offset below `window_limit`. */
	uint64_t window_start, window_limit;
	uint64_t window[STACK_WINDOW_BYTES / 8];
	struct hash_state hash;
	int64_t is_recalled;   /* a memo gave the record's id and count, but not its frames */
	int64_t is_repeatable; /* `memo` has recorded every input of the walk */
	int64_t memo_slot;
	struct stack_memo memo;
	struct memory_piece piece;
	struct stack_record record;
};

/* State shared by all stack captures, stored with the script's globals. */
struct stack_state {
	uint64_t secret[2]; /* the key of the hash that gives stacks their ids */
	uint64_t tickets;
	uint64_t code_address_mask;  /* removes the signature from a return address */
	uint64_t flaws[STACK_FLAWS]; /* how often each enum stack_flaw has occurred */
	struct unwind_rule rules[RULES_MAX];
	/*
	 * A cache of the ids already sent. An id's first word picks two slots, and one of them
	 * stores its second word.
	 */
	uint64_t sent[SENT_SLOTS];
};

extern const struct type type_stack;
/* Laid out as type_stack, but printed as D does: innermost first, with modules. */
extern const struct type type_frames;
extern const struct type type_walk, type_stack_state, type_file_note, type_row_page, type_recovery;
extern const struct type type_record_header, type_stack_memo;
