/*
 * Finds, adds and removes the element with a given key. The lookup in a store's first segment is
 * inlined, and routines handle the other segments.
 */
#include <errno.h>
#include <stddef.h>

#include "compiler/lower/lower.h"

static struct routine routine_for(enum routine_kind kind, const struct store *store)
{
	return (struct routine){ .kind = kind, .store = store };
}

static struct operand used_segments(struct lowering *l, const struct store *store)
{
	return ir_load(l->ir, 8,
		       global_address(store->state_offset + offsetof(struct store_state, used)));
}

static void branch_if_one_segment(struct lowering *l, const struct store *store, uint32_t label)
{
	ir_branch_constant(l->ir, BPF_JEQ, used_segments(l, store), 0, label);
}

static void look_in_first_segment(struct lowering *l, const struct access *access, uint32_t found)
{
	IR_CALL_INTO(l->ir, access->address, map_lookup_elem, map_operand(access->store->first),
		     access->key);
	ir_branch_constant(l->ir, BPF_JNE, access->address, 0, found);
}

void store_find(struct lowering *l, const struct access *access, uint32_t found, uint32_t absent)
{
	look_in_first_segment(l, access, found);
	if (store_grows(access->store)) {
		branch_if_one_segment(l, access->store, absent);
		ir_call_routine(l->ir, access->address, routine_for(ROUTINE_SEARCH, access->store),
				(struct operand[IR_OPERANDS]){ access->key });
		ir_branch_constant(l->ir, BPF_JNE, access->address, 0, found);
	}
	ir_jump(l->ir, absent);
}

static void use_if_found(struct lowering *l, struct operand address, value_user *use,
			 const void *context)
{
	const uint32_t absent = ir_label(l->ir);

	ir_branch_constant(l->ir, BPF_JEQ, address, 0, absent);
	use(l, address, context);
	ir_place(l->ir, absent);
}

static struct operand look_up(struct lowering *l, struct operand map, struct operand key)
{
	return IR_CALL_INTO(l->ir, ir_pointer_register(l->ir), map_lookup_elem, map, key);
}

static void each_cpu(struct lowering *l, const struct access *access, value_user *use,
		     const void *context)
{
	struct ir_program *ir = l->ir;
	const struct operand cpu = ir_copy(ir, ir_constant(0));

	/* Possible CPUs are numbered without gaps. */
	ir_begin_loop(ir, l->layout->script->tracer.possible_cpus);
	use_if_found(l,
		     IR_CALL_INTO(ir, ir_pointer_register(ir), map_lookup_percpu_elem,
				  map_operand(access->store->first), access->key, cpu),
		     use, context);
	ir_move(ir, cpu, ir_alu_constant(ir, BPF_ADD, cpu, 1));
	ir_end_loop(ir);
}

void store_each_segment(struct lowering *l, const struct store *store, uint32_t first,
			value_user *use, const void *context)
{
	struct ir_program *ir = l->ir;
	const struct operand key = scratch_temporary(l, sizeof(uint32_t));
	const struct operand next = ir_copy(ir, ir_constant(first));

	ir_begin_loop(ir, SEGMENTS_MAX - first);

	const uint32_t unused = ir_label(ir);
	const struct operand number = ir_copy(ir, next);
	const struct operand used = ir_alu_constant(ir, BPF_OR, used_segments(l, store), 1);

	ir_move(ir, next, ir_alu_constant(ir, BPF_ADD, number, 1));
	ir_branch_constant(ir, BPF_JEQ,
			   ir_alu_constant(ir, BPF_AND, ir_alu(ir, BPF_RSH, used, number), 1), 0,
			   unused);
	ir_store(ir, sizeof(uint32_t), key, number);
	use_if_found(l, look_up(l, map_operand(store->later), key), use, context);
	ir_place(ir, unused);
	ir_end_loop(ir);
}

struct search {
	struct operand key;
	value_user *use;
	const void *context;
};

static void search_map(struct lowering *l, struct operand map, const void *context)
{
	const struct search *search = context;

	use_if_found(l, look_up(l, map, search->key), search->use, search->context);
}

void store_each_copy(struct lowering *l, const struct access *access, value_user *use,
		     const void *context)
{
	const struct store *store = access->store;
	const enum bpf_map_type type = l->layout->object->maps.items[store->first].type;
	const struct search search = { access->key, use, context };
	const uint32_t done = ir_label(l->ir);

	if (type == BPF_MAP_TYPE_PERCPU_HASH || type == BPF_MAP_TYPE_PERCPU_ARRAY)
		each_cpu(l, access, use, context);
	else
		search_map(l, map_operand(store->first), &search);
	if (store_grows(store)) {
		branch_if_one_segment(l, store, done);
		search_map(l, map_operand(store->second), &search);
		store_each_segment(l, store, 2, search_map, &search);
	}
	ir_place(l->ir, done);
}

struct operand store_key_count(struct lowering *l, const struct store *store,
			       struct operand generation)
{
	struct ir_program *ir = l->ir;
	const struct operand slot = ir_alu_constant(ir, BPF_AND, generation, KEY_COUNTS - 1);
	const struct operand address =
		ir_index(ir, global_address(store->counts_offset),
			 ir_alu_constant(ir, BPF_MUL, slot, sizeof(uint64_t)),
			 (KEY_COUNTS - 1) * sizeof(uint64_t));

	ir_align_index(ir, sizeof(uint64_t));
	return address;
}

static void count_keys(struct lowering *l, const struct access *access, int64_t change)
{
	if (!access->store->counts_offset)
		return;

	const struct operand generation =
		ir_alu_constant(l->ir, BPF_RSH, ir_load(l->ir, 8, access->key),
				8 * offsetof(struct key_header, generation));

	ir_atomic(l->ir, BPF_ADD, 8, store_key_count(l, access->store, generation),
		  ir_constant(change));
}

