/*
 * The routines that search, add to and delete from a store; see compiler/store.h. They are written
 * in BPF directly, because the IR has no functions, and its loops would make every clause that uses
 * a table claim scratch. The verifier explores a routine again at each call.
 */
#include "compiler/bpf/routines.h"

#include <errno.h>
#include <stddef.h>

#include "compiler/bpf/allocate.h"

enum { R0, R1, R2, R3, R4, FRAME = BPF_REG_10 };

/* Registers that survive helper calls. WANTED has a bit for each segment to search. */
enum { KEY = BPF_REG_6, VALUE, SEGMENT, WANTED, SPARE_KEY = WANTED, COUNTER = WANTED };

enum {
	SLOT_INDEX = -8,
	SLOT_STATUS = -16,
	SLOT_FULL = -24,
	SLOT_REFUSED = -ROUTINE_STACK_BYTES,
};

enum label { BODY, DONE, NONE, INSERTED, NO_ROOM, FAILED, REFUSED, COUNT, DUPLICATE, LABELS };

struct writer {
	struct assembler *as;
	const struct routine *routine;
	const struct store *store;
};

#define STATE(member) ((int32_t)offsetof(struct store_state, member))

static void load_map(struct writer *w, int to, uint32_t map)
{
	asm_wide(w->as, to, BPF_PSEUDO_MAP_IDX, (int32_t)map, 0);
}

static void global_pointer(struct writer *w, int to, size_t offset)
{
	asm_wide(w->as, to, BPF_PSEUDO_MAP_IDX_VALUE, 0, (int32_t)offset);
}

static void state_pointer(struct writer *w, int to)
{
	global_pointer(w, to, w->store->state_offset);
}

static void load_state(struct writer *w, int to, int32_t member)
{
	state_pointer(w, to);
	asm_load(w->as, 8, to, to, member);
}

static void jump_if(struct writer *w, unsigned code, int reg, int32_t value, enum label label)
{
	asm_jump(w->as, code, reg, 0, value, label);
}

static void jump(struct writer *w, enum label label)
{
	jump_if(w, BPF_JA, 0, 0, label);
}

static void index_pointer(struct writer *w, int to)
{
	asm_move(w->as, to, FRAME);
	asm_alu_immediate(w->as, BPF_ADD, to, SLOT_INDEX);
}

/* R0 = the segment whose number is in SLOT_INDEX, or NULL. */
static void look_up_segment(struct writer *w)
{
	load_map(w, R1, w->store->later);
	index_pointer(w, R2);
	asm_call(w->as, BPF_FUNC_map_lookup_elem);
}

static void call_with_key(struct writer *w, enum bpf_func_id helper)
{
	asm_move(w->as, R2, KEY);
	asm_call(w->as, helper);
	if (helper == BPF_FUNC_map_lookup_elem)
		return;
	/* On older kernels the map helpers return an int, so sign-extend the result. */
	asm_alu_immediate(w->as, BPF_LSH, R0, 32);
	asm_alu_immediate(w->as, BPF_ARSH, R0, 32);
}

/* Looks up or deletes the key in each WANTED segment. Jumps to `found`, with the result in R0. */
static void try_segments(struct writer *w, int32_t first, enum bpf_func_id helper, enum label found)
{
	struct assembler *as = w->as;

	for (int32_t segment = first; segment < SEGMENTS_MAX; segment++) {
		asm_move(as, R0, WANTED);
		asm_alu_immediate(as, BPF_AND, R0, 1 << segment);

		const uint32_t unwanted = asm_skip(as, BPF_JEQ, R0, 0);
		uint32_t missing = unwanted;

		if (segment < 2) {
			load_map(w, R1, segment ? w->store->second : w->store->first);
		} else {
			asm_store_immediate(as, 4, FRAME, SLOT_INDEX, segment);
			look_up_segment(w);
			missing = asm_skip(as, BPF_JEQ, R0, 0);
			asm_move(as, R1, R0);
		}
		call_with_key(w, helper);
		jump_if(w, BPF_JNE, R0, helper == BPF_FUNC_map_lookup_elem ? 0 : -ENOENT, found);
		asm_land(as, unwanted);
		asm_land(as, missing);
	}
}

/*
 * Emits an exit that is never taken at run time, but that the verifier explores first. The verifier
 * postpones the other side of each branch until it reaches the end of the program, and limits how
 * many may be pending. With this exit, a call leaves one pending branch, instead of one for each
 * branch in the routine.
 */
