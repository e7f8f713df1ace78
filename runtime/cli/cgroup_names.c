#include "runtime/cli/cgroup_names.h"

#include <dirent.h>
#include <fnmatch.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "lang/base/str.h"
#include "lang/base/suggest.h"
#include "runtime/base/file.h"
#include "runtime/base/message.h"

#define HEX_DIGITS "0123456789abcdef"

enum { CONTAINER_ID_LENGTH = 64 };

/* Where the version 2 hierarchy is mounted. */
struct tree {
	struct arena *arena;
	const char *folder;
	const char *root; /* the cgroup that is mounted there; "" for the root */
};

/* A search of the tree. It does not look below a match. */
struct search {
	const struct tree *tree;
	bool (*fits)(struct search *search, const char *name);
	const char *wanted;
	struct suggestion suggestion;
	struct name_list found; /* folders */
};

/*
 * Finds the cgroup mount that contains `folder` or, if that is NULL, the mount that shows most of
 * the hierarchy.
 */
static bool find_tree(struct tree *tree, const char *folder)
{
	char *lines =
		arena_strdup(tree->arena, file_read(tree->arena, "/proc/self/mountinfo").bytes);

	for (char *line; (line = strsep(&lines, "\n"));) {
		char root[PATH_MAX], point[PATH_MAX];

		if (!strstr(line, " - cgroup2 ") ||
		    sscanf(line, "%*s %*s %*s %4095s %4095s", root, point) != 2 ||
		    (folder && !starts_with(arena_printf(tree->arena, "%s/", folder),
					    arena_printf(tree->arena, "%s/", point))) ||
		    (tree->folder && strlen(root) > strlen(tree->root)))
			continue;
		tree->folder = arena_strdup(tree->arena, point);
		tree->root = strcmp(root, "/") == 0 ? "" : arena_strdup(tree->arena, root);
	}
	if (!tree->folder)
		fail("no cgroup2 file system is mounted, and version 1 of cgroups is not supported");
	return tree->folder != NULL;
}

/* A cgroup's id is the number of its folder's inode. */
static uint64_t id_of(const char *folder)
{
	struct stat status;

	return stat(folder, &status) == 0 && S_ISDIR(status.st_mode) ? status.st_ino : 0;
}

static bool add_folder(const struct tree *tree, const char *folder, struct selection *group)
{
	const char *below = folder + strlen(tree->folder);
	const char *path = arena_printf(tree->arena, "%s%s", tree->root, below);
	const uint64_t id = id_of(folder);

	if (!id)
		return fail("'%s' is not a cgroup", folder);
	vec_push(tree->arena, &group->cgroups,
		 { *path ? path : "/", id,
		   *below ? id_of(arena_printf(tree->arena, "%s/..", folder)) : 0 });
	return true;
}

static long file_system_of(const char *path)
{
	struct statfs status;

	return statfs(path, &status) == 0 ? status.f_type : 0;
}

/* `path` is a folder of the mounted hierarchy, or a path within it as in /proc/PID/cgroup. */
static bool add_path(struct tree *tree, const char *path, struct selection *group)
{
	char folder[PATH_MAX];

	if (file_system_of(path) == CGROUP_SUPER_MAGIC)
		return fail(
			"--cgroup: '%s' is in a hierarchy of version 1, which is not supported; "
			"give the path of the line 0:: in /proc/PID/cgroup",
			path);
	if (file_system_of(path) == CGROUP2_SUPER_MAGIC && realpath(path, folder))
		return find_tree(tree, folder) && add_folder(tree, folder, group);
	if (!find_tree(tree, NULL))
		return false;

	const char *below = starts_with(path, tree->root) ? path + strlen(tree->root) : path;

	if (!realpath(arena_printf(tree->arena, "%s/%s", tree->folder, below), folder) ||
	    !starts_with(folder, tree->folder))
		return fail("--cgroup: there is no cgroup '%s' in %s", path, tree->folder);
	return add_folder(tree, folder, group);
}

static void search_below(struct search *search, const char *path)
{
	struct arena *arena = search->tree->arena;
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry; (entry = readdir(folder));) {
		if (entry->d_type != DT_DIR || is_word_in(entry->d_name, ". .."))
			continue;

		const char *child = arena_printf(arena, "%s/%s", path, entry->d_name);

		if (search->fits(search, basename(child)))
			vec_push(arena, &search->found, child);
		else
			search_below(search, child);
	}
	closedir(folder);
}

