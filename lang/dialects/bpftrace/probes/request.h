/* What the files that match bpftrace's probes share. */
#pragma once

#include "lang/dialects/bpftrace/bpftrace.h"
#include "lang/dialects/bpftrace/tree.h"

/* What a script does that decides how its probes are attached. */
struct bt_needs {
	bool interval_reads_task; /* some interval block looks at the task that it interrupts */
	bool reads_registers;	  /* some kprobe block needs more than arguments and results */
	bool calls_unwatch;
	const struct name_list *read_names; /* see struct probe_query */
	bool overrides;			    /* the block being matched calls override() */
	uint32_t argument_count; /* one more than the highest argN of the block being matched */
};

struct bt_request;

/* A kind of probe, such as kprobe or interval. bpftrace calls it a provider. */
struct bt_probe_kind {
	const char *name;
	const char *other_names; /* the short one and any old ones, separated by blanks */
	void (*match)(struct bt_request *r);
	const char *usage;
	/* How many fields may follow the name. */
	uint8_t least, most;
	/* Which wildcards for the kind include it. */
	enum { SCOPE_NONE, SCOPE_KERNEL, SCOPE_USER } scope;
	bool is_exit;
};

/* One description, being matched against one kind. */
struct bt_request {
	struct matcher *matcher;
	struct arena *arena;
	const struct settings *settings;
	struct bt_needs needs;
	const struct bt_probe_kind *kind;
	const struct probe_field *fields; /* the description's fields after the kind's name */
	size_t field_count;
	struct probe_query query;
	struct found_sites sites;
	bool is_listing_pattern; /* the description is from -l, and not from a script */
	bool is_unused;		 /* the description is valid, but this kind of run ignores it */
	struct diag *errors;	 /* for mistakes in the description */
	struct diag *reasons;	 /* for why it matches nothing, and for warnings */
};

/* match.c */

/* Ends with a NULL name. */
extern const struct bt_probe_kind bt_probe_kinds[];

/* NULL if there is no such kind. */
const struct bt_probe_kind *bt_probe_kind_named(const char *name);
/* Adds the description's sites to `r->sites`. */
void bt_match_description(struct bt_request *r, const struct probe_description *description);
struct found_sites bt_find_sites(struct bt_request *r, const char *provider);
/* Adds a site under the name KIND:`rest`, or just KIND if `rest` is NULL. */
void bt_add_site(struct bt_request *r, struct probe_site *site, const char *rest);
void bt_report_usage(struct bt_request *r);
/* Reads an integer literal, such as 0x10 or 1e6. Returns what follows it, or NULL. */
const char *bt_scan_number(const char *text, uint64_t *value);
bool bt_is_number(const char *text, uint64_t *value);
/* Puts FUNCTION, FUNCTION+OFFSET or ADDRESS in the query. False after an error. */
bool bt_read_place(struct bt_request *r, const struct probe_field *field);
/*
 * Spells the query's FUNCTION[+OFFSET] or ADDRESS for a probe's name, given the matched function.
 */
const char *bt_spell_place(const struct bt_request *r, const char *function);

/* needs.c */

struct bt_needs bt_needs_of(struct matcher *matcher, const struct syntax *clause);
/* Whether the script writes `delete(@m[k])`, as those for old releases of bpftrace do. */
bool bt_has_old_spelling(const struct bt_program *program);
/* Whether a watchpoint's first field is FUNCTION+argN. */
bool bt_watches_argument(const struct probe_field *place);

/* tracer.c */

void bt_match_lifetime(struct bt_request *r);
void bt_match_self(struct bt_request *r);
void bt_match_test(struct bt_request *r);

/* sampling.c */

void bt_match_interval(struct bt_request *r);
void bt_match_profile(struct bt_request *r);
void bt_match_counter(struct bt_request *r);
void bt_match_watchpoint(struct bt_request *r);

/* kernel.c */

void bt_match_tracepoint(struct bt_request *r);
void bt_match_raw_tracepoint(struct bt_request *r);
void bt_match_kprobe(struct bt_request *r);
void bt_match_fentry(struct bt_request *r);
void bt_match_iterator(struct bt_request *r);

/* user.c */

void bt_match_uprobe(struct bt_request *r);
void bt_match_usdt(struct bt_request *r);
