/*
 * A cache of recent stack walks. Each entry, a memo, holds a stack's id, a key, and the stack words
 * that the walk read. A walk by plain rules depends on nothing else. So if the key and the words
 * are unchanged, the id is too, and nothing need be looked up or hashed.
 *
 * The key includes mm_lock_seq, which the kernel advances whenever the process's mappings may have
 * changed. Linux before 6.4 has no such count, so the cache is unused there. None of this code may
 * use tables.
 */

enum { MEMO_SLOT_BITS = 9, MEMOS_TRIED = 4 };

/* If a memo is locked, the probe walks the stack instead of waiting. */
__stack_memo stack_memos[1 << MEMO_SLOT_BITS];

void note_read(__walk walk, unsigned long place, unsigned long word)
{
	long index = walk.memo.read_count++;

	walk.memo.reads[index].place = place;
	walk.memo.reads[index].word = word;
}

/* A library that is rewritten in place is another file, though no mapping has changed. So note its ctime. */
void note_file(__walk walk, struct inode *inode)
{
	unsigned long seconds, nanoseconds;

	if (__has_member(inode, "i_ctime_sec")) {
		seconds = (unsigned long)&inode->i_ctime_sec;
		nanoseconds = (unsigned long)&inode->i_ctime_nsec;
	} else {
		if (__has_member(inode, "__i_ctime"))
			seconds = (unsigned long)&inode->__i_ctime;
		else
			seconds = (unsigned long)&inode->i_ctime;
		nanoseconds = seconds + 8;
	}
	note_read(walk, seconds, *(unsigned long *)seconds);
	note_read(walk, nanoseconds, *(unsigned long *)nanoseconds);
}

unsigned long present_word(__walk walk, long place)
{
	if (place >= 0)
		return copied_word(walk, place);
	if (~place < sizeof(walk.record.state.registers) / 8)
		return walk.record.state.registers[~place];
	return *(unsigned long *)place;
}

void take_memo_key(__walk walk)
{
	walk.memo.key.pc = walk.record.state.registers[REGISTER_PC];
	walk.memo.key.stack = walk.record.state.registers[REGISTER_STACK];
	walk.memo.key.manner = (unsigned long)walk.record.depth << 8 | walk.record.state.word << 2 |
			       walk.is_at_entry << 1 | walk.is_return;
	walk.memo.key.thread = __task->self_exec_id << 32 | __task->pid;
	walk.memo.key.born = __task->start_time;
	walk.memo.key.memory = walk.memory;
	walk.memo.key.changes = *(unsigned *)&((struct mm_struct *)walk.memory)->mm_lock_seq;
	walk.memo.key.kernel = walk.hash;
}

int has_same_key(__walk walk, long slot)
{
	return !(stack_memos[slot].key.pc ^ walk.memo.key.pc | stack_memos[slot].key.stack ^ walk.memo.key.stack |
		 stack_memos[slot].key.manner ^ walk.memo.key.manner |
		 stack_memos[slot].key.thread ^ walk.memo.key.thread | stack_memos[slot].key.born ^ walk.memo.key.born |
		 stack_memos[slot].key.memory ^ walk.memo.key.memory |
		 stack_memos[slot].key.changes ^ walk.memo.key.changes |
		 stack_memos[slot].key.kernel.a ^ walk.hash.a | stack_memos[slot].key.kernel.b ^ walk.hash.b |
		 stack_memos[slot].key.kernel.c ^ walk.hash.c | stack_memos[slot].key.kernel.d ^ walk.hash.d);
}

/*
 * Compares the memo's saved words with the stack. Returns 0 if all are the same, or else a hash of
 * the first that differs.
 */
unsigned long first_difference(__walk walk, long slot)
{
	long count = stack_memos[slot].read_count;

	for (long i = 0; i < count; i++) {
		unsigned long word = present_word(walk, stack_memos[slot].reads[i].place);

		if (word != stack_memos[slot].reads[i].word)
			return word << 1 | 1;
	}
	return 0;
}

/*
 * After start_fingerprint() and start_walk(), looks for a memo of the stack. Sets walk.is_recalled,
 * or else chooses the slot for a new memo. Different stacks can share a key, as when a function
 * calls another from two places. The first word that differs then selects the next slot to try.
 * Called with __call(), so it is not inlined.
 */
void recall_stack(__walk walk)
{
	take_memo_key(walk);
	walk.is_repeatable = 1;

	unsigned long hash = (walk.memo.key.pc ^ walk.hash.a) * 0xc2b2ae3d27d4eb4f + walk.memo.key.stack +
			     (walk.memo.key.thread ^ walk.memo.key.manner << 24) * 0x165667b19e3779f9;

	for (long tries = 0; tries < MEMOS_TRIED; tries++) {
		hash *= 0x9e3779b97f4a7c15;

		long slot = walk.memo_slot = hash >> 64 - MEMO_SLOT_BITS;
		unsigned long difference = 0;

		/*
		 * Compare the key before locking, so that a CPU does not write to the cache lines
		 * of other CPUs' memos.
		 */
		if (stack_memos[slot].key.stack != walk.memo.key.stack || exchange(stack_memos[slot].is_locked, 1))
			return;
		if (has_same_key(walk, slot)) {
			difference = first_difference(walk, slot);
			walk.record.id = stack_memos[slot].id;
			/*
			 * The memo is useless if the runtime has since forgotten the stack's
			 * frames.
			 */
			if (!difference && was_sent(walk.record.id[0], walk.record.id[1])) {
				walk.record.count = stack_memos[slot].frame_count;
				walk.is_recalled = 1;
			}
		}
		exchange(stack_memos[slot].is_locked, 0);
		if (!difference)
			return;
		hash += difference;
	}
}

/* Keeps a memo of a repeatable walk. Called with __call(), so it is not inlined. */
void remember_stack(__walk walk)
{
	long slot = walk.memo_slot;
	long count = walk.memo.read_count;

	if (count > sizeof(walk.memo.reads) / sizeof(walk.memo.reads[0]) || exchange(stack_memos[slot].is_locked, 1))
		return;
	stack_memos[slot].key = walk.memo.key;
	stack_memos[slot].id = walk.record.id;
	stack_memos[slot].frame_count = walk.record.count;
	stack_memos[slot].read_count = count;
	for (long i = 0; i < count; i++)
		stack_memos[slot].reads[i] = walk.memo.reads[i];
	exchange(stack_memos[slot].is_locked, 0);
}
