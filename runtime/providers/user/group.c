/*
 * The kernel puts a breakpoint in one process or in all. So a group's breakpoints are kept as
 * orders, which are attached in each member that maps the file. A process that joins has none for
 * a moment, which is reported, unless it waits at a gate: a breakpoint, for every process, at the
 * start of a program that the group is known to run.
 *
 * Under --follow all breakpoints are for every process, and only the members are tracked here.
 */
#include "runtime/providers/user/group.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/process/members.h"

/* The journal has no record of a process that is renamed, or moved to another cgroup. */
#define SEARCH_PERIOD (250 * MILLISECOND)
#define REPORT_PERIOD SECOND
/*
 * A member that maps a probed file later than this after joining has missed nothing, since by then
 * it waits for vtrace at each new file.
 */
#define LONGEST_START SECOND

struct order {
	const struct program_set *programs;
	struct breakpoints breakpoints;
	struct elf_file *file; /* NULL once it has been overwritten */
};

/* A file that a member maps, or is about to. */
struct member_file {
	struct elf_file *file;
	size_t seen_orders; /* how many of the group's orders have been considered */
	bool is_examined;
	struct descriptor_list links;
};

struct group_member {
	struct arena arena;
	int32_t pid;
	int32_t thread; /* the one that the kernel ties the breakpoints to */
	VEC(struct member_file) files;
	uint64_t joined_at;
	bool is_late;	    /* it ran as a member before it had breakpoints */
	bool is_starting;   /* it joined by exec, and its program is not known yet */
	bool is_just_found; /* found by a search of /proc, so its exec's note may be unread */
	bool has_left;
};

struct group {
	VEC(struct order) orders;
	VEC(struct group_member *) members;
	struct dict gates; /* by the program's identity */
	struct descriptor_list
		new_links; /* reused, since it grows in an arena that is never freed */
	uint64_t late_count, next_search, next_report;
	int32_t last_late;
	bool has_started;
};

static struct group *group_of(const struct uft_state *state)
{
	return provider_state(state->context, "group", sizeof(struct group));
}

static const struct selection *selection_of(const struct uft_state *state)
{
	return state->context->target == GROUP_TARGET ? state->context->settings->selection : NULL;
}

bool group_is_probed_singly(const struct uft_state *state)
{
	return selection_of(state) && !state->context->settings->follows_descendants;
}

bool group_is_open(const struct uft_state *state)
{
	return selection_of(state) && !selection_of(state)->pids.count;
}

/*
 * Any process that runs a program with the group's name is a member, unless a symbolic link gave it
 * another name. So probes in that program can be set for every process.
 */
int32_t group_scope_of(const struct uft_state *state, struct elf_file *file)
{
	const struct selection *selection = selection_of(state);

	if (!group_is_probed_singly(state))
		return 0;
	vec_each(name, &selection->names)
		if (!selection->cgroups.count && strcmp(*name, basename(file->path)) == 0 &&
		    user_is_program(file))
			return 0;
	return GROUP_TARGET;
}

struct name_list group_installed_programs(const struct uft_state *state)
{
	struct arena *arena = state->context->arena;
	const char *variable = getenv("PATH");
	struct name_list paths = { 0 };

	for (char *folders = arena_strdup(arena, variable ? variable : ""); folders;) {
		const char *folder = strsep(&folders, ":");

		vec_each(name, &selection_of(state)->names) {
			const char *path = arena_printf(arena, "%s/%s", folder, *name);

			if (*folder == '/' && access(path, X_OK) == 0)
				vec_push(arena, &paths, path);
		}
	}
	return paths;
}

/* Members */

static struct group_member *member_with(const struct uft_state *state, int32_t pid)
{
	vec_each(member, &group_of(state)->members)
		if ((*member)->pid == pid && !(*member)->has_left)
			return *member;
	return NULL;
}

static void add_member_file(struct group_member *member, struct elf_file *file)
{
	vec_each(known, &member->files)
		if (known->file == file)
			return;
	vec_push(&member->arena, &member->files, { .file = file });
}

static struct group_member *join(struct uft_state *state, int32_t pid, bool is_late)
{
	struct group_member *member = heap_alloc(sizeof(*member));

	*member = (struct group_member){ .pid = pid,
					 .thread = proc_live_thread(pid),
					 .joined_at = clock_now(),
					 .is_late = is_late };
	vec_push(state->context->arena, &group_of(state)->members, member);
	watches_include(state, pid, true);
	return member;
}

static void count_late(struct group *group, int32_t pid)
{
	group->late_count++;
	group->last_late = pid;
}

static bool has_probes(const struct order *order)
{
	return order->breakpoints.main.count > order->breakpoints.waiting.count;
}

