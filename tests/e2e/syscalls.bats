# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

# The call `open`, where there is one; and the number of `read`.
OLD_OPEN='open ' READ=0
! on_arm64 || OLD_OPEN='' READ=63

# Builds a pair of clauses for each case in the workload's plan, and compares what they print.
check_named_calls() {
	"$WORKLOADS/$2"
	awk -v provider="$1" '
		BEGIN {
			print "@@syscall:*:syscall_9000:entry when (__pid == $__CPID) { current = __arg1; }"
		}
		{
			format = values = ""
			for (i = 1; i <= $3; i++) {
				format = format " %lld"
				values = values ", __arg" i
			}
			probe = "@@" provider ":*:" $2
			when = " when (__pid == $__CPID && current == " $1 ") "
			print probe ":entry" when "{ printf(\"%s" format "\", get_function()" values "); }"
			print probe ":exit" when "{ printf(\" = %lld %d\\n\", __rv, __rv == -1 ? __errno : 0); }"
		}' plan >script.pb
	run_vtrace -c "$WORKLOADS/$2" script.pb
	assert_success
	assert_output <expected
	((${#lines[@]} > 90))
}

# trace 'WORKLOAD ARG...' SCRIPT, where `mine` stands for the test that the caller is the workload.
trace() {
	run_vtrace -c "$WORKLOADS/$1" -e "${2//mine/__pid == \$__CPID}"
	assert_success
}

assert_refused() {
	run_vtrace --check -e "@@$1 { }"
	assert_status 1
	assert_contains "$stderr" "$2"
}

@test "names, aliases, arguments and results of a 64-bit program's calls" {
	check_named_calls syscall named_calls
}

@test "names, aliases, arguments and results of a 32-bit program's calls" {
	check_named_calls syscallx named_calls32
}

@test "four threads making a million calls each are counted exactly" {
	local calls=1000000

	# Emulation is too slow for the full count.
	[[ -z ${GUEST_KERNEL-} ]] || calls=50000
	run_vtrace -e '@@syscall:*:getppid:entry when (__pid == $__CPID) { n++; }
		@@END { printf("%d\n", n); }' -c "$WORKLOADS/getppid_threads $calls"
	assert_success
	assert_output $((4 * calls))
}

@test "a pid in the probe selects one process" {
	start_held "$WORKLOADS/getppid_threads" 25
	start_vtrace -e '@@BEGIN { printf("live\n"); } @@syscall:$1:getppid:* { n++; }
		@@END { printf("%d\n", n); }' "$WORKLOAD_PID"
	"$WORKLOADS/getppid_threads" 7
	finish_workload
	stop_vtrace
	assert_success
	assert_output $'live\n200'
}

@test "a wildcard sees every number once, and names the unknown ones" {
	trace every_number '@@syscall:*:*:exit when (mine && __errno == EDOM) {
		printf("%s\n", get_function()); }'
	if on_arm64; then
		assert_equal "${#lines[@]}" 600
		assert_equal "${lines[0]} ${lines[93]} ${lines[139]}" "io_setup exit rt_sigreturn"
		assert_equal "${lines[*]:294:2} ${lines[470]}" "kexec_file_load syscall_295 listns"
		return
	fi
	assert_equal "${#lines[@]}" 598
	assert_equal "${lines[*]:0:3} ${lines[15]} ${lines[60]}" "read write open rt_sigreturn exit"
	assert_equal "${lines[*]:334:2} ${lines[-1]}" "rseq syscall_337 syscall_599"
	assert_equal "${lines[*]:449:3} ${lines[468]}" "cachestat fchmodat2 map_shadow_stack listns"
}

@test "a wildcard numbers a 32-bit program's calls by their own table" {
	trace every_number32 '@@syscall:*:*:exit when (mine && __errno == EDOM) {
		printf("%s\n", get_function()); }'
	assert_equal "${#lines[@]}" 600
	assert_equal "${lines[5]} ${lines[192]} ${lines[222]} ${lines[470]}" \
		"open mmap2 syscall_222 listns"
}

@test "syscallx32 and syscallx64 each see one kind of program" {
	local script='@@syscallx32:*:getppid:exit when (mine) { printf("32\n"); }
		@@syscallx64:*:getppid:exit when (mine) { printf("64\n"); }'

	trace every_number "$script"
	assert_output 64
	trace every_number32 "$script"
	assert_output 32
}

@test "syscall_N names a known call too, and gives way to its real name" {
	local name=syscall_110

	! on_arm64 || name=syscall_173
	trace every_number '@@syscall:*:'$name':exit when (mine) { printf("%s\n", get_function()); }
		@@syscall:*:'$name':exit, @@syscall:*:getppid:exit when (mine) {
			printf("%s\n", get_function()); }'
	assert_output "$name"$'\ngetppid'
}

@test "a glob matches Linux's names only" {
	trace every_number '@@syscall:*:*open:exit when (mine && __errno == EDOM) {
		printf("%s\n", get_function()); }'
	assert_equal "${lines[*]}" "${OLD_OPEN}mq_open perf_event_open fsopen pidfd_open"
}

