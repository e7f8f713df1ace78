# The library's tools for mounts, slab caches and round trips, and the built-ins that such tools use.
load ../harness/helpers
load ../harness/tools

@test "mountsnoop decodes the old and the new calls" {
	mkdir a b
	start_workload privileged_calls mounts

	local namespace
	namespace=$(stat -Lc %i "/proc/$WORKLOAD_PID/ns/mnt")
	start_vtrace mountsnoop -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_success
	assert_equal "$(rows_after ^COMM '$1, $2, $3, $4' | uniq)" "privileged_call $WORKLOAD_PID $WORKLOAD_PID $namespace"
	assert_equal "$(rows_after ^COMM | cut -d ' ' -f 5-)" \
		'mount("scratch", "a", "tmpfs", MS_NOSUID|MS_NODEV, "size=1m") = 0
umount2("a", 0) = 0
umount2("a", 0) = -1 EINVAL (Invalid argument)
fsopen("tmpfs", FSOPEN_CLOEXEC) = 3
fsconfig(3, FSCONFIG_SET_STRING, "size", "2m", 0) = 0
fsconfig(3, FSCONFIG_CMD_CREATE, NULL, NULL, 0) = 0
fsmount(3, 0, MOUNT_ATTR_NOEXEC) = 4
move_mount(4, "", AT_FDCWD, "b", MOVE_MOUNT_F_EMPTY_PATH) = 0
open_tree(AT_FDCWD, "b", OPEN_TREE_CLONE) = 5
mount_setattr(AT_FDCWD, "b", AT_RECURSIVE, {attr_set=MOUNT_ATTR_RDONLY, attr_clr=0, propagation=0, userns_fd=0}, 32) = 0
fspick(AT_FDCWD, "b", FSPICK_CLOEXEC) = 6'
}

@test "cachestat counts every page of the large folios that faults map" {
	[[ $(stat -fc %T .) == @(ext*|xfs) ]] || skip "needs a folder on ext4 or XFS"
	trace_workload 'cached_file file map' cachestat -i 0

	# Each CPU may hold back less than one batch of the process's count.
	local cpus slack
	cpus=$(nproc --all)
	slack=$((cpus * (cpus > 16 ? 2 * cpus : 32)))
	assert_between "$(rows_after HITS '$1')" $((8192 - slack)) $((8192 + slack))
}

@test "an interrupt is no work of the process that it finds running, but the arrival of its own packet is" {
	run_vtrace -c "$WORKLOADS/tcp_traffic talk" -o trace -e '#pragma vtrace import "lib/interrupted.pb"
		@@sample:*:clock:997 when (is_work_of_target()) { sampled++; }
		@@tracepoint:net:netif_receive_skb when (ipl == 1 && is_work_of_target()) { received = 1; }
		@@END { printf("%d %d\n", sampled, received); }' </dev/null
	assert_status 0
	assert_equal "$(<trace)" "0 1"
}

@test "slabtop counts a cache's objects and kmalloc's blocks, under their callers" {
	start_workload privileged_calls objects
	start_vtrace slabtop -C -i 0 -r 0 -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	# An interrupt may allocate during a clause, which is a loss.
	assert_status 0
	assert_equal "$(awk '$1 == "filp" { print $2 }' <<<"$output")" 1000
	assert_equal "$(awk '/^[^ ]/ { cache = $1 } cache == "kmalloc-1k" && /alloc_pipe_info/ { print $2, $3 }' \
		<<<"$output")" "500 512000"
}

@test "tcprtt has a histogram for each address of the target's connections" {
	start_workload tcp_traffic talk
	start_vtrace tcprtt -eB4 -p "$WORKLOAD_PID"
	"$WORKLOADS/tcp_traffic" talk </dev/null >/dev/null
	finish_workload
	wait_vtrace
	assert_success
	assert_equal "$(buckets | cut -d ' ' -f 1 | sort -u)" $'127.0.0.1\n127.0.0.3'
}

@test "tcprtt agrees with the kernel's own round-trip time" {
	start_workload round_trip
	start_vtrace tcprtt -e -L 7201 -A 127.0.0.1 -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_success
	assert_equal "$(buckets | awk '{ print $NF }')" 1
	assert_equal "$(awk '$1 == "average" { print $2 }' <<<"$output")" "$workload_rest"
}

@test "has_tracepoint leaves out the clauses for other kernels, and takes only a name" {
	run_vtrace -e '@@tracepoint:no:such_thing when (has_tracepoint("such_thing") && __arg1->x) { exit(1); }
		@@kernel:*:no_such_function:entry when (__pid && !has_tracepoint("sched_switch")) { exit(1); }
		@@BEGIN when (!has_tracepoint("such_thing")) {
			printf("%d %d\n", has_tracepoint("sched_switch"), has_tracepoint("such_thing"));
			printf("%s %s\n", drop_reason_name(SKB_DROP_REASON_TCP_CSUM), drop_reason_name(65537));
			exit();
		}'
	assert_success
	assert_output $'1 0\nTCP_CSUM 65537'
	run_vtrace -qn 'BEGIN /has_tracepoint("sched:sched_switch")/ { exit(0); }'
	assert_status 1
	assert_contains "$stderr" 'has_tracepoint() takes one name in quotes'
}
