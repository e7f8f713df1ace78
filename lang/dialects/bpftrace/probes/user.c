/* The probes in programs and libraries: uprobe, uretprobe and usdt. */
#include "lang/base/str.h"
#include "lang/dialects/bpftrace/probes/request.h"

/* The paths that a FILE field stands for. In a process, `*` or nothing is all that it has mapped.
 */
static struct name_list find_files(struct bt_request *r, const char *name)
{
	struct environment *environment = r->matcher->environment;
	const int32_t pid = (int32_t)r->settings->only_process;
	const bool is_any = !*name || strcmp(name, "*") == 0;
	struct name_list paths = { 0 };

	if (is_any && !pid && r->query.process.pid) {
		vec_push(r->arena, &paths, "*");
	} else if (is_any && !pid) {
		diag_error(r->errors, r->fields[0].at, "a %s needs a file, or a process from -p",
			   r->kind->name);
	} else {
		paths = environment->find_programs(environment, is_any ? "*" : name, pid);
		if (!paths.count)
			diag_error(strchr(name, '/') && !is_glob(name) ? r->errors : r->reasons,
				   r->fields[0].at,
				   "%s target file '%s' does not exist or is not executable",
				   r->kind->name, name);
	}
	return paths;
}

/*
 * Finds the sites in one file. Without a target process, the probe fires in every process that maps
 * the file.
 */
static struct found_sites find_in_file(struct bt_request *r, const char *provider, const char *path)
{
	r->query.module = (struct probe_field){ path, r->fields[0].at };
	if (!r->query.process.pid)
		r->query.process =
			(struct probe_process){ PROCESS_PATH, .path = path, .at = r->fields[0].at };
	return bt_find_sites(r, provider);
}

/* The file as a probe's name shows it. With -p, an absolute path goes through /proc/PID/root. */
static const char *spell_file(const struct bt_request *r, const char *path)
{
	if (!r->settings->only_process || *path != '/')
		return path;
	return arena_printf(r->arena, "/proc/%d/root%s", (int)r->settings->only_process, path);
}

/* uprobe:FILE@SOURCE:LINE */
static void match_line(struct bt_request *r, const char *at_sign)
{
	const char *file = r->fields[0].text;
	const struct name_list paths =
		find_files(r, arena_strndup(r->arena, file, (size_t)(at_sign - file)));

	r->query.source_file = (struct probe_field){ at_sign + 1, r->fields[0].at };
	r->query.event = r->fields[1];
	r->query.function = (struct probe_field){ "*", r->query.at };
	vec_each(path, &paths) {
		const struct found_sites found = find_in_file(r, "source_line", *path);

		vec_each(site, &found)
			bt_add_site(r, *site,
				    arena_printf(r->arena, "%s%s:%s", spell_file(r, *path), at_sign,
						 (*site)->name));
	}
}

/* With -p, the file may be left out. Returns false after reporting that it is needed. */
static bool supply_file(struct bt_request *r)
{
	if (r->field_count > 1 && (r->field_count > 2 || strcmp(r->fields[0].text, "cpp") != 0))
		return true;
	if (!r->settings->only_process) {
		bt_report_usage(r);
		return false;
	}

	struct probe_field *fields = ARENA_ARRAY(r->arena, struct probe_field, r->field_count + 1);

	fields[0] = (struct probe_field){ "*", r->query.at };
	memcpy(fields + 1, r->fields, r->field_count++ * sizeof(*fields));
	r->fields = fields;
	return true;
}

void bt_match_uprobe(struct bt_request *r)
{
	if (!supply_file(r))
		return;
	/* The file may be found only later. */
	r->matcher->wants_user_exits |= r->kind->is_exit;

	const char *at_sign = strrchr(r->fields[0].text, '@');
	const bool has_language = r->field_count == 3;
	uint64_t line;

	if (at_sign && !has_language && !r->kind->is_exit &&
	    bt_is_number(r->fields[1].text, &line)) {
		match_line(r, at_sign);
		return;
	}
	if (has_language && strcmp(r->fields[1].text, "cpp") != 0) {
		diag_error(
			r->errors, r->fields[1].at,
			"the only language is cpp, not '%s'; put quotes around a name that has colons",
			r->fields[1].text);
		return;
	}
	if (!bt_read_place(r, &r->fields[r->field_count - 1]))
		return;

	const struct name_list paths = find_files(r, r->fields[0].text);

	vec_each(path, &paths) {
		const struct found_sites found = find_in_file(r, "user_function", *path);

		vec_each(item, &found) {
			struct probe_site *site = *item;

			bt_add_site(r, site,
				    arena_printf(r->arena, "%s:%s%s", spell_file(r, *path),
						 has_language ? "cpp:" : "",
						 bt_spell_place(r, site->symbol ? site->symbol
										: site->function)));
		}
	}
}

/* With -c, USDT probes fire only in the command, unlike the other kinds of probe. */
void bt_match_usdt(struct bt_request *r)
{
	if (r->settings->has_command)
		r->query.process =
			(struct probe_process){ PROCESS_ID, r->matcher->target, .at = r->query.at };
	if (r->field_count == 1 && !r->query.process.pid) {
		bt_report_usage(r);
		return;
	}
	r->query.note_pattern = r->field_count == 3 && *r->fields[1].text ? r->fields[1].text : "*";
	r->query.event = r->fields[r->field_count - 1];
	r->query.function = (struct probe_field){ "*", r->query.at };

	const struct name_list paths = find_files(r, r->field_count == 1 ? "*" : r->fields[0].text);

	vec_each(path, &paths) {
		const struct found_sites found = find_in_file(r, "usdt", *path);

		vec_each(site, &found)
			bt_add_site(r, *site,
				    arena_printf(r->arena, "%s:%s:%s",
						 strcmp(*path, "*") == 0 ? (*site)->module
									 : spell_file(r, *path),
						 (*site)->provider_name, (*site)->name));
	}
}
