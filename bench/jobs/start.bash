# The jobs that time a run from start to exit, and the size of the binary.
# shellcheck disable=SC2016 # the scripts have dollar signs of their own
# shellcheck disable=SC2154 # start_process sets pid_of

job_start() {
	row start 'Start to exit, one system-call probe' ms 'bpftrace <= 0.1'
	row start-memory 'Peak memory, one probe' MB 'bpftrace <= 0.2'
	work tell load getppid 1 100
	expect total_is 100
	count_getppid lifetime "$1"
}

job_fdleak_start() {
	local tool

	row fdleak-start 'Start to exit, the descriptor-leak script' ms 'bpftrace <= 0.1'
	row fdleak-start-memory 'Peak memory, the descriptor-leak script' MB 'bpftrace <= 0.2'
	have_fdleak_script || return 0
	work tell leaker
	for tool in vtrace floor bpftrace; do
		start_process leaker "$PROGRAMS/leak_table"
		expect matches leak_table "${pid_of[leaker]}"
		trace_descriptors lifetime $tool "${pid_of[leaker]}"
		stop_process leaker
	done
}

# bpftrace has a far quicker way, which gives numbers instead of names. The table shows both.
job_every_call() {
	row every-call 'Start to exit, every system call, entry and exit' ms 'bpftrace <= 0.01'
	work tell load getppid 1 100
	expect total_is 200 'getppid$|^110$'
	lifetime vtrace -e '
		@@syscall:$1:*:entry, @@syscall:$1:*:exit { @calls[get_function()] = count(); }' "$1"
	lifetime floor every_call "$1"
	once lifetime bpftrace -e '
		tracepoint:syscalls:sys_enter_*, tracepoint:syscalls:sys_exit_* /pid == $1/ {
			@calls[probe] = count();
		}' "$1"
	lifetime 'bpftrace by number' -e '
		tracepoint:raw_syscalls:sys_* /pid == $1/ { @calls[args.id] = count(); }' "$1"
}

job_attach() {
	local offsets

	row attach 'Attach and detach 1,000 user functions' ms 'bpftrace <= 0.1'
	mapfile -t offsets < <(function_offsets '^probed_')
	work tell load functions 1 1000
	expect total_is 1000
	lifetime vtrace -e '@@uft:$1:a.out:probed_*:entry { @calls = count(); }' "$1"
	lifetime floor user "$1" "${offsets[@]}"
	once lifetime bpftrace -p "$1" -e "uprobe:$PROGRAMS/load:probed_* { @calls = count(); }"
}

# From 100,000 keys to a million, n log n grows 12 times.
job_keys() {
	local script='@@syscall:$1:lseek:entry { @sums[__arg2] = sum(__arg3); }'

	row keys 'Sort and print a million keys' ms 'bpftrace <= 0.2' 'vtrace on 100,000 <= 12'
	work tell load lseek 1 100000
	expect keys_are_sorted 100000
	printing 'vtrace on 100,000' -e "$script" "$1"
	work tell load lseek 1 1000000
	expect keys_are_sorted 1000000
	printing vtrace -x maxkeys=1048576 -e "$script" "$1"
	printing floor keys "$1"
	BPFTRACE_MAX_MAP_KEYS=1048576 once printing bpftrace -e '
		tracepoint:syscalls:sys_enter_lseek /pid == $1/ {
			@sums[args.offset] = sum(args.whence);
		}' "$1"
}

# Builds the Debian package from a copy of the checkout. Its hardening makes the binary larger.
job_size() {
	row size "Size of the Debian package's binary" KB '< 1500'
	is_wanted vtrace || return 0
	need_packages build-essential debhelper git
	mkdir -p package/source
	git -c safe.directory="$ROOT" -C "$ROOT" ls-files -z --cached --others --exclude-standard |
		tar -C "$ROOT" --null -T - --ignore-failed-read -c | tar -C package/source -x
	if DEB_BUILD_OPTIONS='nocheck noautodbgsym' env -C package/source \
		dpkg-buildpackage --build=binary --no-sign >out 2>errors; then
		record size vtrace "$(dpkg-deb --fsys-tarfile package/*.deb | tar -xO ./usr/bin/vtrace | wc -c)e-3"
		retire vtrace
	else
		give_up vtrace failed "$(last_error)"
	fi
}

# The first two take no command. The next six need a program that has their probes, or its
# descriptor. The rest would also record what other processes do.
TOOLS_LEFT_OUT=' hardirqs softirqs calltimes pglocks pgqueries readdelay sslsnoop whowrites
	biosnoop oomkill tcpdrop tcplife tcpretrans '
declare -A TOOL_ARGUMENT=([funccount]=malloc [funclatency]=malloc [whoopens]=absent)
declare -A fastest_run=()

# run_on_true TOOL: sets $microseconds. It fails unless the tool exits with 0.
run_on_true() {
	local start=$EPOCHREALTIME

	if ! "$VTRACE" "$1" ${TOOL_ARGUMENT[$1]+"${TOOL_ARGUMENT[$1]}"} -- true >out 2>errors </dev/null; then
		give_up vtrace failed "$1: $(last_error)"
		return 1
	fi
	microseconds=$((${EPOCHREALTIME/./} - ${start/./}))
}

# Sets $ranking to the tools, from the quickest to the slowest, by the better of two runs.
rank_tools() {
	local name

	for name in $("$VTRACE" --examples | awk 'NF > 1 { print $1 }'); do
		[[ $TOOLS_LEFT_OUT != *[[:space:]]"$name"[[:space:]]* ]] || continue
		run_on_true "$name" || return
		fastest_run[$name]=$microseconds
		run_on_true "$name" || return
		((microseconds > fastest_run[$name])) || fastest_run[$name]=$microseconds
	done
	mapfile -t ranking < <(for name in "${!fastest_run[@]}"; do
		echo "${fastest_run[$name]} $name"
	done | sort -n | cut -d ' ' -f 2)
}

# time_tool ROW TITLE TOOL PID
time_tool() {
	row "$1" "Start to exit on \`true\`, $2 (\`$3\`)" ms 'bpftrace <= 0.2'
	! run_on_true "$3" || record "$1" vtrace "${microseconds}e-3"
	lifetime_row=$1 lifetime bpftrace -e '
		tracepoint:syscalls:sys_enter_getppid /pid == $1/ { @calls = count(); }' "$4"
}

# The first round ranks the tools. bpftrace runs the one probe of the job `start`.
job_tool_start() {
	is_wanted vtrace || return 0
	[[ -v ranking ]] || rank_tools || return 0
	work tell load getppid 1 100
	expect total_is 100
	time_tool slowest-tool "the slowest of ${#ranking[@]} tools" "${ranking[-1]}" "$1"
	time_tool median-tool 'the median tool' "${ranking[${#ranking[@]} / 2]}" "$1"
}

# The last character of a mangled name picks about a tenth of the functions.
job_node() {
	local tenth='/^(_Z.*[_0]|uv_os_getppid)$/'

	row node "Start to exit, \`funccount\` on all of Node's functions" ms 'vtrace on a tenth < 10'
	start_process node node -e '
		require("readline").createInterface({ input: process.stdin }).on("line", () => {
			for (let i = 0; i < 100; i++)
				process.ppid;
			console.log("done");
		});
		console.log("ready");'
	work tell node
	expect total_is 100 '^uv_os_getppid$'
	lifetime 'vtrace on a tenth' funccount -p "${pid_of[node]}" -l '*node*' "$tenth"
	lifetime vtrace funccount -p "${pid_of[node]}" -l '*node*' '*'
}