void emit_routine_prologue(struct assembler *as, uint32_t body)
{
	asm_wide(as, R0, BPF_PSEUDO_MAP_IDX_VALUE, 0, offsetof(struct control, zero));
	asm_load(as, 8, R0, R0, 0);
	asm_jump(as, BPF_JEQ, R0, 0, 0, body);
	asm_exit(as, 0);
	asm_label(as, body);
}

static void end(struct writer *w)
{
	asm_label(w->as, NONE);
	asm_constant(w->as, R0, w->routine->kind == ROUTINE_ERASE ? -ENOENT : 0);
	asm_label(w->as, DONE);
	asm_put(w->as, BPF_JMP | BPF_EXIT, 0, 0, 0, 0);
}

/*
 * R1 = the map of segment number SEGMENT. The code tests a copy of SEGMENT, and is repeated before
 * each helper call, so that the verifier's three paths merge again at once.
 */
static void choose_map(struct writer *w, enum label missing)
{
	struct assembler *as = w->as;

	load_map(w, R1, w->store->first);
	if (!store_grows(w->store))
		return;
	asm_constant(as, R0, 0);
	asm_alu(as, BPF_OR, R0, SEGMENT);

	const uint32_t is_first = asm_skip(as, BPF_JEQ, R0, 0);

	load_map(w, R1, w->store->second);

	const uint32_t is_second = asm_skip(as, BPF_JEQ, R0, 1);

	asm_store(as, 4, FRAME, SLOT_INDEX, R0);
	look_up_segment(w);
	jump_if(w, BPF_JEQ, R0, 0, missing);
	asm_move(as, R1, R0);
	asm_land(as, is_first);
	asm_land(as, is_second);
}

/* Changes the store's count of keys, if it has one and R0 says that the helper succeeded. */
static void count_keys(struct writer *w, int32_t change)
{
	struct assembler *as = w->as;

	if (!w->store->counts_offset)
		return;

	const uint32_t has_failed = asm_skip(as, BPF_JNE, R0, 0);

	asm_load(as, 8, R2, KEY, 0);
	asm_alu_immediate(as, BPF_RSH, R2, 8 * offsetof(struct key_header, generation));
	asm_alu_immediate(as, BPF_AND, R2, KEY_COUNTS - 1);
	asm_alu_immediate(as, BPF_LSH, R2, 3);
	global_pointer(w, R1, w->store->counts_offset);
	asm_alu(as, BPF_ADD, R1, R2);
	asm_constant(as, R2, change);
	asm_atomic(as, 8, BPF_ADD, R1, 0, R2);
	asm_land(as, has_failed);
}

/* Inserts KEY and VALUE into the map in R1. */
static void insert(struct writer *w)
{
	asm_move(w->as, R3, VALUE);
	/* Replacing an element would free it while another firing may be using it. */
	asm_constant(w->as, R4, BPF_NOEXIST);
	call_with_key(w, BPF_FUNC_map_update_elem);
	count_keys(w, 1);
}

/* Jumps to INSERTED if the key is now present. Otherwise the error is in R0 and SLOT_STATUS. */
static void try_inserting(struct writer *w)
{
	choose_map(w, REFUSED);
	insert(w);
	jump_if(w, BPF_JEQ, R0, 0, INSERTED);
	jump_if(w, BPF_JEQ, R0, -EEXIST, INSERTED);
	asm_store(w->as, 8, FRAME, SLOT_STATUS, R0);
}

static void segment_bit(struct writer *w, int to)
{
	asm_constant(w->as, to, 1);
	asm_alu(w->as, BPF_LSH, to, SEGMENT);
}

/* Sets SEGMENT's bit in store_state.used. Leaves the store_state's address in R1. */
static void mark_used(struct writer *w)
{
	state_pointer(w, R1);
	segment_bit(w, R2);
	asm_atomic(w->as, 8, BPF_OR, R1, STATE(used), R2);
}

static void wake_runtime(struct writer *w)
{
	global_pointer(w, R1, offsetof(struct control, wants_growth));
	asm_store_immediate(w->as, 8, R1, 0, 1);
	asm_store_immediate(w->as, 4, FRAME, SLOT_INDEX, 0);
	load_map(w, R1, w->routine->wakeup_ring);
	index_pointer(w, R2);
	asm_constant(w->as, R3, sizeof(uint32_t));
	asm_constant(w->as, R4, BPF_RB_FORCE_WAKEUP);
	asm_call(w->as, BPF_FUNC_ringbuf_output);
}

/*
 * The fast path for a store that has used only its first segment. The kernel turns a map helper
 * into a direct call only if that call always has the same map.
 */
