/*
 * own_network delay|datagrams|troubles|refusal: known traffic on the loopback of a network
 * namespace that it makes for itself, so that nothing else can hear or disturb it.
 */
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <time.h>

#include "tests/workloads/hold.h"
#include "tests/workloads/network.h"

enum { SERVER_PORT = 7001, CLIENT_PORT = 7002, OTHER_PORT = 7003 };

/* The server is at 127.0.0.1 and the client at 127.0.0.2, or both are at ::1. */
static union address address_of(int family, uint16_t port)
{
	const uint32_t host = INADDR_LOOPBACK + (port == CLIENT_PORT);

	if (family == AF_INET)
		return (union address){ .ip4 = { AF_INET, htons(port), { htonl(host) } } };
	return (union address){ .ip6 = { AF_INET6, htons(port), 0, in6addr_loopback } };
}

static int bound(int family, int type, uint16_t port)
{
	const union address address = address_of(family, port);
	const int fd = must(socket(family, type, 0), "socket");

	must(bind(fd, &address.any, sizeof(address)), "bind");
	return fd;
}

static int connect_to_server(int fd, int family)
{
	const union address address = address_of(family, SERVER_PORT);

	return connect(fd, &address.any, sizeof(address));
}

static long microseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* Lets three messages wait. Prints the size of each, and the least and most that it waited. */
static void delay_reads(void)
{
	const int listener = bound(AF_INET, SOCK_STREAM, SERVER_PORT);
	const int client = bound(AF_INET, SOCK_STREAM, CLIENT_PORT);
	char message[300] = "";

	must(listen(listener, 1), "listen");
	/* The next descriptor is the server's. */
	printf("%d ", client + 1);
	hold("ready");
	must(connect_to_server(client, AF_INET), "connect");

	const int server = must(accept(listener, NULL, NULL), "accept");

	for (size_t size = 100; size <= sizeof(message); size += 100) {
		const long before_write = microseconds();

		must(write(client, message, size), "write");
		must(poll(&(struct pollfd){ server, POLLIN, 0 }, 1, -1), "poll");

		const long after_arrival = microseconds();

		usleep((useconds_t)size * 200);

		const long before_read = microseconds();

		must(read(server, message, sizeof(message)), "read");
		printf("%zu %ld %ld\n", size, before_read - after_arrival - 1,
		       microseconds() - before_write + 1);
	}
	/* While a last byte waits, a file takes over the descriptor. */
	const int moved = must(dup(server), "dup");

	must(write(client, message, 1), "write");
	must(poll(&(struct pollfd){ server, POLLIN, 0 }, 1, -1), "poll");
	must(dup2(must(open("/dev/zero", O_RDONLY), "open"), server), "dup2");
	must(read(server, message, sizeof(message)), "read");
	must(read(moved, message, sizeof(message)), "read");
	close(client);
	must(read(moved, message, sizeof(message)), "read");
	close(moved);
}

/* Ten datagrams of 1 to 10 bytes, each byte being the size. The last has a longer IP header. */
static void send_datagrams(int family)
{
	static const unsigned char ip4_options[4] = { 1, 1, 1, 1 };
	static const unsigned char ip6_options[8] = { 0, 0, 1, 4 };
	const int server = bound(family, SOCK_DGRAM, SERVER_PORT);
	const int client = bound(family, SOCK_DGRAM, CLIENT_PORT);
	char message[10];

	must(connect_to_server(client, family), "connect");
	for (size_t size = 1; size <= sizeof(message); size++) {
		if (size == sizeof(message) && family == AF_INET)
			must(setsockopt(client, IPPROTO_IP, IP_OPTIONS, ip4_options, 4), "options");
		else if (size == sizeof(message))
			must(setsockopt(client, IPPROTO_IPV6, IPV6_DSTOPTS, ip6_options, 8),
			     "options");
		memset(message, (int)size, size);
		must(write(client, message, size), "write");
		must(read(server, message, sizeof(message)), "read");
	}
	close(client);
	close(server);
}

/* Overflows a UDP socket, and returns how many datagrams were lost. */
static int overflow(int family)
{
	enum { DATAGRAMS = 50 };
	const int receiver = bound(family, SOCK_DGRAM | SOCK_NONBLOCK, SERVER_PORT);
	const int sender = bound(family, SOCK_DGRAM, CLIENT_PORT);
	int lost = DATAGRAMS;
	char byte = 0;

	must(setsockopt(receiver, SOL_SOCKET, SO_RCVBUF, &(int){ 1 }, sizeof(int)), "SO_RCVBUF");
	must(connect_to_server(sender, family), "connect");
	for (int i = 0; i < DATAGRAMS; i++)
		must(write(sender, &byte, 1), "write");
	while (read(receiver, &byte, 1) == 1)
		lost--;
	return lost;
}

/* Prints how many datagrams it made the kernel drop; then has a SYN sent again. */
static void make_trouble(void)
{
	const int listener = bound(AF_INET, SOCK_STREAM, SERVER_PORT);
	const int late = bound(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, CLIENT_PORT);

	hold("ready");
	printf("%d\n", overflow(AF_INET) + overflow(AF_INET6));

	/* The first connection fills the queue, so the second one's SYN is dropped. */
	must(listen(listener, 0), "listen");
	must(connect_to_server(bound(AF_INET, SOCK_STREAM, OTHER_PORT), AF_INET), "connect");
	must(poll(&(struct pollfd){ listener, POLLIN, 0 }, 1, -1), "poll");
	connect_to_server(late, AF_INET);
	must(accept(listener, NULL, NULL), "accept");
	must(poll(&(struct pollfd){ late, POLLOUT, 0 }, 1, -1), "poll");
}

/* Connects before the server listens, and again after. */
static void be_refused(void)
{
	const int listener = bound(AF_INET, SOCK_STREAM, SERVER_PORT);

	hold("ready");
	if (connect_to_server(bound(AF_INET, SOCK_STREAM, OTHER_PORT), AF_INET) == 0)
		errx(1, "the connection was not refused");
	must(listen(listener, 1), "listen");
	must(connect_to_server(bound(AF_INET, SOCK_STREAM, CLIENT_PORT), AF_INET), "connect");
}

int main(int argc, char **argv)
{
	const char *mode = argc == 2 ? argv[1] : "";

	enter_namespace();
	if (strcmp(mode, "delay") == 0) {
		delay_reads();
	} else if (strcmp(mode, "datagrams") == 0) {
		hold("ready");
		send_datagrams(AF_INET);
		send_datagrams(AF_INET6);
	} else if (strcmp(mode, "troubles") == 0) {
		make_trouble();
	} else if (strcmp(mode, "refusal") == 0) {
		be_refused();
	} else {
		errx(2, "usage: own_network delay|datagrams|troubles|refusal");
	}
	return 0;
}
