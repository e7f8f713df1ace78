#include "runtime/symbols/elf/held_file.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "runtime/base/clock.h"

uint64_t file_time(struct timespec time)
{
	return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

struct file_version file_version_of(const struct stat *status)
{
	return (struct file_version){ status->st_dev, status->st_ino, (uint64_t)status->st_size,
				      file_time(status->st_mtim) };
}

bool held_file_open(struct held_file *file, int folder, const char *path, const struct stat *status)
{
	/* Open only regular files: opening a device or a pipe could block, or have side effects. */
	const int fd = S_ISREG(status->st_mode)
			       ? openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)
			       : -1;

	if (fd < 0)
		return false;
	held_file_adopt(file, fd);
	if (file->version.device != status->st_dev || file->version.inode != status->st_ino)
		held_file_close(file);
	else
		file->version = file_version_of(status);
	return file->is_open;
}

void held_file_adopt(struct held_file *file, int fd)
{
	struct stat status = { 0 };

	fstat(fd, &status);
	*file = (struct held_file){ true, fd, file_version_of(&status) };
}

void held_file_close(struct held_file *file)
{
	if (file->is_open)
		close(file->fd);
	*file = (struct held_file){ 0 };
}

const char *held_file_path(const struct held_file *file, struct arena *arena)
{
	char path[PATH_MAX];
	const ssize_t length =
		readlink(arena_printf(arena, "/proc/self/fd/%d", file->fd), path, sizeof(path));

	return length > 0 ? arena_strndup(arena, path, (size_t)length) : "";
}

bool held_file_is_intact(const struct held_file *file)
{
	struct stat status;

	if (!file->is_open || fstat(file->fd, &status) != 0)
		return false;

	const struct file_version now = file_version_of(&status);

	return memcmp(&now, &file->version, sizeof(now)) == 0;
}

int held_file_memfd(const struct held_file *file)
{
	enum { LONGEST_NAME = 249 };
	struct arena scratch = { 0 };
	/* A memfd's name only labels it in /proc/PID/fd. */
	const int fd = memfd_create(
		arena_printf(&scratch, "%.*s", LONGEST_NAME, held_file_path(file, &scratch)),
		MFD_CLOEXEC);

	arena_free(&scratch);
	return fd;
}

bool held_file_detach(struct held_file *file)
{
	const int copy = held_file_memfd(file);
	const off_t size = (off_t)file->version.size;
	off_t done = 0;

	if (copy < 0)
		return false;
	while (done < size && sendfile(copy, file->fd, &done, (size_t)(size - done)) > 0)
		continue;

	const bool is_copied =
		done == size && held_file_is_intact(file) && dup3(copy, file->fd, O_CLOEXEC) >= 0;

	close(copy);
	if (is_copied)
		held_file_adopt(file, file->fd);
	return is_copied;
}

Elf *held_file_elf(const struct held_file *file)
{
	elf_version(EV_CURRENT);

	Elf *elf = held_file_is_intact(file) ? elf_begin(file->fd, ELF_C_READ, NULL) : NULL;

	if (elf_kind(elf) == ELF_K_ELF)
		return elf;
	elf_end(elf);
	return NULL;
}