/* systemd puts `_` before a name that could be taken for one of the kernel's files. */
static bool is_unit(struct search *search, const char *name)
{
	name += *name == '_';
	suggest_offer(&search->suggestion, name);
	return fnmatch(search->wanted, name, FNM_NOESCAPE) == 0;
}

/* Whether the folder belongs to a user's or a container's own systemd, and not the machine's. */
static bool is_nested(const struct tree *tree, const char *folder)
{
	for (char *rest = arena_strdup(tree->arena, folder + strlen(tree->folder) + 1);;) {
		const char *part = strsep(&rest, "/");

		if (!rest)
			return false;
		if (fnmatch("*.slice", part, 0) != 0)
			return true;
	}
}

static bool refuse_several(const struct search *search, const char *option, const char *text)
{
	return fail("%s: '%s' could be %s; name one with --cgroup", option, text,
		    names_joined(search->tree->arena, &search->found, " or "));
}

static bool add_unit(const struct tree *tree, const char *name, struct selection *group)
{
	const char *suffix = strrchr(name, '.');
	const char *unit = suffix && is_word_in(suffix + 1, "service scope slice socket mount swap")
				   ? name
				   : arena_printf(tree->arena, "%s.service", name);
	struct search search = { tree, is_unit, unit, .suggestion.wanted = unit };
	struct name_list own = { 0 };

	search_below(&search, tree->folder);
	vec_each(folder, &search.found)
		if (!is_nested(tree, *folder))
			vec_push(tree->arena, &own, *folder);
	if (!search.found.count)
		return fail("--unit: %s is not running: it has no cgroup in %s%s", unit,
			    tree->folder, suggest_phrase(tree->arena, &search.suggestion));
	if (!own.count && search.found.count > 1 && !strpbrk(name, "*?["))
		return refuse_several(&search, "--unit", name);
	vec_each(folder, own.count ? &own : &search.found)
		if (!add_folder(tree, *folder, group))
			return false;
	return true;
}

/*
 * Whether a cgroup's name is that of the wanted container. Docker, Podman, containerd and CRI-O
 * name the cgroup by the container's id, bare or as in docker-ID.scope. LXC and systemd-nspawn use
 * the container's name. The container's monitor, conmon, has a separate cgroup, which does not
 * count.
 */
static bool is_container(struct search *search, const char *name)
{
	static const char *const named[][2] = { { "lxc.payload.", "" },
						{ "machine-", ".scope" },
						{ "systemd-nspawn@", ".service" } };
	const char *dash = strrchr(name, '-');
	const char *id = dash ? dash + 1 : name;

	for (size_t i = 0; i < COUNT_OF(named); i++)
		if (strcmp(name, arena_printf(search->tree->arena, "%s%s%s", named[i][0],
					      search->wanted, named[i][1])) == 0)
			return true;
	if (strrchr(id, ':'))
		id = strrchr(id, ':') + 1;
	return strspn(id, HEX_DIGITS) == CONTAINER_ID_LENGTH && starts_with(id, search->wanted) &&
	       !strstr(name, "conmon");
}

static bool add_container(const struct tree *tree, const char *text, struct selection *group)
{
	/* Kubernetes shows an id as containerd://ID. */
	const char *scheme = strstr(text, "://");
	struct search search = { tree, is_container,
				 .wanted = scheme ? scheme + strlen("://") : text };

	search_below(&search, tree->folder);
	if (search.found.count > 1)
		return refuse_several(&search, "--container", text);
	if (search.found.count)
		return add_folder(tree, search.found.items[0], group);
	return fail("--container: no cgroup in %s belongs to a container '%s'%s", tree->folder,
		    text,
		    search.wanted[strspn(search.wanted, HEX_DIGITS)]
			    ? "; give its id, since only its engine knows its name"
			    : "");
}

bool cgroup_name_resolve(struct cgroup_name name, struct arena *arena, struct selection *group)
{
	struct tree tree = { .arena = arena };

	if (name.naming == BY_PATH)
		return add_path(&tree, name.text, group);
	return find_tree(&tree, NULL) &&
	       (name.naming == BY_UNIT ? add_unit : add_container)(&tree, name.text, group);
}
