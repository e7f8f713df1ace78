/*
 * Leaks from functions whose names tests look for. It holds before and after.
 *
 *   sockets   three accepted connections whose clients have gone, and one each of other sockets
 *   mappings  mappings that are then cut, opened, moved, replaced and unmapped
 *   ages      a descriptor, a block and a mapping; holds, and leaks them again
 *   pipes     keeps 25 pipes and closes 25, for the kernel's allocations
 *   groups    joins a multicast group 25 times, and leaves it all but the last time
 *   pages     has the kernel hold whole pages, and an area of vmalloc()
 *   faults    reads four pages of a file that is not in memory, and prints its major faults
 */
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "tests/workloads/hold.h"

#define SITE static __attribute__((noipa))
#define PAGE ((size_t)getpagesize())

static void *volatile kept;

static int must(int result)
{
	if (result < 0)
		err(1, "a call failed");
	return result;
}

static char *map(void *at, size_t pages, int protection)
{
	char *start = mmap(at, pages * PAGE, protection,
			   MAP_ANONYMOUS | MAP_PRIVATE | (at ? MAP_FIXED : 0), -1, 0);

	must(start == MAP_FAILED ? -1 : 0);
	return start;
}

SITE void by_accept(int listener)
{
	char byte;

	/* Reading the end of the stream waits until the client's close has arrived. */
	must((int)read(must(accept(listener, NULL, NULL)), &byte, 1));
}

SITE void by_sockets(void)
{
	struct sockaddr_in address = { AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	const struct sockaddr_un path = { AF_UNIX, "door" };
	const int listener = must(socket(AF_INET, SOCK_STREAM, 0));
	int pair[2];

	must(bind(listener, (struct sockaddr *)&address, sizeof(address)));
	must(getsockname(listener, (struct sockaddr *)&address, &(socklen_t){ sizeof(address) }));
	must(listen(listener, 1));
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair));
	close(pair[1]);
	must(bind(must(socket(AF_UNIX, SOCK_DGRAM, 0)), (const struct sockaddr *)&path,
		  sizeof(path)));
	for (volatile int i = 0; i < 3; i++) {
		const int client = must(socket(AF_INET, SOCK_STREAM, 0));

		must(connect(client, (struct sockaddr *)&address, sizeof(address)));
		close(client);
		by_accept(listener);
	}
	printf("%d ", ntohs(address.sin_port));
}

/* Leaves 5000 - 1 - 700 - 3 pages. */
SITE void by_cutting(void)
{
	char *start = map(NULL, 5000, PROT_READ);

	must(munmap(start + 4999 * PAGE, 1));
	must(munmap(start + 1001 * PAGE, 700 * PAGE));
	map(start + 17 * PAGE, 3, PROT_NONE);
	kept = start;
}

/* Opens 40 reserved pages in two steps, and closes 3 of them again. */
SITE void by_opening(char *reserved)
{
	must(mprotect(reserved, 10 * PAGE, PROT_READ));
	must(mprotect(reserved, 40 * PAGE, PROT_READ));
	must(mprotect(reserved + 5 * PAGE, 3 * PAGE, PROT_NONE));
	must(mprotect(reserved + 20 * PAGE, PAGE, PROT_READ | PROT_WRITE));
	kept = reserved;
}

SITE void by_opening_new(void)
{
	must(mprotect(map(NULL, 1000, PROT_NONE) + 100 * PAGE, 12 * PAGE, PROT_READ));
	kept = NULL;
}

SITE void by_moving(char *start)
{
	kept = mremap(start, 2 * PAGE, 9 * PAGE, MREMAP_MAYMOVE);
}

SITE void by_tidying(void)
{
	char *start = map(NULL, 600, PROT_NONE);

	map(start, 300, PROT_READ);
	map(start + 300 * PAGE, 300, PROT_READ);
	must(munmap(start, 600 * PAGE));
	by_moving(map(NULL, 2, PROT_READ));
	kept = NULL;
}

/* The C library maps a block of this size. */
SITE void by_malloc(void)
{
	kept = malloc(1000000);
}

static inline __attribute__((always_inline)) void leak_each(size_t n)
{
	must(open("/dev/null", O_RDONLY));
	kept = malloc(n * 100);
	kept = map(NULL, n, PROT_READ);
}

SITE void by_early(void)
{
	leak_each(1);
}

SITE void by_late(void)
{
	leak_each(2);
}

static void make_pipes(void)
{
	for (int i = 0, ends[2]; i < 50; i++) {
		must(pipe(ends));
		if (i % 2)
			must(close(ends[0]) | close(ends[1]));
	}
}

/* Makes the kernel hold 3 pages for a pipe, and 8 MB from vmalloc() for a table of descriptors. */
static void hold_pages(void)
{
	enum { DESCRIPTORS = 1 << 20 };
	static char data[1 << 16];
	int ends[2];

	for (int i = 0; i < 2; i++) {
		must(pipe(ends));
		for (int pages = 0; pages < 3; pages++)
			must(write(ends[1], data, PAGE) != (ssize_t)PAGE);
		if (i)
			must(close(ends[0]) | close(ends[1]));
	}
	must(setrlimit(RLIMIT_NOFILE, &(struct rlimit){ DESCRIPTORS, DESCRIPTORS }));
	must(dup2(0, DESCRIPTORS - 1) < 0);
}

static long major_faults(void)
{
	struct rusage usage;

	must(getrusage(RUSAGE_SELF, &usage));
	return usage.ru_majflt;
}

SITE void by_reading(void)
{
	const long before = major_faults();
	const int file = must(open("cold", O_RDWR | O_CREAT, 0600));

	must(ftruncate(file, (off_t)(4 * PAGE)));

	char *start = mmap(NULL, 4 * PAGE, PROT_READ, MAP_SHARED, file, 0);

	must(madvise(start, 4 * PAGE, MADV_RANDOM));
	for (size_t i = 0; i < 4; i++)
		(void)((volatile char *)start)[i * PAGE];
	printf("%ld ", major_faults() - before);
}

/* The kernel frees a membership with kfree_rcu(). */
static void join_groups(void)
{
	const struct ip_mreqn group = { .imr_multiaddr.s_addr = htonl(0xe0000164),
					.imr_ifindex = 1 };
	const int fd = must(socket(AF_INET, SOCK_DGRAM, 0));

	for (int i = 0; i < 25; i++) {
		if (i > 0)
			must(setsockopt(fd, IPPROTO_IP, IP_DROP_MEMBERSHIP, &group, sizeof(group)));
		must(setsockopt(fd, IPPROTO_IP, IP_ADD_MEMBERSHIP, &group, sizeof(group)));
	}
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	char *reserved = map(NULL, 1000, PROT_NONE);

	/* Or a page of its own code could cause a major fault. */
	if (strcmp(mode, "faults") == 0)
		must(mlockall(MCL_CURRENT));
	hold("ready");
	if (strcmp(mode, "sockets") == 0) {
		by_sockets();
	} else if (strcmp(mode, "mappings") == 0) {
		by_cutting();
		by_opening(reserved);
		by_opening_new();
		by_tidying();
		by_malloc();
	} else if (strcmp(mode, "ages") == 0) {
		by_early();
		hold("early");
		by_late();
	} else if (strcmp(mode, "pipes") == 0) {
		make_pipes();
	} else if (strcmp(mode, "groups") == 0) {
		join_groups();
	} else if (strcmp(mode, "pages") == 0) {
		hold_pages();
	} else if (strcmp(mode, "faults") == 0) {
		by_reading();
	} else {
		errx(2, "unknown mode '%s'", mode);
	}
	hold("done");
	return 0;
}
