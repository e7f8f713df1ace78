/* Makes the calls that stand in for stat and select, and prints what those would have given. */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/select.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

int main(void)
{
	struct statx extended;
	struct stat status;
	fd_set writable;

	if (syscall(SYS_statx, AT_FDCWD, "/proc/self/exe", 0, STATX_BASIC_STATS, &extended) ||
	    fstat(open("/proc/self/exe", O_RDONLY), &status))
		err(1, "stat");
	FD_ZERO(&writable);
	FD_SET(STDOUT_FILENO, &writable);
	if (pselect(STDOUT_FILENO + 1, NULL, &writable, NULL, &(struct timespec){ 9, 25000 },
		    NULL) < 0)
		err(1, "pselect");
	printf("%lu %lu %o %ld %ld 9 25\n", status.st_dev, status.st_ino, status.st_mode,
	       status.st_size, status.st_mtim.tv_nsec);
	return 0;
}
