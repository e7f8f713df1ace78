/*
 * Finds the headers of the packets that D's ip, tcp, udp and mib probes report. Linux has no tracepoints in
 * those protocols, so a packet is seen as IP queues it on an interface, or as an interface receives it.
 */

enum {
	INTERFACE_LOOPBACK = 8,
	ADDRESSED_TO_HOST = 0, /* the kernel's PACKET_HOST */
	NO_PROTOCOL = -1
};

/* Big-endian fields. */
unsigned char wire_byte(unsigned long header, long offset) { return *(unsigned char *)(header + offset); }

unsigned short wire_short(unsigned long header, long offset)
{
	return swap_16(*(unsigned short *)(header + offset));
}

unsigned wire_long(unsigned long header, long offset) { return swap_32(*(unsigned *)(header + offset)); }

int is_ip4(unsigned long ip) { return wire_byte(ip, 0) >> 4 == 4; }
int ip_header_bytes(unsigned long ip) { return is_ip4(ip) ? 4 * (wire_byte(ip, 0) & 0xf) : IP6_BYTES; }
unsigned long ip_source(unsigned long ip) { return ip + (is_ip4(ip) ? 12 : 8); }
unsigned long ip_destination(unsigned long ip) { return ip + (is_ip4(ip) ? 16 : 24); }

/* The number of bytes in the packet from `address` on, including paged data. */
long bytes_from(unsigned long address) { return (long)__arg1->data + __arg1->len - address; }

/* The length after the IP header. The header's length field is 0 in an offloaded packet of over 64 KB. */
unsigned ip_payload_bytes(unsigned long ip)
{
	long stated = wire_short(ip, is_ip4(ip) ? 2 : 4);

	if (!stated && bytes_from(ip) > 0xffff)
		return bytes_from(ip) - ip_header_bytes(ip);
	if (!is_ip4(ip))
		return stated;
	return stated > ip_header_bytes(ip) ? stated - ip_header_bytes(ip) : 0;
}

/* Whether the packet has `size` bytes at `address`. Faults if they are in paged data. */
int holds_bytes(unsigned long address, long size)
{
	if (bytes_from(address) < size)
		return 0;
	if (address + size > (unsigned long)__arg1->head + __arg1->tail)
		__fault(FAULT_PACKET, address - (unsigned long)__arg1->data);
	return 1;
}

/* Returns `ip` if a whole header of this EtherType is there, or else 0. */
unsigned long checked_ip_header(unsigned long ip, int type)
{
	if (type != ETHERTYPE_IP && type != ETHERTYPE_IPV6 ||
	    !holds_bytes(ip, type == ETHERTYPE_IP ? IP4_BYTES : IP6_BYTES))
		return 0;
	return wire_byte(ip, 0) >> 4 == (type == ETHERTYPE_IP ? 4 : 6) ? ip : 0;
}

/* What follows the IP header and its extensions. A fragment other than the first has NO_PROTOCOL. */
struct transport {
	unsigned long header;
	int protocol;
};

struct transport transport_after(unsigned long ip)
{
	struct transport next;

	next.header = ip + ip_header_bytes(ip);
	if (is_ip4(ip)) {
		next.protocol = wire_short(ip, 6) & IP4_FRAGMENT_MASK ? NO_PROTOCOL : wire_byte(ip, 9);
		return next;
	}
	next.protocol = wire_byte(ip, 6);
	while (is_extension(next.protocol) && holds_bytes(next.header, EXTENSION_BYTES)) {
		int is_fragment = next.protocol == EXTENSION_FRAGMENT;
		int is_later_fragment = is_fragment && wire_short(next.header, 2) >> 3;

		next.protocol = is_later_fragment ? NO_PROTOCOL : wire_byte(next.header, 0);
		next.header += EXTENSION_BYTES * (is_fragment ? 1 : 1 + wire_byte(next.header, 1));
	}
	return next;
}

/* Packets that are sent or forwarded. */

int is_full_socket(struct sock *socket)
{
	int state = socket ? socket->__sk_common.skc_state : STATE_TIME_WAIT;

	return state != STATE_TIME_WAIT && state != STATE_REQUEST;
}

int is_forwarded(void) { return __arg1->skb_iif != 0; }

/* The IP header of a packet being queued, or 0. A VLAN may have put its tag in the frame already. */
unsigned long queued_ip_header(void)
{
	unsigned long ip = (unsigned long)__arg1->head + __arg1->network_header;
	int type = swap_16(__arg1->protocol);

	if (__arg1->sk && __arg1->sk->__sk_common.skc_family == AF_PACKET)
		return 0;
	return checked_ip_header(ip, is_tag_type(type) ? wire_short(ip, -2) : type);
}

