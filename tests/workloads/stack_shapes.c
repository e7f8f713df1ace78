/*
 * Usage: stack_shapes SHAPE [ARG...]. Between two holds, calls getppid() from mark(), at the end
 * of stacks of that shape.
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <ucontext.h>

#include "tests/workloads/hold.h"

#define KEPT __attribute__((noipa))

static volatile long sink;
static char other_stack[1 << 16];
static sigjmp_buf recovery;

KEPT static void mark(void)
{
	sink = getppid();
}

KEPT static void recurse(long depth)
{
	if (depth > 1)
		recurse(depth - 1);
	else
		mark();
	sink++;
}

KEPT static void left(long depth)
{
	recurse(depth);
	sink++;
}

KEPT static void right(long depth)
{
	recurse(depth);
	sink--;
}

KEPT static void deep(char **words)
{
	left(strtol(words[0], NULL, 10));
	right(strtol(words[0], NULL, 10));
	sink++;
}

KEPT static void *run_thread(void *unused)
{
	mark();
	sink++;
	return unused;
}

KEPT static void threads(char **words)
{
	pthread_t thread;

	(void)words;
	pthread_create(&thread, NULL, run_thread, NULL);
	pthread_join(thread, NULL);
	/* NOLINTNEXTLINE(clang-analyzer-security.insecureAPI.vfork) */
	if (vfork() == 0)
		_exit(0);
	wait(NULL);
	sink++;
}

KEPT static void run_coroutine(void)
{
	mark();
	sink++;
}

KEPT static void coroutine(char **words)
{
	ucontext_t caller, callee;

	(void)words;
	getcontext(&callee);
	callee.uc_stack = (stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) };
	callee.uc_link = &caller;
	makecontext(&callee, run_coroutine, 0);
	swapcontext(&caller, &callee);
}

KEPT static void handle_crash(int number)
{
	mark();
	siglongjmp(recovery, number);
}

KEPT static void call(void (*function)(void))
{
	/* NOLINTNEXTLINE(clang-analyzer-core.CallAndMessage) */
	function();
	sink++;
}

/* Calls through a null pointer, and handles that on another stack. */
KEPT static void crash(char **words)
{
	(void)words;
	sigaltstack(&(stack_t){ .ss_sp = other_stack, .ss_size = sizeof(other_stack) }, NULL);
	sigaction(SIGSEGV,
		  &(struct sigaction){ .sa_handler = handle_crash, .sa_flags = SA_ONSTACK }, NULL);
	if (!sigsetjmp(recovery, 1))
		call(NULL);
}

KEPT static void mark_and_leave(void)
{
	mark();
	siglongjmp(recovery, 1);
}

KEPT static void realigned(char **words)
{
	_Alignas(64) volatile char aligned[64];
	volatile char variable[1 + (*words != NULL)];

	aligned[0] = variable[0] = 1;
	mark();
	sink = aligned[0] + variable[0];
}

/* The instructions of functions that call their argument. */
#ifdef __aarch64__
#define SAVE_FRAME "\xfd\x7b\xbf\xa9"
#define SET_FRAME "\xfd\x03\x00\x91"
#define CLEAR_FRAME "\x1d\x00\x80\xd2"
#define RESTORE_FRAME "\xfd\x7b\xc1\xa8"
#define GROW "\xff\x83\x00\xd1\xfe\x0f\x00\xf9"
#define SHRINK "\xfe\x0f\x40\xf9\xff\x83\x00\x91"
#define CALL "\x00\x00\x3f\xd6"
#define RETURN "\xc0\x03\x5f\xd6"
#define TRAP "\x00\x00\x20\xd4"
#else
#define SAVE_FRAME "\x55"
#define SET_FRAME "\x48\x89\xe5"
#define CLEAR_FRAME "\x31\xed"
#define RESTORE_FRAME "\x5d"
#define GROW "\x48\x83\xec\x18"
#define SHRINK "\x48\x83\xc4\x18"
#define CALL "\xff\xd7"
#define RETURN "\xc3"
#define TRAP "\x0f\x0b"
#endif

typedef void relay(void (*function)(void));

/* Puts the code after what was generated before. */
KEPT static relay *generate(const char *bytes, size_t size)
{
	enum { SLOT_BYTES = 64 };
	static char *slot;

	slot = slot ? slot + SLOT_BYTES
		    : mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	memcpy(slot, bytes, size);
	__builtin___clear_cache(slot, slot + size);
	return (relay *)slot;
}

#define GENERATE(bytes) generate(bytes, sizeof(bytes) - 1)

/* Through code that was made at run time, with a frame pointer, without, and with no way out. */
KEPT static void compiled(char **words)
{
	(void)words;
	GENERATE(SAVE_FRAME SET_FRAME CALL RESTORE_FRAME RETURN)(mark);
	GENERATE(SAVE_FRAME CLEAR_FRAME CALL RESTORE_FRAME RETURN)(mark);
	if (!sigsetjmp(recovery, 0))
		GENERATE(SAVE_FRAME CLEAR_FRAME CALL TRAP)(mark_and_leave);
	sink++;
}

/* Through such code that leaves this function's frame pointer in place: with a return, and without.
 */
KEPT static void borrowing(char **words)
{
	sink = __builtin_frame_address(0) == words;
	GENERATE(GROW CALL SHRINK RETURN)(mark);
	if (!sigsetjmp(recovery, 0))
		GENERATE(GROW CALL TRAP)(mark_and_leave);
	sink++;
}

/* Through the function `relay` of each library in turn, which all get one address. */
KEPT static void plugins(char **words)
{
	for (; *words; words++) {
		void *library = dlopen(*words, RTLD_NOW);

		if (!library)
			errx(1, "%s", dlerror());
		((void (*)(void (*)(void)))dlsym(library, "relay"))(mark);
		dlclose(library);
	}
}

/* Calls through the first library, before and after copying the second's code over it. */
KEPT static void rewritten(char **words)
{
	static char bytes[1 << 18];
	void *library = dlopen(words[0], RTLD_NOW);

	if (!library)
		errx(1, "%s", dlerror());

	relay *through = (relay *)dlsym(library, "relay");
	const int from = open(words[1], O_RDONLY), to = open(words[0], O_WRONLY);
	const ssize_t size = read(from, bytes, sizeof(bytes));

	for (volatile int i = 0; i < 30; i++) {
		if (i == 10)
			hold("called");
		if (i == 10 && (size <= 0 || write(to, bytes, (size_t)size) != size))
			err(1, "%s", words[0]);
		through(mark);
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(char **words);
	} shapes[] = { { "deep", deep },	   { "threads", threads },
		       { "coroutine", coroutine }, { "crash", crash },
		       { "compiled", compiled },   { "plugins", plugins },
		       { "realigned", realigned }, { "borrowing", borrowing },
		       { "rewritten", rewritten } };

	hold("ready");
	for (size_t i = 0; argc > 1 && i < sizeof(shapes) / sizeof(*shapes); i++)
		if (strcmp(argv[1], shapes[i].name) == 0)
			shapes[i].run(argv + 2);
	hold("done");
	return 0;
}
