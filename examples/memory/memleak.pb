#pragma vtrace summary "Memory that a process allocates and does not free, by stack"
#pragma vtrace about "Follows malloc and its kin, every form of C++'s new and delete, and the functions that \
tcmalloc, jemalloc and mimalloc add, and the program's own calls of mmap. Each call takes some microseconds longer. What was allocated \
before tracing began is not seen."
#pragma vtrace import "lib/allocators.pb"
#pragma vtrace option -z --min-size=BYTES int least=0 "Smallest allocation that counts"
#pragma vtrace option -Z --max-size=BYTES int least=1 "Largest allocation that counts"
#pragma vtrace option -a --min-age=SECONDS int least=0 "Youngest allocation that counts"
#pragma vtrace option -s --sample-rate=N int default=1 least=1 "Follow one allocation in N, at random"
#pragma vtrace option -T --top=N int default=10 least=0 "How many stacks to show; 0 for all"
#pragma vtrace option -t --trace flag "Also print each allocation and release"
#pragma vtrace option -f --folded flag sets=format=folded "A line for each stack, for flame graphs"
#pragma vtrace option --max-allocations=N int least=1 sets=maxkeys "Room for that many at a time"
#pragma vtrace option -i --interval=SECONDS duration "Also print that often"
#pragma vtrace option -g --growth flag "Show the change since the last report, largest first; every 5 seconds, \
unless -i says otherwise"
#pragma vtrace option --no-mmap flag "Leave out mmap"
#pragma vtrace option -k --kernel flag waives=pid "The kernel's objects, pages and vmalloc areas instead: for the \
process, or without one for the whole machine"
#pragma vtrace range min-size max-size
#pragma vtrace exclusive folded interval
#pragma vtrace exclusive folded growth
#pragma vtrace enable uft unless kernel
#pragma vtrace enable syscall unless kernel no-mmap
#pragma vtrace enable eachmapping unless kernel no-mmap
#pragma vtrace enable kmem when kernel
#pragma vtrace enable vmalloc when kernel
#pragma vtrace enable irq when kernel
#pragma vtrace enable vmlinux when kernel
#pragma vtrace optional vmlinux
#pragma vtrace import "lib/interrupted.pb"
#pragma vtrace import "lib/page_owners.pb"

/*
 * An allocation. To save memory it holds its stack's number, which is 0 if it is not followed.
 * `heap` is the number of one of mimalloc's separate heaps, or 0.
 */
struct block { long size, born; int stack, heap; };

enum { LONGEST_HEADER = 4096, PAGE = __page_size, PERIOD_MS = $interval ? $interval_ms : $growth ? 5000 : 0 };

long stack_count, heap_count, mapping_count;

/* The state of the allocator call that this thread is in. */
__thread struct block wanted, resized;
__thread unsigned long resized_address, result_address, inner_address;
__thread int is_in_allocator;

/* Part of a block's key, since exec or a reused pid starts a new address space. */
long space(void)
{
	return $kernel ? 0 : __image_id;
}

long number_of(stktrace_t stack)
{
	long number = stack_numbers[stack];

	if (!number) {
		number = ++stack_count;
		stacks[number] = stack;
		stack_numbers[stack] = number;
	}
	return number;
}

long number_of_heap(unsigned long heap)
{
	if (!heap_numbers[__image_id, heap])
		heap_numbers[__image_id, heap] = ++heap_count;
	return heap_numbers[__image_id, heap];
}

void account(struct block block, long allocations)
{
	stktrace_t stack = stacks[block.stack];

	if ($kernel && hidden[block.stack])
		return;
	@outstanding_bytes[stack] = sum(block.size);
	@outstanding_allocations[stack] = sum(allocations);
	if ($growth) {
		@growth_bytes[stack] = sum(block.size);
		@growth_allocations[stack] = sum(allocations);
	}
}

/* Flame graph tools sum folded lines, so intervals would count a block even after it was freed. */
int shows_intervals(void)
{
	return PERIOD_MS && __format != "folded";
}

