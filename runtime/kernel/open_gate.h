/*
 * Blocks the processes that open a probed file, from the file's first write until vtrace has dealt
 * with the change. A real-time thread learns of the write through inotify, and only then uses
 * fanotify's permission events to delay opens. So files that are not written cost nothing, and
 * their readers never depend on vtrace.
 */
#pragma once

#include <stdint.h>

struct open_gate;

/* Neither vtrace nor the process `exempt` is ever held. NULL if no thread can be started. */
struct open_gate *open_gate_new(int32_t exempt);
/* Lets every process go on. Accepts NULL, as do the functions below. */
void open_gate_free(struct open_gate *gate);

/* `path` must stay valid. Without CAP_SYS_ADMIN, nothing is held. */
void open_gate_watch(struct open_gate *gate, const char *path);
/* Stops watching the file, and holding those that open it. */
void open_gate_release(struct open_gate *gate, const char *path);