/*
 * The counter for updates lost to a full table. A table with its own limit has one for each
 * statement that adds to it.
 */
static struct operand full_counter(struct lowering *l, const struct access *access)
{
	const struct variable *variable = access->variable;
	const bool has_stacks = layout_table(l->layout, variable)->has_stack_key;

	return layout_incident(
		l->layout,
		(struct incident){ .kind = has_stacks ? INCIDENT_STACKS_FULL : INCIDENT_TABLE_FULL,
				   .at = variable->most_keys ? l->ir->at : (struct loc){ 0 },
				   .variable = variable->name,
				   .stats = l->stats });
}

static void insert_in_line(struct lowering *l, const struct access *access, struct operand value,
			   uint32_t found, uint32_t absent)
{
	struct ir_program *ir = l->ir;
	const uint32_t is_present = ir_label(ir);
	const uint32_t is_new = access->store->counts_offset ? ir_label(ir) : is_present;
	const uint32_t is_full = ir_label(ir);
	/* Replacing an element would free it while another firing may be using it. */
	const struct operand returned =
		IR_CALL_HELPER(ir, map_update_elem, map_operand(access->store->first), access->key,
			       value, ir_constant(BPF_NOEXIST));
	/* On older kernels the helper returns an int, so ignore the upper half. */
	const struct operand status = narrow(l, returned, &type_int);

	ir_branch_constant(ir, BPF_JEQ, status, 0, is_new);
	ir_branch_constant(ir, BPF_JEQ, status, -EEXIST, is_present);
	ir_branch_constant(ir, BPF_JEQ, status, -E2BIG, is_full);
	count_loss(l, INCIDENT_TABLE_REFUSED, access->variable);
	ir_jump(ir, absent);
	ir_place(ir, is_full);
	add_to_counter(l, full_counter(l, access), ir_constant(1));
	ir_jump(ir, absent);
	if (is_new != is_present) {
		ir_place(ir, is_new);
		count_keys(l, access, 1);
	}
	ir_place(ir, is_present);
	look_in_first_segment(l, access, found);
}

static enum spare_need spares_needed(const struct lowering *l)
{
	const struct probe_hook *hook = l->plan->hook;

	/*
	 * With PREEMPT_RT a thread refills the kernel's cache of elements. It must wait for any
	 * program that runs with preemption off, and for traced threads of a higher priority.
	 */
	if (l->layout->script->tracer.is_realtime)
		return SPARES_FOR_A_BURST;
	if (hook->kind != HOOK_KERNEL || hook->is_at_kernel_edge || hook->may_sleep)
		return SPARES_NONE;
	return hook->never_bursts && !l->script_loops ? SPARES_FOR_A_FIRING : SPARES_FOR_A_BURST;
}

void store_obtain(struct lowering *l, const struct access *access, struct operand first_value,
		  uint32_t found, uint32_t absent)
{
	struct layout *layout = l->layout;
	const bool takes_spares = layout_ask_for_spares(layout, access->store, spares_needed(l));
	struct routine routine = routine_for(ROUTINE_OBTAIN, access->store);

	routine.only_stores = first_value.kind != OPERAND_NONE;
	if (first_value.kind == OPERAND_NONE)
		first_value = layout_zeros(
			layout, layout->object->maps.items[access->store->first].value_size);
	look_in_first_segment(l, access, found);
	if (takes_spares || store_grows(access->store)) {
		routine.wakeup_ring = layout_wakeup_ring(layout);
		routine.spare_keys_offset = takes_spares ? layout->object->spare_keys_offset : 0;
		ir_call_routine(
			l->ir, access->address, routine,
			(struct operand[IR_OPERANDS]){
				access->key, first_value, full_counter(l, access),
				loss_counter(l, INCIDENT_TABLE_REFUSED, access->variable) });
		ir_branch_constant(l->ir, BPF_JNE, access->address, 0, found);
	} else {
		insert_in_line(l, access, first_value, found, absent);
	}
	ir_jump(l->ir, absent);
}

void store_remove(struct lowering *l, const struct access *access, uint32_t removed)
{
	struct ir_program *ir = l->ir;
	const struct operand returned =
		IR_CALL_HELPER(ir, map_delete_elem, map_operand(access->store->first), access->key);
	const struct operand status = narrow(l, returned, &type_int);
	const uint32_t refused = ir_label(ir);
	const bool takes_note = access->existed.kind != OPERAND_NONE ||
				access->store->counts_offset ||
				counts_deletions(l, access->variable);
	const uint32_t deleted = takes_note ? ir_label(ir) : removed;

	ir_branch_constant(ir, BPF_JEQ, status, 0, deleted);
	ir_branch_constant(ir, BPF_JNE, status, -ENOENT, refused);
	if (store_grows(access->store)) {
		const struct operand error = ir_register(ir);

		branch_if_one_segment(l, access->store, removed);
		ir_call_routine(ir, error, routine_for(ROUTINE_ERASE, access->store),
				(struct operand[IR_OPERANDS]){ access->key });
		ir_branch_constant(ir, BPF_JEQ, error, 0, deleted);
		ir_branch_constant(ir, BPF_JNE, error, -ENOENT, refused);
	}
	ir_jump(ir, removed);
	if (takes_note) {
		ir_place(ir, deleted);
		note_deletion(l, access->variable);
		count_keys(l, access, -1);
		if (access->existed.kind != OPERAND_NONE)
			ir_move(ir, access->existed, ir_constant(1));
		ir_jump(ir, removed);
	}
	ir_place(ir, refused);
	count_loss(l, INCIDENT_TABLE_REFUSED, access->variable);
}
