/* Resolves a description's process and module fields to files and processes. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lang/base/str.h"
#include "lang/probes/library_names.h"
#include "runtime/arch/user.h"
#include "runtime/base/file.h"
#include "runtime/process/ids.h"
#include "runtime/providers/user/group.h"
#include "runtime/providers/user/private.h"
#include "runtime/symbols/elf/libraries.h"
#include "runtime/symbols/process/members.h"

enum {
	PF_FORKNOEXEC = 0x40, /* a task flag: the process has forked but not yet called exec */
	MINOR_BITS = 20,      /* the width of the minor number in the kernel's dev_t */
};

struct request {
	struct provider_context *context;
	struct arena *arena;
	struct elf_files *files;
	const struct probe_process *process;
	const struct probe_field *module;
	struct diag *diag;
	struct uft_scope all;
	struct elf_file *program; /* may be NULL for a running process */
	const char *root;
	struct file_list named_files; /* what the module's path means to each process of a group */
};

static void add_module(struct request *r, struct elf_file *file, const struct mapping *mapping)
{
	vec_each(module, &r->all.modules)
		if (module->file == file)
			return;
	vec_push(r->arena, &r->all.modules,
		 { .file = file,
		   .name = basename(mapping ? mapping->path : file->path),
		   .mapping = mapping,
		   .pid = r->all.pid });
}

static bool lies_within(uint64_t offset, uint64_t size, uint64_t whole)
{
	return offset <= whole && size <= whole - offset;
}

/* Whether the headers point past the file's end. libelf would just treat the file as stripped. */
static bool is_damaged(const struct elf_file *file)
{
	const GElf_Ehdr *header = &file->header;
	struct stat status;

	if (stat(file->handle, &status) != 0)
		return false;

	const uint64_t size = (uint64_t)status.st_size;

	vec_each(segment, &file->segments)
		if (segment->p_type == PT_LOAD && segment->p_filesz &&
		    !lies_within(segment->p_offset, segment->p_filesz, size))
			return true;
	return !lies_within(header->e_phoff, (uint64_t)header->e_phnum * header->e_phentsize,
			    size) ||
	       !lies_within(header->e_shoff, (uint64_t)header->e_shnum * header->e_shentsize, size);
}

static struct elf_file *open_file(struct request *r, const char *path, struct loc at)
{
	struct elf_file *file =
		*r->root && *path == '/'
			? elf_files_open(r->files, arena_printf(r->arena, "%s%s", r->root, path),
					 r->root, path)
			: elf_files_open_path(r->files, path);

	if (file && is_damaged(file)) {
		diag_error(r->diag, at,
			   "'%s' is cut short or damaged: its ELF headers point beyond its end",
			   path);
		return NULL;
	}
	if (!file && errno == ENOEXEC)
		diag_error(r->diag, at,
			   "'%s' is not an ELF program or library; for a script, probe its "
			   "interpreter",
			   path);
	else if (!file)
		diag_error(r->diag, at, "cannot read '%s': %s", path, strerror(errno));
	return file;
}

static bool list_program(struct request *r, const char *path)
{
	r->program = open_file(r, path, r->process->at);
	if (!r->program)
		return false;

	const struct file_list files = libraries_of(r->files, r->program);

	vec_each(file, &files)
		add_module(r, *file, NULL);
	return true;
}

/* Whether `pid` is a thread other than a main one. /proc accepts it, but no probe would fire. */
static bool is_thread(int32_t pid)
{
	return !has_thread(pid, pid);
}

static bool list_process(struct request *r, int32_t pid)
{
	const struct mapping_list mappings = mappings_read(r->arena, pid, MAPPINGS_EXECUTABLE);
	const int error = mappings.error;

	if (error == ENOENT) {
		diag_error(r->diag, r->process->at, "there is no process %d", pid);
		return false;
	}
	if (is_thread(pid)) {
		diag_error(r->diag, r->process->at, "%d is a thread; give the id of its process",
			   pid);
		return false;
	}
	r->root = proc_path(r->arena, pid, "root");
	vec_each(mapping, &mappings) {
		struct elf_file *file = mapping_open(r->files, pid, mapping);

		if (file)
			add_module(r, file, mapping);
	}
	if (!r->all.modules.count) {
		diag_error(r->diag, r->process->at, "cannot read the program of process %d: %s",
			   pid,
			   error == EACCES ? "that needs the capability CAP_SYS_PTRACE"
			   : error	   ? strerror(error)
					   : "it has mapped no file that can be opened");
		return false;
	}
	r->program = elf_files_open(r->files, proc_path(r->arena, pid, "exe"), "", "");
	return true;
}

