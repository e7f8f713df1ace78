#pragma vtrace summary "Hits and misses of the page cache, every second"
#pragma vtrace about "The counts are in pages of regular files. MISSES are brought into the cache, read-ahead included. \
HITS are the pages that are read or mapped, less the misses. DIRTIES are clean pages that are written to. CACHED_MB is \
the whole machine's cache. A kernel without the tracepoint mm_filemap_get_pages needs probes of kernel functions."
#pragma vtrace import "lib/common.pb"
#pragma vtrace option -T --timestamp flag "Show the time of day"
#pragma vtrace import "lib/interval.pb"
#pragma vtrace override interval default=1 least=0 "Time between rows; 0 for one, at the end"
#pragma vtrace optional filemap_splice_read

enum { PAGE = __page_size, FILE_TYPE_BITS = 0170000 };

long wanted, added, dirtied, shown_at;

/* The folio that the thread last added to the cache, unless a read has used it since. */
__thread struct folio *fresh;
/* The thread's last look-up for a read, and how many reads it had finished by then. */
__thread struct address_space *read_file;
__thread unsigned long read_first, read_last, reads_finished;
/* sendfile() and splice() may move far less than they look up, so their result is counted instead. */
__thread int is_splicing, has_spliced_cache;

int is_regular(struct address_space *cache)
{
	return cache && cache->host && (cache->host->i_mode & FILE_TYPE_BITS) == F_REG;
}

/* The number of pages from `first` to `last` that are within the file. */
long pages_between(struct address_space *cache, long first, long last)
{
	long end = (cache->host->i_size + PAGE - 1) / PAGE;

	if (last < end)
		end = last + 1;
	return end > first ? end - first : 0;
}

/*
 * Counts the pages that faults map. No tracepoint has all of a large folio that is mapped at once. The process's
 * count of resident file pages does, but each CPU adds to that only in batches. So both are added up, and the
 * larger total is taken. `lead` is by how much the tracepoints' total is ahead.
 */
void count_mapped(struct mm_struct *memory, long by_tracepoint, long by_count)
{
	long after = lead[(long)memory] += by_tracepoint - by_count;
	long before = after - by_tracepoint + by_count;

	wanted += by_count + (after > 0 ? after : 0) - (before > 0 ? before : 0);
}

/*
 * The size of the page cache, summed over the memory nodes. Any node's list of zones leads to all
 * of them. -1 without the memory controller.
 */
long cached_megabytes(void)
{
	struct mem_cgroup *group = (struct mem_cgroup *)curthread->cgroups->subsys[memory_cgrp_id];
	struct pglist_data *previous = NULL;
	long pages = 0;

	if (!group || !group->nodeinfo[0] || !group->nodeinfo[0]->lruvec.pgdat)
		return -1;
	for (struct zoneref *link = &group->nodeinfo[0]->lruvec.pgdat->node_zonelists[0]._zonerefs[0]; link->zone; link++) {
		struct pglist_data *node = link->zone->zone_pgdat;

		if (node != previous)
			pages += node->vm_stat[NR_FILE_PAGES].counter;
		previous = node;
	}
	return pages * PAGE >> 20;
}

void show(void)
{
	/* If the duration ends with an interval, the timer has just printed the last row. */
	if (intervals && $duration && intervals == shown_at && !wanted && !added && !dirtied && __stop_time)
		return;
	shown_at = intervals;

	long misses = exchange(added, 0);
	long hits = exchange(wanted, 0);
	long cached = cached_megabytes();

	/*
	 * A page that was counted as a miss in the previous row may since have been written, and so
	 * subtracted.
	 */
	if (misses < 0)
		misses = 0;
	hits = hits > misses ? hits - misses : 0;

	long ratio = hits ? hits * 10000 / (hits + misses) : 0; /* in hundredths of a percent */

	printf("%[%#.0A %]%9d %9d %9d %8s %10s\n", $timestamp, timestamp(), hits, misses, exchange(dirtied, 0),
	       hits + misses ? lltostr(ratio / 100) + "." + substr(lltostr(100 + ratio % 100), 1) + "%" : "-",
	       cached < 0 ? "-" : lltostr(cached));
}

@@BEGIN
{
	printf("%[TIME     %]     HITS    MISSES   DIRTIES HITRATIO  CACHED_MB\n", $timestamp);
}

@@tracepoint:filemap:mm_filemap_add_to_page_cache
when (in_target() && is_regular(__arg1->mapping))
{
	added += folio_pages(__arg1);
	fresh = __arg1;
}

