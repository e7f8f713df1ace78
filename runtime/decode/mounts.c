/* The calls of the mount API that works through descriptors, and their flags. */
#include <fcntl.h>
#include <linux/mount.h>

#include "runtime/decode/shapes.h"

/* clang-format off */
static const struct shape fsopen_flags = NAMED("FSOPEN_", FLAG(FSOPEN_CLOEXEC));
static const struct shape fsmount_flags = NAMED("FSMOUNT_", FLAG(FSMOUNT_CLOEXEC));

static const struct shape fspick_flags = NAMED("FSPICK_",
	FLAG(FSPICK_CLOEXEC), FLAG(FSPICK_SYMLINK_NOFOLLOW), FLAG(FSPICK_NO_AUTOMOUNT),
	FLAG(FSPICK_EMPTY_PATH));

static const struct shape open_tree_flags = NAMED("OPEN_TREE_",
	FLAG(OPEN_TREE_CLONE), FLAG(OPEN_TREE_CLOEXEC), FLAG(AT_SYMLINK_NOFOLLOW),
	FLAG(AT_NO_AUTOMOUNT), FLAG(AT_EMPTY_PATH), FLAG(AT_RECURSIVE));

/* Flags that the headers of Linux 5.14 lack are written as numbers. */
static const struct shape move_mount_flags = NAMED("MOVE_MOUNT_",
	FLAG(MOVE_MOUNT_F_SYMLINKS), FLAG(MOVE_MOUNT_F_AUTOMOUNTS), FLAG(MOVE_MOUNT_F_EMPTY_PATH),
	FLAG(MOVE_MOUNT_T_SYMLINKS), FLAG(MOVE_MOUNT_T_AUTOMOUNTS), FLAG(MOVE_MOUNT_T_EMPTY_PATH),
	{ "MOVE_MOUNT_SET_GROUP", 0x100, 0x100 }, { "MOVE_MOUNT_BENEATH", 0x200, 0x200 });

static const struct shape fsconfig_command = NAMED("FSCONFIG_",
	EXACTLY(FSCONFIG_SET_FLAG), EXACTLY(FSCONFIG_SET_STRING), EXACTLY(FSCONFIG_SET_BINARY),
	EXACTLY(FSCONFIG_SET_PATH), EXACTLY(FSCONFIG_SET_PATH_EMPTY), EXACTLY(FSCONFIG_SET_FD),
	EXACTLY(FSCONFIG_CMD_CREATE), EXACTLY(FSCONFIG_CMD_RECONFIGURE),
	{ "FSCONFIG_CMD_CREATE_EXCL", 8, UINT32_MAX });

static const struct shape fsconfig_value = { .target = &shape_address, SWITCH(2, UINT32_MAX,
	{ FSCONFIG_SET_STRING, &shape_string }, { FSCONFIG_SET_PATH, &shape_path },
	{ FSCONFIG_SET_PATH_EMPTY, &shape_path }), .steps = { { COPY_PATH } } };

static const struct shape fsconfig_extra = { .target = &shape_int, SWITCH(2, UINT32_MAX,
	{ FSCONFIG_SET_PATH, &directory }, { FSCONFIG_SET_PATH_EMPTY, &directory },
	{ FSCONFIG_SET_FD, &shape_descriptor }) };

#define ATTRIBUTES FLAG(MOUNT_ATTR_RDONLY), FLAG(MOUNT_ATTR_NOSUID), FLAG(MOUNT_ATTR_NODEV), \
	FLAG(MOUNT_ATTR_NOEXEC), FLAG(MOUNT_ATTR__ATIME), FLAG(MOUNT_ATTR_NOATIME), \
	FLAG(MOUNT_ATTR_STRICTATIME), FLAG(MOUNT_ATTR_NODIRATIME), FLAG(MOUNT_ATTR_IDMAP), \
	FLAG(MOUNT_ATTR_NOSYMFOLLOW)

static const struct shape attributes = NAMED("MOUNT_ATTR_", ATTRIBUTES);
static const struct shape wide_attributes = NAMED_64("MOUNT_ATTR_", ATTRIBUTES);

static const struct shape propagation = NAMED_64("MS_",
	FLAG(MS_UNBINDABLE), FLAG(MS_PRIVATE), FLAG(MS_SLAVE), FLAG(MS_SHARED));

static const struct shape mount_attr = { STRUCT(
	{ "attr_set", &wide_attributes }, { "attr_clr", &wide_attributes },
	{ "propagation", &propagation }, { "userns_fd", &shape_uint64 }) };

const struct call_shape mount_call_shapes[] = {
	{ "fsopen", &shape_descriptor, { &shape_string, &fsopen_flags } },
	{ "fspick", &shape_descriptor, { &directory, &shape_path, &fspick_flags } },
	{ "fsconfig", NULL, { &shape_descriptor, &fsconfig_command, &shape_string, &fsconfig_value,
			      &fsconfig_extra } },
	{ "fsmount", &shape_descriptor, { &shape_descriptor, &fsmount_flags, &attributes } },
	{ "open_tree", &shape_descriptor, { &directory, &shape_path, &open_tree_flags } },
	{ "open_tree_attr", &shape_descriptor, { &directory, &shape_path, &open_tree_flags,
						 IN(mount_attr), &shape_ulong } },
	{ "move_mount", NULL, { &directory, &shape_path, &directory, &shape_path, &move_mount_flags } },
	{ "mount_setattr", NULL, { &directory, &shape_path, &at_flags, IN(mount_attr), &shape_ulong } },
	{ 0 },
};
/* clang-format on */
