/*
 * When D's ip, tcp and udp probes fire, and what their arguments hold. __family_text is the probe's name.
 * provider_network.d has the structs.
 */

/* Probes that have a packet. The packet is the tracepoint's first argument. */

unsigned long probed_ip(void)
{
	if (__family_text == "receive")
		return arrived_ip;
	else
		return sent_ip;
}

unsigned long probed_header(void)
{
	if (__family_text == "receive")
		return arrived_header;
	else
		return sent_header;
}

struct net_device *probed_device(void)
{
	if (__family_text == "receive")
		return arrived_device;
	else
		return __arg1->dev;
}

int ip_fires(void) { return probed_ip() != 0; }

struct sock *probed_ip_socket(void)
{
	if (__family_text == "receive")
		return NULL;
	else
		return is_forwarded() ? NULL : __arg1->sk;
}

unsigned long probed_ip_of_version(int version)
{
	return wire_byte(probed_ip(), 0) >> 4 == version ? probed_ip() : 0;
}

/* Whether the packet being sent was written by a program, on a raw socket. */
int is_sent_raw(void)
{
	return is_full_socket(__arg1->sk) && __arg1->sk->sk_type == SOCK_RAW && !__arg1->sk->sk_kern_sock;
}

int is_segment_sent(void) { return is_sent(IPPROTO_TCP, TCP_BYTES) && !is_sent_raw(); }

/* Whether the segment being sent is a retransmission. The socket's snd_nxt advances only after the send. */
int is_resent(struct sock *socket)
{
	struct tcp_sock *tcp = (struct tcp_sock *)socket;

	if (!is_tcp_socket(socket))
		return 0;
	/*
	 * Each SYN-ACK has a timestamp. The request socket keeps that of the first, so a different
	 * one means a retransmission.
	 */
	if (socket->__sk_common.skc_state == STATE_REQUEST)
		return segment_flags(sent_header) & TH_SYN &&
		       __arg1->tstamp / 1000 != ((struct tcp_request_sock *)socket)->snt_synack;
	return is_full_socket(socket) && tcp->total_retrans &&
	       (segment_data_bytes(sent_ip, sent_header) || segment_flags(sent_header) & (TH_SYN | TH_FIN)) &&
	       (int)(segment_sequence(sent_header) - tcp->snd_nxt) < 0;
}

int is_probed_resend(struct sock *socket)
{
	if (__family_text == "send")
		return is_resent(socket);
	else
		return 0;
}

int segment_fires(void)
{
	if (__family_text == "receive")
		return has_arrived(IPPROTO_TCP, TCP_BYTES);
	else if (__family_text == "connect-request")
		return is_segment_sent() && (segment_flags(sent_header) & (TH_SYN | TH_ACK)) == TH_SYN &&
		       is_connection(__arg1->sk) && !is_resent(__arg1->sk);
	/* A reset has sequence number 0 only if it answers a segment without ACK, such as a SYN. */
	else if (__family_text == "accept-refused")
		return is_segment_sent() && segment_flags(sent_header) == (TH_RST | TH_ACK) &&
		       !segment_sequence(sent_header);
	else
		return is_segment_sent();
}

struct sock *probed_tcp_socket(void)
{
	if (__family_text == "receive")
		return arrived_tcp_socket;
	else
		return is_tcp_socket(__arg1->sk) ? __arg1->sk : NULL;
}

int state_before_segment(void)
{
	if (__family_text == "connect-request")
		return TCPS_CLOSED;
	else
		return state_of_socket(probed_tcp_socket());
}

int is_udp_socket(struct sock *socket)
{
	return is_full_socket(socket) && socket->sk_type == SOCK_DGRAM && socket->sk_protocol == IPPROTO_UDP &&
	       (socket->__sk_common.skc_family == AF_INET || socket->__sk_common.skc_family == AF_INET6);
}

/* A tunnel's outer packet keeps the socket of the inner one, which has been reported already. */
int is_datagram_sent(void)
{
	return is_sent(IPPROTO_UDP, UDP_BYTES) && is_udp_socket(__arg1->sk) && !__arg1->encapsulation;
}

