/* The events of @@net. */

/* Sockets. __family_number is the inode number of vtrace's network namespace. */

int is_own_socket(struct sock *socket)
{
	return socket->__sk_common.skc_net.net->ns.inum == __family_number;
}

net_info_t connection_of(struct sock *socket)
{
	struct inet_sock *inet = (struct inet_sock *)socket;
	struct sock_common *common = &socket->__sk_common;
	net_info_t info;

	/* Unlike skc_num, inet_sport is still set when the connection closes. */
	info.local_port = swap_16(inet->inet_sport);
	info.remote_port = swap_16(common->skc_dport);
	if (common->skc_family == AF_INET) {
		info.local_addr = ip4_address(inet->inet_saddr);
		info.remote_addr = ip4_address(common->skc_daddr);
	} else if (__has_member(common, "skc_v6_daddr")) {
		info.local_addr = ip6_address(place_of_local_ip6(inet));
		info.remote_addr = ip6_address((long)&common->skc_v6_daddr);
	}
	return info;
}

int tcpstate_fires(void)
{
	return __arg1->sk_protocol == IPPROTO_TCP && __arg2 != __arg3 && is_own_socket(__arg1);
}

net_info_t tcpstate__proto_info(void) { return connection_of(__arg1); }
int tcpstate__prev_state(void) { return __arg2; }
int tcpstate__cur_state(void) { return __arg3; }

/* Newer kernels also report retransmits that fail, with the error in a third argument. */
int tcpretry_fires(void) { return !__arg3 && is_own_socket(__arg1); }
int tcpresent_fires(void) { return is_own_socket(__arg1); }
net_info_t tcpretry__proto_info(void) { return connection_of(__arg1); }
net_info_t tcpresent__proto_info(void) { return connection_of(__arg1); }

/* ENOMEM means that this socket's buffer is full; ENOBUFS would be the limit on all sockets. */
int udpfull_fires(void) { return __arg1 == -ENOMEM && is_own_socket(__arg2); }
net_info_t udpfull__proto_info(void) { return connection_of(__arg2); }

/* On older kernels that tracepoint is only for IPv4. */
int udprefused_fires(void) { return __rv == -ENOMEM && is_own_socket(__arg1); }
net_info_t udprefused__proto_info(void) { return connection_of(__arg1); }

/*
 * Packets. Offsets count from the link header. An offset of 0 means that the packet lacks that header, whose
 * fields then read as zeros.
 */

struct ether_fields { mac_addr_t src_addr, dst_addr; int ether_type; };

struct ip4_fields {
	ip_addr_t src_addr, dst_addr;
	int hdr_len, tos, total_len, id, frag_offset, ttl, protocol, cksum;
};

struct ip6_fields {
	ip_addr_t src_addr, dst_addr;
	int traffic_class, flow_label, total_len, next_hdr, hop_limit;
};

struct tcp_fields {
	unsigned seq_num, ack_num;
	int src_port, dst_port, hdr_len, flags, window, cksum, urg_ptr;
};

struct udp_fields { int src_port, dst_port, length, cksum; };
struct icmp_fields { int type, code, cksum; };

enum {
	ETHER_BYTES = 14,
	TAG_BYTES = 4,
	TAG_CUSTOMER = 0x8100,
	TAG_SERVICE = 0x88a8,
	IP4_BYTES = 20,
	IP6_BYTES = 40,
	TCP_BYTES = 20,
	UDP_BYTES = 8,
	ICMP_BYTES = 4,
	EXTENSION_BYTES = 8, /* the minimum size of an IPv6 extension, and its unit */
	EXTENSION_HOPS = 0,
	EXTENSION_ROUTING = 43,
	EXTENSION_FRAGMENT = 44,
	EXTENSION_DESTINATION = 60,
	IP4_FRAGMENT_MASK = 0x1fff
};

/* Returns the address of `size` bytes at `offset` in the packet, or 0 if the packet is too short. */
unsigned long packet_bytes(long offset, long size)
{
	long start = __arg1->mac_header + offset;
	long missing = start + size - __arg1->tail;

	if (missing <= 0)
		return (unsigned long)__arg1->head + start;
	if (missing <= __arg1->data_len)
		__fault(FAULT_PACKET, offset);
	return 0;
}

/*
 * Reads eight big-endian bytes. Reading past the packet's end is safe, since its buffer goes on
 * beyond that.
 */
unsigned long wire_word(unsigned long address) { return __swap_bytes(*(unsigned long *)address); }

/* Extracts `count` bits from bit `first` on, numbered from the most significant as in the RFCs. */
unsigned wire_bits(unsigned long word, int first, int count) { return word << first >> 64 - count; }

/* The EtherType at the end of a link header of this length. */
int type_before(long length) { return wire_bits(wire_word(packet_bytes(length - 2, 2)), 0, 16); }

int is_tag_type(int type) { return type == TAG_CUSTOMER || type == TAG_SERVICE; }

/* Returns the link header's length with one more VLAN tag, if a whole one follows. */
long past_tag(long length)
{
	return is_tag_type(type_before(length)) && packet_bytes(length, TAG_BYTES) ?
		       length + TAG_BYTES : length;
}

/* The length of the link header, including up to three VLAN tags. */
long link_length(void)
{
	long length = past_tag(ETHER_BYTES);

	return length == ETHER_BYTES ? length : past_tag(past_tag(length));
}

unsigned long network_header(int protocol, long size)
{
	long start = link_length();

	return type_before(start) == protocol ? packet_bytes(start, size) : 0;
}

/* The offset of the transport header, or 0. Only the first fragment of a datagram has one. */
long offset_after_ip4(unsigned long header, long start, int protocol)
{
	unsigned long word = wire_word(header);

	if (wire_bits(word, 48, 16) & IP4_FRAGMENT_MASK ||
	    wire_bits(wire_word(header + 8), 8, 8) != protocol)
		return 0;
	return start + 4 * wire_bits(word, 4, 4);
}

