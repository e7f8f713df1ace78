/* Lowering: from the clauses on one hook to the IR of one program. */
#pragma once

#include "compiler/layout.h"

struct clause_list {
	VEC_FIELDS(const struct clause *);
};

/*
 * A range of a clause's statements. A clause that is too large for one program is split into parts,
 * which the event loop runs in turn.
 */
struct clause_part {
	size_t first, end;
	/* A global that a part sets for the next: 0 to skip it, or 1 + the loop iterations left. */
	const struct variable *continuation;
};

/* The input for one program: consecutive clauses, of which only the sites on `hook` count. */
struct program_plan {
	const struct probe_hook *hook;
	struct clause_list clauses;
	struct clause_list all; /* every clause on the hook; `clauses` is a slice of this */
	struct clause_list on_error;
	struct variable_list firing_variables; /* those used by `all` and `on_error` */
	struct clause_part part; /* all zero, unless a single clause is split among programs */
	/* the clauses share one scratch slot, instead of each locking its own */
	bool claims_once;
	uint32_t watched_offset; /* see struct program */
};

void lower_program(struct ir_program *ir, struct layout *layout, const struct program_plan *plan,
		   const struct compile_options *options);

/* The rest of this file is internal to compiler/lower. */

/* The bytes of temporaries in use. Restoring an earlier mark frees those allocated since. */
struct frame_mark {
	uint32_t stack, scratch;
};

/* A clause's output is buffered, and written as one record unless the clause faults. */
struct output_buffer {
	struct operand memory; /* OPERAND_NONE if the clause prints nothing */
	struct operand length; /* a constant, unless it depends on the firing */
	uint32_t capacity;
	bool is_urgent;	 /* the record prints or clears a table, so must not be lost */
	bool is_awaited; /* the table that it acts on is deferred, so the runtime must act soon */
	bool is_stamped; /* the word before `memory` is for a stamp; see compiler/cpu_buffers.h */
	bool may_overflow;
	bool may_hold; /* the clause starts tentative tracing, whose output is held back */
};

struct jump_targets {
	uint32_t abandon; /* where to go after a fault; the output is discarded */
	uint32_t finish;  /* the normal end of the clause */
	uint32_t leave;	  /* where `return` goes: the end of the function, or of the clause */
	uint32_t loop_exit, loop_step;
	const struct variable *result;
};

/* The values that the dispatcher passes to a clause. */
struct clause_inputs {
	struct operand *values;
	/* The offset of the function's name in the constants, and the largest such offset. */
	struct operand name;
	uint32_t name_limit;
	struct operand labels[SITE_LABELS]; /* likewise; `name_limit` covers these too */
	struct operand is_numbered;
	const char *numbered_prefix; /* NULL unless some probe is named by a prefix and a number */
	struct operand probe_id;
	struct operand
		enabling; /* the epid; none unless the clause or an ERROR clause may read it */
	struct operand probe_name; /* from layout_probe_name(); none unless the output needs it */
};

struct thread_page {
	uint32_t map;
	/* a register that is NULL until the thread's storage is looked up */
	struct operand pointer;
};

/* A string, array or record in memory that BPF can load from directly. */
struct object_value {
	struct operand address;
	const struct type *type;
};

/* One copy of a string, for all the reads of it in a condition. */
struct snapshot {
	const struct node *string;
	size_t reads;
	const struct node *scope; /* the copy is made just before this part of the condition */
	struct object_value copy; /* its type is NULL until then */
};

struct lowering {
	struct ir_program *ir;
	struct layout *layout;
	const struct program_plan *plan;
	const struct compile_options *options;
	struct operand context, number;
	struct operand cookie;	/* the breakpoint's BPF cookie, if the hook tracks calls */
	struct operand visited; /* the task, if the hook visits threads */
	uint32_t map_walks;	/* how many loops over a hash map are open */
	const struct race_check *race_checks;	/* of the open loops over tables, innermost first */
	struct operand watched[WATCHED_VALUES]; /* if the hook is a watchpoint */
	VEC(struct thread_page) thread_pages;
	struct frame_mark frame;
	uint64_t reply_bytes;

