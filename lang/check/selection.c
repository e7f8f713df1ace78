/* Gives the target to lang/prelude/core/target.pb, as constants. */
#include "lang/selection.h"

#include <string.h>

#include "lang/check/checker.h"

enum { NO_KEY = -1, NAME_BYTES = 256 };

/* name_key() in target.pb computes the same. */
#define NAME_KEY_FACTOR UINT64_C(0x1e3779b97f4a7c15)

struct key_list {
	VEC_FIELDS(uint64_t);
};

static const struct node *make_words(struct checker *c, struct loc at, const uint64_t *words,
				     size_t count)
{
	struct node *node =
		make_node(c, NODE_BYTES, at, type_array(c->arena, &type_ulong, (uint32_t)count));

	node->bytes = arena_copy(c->arena, words, count * sizeof(*words));
	return node;
}

static bool place_keys(const struct key_list *keys, uint64_t *slots, size_t size)
{
	memset(slots, NO_KEY, size * sizeof(*slots));
	vec_each(key, keys) {
		uint64_t *slot = &slots[*key % size];

		if (*slot != (uint64_t)NO_KEY && *slot != *key)
			return false;
		*slot = *key;
	}
	return true;
}

/* A hash table with no collision, so that a probe needs no loop: a key's slot is KEY % SIZE. */
static const struct node *make_set(struct checker *c, struct loc at, const struct key_list *keys)
{
	for (size_t size = keys->count + 1;; size += 1 + size / 16) {
		struct arena scratch = { 0 };
		uint64_t *slots = ARENA_ARRAY(&scratch, uint64_t, size);
		const struct node *set =
			place_keys(keys, slots, size) ? make_words(c, at, slots, size) : NULL;

		arena_free(&scratch);
		if (set)
			return set;
	}
}

static const struct node *make_id_set(struct checker *c, struct loc at,
				      const struct process_ids *ids)
{
	struct key_list keys = { 0 };

	vec_each(id, ids)
		vec_push(c->arena, &keys, (uint64_t)*id);
	return make_set(c, at, &keys);
}

static const struct node *make_name_set(struct checker *c, struct loc at,
					const struct name_list *names)
{
	struct key_list keys = { 0 };

	vec_each(name, names) {
		uint64_t words[2] = { 0 };

		memcpy(words, *name, strnlen(*name, SHORT_NAME_LENGTH));
		vec_push(c->arena, &keys, words[0] + words[1] * NAME_KEY_FACTOR);
	}
	return make_set(c, at, &keys);
}

/* An array of strings. It has a spare element, since an array cannot be empty. */
static const struct node *make_texts(struct checker *c, struct loc at,
				     const struct name_list *texts)
{
	const struct type *row = type_array(c->arena, &type_char_signed, NAME_BYTES);
	struct node *node =
		make_node(c, NODE_BYTES, at, type_array(c->arena, row, (uint32_t)texts->count + 1));
	char *bytes = arena_alloc(c->arena, (texts->count + 1) * NAME_BYTES);

	for (size_t i = 0; i < texts->count; i++)
		memcpy(bytes + i * NAME_BYTES, texts->items[i],
		       strnlen(texts->items[i], NAME_BYTES - 1));
	node->bytes = (const void *)bytes;
	return node;
}

static const struct node *make_cgroup_fact(struct checker *c, struct loc at,
					   const struct selection *group, const char *fact)
{
	struct key_list ids = { 0 }, parents = { 0 };
	struct name_list names = { 0 };

	vec_each(cgroup, &group->cgroups) {
		vec_push(c->arena, &ids, cgroup->id);
		vec_push(c->arena, &parents, cgroup->parent_id);
		vec_push(c->arena, &names, strrchr(cgroup->path, '/') + 1);
	}
	vec_push(c->arena, &parents, 0);
	if (strcmp(fact, "__cgroup_count") == 0)
		return make_constant(c, at, &type_long, (int64_t)ids.count);
	if (strcmp(fact, "__cgroup_parents") == 0)
		return make_words(c, at, parents.items, parents.count);
	return strcmp(fact, "__cgroup_names") == 0 ? make_texts(c, at, &names)
						   : make_set(c, at, &ids);
}

