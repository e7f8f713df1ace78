/* Finds the file that is mapped at an address of the process. None of this code may use tables. */

/* Tag bits in the pointers of the kernel's maple tree, and VM_EXEC. */
enum { MAPLE_NODE_MASK = 255, MAPLE_LEAF = 1, MAPLE_WITH_GAPS = 3, MAPLE_DEPTH_MAX = 8, MAY_EXECUTE = 4 };

struct maple_step {
	unsigned long entry; /* a node, or in a leaf a mapping; 0 for a gap */
	unsigned long last;  /* the last address that the slot covers; 0 if it ends with the node */
};

/* Finds the slot of a tree node that covers `address`, which must not be 0. */
struct maple_step step_down(unsigned long node, unsigned long address)
{
	struct maple_range_64 *plain = (struct maple_range_64 *)(node & ~(unsigned long)MAPLE_NODE_MASK);
	struct maple_arange_64 *gapped = (struct maple_arange_64 *)plain;
	int has_gaps = (node >> 3 & 15) == MAPLE_WITH_GAPS;
	long count = (has_gaps ? sizeof(gapped->pivot) : sizeof(plain->pivot)) / 8;
	unsigned long pivots[sizeof(plain->pivot) / 8];
	struct maple_step step;
	long slot = 0;

	/* A pivot is the last address of its slot; the unused ones are zero. */
	__read_bytes(pivots, 0, sizeof(pivots), (unsigned long)&plain->pivot);
	while (slot < count && pivots[slot] - 1 < address - 1)
		slot++;
	step.entry = ((unsigned long *)(has_gaps ? (long)&gapped->slot : (long)&plain->slot))[slot];
	step.last = slot < count ? pivots[slot] : 0;
	return step;
}

/* A struct that is passed by value is read at once, which is faster than reading its members in turn. */
int area_covers(struct vm_area_struct area, struct mm_struct *memory, unsigned long address)
{
	return area.vm_mm == memory && area.vm_start <= address && address < area.vm_end;
}

/*
 * Finds the mapping that contains an address. bpf_find_vma() takes a lock, and fails when interrupts are off.
 * So this reads the tree without a lock, checks the result, and retries. That is safe because the kernel
 * completes new nodes before linking them in.
 */
struct vm_area_struct *find_area(struct mm_struct *memory, unsigned long address)
{
	unsigned long entry = (unsigned long)memory->mm_mt.ma_root;

	for (long steps = 0; steps < 3 * MAPLE_DEPTH_MAX; steps++) {
		long type = entry >> 3 & 15;

		entry = step_down(entry, address).entry;
		if (type != MAPLE_LEAF && entry)
			continue;

		struct vm_area_struct *area = (struct vm_area_struct *)entry;

		if (area && area_covers(*area, memory, address))
			return area;
		entry = (unsigned long)memory->mm_mt.ma_root;
	}
	return 0;
}

/* A file's time in nanoseconds. The kernel uses the top bit of a ctime's nanoseconds as a flag. */
unsigned long file_time(long seconds, long nanoseconds)
{
	return seconds * 1000000000 + (nanoseconds & 0x7fffffff);
}

void take_file_key(__walk walk, struct inode inode)
{
	walk.record.state.key.inode = inode.i_ino;
	walk.record.state.key.size = inode.i_size;
	if (__has_member(inode, "i_mtime_sec"))
		walk.record.state.key.modified = file_time(inode.i_mtime_sec, inode.i_mtime_nsec);
	else if (__has_member(inode, "__i_mtime"))
		walk.record.state.key.modified = file_time(inode.__i_mtime.tv_sec, inode.__i_mtime.tv_nsec);
	else
		walk.record.state.key.modified = file_time(inode.i_mtime.tv_sec, inode.i_mtime.tv_nsec);
	if (__has_member(inode, "i_ctime_sec"))
		walk.record.state.key.changed = file_time(inode.i_ctime_sec, inode.i_ctime_nsec);
	else if (__has_member(inode, "__i_ctime"))
		walk.record.state.key.changed = file_time(inode.__i_ctime.tv_sec, inode.__i_ctime.tv_nsec);
	else
		walk.record.state.key.changed = file_time(inode.i_ctime.tv_sec, inode.i_ctime.tv_nsec);
}

