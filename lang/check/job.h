/* The state of checking one script: the checker, and the clauses with their matched sites. */
#pragma once

#include "lang/check/checker.h"
#include "lang/prelude/prelude.h"
#include "lang/probes/matcher.h"

/* A short probe description can match many sites; this limit bounds their memory. */
enum { SITES_MAX = 2000000 };

struct matched_clause {
	const struct syntax *syntax;
	struct site_list sites;
	uint32_t enabling;
	bool has_go_site;
	/* A copy of a clause, for probes that share a site with another of its probes. */
	bool is_repeat;
};

struct job {
	struct checker checker;
	struct matcher matcher;
	const struct script_input *input;
	struct diag *diag;
	VEC(struct matched_clause) clauses, prelude_clauses;
	uint32_t enablings;
	size_t sites;			   /* the total for all clauses */
	VEC(struct diag_message) absences; /* about probes that Linux lacks; reported last */
	/* By variable name, the clauses that use each thread variable; see goroutines.c. */
	struct dict thread_variable_users;
	struct dict bookkeeping; /* the bookkeeping sites already given to a clause */
};

/* modules.c */

void start_modules(struct checker *c, const struct dialect *dialect);
void declare_prelude(struct job *job, const struct prelude *prelude);

/* matching.c */

void match_clause(struct job *job, struct matched_clause *clause);
void add_initialisers(struct job *job, const struct syntax *items);
/* There is a unit for each of input->texts. */
void add_clauses(struct job *job, const struct unit *units);

/* bookkeeping.c */

/* Removes the bookkeeping sites that an earlier clause has, and moves the rest to the front. */
void share_bookkeeping(struct job *job, struct site_list *sites);

/* fields.c */

/*
 * Moves clauses from raw tracepoints to their trace events, if the script reads the events' fields.
 */
void choose_fields(struct job *job);

/* passes.c */

void run_passes(struct job *job);

/* goroutines.c */

/* Call this after the script's clauses are checked, and again after script_extend(). */
void choose_goroutine_variables(struct job *job);