static bool has_long_name(const struct selection *group)
{
	vec_each(name, &group->names)
		if (strlen(*name) > SHORT_NAME_LENGTH)
			return true;
	return false;
}

static const char *describe_target(struct checker *c)
{
	if (c->settings->selection)
		return c->settings->selection->description;
	return c->target ? arena_printf(c->arena, "process %d", c->target) : "all processes";
}

const struct node *make_selection_fact(struct checker *c, struct loc at, const char *fact)
{
	static const struct selection none;
	const struct selection *group = c->settings->selection ? c->settings->selection : &none;

	if (strcmp(fact, "__target_text") == 0)
		return make_text(c, at, describe_target(c));
	if (strcmp(fact, "__has_sole_target") == 0)
		return make_constant(c, at, &type_int,
				     c->target && group == &none &&
					     !c->settings->follows_descendants);
	if (strcmp(fact, "__has_target") == 0)
		return make_constant(c, at, &type_long, group != &none || c->target);
	if (strcmp(fact, "__is_group") == 0)
		return make_constant(c, at, &type_long, group != &none);
	if (strcmp(fact, "__id_count") == 0)
		return make_constant(c, at, &type_long, (int64_t)group->pids.count);
	if (strcmp(fact, "__id_set") == 0)
		return make_id_set(c, at, &group->pids);
	if (strcmp(fact, "__name_count") == 0)
		return make_constant(c, at, &type_long, (int64_t)group->names.count);
	if (strcmp(fact, "__name_set") == 0)
		return make_name_set(c, at, &group->names);
	if (strcmp(fact, "__has_long_name") == 0)
		return make_constant(c, at, &type_long, has_long_name(group));
	if (strcmp(fact, "__whole_names") == 0)
		return make_texts(c, at, &group->names);
	if (strcmp(fact, "__namesake_set") == 0)
		return make_id_set(c, at, &group->namesakes);
	return make_cgroup_fact(c, at, group, fact);
}

const struct node *heed_target(struct checker *c, struct loc at)
{
	const struct selection *group = c->settings->selection;

	c->heeds_follow = true;
	c->script->asks_in_user_code |= c->site && c->site->may_match_more &&
					(c->site->pid || group) &&
					!c->settings->follows_descendants;
	/* A watchpoint on `target` has a site for each process. */
	if (!c->site || !c->site->pid || c->site->hook->watched)
		return make_node(c, NODE_BLOCK, at, &type_void);
	if (c->settings->follows_descendants)
		return reject(
			c, at,
			"%s names one process, so it cannot follow its descendants; put '*' there",
			c->site->description);
	if (group)
		return reject(c, at, "%s names one process, so it cannot cover %s; put '*' there",
			      c->site->description, group->description);
	return make_node(c, NODE_BLOCK, at, &type_void);
}

/* Whether a user probe on `target` chooses the processes, without in_target(). */
static bool probes_target(const struct checker *c)
{
	vec_each(clause, &c->script->clauses)
		vec_each(own, &clause->sites)
			if (own->site->may_match_more || own->site->is_placeholder ||
			    own->site->hook->watched)
				return true;
	return false;
}

void check_target_is_heeded(const struct checker *c, const char *tool, struct diag *diag)
{
	const struct selection *group = c->settings->selection;
	const char *option = c->settings->follows_descendants ? "--follow"
			     : group			      ? group->option
							      : NULL;

	if (!option || diag->errors)
		return;
	if (!c->target && !group)
		diag_error(diag, (struct loc){ 0 },
			   "--follow needs a process: start one with -c, or name one with -p");
	else if (c->heeds_follow || (!c->settings->follows_descendants && probes_target(c)))
		return;
	else if (tool)
		diag_warning(diag, (struct loc){ 0 },
			     "%s measures the whole machine, so %s filters nothing", tool, option);
	else
		diag_error(
			diag, (struct loc){ 0 },
			"%s needs a script that chooses its processes with in_target(), and this one does not",
			option);
}