int udp_fires(void)
{
	if (__family_text == "receive")
		return has_arrived(IPPROTO_UDP, UDP_BYTES) && arrived_udp_socket;
	else
		return is_datagram_sent();
}

struct sock *probed_udp_socket(void)
{
	if (__family_text == "receive")
		return arrived_udp_socket;
	else
		return __arg1->sk;
}

/* A fragmented datagram is reported at its first fragment, but with its whole length. */
unsigned probed_payload_bytes(unsigned long ip)
{
	if (__provider == "udp") {
		unsigned long udp = probed_header();
		long whole = udp - ip - ip_header_bytes(ip) + wire_short(udp, 4);

		if (whole > ip_payload_bytes(ip))
			return whole - (!is_ip4(ip) && ip_payload_bytes(ip) > UDP_BYTES ? EXTENSION_BYTES : 0);
	}
	return ip_payload_bytes(ip);
}

struct address_formatting {
	unsigned long address;
	int is_version_4;
	char text[46];
};

/* Called with __call(), since the clauses on a packet form one program and may use many addresses. */
void format_address(struct address_formatting job)
{
	job.text = job.is_version_4 ? ip4_text((void *)job.address) : ip6_text((void *)job.address);
}

String address_text(unsigned long address, int is_version_4)
{
	struct address_formatting job;

	job.address = address;
	job.is_version_4 = is_version_4;
	__call(format_address(job));
	return job.text;
}

String interface_name(struct net_device *device) { return kernel_string((long)&device->name, 15); }

String ip_protocol_name(int protocol)
{
	String name[6];

	name = protocol == IPPROTO_TCP ? "TCP" : protocol == IPPROTO_UDP ? "UDP" :
	       protocol == IPPROTO_ICMP ? "ICMP" : protocol == IPPROTO_ICMPV6 ? "ICMPv6" :
	       protocol == 0 ? "IP" : protocol == 2 ? "IGMP" : protocol == 8 ? "EGP" : protocol == 41 ? "IPv6" :
	       protocol == 43 ? "ROUTE" : protocol == 50 ? "ESP" : protocol == 51 ? "AH" : protocol == 89 ? "OSPF" :
	       protocol == 132 ? "SCTP" : protocol == 255 ? "RAW" : digits_of(protocol, 10);
	return name;
}

String ip_address_text(unsigned long ip, int is_source)
{
	return address_text(is_source ? ip_source(ip) : ip_destination(ip), is_ip4(ip));
}

/* Probes at a change of state. The tracepoint's arguments are (socket, old state, new state). */

int is_tcp_change(void) { return __arg1->sk_protocol == IPPROTO_TCP && __arg2 != __arg3; }

int tcp_fires(void)
{
	if (!is_tcp_change())
		return 0;
	if (__family_text == "connect-established")
		return __arg2 == TCPS_SYN_SENT && __arg3 == TCPS_ESTABLISHED ||
		       __arg2 == TCPS_SYN_RECEIVED && __arg3 == TCPS_ESTABLISHED && is_active_open(__arg1);
	if (__family_text == "connect-refused")
		return __arg2 == TCPS_SYN_SENT && __arg1->sk_err == ECONNREFUSED;
	if (__family_text == "accept-established")
		return __arg2 == TCPS_SYN_RECEIVED && __arg3 == TCPS_ESTABLISHED && !is_active_open(__arg1);
	return 1;
}

/* The IP header of the segment that caused the state change. Faults if it cannot be found. */
unsigned long causing_ip(struct sock *socket)
{
	__require(__family_text != "state-change", "tcp:::state-change has no segment, only its addresses and ports");

	struct flow flow = flow_of_socket(&socket->__sk_common, uses_ip4(&socket->__sk_common));

	flow.net = NULL;
	flow.local_port = socket_port(socket, 1);

	unsigned long key = flow_key(flow);

	for (int has_data = 0; has_data < 2; has_data++) {
		unsigned long ip = recent_segments[segment_slot(key, has_data)];

		if (ip && can_read((void *)ip) &&
		    flow_key(flow_of_packet(NULL, ip, ip + ip_header_bytes(ip), 0)) == key)
			return ip;
	}
	__fault(FAULT_ADDRESS, 0);
	return 0;
}

