#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lang/base/bits.h"
#include "runtime/base/message.h"
#include "runtime/base/parallel.h"
#include "runtime/kernel/obstacles.h"
#include "runtime/load/steps.h"
#include "runtime/load/store_manager.h"
#include "runtime/process/signals.h"

bool fail_in_kernel(const char *action, int error)
{
	const char *obstacle = kernel_obstacle();

	if (obstacle)
		return fail("%s", obstacle);
	if ((error == -EPERM || error == -EACCES) && !is_administrator())
		return fail(
			"cannot %s: this kernel wants the capability CAP_SYS_ADMIN for that" SEE_DOCTOR,
			action);
	if (error == -EMFILE)
		return fail("cannot %s: %s; raise the hard limit with ulimit -Hn", action,
			    strerror(-error));

	const bool is_refusal =
		error == -EPERM || error == -EACCES || error == -EOPNOTSUPP || error == -ENOSYS;

	return fail("cannot %s: %s%s", action, strerror(-error), is_refusal ? SEE_DOCTOR : "");
}

/*
 * Enlarges the table of file descriptors before any thread starts. Every map, program and link
 * takes a descriptor, and once a process has threads, the kernel waits for an RCU grace period each
 * time that it doubles the table.
 */
static void make_room_for_descriptors(void)
{
	enum { EXPECTED_DESCRIPTORS = 4096 };
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) != 0)
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);

	const int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC,
				  (int)min_u64(limit.rlim_cur, EXPECTED_DESCRIPTORS) - 1);

	if (highest >= 0)
		close(highest);
}

size_t loading_threads(void)
{
	/* Each run of the verifier can take many megabytes of the kernel's memory. */
	enum { THREADS_MAX = 8 };

	return min_u64(usable_cpus(), THREADS_MAX);
}

static bool ask_providers(struct loader *loader)
{
	const struct object *object = loader->image->object;

	loader->specs = ARENA_ARRAY(loader->arena, struct load_spec, object->programs.count);
	for (size_t i = loader->image->program_fds.count; i < object->programs.count; i++) {
		const struct probe_hook *hook = object->programs.items[i].hook;

		loader->specs[i].has_inputs = object->programs.items[i].has_inputs;

		const int error = load_spec_of(loader->image->providers, hook, &loader->specs[i]);

		if (error)
			return fail("cannot use %s: %s", hook->name, strerror(-error));
	}
	return true;
}

static struct loader open_loader(struct image *image)
{
	return (struct loader){
		.image = image,
		.arena = image->providers->arena,
		.options = &image->options,
		.possible_cpus = image->possible_cpus,
		.btf = { .fd = -1 },
	};
}

static void close_loader(struct loader *loader)
{
	for (size_t i = 0; loader->specs && i < loader->image->object->programs.count; i++)
		load_spec_close(&loader->specs[i]);
	if (loader->btf.fd >= 0)
		close(loader->btf.fd);
}

bool image_load(struct image *image, const struct load_options *options, uint32_t possible_cpus)
{
	image->options = *options;
	image->possible_cpus = possible_cpus;

	struct loader loader = open_loader(image);
	const char *obstacle = privilege_obstacle();

	if (obstacle)
		return fail("%s", obstacle);
	make_room_for_descriptors();

	bool is_loaded = ask_providers(&loader);

	/*
	 * To lower the peak use of memory, free the kernel's BTF before creating the ring buffers.
	 */
	kernel_btf_release(image->providers->btf);
	is_loaded = is_loaded && load_own_btf(&loader) && load_maps(&loader);
	image->providers->control = image->control;
	if (is_loaded) {
		prime_tables(&loader);
		store_manager_open(image, loader.arena, options->growth);
	}
	is_loaded = is_loaded && load_programs(&loader) && store_manager_start(image);
	close_loader(&loader);
	return is_loaded;
}

bool image_load_more(struct image *image)
{
	struct loader loader = open_loader(image);
	const bool is_loaded = ask_providers(&loader) && load_own_btf(&loader) &&
			       load_maps(&loader) && load_programs(&loader);

	/* After a failure, pad program_fds so that later programs keep the object's indexes. */
	while (image->program_fds.count < image->object->programs.count)
		vec_push(loader.arena, &image->program_fds, -1);
	close_loader(&loader);
	return is_loaded;
}

int image_load_copy(struct image *image, size_t program, enum bpf_attach_type attach_type,
		    int32_t only_process)
{
	struct loader loader = open_loader(image);
	const struct probe_hook *hook = image->object->programs.items[program].hook;
	struct load_spec spec = { 0 };
	int fd = load_spec_of(image->providers, hook, &spec);

	spec.expected_attach_type = attach_type;
	if (!fd)
		fd = load_own_btf(&loader) ? load_program(&loader, program, &spec, only_process)
					   : -EINVAL;
	load_spec_close(&spec);
	close_loader(&loader);
	return fd;
}

static bool attach_program(const struct image *image, size_t index, bool is_going_backwards,
			   struct link_set *links)
{
	const struct program *program = &image->object->programs.items[index];
	const struct probe_hook *hook = program->hook;

	if (hook->kind != HOOK_KERNEL || hook->visits ||
	    hook->provider->runs_newest_first != is_going_backwards || signals_want_stop())
		return true;

	const int error = hook->provider->attach(image->providers, program,
						 image->program_fds.items[index], links);

	if (!error)
		return true;

	const char *cause = hook->provider->explain_failure
				    ? hook->provider->explain_failure(image->providers, hook, error)
				    : NULL;

	return cause ? fail("%s", cause)
		     : fail_in_kernel(arena_printf(links->arena, "attach to %s", hook->name),
				      error);
}

/*
 * Some hooks run their newest program first. Those are attached in reverse, so that every hook runs
 * its programs in the script's order.
 */
bool image_attach_from(const struct image *image, size_t first, struct link_set *links)
{
	const size_t count = image->program_fds.count;

	for (size_t i = first; i < count; i++)
		if (!attach_program(image, i, false, links) ||
		    !attach_program(image, count - 1 - (i - first), true, links))
			return false;
	return true;
}

void image_close(struct image *image)
{
	store_manager_close(image->store_manager);
	if (image->control)
		munmap(image->control, image->maps.items[0].value_size);
	vec_each(fd, &image->program_fds)
		close(*fd);
	vec_each(map, &image->maps)
		close(map->fd);
	*image = (struct image){ 0 };
}

bool image_has_kernel_hooks(const struct image *image)
{
	vec_each(program, &image->object->programs)
		if (program->hook->kind == HOOK_KERNEL)
			return true;
	return false;
}

const struct kernel_map *image_map(const struct image *image, enum map_role role)
{
	for (size_t i = 0; i < image->maps.count; i++)
		if (image->object->maps.items[i].role == role)
			return &image->maps.items[i];
	return NULL;
}

uint64_t image_global(const struct image *image, size_t offset)
{
	const uint64_t *words = (const uint64_t *)image->control;

	return __atomic_load_n(&words[offset / sizeof(*words)], __ATOMIC_ACQUIRE);
}

uint64_t image_counter(const struct image *image, size_t offset)
{
	uint64_t sum = 0;

	for (size_t copy = 0; copy < image->object->counter_copies; copy++)
		sum += image_global(image, offset + copy * CACHE_LINE_BYTES);
	return sum;
}
