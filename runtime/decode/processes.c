/* Shows the arguments of calls that start, limit, time and synchronise processes. */
#include <inttypes.h>
#include <linux/futex.h>
#include <linux/sched.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <time.h>

#include "lang/base/bits.h"
#include "runtime/decode/shapes.h"

static void show_strings(struct decoding *d, const struct shape *shape, uint64_t address)
{
	const size_t word = word_size(d);

	(void)shape;
	if (!copied(d, address, word)) {
		put_address(d, address);
		return;
	}
	put(d, "[");
	for (size_t i = 0;; i++) {
		const char *pointer = copied(d, address + i * word, word);

		if (pointer && !word_at(d, pointer, 0))
			break;
		put(d, i ? ", " : "");
		if (!pointer || i == d->limit) {
			put(d, "...");
			break;
		}
		put_copied_string(d, word_at(d, pointer, 0), d->limit);
	}
	put(d, "]");
}

static void show_environment(struct decoding *d, const struct shape *shape, uint64_t address)
{
	const struct record_piece *count = find_piece(d, PIECE_COUNT, address);

	(void)shape;
	put_address(d, address);
	if (count && address)
		sink_printf(d->text, " /* %" PRIu32 " var%s */", count->length,
			    count->length == 1 ? "" : "s");
}

static void put_pointed_int(struct decoding *d, const char *label, uint64_t address)
{
	put(d, label);
	show_target(d, &(struct shape){ .target = &shape_int }, address);
}

/* Shows all of clone's arguments, by name. Those that its flags do not ask for are left out. */
static void show_clone(struct decoding *d, const struct shape *shape, uint64_t flags)
{
	(void)shape;
	put_labelled(d, "child_stack=", &shape_address, word_from(d, 2));
	put(d, ", flags=");
	if (flags & ~(uint64_t)CSIGNAL || !flags)
		put_shaped(d, &clone_flags, flags & ~(uint64_t)CSIGNAL);
	if (flags & CSIGNAL)
		put_labelled(d, flags & ~(uint64_t)CSIGNAL ? "|" : "", &signal_number,
			     flags & CSIGNAL);
}

static void show_clone_rest(struct decoding *d, const struct shape *shape, uint64_t flags)
{
	(void)shape;
	if (flags & (CLONE_PARENT_SETTID | CLONE_PIDFD) && result_of(d) > 0)
		put_pointed_int(d, ", parent_tid=", word_from(d, 3));
	else if (flags & (CLONE_PARENT_SETTID | CLONE_PIDFD))
		put_labelled(d, ", parent_tid=", &shape_address, word_from(d, 3));
	if (flags & CLONE_SETTLS)
		put_labelled(d, ", tls=", &shape_address, word_from(d, 5));
	if (flags & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID))
		put_labelled(d, ", child_tidptr=", &shape_address, word_from(d, 4));
}

static bool read_clone_args(struct decoding *d, uint64_t address, struct clone_args *args)
{
	const char *bytes = copied(d, address, CLONE_ARGS_SIZE_VER0);

	if (bytes)
		memcpy(args, bytes, CLONE_ARGS_SIZE_VER0);
	return bytes != NULL;
}

static void show_clone3(struct decoding *d, const struct shape *shape, uint64_t address)
{
	struct clone_args args;

	(void)shape;
	if (!read_clone_args(d, address, &args)) {
		put_address(d, address);
		return;
	}
	put_labelled(d, "{flags=", &clone_flags, args.flags);
	if (args.flags & CLONE_PIDFD)
		put_labelled(d, ", pidfd=", &shape_address, args.pidfd);
	if (args.flags & (CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID))
		put_labelled(d, ", child_tid=", &shape_address, args.child_tid);
	if (args.flags & CLONE_PARENT_SETTID)
		put_labelled(d, ", parent_tid=", &shape_address, args.parent_tid);
	put_labelled(d, ", exit_signal=", &signal_number, args.exit_signal);
	put_labelled(d, ", stack=", &shape_address, args.stack);
	put_labelled(d, ", stack_size=", &shape_hex64, args.stack_size);
	if (args.flags & CLONE_SETTLS)
		put_labelled(d, ", tls=", &shape_address, args.tls);
	put(d, "}");
}

