/*
 * Finds the socket that an arriving packet is for, in the kernel's own hash tables. The hash of a TCP
 * connection depends on a secret, so it is saved from the socket instead of being computed.
 */

/* The two ends of a packet or socket. An IPv4 address is in the low word, and all zeros means any. */
struct flow {
	struct net *net;
	unsigned long local_high, local_low, remote_high, remote_low;
	int local_port, remote_port, is_ip4;
	int interface, lowest_interface; /* the interfaces' indexes, for an arriving packet */
};

unsigned long address_high(unsigned long address, int is_version_4)
{
	return is_version_4 ? 0 : *(unsigned long *)address;
}

unsigned long address_low(unsigned long address, int is_version_4)
{
	return is_version_4 ? *(unsigned *)address : *(unsigned long *)(address + 8);
}

struct flow flow_between(struct net *net, unsigned long local, unsigned long remote, int is_version_4)
{
	struct flow flow;

	flow.net = net;
	flow.is_ip4 = is_version_4;
	flow.local_high = address_high(local, is_version_4);
	flow.local_low = address_low(local, is_version_4);
	flow.remote_high = address_high(remote, is_version_4);
	flow.remote_low = address_low(remote, is_version_4);
	return flow;
}

struct flow flow_of_packet(struct net *net, unsigned long ip, unsigned long ports, int is_outgoing)
{
	struct flow flow = flow_between(net, is_outgoing ? ip_source(ip) : ip_destination(ip),
					is_outgoing ? ip_destination(ip) : ip_source(ip), is_ip4(ip));

	flow.local_port = wire_short(ports, is_outgoing ? 0 : 2);
	flow.remote_port = wire_short(ports, is_outgoing ? 2 : 0);
	return flow;
}

/* Where a socket keeps its address for this version of IP. An IPv6 socket has both. */
unsigned long socket_address(struct sock_common *socket, int is_local, int is_version_4)
{
	if (__has_member(socket, "skc_v6_daddr"))
		if (!is_version_4)
			return (long)(is_local ? &socket->skc_v6_rcv_saddr : &socket->skc_v6_daddr);
	return (long)(is_local ? &socket->skc_rcv_saddr : &socket->skc_daddr);
}

/* Whether a socket uses IPv4. An IPv6 socket does if it has a mapped address. */
int uses_ip4(struct sock_common *socket)
{
	return socket->skc_family == AF_INET || holds_ip4_address(socket_address(socket, 0, 0)) ||
	       holds_ip4_address(socket_address(socket, 1, 0));
}

struct flow flow_of_socket(struct sock_common *socket, int is_version_4)
{
	struct flow flow = flow_between(socket->skc_net.net, socket_address(socket, 1, is_version_4),
					socket_address(socket, 0, is_version_4), is_version_4);

	flow.local_port = socket->skc_num;
	flow.remote_port = swap_16(socket->skc_dport);
	return flow;
}

unsigned long mix_into_key(unsigned long hash, unsigned long word)
{
	unsigned long product = (hash ^ word) * 0x9e3779b97f4a7c15;

	return product ^ product >> 32;
}

unsigned long flow_key(struct flow flow)
{
	unsigned long ports = (long)flow.local_port << 16 | flow.remote_port;
	unsigned long hash = mix_into_key(mix_into_key(0, (long)flow.net), ports);

	hash = mix_into_key(mix_into_key(hash, flow.local_high), flow.local_low);
	return mix_into_key(mix_into_key(hash, flow.remote_high), flow.remote_low);
}

/* The socket at a link of a hash chain, or NULL at the chain's end, which is 0 or an odd number. */
struct sock_common *socket_at(unsigned long link)
{
	return link && !(link & 1) ? (struct sock_common *)(link - offsetof(struct sock_common, skc_node)) : NULL;
}

struct sock_common *next_in_chain(struct sock_common *socket) { return socket_at((long)socket->skc_node.next); }

/* Listeners and UDP sockets. */

/* Scores how well a socket matches the packet: 0 for no match, and higher for a more specific one. */
int socket_fit(struct sock_common *socket, struct flow packet)
{
	if (socket->skc_num != packet.local_port || socket->skc_net.net != packet.net ||
	    (packet.is_ip4 ? socket->skc_ipv6only : socket->skc_family != AF_INET6))
		return 0;

	struct flow own = flow_of_socket(socket, packet.is_ip4);
	int is_bound = own.local_high || own.local_low;
	int interface = socket->skc_bound_dev_if;

	if (is_bound && (own.local_high != packet.local_high || own.local_low != packet.local_low) ||
	    own.remote_port && (own.remote_port != packet.remote_port || own.remote_high != packet.remote_high ||
				own.remote_low != packet.remote_low) ||
	    interface && packet.interface && interface != packet.interface && interface != packet.lowest_interface)
		return 0;
	return 1 + 8 * is_bound + 4 * (own.remote_port != 0) + 2 * (interface != 0) + (socket->skc_family == AF_INET);
}

