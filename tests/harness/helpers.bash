# Loaded by every bats file. docs/development/testing.md describes the functions.

bats_require_minimum_version 1.5.0
source "${BASH_SOURCE[0]%/*}/env.bash"

# A file that defines its own setup or teardown calls these from it.
common_setup() {
	cd "$BATS_TEST_TMPDIR" || return
	start_watchdog
}

common_teardown() {
	kill_descendants $$
}

setup() {
	common_setup
}

teardown() {
	common_teardown
}

# Skips

guest_only() {
	[[ -n ${GUEST_KERNEL-} ]] || skip "only in a guest: ${1:?a skip needs a reason}"
}

page_size() {
	awk '/^KernelPageSize/ { print $2 * 1024; exit }' /proc/self/smaps
}

host_only() {
	[[ -z ${GUEST_KERNEL-} ]] || skip "only on the host: ${1:?a skip needs a reason}"
}

need_shared() {
	[[ -d $SHARED ]] || skip "needs the published scripts in ../shared, beside the checkout"
}

# Assertions

fail() {
	printf '%s\n' "$@" >&2
	return 1
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
	[[ $1 != "$2" ]] || return 0
	diff -u --label expected --label actual <(printf '%s\n' "$2") <(printf '%s\n' "$1") >&2
	return 1
}

# assert_contains TEXT FIXED-STRING
assert_contains() {
	[[ $1 == *"$2"* ]] || fail "expected to find: $2" "in:" "$1"
}

# assert_matches TEXT REGEX
assert_matches() {
	[[ $1 =~ $2 ]] || fail "expected to match: $2" "in:" "$1"
}

# assert_between NUMBER LEAST MOST
assert_between() {
	(($2 <= $1 && $1 <= $3)) || fail "expected from $2 to $3, not $1"
}

# Sampling is statistical, and the machine may be busy.
assert_near() {
	((${1:-0} * 2 > $2 && $1 * 2 < $2 * 3)) || fail "expected about $2 samples, not '$1'"
}

assert_status() {
	((status == $1)) ||
		fail "expected status $1, got $status" "stdout:" "$output" "stderr:" "${stderr-}"
}

# Takes the expected text as its argument, or else from standard input.
assert_output() {
	assert_equal "$output" "${1-$(cat)}"
}

assert_stderr() {
	assert_equal "${stderr?}" "${1-$(cat)}"
}

assert_success() {
	assert_status 0 && assert_stderr ""
}

# Processes

# Replaces a subshell with a command, as a terminal would start it: without the descriptors of
# bats and of this file, and without the SIGINT that the shell ignores in background jobs.
exec_clean() {
	local fd

	trap - DEBUG
	for fd in "/proc/$BASHPID/fd"/*; do
		fd=${fd##*/}
		((fd <= 2)) || exec {fd}>&-
	done
	exec env --default-signal "$@"
}

