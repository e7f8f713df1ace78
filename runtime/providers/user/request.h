/* A probe description that is being matched against the functions of programs and libraries. */
#pragma once

#include "runtime/code/starts.h"
#include "runtime/providers/user/private.h"
#include "runtime/symbols/process/remapped.h"

#define INEXACT_ADVICE "-x inexact probes it anyway"

struct request {
	struct provider_context *context;
	struct uft_state *state;
	struct arena *arena;
	struct arena scratch;
	const struct probe_query *query;
	struct loc at; /* the position of the field that is being matched */
	struct diag *diag;
	struct found_sites *sites;
	enum probe_point point; /* POINT_EVENT for offsets and lines */
	struct uft_scope scope;
	struct uft_pattern pattern;
	bool is_wild;	   /* skip what cannot be probed, rather than report an error */
	struct dict taken; /* the places that have a site already */
	/* The patterns of the script's exit probes in the current module. */
	VEC(struct uft_pattern)
	exit_patterns;
	struct remapped_list copies;
	int32_t copies_pid; /* the process in which `copies` were sought, or 0 */

	/* The remaining members serve only error messages and warnings. */
	bool is_refused;
	bool has_indirect; /* an IFUNC matched; names like f.suffix are then its implementations */
	const char *copy;  /* a copy or part of the wanted function that gets no probe */
	const char *left_out; /* the first wildcard match that could not be probed, and why */
	const char
		*unpaired; /* a function whose inlined calls are left out, as they have no exit */
	/* A message about the first inlined call that cannot be counted, and why. */
	const char *unseen;
	size_t uncounted_sites; /* those in `taken` that only count a loss */
	const char *missed;	/* like `unseen`, for a call that cannot even count a loss */
};

/* request.c */

struct request request_start(struct provider_context *context, const struct probe_query *query,
			     struct found_sites *sites, struct diag *diag);

/* Fills in `scope`. If no module matches, reports why and returns false. */
bool request_find_modules(struct request *r);

/* Adds a site for a place. NULL if the request already has one there. */
struct probe_site *request_add_site(struct request *r, const struct uft_module *module,
				    struct uft_name name, struct uft_place place);

/* Like request_add_site(). `label` tells the site apart from others that start there. */
struct probe_site *request_add_start(struct request *r, const struct uft_module *module,
				     struct uft_name name, const struct start *start,
				     const char *label);

/* The symbol of the function whose calls this code serves: f for f.isra.0. In `scratch` if new. */
const char *request_original_of(struct request *r, const struct uft_module *module,
				const struct elf_function *function);

/* The first of the symbols of the function's own code that the pattern matches, or NULL. */
const char *request_match_symbols(struct request *r, const struct uft_module *module,
				  const struct uft_pattern *pattern,
				  const struct source_function *function);

/* Whether to probe optimised code that may not fire once for each execution. */
bool request_allows_inexact(const struct request *r);

/* Adds a site that never fires, so that the clause can be checked and compiled without a place. */
struct probe_site *request_add_placeholder(struct request *r, const char *module,
					   struct uft_name name);

/* Why the module's code at a link-time address is no longer in its file; or NULL. */
const char *request_find_remapping(struct request *r, const struct uft_module *module,
				   uint64_t address);

/* Reports that `what` cannot be probed; or if the request is wild, notes that it is left out. */
void request_refuse(struct request *r, const char *what, const char *reason);

/* Reports that nothing matches, unless the process may yet map a file in which something does. */
void request_report_absence(struct request *r, struct loc at, const char *complaint);

/* offsets.c */

/* Adds the sites at the query's offsets in the function whose code is at `address`. */
void offsets_add(struct request *r, const struct uft_module *module,
		 const struct elf_function *function, struct uft_name name, uint64_t address);
/* Whether the function is `-`, so that the offset is an address in the program's file. */
bool offsets_are_addresses(const struct request *r);
/* Adds the site at that address, if the module is the program and a function of it is there. */
void offsets_add_address(struct request *r, const struct uft_module *module);

/* inlined.c */

/* Adds the entries of the calls, inlined in the module, of the functions that match. */
void inlined_add(struct request *r, const struct uft_module *module);

/* Names an inlined call, for messages. */
const char *inlined_place(struct arena *arena, const struct instance *call);
