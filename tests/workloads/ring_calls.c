/* ring_calls files|sockets: does its work through io_uring, once released. */
#include <fcntl.h>
#include <linux/aio_abi.h>
#include <linux/io_uring.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "tests/workloads/hold.h"
#include "tests/workloads/network.h"

enum { ENTRIES = 8, RING_BYTES = 4096, PORT = 7000 };

static struct io_uring_params layout;
static struct io_uring_sqe *entries;
static char *rings;
static int ring;

static void *map_ring(off_t offset)
{
	void *memory = mmap(NULL, RING_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, ring, offset);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

/* With two empty places for registered files. */
static void open_ring(void)
{
	const int none[] = { -1, -1 };

	ring = must(syscall(SYS_io_uring_setup, ENTRIES, &layout), "io_uring_setup");
	rings = map_ring(IORING_OFF_SQ_RING);
	entries = map_ring(IORING_OFF_SQES);
	must(syscall(SYS_io_uring_register, ring, IORING_REGISTER_FILES, none, 2), "register");
}

static unsigned *word(unsigned offset)
{
	return (unsigned *)(rings + offset);
}

static void submit(struct io_uring_sqe entry)
{
	entries[0] = entry;
	++*word(layout.sq_off.tail);
	must(syscall(SYS_io_uring_enter, ring, 1, 0, 0, NULL, 0), "io_uring_enter");
}

static int next_result(void)
{
	const struct io_uring_cqe *results = (struct io_uring_cqe *)(rings + layout.cq_off.cqes);

	must(syscall(SYS_io_uring_enter, ring, 0, 1, IORING_ENTER_GETEVENTS, NULL, 0), "wait");

	const int result = results[*word(layout.cq_off.head) % layout.cq_entries].res;

	++*word(layout.cq_off.head);
	return result;
}

#define SUBMIT(operation, ...) \
	submit((struct io_uring_sqe){ .opcode = IORING_OP_##operation, __VA_ARGS__ })
#define PERFORM(...) (SUBMIT(__VA_ARGS__), next_result())
#define CREATING(path) .fd = AT_FDCWD, .addr = (uintptr_t)(path), .open_flags = O_RDWR | O_CREAT

static void read_twice_by_aio(int fd)
{
	static char byte;
	struct iocb request = { .aio_lio_opcode = IOCB_CMD_PREAD,
				.aio_fildes = (uint32_t)fd,
				.aio_buf = (uintptr_t)&byte,
				.aio_nbytes = 1 };
	struct iocb *requests[] = { &request, &request };
	aio_context_t context = 0;

	must(syscall(SYS_io_setup, 2, &context), "io_setup");
	must(syscall(SYS_io_submit, context, 2, requests), "io_submit");
}

/* Leaves `data`, `quiet` and a socket open. */
static void use_files(void)
{
	static char bytes[300];
	struct statx status;

	hold("ready");

	const int closed = must(open("closed", O_RDWR | O_CREAT, 0600), "open");
	const int data = must(PERFORM(OPENAT, CREATING("data"), .len = 0640), "open");
	const int closed_quietly = must(open("closed", O_RDWR), "open");

	PERFORM(OPENAT, .fd = AT_FDCWD, .addr = (uintptr_t) "missing");
	PERFORM(OPENAT, CREATING("direct"), .len = 0600, .file_index = 2);
	PERFORM(STATX, .fd = AT_FDCWD, .addr = (uintptr_t) "missing", .addr2 = (uintptr_t)&status);
	PERFORM(WRITE, .fd = data, .addr = (uintptr_t)bytes, .len = 300);
	PERFORM(READ, .fd = data, .addr = (uintptr_t)bytes, .len = 200);
	PERFORM(WRITE, .fd = 1, .flags = IOSQE_FIXED_FILE, .addr = (uintptr_t)bytes, .len = 7);
	PERFORM(FSYNC, .fd = data);
	PERFORM(FSYNC, .fd = 1, .flags = IOSQE_FIXED_FILE, .fsync_flags = IORING_FSYNC_DATASYNC);
	PERFORM(SOCKET, .fd = AF_UNIX, .off = SOCK_STREAM);
	SUBMIT(OPENAT, CREATING("quiet"), .len = 0600, .flags = IOSQE_CQE_SKIP_SUCCESS);
	while (fcntl(closed_quietly + 2, F_GETFD) < 0)
		sched_yield();
	read_twice_by_aio(data);
	must(dup2(closed_quietly, closed), "dup2");
	PERFORM(CLOSE, .fd = closed);
	SUBMIT(CLOSE, .fd = closed_quietly, .flags = IOSQE_CQE_SKIP_SUCCESS);
	while (fcntl(closed_quietly, F_GETFD) >= 0)
		sched_yield();
	hold("done");
}

static struct sockaddr_in loopback(int port)
{
	return (struct sockaddr_in){
		AF_INET, htons((uint16_t)port), { htonl(INADDR_LOOPBACK) }, { 0 }
	};
}

static int bound(int port)
{
	const struct sockaddr_in address = loopback(port);
	const int fd = must(socket(AF_INET, SOCK_STREAM, 0), "socket");

	must(bind(fd, &address, sizeof(address)), "bind");
	return fd;
}

static int listening(int port)
{
	const int fd = bound(port);

	must(listen(fd, 1), "listen");
	return fd;
}

/* Once the connection has been accepted, resets it, which ends both of its sockets. */
static void visit(int from, int to)
{
	const struct sockaddr_in server = loopback(to);
	const struct linger reset = { .l_onoff = 1 };
	const int fd = bound(from);

	must(connect(fd, &server, sizeof(server)), "connect");
	must(next_result(), "accept");
	must(setsockopt(fd, SOL_SOCKET, SO_LINGER, &reset, sizeof(reset)), "SO_LINGER");
	close(fd);
}

/* Accepts twice by a request from before the trace, once plainly, and once into the ring. */
static void use_sockets(void)
{
	enter_namespace();

	const int other = listening(PORT + 10);

	SUBMIT(ACCEPT, .fd = listening(PORT), .ioprio = IORING_ACCEPT_MULTISHOT, .user_data = 1);
	hold("ready");
	visit(PORT + 1, PORT);
	visit(PORT + 2, PORT);
	SUBMIT(ACCEPT, .fd = other);
	visit(PORT + 11, PORT + 10);
	SUBMIT(ACCEPT, .fd = other, .file_index = IORING_FILE_INDEX_ALLOC);
	visit(PORT + 12, PORT + 10);
}

/* Connects a socket that the ring has made. Nothing listens, so that is refused. */
static void connect_ring_socket(void)
{
	const struct sockaddr_in server = loopback(PORT + 20);

	enter_namespace();
	hold("ready");
	if (connect(must(PERFORM(SOCKET, .fd = AF_INET, .off = SOCK_STREAM), "socket"), &server,
		    sizeof(server)) == 0)
		errx(1, "connected");
	hold("done");
}

int main(int argc, char **argv)
{
	open_ring();
	if (argc == 2 && strcmp(argv[1], "files") == 0)
		use_files();
	else if (argc == 2 && strcmp(argv[1], "connect") == 0)
		connect_ring_socket();
	else if (argc == 2 && strcmp(argv[1], "sockets") == 0)
		use_sockets();
	else
		errx(2, "usage: ring_calls files|sockets");
	return 0;
}
