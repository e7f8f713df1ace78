/* When D's vminfo probes fire. __family_text is the probe's name. The arguments are in provider_statistics.d. */

/* Faults */

enum { AREA_WRITABLE = 2, AREA_SHARED = 8, FAULT_WAS_MAJOR = 4 };

/* While page faults are disabled, as in a probe's own reads, the access just fails and no page is loaded. */
int is_handled_fault(void) { return !__task->pagefault_disabled; }

struct vm_area_struct *faulting_area(void)
{
	long address = faulting_address();

	return __task->mm && __task->mm->mm_mt.ma_root && address > 0 ? find_area(__task->mm, address) : NULL;
}

/* A write to a private mapping copies the page if it is shared, or is still the file's own. */
int is_copy_on_write(void)
{
	struct vm_area_struct *area = is_write_fault() ? faulting_area() : NULL;

	return area && (area->vm_flags & (AREA_WRITABLE | AREA_SHARED)) == AREA_WRITABLE &&
	       (is_protection_fault() || area->vm_ops);
}

int is_zero_fill(void)
{
	struct vm_area_struct *area = is_protection_fault() ? NULL : faulting_area();

	return area && !area->vm_ops && area->vm_flags & (is_write_fault() ? AREA_WRITABLE : PROT_READ);
}

int pagefault_fires(void)
{
	int fires;

	if (!is_handled_fault())
		return 0;
	if (__family_text == "as_fault")
		fires = !is_protection_fault();
	else if (__family_text == "prot_fault")
		fires = is_protection_fault();
	else if (__family_text == "cow_fault")
		fires = is_copy_on_write();
	else
		fires = is_zero_fill();
	return fires;
}

int majorfault_fires(void) { return __status & FAULT_WAS_MAJOR; }
int majorcount_fires(void) { return __arg2 == __enumerator("PGMAJFAULT"); }

/*
 * Paging in and out. The tracepoint's argument is the bio. bi_vcnt is 0 in a stacked driver's clone of one.
 */

int paging_fires(void)
{
	int memory = __arg1->bi_vcnt ? memory_of_bio(__arg1) : MEMORY_OF_KERNEL;
	int is_out = __family_text == "pgout" || __family_text == "pgpgout" || __family_text == "anonpgout" ||
		     __family_text == "execpgout" || __family_text == "fspgout";
	int fires;

	if (is_bio_write(__arg1) != is_out)
		return 0;
	if (__family_text == "anonpgin" || __family_text == "anonpgout")
		fires = memory == MEMORY_IN_SWAP;
	else if (__family_text == "execpgin" || __family_text == "execpgout")
		fires = memory == MEMORY_IN_CACHE && is_code_file(first_folio(__arg1)->mapping->host);
	else if (__family_text == "fspgin" || __family_text == "fspgout")
		fires = memory == MEMORY_IN_CACHE && !is_code_file(first_folio(__arg1)->mapping->host);
	else
		fires = memory == MEMORY_IN_CACHE || memory == MEMORY_IN_SWAP;
	return fires;
}

long paging_increment(void)
{
	if (__family_text == "pgin" || __family_text == "pgout")
		return 1;
	return (__arg1->bi_iter.bi_size + PAGE_BYTES - 1) / PAGE_BYTES;
}

/* A page leaves the cache by reclaim, which sets PF_MEMALLOC, or when its file shrinks. */

enum { IS_RECLAIMING = 0x800 };

int evict_fires(void)
{
	int fires = __task->flags & IS_RECLAIMING && !has_page_flag(__arg1, __enumerator("PG_swapbacked"));

	if (__family_text == "execfree")
		fires = fires && is_code_file(__arg1->mapping->host);
	else if (__family_text == "fsfree")
		fires = fires && !is_code_file(__arg1->mapping->host);
	return fires;
}

/* The arguments are (node, pages scanned, pages freed, details, priority, whether the pages are of files). */
int shrink_fires(void) { return __arg3 && !__arg6; }

/* The fourth argument is the number of pages scanned. */
int scan_fires(void) { return __arg4 != 0; }
