/* A target that is a group of processes: several ids, or all that have a name or are in a cgroup.
 */
#pragma once

#include <stdint.h>

#include "lang/base/vec.h"

/* The kernel cuts a process's name to this length. */
enum { SHORT_NAME_LENGTH = 15 };

struct process_ids {
	VEC_FIELDS(int32_t);
};

/* A cgroup of the version 2 hierarchy. */
struct chosen_cgroup {
	const char *path; /* as /proc/PID/cgroup shows it */
	uint64_t id, parent_id;
};

/* Has either `pids`, or names and cgroups. With both of those, a process must match one of each. */
struct selection {
	struct process_ids pids;
	struct name_list names;
	VEC(struct chosen_cgroup) cgroups;
	/*
	 * Running processes whose names match one of `names` only in the part that the kernel
	 * keeps.
	 */
	struct process_ids namesakes;
	const char *option;	 /* the option that made the group, for messages */
	const char *description; /* such as "processes named nginx" */
};
