/* Opaque values that a script can only store and print. runtime/output/printable.c has their text.
 */
#pragma once

#include "lang/types/type.h"

struct formatted_time {
	int64_t nanoseconds; /* since 1970 */
	char format[120];    /* for strftime(), and %f for microseconds */
};

struct cgroup_name {
	uint64_t id;
	char hierarchies[56]; /* a pattern for the cgroup hierarchies to search */
};

extern const struct type type_formatted_time, type_cgroup_name;
/* Like type_ip_address, but it has no text unless its family is IPv4 or IPv6. */
extern const struct type type_inet_address;
/* Like type_mac_address, but printed in upper case. */
extern const struct type type_upper_mac_address;
/* A user's id, as a uint64_t. */
extern const struct type type_user_name;
