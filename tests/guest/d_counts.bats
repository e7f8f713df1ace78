# D's sysinfo, vminfo and sched probes whose totals the kernel also keeps.
# shellcheck disable=SC2016 # $target is for vtrace to expand
load ../harness/helpers
load ../harness/activity

teardown() {
	common_teardown
	! grep -q '^/dev/nullb0' /proc/mounts || umount /dev/nullb0
	! grep -q '^/dev/nullb1' /proc/swaps || swapoff /dev/nullb1
	! grep -q '^null_blk' /proc/modules || rmmod null_blk
	[[ ! -d groups/small ]] || { rmdir groups/small && umount groups; }
}

# Each bio is one request, which is complete at once.
add_disks() {
	modprobe null_blk nr_devices=2 gb=1 memory_backed=1 irqmode=0 bs=4096
	tee /sys/block/nullb[01]/queue/nomerges <<<2 >/dev/null
}

# Prints the counters of the system and of the control group, and what each disk has read and written.
counters() {
	echo 1 >/proc/sys/vm/stat_refresh
	awk 'FILENAME ~ /groups/ { print "group_" $0; next } NF == 2 { print; next }
		{ print "reads" n + 0, $1; print "sectors_read" n + 0, $3; print "writes" n++, $5 }' \
		/proc/vmstat groups/small/memory.stat /sys/block/nullb[01]/stat
}

@test "vminfo agrees with the kernel on the pages that reclaim scans, writes and frees" {
	add_disks
	ln -s /dev/nullb0 data
	mkswap /dev/nullb1 1024 >/dev/null
	swapon /dev/nullb1
	mkdir groups
	mount -t cgroup2 none groups
	echo +memory >groups/cgroup.subtree_control
	mkdir groups/small
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		vminfo:::*pgin, vminfo:::*pgout, vminfo:::*free, vminfo:::scan { @[probename] = sum(arg0); }
		END { printa("%s %@d\n", @); }'
	counters >before
	(echo 0 >groups/small/cgroup.procs && exec "$WORKLOADS/activity" reclaim) 3>groups/small/memory.reclaim
	counters >after
	stop_vtrace
	assert_success
	awk 'NR == FNR { old[$1] = $2; next } { k[$1] = $2 - old[$1] }
		END {
			print "anonfree", k["pgsteal_anon"]
			print "anonpgin", k["pswpin"]
			print "anonpgout", k["pswpout"]
			print "dfree", k["pgsteal_anon"] + k["pgsteal_file"]
			print "fsfree", k["pgsteal_file"]
			print "fspgin", k["sectors_read0"] / 8
			print "fspgout", 30
			print "pgin", k["reads0"] + k["reads1"]
			print "pgout", k["writes0"] + k["writes1"]
			print "pgpgin", k["pgpgin"] / 4
			print "pgpgout", k["pgpgout"] / 4
			print "scan", k["pgscan_anon"] + k["pgscan_file"] + k["group_pgrefill"]
		}' before after | diff - <(grep ' ' <<<"$output" | sort)
}

# bats test_tags=slow
@test "sysinfo counts the buffers that are modified and written, and raw writes" {
	local write='dd if=/dev/zero of=/dev/nullb0 bs=4096 seek=2000 status=none'

	add_disks
	mke2fs -b 4096 /dev/nullb0 1024 >/dev/null
	mkdir disk
	mount -t ext4 -o noinit_itable /dev/nullb0 disk # or a kernel thread would soon write too
	sync
	start_vtrace -qn 'BEGIN { printf("live\n"); }
		sysinfo:::lwrite /execname == "dd"/ { @[probename] = sum(arg0); }
		sysinfo:::bwrite, sysinfo:::bawrite, sysinfo:::phwrite { @[probename] = sum(arg0); }'
	# These blocks lie beyond the file system. Its sync starts by writing them in the background.
	$write count=3
	sync -f disk
	$write count=4 conv=fsync
	$write count=5 oflag=direct
	stop_vtrace
	assert_success
	assert_equal "$(count_of lwrite) $(count_of bwrite) $(count_of bawrite) $(count_of phwrite)" "7 7 3 5"
}

@test "sysinfo and sched count a thread's switches and moves as the kernel does, and the idle ticks" {
	trace_activity switches '
		inline int ours = traced && args[0]->pr_lwpid == $target;
		BEGIN { traced = 0; }
		syscall::getppid:entry /pid == $target/ {
			traced = self->on;
			@["voluntary"] = sum(curthread->nvcsw * (traced ? -1 : 1));
			@["forced"] = sum(curthread->nivcsw * (traced ? -1 : 1));
			@["nanoseconds"] = sum(timestamp * (traced ? -1 : 1));
		}
		sysinfo:::pswitch, sysinfo:::inv_swtch /self->on/ { @[probename] = sum(arg0); }
		sched:::preempt /self->on/ { @[probename] = sum(1); }
		sched:::enqueue, sched:::dequeue, sched:::wakeup /ours/ { @[probename] = sum(1); }
		rawtp:::sched_waking /traced && args[0]->pid == $target/ { @["wakings"] = sum(1); }
		rawtp:::sched_migrate_task { this->is_ours = traced && args[0]->pid == $target; }
		sysinfo:::cpumigrate /this->is_ours/ { @[probename] = sum(arg0); }
		sysinfo:::cpu_ticks_idle /traced/ { @[pid ? "busy" : probename] = sum(arg0); }'
	local switches=$(($(count_of voluntary) + $(count_of forced))) name

	assert_between "$switches" 10 1000
	for name in pswitch enqueue dequeue; do
		assert_equal "$name $(count_of "$name")" "$name $switches"
	done
	assert_equal "$(count_of inv_swtch) $(count_of preempt)" "$(count_of forced) $(count_of forced)"
	assert_equal "$(count_of wakeup) $(count_of cpumigrate)" "$(count_of wakings) 10"
	# Two CPUs tick 100 times a second.
	assert_between "$(count_of cpu_ticks_idle)" 1 $((2 * ($(count_of nanoseconds) / 10000000 + 1)))
	assert_equal "$(count_of busy)" 0
}