	/* State that lasts for the whole firing. */
	struct variable_list firing_variables;
	/* bytes of scratch for firing_variables; if not 0, one slot is held throughout */
	uint32_t firing_bytes;
	/* where a fault is described for ERROR clauses; OPERAND_NONE if there are none */
	struct operand fault;
	bool may_fault;	    /* the code emitted so far for this clause can fault */
	bool is_on_error;   /* this is an ERROR clause, whose own faults do not fire ERROR */
	uint32_t statement; /* the statement's number in the body, from 1; 0 in the predicate */

	const struct clause *clause;
	struct clause_inputs inputs;
	const struct clause_stats *stats; /* NULL unless statistics are kept for each clause */
	struct jump_targets targets;
	struct output_buffer output;
	bool reads_quietly; /* a failed read gives zero instead of a fault */
	struct operand iterations_left;
	/* how many of the script's loops are open; retry loops do not count */
	uint32_t script_loops;
	uint32_t logical_depth; /* how many && and || are open */
	VEC(struct snapshot) snapshots;
};

enum place_kind {
	PLACE_REGISTER, /* the register `base` */
	PLACE_PRIVATE,	/* at base, in memory that only this firing uses */
	PLACE_GLOBAL,
	PLACE_THREAD,
	PLACE_ELEMENT, /* of a table; base is the address of the key */
	PLACE_FOREIGN, /* kernel or process memory at base, which the verifier sees as a number */
};

/*
 * An lvalue. It holds no pointer into a map. Pointers are computed at each access, so that none has
 * to survive a loop or a yield.
 */
struct place {
	enum place_kind kind;
	const struct type *type;
	const struct variable *variable;
	struct loc at;
	struct operand base;
	uint32_t offset;
	/* a further offset in bytes, known only at run time; or OPERAND_NONE */
	struct operand index;
	uint32_t index_limit;
	uint8_t first_bit, bit_width;
	bool is_trusted;    /* accessed by prelude code, so check_allocated() skips it */
	bool is_in_kernel;  /* a kernel struct that the prelude reads; never in user memory */
	bool is_allocated;  /* it must lie within the clause's allocations */
	bool assumes_width; /* its offset or size would differ in a 32-bit process */
	bool is_whole;	    /* not part of an array or record, so a scalar has a full 8 bytes */
};

/* memory.c */

/*
 * Allocates on the stack if possible. The memory must not be indexed at run time, nor written
 * inside a loop that begins later.
 */
struct operand temporary(struct lowering *l, uint32_t size);
struct operand scratch_temporary(struct lowering *l, uint32_t size);
struct object_value temporary_object(struct lowering *l, const struct type *type);
/*
 * Ensures that scratch extends `size` bytes past `address`. The verifier checks the largest offset
 * plus the largest length, even where both cannot occur together.
 */
void extend_reach(struct lowering *l, struct operand address, uint32_t size);
void zero_memory(struct lowering *l, struct operand address, uint32_t size);
void copy_memory(struct lowering *l, struct operand to, struct operand from, uint32_t size);
/* Returns the value in memory that can be indexed at run time, copying it if it is on the stack. */
struct object_value indexable(struct lowering *l, struct object_value value);
void clear_object(struct lowering *l, struct object_value object);
void copy_object(struct lowering *l, struct object_value to, struct object_value from);

/* ordering.c */

/*
 * Keeps loads before this point ahead of all later accesses, and stores ahead of later stores, as
 * other CPUs see them. It emits nothing for a processor that does so anyway.
 */
void memory_barrier(struct lowering *l);
/* Stores a word that other CPUs see only after all earlier accesses. */
void store_release(struct lowering *l, struct operand address, struct operand value);

/* watched.c */

