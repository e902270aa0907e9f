// SPDX-License-Identifier: GPL-2.0
#include "model/pages.h"
#include "view/cow.h"
#include "view/space_json.h"

static const char *const side_names[SIDES] = { "first", "second" };

/* `pages` is NULL if they are unknown. */
static void json_fate_fields(struct json *json, const uint64_t *pages)
{
	for (enum fate fate = FATE_SHARED; fate < FATES; fate++)
		json_number(json, fate_name(fate), pages ? pages[fate] : UNKNOWN);
}

static void json_rows(struct json *json, const struct sharing *sharing)
{
	json_begin_array(json, "regions");
	array_for_each(const struct sharing_row, row, sharing->rows) {
		json_begin_object(json, NULL);
		json_string(json, "side", side_names[row->side]);
		json_region_fields(json, row->region);
		json_fate_fields(json, row->pages);
		json_end(json);
	}
	json_end(json);
}

static void json_stretches(struct json *json, const struct sharing *sharing)
{
	json_begin_array(json, "runs");
	for (enum side side = FIRST; side < SIDES; side++) {
		array_for_each(const struct stretch, stretch, sharing->stretches[side]) {
			json_begin_object(json, NULL);
			json_string(json, "side", side_names[side]);
			json_address(json, "start", stretch->start);
			json_address(json, "end", stretch->end);
			json_string(json, "sharing", fate_name(stretch->kind));
			json_end(json);
		}
	}
	json_end(json);
}

static void json_side(struct json *json, const struct sharing *sharing, enum side side,
		      uint64_t address)
{
	struct run page;

	if (address == UNKNOWN) {
		json_null(json, side_names[side]);
		return;
	}
	page = pages_at(sharing->spaces[side], address);
	json_begin_object(json, side_names[side]);
	json_address(json, "addr", address);
	json_page_fields(json, &page);
	json_end(json);
}

static void json_pages(struct json *json, const struct sharing *sharing)
{
	json_begin_array(json, "pages");
	for (uint64_t address = sharing->range.start; address < sharing->range.end;
	     address += PAGE_BYTES) {
		json_begin_object(json, NULL);
		json_string(json, "sharing", fate_name(sharing_fate_at(sharing, address)));
		json_side(json, sharing, FIRST, address);
		json_side(json, sharing, SECOND, sharing_counterpart(sharing, FIRST, address));
		json_end(json);
	}
	json_end(json);
}

static void json_family(struct json *json, const struct family *family)
{
	json_begin_object(json, "family");
	json_number(json, "rss_sum", family->sum.rss);
	json_number(json, "real", family_real(family));
	json_number(json, "common", family_common(family));
	json_begin_array(json, "processes");
	array_for_each(const struct member, member, family->members) {
		json_begin_object(json, NULL);
		json_signed(json, "pid", member->process.pid);
		json_signed(json, "parent", member->process.parent);
		json_string(json, "comm", member->process.comm);
		json_usage_fields(json, &member->usage);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

void cow_json(struct json *json, const struct space *first, const struct sharing *sharing,
	      const struct family *family)
{
	json_begin_space(json, first);
	json_number(json, "second_pid",
		    sharing ? (uint64_t)sharing->spaces[SECOND]->process.pid : UNKNOWN);
	json_begin_object(json, "totals");
	json_fate_fields(json, sharing && sharing->known ? sharing->pages : NULL);
	json_end(json);
	if (sharing) {
		json_boolean(json, "forked", sharing->forked);
		json_rows(json, sharing);
		json_stretches(json, sharing);
		if (range_pages(sharing->range) <= COW_PAGES_LISTED_MAX)
			json_pages(json, sharing);
	}
	if (family)
		json_family(json, family);
	json_end(json);
}
