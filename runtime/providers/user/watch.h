/* Shared by the files that keep a process's probes up to date. See also private.h. */
#pragma once

#include "runtime/providers/user/private.h"

/* watch.c */

/* Starts to follow the descendants of this process. */
void watches_follow(struct uft_state *state, int32_t pid);
bool watches_is_descendant(const struct uft_state *state, int32_t pid);
/* The target's watch, if `pid` is a descendant of the target; else NULL. */
struct watch *watch_of_family(const struct uft_state *state, int32_t pid);
void watches_add_mapping(struct uft_state *state, int32_t pid, const struct mapping *mapping);
/* Reads the watched processes' mappings from /proc. */
void watches_scan_all(struct uft_state *state);
/*
 * Queues the program that a process is about to exec, and its dynamic linker, for probing. A
 * descendant cannot be stopped after its exec, since its parent would notice.
 */
void watches_add_next_program(struct uft_state *state, int32_t pid, const char *path);
/* Makes the BPF programs discard what they have cached about the processes' code. */
void watches_forget_code(const struct uft_state *state);

/* late_modules.c */

/* Makes threads wait at the file's dlopen and exec. True if it is a new dynamic linker. */
bool watch_add_waits(struct uft_state *state, const struct watch *watch, struct elf_file *file);
/*
 * Makes threads wait at mmap, mprotect and mremap. Each call traps, so only those that a file
 * imports are probed.
 */
void watch_add_remap_waits(struct uft_state *state, struct watch *watch);
/* Matches the script against newly mapped files, and attaches the probes that result. */
void late_modules_probe(struct uft_state *state, int32_t waiting_pid);
/*
 * Drops newly mapped files from the queue, and reports those that may have run unprobed. A file
 * stays until its process waits for vtrace, or until it is older than `horizon`.
 */
void late_modules_settle(struct uft_state *state, int32_t waiting_pid, uint64_t horizon);

/* attach_thread.c */

void attach_thread_replace(struct uft_state *state, struct watch *watch, bool is_stopped);
/*
 * Reattaches the breakpoints if the thread that the kernel ties them to has exited. A dying process
 * loses its threads one by one, so this first waits to see whether one survives.
 */
void attach_thread_check(struct uft_state *state, struct watch *watch, uint64_t now);
