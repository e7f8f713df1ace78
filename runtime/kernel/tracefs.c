#include "runtime/kernel/tracefs.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/mount.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/*
 * Makes a detached mount, which no other process sees, and which goes away with its descriptors.
 * glibc wraps these calls only from 2.36.
 */
static int mount_privately(const char *type)
{
	const int context = (int)syscall(SYS_fsopen, type, FSOPEN_CLOEXEC);
	int root = -1;

	if (context < 0)
		return -1;
	if (syscall(SYS_fsconfig, context, FSCONFIG_CMD_CREATE, NULL, NULL, 0) == 0)
		root = (int)syscall(SYS_fsmount, context, FSMOUNT_CLOEXEC, MOUNT_ATTR_RDONLY);
	close(context);
	return root;
}

/* Opens a file in the folder `root`, and closes `root`, which may be -1. */
static FILE *open_under(int root, const char *name)
{
	if (root < 0)
		return NULL;

	const int fd = openat(root, name, O_RDONLY | O_CLOEXEC);
	FILE *file = fd < 0 ? NULL : fdopen(fd, "r");

	if (fd >= 0 && !file)
		close(fd);
	close(root);
	return file;
}

static FILE *open_in(const char *type, const char *usual_mount, const char *name)
{
	FILE *file = open_under(open(usual_mount, O_PATH | O_CLOEXEC), name);

	/* If permission was denied, a private mount would be denied too. */
	return file || errno == EACCES ? file : open_under(mount_privately(type), name);
}

FILE *tracefs_open(const char *name)
{
	return open_in("tracefs", "/sys/kernel/tracing", name);
}

FILE *debugfs_open(const char *name)
{
	return open_in("debugfs", "/sys/kernel/debug", name);
}

bool tracefs_await_event(const char *event)
{
	enum { ATTEMPTS = 5000 };
	static const struct timespec millisecond = { .tv_nsec = 1000000 };
	char name[PATH_MAX];

	snprintf(name, sizeof(name), "events/%s/enable", event);

	FILE *file = tracefs_open(name);
	char state = '0';

	if (!file)
		return false;
	for (int i = 0; i < ATTEMPTS && pread(fileno(file), &state, 1, 0) == 1 && state != '1'; i++)
		nanosleep(&millisecond, NULL);
	fclose(file);
	return state == '1';
}