/* A VRF passes a packet on to a real interface, which reports it, unless the packet is for this host. */
int is_passed_on_by_vrf(unsigned long ip)
{
	struct net_device *device = __arg1->dev;

	return device->lower_level > 1 && upper_kind(device) == UPPER_VRF &&
	       !is_host_address(device, ip_destination(ip), is_ip4(ip));
}

/* sent_ip is 0 unless IP has just handed the packet down. sent_protocol is 0 if it is only forwarded. */
__firing unsigned long sent_ip, sent_header;
__firing int sent_protocol;

@@tracepoint:*:net_dev_queue
{
	__auto unsigned long ip = queued_ip_header();

	if (!ip || comes_from_above(ip_source(ip), is_ip4(ip)) || is_passed_on_by_vrf(ip))
		return;
	sent_ip = ip;
	if (is_forwarded())
		return;

	__auto struct transport next = transport_after(ip);

	sent_header = next.header;
	sent_protocol = next.protocol;
}

/* Packets that arrive. */

/* The kernel has yet to set network_header, and to remove any VLAN tags in the frame. */
unsigned long arriving_ip_header(void)
{
	int type = swap_16(__arg1->protocol);

	if (!is_tag_type(type) || __arg1->dev->type != LINK_ETHERNET)
		return checked_ip_header((unsigned long)__arg1->data, type);

	long start = link_length();

	return checked_ip_header(packet_bytes(0, 0) + start, type_before(start));
}

/* Whether any interface in the namespace of `device` has the address. It is most often `device` itself. */
int is_host_address(struct net_device *device, unsigned long address, int is_version_4)
{
	struct list_head *own = &device->dev_list;
	struct list_head *head = &device->nd_net.net->dev_base_head;
	struct list_head *link = own;

	/*
	 * An interface that is being removed is no longer on the circular list, so also stop on reaching the
	 * head twice.
	 */
	for (int visits = 0; visits < 2; ) {
		if (link == head)
			visits++;
		else if (has_address((struct net_device *)((long)link - offsetof(struct net_device, dev_list)),
				     address, is_version_4))
			return 1;
		link = link->next;
		if (link == own)
			break;
	}
	return 0;
}

int is_loopback(struct net_device *device) { return (device->flags & INTERFACE_LOOPBACK) != 0; }

int is_for_host(struct net_device *device, unsigned long ip)
{
	int first = wire_byte(ip_destination(ip), 0);

	if (is_loopback(device) || (is_ip4(ip) ? first >= 224 : first == 0xff))
		return 1;
	if (__arg1->pkt_type != ADDRESSED_TO_HOST && __arg1->pkt_type != ADDRESSED_TO_OTHER)
		return 1;
	return is_host_address(device, ip_destination(ip), is_ip4(ip));
}

/* arrived_ip is 0 unless the packet goes to IP next, from arrived_device. */
__firing unsigned long arrived_ip;
__firing struct net_device *arrived_device;

@@tracepoint:*:netif_receive_skb
{
	__auto unsigned long ip = arriving_ip_header();

	arrived_device = ip ? receiving_interface() : NULL;
	arrived_ip = arrived_device ? ip : 0;
}

/* arrived_protocol is 0 unless the packet is addressed to this host. */
__firing unsigned long arrived_header;
__firing int arrived_protocol;

@@tracepoint:*:netif_receive_skb
when (arrived_ip && is_for_host(arrived_device, arrived_ip))
{
	__auto struct transport next = transport_after(arrived_ip);

	arrived_header = next.header;
	arrived_protocol = next.protocol;
}

/* Whether a packet for this host has arrived, with a header of this protocol and at least this size. */
int has_arrived(int protocol, long size)
{
	return arrived_ip && arrived_protocol == protocol && holds_bytes(arrived_header, size);
}

int is_sent(int protocol, long size) { return sent_protocol == protocol && holds_bytes(sent_header, size); }

/*
 * A sum of 16-bit words, in the processor's byte order. The result is correct only modulo 0xffff.
 */
unsigned long sum_of_words(unsigned long start, long bytes)
{
	unsigned long sum = 0;

	for (long at = 0; at + 4 <= bytes; at += 4)
		sum += *(unsigned *)(start + at);
	if (bytes & 2)
		sum += *(unsigned short *)(start + (bytes & ~3));
	return bytes & 1 ? sum + wire_byte(start, bytes - 1) : sum;
}

enum { CHECKSUM_WAS_VERIFIED = 1, CHECKSUM_IS_UNFINISHED = 3, IP4_MORE_FRAGMENTS = 0x2000 };

/* Only a whole message, in the linear part of its packet, can be checked. */
int can_verify_checksum(unsigned long ip)
{
	return __arg1->ip_summed != CHECKSUM_WAS_VERIFIED && __arg1->ip_summed != CHECKSUM_IS_UNFINISHED &&
	       (is_ip4(ip) ? !(wire_short(ip, 6) & IP4_MORE_FRAGMENTS) : arrived_header == ip + IP6_BYTES) &&
	       ip + ip_packet_bytes(ip) <= (unsigned long)__arg1->head + __arg1->tail;
}