/*
 * Shows the new thread's id from the call's result. The copy in memory may be 0 already, if the
 * thread has ended.
 */
static void show_clone3_change(struct decoding *d, const struct shape *shape, uint64_t address)
{
	struct clone_args args;

	(void)shape;
	if (result_of(d) <= 0 || !read_clone_args(d, address, &args) ||
	    !(args.flags & (CLONE_PIDFD | CLONE_PARENT_SETTID)))
		return;
	put(d, " => {");
	if (args.flags & CLONE_PIDFD)
		put_pointed_int(d, "pidfd=", args.pidfd);
	if (args.flags & CLONE_PARENT_SETTID)
		sink_printf(d->text, "%sparent_tid=[%" PRId64 "]",
			    args.flags & CLONE_PIDFD ? ", " : "", result_of(d));
	put(d, "}");
}

static void show_limit(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const size_t size = shape_size(shape, d->model);

	if (value == low_mask(8 * size)) {
		put(d, size == 8 ? "RLIM64_INFINITY" : "RLIM_INFINITY");
	} else if (value > 1024 && value % 1024 == 0) {
		put_unsigned(d, value / 1024);
		put(d, "*1024");
	} else {
		put_unsigned(d, value);
	}
}

static void show_text(struct decoding *d, const struct shape *shape, const char *bytes)
{
	put_quoted(d, bytes, strnlen(bytes, shape->size));
}

static void show_word(struct decoding *d, const struct shape *shape, const char *bytes)
{
	(void)shape;
	put_stored(d, &shape_ulong, bytes);
}

static void show_loads(struct decoding *d, const struct shape *shape, const char *bytes)
{
	(void)shape;
	for (size_t i = 0; i < 3; i++)
		put_labelled(d, i ? ", " : "[", &shape_ulong, word_at(d, bytes, i));
	put(d, "]");
}

/* The kernel reports such times in hundredths of a second. */
static void show_ticks(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_unsigned(d, value);
	if (value)
		sink_printf(d->text, " /* %" PRIu64 ".%02" PRIu64 " s */", value / 100,
			    value % 100);
}

static void show_cpus(struct decoding *d, const struct shape *shape, uint64_t address)
{
	const uint64_t wanted = (uint32_t)element_count(d, shape);
	const size_t size = min_u64(wanted, shape->steps[0].extra);
	const char *bytes = copied(d, address, size);
	const char *separator = "";

	if (!bytes) {
		put_address(d, address);
		return;
	}
	put(d, "[");
	for (size_t cpu = 0; cpu < 8 * size; cpu++) {
		if (!(bytes[cpu / 8] >> cpu % 8 & 1))
			continue;
		put_labelled(d, separator, &shape_uint, cpu);
		separator = " ";
	}
	put(d, size < wanted ? " ...]" : "]");
}

static void show_policy_result(struct decoding *d, const struct shape *shape, uint64_t value)
{
	(void)shape;
	put_unsigned(d, value);
	put_labelled(d, " (", &scheduling_policy, value);
	put(d, ")");
}

static void show_seconds_result(struct decoding *d, const struct shape *shape, uint64_t value)
{
	const time_t seconds = (time_t)value;
	char date[sizeof(" (-2147483648-12-31T23:59:59+0000)")];
	struct tm local;

	show_decimal(d, shape, value);
	if (localtime_r(&seconds, &local))
		sink_write(d->text, date, strftime(date, sizeof(date), " (%FT%T%z)", &local));
}

/* clang-format off */
enum { CPU_MASK_BYTES = 1024, TASK_NAME_BYTES = 16 };

const struct shape exec_arguments = { COPIES(show_strings, IN, { COPY_STRINGS }) };
const struct shape exec_environment = { COPIES(show_environment, IN, { COUNT_POINTERS }) };
const struct shape clone_arguments = { COPIES(show_clone, BOTH, { COPY_BYTES, 3, .size = 4 }),
				       .show_change = show_clone_rest };
