#include "runtime/symbols/process/spaces.h"

#include <string.h>
#include <sys/resource.h>

#include "lang/base/bits.h"
#include "lang/base/str.h"
#include "runtime/arch/machine.h"
#include "runtime/base/clock.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/process/remapped.h"
#include "runtime/symbols/process/vdso.h"

enum { CONTESTED_FILES_MAX = 256, DEAD_MAX = 1 << 15, TARGETS_KEPT = 4, OPEN_FILES_MAX = 1 << 14 };

uint32_t space_tag(const struct space *space)
{
	const uint32_t spread = 0x9e3779b1;

	return (uint32_t)((space->vdso / page_bytes()) ^ (space->executable_inode * spread)) |
	       UINT32_C(1) << 31;
}

static int compare_pids(const void *left, const void *right)
{
	const struct space *a = left;
	const struct space *b = right;

	return (a->pid > b->pid) - (a->pid < b->pid);
}

struct space *spaces_latest(const struct spaces *spaces, int32_t pid)
{
	struct space key;

	key.pid = pid;
	return tree_find(&spaces->latest, &key, compare_pids);
}

void spaces_allow_files(struct spaces *spaces)
{
	struct rlimit files = { 0 };

	getrlimit(RLIMIT_NOFILE, &files);
	/* Leave half of the descriptors for the probes. */
	spaces->binaries.most_open = min_u64(files.rlim_cur / 2, OPEN_FILES_MAX);
}

void spaces_init(struct spaces *spaces, struct string_pool *strings)
{
	struct stat self = { 0 };

	stat("/proc/self/exe", &self);
	*spaces = (struct spaces){ .binaries.strings = strings,
				   .has_proc = proc_is_ours(),
				   .own_inode = self.st_ino };
	spaces_allow_files(spaces);
	TAILQ_INIT(&spaces->living);
	TAILQ_INIT(&spaces->dead);
	TAILQ_INIT(&spaces->dead_targets);
}

static struct space_queue *queue_of_dead(struct spaces *spaces, const struct space *space)
{
	return space->is_target ? &spaces->dead_targets : &spaces->dead;
}

static void end(struct spaces *spaces, struct space *space, uint64_t time)
{
	if (!space || space->death != NEVER)
		return;
	space->death = time;
	if (space->perf_map)
		perf_map_hold(space->perf_map, time);
	TAILQ_REMOVE(&spaces->living, space, link);
	TAILQ_INSERT_TAIL(queue_of_dead(spaces, space), space, link);
	spaces->dead_count++;
}

static struct space *begin(struct spaces *spaces, int32_t pid, uint64_t time)
{
	struct space *space = heap_alloc(sizeof(*space));

	*space = (struct space){
		.pid = pid,
		.birth = time,
		.death = NEVER,
		.certainty = spaces->has_journal ? SPACE_WHOLE : SPACE_SAMPLED,
		.earlier = spaces_latest(spaces, pid),
	};
	end(spaces, space->earlier, time);
	tree_put(&spaces->latest, space, compare_pids);
	TAILQ_INSERT_TAIL(&spaces->living, space, link);
	return space;
}

static struct space *longest_dead(const struct spaces *spaces)
{
	struct space *target = TAILQ_FIRST(&spaces->dead_targets);
	struct space *other = TAILQ_FIRST(&spaces->dead);

	return !other || (target && target->death < other->death) ? target : other;
}

static void forget(struct spaces *spaces, struct space *space)
{
	struct space *later = spaces_latest(spaces, space->pid);

	if (later == space && space->earlier)
		tree_put(&spaces->latest, space->earlier, compare_pids);
	else if (later == space)
		tdelete(space, &spaces->latest, compare_pids);
	for (; later; later = later->earlier)
		if (later->earlier == space)
			later->earlier = space->earlier;
	TAILQ_REMOVE(queue_of_dead(spaces, space), space, link);
	spaces->dead_count--;
	spaces->perf_map_count -= space->perf_map != NULL;
	spaces->has_forgotten = true;
	perf_map_free(space->perf_map);
	region_map_release(space->regions);
	region_map_release(space->contested_files);
	free(space);
}

