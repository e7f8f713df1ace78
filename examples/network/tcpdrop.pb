#pragma vtrace summary "Each TCP packet that the kernel drops, with the reason"
#pragma vtrace about "The process is the one that connected, listened or accepted, or that held the socket when tracing \
began; it is ? if there is none. STATE is the socket's, and FLAGS are the packet's."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -P --port=PORT int least=1 most=65535 once "Only from or to this port"
#pragma vtrace import "lib/tcp_owners.pb"
#pragma vtrace option -a --all flag "Also packets with no stated reason, of which many are only spare copies"
#pragma vtrace option -K --kernel-stack flag "Add the kernel's stack"
#pragma vtrace option -c --count flag "Only count them, by reason and destination"
#pragma vtrace exclusive kernel-stack count

enum {
	ETHER_IP4 = 0x0800, ETHER_IP6 = 0x86dd,
	IP6_HOP_BY_HOP = 0, IP6_ROUTING = 43, IP6_DESTINATION = 60, /* extension headers of the usual form */
	FRAGMENT_OFFSET = 0x1fff
};

/* The destination is the local end. `flags` is -1 if this is no TCP packet. */
struct packet { net_info_t ends; int flags; };

struct packet parse(struct sk_buff *buffer)
{
	unsigned char *ip = buffer->head + buffer->network_header;
	unsigned char *end = buffer->head + buffer->tail;
	unsigned char *tcp;
	int type = ntohs(buffer->protocol);
	int protocol = -1;
	struct packet packet;

	packet.flags = -1;
	/* A packet on its way out has no type until it has passed the firewall. */
	if (ip + 40 > end || (type ? type != ETHER_IP4 && type != ETHER_IP6 : !buffer->sk || !buffer->network_header))
		return packet;
	if (ip[0] >> 4 == 4 && !(ntohs(*(unsigned short *)(ip + 6)) & FRAGMENT_OFFSET)) {
		protocol = ip[9];
		tcp = ip + (ip[0] & 15) * 4;
		packet.ends.remote_addr = convert_ip4_addr(*(unsigned *)(ip + 12));
		packet.ends.local_addr = convert_ip4_addr(*(unsigned *)(ip + 16));
	} else if (ip[0] >> 4 == 6) {
		protocol = ip[6];
		for (tcp = ip + 40; tcp + 8 <= end && (protocol == IP6_HOP_BY_HOP || protocol == IP6_ROUTING ||
						       protocol == IP6_DESTINATION); tcp += (tcp[1] + 1) * 8)
			protocol = tcp[0];
		packet.ends.remote_addr = convert_ip6_addr(ip + 8);
		packet.ends.local_addr = convert_ip6_addr(ip + 24);
	}
	if (protocol != IPPROTO_TCP || tcp + 20 > end)
		return packet;
	packet.ends.remote_port = ntohs(*(unsigned short *)tcp);
	packet.ends.local_port = ntohs(*(unsigned short *)(tcp + 2));
	packet.flags = tcp[13];
	return packet;
}

String flag_names(int flags)
{
	String names = (flags & TH_SYN ? "|SYN" : "") + (flags & TH_FIN ? "|FIN" : "") + (flags & TH_RST ? "|RST" : "") +
		       (flags & 0x08 ? "|PSH" : "") + (flags & TH_ACK ? "|ACK" : "") + (flags & TH_URG ? "|URG" : "");

	return names ? substr(names, 1) : "-";
}

/*
 * Records a socket in `sockets`, by namespace and addresses. The kernel often does not say whose
 * packet it drops, as when a firewall does it, so the socket is looked up there. A packet loses its
 * namespace inside TCP, so each socket is also stored under namespace 0. A listener has no remote
 * end, and no local address if it accepts any.
 */
