/* Probes at the instructions of a kernel function. */
#pragma once

#include "runtime/kernel/traceable.h"
#include "runtime/providers/provider.h"

/* Adds a site for each offset that the query's `event` matches. */
void add_offset_sites(struct provider_context *context, const struct probe_query *query,
		      const struct traceable *function, struct found_sites *sites,
		      struct diag *diag);

/* Replaces the query's address by a function and an offset. False after reporting why it cannot. */
bool locate_kernel_address(struct provider_context *context, struct probe_query *query,
			   struct diag *diag);

struct kernel_extent {
	uint64_t start, size;
};

/* Where a function is. The size is 0 if /proc/kallsyms does not say. */
struct kernel_extent kernel_function_extent(struct provider_context *context, const char *name);
