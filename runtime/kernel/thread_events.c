/*
 * A task iterator reads one word of the kernel's memory at each run, and the list of events is
 * followed from here. A loop in BPF would take far longer to verify than these few runs take.
 */
#include "runtime/kernel/thread_events.h"

#include <bpf/bpf.h>
#include <errno.h>
#include <unistd.h>

#include "compiler/bpf/assembler.h"
#include "runtime/kernel/map.h"
#include "runtime/kernel/thread_calls.h"

/* Offsets in struct bpf_iter__task, and in the struct bpf_iter_meta that it points to. */
enum { CONTEXT_META = 0, CONTEXT_TASK = 8, META_OUTPUT = 0 };

enum { R0, R1, R2, R3, META = BPF_REG_6, FRAME = BPF_REG_10 };
enum { SLOT_WORD = -8 };
enum { EVENTS_MAX = 1 << 16 };

struct offsets {
	uint32_t context, list;		 /* in the task, and in its perf_event_context */
	uint32_t link, address, program; /* in a perf_event */
	uint32_t details, id;		 /* in a bpf_prog, and in its bpf_prog_aux */
};

struct walk {
	const struct thread_events *events;
	int32_t thread;
	int error; /* of the first read that failed; -ESRCH if the thread has ended */
};

static bool find_offset(struct kernel_btf *btf, const char *tag, const char *path, uint32_t *offset)
{
	struct kernel_member member = { 0 };
	const bool is_found = kernel_btf_member(btf, tag, path, &member);

	*offset = member.offset;
	return is_found;
}

static bool find_offsets(struct kernel_btf *btf, struct offsets *at)
{
	struct kernel_member contexts;

	if (!kernel_btf_member(btf, "task_struct", "perf_event_ctxp", &contexts))
		return false;
	/* Before Linux 6.2 a task has two contexts, and breakpoints are in the last. */
	at->context = contexts.offset + contexts.size - sizeof(uint64_t);
	return find_offset(btf, "perf_event_context", "event_list", &at->list) &&
	       find_offset(btf, "perf_event", "event_entry", &at->link) &&
	       find_offset(btf, "perf_event", "attr.bp_addr", &at->address) &&
	       find_offset(btf, "perf_event", "prog", &at->program) &&
	       find_offset(btf, "bpf_prog", "aux", &at->details) &&
	       find_offset(btf, "bpf_prog_aux", "id", &at->id);
}

static void point_at_word(struct assembler *as, int to)
{
	asm_move(as, to, FRAME);
	asm_alu_immediate(as, BPF_ADD, to, SLOT_WORD);
}

/* Writes out the word at the cursor: an address, or if it is positive, an offset in the task. */
static void emit_reader(struct assembler *as, int cursor_fd)
{
	asm_load(as, 8, META, R1, CONTEXT_META);
	asm_load(as, 8, R0, R1, CONTEXT_TASK);

	const uint32_t no_task = asm_skip(as, BPF_JEQ, R0, 0);

	asm_wide(as, R3, BPF_PSEUDO_MAP_VALUE, cursor_fd, 0);
	asm_load(as, 8, R3, R3, 0);

	const uint32_t is_address = asm_skip(as, BPF_JSLT, R3, 0);

	/* Read the task's address as a number, since the verifier limits arithmetic on pointers. */
	asm_store(as, 8, FRAME, SLOT_WORD, R0);
	asm_move(as, BPF_REG_7, R3);
	point_at_word(as, R1);
	asm_constant(as, R2, 8);
	point_at_word(as, R3);
	asm_call(as, BPF_FUNC_probe_read_kernel);
	asm_load(as, 8, R3, FRAME, SLOT_WORD);
	asm_alu(as, BPF_ADD, R3, BPF_REG_7);
	asm_land(as, is_address);

	point_at_word(as, R1);
	asm_constant(as, R2, 8);
	asm_call(as, BPF_FUNC_probe_read_kernel);
	asm_load(as, 8, R1, META, META_OUTPUT);
	point_at_word(as, R2);
	asm_constant(as, R3, 8);
	asm_call(as, BPF_FUNC_seq_write);
	asm_land(as, no_task);
	asm_exit(as, 0);
	asm_end_function(as);
}

static int open_reader(struct thread_events *events)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .expected_attach_type = BPF_TRACE_ITER,
		    .attach_btf_id = kernel_btf_iterator(events->btf, "task"));
	struct arena arena = { 0 };
	struct program program = { 0 };
	struct assembler as = { .arena = &arena, .work = &arena, .program = &program };

	events->cursor_fd = bpf_map_create(BPF_MAP_TYPE_ARRAY, NULL, sizeof(uint32_t),
					   sizeof(uint64_t), 1, NULL);
	if (events->cursor_fd < 0)
		return events->cursor_fd;
	emit_reader(&as, events->cursor_fd);
	events->iterator_fd = bpf_prog_load(BPF_PROG_TYPE_TRACING, NULL, "Dual MIT/GPL",
					    program.code.items, program.code.count, &options);
	arena_free(&arena);
	events->is_open = events->iterator_fd >= 0;
	if (!events->is_open)
		close(events->cursor_fd);
	return events->is_open ? 0 : events->iterator_fd;
}

/* Returns 0 if the word cannot be read. */
static uint64_t read_word(struct walk *walk, uint64_t cursor)
{
	uint64_t word = 0;

	if (!walk->error)
		walk->error =
			map_update(walk->events->cursor_fd, &(uint32_t){ 0 }, &cursor, BPF_ANY);
	if (walk->error)
		return 0;

	const ssize_t size =
		thread_visit(walk->events->iterator_fd, walk->thread, &word, sizeof(word));

	walk->error = size < 0 ? -errno : size == 0 ? -ESRCH : 0;
	return word;
}

static uint32_t program_id_of(struct walk *walk, const struct offsets *at, uint64_t event)
{
	const uint64_t program = read_word(walk, event + at->program);

	return program ? (uint32_t)read_word(walk, read_word(walk, program + at->details) + at->id)
		       : 0;
}

static int search(struct walk *walk, const struct offsets *at, uint32_t id, uint64_t address)
{
	const uint64_t context = read_word(walk, at->context);
	const uint64_t head = context + at->list;
	uint64_t link = context ? read_word(walk, head) : head;

	for (int i = 0; (int64_t)link < 0 && link != head && i < EVENTS_MAX; i++) {
		const uint64_t event = link - at->link;

		if (read_word(walk, event + at->address) == address &&
		    program_id_of(walk, at, event) == id)
			return 1;
		link = read_word(walk, link);
	}
	/* At a context switch, threads with the same events may swap their contexts. */
	return link == head && read_word(walk, at->context) == context ? 0 : -EAGAIN;
}

int thread_has_breakpoint(struct thread_events *events, int32_t thread, int program_fd,
			  uint64_t address)
{
	struct bpf_prog_info program = { 0 };
	struct walk walk = { events, thread, events->is_open ? 0 : open_reader(events) };
	struct offsets at;

	if (!find_offsets(events->btf, &at))
		return -EOPNOTSUPP;
	if (!walk.error)
		walk.error = bpf_obj_get_info_by_fd(program_fd, &program,
						    &(uint32_t){ sizeof(program) });

	const int found = search(&walk, &at, program.id, address);

	return walk.error == -ESRCH ? 0 : walk.error ? walk.error : found;
}

void thread_events_close(struct thread_events *events)
{
	if (!events->is_open)
		return;
	close(events->iterator_fd);
	close(events->cursor_fd);
	events->is_open = false;
}
