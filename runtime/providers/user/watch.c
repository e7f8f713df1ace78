/*
 * A watch follows a process, and perhaps its descendants, so that the files that they map later get
 * probes too. This file keeps the watches, and queues each new file for late_modules.c.
 */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/watch.h"
#include "runtime/providers/user/watchpoint_spread.h"
#include "runtime/symbols/elf/dynamic.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/process/remapped.h"

enum { PIDS_MAX = 1 << 22 };

struct watch *user_watch_of(const struct uft_state *state, int32_t pid)
{
	vec_each(watch, &state->watches)
		if ((*watch)->pid == pid)
			return *watch;
	return NULL;
}

void user_watch(struct uft_state *state, const struct uft_scope *scope)
{
	struct arena *arena = state->context->arena;
	struct watch *watch = user_watch_of(state, scope->watched);

	if (!scope->watched || state->is_matching_late_modules)
		return;
	if (!watch) {
		watch = ARENA_NEW(arena, struct watch, .pid = scope->watched,
				  .attach_thread = proc_live_thread(scope->watched));
		vec_each(file, &scope->mapped)
			dict_put(arena, &watch->files, (*file)->identity, *file);
		vec_push(arena, &state->watches, watch);
	}
	watch->has_descendants |= scope->has_descendants;
}

bool watches_is_descendant(const struct uft_state *state, int32_t pid)
{
	return state->descendants && pid > 0 && pid < PIDS_MAX &&
	       state->descendants[pid / 8] & 1 << pid % 8;
}

void watches_include(struct uft_state *state, int32_t pid, bool is_included)
{
	if (state->descendants && pid > 0 && pid < PIDS_MAX &&
	    is_included != watches_is_descendant(state, pid))
		state->descendants[pid / 8] ^= 1 << pid % 8;
	if (is_included && pid != state->context->target)
		spread_note(state, pid);
}

void watches_follow(struct uft_state *state, int32_t pid)
{
	state->descendants = heap_alloc(PIDS_MAX / 8);
	watches_include(state, pid, true);
}

struct watch *watch_of_family(const struct uft_state *state, int32_t pid)
{
	return watches_is_descendant(state, pid) && pid != state->context->target
		       ? user_watch_of(state, state->context->target)
		       : NULL;
}

static bool is_new_to(struct watch *watch, int32_t pid, struct elf_file *file)
{
	if (!watch || dict_get(&watch->files, file->identity) ||
	    (pid != watch->pid && dict_get(&watch->descendants_files, file->identity)))
		return false;
	dict_put(file->arena, pid == watch->pid ? &watch->files : &watch->descendants_files,
		 file->identity, file);
	return true;
}

static void add_file(struct uft_state *state, int32_t pid, struct uft_module module)
{
	struct watch *const watches[] = { user_watch_of(state, pid), watch_of_family(state, pid) };

	if (!user_machine_is_known(&module.file->header)) {
		if (is_new_to(watches[0] ? watches[0] : watches[1], pid, module.file) &&
		    user_is_program(module.file))
			report_drops(CAUSE_LATE_PROBES, 1, "process %d runs %s, which %s", pid,
				     module.file->path,
				     user_machine_obstacle(&module.file->header));
		return;
	}
	group_note_file(state, pid, module.file);
	for (size_t i = 0; i < COUNT_OF(watches); i++) {
		if (!is_new_to(watches[i], pid, module.file))
			continue;
		/* Hold the file, since the process may exit before the file is probed. */
		user_hold_file(state, module.file);
		vec_push(
			module.file->arena, &state->late_modules,
			{ .module = module, .watch = watches[i], .pid = pid, .time = clock_now() });
	}
}

static bool holds_inode(const struct dict *files, uint64_t inode)
{
	vec_each(entry, &files->entries) {
		const struct elf_file *file = entry->value;

		if (file->inode == inode && !file->is_outdated)
			return true;
	}
	return false;
}

