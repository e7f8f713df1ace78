/*
 * Stacked network interfaces. The kernel reports a received packet only at the lowest interface, and then
 * passes it up to a VLAN, bond or macvlan with no further event. This file predicts where it will go.
 */

enum {
	ROUTE_OUT = -1,
	ROUTE_TO_TOP = -3,
	ROUTE_MISSED = -1,
	ADDRESSED_TO_OTHER = 3, /* the kernel's PACKET_OTHERHOST */
	INTERFACE_UP = 1,
	BOND_MODE_ADAPTIVE = 6,
	VLAN_ID_MASK = 0xfff,
	VLAN_IDS_IN_PART = 512
};

/* The kinds of interface that can be stacked on another. */
enum { UPPER_OTHER, UPPER_VLAN, UPPER_BOND, UPPER_MASTER, UPPER_VRF, UPPER_MACVLAN, UPPER_IPVLAN };

/* UPPER_OTHER is for kinds, such as bridges and tunnels, that report their own received packets. */
int upper_kind(struct net_device *device)
{
	String kind[16];

	/*
	 * An upper device without rtnl_link_ops is a virtual network card that is the master of a
	 * physical one.
	 */
	if (!device->rtnl_link_ops)
		return UPPER_MASTER;
	kind = get_kstring(device->rtnl_link_ops->kind, 15);
	return kind == "vlan" ? UPPER_VLAN :
	       kind == "bond" ? UPPER_BOND :
	       kind == "team" ? UPPER_MASTER :
	       kind == "vrf" ? UPPER_VRF :
	       kind == "macvlan" || kind == "macvtap" ? UPPER_MACVLAN :
	       kind == "ipvlan" || kind == "ipvtap" ? UPPER_IPVLAN : UPPER_OTHER;
}

int is_own_interface(struct net_device *device)
{
	return device->nd_net.net->ns.inum == __family_number;
}

struct netdev_adjacent *neighbour_at(struct list_head *link)
{
	return (struct netdev_adjacent *)((long)link - offsetof(struct netdev_adjacent, list));
}

int has_tag_beside(struct sk_buff *packet)
{
	if (__has_member(packet, "vlan_present"))
		return packet->vlan_present;
	else
		return packet->vlan_proto != 0;
}

/* Returns the outermost VLAN tag once `stripped` are removed, as type << 16 | control word; or 0. */
unsigned next_tag(long stripped)
{
	long in_frame = stripped - has_tag_beside(__arg1);

	if (in_frame < 0)
		return __swap_bytes(__arg1->vlan_proto) >> 32 | __arg1->vlan_tci;

	unsigned long place = packet_bytes(ETHER_BYTES - 2 + in_frame * TAG_BYTES, TAG_BYTES);
	unsigned tag = place ? wire_bits(wire_word(place), 0, 32) : 0;

	return is_tag_type(tag >> 16) ? tag : 0;
}

struct net_device *vlan_above(struct net_device *device, unsigned tag)
{
	if (__has_member(device, "vlan_info")) {
		if (!device->vlan_info)
			return NULL;

		/* The VLAN devices are indexed by the tag's protocol, and then in two levels by its id. */
		struct net_device ***parts =
			(struct net_device ***)&device->vlan_info->grp.vlan_devices_arrays;
		long id = (tag & VLAN_ID_MASK) + (tag >> 16 == TAG_SERVICE ? VLAN_ID_MASK + 1 : 0);
		struct net_device **part = parts[id / VLAN_IDS_IN_PART];

		return part ? part[id % VLAN_IDS_IN_PART] : NULL;
	}
	return NULL;
}

unsigned long destination_mac(void) { return wire_word(packet_bytes(0, ETHER_BYTES)) >> 16; }
int is_for_group(void) { return destination_mac() >> 40 & 1; }

