/*
 * The intermediate representation (IR): a list of instructions for each BPF program. It has any
 * number of 64-bit virtual registers, which may be assigned more than once.
 *
 * Every jump goes forward. A loop is a region that the kernel calls repeatedly, and that is entered
 * only at its top. So a register is live from its first mention to its last, and an instruction
 * dominates a later one unless a jump from before it lands between them.
 *
 * Scratch is working memory in a map, for what does not fit the BPF stack. A clause claims (locks)
 * a slot of scratch, and releases it when done.
 */
#pragma once

#include <linux/bpf.h>

#include "compiler/store.h"
#include "lang/base/diag.h"

enum {
	IR_OPERANDS = 5,
	IR_STACK_BYTES = 128,  /* for temporaries; the rest of the stack is for spilled registers */
	IR_LOOP_DEPTH_MAX = 6, /* the kernel allows 8 frames */
	IR_ITERATIONS_MAX = 1 << 23,
};

enum operand_kind {
	OPERAND_NONE,
	OPERAND_CONSTANT,  /* the number `value` */
	OPERAND_REGISTER,  /* register `id`; plus `value`, if it holds a pointer */
	OPERAND_STACK,	   /* the address `value` bytes into the stack's temporaries */
	OPERAND_SCRATCH,   /* the address `value` bytes into the clause's scratch memory */
	OPERAND_MAP_VALUE, /* the address `value` bytes into the only value of map `id` */
	OPERAND_MAP,	   /* map `id` */
};

struct operand {
	enum operand_kind kind;
	uint32_t id;
	int64_t value;
};

/* In the comments below, a, b and c are an instruction's operands, and CODE is its `code`. */
enum ir_op {
	IR_NOTHING,
	IR_CONTEXT,	     /* result = the program's context; the first instruction */
	IR_MAP_KEY,	     /* result = the current key's address; starts a loop over a map */
	IR_MOVE,	     /* result = a */
	IR_OBSCURE,	     /* result = a; see ir_obscure() */
	IR_ALU,		     /* result = a CODE b */
	IR_EXTEND,	     /* result = the low `size` bytes of a, extended */
	IR_SWAP,	     /* result = a with its bytes reversed */
	IR_INDEX,	     /* result = the address a, plus b, which is at most `limit` */
	IR_CPU_COPY,	     /* result = the address of this CPU's copy of the counter at a */
	IR_LOAD,	     /* result = `size` bytes at a, zero-extended */
	IR_STORE,	     /* `size` bytes at a = b */
	IR_ATOMIC,	     /* [result =] the old value at a; then *a = *a CODE b */
	IR_COMPARE_EXCHANGE, /* result = the old value at a; if that was b, *a = c */
	IR_CALL, /* [result =] helper CODE; operand number `size` is clamped to any `limit` */
	IR_LABEL,
	IR_JUMP,
	IR_BRANCH, /* to the label if a CODE b */
	IR_LOOP,   /* runs the code from here to IR_LOOP_END up to a times, or for each key of map a
		    */
	IR_LOOP_END,
	IR_RETURN, /* returns a; in a loop, 0 continues and 1 breaks */
	IR_YIELD,  /* returns to the event loop, which resumes at the label */
	/*
	 * Locks a slot of scratch until the next IR_RELEASE. If no slot is free, increments the
	 * counter at a and jumps to the label. Neither instruction emits code if no scratch is used
	 * between them.
	 */
	IR_CLAIM,
	IR_RELEASE, /* unlocks the slot of the latest IR_CLAIM */
};

struct instruction {
	enum ir_op op;
	uint32_t code; /* BPF_ADD, BPF_JEQ, BPF_FUNC_... */
	uint8_t size;
	bool is_signed;
	bool is_steady;	 /* a call with no side effect, whose result is constant during a firing */
	bool is_routine; /* a call whose CODE is an index into the program's routines */
	bool is_kfunc;	 /* a call whose CODE is the BTF id of a kernel function */
	bool adds_one;	 /* adds 1 to the clamped operand, for a helper that refuses a size of 0 */
	/* a call of probe_read_user, which uses probe_read_kernel if the address is negative */
	bool reads_kernel_too;
	uint32_t result; /* a register, or 0 */
	uint32_t label;
	uint32_t limit;
	struct operand operands[IR_OPERANDS];
	struct loc at;
};