bool uft_names_missing_target(const struct provider_context *context,
			      const struct probe_process *process)
{
	if (process->kind == PROCESS_TARGET)
		return context->lacks_target && !context->environment->is_listing;
	return context->lacks_target && process->pid && process->pid == context->target;
}

/*
 * Lists the files of a group's processes, skipping any process that cannot be read. A group that is
 * chosen by name also gets those of the program that it will probably run.
 */
static void list_group(struct request *r)
{
	const struct selection *group = r->context->settings->selection;
	const struct pid_list members = group_members(group, r->arena);
	const struct name_list installed = group_installed_programs(uft_state(r->context));
	const char *path = strchr(r->module->text, '/') ? r->module->text : NULL;
	struct diag *diag = r->diag;

	r->diag = ARENA_NEW(r->arena, struct diag, .arena = r->arena);
	vec_each(pid, &members) {
		r->all.pid = *pid;

		struct elf_file *file =
			list_process(r, *pid) && path ? open_file(r, path, r->module->at) : NULL;

		if (file)
			vec_push(r->arena, &r->named_files, file);
	}
	r->all.pid = 0;
	if (!r->all.modules.count) {
		r->root = "";
		vec_each(program, &installed)
			list_program(r, *program);
		if (path)
			list_program(r, path);
	}
	r->all.pid = GROUP_TARGET;
	r->diag = diag;
}

static bool list_pid(struct request *r)
{
	if (r->all.pid == GROUP_TARGET) {
		list_group(r);
		return true;
	}
	if (r->all.pid != r->context->target || !r->context->command)
		return list_process(r, r->all.pid);

	/* If the command is a script, use its interpreter. */
	const struct elf_file *program =
		user_open_program(uft_state(r->context), 0, r->context->command);

	return list_program(r, program ? program->path : r->context->command);
}

/* Without a process, the module must be a path, or a library on vtrace's own search path. */
static bool list_module_alone(struct request *r)
{
	const char *name = r->module->text;
	struct elf_file *self = elf_files_open_path(r->files, "/proc/self/exe");
	struct elf_file *file = NULL;

	if (strchr(name, '/'))
		file = open_file(r, name, r->module->at);
	else if (!self || !(file = library_named(r->files, self, name)))
		diag_error(r->diag, r->module->at,
			   "without a process from -c or -p, the module must be a path or a "
			   "library's whole name, as in libc.so.6, not '%s'",
			   name);
	if (file)
		add_module(r, file, NULL);
	r->program = file;
	return file != NULL;
}

static bool list_modules(struct request *r)
{
	if (r->process->kind == PROCESS_TARGET) {
		r->all.pid = r->context->lacks_target ? 0 : r->context->target;
		return r->all.pid ? list_pid(r) : list_module_alone(r);
	}
	if (r->process->kind == PROCESS_ALL) {
		diag_error(r->diag, r->process->at,
			   "a user probe needs a process id, or the path of a program or library");
		return false;
	}
	r->all.pid = r->process->pid;
	return r->all.pid ? list_pid(r) : list_program(r, r->process->path);
}

static bool is_named(const struct uft_module *module, const char *stem)
{
	if (fnmatch(stem, module->name, 0) == 0 || library_answers_to(module->file, stem) ||
	    (strcmp(stem, "a.out") == 0 && module->is_program))
		return true;
	if (!starts_with(module->name, stem))
		return false;

	const char *version = module->name + strlen(stem);

	return version[0] == '.' || (version[0] == '-' && isdigit((unsigned char)version[1]));
}

/* Finds a library that is not loaded yet. NULL unless the process sees the same file as we do. */
static struct elf_file *find_unloaded(struct request *r, const char *name)
{
	struct elf_file *program = r->program ? r->program
				   : r->all.modules.count
					   ? r->all.modules.items[0].file
					   : elf_files_open_path(r->files, "/proc/self/exe");
	struct elf_file *file = program ? library_named(r->files, program, name) : NULL;

	if (!file || (*r->root &&
		      elf_files_open(r->files, arena_printf(r->arena, "%s%s", r->root, file->path),
				     r->root, file->path) != file))
		return NULL;
	if (!r->all.pid)
		diag_warning(r->diag, r->module->at,
			     "'%s' is not loaded yet; probing %s, for when it is", name,
			     file->path);
	return file;
}

static bool select_named_files(struct request *r, struct uft_scope *scope)
{
	vec_each(file, &r->named_files)
		add_module(r, *file, NULL);
	vec_each(module, &r->all.modules) {
		bool is_wanted = false;

		vec_each(file, &r->named_files)
			is_wanted |= *file == module->file;
		if (is_wanted)
			vec_push(r->arena, &scope->modules, *module);
	}
	return true;
}

