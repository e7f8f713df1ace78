# The library's tools on the kernel's functions and memory.
load ../harness/helpers
load ../harness/tools

@test "funccount and funclatency take kernel functions, which may nest" {
	trace_workload "leak_sites pipes" funccount -k alloc_pipe_info
	assert_rows ^FUNC <<<"alloc_pipe_info 50"
	run_vtrace -c 'sleep 0.05' funclatency -m -k '[dh][or]*_nanosleep'
	assert_success
	assert_equal "$(rows_after ^FUNC '$1, $2, ($3 >= 49)' | sort)" $'do_nanosleep 1 1\nhrtimer_nanosleep 1 1'
}

@test "memleak -k counts the kernel's objects that are still held" {
	start_workload leak_sites pipes
	start_vtrace memleak -k -T 0 -p "$WORKLOAD_PID"
	release_workload
	await_workload
	stop_vtrace
	assert_status 0
	# A pipe has two allocations here: itself, and its ring of buffers.
	assert_equal "$(awk '/ bytes in / { n = $4; depth = 0 } ++depth <= 5 && /alloc_pipe_info/ { print n }' \
		<<<"$output" | xargs)" "25 25"
}

# bats test_tags=slow
@test "memleak -k forgets what kfree_rcu() has freed" {
	start_workload leak_sites groups
	start_vtrace memleak -k -T 0 -p "$WORKLOAD_PID"
	release_workload
	await_workload
	stop_vtrace
	assert_status 0
	assert_equal "$(awk '/ bytes in / { n = $4 } /sock_kmalloc/ { print n }' <<<"$output")" 1
}

# bats test_tags=slow
@test "memleak -k counts pages and vmalloc's areas, each once" {
	"$VTRACE" -l tracepoint:vmalloc:alloc_vmap_area &>/dev/null || skip "this kernel has no tracepoint in vmalloc"
	start_workload leak_sites pages
	start_vtrace memleak -k -T 0 -p "$WORKLOAD_PID"
	release_workload
	await_workload
	stop_vtrace
	assert_status 0
	assert_equal "$(awk '/ bytes in / { bytes = $1 } /pipe_write\+/ { n += bytes } END { print n }' <<<"$output")" \
		$((3 * $(page_size)))
	assert_matches "$output" $'\n8388608 bytes in 1 allocations from\n[^\n]*alloc_vmap_area'
	assert_between "$(awk '/ bytes in / { n += $1 } END { print n }' <<<"$output")" 8388608 9500000
}

@test "slabtop and memleak -k see objects that are allocated in bulk" {
	# A ring's first request fills its cache of them with one bulk allocation.
	start_workload ring_calls connect
	start_vtrace memleak -k -T 0 -p "$WORKLOAD_PID"
	release_workload
	await_workload
	stop_vtrace
	assert_status 0
	assert_contains "$output" __io_alloc_req_refill
	trace_workload "ring_calls connect" slabtop -C -r 0
	assert_matches "$output" '__io_alloc_req_refill +8 '
}