/*
 * A report reads one total after another. So that they agree, changes wait in `pending` until just
 * before it, with a stack's bytes and count in one word.
 */
enum { COUNT_BITS = 24, MOST_PENDING_COUNT = 1 << 22, MOST_PENDING_BITS = 37 };

long count_in(long word) { return word << 64 - COUNT_BITS >> 64 - COUNT_BITS; }
long bytes_in(long word) { return word - count_in(word) >> COUNT_BITS; }

int may_wait(long bytes, long count)
{
	return (bytes < 0 ? -bytes : bytes) >> MOST_PENDING_BITS == 0 &&
	       (count < 0 ? -count : count) < MOST_PENDING_COUNT;
}

/*
 * Updates the totals. With a minimum age it does nothing, and recount() sums them before each
 * report.
 */
void account_now(struct block block, long allocations)
{
	if ($min_age)
		return;
	if (shows_intervals() && may_wait(block.size, allocations)) {
		long word = pending[block.stack] += (block.size << COUNT_BITS) + allocations;

		if (may_wait(bytes_in(word), count_in(word)))
			return;
		word = exchange(pending[block.stack], 0);
		block.size = bytes_in(word);
		allocations = count_in(word);
	}
	account(block, allocations);
}

void account_pending(void)
{
	struct block all;

	for (number in pending) {
		long word = exchange(pending[number], 0);

		all.stack = number;
		all.size = bytes_in(word);
		if (word)
			account(all, count_in(word));
	}
}

/* Adds a block to the totals if `sign` is 1, or subtracts it if -1. */
void tally(struct block block, long sign)
{
	block.size *= sign;
	account_now(block, sign);
	if (block.heap) {
		heap_bytes[block.heap, block.stack] += block.size;
		heap_allocations[block.heap, block.stack] += sign;
	}
}

int was_in_destroyed_heap(struct block block)
{
	return block.heap && !exists(heap_allocations, block.heap, block.stack);
}

/* Removes a block and returns it. */
struct block forget(unsigned long address)
{
	struct block block = blocks[space(), address];

	if (!block.stack)
		return block;
	delete(blocks, space(), address);
	if (was_in_destroyed_heap(block)) {
		block.stack = 0;
		return block;
	}
	tally(block, -1);
	if ($trace)
		printf("%-7d free  %p %d\n", __pid, address, block.size);
	return block;
}

void remember(unsigned long address, struct block block)
{
	/* A block that is still recorded here was freed unseen, such as by inlined code. */
	forget(address);
	if (!block.stack)
		return;
	blocks[space(), address] = block;
	/*
	 * Count the block only if the table had room for it, since otherwise its release would be
	 * missed. vtrace reports a full table.
	 */
	if (exists(blocks, space(), address))
		tally(block, 1);
	if ($trace)
		printf("%-7d alloc %p %d\n", __pid, address, block.size);
}

int is_followed(unsigned long size)
{
	return size >= $min_size && (!$max_size || size <= $max_size) && rand() % $sample_rate == 0;
}

int resizes(String name)
{
	return strstr(name, "realloc") || strstr(name, "rezalloc") || strstr(name, "recalloc") ||
	       name == "rallocx" || name == "xallocx";
}

/* Describes an allocation that the current thread is making. */
struct block new_block(long size)
{
	struct block block;

	block.size = size;
	if (size >= 0 && is_followed(size))
		block.stack = number_of(call_stack(($kernel ? STACK_KERNEL : STACK_USER) | STACK_OFFSETS));
	if ($min_age)
		block.born = timestamp();
	return block;
}

void begin_call(void)
{
	String name = allocator_name();
	int is_plain = name == "malloc" || name == "operator new";
	int has_heap = !is_plain && strstr(name, "heap_");

	wanted = new_block(allocation_size());
	wanted.heap = has_heap ? number_of_heap(arg0) : 0;
	result_address = name == "posix_memalign" ? arg0 : 0;
	inner_address = 0;

	/*
	 * The old block is dropped at the entry, since another thread may get its address before
	 * the exit.
	 */
	resized_address = is_plain || !resizes(name) ? 0 : has_heap ? arg1 : arg0;
	if (resized_address)
		resized = forget(resized_address);
}

