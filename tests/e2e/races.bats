# Deleting an element, or emptying a list, while other CPUs use it.
# shellcheck disable=SC2016 # $1 is the script's
load ../harness/helpers
load ../harness/storm

CALLS=2000
[[ -z ${GUEST_KERNEL-} ]] || CALLS=20

# race ARG...: like storm_with, but allows the counted losses that occur if a lock's holder is preempted.
race() {
	storm_with "$@"
	assert_equal "$(grep -v 'drops\?: .* stayed locked' <<<"$stderr")" ''
}

@test "an update, store or read that races with a delete never reaches another key" {
	race -e '@@BEGIN { printf("live\n"); }
		@@syscall:$1:getppid:entry {
			__auto long i, seen;

			for (i = 0; i < 50; i++) {
				a[0] = 1L; a[0]++; a[0] *= 1;
				if (a[0] >= 1L << 40) wrong++;
				delete(a, 0);
				a[__tid] = 1L << 40;
				seen = a[__tid];
				if (seen == 1L << 40) right++; else if (seen) wrong++;
				delete(a, __tid);
			}
		}
		@@END { printf("%d %d\n", wrong, right > 0); }'
	assert_equal "$(xargs <<<"$output")" 'live 0 1'
}

@test "nor does one that races with D's store of zero" {
	race -q -n 'long a[long], wrong, right; BEGIN { printf("live\n"); }
		syscall::getppid:entry /pid == $1/ {'"$(printf '%.0s
			a[0]++; wrong += a[0] >= 1L << 40; a[0] = 0;
			a[tid] = 1L << 40; this->seen = a[tid]; a[tid] = 0;
			right += this->seen == 1L << 40; wrong += this->seen && this->seen != 1L << 40;' {1..10})"'
		}
		END { printf("%d %d\n", wrong, right > 0); }'
	assert_equal "$(xargs <<<"$output")" 'live 0 1'
}

@test "an append is wholly in the list that is emptied, or wholly in the new one" {
	race -e '@@BEGIN { printf("live\n"); }
		@@syscall:$1:getppid:entry {
			__auto long i, turn;

			for (i = 0; i < 20; i++) {
				turn = turns++;
				if (turn % 4 == 2) t[turn / 4] = list(); else append(t[turn / 4], 5);
			}
		}
		@@END {
			__auto long k, torn;
			__auto __list l;

			for (k = 0; k < turns / 4; k++) {
				l = t[k];
				torn += sum(l) != 5 * count(l) || count(l) && (min(l) != 5 || max(l) != 5);
			}
			printf("%d %d\n", torn, turns);
		}' -x looplimit=1000000
	assert_equal "${lines[1]}" "0 $((8 * 20 * CALLS))"
}

@test "a fault in an update leaves its element free to be deleted" {
	run_vtrace -c "$WORKLOADS/getppid_threads 1" -e '
		@@syscall:$__CPID:getppid:entry { a[__tid] = 7; a[__tid] /= __tid - __tid; }
		@@syscall:$__CPID:getppid:exit { n += a[__tid]; delete(a, __tid); left += exists(a, __tid); }
		@@END { printf("%d %d\n", n, left); }'
	assert_output '28 0'
	assert_contains "$stderr" 'division by zero'
}

@test "a loop during which another probe deletes a key is a loss, but not one that deletes keys itself" {
	run_vtrace -x looplimit=8000000 -c "$WORKLOADS/bulk_closes" -e '
		int is_looping;
		@@BEGIN { kept[0] = 1; kept[1] = 1; kept[2] = 1; }
		@@sample:$__CPID:clock:2000 when (is_looping) { delete(kept, 1); is_looping = 0; }
		@@uft:$__CPID:libc.so.6:getppid:entry {
			for (key in kept) {
				is_looping = 1;
				while (is_looping)
					;
				break;
			}
			for (key in kept)
				delete(kept, key);
			print(len(kept));
		}'
	assert_output 0
	assert_matches "$stderr" "^vtrace: 1 drop: a loop over 'kept' may have missed [^:]*\$"
}
