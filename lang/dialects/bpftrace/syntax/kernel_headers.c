/*
 * Stands in for the kernel's headers, and for the C library's if they are not installed. Types and
 * enumerators come from BTF, so only macros are defined here.
 */
#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <net/ethernet.h>
#include <netinet/icmp6.h>
#include <netinet/ip_icmp.h>
#include <poll.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "lang/base/str.h"
#include "lang/dialects/bpftrace/syntax/parser.h"
#include "lang/predefined.h"

/* clang-format off */
#define C(constant) { #constant, (constant) }

/* Part of the kernel's interface, so the same in every release. */
static const struct predefined_constant stable_constants[] = {
	C(AF_LOCAL), C(AF_AX25), C(AF_IPX), C(AF_APPLETALK), C(AF_NETROM), C(AF_BRIDGE),
	C(AF_ATMPVC), C(AF_X25), C(AF_ROSE), C(AF_DECnet), C(AF_NETBEUI), C(AF_SECURITY), C(AF_KEY),
	C(AF_ROUTE), C(AF_RDS), C(AF_PPPOX), C(AF_LLC), C(AF_IB), C(AF_MPLS), C(AF_CAN), C(AF_TIPC),
	C(AF_BLUETOOTH), C(AF_RXRPC), C(AF_ALG), C(AF_NFC), C(AF_VSOCK), C(AF_SMC), C(AF_XDP),
	C(PF_UNSPEC), C(PF_UNIX), C(PF_LOCAL), C(PF_INET), C(PF_INET6), C(PF_NETLINK), C(PF_PACKET),
	C(MSG_OOB), C(MSG_PEEK), C(MSG_DONTROUTE), C(MSG_CTRUNC), C(MSG_TRUNC), C(MSG_DONTWAIT),
	C(MSG_EOR), C(MSG_WAITALL), C(MSG_ERRQUEUE), C(MSG_NOSIGNAL), C(MSG_MORE), C(MSG_ZEROCOPY),
	C(MSG_FASTOPEN), C(SO_REUSEADDR), C(SO_ERROR), C(SO_BROADCAST), C(SO_SNDBUF), C(SO_RCVBUF),
	C(SO_KEEPALIVE), C(SO_LINGER), C(SO_REUSEPORT), C(SO_MARK), C(SOL_IP), C(SOL_IPV6),
	C(ETH_ALEN), C(ETH_HLEN), C(ETH_P_ALL), C(ETH_P_IP), C(ETH_P_IPV6), C(ETH_P_ARP),
	C(ETH_P_8021Q), C(ETH_P_8021AD), C(IPPROTO_HOPOPTS), C(IPPROTO_ROUTING),
	C(IPPROTO_FRAGMENT), C(IPPROTO_NONE), C(INADDR_ANY), C(INADDR_LOOPBACK), C(IP_DF), C(IP_MF),
	C(ICMP_ECHOREPLY), C(ICMP_DEST_UNREACH), C(ICMP_SOURCE_QUENCH), C(ICMP_REDIRECT),
	C(ICMP_ECHO), C(ICMP_TIME_EXCEEDED), C(ICMP_PARAMETERPROB), C(ICMP_TIMESTAMP),
	C(ICMP_NET_UNREACH), C(ICMP_HOST_UNREACH), C(ICMP_PORT_UNREACH), C(ICMP_FRAG_NEEDED),
	{ "ICMPV6_ECHO_REQUEST", ICMP6_ECHO_REQUEST }, { "ICMPV6_ECHO_REPLY", ICMP6_ECHO_REPLY },
	{ "ICMPV6_DEST_UNREACH", ICMP6_DST_UNREACH }, { "ICMPV6_PKT_TOOBIG", ICMP6_PACKET_TOO_BIG },

	C(DT_UNKNOWN), C(DT_FIFO), C(DT_CHR), C(DT_DIR), C(DT_BLK), C(DT_REG), C(DT_LNK),
	C(DT_SOCK), C(DT_WHT), C(S_IFMT), C(S_IFSOCK), C(S_IFLNK), C(S_IFREG), C(S_IFBLK),
	C(S_IFDIR), C(S_IFCHR), C(S_IFIFO), C(S_ISUID), C(S_ISGID), C(S_ISVTX), C(S_IRWXU),
	C(S_IRUSR), C(S_IWUSR), C(S_IXUSR), C(S_IRWXG), C(S_IRGRP), C(S_IWGRP), C(S_IXGRP),
	C(S_IRWXO), C(S_IROTH), C(S_IWOTH), C(S_IXOTH), C(AT_SYMLINK_NOFOLLOW), C(AT_REMOVEDIR),
	C(AT_EMPTY_PATH), C(PATH_MAX), C(NAME_MAX), C(PIPE_BUF), C(POLLIN), C(POLLPRI), C(POLLOUT),
	C(POLLERR), C(POLLHUP),

	C(CLONE_VM), C(CLONE_FS), C(CLONE_FILES), C(CLONE_SIGHAND), C(CLONE_VFORK), C(CLONE_PARENT),
	C(CLONE_THREAD), C(CLONE_NEWNS), C(CLONE_NEWCGROUP), C(CLONE_NEWUTS), C(CLONE_NEWIPC),
	C(CLONE_NEWUSER), C(CLONE_NEWPID), C(CLONE_NEWNET), C(SCHED_FIFO), C(SCHED_RR),
	C(SCHED_BATCH), C(SCHED_IDLE), C(SCHED_DEADLINE), { "SCHED_NORMAL", SCHED_OTHER },
	C(MAP_POPULATE), C(MAP_NORESERVE), C(MAP_HUGETLB), C(MAP_STACK), C(MADV_NORMAL),
	C(MADV_WILLNEED), C(MADV_DONTNEED), C(MADV_FREE), C(MADV_HUGEPAGE),
	C(SHRT_MAX), C(USHRT_MAX), C(INT_MAX), C(INT_MIN), C(UINT_MAX), C(LONG_MAX), C(LLONG_MAX),
	{ 0 },
};
/* clang-format on */

