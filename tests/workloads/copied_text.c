/*
 * Calls a function three times, copies its code as programs do to get huge pages, and calls the
 * copy five times. It prints the sum of the results.
 *
 * Usage: copied_text [CALLS:]WAY [FOLDER]
 *   mprotect  maps memory over the code, fills it, and protects it
 *   mremap    fills and protects other memory, and moves that over the code
 *   mmap      fills a file, which is in FOLDER or else in memory, and maps that over the code
 *   distant   runs the copy at another address
 *   writable  maps writable code over the code, fills it, and makes no further call
 *   unlocked  the same, but that memory is first mapped as data
 *   none      only makes the file's own code writable for a moment, and compiles some
 * CALLS says how the system calls are made, if not by the C library's functions for them:
 *   syscall   through syscall()
 *   before    by an instruction that directly follows the load of the number
 *   after     by one that does not
 */
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include "tests/workloads/hold.h"

#ifdef __aarch64__
enum { PAGE_BYTES = 64 << 10 }; /* the largest size that a kernel can have */
#else
enum { PAGE_BYTES = 4096 };
#endif
enum { HUGE_PAGE_BYTES = 2 << 20, TRAP = 0xcc };
enum { DATA = PROT_READ | PROT_WRITE, CODE = PROT_READ | PROT_EXEC };

__attribute__((section("moved"), aligned(PAGE_BYTES), noipa)) static int moved_function(int number)
{
	return number + 1;
}

/* This keeps other code out of the first one's page. */
__attribute__((section("moved"), aligned(PAGE_BYTES), used)) static void fence(void)
{
}

__attribute__((noipa)) static int staying_function(int number)
{
	return 2 * number;
}

static const char *calls = "";

#ifdef __LP64__
static bool are_calls(const char *kind)
{
	return strncmp(calls, kind, strlen(kind)) == 0;
}

#ifdef __aarch64__
/* Here a probe goes after the call if the instruction before it sets an argument. */
#define DELAY "mov x5, #0;"
#define INLINE_CALL(between, number, a, b, c, d, e)                                             \
	({                                                                                      \
		register long result __asm__("x0") = (long)(a);                                 \
		__asm__ volatile("mov x1, %2; mov x2, %3; mov x3, %4; mov x4, %5; mov x5, #0;"  \
				 "mov x8, %1;" between "svc #0"                                 \
				 : "+r"(result)                                                 \
				 : "i"(number), "r"((long)(b)), "r"((long)(c)), "r"((long)(d)), \
				   "r"((long)(e))                                               \
				 : "x1", "x2", "x3", "x4", "x5", "x8", "memory");               \
		result;                                                                         \
	})
#else
#define DELAY "nop;"
#define INLINE_CALL(between, number, a, b, c, d, e)                                             \
	({                                                                                      \
		long result;                                                                    \
		__asm__ volatile("mov %5, %%r10; mov %6, %%r8; xor %%r9d, %%r9d;"               \
				 "mov %1, %%eax;" between "syscall"                             \
				 : "=&a"(result)                                                \
				 : "i"(number), "D"(a), "S"(b), "d"((long)(c)), "r"((long)(d)), \
				   "r"((long)(e))                                               \
				 : "rcx", "r8", "r9", "r10", "r11", "memory", "cc");            \
		result;                                                                         \
	})
#endif

#define CALL(usual, ...)                                          \
	(are_calls("syscall:")	? syscall(__VA_ARGS__, 0L)        \
	 : are_calls("before:") ? INLINE_CALL("", __VA_ARGS__)    \
	 : are_calls("after:")	? INLINE_CALL(DELAY, __VA_ARGS__) \
				: (long)(usual))
#else
#define CALL(usual, ...) ((long)(usual))
#endif

static void *map(void *address, size_t size, int protection, int flags, int fd)
{
	flags |= address ? MAP_FIXED : 0;

	/* NOLINTNEXTLINE(performance-no-int-to-ptr): a system call's result */
	void *memory = (void *)CALL(mmap(address, size, protection, flags, fd, 0), SYS_mmap,
				    address, size, protection, flags, fd);

	if (memory == MAP_FAILED)
		err(1, "mmap");
	return memory;
}

static void protect(void *address, size_t size, int protection)
{
	if (CALL(mprotect(address, size, protection), SYS_mprotect, address, size, protection, 0,
		 0))
		err(1, "mprotect");
}

/* With a folder, it needs a build that leaves a huge page's room for the code. */
static void map_file(void *page, const char *folder)
{
	const size_t size = folder ? HUGE_PAGE_BYTES : PAGE_BYTES;
	const int fd = folder ? open(folder, O_TMPFILE | O_RDWR, S_IRWXU) : memfd_create("text", 0);

	if (fd < 0 || ftruncate(fd, (off_t)size) != 0)
		err(1, "cannot make a file");

	void *view = map(NULL, size, DATA, MAP_SHARED, fd);

	memcpy(view, page, PAGE_BYTES);
	munmap(view, size);
	munmap(page, size);
	map(page, size, CODE, MAP_PRIVATE, fd);
}

/* Returns where the code now is. */
static void *copy_page(void *page, const char *way, const char *folder)
{
	void *copy = map(NULL, HUGE_PAGE_BYTES, DATA, MAP_PRIVATE | MAP_ANONYMOUS, -1);

	memcpy(copy, page, PAGE_BYTES);
	if (strcmp(way, "mprotect") == 0) {
		map(page, PAGE_BYTES, DATA, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		memcpy(page, copy, PAGE_BYTES);
		protect(page, PAGE_BYTES, CODE);
	} else if (strcmp(way, "mremap") == 0) {
		const int flags = MREMAP_MAYMOVE | MREMAP_FIXED;
		const size_t size = PAGE_BYTES;

		protect(copy, size, CODE);
		if (CALL(mremap(copy, size, size, flags, page), SYS_mremap, copy, size, size, flags,
			 page) != (long)page)
			err(1, "mremap");
	} else if (strcmp(way, "writable") == 0) {
		map(page, PAGE_BYTES, DATA | CODE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		memcpy(page, copy, PAGE_BYTES);
	} else if (strcmp(way, "unlocked") == 0) {
		map(page, PAGE_BYTES, DATA, MAP_PRIVATE | MAP_ANONYMOUS, -1);
		protect(page, PAGE_BYTES, DATA | CODE);
		memcpy(page, copy, PAGE_BYTES);
	} else if (strcmp(way, "mmap") == 0) {
		map_file(page, folder);
	} else if (strcmp(way, "distant") == 0) {
		protect(copy, HUGE_PAGE_BYTES, CODE);
		return copy;
	} else {
		memset(copy, TRAP, PAGE_BYTES / 2);
		protect(copy, HUGE_PAGE_BYTES, CODE);
		protect(page, PAGE_BYTES, DATA | CODE);
		protect(page, PAGE_BYTES, CODE);
	}
	return page;
}

int main(int argc, char **argv)
{
	int (*function)(int) = moved_function;
	int sum = 0;

	if (argc < 2)
		errx(1, "bad arguments");
	calls = argv[1];

	const char *way = strchr(calls, ':') ? strchr(calls, ':') + 1 : calls;

	hold("loaded");
	for (int i = 0; i < 3; i++)
		sum += staying_function(function(i));
	function = (int (*)(int))copy_page((void *)function, way, argv[2]);
	for (int i = 0; i < 5; i++)
		sum += staying_function(function(i));
	printf("sum %d\n", sum);
	return 0;
}
