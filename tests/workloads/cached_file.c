/*
 * cached_file FILE: writes 300 pages and drops them from the cache. Then it reads them from the
 * disk, and three more times from the cache: at once, a page at a time, and with sendfile().
 *
 * cached_file FILE map: fills the cache with 16 MB in the largest folios that the kernel will give,
 * and then reads each page through a mapping that is aligned to them, and through one that is not.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>

#include "tests/workloads/hold.h"

enum { PAGE = 4096, BYTES = 300 * PAGE, MAPPED_BYTES = 16 << 20 };

static char data[2 * BYTES];

static void expect(long result, long wanted, const char *what)
{
	if (result != wanted)
		err(1, "%s", what);
}

static void touch_pages(int fd, char *address)
{
	volatile char *pages =
		mmap(address, MAPPED_BYTES, PROT_READ, MAP_SHARED | MAP_FIXED, fd, 0);

	expect(pages == MAP_FAILED, 0, "mmap");
	for (size_t at = 0; at < MAPPED_BYTES; at += PAGE)
		expect(pages[at], 0, "a mapped byte");
}

static int read_by_mapping(int fd)
{
	char *zeros =
		mmap(NULL, 4 * (size_t)MAPPED_BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	char *aligned = zeros + (MAPPED_BYTES - (size_t)zeros % MAPPED_BYTES);

	expect(write(fd, zeros, MAPPED_BYTES), MAPPED_BYTES, "write");
	hold("ready");
	touch_pages(fd, aligned);
	touch_pages(fd, aligned + MAPPED_BYTES + 16 * (size_t)PAGE);
	return 0;
}

int main(int argc, char **argv)
{
	if (argc < 2)
		errx(2, "usage: cached_file FILE [map]");

	const int fd = open(argv[1], O_RDWR | O_CREAT | O_EXCL, 0600);
	const int nowhere = open("/dev/null", O_WRONLY);

	/* The program's own code must not fault during the trace. */
	expect(mlockall(MCL_CURRENT), 0, "mlockall");
	if (argc > 2)
		return read_by_mapping(fd);
	hold("ready");
	expect(write(fd, data, BYTES), BYTES, "write");
	expect(fsync(fd), 0, "fsync");
	expect(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED), 0, "posix_fadvise");
	for (int i = 0; i < 2; i++)
		expect(pread(fd, data, sizeof(data), 0), BYTES, "pread");
	for (off_t at = 0; at < BYTES; at += PAGE)
		expect(pread(fd, data, PAGE, at), PAGE, "pread");
	expect(sendfile(nowhere, fd, &(off_t){ 0 }, BYTES), BYTES, "sendfile");
	return 0;
}
