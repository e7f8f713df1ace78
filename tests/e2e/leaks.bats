# Where fdleak and memleak say that a leak comes from.
load ../harness/helpers
load ../harness/tools

# The lines with figures, each stack reduced to the workload's innermost by_ function.
sites() {
	awk '/^ *[-+]?[0-9]+ (opened|bytes|[a-z]+:)/ { sub(/, [0-9]+s old/, ""); $1 = $1; print; is_named = 0 }
		$1 ~ /^by_/ && !is_named++ { sub(/\+.*/, "", $1); print $1 }' <<<"$output"
}

# bats test_tags=slow
@test "fdleak gives each socket's ends and state, and groups descriptors by stack" {
	trace_workload "leak_sites sockets" fdleak
	local server="tcp 127.0.0.1:${workload_rest%% *}"

	assert_matches "$output" " 8  accepted +[0-9.]+s  $server -> 127.0.0.1:[0-9]+ CLOSE_WAIT"$'\n6 left open\n'
	assert_equal "$(sites | head -3)" "3 opened by
by_accept
3 accepted: $server -> * CLOSE_WAIT (fd 6)"
	assert_equal "$(sites | grep '^1 socket' | sort)" "1 socket: $server -> * LISTEN (fd 3)
1 socket: unix door -> * UNCONNECTED (fd 5)
1 socketpair: unix * -> * DISCONNECTED (fd 4)"
}

# bats test_tags=slow
@test "memleak follows mappings that are cut, moved and replaced, and counts a mapped block once" {
	trace_workload "leak_sites mappings" memleak
	assert_equal "$(sites)" "$((4296 * $(page_size))) bytes in 1 allocations from
by_cutting
1000000 bytes in 1 allocations from
by_malloc
$((37 * $(page_size))) bytes in 1 allocations from
by_opening
$((12 * $(page_size))) bytes in 1 allocations from
by_opening_new
$((9 * $(page_size))) bytes in 1 allocations from
by_moving"
}
