/*
 * Probes that fire when a `process` has written to the variable or address in `function`, which is
 * in `module`. `event` is "write", or "access" for reads too.
 *
 * A variable's address is known only once its file is mapped. So for a command, or a library that
 * is not loaded yet, the process waits at its exec and in the dynamic linker, as for user probes.
 */
#include "runtime/providers/user/watchpoints.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <unistd.h>

#include "runtime/arch/frame.h"
#include "runtime/arch/watchpoint.h"
#include "runtime/base/message.h"
#include "runtime/providers/kernel/hooks.h"
#include "runtime/providers/perf/stepped_watch.h"
#include "runtime/providers/user/private.h"
#include "runtime/providers/user/watchpoint_spread.h"
#include "runtime/symbols/elf/globals.h"

extern const struct provider watchpoint_provider;

/* One of a watchpoint's programs. Each needs a debug register. */
struct attachment {
	int program_fd;		       /* what the debug register runs */
	struct watched_state *state;   /* shared with the program */
	struct stepped_watch *stepped; /* NULL if the processor traps after the access */
	struct watchpoint_links links;
};

struct watchpoint {
	struct probe_hook hook;
	struct watched_object object;
	struct watched_range range; /* its address is 0 while the watchpoint is not set */
	struct loc at;
	VEC(struct attachment) attachments;
	int memory_fd; /* /proc/PID/mem while it is set, which reads as empty after an exec */
	bool awaits_exec;
	bool is_removed; /* permanently, since it kept the process from running */
	bool is_stale;	 /* it was out of date at the last poll */
};

struct watchpoints {
	VEC(struct watchpoint *) all;
	bool need_waits;
};

static struct watchpoints *watchpoints_of(struct provider_context *context)
{
	return provider_state(context, "watchpoints", sizeof(struct watchpoints));
}

bool watchpoints_need_waits(struct provider_context *context)
{
	return watchpoints_of(context)->need_waits;
}

/* Setting watchpoints */

/*
 * The object's address in the process, or 0 if its file is not mapped. If the mappings cannot be
 * read, as when a thread exits meanwhile, the address is taken to be unchanged.
 */
static uint64_t current_address(struct provider_context *context,
				const struct watchpoint *watchpoint)
{
	const struct watched_object *object = &watchpoint->object;
	const int32_t pid = watchpoint->range.pid;

	if (!object->file)
		return object->address;

	struct arena scratch = { 0 };
	const struct mapping_list mappings = mappings_read(&scratch, pid, MAPPINGS_EXECUTABLE);
	const GElf_Phdr *code = object->file->code_segments.items;
	uint64_t address = mappings.count ? 0 : watchpoint->range.address;

	vec_each(mapping, &mappings) {
		const uint64_t distance = code->p_offset - mapping->offset;

		if (!address && distance < mapping->end - mapping->start && mapping->inode &&
		    user_open_mapped(uft_state(context), pid, mapping) == object->file)
			address = mapping->start + distance - code->p_vaddr + object->address;
	}
	arena_free(&scratch);
	return address;
}

/* Reads the watched bytes, which count as 0 if they are not mapped. False after an exec or exit. */
static bool read_value(const struct watchpoint *watchpoint, uint64_t *value)
{
	*value = 0;
	return pread(watchpoint->memory_fd, value, watchpoint->range.size,
		     (off_t)watchpoint->range.address) != 0;
}

/* `links` is NULL if they have been closed already. */
static void clear(struct watchpoint *watchpoint, struct link_set *links)
{
	if (!watchpoint->range.address)
		return;
	vec_each(attachment, &watchpoint->attachments)
		if (links)
			debug_registers_clear(links, &attachment->links);
	close(watchpoint->memory_fd);
	watchpoint->range.address = 0;
}

static int set_attachment(struct kernel_btf *btf, const struct watchpoint *watchpoint,
			  struct attachment *attachment, struct link_set *links)
{
	uint64_t before, after;

	read_value(watchpoint, &before);
	attachment->state->address = watchpoint->range.address;
	__atomic_store_n(&attachment->state->value, before, __ATOMIC_SEQ_CST);

