/* User probes for a target that is a group of processes, whose pid is GROUP_TARGET. */
#pragma once

#include "runtime/providers/user/private.h"

/* Whether the target is a group, and each of its processes gets breakpoints of its own. */
bool group_is_probed_singly(const struct uft_state *state);

/* Whether processes can join the group. */
bool group_is_open(const struct uft_state *state);

/* The pid to attach to for the group's probes in `file`: GROUP_TARGET, or 0 for every process. */
int32_t group_scope_of(const struct uft_state *state, struct elf_file *file);

/* The programs in PATH that have one of the group's names. */
struct name_list group_installed_programs(const struct uft_state *state);

/* Attaches in every member that maps the file, now or later. Returns 0 or -errno. */
int group_attach(struct uft_state *state, const struct program_set *programs,
		 const struct breakpoints *breakpoints, struct elf_file *file);

/* Forgets the breakpoints in a file, and adds their links to `links`. */
void group_retire_file(struct uft_state *state, const struct elf_file *file, struct arena *arena,
		       struct descriptor_list *links);

/* Finds the first members, and attaches. Returns 0 or -errno. */
int group_start(struct uft_state *state);

/* These two follow which processes are members, and what they map. They attach nothing. */
void group_take_note(struct uft_state *state, const struct note *note);
/* Lets a process join if it belongs to the group, without a note of its exec. */
void group_admit(struct uft_state *state, int32_t pid);
void group_note_file(struct uft_state *state, int32_t pid, struct elf_file *file);

/* Attaches the breakpoints that members do not have yet. */
void group_catch_up(struct uft_state *state);

/* Now and then, looks for processes that joined or left unnoticed, and reports the late ones. */
void group_update(struct uft_state *state, uint64_t now);
/* Reports the late members that group_update() has not yet reported. */
void group_finish(struct uft_state *state);
void group_close(struct uft_state *state);
