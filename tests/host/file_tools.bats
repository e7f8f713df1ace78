# The scripts of examples/files.
# bats file_tags=slow

load ../harness/helpers
load ../harness/tools

@test "a file that is being renamed has one of its two paths, never a mixture" {
	run_vtrace -c "$WORKLOADS/renamed_file" -e '@@syscall:$__CPID:lseek:entry {
			String path = fd_path(__arg1);
			String name = fd_fname(__arg1);

			right += (path == $1 + "/left/llllllllllllllllllll" || path == $1 + "/right/rrrrrrrrrr") &&
				 (name == "llllllllllllllllllll" || name == "rrrrrrrrrr");
		}
		@@END { printf("%d\n", right); }' "\"$(pwd -P)\""
	assert_success
	assert_output 100000
}

@test "opensnoop shows every kind of open, from 64-bit and 32-bit threads" {
	local directory=00200000

	! on_arm64 || directory=00040000
	for name in file_calls file_calls32; do
		trace_workload "$name opens" opensnoop -e
		assert_rows '^PID +COMM +FD ERR +FLAGS +MODE PATH$' <<-EOF
			$WORKLOAD_PID $name 3 0 00000101 0640 plain
			$WORKLOAD_PID $name 4 0 00001101 0600 made
			$WORKLOAD_PID $name 5 0 $directory 0000 sub
			$WORKLOAD_PID $name 6 0 00000102 0604 inner
			$WORKLOAD_PID $name -1 EFAULT 00000000 0000 inner
			$WORKLOAD_PID $name -1 EFAULT 00000000 0000 (unreadable)
			$WORKLOAD_PID $name -1 ENAMETOOLONG 00000000 0000 $(printf 'x%.0s' {1..4093})...
			$WORKLOAD_PID $name -1 ENOENT 00000000 0000 /no\\nline
		EOF
	done
}

@test "whoopens sees creat" {
	trace_workload "file_calls opens" whoopens made
	assert_contains "$output" "opened made as descriptor 4"
}

@test "opensnoop filters, and adds columns and folders" {
	trace_workload "file_calls opens" opensnoop -TUF -f O_CREAT -u 0 -n file_
	assert_rows '^TIME\(s\) +UID +PID' '$1 ~ /^[0-9]+\.[0-9]+$/, $2, $7' <<-EOF
		1 0 $PWD/plain
		1 0 $PWD/made
		1 0 $PWD/sub/inner
	EOF
	start_workload file_calls opens
	start_vtrace opensnoop -f O_RDONLY -t "$WORKLOAD_PID" -p "$WORKLOAD_PID"
	finish_workload
	wait_vtrace
	assert_rows ^PID '$4' <<<$'0\nEFAULT\nEFAULT\nENAMETOOLONG'
}

@test "opensnoop sees a command's children only with --follow" {
	run_vtrace -o trace -c "sh -c 'cat /dev/null; :'" opensnoop
	assert_equal "$(grep -c ' /dev/null$' trace)" 0
	run_vtrace -o trace --follow -c "sh -c 'cat /dev/null; :'" opensnoop
	assert_success
	assert_equal "$(awk '$5 == "/dev/null" { print $2, $3 }' trace)" "cat 3"
}

@test "statsnoop shows each stat of a path once, and none of a descriptor" {
	local stat=stat lstat=lstat

	for name in file_calls32 file_calls; do
		[[ $HOSTTYPE-$name != aarch64-file_calls ]] || stat=newfstatat lstat=newfstatat
		trace_workload "$name stats" statsnoop
		assert_rows '^PID +COMM +SYSCALL +ERR +PATH$' '$3, $4, "[" $5 "]"' <<-EOF
			$stat 0 [sub]
			$lstat ENOENT [missing]
			newfstatat 0 [sub/.]
			newfstatat ENOENT []
			statx 0 [/]
			statfs 0 [/proc]
		EOF
	done
	trace_workload "file_calls stats" statsnoop -xt
	assert_rows ^TIME '$2, $4' <<<"$WORKLOAD_PID $lstat"$'\n'"$WORKLOAD_PID newfstatat"
}

@test "syncsnoop shows each call with its file" {
	trace_workload "file_calls32 syncs" syncsnoop
	assert_matches "${lines[1]}" "^[0-9]{2}:[0-9]{2}:[0-9]{2}\.[0-9]{3} $WORKLOAD_PID +file_calls32 "
	assert_rows ^TIME '$4, $5' <<-EOF
		fsync $PWD/log
		fdatasync $PWD/log
		sync_file_range $PWD/log
		msync -
		syncfs /proc/version
		fsync -
	EOF
}

@test "filetop counts calls and bytes, and keeps two files of one name apart" {
	local long

	trace_workload "file_calls transfers" filetop -i 0
	assert_rows ^TID <<-EOF
		$WORKLOAD_PID file_calls 3 3 3300 3000 R data
		$WORKLOAD_PID file_calls 0 2 0 300 R copy
		$WORKLOAD_PID file_calls 4 1 40 30 R data
	EOF
	long=$(printf 'x%.0s' {1..250})
	mkdir "$long"
	cd "$long"
	trace_workload "file_calls32 transfers" filetop -i 0 -F -s reads -r 1
	assert_rows ^TID <<<"$WORKLOAD_PID file_calls32 4 1 40 30 R ...${long:9}/sub/data"
}

@test "fileslower with no threshold shows every transfer of a regular file" {
	trace_workload "file_calls32 transfers" fileslower 0
	assert_equal "$(rows_after ^TIME '$4, $5, $7' | uniq -c | sed 's/^ *//')" "$(
		cat <<-EOF
			3 W 1000 $PWD/data
			1 R 3000 $PWD/data
			1 W 30 $PWD/sub/data
			4 R 10 $PWD/sub/data
			1 C 100 $PWD/data
			1 C 200 $PWD/data
			1 W -1 $PWD/data
		EOF
	)"
}

@test "fileslower shows a slow read, and nothing faster than its threshold" {
	trace_workload "file_calls slow" fileslower -a 20
	assert_equal "$(rows_after ^TIME '$3, $4, $5, substr($7, 1, 5)' | grep ' R 7')" "$WORKLOAD_PID R 7 pipe:"
	assert_between "$(rows_after ^TIME '$6' | sort -n | head -1)" 20000 10000000
}

@test "a name over 15 characters matches, and one that only starts alike does not" {
	cp "$WORKLOADS/file_calls32" a_long_program_name_one
	ln -s "$(command -v cat)" a_long_program_name_two
	printf '#!/bin/sh\n: </dev/null\n' >a_long_program_name_three
	chmod +x a_long_program_name_three
	echo 'for n in one two three; do ./a_long_program_name_$n opens; done </dev/null &>/dev/null; :' >all
	for text in name_one:made a_long_program_name_two:opens a_long_program_name_three:/dev/null; do
		run_vtrace --follow -c 'bash all' opensnoop -n "${text%:*}"
		assert_success
		assert_equal "$(rows_after ^PID '$1' | sort -u | wc -l)" 1
		assert_contains "$output" " ${text#*:}"
	done
}
