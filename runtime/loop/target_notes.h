/* What the event loop does about the target, at the start and the end of a trace. */
#pragma once

#include "lang/check/script.h"
#include "runtime/load/image.h"
#include "runtime/output/output.h"

/*
 * Whether the target is one process, and each of the script's clauses in the kernel first tests
 * in_target(). The script then records no address of another process.
 */
bool sees_only_target(const struct image *image, const struct script *script);

/* If the target is a group, prepares to unwind the stacks of its running processes. */
void expect_stacks_of_group(struct output *output);

/* Says so if the target is a group that has no process yet, since a name may be misspelt. */
void note_empty_group(const struct settings *settings);

/* Names --follow if the target gave no events, and its children had some or were not probed. */
void suggest_following(const struct image *image, const struct script *script);

/* Warns of the processes that vtrace cannot see properly from its pid namespace. */
void note_pid_namespace(const struct image *image, const struct script *script);