/* A bond ignores its standby interfaces, except for unicast in one mode. */
int bond_listens(struct slave *port)
{
	if (__has_member(port, "inactive"))
		return !port->inactive ||
		       port->bond->params.mode == BOND_MODE_ADAPTIVE && !is_for_group();
	return 1;
}

int has_ip4_address(struct net_device *device, unsigned address)
{
	struct in_ifaddr *own = device->ip_ptr ? device->ip_ptr->ifa_list : NULL;

	while (own && own->ifa_local != address)
		own = own->ifa_next;
	return own != NULL;
}

int has_ip6_address(struct net_device *device, unsigned long *address)
{
	if (__has_member(device, "ip6_ptr")) {
		struct list_head *head = device->ip6_ptr ? &device->ip6_ptr->addr_list : NULL;

		for (struct list_head *link = head ? head->next : NULL; link != head; link = link->next) {
			struct inet6_ifaddr *entry = (struct inet6_ifaddr *)
				((long)link - offsetof(struct inet6_ifaddr, if_list));
			unsigned long *own = (unsigned long *)&entry->addr;

			if (own[0] == address[0] && own[1] == address[1])
				return 1;
		}
	}
	return 0;
}

int has_address(struct net_device *device, unsigned long address, int is_ip4)
{
	return is_ip4 ? has_ip4_address(device, *(unsigned *)address) :
			has_ip6_address(device, (unsigned long *)address);
}

/*
 * Whether the packet's destination is one of the device's IP addresses. `start` is the network header's
 * offset.
 */
int has_destination(struct net_device *device, long start)
{
	int type = type_before(start);
	unsigned long address = type == ETHERTYPE_IP ? packet_bytes(start + 16, 4) :
				type == ETHERTYPE_ARP ? packet_bytes(start + 24, 4) :
				type == ETHERTYPE_IPV6 ? packet_bytes(start + 24, 16) : 0;

	return address && has_address(device, address, type != ETHERTYPE_IPV6);
}

/*
 * Whether `upper` receives the packet. Macvlans and ipvlans get copies of multicasts, which are reported
 * separately.
 */
int takes_packet(struct net_device *device, struct netdev_adjacent *upper, int is_tagged)
{
	int kind = upper_kind(upper->dev);

	if (kind == UPPER_BOND)
		return bond_listens(device->rx_handler_data);
	if (kind == UPPER_MASTER)
		return upper->master;
	if (kind == UPPER_MACVLAN)
		return mac_of(upper->dev) == destination_mac();
	if (is_tagged || kind != UPPER_IPVLAN && kind != UPPER_VRF)
		return 0;

	long start = link_length();

	if (kind == UPPER_VRF)
		return type_before(start) == ETHERTYPE_IP || type_before(start) == ETHERTYPE_IPV6;
	return !is_for_group() && has_destination(upper->dev, start);
}

/*
 * Returns the upper interface that receives the packet, or NULL. If the device has a master, that
 * comes first in the list and is the only candidate. A macvlan or ipvlan can be above the device
 * only if it has an rx_handler.
 */
struct net_device *taker_above(struct net_device *device, int is_tagged)
{
	struct list_head *head = &device->adj_list.upper;

	for (struct list_head *link = head->next; link != head; link = link->next) {
		struct netdev_adjacent *upper = neighbour_at(link);

		if (takes_packet(device, upper, is_tagged))
			return upper->dev;
		if (upper->master || !device->rx_handler)
			break;
	}
	return NULL;
}

/*
 * Where a received packet ends up: the interface, and how many VLAN tags have been stripped on the
 * way.
 */
struct route {
	struct net_device *device;
	long stripped;
	int is_at_goal;
};

/*
 * Follows a packet up through the stacked interfaces to the one numbered `index`, or else as far as it goes.
 * A VLAN is tried before other kinds. A tag with id 0 names no VLAN, only a priority.
 */
struct route route_up(long index)
{
	struct route route;

