/* Emits the key locks (pins) for those table accesses that need them; see compiler/pins.h. */
#include "compiler/pins.h"

#include <stddef.h>

#include "compiler/lower/lower.h"
#include "lang/base/bits.h"
#include "lang/base/str.h"

/* Only this much of a string key is hashed. Keys that differ only after it share a lock. */
enum { HASHED_BYTES = 64 };

static bool is_nonzero(const struct node *value)
{
	return value->kind == NODE_CONSTANT && value->value;
}

static bool removes_or_replaces(const struct node *node, const void *wanted)
{
	const struct variable *variable = wanted;
	const bool deletes = node->intrinsic == INTRINSIC_DELETE;

	if ((!deletes && node->kind != NODE_ASSIGN) || node_child(node, 0)->variable != variable)
		return false;
	return deletes || variable->type->role == ROLE_LIST ||
	       (variable->traits.zero_deletes && type_is_scalar(variable->type) &&
		!is_nonzero(node_child(node, 1)));
}

/* Whether the value is the current thread's id, and no other thread has that id. */
static bool is_thread_id(const struct script *script, const struct node *value)
{
	while (value->kind == NODE_CONVERT && value->type->kind == TYPE_INTEGER &&
	       value->type->size >= sizeof(int32_t))
		value = node_child(value, 0);
	if (value->kind != NODE_CALL || !value->text || !value->children.count ||
	    !node_child(value, 0)->is_trusted)
		return false;
	/* Every thread outside vtrace's pid namespace has the id 0. */
	return strcmp(value->text, "initial_thread_id") == 0 ||
	       (!script->tracer.pid_namespace &&
		is_word_in(value->text, "thread_id narrow_thread_id"));
}

/* A table, and the position of one of its keys. */
struct key_position {
	const struct script *script;
	const struct variable *table;
	size_t index;
};

static bool is_element_of(const struct node *node, const void *table)
{
	return node->kind == NODE_ELEMENT && node->variable == table;
}

static bool may_be_of_other_thread(const struct node *node, const void *context)
{
	const struct key_position *key = context;

	return is_element_of(node, key->table) &&
	       (!node_child(node, key->index) ||
		!is_thread_id(key->script, node_child(node, key->index)));
}

static bool clause_any(const struct clause *clause, bool (*test)(const struct node *, const void *),
		       const void *context)
{
	return node_any(clause->predicate, test, context) || node_any(clause->body, test, context);
}

/*
 * Whether no firing of the clause can interrupt another in the same thread. Such hooks also never
 * fire in the idle threads, which all have the id 0.
 */
static bool fires_once_in_a_thread(const struct clause *clause)
{
	vec_each(own, &clause->sites)
		if (!own->site->hook->never_nests)
			return false;
	return clause->sites.count > 0;
}

static bool is_always_own_thread(const struct key_position *key)
{
	vec_each(clause, &key->script->clauses)
		if (may_run_with_others(clause) && clause_any(clause, is_element_of, key->table) &&
		    (!fires_once_in_a_thread(clause) ||
		     clause_any(clause, may_be_of_other_thread, key)))
			return false;
	return true;
}

/* Whether each element is used by only one thread, in one firing at a time, as in start[tid]. */
static bool has_private_elements(const struct script *script, const struct variable *table)
{
	for (size_t i = 0; i < table->keys.count; i++)
		if (is_always_own_thread(&(struct key_position){ script, table, i }))
			return true;
	return false;
}

static bool is_ever_excluded(const struct script *script, const struct variable *variable)
{
	vec_each(clause, &script->clauses)
		if (may_run_with_others(clause) &&
		    clause_any(clause, removes_or_replaces, variable))
			return true;
	return false;
}

static bool needs_pin(struct lowering *l, const struct place *place)
{
	const struct variable *variable = place->variable;

	if (place->kind != PLACE_ELEMENT &&
	    (place->kind != PLACE_GLOBAL || variable->type->role != ROLE_LIST))
		return false;
	if (runs_alone(l) || variable->is_per_thread || variable->holds_calls ||
	    is_guarded(variable) || is_cell(l, place))
		return false;

	struct variable_home *home = &l->layout->homes[variable->id];

	if (!home->knows_of_pins)
		home->needs_pins = is_ever_excluded(l->layout->script, variable) &&
				   !has_private_elements(l->layout->script, variable);
	home->knows_of_pins = true;
	return home->needs_pins;
}

static struct operand mix(struct ir_program *ir, struct operand hash, struct operand word)
{
	const uint64_t golden_ratio = 0x9e3779b97f4a7c15;