/* A page that enters the cache only to be written does not count as a miss. */
@@tracepoint:writeback:writeback_dirty_folio
when (in_target() && is_regular(__arg2))
{
	dirtied += folio_pages(__arg1);
	if (__arg1 == fresh) {
		added -= folio_pages(__arg1);
		fresh = NULL;
	}
}

/* A long read fires for each batch of pages, with the range that is left. Only the first firing counts. */
@@tracepoint:filemap:mm_filemap_get_pages
when (has_tracepoint("mm_filemap_get_pages") && in_target() && is_regular(__arg1))
{
	if (is_splicing)
		has_spliced_cache = 1;
	else if (__arg1 != read_file || __arg2 <= read_first || __arg3 != read_last ||
		 curthread->ioac.syscr != reads_finished)
		wanted += pages_between(__arg1, __arg2, __arg3);
	read_file = __arg1;
	read_first = __arg2;
	read_last = __arg3;
	reads_finished = curthread->ioac.syscr;
	fresh = NULL;
}

@@syscall:*:sendfile:entry, @@syscall:*:splice:entry
when (has_tracepoint("mm_filemap_get_pages") && in_target())
{
	is_splicing = 1;
	has_spliced_cache = 0;
}

@@syscall:*:sendfile:exit, @@syscall:*:splice:exit
when (has_tracepoint("mm_filemap_get_pages") && is_splicing)
{
	if (has_spliced_cache && __rv > 0)
		wanted += (__rv + PAGE - 1) / PAGE;
	is_splicing = 0;
}

/* A fault also maps the cached pages around its own. */
@@tracepoint:filemap:mm_filemap_map_pages
when (has_tracepoint("mm_filemap_get_pages") && in_target() && is_regular(__arg1))
{
	count_mapped(curthread->mm, pages_between(__arg1, __arg2, __arg3), 0);
}

@@tracepoint:filemap:mm_filemap_fault
when (has_tracepoint("mm_filemap_get_pages") && in_target() && is_regular(__arg1))
{
	count_mapped(curthread->mm, 1, 0);
}

@@eachprocess:*:begin
when (has_tracepoint("mm_filemap_get_pages") && in_target() && curthread->mm)
{
	resident[(long)curthread->mm] = curthread->mm->rss_stat[MM_FILEPAGES].count;
}

/* Others change a process's count too, as when they reclaim its pages. */
@@tracepoint:kmem:rss_stat
when (has_tracepoint("mm_filemap_get_pages") && __arg2 == MM_FILEPAGES)
{
	struct mm_struct *memory = __arg1;
	int is_own = memory == curthread->mm && in_target();
	long now = memory->rss_stat[MM_FILEPAGES].count;

	if (!exists(resident, (long)memory)) {
		if (is_own)
			resident[(long)memory] = now;
		return;
	}

	long gain = now - exchange(resident[(long)memory], now);

	if (gain > 0 && is_own)
		count_mapped(memory, 0, gain);
	else if (gain < 0)
		lead[(long)memory] = 0;
}

/* The next address space may get the same address. */
@@tracepoint:mmap:exit_mmap
when (has_tracepoint("mm_filemap_get_pages"))
{
	delete(resident, (long)__arg1);
	delete(lead, (long)__arg1);
}

/* The third argument is what direct I/O had read before. */
@@kernel:vmlinux:filemap_read:exit
when (!has_tracepoint("mm_filemap_get_pages") && __rv > __arg3 && in_target() && is_regular(__arg1->ki_filp->f_mapping))
{
	wanted += (__arg1->ki_pos - 1) / PAGE - (__arg1->ki_pos - (__rv - __arg3)) / PAGE + 1;
	fresh = NULL;
}

@@kernel:vmlinux:filemap_splice_read:exit
when (!has_tracepoint("mm_filemap_get_pages") && __rv > 0 && in_target() && is_regular(__arg1->f_mapping))
{
	wanted += (__rv + PAGE - 1) / PAGE;
	fresh = NULL;
}

/* The result is 0 if the page that faulted was not among those mapped. */
@@kernel:vmlinux:filemap_map_pages:exit
when (!has_tracepoint("mm_filemap_get_pages") && __rv && in_target() && is_regular(__arg1->vma->vm_file->f_mapping))
{
	wanted += pages_between(__arg1->vma->vm_file->f_mapping, __arg2, __arg3);
}

@@kernel:vmlinux:filemap_fault:entry
when (!has_tracepoint("mm_filemap_get_pages") && in_target() && is_regular(__arg1->vma->vm_file->f_mapping))
{
	wanted++;
}
