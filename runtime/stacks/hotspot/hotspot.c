/* The language hooks for Java: they find HotSpot processes, and name their frames. */
#include <errno.h>
#include <signal.h>

#include "runtime/base/message.h"
#include "runtime/kernel/map.h"
#include "runtime/process/ids.h"
#include "runtime/stacks/hotspot/private.h"
#include "runtime/stacks/private.h"
#include "runtime/symbols/heap.h"

#define LIBRARY "libjvm.so"
#define LAUNCHER_LIBRARY "libjli.so"

enum { FIRST_SWEEP = 16 };

/* A process with JIT-compiled code. Its entry in the BPF map is empty unless it is a JVM. */
struct process {
	struct address_space space;
	struct jvm jvm;
	struct blobs *blobs; /* NULL unless it is a JVM that we can read */
	bool has_library;
	struct process *next;
};

struct hotspot {
	struct process *processes;
	size_t count, next_sweep;
	struct interner names; /* struct java_calls, by struct raw_frame */
	struct interner texts;
};

static struct hotspot *hotspot_of(struct stacks *stacks)
{
	if (!stacks->language_states[LANGUAGE_JAVA])
		stacks->language_states[LANGUAGE_JAVA] = heap_alloc(sizeof(struct hotspot));
	return stacks->language_states[LANGUAGE_JAVA];
}

static const char *keep_text(struct hotspot *hotspot, const char *text)
{
	return text ? intern(&hotspot->texts, text, strlen(text) + 1)->bytes : NULL;
}

static struct process **link_to(struct hotspot *hotspot, struct address_space space)
{
	struct process **link = &hotspot->processes;

	while (*link && hotspot_key((*link)->space) != hotspot_key(space))
		link = &(*link)->next;
	return link;
}

static void drop(struct hotspot *hotspot, struct process **link)
{
	struct process *process = *link;

	*link = process->next;
	hotspot->count--;
	if (process->blobs)
		blobs_free(process->blobs);
	free(process->blobs);
	free(process);
}

static void withdraw(struct stacks *stacks, struct process **link)
{
	const uint64_t key = hotspot_key((*link)->space);

	map_delete(stacks->pages_fd, &key);
	drop(hotspot_of(stacks), link);
}

static void sweep(struct stacks *stacks)
{
	struct hotspot *hotspot = hotspot_of(stacks);

	for (struct process **link = &hotspot->processes; *link;) {
		const int32_t pid = (*link)->space.pid;

		if (pid <= 0 || !thread_exists(pid))
			withdraw(stacks, link);
		else
			link = &(*link)->next;
	}
	hotspot->next_sweep = 2 * hotspot->count + FIRST_SWEEP;
}

static enum jvm_state read_jvm(struct hotspot *hotspot, struct jvm *jvm,
			       const struct region *region)
{
	binary_unpark(region->binary);

	struct arena arena = { 0 };
	struct elf_file *library = elf_file_of_held(&arena, &region->binary->file, "", LIBRARY);
	const uint64_t offset = region->end - 1 - region->origin;
	const char *refusal = NULL;
	enum jvm_state state = JVM_UNKNOWN;

	if (library && elf_file_word(library) == sizeof(uint64_t))
		vec_each(segment, &library->code_segments)
			if (segment->p_offset <= offset)
				state = jvm_describe(jvm, library,
						     region->origin + segment->p_offset -
							     segment->p_vaddr,
						     &arena, &refusal);
	if (refusal && !interner_find(&hotspot->texts, refusal, strlen(refusal) + 1))
		report_warning("stacks will lack Java's methods: %s", keep_text(hotspot, refusal));
	elf_file_close(library);
	arena_free(&arena);
	return state;
}

/* Finds or adds a process, and tells BPF its JVM's layout. NULL if the JVM is starting or gone. */
static struct process *know_process(struct stacks *stacks, struct address_space space)
{
	struct hotspot *hotspot = hotspot_of(stacks);
	struct process *process = *link_to(hotspot, space);

	if (process)
		return process;

	const struct region library = symbolizer_region_named(stacks->symbolizer, space, LIBRARY);
	struct jvm jvm = { .pid = space.pid };
	const enum jvm_state state =
		library.binary ? read_jvm(hotspot, &jvm, &library) : JVM_UNKNOWN;

	if (state == JVM_NOT_RUNNING)
		return NULL;
	if (hotspot->count >= hotspot->next_sweep)
		sweep(stacks);
	process = heap_alloc(sizeof(*process));
	*process = (struct process){ space, .has_library = library.binary,
				     .next = hotspot->processes };
	if (state == JVM_READY) {
		process->jvm = jvm;
		process->blobs = heap_alloc(sizeof(*process->blobs));
		process->blobs->jvm = &process->jvm;
	}
	hotspot->processes = process;
	hotspot->count++;
	publish_page(stacks, hotspot_key(space), &process->jvm.layout, sizeof(process->jvm.layout));
	return process;
}

static void expect(struct stacks *stacks, struct address_space space)
{
	if (symbolizer_region_named(stacks->symbolizer, space, LIBRARY).binary)
		know_process(stacks, space);
}

static enum step_outcome step(struct stacks *stacks, struct address_space space,
			      const struct process_memory *memory, struct walk_state *state,
			      struct stack_frame *frame)
{
	const struct process *process = know_process(stacks, space);
	struct machine machine = { state->registers[REGISTER_PC], .stack = memory };