struct sock *best_in_chain(unsigned long first, struct flow packet)
{
	struct sock_common *best = NULL;
	int best_fit = 0;

	for (struct sock_common *socket = socket_at(first); socket; socket = next_in_chain(socket)) {
		int fit = socket_fit(socket, packet);

		if (fit > best_fit) {
			best = socket;
			best_fit = fit;
		}
		/* Nothing fits better than a connected socket. */
		if (fit && socket->skc_dport)
			break;
	}
	return (struct sock *)best;
}

/* Before Linux 6.2, all namespaces share one table. */
__kernel char udp_table;

struct sock *find_udp_socket(struct flow packet)
{
	struct udp_table *table;

	if (__has_member(&packet.net->ipv4, "udp_table"))
		table = packet.net->ipv4.udp_table;
	else
		table = (struct udp_table *)&udp_table;

	unsigned bucket = (packet.local_port + packet.net->hash_mix) & table->mask;

	return best_in_chain((long)table->hash[bucket].head.first, packet);
}

/* Listeners are hashed by their address with Bob Jenkins's lookup3, which has these two steps. */
struct lookup3 { unsigned a, b, c; };

unsigned rotate_32(unsigned word, int bits) { return word << bits | word >> 32 - bits; }

struct lookup3 lookup3_mix(struct lookup3 h)
{
	h.a = h.a - h.c ^ rotate_32(h.c, 4);  h.c += h.b;
	h.b = h.b - h.a ^ rotate_32(h.a, 6);  h.a += h.c;
	h.c = h.c - h.b ^ rotate_32(h.b, 8);  h.b += h.a;
	h.a = h.a - h.c ^ rotate_32(h.c, 16); h.c += h.b;
	h.b = h.b - h.a ^ rotate_32(h.a, 19); h.a += h.c;
	h.c = h.c - h.b ^ rotate_32(h.b, 4);  h.b += h.a;
	return h;
}

unsigned lookup3_final(unsigned a, unsigned b, unsigned c)
{
	c = (c ^ b) - rotate_32(b, 14);
	a = (a ^ c) - rotate_32(c, 11);
	b = (b ^ a) - rotate_32(a, 25);
	c = (c ^ b) - rotate_32(b, 16);
	a = (a ^ c) - rotate_32(c, 4);
	b = (b ^ a) - rotate_32(a, 14);
	return (c ^ b) - rotate_32(b, 24);
}

/* The hash of the packet's local address, or of the wildcard address. */
unsigned address_hash(struct flow packet, int is_wildcard)
{
	int is_one_word = is_wildcard || packet.is_ip4;
	unsigned seed = 0xdeadbeef + packet.net->hash_mix + (is_one_word ? 4 : 16);
	struct lookup3 h;

	h.a = h.b = h.c = seed;
	if (!is_one_word) {
		h.a += packet.local_high;
		h.b += packet.local_high >> 32;
		h.c += packet.local_low;
		h = lookup3_mix(h);
	}
	if (!is_wildcard)
		h.a += is_one_word ? packet.local_low : packet.local_low >> 32;
	return lookup3_final(h.a, h.b, h.c);
}

struct inet_hashinfo *tcp_tables(struct net *net) { return net->ipv4.tcp_death_row.hashinfo; }

struct sock *find_listener(struct flow packet)
{
	struct inet_hashinfo *tables = tcp_tables(packet.net);
	struct sock *listener = NULL;

	for (int is_wildcard = 0; is_wildcard < 2 && !listener; is_wildcard++) {
		unsigned bucket = (address_hash(packet, is_wildcard) ^ packet.local_port) & tables->lhash2_mask;

		listener = best_in_chain((long)tables->lhash2[bucket].nulls_head.first, packet);
	}
	return listener;
}

/*
 * TCP connections. A flow has the addresses seen at the interface, which differ from the socket's under NAT.
 * No tracepoint tells when a handshake is abandoned or TIME_WAIT ends, so hashes for those states go in a
 * cache instead of an array. Each is stored with the high half of its flow's key.
 */
enum { CACHED_HASHES = 65536 };

unsigned long cached_hashes[CACHED_HASHES];

