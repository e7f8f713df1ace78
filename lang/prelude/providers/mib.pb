/*
 * When D's mib probes fire, and their increments. Linux has no tracepoint where it adds to a network counter,
 * so each is derived from the events that it counts. lang/dialects/d/events/mib.c gives each probe its family
 * and its __family_number.
 */

/* IP. __family_number is the IP version that is counted, or 0 for both. */

int counts_version(int is_version_4) { return !__family_number || __family_number == (is_version_4 ? 4 : 6); }

/* Whether the packet being sent is the start of a datagram from this host, and not a forwarded one. */
int is_new_datagram(void) { return sent_header && sent_protocol != NO_PROTOCOL; }

int ipin_fires(void) { return arrived_ip && counts_version(is_ip4(arrived_ip)); }
int ipout_fires(void) { return is_new_datagram() && counts_version(is_ip4(sent_ip)); }
int ipforward_fires(void) { return sent_ip && is_forwarded() && counts_version(is_ip4(sent_ip)); }

/* Ping sockets count as raw, since ping uses a raw socket on other systems. */
int is_raw_socket(struct sock *socket)
{
	int family = is_full_socket(socket) ? socket->__sk_common.skc_family : AF_UNSPEC;

	return (family == AF_INET || family == AF_INET6) && !socket->sk_kern_sock &&
	       (socket->sk_type == SOCK_RAW || socket->sk_protocol == IPPROTO_ICMP ||
		socket->sk_protocol == IPPROTO_ICMPV6);
}

long ip_packet_bytes(unsigned long ip) { return ip ? ip_header_bytes(ip) + ip_payload_bytes(ip) : 0; }

int sent_increment(void)
{
	if (__family_text == "ipIfStatsHCOutOctets")
		return ip_packet_bytes(sent_ip);
	else if (__family_text == "ipIfStatsHCOutTransmits")
		return sent_ip != 0;
	else if (__family_text == "rawipOutDatagrams")
		return is_new_datagram() && is_raw_socket(__arg1->sk);
	else
		return is_datagram_sent();
}

int arrived_increment(void)
{
	if (__family_text == "ipIfStatsHCInOctets")
		return ip_packet_bytes(arrived_ip);
	else
		return has_arrived(IPPROTO_TCP, TCP_BYTES);
}

int sent_fires(void) { return sent_increment(); }
int arrived_fires(void) { return arrived_increment(); }

/* Dropped packets. The tracepoint's arguments are (packet, code address, reason). */

int is_counted_drop(void)
{
	int type = swap_16(__arg1->protocol);

	return (type == ETHERTYPE_IP || type == ETHERTYPE_IPV6) && counts_version(type == ETHERTYPE_IP);
}

int ipbadheader_fires(void)
{
	return (__arg3 == __enumerator("SKB_DROP_REASON_IP_INHDR") ||
		__arg3 == __enumerator("SKB_DROP_REASON_IP_CSUM")) && is_counted_drop();
}

int ipbadaddress_fires(void)
{
	return __arg3 == __enumerator("SKB_DROP_REASON_IP_INADDRERRORS") && is_counted_drop();
}

int ipbadprotocol_fires(void) { return __arg3 == __enumerator("SKB_DROP_REASON_IP_NOPROTO") && is_counted_drop(); }

/* Whether a valid packet is dropped for lack of memory, or by a policy. */
int is_discard(void)
{
	return __arg3 == __enumerator("SKB_DROP_REASON_NOMEM") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_NETFILTER_DROP") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_XFRM_POLICY") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_BPF_CGROUP_EGRESS");
}

int lacks_neighbour(void)
{
	return __arg3 == __enumerator("SKB_DROP_REASON_NEIGH_CREATEFAIL") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_NEIGH_FAILED") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_NEIGH_QUEUEFULL") ||
	       __arg3 == __enumerator("SKB_DROP_REASON_NEIGH_DEAD");
}

int ipindiscard_fires(void) { return is_discard() && __arg1->skb_iif && is_counted_drop(); }

int ipoutdiscard_fires(void)
{
	return (is_discard() && !__arg1->skb_iif || lacks_neighbour()) && is_counted_drop();
}

/* A packet that is shorter than its IP header says is dropped before it gets to UDP. */
int is_dropped_datagram(void)
{
	unsigned long ip = (unsigned long)__arg1->head + __arg1->network_header;

	return is_counted_drop() && __arg1->skb_iif && bytes_from(ip) >= ip_packet_bytes(ip) &&
	       transport_after(ip).protocol == IPPROTO_UDP;
}