/* The address of the new block, or 0 if the call failed. */
unsigned long new_address(String name)
{
	unsigned long result = __r3; /* __rv, in a clause that has entry probes too */

	if (result_address)
		return (int)result ? 0 :
		       __ublock->is64u ? *(unsigned long *)result_address : *(unsigned *)result_address;
	if (!__ublock->is64u)
		result = (unsigned)result;
	/* xallocx() resizes in place, and returns the new size. */
	return name != "xallocx" ? result : result >= wanted.size ? resized_address : 0;
}

void end_call(void)
{
	String name = allocator_name();
	unsigned long address = wanted.size < 0 ? 0 : new_address(name);

	if (address) {
		remember(address, wanted);
		if (wanted.stack && inner_address < address && address - inner_address <= LONGEST_HEADER)
			wrapped[__image_id, inner_address] = address;
	} else if (resized_address && wanted.size && !strstr(name, "reallocf")) {
		remember(resized_address, resized); /* the resize failed, so the old block stays */
	}
}

/*
 * Handles a free. A program's own operator new may put a header before the block that it returns.
 * If its operator delete is inlined, the free seen here has the header's address, which `wrapped`
 * maps to the block's.
 */
void release(unsigned long address)
{
	unsigned long outer = wrapped[__image_id, address];

	if (outer)
		delete(wrapped, __image_id, address);
	forget(outer ? outer : address);
}

/* Subtracts a heap's totals. Its blocks stay in `blocks` until their addresses are reused. */
void destroy_heap(long heap)
{
	struct block all;

	for (all.stack = 1; heap && all.stack <= stack_count; all.stack++) {
		if (!exists(heap_allocations, heap, all.stack))
			continue;
		all.size = -heap_bytes[heap, all.stack];
		account_now(all, -heap_allocations[heap, all.stack]);
		delete(heap_bytes, heap, all.stack);
		delete(heap_allocations, heap, all.stack);
	}
}

@@BEGIN
{
	if ($kernel)
		printf("Tracing the kernel's allocations.\n");
	else
		printf("Tracing the allocations of %s.\n", __target_text);
}

void on_allocator(void)
{
	int is_outermost = outermost_call();

	if (get_location_point() == FUNCTION_ENTRY) {
		if (is_outermost) {
			is_in_allocator = 1;
			begin_call();
		} else if (strstr(allocator_name(), "longjmp")) {
			is_in_allocator = 0;
		}
	} else if (is_outermost) {
		is_in_allocator = 0;
		end_call();
	} else {
		inner_address = allocator_name() == "posix_memalign" ? 0 : __r3;
	}
}

@@uft:target:$obj:"/^((tc_|je_|mi_|_rjem_)?(c?free(_aligned)?(_sized?)?(_aligned)?|s?dallocx)|_Zd[la]Pv[mj]?(St11align_val_t)?(RKSt9nothrow_t)?|tc_delete(array)?(_sized)?(_aligned)?(_nothrow)?|mi_heap_(delete|destroy))$/":entry
when (in_target())
{
	String name = get_function();

	if (name == "mi_heap_destroy")
		destroy_heap(heap_numbers[__image_id, arg0]);
	if (name == "mi_heap_destroy" || name == "mi_heap_delete")
		delete(heap_numbers, __image_id, arg0);
	else if (arg0)
		release(arg0);
}

/*
 * Mappings. Any part of a mapping can be unmapped, so each has a number, which is recorded as the
 * owner of its pages. `mapped_bytes` says how much of it is left.
 */

enum { MAPS_FIXED = 0x10, MAPS_LIBRARY = 0x800, MAPS_STACK = 0x20000, KEEPS_OLD_MAPPING = 4 };

/* The owner of pages that have no access yet. They count from when mprotect() opens them. */
enum { RESERVED = 1 };