	const int error = debug_registers_set(btf, &watchpoint->range, attachment->program_fd,
					      links, &attachment->links);

	/*
	 * Update the saved value in case of a write before the watchpoint was set, unless it has
	 * fired since.
	 */
	before = __atomic_load_n(&attachment->state->value, __ATOMIC_SEQ_CST);
	if (read_value(watchpoint, &after))
		__atomic_compare_exchange_n(&attachment->state->value, &before, after, false,
					    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST);
	return error;
}

/* Returns 0 or -errno. After an error the watchpoint counts as set, so it is not tried again. */
static int set(struct provider_context *context, struct watchpoint *watchpoint, uint64_t address,
	       struct link_set *links)
{
	struct arena scratch = { 0 };

	watchpoint->memory_fd =
		open(proc_path(&scratch, watchpoint->range.pid, "mem"), O_RDONLY | O_CLOEXEC);

	int error = watchpoint->memory_fd < 0 ? -errno : 0;

	arena_free(&scratch);
	if (error)
		return error;
	watchpoint->range.address = address;
	vec_each(attachment, &watchpoint->attachments)
		error = error ? error : set_attachment(context->btf, watchpoint, attachment, links);
	if (!error)
		user_end_waiting(uft_state(context), watchpoint->at);
	return error;
}

/* Whether the watchpoint must be cleared, and set at `address` unless that is 0. */
static bool is_out_of_date(struct provider_context *context, const struct watchpoint *watchpoint,
			   uint64_t *address)
{
	uint64_t value;

	if (watchpoint->is_removed || proc_has_ended(proc_live_thread(watchpoint->range.pid)))
		return false;
	*address = current_address(context, watchpoint);
	return *address != watchpoint->range.address ||
	       (*address && !read_value(watchpoint, &value));
}

static void update(struct provider_context *context, struct watchpoint *watchpoint, bool is_waiting,
		   struct link_set *links)
{
	const int32_t pid = watchpoint->range.pid;
	uint64_t address;

	if (!is_out_of_date(context, watchpoint, &address))
		return;
	clear(watchpoint, links);
	if (!address)
		return;

	const int error = set(context, watchpoint, address, links);

	/* A process that is exiting has missed nothing. */
	if (error == -ESRCH || error == -ENOENT ||
	    (!error && !read_value(watchpoint, &(uint64_t){ 0 })))
		return;
	if (error)
		report_drops(CAUSE_LATE_PROBES, 1, "%s could not be set: %s", watchpoint->hook.name,
			     error == -ENOSPC ? NO_FREE_REGISTER : strerror(-error));
	else if (!is_waiting)
		report_drops(CAUSE_LATE_PROBES, 1,
			     "process %d could run for a moment before %s was set", pid,
			     watchpoint->hook.name);
}

void watchpoints_update(struct provider_context *context, int32_t pid, bool is_waiting)
{
	const struct uft_state *state = uft_state(context);

	vec_each(watchpoint, &watchpoints_of(context)->all) {
		if ((*watchpoint)->range.pid != pid || !(*watchpoint)->attachments.count ||
		    state->has_stopped)
			continue;
		(*watchpoint)->awaits_exec = false;
		update(context, *watchpoint, is_waiting, state->host->links);
	}
}

static int load_spec(struct provider_context *context, const struct probe_hook *hook,
		     struct load_spec *spec)
{
	(void)hook;
	spec->type = WATCHPOINTS_ARE_STEPPED ? BPF_PROG_TYPE_TRACING : BPF_PROG_TYPE_PERF_EVENT;
	if (WATCHPOINTS_ARE_STEPPED) {
		spec->expected_attach_type = BPF_TRACE_FENTRY;
		spec->attach_btf_id = stepped_watch_function(context->btf);
	}
	return 0;
}

static int attach(struct provider_context *context, const struct program *program, int program_fd,
		  struct link_set *links)
{
	struct watchpoint *watchpoint = program->hook->detail;
	const uint64_t address = watchpoint->awaits_exec ? 0 : current_address(context, watchpoint);

