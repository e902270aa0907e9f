// SPDX-License-Identifier: GPL-2.0
#include "view/json_fields.h"
#include "view/space_json.h"
#include "view/watch.h"

static void json_faults(struct json *json, const struct watch *watch, const struct watched *watched)
{
	const struct history *history = &watched->history;

	json_number(json, "faults", watched->space->saved_at ? UNKNOWN : history->faults);
	json_number(json, "faults_per_second", watched->ended_at ? UNKNOWN : history_rate(history));
	json_string(json, "why_polling", watch->why_polling);
	json_number(json, "lost", watched->traced ? watch->dropped : UNKNOWN);
	if (!watched->traced)
		json_null(json, "causes");
	else
		json_causes(json, history->causes);
}

static void json_lights(struct json *json, const struct lights *lights, uint32_t since)
{
	g_autoptr(GArray) stretches = lights_list(lights, since);

	json_begin_array(json, "lit");
	array_for_each(const struct stretch, stretch, stretches) {
		const bool is_fault = stretch->kind < LIGHT_CHANGE;

		json_begin_object(json, NULL);
		json_address(json, "start", stretch->start);
		json_address(json, "end", stretch->end);
		json_string(json, "cause",
			    is_fault ? cause_name(stretch->kind - LIGHT_FAULT) : NULL);
		json_string(json, "change",
			    is_fault ? NULL : change_name(stretch->kind - LIGHT_CHANGE));
		json_end(json);
	}
	json_end(json);
}

void watch_json(struct json *json, const struct watch *watch, const struct watched *watched,
		uint32_t since)
{
	const struct space *space = watched->space;

	json_begin_space(json, space);
	json_signed(json, "parent", space->process.parent);
	json_number(json, "time_ns", watched->history.ms * 1000000);
	json_boolean(json, "ended", watched->ended_at);
	json_boolean(json, "ended_unseen", watched_ended_unseen(watched));
	json_ending_fields(json, "status", watched->ended_at ? watched->status : -1);
	json_string(json, "failure", watched->failure);
	json_number(json, "rss", space_usage(space).rss);
	json_faults(json, watch, watched);
	json_lights(json, watched->history.lights, since);
	json_begin_array(json, "regions");
	for (unsigned int i = 0; i < space->regions->len; i++) {
		json_begin_object(json, NULL);
		json_region_fields(json, space_region(space, i));
		json_usage_fields(json, &space_region(space, i)->usage);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