unsigned long causing_segment(struct sock *socket)
{
	unsigned long ip = causing_ip(socket);

	return ip + ip_header_bytes(ip);
}

unsigned causing_payload_bytes(struct sock *socket)
{
	unsigned long ip = causing_ip(socket);

	return is_ip4(ip) ? wire_short(ip, 2) - ip_header_bytes(ip) : wire_short(ip, 4);
}

/*
 * The members of tcpsinfo_t and udpsinfo_t. The socket may be NULL, a request socket or a TIME_WAIT socket.
 */

int socket_port(struct sock *socket, int is_local)
{
	if (!socket)
		return 0;
	if (!is_local)
		return swap_16(socket->__sk_common.skc_dport);
	/* Unlike skc_num, inet_sport is still set when the connection closes. */
	return is_full_socket(socket) ? swap_16(((struct inet_sock *)socket)->inet_sport) : socket->__sk_common.skc_num;
}

unsigned long place_of_address(struct sock *socket, int is_local)
{
	struct inet_sock *inet = (struct inet_sock *)socket;
	int is_version_4 = uses_ip4(&socket->__sk_common);

	if (is_local && is_full_socket(socket))
		return is_version_4 ? (long)&inet->inet_saddr : place_of_local_ip6(inet);
	return socket_address(&socket->__sk_common, is_local, is_version_4);
}

struct address_search {
	struct sock *socket;
	int is_local, is_version_4;
	unsigned long address;
};

/* Called with __call(), like format_address(). */
void locate_address(struct address_search search)
{
	search.address = place_of_address(search.socket, search.is_local);
	search.is_version_4 = uses_ip4(&search.socket->__sk_common);
}

String socket_address_text(struct sock *socket, int is_local)
{
	struct address_search search;

	if (!socket)
		return "<unknown>";
	search.socket = socket;
	search.is_local = is_local;
	__call(locate_address(search));
	return address_text(search.address, search.is_version_4);
}

int is_local_connection(struct sock *socket)
{
	if (!socket)
		return 0;

	int is_version_4 = uses_ip4(&socket->__sk_common);
	unsigned long local = place_of_address(socket, 1);
	unsigned long remote = place_of_address(socket, 0);

	if (is_version_4 && wire_byte(remote, 0) == 127)
		return 1;
	if (is_full_socket(socket) && socket->sk_dst_cache)
		return is_loopback(socket->sk_dst_cache->dev);
	return socket->__sk_common.skc_dport &&
	       address_high(local, is_version_4) == address_high(remote, is_version_4) &&
	       address_low(local, is_version_4) == address_low(remote, is_version_4);
}

/*
 * Whether the socket called connect(). Linux sets a socket's multicast interface only when it is
 * accepted, to the interface of its handshake, so a socket that connected has none.
 */
int is_active_open(struct sock *socket)
{
	struct inet_sock *inet = (struct inet_sock *)socket;

	return is_full_socket(socket) && socket->__sk_common.skc_dport &&
	       socket->__sk_common.skc_state != TCPS_LISTEN && !inet->mc_index &&
	       (socket->__sk_common.skc_family == AF_INET || !inet->pinet6->mcast_oif);
}

int state_of_socket(struct sock *socket)
{
	int state = socket ? socket->__sk_common.skc_state : TCPS_CLOSED;

	/* At a state change, the socket still holds the old state. */
	if (__argument_count == 3)
		return __arg3;
	else if (state == STATE_TIME_WAIT)
		return ((struct inet_timewait_sock *)socket)->tw_substate;
	else
		return state == STATE_REQUEST ? TCPS_SYN_RECEIVED : state;
}

/* The same numbers are in provider_network.d. */
enum { SOLARIS_STATE_IDLE = 100, SOLARIS_STATE_BOUND = 101 };

