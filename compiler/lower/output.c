/* Gathers a clause's output into one record, and yields when it must be printed at once. */
#include <stddef.h>

#include "compiler/lower/lower.h"
#include "lang/base/bits.h"

/* A clause that can print more than this sends its output in parts. */
enum { PROBE_BUFFER_BYTES = 16 << 10, OWNED_BUFFER_BYTES = 256 << 10 };

/* The size of an ACTION_SUSPEND_HOLDING or ACTION_RESUME_HOLDING entry. */
enum { HOLD_MARKER_BYTES = 2 * sizeof(uint64_t) };

struct output_needs {
	uint64_t total; /* bytes, if each entry is written once */
	uint32_t largest;
	bool repeats; /* some entry is in a loop */
	bool varies;  /* the record's length depends on the firing */
};

static bool is_entry(const struct node *node)
{
	return node->intrinsic == INTRINSIC_ACTION ||
	       (node->intrinsic == INTRINSIC_CLEAR && node->tables.items[0]->keeps_rows);
}

static bool is_output(const struct node *node, const void *unused)
{
	(void)unused;
	return is_entry(node) || node->intrinsic == INTRINSIC_CLEAR;
}

static bool is_hold(const struct node *node, const void *unused)
{
	(void)unused;
	return node->intrinsic == INTRINSIC_ACTION && node->action == ACTION_HOLD;
}

static bool is_deferred(const struct node *node, const void *unused)
{
	(void)unused;
	return node->tables.count && node->tables.items[0]->traits.is_deferred;
}

bool has_output(const struct node *node)
{
	return node_any(node, is_output, NULL);
}

static uint32_t entry_size(const struct node *node)
{
	uint64_t size = (1 + node->tables.count) * sizeof(uint64_t);

	vec_each(field, &node->children)
		size += value_size((*field)->type);
	return (uint32_t)min_u64(size, INT32_MAX);
}

/* Whether a value takes only its used bytes in a record. */
static bool has_varying_size(const struct type *type)
{
	return value_is_packed(type) || type->role == ROLE_SYSCALL;
}

static void measure(const struct node *node, bool is_certain, bool in_loop, bool in_call,
		    struct output_needs *needs)
{
	if (!node)
		return;
	vec_each(child, &node->children) {
		measure(*child, is_certain && node->kind == NODE_BLOCK,
			in_loop || node->kind == NODE_LOOP, in_call || node->kind == NODE_CALL,
			needs);
		needs->varies |= *child && is_entry(node) && has_varying_size((*child)->type);
	}
	needs->varies |= (node->kind == NODE_RETURN && !in_call) ||
			 node->intrinsic == INTRINSIC_EXIT || node->intrinsic == INTRINSIC_LEAVE ||
			 node->intrinsic == INTRINSIC_CLEAR;
	if (!is_entry(node))
		return;
	needs->total += entry_size(node);
	needs->largest = (uint32_t)max_u64(needs->largest, entry_size(node));
	needs->repeats |= in_loop;
	needs->varies |= !is_certain;
}

void open_output(struct lowering *l, const struct node *node)
{
	const bool is_owned = l->ir->owns_scratch;
	const uint64_t limit = is_owned ? OWNED_BUFFER_BYTES : PROBE_BUFFER_BYTES;
	struct output_buffer *output = &l->output;
	struct output_needs needs = { 0 };

	measure(node, true, false, false, &needs);
	*output = (struct output_buffer){ .is_urgent = acts_on_tables(node),
					  .is_awaited = node_any(node, is_deferred, NULL) };
	if (!needs.total)
		return;
	/* In the event loop's programs, a loop that prints yields after each iteration. */
	output->may_overflow = needs.total > limit || (needs.repeats && !is_owned);
	output->capacity =
		(uint32_t)(output->may_overflow ? max_u64(limit, needs.largest) : needs.total);
	output->may_hold = node_any(node, is_hold, NULL);
	output->capacity += output->may_hold ? 2 * HOLD_MARKER_BYTES : 0;
	l->reply_bytes += needs.total;
	output->is_stamped = !is_owned && layout_cpu_buffers(l->layout);

	const uint32_t stamp = output->is_stamped ? STAMP_BYTES : 0;

	if (needs.varies || output->may_overflow || is_owned) {
		output->memory = ir_offset(scratch_temporary(l, stamp + output->capacity), stamp);
		output->length = ir_copy(l->ir, ir_constant(0));
	} else {
		output->memory = ir_offset(temporary(l, stamp + output->capacity), stamp);
		output->length = ir_constant(0);
	}
}

