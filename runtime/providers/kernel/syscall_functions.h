/*
 * A program on sys_enter slows every system call. One on a call's own function, through fentry,
 * slows only that call.
 */
#pragma once

#include "runtime/providers/provider.h"

/* Implements divide_hook in struct environment. */
bool divide_among_syscall_functions(struct provider_context *context,
				    struct hook_division *division);
