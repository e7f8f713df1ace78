/* Maps Vue's @@sysproc, @@io and @@net probes to kernel events, and parses their filters. */
#include <fnmatch.h>
#include <string.h>

#include "lang/base/suggest.h"
#include "lang/dialects/vue/probes.h"
#include "lang/probes/declared.h"

/* clang-format off */
static const struct declared_event events[] = {
	{ "sysproc:forkfail",		"forkfail",	CALL(syscall, "fork", EXIT) },
	{ "sysproc:execfail",		"execfail",	CALL(syscall, "execve", EXIT) },
	{ "sysproc:execpass",		"execpass",	ON("sched_process_exec") },
	{ "sysproc:exit",		"groupdead",	ON("sched_process_exit"), .least_arguments = 2 },
	{ "sysproc:exit",		"lastthread",	ON("sched_process_exit"), OTHERWISE },
	{ "sysproc:threadcreate",	"threadcreate",	ON("sched_process_fork") },
	{ "sysproc:threadterminate",	"ownthread",	ON("sched_process_exit") },
	{ "sysproc:threadexcept",	"threadexcept",	ON("signal_generate") },

	{ "sysproc:sendsig",		"sendsig",	ON("signal_generate") },
	{ "sysproc:sigqueue",		"sigqueue",	ON("signal_generate") },
	{ "sysproc:sigdispose",		"sigdispose",	ON("signal_deliver") },
	{ "sysproc:sigaction",		"sigaction64",	CALL(syscall, "rt_sigaction", ENTRY), .width = WIDTH_64 },
	{ "sysproc:sigaction",		"sigaction32",	CALL(syscall, "*sigaction", ENTRY), .width = WIDTH_32 },
	{ "sysproc:sighandlestart",	"sighandle",	ON("signal_deliver") },
	{ "sysproc:sighandlefinish",	"ownthread",	CALL(syscall, "*sigreturn", ENTRY) },

	{ "sysproc:onreadyq",		"woken",	ON("sched_wakeup") },
	{ "sysproc:onreadyq",		"woken",	ON("sched_wakeup_new") },
	{ "sysproc:onreadyq",		"preempted",	ON("sched_switch") },
	{ "sysproc:offreadyq",		"oncpu",	ON("sched_switch"), .precedes_switch = true },
	{ "sysproc:dispatch",		"dispatch",	ON("sched_switch") },
	{ "sysproc:oncpu",		"oncpu",	ON("sched_switch"), .precedes_switch = true },
	{ "sysproc:offcpu",		"offcpu",	ON("sched_switch") },
	{ "sysproc:blockthread",	"blockthread",	ON("sched_switch") },
	{ "sysproc:changecpu",		"changecpu",	ON("sched_migrate_task") },

	{ "io:disk:entry",		"rqentry",	ON("block_rq_insert") },
	{ "io:disk:entry",		"rqentry",	ON("block_rq_issue") },
	{ "io:disk:iostart",		"rqstart",	ON("block_rq_issue") },
	{ "io:disk:iodone",		"rqdone",	ON("block_rq_complete") },
	{ "io:disk:exit",		"rqdone",	ON("block_rq_complete") },
	{ "io:bdev:iostart",		"rqstart",	ON("block_rq_issue") },
	{ "io:bdev:iostart",		"biostart",	ON("block_bio_queue") },
	{ "io:bdev:iodone",		"rqdone",	ON("block_rq_complete") },
	{ "io:bdev:iodone",		"biodone",	ON("block_bio_complete") },

	{ "net:tcp:state_change",	"tcpstate",	ON("inet_sock_set_state") },
	{ "net:tcp:retransmit",		"tcpretry",	ON("tcp_retransmit_skb"), .least_arguments = 3 },
	{ "net:tcp:retransmit",		"tcpresent",	ON("tcp_retransmit_skb"), OTHERWISE },
	{ "net:udp:sock_recv_buf_overflow", "udpfull",	ON("udp_fail_queue_rcv_skb"), .least_arguments = 3 },
	{ "net:udp:sock_recv_buf_overflow", "udprefused", CALL(kernel_function, "__udp_enqueue_schedule_skb", EXIT),
	  OTHERWISE },
	{ "net:udp:sock_recv_buf_overflow", "udpfull",	ON("udp_fail_queue_rcv_skb"), OTHERWISE,
	  .caveat = "its tracepoint may miss IPv6 datagrams" },
	{ 0 },
};
/* clang-format on */