/*
 * A jump out of a loop takes two steps. The label `inside` ends the loop, and a branch after the
 * loop then goes to `target`.
 */
struct ir_escape {
	uint32_t inside, target;
};

struct ir_open_loop {
	struct operand escape_taken;
	VEC(struct ir_escape) escapes;
};

/*
 * A routine is a BPF function that a program's clauses share, for work that is rare or slow anyway.
 * The comments give its arguments and result.
 */
enum routine_kind {
	ROUTINE_SEARCH, /* (key): the element, from any of a table's maps but the first; or NULL */
	ROUTINE_ERASE, /* (key): deletes it from all of a table's maps but the first; 0 or -errno */
	/*
	 * (key, initial value, counter if full, counter if refused): finds or adds an element that
	 * was not in the first segment. NULL after counting a loss, or if the element was deleted
	 * at once.
	 */
	ROUTINE_OBTAIN,
	/* (ticket, loss counter): read-locks a key. Returns 1, or 0 after counting a loss. */
	ROUTINE_PIN,
	ROUTINE_EXCLUDE,    /* like ROUTINE_PIN, but blocks new users of the key */
	ROUTINE_DRAIN,	    /* like ROUTINE_PIN, but waits for the key's current users to finish */
	ROUTINE_SUBROUTINE, /* (workspace, scratch): a function of the prelude */
};

struct routine {
	enum routine_kind kind;
	const struct store *store;
	uint32_t wakeup_ring;	    /* the index of MAP_WAKEUP */
	uint32_t spare_keys_offset; /* of the spare elements' keys, in the globals; 0 if unused */
	uint32_t pins_offset;	    /* of the key locks, in the globals; 0 if unused */
	bool waits;		    /* retries a busy lock in a loop, which takes a call frame */
	bool only_stores; /* ROUTINE_OBTAIN may give NULL for an element that it has just added */
	const struct subroutine *subroutine;
};

/* The contents of a map that never changes. */
struct constant_map {
	uint32_t map;
	const uint8_t *bytes;
	size_t size;
};

struct ir_program {
	struct arena *arena;
	VEC(struct instruction) code;
	VEC(bool) holds_pointer;    /* by register: the verifier must be able to track its value */
	VEC(uint32_t) label_depths; /* by label: the number of loops around it */
	VEC(struct ir_open_loop) open_loops;
	VEC(struct routine) routines;
	struct loc at; /* the source location given to new instructions */
	uint32_t stack_bytes, scratch_bytes;
	uint32_t loop_depth;	 /* the deepest nesting of loops */
	uint32_t counter_copies; /* how many of them it uses; see struct object */
	/* the program has scratch memory of its own, which needs no lock and survives a yield */
	bool owns_scratch;
	bool has_thread_scratch; /* its scratch is in task storage, and not a slot of the pool */
	/* a prelude function compiled on its own; its arguments are its context and its scratch */
	bool is_subroutine;
	bool is_weakly_ordered;			  /* see struct machine_description */
	uint32_t preempt_disable, preempt_enable; /* see struct compile_options */
};

static inline struct operand ir_constant(int64_t value)
{
	return (struct operand){ .kind = OPERAND_CONSTANT, .value = value };
}

static inline struct operand ir_offset(struct operand address, int64_t bytes)
{
	address.value += bytes;
	return address;
}

static inline bool ir_ends_flow(const struct instruction *instruction)
{
	return instruction->op == IR_JUMP || instruction->op == IR_RETURN ||
	       instruction->op == IR_YIELD;
}

/* build.c */

void ir_open(struct ir_program *ir, struct arena *arena, bool owns_scratch);
struct operand ir_register(struct ir_program *ir);
struct operand ir_pointer_register(struct ir_program *ir);
/* Makes a label, which must be placed in the loop that is open now. */
uint32_t ir_label(struct ir_program *ir);

void ir_add(struct ir_program *ir, struct instruction instruction);
void ir_move(struct ir_program *ir, struct operand to, struct operand from);
/* Copies to a new register, so that either can be assigned later without changing the other. */
struct operand ir_copy(struct ir_program *ir, struct operand from);
/*
 * Makes a copy that the verifier knows nothing about, so that branches can test it as it is. Use it
 * only in a tree of tests, none of which is decided by the ones before it.
 */
