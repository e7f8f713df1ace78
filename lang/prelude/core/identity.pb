/* Tells processes and threads apart, although ids are reused and names are truncated. */

/* Whether this is the thread that had `id` when tracing began, and not a later one that reuses it. */
int is_original_thread(long id, struct task_struct *thread = 0)
{
	struct task_struct *task = thread ? thread : __task;

	return thread_id_of(task) == id && (!__start_time || task->start_time <= __start_time);
}

enum { TASK_NAME_LENGTH = 15, AUXILIARY_EXEC_PATH = 31 };

/* The address of the path that was given to exec, from the process's auxiliary vector; or 0. */
unsigned long exec_path_address(void)
{
	unsigned long *wide = (unsigned long *)&__task->mm->saved_auxv;
	unsigned *narrow = (unsigned *)wide;

	for (long i = 0; i < sizeof(__task->mm->saved_auxv) / sizeof(long); i += 2)
		if ((is_64_bit() ? wide[i] : narrow[i]) == AUXILIARY_EXEC_PATH)
			return is_64_bit() ? wide[i + 1] : narrow[i + 1];
	return 0;
}

/*
 * The process's name before the kernel truncated it: the last component of the path given to exec.
 */
String exec_name(void)
{
	String path[STRING_MAX];
	String name[NAME_MAX];
	long start = 0;

	if (__task->mm)
		__read_user_string(path, STRING_MAX, exec_path_address());
	for (long i = 0; path[i]; i++)
		if (path[i] == '/')
			start = i + 1;
	__put_string(name, 0, path, start);
	return name;
}

int is_cut_from(String name, String whole)
{
	for (long i = 0; i < TASK_NAME_LENGTH; i++)
		if (name[i] != whole[i])
			return 0;
	return 1;
}

int process_name_contains(String text)
{
	String name[TASK_NAME_LENGTH] = process_name();

	if (!text || find_string(name, text))
		return 1;
	if (string_length(name) < TASK_NAME_LENGTH)
		return 0;

	String whole[NAME_MAX] = exec_name();

	if (!is_cut_from(name, whole))
		whole = executable_name();
	/*
	 * If the process renamed itself, only the truncated name is known, so compare it with the
	 * start of `text`.
	 */
	return is_cut_from(name, whole) ? search(whole, text, 0, 1) >= 0 : is_cut_from(name, text);
}

/*
 * Labels tell apart tasks that have had the same id and name, by adding #2, #3 and so on. The array
 * `holders` counts those tasks. An element packs the latest one's start time and the count into one
 * word, so that both change atomically.
 */
enum { HOLDER_COUNT_BITS = 16, HOLDER_COUNT_MASK = 0xffff };

String label_of(struct task_struct *task, long id)
{
	String name[TASK_NAME_LENGTH] = task->comm;
	String label[TASK_NAME_LENGTH + 6] = name;
	long birth = task->start_time << HOLDER_COUNT_BITS;

	/* Idle tasks and those of other pid namespaces all have the id 0. */
	if (!id)
		return label;

	long holder = holders[id, name] |= 0; /* creates the element */

	if ((holder & ~HOLDER_COUNT_MASK) != birth) {
		holder = birth | (holder + 1 & HOLDER_COUNT_MASK);
		holders[id, name] = holder;
	}
	if ((holder & HOLDER_COUNT_MASK) > 1)
		label = name + "#" + digits_of(holder & HOLDER_COUNT_MASK, 10);
	return label;
}

String label_of_process(struct task_struct *thread = 0)
{
	struct task_struct *leader = (thread ? thread : __task)->group_leader;

	return label_of(leader, thread_id_of(leader));
}

String label_of_thread(struct task_struct *thread = 0)
{
	struct task_struct *task = thread ? thread : __task;

	return label_of(task, thread_id_of(task));
}

void forget_labels(void)
{
	holders[0, ""] = 0; /* declares the array, if no label has been asked for yet */
	clear(holders);
}