static bool is_too_many(const struct spaces *spaces, size_t files)
{
	return files + spaces->perf_map_count * PERF_MAP_DESCRIPTORS >
	       spaces->binaries.most_open / 4 * 3;
}

static void make_room(struct spaces *spaces)
{
	const struct binaries *binaries = &spaces->binaries;

	while (spaces->dead_count > DEAD_MAX)
		forget(spaces, longest_dead(spaces));
	while (!TAILQ_EMPTY(&spaces->dead) && is_too_many(spaces, binaries->open_count))
		forget(spaces, TAILQ_FIRST(&spaces->dead));
	/* Forget dead targets only if their own files exceed the limit, and keep the last few. */
	while (TAILQ_EMPTY(&spaces->dead) && spaces->dead_count > TARGETS_KEPT &&
	       is_too_many(spaces, binaries->target_count))
		forget(spaces, TAILQ_FIRST(&spaces->dead_targets));
}

void spaces_free(struct spaces *spaces)
{
	while (!TAILQ_EMPTY(&spaces->living))
		end(spaces, TAILQ_FIRST(&spaces->living), 0);
	while (spaces->dead_count > 0)
		forget(spaces, longest_dead(spaces));
}

struct perf_map *spaces_perf_map(struct spaces *spaces, struct space *space)
{
	if (!space->perf_map && spaces->has_proc) {
		space->perf_map = perf_map_new(space->pid, space->birth, space->death);
		spaces->perf_map_count++;
	}
	return space->perf_map;
}

/*
 * Whether this process's files are kept open in preference to others. That excludes a command
 * before its exec, when the files are still vtrace's.
 */
static bool has_priority(const struct spaces *spaces, const struct space *space)
{
	return space->is_target && space->executable_inode != spaces->own_inode;
}

static bool may_be_compiled(const struct mapping *mapping)
{
	return !*mapping->path || starts_with(mapping->path, "[anon") ||
	       starts_with(mapping->path, "/memfd:");
}

/*
 * Whether `mapping` is a copy of the code in `old`. An executable is never unloaded, so memory that
 * replaces its code must be a copy.
 */
static bool is_copied_by(const struct space *space, const struct region *old,
			 const struct mapping *mapping, int32_t thread)
{
	if (!old->binary || !mapping_is_memory(mapping, thread))
		return false;
	return old->binary->version.inode == space->executable_inode ||
	       remapped_is_in_library(thread, old->binary->path,
				      max_u64(old->start, mapping->start));
}

/* Adds `region`, except for the parts that are a copy of the code that was there before. */
static void add_region(struct space *space, struct region region, const struct mapping *mapping,
		       int32_t thread)
{
	for (uint64_t at = region.start; at < region.end;) {
		const struct region *old = region_map_next(space->regions, at);
		struct region before = region;

		if (!old || old->start >= region.end)
			break;
		at = old->end;
		if (old->binary == region.binary || !is_copied_by(space, old, mapping, thread))
			continue;
		before.end = old->start;
		region.start = old->end;
		if (before.start < before.end)
			space->regions = region_map_add(space->regions, before);
	}
	if (region.start < region.end)
		space->regions = region_map_add(space->regions, region);
}

static void keep_contested_file(struct space *space, struct binary *binary)
{
	const uintptr_t place = (uintptr_t)binary;

	if (!binary || region_map_find(space->contested_files, place) ||
	    space->contested_count == CONTESTED_FILES_MAX)
		return;
	space->contested_files = region_map_add(
		space->contested_files, (struct region){ place, place + 1, 0, binary, false });
	space->contested_count++;
}

/*
 * When `region` replaces other code, keeps both files: stack frames record their file, and can
 * still be named from it.
 */
static void keep_contested_files(struct space *space, const struct region *region)
{
	for (const struct region *old = region_map_next(space->regions, region->start);
	     old && old->start < region->end; old = region_map_next(space->regions, old->end)) {
		if (region_reconcile(old, region).is_contested) {
			keep_contested_file(space, old->binary);
			keep_contested_file(space, region->binary);
		}
	}
}

