/*
 * A probe on stat also fires for statx, and one on select for pselect6, which point to other structs.
 * A clause that reads such a buffer reads a converted copy instead.
 */

/* The same numbers are in lang/check/sites.c. */
enum { CONVERTS_STATX = 1, CONVERTS_TIMESPEC };

/* The copy. It is as large as the largest original, so that a read of that size stays inside it. */
struct converted { long words[32]; };

__thread struct converted converted_buffer;

unsigned long device_number(unsigned long major, unsigned long minor)
{
	return minor & 0xff | major << 8 | (minor & ~0xffUL) << 12;
}

void convert_statx(unsigned long address)
{
	struct statx from;
	union { struct stat status; struct converted bytes; } to;

	if (__read_bytes(from, 0, sizeof(from), address) < 0)
		__fault(FAULT_ADDRESS, address);
	to.status.st_dev = device_number(from.stx_dev_major, from.stx_dev_minor);
	to.status.st_ino = from.stx_ino;
	to.status.st_nlink = from.stx_nlink;
	to.status.st_mode = from.stx_mode;
	to.status.st_uid = from.stx_uid;
	to.status.st_gid = from.stx_gid;
	to.status.st_rdev = device_number(from.stx_rdev_major, from.stx_rdev_minor);
	to.status.st_size = from.stx_size;
	to.status.st_blksize = from.stx_blksize;
	to.status.st_blocks = from.stx_blocks;
	to.status.st_atime = from.stx_atime.tv_sec;
	to.status.st_atime_nsec = from.stx_atime.tv_nsec;
	to.status.st_mtime = from.stx_mtime.tv_sec;
	to.status.st_mtime_nsec = from.stx_mtime.tv_nsec;
	to.status.st_ctime = from.stx_ctime.tv_sec;
	to.status.st_ctime_nsec = from.stx_ctime.tv_nsec;
	converted_buffer = to.bytes;
}

void convert_timespec(unsigned long address)
{
	long words[2];

	if (__read_bytes(words, 0, sizeof(words), address) < 0)
		__fault(FAULT_ADDRESS, address);
	converted_buffer.words[0] = words[0];
	converted_buffer.words[1] = words[1] / 1000;
}

/* Where to read what the script expects at `address`. A 32-bit program's structs have several layouts. */
unsigned long converted_address(unsigned long address)
{
	if (__alias_conversion) {
		unsigned long buffer = __alias_conversion == CONVERTS_STATX ? __argument_word(2) : __argument_word(5);
		unsigned long size = __alias_conversion == CONVERTS_STATX ? sizeof(struct stat) : 2 * sizeof(long);

		if (buffer && address - buffer < size) {
			if (!is_64_bit())
				__fault(FAULT_WIDTH, address);
			if (__alias_conversion == CONVERTS_STATX)
				convert_statx(buffer);
			else
				convert_timespec(buffer);
			return (unsigned long)&converted_buffer.words[0] + (address - buffer);
		}
	}
	return address;
}