String tcp_state_name(int state)
{
	String name[18];

	name = state == TCPS_ESTABLISHED ? "state-established" :
	       state == TCPS_SYN_SENT ? "state-syn-sent" :
	       state == TCPS_SYN_RECEIVED ? "state-syn-received" :
	       state == TCPS_FIN_WAIT_1 ? "state-fin-wait-1" :
	       state == TCPS_FIN_WAIT_2 ? "state-fin-wait-2" :
	       state == STATE_TIME_WAIT ? "state-time-wait" :
	       state == TCPS_CLOSED ? "state-closed" :
	       state == TCPS_CLOSE_WAIT ? "state-close-wait" :
	       state == TCPS_LAST_ACK ? "state-last-ack" :
	       state == TCPS_LISTEN ? "state-listen" :
	       state == TCPS_CLOSING ? "state-closing" :
	       state == SOLARIS_STATE_IDLE ? "state-idle" :
	       state == SOLARIS_STATE_BOUND ? "state-bound" : "<unknown>";
	return name;
}

/* Each of these casts the socket to one kind of TCP socket, or returns NULL if it is of another kind. */
struct tcp_sock *as_connection(struct sock *socket)
{
	return is_full_socket(socket) ? (struct tcp_sock *)socket : NULL;
}

struct tcp_request_sock *as_request(struct sock *socket)
{
	return socket && socket->__sk_common.skc_state == STATE_REQUEST ? (struct tcp_request_sock *)socket : NULL;
}

struct sock_common *as_time_wait(struct sock *socket)
{
	return socket && socket->__sk_common.skc_state == STATE_TIME_WAIT ? &socket->__sk_common : NULL;
}

/*
 * A full socket does not keep its initial sequence numbers. bytes_acked counts the SYN only in an active
 * open.
 */
unsigned first_sent_sequence(struct sock *socket)
{
	struct tcp_sock *tcp = as_connection(socket);

	if (as_request(socket))
		return as_request(socket)->snt_isn;
	return tcp && socket->__sk_common.skc_dport ? tcp->snd_una - tcp->bytes_acked - !is_active_open(socket) : 0;
}

unsigned next_sent_sequence(struct sock *socket)
{
	return as_connection(socket) ? as_connection(socket)->snd_nxt :
	       as_request(socket) ? as_request(socket)->snt_isn + 1 :
	       as_time_wait(socket) ? as_time_wait(socket)->skc_tw_snd_nxt : 0;
}

unsigned unacknowledged_sequence(struct sock *socket)
{
	return as_connection(socket) ? as_connection(socket)->snd_una :
				       next_sent_sequence(socket) - (as_request(socket) != NULL);
}

unsigned expected_sequence(struct sock *socket)
{
	return as_connection(socket) ? as_connection(socket)->rcv_nxt :
	       as_request(socket) ? as_request(socket)->rcv_nxt :
	       as_time_wait(socket) ? as_time_wait(socket)->skc_tw_rcv_nxt : 0;
}

unsigned queued_sequence(struct sk_buff *segment) { return ((struct tcp_skb_cb *)&segment->cb)->seq; }

/*
 * The highest sequence number that the peer has acknowledged, selectively or not. highest_sack is
 * the segment that starts there.
 */
unsigned highest_acknowledged(struct tcp_sock *tcp)
{
	if (!tcp || !tcp->sacked_out)
		return tcp ? tcp->snd_una : 0;
	return tcp->highest_sack ? queued_sequence(tcp->highest_sack) : tcp->snd_nxt;
}

unsigned next_to_resend(struct tcp_sock *tcp)
{
	return !tcp ? 0 : tcp->retransmit_skb_hint ? queued_sequence(tcp->retransmit_skb_hint) : tcp->snd_una;
}

/* The congestion window or its threshold. Linux counts them in segments, with a huge number for no limit. */
unsigned congestion_bytes(struct tcp_sock *tcp, int is_threshold)
{
	long bytes = tcp ? (long)(is_threshold ? tcp->snd_ssthresh : tcp->snd_cwnd) * tcp->mss_cache : 0;

	return bytes > 0x7fffffff ? 0x7fffffff : bytes;
}

unsigned timeout_milliseconds(struct tcp_sock *tcp)
{
	return tcp ? tcp->inet_conn.icsk_rto * __jiffy / MILLISECONDS : 0;
}