/* connection_hashes maps a flow's key to its hash, and connection_keys a socket to its flow's key. */
void declare_connections(void)
{
	int never = 0;

	if (never)
		connection_keys[0] = connection_hashes[0UL] = 0UL;
}

void cache_hash(struct sock_common *socket, unsigned long key)
{
	cached_hashes[key % CACHED_HASHES] = key >> 32 << 32 | socket->skc_hash;
}

void remember_connection(struct sock_common *socket, unsigned long key)
{
	if (!is_full_socket((struct sock *)socket)) {
		cache_hash(socket, key);
		return;
	}

	unsigned long old_key = connection_keys[(long)socket];

	if (old_key == key)
		return;
	if (old_key)
		delete(connection_hashes, old_key);
	connection_keys[(long)socket] = key;
	connection_hashes[key] = socket->skc_hash;
}

void forget_connection(struct sock_common *socket)
{
	unsigned long key = connection_keys[(long)socket];

	if (!key)
		return;
	cache_hash(socket, key);
	delete(connection_hashes, key);
	delete(connection_keys, (long)socket);
}

unsigned long socket_key(struct sock_common *socket) { return flow_key(flow_of_socket(socket, uses_ip4(socket))); }

struct sock *find_connection(struct flow packet)
{
	declare_connections();

	struct inet_hashinfo *tables = tcp_tables(packet.net);
	unsigned long key = flow_key(packet);
	unsigned hash = connection_hashes[key];
	unsigned long cached = cached_hashes[key % CACHED_HASHES];

	if (!hash && cached >> 32 != key >> 32)
		return NULL;
	if (!hash)
		hash = cached;

	struct sock_common *socket = socket_at((long)tables->ehash[hash & tables->ehash_mask].chain.first);

	while (socket && (socket->skc_hash != hash || socket->skc_net.net != packet.net))
		socket = next_in_chain(socket);
	return (struct sock *)socket;
}

struct sock *find_tcp_socket(struct flow packet, int flags)
{
	struct sock *socket = find_connection(packet);
	int opens = (flags & (TH_SYN | TH_ACK)) == TH_SYN;

	/* A new connection may replace one in TIME_WAIT. */
	if (opens && (!socket || socket->__sk_common.skc_state == STATE_TIME_WAIT))
		return find_listener(packet);
	return socket;
}

/* The next three clauses assign arrived_tcp_socket only so that they are included whenever a script reads it. */
@@BEGIN
{
	__auto struct inet_hashinfo *tables = tcp_tables(__task->nsproxy->net_ns);
	__auto struct inet_ehash_bucket *buckets = tables->ehash;

	for (long i = tables->ehash_mask; i >= 0; i--)
		for (struct sock_common *socket = socket_at((long)buckets[i].chain.first); socket;
		     socket = next_in_chain(socket))
			remember_connection(socket, socket_key(socket));
	if (0)
		arrived_tcp_socket = 0;
}

@@tracepoint:*:inet_sock_set_state
when (__arg1->sk_protocol == IPPROTO_TCP)
{
	__auto struct sock_common *socket = &__arg1->__sk_common;

	if (__arg3 == TCPS_CLOSED)
		forget_connection(socket);
	else if (__arg2 == TCPS_SYN_RECEIVED && !connection_keys[(long)socket])
		remember_connection(socket, socket_key(socket));
	if (0)
		arrived_tcp_socket = 0;
}

@@tracepoint:*:net_dev_queue
when (!is_forwarded() && is_connection(__arg1->sk) && __arg1->sk->__sk_common.skc_net.net == __arg1->dev->nd_net.net)
{
	__auto unsigned long ip = queued_ip_header();

	if (!ip)
		return;

	__auto struct transport next = transport_after(ip);

	if (next.protocol == IPPROTO_TCP)
		remember_connection(&__arg1->sk->__sk_common,
				    flow_key(flow_of_packet(__arg1->dev->nd_net.net, ip, next.header, 1)));
	if (0)
		arrived_tcp_socket = 0;
}

/*
 * Whether this is a TCP socket: full, request or TIME_WAIT. The kernel sends some resets from a raw socket.
 */
int is_tcp_socket(struct sock *socket)
{
	return socket &&
	       (!is_full_socket(socket) || socket->sk_type == SOCK_STREAM && socket->sk_protocol == IPPROTO_TCP);
}

int is_connection(struct sock *socket)
{
	return is_tcp_socket(socket) && socket->__sk_common.skc_state != TCPS_CLOSED &&
	       socket->__sk_common.skc_state != TCPS_LISTEN;
}
