#include "lang/predefined.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/bpf.h>
#include <linux/magic.h>
#include <net/ethernet.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>

#include "lang/abi/actions.h"
#include "lang/abi/python.h"
#include "lang/abi/stack.h"
#include "lang/abi/syscall_record.h"
#include "lang/abi/system.h"
#include "lang/abi/user_event.h"
#include "lang/probe.h"

static const struct type type_path = {
	.kind = TYPE_STRING,
	.name = "String",
	.string = &(struct string_shape){ .capacity = STRING_MAX },
};

static const struct type type_character_pointer = {
	.kind = TYPE_POINTER,
	.size = 8,
	.target = &type_char_unsigned,
};

struct predefined_type {
	const struct type *type;
	const char *names[10];
};

static const struct predefined_type predefined_types[] = {
	{ &type_list, { "__list" } },
	{ &type_range, { "range_t" } },
	{ &type_range_slot, { "__range_slot" } },
	{ &type_stack, { "stktrace_t" } },
	{ &type_symbol, { "symbol_t" } },
	{ &type_syscall, { "decoded_t" } },
	{ &type_copy_step, { "__copy_step" } },
	{ &type_call_set, { "__call_set" } },
	{ &type_address_space, { "__address_space" } },
	{ &type_frames, { "__frames" } },
	{ &type_walk, { "__walk" } },
	{ &type_stack_state, { "__stack_state" } },
	{ &type_stack_memo, { "__stack_memo" } },
	{ &type_file_note, { "__file_note" } },
	{ &type_row_page, { "__row_page" } },
	{ &type_recovery, { "__recovery" } },
	{ &type_python_layout, { "__python_layout" } },
	{ &type_python_copy, { "__python_copy" } },
	{ &type_python_span, { "__python_span" } },
	{ &type_python_code_record, { "__python_code" } },
	{ &type_hotspot_layout, { "__hotspot_layout" } },
	{ &type_function_name, { "__function_name" } },
	{ &type_module_name, { "__module_name" } },
	{ &type_address_name, { "__address_name" } },
	{ &type_ip_address, { "ip_addr_t" } },
	{ &type_mac_address, { "mac_addr_t" } },
	{ &type_net_info, { "net_info_t" } },
	{ &type_path, { "path_t" } },
	{ &type_character_pointer, { "caddr_t" } },
	{ &type_int, { "boolean_t", "int32_t", "pid_t", "key_t", "clockid_t" } },
	{ &type_void, { "FILE" } },
	{ &type_schar, { "int8_t" } },
	{ &type_short, { "int16_t" } },
	{ &type_long,
	  { "int64_t", "intmax_t", "off64_t", "offset_t", "loff_t", "longlong_t", "tid_t",
	    "probev_timestamp_t" } },
	{ &type_word, { "intptr_t", "ptrdiff_t", "ssize_t", "off_t", "time_t", "clock_t" } },
	{ &type_uchar, { "uint8_t", "uchar_t", "uchar", "u_char" } },
	{ &type_ushort, { "uint16_t", "ushort_t", "ushort", "u_short", "in_port_t" } },
	{ &type_uint,
	  { "uint32_t", "uint_t", "uint", "u_int", "in_addr_t", "uid_t", "gid_t", "id_t", "mode_t",
	    "socklen_t" } },
	{ &type_ulong, { "uint64_t", "size64_t", "uintmax_t", "u_longlong_t", "dev_t" } },
	{ &type_uword, { "uintptr_t", "size_t", "ulong_t", "ulong", "u_long", "ino_t", "nfds_t" } },
};

void predefined_types_add(struct arena *arena, struct dict *types)
{
	for (size_t i = 0; i < COUNT_OF(predefined_types); i++) {
		const struct predefined_type *row = &predefined_types[i];

		for (size_t j = 0; j < COUNT_OF(row->names) && row->names[j]; j++)
			dict_put(arena, types, row->names[j], (void *)row->type);
	}
}

/* clang-format off */
#define C(constant) { #constant, (constant) }

