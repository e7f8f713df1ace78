/*
 * Finds the kernel's types and enumerators by name. Building an index costs as much as some dozens
 * of linear searches, so it is built only after that many.
 */
#include <string.h>

#include "runtime/kernel/btf_private.h"

enum { SEARCHES_BEFORE_INDEX = 32 };

/*
 * A search adds to `index` the first type that is named `wanted`. If `wanted` is NULL, it indexes
 * every name.
 */
struct search {
	struct kernel_btf *btf;
	struct name_index *index;
	uint32_t kind;
	const char *wanted;
};

uint32_t btf_enumerator(const struct btf_type *type, uint32_t index, int64_t *value)
{
	if (btf_is_enum64(type)) {
		*value = (int64_t)btf_enum64_value(&btf_enum64(type)[index]);
		return btf_enum64(type)[index].name_off;
	}

	const int32_t narrow = btf_enum(type)[index].val;

	*value = btf_kflag(type) ? narrow : (int64_t)(uint32_t)narrow;
	return btf_enum(type)[index].name_off;
}

/* Adds a name to the index if the search wants it. Returns whether the search is over. */
static bool offer(const struct search *search, uint32_t name_offset, struct btf_named named)
{
	struct arena *arena = &search->btf->names.arena;
	const char *name = btf_file_name(search->btf->parsed, name_offset);

	if (search->wanted ? *name != *search->wanted || strcmp(name, search->wanted) != 0
			   : dict_get(&search->index->named, name) != NULL)
		return false;
	dict_put(arena, &search->index->named, name, arena_copy(arena, &named, sizeof(named)));
	return search->wanted != NULL;
}

static bool offer_type(const struct search *search, uint32_t id)
{
	return offer(search, btf_file_type(search->btf->parsed, id)->name_off,
		     (struct btf_named){ .id = id });
}

static bool offer_enumerators(const struct search *search, uint32_t id)
{
	const struct btf_type *type = btf_file_type(search->btf->parsed, id);

	for (uint32_t i = 0; i < btf_vlen(type); i++) {
		struct btf_named named = { .id = id };
		const uint32_t name = btf_enumerator(type, i, &named.value);

		if (offer(search, name, named))
			return true;
	}
	return false;
}

static const struct btf_named *look_up(struct search search,
				       bool (*offer_each)(const struct search *search, uint32_t id))
{
	struct name_index *index = search.index;
	const char *name = search.wanted;
	const struct btf_named *known = dict_get(&index->named, name);

	if (known || index->searches > SEARCHES_BEFORE_INDEX || !kernel_btf_parsed(search.btf))
		return known;
	if (++index->searches > SEARCHES_BEFORE_INDEX)
		search.wanted = NULL;
	for (uint32_t id = kernel_btf_first_id(search.btf) - 1;
	     (id = btf_file_next(search.btf->parsed, id, search.kind));)
		if (offer_each(&search, id))
			break;
	return dict_get(&index->named, name);
}

/* Searches only this BTF. For a module, that leaves out the kernel's types. */
static const struct btf_named *find_own(struct kernel_btf *btf, const char *name, uint32_t kind)
{
	struct btf_names *names = &btf->names;

	if (kind != BTF_ENUMERATOR) {
		const struct btf_named *type = look_up(
			(struct search){ btf, &names->types[kind], kind, name }, offer_type);

		return type || kind != BTF_KIND_ENUM ? type : find_own(btf, name, BTF_KIND_ENUM64);
	}

	const struct btf_named *narrow =
		look_up((struct search){ btf, &names->enumerators, BTF_KIND_ENUM, name },
			offer_enumerators);

	return narrow ? narrow
		      : look_up((struct search){ btf, &names->wide_enumerators, BTF_KIND_ENUM64,
						 name },
				offer_enumerators);
}

uint32_t kernel_btf_find(struct kernel_btf *btf, const char *name, uint32_t kind)
{
	const struct btf_named *found = btf->base ? find_own(btf->base, name, kind) : NULL;

	if (!found)
		found = find_own(btf, name, kind);
	return found ? found->id : 0;
}

/*
 * Whether two types have the same name and layout. Modules that include the same header each have
 * their own copy of its types, under different ids.
 */
