# D's plockstat provider, on the system's own glibc.
# shellcheck disable=SC2016 # D's $target
load ../harness/helpers

# Each line has the probe, the number of the lock in the workload, and the other two arguments.
assert_lock_events() {
	start_workload "$1"
	start_vtrace -q -p "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
		plockstat$target::: /tid == pid && (uint64_t)(arg0 - $1) < 2048/ {
			printf("%s %d %d %d\n", probename, (arg0 - $1) / 256, arg1, arg2);
		}
		plockstat$target:::mutex-block, plockstat$target:::rw-block /tid == pid/ { blocks++; }
		END { printf("%d blocks\n", blocks); }' "$line"
	finish_workload
	wait_vtrace
	assert_success
	assert_output <<-EOF
		live
		mutex-acquire 1 0 0
		mutex-acquire 1 1 0
		mutex-release 1 1 0
		mutex-release 1 0 0
		mutex-error 2 1 0
		mutex-acquire 0 0 0
		mutex-block 0 0 0
		mutex-blocked 0 0 0
		mutex-error 0 110 0
		mutex-release 0 0 0
		mutex-acquire 0 0 0
		mutex-release 0 0 0
		mutex-spin 3 0 0
		mutex-spun 3 0 -1
		mutex-block 3 0 0
		mutex-blocked 3 1 0
		mutex-acquire 3 0 -1
		mutex-release 3 0 0
		mutex-block 4 0 0
		mutex-blocked 4 1 0
		mutex-acquire 4 0 0
		mutex-release 4 0 0
		mutex-acquire 0 0 0
		mutex-release 0 0 0
		mutex-block 0 0 0
		mutex-blocked 0 1 0
		mutex-acquire 0 0 0
		mutex-release 0 0 0
		rw-block 5 0 0
		rw-blocked 5 0 1
		rw-acquire 5 0 0
		rw-release 5 0 0
		rw-block 5 1 0
		rw-blocked 5 1 1
		rw-acquire 5 1 0
		rw-error 5 0 35
		rw-release 5 1 0
		6 blocks
	EOF
}

# bats test_tags=slow
@test "plockstat sees each use of a mutex or an rwlock" {
	assert_lock_events pthread_locks
}

# bats test_tags=slow
@test "plockstat knows the locks of a 32-bit program, or refuses it on arm64" {
	if on_arm64; then
		start_workload pthread_locks32
		run_vtrace -q -p "$WORKLOAD_PID" -n 'plockstat$target:::mutex-acquire {}'
		assert_status 1
		assert_contains "$stderr" "'pthread_locks32' is 32-bit ARM code"
	else
		assert_lock_events pthread_locks32
	fi
}

@test "Vue has plockstat's probes" {
	start_workload pthread_locks
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@plockstat'"$WORKLOAD_PID"':::rw-blocked when (__tid == __pid) {
			printf("%d %d %d\n", (__arg1 - '"$line"') / 256, __arg2, __arg3);
		}'
	finish_workload
	wait_vtrace
	assert_success
	assert_output $'live\n5 0 1\n5 1 1'
}

@test "a cancelled wait counts as a loss, and one that the process's end cuts short does not" {
	start_workload cancelled_wait
	start_vtrace -q -p "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
		plockstat$target:::mutex-acquire { n++; }'
	finish_workload
	wait_vtrace
	assert_status 0
	assert_matches "$stderr" '^[a-z]+: 1 drop: .*cancelled$'
}
