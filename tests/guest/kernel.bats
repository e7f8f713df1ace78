# shellcheck disable=SC2016 # scripts are quoted so that vtrace, not the shell, sees their $
load ../harness/helpers

READS='dd if=/dev/zero of=/dev/null bs=7 count=100 status=none'

teardown() {
	echo 1 >/proc/sys/kernel/ftrace_enabled
	common_teardown
}

@test "entry and exit have typed arguments, and pointers are plain numbers" {
	run_vtrace -c "$READS" -e '
		@@kernel:*:vfs_read:entry when (__pid == $__CPID && __args->count == 7) {
			zeros += __args->file->f_inode->i_rdev == (1 << 20 | 5);
			aligned += ((long)__arg1 * 3 & 7) == 0;
		}
		@@kernel:vmlinux:vfs_read:exit when (__pid == $__CPID && __arg3 == 7) { bytes += __rv; }
		@@END { printf("%d %d %d\n", zeros, aligned, bytes); }'
	assert_success
	assert_output "100 100 700"
	run_vtrace -c "stat -c '' absent" -e '
		@@kernel:*:filename_lookup:exit when (__pid == $__CPID && __rv < 0) { last = __rv; }
		@@END { printf("%d\n", last); }'
	assert_output "-2"
}

@test "the stack at a kprobe has the function's caller" {
	run_vtrace -c "$READS" -e '@@kernel:*:vfs_[rwf]*:entry when (__pid == $__CPID && get_function() == "vfs_write") {
		if (!n++) printf("%t", call_stack(STACK_KERNEL, 2));
	}'
	assert_success
	assert_output $'vfs_write\nksys_write'
}

@test "a function with arguments on the stack fires, after one that has none" {
	run_vtrace -c "mkdir made" -e '@@kernel:*:vfs_mkdir:entry when (__pid == $__CPID) { calls++; }
		@@kernel:*:__filename_parentat:entry when (__pid == $__CPID) { lookups = 1; }
		@@END { printf("%d %d\n", calls, lookups); }'
	assert_success
	assert_output "1 1"
}

@test "a glob shares one program, and its clauses still run once and in order" {
	local script='
		@@kernel:*:vfs_[rwf]*:entry, @@kernel:*:vfs_read:entry when (__pid == $__CPID) {
			thread:name = get_function();
			thread:step = 1;
		}
		@@kernel:*:vfs_read:entry, @@kernel:*:vfs_write:entry when (__pid == $__CPID) {
			if (__args->count == 7)
				seen[thread:name] += thread:step;
			thread:step = 0;
		}
		@@END { printf("%d %d\n", seen["vfs_read"], seen["vfs_write"]); }'

	run_vtrace -c "$READS" -e "$script"
	assert_success
	assert_output "100 100"
	run_vtrace --dump ir -e "$script"
	assert_equal "$(grep -cE '^program on (a kprobe|kernel)' <<<"$output")" 1
}

@test "kprobes stand in where fentry cannot go" {
	run_vtrace -c "head -c 1 /proc/uptime" -o trace -e '
		@@kernel:*:seq_printf:entry when (__pid == $__CPID) {
			printf("%s\n", get_kstring(__args->m->file->f_path.dentry->d_name.name, -1));
		}
		@@kernel:*:seq_printf:exit when (__pid == $__CPID) { printf("returned\n"); }'
	assert_status 0
	if [[ $GUEST_KERNEL == 6.1 ]]; then
		assert_contains "$stderr" "this needs kretprobes"
	else
		assert_stderr ""
	fi
	assert_equal "$(<trace)" $'uptime\nreturned'
}

@test "arguments beyond the registers are read from the stack" {
	run_vtrace -c "$READS" -e '
		@@kernel:*:do_mmap:entry when (__pid == $__CPID && __args->len > 0) {
			calls++;
			clean += __args->pgoff < 4096 && (long)__args->populate < 0;
		}
		@@END { printf("%d\n", calls > 0 && clean == calls); }'
	assert_success
	assert_output 1
}

@test "a script of several programs runs in order" {
	local clauses='' probe i

	for i in {0..399}; do
		clauses+="@@kernel:*:vfs_read:entry when (__pid == \$__CPID && __arg3 == 7)
			{ if (step == $i) step++; }"
	done
	for probe in vfs_read 'vfs_[rwf]*'; do
		printf '%s\n' "@@kernel:*:$probe:entry { } $clauses @@END { printf(\"%d\\n\", step); }" >large.pb
		run_vtrace -c "$READS count=1" large.pb
		assert_success
		assert_output 400
	done
}

@test "a module's functions and tracepoints have its own types" {
	modprobe null_blk zoned=1 zone_size=64 gb=1
	run_vtrace -c 'dd if=/dev/zero of=/dev/nullb0 bs=4096 count=5 oflag=direct status=none' -e '
		@@tracepoint:nullb:nullb_zone_op when (__args->zone_no == 0) {
			writes += __args->cmd->nq->dev->zone_size == 64;
		}
		@@kernel:null_blk:null_process_zoned_cmd:exit when (__args->op == 1) {
			sectors += __args->nr_sectors * __args->cmd->nq->dev->zoned;
		}
		@@END { printf("%d %d\n", writes, sectors); }'
	rmmod null_blk
	assert_success
	assert_output "5 40"
}

@test "a kernel that refuses is named as the cause, with tracepoints nearby" {
	echo 0 >/proc/sys/kernel/ftrace_enabled
	run_vtrace -e '@@kernel:*:finish_wait:entry { } @@kernel:brd:vfs_read:entry { }'
	assert_status 1
	assert_contains "$stderr" "this kernel does not allow tracing 'finish_wait'"
	assert_matches "$stderr" "try @@tracepoint:\*:NAME with one of [a-z_]*(finish|wait)"
	assert_contains "$stderr" "'vfs_read' is in vmlinux, not in 'brd'"
}

@test "a name that several functions share is refused" {
	run_vtrace --check -e '@@kernel:*:name_show:entry { }'
	assert_status 1
	assert_contains "$stderr" "several kernel functions are named 'name_show'"
}

@test "a call that bypasses a function for its split part counts as lost, and no other does" {
	grep -q ' vfs_statfs\.part' /proc/kallsyms || skip 'this kernel has vfs_statfs in one piece'
	run_vtrace -o trace -c 'stat -f / / / / /' -e '@@kernel:vmlinux:vfs_statfs:entry { seen++; }
		@@kernel:vmlinux:vfs_statfs:exit { left++; }
		@@syscall:$__CPID:statfs:exit when (!__rv) { calls++; }
		@@END { printf("%d %d\n", calls - seen, calls); }'
	assert_status 0
	assert_equal "$(awk '/optimised code/ { n += $2 } END { print n }' <<<"$stderr") 5" "$(<trace)"
}