	route.device = __arg1->dev;
	while (!route.is_at_goal && route.device->upper_level > 1) {
		unsigned tag = next_tag(route.stripped);
		struct net_device *next = tag ? vlan_above(route.device, tag) : NULL;
		int loses_tag = next != NULL;

		if (!next)
			next = taker_above(route.device, (tag & VLAN_ID_MASK) != 0);
		if (!next && tag && !(tag & VLAN_ID_MASK)) {
			route.stripped++;
			continue;
		}
		if (!next || !(next->flags & INTERFACE_UP))
			break;
		route.device = next;
		route.stripped += loses_tag;
		if (index != ROUTE_TO_TOP)
			route.is_at_goal = (!index || next->ifindex == index) && is_own_interface(next);
	}
	return route;
}

/* The bridge, bond or similar interface that `device` belongs to, or NULL. */
struct net_device *master_of(struct net_device *device)
{
	struct list_head *head = &device->adj_list.upper;

	return head->next != head && neighbour_at(head->next)->master ? neighbour_at(head->next)->dev : NULL;
}

unsigned long mac_of(struct net_device *device) { return wire_word((unsigned long)device->dev_addr) >> 16; }

/*
 * The interface that hands a received packet to IP. NULL if none does, or if the packet goes to a
 * bridge, which reports it again.
 */
struct net_device *receiving_interface(void)
{
	struct net_device *lowest = __arg1->dev;

	if (lowest->type != LINK_ETHERNET)
		return lowest;

	struct route route = route_up(ROUTE_TO_TOP);
	struct net_device *master = master_of(route.device);

	if (next_tag(route.stripped) & VLAN_ID_MASK || master && upper_kind(master) != UPPER_VRF)
		return NULL;
	if (__arg1->pkt_type != ADDRESSED_TO_OTHER)
		return route.device;
	return destination_mac() == mac_of(route.device) ? route.device : NULL;
}

/* Whether an interface above `device` has this IPv4 or IPv6 address. */
int has_address_above(struct net_device *device, unsigned long address, int is_ip4)
{
	struct list_head *head = &device->adj_list.upper;

	for (struct list_head *link = head->next; link != head; link = link->next)
		if (has_address(neighbour_at(link)->dev, address, is_ip4))
			return 1;
	return 0;
}

/* Whether a packet being sent came from an upper interface, and not straight from IP. */
int comes_from_above(unsigned long source_address, int is_ip4)
{
	struct net_device *device = __arg1->dev;

	if (device->upper_level == 1)
		return 0;

	struct net_device *master = master_of(device);

	if (master && upper_kind(master) != UPPER_VRF || has_tag_beside(__arg1) ||
	    is_tag_type(swap_16(__arg1->protocol)))
		return 1;
	/* A macvlan has a MAC address of its own, and an ipvlan an IP address. */
	return device->rx_handler && (wire_word(packet_bytes(6, 6)) >> 16 != mac_of(device) ||
				      has_address_above(device, source_address, is_ip4));
}

/* Whether a packet sent through this interface is sure to be reported again by one below it. */
int is_handed_down(struct net_device *device)
{
	struct list_head *head = &device->adj_list.lower;
	int kind = device->rtnl_link_ops ? upper_kind(device) : UPPER_OTHER;

	return kind != UPPER_OTHER && kind != UPPER_IPVLAN && head->next != head &&
	       is_own_interface(neighbour_at(head->next)->dev);
}

/*
 * Returns how many VLAN tags the packet loses on its way to the probed interface, or ROUTE_MISSED. __arg2 is
 * that interface's index; or 0 for any in vtrace's namespace; or ROUTE_OUT for a packet sent by any.
 */
long packet_route(void)
{
	if (__arg2 == ROUTE_OUT)
		return is_handed_down(__arg1->dev) ? ROUTE_MISSED : 0;

	struct route route = route_up(__arg2);

	return route.is_at_goal ? route.stripped : ROUTE_MISSED;
}
