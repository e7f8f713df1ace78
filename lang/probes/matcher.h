/* From probe descriptions to sites: what the checker calls, and what all dialects share. */
#pragma once

#include "lang/probes/query.h"
#include "lang/settings.h"

/* The state of probe matching for one script. Set `arena` and `environment`; zero the rest. */
struct matcher {
	struct arena *arena;
	struct environment *environment;
	const struct settings *settings; /* NULL outside a script */
	int32_t target;			 /* the pid from -p or -c; 0 if there is none */
	struct dict probe_ids;		 /* the probe ids allocated so far, by probe name */
	size_t expanded_probes;		 /* the probes so far that count towards max_bpf_progs */
	struct dict known_sites;	 /* a cache of struct site_list, by description */
	bool may_find_more;		 /* the current description may match more sites later */
	struct diag *late_diag;		 /* NULL except during match_in_new_files() */
	/*
	 * The script's queries: a struct query_list for each provider that needs to see them all.
	 */
	struct dict surveyed;
	struct dict read_names; /* a dialect's cache for that member of its queries */
	bool wants_user_exits;	/* some query may match a user function's exit, now or later */
	enum { MATCH_ALONE, MATCH_SURVEYING, MATCH_IN_SCRIPT } mode;
};

/* Adds the description's queries to `surveyed`. Do this for the whole script before matching. */
void survey_description(struct matcher *matcher, const struct probe_description *description);

/* Appends the sites that match. If there are none, reports why, unless the probe is optional. */
void match_description(struct matcher *matcher, const struct probe_description *description,
		       struct site_list *sites, struct diag *diag);

/* While tracing: appends the sites in the files that have just been mapped, if any. */
void match_in_new_files(struct matcher *matcher, const struct probe_description *description,
			struct site_list *sites, struct diag *diag);

/* For dialects */

/* Offers the description to each other dialect's match_foreign_probe(), until one takes it. */
bool match_in_other_dialects(struct matcher *matcher, const struct probe_description *description,
			     bool may_guess, struct site_list *sites, struct diag *diag);

/* Returns the sites that the query's provider finds. The caller names those that it keeps. */
struct found_sites matcher_find(struct matcher *matcher, const struct probe_query *query,
				struct diag *diag);

/* Reads a process id or `*`. Returns false after reporting anything else. */
bool read_process_id(const struct probe_field *field, struct probe_process *process,
		     struct diag *diag);