const struct predefined_constant predefined_constants[] = {
	{ "NULL", 0 },

	{ "FUNCTION_ENTRY", POINT_ENTRY }, { "FUNCTION_EXIT", POINT_EXIT },

	C(SORT_TYPE_ASCEND), C(SORT_TYPE_DESCEND), C(SORT_BY_KEY), C(SORT_BY_VALUE),
	C(USE_LIST_AVG), C(USE_LIST_SUM), C(USE_LIST_MIN), C(USE_LIST_MAX), C(USE_LIST_COUNT),
	C(STKTRC_NO_SYM),

	C(STACK_KERNEL), C(STACK_USER), C(STACK_OUTERMOST_FIRST), C(STACK_ADDRESSES),
	C(STACK_OFFSETS), C(STACK_IMAGES), C(STACK_DELIMITED), C(STACK_WAKER), C(FUNCTION_START),

	C(SYSCALL_PATHS), C(SYSCALL_DURATION), C(SYSCALL_SECONDS), C(SYSCALL_MICROSECONDS),
	C(SYSCALL_EPOCH), C(SYSCALL_FAILED), C(SYSCALL_SUCCEEDED),

	{ "LINEAR", RANGE_LINEAR }, { "POWER", RANGE_POWER },
	{ "PRINT_SYMBOLS", 1 }, { "GET_USER_TRACE", 2 },

	C(EPERM), C(ENOENT), C(ESRCH), C(EINTR), C(EIO), C(ENXIO), C(E2BIG), C(ENOEXEC),
	C(EBADF), C(ECHILD), C(EAGAIN), C(ENOMEM), C(EACCES), C(EFAULT), C(ENOTBLK), C(EBUSY),
	C(EEXIST), C(EXDEV), C(ENODEV), C(ENOTDIR), C(EISDIR), C(EINVAL), C(ENFILE), C(EMFILE),
	C(ENOTTY), C(ETXTBSY), C(EFBIG), C(ENOSPC), C(ESPIPE), C(EROFS), C(EMLINK), C(EPIPE),
	C(EDOM), C(ERANGE), C(EDEADLK), C(ENAMETOOLONG), C(ENOLCK), C(ENOSYS), C(ENOTEMPTY),
	C(ELOOP), C(EWOULDBLOCK), C(ENOMSG), C(EIDRM), C(ECHRNG), C(EL2NSYNC), C(EL3HLT),
	C(EL3RST), C(ELNRNG), C(EUNATCH), C(ENOCSI), C(EL2HLT), C(EBADE), C(EBADR), C(EXFULL),
	C(ENOANO), C(EBADRQC), C(EBADSLT), C(EDEADLOCK), C(EBFONT), C(ENOSTR), C(ENODATA),
	C(ETIME), C(ENOSR), C(ENONET), C(ENOPKG), C(EREMOTE), C(ENOLINK), C(EADV), C(ESRMNT),
	C(ECOMM), C(EPROTO), C(EMULTIHOP), C(EDOTDOT), C(EBADMSG), C(EOVERFLOW), C(ENOTUNIQ),
	C(EBADFD), C(EREMCHG), C(ELIBACC), C(ELIBBAD), C(ELIBSCN), C(ELIBMAX), C(ELIBEXEC),
	C(EILSEQ), C(ERESTART), C(ESTRPIPE), C(EUSERS), C(ENOTSOCK), C(EDESTADDRREQ),
	C(EMSGSIZE), C(EPROTOTYPE), C(ENOPROTOOPT), C(EPROTONOSUPPORT), C(ESOCKTNOSUPPORT),
	C(EOPNOTSUPP), C(EPFNOSUPPORT), C(EAFNOSUPPORT), C(EADDRINUSE), C(EADDRNOTAVAIL),
	C(ENETDOWN), C(ENETUNREACH), C(ENETRESET), C(ECONNABORTED), C(ECONNRESET), C(ENOBUFS),
	C(EISCONN), C(ENOTCONN), C(ESHUTDOWN), C(ETOOMANYREFS), C(ETIMEDOUT), C(ECONNREFUSED),
	C(EHOSTDOWN), C(EHOSTUNREACH), C(EALREADY), C(EINPROGRESS), C(ESTALE), C(EUCLEAN),
	C(ENOTNAM), C(ENAVAIL), C(EISNAM), C(EREMOTEIO), C(EDQUOT), C(ENOMEDIUM), C(EMEDIUMTYPE),
	C(ECANCELED), C(ENOKEY), C(EKEYEXPIRED), C(EKEYREVOKED), C(EKEYREJECTED), C(EOWNERDEAD),
	C(ENOTRECOVERABLE), C(ERFKILL), C(EHWPOISON), C(ENOTSUP),

	C(SIGHUP), C(SIGINT), C(SIGQUIT), C(SIGILL), C(SIGTRAP), C(SIGABRT), C(SIGIOT),
	C(SIGBUS), C(SIGFPE), C(SIGKILL), C(SIGUSR1), C(SIGSEGV), C(SIGUSR2), C(SIGPIPE),
	C(SIGALRM), C(SIGTERM), C(SIGSTKFLT), C(SIGCHLD), C(SIGCONT), C(SIGSTOP), C(SIGTSTP),
	C(SIGTTIN), C(SIGTTOU), C(SIGURG), C(SIGXCPU), C(SIGXFSZ), C(SIGVTALRM), C(SIGPROF),
	C(SIGWINCH), C(SIGIO), C(SIGPOLL), C(SIGPWR), C(SIGSYS), C(SIGCLD),
	/* The kernel's real-time signals; the C library reserves the first two. */
	{ "SIGRTMIN", __SIGRTMIN }, { "SIGRTMAX", __SIGRTMAX },
	{ "SIG_ERR", -1 }, { "SIG_DFL", 0 }, { "SIG_IGN", 1 },
	C(SIG_BLOCK), C(SIG_UNBLOCK), C(SIG_SETMASK),

	C(O_RDONLY), C(O_WRONLY), C(O_RDWR), C(O_ACCMODE), C(O_CREAT), C(O_EXCL), C(O_NOCTTY),
	C(O_TRUNC), C(O_APPEND), C(O_NONBLOCK), C(O_NDELAY), C(O_DSYNC), C(O_SYNC), C(O_RSYNC),
	C(O_ASYNC), C(O_DIRECT), C(O_DIRECTORY), C(O_NOFOLLOW), C(O_NOATIME), C(O_CLOEXEC),
	C(O_PATH), C(O_TMPFILE), C(AT_FDCWD), C(F_DUPFD), C(F_DUPFD_CLOEXEC), C(F_GETFD),
	C(F_SETFD), C(F_GETFL), C(F_SETFL), C(F_GETLK), C(F_SETLK), C(F_SETLKW), C(FD_CLOEXEC),
	C(SEEK_SET), C(SEEK_CUR), C(SEEK_END), C(PROT_NONE), C(PROT_READ), C(PROT_WRITE),
	C(PROT_EXEC), C(MAP_SHARED), C(MAP_PRIVATE), C(MAP_FIXED), C(MAP_ANONYMOUS),
	C(MAP_ANON), C(R_OK), C(W_OK), C(X_OK), C(F_OK),

	/* What fd_ftype() and fd_fstype() return. */
	{ "F_REG", S_IFREG }, { "F_DIR", S_IFDIR }, { "F_BLK", S_IFBLK }, { "F_CHR", S_IFCHR },
	{ "F_LNK", S_IFLNK }, { "F_SOCK", S_IFSOCK }, { "F_FIFO", S_IFIFO },
	{ "FS_PROCFS", PROC_SUPER_MAGIC }, { "FS_NFS", NFS_SUPER_MAGIC },
	{ "FS_CDROM", ISOFS_SUPER_MAGIC }, { "FS_UDF", UDF_SUPER_MAGIC },
	{ "FS_AUTOFS", AUTOFS_SUPER_MAGIC },

	C(AF_UNSPEC), C(AF_UNIX), C(AF_INET), C(AF_INET6), C(AF_NETLINK), C(AF_PACKET),
	C(SOCK_STREAM), C(SOCK_DGRAM), C(SOCK_RAW), C(SOCK_SEQPACKET), C(SOCK_CLOEXEC),
	C(SOCK_NONBLOCK), C(SOL_SOCKET), C(SCM_RIGHTS), C(IPPROTO_ICMP), C(IPPROTO_TCP),
	C(IPPROTO_UDP), C(IPPROTO_ICMPV6),

	C(ETHERTYPE_IP), C(ETHERTYPE_IPV6), C(ETHERTYPE_ARP), C(ETHERTYPE_REVARP),
	C(TH_FIN), C(TH_SYN), C(TH_RST), C(TH_PUSH), C(TH_ACK), C(TH_URG),
	{ "TCPS_CLOSED", TCP_CLOSE }, { "TCPS_LISTEN", TCP_LISTEN }, { "TCPS_SYN_SENT", TCP_SYN_SENT },
	{ "TCPS_SYN_RECEIVED", TCP_SYN_RECV }, { "TCPS_ESTABLISHED", TCP_ESTABLISHED },
	{ "TCPS_CLOSE_WAIT", TCP_CLOSE_WAIT }, { "TCPS_FIN_WAIT_1", TCP_FIN_WAIT1 },
	{ "TCPS_FIN_WAIT_2", TCP_FIN_WAIT2 }, { "TCPS_CLOSING", TCP_CLOSING },
	{ "TCPS_LAST_ACK", TCP_LAST_ACK },

	/* The bits of __iobuf->bflags. */
	{ "B_READ", 1 }, { "B_WRITE", 2 }, { "B_ERROR", 4 },
	{ 0 },
};