/* Sets l->watched. This runs even before tracing has begun, to keep the saved value current. */
void open_watched(struct lowering *l, uint32_t ignored);

/* incidents.c */

/* `counter` is the address of the first copy, and the amount goes to this CPU's. */
void add_to_counter(struct lowering *l, struct operand counter, struct operand amount);
void count_incident(struct lowering *l, struct incident incident, struct operand value);
/* Returns the address of the counter that count_loss() increments. */
struct operand loss_counter(struct lowering *l, enum incident_kind kind,
			    const struct variable *variable);
void count_loss(struct lowering *l, enum incident_kind kind, const struct variable *variable);
void raise_fault(struct lowering *l, enum fault fault, struct operand value);
/* Raises the fault unless `a CODE b`. */
void require(struct lowering *l, uint32_t code, struct operand a, int64_t b, enum fault fault,
	     struct operand value);

/* arithmetic.c */

struct operand convert_scalar(struct lowering *l, struct operand value, const struct type *from,
			      const struct type *to);
struct operand narrow(struct lowering *l, struct operand value, const struct type *type);
struct operand arithmetic(struct lowering *l, enum operator_kind op, const struct type *type,
			  struct operand a, struct operand b);
uint32_t condition_code(enum operator_kind op, const struct type *type);

/* expressions.c */

struct operand lower_scalar(struct lowering *l, const struct node *node);
/* The result is valid until l->frame is restored to an earlier mark. */
struct object_value lower_object(struct lowering *l, const struct node *node);
void lower_effect(struct lowering *l, const struct node *node);

/* conditions.c */

/* Whether the node is a comparison, && or ||. */
bool is_truth(const struct node *node);
/* Jumps to the label if the node, as a condition, equals `when`. */
void lower_branch(struct lowering *l, const struct node *node, bool when, uint32_t label);
/* Returns the copy that the open condition has made of this place, or NULL. */
const struct object_value *snapshot_of(const struct lowering *l, const struct node *place);

/* places.c */

struct place lower_place(struct lowering *l, const struct node *node);
struct operand foreign_address(struct lowering *l, const struct place *place);
/* Returns the address of a place in the script's memory. Jumps to `absent` if it does not exist. */
struct operand place_address(struct lowering *l, const struct place *place, bool creates,
			     uint32_t absent);
struct operand load_scalar(struct lowering *l, const struct place *place);
struct object_value load_object(struct lowering *l, const struct place *place);
void store_scalar(struct lowering *l, const struct place *place, struct operand value);
void store_object(struct lowering *l, const struct place *place, struct object_value value);
struct operand extract_bits(struct lowering *l, struct operand word, struct operand first_bit,
			    unsigned width, bool is_signed);

/* update.c */

struct operand lower_update(struct lowering *l, const struct node *node);
/* Applies `op` to a place, atomically if it is shared. OP_NONE stores. Returns the old value. */
struct operand update_place(struct lowering *l, const struct place *place, enum operator_kind op,
			    const struct type *type, struct operand value);

/* foreign.c */

void read_foreign(struct lowering *l, struct operand to, uint32_t size, const struct place *from);
/* Whether BPF can load `place` without a helper, since the verifier knows each pointer's type. */
bool is_direct(const struct node *place);
struct operand direct_address(struct lowering *l, const struct node *place);
struct operand current_task(struct lowering *l);
/* Reads a value that the probe provides. On failure jumps to `failed`, or faults if that is 0. */
struct operand read_location(struct lowering *l, const struct location *location, uint32_t failed);

/* pinned_output.c */

void print_pinned_fault(struct lowering *l, const char *cause);
/* There is a value for each conversion. A scalar's `address` holds the value itself. */
void print_pinned(struct lowering *l, const struct format *format,
		  const struct object_value *values);

/* visits.c: programs that iterate over threads, and treat each in turn as the current one */