int dropped_fires(void)
{
	if (__family_text == "ipInCksumErrs")
		return __arg3 == __enumerator("SKB_DROP_REASON_IP_CSUM");
	else if (__family_text == "icmpInCksumErrs")
		return __arg3 == __enumerator("SKB_DROP_REASON_ICMP_CSUM") && swap_16(__arg1->protocol) == ETHERTYPE_IP;
	else if (__family_text == "udpInCksumErrs")
		return __arg3 == __enumerator("SKB_DROP_REASON_UDP_CSUM");
	else if (__family_text == "udpNoPorts")
		return __arg3 == __enumerator("SKB_DROP_REASON_NO_SOCKET") && is_dropped_datagram();
	else if (__family_text == "udpInOverflows")
		return __arg3 == __enumerator("SKB_DROP_REASON_SOCKET_RCVBUFF") && is_dropped_datagram();
	else
		return (__arg3 == __enumerator("SKB_DROP_REASON_PKT_TOO_SMALL") ||
			__arg3 == __enumerator("SKB_DROP_REASON_PROTO_MEM")) && is_dropped_datagram();
}

/* ICMP. __family_number is 1000 times the IP version, plus an ICMP type or one of these. */

enum { ANY_MESSAGE = 256, MESSAGE_TOO_BIG = 257, UNREACHABLE_TOO_BIG = 0x0304 };

int counted_icmp_protocol(void) { return __family_number / 1000 == 4 ? IPPROTO_ICMP : IPPROTO_ICMPV6; }

int is_counted_message(unsigned long icmp)
{
	if (__family_number % 1000 == ANY_MESSAGE)
		return 1;
	else if (__family_number % 1000 == MESSAGE_TOO_BIG)
		return wire_short(icmp, 0) == UNREACHABLE_TOO_BIG;
	else
		return wire_byte(icmp, 0) == __family_number % 1000;
}

/* A damaged message counts towards the total, but not towards its type. */
int icmpin_fires(void)
{
	return has_arrived(counted_icmp_protocol(), ICMP_BYTES) && is_counted_message(arrived_header) &&
	       (__family_number % 1000 == ANY_MESSAGE || !is_damaged_message);
}

int icmpout_fires(void) { return is_sent(counted_icmp_protocol(), ICMP_BYTES) && is_counted_message(sent_header); }

/*
 * Socket reads and writes. The tracepoints' arguments are (struct sock, result, flags); those of the fallback
 * functions are (struct socket, message, size, flags). __family_number is the socket's IP version.
 */

enum { MESSAGE_PEEK = 2, MESSAGE_ERROR_QUEUE = 0x2000, SHUT_FOR_READING = 1 };

struct sock *called_socket(void)
{
	if (__point == FUNCTION_EXIT)
		return __arg1->sk;
	else
		return __arg1;
}

int socket_call_result(void)
{
	if (__point == FUNCTION_EXIT)
		return __rv;
	else
		return __arg2;
}

int is_counted_socket(struct sock *socket)
{
	if (!socket || socket->__sk_common.skc_family != (__family_number == 4 ? AF_INET : AF_INET6))
		return 0;
	if (__family_text == "udpInDatagrams" || __family_text == "udpOutErrors")
		return is_udp_socket(socket);
	else
		return is_raw_socket(socket);
}

int socketerror_fires(void) { return socket_call_result() < 0 && is_counted_socket(called_socket()); }

int socketread_fires(void)
{
	int flags;

	if (__point == FUNCTION_EXIT)
		flags = __arg4;
	else
		flags = __arg3;
	return socket_call_result() >= 0 && !(flags & (MESSAGE_PEEK | MESSAGE_ERROR_QUEUE)) &&
	       is_counted_socket(called_socket()) &&
	       (socket_call_result() || !(called_socket()->sk_shutdown & SHUT_FOR_READING));
}

/* TCP's states. */

int tcpchange_fires(void)
{
	if (!is_tcp_change())
		return 0;
	if (__family_text == "tcpActiveOpens")
		return __arg3 == TCPS_SYN_SENT;
	else if (__family_text == "tcpPassiveOpens")
		return __arg2 == TCPS_LISTEN && __arg3 == TCPS_SYN_RECEIVED;
	else if (__family_text == "tcpAttemptFails")
		return __arg3 == TCPS_CLOSED && (__arg2 == TCPS_SYN_SENT || __arg2 == TCPS_SYN_RECEIVED);
	else
		return __arg3 == TCPS_CLOSED && (__arg2 == TCPS_ESTABLISHED || __arg2 == TCPS_CLOSE_WAIT);
}

