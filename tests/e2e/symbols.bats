# Names that depend on what the kernel tells of processes. tests/host/symbols.bats has the rest.
load ../harness/helpers
load ../harness/names

FIRST=$WORKLOADS/named_code
OTHER=$WORKLOADS/other_code
VDSO=time VDSO_32=__vdso_time
! on_arm64 || VDSO=__kernel_gettimeofday VDSO_32=__vdso_gettimeofday

@test "processes that came and went unseen keep their names, across fork, exec and dlopen" {
	start_naming_late
	"$FIRST" own libc vdso stub fork own load "$WORKLOADS/libfirst.so" first_plugin \
		exec "$OTHER" own libc
	assert_names 'named_code`first_program' 'libc.so.6`getppid' "[vdso]\`$VDSO" \
		'named_code`getpgrp@plt' 'named_code`first_program' 'libfirst.so`first_plugin' \
		'other_code`other_program' 'libc.so.6`getppid'
}

@test "a process that was there first keeps its names, and hands them to a child" {
	start_workload named_code hold own fork own leave load "$WORKLOADS/libfirst.so" first_plugin
	start_naming_late
	finish_workload
	assert_names 'named_code`first_program' 'named_code`first_program' 'libfirst.so`first_plugin'
}

@test "a program that was deleted before the start, or after its exec, keeps its names" {
	cp "$FIRST" copy
	start_process ./copy hold own
	rm copy
	start_naming
	finish_workload
	mkdir later
	cp "$OTHER" later/copy
	start_process later/copy hold own
	rm later/copy
	await_open '*/later/copy*'
	finish_workload
	assert_names 'copy`first_program' 'copy`other_program'
}

@test "other processes' files are opened unless each clause starts with in_target()" {
	local shell=$BASHPID predicate held=()

	cp "$OTHER" bystander
	start_process ./bystander hold own
	for predicate in 'in_target() && __arg1' '__pid == '"$shell"' || in_target()' 'in_target(curthread)'; do
		start_vtrace -p "$shell" -e '@@BEGIN { printf("live\n"); }
			@@syscall:*:getppid:entry when ('"$predicate"') { @[symbol_of(__arg1)] = count(); }'
		held+=("$(find "/proc/$VTRACE_PID/fd" -lname "$PWD/bystander" | wc -l)")
		stop_vtrace
		assert_success
	done
	finish_workload
	assert_equal "${held[*]}" '0 1 1'
}

@test "a filesystem can be unmounted once its programs have ended, and they keep their names" {
	local before after

	mkdir disk
	start_process unshare -m sh -c 'mount -t tmpfs none disk && cp "$@" disk && echo && read -r _' \
		sh "$FIRST" "$OTHER"
	local inside=(nsenter -t "$WORKLOAD_PID" -m -w)

	start_process "${inside[@]}" disk/named_code hold own
	before=$WORKLOAD_PID
	start_naming
	start_process "${inside[@]}" disk/other_code hold own
	after=$WORKLOAD_PID
	await_open '*/disk/other_code*'
	WORKLOAD_PID=$after finish_workload
	WORKLOAD_PID=$before finish_workload
	await_open '/memfd:*/disk/named_code*'
	await_open '/memfd:*/disk/other_code*'
	"${inside[@]}" umount disk
	assert_names 'other_code`other_program' 'named_code`first_program'
}

@test "a program too large to copy does not block an unmount, and keeps its names" {
	mkdir disk
	start_process unshare -m sh -c 'mount -t tmpfs none disk && cp "$1" disk &&
		truncate -s 100M disk/named_code && echo && read -r _' sh "$FIRST"
	local inside=(nsenter -t "$WORKLOAD_PID" -m -w)
	start_process "${inside[@]}" disk/named_code hold own
	start_naming
	finish_workload
	await_open '/memfd:*/disk/named_code*'
	while [[ -n $(find "/proc/$VTRACE_PID/fd" -lname '*/named_code' 2>/dev/null) ]]; do :; done
	"${inside[@]}" umount disk
	assert_names 'named_code`first_program'
}

@test "a program in another mount namespace is not taken for ours of that path" {
	mkdir inside
	cp "$OTHER" inside/copy
	start_naming
	start_process unshare -m sh -c \
		"mount -t tmpfs none inside && cp $FIRST inside/copy && exec inside/copy hold own"
	await_open '*/inside/copy*'
	finish_workload
	assert_names 'copy`first_program'
}

@test "a program on overlayfs has names, also when it was copied up" {
	[[ -z ${GUEST_KERNEL-} ]] || modprobe overlay
	mkdir layers
	start_naming
	start_process unshare -m sh -ec "mount -t tmpfs none layers; cd layers
		mkdir lower upper work merged; mount -t tmpfs none lower; cp $FIRST $OTHER lower
		mount -t overlay -o lowerdir=lower,upperdir=upper,workdir=work none merged
		touch merged/other_code
		exec merged/named_code hold own exec merged/other_code hold own"
	await_open '*/merged/named_code*'
	release_workload
	await_workload
	await_open '*/merged/other_code*'
	finish_workload
	assert_names 'named_code`first_program' 'other_code`other_program'
}

# bats test_tags=slow
@test "a 32-bit program has names, in its vDSO too" {
	start_workload named_code32 hold own vdso
	start_naming
	finish_workload
	assert_names 'named_code32`first_program' "[vdso]\`$VDSO_32"
}

# bats test_tags=slow
@test "lost notes are reported, and no library is named that may have been replaced" {
	start_naming_late
	taskset -c 0 "$FIRST" own load "$WORKLOADS/libfirst.so" first_plugin unload flood 10000 \
		load "$WORKLOADS/libsecond.so" second_plugin exec "$OTHER" own
	stop_naming
	assert_contains "$stderr" 'faster than could be followed'
	assert_output $'named_code`first_program\nADDRESS\nADDRESS\nADDRESS'
}
