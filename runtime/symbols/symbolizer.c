#include "runtime/symbols/symbolizer.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/clock.h"
#include "runtime/base/message.h"
#include "runtime/kernel/hotplug.h"
#include "runtime/process/ids.h"
#include "runtime/symbols/elf/debuginfod.h"
#include "runtime/symbols/heap.h"
#include "runtime/symbols/kernel/names.h"
#include "runtime/symbols/process/jit_hints.h"
#include "runtime/symbols/process/spaces.h"

/* How often /proc is read if perf events cannot report new mappings. */
#define POLL_PERIOD (50 * MILLISECOND)

enum { ATTEMPT_SLOTS = 1024 };

struct attempt {
	int32_t pid;
	uint64_t round;
};

struct symbolizer {
	struct arena arena;
	struct string_pool strings;
	struct kernel_names kernel;
	struct address_list kernel_code;
	struct spaces spaces;
	struct journal *journal; /* NULL until processes are followed, or if opening it failed */
	int hotplug_fd;		 /* reports CPUs that come online; -1 without a journal */
	bool is_following;
	/*
	 * The number of refreshes so far. A lookup that needs system calls is tried only once
	 * between two refreshes.
	 */
	uint64_t round;
	struct attempt attempts[ATTEMPT_SLOTS]; /* recent searches of /proc, hashed by pid */
	/* the time from which perf records were lost, until that is handled; or NEVER */
	uint64_t lost_since;
	uint64_t next_poll;
	uint32_t given_hints;
	int32_t last_allowed; /* the last pid that explain_denial() checked */
	bool has_reported_foreign_exit;
	bool has_lost_notes, has_reported_denial, has_reported_loss, has_reported_forgetting;
};

/* The combined result of looking up an address in each address space with a given pid and tag. */
struct finding {
	struct space *space; /* the latest one with code at the address, else any; or NULL */
	struct region region;
	bool is_mapped, is_certain;
};

struct symbolizer *symbolizer_new(void)
{
	struct symbolizer *symbolizer = heap_alloc(sizeof(*symbolizer));

	symbolizer->strings.arena = &symbolizer->arena;
	symbolizer->kernel.strings = &symbolizer->strings;
	symbolizer->hotplug_fd = -1;
	symbolizer->round = 1;
	symbolizer->lost_since = NEVER;
	spaces_init(&symbolizer->spaces, &symbolizer->strings);
	return symbolizer;
}

void symbolizer_free(struct symbolizer *symbolizer)
{
	if (!symbolizer)
		return;
	downloads_stop();
	journal_close(symbolizer->journal);
	if (symbolizer->hotplug_fd >= 0)
		close(symbolizer->hotplug_fd);
	spaces_free(&symbolizer->spaces);
	kernel_names_free(&symbolizer->kernel);
	arena_free(&symbolizer->arena);
	free(symbolizer);
}

static void take_note(void *context, const struct note *note)
{
	struct symbolizer *symbolizer = context;

	if (note->kind == NOTE_GAP)
		symbolizer->lost_since = min_u64(symbolizer->lost_since, note->time);
	else if (note->kind == NOTE_KERNEL_CODE)
		bpf_code_add(&symbolizer->kernel.bpf_code, note->mapping.start, note->mapping.end,
			     note->mapping.path);
	else
		spaces_apply(&symbolizer->spaces, note);
}

/* Applies the new records of mappings, forks, execs and exits. Returns whether there were any. */
static bool read_journal(struct symbolizer *symbolizer)
{
	if (!symbolizer->journal || !journal_read(symbolizer->journal, take_note, symbolizer))
		return false;
	if (symbolizer->lost_since == NEVER)
		return true;
	symbolizer->has_lost_notes = true;
	symbolizer->kernel.knows_bpf_code = false;
	spaces_recover(&symbolizer->spaces, symbolizer->lost_since);
	symbolizer->lost_since = NEVER;
	return true;
}

/*
 * Starts to record mappings. This must come before /proc is read, or a mapping made in between
 * would be missed.
 */