static bool select_modules(struct request *r, struct uft_scope *scope)
{
	if (r->named_files.count)
		return select_named_files(r, scope);

	const char *stem = library_stem(r->arena, r->module->text);
	struct elf_file *file = strchr(stem, '/') ? open_file(r, stem, r->module->at) : NULL;
	const char *names = "";

	if (strchr(stem, '/') && !file)
		return false;
	/* Add the file even if it is not mapped: the process may dlopen() it later. */
	if (file)
		add_module(r, file, NULL);
	vec_each(module, &r->all.modules) {
		if (file ? module->file == file : is_named(module, stem))
			vec_push(r->arena, &scope->modules, *module);
		names = arena_printf(r->arena, "%s%s%s", names, *names ? ", " : "", module->name);
	}
	if (!scope->modules.count && (file = find_unloaded(r, r->module->text))) {
		add_module(r, file, NULL);
		vec_push(r->arena, &scope->modules, vec_last(&r->all.modules));
	}
	if (!r->all.modules.count)
		diag_error(r->diag, r->module->at, "none of the %s has a module '%s'",
			   r->context->settings->selection->description, r->module->text);
	else if (!scope->modules.count)
		diag_error(r->diag, r->module->at, "there is no module '%s' among %s%s",
			   r->module->text, names,
			   scope->may_gain_modules
				   ? ""
				   : "; for one that is loaded later, give its whole name, as in "
				     "libm.so.6, or its path (in D, through $1)");
	return scope->modules.count > 0;
}

/* Returns the location of `base->member`. NULL if `base` is NULL or the kernel lacks the member. */
static const struct location *follow(struct request *r, const struct location *base,
				     const char *tag, const char *member)
{
	return location_of_member(r->context, LOCATION_FIELD, base, tag, member);
}

static const struct location current_task = { .kind = LOCATION_TASK, .size = 8 };

/* Returns a guard that passes after the command's exec. Until then, it is a fork of vtrace. */
static struct probe_guard has_started(struct request *r)
{
	const struct location *leader = follow(r, &current_task, "task_struct", "group_leader");

	return (struct probe_guard){ .value = follow(r, leader, "task_struct", "flags"),
				     .mask = PF_FORKNOEXEC };
}

/* The device number of the file's superblock. On btrfs and overlayfs, stat() gives another. */
static uint64_t superblock_device(struct arena *arena, const struct statx *status)
{
	const char *mounts =
		arena_printf(arena, "\n%s", file_read(arena, "/proc/self/mountinfo").bytes);
	/* A line starts `ID PARENT MAJOR:MINOR`. */
	const char *line =
		strstr(mounts, arena_printf(arena, "\n%ju ", (uintmax_t)status->stx_mnt_id));
	char *at = line ? strchr(strchr(line, ' ') + 1, ' ') : NULL;
	const uint64_t major = at ? strtoull(at, &at, 10) : status->stx_dev_major;

	return major << MINOR_BITS | (at ? strtoull(at + 1, NULL, 10) : status->stx_dev_minor);
}

static struct probe_guard runs_program(struct request *r)
{
	const struct location *memory = follow(r, &current_task, "task_struct", "mm");
	const struct location *file = follow(r, memory, "mm_struct", "exe_file");
	const struct location *inode = follow(r, file, "file", "f_inode");
	const struct location *superblock = follow(r, inode, "inode", "i_sb");
	const struct location *device = follow(r, superblock, "super_block", "s_dev");
	struct statx status;

	if (!device || statx(AT_FDCWD, r->program->handle, 0, STATX_INO | STATX_MNT_ID, &status))
		return (struct probe_guard){ 0 };
	return (struct probe_guard){
		.value = follow(r, inode, "inode", "i_ino"),
		.mask = UINT64_MAX,
		.expected = status.stx_ino,
		.next = ARENA_NEW(r->arena, struct probe_guard, .value = device, .mask = UINT32_MAX,
				  .expected = superblock_device(r->arena, &status)),
	};
}

/* Guards the probes in libraries, so that they fire only in the processes that are described. */
static bool guard_libraries(struct request *r, struct uft_scope *scope)
{
	struct probe_guard guard = { 0 };

	if (*r->root)
		return true;
	vec_each(module, &scope->modules) {
		if (module->file == r->program)
			continue;
		if (!provider_need_btf(r->context, r->module->at, r->diag))
			return false;
		if (!guard.value)
			guard = scope->pid ? has_started(r) : runs_program(r);
		if (!guard.value) {
			diag_error(r->diag, r->process->at,
				   "this kernel does not show which program a process runs");
			return false;
		}
		module->guard = guard;
	}
	return true;
}

