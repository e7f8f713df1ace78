/* Stamps records, and writes them to the current CPU's buffer; see compiler/cpu_buffers.h. */
#include <stddef.h>

#include "compiler/lower/lower.h"
#include "lang/base/bits.h"

#define MEMBER(buffer, member) ir_offset(buffer, offsetof(struct cpu_buffer, member))

struct operand current_cpu_buffer(struct lowering *l)
{
	struct ir_program *ir = l->ir;
	const struct cpu_buffer_shape shape = l->layout->object->cpu_buffers;
	const uint32_t stride = cpu_buffer_stride(shape);
	const struct operand first = { OPERAND_MAP_VALUE, layout_cpu_buffers(l->layout), 0 };
	struct operand number = IR_CALL_HELPER(ir, get_smp_processor_id, { 0 });

	if (shape.count < l->layout->script->tracer.possible_cpus)
		number = ir_alu_constant(ir, BPF_MOD, number, shape.count);

	const struct operand buffer =
		ir_index(ir, first, ir_alu_constant(ir, BPF_MUL, number, stride),
			 (shape.count - 1) * stride);

	ir_align_index(ir, sizeof(uint64_t));
	return buffer;
}

/*
 * Gives a record its time stamp. A CPU can write two records, to different rings, within one tick
 * of the clock, so each stamp is made higher than that CPU's last. The stamps cannot run ahead of
 * the next tick, since writing a record takes over a nanosecond.
 */
void stamp_record(struct lowering *l, struct operand buffer, struct operand record)
{
	struct ir_program *ir = l->ir;
	const struct operand now = IR_CALL_HELPER(ir, ktime_get_ns, { 0 });
	const struct operand least =
		ir_alu_constant(ir, BPF_ADD, ir_load(ir, 8, MEMBER(buffer, last_stamp)), 1);
	/* The greater of the two, without a branch for the verifier to follow. */
	const struct operand lead = ir_alu(ir, BPF_SUB, now, least);
	const struct operand stamp =
		ir_alu(ir, BPF_SUB, now,
		       ir_alu(ir, BPF_AND, lead, ir_alu_constant(ir, BPF_ARSH, lead, 63)));

	ir_store(ir, 8, MEMBER(buffer, last_stamp), stamp);
	ir_store(ir, 8, record, stamp);
}

static void wake_reader_if_asleep(struct lowering *l)
{
	const struct operand wake_at = global_address(offsetof(struct control, wake_at));
	const uint32_t is_awake = ir_label(l->ir);

	ir_branch_constant(l->ir, BPF_JEQ, ir_load(l->ir, 8, wake_at), 0, is_awake);
	ir_store(l->ir, 8, wake_at, ir_constant(0));
	wake_reader(l);
	ir_place(l->ir, is_awake);
}

static void copy_record(struct lowering *l, struct operand to, const struct record_bytes *record)
{
	const uint32_t longest = (uint32_t)min_u64(record->capacity, CPU_RECORD_BYTES_MAX);

	ir_store(l->ir, BPF_RINGBUF_HDR_SZ, to, record->length);
	to = ir_offset(to, BPF_RINGBUF_HDR_SZ);
	if (record->length.kind == OPERAND_CONSTANT) {
		copy_memory(l, to, record->address,
			    (uint32_t)min_u64((uint64_t)record->length.value, longest));
		return;
	}
	IR_CALL_HELPER(l->ir, probe_read_kernel, to, record->length, record->address);
	ir_bound_argument(l->ir, 1, longest);
}

void write_to_cpu_buffer(struct lowering *l, struct operand buffer,
			 const struct record_bytes *record, uint32_t written)
{
	struct ir_program *ir = l->ir;
	const uint32_t size = l->layout->object->cpu_buffers.bytes;
	const struct operand position = MEMBER(buffer, write_position);
	const uint32_t has_room = ir_label(ir);
	const uint32_t refused = ir_label(ir);

	if (record->capacity > CPU_RECORD_BYTES_MAX)
		ir_branch_constant(ir, BPF_JGT, record->length, CPU_RECORD_BYTES_MAX, refused);

	const struct operand start =
		ir_atomic(ir, BPF_OR, 8, position, ir_constant(CPU_BUFFER_LOCK));

	ir_branch_constant(ir, BPF_JNE, ir_alu_constant(ir, BPF_AND, start, CPU_BUFFER_LOCK), 0,
			   refused);

	const struct operand bytes = ir_alu_constant(
		ir, BPF_AND, ir_alu_constant(ir, BPF_ADD, record->length, BPF_RINGBUF_HDR_SZ + 7),
		~7);
	const struct operand end = ir_alu(ir, BPF_ADD, start, bytes);
	const struct operand used =
		ir_alu(ir, BPF_SUB, end, ir_load(ir, 8, MEMBER(buffer, read_position)));

	ir_branch_constant(ir, BPF_JLT, used, size / CPU_WAKE_FRACTION, has_room);
	wake_reader_if_asleep(l);
	ir_branch_constant(ir, BPF_JLE, used, size, has_room);
	store_release(l, position, start);
	ir_jump(ir, refused);

	ir_place(ir, has_room);
	copy_record(l,
		    ir_index(ir, MEMBER(buffer, data),
			     ir_alu_constant(ir, BPF_AND, start, size - 1), size - 1),
		    record);
	store_release(l, position, end);
	ir_jump(ir, written);
	ir_place(ir, refused);
}