static void try_only_segment(struct writer *w)
{
	struct assembler *as = w->as;

	load_state(w, R0, STATE(used));

	const uint32_t has_more = asm_skip(as, BPF_JNE, R0, 0);

	load_map(w, R1, w->store->first);
	insert(w);

	const uint32_t has_failed = asm_skip(as, BPF_JNE, R0, 0);

	load_state(w, R0, STATE(used));
	jump_if(w, BPF_JNE, R0, 0, INSERTED);
	if (!w->routine->only_stores) {
		load_map(w, R1, w->store->first);
		call_with_key(w, BPF_FUNC_map_lookup_elem);
	}
	jump(w, DONE);
	asm_land(as, has_more);
	asm_land(as, has_failed);
}

/* Reads the current segment's number before searching, so no key in an earlier one is missed. */
static void search_before_inserting(struct writer *w)
{
	load_state(w, SEGMENT, STATE(current));
	try_only_segment(w);
	load_state(w, WANTED, STATE(used));
	asm_alu_immediate(w->as, BPF_OR, WANTED, 1);
	try_segments(w, w->store->holds_aggregations, BPF_FUNC_map_lookup_elem, DONE);
}

static void try_next_segment(struct writer *w)
{
	struct assembler *as = w->as;

	jump_if(w, BPF_JNE, R0, -E2BIG, NO_ROOM);
	asm_alu_immediate(as, BPF_ADD, SEGMENT, 1);
	asm_store(as, 4, FRAME, SLOT_INDEX, SEGMENT);
	look_up_segment(w);
	asm_constant(as, R1, 0);
	asm_alu(as, BPF_OR, R1, SEGMENT);

	const uint32_t is_second = asm_skip(as, BPF_JEQ, R1, 1);

	jump_if(w, BPF_JEQ, R0, 0, NO_ROOM);
	asm_land(as, is_second);
	mark_used(w);
	asm_move(as, R0, SEGMENT);
	asm_alu_immediate(as, BPF_SUB, R0, 1);
	asm_atomic(as, 8, BPF_CMPXCHG, R1, STATE(current), SEGMENT);
	try_inserting(w);
}

/* Deletes a spare element and retries the insertion. Wakes the runtime as the spares run down. */
static void try_with_spare(struct writer *w)
{
	struct assembler *as = w->as;

	state_pointer(w, R1);
	asm_constant(as, R0, 1);
	asm_atomic(as, 8, BPF_ADD | BPF_FETCH, R1, STATE(spares_taken), R0);
	asm_load(as, 8, R3, R1, STATE(spare_mask));
	asm_alu(as, BPF_AND, R0, R3);
	asm_alu_immediate(as, BPF_AND, R0, SPARES_MAX - 1);
	asm_alu_immediate(as, BPF_LSH, R0, 3);
	global_pointer(w, SPARE_KEY, w->routine->spare_keys_offset);
	asm_alu(as, BPF_ADD, SPARE_KEY, R0);
	asm_alu_immediate(as, BPF_RSH, R3, 3);
	asm_alu_immediate(as, BPF_RSH, R0, 3);
	asm_alu_immediate(as, BPF_ADD, R0, 1);
	asm_alu(as, BPF_AND, R0, R3);
	asm_store(as, 8, FRAME, SLOT_STATUS, R0);
	choose_map(w, REFUSED);
	asm_move(as, R2, SPARE_KEY);
	asm_call(as, BPF_FUNC_map_delete_elem);
	asm_load(as, 8, R0, FRAME, SLOT_STATUS);

	const uint32_t has_plenty = asm_skip(as, BPF_JNE, R0, 0);

	wake_runtime(w);
	asm_land(as, has_plenty);
	try_inserting(w);
}

/*
 * Retries the insertion in the hash map that has the spare elements. For an aggregation, that is
 * not the per-CPU map, since the kernel runs out of per-CPU values first.
 */
static void try_spare_segment(struct writer *w)
{
	const bool diverts = store_grows(w->store) && w->store->holds_aggregations;

	if (!diverts && !w->routine->spare_keys_offset)
		return;
	if (store_grows(w->store))
		load_state(w, SEGMENT, STATE(spare_segment));
	else
		jump_if(w, BPF_JEQ, R0, -E2BIG, FAILED);
	if (diverts) {
		mark_used(w);
		try_inserting(w);
	}
	if (w->routine->spare_keys_offset)
		try_with_spare(w);
}

