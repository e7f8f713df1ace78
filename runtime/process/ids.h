/*
 * The process ids that scripts and users see. They are those of vtrace's own pid namespace, unless
 * --host has chosen an outer one. They are then called foreign ids, and cannot be passed to system
 * calls such as kill().
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* The inode number of the initial pid namespace: PROC_PID_INIT_INO in the kernel. */
#define INITIAL_PID_NAMESPACE 0xeffffffcU

/* Ends a message about something that does not work with foreign ids. */
#define SHARE_PIDS "start the container with --pid=host to avoid that"

struct own_ids {
	pid_t pid, parent, group, session;
};

/* From now on, ids are those of the procfs at `folder`. Returns false, with errno, on failure. */
bool ids_take_from(const char *folder);

bool ids_are_foreign(void);

/* The inode number of the ids' namespace; 0 if /proc does not say. */
uint32_t ids_namespace(void);

struct own_ids own_ids(void);

/* The id of the process that a pidfd refers to; 0 if it has been reaped. */
pid_t id_of_pidfd(int pidfd);

/* Whether any thread has this id. */
bool thread_exists(pid_t thread);
/* has_thread(id, id) tests whether an id is a process's, and not just a thread's. */
bool has_thread(pid_t process, pid_t thread);

/* What to add to "there is no process N": in a container, N may be the host's. Usually empty. */
const char *absent_process_hint(void);
