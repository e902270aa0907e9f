/* SPDX-License-Identifier: GPL-2.0 */
/* The last thing that happened to each page of an address space, and when. */
#ifndef MODEL_LIGHTS_H
#define MODEL_LIGHTS_H

#include "model/changes.h"
#include "model/event.h"

/* A light's kind is 0, or one of these two plus an enum cause or an enum change. */
#define LIGHT_FAULT 1
#define LIGHT_CHANGE (LIGHT_FAULT + CAUSES)
#define LIGHT_KINDS (LIGHT_CHANGE + CHANGES)

struct light {
	const char *code; /* for a fault: the function, else the object's path, else NULL */
	uint32_t time; /* above 0, on a clock that never goes back */
	uint8_t kind;
	uint8_t access, mode; /* of a fault */
};

struct lights *lights_new(void);
struct lights *lights_copy(const struct lights *lights);
void lights_free(struct lights *lights);

void lights_set(struct lights *lights, struct range pages, const struct light *light);
/* Gives back the room of those that lie far from any region. */
void lights_trim(struct lights *lights, const struct space *space);

/* The newest of those that were set after `since`, or NULL. */
const struct light *lights_newest(const struct lights *lights, struct range pages, uint32_t since);
/* All that were, as ascending struct stretch. */
GArray *lights_list(const struct lights *lights, uint32_t since);

#endif