	struct attachment attachment = {
		.program_fd = program_fd,
		.state = (struct watched_state *)((char *)context->control +
						  program->watched_offset),
	};

	if (WATCHPOINTS_ARE_STEPPED) {
		attachment.stepped = ARENA_ARRAY(context->arena, struct stepped_watch, 1);
		attachment.program_fd =
			stepped_watch_open(attachment.stepped, context->btf, program_fd, links);
		if (attachment.program_fd < 0)
			return attachment.program_fd;
	}
	clear(watchpoint, links);
	vec_push(context->arena, &watchpoint->attachments, attachment);

	const int error = address ? set(context, watchpoint, address, links) : 0;

	if (error == -ENOSPC)
		fail(NO_FREE_REGISTER);
	return error;
}

/*
 * Whether the watchpoint has been out of date for two polls in a row, because the process changed
 * its mappings without waiting for us.
 */
static bool is_overdue(struct provider_context *context, struct watchpoint *watchpoint)
{
	const bool was_stale = watchpoint->is_stale;
	uint64_t address;

	watchpoint->is_stale =
		!watchpoint->awaits_exec && is_out_of_date(context, watchpoint, &address);
	return was_stale && watchpoint->is_stale;
}

static void remove_if_stuck(struct watchpoint *watchpoint, struct link_set *links)
{
	vec_each(attachment, &watchpoint->attachments) {
		const char *problem = attachment->stepped
					      ? stepped_watch_problem(attachment->stepped, !links)
					      : NULL;

		if (problem && !watchpoint->is_removed) {
			clear(watchpoint, links);
			watchpoint->is_removed = true;
			report_drops(CAUSE_LATE_PROBES, 1, "%s was removed, since %s",
				     watchpoint->hook.name, problem);
		}
		if (attachment->stepped && !links)
			stepped_watch_close(attachment->stepped);
	}
}

/* Notices an exec or a dlclose in a process that does not wait for us. */
static void poll_watchpoint(struct provider_context *context, const struct program *program,
			    struct link_set *links)
{
	struct watchpoint *watchpoint = program->hook->detail;

	remove_if_stuck(watchpoint, links);
	if (!links || proc_has_ended(proc_live_thread(watchpoint->range.pid)))
		clear(watchpoint, links);
	else if (!watchpoint->hook.needs_waits || is_overdue(context, watchpoint))
		update(context, watchpoint, false, links);
}

/* Finding sites */

static bool check_free_register(struct provider_context *context, const struct probe_query *query,
				int32_t pid, struct diag *diag)
{
	size_t count = 1;

	if (WATCHPOINTS_ARE_STEPPED && context->will_attach &&
	    trampoline_attaches(context, stepped_watch_function(context->btf)) != 0) {
		diag_error(diag, query->function.at,
			   "on this processor a watchpoint needs fentry probes, which this kernel "
			   "lacks or refuses");
		return false;
	}
	vec_each(other, &watchpoints_of(context)->all)
		count += (*other)->range.pid == pid;

	const int error = context->will_attach ? debug_registers_try(pid, count) : 0;

	if (error == -ENOSPC)
		diag_error(diag, query->function.at, "cannot watch '%s': " NO_FREE_REGISTER,
			   query->function.text);
	else if (error)
		diag_error(diag, query->function.at, "cannot set a watchpoint in process %d: %s",
			   pid, error == -ENOENT ? "this machine has none" : strerror(-error));
	return !error;
}

/*
 * Makes the process wait whenever its mappings change. It is an error if the file is never mapped.
 */
static void await_file(struct provider_context *context, const struct probe_query *query,
		       struct watchpoint *watchpoint, struct diag *diag)
{
	struct uft_state *state = uft_state(context);
	struct uft_scope scope = { 0 };

	if (!uft_find_modules(context, &query->process, &(struct probe_field){ "*", query->at },
			      &scope, diag))
		return;
	user_watch(state, &scope);
	watchpoints_of(context)->need_waits = watchpoint->hook.needs_waits = true;
	vec_push(context->arena, &state->awaited,
		 { .at = watchpoint->at,
		   .shown_at = query->function.at,
		   .complaint = arena_printf(
			   context->arena, "%s was never set%s%s", watchpoint->hook.name,
			   watchpoint->object.file ? " in " : "", watchpoint->object.module) });
}