static bool are_alike(const struct btf_file *a_file, uint32_t a_id, const struct btf_file *b_file,
		      uint32_t b_id)
{
	const struct btf_type *a = btf_file_type(a_file, a_id);
	const struct btf_type *b = btf_file_type(b_file, b_id);

	if (a->info != b->info ||
	    strcmp(btf_file_name(a_file, a->name_off), btf_file_name(b_file, b->name_off)) != 0)
		return false;
	if (btf_is_typedef(a) || btf_is_mod(a))
		return are_alike(a_file, a->type, b_file, b->type);
	if (btf_is_array(a))
		return btf_array(a)->nelems == btf_array(b)->nelems &&
		       are_alike(a_file, btf_array(a)->type, b_file, btf_array(b)->type);
	for (uint32_t i = 0; btf_is_composite(a) && i < btf_vlen(a); i++)
		if (btf_members(a)[i].offset != btf_members(b)[i].offset ||
		    strcmp(btf_file_name(a_file, btf_members(a)[i].name_off),
			   btf_file_name(b_file, btf_members(b)[i].name_off)) != 0)
			return false;
	return btf_is_ptr(a) || a->size == b->size;
}

static bool agree(const struct btf_definition *a, const struct btf_definition *b, uint32_t kind)
{
	return kind == BTF_ENUMERATOR
		       ? a->named.value == b->named.value
		       : are_alike(a->owner->parsed, a->named.id, b->owner->parsed, b->named.id);
}

/*
 * Searches either the modules that the script probes, or the others. Returns false if none has the
 * name.
 */
static bool find_in_modules(struct kernel_btf *kernel, bool are_probed, const char *name,
			    uint32_t kind, struct btf_definition *first)
{
	const struct kernel_btf_list *modules = kernel_btf_modules(kernel);

	vec_each(module, modules) {
		const struct btf_named *named =
			(*module)->is_probed == are_probed ? find_own(*module, name, kind) : NULL;

		if (!named)
			continue;

		const struct btf_definition next = { *module, *named };

		if (!first->owner) {
			*first = next;
		} else if (!agree(first, &next, kind)) {
			dict_put(kernel->arena, &kernel->conflicts,
				 arena_strdup(kernel->arena, name),
				 arena_printf(
					 kernel->arena,
					 "the modules %s and %s define '%s' differently; a script "
					 "that probes only one of them gets that one's",
					 first->owner->name, next.owner->name, name));
			first->owner = NULL;
			return true;
		}
	}
	return first->owner != NULL;
}

struct btf_definition kernel_btf_definition(struct kernel_btf *btf, const char *name, uint32_t kind)
{
	struct kernel_btf *kernel = btf->base ? btf->base : btf;
	const struct btf_named *named = find_own(kernel, name, kind);
	struct btf_definition found = { 0 };

	if (named)
		return (struct btf_definition){ kernel, *named };
	if (kernel->parsed && !find_in_modules(kernel, true, name, kind, &found))
		find_in_modules(kernel, false, name, kind, &found);
	return found;
}

const char *kernel_btf_conflict(const struct kernel_btf *btf, const char *name)
{
	return dict_get(&btf->conflicts, name);
}

const struct type *kernel_btf_enumerator(struct kernel_btf *btf, const char *name, int64_t *value)
{
	const struct btf_definition found = kernel_btf_definition(btf, name, BTF_ENUMERATOR);

	if (!found.owner)
		return NULL;
	*value = found.named.value;
	if (btf->names_enums)
		return kernel_btf_type(found.owner, found.named.id);
	if (*value < 0 && !btf_kflag(btf_file_type(found.owner->parsed, found.named.id)))
		return &type_ulong;
	return *value == (int32_t)*value ? &type_int : &type_long;
}

int64_t kernel_btf_per_cpu_offset(struct kernel_btf *btf, const char *name)
{
	const uint32_t variable = kernel_btf_find(btf, name, BTF_KIND_VAR);
	const uint32_t id = kernel_btf_find(btf, ".data..percpu", BTF_KIND_DATASEC);

	if (!variable || !id)
		return -1;

	const struct btf_type *section = btf_file_type(btf->parsed, id);

	for (uint32_t i = 0; i < btf_vlen(section); i++)
		if (btf_var_secinfos(section)[i].type == variable)
			return btf_var_secinfos(section)[i].offset;
	return -1;
}