const struct shape clone3_arguments = {
	COPIES(show_clone3, BOTH, { COPY_BYTES, .size = CLONE_ARGS_SIZE_VER0 },
	       { COPY_INDIRECT, .size = 4, .extra = offsetof(struct clone_args, pidfd) }),
	.show_change = show_clone3_change };

/* With 64-bit seconds, a 32-bit program pads the nanoseconds. */
static const struct shape nanoseconds = { .show_bytes = show_word, .size = SIZE_OF_TIME };

const struct shape timespec_shape = { STRUCT({ "tv_sec", &shape_time }, { "tv_nsec", &nanoseconds }) };
const struct shape timeval_shape = { STRUCT({ "tv_sec", &shape_long }, { "tv_usec", &shape_long }) };
const struct shape itimerspec_shape = { STRUCT({ "it_interval", &timespec_shape },
					       { "it_value", &timespec_shape }) };
const struct shape itimerval_shape = { STRUCT({ "it_interval", &timeval_shape },
					      { "it_value", &timeval_shape }) };
const struct shape resource_usage = { .is_abridged = true,
	STRUCT({ "ru_utime", &timeval_shape }, { "ru_stime", &timeval_shape }) };

static const struct shape limit = { show_limit, .size = SIZE_OF_WORD };
static const struct shape limit_64 = { show_limit, .size = 8 };

const struct shape limits = { STRUCT({ "rlim_cur", &limit }, { "rlim_max", &limit }) };
const struct shape limits_64 = { STRUCT({ "rlim_cur", &limit_64 }, { "rlim_max", &limit_64 }) };

static const struct shape system_name = { .show_bytes = show_text, .size = _UTSNAME_LENGTH };

const struct shape system_names = { .is_abridged = true,
	STRUCT({ "sysname", &system_name }, { "nodename", &system_name }) };
const struct shape system_info = { STRUCT({ "uptime", &shape_long },
	{ "loads", SHAPE(.show_bytes = show_loads, FIELDS({ NULL, &shape_ulong },
		{ NULL, &shape_ulong }, { NULL, &shape_ulong })) },
	{ "totalram", &shape_ulong }, { "freeram", &shape_ulong }, { "sharedram", &shape_ulong },
	{ "bufferram", &shape_ulong }, { "totalswap", &shape_ulong }, { "freeswap", &shape_ulong },
	{ "procs", &shape_ushort }, { "totalhigh", &shape_ulong }, { "freehigh", &shape_ulong },
	{ "mem_unit", &shape_uint }) };

const struct shape clock_ticks = { show_ticks, .size = SIZE_OF_WORD };
const struct shape process_times = { STRUCT({ "tms_utime", &clock_ticks },
	{ "tms_stime", &clock_ticks }, { "tms_cutime", &clock_ticks }, { "tms_cstime", &clock_ticks }) };

const struct shape cpus_in = { COPIES(show_cpus, IN, { COPY_ARRAY, 0, 2, 1, CPU_MASK_BYTES }) };
const struct shape cpus_out = { COPIES(show_cpus, OUT, { COPY_ARRAY, 0, FROM_RESULT, 1, CPU_MASK_BYTES }) };
const struct shape policy_result = { show_policy_result, .size = 4 };
const struct shape seconds_result = { show_seconds_result, .size = SIZE_OF_WORD, .is_signed = true };

#define BY_OPERATION(...) SWITCH(2, (uint32_t)FUTEX_CMD_MASK, __VA_ARGS__)

static const struct shape timeout = { POINTS(timespec_shape, IN) };
static const struct shape bit_set = NAMED(NULL, EXACTLY(FUTEX_BITSET_MATCH_ANY));

const struct shape futex_value = { .target = &shape_uint, BY_OPERATION(
	{ FUTEX_LOCK_PI, &shape_absent }, { FUTEX_LOCK_PI2, &shape_absent },
	{ FUTEX_UNLOCK_PI, &shape_absent }, { FUTEX_TRYLOCK_PI, &shape_absent }) };