/* The probed function's third argument is the listening socket that received the SYN. */
int listendrop_fires(void) { return __arg3->sk_ack_backlog > __arg3->sk_max_ack_backlog; }

/* Segments that are sent. */

/* With offload, one packet stands for several segments. */
int segments_in(struct sk_buff *packet)
{
	int count = ((struct skb_shared_info *)(packet->head + packet->end))->gso_segs;

	return count ? count : 1;
}

/* Window probes and keepalives provoke an ACK by repeating the last acknowledged sequence number. */
int is_probe_segment(void)
{
	struct tcp_sock *tcp = is_tcp_socket(__arg1->sk) ? as_connection(__arg1->sk) : NULL;

	return tcp && segment_flags(sent_header) == TH_ACK && !segment_data_bytes(sent_ip, sent_header) &&
	       segment_sequence(sent_header) == tcp->snd_una - 1;
}

int has_unsent_data(struct tcp_sock *tcp) { return tcp->write_seq != tcp->snd_nxt; }

int tcpout_increment(void)
{
	if (!is_segment_sent())
		return 0;

	int flags = segment_flags(sent_header);
	long bytes = segment_data_bytes(sent_ip, sent_header);

	/* Linux counts a repeated SYN-ACK both as sent and as retransmitted. */
	if (__family_text == "tcpOutSegs")
		return is_resent(__arg1->sk) && !as_request(__arg1->sk) ? 0 : segments_in(__arg1);
	else if (__family_text == "tcpOutDataSegs")
		return bytes && !is_resent(__arg1->sk) ? segments_in(__arg1) : 0;
	else if (__family_text == "tcpOutDataBytes")
		return is_resent(__arg1->sk) ? 0 : bytes;
	else if (__family_text == "tcpRetransSegs")
		return is_resent(__arg1->sk) ? segments_in(__arg1) : 0;
	else if (__family_text == "tcpRetransBytes")
		return is_resent(__arg1->sk) ? bytes : 0;
	else if (__family_text == "tcpOutAck")
		return !bytes && !(flags & (TH_SYN | TH_FIN | TH_RST)) && !is_probe_segment();
	else if (__family_text == "tcpOutControl")
		return (flags & (TH_SYN | TH_FIN | TH_RST)) != 0;
	else if (__family_text == "tcpOutRsts")
		return (flags & TH_RST) != 0;
	else if (__family_text == "tcpOutUrg")
		return flags & TH_URG ? segments_in(__arg1) : 0;
	else
		return is_probe_segment() &&
		       has_unsent_data(as_connection(__arg1->sk)) == (__family_text == "tcpOutWinProbe");
}

int tcpout_fires(void) { return tcpout_increment(); }

/* Data that arrives. __family_number is 1 to count bytes, and 0 to count segments. */

/* `ahead` is how far the data starts after the next byte that is expected. */
int data_increment(struct sk_buff *packet, int ahead, int bytes)
{
	int repeated = ahead >= 0 ? 0 : -ahead < bytes ? -ahead : bytes;
	int counted;

	if (__family_text == "tcpInDataInorderBytes" || __family_text == "tcpInDataInorderSegs")
		counted = ahead > 0 ? 0 : bytes - repeated;
	else if (__family_text == "tcpInDataUnorderBytes" || __family_text == "tcpInDataUnorderSegs")
		counted = ahead > 0 ? bytes : 0;
	else if (__family_text == "tcpInDataDupBytes" || __family_text == "tcpInDataDupSegs")
		counted = repeated == bytes ? bytes : 0;
	else
		counted = repeated < bytes ? repeated : 0;
	return counted <= 0 ? 0 : __family_number ? counted : segments_in(packet);
}

/* The tracepoint's arguments are (socket, packet), and the packet's data starts at the TCP header. */
int tcpdata_increment(void)
{
	unsigned long tcp = (unsigned long)__arg2->data;

	return data_increment((struct sk_buff *)__arg2, segment_sequence(tcp) - ((struct tcp_sock *)__arg1)->rcv_nxt,
			      __arg2->len - segment_header_bytes(tcp));
}

int tcpdata_fires(void) { return tcpdata_increment(); }

int tcplatedata_increment(void)
{
	if (!has_arrived(IPPROTO_TCP, TCP_BYTES) || !is_half_closed(arrived_tcp_socket))
		return 0;
	return data_increment(__arg1, arrived_ahead, segment_data_bytes(arrived_ip, arrived_header));
}

int tcplatedata_fires(void) { return tcplatedata_increment(); }