/* Where this thread's dynamic linker last put a library. */
__thread unsigned long library_start, library_size;
/* The mapping that mremap() is moving; its `stack` is 0 if it is not followed. */
__thread struct block moved;

unsigned long whole_pages(unsigned long size)
{
	return (size + PAGE - 1) / PAGE;
}

void on_pages_lost(long mapping, unsigned long page, long pages)
{
	if (mapping == RESERVED)
		return;

	struct block part = mappings[mapping];
	int is_gone = (mapped_bytes[mapping] -= pages * PAGE) <= 0;

	if (is_gone) {
		delete(mappings, mapping);
		delete(mapped_bytes, mapping);
	}
	if (!part.stack)
		return;
	part.size = -pages * PAGE;
	account_now(part, -is_gone);
	if ($trace)
		printf("%-7d free  %p %d\n", __pid, page * PAGE, pages * PAGE);
}

void unmap(unsigned long address, unsigned long size)
{
	if (address % PAGE == 0)
		disown_pages(address / PAGE, whole_pages(size));
}

void add_mapping(unsigned long address, unsigned long size, struct block block, int is_reserved = 0)
{
	unmap(address, size);
	if (!block.stack && !is_reserved)
		return;

	long mapping = is_reserved ? RESERVED : RESERVED + ++mapping_count;

	own_pages(address / PAGE, whole_pages(size), mapping);
	if (is_reserved)
		return;
	block.size = whole_pages(size) * PAGE;
	mappings[mapping] = block;
	mapped_bytes[mapping] = block.size;
	account_now(block, 1);
	if ($trace)
		printf("%-7d alloc %p %d\n", __pid, address, block.size);
}

/* An address that a system call took or returned. */
unsigned long as_address(long value)
{
	return __ublock->is64u ? value : (unsigned)value;
}

/*
 * Not followed: an allocator's own mappings, whose blocks are counted; libraries; and address space
 * that is only reserved. A thread's stack starts without access too, but is then made writable.
 */
@@syscall:*:mmap:exit
when (in_target() && !__errno)
{
	unsigned long address = as_address(__rv), size = __arg2, flags = __arg4;

	if ((flags & MAPS_LIBRARY) && !(flags & MAPS_FIXED)) {
		library_start = address;
		library_size = size;
	}

	int is_library = flags & MAPS_FIXED ? address - library_start < library_size : flags & MAPS_LIBRARY;
	int is_skipped = is_in_allocator || is_library;
	int is_reserved = !is_skipped && !__arg3 && !(flags & MAPS_STACK);

	add_mapping(address, size, new_block(is_skipped || is_reserved ? -1 : size), is_reserved);
}

@@eachmapping:*:begin
when (in_target() && __permissions == "---p" && !__inode && !owner_of_page(__start / PAGE))
{
	own_pages(__start / PAGE, whole_pages(__end - __start), RESERVED);
}

/* A range that grows may be opened again from its start. It then belongs to the stack that grew it. */
@@syscall:*:mprotect:exit
when (in_target() && !__errno && __arg2)
{
	unsigned long address = as_address(__arg1), size = __arg2;
	long first = owner_of_page(address / PAGE), last = owner_of_page((address + size - 1) / PAGE);

	if (__arg3 ? first == RESERVED || last == RESERVED : first > RESERVED)
		add_mapping(address, size, new_block(!__arg3 || is_in_allocator ? -1 : size), !__arg3);
}

/* Pages are dropped at the entry, since another thread may get their addresses before the exit. */
@@syscall:*:munmap:entry
when (in_target())
{
	unmap(as_address(__arg1), __arg2);
}

@@syscall:*:mremap:entry
when (in_target())
{
	moved = mappings[owner_of_page(as_address(__arg1) / PAGE)];
	if (!(__arg4 & KEEPS_OLD_MAPPING))
		unmap(as_address(__arg1), __arg2);
}