/* The map key of a file's struct file_note. Must match key_of_note() in lang/abi/stack.h. */
unsigned long key_of_note(__walk walk)
{
	return walk.record.state.key.device * 0x9e3779b97f4a7c15 + walk.record.state.key.inode * 0xc2b2ae3d27d4eb4f +
	       walk.record.state.key.size * 0x165667b19e3779f9 + walk.record.state.key.modified * 3 +
	       walk.record.state.key.changed | 1UL << 63;
}

/* Looks up what the runtime has published about a file, or the vDSO if NULL. Sets walk.record.state.key. */
__file_note *find_note(__walk walk, struct file *file)
{
	struct inode *inode = file->f_inode;
	unsigned long note;

	take_file_key(walk, *inode);
	if (!file)
		walk.record.state.key.inode = walk.record.state.word;
	walk.record.state.key.device = 0;
	note = __page(key_of_note(walk));
	if (!note && file) {
		walk.record.state.key.device = inode->i_sb->s_dev;
		note = __page(key_of_note(walk));
	}
	return (__file_note *)note;
}

/*
 * If the address is in the executable's code, sets walk.record.state.mapping. This needs no search of the
 * mappings, and works even if the code was copied to huge pages.
 */
int is_in_program(__walk walk, unsigned long address)
{
	struct mm_struct *memory = (struct mm_struct *)walk.memory;
	unsigned long start = memory->start_code;
	unsigned long end = memory->end_code;

	if (address < start || address >= end)
		return 0;

	__file_note *note = find_note(walk, memory->exe_file);

	if (note && note->code_size != end - start)
		return 0;
	walk.record.state.mapping.start = start;
	walk.record.state.mapping.end = end;
	walk.record.state.mapping.origin = start - note->code_offset;
	walk.record.state.mapping.note = (unsigned long)note;
	walk.record.state.mapping.has_file = walk.record.state.mapping.is_program = 1;
	return 1;
}

int is_code_area(__walk walk, struct vm_area_struct area)
{
	int has_file = area.vm_file || area.vm_start == (unsigned long)((struct mm_struct *)walk.memory)->context.vdso;

	if (!(area.vm_flags & MAY_EXECUTE))
		return 0;
	if (__has_member(__task->mm, "mm_lock_seq") && area.vm_file && walk.is_repeatable)
		note_file(walk, area.vm_file->f_inode);
	walk.record.state.mapping.start = area.vm_start;
	walk.record.state.mapping.end = area.vm_end;
	walk.record.state.mapping.origin = area.vm_start - (area.vm_file ? area.vm_pgoff * PAGE_BYTES : 0);
	walk.record.state.mapping.note = has_file ? (unsigned long)find_note(walk, area.vm_file) : 0;
	walk.record.state.mapping.has_file = has_file;
	walk.record.state.mapping.is_program = 0;
	return 1;
}

/* Sets walk.record.state.mapping to the executable mapping at the address. False if there is none. */
int enter_mapping(__walk walk, unsigned long address)
{
	if (address >= walk.record.state.mapping.start && address < walk.record.state.mapping.end)
		return 1;
	for (long i = 0; i < walk.mapping_count && i < CACHED_MAPPINGS; i++) {
		if (address >= walk.mappings[i].start && address < walk.mappings[i].end) {
			walk.record.state.mapping = walk.mappings[i];
			return 1;
		}
	}
	if (!is_in_program(walk, address) &&
	    !is_code_area(walk, *find_area((struct mm_struct *)walk.memory, address)))
		return 0;

	__file_note *note = (__file_note *)walk.record.state.mapping.note;

	walk.record.state.mapping.number = note ? note->number : 0;
	if (note && !walk.interpreter.note && note->language)
		walk.interpreter = walk.record.state.mapping;
	if (note || !walk.record.state.mapping.has_file)
		walk.mappings[(unsigned long)walk.mapping_count++ % CACHED_MAPPINGS] = walk.record.state.mapping;
	return 1;
}
