load ../harness/helpers

@test "a string in an untouched page is read at a function's entry" {
	run_vtrace -o trace -c "$WORKLOADS/untouched" \
		-e '@@uft:$__CPID:*:take:entry { printf("%s\n", get_userstring(__arg1, -1)); }'
	assert_success
	assert_equal "$(<trace)" "an argument"
}

@test "and at a system call's exit; at its entry too, or else it is a fault" {
	run_vtrace -o trace -q -c "$WORKLOADS/untouched" -n '
		syscall::access:entry /pid == $target && arg1 == 0/ { self->path = arg0; }
		syscall::access:entry /pid == $target && arg1 == 0/ { printf("entry %s\n", copyinstr(arg0)); }
		syscall::access:return /self->path/ { printf("exit %s\n", copyinstr(self->path)); }'
	assert_status 0
	# This function came with the kernel's support for probes that wait at a system call.
	if grep -qw trace_call_bpf_faultable /proc/kallsyms; then
		assert_stderr ""
		assert_equal "$(<trace)" $'entry /one/page\nexit /one/page\nentry /two/pages\nexit /two/pages'
	else
		assert_equal "$(<trace)" $'exit /one/page\nexit /two/pages'
		assert_matches "$stderr" 'invalid address.*2 times'
	fi
}

@test "no program that may sleep is attached to a system call where the kernel cannot let it" {
	local expected=1

	! grep -qw trace_call_bpf_faultable /proc/kallsyms || expected=2
	start_held true
	VTRACE_SYSCALL_TRACEPOINTS=1 start_vtrace -e '@@BEGIN { printf("live\n"); }
		@@syscall:'"$WORKLOAD_PID"':access:entry { printf("%s\n", get_userstring(__arg1, -1)); }'
	assert_equal "$(cat "/proc/$VTRACE_PID"/fdinfo/* | grep -c '^tp_name:.sys_enter$')" "$expected"
	stop_vtrace
	assert_success
}

NASTY=$'a\e[2J\n%s%n;\r\xff\xc2\x9b'
SHOWN='a\x1b[2J\n%s%n;\r\xff\xc2\x9b'

# bats test_tags=slow
@test "no way of printing lets a name act on the terminal, or be a format" {
	cp "$WORKLOADS/say" "$NASTY"
	start_held "./$NASTY" "$NASTY"
	start_vtrace -p "$WORKLOAD_PID" -e '@@BEGIN { printf("live\n"); }
		@@syscall:$__CPID:syscall_9000:entry {
			text = get_userstring(__arg1, -1);
			printf("%s|%s|%s|%s|%s\n", text, "" + text, __pname, __execname, image_of(__ublock->text));
			print(text);
			eprintf("%s\n", toupper(text));
			kept[text] = text;
			@[__pname, image_of(__ublock->text)] = count();
			ptree(0);
			print(*curthread->mm->exe_file->f_path.dentry);
		}
		@@END { print(kept); printa("%s %s\n", @); report(@, rows("%s\n", key(0))); }'
	finish_workload
	wait_vtrace
	assert_status 0
	assert_equal "${lines[1]}" "$SHOWN|$SHOWN|$SHOWN|$SHOWN|$SHOWN"
	assert_equal "$(grep -c '[^ -~]' <<<"$output$stderr")" 0
	assert_equal "$(grep -c '^%s' <<<"$output$stderr")" 0
}

# bats test_tags=slow
@test "nor forge a folded line" {
	cp "$WORKLOADS/say" $'a 9\nb;c'
	run_vtrace --format folded -x rawstrings -X $'./a 9\nb;c' -A x -e '
		@@syscall:$__CPID:syscall_9000:entry { @[__pname, call_stack(0, 0)] = count(); }'
	assert_success
	assert_output 'a 9\nb\x3bc 1'
}

# bats test_tags=slow
@test "a traced string cannot become a command" {
	local text

	for text in '$(touch x)' '`touch x`' '; touch x' "'; touch x; '" '"; touch x; "' $'\ntouch x'; do
		start_held "$WORKLOADS/say" "$text"
		start_vtrace -qw -p "$WORKLOAD_PID" -n 'BEGIN { printf("live\n"); }
			syscall::syscall_9000:entry /pid == $target/ {
				this->text = copyinstr(arg0);
				system("printf %%s %s >plain; printf %%s \"%s\" >double; printf %%s '"'%s'"' >single",
				       this->text, strjoin(this->text, ""), this->text);
			}'
		finish_workload
		wait_vtrace
		assert_success
		assert_equal "$(<plain)|$(<double)|$(<single)" "$text|$text|$text"
		[[ ! -e x ]]
	done
}

# bats test_tags=slow
@test "nor name one" {
	local format

	for format in '%s x' ' A=b %s x' '/usr/bin/%s x' ': && %s x' 'echo \"$(%s x)\"' 'if %s x; then :; fi' 'exec %s x'; do
		run_vtrace -qw -c "$WORKLOADS/say touch" \
			-n 'syscall::syscall_9000:entry /pid == $target/ { system("'"$format"'", copyinstr(arg0)); }'
		assert_contains "$stderr" "traced text may be an argument, but not the command"
		[[ ! -e x ]]
	done
	run_vtrace -qw -c "$WORKLOADS/say touch" -n 'syscall::syscall_9000:entry /pid == $target/ {
		system("A=%s; echo $A $(echo %s) 2>&1 %A", copyinstr(arg0), copyinstr(arg0), __pc); }'
	assert_matches "$output" '^touch touch libc.so.6`syscall'
}