@test "a clause that names a call and its aliases fires once, under the real name" {
	trace every_number '@@syscall:*:kopen:exit, @@syscall:*:open:exit, @@syscall:*:openat:exit
		when (mine && __errno == EDOM) { printf("%s\n", get_function()); }'
	assert_equal "${lines[*]}" "${OLD_OPEN}openat kopen"
}

@test "a call has one name and one layout of arguments at both ends" {
	local saved='/pid == $target/ { self->name = probefunc; self->first = arg0; self->second = arg1; }'
	local mine='/pid == $target && errno == ENOENT/' entry exit expected

	while read -r entry exit expected; do
		run_vtrace -q -c "$WORKLOADS/one_open" -n "$entry $saved $exit $mine {
			printf(\"%s %s %s\", self->name, probefunc,
			    copyinstr(probefunc == \"openat\" ? self->second : self->first)); }"
		assert_success
		assert_output "$expected $expected /no/such/file"
	done <<-EOF
		syscall:::entry syscall::open*:return open
		syscall:::entry syscall::open64:return open64
		syscall::open*:entry syscall:::return open
		syscall:::entry syscall::open:return,syscall::openat:return openat
		syscall::*at:entry syscall:::return openat
	EOF
	trace one_open '@@syscall:*:*:entry when (mine) { thread:path = __arg1; }
		@@syscall:*:open:exit when (mine && __rv == -1) { print(get_userstring(thread:path, -1)); }'
	assert_output /no/such/file
}

@test "in D, a call that has several names in separate clauses fires once" {
	run_vtrace -q -c "$WORKLOADS/one_open" -n '
		syscall::open64:return, syscall::acl:return, syscall::lwp_wait:return
		/pid == $target && errno == ENOENT/ { printf("open64\n"); }
		syscall::open:return /pid == $target && errno == ENOENT/ { printf("open\n"); }
		syscall::openat:return /pid == $target && errno == ENOENT/ { printf("openat"); }'
	assert_status 0
	assert_output openat
	assert_contains "$stderr" "warning: these probes match nothing, since Linux has no such system call: acl, lwp_wait"
	run_vtrace --check -n 'syscall::open:entry { self->path = arg0; } syscall::openat:return { trace(self->path); }'
	assert_status 0
	assert_contains "$stderr" "this probe of open does not fire for openat"
}

@test "an interrupted call fails with EINTR, and the handler's return is seen" {
	for workload in odd_returns odd_returns32; do
		trace "$workload interrupt" '
			@@syscall:*:sigsuspend:exit when (mine) { printf("%d %d\n", __rv, __errno); }
			@@syscall:*:rt_sigreturn:entry when (mine) { printf("entry\n"); }
			@@syscall:*:rt_sigreturn:exit when (mine) { printf("exit\n"); }
			@@syscall:*:*:exit when (mine && get_function() == "rt_sigreturn") { printf("*\n"); }'
		assert_output $'-1 4\nentry\nexit\n*'
	done
}

@test "fork is entered once and returns twice" {
	for workload in odd_returns{,32}\ {fork,clone3}; do
		trace "$workload" '
			@@syscall:*:fork:entry when (mine) { entries++; }
			@@syscall:*:fork:exit when (mine) { returned = __rv; }
			@@syscall:*:fork:exit when (__ppid == $__CPID && __rv == 0) { child = __pid; }
			@@END { printf("%d %d\n", entries, child > 0 && child == returned); }'
		assert_output "1 1"
	done
}

@test "a clone3 whose flags cannot be read yet is a fault, not a fork that is missed" {
	run_vtrace -c "$WORKLOADS/odd_returns untouched" -e '@@syscall:$__CPID:fork:entry { printf("entry\n"); }
		@@syscall:$__CPID:fork:exit { printf("exit\n"); }'
	assert_status 0
	assert_output exit
	assert_matches "$stderr" '^-e:1:1: error: invalid address 0x[0-9a-f]+000; clause abandoned; its page may not be in memory yet'
}

@test "starting a thread is not a fork" {
	for workload in odd_returns odd_returns32; do
		trace "$workload threads" '
			@@syscall:*:fork:* when (mine) { forks++; }
			@@syscall:*:clone*:exit when (mine && __rv == 0) { threads++; }
			@@END { printf("%d %d\n", forks, threads); }'
		assert_output "0 200"
	done
}

@test "exit is the end of the process, and exit_thread that of a thread" {
	trace "odd_returns exit" '
		@@syscall:*:exit_thread:entry, @@syscall:*:exit:entry when (mine) {
			printf("%s %d\n", get_function(), __tid == __pid); }
		@@syscallx:*:_exit:entry when (mine) { printf("%s %d\n", get_function(), __arg1); }'
	assert_output $'exit_thread 0\nexit 1\n_exit 0'
}

@test "a successful execveat has an exit, and an execve is not taken for one" {
	for workload in odd_returns odd_returns32; do
		trace "$workload execveat" '
			@@syscall:*:execveat:exit when (mine) { printf("%s %d\n", get_function(), __rv); }
			@@syscall:*:exec*:exit when (mine) { all++; }
			@@END { printf("%d\n", all); }'
		assert_output $'execveat -1\nexecveat 0\n4'
		trace "$workload execveat" '
			@@syscall:*:exec*:entry when (mine) { thread:name = get_function(); }
			@@syscall:*:exec*:exit when (mine) { same += thread:name == get_function(); }
			@@END { printf("%d\n", same); }'
		assert_output 4
		trace "$workload execveat" '
			@@syscall:*:exec*:exit when (mine && get_function() == "execveat") { printf("%d\n", __rv); }'
		assert_output $'-1\n0'
	done
}

@test "stat and select read the buffers of statx and pselect6 in their own layouts" {
	run_vtrace -o trace -c "$WORKLOADS/other_layouts" -e '
		struct timeval { long seconds, microseconds; };
		@@syscall:$__CPID:stat:exit when (!__rv) {
			struct stat *s = (struct stat *)__arg2;
			printf("%d %d %o %d %d ", s->st_dev, s->st_ino, s->st_mode, s->st_size, s->st_mtime_nsec);
		}
		@@syscall:$__CPID:select:entry {
			__auto struct timeval limit;
			copy_userdata(__arg5, limit);
			printf("%d %d\n", limit.seconds, limit.microseconds);
		}' </dev/null
	assert_success
	assert_equal "$(tail -1 trace | grep -oE '([0-9]+ ){6}[0-9]+$')" "$output"
	run_vtrace -q -o trace -c "$WORKLOADS/other_layouts" -n '
		syscall::stat:entry /pid == $target/ { self->buffer = arg1; }
		syscall::stat:return /self->buffer && arg0 == 0/ {
			s = *(struct stat *)copyin(self->buffer, sizeof(struct stat));
		}
		syscall::select:entry /pid == $target/ {
			this->limit = (struct timeval *)copyin(arg4, sizeof(struct timeval));
			printf("%d %d %o %d %d %d %d\n", s.st_dev, s.st_ino, s.st_mode, s.st_size,
				s.st_mtime_nsec, this->limit->tv_sec, this->limit->tv_usec);
		}' </dev/null
	assert_success
	assert_equal "$(grep . trace | tail -1)" "$output"
}

@test "an exec between 64-bit and 32-bit programs returns as an exec" {
	local wide=$WORKLOADS/odd_returns narrow=$WORKLOADS/odd_returns32

	trace "odd_returns chain $narrow $wide $narrow $wide" '
		@@syscall:*:*:entry when (mine) { thread:name = get_function(); }
		@@syscall:*:*:exit when (mine && (strstr(thread:name, "exec") || thread:name != get_function())) {
			printf("%s %d %d\n", get_function(), __rv, __ublock->is64u); }'
	assert_equal "${lines[*]}" "execve 0 1 execve 0 0 execve 0 1 execveat 0 0 execveat 0 1"
}

@test "in D, calls that differ only in their arguments each fire one name" {
	run_vtrace -q -c "$WORKLOADS/odd_returns lookalikes" -n '
		syscall::open:entry /pid == $target && arg1 & O_WRONLY/ { printf("open "); }
		syscall::creat:entry /pid == $target/ { printf("creat %o ", arg1); }
		syscall::poll:entry /pid == $target/ { printf("poll %d ", arg2); }
		syscall::fork:entry /pid == $target/ { printf("fork "); }
		syscall::vfork:entry /pid == $target/ { printf("vfork "); }
		syscall::pause:entry, syscall::alarm:entry /pid == $target/ { printf("%s", probefunc); }'
	assert_success
	assert_output "creat 600 open poll 1 fork vfork pause"
}

@test "a call that seccomp refuses has its entry before its exit" {
	for workload in refused_calls refused_calls32; do
		run_vtrace -o trace -c "$WORKLOADS/$workload 33" -e '
			@@syscall:$__CPID:getpgid:exit { printf("%d:%d ", thread:asked, __errno); }
			@@syscall:$__CPID:getpgid:entry { thread:asked = __arg1; entries++; }
			@@END { printf("%d\n", entries); }' </dev/null
		assert_success
		assert_equal "$(<trace)" "-1:33 -2:3 -3:33 -4:3 -5:33 -6:3 -7:33 -8:3 8"
	done
}

@test "so it has under a filter from before the trace, but a call that was in progress has none" {
	start_workload refused_calls 1
	until [[ $(<"/proc/$WORKLOAD_PID/syscall") == "$READ "* ]]; do :; done
	start_vtrace -qp "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
		syscall::read:entry /pid == $target/ { printf("read "); }
		syscall::getpgid:entry /pid == $target/ { this->number = arg0; printf("%d:", this->number); }
		syscall::getpgid:return /pid == $target/ { printf("%d ", errno + this->number); }'
	finish_workload
	wait_vtrace
	assert_success
	assert_output $'live\n-1:1 -2:3 -3:1 -4:3 -5:1 -6:3 -7:1 -8:3 '
}

@test "a script without exits sees the refused calls of a process that has its filter already" {
	start_workload refused_calls 1
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@syscall:*:getpgid:entry when (in_target()) { printf("%d ", __arg1); }'
	finish_workload
	wait_vtrace
	assert_success
	assert_output $'live\n-1 -2 -3 -4 -5 -6 -7 -8 '
}

@test "and those of a filter that comes later; or for a running process that it names, reports the filter" {
	local refused='-1 -2 -3 -4 -5 -6 -7 -8 '

	run_vtrace -o trace -c "$WORKLOADS/refused_calls 1" -e '
		@@syscall:$__CPID:getpgid:entry { printf("%d ", __arg1); }' </dev/null
	assert_success
	assert_equal "$(<trace)" "$refused"

	start_held "$WORKLOADS/refused_calls" 1
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@syscall:*:getpgid:entry when (in_target()) { printf("%d ", __arg1); }'
	finish_workload
	wait_vtrace
	assert_success
	assert_output $'live\n'"$refused"

	start_held "$WORKLOADS/refused_calls" 1
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); } @@syscall:'"$WORKLOAD_PID"':getpgid:entry {}'
	finish_workload
	wait_vtrace
	assert_matches "$stderr" '^vtrace: 1 drop: a process has installed a seccomp filter'
}

@test "a bad system-call probe is refused, with advice" {
	assert_refused 'syscall:*:opne:entry' ":1:13: error: unknown system call 'opne'; did you mean 'open'?"
	assert_refused 'syscall:*:getuidx:entry' "AIX's 'getuidx'; the nearest are getuid, geteuid"
	assert_refused 'syscall:*:zz*:entry' "no system call matches 'zz*'"
	assert_refused 'syscall:*:syscall_4294967296:entry' "unknown system call"
	assert_refused 'syscallx64:*:mmap2:entry' "64-bit programs have no system call 'mmap2'"
	assert_refused 'syscall:*:read:return' "not 'return'; did you mean 'exit'?"
	assert_refused 'syscall:read:entry' "expected @@syscall:PID|*:NAME:entry|exit"
}