# kill_descendants PID: spares only the process that calls it.
kill_descendants() {
	local list child children

	for list in "/proc/$1/task"/*/children; do
		children=()
		read -ra children <"$list" || true # the list has no newline
		for child in "${children[@]}"; do
			((child != BASHPID)) || continue
			kill_descendants "$child"
			disown "$child" || true # or the shell reports the death of its job
			kill -KILL "$child" || true
		done
	done 2>/dev/null
}

# The timeout of bats itself ends only direct children, and only those that heed SIGTERM.
start_watchdog() {
	trap 'echo "timed out after $TEST_TIMEOUT s" >&2; exit 1' ALRM
	(
		trap - DEBUG
		# Nobody writes to this pipe: it is a delay that leaves no process behind.
		read -rt "$TEST_TIMEOUT" <> <(:) || kill -ALRM $$
		kill_descendants $$
	) 3>&- 4>&- &
}

# vtrace

# Runs vtrace to its end. Sets $status, $output, $lines and $stderr.
run_vtrace() {
	status=0
	(exec_clean "$VTRACE" "$@") >"$BATS_TEST_TMPDIR/run.out" 2>"$BATS_TEST_TMPDIR/run.err" ||
		status=$?
	load_results "$BATS_TEST_TMPDIR/run.out" "$BATS_TEST_TMPDIR/run.err"
}

load_results() {
	output=$(<"$1")
	stderr=$(<"$2")
	# shellcheck disable=SC2034 # for the tests
	mapfile -t lines <"$1"
}

# Starts vtrace and returns at its first line of output, when every probe is live.
# For a trace that goes elsewhere: TRACE_FILE=out start_vtrace -o out ...
start_vtrace() {
	local trace=${TRACE_FILE:-$BATS_TEST_TMPDIR/vtrace.out}

	: >"$trace"
	exec_clean "$VTRACE" "$@" >"$BATS_TEST_TMPDIR/vtrace.out" 2>"$BATS_TEST_TMPDIR/vtrace.err" &
	VTRACE_PID=$!
	# Following a file, unlike reading a pipe, never makes vtrace wait for the test.
	exec {trace_fd}< <(exec_clean tail -n +1 -f -s 0.2 --pid "$VTRACE_PID" "$trace")
	await_line ''
}

# Reads on until vtrace prints a line that matches the regular expression; leaves it in $line.
await_line() {
	while IFS= read -ru "$trace_fd" line; do
		[[ ! $line =~ $1 ]] || return 0
	done
	wait_vtrace
	fail "vtrace ended with status $status before printing a line that matches '$1'" \
		"stdout:" "$output" "stderr:" "$stderr"
}

# Waits for vtrace to end. Sets $status, $output (all of it), $lines and $stderr.
wait_vtrace() {
	status=0
	wait "$VTRACE_PID" || status=$?
	exec {trace_fd}<&-
	load_results "$BATS_TEST_TMPDIR/vtrace.out" "$BATS_TEST_TMPDIR/vtrace.err"
}

# stop_vtrace [SIGNAL]
stop_vtrace() {
	# If it has died already, its status and messages say more than kill's complaint.
	kill -s "${1:-INT}" "$VTRACE_PID" || true
	wait_vtrace
}

# Workloads. A held one has printed a line and waits to read one: see tests/workloads/hold.h.
# Each function acts on $WORKLOAD_PID; set it for the call to drive several at once.

# Starts a command whose input and output are ours, and returns at its first line, in $line.
start_process() {
	local pipe=$BATS_TEST_TMPDIR/workload.$((++workload_count)) to from

	mkfifo "$pipe.in" "$pipe.out"
	exec_clean "$@" <"$pipe.in" >"$pipe.out" &
	WORKLOAD_PID=$!
	exec {to}>"$pipe.in" {from}<"$pipe.out"
	workload_input[WORKLOAD_PID]=$to
	workload_output[WORKLOAD_PID]=$from
	await_workload
}

# start_workload NAME [ARG...]
start_workload() {
	start_process "$WORKLOADS/$1" "${@:2}"
}

# Holds any command before its exec, so that its pid is known before it does anything.
start_held() {
	start_process sh -c 'echo held && read -r _ && exec "$@"' sh "$@"
}

release_workload() {
	echo >&"${workload_input[WORKLOAD_PID]}"
}

# Reads the workload's next line into $line.
await_workload() {
	IFS= read -ru "${workload_output[WORKLOAD_PID]}" line ||
		fail "the workload ended where a line was expected"
}

# Releases the workload and waits for it to succeed. Leaves what it printed in $workload_rest.
finish_workload() {
	local to=${workload_input[WORKLOAD_PID]} from=${workload_output[WORKLOAD_PID]}

	# It may have ended without waiting to be released.
	(echo >&"$to") 2>/dev/null || true
	exec {to}>&-
	# shellcheck disable=SC2034 # for the tests
	workload_rest=$(cat <&"$from")
	exec {from}<&-
	wait "$WORKLOAD_PID" || fail "the workload ended with status $?"
}
