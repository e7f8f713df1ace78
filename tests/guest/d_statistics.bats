load ../harness/helpers
load ../harness/activity

teardown() {
	common_teardown
	cd / || return
	! grep -q '^/dev/nullb0' /proc/mounts || umount /dev/nullb0
	! grep -q '^/dev/nullb0' /proc/swaps || swapoff /dev/nullb0
	! grep -q '^null_blk' /proc/modules || rmmod null_blk
}

# Each request takes 20 ms, so that a workload must wait for it.
enter_slow_disk() {
	modprobe null_blk gb=1 memory_backed=1 irqmode=2 completion_nsec=20000000
	mke2fs -b 4096 /dev/nullb0 1024 >/dev/null
	mkdir disk
	mount -t ext4 /dev/nullb0 disk
	cd disk || return
}

@test "io names the file of each request and wait, and vminfo counts its pages" {
	enter_slow_disk
	check_disk_activity start "done"
	assert_between "$(count_of waits 3)" 1 "$(count_of waits)"
	assert_equal "$(count_of maj_fault) $(count_of fspgin) $(count_of fsfree)" "1 1 1"
}

@test "vminfo counts the pages of a file that may be executed apart" {
	enter_slow_disk
	touch data
	chmod +x data
	trace_activity disk 'vminfo:::exec*, vminfo:::fs*, vminfo:::pgin, vminfo:::pgpgin, vminfo:::pgout,
		vminfo:::pgpgout /self->on/ { @[probename] = sum(arg0); }'
	assert_equal "$(sort <<<"$output" | xargs)" 'execfree 1 execpgin 1 execpgout 4 pgin 1 pgout 1 pgpgin 1 pgpgout 4'
}

@test "sysinfo counts a file system's reads of its own data, and not those that are cached" {
	local before after

	enter_slow_disk
	mkdir -p one/two/three
	cd ..
	umount disk
	echo 2 >/sys/block/nullb0/queue/nomerges
	mount -t ext4 -o ro /dev/nullb0 disk
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		sysinfo:::bread, sysinfo:::lread /execname == "find"/ { @[probename] = sum(arg0); }'
	read -r before _ </sys/block/nullb0/stat
	find disk disk >/dev/null
	# This waits for any read-ahead.
	umount disk
	read -r after _ </sys/block/nullb0/stat
	stop_vtrace
	assert_success
	# The read-ahead for lost+found may bring in the other folders too.
	assert_between $((after - before)) 1 100
	assert_equal "$(count_of bread)" $((after - before))
	assert_between "$(count_of lread)" 3 1000
}

@test "vminfo counts the pages that go to swap, and sysinfo a module and raw reads" {
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		sysinfo:::modload, sysinfo:::modunload { @[probename] = sum(arg0); }
		sysinfo:::phread, sysinfo:::bread /execname == "dd"/ { @[probename] = sum(arg0); }
		vminfo:::anonpgout /execname == "activity"/ { @[probename] = sum(arg0); }
		END { printa("%s %@d\n", @); }'
	modprobe null_blk gb=1 memory_backed=1
	dd if=/dev/nullb0 of=/dev/null bs=4096 count=3 iflag=direct status=none
	dd if=/dev/nullb0 of=/dev/null bs=4096 count=3 status=none
	mkswap /dev/nullb0 1024 >/dev/null
	swapon /dev/nullb0
	"$WORKLOADS/activity" swap
	swapoff /dev/nullb0
	rmmod null_blk
	stop_vtrace
	assert_success
	assert_equal "$(count_of phread) $(count_of anonpgout) $(count_of modunload) $(count_of bread)" "3 8 1 0"
	# The driver may need other modules.
	assert_between "$(count_of modload)" 1 3
}

