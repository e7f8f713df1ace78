#include "runtime/providers/perf/stepped_watch.h"

#include <bpf/bpf.h>
#include <unistd.h>

#include "compiler/bpf/assembler.h"
#include "runtime/arch/frame.h"
#include "runtime/arch/watchpoint.h"
#include "runtime/kernel/map.h"

enum { THREADS_MAX = 4096 };
enum problem { PROBLEM_NONE, PROBLEM_EXCLUSIVE, PROBLEM_32_BIT, PROBLEM_NO_STEP };

enum { R0, R1, R2, R3, R4, CONTEXT = BPF_REG_6, PC, PROBLEM, FRAME = BPF_REG_10 };
enum { SLOT_THREAD = -4, SLOT_CODE = -8, SLOT_PC = -16 };
enum label { NOTE, GIVE_UP, DONE, LABELS };

uint32_t stepped_watch_function(struct kernel_btf *btf)
{
	static const char *const names[] = { STEP_FUNCTIONS, NULL };

	for (const char *const *name = names; *name; name++) {
		const struct kernel_routine *function = kernel_btf_function(btf, *name);

		if (function)
			return function->id;
	}
	return 0;
}

void stepped_watch_describe(struct probe_site *site)
{
	static const struct location context = { LOCATION_CONTEXT_ADDRESS, .size = 8 };
	static const struct location registers = { LOCATION_KERNEL, 8, .base = &context };
	static const struct location privilege = { LOCATION_KERNEL, 1, .offset = FRAME_PRIVILEGE,
						   .base = &registers };
	static const struct location pc = { LOCATION_KERNEL, 8, .offset = FRAME_PROGRAM_COUNTER,
					    .base = &registers };

	site->trap_registers = &registers;
	site->trap_pc = &pc;
	site->privilege = &privilege;
}

static void point_at(struct assembler *as, int to, int32_t slot)
{
	asm_move(as, to, FRAME);
	asm_alu_immediate(as, BPF_ADD, to, slot);
}

/* Sets a map helper's first two arguments: the map of threads, and the current thread's key. */
static void name_thread(struct assembler *as, const struct stepped_watch *watch)
{
	asm_call(as, BPF_FUNC_get_current_pid_tgid);
	asm_store(as, 4, FRAME, SLOT_THREAD, R0);
	asm_wide(as, R1, BPF_PSEUDO_MAP_FD, watch->threads, 0);
	point_at(as, R2, SLOT_THREAD);
}

/*
 * Gives up at an exclusive load or store, which a trap makes fail. An instruction of the kernel
 * cannot be read here, and counts as 0.
 */
static void give_up_if_exclusive(struct assembler *as)
{
	point_at(as, R1, SLOT_CODE);
	asm_constant(as, R2, 4);
	asm_move(as, R3, PC);
	asm_call(as, BPF_FUNC_probe_read_user);
	asm_load(as, 4, R0, FRAME, SLOT_CODE);
	asm_move(as, R1, R0);
	asm_alu_immediate(as, BPF_AND, R1, NOT_EXCLUSIVE_MASK);
	asm_jump(as, BPF_JEQ, R1, 0, NOT_EXCLUSIVE_BITS, NOTE);
	asm_alu_immediate(as, BPF_AND, R0, EXCLUSIVE_MASK);
	asm_constant(as, PROBLEM, PROBLEM_EXCLUSIVE);
	asm_jump(as, BPF_JEQ, R0, 0, EXCLUSIVE_BITS, GIVE_UP);
}

static void emit_trap(struct assembler *as, const struct stepped_watch *watch)
{
	asm_load(as, 8, PC, R1, FRAME_PROGRAM_COUNTER);
	asm_load(as, 8, R0, R1, FRAME_PRIVILEGE);
	asm_constant(as, PROBLEM, PROBLEM_32_BIT);
	asm_jump(as, BPF_JSET, R0, 0, STEP_32_BIT_MODE, GIVE_UP);
	give_up_if_exclusive(as);

	/* If the thread is in the map already, its last trap was never followed by a step. */
	asm_label(as, NOTE);
	asm_alu_immediate(as, BPF_ADD, PC, STEP_BYTES);
	asm_store(as, 8, FRAME, SLOT_PC, PC);
	name_thread(as, watch);
	point_at(as, R3, SLOT_PC);
	asm_constant(as, R4, BPF_NOEXIST);
	asm_call(as, BPF_FUNC_map_update_elem);
	asm_jump(as, BPF_JEQ, R0, 0, 0, DONE);
	asm_constant(as, PROBLEM, PROBLEM_NO_STEP);

	asm_label(as, GIVE_UP);
	asm_wide(as, R1, BPF_PSEUDO_MAP_VALUE, watch->problem, 0);
	asm_store(as, 4, R1, 0, PROBLEM);
}

