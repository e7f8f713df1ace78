/* Open files and their paths, spelt as the process would read them in /proc/self/fd. */

enum { NAME_MAX = 255, DESCRIPTORS_PER_WORD = 64, PID_FS_MAGIC = 0x50494446 };

/* The open file behind a descriptor of `thread`, or of the current thread; NULL if there is none. */
struct file *open_file(int fd, struct task_struct *thread = 0)
{
	struct files_struct *files = thread ? thread->files : __task->files;
	struct fdtable *table = files ? files->fdt : NULL;

	return table && (unsigned)fd < table->max_fds ? table->fd[fd] : NULL;
}

/* The current process's highest open descriptor, or -1. */
long highest_descriptor(void)
{
	struct fdtable *table = __task->files ? __task->files->fdt : NULL;
	long fd = table ? (long)table->max_fds - 1 : -1;

	while (fd >= 0 && !table->fd[fd])
		fd -= table->open_fds[fd / DESCRIPTORS_PER_WORD] ? 1 : DESCRIPTORS_PER_WORD;
	return fd;
}

String entry_name(struct dentry *entry)
{
	return kernel_string((long)entry->d_name.name, NAME_MAX);
}

/* The kernel advances this before and after it renames the entry, so it is odd meanwhile. */
unsigned entry_version(struct dentry *entry)
{
	return *(unsigned *)&entry->d_seq;
}

/* Whether the entry's name and parent may have changed since `version` was read. */
int was_renamed(struct dentry *entry, unsigned version)
{
	return (version & ~1) != entry_version(entry);
}

struct mount *mount_of(struct vfsmount *inner)
{
	return (struct mount *)((long)inner - offsetof(struct mount, mnt));
}

/* Pipes, sockets and the like are in no directory. Their file system generates a name. */
int is_pathless(struct vfsmount *mount, struct dentry *entry)
{
	return entry->d_op && entry->d_op->d_dname &&
	       (entry != entry->d_parent || entry != mount->mnt_root);
}

String made_up_name(struct dentry *entry)
{
	unsigned long system = entry->d_sb->s_magic;
	String kind[16];

	if (system == ANON_INODE_FS_MAGIC)
		return "anon_inode:" + entry_name(entry);
	if (system == PID_FS_MAGIC)
		return "anon_inode:[pidfd]";
	if (system == PIPEFS_MAGIC)
		kind = "pipe";
	else if (system == SOCKFS_MAGIC)
		kind = "socket";
	else if (system == NSFS_MAGIC)
		kind = kernel_string((long)((struct ns_common *)entry->d_inode->i_private)->ops->name,
				     16);
	else
		return "/" + entry_name(entry) + " (deleted)";
	return kind + ":[" + digits_of(entry->d_inode->i_ino, 10) + "]";
}

/* Whether a walk up the path ends here: at the process's root, or at an entry with no parent. */
int is_top(struct mount *mount, struct dentry *entry)
{
	if (__task->fs && entry == __task->fs->root.dentry && &mount->mnt == __task->fs->root.mnt)
		return 1;
	return entry == mount->mnt.mnt_root ? mount == mount->mnt_parent : entry == entry->d_parent;
}

/* Returns the path from the process's root. If it is too long, the last components are kept. */
String path_of(struct vfsmount *start, struct dentry *entry)
{
	/* The walk goes from the file up to the root, so this buffer is filled from its end. */
	String backwards[STRING_MAX];
	String path[STRING_MAX];
	long at = STRING_MAX;
	struct mount *mount = mount_of(start);

	__traced(path);
	backwards[at] = 0;
	if (!entry->d_hash.pprev && entry != entry->d_parent) {
		at -= sizeof(" (deleted)") - 1;
		__put_string(backwards, at, " (deleted)", 0);
	}

	long end = at;

	while (!is_top(mount, entry)) {
		if (entry == mount->mnt.mnt_root) {
			entry = mount->mnt_mountpoint;
			mount = mount->mnt_parent;
			continue;
		}

		unsigned version = entry_version(entry);
		String name[NAME_MAX] = entry_name(entry);
		struct dentry *parent = entry->d_parent;
		long length = string_length(name);
		char next = backwards[at];

		if (was_renamed(entry, version))
			continue;
		if (length >= at) {
			__cut(path);
			break;
		}
		__put_string(backwards, at - length, name, 0);
		backwards[at] = next; /* overwritten by the name's NUL */
		at -= length + 1;
		backwards[at] = '/';
		entry = parent;
	}
	if (at == end)
		backwards[--at] = '/';
	__put_string(path, 0, backwards, at);
	return path;
}

