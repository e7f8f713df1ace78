load ../harness/helpers

@test "whowrites shows each change with its stack" {
	start_workload writers
	start_vtrace whowrites -p "$WORKLOAD_PID" --changes level
	finish_workload
	wait_vtrace
	assert_success
	assert_matches "$output" "pid $WORKLOAD_PID, tid [0-9]+\) wrote level: 5 -> -1
  at writers.c:$(grep -n 'level = value' "$ROOT/tests/workloads/writers.c" | cut -d: -f1)
[^(]*set_level[^(]*old_thread.*wrote level: -1 -> 7
[^(]*set_level[^(]*new_thread.*tid $WORKLOAD_PID\) wrote level: 7 -> 8
[^(]*vfs_read[^(]*main"
	assert_equal "$(grep -c wrote <<<"$output")" 3
}

@test "a program behind a wrapper is watched by its path" {
	run_vtrace -c "env $WORKLOADS/writers" whowrites -l "$WORKLOADS/writers" config.ratio </dev/null
	assert_success
	assert_contains "$output" 'wrote config.ratio: 0.5 -> 2.25'
	run_vtrace -c true whowrites -l "$WORKLOADS/writers" level
	assert_status 1
	assert_contains "$stderr" "the watchpoint on 'level' was never set in writers"
}

@test "what cannot be watched is refused by name, and the rest is listed" {
	start_workload writers
	while IFS='|' read -r variable message; do
		run_vtrace whowrites -p "$WORKLOAD_PID" -l a.out "$variable"
		assert_status 1
		assert_contains "$stderr" "$message"
	done <<-'EOF'
		levle|no variable 'levle' in writers; did you mean 'level'?
		config|'config' has a size of 40 bytes
		config.flag|'config.flag' is a bit-field
		config.size|has no member 'size'
		config.sizes[4]|index 4 is outside short[4]
		packed.second|'packed.second' is not aligned
		per_thread|'per_thread' is thread-local
		main|'main' is a function
		0x1002/4|needs an address that is a multiple of 4
		0x1000/3|size is 1, 2, 4 or 8 bytes, not 3
		0xffffffff81000000|is in the kernel
	EOF
	run_vtrace -p "$WORKLOAD_PID" -n "$(printf 'watch$target::0x10%d0:write {}' 1 2 3 4 5)"
	assert_status 1
	assert_contains "$stderr" "cannot watch '0x1050': no debug register is free"
	run_vtrace whowrites level
	assert_status 1
	assert_contains "$stderr" 'a watchpoint needs one process'
	run_vtrace -l "watch:$WORKLOAD_PID:a.out:lev*"
	assert_output "watch:$WORKLOAD_PID:writers:level:access"$'\n'"watch:$WORKLOAD_PID:writers:level:write"
}

@test "a thread that stays half created while the watchpoint is set counts as a loss" {
	start_workload slow_clone
	[[ $line == stalled ]] || skip 'needs userfaultfd, and Linux 6.9'
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@watch:target:a.out:level:write { printf("%d\n", __args->new); }'
	finish_workload
	wait_vtrace
	assert_status 0
	assert_output live
	assert_contains "$stderr" 'took over a second to create a thread'
}

@test "each thread that starts while the watchpoint is being set fires it once" {
	start_workload crowd_writers
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@watch:target:a.out:level:write { writes++; }
		@@END { printf("%d\n", writes); }'
	finish_workload
	wait_vtrace
	assert_success
	assert_output "live"$'\n'"$workload_rest"
}