static void emit_step(struct assembler *as, const struct stepped_watch *watch)
{
	asm_move(as, CONTEXT, R1);
	name_thread(as, watch);
	asm_call(as, BPF_FUNC_map_lookup_elem);
	asm_jump(as, BPF_JEQ, R0, 0, 0, DONE);
	asm_load(as, 8, PC, R0, 0);
	name_thread(as, watch);
	asm_call(as, BPF_FUNC_map_delete_elem);

	/* A step that ends in a signal's or an interrupt's handler has not made the access yet. */
	asm_load(as, 8, R0, CONTEXT, 0);
	asm_load(as, 8, R0, R0, FRAME_PROGRAM_COUNTER);
	asm_alu(as, BPF_SUB, R0, PC);
	asm_jump(as, BPF_JNE, R0, 0, 0, DONE);

	asm_move(as, R1, CONTEXT);
	asm_wide(as, R2, BPF_PSEUDO_MAP_FD, watch->continuation, 0);
	asm_constant(as, R3, 0);
	asm_call(as, BPF_FUNC_tail_call);
}

/* Loads an fentry program on the function with this id, or a perf event's if that is 0. */
static int load(void (*emit)(struct assembler *, const struct stepped_watch *),
		const struct stepped_watch *watch, uint32_t btf_id)
{
	LIBBPF_OPTS(bpf_prog_load_opts, options, .attach_btf_id = btf_id,
		    .expected_attach_type = btf_id ? BPF_TRACE_FENTRY : 0);
	struct arena arena = { 0 };
	struct program program = { 0 };
	uint32_t positions[LABELS] = { 0 };
	struct assembler as = {
		.arena = &arena, .work = &arena, .program = &program, .positions = positions
	};

	emit(&as, watch);
	asm_label(&as, DONE);
	asm_exit(&as, 0);
	asm_end_function(&as);

	const int fd = bpf_prog_load(btf_id ? BPF_PROG_TYPE_TRACING : BPF_PROG_TYPE_PERF_EVENT,
				     btf_id ? "vt_watch_step" : "vt_watch_trap", "Dual MIT/GPL",
				     program.code.items, program.code.count, &options);

	arena_free(&arena);
	return fd;
}

static int create_maps(struct stepped_watch *watch)
{
	watch->threads = bpf_map_create(BPF_MAP_TYPE_HASH, "vt_stepped", 4, 8, THREADS_MAX, NULL);
	watch->problem = bpf_map_create(BPF_MAP_TYPE_ARRAY, "vt_step_problem", 4, 4, 1, NULL);
	watch->continuation =
		bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "vt_after_step", 4, 4, 1, NULL);
	if (watch->threads < 0 || watch->problem < 0)
		return watch->threads < 0 ? watch->threads : watch->problem;
	return watch->continuation < 0 ? watch->continuation : 0;
}

static int attach_step(const struct stepped_watch *watch, uint32_t btf_id, struct link_set *links)
{
	const int fd = load(emit_step, watch, btf_id);

	if (fd < 0)
		return fd;

	const int error = link_set_add(links, bpf_raw_tracepoint_open(NULL, fd));

	close(fd);
	return error;
}

int stepped_watch_open(struct stepped_watch *watch, struct kernel_btf *btf, int script_fd,
		       struct link_set *links)
{
	int error = create_maps(watch);

	if (!error)
		error = map_update(watch->continuation, &(uint32_t){ 0 }, &script_fd, BPF_ANY);
	if (!error)
		error = attach_step(watch, stepped_watch_function(btf), links);

	const int result = watch->on_trap = error ? error : load(emit_trap, watch, 0);

	if (result < 0)
		stepped_watch_close(watch);
	return result;
}

const char *stepped_watch_problem(const struct stepped_watch *watch, bool is_detached)
{
	static const char *const texts[] = {
		[PROBLEM_EXCLUSIVE] = "the process uses an exclusive load and store there, which "
				      "cannot succeed while they are watched",
		[PROBLEM_32_BIT] = "32-bit programs cannot be watched on this processor",
		[PROBLEM_NO_STEP] = "the kernel did not step over the instruction",
	};
	uint32_t problem = PROBLEM_NONE;

	if (watch->problem >= 0)
		map_lookup(watch->problem, &(uint32_t){ 0 }, &problem);
	if (is_detached && problem == PROBLEM_NO_STEP)
		return NULL;
	return problem < COUNT_OF(texts) ? texts[problem] : NULL;
}

void stepped_watch_close(struct stepped_watch *watch)
{
	int *const all[] = { &watch->threads, &watch->problem, &watch->continuation,
			     &watch->on_trap };

	for (size_t i = 0; i < COUNT_OF(all); i++) {
		if (*all[i] >= 0)
			close(*all[i]);
		*all[i] = -1;
	}
}