/* The kernel's internal macros, as they are from Linux 6.1 on. */
static const char internal_macros[] =
	"TASK_RUNNING 0\nTASK_INTERRUPTIBLE 1\nTASK_UNINTERRUPTIBLE 2\n__TASK_STOPPED 4\n"
	"__TASK_TRACED 8\nEXIT_DEAD 0x10\nEXIT_ZOMBIE 0x20\nTASK_PARKED 0x40\nTASK_DEAD 0x80\n"
	"TASK_WAKEKILL 0x100\nTASK_WAKING 0x200\nTASK_NOLOAD 0x400\nTASK_NEW 0x800\n"
	"TASK_KILLABLE 0x102\nTASK_STOPPED 0x104\nTASK_IDLE 0x402\nTASK_NORMAL 3\nTASK_REPORT 0x7f\n"
	"TASK_COMM_LEN 16\nMAX_RT_PRIO 100\nMAX_PRIO 140\nDEFAULT_PRIO 120\n"
	"PF_IDLE 2\nPF_EXITING 4\nPF_IO_WORKER 0x10\nPF_WQ_WORKER 0x20\nPF_FORKNOEXEC 0x40\n"
	"PF_MEMALLOC 0x800\nPF_KSWAPD 0x20000\nPF_KTHREAD 0x200000\n"
	"ERESTARTSYS 512\nERESTARTNOINTR 513\nERESTARTNOHAND 514\nENOIOCTLCMD 515\n"
	"ERESTART_RESTARTBLOCK 516\nEPROBE_DEFER 517\nENOTSUPP 524\nEIOCBQUEUED 529\nMAX_ERRNO 4095\n"
	"MSEC_PER_SEC 1000\nUSEC_PER_MSEC 1000\nNSEC_PER_USEC 1000\nUSEC_PER_SEC 1000000\n"
	"NSEC_PER_MSEC 1000000\nNSEC_PER_SEC 1000000000\nHZ CONFIG_HZ\n"
	"VM_READ 1\nVM_WRITE 2\nVM_EXEC 4\nVM_SHARED 8\nVM_GROWSDOWN 0x100\nVM_LOCKED 0x2000\n"
	"PAGE_SIZE (1 << PAGE_SHIFT)\nPAGE_MASK (~(PAGE_SIZE - 1))\nBITS_PER_LONG 64\n"
	"FMODE_READ 1\nFMODE_WRITE 2\nFMODE_EXEC 0x20\nMAY_EXEC 1\nMAY_WRITE 2\nMAY_READ 4\n"
	"MAY_APPEND 8\nMINORBITS 20\nMINORMASK 0xfffff\nSECTOR_SHIFT 9\nSECTOR_SIZE 512\n"
	"DISK_NAME_LEN 32\nREQ_OP_BITS 8\nREQ_OP_MASK 0xff\nREQ_SYNC (1 << __REQ_SYNC)\n"
	"REQ_META (1 << __REQ_META)\nREQ_PRIO (1 << __REQ_PRIO)\nREQ_NOMERGE (1 << __REQ_NOMERGE)\n"
	"REQ_IDLE (1 << __REQ_IDLE)\nREQ_FUA (1 << __REQ_FUA)\nREQ_PREFLUSH (1 << __REQ_PREFLUSH)\n"
	"REQ_RAHEAD (1 << __REQ_RAHEAD)\nREQ_BACKGROUND (1 << __REQ_BACKGROUND)\n"
	"REQ_NOWAIT (1 << __REQ_NOWAIT)\nIFNAMSIZ 16\nSOL_TCP 6\nSOL_UDP 17\n"
	"TCPHDR_FIN 1\nTCPHDR_SYN 2\nTCPHDR_RST 4\nTCPHDR_PSH 8\nTCPHDR_ACK 0x10\nTCPHDR_URG 0x20\n"
	"TCPHDR_ECE 0x40\nTCPHDR_CWR 0x80\nU8_MAX 0xff\nU16_MAX 0xffff\nU32_MAX 0xffffffff\n"
	"U64_MAX 0xffffffffffffffff\nULONG_MAX U64_MAX\nBIT(n) (1UL << (n))\n"
	"KERNEL_VERSION(a, b, c) (((a) << 16) + ((b) << 8) + ((c) > 255 ? 255 : (c)))\n"
	"LINUX_VERSION_CODE __RUNNING_KERNEL_VERSION\nPAGE_SHIFT __RUNNING_PAGE_SHIFT\n";

