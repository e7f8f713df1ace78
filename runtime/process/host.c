#include "runtime/process/host.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <mntent.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "runtime/base/file.h"
#include "runtime/base/message.h"
#include "runtime/process/ids.h"

/* Descriptors, which stay open until vtrace exits. */
static struct {
	bool is_chosen, is_entered;
	int mounts, cgroups, root; /* the host's */
	int own_mounts, own_root, own_folder;
} host;

/*
 * How many pid namespaces lie from that of the procfs down to vtrace's, counting both. 0 if vtrace
 * is not in that procfs.
 */
static unsigned depth_below(struct arena *arena, const char *folder)
{
	const char *status = file_read(arena, arena_printf(arena, "%s/self/status", folder)).bytes;
	const char *line = strstr(status, "\nNSpid:");
	unsigned depth = 0;

	for (const char *at = line ? line + 1 : ""; *at && *at != '\n'; at++)
		depth += *at == '\t';
	return depth;
}

const char *host_proc_folder(struct arena *arena)
{
	FILE *mounts = setmntent("/proc/self/mounts", "re");
	const char *outermost = ids_namespace() == INITIAL_PID_NAMESPACE ? "/proc" : NULL;
	unsigned most = 1;

	if (!mounts)
		return NULL;
	for (const struct mntent *mount; (mount = getmntent(mounts));) {
		const unsigned depth = strcmp(mount->mnt_type, "proc") == 0
					       ? depth_below(arena, mount->mnt_dir)
					       : 0;

		if (depth > most) {
			most = depth;
			outermost = arena_strdup(arena, mount->mnt_dir);
		}
	}
	endmntent(mounts);
	return outermost;
}

static bool is_denied(const char *action)
{
	return fail("--host: cannot %s: %s; that needs a privileged container, or the capabilities "
		    "CAP_SYS_ADMIN, CAP_SYS_CHROOT and CAP_SYS_PTRACE" SEE_DOCTOR,
		    action, strerror(errno));
}

static bool keep_open(int *fd, const char *path)
{
	*fd = open(path, O_RDONLY | O_CLOEXEC);
	return *fd >= 0;
}

static bool choose(struct arena *arena)
{
	const char *folder = host_proc_folder(arena);

	if (!folder)
		return fail("--host: the host's processes cannot be seen from here; " HOST_CURE);
	if (!keep_open(&host.mounts, arena_printf(arena, "%s/1/ns/mnt", folder)) ||
	    !keep_open(&host.cgroups, arena_printf(arena, "%s/1/ns/cgroup", folder)) ||
	    !keep_open(&host.root, arena_printf(arena, "%s/1/root", folder)) ||
	    (depth_below(arena, folder) > 1 && !ids_take_from(folder)))
		return is_denied(arena_printf(arena, "read %s/1", folder));
	host.own_folder = open(".", O_PATH | O_CLOEXEC);
	return (host.own_folder >= 0 && keep_open(&host.own_mounts, "/proc/self/ns/mnt") &&
		keep_open(&host.own_root, "/")) ||
	       is_denied("open the container's own folders");
}

bool host_choose(void)
{
	struct arena scratch = { 0 };

	host.is_chosen = host.is_chosen || choose(&scratch);
	arena_free(&scratch);
	return host.is_chosen;
}

/* Rewrites the path to go through a descriptor of its folder. */
static bool anchor(struct arena *arena, const char **path)
{
	char resolved[PATH_MAX];
	struct stat status;
	/*
	 * Resolve a link to a regular file now, while its target still names a file in the
	 * container.
	 */
	const bool is_regular = stat(*path, &status) == 0 && S_ISREG(status.st_mode);
	const char *whole = is_regular && realpath(*path, resolved) ? resolved : *path;
	const int folder = open(dirname(arena_strdup(arena, whole)), O_PATH | O_CLOEXEC);

	if (folder < 0)
		return fail("cannot write to '%s': %s", *path, strerror(errno));
	*path = arena_printf(arena, "/proc/self/fd/%d/%s", folder,
			     basename(arena_strdup(arena, whole)));
	return true;
}

/*
 * setns() resets the root and the current folder to the top of the mount namespace, so set both
 * again.
 */
static bool join(int mounts, int root)
{
	return setns(mounts, CLONE_NEWNS) == 0 && fchdir(root) == 0 && chroot(".") == 0 &&
	       fchdir(host.own_folder) == 0;
}

bool host_enter(struct arena *arena, const char **output_path)
{
	if (!host.is_chosen)
		return true;
	if (*output_path && !anchor(arena, output_path))
		return false;
	host.is_entered = setns(host.cgroups, CLONE_NEWCGROUP) == 0 && join(host.mounts, host.root);
	return host.is_entered || is_denied("join the host's namespaces");
}

bool host_leave(void)
{
	if (!host.is_entered)
		return true;
	host.is_entered = false;
	return join(host.own_mounts, host.own_root) || is_denied("return to the container");
}
