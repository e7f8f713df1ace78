/*
 * The first SIGINT, SIGTERM or SIGHUP asks for an orderly stop. A second one ends the process
 * on the spot, even while it is stuck writing to a reader that has stalled.
 */
#pragma once

#include <pthread.h>
#include <stdbool.h>

/* Installs the handlers. A closed pipe and a file size limit then become ordinary write errors. */
void signals_catch(void);

bool signals_want_stop(void);
/* The signal that asked for the stop, or 0 if none has. */
int signals_first(void);
/* Has the first signal write to this eventfd, to wake the event loop. -1 cancels that. */
void signals_wake(int event_fd);

/* Between these two calls, which any thread may make, a second signal waits to end vtrace. */
void signals_postpone_death(void);
void signals_allow_death(void);

/* Counts the arrivals of another signal, which then no longer ends the process. */
void signals_count(int number);
/* Takes one arrival from that count. False if there is none. */
bool signals_take(int number);

/* Unblocks every signal and gives it its default action. */
void signals_reset(void);

/*
 * Starts a thread with all signals blocked, so that they go to the event loop. Returns 0 or an
 * errno.
 */
int start_thread(pthread_t *thread, void *(*run)(void *), void *argument);