static void set_length(struct lowering *l, struct operand length)
{
	if (l->output.length.kind == OPERAND_CONSTANT)
		l->output.length = length;
	else
		ir_move(l->ir, l->output.length, length);
}

/* Waking the reader costs a hundred times more than a record, so wake it only for a batch. */
static struct operand wakeup_flags(struct lowering *l, struct operand ring)
{
	struct ir_program *ir = l->ir;
	const struct operand wake_at = global_address(offsetof(struct control, wake_at));
	const struct operand flags = ir_copy(ir, ir_constant(BPF_RB_NO_WAKEUP));
	const uint32_t done = ir_label(ir);

	if (ir->owns_scratch)
		return flags;
	if (l->output.is_awaited)
		return ir_constant(BPF_RB_FORCE_WAKEUP);

	const struct operand threshold = ir_load(ir, 8, wake_at);

	ir_branch_constant(ir, BPF_JEQ, threshold, 0, done);
	ir_branch(ir, BPF_JLT,
		  IR_CALL_HELPER(ir, ringbuf_query, ring, ir_constant(BPF_RB_AVAIL_DATA)),
		  threshold, done);
	ir_store(ir, 8, wake_at, ir_constant(0));
	ir_move(ir, flags, ir_constant(BPF_RB_FORCE_WAKEUP));
	ir_place(ir, done);
	return flags;
}

/*
 * Jumps to `is_full` if an ordinary record would use the last quarter of the ring. That is kept for
 * records that print or clear a table, since losing one would lose the whole table. With many CPUs,
 * it also jumps if the record cannot fit at all, so that a storm of losses takes no lock.
 */
static void check_room(struct lowering *l, struct operand ring, struct operand length,
		       uint32_t is_full)
{
	struct ir_program *ir = l->ir;
	const bool leaves_headroom = !l->output.is_urgent && l->layout->has_urgent_records;
	const uint32_t fits = ir_label(ir);

	if (ir->owns_scratch || !(leaves_headroom || l->output.is_stamped))
		return;

	const struct operand used =
		IR_CALL_HELPER(ir, ringbuf_query, ring, ir_constant(BPF_RB_AVAIL_DATA));
	const struct operand size =
		IR_CALL_HELPER(ir, ringbuf_query, ring, ir_constant(BPF_RB_RING_SIZE));
	/* A record has a header, and the kernel never fills a ring's last word. */
	const struct operand kept = leaves_headroom ? ir_alu_constant(ir, BPF_RSH, size, 2)
						    : ir_constant(BPF_RINGBUF_HDR_SZ + 8);

	ir_branch_constant(ir, BPF_JEQ, used, 0, fits);
	ir_branch(ir, BPF_JGT, ir_alu(ir, BPF_ADD, used, length), ir_alu(ir, BPF_SUB, size, kept),
		  is_full);
	ir_place(ir, fits);
}

static struct operand length_plus(struct lowering *l, struct operand bytes)
{
	const struct operand length = l->output.length;

	return length.kind == OPERAND_CONSTANT ? ir_offset(length, bytes.value)
					       : ir_alu(l->ir, BPF_ADD, length, bytes);
}

/*
 * Stamps the output, and jumps to `written` if the CPU's buffer takes it. Returns the record to
 * write to the shared ring otherwise.
 */
