/*
 * Probes the files that watched processes map while tracing. The journal reports each new file. The
 * thread then waits in the dynamic linker, or before or after an exec, while the script's
 * descriptions are matched against the file. If no thread waits, the gap in coverage is reported.
 */
#include <errno.h>
#include <string.h>

#include "runtime/base/message.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/watch.h"
#include "runtime/symbols/elf/dynamic.h"

bool watch_add_waits(struct uft_state *state, const struct watch *watch, struct elf_file *file)
{
	const int32_t pid = watch->has_descendants ? 0 : watch->pid;
	const char *key = arena_printf(file->arena, "%s:%d", file->identity, pid);

	if (dict_get(&state->files_with_waits, key))
		return false;
	dict_put(file->arena, &state->files_with_waits, key, file);

	struct plan *plan = plan_waits(state, file, pid);

	/* If this fails, no thread waits for vtrace, and late probes are reported as such. */
	if (plan)
		plan_attach(state, plan);
	return plan && !dynamic_read(file).needs.count;
}

void watch_add_remap_waits(struct uft_state *state, struct watch *watch)
{
	unsigned wanted = 0;

	vec_each(entry, &watch->files.entries)
		wanted |= user_abilities(state, entry->value);
	vec_each(entry, &watch->files.entries) {
		struct elf_file *file = entry->value;
		unsigned *served = dict_get(&watch->remap_waits, file->identity);

		if (!served) {
			served = ARENA_NEW(file->arena, unsigned, 0);
			dict_put(file->arena, &watch->remap_waits, file->identity, served);
		}

		struct plan *plan =
			watch->pid > 0 && watch->pid != GROUP_TARGET && !file->is_outdated
				? plan_remaps(state, file, watch->pid, wanted & ~*served)
				: NULL;

		*served = wanted;
		if (plan)
			plan_attach(state, plan);
	}
}

static bool has_new_plan(const struct uft_state *state, size_t first, const struct elf_file *file)
{
	for (size_t i = first; i < state->plans.count; i++)
		if (state->plans.items[i]->file == file)
			return true;
	return false;
}

void late_modules_probe(struct uft_state *state, int32_t waiting_pid)
{
	const size_t first_plan = state->plans.count;
	size_t first = 0;

	while (first < state->late_modules.count && state->late_modules.items[first].is_matched)
		first++;
	if (first == state->late_modules.count)
		return;
	state->is_matching_late_modules = true;

	const bool is_sound = state->host->extend(state->host);

	state->is_matching_late_modules = false;

	const int error = attach_new_programs(state);

	const char *paths = "";

	for (size_t i = first; i < state->late_modules.count; i++) {
		struct late_module *it = &state->late_modules.items[i];

		it->is_matched = true;
		it->has_probes = has_new_plan(state, first_plan, it->module.file);
		if (!is_sound || error)
			paths = arena_printf(state->context->arena, "%s%s%s", paths,
					     *paths ? ", " : "", it->module.file->path);
	}
	/* ESRCH: the process has exited. late_modules_settle() reports its unprobed files. */
	if (!is_sound || (error && error != -ESRCH))
		report_drops(CAUSE_LATE_PROBES, 1, "some probes could not be put in %s%s%s", paths,
			     error ? ": " : "", error ? strerror(-error) : "");
	for (size_t i = first; i < state->late_modules.count; i++) {
		const struct late_module loader = state->late_modules.items[i];

		if (loader.watch == state->everyone)
			continue;
		/* No thread waited in a new ld.so, so its libraries may have run unprobed. */
		if (watch_add_waits(state, loader.watch, loader.module.file) &&
		    loader.module.mapping && loader.pid != waiting_pid)
			vec_each(it, &state->late_modules)
				it->was_missed |= it->pid == loader.pid;
	}
	vec_each(watch, &state->watches)
		watch_add_remap_waits(state, *watch);
}

void late_modules_settle(struct uft_state *state, int32_t waiting_pid, uint64_t horizon)
{
	size_t kept = 0;

	vec_each(it, &state->late_modules) {
		const bool is_in_time = it->pid == waiting_pid && !it->was_missed;

		if (!it->is_matched ||
		    (it->has_probes && !is_in_time && !it->was_missed && it->time >= horizon))
			state->late_modules.items[kept++] = *it;
		else if (it->has_probes && !is_in_time)
			report_drops(
				CAUSE_LATE_PROBES, 1,
				"process %d could run %s before its probes were in place%s",
				it->pid, it->module.file->path,
				it->watch == state->everyone
					? ""
					: "; name the file by its path to have them there from the start");
	}
	state->late_modules.count = kept;
}

void watches_forget_file(struct uft_state *state, const struct elf_file *file)
{
	size_t kept = 0;

	watches_forget_code(state);
	vec_each(it, &state->late_modules) {
		if (it->is_matched || it->module.file != file)
			state->late_modules.items[kept++] = *it;
		else
			report_drops(
				CAUSE_LATE_PROBES, 1,
				"process %d could run %s, which was overwritten before it could "
				"be probed",
				it->pid, file->path);
	}
	state->late_modules.count = kept;
}

void user_await(struct uft_state *state, struct awaited awaited, struct diag *diag)
{
	diag_warning(diag, awaited.shown_at,
		     "so far, %s; waiting for the process to map a file that has it",
		     awaited.complaint);
	vec_push(state->context->arena, &state->awaited, awaited);
}

void user_end_waiting(struct uft_state *state, struct loc at)
{
	vec_each(it, &state->awaited)
		it->has_matched |= it->at.source == at.source && it->at.offset == at.offset;
}
