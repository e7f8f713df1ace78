/* A BPF map, and reading and deleting its elements many at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct kernel_map {
	int fd;
	uint32_t key_size, value_size, max_entries;
	uint32_t copies; /* of each value: the number of possible CPUs in a per-CPU map, else 1 */
};

/* The distance between the copies of a value, as the kernel hands them over. */
size_t map_value_stride(const struct kernel_map *map);

/*
 * While a thread accesses a map, the kernel skips the programs on its CPU that run from perf events
 * and kprobes. If that thread is preempted, they are skipped until it runs again. So while probes
 * are attached, use the functions in this file, which prevent that. These four are otherwise
 * libbpf's.
 */
int map_lookup(int fd, const void *key, void *value);
int map_update(int fd, const void *key, const void *value, uint64_t flags);
int map_update_many(const struct kernel_map *map, const char *keys, const char *values,
		    uint32_t count);
int map_delete(int fd, const void *key);

/* Called for each element. Returns 0, or -errno to stop. It may overwrite `value`. */
typedef int element_visitor(void *context, const void *key, void *value);
typedef bool key_filter(void *context, const void *key);

/* These are for hash maps, which programs may be changing meanwhile. They return 0 or -errno. */
int map_visit(const struct kernel_map *map, element_visitor *visit, void *context);
int map_delete_where(const struct kernel_map *map, key_filter *should_delete, void *context);