static struct record_bytes try_cpu_buffer(struct lowering *l, uint32_t written)
{
	const struct output_buffer *output = &l->output;
	const struct operand buffer = current_cpu_buffer(l);

	stamp_record(l, buffer, ir_offset(output->memory, -STAMP_BYTES));

	const struct record_bytes record = { ir_offset(output->memory, -STAMP_BYTES),
					     length_plus(l, ir_constant(STAMP_BYTES)),
					     STAMP_BYTES + output->capacity };

	if (!output->is_urgent)
		write_to_cpu_buffer(l, buffer, &record, written);
	return record;
}

void flush_output(struct lowering *l)
{
	struct ir_program *ir = l->ir;
	const struct output_buffer *output = &l->output;

	if (output->memory.kind == OPERAND_NONE)
		return;

	struct record_bytes record = { output->memory, output->length, output->capacity };
	const uint32_t is_full = ir_label(ir);
	const uint32_t done = ir_label(ir);

	ir_branch_constant(ir, BPF_JEQ, output->length, 0, done);
	if (output->is_stamped)
		record = try_cpu_buffer(l, done);

	const struct operand ring =
		map_operand(ir->owns_scratch ? layout_reply_ring(l->layout, l->reply_bytes)
					     : layout_event_ring(l->layout, record.capacity));

	check_room(l, ring, record.length, is_full);

	const struct operand status = IR_CALL_HELPER(ir, ringbuf_output, ring, record.address,
						     record.length, wakeup_flags(l, ring));

	ir_bound_argument(ir, 2, record.capacity);
	ir_branch_constant(ir, BPF_JEQ, status, 0, done);
	ir_place(ir, is_full);
	count_loss(l, INCIDENT_RING_FULL, NULL);
	ir_place(ir, done);
	set_length(l, ir_constant(0));
}

/* Returns the address at which to append up to `size` bytes. */
static struct operand output_position(struct lowering *l, uint32_t size)
{
	const struct output_buffer *output = &l->output;

	if (output->length.kind == OPERAND_CONSTANT)
		return ir_offset(output->memory, output->length.value);
	return ir_index(l->ir, output->memory, output->length, output->capacity - size);
}

static void advance(struct lowering *l, struct operand bytes)
{
	set_length(l, length_plus(l, bytes));
}

static void append_packed(struct lowering *l, struct object_value string)
{
	struct ir_program *ir = l->ir;
	const struct operand bytes = IR_CALL_HELPER(
		ir, probe_read_kernel_str, output_position(l, value_size(string.type)),
		ir_constant((int64_t)type_size(string.type)), string.address);

	advance(l, ir_alu_constant(ir, BPF_AND, ir_alu_constant(ir, BPF_ADD, bytes, 7), ~7));
}

/* Appends a struct syscall_record, which starts with its size. An empty one still takes a word. */
static void append_sized(struct lowering *l, struct object_value record)
{
	struct ir_program *ir = l->ir;
	const uint32_t most = value_size(record.type);
	const struct operand bytes = ir_copy(ir, ir_load(ir, 4, record.address));
	const uint32_t is_filled = ir_label(ir);

	ir_branch_constant(ir, BPF_JNE, bytes, 0, is_filled);
	ir_move(ir, bytes, ir_constant(8));
	ir_place(ir, is_filled);
	IR_CALL_HELPER(ir, probe_read_kernel, output_position(l, most), bytes, record.address);
	ir_bound_argument(ir, 1, most);
	advance(l, bytes);
}

