/* The shapes that the table of calls uses, by the file that defines them. */
#pragma once

#include "runtime/decode/shape.h"

/* fcntl's commands for 64-bit locks in a 32-bit program, which a 64-bit C library does not name. */
enum { WIDE_GETLK = 12, WIDE_SETLK, WIDE_SETLKW };

/* constants.c */
extern const struct shape access_mode, access_flags, at_flags, statx_flags, statx_mask;
extern const struct shape statx_attributes, rename_flags, resolve_flags, seek_origin;
extern const struct shape descriptor_flags, creation_flags, fcntl_command, lock_type, flock_flags;
extern const struct shape seal_flags, ioctl_request, file_advice, fallocate_flags, sync_flags;
extern const struct shape splice_flags, vector_flags, xattr_flags, close_range_flags;
extern const struct shape file_system_type, statfs_flags, mount_flags, umount_flags;
extern const struct shape memfd_flags, eventfd_flags, signalfd_flags, timerfd_flags, pidfd_flags;
extern const struct shape inotify_flags, inotify_events, poll_events;
extern const struct shape epoll_flags, epoll_operation, epoll_events;
extern const struct shape input_modes, output_modes, control_modes, local_modes;
extern const struct shape mremap_flags, msync_flags, memory_advice, mlockall_flags;
extern const struct shape address_family, socket_type, socket_flags, ip_protocol, netlink_protocol;
extern const struct shape message_flags, shutdown_mode, socket_level, control_type;
extern const struct shape socket_options, tcp_options, ip_options, ipv6_options;
extern const struct shape clone_flags, wait_options, wait_id_type, resource, usage_of;
extern const struct shape priority_of, scheduling_policy, prctl_option, capability;
extern const struct shape futex_operation, random_flags, membarrier_command, seccomp_operation;
extern const struct shape mask_change, signal_stack_flags;
extern const struct shape clock_id, timer_flags, timerfd_set_flags, interval_timer;

/* files.c */
extern const struct shape directory, permissions, file_mode, open_mode, openat_mode, mknod_device;
extern const struct shape mknodat_device, stat_buffer, statx_buffer, statfs_buffer, open_how;
extern const struct shape fcntl_argument, fcntl_result, ioctl_command, ioctl_argument;
extern const struct shape directory_entries, vectors_value;
extern const struct shape vectors_in, vectors_out, descriptor_pair, file_times, path_out;

/*
 * Shows an array of struct iovec. If the call fills the buffers, d->unread_bytes says how much they
 * hold in all.
 */
void put_vectors(struct decoding *d, uint64_t address, uint64_t count, bool is_output);

/* polling.c */
extern const struct shape epoll_event, poll_array, poll_result, ppoll_result;
extern const struct shape descriptor_set, select_result, pselect_result, pselect_mask;

/* sockets.c */
extern const struct shape socket_protocol, option_name, option_in, option_out;
extern const struct shape message_in, message_out, messages_in, messages_out;
/* The length of an address is in the argument that the step's `count_from` names. */
show_number show_socket_address, show_filled_address, show_filled_length;

enum { SOCKET_ADDRESS_BYTES = 128 };

/* signals.c */
extern const struct shape signal_number, signal_set, signal_action, signal_info, signal_stack;
extern const struct shape signal_result, wait_status;
/* These show the signal mask that rt_sigreturn and sigreturn restore. */
show_number show_signal_frame, show_old_signal_frame;

/* processes.c */
extern const struct shape exec_arguments, exec_environment, clone_arguments, clone3_arguments;
extern const struct shape timespec_shape, timeval_shape, itimerspec_shape, itimerval_shape;
extern const struct shape resource_usage, limits, limits_64, system_names, system_info;
extern const struct shape process_times, cpus_in, cpus_out, policy_result, seconds_result;
extern const struct shape futex_value, futex_timeout, futex_second, futex_third;
extern const struct shape prctl_second, prctl_rest, clock_ticks;

/* calls.c. Each ends with a row that has no name. */
extern const struct call_shape call_shapes[], value_shapes[];

/* mounts.c */
extern const struct call_shape mount_call_shapes[];