const struct predefined_constant time_units[] = {
	{ "NANOSECONDS", 1 }, { "MICROSECONDS", 1000 }, { "MILLISECONDS", 1000000 },
	{ "SECONDS", 1000000000 },
	{ 0 },
};

const struct predefined_constant prelude_constants[] = {
	C(STRING_MAX), C(FAULT_ADDRESS), C(FAULT_INDEX), C(FAULT_PACKET), C(FAULT_RANGE), C(FAULT_WIDTH),
	C(ALLOCATION_MARGIN), C(FAULT_SCRATCH), C(FAULT_OPERAND), C(FAULT_NOT_LOADED), C(FAULT_NOT_SAVED),
	C(RANGE_STRING), C(RANGE_STRINGS), C(RANGE_STRING_BYTES),
	C(FORM_PLACE), C(FORM_FUNCTION), C(FORM_MODULE),
	C(FORM_SYMBOL), C(FORM_IMAGE), C(FORM_LINE), C(FORM_LINKED), C(FORM_USER), C(FORM_NAME),
	C(STACK_REAL_DEPTH), C(STACK_COUNT_UNIT), C(STACK_COUNT_IS_SHORT),

	C(STATUS_LOAD_1), C(STATUS_LOAD_5), C(STATUS_LOAD_15), C(STATUS_ONLINE_CPUS), C(STATUS_MEMORY),
	C(STATUS_FREE_MEMORY), C(STATUS_PAGEABLE_MEMORY), C(STATUS_SWAP), C(STATUS_FREE_SWAP),
	C(STATUS_LAST_PID), C(CPU_PACKAGE), C(CPU_NODE), C(CPU_MEGAHERTZ),

	C(KERNEL_FRAMES_MAX), C(NATIVE_FRAMES_MAX), C(USER_FRAMES_MAX), C(STACK_FLAGS_ALL),
	C(STACK_STYLED), C(PLAIN_LOST), C(FRAME_IN_KERNEL), C(FRAME_IN_NATIVE), C(FRAME_MARK),
	C(FLAW_GAP), C(FLAW_NO_RULE), C(FLAW_UNREADABLE), C(FLAW_DEPTH), C(FLAW_NO_TABLE), C(FLAW_LOST),
	C(REGISTER_FRAME), C(REGISTER_EXTRA), C(REGISTER_CALL_RESULT), C(REGISTER_PC),
	C(REGISTER_STACK), C(REGISTER_CFA), C(RECOVER_SAME), C(RECOVER_SUM), C(RECOVER_LOAD),
	C(RULE_ENDS), C(RULE_ENDS_IN_CHILD), C(RULE_IS_SIGNAL), C(RULE_IS_GUESS),
	C(RULE_SWITCHES), C(FLAW_SWITCH), C(RULE_NEEDS_LINK), C(RULE_LOSES_STACK),
	C(RULE_TRUSTS_CALLEE), C(RULE_RESUMES_GOROUTINE), C(FLAW_32_BIT_ARM), C(FRAME_BYTES_MAX),
	C(RULE_NEEDS_REGISTERS), C(RULE_IS_INDEXED), C(RULE_IS_INFERRED), C(RULE_FRAME_POINTER),
	C(RULE_FRAMELESS), C(RULE_PUSHED), C(FIXED_RULES), C(PAGE_ROWS), C(STACK_RING_BYTES),
	C(PIECE_BYTES), C(TICKET_BYTES_MAX), C(RECORD_PIECE), C(RECORD_STACK), C(CACHED_MAPPINGS),
	C(SENT_SLOTS), C(CODE_WINDOW), C(JIT_SLOTS_SEARCHED), C(RULE_IS_PLAIN),
	C(FRAME_IN_JAVA_CODE), C(FRAME_IN_JAVA_BYTECODE), C(FRAME_IN_JAVA_STUB),
	C(FIRST_INTERPRETED_KIND),
	C(INTERPRETER_SENDER_SP), C(INTERPRETER_METHOD),
	C(SEGMENT_FIRST), C(SEGMENT_FREE), C(SEGMENT_HOPS_MAX), C(BYTECODE_BITS), C(COMPILE_ID_BITS),

	C(LANGUAGE_PYTHON), C(FRAME_IN_PYTHON), C(FRAME_PYTHON_ENTRY), C(FLAW_PYTHON),
	C(RECORD_PYTHON_CODE), C(PYTHON_ENTRY_PLACED), C(PYTHON_ENTRY_UNPLACED), C(PYTHON_ENTRY_CUT),
	C(PYTHON_NAME), C(PYTHON_FILE), C(PYTHON_LINES), C(PYTHON_PARTS), C(PYTHON_LINES_MAX),

	C(SYSCALL_NO_RESULT), C(SYSCALL_IS_32_BIT), C(SYSCALL_IS_KILLED), C(RECORDED_ENTRY),
	C(RECORDED_EXIT), C(RECORDED_IN_CALL), C(RECORDED_VALUE), C(RECORDED_SIGNAL), C(RECORDED_END),
	C(FIRST_PRIVATE_ROW), C(PRIVATE_ROWS),
	C(ROWS_PER_ABI), C(ROW_UNKNOWN), C(ROW_SIGRETURN), C(FIRST_SUBCALL_ROW), C(SUBCALL_ROWS),
	C(SYSCALL_ROWS), C(SET_HAS_SUCCESSFUL_EXIT), C(SET_DEPENDS_ON_SUBCALL), C(FROM_STACK_POINTER),
	C(FROM_RESULT), C(RECORDED_WORDS), C(COPY_NOTHING), C(COPY_BYTES), C(COPY_INDIRECT),
	C(COPY_ARRAY), C(COPY_PATH), C(COPY_STRING), C(COPY_STRINGS), C(COPY_VECTORS),
	C(COPY_MESSAGES), C(COUNT_POINTERS), C(COUNT_ENTRIES), C(PLAN_HAS_SUBCALLS), C(PLAN_EXECUTES),
	C(PIECE_MEMORY), C(PIECE_PATH), C(PIECE_COUNT), C(RECORD_PIECES_BYTES), C(CONTROL_BYTES_MAX),

	C(RLIMIT_DATA), C(RLIMIT_STACK), C(S_IFMT), C(ANON_INODE_FS_MAGIC), C(NSFS_MAGIC),
	C(PIPEFS_MAGIC), C(SOCKFS_MAGIC),

	C(COOKIE_EVENT), C(COOKIE_CONDITION), C(COOKIE_FLAGS), C(COOKIE_PLAN), C(COOKIE_POPPED),
	C(SELECTOR_OF_EXIT), C(SELECTOR_MASK), C(CONDITION_ALWAYS), C(PLANS_MAX), C(SHORT_CHAIN_MAX),
	C(CONDITION_REGISTER), C(CONDITION_OF_ALL_BITS),
	C(USER_ENTRY), C(USER_LOOP), C(USER_NEAR_TAIL_CALL), C(USER_FAR_TAIL_CALL), C(USER_RETURN),
	C(USER_RETURN_SITE), C(USER_APPROACH), C(USER_GOROUTINE_END), C(USER_POINT),
	C(USER_AFTER_EXEC), C(USER_FIRES),
	C(USER_HAS_EXIT), C(USER_IS_CALLEE), C(USER_HAS_LOOP), C(USER_IN_GO), C(USER_IN_32_BIT),
	C(ACTIVITY_IN_TARGET), C(ACTIVITY_IN_CHILD),
	C(USER_IF_FOLLOWED), C(USER_MAY_POP), C(USER_BEFORE_EXEC),
	C(USER_BEFORE_LOAD), C(WATCH_CLEAR), C(USER_UNSTOPPED_EXEC),
	C(USER_RESOLVED), C(REMAP_BY_MPROTECT), C(REMAP_BY_MREMAP), C(REMAP_BY_MMAP),
	C(REMAP_CALL_MASK), C(REMAP_AT_WRAPPER_CALL), C(REMAP_BEFORE_SYSCALL),
	C(REMAP_AFTER_SYSCALL), C(REMAP_IN_ANY_PROCESS), C(REMAP_STAYS_WRITABLE),
	C(DISTANT_COPY_MIN),

	C(BPF_FUNC_get_current_pid_tgid), C(BPF_FUNC_get_current_uid_gid),
	C(BPF_FUNC_get_prandom_u32), C(BPF_FUNC_send_signal),
	C(BPF_FUNC_get_smp_processor_id), C(BPF_FUNC_ktime_get_ns), C(BPF_FUNC_ktime_get_boot_ns),
	C(BPF_FUNC_ktime_get_tai_ns), C(BPF_FUNC_jiffies64), C(BPF_FUNC_get_numa_node_id),
	C(BPF_FUNC_get_current_cgroup_id), C(BPF_FUNC_send_signal_thread),
	{ 0 },
};
/* clang-format on */
