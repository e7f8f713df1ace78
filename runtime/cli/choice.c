#include "runtime/cli/choice.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "lang/base/suggest.h"
#include "lang/base/units.h"
#include "runtime/base/file.h"
#include "runtime/base/message.h"
#include "runtime/symbols/process/members.h"

#define SEPARATORS ", \t\n"

enum { PIDS_NAMED_MAX = 8 };

static const struct {
	const char *option, *noun;
} namings[] = { [BY_PATH] = { "--cgroup", "cgroup" },
		[BY_UNIT] = { "--unit", "unit" },
		[BY_CONTAINER] = { "--container", "container" } };

bool is_pid_list(const char *text)
{
	return text[strspn(text, SEPARATORS)] && !text[strspn(text, "0123456789" SEPARATORS)];
}

static void add_pid(struct options *options, struct arena *arena, int32_t pid)
{
	vec_each(known, &options->group.pids)
		if (*known == pid)
			return;
	vec_push(arena, &options->group.pids, pid);
	options->pid = options->group.pids.items[0];
}

bool choose_pids(struct options *options, struct arena *arena, const char *label, const char *text)
{
	if (!is_pid_list(text))
		return fail("%s needs a process id, not '%s'%s", label, text,
			    strpbrk(text, "0123456789") || !*text ? "" : "; --pname takes a name");
	for (char *rest = arena_strdup(arena, text); rest;) {
		const char *word = strsep(&rest, SEPARATORS);
		uint64_t pid;

		if (!*word)
			continue;
		if (!parse_positive(word, INT32_MAX, &pid))
			return fail("%s needs a process id, not '%s'", label, word);
		add_pid(options, arena, (int32_t)pid);
	}
	return true;
}

bool choose_name(struct options *options, struct arena *arena, const char *name)
{
	if (!*name || strlen(name) > NAME_MAX)
		return fail("--pname needs a process's name, not '%s'", name);
	vec_push(arena, &options->group.names, name);
	return true;
}

bool choose_cgroup(struct options *options, struct arena *arena, struct cgroup_name name)
{
	if (!*name.text)
		return fail("%s needs a value that is not empty", namings[name.naming].option);
	vec_push(arena, &options->cgroup_names, name);
	return true;
}

/* A text that is the same for processes with the same name and program; NULL if there is none. */
static const char *kind_of_process(struct arena *arena, int32_t pid)
{
	const char *status = file_read(arena, arena_printf(arena, "/proc/%d/status", pid)).bytes;
	struct stat program;

	/* /proc also answers for the id of a thread. */
	if (!strstr(status, arena_printf(arena, "\nTgid:\t%d\n", pid)) ||
	    stat(proc_path(arena, pid, "exe"), &program) != 0)
		return NULL;
	return arena_printf(arena, "%ju %ju %.*s", (uintmax_t)program.st_dev,
			    (uintmax_t)program.st_ino, (int)strcspn(status, "\n"), status);
}

bool is_like_chosen(const struct options *options, struct arena *arena, const char *word)
{
	uint64_t pid;

	/*
	 * Never take 1 for a pid: process 1 is often a shell too, but the word far more often means
	 * one second.
	 */
	if (!options->pid || !parse_positive(word, INT32_MAX, &pid) || pid == 1)
		return false;

	const char *kind = kind_of_process(arena, (int32_t)pid);

	vec_each(chosen, &options->group.pids) {
		const char *other = kind ? kind_of_process(arena, *chosen) : NULL;

		if (other && *chosen != (int32_t)pid && strcmp(kind, other) == 0)
			return true;
	}
	return false;
}

static bool has_open_group(const struct options *options)
{
	return options->group.names.count || options->cgroup_names.count;
}

bool is_group(const struct options *options)
{
	return options->group.pids.count > 1 || has_open_group(options);
}

bool has_target(const struct options *options)
{
	return options->pid || options->command.count || has_open_group(options);
}

static const char *group_option(const struct options *options)
{
	if (options->cgroup_names.count)
		return namings[options->cgroup_names.items->naming].option;
	return options->group.names.count ? "--pname" : "-p with several processes";
}

bool check_choice(const struct options *options)
{
	if (options->pid && options->command.count)
		return fail("only one of -c, -X and -p may be given");
	if (has_open_group(options) && (options->pid || options->command.count))
		return fail("%s cannot be combined with %s", group_option(options),
			    options->pid ? "-p" : "a command");
	return true;
}

static const char *describe_group(const struct options *options, struct arena *arena)
{
	const char *text = "processes";
	struct name_list pids = { 0 }, places = { 0 };

	vec_each(pid, &options->group.pids)
		vec_push(arena, &pids, arena_printf(arena, "%d", *pid));
	vec_each(name, &options->cgroup_names)
		vec_push(arena, &places,
			 arena_printf(arena, "%s %s", namings[name->naming].noun, name->text));
	if (pids.count > PIDS_NAMED_MAX)
		return arena_printf(arena, "%zu processes", pids.count);
	if (pids.count)
		return arena_printf(arena, "processes %s", names_joined(arena, &pids, " and "));
	if (options->group.names.count)
		text = arena_printf(arena, "processes named %s",
				    names_joined(arena, &options->group.names, " or "));
	return places.count
		       ? arena_printf(arena, "%s in %s", text, names_joined(arena, &places, " or "))
		       : text;
}

bool settle_group(struct options *options, struct arena *arena)
{
	struct selection *group = &options->group;

	/*
	 * A bpftrace script that declares options may have been given its target among them, after
	 * the settings were filled in.
	 */
	if (options->settings.named_arguments) {
		options->settings.only_process = is_group(options) ? 0 : (uint64_t)options->pid;
		options->settings.has_command = options->command.count > 0;
	}
	if (!is_group(options))
		return true;
	group->option = group_option(options);
	group->description = describe_group(options, arena);
	options->settings.selection = group;
	vec_each(name, &options->cgroup_names) {
		/* A script may be checked on a machine that lacks the cgroup. */
		if (options->task != TASK_TRACE)
			vec_push(arena, &group->cgroups, { "/", 1, 0 });
		else if (!cgroup_name_resolve(*name, arena, group))
			return false;
	}
	if (options->task != TASK_TRACE)
		return true;
	group_find_namesakes(group, arena);
	for (size_t i = 1; i < group->pids.count; i++)
		vec_push(arena, &options->other_targets, { .pid = group->pids.items[i] });
	return true;
}
