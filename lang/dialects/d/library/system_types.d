/* Types and constants that DTrace finds in Solaris's, macOS's or FreeBSD's kernel, as Linux has them. */

typedef unsigned int major_t, minor_t, useconds_t;
typedef int zoneid_t, projid_t, taskid_t, poolid_t;
typedef short pri_t;
typedef int wchar_t;
typedef uint64_t u_offset_t, diskaddr_t, len_t;
typedef uint64_t user_addr_t, user_size_t, user_ulong_t;
typedef int64_t user_ssize_t, user_long_t;
typedef ulong_t pthread_t;

typedef struct iovec iovec_t;
typedef struct pollfd pollfd_t;

/* Linux's kernel defines these two structs only under other names. */

struct timespec {
	time_t tv_sec;
	long tv_nsec;
};

struct timeval {
	time_t tv_sec;
	long tv_usec;
};

/* With -32, each NAME__32 replaces the type NAME. */

struct timespec__32 { int32_t tv_sec, tv_nsec; };
struct timeval__32 { int32_t tv_sec, tv_usec; };
typedef struct timespec__32 timespec_t__32;

inline int B_FALSE = 0;
inline int B_TRUE = 1;

inline int S_IFMT = 0170000;
inline int S_IFIFO = 0010000;
inline int S_IFCHR = 0020000;
inline int S_IFDIR = 0040000;
inline int S_IFBLK = 0060000;
inline int S_IFREG = 0100000;
inline int S_IFLNK = 0120000;
inline int S_IFSOCK = 0140000;

/* O_LARGEFILE and three other flags share four bits, in an order that depends on the processor. */
inline int O_LARGEFILE = 0740000 & ~(O_DIRECT | O_DIRECTORY | O_NOFOLLOW);
inline int MAP_NORESERVE = 0x4000;

/* Flags that Linux lacks, and that are therefore never set. */
inline int O_XATTR = 0;
inline int O_NOLINKS = 0;
inline int O_SEARCH = 0;
inline int O_EXEC = 0;
inline int MAP_ALIGN = 0;
inline int MAP_TEXT = 0;
inline int MAP_INITDATA = 0;

/* BTF does not describe the kernel's global variables, so the best-known ones are declared here. */

extern unsigned long avenrun[3];
extern char linux_banner[256], linux_proc_banner[256];
extern char *saved_command_line;
extern unsigned int nr_cpu_ids;
extern int crashing_cpu, nr_threads, max_threads, panic_timeout;
extern struct pid *cad_pid;
extern struct task_struct init_task;
extern struct mm_struct init_mm;
extern struct net init_net;
extern struct uts_namespace init_uts_ns;
extern struct pid_namespace init_pid_ns;

/* The second argument of pcap(). */
inline int PCAP_NULL = 0;
inline int PCAP_ETHER = 1;
inline int PCAP_PPP = 9;
inline int PCAP_IP = 12;
inline int PCAP_WIFI = 105;
inline int PCAP_IPOIB = 242;