	return ir_alu_constant(ir, BPF_MUL, ir_alu(ir, BPF_XOR, hash, word), (int64_t)golden_ratio);
}

static struct operand ticket_for(struct lowering *l, const struct place *place)
{
	struct ir_program *ir = l->ir;
	struct operand hash = mix(ir, ir_constant(0), ir_constant(place->variable->id));
	struct operand part = ir_offset(place->base, sizeof(struct key_header));

	if (place->kind == PLACE_ELEMENT) {
		vec_each(key, &layout_table(l->layout, place->variable)->keys) {
			for (uint32_t at = 0; at < min_u64(key_head_size(*key), HASHED_BYTES);
			     at += 8)
				hash = mix(ir, hash, ir_load(ir, 8, ir_offset(part, at)));
			part = ir_offset(part, key_head_size(*key));
		}
	}
	return ir_alu_constant(ir, BPF_OR,
			       ir_alu_constant(ir, BPF_AND, hash, -(1 << PIN_COUNT_BITS)), 1);
}

static uint32_t pins_offset(struct layout *layout)
{
	if (!layout->pins_offset)
		layout->pins_offset =
			layout_reserve(layout, 0, sizeof(struct pin_stripe) << PIN_STRIPE_BITS);
	return layout->pins_offset;
}

static void wait_for(struct lowering *l, enum routine_kind kind, const struct place *place,
		     struct operand ticket, uint32_t lost)
{
	const struct operand has_succeeded = ir_register(l->ir);
	/* At the deepest loop nesting, no call frame is left for the routine's retry loop. */
	const struct routine routine = { .kind = kind,
					 .pins_offset = pins_offset(l->layout),
					 .waits = l->ir->open_loops.count < IR_LOOP_DEPTH_MAX };

	ir_call_routine(l->ir, has_succeeded, routine,
			(struct operand[IR_OPERANDS]){
				ticket, loss_counter(l, INCIDENT_CONTENDED, place->variable) });
	ir_branch_constant(l->ir, BPF_JEQ, has_succeeded, 0, lost);
}

struct pin take_pin(struct lowering *l, const struct place *place, enum pin_kind kind)
{
	struct pin pin = { .kind = kind, .done = ir_label(l->ir) };

	if (!needs_pin(l, place))
		return pin;
	pin.ticket = ticket_for(l, place);
	pin.lost = kind == PIN_TO_READ ? l->targets.abandon : ir_label(l->ir);
	wait_for(l, kind == PIN_TO_EXCLUDE ? ROUTINE_EXCLUDE : ROUTINE_PIN, place, pin.ticket,
		 pin.lost);
	if (kind == PIN_TO_EXCLUDE)
		wait_for(l, ROUTINE_DRAIN, place, pin.ticket, pin.done);
	memory_barrier(l);
	pin.abandon = l->targets.abandon;
	l->targets.abandon = ir_label(l->ir);
	return pin;
}

static void withdraw(struct lowering *l, const struct pin *pin)
{
	struct ir_program *ir = l->ir;
	const size_t side = pin->kind == PIN_TO_EXCLUDE ? offsetof(struct pin_stripe, excluders)
							: offsetof(struct pin_stripe, users);

	memory_barrier(l);

	const struct operand stripe =
		ir_alu_constant(ir, BPF_RSH, pin->ticket, 64 - PIN_STRIPE_BITS);
	const struct operand word = ir_index(
		ir, global_address(pins_offset(l->layout) + side),
		ir_alu_constant(ir, BPF_MUL, stripe, sizeof(struct pin_stripe)),
		(sizeof(struct pin_stripe) << PIN_STRIPE_BITS) - sizeof(struct pin_stripe));

	ir_align_index(ir, 8);
	ir_atomic(ir, BPF_ADD, 8, word, ir_alu(ir, BPF_SUB, ir_constant(0), pin->ticket));
}

void drop_pin(struct lowering *l, const struct pin *pin)
{
	ir_place(l->ir, pin->done);
	if (pin->ticket.kind == OPERAND_NONE)
		return;

	const uint32_t after = pin->kind == PIN_TO_READ ? ir_label(l->ir) : pin->lost;

	withdraw(l, pin);
	ir_jump(l->ir, after);
	/* Also unlock the key after a fault, such as a division by zero in an update. */
	ir_place(l->ir, l->targets.abandon);
	withdraw(l, pin);
	l->targets.abandon = pin->abandon;
	ir_jump(l->ir, pin->abandon);
	ir_place(l->ir, after);
}
