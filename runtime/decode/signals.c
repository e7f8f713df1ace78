/* Shows signals, their sets, actions and details, and the status of a child. */
#include <inttypes.h>
#include <signal.h>
#include <sys/wait.h>

#include "runtime/decode/arch.h"
#include "runtime/decode/shapes.h"

/* The C library keeps the first real-time signals for itself, so its SIGRTMIN is higher. */
enum { FIRST_REAL_TIME = __SIGRTMIN, SIGNALS = __SIGRTMAX };

/* Puts a signal's name without SIG. */
static void put_short_name(struct decoding *d, int signal)
{
	if (signal > FIRST_REAL_TIME)
		put_labelled(d, "RT_", &shape_int, (uint64_t)(signal - FIRST_REAL_TIME));
	else if (signal == FIRST_REAL_TIME)
		put(d, "RTMIN");
	else
		put(d, signal == SIGIO ? "IO" : sigabbrev_np(signal));
}

static void show_signal(struct decoding *d, const struct shape *shape, uint64_t value)
{
	if (value < 1 || value > SIGNALS) {
		show_decimal(d, shape, value);
		return;
	}
	put(d, "SIG");
	put_short_name(d, (int)value);
}

/* A set with most of the signals is shown as the complement of the rest, as in ~[INT]. */
static void put_signal_set(struct decoding *d, uint64_t set)
{
	const bool is_inverted = __builtin_popcountll(set) >= SIGNALS * 2 / 3;
	const char *separator = "";

	put(d, is_inverted ? "~[" : "[");
	for (uint64_t left = is_inverted ? ~set : set; left; left &= left - 1) {
		put(d, separator);
		put_short_name(d, __builtin_ctzll(left) + 1);
		separator = " ";
	}
	put(d, "]");
}

static void show_set(struct decoding *d, const struct shape *shape, const char *bytes)
{
	put_signal_set(d, integer_at(bytes, shape->size));
}

static void put_saved_mask(struct decoding *d, uint64_t low_at, uint64_t high_at)
{
	const uint64_t stack = word_from(d, FROM_STACK_POINTER);
	const char *low = copied(d, stack + low_at, 4);
	const char *high = copied(d, stack + high_at, 4);

	if (!low || !high)
		return;
	put(d, "{mask=");
	put_signal_set(d, integer_at(high, 4) << 32 | integer_at(low, 4));
	put(d, "}");
}

void show_signal_frame(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const uint64_t at =
		d->model == MODEL_64 ? signal_frame_layout.mask_64 : signal_frame_layout.mask_32;

	(void)shape, (void)value;
	put_saved_mask(d, at, at + 4);
}

void show_old_signal_frame(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape, (void)value;
	put_saved_mask(d, signal_frame_layout.old_mask_low, signal_frame_layout.old_mask_high);
}

enum { HAS_RESTORER = 0x04000000 }; /* SA_RESTORER, which the C library's headers hide */

/* clang-format off */
static const struct shape sigaction_flags = NAMED("SA_",
	{ "SA_RESTORER", HAS_RESTORER, HAS_RESTORER }, FLAG(SA_ONSTACK), FLAG(SA_RESTART),
	FLAG(SA_INTERRUPT), FLAG(SA_NODEFER), FLAG(SA_RESETHAND), FLAG(SA_SIGINFO),
	FLAG(SA_NOCLDSTOP), FLAG(SA_NOCLDWAIT));
/* clang-format on */

static void show_action(struct decoding *d, const struct shape *shape, const char *bytes)
{
	enum { HANDLER, FLAGS, RESTORER, MASK };
	const uint64_t handler = word_at(d, bytes, HANDLER);

	(void)shape;
	put(d, "{sa_handler=");
	if (handler == (uintptr_t)SIG_DFL || handler == (uintptr_t)SIG_IGN)
		put(d, handler == (uintptr_t)SIG_DFL ? "SIG_DFL" : "SIG_IGN");
	else
		put_address(d, handler);
	put(d, ", sa_mask=");
	put_stored(d, &signal_set, bytes + MASK * word_size(d));
	put_labelled(d, ", sa_flags=", &sigaction_flags, word_at(d, bytes, FLAGS));
	if (word_at(d, bytes, FLAGS) & HAS_RESTORER)
		put_labelled(d, ", sa_restorer=", &shape_address, word_at(d, bytes, RESTORER));
	put(d, "}");
}

