/*
 * For processors whose watchpoints trap before the access (runtime/arch/watchpoint.h), when the new
 * value is not there yet. The script's program must run after the kernel has single-stepped the
 * instruction. So a small program on the watchpoint records the thread in a map. A second one runs
 * at the end of every step, and passes control to the script's program if the thread is in that
 * map.
 */
#pragma once

#include "lang/probe.h"
#include "runtime/kernel/btf.h"
#include "runtime/kernel/links.h"

/* Descriptors, each -1 if closed. */
struct stepped_watch {
	int threads; /* a map: for each thread that is being stepped, where the step should end */
	int problem; /* a map with one word, which the trap's program sets */
	int continuation; /* a map with the script's program */
	int on_trap;
};

/* The BTF id of the function on which the script's program is loaded as fentry, or 0. */
uint32_t stepped_watch_function(struct kernel_btf *btf);

/* Tells the site where that program finds the registers. */
void stepped_watch_describe(struct probe_site *site);

/* Returns the program to attach to the watchpoint's perf events, or -errno. */
int stepped_watch_open(struct stepped_watch *watch, struct kernel_btf *btf, int script_fd,
		       struct link_set *links);

/*
 * NULL, or why the watchpoint must be removed. The thread may make no progress until then. Steps
 * that go unseen while the links are being closed are no problem.
 */
const char *stepped_watch_problem(const struct stepped_watch *watch, bool is_detached);

void stepped_watch_close(struct stepped_watch *watch);