static void start_following(struct symbolizer *symbolizer)
{
	if (symbolizer->is_following)
		return;
	symbolizer->is_following = true;
	/* Perf records carry only the ids of the reader's pid namespace. */
	symbolizer->journal = ids_are_foreign() ? NULL : journal_open();
	if (symbolizer->journal)
		symbolizer->hotplug_fd = hotplug_open();
	else if (!ids_are_foreign())
		report_warning(
			"cannot follow what processes load (perf_event_open: %s); those that "
			"exit may have no names",
			errno == EACCES ? "this kernel wants the capability CAP_SYS_ADMIN"
					: strerror(errno));
	symbolizer->spaces.has_journal = symbolizer->journal != NULL;
	spaces_allow_files(&symbolizer->spaces);
}

void symbolizer_follow(struct symbolizer *symbolizer, int32_t pid)
{
	start_following(symbolizer);
	spaces_read_target(&symbolizer->spaces, pid);
}

void symbolizer_follow_all(struct symbolizer *symbolizer)
{
	start_following(symbolizer);
	if (!symbolizer->journal || symbolizer->spaces.follows_all)
		return;
	symbolizer->spaces.follows_all = true;
	spaces_read_all(&symbolizer->spaces);
}

static void follow_new_cpus(struct symbolizer *symbolizer)
{
	for (uint32_t cpu; hotplug_next(symbolizer->hotplug_fd, &cpu);) {
		journal_add_cpu(symbolizer->journal, cpu);
		spaces_recover(&symbolizer->spaces, clock_read(CLOCK_REALTIME));
	}
}

int symbolizer_fd(const struct symbolizer *symbolizer)
{
	return symbolizer->journal ? journal_fd(symbolizer->journal) : -1;
}

void symbolizer_refresh(struct symbolizer *symbolizer)
{
	symbolizer->round++;
	if (!symbolizer->is_following)
		return;
	read_journal(symbolizer);
	follow_new_cpus(symbolizer);
	kernel_names_refresh(&symbolizer->kernel);
	if (!symbolizer->journal && clock_now() >= symbolizer->next_poll) {
		spaces_read_all(&symbolizer->spaces);
		symbolizer->kernel.knows_bpf_code = false;
		symbolizer->next_poll = clock_now() + POLL_PERIOD;
	}
}

void symbolizer_close_idle_files(struct symbolizer *symbolizer)
{
	binaries_park(&symbolizer->spaces.binaries);
}

struct symbol symbolizer_kernel(struct symbolizer *symbolizer, uint64_t address)
{
	const struct symbol symbol = kernel_names_symbol(&symbolizer->kernel, address);

	return !symbol.name && read_journal(symbolizer)
		       ? kernel_names_symbol(&symbolizer->kernel, address)
		       : symbol;
}

struct address_list symbolizer_kernel_code(struct symbolizer *symbolizer)
{
	if (!symbolizer->kernel_code.count)
		symbolizer->kernel_code = kallsyms_own_code(
			kernel_names_kallsyms(&symbolizer->kernel), &symbolizer->arena);
	return symbolizer->kernel_code;
}

const char *kernel_symbol_address(struct symbolizer *symbolizer, const char *name,
				  uint64_t *address, bool *is_function)
{
	return kallsyms_address(kernel_names_kallsyms(&symbolizer->kernel), &symbolizer->arena,
				name, address, is_function);
}

int64_t kernel_per_cpu_offset(struct symbolizer *symbolizer, const char *name)
{
	return kallsyms_per_cpu_offset(kernel_names_kallsyms(&symbolizer->kernel), name);
}

/* Whether a region is right despite lost records. The executable and vDSO are never replaced. */
static bool is_reliable(const struct space *space, const struct region *region)
{
	return space->certainty != SPACE_DOUBTED || binary_is_vdso(region->binary) ||
	       (region->binary && region->binary->version.inode == space->executable_inode);
}

static void consult(struct finding *finding, struct space *space, uint64_t address)
{
	const struct region *region = region_map_find(space->regions, address);

	finding->is_certain &= space->certainty == SPACE_WHOLE;
	if (!finding->is_mapped)
		finding->space = space;
	if (!region || !is_reliable(space, region))
		return;
	finding->region = finding->is_mapped ? region_reconcile(&finding->region, region) : *region;
	finding->is_mapped = true;
}