static bool is_library(const struct elf_file *file)
{
	return file->header.e_type == ET_DYN && strstr(basename(file->path), ".so");
}

/* Whether the description covers a group, or the target with its descendants. */
static bool covers_several(const struct request *r)
{
	const struct provider_context *context = r->context;

	if (r->process->kind != PROCESS_TARGET)
		return r->process->pid == GROUP_TARGET;
	return context->target == GROUP_TARGET ||
	       (context->settings && context->settings->follows_descendants);
}

/* Sets the process to watch, and whether a module that it maps later could match by name. */
static void look_ahead(struct request *r, struct uft_scope *scope)
{
	const char *stem = library_stem(r->arena, r->module->text);
	const struct uft_state *state = uft_state(r->context);
	unsigned wanted = MAY_EXEC | MAY_LOAD;

	if (!r->all.pid || r->context->environment->is_listing || r->context->lacks_target)
		return;
	scope->watched = r->all.pid;
	scope->has_descendants = covers_several(r);
	vec_each(module, &r->all.modules) {
		vec_push(r->arena, &scope->mapped, module->file);
		if (!is_glob(stem) && is_named(module, stem))
			wanted = MAY_EXEC;
	}
	if (strchr(stem, '/'))
		return;
	scope->may_gain_modules = (scope->has_descendants &&
				   (group_is_open(state) || !group_is_probed_singly(state))) ||
				  (r->program && user_is_dynamic_linker(r->program));
	vec_each(module, &r->all.modules)
		scope->may_gain_modules |=
			user_abilities(uft_state(r->context), module->file) & wanted;
}

/* Whether a file mapped after tracing began matches `stem`. A path is compared by inode. */
static bool fits_late_module(const struct request *r, const struct uft_module *module,
			     const char *stem)
{
	struct stat status;

	if (!strchr(stem, '/'))
		return is_named(module, stem);
	return stat(arena_printf(r->arena, "%s%s", *stem == '/' ? module->file->root : "", stem),
		    &status) == 0 &&
	       status.st_dev == module->file->version.device &&
	       status.st_ino == module->file->version.inode;
}

/* Selects the newly mapped files that match the description. Used once tracing has begun. */
static bool select_late_modules(struct request *r, struct uft_scope *scope)
{
	const char *stem = library_stem(r->arena, r->module->text);
	const bool is_target = r->process->kind == PROCESS_TARGET;

	if (!is_target && !r->process->pid)
		return false;
	scope->watched = is_target ? r->context->target : r->process->pid;
	scope->pid = covers_several(r) ? 0 : scope->watched;
	vec_each(late, &uft_state(r->context)->late_modules)
		if (!late->is_matched && late->watch->pid == scope->watched &&
		    (!scope->pid || late->pid == scope->pid) &&
		    fits_late_module(r, &late->module, stem))
			vec_push(r->arena, &scope->modules, late->module);
	return scope->modules.count > 0;
}

bool uft_find_modules(struct provider_context *context, const struct probe_process *process,
		      const struct probe_field *module, struct uft_scope *scope, struct diag *diag)
{
	struct request r = {
		.context = context,
		.arena = context->arena,
		.files = &uft_state(context)->files,
		.process = process,
		.module = module,
		.diag = diag,
		.root = "",
	};

	if (uft_state(context)->is_matching_late_modules)
		return select_late_modules(&r, scope);
	if (!list_modules(&r))
		return false;
	vec_each(found, &r.all.modules)
		found->is_program = r.all.pid == GROUP_TARGET ? user_is_program(found->file)
							      : found->file == r.program;
	look_ahead(&r, scope);
	/* If the process field is a library's path, probe only that file, in every process. */
	if (!r.all.pid && is_library(r.program))
		r.all.modules.count = 1;
	/* The sites of a group, or under --follow, have no pid, since processes come and go. */
	scope->pid = covers_several(&r) ? 0 : r.all.pid;
	if (!select_modules(&r, scope))
		return false;
	vec_each(found, &scope->modules) {
		found->is_unstarted = context->command && scope->watched == context->target;
		if (!user_machine_is_known(&found->file->header)) {
			diag_error(diag, process->at, "'%s' %s", found->name,
				   user_machine_obstacle(&found->file->header));
			return false;
		}
	}
	return covers_several(&r) || guard_libraries(&r, scope);
}