const struct shape futex_timeout = { .steps = { { COPY_BYTES, .size = 16 } }, BY_OPERATION(
	{ FUTEX_WAIT, &timeout }, { FUTEX_WAIT_BITSET, &timeout }, { FUTEX_LOCK_PI, &timeout },
	{ FUTEX_LOCK_PI2, &timeout }, { FUTEX_WAIT_REQUEUE_PI, &timeout },
	{ FUTEX_REQUEUE, &shape_uint }, { FUTEX_CMP_REQUEUE, &shape_uint },
	{ FUTEX_CMP_REQUEUE_PI, &shape_uint }, { FUTEX_WAKE_OP, &shape_uint }) };
const struct shape futex_second = { BY_OPERATION(
	{ FUTEX_REQUEUE, &shape_address }, { FUTEX_CMP_REQUEUE, &shape_address },
	{ FUTEX_CMP_REQUEUE_PI, &shape_address }, { FUTEX_WAKE_OP, &shape_address },
	{ FUTEX_WAIT_REQUEUE_PI, &shape_address }) };
const struct shape futex_third = { BY_OPERATION(
	{ FUTEX_WAIT_BITSET, &bit_set }, { FUTEX_WAKE_BITSET, &bit_set },
	{ FUTEX_CMP_REQUEUE, &shape_uint }, { FUTEX_CMP_REQUEUE_PI, &shape_uint },
	{ FUTEX_WAKE_OP, &shape_hex32 }) };

static const struct shape task_name_in = { COPIES(show_string, IN, { COPY_STRING }) };
static const struct shape task_name_out = { COPIES(show_string, OUT, { COPY_STRING }) };
static const struct shape dumpable = NAMED("SUID_DUMP_", { "SUID_DUMP_DISABLE", 0, UINT32_MAX },
					   { "SUID_DUMP_USER", 1, UINT32_MAX });

#define WITHOUT_ARGUMENTS { PR_GET_DUMPABLE, &shape_absent }, { PR_GET_KEEPCAPS, &shape_absent }, \
	{ PR_GET_SECCOMP, &shape_absent }, { PR_GET_SECUREBITS, &shape_absent }, \
	{ PR_GET_TIMERSLACK, &shape_absent }
#define WITH_ONE_ARGUMENT(CASE) \
	CASE(PR_SET_NAME, &task_name_in), CASE(PR_GET_NAME, &task_name_out), \
	CASE(PR_SET_PDEATHSIG, &signal_number), CASE(PR_GET_PDEATHSIG, OUT(signal_number)), \
	CASE(PR_CAPBSET_READ, &capability), CASE(PR_CAPBSET_DROP, &capability), \
	CASE(PR_SET_DUMPABLE, &dumpable), CASE(PR_SET_KEEPCAPS, &shape_ulong), \
	CASE(PR_SET_TIMERSLACK, &shape_ulong), CASE(PR_SET_CHILD_SUBREAPER, &shape_ulong), \
	CASE(PR_GET_CHILD_SUBREAPER, OUT(shape_int)), CASE(PR_SET_PTRACER, &shape_int)
#define SHOWN(option, shape) { option, shape }
#define LEFT_OUT(option, shape) { option, &shape_absent }

const struct shape prctl_second = { .target = &shape_hex, .steps = { { COPY_BYTES, .size = TASK_NAME_BYTES } },
	SWITCH(1, UINT32_MAX, WITHOUT_ARGUMENTS, WITH_ONE_ARGUMENT(SHOWN),
	       { PR_SET_NO_NEW_PRIVS, &shape_ulong }, { PR_SET_THP_DISABLE, &shape_ulong }) };
const struct shape prctl_rest = { .target = &shape_hex,
	SWITCH(1, UINT32_MAX, WITHOUT_ARGUMENTS, WITH_ONE_ARGUMENT(LEFT_OUT)) };
/* clang-format on */