/* Searches each address space with this pid and tag: without ASLR, a re-exec keeps the tag. */
static struct finding search(const struct spaces *spaces, struct address_space whose,
			     uint64_t address)
{
	struct finding finding = { .is_certain = true };
	struct space *space = spaces_latest(spaces, whose.pid);

	if (space && !whose.tag)
		consult(&finding, space, address);
	for (; space && whose.tag; space = space->earlier)
		if (space_tag(space) == whose.tag)
			consult(&finding, space, address);
	return finding;
}

static bool try_proc(struct symbolizer *symbolizer, int32_t pid)
{
	struct attempt *attempt = &symbolizer->attempts[pid % ATTEMPT_SLOTS];

	if (attempt->pid == pid && attempt->round == symbolizer->round)
		return false;
	*attempt = (struct attempt){ pid, symbolizer->round };
	spaces_read(&symbolizer->spaces, pid, false);
	return true;
}

void symbolizer_reread(struct symbolizer *symbolizer, int32_t pid)
{
	spaces_read(&symbolizer->spaces, pid, false);
}

/* Warns of lost mapping records only when a lookup fails: they may concern other processes. */
static void explain_absence(struct symbolizer *symbolizer, bool knows_process)
{
	if (ids_are_foreign() && !knows_process && !symbolizer->has_reported_foreign_exit) {
		symbolizer->has_reported_foreign_exit = true;
		report_warning("from another pid namespace, processes that exit before their code "
			       "is read have no names; " SHARE_PIDS);
	}
	if (symbolizer->has_lost_notes && !symbolizer->has_reported_loss)
		report_warning("processes started or loaded code faster than could be followed; "
			       "some of their addresses will have no names");
	symbolizer->has_reported_loss = symbolizer->has_lost_notes;
	if (knows_process || !symbolizer->spaces.has_forgotten ||
	    symbolizer->has_reported_forgetting)
		return;
	symbolizer->has_reported_forgetting = true;
	report_warning("too many processes have ended to remember them all; the earliest will "
		       "have no names");
}

/* Warns if we lack the ptrace permission that is needed to open the process's files in /proc. */
static void explain_denial(struct symbolizer *symbolizer, int32_t pid)
{
	char path[sizeof("/proc/2147483647/exe")];
	char first;

	if (symbolizer->has_reported_denial || pid == symbolizer->last_allowed)
		return;
	snprintf(path, sizeof(path), "/proc/%d/exe", proc_live_thread(pid));
	symbolizer->last_allowed = pid;
	symbolizer->has_reported_denial = readlink(path, &first, 1) < 0 && errno == EACCES;
	if (symbolizer->has_reported_denial)
		report_warning("naming the code of another user's process, such as %d, needs the "
			       "capability CAP_SYS_PTRACE",
			       pid);
}

static struct finding find(struct symbolizer *symbolizer, struct address_space whose,
			   uint64_t address)
{
	if (whose.pid <= 0 || whose.tag == TAG_NO_PROGRAM)
		return (struct finding){ 0 };

	struct finding finding = search(&symbolizer->spaces, whose, address);

	/* The code may have been mapped since the last refresh. */
	if (!finding.is_mapped && read_journal(symbolizer))
		finding = search(&symbolizer->spaces, whose, address);
	if (!finding.is_mapped && (!finding.space || !symbolizer->journal) &&
	    try_proc(symbolizer, whose.pid))
		finding = search(&symbolizer->spaces, whose, address);
	return finding;
}

/* Like find(), and warns about why the address may have no name. */
static struct finding locate(struct symbolizer *symbolizer, struct address_space whose,
			     uint64_t address)
{
	const struct finding finding = find(symbolizer, whose, address);

	if (whose.pid <= 0 || whose.tag == TAG_NO_PROGRAM)
		return finding;
	if (!finding.space || (!finding.is_mapped && !finding.is_certain))
		explain_absence(symbolizer, finding.space != NULL);
	if (!binary_is_elf(finding.region.binary))
		explain_denial(symbolizer, whose.pid);
	return finding;
}