/* Counts a late member as a loss, once, if it maps a file that has probes. */
static void settle_lateness(struct group *group, struct group_member *member)
{
	if (!member->is_late || member->is_just_found)
		return;
	vec_each(order, &group->orders) {
		vec_each(own, &member->files) {
			if (member->is_late && own->file == order->file && has_probes(order)) {
				count_late(group, member->pid);
				member->is_late = false;
			}
		}
	}
	member->is_late &= clock_now() < member->joined_at + LONGEST_START;
}

static void leave(struct uft_state *state, struct group_member *member)
{
	member->is_just_found = false;
	settle_lateness(group_of(state), member);
	member->has_left = true;
	if (group_is_probed_singly(state))
		watches_include(state, member->pid, false);
}

/* Detaches from the members that have left, and frees them. */
static void remove_leavers(struct uft_state *state)
{
	struct group *group = group_of(state);
	struct arena scratch = { 0 };
	struct descriptor_list links = { 0 };
	size_t kept = 0;

	vec_each(it, &group->members) {
		struct group_member *member = *it;

		if (!member->has_left) {
			group->members.items[kept++] = member;
			continue;
		}
		vec_each(own, &member->files)
			vec_each(fd, &own->links)
				vec_push(&scratch, &links, *fd);
		arena_free(&member->arena);
		free(member);
	}
	group->members.count = kept;
	if (links.count && state->has_multi_attach)
		link_set_abandon(state->host->links, links.items, links.count, 0);
	else
		links_detach(state, &links);
	arena_free(&scratch);
}

static void take_fork(struct uft_state *state, const struct note *note)
{
	const struct group_member *parent = member_with(state, note->parent);

	if (!parent || !group_is_open(state))
		return;

	struct group_member *child = join(state, note->pid, true);

	vec_each(own, &parent->files)
		add_member_file(child, own->file);
}

static void take_exec(struct uft_state *state, const struct note *note, struct group_member *member)
{
	const struct selection *selection = selection_of(state);
	const bool has_name =
		!selection->names.count || group_may_have_name(selection, note->mapping.path);
	const bool is_in = has_name && group_has(selection, note->pid);
	const bool has_ended = has_name && proc_has_ended(note->pid);

	if (member && !is_in && !has_ended)
		leave(state, member);
	else if (member)
		member->is_starting |= member->is_just_found;
	else if (is_in)
		join(state, note->pid, true)->is_starting = true;
	else if (has_ended && !selection->cgroups.count)
		count_late(group_of(state), note->pid);
}

void group_take_note(struct uft_state *state, const struct note *note)
{
	if (!group_of(state)->has_started || note->pid <= 0)
		return;

	struct group_member *member = member_with(state, note->pid);

	if (note->kind == NOTE_FORK) {
		if (member)
			leave(state, member);
		take_fork(state, note);
	} else if (note->kind == NOTE_EXEC && group_is_open(state)) {
		take_exec(state, note, member);
	}
}

void group_admit(struct uft_state *state, int32_t pid)
{
	if (group_of(state)->has_started && !member_with(state, pid) &&
	    group_has(selection_of(state), pid))
		join(state, pid, true)->is_starting = true;
}

static void add_gate(struct uft_state *state, struct elf_file *program)
{
	struct group *group = group_of(state);

	if (!selection_of(state)->names.count || dict_get(&group->gates, program->identity) ||
	    !user_is_program(program))
		return;

	struct plan *plan = plan_gate(state, program);

	if (!plan_attach(state, plan))
		dict_put(state->context->arena, &group->gates, program->identity, plan);
}

void group_note_file(struct uft_state *state, int32_t pid, struct elf_file *file)
{
	struct group_member *member = group_of(state)->has_started ? member_with(state, pid) : NULL;

	if (!member)
		return;
	if (member->is_starting && dict_get(&group_of(state)->gates, file->identity))
		member->is_late = false;
	member->is_starting = false;
	add_member_file(member, file);
}

/* Attaching */

static int attach_order(struct uft_state *state, struct group_member *member,
			struct member_file *own, const struct order *order)
{
	struct descriptor_list *made = &group_of(state)->new_links;

	made->count = 0;

	const int error = breakpoints_attach(state, order->programs, &order->breakpoints,
					     order->file, member->pid, made);

	vec_each(fd, made)
		vec_push(&member->arena, &own->links, *fd);
	return error;
}

static int catch_up(struct uft_state *state, struct group_member *member)
{
	struct group *group = group_of(state);
	int first_error = 0;

	settle_lateness(group, member);
	vec_each(own, &member->files) {
		if (!own->is_examined)
			add_gate(state, own->file);
		own->is_examined = true;
		while (own->seen_orders < group->orders.count) {
			const struct order *order = &group->orders.items[own->seen_orders++];
			const int error = order->file == own->file
						  ? attach_order(state, member, own, order)
						  : 0;

			if (error && !first_error && !proc_has_ended(proc_live_thread(member->pid)))
				first_error = error;
		}
	}
	return first_error;
}

