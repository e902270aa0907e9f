/* SPDX-License-Identifier: GPL-2.0 */
/* An address space and its pages in JSON. */
#ifndef VIEW_SPACE_JSON_H
#define VIEW_SPACE_JSON_H

#include "model/space.h"
#include "view/json.h"

/* Begins a document about a process: schema, pid, comm, source and notes. */
void json_begin_space(struct json *json, const struct space *space);

/* These add fields to an open object. */
void json_usage_fields(struct json *json, const struct vmview_usage *usage);
void json_region_fields(struct json *json, const struct region *region);
void json_page_fields(struct json *json, const struct run *run);

void map_json(struct json *json, const struct space *space);
/* `stretches` are struct range, each inside one region. */
void pages_json(struct json *json, const struct space *space, const GArray *stretches);

#endif