#define NO_RECONFIGURATION "has no meaning on Linux; the nearest is @@tracepoint:cpuhp:cpuhp_enter"
#define NO_RESOURCE_SETS \
	"has no meaning on Linux; the nearest is @@tracepoint:cgroup:cgroup_attach_task"

static const struct refused_event refused_events[] = {
	{ "sysproc:bindprocessor", NO_TRACEPOINT "@@syscall:*:sched_setaffinity:entry" },
	{ "sysproc:changepriority", NO_TRACEPOINT "@@syscall:*:setpriority:entry" },
	{ "sysproc:drphasefinish", NO_RECONFIGURATION },
	{ "sysproc:drphasestart", NO_RECONFIGURATION },
	{ "sysproc:foldcpu",
	  "has no meaning on Linux; the nearest is @@tracepoint:power:cpu_idle" },
	{ "sysproc:resourceattach", NO_RESOURCE_SETS },
	{ "sysproc:resourcedetach", NO_RESOURCE_SETS },
	{ "io:jfs2", "is AIX's file system; the nearest is @@syscall:*:read:entry with fd_path()" },
	{ "io:lvm", "is AIX's volume manager; a Linux volume is a block device, as in "
		    "@@io:bdev:iostart:*:dm-0" },
	{ "io:vfs", NO_TRACEPOINT "@@syscall:*:read:entry with fd_path()" },
	{ "net:tcp:listen_q_full", NO_TRACEPOINT "@@tracepoint:skb:kfree_skb" },
	{ "net:tcp:recv_buf_full", NO_TRACEPOINT "@@net:bpf:*:tcp:\"tcp[14:2] = 0\"" },
	{ "net:tcp:send_buf_full", NO_TRACEPOINT "@@kernel:*:sk_stream_wait_memory:entry" },
	{ 0 },
};

/* Declared events */

/* The fields from `first` up to `end`, each after a colon. */
static const char *join_fields(const struct vue_request *r, size_t first, size_t end)
{
	const char *text = "";

	for (size_t i = first; i < end && i < r->field_count; i++)
		text = arena_printf(r->arena, "%s:%s", text, r->fields[i].text);
	return text;
}

/*
 * Joins the first `event_fields` fields into a glob for event names; `filter_fields` more must
 * follow. Returns NULL after reporting an error, such as that no event matches.
 */
static const char *read_event(const struct vue_request *r, size_t event_fields,
			      size_t filter_fields, const char *usage)
{
	const char *pattern = join_fields(r, 0, event_fields) + 1;
	struct suggestion suggestion = { .wanted = pattern };

	for (const struct refused_event *row = refused_events; row->name; row++) {
		const size_t length = strlen(row->name);

		if (strncmp(pattern, row->name, length) == 0 && strchr(":", pattern[length])) {
			diag_error(r->diag, r->query.at, "%s %s", row->name, row->reason);
			return NULL;
		}
	}
	if (r->field_count != event_fields + filter_fields) {
		diag_error(r->diag, r->query.at, "expected %s", usage);
		return NULL;
	}
	for (const struct declared_event *row = events; row->name; row++) {
		if (fnmatch(pattern, row->name, 0) == 0)
			return pattern;
		suggest_offer(&suggestion, row->name);
	}
	diag_error(r->diag, r->query.at, "unknown event '%s' in %s%s", pattern, usage,
		   suggest_phrase(r->arena, &suggestion));
	return NULL;
}

static void add_events(struct vue_request *r, const char *pattern, size_t event_fields)
{
	const char *filter = join_fields(r, event_fields, r->field_count);

	for (const struct declared_event *row = events; row->name; row++) {
		if (fnmatch(pattern, row->name, 0) != 0)
			continue;
		r->query.declared = row;

		const unsigned errors = r->diag->errors;
		const struct found_sites found = matcher_find(r->matcher, &r->query, r->diag);
		const char *event = strrchr(row->name, ':') + 1;

		if (r->diag->errors > errors)
			return;
		vec_each(site, &found) {
			(*site)->function = event;
			if (row->precedes_switch && !is_glob(pattern))
				(*site)->thread_variable_problem =
					"it runs in the thread that is leaving the CPU; use sched:::on-cpu, or an array keyed by the new thread's id";
			vue_add_site(
				r, *site,
				arena_strndup(r->arena, row->name, (size_t)(event - row->name)),
				filter);
		}
		if (found.count)
			row += row[1].is_fallback;
		else if (!row->provider && !row[1].is_fallback)
			diag_error(r->diag, r->query.at,
				   "%s needs the tracepoint %s, which this kernel lacks", row->name,
				   row->function);
	}
}