# bats test_tags=slow
@test "sysinfo and sched see one CPU disturb the other" {
	local spinners=() old

	for _ in 1 2; do
		start_process taskset -c 1 sh -c 'echo ready; while :; do :; done'
		spinners+=("$WORKLOAD_PID")
	done
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		sysinfo:::xcalls /execname == "tee" && cpu == 0/ { @["xcalls"] = count(); }
		sched:::surrender /execname == "busybox"/ { @[args[0]->pr_onpro == cpu ? "own" : args[1]->pr_fname] = count(); }'
	# The kernel calls every CPU when it changes its own code, as this setting makes it do.
	old=$(</proc/sys/kernel/sched_schedstats)
	taskset -c 0 tee /proc/sys/kernel/sched_schedstats <<<$((!old)) >/dev/null
	echo "$old" >/proc/sys/kernel/sched_schedstats
	# A running thread whose priority falls must make way for another.
	for _ in 1 2 3 4 5; do
		taskset -c 0 busybox renice -n 1 -p "${spinners[@]}"
	done
	kill "${spinners[@]}"
	stop_vtrace
	assert_success
	assert_between "$(count_of xcalls)" 1 1000
	assert_between "$(count_of sh)" 1 1000
	assert_equal "$(count_of own)" 0
}

# bats test_tags=slow
@test "vminfo counts the runs of kswapd" {
	local settings=(/proc/sys/vm/{watermark_scale_factor,min_free_kbytes}) old before after

	mapfile -t old < <(cat "${settings[@]}")
	modprobe null_blk gb=1
	start_vtrace -qn 'BEGIN { printf("live\n"); } vminfo:::pgrrun { @[probename] = sum(arg0); }'
	before=$(awk '$1 == "pageoutrun" { print $2 }' /proc/vmstat)
	echo 3000 >"${settings[0]}"
	echo 300000 >"${settings[1]}"
	dd if=/dev/nullb0 of=/dev/null bs=1M count=400 status=none
	echo "${old[0]}" >"${settings[0]}"
	echo "${old[1]}" >"${settings[1]}"
	stop_vtrace
	after=$(awk '$1 == "pageoutrun" { print $2 }' /proc/vmstat)
	assert_success
	assert_between "$(count_of pgrrun)" 1 $((after - before))
}

@test "fsinfo has the operations on names" {
	trace_activity names '
		fsinfo:::mkdir, fsinfo:::rmdir, fsinfo:::*link, fsinfo:::*etattr, fsinfo:::access, fsinfo:::rename,
		fsinfo:::remove /self->on/ { printf("%s %s\n", probename, args[0]->fi_name); }
		fsinfo:::getattr /self->on/ { printf("%s\n", args[0]->fi_pathname); }
		fsinfo:::lookup /self->on && args[0]->fi_name == "two"/ { printf("found in %s\n", args[0]->fi_dirname); }
		sysinfo:::namei /self->on/ { walks++; }
		END { printf("%d\n", walks); }'
	assert_output <<-EOF
		mkdir folder
		link two
		symlink link
		readlink link
		found in $PWD/folder
		getattr two
		$PWD/folder/two
		found in $PWD/folder
		access two
		setattr one
		rename two
		remove one
		remove link
		rmdir folder
		14
	EOF
}

# bats test_tags=slow
@test "pr_stype and sysinfo tell a kernel mutex from a read-write semaphore" {
	local writers=() shared

	[[ $GUEST_KERNEL != *-rt ]] || skip "with PREEMPT_RT, a semaphore's writers wait for a mutex inside it"
	enter_slow_disk
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		sysinfo:::mutex_adenters, sysinfo:::rw_wrfails /execname == "dd"/ { self->last = probename; }
		sched:::sleep /self->last == "mutex_adenters" && curlwpsinfo->pr_stype == SOBJ_MUTEX/ { mutex = 1; }
		sched:::sleep /self->last == "rw_wrfails" && curlwpsinfo->pr_stype == SOBJ_RWLOCK/ { rwlock = 1; }
		tick-20ms /mutex && rwlock/ { printf("both\n"); exit(0); }'
	# Two writers share an offset, which a mutex guards. All three extend the file, under its semaphore.
	exec {shared}>>data
	for _ in 1 2; do
		dd if=/dev/zero bs=4096 oflag=direct status=none >&"$shared" &
		writers+=($!)
	done
	exec {shared}>&-
	dd if=/dev/zero bs=4096 oflag=direct status=none >>data &
	writers+=($!)
	wait_vtrace
	kill "${writers[@]}"
	wait "${writers[@]}" || true
	assert_success
	assert_output $'live\nboth'
}
