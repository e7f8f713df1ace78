#include "runtime/arch/linking.h"

#include <sys/auxv.h>

/* glibc has no glibc-hwcaps folders on arm64. */
struct loader_machine loader_machine(struct arena *arena, bool is_32_bit)
{
	struct loader_machine machine = { .interpreter = "/lib/ld-linux-armhf.so.3",
					  .platform = "v8l" };

	if (!is_32_bit) {
		machine.interpreter = "/lib/ld-linux-aarch64.so.1";
		machine.platform = "aarch64";
	}
	vec_push(arena, &machine.capabilities, "tls");
	vec_push(arena, &machine.capabilities, machine.platform);
	if (!is_32_bit && getauxval(AT_HWCAP) & HWCAP_ATOMICS)
		vec_push(arena, &machine.capabilities, "atomics");
	return machine;
}