/* Loads the visited task or other object. Jumps to `ignored` if there is none. */
void open_visit(struct lowering *l, uint32_t ignored);
/* Makes the kernel return to the event loop before it visits the next thread. */
void pause_visits(struct lowering *l);
/* The iterator's struct seq_file, which takes what its reader will get. */
struct operand visit_file(struct lowering *l);
/*
 * Reads the current thread's user memory, and sets `status` to 0 or -errno. The helper call is the
 * last instruction emitted, so ir_bound_argument() can follow.
 */
struct operand read_user(struct lowering *l, struct operand status, struct operand to,
			 struct operand size, struct operand address);
/* Whether read_user() is a call of bpf_probe_read_user(). */
bool reads_user_plainly(const struct lowering *l);
/* Like bpf_probe_read_user_str(), for the visited thread. `size` is at most `limit`. */
struct operand read_visited_string(struct lowering *l, struct operand to, struct operand size,
				   uint32_t limit, struct operand address);

/* pointers.c: pointers to the script's own variables */

struct operand lower_address(struct lowering *l, const struct node *node);
/*
 * Turns a numeric address into a pointer that can be written through, by finding it among the
 * variables whose addresses were taken. Raises a fault if it is in none.
 */
struct operand own_address(struct lowering *l, const struct place *place);
/* Faults if `size` bytes of a place that belongs to the memory of alloca() are not all allocated.
 */
void check_allocated(struct lowering *l, const struct place *place, uint32_t size);
/* Jumps if the address is in the memory that copyin() and similar built-ins have filled. */
void branch_if_copied(struct lowering *l, struct operand address, uint32_t target);
/* Converts a pointer to a value that the verifier treats as a plain number. */
struct operand as_number(struct lowering *l, struct operand pointer);
struct operand lower_read_bytes(struct lowering *l, const struct node *node);
struct operand lower_write_user(struct lowering *l, const struct node *node);

/* firing.c */

/* Allocates the firing's variables. Jumps to `failed` if no scratch slot is free. */
void open_firing(struct lowering *l, uint32_t failed);
void close_firing(struct lowering *l);
bool clause_mentions(const struct clause *clause, const struct variable *variable);
void reset_clause_variables(struct lowering *l, const struct clause *clause);
struct variable_list find_firing_variables(struct arena *arena, const struct program_plan *plan);
/*
 * For each clause: whether it or a later one may read a this-> variable that an earlier one set. If
 * so, the list cannot be split into two kernel programs before that clause.
 */
const bool *find_firing_ties(struct arena *arena, const struct clause_list *clauses);

/* aggregations.c */

struct operand lower_aggregate(struct lowering *l, const struct node *node);
/* Reads an aggregation's result for one key, over all CPUs. */
struct operand lower_figure(struct lowering *l, const struct node *element);

/* threads.c */

/* Makes a register for each map of thread variables that the clauses or `other` (or NULL) use. */
void open_thread_pages(struct lowering *l, const struct node *other);
struct operand thread_storage(struct lowering *l, const struct variable *variable, bool creates,
			      uint32_t absent);
/* Whether, in this clause, a thread's variable or table belongs to the goroutine instead. */
bool is_of_goroutine(const struct lowering *l, const struct variable *variable);
struct operand lower_forget_goroutine(struct lowering *l, const struct node *node);
struct operand is_assigned(struct lowering *l, const struct variable *variable);

/* stores.c */

struct access {
	struct store *store;
	const struct variable *variable;
	struct operand key;
	struct operand address; /* the register that receives the element's address */
	struct operand
		existed; /* NONE, or a register that is set to 1 if a deletion finds the key */
};

/* Emits the code that uses a value at `address`. */
typedef void value_user(struct lowering *l, struct operand address, const void *context);

/* Runs `use` on the map of each segment that may hold keys, from number `first` on. */
void store_each_segment(struct lowering *l, const struct store *store, uint32_t first,
			value_user *use, const void *context);
/* Runs `use` on each copy of an aggregation's value: one for each CPU and each segment. */
void store_each_copy(struct lowering *l, const struct access *access, value_user *use,
		     const void *context);
