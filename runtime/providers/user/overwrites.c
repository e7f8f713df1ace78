/*
 * The kernel ties a breakpoint to an inode and an offset, and keeps a copy of the instruction. If
 * the file is overwritten in place, that old instruction would run in the middle of the new code.
 * So the first write detaches the file's breakpoints, and the new contents count as another file.
 * Until then, other processes cannot open it.
 */
#include <sys/inotify.h>
#include <unistd.h>

#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/kernel/open_gate.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/private.h"

/*
 * How long to wait for uprobe-multi links to close. A close removes the breakpoints, then blocks on
 * threads that may be waiting for us. Nothing signals the removal, so this is generous.
 */
#define DETACHING_IN_BULK SECOND

void overwrites_watch(struct uft_state *state, struct elf_file *file)
{
	struct user_file *own = user_file(state, file);

	if (own->write_watch)
		return;
	own->write_watch = inotify_add_watch(state->host->writes_fd, file->handle,
					     IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE);
	/*
	 * The gate exempts the command of -c, which waits or is stopped instead. While the gate
	 * held it, it could not be stopped.
	 */
	if (!state->gate)
		state->gate = open_gate_new(state->context->command ? state->context->target : 0);
	open_gate_watch(state->gate, file->handle);
}

static bool will_be_probed_again(const struct uft_state *state, const struct plan *plan)
{
	return plan->pid ? user_watch_of(state, plan->pid) != NULL : state->descendants != NULL;
}

static void retire(struct uft_state *state, struct elf_file *file)
{
	struct arena scratch = { 0 };
	struct descriptor_list links = { 0 };
	bool is_lost = false, is_in_bulk = true;

	file->is_outdated = true;
	vec_each(own, &state->plans) {
		struct plan *plan = *own;

		if (plan->file != file)
			continue;
		vec_each(fd, &plan->links)
			vec_push(&scratch, &links, *fd);
		vec_each(process, &plan->relocated)
			vec_each(fd, &process->links)
				vec_push(&scratch, &links, *fd);
		plan->links.count = plan->relocated.count = 0;
		plan->breakpoints = plan->after_relocation = (struct breakpoints){ 0 };
		is_in_bulk &= attaches_in_bulk(state, plan->pid);
		is_lost |= !plan->only_waits && !will_be_probed_again(state, plan);
	}
	group_retire_file(state, file, &scratch, &links);
	if (is_in_bulk) {
		link_set_abandon(state->host->links, links.items, links.count, DETACHING_IN_BULK);
	} else if (links.count && !state->has_stopped) {
		/* A perf uprobe is removed only when no thread is waiting in a probe. */
		state->host->stop_command(state->host);
		links_detach(state, &links);
	}
	open_gate_release(state->gate, file->handle);
	arena_free(&scratch);
	if (is_lost)
		report_drops(CAUSE_LATE_PROBES, 1,
			     "%s was overwritten, and has no probes from now on", file->path);
	watches_forget_file(state, file);
}

static void take_event(struct uft_state *state, const struct inotify_event *event)
{
	vec_each(entry, &state->user_files.entries) {
		const struct user_file *own = entry->value;
		struct elf_file *file = own->text.file;
		struct stat status;

		if (own->write_watch <= 0 ||
		    (own->write_watch != event->wd && !(event->mask & IN_Q_OVERFLOW)))
			continue;
		if (file->is_outdated) {
			/* Rescan the mappings: a process may still have the file mapped. */
			state->has_lost_notes |= (event->mask & IN_CLOSE_WRITE) != 0;
		} else if (event->mask & (IN_MODIFY | IN_Q_OVERFLOW)) {
			retire(state, file);
		} else if (event->mask & IN_ATTRIB && stat(file->handle, &status) == 0) {
			file->version = file_version_of(&status);
		}
	}
}

void overwrites_update(struct uft_state *state)
{
	/* Events on a watched file carry no name, so the bare struct is large enough. */
	struct inotify_event event;

	while (read(state->host->writes_fd, &event, sizeof(event)) > 0)
		take_event(state, &event);
}

bool overwrites_check(struct uft_state *state, struct elf_file *file, const char *handle)
{
	struct stat status;

	if (state->host && !file->is_outdated && stat(handle, &status) == 0 &&
	    ((uint64_t)status.st_size != file->version.size ||
	     file_time(status.st_mtim) != file->version.modified))
		retire(state, file);
	return file->is_outdated;
}
