/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_ADDR_H
#define VIEW_ADDR_H

#include "elf/place.h"
#include "model/sharer.h"
#include "view/json.h"
#include "view/term.h"

/* One address, from its name to its bytes. */
struct finding {
	struct place place;
	struct run page;
	struct vmview_translation walk; /* levels is 0 if the source cannot see the tables */
	const char *touch; /* touch_outcome() */
	uint8_t bytes[16];
	size_t byte_count;
	GArray *others; /* struct sharer; NULL if unknown */
};

/* One line: its name, and its virtual and physical address. */
void addr_show_answer(struct term *term, const struct finding *finding);
/* `findings` are struct finding. */
void addr_show(struct term *term, const struct space *space, const GArray *findings);
void addr_json(struct json *json, const struct space *space, const GArray *findings);

#endif