/* The address of the store's count of keys, for the generation in the low half of `generation`. */
struct operand store_key_count(struct lowering *l, const struct store *store,
			       struct operand generation);

/* Find or add a key, then jump to `found` or `absent`. A new element is `first_value`, or zeros. */
void store_find(struct lowering *l, const struct access *access, uint32_t found, uint32_t absent);
void store_obtain(struct lowering *l, const struct access *access, struct operand first_value,
		  uint32_t found, uint32_t absent);
/* Jumps to `removed` if the key is now absent. Otherwise counts a loss and falls through. */
void store_remove(struct lowering *l, const struct access *access, uint32_t removed);

/* tables.c */

struct operand lower_key(struct lowering *l, const struct node *element);
uint32_t key_size_in(const struct lowering *l, uint32_t store);
/* The struct key_header of the table's current rows, as one word. */
struct operand key_header_of(struct lowering *l, const struct table *table);
struct operand table_generation(struct lowering *l, const struct table *table);
struct operand element_address(struct lowering *l, const struct place *element, bool creates,
			       uint32_t absent);
/* Jumps to `removed` if the key is now absent. Otherwise counts a loss and falls through. */
void remove_element(struct lowering *l, const struct place *element, struct operand existed,
		    uint32_t removed);
void each_copy(struct lowering *l, const struct place *element, value_user *use,
	       const void *context);
/* Whether the place is in a struct table_cell. */
bool is_cell(struct lowering *l, const struct place *place);
struct operand lower_key_count(struct lowering *l, const struct node *node);
void store_element(struct lowering *l, const struct place *element, struct operand value);
struct operand lower_exists(struct lowering *l, const struct node *node);
struct operand lower_delete(struct lowering *l, const struct node *node);

/* pins.c: locks for elements that another firing may delete, and lists that it may replace */

/* If waiting for the lock times out, a read abandons the clause, and a write is skipped. */
enum pin_kind { PIN_TO_READ, PIN_TO_WRITE, PIN_TO_EXCLUDE };

struct pin {
	enum pin_kind kind;
	struct operand ticket; /* OPERAND_NONE if the place needs no pin */
	uint32_t done;	       /* the access must leave through this label, unless it faults */
	uint32_t lost, abandon;
};

struct pin take_pin(struct lowering *l, const struct place *place, enum pin_kind kind);
void drop_pin(struct lowering *l, const struct pin *pin);

/* guarded.c: shared strings and records, in tables and globals, behind a sequence lock */

enum { CONTENDED_ATTEMPTS = 1 << 16 };

struct object_value load_guarded(struct lowering *l, const struct place *place);
void store_guarded(struct lowering *l, const struct place *place, struct object_value value);
/* Runs `change` on the value while it is locked. */
void update_guarded(struct lowering *l, const struct place *place, value_user *change,
		    const void *context);
void delete_guarded(struct lowering *l, const struct place *element, struct operand existed);

/* strings.c */

/* Counts an incident if the string is truncated. For a key, `table` names its table. */
void copy_string(struct lowering *l, struct object_value to, struct object_value from,
		 const char *table);
/* Like copy_string(), but every byte after the text becomes zero. */
void copy_padded_string(struct lowering *l, struct object_value to, struct object_value from,
			const char *table);
/*
 * Copy the head and tail of a long key; see KEY_HEAD_CHARACTERS. `to` has the whole string's type.
 * The caller zeroes the tail first.
 */
void copy_string_head(struct lowering *l, struct object_value to, struct object_value from,
		      uint32_t is_whole);
void copy_string_tail(struct lowering *l, struct object_value to, struct object_value from,
		      const char *table);