/* Appends the fields that come before the next packed string, and returns their number. */
static size_t append_fixed(struct lowering *l, const struct object_value *fields, size_t available)
{
	uint32_t size = 0;
	size_t count = 0;

	for (; count < available && !has_varying_size(fields[count].type); count++)
		size += value_size(fields[count].type);

	struct operand position = output_position(l, size);

	for (size_t i = 0; i < count; i++) {
		if (type_is_scalar(fields[i].type))
			ir_store(l->ir, 8, position, fields[i].address);
		else
			copy_memory(l, position, fields[i].address,
				    fields[i].type->kind == TYPE_STRING
					    ? value_size(fields[i].type)
					    : (uint32_t)type_size(fields[i].type));
		position = ir_offset(position, value_size(fields[i].type));
	}
	advance(l, ir_constant(size));
	return count;
}

/* Adds the action to the object. Returns its index, as the first field of an entry. */
static struct object_value add_action(struct lowering *l, struct action action)
{
	struct object *object = l->layout->object;

	vec_push(l->layout->arena, &object->actions, action);
	return (struct object_value){ ir_constant((int64_t)object->actions.count - 1), &type_long };
}

static void append_hold_marker(struct lowering *l, enum action_kind kind)
{
	struct action action = { .kind = kind, .value = l->clause->ordinal };

	vec_push(l->layout->arena, &action.fields, &type_long);

	const struct object_value fields[] = {
		add_action(l, action),
		{ read_location(l, &(struct location){ .kind = LOCATION_TASK }, 0), &type_long },
	};

	l->reply_bytes += HOLD_MARKER_BYTES;
	append_fixed(l, fields, COUNT_OF(fields));
}

/* Sends the clause's output so far. Records of other firings may come between the parts. */
static void flush_part(struct lowering *l)
{
	if (l->output.may_hold)
		append_hold_marker(l, ACTION_SUSPEND_HOLDING);
	flush_output(l);
	if (l->output.may_hold)
		append_hold_marker(l, ACTION_RESUME_HOLDING);
}

void yield_to(struct lowering *l, uint32_t label)
{
	flush_part(l);
	ir_yield(l->ir, label);
}

/* fields[0] is filled in here, with the action. A scalar field's `address` holds its value. */
static void append_entry(struct lowering *l, const struct node *node, struct object_value *fields)
{
	const size_t count = 1 + node->tables.count + node->children.count;
	struct action action = { .kind = node->action,
				 .at = node->at,
				 .format = node->format,
				 .report = node->report,
				 .shown = node->shown,
				 .value = (uint32_t)node->value,
				 .names_probe = l->inputs.probe_name.kind != OPERAND_NONE };

	vec_each(table, &node->tables)
		vec_push(l->layout->arena, &action.tables, layout_home(l->layout, *table)->offset);
	for (size_t i = 1; i < count; i++)
		vec_push(l->layout->arena, &action.fields, fields[i].type);
	if (node->format)
		vec_each(piece, &node->format->pieces)
			l->layout->object->captures_stacks |=
				piece->conversion == CONVERT_USER_NAME;
	fields[0] = add_action(l, action);
	if (action.names_probe)
		fields[0].address = ir_alu(
			l->ir, BPF_OR, ir_alu_constant(l->ir, BPF_LSH, l->inputs.probe_name, 32),
			fields[0].address);

	if (l->output.may_overflow) {
		const uint32_t needed =
			entry_size(node) + (l->output.may_hold ? HOLD_MARKER_BYTES : 0);
		const uint32_t has_room = ir_label(l->ir);

		ir_branch_constant(l->ir, BPF_JLE, l->output.length, l->output.capacity - needed,
				   has_room);
		flush_part(l);
		ir_place(l->ir, has_room);
	}
	for (size_t i = 0; i < count;) {
		if (value_is_packed(fields[i].type))
			append_packed(l, fields[i++]);
		else if (fields[i].type->role == ROLE_SYSCALL)
			append_sized(l, fields[i++]);
		else
			i += append_fixed(l, fields + i, count - i);
	}
}

static bool assigns(const struct node *node, const void *unused)
{
	(void)unused;
	return node->kind == NODE_ASSIGN;
}