/* clang-format off */
static const struct shape sender_codes = NAMED("SI_",
	EXACTLY(SI_USER), EXACTLY(SI_KERNEL), EXACTLY(SI_QUEUE), EXACTLY(SI_TIMER), EXACTLY(SI_MESGQ),
	EXACTLY(SI_ASYNCIO), EXACTLY(SI_SIGIO), EXACTLY(SI_TKILL), EXACTLY(SI_DETHREAD),
	EXACTLY(SI_ASYNCNL));

/* What a positive code means, by signal. */
static const struct shape own_codes[SIGSYS + 1] = {
	[SIGCHLD] = NAMED("CLD_", EXACTLY(CLD_EXITED), EXACTLY(CLD_KILLED), EXACTLY(CLD_DUMPED),
		EXACTLY(CLD_TRAPPED), EXACTLY(CLD_STOPPED), EXACTLY(CLD_CONTINUED)),
	[SIGSEGV] = NAMED("SEGV_", EXACTLY(SEGV_MAPERR), EXACTLY(SEGV_ACCERR), EXACTLY(SEGV_BNDERR),
		EXACTLY(SEGV_PKUERR)),
	[SIGBUS] = NAMED("BUS_", EXACTLY(BUS_ADRALN), EXACTLY(BUS_ADRERR), EXACTLY(BUS_OBJERR),
		EXACTLY(BUS_MCEERR_AR), EXACTLY(BUS_MCEERR_AO)),
	[SIGILL] = NAMED("ILL_", EXACTLY(ILL_ILLOPC), EXACTLY(ILL_ILLOPN), EXACTLY(ILL_ILLADR),
		EXACTLY(ILL_ILLTRP), EXACTLY(ILL_PRVOPC), EXACTLY(ILL_PRVREG), EXACTLY(ILL_COPROC),
		EXACTLY(ILL_BADSTK)),
	[SIGFPE] = NAMED("FPE_", EXACTLY(FPE_INTDIV), EXACTLY(FPE_INTOVF), EXACTLY(FPE_FLTDIV),
		EXACTLY(FPE_FLTOVF), EXACTLY(FPE_FLTUND), EXACTLY(FPE_FLTRES), EXACTLY(FPE_FLTINV),
		EXACTLY(FPE_FLTSUB)),
	[SIGTRAP] = NAMED("TRAP_", EXACTLY(TRAP_BRKPT), EXACTLY(TRAP_TRACE), EXACTLY(TRAP_BRANCH),
		EXACTLY(TRAP_HWBKPT)),
	[SIGIO] = NAMED("POLL_", EXACTLY(POLL_IN), EXACTLY(POLL_OUT), EXACTLY(POLL_MSG),
		EXACTLY(POLL_ERR), EXACTLY(POLL_PRI), EXACTLY(POLL_HUP)),
	[SIGSYS] = NAMED("SYS_", { "SYS_SECCOMP", 1, UINT32_MAX }),
};
/* clang-format on */

static void put_sender(struct decoding *d, const char *details)
{
	put_labelled(d, ", si_pid=", &shape_int, integer_at(details, 4));
	put_labelled(d, ", si_uid=", &shape_id, integer_at(details + 4, 4));
}

static void put_signal_value(struct decoding *d, const char *bytes)
{
	put_labelled(d, ", si_int=", &shape_int, integer_at(bytes, 4));
	put_labelled(d, ", si_ptr=", &shape_address, word_at(d, bytes, 0));
}

static void put_child_details(struct decoding *d, int code, const char *details)
{
	const char *times = details + (word_size(d) == 8 ? 16 : 12);

	put_sender(d, details);
	put_labelled(d, ", si_status=", code == CLD_EXITED ? &shape_int : &signal_number,
		     integer_at(details + 8, 4));
	put_labelled(d, ", si_utime=", &clock_ticks, word_at(d, times, 0));
	put_labelled(d, ", si_stime=", &clock_ticks, word_at(d, times, 1));
}

