/*
 * Calls lseek() on a file 100,000 times, while another thread moves the file back and forth
 * between two folders and names.
 */
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>

#include "tests/workloads/hold.h"

static const char *const names[] = { "left/llllllllllllllllllll", "right/rrrrrrrrrr" };

static void *keep_renaming(void *unused)
{
	for (int from = 0;; from = !from)
		if (rename(names[from], names[!from]) != 0)
			err(1, "rename");
	return unused;
}

int main(void)
{
	pthread_t thread;

	if (mkdir("left", 0700) != 0 || mkdir("right", 0700) != 0)
		err(1, "mkdir");

	const int fd = creat(names[0], 0600);

	if (fd < 0 || pthread_create(&thread, NULL, keep_renaming, NULL) != 0)
		err(1, "%s", names[0]);
	for (int i = 0; i < 100000; i++)
		lseek(fd, 0, SEEK_SET);
	return 0;
}