/* Evaluates a field. A variable is used in place, unless a later field may assign to it. */
static struct object_value lower_field(struct lowering *l, const struct node *value,
				       bool may_change)
{
	if (type_is_scalar(value->type))
		return (struct object_value){ lower_scalar(l, value), value->type };
	if (!may_change || (value->kind != NODE_VARIABLE && value->intrinsic != INTRINSIC_NOT_NULL))
		return lower_object(l, value);

	const struct object_value copy = temporary_object(l, value->type);

	copy_object(l, copy, lower_object(l, value));
	return copy;
}

/* Evaluates a record's fields, leaving room in front for the action and each table's generation. */
static struct object_value *lower_fields(struct lowering *l, const struct node *node)
{
	const size_t first = 1 + node->tables.count;
	struct object_value *fields =
		ARENA_ARRAY(l->ir->arena, struct object_value, first + node->children.count);
	const bool may_change = node_any(node, assigns, NULL);

	for (size_t i = 0; i < node->children.count; i++) {
		fields[first + i] = lower_field(l, node_child(node, i), may_change);
		l->layout->object->captures_stacks |=
			holds_role(fields[first + i].type, ROLE_SYMBOL);
	}
	return fields;
}

struct operand lower_action(struct lowering *l, const struct node *node)
{
	struct object_value *fields = lower_fields(l, node);

	if (l->plan->hook->pin_path && node->action == ACTION_PRINTF) {
		print_pinned(l, node->format, fields + 1);
		return (struct operand){ 0 };
	}
	if (l->plan->hook->pin_path && node->action == ACTION_COMPLAIN &&
	    node->value != COMPLAINT_ABSENT_KEY) {
		print_pinned_fault(l, node->format->pieces.items->text);
		return (struct operand){ 0 };
	}
	for (size_t i = 0; i < node->tables.count; i++)
		fields[1 + i] = (struct object_value){
			table_generation(l, layout_table(l->layout, node->tables.items[i])),
			&type_long
		};
	append_entry(l, node, fields);
	return (struct operand){ 0 };
}

/*
 * Clears a table by incrementing the generation in its keys, which needs no room in the ring. The
 * output so far may print the old generation, so it is sent now, before a fault can discard it.
 */
struct operand lower_clear(struct lowering *l, const struct node *node)
{
	const struct table *table = layout_table(l->layout, node->tables.items[0]);
	const struct store *store = &l->layout->object->stores.items[table->store];
	struct object_value *fields = lower_fields(l, node);

	fields[1] = (struct object_value){ ir_atomic(l->ir, BPF_ADD, 8,
						     global_address(table->generation_offset),
						     ir_constant(1)),
					   &type_long };
	if (store->counts_offset)
		ir_store(l->ir, 8,
			 store_key_count(l, store,
					 ir_alu_constant(l->ir, BPF_ADD, fields[1].address,
							 KEY_COUNTS / 2)),
			 ir_constant(0));
	if (table->keeps_rows)
		append_entry(l, node, fields);
	flush_part(l);
	return (struct operand){ 0 };
}

/* An empty record wakes the reader. If there is no room for it, the reader is awake. */
void wake_reader(struct lowering *l)
{
	IR_CALL_HELPER(l->ir, ringbuf_output, map_operand(layout_event_ring(l->layout, 0)),
		       global_address(0), ir_constant(0), ir_constant(BPF_RB_FORCE_WAKEUP));
}

struct operand lower_exit(struct lowering *l, const struct node *node)
{
	struct ir_program *ir = l->ir;
	const struct operand state = global_address(offsetof(struct control, state));

	if (node_child(node, 0))
		ir_store(ir, 8, global_address(offsetof(struct control, exit_status)),
			 lower_scalar(l, node_child(node, 0)));
	store_release(l, state, ir_constant(STATE_STOPPING));
	if (!ir->owns_scratch)
		wake_reader(l);
	if (l->clause->dialect->rules.exit_ends_clause)
		ir_jump(ir, l->targets.finish);
	return (struct operand){ 0 };
}