static void add_mapping(struct spaces *spaces, struct space *space, const struct mapping *mapping,
			int32_t thread)
{
	const struct related_pids pids = { space->pid, thread, space->parent };
	struct binary *binary =
		binaries_get(&spaces->binaries, mapping, &pids, has_priority(spaces, space));
	struct region region = { mapping->start, mapping->end, .binary = binary };

	if (binary)
		region.origin = mapping->start - mapping->offset;
	/*
	 * Trim to the file's size. A loader reserves space with one large mapping, and other files
	 * may later be mapped in its gaps.
	 */
	if (binary && binary->version.size > mapping->offset && !may_be_compiled(mapping))
		region.end = min_u64(region.end,
				     region.origin + round_up(binary->version.size, page_bytes()));
	/* The first file that the kernel maps is the executable. */
	if (binary && !space->executable_inode)
		space->executable_inode = binary->version.inode;
	if (binary_is_vdso(binary) && !space->vdso)
		space->vdso = mapping->start;
	if (may_be_compiled(mapping) &&
	    (space->is_target || !is_too_many(spaces, spaces->binaries.most_open / 2)))
		spaces_perf_map(spaces, space);
	keep_contested_files(space, &region);
	add_region(space, region, mapping, thread);
	binary_release(binary);
}

static void add_remapped(struct spaces *spaces, struct space *space,
			 const struct process_snapshot *snapshot)
{
	const struct related_pids pids = { space->pid, snapshot->thread, space->parent };
	struct arena scratch = { 0 };
	const struct remapped_list copies =
		remapped_find(&scratch, snapshot->thread, &snapshot->mappings);

	vec_each(copy, &copies) {
		struct binary *binary = binaries_get(&spaces->binaries, &copy->source, &pids,
						     has_priority(spaces, space));

		space->regions = region_map_add(
			space->regions,
			(struct region){ copy->start, copy->end, copy->origin, binary, false });
		binary_release(binary);
	}
	arena_free(&scratch);
}

static void add_snapshot(struct spaces *spaces, int32_t pid, bool is_target,
			 const struct process_snapshot *snapshot)
{
	struct space *space = spaces_latest(spaces, pid);
	uint64_t vdso = 0;

	vec_each(mapping, &snapshot->mappings)
		if (!vdso && strcmp(mapping->path, VDSO_NAME) == 0)
			vdso = mapping->start;
	is_target |= space && space->death == NEVER && space->is_target;
	if (!space || space->death != NEVER || space->vdso != vdso ||
	    space->executable_inode != snapshot->executable_inode) {
		space = begin(spaces, pid, clock_read(CLOCK_REALTIME));
		space->vdso = vdso;
		space->executable_inode = snapshot->executable_inode;
	}
	space->is_target = is_target;
	space->has_lost_main_thread |= snapshot->thread != pid;
	if (space->certainty == SPACE_DOUBTED)
		space->certainty = SPACE_SAMPLED;
	add_remapped(spaces, space, snapshot);
	vec_each(mapping, &snapshot->mappings)
		add_mapping(spaces, space, mapping, snapshot->thread);
}

bool spaces_read(struct spaces *spaces, int32_t pid, bool is_target)
{
	struct arena scratch = { 0 };
	struct process_snapshot snapshot;
	const bool is_there = spaces->has_proc && mappings_snapshot(&scratch, pid, &snapshot);

	if (is_there)
		add_snapshot(spaces, pid, is_target, &snapshot);
	arena_free(&scratch);
	make_room(spaces);
	return is_there;
}

void spaces_read_target(struct spaces *spaces, int32_t pid)
{
	const struct space *known = spaces_latest(spaces, pid);

	if (!known || !known->is_target)
		spaces_read(spaces, pid, true);
}