static const struct location touched_address = { LOCATION_WATCHED, 8, .offset = WATCHED_ADDRESS };

/* Descriptions of the same bytes share a watchpoint. Returns NULL after an error. */
static struct watchpoint *watchpoint_for(struct provider_context *context,
					 const struct probe_query *query,
					 const struct watched_object *object,
					 struct watched_range range, struct diag *diag)
{
	struct arena *arena = context->arena;

	vec_each(it, &watchpoints_of(context)->all)
		if ((*it)->range.pid == range.pid && (*it)->range.size == range.size &&
		    (*it)->range.includes_reads == range.includes_reads &&
		    (*it)->object.file == object->file && (*it)->object.address == object->address)
			return *it;
	if (range.pid != GROUP_TARGET && !check_free_register(context, query, range.pid, diag))
		return NULL;

	struct watchpoint *watchpoint =
		ARENA_NEW(arena, struct watchpoint, .object = *object, .range = range,
			  .at = loc_of_argument(arena, "watch"),
			  .awaits_exec = context->command && range.pid == context->target);

	watchpoint->hook = (struct probe_hook){
		.kind = HOOK_KERNEL,
		.name = arena_printf(arena, "the watchpoint on '%s'", query->function.text),
		.watched = ARENA_NEW(arena, struct location, LOCATION_USER, range.size,
				     .base = &touched_address),
		.watched_pid = range.pid,
		.provider = &watchpoint_provider,
		.detail = watchpoint,
	};
	vec_push(arena, &watchpoints_of(context)->all, watchpoint);
	if (context->will_attach && range.pid != GROUP_TARGET &&
	    (watchpoint->awaits_exec || !current_address(context, watchpoint)))
		await_file(context, query, watchpoint, diag);
	return watchpoint;
}

static void add_site(struct provider_context *context, const struct watchpoint *watchpoint,
		     const struct watched_object *object, const char *name,
		     struct found_sites *sites)
{
	static const struct location privilege = { .kind = LOCATION_CONTEXT,
						   .size = 1,
						   .offset = FRAME_PRIVILEGE };
	static const struct location old = { LOCATION_WATCHED, 8, .offset = WATCHED_OLD };
	static const struct location new = { LOCATION_WATCHED, 8, .offset = WATCHED_NEW };
	static const struct location change = { LOCATION_WATCHED, 8, .offset = WATCHED_CHANGE };
	const struct probe_value arguments[] = {
		{ .location = &touched_address, .type = &type_ulong, .name = "address" },
		{ .location = &old, .type = object->type, .name = "old" },
		{ .location = &new, .type = object->type, .name = "new" },
		{ .location = &change, .type = &type_ulong, .name = "changed" },
	};
	struct probe_site site = {
		.hook = &watchpoint->hook,
		.pid = watchpoint->range.pid,
		.module = object->module,
		.function = name,
		.name = watchpoint->range.includes_reads ? "access" : "write",
		.arguments = arena_copy(context->arena, arguments, sizeof(arguments)),
		.argument_count = COUNT_OF(arguments),
		.privilege = &privilege,
	};

	if (WATCHPOINTS_ARE_STEPPED)
		stepped_watch_describe(&site);
	provider_add(context, sites, &site);
}

static void add_sites(struct provider_context *context, const struct probe_query *query,
		      const struct watched_object *object, const char *name,
		      struct found_sites *sites, struct diag *diag)
{
	for (int includes_reads = 0; includes_reads < 2; includes_reads++) {
		const struct watched_range range = {
			.pid = query->process.pid ? query->process.pid : context->target,
			.size = object->type->size,
			.includes_reads = includes_reads,
		};
		const struct watchpoint *watchpoint =
			fnmatch(query->event.text, includes_reads ? "access" : "write", 0) == 0
				? watchpoint_for(context, query, object, range, diag)
				: NULL;

		if (watchpoint)
			add_site(context, watchpoint, object, name, sites);
	}
}

