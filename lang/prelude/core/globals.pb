/*
 * Finds the global variables of the current process. A file is described by the members of struct loaded_file.
 * These functions return 0 if the process has not loaded the file. None of this code may use tables.
 */

enum { LOAD_HINTS = 256, MAPPING_STEPS_MAX = 200000 };

/*
 * A cache, indexed by a hash of the process and the file: the last known address of the file's code, or
 * absence_mark().
 */
unsigned long load_hints[LOAD_HINTS];

/* Overlayfs may set the high bits of the inode number that stat() reports. */
int is_file(struct file *file, unsigned long inode, unsigned long size)
{
	return file && (unsigned)file->f_inode->i_ino == (unsigned)inode && file->f_inode->i_size == size;
}

/* The address of the program's first executable segment. */
unsigned long code_of_program(unsigned long inode, unsigned long size, unsigned long offset)
{
	return is_file(__task->mm->exe_file, inode, size) ? __task->mm->start_code : 0;
}

/*
 * The value in load_hints for a file that the process has not loaded. It is never a user address, and changes
 * whenever memory is mapped.
 */
unsigned long absence_mark(struct mm_struct *memory, unsigned long inode)
{
	return (((unsigned long)memory + memory->start_stack + inode) * 0x9e3779b97f4a7c15 + memory->exec_vm) *
		       0xc2b2ae3d27d4eb4f + memory->total_vm | 1UL << 63;
}

/*
 * The address of a library's first executable segment, which starts at `offset` in the file. This tries
 * load_hints, and then each mapping in turn. It reads the kernel's tree of mappings as find_area() does.
 */
unsigned long code_of_library(unsigned long inode, unsigned long size, unsigned long offset)
{
	struct mm_struct *memory = __task->mm;
	unsigned long hint = ((unsigned long)memory + inode) * 0x9e3779b97f4a7c15 >> 56;
	unsigned long address = load_hints[hint] | 1;
	unsigned long entry = (unsigned long)memory->mm_mt.ma_root;
	unsigned long last = -1;
	int is_guess = 1;

	if (!memory || (long)address < 0 && address == (absence_mark(memory, inode) | 1))
		return 0;

	unsigned long mark = absence_mark(memory, inode);

	for (long steps = 0; steps < MAPPING_STEPS_MAX; steps++) {
		long is_leaf = (entry >> 3 & 15) == MAPLE_LEAF;
		struct maple_step step = step_down(entry, address);

		entry = step.entry;
		if (step.last)
			last = step.last;
		if (!is_leaf && entry)
			continue;

		struct vm_area_struct *area = (struct vm_area_struct *)entry;

		if (area && area->vm_flags & MAY_EXECUTE && is_file(area->vm_file, inode, size) && area->vm_mm == memory) {
			unsigned long start = area->vm_start;
			unsigned long distance = offset - area->vm_pgoff * PAGE_BYTES;

			if (distance < area->vm_end - start) {
				load_hints[hint] = start;
				return start + distance;
			}
		}
		if (!is_guess && last == -1)
			break;
		address = is_guess ? 1 : last + 1;
		is_guess = 0;
		last = -1;
		entry = (unsigned long)memory->mm_mt.ma_root;
	}
	load_hints[hint] = mark;
	return 0;
}

/* The address at `distance` from a file's code. */
unsigned long static_address(unsigned long code, long distance)
{
	if (!code)
		__fault(FAULT_NOT_LOADED, 0);
	return code + distance;
}

unsigned long thread_local_address(unsigned long code, long offset)
{
	if (!code || !thread_pointer())
		__fault(FAULT_NOT_LOADED, 0);
	return thread_pointer() + offset;
}

/* Like thread_local_address(), plus the offset that the dynamic linker has stored in a slot. */
unsigned long thread_local_address_by_slot(unsigned long slot, long offset)
{
	unsigned long stored = user_word(slot, 8);

	return thread_local_address(stored, stored + offset);
}

/* Pages in the memory from `code + first` to `code + last`, unless `code` is 0. May sleep. */
void touch_static(unsigned long code, long first, long last)
{
	for (unsigned long at = code + first; code && at <= code + last; at = (at | PAGE_BYTES - 1) + 1)
		__touch(at);
}

/* The pointer at `distance` from a file's code, or 0. */
unsigned long static_pointer(unsigned long code, long distance) { return code ? user_word(code + distance, 8) : 0; }
