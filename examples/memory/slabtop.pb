#pragma vtrace summary "The kernel's slab caches that are allocated from most, every second"
#pragma vtrace about "It shows the rate of allocation; /proc/slabinfo has what each cache holds. All of kmalloc's caches \
for one size share a row. An allocation in an interrupt counts only for the whole machine."
#pragma vtrace import "lib/common.pb"
#pragma vtrace import "lib/interrupted.pb"
#pragma vtrace option -r --maxrows=N int default=20 least=0 "Rows in each table; 0 for all"
#pragma vtrace option -s --sort=COLUMN choice=bytes|allocs "What puts a cache first"
#pragma vtrace option -C --callers flag "Under each cache, the five functions that allocate most"
#pragma vtrace optional vmlinux
#pragma vtrace import "lib/timestamped_interval.pb"
#pragma vtrace override interval default=1 least=0 "Time between tables; 0 for one, at the end"

enum {
	LARGEST_KMALLOC_CACHE = 8192, /* larger blocks are whole pages */
	SLOTS = $callers ? 8192 : 2048,
	PROBES = 8
};

/*
 * A new key in an aggregation makes the kernel allocate, which would fire these probes again. So they count
 * in a hash table of fixed size, which show_tables() moves to the aggregations.
 */
struct slot { unsigned long key, caller; long claims, allocs, size; char name[40]; };

struct slot slots[SLOTS];

void add(String cache, unsigned long caller, long allocs, long size)
{
	@allocs[cache, symbol_of(caller)] = sum(allocs);
	@bytes[cache, symbol_of(caller)] = sum(allocs * size);
	@rank[cache, symbol_of(caller)] = sum($sort == "bytes" ? allocs * size : allocs);
}

/* `cache` is NULL for kmalloc, whose tracepoint gives only the size. */
String name_of(struct kmem_cache *cache, long size)
{
	String name[39];

	if (cache)
		name = get_kstring(cache->name, 39);
	else
		name = substr("kmalloc-" + (size < 1024 ? lltostr(size) : lltostr(size / 1024) + "k"), 0, 39);
	return name;
}

unsigned long mix(unsigned long hash, unsigned long word)
{
	unsigned long product = (hash ^ word) * 0x9e3779b97f4a7c15;

	return product ^ product >> 32;
}

void tally(struct kmem_cache *cache, long size, unsigned long call_site, long count = 1)
{
	unsigned long caller = $callers ? call_site : 0;
	/* A new cache may get the address of one that was destroyed, so the key has its name's address too. */
	unsigned long key = mix(mix(mix(mix(0, size), (long)cache), cache ? (long)cache->name : 0), caller);

	for (long i = 0; i < PROBES; i++) {
		long at = (key + i) % SLOTS;

		if (!slots[at].claims && !exchange(slots[at].claims, 1)) {
			slots[at].name = name_of(cache, size);
			slots[at].caller = caller;
			slots[at].size = size;
			slots[at].key = key;
		}
		if (slots[at].key == key) {
			slots[at].allocs += count;
			return;
		}
	}
	add(name_of(cache, size), caller, count, size);
}

void show_tables(void)
{
	for (long at = 0; at < SLOTS; at++)
		if (slots[at].allocs)
			add(slots[at].name, slots[at].caller, exchange(slots[at].allocs, 0), slots[at].size);
	printf("\n%-40s %10s %14s\n", "CACHE", "ALLOCS", "BYTES");
	if ($callers)
		report(@rank, rows("%-40s %10d %14d\n", key(0), @allocs, @bytes, top($maxrows)),
		       rows("  %-38s %10d %14d\n", key(1), @allocs, @bytes, top(5)));
	else
		report(@rank, rows("%-40s %10d %14d\n", key(0), @allocs, @bytes, top($maxrows)));
	clear(@rank);
	clear(@allocs);
	clear(@bytes);
}

@@BEGIN
{
	printf("Counting the kernel's allocations by cache.\n");
}

@@tracepoint:kmem:kmem_cache_alloc
when (__arg2 && is_work_of_target() && __pid != __trcid)
{
	tally(__arg3, __arg3->size, __arg1);
}

@@tracepoint:kmem:kmalloc
when (__arg2 && __arg4 && __arg4 <= LARGEST_KMALLOC_CACHE && is_work_of_target() && __pid != __trcid)
{
	tally(NULL, __arg4, __arg1);
}

/* Allocating in bulk has no tracepoint. It gives all of the objects, unless memory has run out. */
@@kernel:vmlinux:kmem_cache_alloc_bulk*:entry
when (__arg3 && is_work_of_target() && __pid != __trcid)
{
	tally(__arg1, __arg1->size, $callers ? (unsigned long)caller : 0, __arg3);
}