void vue_match_sysproc(struct vue_request *r)
{
	const char *pattern = read_event(r, 2, 1, "@@sysproc:EVENT:PID|TID|*");

	if (!pattern || !read_process_id(&r->fields[2], &r->query.process, r->diag))
		return;
	r->query.process.may_be_thread = true;
	r->query.family_number = r->query.process.pid;
	add_events(r, pattern, 2);
}

/* Passes the wanted operations to the prelude in family_number, as a mask of READS and WRITES. */
void vue_match_io(struct vue_request *r)
{
	enum { READS = 1 << 0, WRITES = 1 << 1 };
	const char *pattern = read_event(r, 3, 2, "@@io:disk|bdev:EVENT:read|write|*:DISK|*");

	if (!pattern)
		return;

	const struct probe_field *operation = &r->fields[3], *disks = &r->fields[4];

	r->query.family_number = strcmp(operation->text, "read") == 0	 ? READS
				 : strcmp(operation->text, "write") == 0 ? WRITES
				 : strcmp(operation->text, "*") == 0	 ? READS | WRITES
									 : 0;
	r->query.devices = vue_split_list(r->arena, disks->text);
	r->query.list_at = disks->at;
	if (r->query.family_number)
		add_events(r, pattern, 3);
	else
		diag_error(r->diag, operation->at, "expected 'read', 'write' or '*', not '%s'",
			   operation->text);
}

/* Packets */

/* The protocol as libpcap spells it, "" for any, or NULL after reporting an unknown one. */
static const char *read_protocol(const struct vue_request *r, const struct probe_field *field)
{
	static const struct {
		const char *name, *in_pcap;
	} protocols[] = {
		{ "arp", "arp" },   { "rarp", "rarp" }, { "ipv4", "ip" },   { "ip", "ip" },
		{ "ipv6", "ip6" },  { "ip6", "ip6" },	{ "icmp", "icmp" }, { "icmp6", "icmp6" },
		{ "igmp", "igmp" }, { "tcp", "tcp" },	{ "udp", "udp" },
	};
	const char *names = "";

	if (strcmp(field->text, "ether") == 0 || strcmp(field->text, "*") == 0)
		return "";
	for (size_t i = 0; i < COUNT_OF(protocols); i++) {
		if (strcmp(protocols[i].name, field->text) == 0)
			return protocols[i].in_pcap;
		names = arena_printf(r->arena, "%s, %s", names, protocols[i].name);
	}
	diag_error(r->diag, field->at, "unknown protocol '%s'; expected one of ether%s",
		   field->text, names);
	return NULL;
}

static void match_packets(struct vue_request *r)
{
	enum { INTERFACES = 2, PROTOCOL, FILTER, FIELDS };
	struct probe_query *query = &r->query;

	if (r->field_count != FIELDS) {
		diag_error(r->diag, query->at,
			   "expected @@net:bpf:INTERFACE|*:PROTOCOL:\"FILTER\"");
		return;
	}
	query->provider = "packet";
	query->protocol = read_protocol(r, &r->fields[PROTOCOL]);
	query->filter = r->fields[FILTER];
	query->devices = vue_split_list(r->arena, r->fields[INTERFACES].text);
	query->list_at = r->fields[INTERFACES].at;
	vec_each(name, &query->devices)
		if (strcmp(*name, "lo0") == 0) /* AIX's name for loopback */
			*name = "lo";
	if (!query->protocol)
		return;

	const struct found_sites found = matcher_find(r->matcher, query, r->diag);
	const char *after = arena_printf(r->arena, "%s:\"%s\"", join_fields(r, INTERFACES, FILTER),
					 query->filter.text);

	vec_each(site, &found) {
		(*site)->function = "bpf";
		vue_add_site(r, *site, "net:", after);
	}
}

void vue_match_net(struct vue_request *r)
{
	const char *pattern;

	r->query.is_in_own_network = true;
	if (r->field_count > 1 && strcmp(r->fields[1].text, "bpf") == 0)
		match_packets(r);
	else if ((pattern = read_event(r, 3, 0, "@@net:tcp|udp:EVENT")))
		add_events(r, pattern, 3);
}