static void count_failure(struct writer *w)
{
	struct assembler *as = w->as;

	asm_label(as, FAILED);
	asm_load(as, 8, COUNTER, FRAME, SLOT_FULL);
	asm_load(as, 8, R0, FRAME, SLOT_STATUS);
	jump_if(w, BPF_JEQ, R0, -E2BIG, COUNT);
	asm_label(as, REFUSED);
	asm_load(as, 8, COUNTER, FRAME, SLOT_REFUSED);
	asm_label(as, COUNT);
	asm_count(as, COUNTER);
}

static void count_down(struct writer *w)
{
	struct assembler *as = w->as;

	asm_constant(as, R0, 7);
	asm_alu(as, BPF_AND, R0, SEGMENT);

	const uint32_t is_unknown = asm_skip(as, BPF_JGE, R0, SEGMENTS_MAX);

	state_pointer(w, R1);
	asm_alu_immediate(as, BPF_LSH, R0, 3);
	asm_alu(as, BPF_ADD, R1, R0);
	asm_load(as, 8, R0, R1, STATE(countdowns));

	const uint32_t has_ended = asm_skip(as, BPF_JSLE, R0, 0);

	asm_constant(as, R0, -1);
	asm_atomic(as, 8, BPF_ADD | BPF_FETCH, R1, STATE(countdowns), R0);

	const uint32_t goes_on = asm_skip(as, BPF_JNE, R0, 1);

	wake_runtime(w);
	asm_land(as, is_unknown);
	asm_land(as, has_ended);
	asm_land(as, goes_on);
}

/*
 * Two CPUs can add the same key to different segments, if one read the current segment's number
 * just before it changed. At least one of them then finds the other's element, deletes its own and
 * counts a loss.
 */
static void check_for_duplicate(struct writer *w)
{
	struct assembler *as = w->as;

	/* A memory barrier: the atomic operation keeps later loads after the insertion. */
	asm_constant(as, R0, 0);
	asm_store(as, 8, FRAME, SLOT_INDEX, R0);
	asm_atomic(as, 8, BPF_XCHG, FRAME, SLOT_INDEX, R0);
	load_state(w, WANTED, STATE(used));
	asm_alu_immediate(as, BPF_OR, WANTED, 1);
	segment_bit(w, R0);
	asm_alu(as, BPF_XOR, WANTED, R0);
	try_segments(w, 0, BPF_FUNC_map_lookup_elem, DUPLICATE);
}

static void finish_insertion(struct writer *w)
{
	struct assembler *as = w->as;
	const bool may_duplicate = store_grows(w->store) && !w->store->holds_aggregations;

	asm_label(as, INSERTED);
	if (store_grows(w->store))
		count_down(w);
	if (may_duplicate)
		check_for_duplicate(w);
	choose_map(w, REFUSED);
	call_with_key(w, BPF_FUNC_map_lookup_elem);
	jump_if(w, BPF_JNE, R0, 0, DONE);
	jump(w, NONE);
	if (!may_duplicate)
		return;
	asm_label(as, DUPLICATE);
	choose_map(w, REFUSED);
	call_with_key(w, BPF_FUNC_map_delete_elem);
	count_keys(w, -1);
	jump(w, REFUSED);
}

static void emit_obtain(struct writer *w)
{
	asm_move(w->as, VALUE, R2);
	asm_store(w->as, 8, FRAME, SLOT_FULL, R3);
	asm_store(w->as, 8, FRAME, SLOT_REFUSED, R4);
	if (store_grows(w->store))
		search_before_inserting(w);
	try_inserting(w);
	if (store_grows(w->store))
		try_next_segment(w);
	asm_label(w->as, NO_ROOM);
	try_spare_segment(w);
	jump(w, FAILED);
	finish_insertion(w);
	count_failure(w);
}

void emit_routine(const struct assembler *caller, const struct routine *routine)
{
	uint32_t positions[LABELS] = { 0 };
	struct assembler as = { .arena = caller->arena,
				.work = caller->work,
				.program = caller->program,
				.positions = positions,
				.counter_copies = caller->counter_copies };
	struct writer w = { &as, routine, routine->store };

	emit_routine_prologue(&as, BODY);
	asm_move(&as, KEY, R1);
	if (routine->kind == ROUTINE_OBTAIN) {
		emit_obtain(&w);
	} else {
		load_state(&w, WANTED, STATE(used));
		try_segments(&w, 1,
			     routine->kind == ROUTINE_SEARCH ? BPF_FUNC_map_lookup_elem
							     : BPF_FUNC_map_delete_elem,
			     DONE);
	}
	end(&w);
	asm_end_function(&as);
}
