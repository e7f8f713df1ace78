/* Tells which system call a thread is in. Unlike /proc, this works for a thread that is running. */
#pragma once

#include "runtime/kernel/btf.h"

/* Runs a task iterator on one thread. Returns the bytes read: 0 if the thread has ended, or -1. */
ssize_t thread_visit(int program_fd, int32_t thread, void *output, size_t room);

/* Loads the program that thread_may_be_in_call() needs. Returns its descriptor, or -errno. */
int thread_calls_open(struct kernel_btf *btf);

/*
 * False if the thread is certainly not in a call whose name matches the glob. A thread that has
 * left such a call is still suspected until it next enters the kernel, as at a timer's tick.
 */
bool thread_may_be_in_call(int program_fd, int32_t thread, const char *glob);