/* For -l: the symbols that fit a debug register. */
static void list_variables(struct provider_context *context, const struct probe_query *query,
			   struct found_sites *sites, struct diag *diag)
{
	struct uft_scope scope = { 0 };

	if (!uft_find_modules(context, &query->process, &query->module, &scope, diag))
		return;
	vec_each(module, &scope.modules) {
		const struct elf_global_list symbols = elf_globals_listed(module->file);

		vec_each(it, &symbols)
			if (it->storage == ELF_STATIC && it->size && it->size <= 8 &&
			    !(it->size & (it->size - 1)) && it->value % it->size == 0 &&
			    fnmatch(query->function.text, it->full_name, 0) == 0)
				add_sites(context, query,
					  &(struct watched_object){
						  module->file, module->name, it->value,
						  type_integer((unsigned)it->size, true) },
					  it->full_name, sites, diag);
	}
}

static bool check_query(const struct provider_context *context, const struct probe_query *query,
			struct diag *diag)
{
	const struct probe_process *process = &query->process;

	if (fnmatch(query->event.text, "write", 0) != 0 &&
	    fnmatch(query->event.text, "access", 0) != 0)
		diag_error(diag, query->event.at,
			   "expected 'write', or 'access' for reads and writes, not '%s'",
			   query->event.text);
	else if (!process->pid && (process->kind != PROCESS_TARGET || !context->target))
		diag_error(diag, process->at,
			   "a watchpoint needs one process: start it with -c, or name it with -p");
	else if (process->pid && context->settings && context->settings->follows_descendants)
		diag_error(diag, process->at,
			   "a watchpoint on a process id cannot --follow; put 'target' there");
	else if (strpbrk(query->function.text, "*?") && !context->environment->is_listing)
		diag_error(diag, query->function.at,
			   "a watchpoint needs one variable or address, not the pattern '%s'",
			   query->function.text);
	else
		return true;
	return false;
}

void watchpoints_find_in_one(struct provider_context *context, const struct probe_query *query,
			     struct found_sites *sites, struct diag *diag)
{
	const bool lacks_process = uft_names_missing_target(context, &query->process);
	struct watched_object object = { .module = query->module.text, .type = &type_long };

	if (!lacks_process && strpbrk(query->function.text, "*?"))
		list_variables(context, query, sites, diag);
	else if (lacks_process || watched_object_find(context, query, &object, diag))
		add_sites(context, query, &object, query->function.text, sites, diag);
}

void watchpoints_add_placeholder(struct provider_context *context, const struct probe_query *query,
				 struct found_sites *sites)
{
	struct probe_query nowhere = *query;

	watchpoints_of(context)->need_waits = true;
	nowhere.process.pid = GROUP_TARGET;
	if (sites)
		add_sites(context, &nowhere,
			  &(struct watched_object){ .module = query->module.text,
						    .type = &type_long },
			  query->function.text, sites, NULL);
	vec_each(it, &watchpoints_of(context)->all)
		(*it)->hook.needs_waits = true;
}

bool watchpoints_cover(struct provider_context *context, int32_t pid)
{
	vec_each(it, &watchpoints_of(context)->all)
		if ((*it)->range.pid == pid)
			return true;
	return false;
}

static void find(struct provider_context *context, const struct probe_query *query,
		 struct found_sites *sites, struct diag *diag)
{
	if (!check_query(context, query, diag))
		return;
	if (spread_is_needed(context, query) && !context->environment->is_listing)
		spread_find(context, query, sites, diag);
	else if (!uft_state(context)->is_matching_late_modules)
		watchpoints_find_in_one(context, query, sites, diag);
}

const struct provider watchpoint_provider = {
	.info = { "watchpoint", .finds_more = true },
	.find = find,
	.load_spec = load_spec,
	.attach = attach,
	.poll = poll_watchpoint,
	.runs_newest_first = WATCHPOINTS_ARE_STEPPED,
};