/* The file's path, or an empty string for NULL. */
String file_path(struct file *file)
{
	if (!file)
		return "";
	if (is_pathless(file->f_path.mnt, file->f_path.dentry))
		return made_up_name(file->f_path.dentry);
	return path_of(file->f_path.mnt, file->f_path.dentry);
}

/* The last component of the file's path. */
String file_name(struct file *file)
{
	return file ? last_component((struct path *)&file->f_path) : "";
}

String last_component(struct path *path)
{
	struct mount *mount = mount_of(path->mnt);
	struct dentry *entry = path->dentry;

	if (is_pathless(&mount->mnt, entry))
		return made_up_name(entry);
	while (!is_top(mount, entry)) {
		/* The root of a mount takes the name of its mount point. */
		if (entry == mount->mnt.mnt_root) {
			entry = mount->mnt_mountpoint;
			mount = mount->mnt_parent;
			continue;
		}

		unsigned version = entry_version(entry);
		String name[NAME_MAX] = entry_name(entry);

		if (!was_renamed(entry, version))
			return name;
	}
	return "/";
}

String working_directory(void)
{
	if (!__task->fs)
		return "";
	return path_of(__task->fs->pwd.mnt, __task->fs->pwd.dentry);
}

String descriptor_path(int fd)
{
	return file_path(open_file(fd));
}

String descriptor_name(int fd)
{
	return file_name(open_file(fd));
}

String descriptor_mount_path(int fd)
{
	return mount_path(open_file(fd));
}

int descriptor_type(int fd)
{
	return file_type(open_file(fd));
}

int file_type(struct file *file)
{
	return file ? inode_type(file->f_inode) : -1;
}

int inode_type(struct inode *inode)
{
	unsigned long system = inode->i_sb->s_magic;

	/* Some kernels mark anonymous inodes and pidfds as regular files, and hide that from stat(). */
	if (system == ANON_INODE_FS_MAGIC || system == PID_FS_MAGIC)
		return 0;
	return inode->i_mode & S_IFMT;
}

long descriptor_file_system(int fd)
{
	struct file *file = open_file(fd);

	return file ? file->f_inode->i_sb->s_magic : -1;
}

enum { BTRFS_MAGIC_NUMBER = 0x9123683e };

/*
 * The device number that stat() gives. Each Btrfs subvolume has its own, since inode numbers repeat
 * among them.
 */
unsigned long device_of_inode(struct inode *inode)
{
	struct btrfs_inode *whole = NULL;

	if (__has_member(whole, "vfs_inode"))
		if (inode->i_sb->s_magic == (unsigned)BTRFS_MAGIC_NUMBER) {
			whole = (struct btrfs_inode *)((long)inode - offsetof(struct btrfs_inode, vfs_inode));
			return whole->root->anon_dev;
		}
	return inode->i_sb->s_dev;
}

/* A reversible hash, in which every bit of the result depends on every bit of the input. */
unsigned long scrambled(unsigned long bits)
{
	bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
	bits = (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
	return bits ^ bits >> 32;
}

/*
 * Returns a number that identifies a file across file systems: the device in the upper half, XORed with the
 * inode number. An inode number above 32 bits is hashed first, so that it cannot cancel a difference in the
 * device.
 */
unsigned long file_inode(struct file *file)
{
	if (!file)
		return 0;

	unsigned long number = file->f_inode->i_ino;

	return device_of_inode(file->f_inode) << 32 ^ (number >> 32 ? scrambled(number) : number);
}

unsigned long descriptor_inode(int fd)
{
	return file_inode(open_file(fd));
}

String path_text(struct path *path)
{
	if (is_pathless(path->mnt, path->dentry))
		return made_up_name(path->dentry);
	return path_of(path->mnt, path->dentry);
}

String root_directory(void)
{
	return __task->fs ? "/" : "";
}

String mount_path(struct file *file)
{
	return file ? mount_point_of((struct path *)&file->f_path) : "";
}

String mount_point_of(struct path *path)
{
	if (is_pathless(path->mnt, path->dentry))
		return "";
	return path_of(path->mnt, path->mnt->mnt_root);
}

/*
 * The path that a directory descriptor refers to in a call such as openat(), or NULL. `fd` may be AT_FDCWD.
 */
struct path *path_at(int fd)
{
	struct file *file = open_file(fd);

	if (fd == AT_FDCWD && __task->fs)
		return &__task->fs->pwd;
	return file ? (struct path *)&file->f_path : NULL;
}
