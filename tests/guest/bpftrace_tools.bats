# The tools of Debian's bpftrace packages, unchanged. They watch every process.
# shellcheck disable=SC2154 # the helpers set $stderr

load ../harness/helpers

OLD=0.17 NEW=0.27
# One test loads nearly eighty scripts, and an emulated CPU is slow to analyse libcrypto.
TEST_TIMEOUT=$((5 * TEST_TIMEOUT))

setup() {
	common_setup
	[[ -d /bpftrace-tools/$OLD && -d /bpftrace-tools/$NEW ]] ||
		skip "scripts/unpack could not get versions $OLD and $NEW of Debian's bpftrace"
}

# trace VERSION TOOL COMMAND...
trace() {
	start_vtrace -q "/bpftrace-tools/$1/$2.bt"
	(cd / && exec_clean "${@:3}")
	stop_vtrace
	assert_status 0
}

# trace_part VERSION TOOL PART
trace_part() {
	trace "$1" "$2" "$WORKLOADS/tool_events" "$3"
}

# assert_fields AWK-PROGRAM LINE...
assert_fields() {
	assert_equal "$(awk "$1" <<<"$output")" "$(printf '%s\n' "${@:2}")"
}

@test "opensnoop, statsnoop, syncsnoop, dcsnoop and vfscount see a program's use of files" {
	trace_part "$NEW" opensnoop files
	assert_fields '$2 == "tool_events" && /null|absent/ { print $3, $4, $5 }' \
		"3 0 /dev/null" "-1 2 /sys/kernel/absent"
	trace_part "$OLD" opensnoop files
	assert_fields '$2 == "tool_events" && /null|absent/ { print $3, $4, $5 }' \
		"3 0 /dev/null" "-1 2 absent"
	trace_part "$OLD" statsnoop files
	assert_fields '$2 == "tool_events" { print $3, $4 }' "2 /absent"
	trace_part "$NEW" syncsnoop files
	assert_fields '$3 == "tool_events" { print $4 }' \
		tracepoint:syscalls:sys_enter_{fsync,fsync,fsync,fdatasync}
	trace_part "$NEW" dcsnoop files
	assert_fields '$3 == "tool_events" && $4 == "R" && /absent/ { print $5; exit }' absent
	trace_part "$OLD" vfscount files
	assert_fields '/^@.vfs_fallocate\]/ { calls += $2 } END { print calls }' 4
}

@test "execsnoop, killsnoop, naptime, setuids, capable, threadsnoop and syscount see processes" {
	trace_part "$NEW" execsnoop processes
	assert_fields '$4 == "sleep" { print $4, $5, $6 }' "sleep 0.002 0"
	trace_part "$NEW" killsnoop processes
	assert_fields '$3 == "tool_events" { print $4, $5 == $2, $6 }' "SIGUSR2 1 0" "SIGTERM 0 -3"
	trace_part "$OLD" naptime processes
	assert_fields '$5 == "tool_events" { print $6 }' 0.003
	trace_part "$OLD" setuids processes
	assert_fields '$3 == "tool_events" { print $4, $5, $6, $7 }' \
		"0 setfsuid uid=77 (prevuid=0)" "0 setuid uid=65534 (0)"
	trace_part "$NEW" capable processes
	assert_fields '$4 == "tool_events" && $5 == 7 { print $6 }' CAP_SETUID CAP_SETUID
	trace_part "$NEW" threadsnoop processes
	assert_fields '$3 == "tool_events" { print $4 }' thread_main
	trace_part "$NEW" syscount calls
	assert_between "$(awk -v number="$(on_arm64 && echo 173 || echo 110)" \
		'$1 == "@syscall[" number "]:" { print $2 }' <<<"$output")" 20000 20010
}

@test "tcpconnect, tcpaccept, tcplife, tcpsynbl, undump and gethostlatency see the network" {
	trace_part "$OLD" tcpconnect network
	assert_fields '$3 == "tool_events" { print $4, $5, $6, $7 }' "127.0.0.1 7002 127.0.0.1 7001"
	trace_part "$NEW" tcpaccept network
	assert_fields '$3 == "tool_events" { print $4, $5, $6, $7, $8 }' \
		"127.0.0.1 7002 127.0.0.1 7001 0/5"
	trace_part "$NEW" tcplife network
	assert_fields '$4 == 7002 { print $2, $6, $7, $8 }' "tool_event 7001 3 0"
	trace_part "$OLD" tcpsynbl network
	assert_fields '/^@backlog\[5\]/ { getline; print $1, $2 }' "[0] 1"
	trace_part "$NEW" undump network
	assert_fields '$2 == "tool_events" { print $4, $5 }' '3 hi\x01'
	trace_part "$OLD" gethostlatency network
	assert_fields '$3 == "tool_events" { print $5 }' 127.0.0.9
}

@test "bitesize and biolatency see reads of a disk" {
	local read=(dd if=/dev/nullb0 of=/dev/null bs=8192 count=7 iflag=direct status=none)

	modprobe null_blk gb=1
	trace "$OLD" bitesize "${read[@]}"
	assert_fields '/@\[dd\]/ { getline; print $1, $2, $3 }' "[8K, 16K) 7"
	trace "$NEW" biolatency "${read[@]}"
	rmmod null_blk
	assert_fields '/^\[/ { count += $(/,/ ? 3 : 2) } END { print count }' 7
}

# bats test_tags=slow
@test "every tool loads and attaches, except those that need what the guest lacks" {
	local tool failures=()
	# bpftrace fails on the same: a function that has left libpthread, and a member that was renamed.
	local expected=("$OLD/threadsnoop" "$NEW/runqlen")

	[[ $GUEST_KERNEL == 6.* ]] || expected[1]=$OLD/runqlen
	if [[ ${GUEST_KERNEL%-rt} == 6.1 ]]; then
		expected+=("$NEW"/{biosnoop,biostacks}) # block_io_start came later
	else
		expected+=("$OLD/swapin") # swap_readpage was renamed
	fi
	modprobe -a raid0 xfs
	cd /bpftrace-tools
	for tool in {"$OLD","$NEW"}/*.bt; do
		run_vtrace -q --dry-run "$tool"
		((status == 0)) || failures+=("${tool%.bt}")
	done
	assert_equal "$(printf '%s\n' "${failures[@]}" | sort)" "$(printf '%s\n' "${expected[@]}" | sort)"
}