void set_socket(struct sock *socket, int is_open)
{
	net_info_t ends = sock_netinfo(socket);
	ip_addr_t none;

	if (!ends.remote_port)
		ends.remote_addr = none;
	if (ends.local_addr == "0.0.0.0" || ends.local_addr == "::")
		ends.local_addr = none;
	for (int i = 0; i < 2; i++) {
		long net = i ? (long)socket->__sk_common.skc_net.net : 0;

		if (is_open)
			sockets[net, ends.local_addr, ends.local_port, ends.remote_addr, ends.remote_port] = (long)socket;
		else if (sockets[net, ends.local_addr, ends.local_port, ends.remote_addr, ends.remote_port] == (long)socket)
			delete(sockets, net, ends.local_addr, ends.local_port, ends.remote_addr, ends.remote_port);
	}
}

long listener_of(long net, net_info_t ends)
{
	ip_addr_t none;
	long socket = sockets[net, ends.local_addr, ends.local_port, none, 0];

	return socket ? socket : sockets[net, none, ends.local_port, none, 0];
}

@@BEGIN
{
	for (address in owners) {
		struct sock *socket = (struct sock *)address;

		if (socket->sk_protocol == IPPROTO_TCP && socket->__sk_common.skc_state != TCPS_CLOSED)
			set_socket(socket, 1);
	}
	if ($count)
		printf("Counting TCP packets that are dropped.\n");
	else
		printf("%-8s %-7s %-16s %-2s %-16s %-5s %-16s %-5s %-11s %-11s %s\n", "TIME", "PID", "COMM", "IP", "SADDR",
		       "SPORT", "DADDR", "DPORT", "STATE", "FLAGS", "REASON");
}

@@tracepoint:sock:inet_sock_set_state
when (__args->sk->sk_protocol == IPPROTO_TCP &&
      (__args->newstate == TCPS_ESTABLISHED || __args->newstate == TCPS_LISTEN || __args->newstate == TCPS_CLOSED))
{
	set_socket(__args->sk, __args->newstate != TCPS_CLOSED);
}

/* Newer kernels may give the receiving socket, as a fourth argument (__r6). */
@@tracepoint:skb:kfree_skb
when ($all || __arg3 != SKB_DROP_REASON_NOT_SPECIFIED)
{
	struct sk_buff *buffer = __arg1;
	struct packet packet = parse(buffer);
	net_info_t ends = packet.ends;

	if (packet.flags < 0 || !has_wanted_version(ends) || ($port && ends.local_port != $port && ends.remote_port != $port))
		return;

	long socket = __r6 ? __r6 : (long)buffer->sk;
	long net = socket ? (long)((struct sock *)socket)->__sk_common.skc_net.net :
		   can_read(buffer->dev) ? (long)buffer->dev->nd_net.net : 0;
	long listener = listener_of(net, ends);

	if (!socket)
		socket = sockets[net, ends.local_addr, ends.local_port, ends.remote_addr, ends.remote_port];
	if (!socket)
		socket = listener;

	/* A connection that is yet to be accepted belongs to its listener's process. */
	int is_arriving = socket && sock_netinfo((struct sock *)socket).local_port == ends.local_port;
	long owned = is_arriving && !exists(owners, socket) ? listener : socket;
	struct owner owner = owners[owned];
	String reason = drop_reason_name(__arg3);

	if (!exists(owners, owned)) {
		if ($pid)
			return;
		owner.process = "?";
	}
	if ($count) {
		@drops[reason, ends.local_addr, ends.local_port] = count();
		return;
	}
	printf("%#.0A %-7d %-16s %-2d %-16I %-5d %-16I %-5d %-11s %-11s %s\n", timestamp(), owner.pid, owner.process,
	       ip_version(ends.remote_addr), ends.remote_addr, ends.remote_port, ends.local_addr, ends.local_port,
	       socket ? tcp_state_name(((struct sock *)socket)->__sk_common.skc_state) : "-", flag_names(packet.flags), reason);
	if ($kernel_stack)
		printf("%t\n", call_stack(STACK_KERNEL));
}

@@END
when ($count)
{
	printf("%-28s %-25s %-5s %s\n", "REASON", "DADDR", "DPORT", "DROPS");
	report(@drops, rows("%-28s %-25I %-5d %d\n", key(0), key(1), key(2), @drops));
}