/* As with realloc(), the mapping now belongs to the stack that resized it. A failure restores it. */
@@syscall:*:mremap:exit
when (in_target())
{
	struct block block = moved;

	if (!__errno)
		block = new_block(is_in_allocator ? -1 : __arg3);
	else if ((__arg4 & KEEPS_OLD_MAPPING) || __arg1 % PAGE || __errno == EFAULT || !__arg2)
		return;
	add_mapping(as_address(__errno ? __arg1 : __rv), __errno ? __arg2 : __arg3, block);
}

/*
 * The kernel's allocations. Any process may free one. If an address is allocated again, its old
 * block must have been freed.
 */

/*
 * Whether these are the flags with which BPF's maps allocate. Recording such an allocation would
 * make `blocks` allocate again, without end.
 */
int is_for_map(unsigned flags)
{
	enum { MAY_SLEEP = 0x400, NO_WARNING = 0x2000, ACCOUNTED = 0x400000 };

	return (flags & (MAY_SLEEP | NO_WARNING | ACCOUNTED)) == (NO_WARNING | ACCOUNTED);
}

enum { OF_OBJECTS = 1, OF_PAGES, OF_AREAS };

void on_kernel_allocation(int kind, unsigned long address, long size, unsigned flags)
{
	/*
	 * Movable pages hold processes' memory and the page cache, so they cannot be leaks of the
	 * kernel's.
	 */
	enum { MOVABLE = 8 };

	if (address <= PAGE) /* a failure, or the marker for 0 bytes */
		return;

	int is_wanted = !is_for_map(flags) && !(kind == OF_PAGES && flags & MOVABLE) && is_work_of_target() &&
			__pid != __trcid;
	struct block block = new_block(is_wanted ? size : -1);

	if (block.stack && !kinds[block.stack])
		kinds[block.stack] = kind;
	remember(address, block);
}

@@tracepoint:kmem:kmalloc { on_kernel_allocation(OF_OBJECTS, (unsigned long)__arg2, __arg4, __args->gfp_flags); }
@@tracepoint:kmem:kmem_cache_alloc
{
	on_kernel_allocation(OF_OBJECTS, (unsigned long)__arg2, __arg3->size, __args->gfp_flags);
}
@@tracepoint:kmem:kfree, @@tracepoint:kmem:kmem_cache_free { forget((unsigned long)__arg2); }

/* Allocating and freeing in bulk have no tracepoints. */
struct bulk { unsigned long *objects; long count, size; unsigned flags; };

/* The call in progress in the thread, in a software interrupt, and in a hardware one. */
__thread struct bulk bulk_calls[3];

int nesting(void) { return ipl > 1 ? 2 : ipl; }

@@kernel:vmlinux:kmem_cache_alloc_bulk*:entry
{
	struct bulk call;

	call.objects = (unsigned long *)__arg4;
	call.count = __arg3;
	call.size = __arg1->size;
	call.flags = __arg2;
	bulk_calls[nesting()] = call;
}

@@kernel:vmlinux:kmem_cache_alloc_bulk*:exit
{
	struct bulk call = bulk_calls[nesting()];

	bulk_calls[nesting()].count = 0;
	for (long i = 0; __rv && i < call.count; i++)
		on_kernel_allocation(OF_OBJECTS, call.objects[i], call.size, call.flags);
}

@@kernel:vmlinux:kmem_cache_free_bulk:entry
{
	for (long i = 0; i < __arg2; i++)
		forget(((unsigned long *)__arg3)[i]);
}

/* kfree_rcu(). Before Linux 6.3, the second argument may be the offset of the first in the object. */
@@kernel:vmlinux:kvfree_call_rcu:entry
{
	unsigned long object = (unsigned long)__arg2;

	forget(object < PAGE ? (unsigned long)__arg1 - object : object);
}

@@tracepoint:kmem:mm_page_alloc { on_kernel_allocation(OF_PAGES, (unsigned long)__arg1, (long)PAGE << __arg2, __arg3); }
@@tracepoint:kmem:mm_page_free { forget((unsigned long)__arg1); }

/* An area ends in a guard page. */
@@tracepoint:vmalloc:alloc_vmap_area
when (has_tracepoint("alloc_vmap_area") && !__arg6)
{
	on_kernel_allocation(OF_AREAS, __arg1, __arg2 - PAGE, 0);
}