static int catch_up_all(struct uft_state *state)
{
	int first_error = 0;

	vec_each(member, &group_of(state)->members) {
		const int error = (*member)->has_left ? 0 : catch_up(state, *member);

		first_error = first_error ? first_error : error;
	}
	return first_error;
}

void group_catch_up(struct uft_state *state)
{
	const int error = catch_up_all(state);

	if (error)
		report_drops(CAUSE_LATE_PROBES, 1,
			     "some probes could not be put in one of the %s: %s",
			     selection_of(state)->description, strerror(-error));
}

int group_attach(struct uft_state *state, const struct program_set *programs,
		 const struct breakpoints *breakpoints, struct elf_file *file)
{
	struct arena *arena = state->context->arena;
	struct order order = { programs, *breakpoints, file };

	vec_move(arena, &order.breakpoints.prefault);
	vec_move(arena, &order.breakpoints.main);
	vec_move(arena, &order.breakpoints.waiting);
	vec_push(arena, &group_of(state)->orders, order);
	return catch_up_all(state);
}

void group_retire_file(struct uft_state *state, const struct elf_file *file, struct arena *arena,
		       struct descriptor_list *links)
{
	vec_each(order, &group_of(state)->orders)
		if (order->file == file)
			order->file = NULL;
	vec_each(member, &group_of(state)->members) {
		vec_each(own, &(*member)->files) {
			if (own->file != file)
				continue;
			vec_each(fd, &own->links)
				vec_push(arena, links, *fd);
			own->links.count = 0;
		}
	}
}

/* Searching /proc */

/* A perf uprobe ends with the thread that it is tied to, so the member must then join anew. */
static bool is_still_member(const struct uft_state *state, const struct group_member *member)
{
	return !proc_has_ended(state->has_multi_attach ? proc_live_thread(member->pid)
						       : member->thread) &&
	       group_has(selection_of(state), member->pid);
}

static void search(struct uft_state *state, bool is_late)
{
	struct group *group = group_of(state);
	struct arena scratch = { 0 };
	struct pid_list pids = { 0 };

	if (group_is_open(state) || !is_late)
		pids = group_members(selection_of(state), &scratch);
	vec_each(member, &group->members) {
		if ((*member)->has_left || is_still_member(state, *member))
			continue;
		if (group_has(selection_of(state), (*member)->pid))
			vec_push(&scratch, &pids, (*member)->pid);
		leave(state, *member);
	}
	remove_leavers(state);
	vec_each(pid, &pids) {
		if (member_with(state, *pid) || proc_has_ended(proc_live_thread(*pid)))
			continue;
		join(state, *pid, is_late)->is_just_found = is_late;
		watches_scan_process(state, *pid);
	}
	arena_free(&scratch);
}

int group_start(struct uft_state *state)
{
	const struct watch *watch = user_watch_of(state, GROUP_TARGET);

	if (!watch)
		return 0;
	group_of(state)->has_started = true;
	vec_each(entry, &watch->files.entries)
		add_gate(state, entry->value);
	search(state, false);
	return catch_up_all(state);
}

static void report_late(struct uft_state *state)
{
	struct group *group = group_of(state);

	if (group->late_count)
		report_drops(
			CAUSE_LATE_PROBES, group->late_count,
			"%s%d joined the target, and ran for a moment without its user probes%s",
			group->late_count > 1 ? "processes such as " : "process ", group->last_late,
			group_is_probed_singly(state)
				? "; --follow puts those in every process from the start"
				: "");
	group->late_count = 0;
}

void group_update(struct uft_state *state, uint64_t now)
{
	struct group *group = group_of(state);

	if (!group->has_started)
		return;
	vec_each(member, &group->members)
		(*member)->is_just_found = false;
	if (now >= group->next_search) {
		search(state, true);
		group->next_search = clock_now() + SEARCH_PERIOD;
	}
	group_catch_up(state);
	if (now >= group->next_report && group->late_count) {
		report_late(state);
		group->next_report = now + REPORT_PERIOD;
	}
}

void group_finish(struct uft_state *state)
{
	vec_each(member, &group_of(state)->members)
		if (!(*member)->has_left)
			leave(state, *member);
	report_late(state);
}

void group_close(struct uft_state *state)
{
	vec_each(member, &group_of(state)->members) {
		arena_free(&(*member)->arena);
		free(*member);
	}
	group_of(state)->members.count = 0;
}
