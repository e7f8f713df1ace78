/*
 * --host: traces from a container as if vtrace had been started on the host. vtrace joins the mount
 * and cgroup namespaces of the host's process 1. A process cannot join an outer pid namespace, so
 * vtrace only uses that namespace's ids; see ids.h.
 */
#pragma once

#include <stdbool.h>

#include "lang/base/arena.h"

#define HOST_CURE                                                                          \
	"start the container with --pid=host, or with the host's /proc mounted, as by -v " \
	"/proc:/host/proc:ro, and then use --host"

/* Where the procfs of the host's pid namespace is mounted, or NULL. */
const char *host_proc_folder(struct arena *arena);

/* The functions that return bool print a message before they return false. */

/* Takes the host's ids, and prepares for host_enter(). Calling it again does nothing. */
bool host_choose(void);

/*
 * If the host was chosen, makes absolute paths mean its files. The current folder stays, and
 * `*output_path`, unless NULL, is rewritten to name the same file as before. There must be only one
 * thread, here and in host_leave().
 */
bool host_enter(struct arena *arena, const char **output_path);

/* Makes paths mean the container's files again. */
bool host_leave(void);
