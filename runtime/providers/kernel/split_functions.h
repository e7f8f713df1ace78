/*
 * The compiler may split a function `f`, inline its start in some callers, and have those call the
 * rest, `f.part.0`, directly. It may also give some callers a clone, such as `f.isra.0`. Such calls
 * pass no probe on `f`, and may have other arguments, so they are counted as lost.
 */
#pragma once

#include "runtime/kernel/traceable.h"
#include "runtime/providers/provider.h"

/* `functions` has every struct traceable, by name. */
void add_bypass_sites(struct provider_context *context, const struct dict *functions,
		      const struct probe_site *original, struct found_sites *sites);
