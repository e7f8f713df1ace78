/* The kernel's lists of what can be traced. Nothing is attached through this file system. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Opens a file such as "available_events". NULL with errno set, to EACCES if it may not be read. */
FILE *tracefs_open(const char *name);
/* The same for a file of debugfs. */
FILE *debugfs_open(const char *name);

/* Waits up to five seconds for an event, given as GROUP/NAME, to be enabled. Returns whether it is.
 */
bool tracefs_await_event(const char *event);
