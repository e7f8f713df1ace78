load ../harness/helpers
load ../harness/doctor

teardown() {
	echo 1 >/proc/sys/net/core/bpf_jit_enable
	echo 1 >/proc/sys/kernel/ftrace_enabled
	echo 0 >/proc/sys/kernel/kptr_restrict
	common_teardown
}

# bats test_tags=slow
@test "--doctor finds function probes, and names kptr_restrict" {
	echo 2 >/proc/sys/kernel/kptr_restrict
	run_vtrace --doctor
	assert_success
	assert_row fentry ok
	assert_row kprobes '(ok|limited)'
	assert_row 'kernel functions' ok
	assert_row kptr_restrict limited kernel.kptr_restrict=1
	assert_row 'stacks and symbols' limited kptr_restrict
	assert_row 'cgroup v2' no
}

# bats test_tags=slow
@test "--doctor names the capabilities and settings that deny things" {
	local vtrace=$VTRACE

	echo 0 >/proc/sys/kernel/ftrace_enabled
	VTRACE=setpriv run_vtrace --bounding-set=-sys_admin --inh-caps=-sys_admin "$vtrace" --doctor
	assert_success
	assert_row capabilities limited CAP_SYS_ADMIN
	assert_row tracefs no 'mount -t tracefs'
	assert_row fentry no kernel.ftrace_enabled=1
	assert_row 'kernel functions' no
	assert_row 'system calls' ok
	if [[ $GUEST_KERNEL == 6.* ]]; then
		assert_row perf_event_paranoid limited kernel.perf_event_paranoid=2
		assert_row sampling no CAP_SYS_ADMIN
	fi

	echo 0 >/proc/sys/net/core/bpf_jit_enable
	run_vtrace --doctor
	assert_status 1
	assert_row 'BPF JIT' NO net.core.bpf_jit_enable=1
}

# bats test_tags=slow
@test "the trace buffer is capped to fit a cgroup's memory, and still works" {
	mkdir groups
	mount -t cgroup2 none groups
	echo +memory >groups/cgroup.subtree_control
	mkdir groups/small
	echo 200M >groups/small/memory.max
	# shellcheck disable=SC2016 # for the inner shell and vtrace
	run --separate-stderr unshare -m sh -ec 'echo 0 >groups/small/cgroup.procs
		mount --bind groups /sys/fs/cgroup; exec "$@"' sh "$VTRACE" -s 200000 -c true \
		-e '@@syscall:$__CPID:exit_group:entry { printf("bye\n"); }'
	rmdir groups/small
	echo -memory >groups/cgroup.subtree_control
	umount groups
	assert_status 0
	assert_output bye
	assert_contains "$stderr" 'capped at 32 MB, to stay within a quarter of the memory'
}