/* Whether the packet is an ICMP message with a wrong checksum. */
__firing int is_damaged_message;

@@tracepoint:*:netif_receive_skb
when (arrived_ip && (arrived_protocol == IPPROTO_ICMP || arrived_protocol == IPPROTO_ICMPV6) &&
      can_verify_checksum(arrived_ip))
{
	__auto long bytes = ip_payload_bytes(arrived_ip);
	/* ICMPv6 also sums the two addresses, which come just before it, its length and its protocol. */
	__auto long before = is_ip4(arrived_ip) ? 0 : arrived_header - ip_source(arrived_ip);
	__auto unsigned long sum = sum_of_words(arrived_header - before, before + bytes);

	if (before)
		sum += swap_16(bytes) + swap_16(IPPROTO_ICMPV6);
	is_damaged_message = sum % 0xffff != 0;
}

/* The sockets that arriving packets are for, or NULL. */
__firing struct sock *arrived_tcp_socket, *arrived_udp_socket;

@@tracepoint:*:netif_receive_skb
when (has_arrived(IPPROTO_TCP, TCP_BYTES))
{
	arrived_tcp_socket = find_tcp_socket(arriving_flow(), segment_flags(arrived_header));
}

@@tracepoint:*:netif_receive_skb
when (has_arrived(IPPROTO_UDP, UDP_BYTES))
{
	arrived_udp_socket = find_udp_socket(arriving_flow());
}

int is_half_closed(struct sock *socket)
{
	int state = socket ? socket->__sk_common.skc_state : TCPS_CLOSED;

	return state == TCPS_FIN_WAIT_1 || state == TCPS_FIN_WAIT_2;
}

/*
 * For a half-closed socket, how far the segment starts after the next byte that is expected. Earlier segments
 * may still be on their way to the socket, so its rcv_nxt can lag behind.
 */
__firing int arrived_ahead;

@@tracepoint:*:netif_receive_skb
when (is_half_closed(arrived_tcp_socket))
{
	__auto long id = (long)arrived_tcp_socket;
	__auto unsigned expected = expected_sequence(arrived_tcp_socket);
	__auto long bytes = segment_data_bytes(arrived_ip, arrived_header);

	if (!id)
		ends_in_order[0] = 0; /* never happens, but declares the array */
	if (exists(ends_in_order, id) && (int)(ends_in_order[id] - expected) > 0)
		expected = ends_in_order[id];
	arrived_ahead = segment_sequence(arrived_header) - expected;
	if (arrived_ahead <= 0 && arrived_ahead + bytes > 0)
		ends_in_order[id] = segment_sequence(arrived_header) + bytes;
}

@@tracepoint:*:tcp_destroy_sock
{
	delete(ends_in_order, (long)__arg1);
	/*
	 * This assignment exists only so that the clause is compiled whenever a script reads arrived_ahead.
	 */
	if (0)
		arrived_ahead = 0;
}

struct flow arriving_flow(void)
{
	struct flow flow = flow_of_packet(arrived_device->nd_net.net, arrived_ip, arrived_header, 0);

	flow.interface = arrived_device->ifindex;
	flow.lowest_interface = __arg1->dev->ifindex;
	return flow;
}

/* TCP's header. */

int segment_flags(unsigned long tcp) { return wire_byte(tcp, 13); }
int segment_header_bytes(unsigned long tcp) { return 4 * (wire_byte(tcp, 12) >> 4); }
unsigned segment_sequence(unsigned long tcp) { return wire_long(tcp, 4); }

long segment_data_bytes(unsigned long ip, unsigned long tcp)
{
	return (long)(ip + ip_header_bytes(ip) + ip_payload_bytes(ip) - tcp) - segment_header_bytes(tcp);
}

/*
 * The IP headers of recent segments, by their flow and by whether they hold data. The tracepoint for a change
 * of state has no packet, but the segment that causes the change has only just arrived.
 */
enum { RECENT_SEGMENTS = 16384 };

unsigned long recent_segments[RECENT_SEGMENTS];

long segment_slot(unsigned long key, int has_data) { return (2 * key + has_data) % RECENT_SEGMENTS; }

@@tracepoint:*:netif_receive_skb
{
	__auto unsigned long ip = arriving_ip_header();

	if (!ip)
		return;

	__auto struct transport next = transport_after(ip);

	if (next.protocol == IPPROTO_TCP && holds_bytes(next.header, TCP_BYTES) &&
	    segment_flags(next.header) & TH_ACK)
		recent_segments[segment_slot(flow_key(flow_of_packet(NULL, ip, next.header, 0)),
					     segment_data_bytes(ip, next.header) > 0)] = ip;
}