void spaces_read_all(struct spaces *spaces)
{
	struct arena scratch = { 0 };
	struct pid_list known = { 0 };
	const struct space *space;

	TAILQ_FOREACH(space, &spaces->living, link)
	vec_push(&scratch, &known, space->pid);
	vec_each(pid, &known)
		if (!spaces_read(spaces, *pid, false))
			end(spaces, spaces_latest(spaces, *pid), clock_read(CLOCK_REALTIME));

	const struct pid_list all =
		spaces->follows_all ? proc_list(&scratch) : (struct pid_list){ 0 };

	vec_each(pid, &all) {
		space = spaces_latest(spaces, *pid);
		if (!space || space->death != NEVER)
			spaces_read(spaces, *pid, false);
	}
	arena_free(&scratch);
}

static void apply_fork(struct spaces *spaces, const struct note *note)
{
	const struct space *parent = spaces_latest(spaces, note->parent);

	if (!parent) {
		end(spaces, spaces_latest(spaces, note->pid), note->time);
		spaces_read(spaces, note->pid, false);
		return;
	}

	struct space *child = begin(spaces, note->pid, note->time);

	child->parent = parent->pid;
	child->is_target = parent->is_target;
	child->vdso = parent->vdso;
	child->executable_inode = parent->executable_inode;
	child->certainty = parent->certainty;
	child->regions = region_map_retain(parent->regions);
}

static void apply_exec(struct spaces *spaces, const struct note *note)
{
	struct space *space = begin(spaces, note->pid, note->time);

	if (!space->earlier)
		return;
	space->parent = space->earlier->parent;
	space->is_target = space->earlier->is_target;
}

/* A binary_visitor that clears `*sought` if this is that file. */
static void tick_off(void *sought, struct binary *binary)
{
	if (*(struct binary **)sought == binary)
		*(struct binary **)sought = NULL;
}

static bool is_mapped(const struct spaces *spaces, struct binary *binary)
{
	for (const struct space *space = TAILQ_FIRST(&spaces->living); space && binary;
	     space = TAILQ_NEXT(space, link))
		region_map_visit(space->regions, tick_off, (void *)&binary);
	return !binary;
}

static void allow_unmount(void *spaces, struct binary *binary)
{
	if (!binary_allow_unmount(binary) && !binary->is_idle && !is_mapped(spaces, binary))
		binary_set_idle(binary);
}

/* Ends the address space when its last thread exits, which may be after the main thread. */
static void apply_exit(struct spaces *spaces, struct space *space, const struct note *note)
{
	if (!space)
		return;
	if (space->death != NEVER) {
		/* Other threads may have outlived the main one, whose exit set `death`. */
		if (space->has_lost_main_thread)
			space->death = max_u64(space->death, note->time);
		return;
	}
	space->has_lost_main_thread |= note->tid == note->pid;
	if (!space->has_lost_main_thread)
		return;

	const int32_t survivor = spaces->has_proc ? proc_live_thread(note->pid) : note->pid;

	if (survivor != note->pid && survivor != note->tid)
		return;
	end(spaces, space, note->time);
	for (const struct space *program = space; program; program = program->earlier) {
		region_map_visit(program->regions, allow_unmount, spaces);
		region_map_visit(program->contested_files, allow_unmount, spaces);
	}
}

void spaces_apply(struct spaces *spaces, const struct note *note)
{
	struct space *space = spaces_latest(spaces, note->pid);

	if (note->pid <= 0 || (!space && !spaces->follows_all))
		return;
	if (note->kind == NOTE_FORK)
		apply_fork(spaces, note);
	else if (note->kind == NOTE_EXEC)
		apply_exec(spaces, note);
	else if (note->kind == NOTE_EXIT)
		apply_exit(spaces, space, note);
	else if (space)
		add_mapping(spaces, space, &note->mapping, note->tid);
	else
		spaces_read(spaces, note->pid, false);
	make_room(spaces);
}

void spaces_recover(struct spaces *spaces, uint64_t since)
{
	struct space *space;

	TAILQ_FOREACH(space, &spaces->living, link)
	space->certainty = SPACE_DOUBTED;
	TAILQ_FOREACH(space, &spaces->dead, link)
	if (space->death >= since)
		space->certainty = SPACE_DOUBTED;
	TAILQ_FOREACH(space, &spaces->dead_targets, link)
	if (space->death >= since)
		space->certainty = SPACE_DOUBTED;
	spaces_read_all(spaces);
}
