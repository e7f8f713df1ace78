/*
 * Usage: marked_calls NUMBER... Makes each of those system calls with the arguments -1 to -5 and
 * 0x7ace. Each is made by a child process without privileges. None may be vfork, or block.
 */
#include <err.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MARK = 0x7ace, NOBODY = 65534 };

static _Noreturn void call(long number)
{
	if (setuid(NOBODY) != 0)
		err(1, "setuid");
	syscall(number, -1L, -2L, -3L, -4L, -5L, (long)MARK);
	_exit(0);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		const pid_t child = fork();

		if (child == 0)
			call(strtol(argv[i], NULL, 10));
		if (child < 0 || waitpid(child, NULL, 0) != child)
			err(1, "fork");
	}
	return 0;
}
