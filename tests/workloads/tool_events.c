/* Does once, with known arguments, each thing that bpftrace's tools look for. */
#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "network.h"

enum {
	SERVER_PORT = 7001,
	CLIENT_PORT = 7002,
	BACKLOG = 5,
	SENT_BYTES = 3072,
	GETPPID_CALLS = 20000
};

static void use_files(void)
{
	const int fd = must(open("/dev/null", O_RDONLY), "open");

	must(chdir("/sys/kernel"), "chdir");
	if (open("absent", O_RDONLY) >= 0 ||
	    statx(AT_FDCWD, "/absent", 0, 0, &(struct statx){ 0 }) >= 0)
		errx(1, "a file that should be absent is there");
	for (int i = 0; i < 3; i++)
		fsync(fd);
	fdatasync(fd);
	for (int i = 0; i < 4; i++)
		if (fallocate(fd, 0, 0, 1) == 0)
			errx(1, "a read-only descriptor was written");
}

static void *thread_main(void *unused)
{
	return unused;
}

static void use_processes(void)
{
	pthread_t thread;
	const int child = must(fork(), "fork");

	if (!child) {
		/* These are on the stack, since a new child has not yet mapped its constants. */
		char name[] = "sleep", first[] = "0.002", second[] = "0";

		execl("/bin/sleep", name, first, second, NULL);
		_exit(1);
	}
	must(waitpid(child, NULL, 0), "waitpid");
	signal(SIGUSR2, SIG_IGN);
	must(kill(getpid(), SIGUSR2), "kill");
	kill(child, SIGTERM);
	syscall(SYS_nanosleep, &(struct timespec){ .tv_nsec = 3000000 }, NULL);
	if (pthread_create(&thread, NULL, thread_main, NULL) || pthread_join(thread, NULL))
		errx(1, "cannot run a thread");
	setfsuid(77);
	must(setuid(65534), "setuid");
}

static int bound_socket(struct sockaddr_in *address, uint16_t port)
{
	const int fd = must(socket(AF_INET, SOCK_STREAM, 0), "socket");

	*address = (struct sockaddr_in){ AF_INET, htons(port),
					 .sin_addr = { htonl(INADDR_LOOPBACK) } };
	must(bind(fd, (struct sockaddr *)address, sizeof(*address)), "bind");
	return fd;
}

static void use_network(void)
{
	static char bytes[SENT_BYTES];
	struct sockaddr_in server, own;
	struct addrinfo *found;
	int pair[2];

	enter_namespace();

	const int listener = bound_socket(&server, SERVER_PORT),
		  client = bound_socket(&own, CLIENT_PORT);

	must(listen(listener, BACKLOG), "listen");
	must(connect(client, (struct sockaddr *)&server, sizeof(server)), "connect");

	const int accepted = must(accept(listener, NULL, NULL), "accept");

	must(write(client, bytes, sizeof(bytes)), "write");
	must(recv(accepted, bytes, sizeof(bytes), MSG_WAITALL), "recv");
	close(client);
	must(read(accepted, bytes, 1), "read");
	close(accepted);
	must(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), "socketpair");
	must(write(pair[0], "hi\1", 3), "write");
	must(read(pair[1], bytes, sizeof(bytes)), "read");
	if (getaddrinfo("127.0.0.9", NULL, &(struct addrinfo){ .ai_flags = AI_NUMERICHOST },
			&found))
		errx(1, "getaddrinfo");
	freeaddrinfo(found);
}

/* Usage: tool_events files|processes|network|calls */
int main(int argc, char **argv)
{
	const char *part = argc == 2 ? argv[1] : "";

	if (strcmp(part, "files") == 0)
		use_files();
	else if (strcmp(part, "processes") == 0)
		use_processes();
	else if (strcmp(part, "network") == 0)
		use_network();
	else if (strcmp(part, "calls") == 0)
		for (int i = 0; i < GETPPID_CALLS; i++)
			getppid();
	else
		errx(2, "no such part");
	return 0;
}