@@tracepoint:vmalloc:free_vmap_area_noflush
when (has_tracepoint("alloc_vmap_area"))
{
	forget(__arg1);
}

/*
 * Whether to hide a stack's allocations: they are for a BPF map, are already listed in another
 * form, or are only address space for other memory.
 */
int is_unwanted(int kind, stktrace_t stack)
{
	if (stack_matches(stack, "bpf_mem_refill"))
		return 1;
	if (kind == OF_OBJECTS)
		return 0;

	int is_of_vmalloc = stack_matches(stack, "_vmalloc_(node|area)");

	if (kind == OF_AREAS)
		return !is_of_vmalloc;
	return (is_of_vmalloc && has_tracepoint("alloc_vmap_area")) ||
	       stack_matches(stack, "allocate_slab|new_slab|_slab_alloc|kmalloc_large|cache_grow");
}

/*
 * Only a stack's function names tell what its memory is for, so each stack is tested before a
 * report.
 */
void hide_unwanted(void)
{
	for (number in kinds) {
		if (exists(hidden, number))
			continue;

		stktrace_t stack = stacks[number];

		hidden[number] = is_unwanted(kinds[number], stack);
		if (!hidden[number])
			continue;
		@outstanding_bytes[stack] = sum(-@outstanding_bytes[stack]);
		@outstanding_allocations[stack] = sum(-@outstanding_allocations[stack]);
		if ($growth)
			@growth_bytes[stack] = sum(-@growth_bytes[stack]);
	}
}

/* Reports */

void count_if_old(struct block block, long now)
{
	if (!block.stack || was_in_destroyed_heap(block) || now - block.born < $min_age * 1000000000)
		return;
	old_bytes[block.stack] += block.size;
	old_allocations[block.stack]++;
}

/* Adds the old blocks to the totals if `sign` is 1, or subtracts them if -1. */
void account_old(long sign)
{
	struct block all;

	for (number in old_bytes) {
		all.stack = number;
		all.size = sign * old_bytes[number];
		account(all, sign * old_allocations[number]);
	}
}

/* Makes the totals those of the blocks that are old enough now. */
void recount(void)
{
	long now = timestamp();

	account_old(-1);
	clear(old_bytes);
	clear(old_allocations);
	for (image, address in blocks)
		count_if_old(blocks[image, address], now);
	for (mapping in mappings) {
		struct block block = mappings[mapping];

		block.size = mapped_bytes[mapping];
		count_if_old(block, now);
	}
	account_old(1);
}

void show(void)
{
	if (shows_intervals() && !$min_age)
		account_pending();
	if ($kernel)
		hide_unwanted();
	if ($min_age)
		recount();
	if (__format == "folded") {
		report(@outstanding_bytes, rows("%d %t", @outstanding_bytes, key(0)));
	} else if ($growth) {
		printf("\n%#.0A growth:\n", timestamp());
		report(@growth_bytes,
		       rows("%+d bytes in %+d allocations, to %d bytes, from\n%4t", @growth_bytes,
			    @growth_allocations, @outstanding_bytes, key(0), nonzero(@growth_bytes), top($top)));
		clear(@growth_bytes);
		clear(@growth_allocations);
	} else {
		printf("\n%#.0A outstanding:\n", timestamp());
		report(@outstanding_bytes,
		       rows("%d bytes in %d allocations from\n%4t", @outstanding_bytes,
			    @outstanding_allocations, key(0), nonzero(@outstanding_allocations), top($top)));
	}
}

long intervals; /* how many have ended */

@@interval:*:clock:$interval_ms
when ($interval && shows_intervals())
{
	intervals++;
	show();
}

@@interval:*:clock:5000
when (!$interval && $growth && shows_intervals())
{
	intervals++;
	show();
}

/* Prints the last report, unless the timer has just done so. */
@@END
when (!$duration || intervals * PERIOD_MS < $duration_ms)
{
	show();
}
