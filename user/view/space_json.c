// SPDX-License-Identifier: GPL-2.0
#include "view/space_json.h"

#include "model/pages.h"
#include "view/json_fields.h"

void json_begin_space(struct json *json, const struct space *space)
{
	json_begin_object(json, NULL);
	json_number(json, "schema", JSON_SCHEMA);
	json_signed(json, "pid", space->process.pid);
	json_string(json, "comm", space->process.comm);
	json_string(json, "source", space->source);
	json_strings(json, "notes", space->notes);
}

/* /proc gives PSS in whole KiB. The module knows it to the byte, but all sources should agree. */
static uint64_t whole_kib(uint64_t bytes)
{
	return bytes - bytes % KIB;
}

void json_usage_fields(struct json *json, const struct vmview_usage *usage)
{
	json_number(json, "rss", usage->rss);
	json_number(json, "pss", usage->pss == UNKNOWN ? UNKNOWN : whole_kib(usage->pss));
	json_number(json, "private", usage->unshared);
	json_number(json, "anon", usage->anon);
	json_number(json, "swap", usage->swap);
	json_number(json, "dirty", usage->dirty);
	json_number(json, "huge", usage->huge);
	json_number(json, "hugetlb", usage->hugetlb);
}

static void json_part(struct json *json, const struct part *part)
{
	json_begin_object(json, NULL);
	json_address(json, "start", part->start);
	json_address(json, "end", part->end);
	json_string(json, "role", role_name(part->role));
	json_string(json, "name", part->name);
	json_id(json, "tid", part->tid);
	json_boolean(json, "guess", part->guess);
	json_end(json);
}

void json_region_fields(struct json *json, const struct region *region)
{
	json_address(json, "start", region->start);
	json_address(json, "end", region->end);
	json_number(json, "size", region->end - region->start);
	json_string(json, "perms", region_perms(region));
	json_number(json, "offset", region->offset);
	json_string(json, "path", region->path);
	json_boolean(json, "deleted", region->flags & VMVIEW_VMA_DELETED);
	json_string(json, "role", role_name(region->role));
	json_string(json, "object", region->object ? region->object->path : NULL);
}

static void json_region(struct json *json, const struct region *region)
{
	json_begin_object(json, NULL);
	json_region_fields(json, region);
	json_usage_fields(json, &region->usage);
	json_begin_array(json, "parts");
	for (unsigned int i = 0; i < region->part_count; i++)
		json_part(json, &region->parts[i]);
	json_end(json);
	json_end(json);
}

static void json_object_loaded(struct json *json, const struct object *object)
{
	static const char *const kinds[] = { [OBJECT_LIBRARY] = "library",
					     [OBJECT_EXECUTABLE] = "executable",
					     [OBJECT_INTERPRETER] = "interpreter",
					     [OBJECT_VDSO] = "vdso" };

	json_begin_object(json, NULL);
	json_string(json, "path", object->path);
	json_string(json, "kind", kinds[object->kind]);
	json_address(json, "start", object->start);
	json_address(json, "end", object->end);
	json_word(json, "bias", object->bias);
	json_end(json);
}

void map_json(struct json *json, const struct space *space)
{
	struct vmview_usage total = space_usage(space);
	const struct process *process = &space->process;

	total.pss = 0;
	for (unsigned int i = 0; i < space->regions->len; i++)
		total.pss += whole_kib(space_region(space, i)->usage.pss);

	json_begin_space(json, space);
	json_number(json, "bits", (uint64_t)process->word_size * CHAR_BIT);
	json_number(json, "levels", process->levels);
	json_address(json, "kernel_start", x86_kernel_start(process->levels));
	json_begin_object(json, "totals");
	json_number(json, "size", space_size(space));
	json_usage_fields(json, &total);
	json_number(json, "page_tables", process->table_bytes);
	json_end(json);
	json_begin_array(json, "objects");
	for (unsigned int i = 0; i < space->objects->len; i++)
		json_object_loaded(json, space_object(space, i));
	json_end(json);
	json_begin_array(json, "regions");
	for (unsigned int i = 0; i < space->regions->len; i++)
		json_region(json, space_region(space, i));
	json_end(json);
	json_end(json);
}

void json_page_fields(struct json *json, const struct run *run)
{
	static const struct {
		const char *key;
		uint16_t flag;
	} flags[] = {
		{ "writable", VMVIEW_PAGE_WRITE },    { "executable", VMVIEW_PAGE_EXEC },
		{ "accessed", VMVIEW_PAGE_ACCESSED }, { "dirty", VMVIEW_PAGE_DIRTY },
		{ "protnone", VMVIEW_PAGE_PROTNONE }, { "shared", VMVIEW_PAGE_SHARED },
		{ "ksm", VMVIEW_PAGE_KSM },
	};

	json_string(json, "state", state_name(run->state));
	json_number(json, "pfn", run_frame_at(run, run->start));
	json_number(json, "page_size", run->page_shift ? UINT64_C(1) << run->page_shift : UNKNOWN);
	json_number(json, "mapcount", run->mapcount ? run->mapcount : UNKNOWN);
	for (size_t i = 0; run_has_frame(run) && i < G_N_ELEMENTS(flags); i++) {
		if (run->known & flags[i].flag)
			json_boolean(json, flags[i].key, run->flags & flags[i].flag);
		else
			json_null(json, flags[i].key);
	}
}

void pages_json(struct json *json, const struct space *space, const GArray *stretches)
{
	json_begin_space(json, space);
	json_begin_array(json, "runs");
	array_for_each(const struct range, stretch, stretches) {
		struct page_cursor cursor = pages_begin(space, *stretch);
		struct run run;

		while (pages_next(&cursor, &run)) {
			json_begin_object(json, NULL);
			json_address(json, "start", run.start);
			json_address(json, "end", run.end);
			json_number(json, "pages", (run.end - run.start) / PAGE_BYTES);
			json_page_fields(json, &run);
			json_end(json);
		}
	}
	json_end(json);
	json_end(json);
}