struct operand ir_obscure(struct ir_program *ir, struct operand value);
struct operand ir_alu(struct ir_program *ir, uint32_t code, struct operand a, struct operand b);
struct operand ir_alu_constant(struct ir_program *ir, uint32_t code, struct operand a, int64_t b);
struct operand ir_extend(struct ir_program *ir, struct operand value, unsigned size,
			 bool is_signed);
struct operand ir_swap(struct ir_program *ir, struct operand value);
struct operand ir_index(struct ir_program *ir, struct operand address, struct operand bytes,
			uint32_t limit);
/* Promises that the last ir_index() is a multiple of `size`, which an atomic access needs. */
void ir_align_index(struct ir_program *ir, unsigned size);
struct operand ir_cpu_copy(struct ir_program *ir, struct operand counter);
struct operand ir_load(struct ir_program *ir, unsigned size, struct operand address);
struct operand ir_load_pointer(struct ir_program *ir, struct operand address);
void ir_store(struct ir_program *ir, unsigned size, struct operand address, struct operand value);
struct operand ir_atomic(struct ir_program *ir, uint32_t code, unsigned size,
			 struct operand address, struct operand value);
struct operand ir_compare_exchange(struct ir_program *ir, struct operand address,
				   struct operand expected, struct operand value);

/* These emit a call whose value goes to `result`. `arguments` ends at the first OPERAND_NONE. */
struct operand ir_call_into(struct ir_program *ir, struct operand result, enum bpf_func_id helper,
			    const struct operand arguments[IR_OPERANDS]);
void ir_call_routine(struct ir_program *ir, struct operand result, struct routine routine,
		     const struct operand arguments[IR_OPERANDS]);
struct operand ir_steady_call(struct ir_program *ir, struct operand result,
			      enum bpf_func_id helper);
/* Calls a kernel function that has no parameters or result. Emits nothing if `btf_id` is 0. */
void ir_call_kfunc(struct ir_program *ir, uint32_t btf_id);
/* Clamps an argument of the last call to `limit`, so that the verifier can see its range. */
void ir_bound_argument(struct ir_program *ir, unsigned argument, uint32_t limit);

#define IR_CALL_INTO(ir, result, helper, ...) \
	ir_call_into(ir, result, BPF_FUNC_##helper, (struct operand[IR_OPERANDS]){ __VA_ARGS__ })
#define IR_CALL_HELPER(ir, helper, ...) IR_CALL_INTO(ir, ir_register(ir), helper, __VA_ARGS__)

void ir_place(struct ir_program *ir, uint32_t label);
void ir_jump(struct ir_program *ir, uint32_t label);
void ir_branch(struct ir_program *ir, uint32_t code, struct operand a, struct operand b,
	       uint32_t label);
void ir_branch_constant(struct ir_program *ir, uint32_t code, struct operand a, int64_t b,
			uint32_t label);
void ir_return(struct ir_program *ir, int64_t value);
void ir_yield(struct ir_program *ir, uint32_t label);

/* Reaching the end of the body starts the next iteration. */
void ir_begin_loop(struct ir_program *ir, uint32_t most_iterations);
/* Begins a loop over a hash map's elements, and returns the address of the current one's key. */
struct operand ir_begin_map_loop(struct ir_program *ir, struct operand map);
void ir_end_loop(struct ir_program *ir);

/* Returns the opposite condition: BPF_JNE for BPF_JEQ, and so on. */
uint32_t ir_negate(uint32_t code);

/* optimise.c, propagate.c */

void ir_optimise(struct ir_program *ir, struct constant_map constants);
/*
 * Folds constants, propagates copies, reuses addresses, skips tests that are decided, and removes
 * unreachable code.
 */
void ir_propagate(struct ir_program *ir, struct constant_map constants, struct arena *arena);

/* print.c */

void ir_print(const struct ir_program *ir, FILE *out);
const char *ir_alu_spelling(uint32_t code);
const char *ir_condition_spelling(uint32_t code);
const char *ir_helper_name(uint32_t helper);
