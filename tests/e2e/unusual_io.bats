# The library's tools on io_uring, Multipath TCP, and descriptors that change during a call.
# They are here since what they read in the kernel differs from one version to the next.
load ../harness/helpers
load ../harness/tools

# bats test_tags=slow
@test "the file tools see io_uring's opens, stats, transfers and syncs" {
	start_workload ring_calls files
	start_vtrace opensnoop -eF -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_stderr 'vtrace: 1 drop: the kernel does not show the outcome of a request to io_uring or AIO'
	assert_equal "$(rows_after ^PID '$3, $4, $6, $7' | grep -v closed)" "5 0 0640 $PWD/data
-1 ENOENT 0000 $PWD/missing
-1 0 0600 $PWD/direct"
	trace_workload "ring_calls files" whoopens quiet
	assert_contains "$output" "asked io_uring to open quiet"
	trace_workload "ring_calls files" statsnoop
	assert_rows ^PID '$3, $4, $5' <<<"statx ENOENT missing"
	trace_workload "ring_calls files" syncsnoop
	assert_rows ^TIME '$4, $5' <<<"fsync $PWD/data"$'\n'"fdatasync $PWD/direct"
	trace_workload "ring_calls files" fileslower 0
	assert_rows ^TIME '$4, $5, $7' <<-EOF
		W 300 $PWD/data
		R 200 $PWD/data
		W 7 $PWD/direct
		S 0 $PWD/data
		S 0 $PWD/direct
	EOF
	trace_workload "ring_calls files" filetop -i 0
	assert_equal "$(rows_after ^TID | awk '{ r[$8] += $5; w[$8] += $6 }
		END { print r["data"], w["data"], r["direct"], w["direct"] }')" "200 300 0 7"
}

@test "fsinfo sees io_uring's requests, and counts those whose outcome it cannot see" {
	start_workload ring_calls files
	# Only some kernels show the closes at an exit; d_statistics.bats tests those.
	start_vtrace -q -p "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
		syscall::exit_group:entry /pid == $target/ { is_exiting = 1; }
		fsinfo:::create, fsinfo:::read, fsinfo:::write, fsinfo:::fsync, fsinfo:::close
		/pid == $target && !is_exiting && args[0]->fi_fs != "pipefs"/
			{ printf("%s %s %d\n", probename, args[0]->fi_name, args[1]); }'
	finish_workload
	wait_vtrace
	assert_status 0
	assert_equal "$(grep -E ' (closed|data|direct) ' <<<"$output" | tr '\n' ,)" "$(printf '%s,' \
		'create '{closed,data,direct}' 0' 'write data 300' 'read data 200' 'write direct 7' \
		'fsync '{data,direct}' 0' 'close closed '{0,0,0})"
	# One is the quiet open, and two are AIO's reads.
	assert_equal "$(awk '/outcome of a request/ { n += $2 } END { print n }' <<<"$stderr")" 3
}

# bats test_tags=slow
@test "fdleak knows what io_uring opened and closed, however the trace ends" {
	for ending in finish_workload 'kill -KILL' 'kill -INT'; do
		start_workload ring_calls files
		start_vtrace fdleak --no-stacks "$WORKLOAD_PID"
		release_workload
		await_workload
		case $ending in
		*KILL) $ending "$WORKLOAD_PID" ;;
		*INT) $ending "$VTRACE_PID" ;;
		*) $ending ;;
		esac
		wait_vtrace
		assert_success
		assert_rows 'FD +KIND' '$1, $2, ($3 ~ /s$/) ($4 ? " " $4 : "")' <<-EOF
			5 file 1 $PWD/data
			7 socket 1 unix
			8 file 0 $PWD/quiet
			3 left 0
		EOF
	done
}

@test "the TCP tools see io_uring's accepts: repeated, single and into the ring" {
	trace_workload "ring_calls sockets" tcpaccept
	assert_rows ^PID '$2, $5, $7' <<-EOF
		ring_calls 7001 7000
		ring_calls 7002 7000
		ring_calls 7011 7010
		ring_calls 7012 7010
	EOF
	trace_workload "ring_calls sockets" tcplife
	assert_equal "$(rows_after ^PID '$1, $4' | awk -v pid="$WORKLOAD_PID" '$1 == pid { print $2 }' |
		sort | xargs)" "7000 7000 7001 7002 7010 7010 7011 7012"
}

@test "every subflow of Multipath TCP belongs to its process, at both ends" {
	trace_workload multipath tcplife -b
	assert_equal "$(rows_after ^PID '$1, $3, $5, $7, $8' | sort)" "$WORKLOAD_PID 127.0.0.1 127.0.0.1 3000 5000
$WORKLOAD_PID 127.0.0.1 127.0.0.1 5000 3000
$WORKLOAD_PID 127.0.0.1 127.0.0.2 0 0
$WORKLOAD_PID 127.0.0.2 127.0.0.1 0 0"
	trace_workload multipath tcpconnect
	assert_rows ^PID <<<"$WORKLOAD_PID multipath 4 127.0.0.1 127.0.0.1 7000"
}

# bats test_tags=slow
@test "a call is charged to the file that its descriptor stood for when it began" {
	trace_workload reused_descriptor fileslower -a 0
	assert_matches "$output" ' R +10 +[0-9]+ pipe:'
	assert_equal "$(grep -c innocent <<<"$output")" 0
	trace_workload reused_descriptor filetop -a -i 0 -r 0
	assert_matches "$output" ' 1 +0 +10 +0 P pipe:'
	assert_equal "$(grep -c innocent <<<"$output")" 0
	trace_workload reused_descriptor opensnoop -F
	assert_equal "$(rows_after ^PID '$5' | grep fifo)" "$PWD/sub/fifo"$'\n'"$PWD/sub/fifo"
	trace_workload reused_descriptor fdleak
	assert_equal "$(grep -c innocent/ <<<"$output")" 0
	assert_contains "$output" " fifo"
}

# bats test_tags=slow
@test "fdleak finds a descriptor that an ioctl returns, and leaves out older ones" {
	trace_workload ioctl_descriptor fdleak --no-stacks
	assert_rows 'FD +KIND' '$1, $2' <<<$'4 file\n1 left'
	assert_matches "$output" ' 4  file +[0-9.]+s  net:'
}

@test "cs_pid knows the sockets that io_uring made" {
	start_workload ring_calls connect
	start_vtrace -q -p "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
		tcp:::connect-request /pid == $target && args[4]->tcp_dport == 7020/ {
			printf("%d\n", args[1]->cs_pid);
		}'
	finish_workload
	wait_vtrace
	assert_success
	assert_output "live"$'\n'"$WORKLOAD_PID"
}