int is_extension(int next)
{
	return next == EXTENSION_HOPS || next == EXTENSION_ROUTING || next == EXTENSION_FRAGMENT ||
	       next == EXTENSION_DESTINATION;
}

long offset_after_ip6(unsigned long header, long start, int protocol)
{
	int next = wire_bits(wire_word(header), 48, 8);
	long offset = start + IP6_BYTES;

	while (is_extension(next)) {
		unsigned long extension = packet_bytes(offset, EXTENSION_BYTES);

		if (!extension)
			return 0;

		unsigned long word = wire_word(extension);

		if (next == EXTENSION_FRAGMENT && wire_bits(word, 16, 13))
			return 0;
		offset += EXTENSION_BYTES * (next == EXTENSION_FRAGMENT ? 1 : 1 + wire_bits(word, 8, 8));
		next = wire_bits(word, 0, 8);
	}
	return next == protocol ? offset : 0;
}

unsigned long transport_header(int protocol, long size)
{
	long start = link_length();
	int type = type_before(start);
	unsigned long ip4 = type == ETHERTYPE_IP ? packet_bytes(start, IP4_BYTES) : 0;
	unsigned long ip6 = type == ETHERTYPE_IPV6 ? packet_bytes(start, IP6_BYTES) : 0;
	long offset = ip4 ? offset_after_ip4(ip4, start, protocol) :
		      ip6 ? offset_after_ip6(ip6, start, protocol) : 0;

	return offset ? packet_bytes(offset, size) : 0;
}

unsigned long packet__mdata(void) { return packet_bytes(0, ETHER_BYTES); }

struct ether_fields packet__etherhdr(void)
{
	struct ether_fields fields;
	unsigned long header = packet_bytes(0, ETHER_BYTES);

	fields.dst_addr = *(mac_addr_t *)header;
	fields.src_addr = *(mac_addr_t *)(header + 6);
	fields.ether_type = type_before(link_length());
	return fields;
}

struct ip4_fields packet__ip4hdr(void)
{
	struct ip4_fields fields;
	unsigned long header = network_header(ETHERTYPE_IP, IP4_BYTES);

	if (!header)
		return fields;

	unsigned long first = wire_word(header);
	unsigned long second = wire_word(header + 8);

	fields.hdr_len = 4 * wire_bits(first, 4, 4);
	fields.tos = wire_bits(first, 8, 8);
	fields.total_len = wire_bits(first, 16, 16);
	fields.id = wire_bits(first, 32, 16);
	fields.frag_offset = wire_bits(first, 48, 16);
	fields.ttl = wire_bits(second, 0, 8);
	fields.protocol = wire_bits(second, 8, 8);
	fields.cksum = wire_bits(second, 16, 16);
	fields.src_addr = ip4_address(*(unsigned *)(header + 12));
	fields.dst_addr = ip4_address(*(unsigned *)(header + 16));
	return fields;
}

struct ip6_fields packet__ip6hdr(void)
{
	struct ip6_fields fields;
	unsigned long header = network_header(ETHERTYPE_IPV6, IP6_BYTES);

	if (!header)
		return fields;

	unsigned long first = wire_word(header);

	fields.traffic_class = wire_bits(first, 4, 8);
	fields.flow_label = wire_bits(first, 12, 20);
	fields.total_len = IP6_BYTES + wire_bits(first, 32, 16);
	fields.next_hdr = wire_bits(first, 48, 8);
	fields.hop_limit = wire_bits(first, 56, 8);
	fields.src_addr = ip6_address(header + 8);
	fields.dst_addr = ip6_address(header + 24);
	return fields;
}

struct tcp_fields packet__tcphdr(void)
{
	struct tcp_fields fields;
	unsigned long header = transport_header(IPPROTO_TCP, TCP_BYTES);

	if (!header)
		return fields;

	unsigned long first = wire_word(header);
	unsigned long second = wire_word(header + 8);
	unsigned long third = wire_word(header + 16);

	fields.src_port = wire_bits(first, 0, 16);
	fields.dst_port = wire_bits(first, 16, 16);
	fields.seq_num = wire_bits(first, 32, 32);
	fields.ack_num = wire_bits(second, 0, 32);
	fields.hdr_len = 4 * wire_bits(second, 32, 4);
	fields.flags = wire_bits(second, 40, 8);
	fields.window = wire_bits(second, 48, 16);
	fields.cksum = wire_bits(third, 0, 16);
	fields.urg_ptr = wire_bits(third, 16, 16);
	return fields;
}

struct udp_fields packet__udphdr(void)
{
	struct udp_fields fields;
	unsigned long header = transport_header(IPPROTO_UDP, UDP_BYTES);
	unsigned long word = header ? wire_word(header) : 0;

	fields.src_port = wire_bits(word, 0, 16);
	fields.dst_port = wire_bits(word, 16, 16);
	fields.length = wire_bits(word, 32, 16);
	fields.cksum = wire_bits(word, 48, 16);
	return fields;
}

struct icmp_fields control_message(int protocol)
{
	struct icmp_fields fields;
	unsigned long header = transport_header(protocol, ICMP_BYTES);
	unsigned long word = header ? wire_word(header) : 0;

	fields.type = wire_bits(word, 0, 8);
	fields.code = wire_bits(word, 8, 8);
	fields.cksum = wire_bits(word, 16, 16);
	return fields;
}

struct icmp_fields packet__icmp(void) { return control_message(IPPROTO_ICMP); }
struct icmp_fields packet__icmp6(void) { return control_message(IPPROTO_ICMPV6); }
