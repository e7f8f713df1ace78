/*
 * The steps of image_load(). They skip whatever is already loaded. Those that return bool report
 * the reason before returning false.
 */
#pragma once

#include "runtime/load/image.h"

/* The BTF that the kernel requires for task storage, and for programs with several functions. */
struct own_btf {
	int fd; /* -1 if the object needs none */
	uint32_t int_id, function_id, callback_id;
	uint32_t *value_ids;   /* by map; 0 unless it is task storage */
	uint32_t **global_ids; /* by program, then by global function */
};

struct loader {
	struct image *image;
	struct arena *arena;
	const struct load_options *options;
	uint32_t possible_cpus;
	struct load_spec *specs; /* by program */
	int *map_fds;		 /* by map; NULL until a program is loaded */
	struct own_btf btf;
};

/* How many threads work on each step of loading. */
size_t loading_threads(void);

bool load_own_btf(struct loader *loader);
bool load_maps(struct loader *loader);
bool load_programs(struct loader *loader);
/*
 * Returns a descriptor, or -errno after reporting why. Unless `only_process` is 0, the program does
 * nothing in any other process. That is an id in the initial pid namespace.
 */
int load_program(struct loader *loader, size_t index, const struct load_spec *spec,
		 int32_t only_process);
void prime_tables(struct loader *loader);

/* Reports "cannot ACTION: ERROR", or the deeper cause if there is one. Returns false. */
bool fail_in_kernel(const char *action, int error);