struct object_value convert_to_string(struct lowering *l, const struct node *conversion);
struct object_value lower_not_null(struct lowering *l, const struct node *node);
struct operand lower_is_null(struct lowering *l, const struct node *node);
struct object_value lower_site_label(struct lowering *l, const struct node *node);
struct object_value lower_function_name(struct lowering *l, const struct node *node);
struct operand lower_equals_text(struct lowering *l, const struct node *node);
struct operand lower_word(struct lowering *l, const struct node *node);
struct operand lower_put_string(struct lowering *l, const struct node *node);
struct operand lower_read_string(struct lowering *l, const struct node *node);
struct operand lower_touch(struct lowering *l, const struct node *node);
struct operand lower_cut(struct lowering *l, const struct node *node);

/* cpu_buffers.c */

/* A record that is ready to be written. `capacity` is the most that `length` can be. */
struct record_bytes {
	struct operand address, length;
	uint32_t capacity;
};

struct operand current_cpu_buffer(struct lowering *l);
/* Fills in the record's first word. */
void stamp_record(struct lowering *l, struct operand buffer, struct operand record);
/* Jumps to `written`, or falls through if the record must go to the shared ring. */
void write_to_cpu_buffer(struct lowering *l, struct operand buffer,
			 const struct record_bytes *record, uint32_t written);

/* output.c */

/* Whether anything in the node prints or clears. */
bool has_output(const struct node *node);
void open_output(struct lowering *l, const struct node *node);
void flush_output(struct lowering *l);
void wake_reader(struct lowering *l);
/* Hands the output so far to the event loop, which resumes at the label. */
void yield_to(struct lowering *l, uint32_t label);
struct operand lower_action(struct lowering *l, const struct node *node);
struct operand lower_clear(struct lowering *l, const struct node *node);
struct operand lower_exit(struct lowering *l, const struct node *node);

/* lists.c, stacks.c */

struct operand lower_append(struct lowering *l, const struct node *node);
struct operand lower_capture_stack(struct lowering *l, const struct node *node);
struct operand lower_page(struct lowering *l, const struct node *node);
struct operand lower_send(struct lowering *l, const struct node *node);
struct operand lower_stack_backlog(struct lowering *l, const struct node *node);

/* subroutines.c */

struct operand lower_subroutine(struct lowering *l, const struct node *node);

/* mailbox.c */

struct operand lower_ask(struct lowering *l, const struct node *node);
struct operand lower_request_preemption(struct lowering *l, const struct node *node);
struct operand lower_yield_cpu(struct lowering *l, const struct node *node);
struct operand lower_is_probed_text(struct lowering *l, const struct node *node);
struct operand lower_code_epoch(struct lowering *l, const struct node *node);

/* intrinsics.c */

/* Lowers an intrinsic whose result is scalar or void. */
struct operand lower_intrinsic(struct lowering *l, const struct node *node);

/* key_loops.c */

/* Whether the table's deletions must be counted, by note_deletion(), for loops over it to see. */
bool counts_deletions(struct lowering *l, const struct variable *table);
void note_deletion(struct lowering *l, const struct variable *table);
void lower_key_loop(struct lowering *l, const struct node *loop);

/* statements.c */

void lower_statement(struct lowering *l, const struct node *node);
/* Lowers a block's statements. Their local variables stay allocated for the caller to free. */
void lower_statements(struct lowering *l, const struct node *block);
/* One round of a loop: its test, body and step. Jumps to `end` to leave the loop. */
void lower_iteration(struct lowering *l, const struct node *loop, uint32_t end);
/* Returns the result: a register, an address, or OPERAND_NONE. */
struct operand lower_call(struct lowering *l, const struct node *call);

/* clauses.c */

/* Evaluates an expression that belongs to no clause. */
struct operand lower_alone(struct lowering *l, const struct node *node, uint32_t failed);
void lower_clause(struct lowering *l, const struct clause *clause, uint32_t program_end);
/* Whether no other clause can run at the same time, so that shared data needs no locking. */
bool runs_alone(const struct lowering *l);
/* Locks a slot of scratch, or jumps to `failed`. The event loop's programs need no claim. */
void claim_scratch(struct lowering *l, uint32_t failed);
void require_running(struct lowering *l, uint32_t program_end);