static bool is_kernels(const char *path)
{
	static const char *const folders[] = {
		"linux/",  "uapi/",   "asm/",	"asm-generic/", "net/",	      "scsi/", "trace/",
		"acpi/",   "crypto/", "drm/",	"kvm/",		"media/",     "rdma/", "sound/",
		"target/", "vdso/",   "video/", "xen/",		"generated/", NULL,
	};

	return starts_with_any(path, folders);
}

static bool serves(const char *path)
{
	return is_kernels(path) ||
	       is_word_in(path,
			  "arpa/inet.h dirent.h errno.h fcntl.h inttypes.h limits.h "
			  "netinet/in.h netinet/ip.h netinet/tcp.h netinet/udp.h poll.h sched.h "
			  "signal.h stdint.h sys/mman.h sys/socket.h sys/stat.h sys/types.h "
			  "sys/un.h time.h unistd.h");
}

static const char *list_macros(struct arena *arena)
{
	/*
	 * The prefixes of the predefined constants that C's headers have too. The rest exist only
	 * in Vue.
	 */
	static const char *const shared[] = { "NULL",  "E",	"SIG",	    "O_",   "AT_",
					      "F_",    "SEEK_", "PROT_",    "MAP_", "AF_",
					      "SOCK_", "SOL_",	"IPPROTO_", NULL };
	const struct predefined_constant *const tables[] = { predefined_constants,
							     stable_constants };
	struct bt_buffer lines = { 0 };

	for (size_t i = 0; i < COUNT_OF(tables); i++)
		for (const struct predefined_constant *row = tables[i]; row->name; row++)
			if (tables[i] == stable_constants || starts_with_any(row->name, shared))
				bt_append(arena, &lines,
					  arena_printf(arena, "%s %" PRId64 "\n", row->name,
						       row->value),
					  SIZE_MAX);
	return bt_append(arena, &lines, internal_macros, SIZE_MAX);
}

const struct header_stand_in bt_kernel_headers = { serves, is_kernels, list_macros };