static const struct extent *find_compiled(struct symbolizer *symbolizer, struct space *space,
					  uint64_t address)
{
	struct perf_map *map = spaces_perf_map(&symbolizer->spaces, space);

	if (!map)
		return NULL;
	if (space->perf_map_round != symbolizer->round)
		perf_map_update(map, space->death);
	space->perf_map_round = symbolizer->round;
	if (!perf_map_exists(map) && !space->has_had_hint) {
		space->has_had_hint = true;
		jit_hint_give(space->regions, &symbolizer->given_hints);
	}
	return perf_map_find(map, address);
}

struct symbol symbolizer_user(struct symbolizer *symbolizer, struct address_space space,
			      uint64_t address)
{
	const struct finding finding = locate(symbolizer, space, address);
	struct binary *binary = finding.region.binary;
	struct symbol symbol = { .offset = address, .linked = address };

	if (!finding.is_mapped || finding.region.is_contested)
		return symbol;
	if (binary)
		symbol = binary_symbol(binary, address - finding.region.origin, address);
	if (binary_is_elf(binary))
		return symbol;

	const struct extent *compiled = find_compiled(symbolizer, finding.space, address);

	if (!compiled)
		return symbol;
	return (struct symbol){ .name = string_pool_add(&symbolizer->strings, compiled->name),
				.image = "[jit]",
				.offset = address - compiled->start,
				.linked = address };
}

static const char *variable_near(const struct space *space, const struct region *code,
				 uint64_t address)
{
	if (!code || code->is_contested || !is_reliable(space, code))
		return NULL;
	return binary_variable(code->binary, code->origin, code->end - 1 - code->origin, address);
}

/* Only mappings of code are recorded, and a file's data lies just above or below its code. */
const char *symbolizer_variable(struct symbolizer *symbolizer, struct address_space space,
				uint64_t address)
{
	const struct space *known = find(symbolizer, space, address).space;

	if (!known)
		return NULL;

	const char *name =
		variable_near(known, region_map_previous(known->regions, address), address);

	return name ? name
		    : variable_near(known, region_map_next(known->regions, address), address);
}

struct source_line symbolizer_line(struct symbolizer *symbolizer, struct address_space space,
				   uint64_t address)
{
	if (!space.pid)
		return kernel_names_line(&symbolizer->kernel, address);

	const struct region region = locate(symbolizer, space, address).region;

	return region.binary ? binary_line(region.binary, address - region.origin)
			     : (struct source_line){ 0 };
}

struct inlined_calls symbolizer_inlined(struct symbolizer *symbolizer, struct address_space space,
					uint64_t address)
{
	const struct region region = locate(symbolizer, space, address).region;

	return region.binary ? binary_inlined(region.binary, address - region.origin)
			     : (struct inlined_calls){ 0 };
}

struct region symbolizer_region(struct symbolizer *symbolizer, struct address_space space,
				uint64_t address)
{
	return find(symbolizer, space, address).region;
}

struct region symbolizer_region_named(struct symbolizer *symbolizer, struct address_space space,
				      const char *name)
{
	/* Looking up address 0 always misses, which makes find() read the latest mappings. */
	const struct space *known = find(symbolizer, space, 0).space;
	const struct region *region = known ? region_map_find_named(known->regions, name) : NULL;

	return region ? *region : (struct region){ 0 };
}

uint32_t symbolizer_tag(const struct symbolizer *symbolizer, int32_t pid)
{
	const struct space *space = spaces_latest(&symbolizer->spaces, pid);

	return space ? space_tag(space) : 0;
}

void symbolizer_visit_process(struct symbolizer *symbolizer, int32_t pid, uint32_t unless_tag,
			      binary_visitor *visit, void *context)
{
	const struct space *space = spaces_latest(&symbolizer->spaces, pid);

	if (space && space_tag(space) != unless_tag)
		region_map_visit(space->regions, visit, context);
}

void symbolizer_visit_files(struct symbolizer *symbolizer, binary_visitor *visit, void *context)
{
	binaries_visit(&symbolizer->spaces.binaries, visit, context);
}

size_t symbolizer_open_files(const struct symbolizer *symbolizer)
{
	return symbolizer->spaces.binaries.open_count;
}

void symbolizer_keep_mangled_names(struct symbolizer *symbolizer)
{
	symbolizer->spaces.binaries.keeps_mangled_names = true;
}