/* `details` is the union in a siginfo_t. The code and the signal say which member is in use. */
static void put_details(struct decoding *d, int signal, int code, const char *details)
{
	if (code == SI_TIMER) {
		put_labelled(d, ", si_timerid=", &shape_hex32, integer_at(details, 4));
		put_labelled(d, ", si_overrun=", &shape_int, integer_at(details + 4, 4));
		put_signal_value(d, details + 8);
	} else if (code == SI_SIGIO || (signal == SIGIO && code > 0 && code != SI_KERNEL)) {
		put_labelled(d, ", si_band=", &shape_long, word_at(d, details, 0));
		put_labelled(d, ", si_fd=", &shape_int, integer_at(details + word_size(d), 4));
	} else if (code <= 0) {
		put_sender(d, details);
		if (code != SI_USER && code != SI_TKILL && word_at(d, details + 8, 0))
			put_signal_value(d, details + 8);
	} else if (signal == SIGCHLD) {
		put_child_details(d, code, details);
	} else if (signal == SIGSYS) {
		put_labelled(d, ", si_call_addr=", &shape_address, word_at(d, details, 0));
		put_labelled(d, ", si_syscall=", &shape_int, integer_at(details + word_size(d), 4));
	} else if (signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
		   signal == SIGTRAP) {
		put_labelled(d, ", si_addr=", &shape_address, word_at(d, details, 0));
	}
}

static void show_info(struct decoding *d, const struct shape *shape, const char *bytes)
{
	const int signal = (int)integer_at(bytes, 4), code = (int)integer_at(bytes + 8, 4);
	const bool has_own_code = code > 0 && code != SI_KERNEL && signal > 0 && signal <= SIGSYS &&
				  own_codes[signal].show;

	(void)shape;
	if (!signal) {
		put(d, "{}");
		return;
	}
	put_labelled(d, "{si_signo=", &signal_number, (uint64_t)signal);
	put_labelled(d, ", si_code=", has_own_code ? &own_codes[signal] : &sender_codes,
		     (uint64_t)code);
	if (integer_at(bytes + 4, 4))
		put_labelled(d, ", si_errno=", &shape_int, integer_at(bytes + 4, 4));
	put_details(d, signal, code, bytes + (word_size(d) == 8 ? 16 : 12));
	put(d, "}");
}

static void show_signal_result(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_unsigned(d, value);
	put_labelled(d, " (", &signal_number, value);
	put(d, ")");
}

static void show_wait_status(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const int status = (int)value;

	(void)shape;
	if (WIFEXITED(status)) {
		put_labelled(d, "{WIFEXITED(s) && WEXITSTATUS(s) == ", &shape_int,
			     WEXITSTATUS(status));
	} else if (WIFSTOPPED(status)) {
		put_labelled(d, "{WIFSTOPPED(s) && WSTOPSIG(s) == ", &signal_number,
			     WSTOPSIG(status));
	} else if (WIFCONTINUED(status)) {
		put(d, "{WIFCONTINUED(s)");
	} else {
		put_labelled(d, "{WIFSIGNALED(s) && WTERMSIG(s) == ", &signal_number,
			     WTERMSIG(status));
		put(d, WCOREDUMP(status) ? " && WCOREDUMP(s)" : "");
	}
	put(d, "}");
}

/* clang-format off */
const struct shape signal_number = { show_signal, .size = 4, .is_signed = true };
const struct shape signal_set = { .show_bytes = show_set, .size = SIGNALS / 8 };
const struct shape signal_info = { .show_bytes = show_info, .size = 48 };
const struct shape signal_result = { show_signal_result, .size = 4 };
const struct shape wait_status = { show_wait_status, .size = 4 };
const struct shape signal_action = { .show_bytes = show_action, FIELDS({ NULL, &shape_address },
	{ NULL, &shape_ulong }, { NULL, &shape_address }, { NULL, &signal_set }) };
const struct shape signal_stack = { STRUCT({ "ss_sp", &shape_address },
	{ "ss_flags", &signal_stack_flags }, { "ss_size", &shape_ulong }) };
/* clang-format on */
