#pragma vtrace summary "Each check of a capability, and whether it was granted"
#pragma vtrace about "A denied check need not fail the call, since the kernel may try another way. The result is that \
of the process's capabilities; a security module can still refuse. A kernel without the tracepoint cap_capable needs \
probes of kernel functions."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -x --failed flag "Only checks that are denied"
#pragma vtrace option -u --unique flag "Only a process's first check of each capability with each result"
#pragma vtrace option -v --verbose flag "Also the checks of CAP_SYS_ADMIN that come with reserving memory"
#pragma vtrace option -K --kernel-stack flag "Add the kernel's stack"
#pragma vtrace option -U --user-stack flag "Add the process's stack"

enum {
	SYS_ADMIN = 21,
	NEW_NAMESPACES = 0x7e020000, /* the CLONE_NEW flags of clone() */
	STYLE = ($kernel_stack ? STACK_KERNEL : 0) | ($user_stack ? STACK_USER : 0)
};

/*
 * Whether the system call reserves memory. The kernel then checks for CAP_SYS_ADMIN, to see whether
 * the process may use the administrator's reserve. The tracepoint does not say why a check is made,
 * so this goes by the call.
 */
int reserves_memory(String call)
{
	if (call == "clone")
		return !(syscall_argument(1) & NEW_NAMESPACES);
	if (call == "clone3")
		return can_read(syscall_argument(1)) && !(*(unsigned *)syscall_argument(1) & NEW_NAMESPACES);
	return !call || call == "mmap" || call == "mmap2" || call == "brk" || call == "mprotect" ||
	       call == "pkey_mprotect" || call == "mremap" || call == "execve" || call == "execveat" ||
	       call == "fork" || call == "vfork" || call == "shmget";
}

void show(int capability, int is_denied)
{
	if (__pid == __trcid || ($failed && !is_denied))
		return;

	String call = syscall_name();

	if (capability == SYS_ADMIN && !$verbose && reserves_memory(call))
		return;
	if ($unique && seen[__pid, process_label(), capability, is_denied]++)
		return;
	printf("%#.0A %-6d %-7d %-16s %-3d %-22s %-7s %s\n", timestamp(), __uid, __pid, __pname, capability,
	       decode("capability", capability), is_denied ? "denied" : "granted", call ? call : "-");
	if (STYLE)
		printf("%t\n", call_stack(STYLE));
}

@@BEGIN
{
	printf("TIME     UID    PID     COMM             CAP NAME                   RESULT  SYSCALL\n");
}

@@tracepoint:capability:cap_capable
when (has_tracepoint("cap_capable") && in_target())
{
	show(__arg4, __arg5 != 0);
}

@@kernel:vmlinux:cap_capable:exit
when (!has_tracepoint("cap_capable") && in_target())
{
	show(__arg3, __rv != 0);
}