	if (!process) {
		frame->kind = FRAME_IN_JAVA_STUB;
		return STEP_FAILED;
	}
	if (!process->blobs || !blobs_heap(&process->jvm, machine.pc))
		return STEP_NOT_OURS;
	for (size_t i = 0; i < WALK_REGISTERS; i++)
		if (state->is_innermost || i == REGISTER_STACK || i == REGISTER_FRAME ||
		    (i == REGISTER_EXTRA && !frame->is_return))
			machine.registers[i] = state->registers[i];

	const bool has_caller = frames_step(process->blobs, &machine, frame);

	if (frame->kind == FRAME_MARK)
		__atomic_add_fetch(&stacks->state->flaws[frame->value], 1, __ATOMIC_RELAXED);
	if (!has_caller)
		return STEP_FAILED;
	memcpy(state->registers, machine.registers, sizeof(state->registers));
	state->registers[REGISTER_PC] = machine.pc;
	return STEP_TAKEN;
}

static bool is_java(const struct stack_frame *frame)
{
	return frame->kind >= FRAME_IN_JAVA_CODE && frame->kind <= FRAME_IN_JAVA_STUB;
}

static const char *stub_name(struct blobs *blobs, uint64_t pc)
{
	if (pc == blobs->jvm->layout.call_stub_return)
		return "call_stub";

	const struct blob *blob = blobs_find(blobs, pc);

	if (blob && blob_is_method(blob))
		return pc >= blob->stubs ? "static call stub" : NULL;
	return blob && *blob->name ? blob->name : NULL;
}

static void read_names(struct hotspot *hotspot, struct process *process,
		       const struct stack_frame *frame, struct arena *arena)
{
	struct raw_frame raw = { process->space, *frame };

	raw.frame.place = 0;

	struct interned *known = intern(&hotspot->names, &raw, sizeof(raw));
	struct java_calls calls = { 0 };

	if (known->value)
		return;
	if (frame->kind != FRAME_IN_JAVA_STUB)
		calls = methods_in_frame(process->blobs, frame, arena);
	else
		vec_push(arena, &calls, { .name = stub_name(process->blobs, frame->value) });
	if (!calls.count || !calls.items->name)
		return;
	vec_each(call, &calls) {
		call->name = keep_text(hotspot, call->name);
		call->file = keep_text(hotspot, call->file);
	}
	vec_move(&hotspot->names.arena, &calls);
	known->value = arena_copy(&hotspot->names.arena, &calls, sizeof(calls));
}

/* Reads method names as soon as a stack is seen: the code may be freed before it is printed. */
static void merge(struct stacks *stacks, struct capture *capture)
{
	struct hotspot *hotspot = hotspot_of(stacks);
	struct process **link = link_to(hotspot, capture->space);

	if (*link && (*link)->blobs) {
		vec_each(frame, &capture->user) {
			struct arena scratch = { 0 };

			if (is_java(frame))
				read_names(hotspot, *link, frame, &scratch);
			arena_free(&scratch);
		}
		blobs_trim((*link)->blobs);
	} else if (*link && !(*link)->has_library &&
		   symbolizer_region_named(stacks->symbolizer, capture->space, LIBRARY).binary) {
		/* The process has since loaded a JVM, so its empty BPF map entry is stale. */
		withdraw(stacks, link);
	}
}

static bool name(struct stacks *stacks, const struct raw_frame *raw, struct arena *arena,
		 struct frame_list *frames)
{
	if (!is_java(&raw->frame))
		return false;

	const struct interned *known = interner_find(&hotspot_of(stacks)->names, raw, sizeof(*raw));
	const struct java_calls *calls = known ? known->value : NULL;
	struct frame frame = { .kind = raw->frame.kind,
			       .is_interpreted = true,
			       .space = raw->space,
			       .symbol.name = "[unknown Java code]" };

	if (frame.kind != FRAME_IN_JAVA_BYTECODE)
		frame.address = raw->frame.value;
	if (!calls)
		add_frame(stacks, arena, frames, &frame);
	for (size_t i = 0; calls && i < calls->count; i++) {
		frame.is_inlined = i + 1 < calls->count;
		frame.symbol.name = calls->items[i].name;
		frame.line = (struct source_line){ calls->items[i].file, calls->items[i].line };
		add_frame(stacks, arena, frames, &frame);
	}
	return true;
}

static bool may_run_in(const char *file_name)
{
	return strcmp(file_name, LIBRARY) == 0;
}

/* Predicts the java launcher's libjvm, so that its unwind rules are ready for a short program. */
static const char *will_load(struct arena *arena, const struct elf_file *file)
{
	const char *slash = strrchr(file->path, '/');

	return slash && strcmp(slash + 1, LAUNCHER_LIBRARY) == 0
		       ? arena_printf(arena, "%.*s/server/" LIBRARY, (int)(slash - file->path),
				      file->path)
		       : NULL;
}

static void release(void *state)
{
	struct hotspot *hotspot = state;

	while (hotspot->processes)
		drop(hotspot, &hotspot->processes);
	interner_free(&hotspot->names);
	interner_free(&hotspot->texts);
	free(hotspot);
}

const struct language_hooks hotspot_hooks = {
	.may_run_in = may_run_in,
	.will_load = will_load,
	.expect = expect,
	.step = step,
	.merge = merge,
	.name = name,
	.release = release,
};