/* Reports a mapped file that vanished before we could open it, as when its container exits. */
static void report_unread(struct uft_state *state, int32_t pid, const struct mapping *mapping)
{
	struct arena *arena = state->context->arena;
	struct watch *own = user_watch_of(state, pid);
	struct watch *watch = own ? own : watch_of_family(state, pid);
	char key[sizeof("ffffffffffffffff:ffffffffffffffff")];

	snprintf(key, sizeof(key), "%" PRIx64 ":%" PRIx64, mapping->device, mapping->inode);
	if (path_is_memory(mapping->path) || dict_get(&state->unread_files, key) ||
	    holds_inode(&watch->files, mapping->inode) ||
	    holds_inode(&watch->descendants_files, mapping->inode))
		return;
	dict_put(arena, &state->unread_files, arena_strdup(arena, key), watch);
	report_drops(CAUSE_LATE_PROBES, 1,
		     "process %d could run %s, which was gone before it could be probed", pid,
		     mapping->path);
}

void watches_add_mapping(struct uft_state *state, int32_t pid, const struct mapping *mapping)
{
	struct watch *watch = user_watch_of(state, pid);
	struct elf_file *file = user_open_mapped(state, pid, mapping);

	if (!file && errno != ENOEXEC && mapping->time)
		report_unread(state, pid, mapping);
	if (!file)
		return;
	group_note_file(state, pid, file);
	if (watch)
		copies_note_mapping(state, pid, file, mapping);
	/* A new mapping gets breakpoints only while the thread they are tied to lives. */
	if (watch && watch->has_lost_leader && plan_find(state, file, pid))
		watch->has_lost_breakpoints = true;
	if ((!watch || dict_get(&watch->files, file->identity)) &&
	    (!watch_of_family(state, pid) ||
	     dict_get(&watch_of_family(state, pid)->descendants_files, file->identity)))
		return;
	user_hold_mapped(state, file, pid, mapping);

	struct mapping *copy = arena_copy(file->arena, mapping, sizeof(*mapping));

	copy->path = arena_strdup(file->arena, mapping->path);
	add_file(state, pid,
		 (struct uft_module){ .file = file,
				      .name = basename(copy->path),
				      .mapping = copy,
				      .pid = pid,
				      .is_program = user_is_program(file) });
}

void watches_scan_process(struct uft_state *state, int32_t pid)
{
	/* Until its exec, a command is a copy of vtrace, which is not to be probed. */
	if (proc_is_our_fork(pid))
		return;

	struct arena scratch = { 0 };
	const struct mapping_list mappings = mappings_read(&scratch, pid, MAPPINGS_EXECUTABLE);

	vec_each(mapping, &mappings)
		watches_add_mapping(state, pid, mapping);
	arena_free(&scratch);
}

void watches_scan_all(struct uft_state *state)
{
	struct arena scratch = { 0 };
	const struct pid_list pids =
		state->descendants ? proc_list(&scratch) : (struct pid_list){ 0 };

	vec_each(watch, &state->watches)
		watches_scan_process(state, (*watch)->pid);
	vec_each(pid, &pids) {
		for (int32_t ancestor = *pid; ancestor > 0 && !watches_is_descendant(state, *pid) &&
					      !group_is_probed_singly(state);
		     ancestor = proc_parent(ancestor))
			watches_include(state, *pid, watches_is_descendant(state, ancestor));
		if (watch_of_family(state, *pid))
			watches_scan_process(state, *pid);
	}
	arena_free(&scratch);
}

void watches_add_next_program(struct uft_state *state, int32_t pid, const char *path)
{
	struct elf_file *program = user_open_program(state, pid == GROUP_TARGET ? 0 : pid, path);
	const char *name = program ? dynamic_read(program).interpreter : NULL;
	struct elf_file *loader = name ? user_open_program(state, pid, name) : NULL;

	if (program)
		add_file(state, pid,
			 (struct uft_module){ program, basename(program->path),
					      .is_program = true });
	if (loader)
		add_file(state, pid,
			 (struct uft_module){ .file = loader, .name = basename(loader->path) });
}

void watches_forget_code(const struct uft_state *state)
{
	__atomic_add_fetch(&state->host->mailbox->code_epoch, 1, __ATOMIC_SEQ_CST);
}
