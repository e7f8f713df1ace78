/* Facts about the machine that the runtime supplies to lang/prelude/core/system.pb. */
#pragma once

#include <stdint.h>

/* The values that change. The runtime keeps them up to date in struct control. */
enum system_status {
	STATUS_LOAD_1, /* the load averages, in 65,536ths */
	STATUS_LOAD_5,
	STATUS_LOAD_15,
	STATUS_ONLINE_CPUS,
	STATUS_MEMORY, /* in bytes */
	STATUS_FREE_MEMORY,
	STATUS_PAGEABLE_MEMORY, /* what is free, or could be paged out */
	STATUS_SWAP,
	STATUS_FREE_SWAP,
	STATUS_LAST_PID,
	SYSTEM_STATUSES
};

/* The values that are compiled into a program. Each is 0 if the system does not say. */
enum cpu_fact { CPU_PACKAGE, CPU_NODE, CPU_MEGAHERTZ, CPU_FACTS };

struct cpu_facts {
	int32_t values[CPU_FACTS];
};

/* Without --follow: whether in_target() has seen events of the target, or only of its children. */
enum activity { ACTIVITY_IN_TARGET = 1 << 0, ACTIVITY_IN_CHILD = 1 << 1 };
