/* SPDX-License-Identifier: GPL-2.0 */
/* Steps as a listing, as JSON, and on a screen. */
#ifndef VIEW_STEP_H
#define VIEW_STEP_H

#include "model/step.h"
#include "view/json.h"
#include "view/term.h"

/* The instruction, under its function and its source line if they differ from `previous`. */
void step_show_instruction(struct term *term, const struct moment *moment,
			   const struct location *previous, bool is_next);
/* The lines under it: what it did. */
void step_show_effects(struct term *term, const struct step *step);
void step_show_legend(struct term *term);
/* In decimal if it is small, negative too; else in hex. */
struct formatted step_format_value(uint64_t value, unsigned int size);
/* The bytes of one field in hex, or of them all for FIELD_COUNT. */
struct formatted step_format_bytes(const struct instruction *instruction, enum field field);

void step_json(struct json *json, const struct step *step);

/* The state after the first `shown` steps, and the latest of them. */
struct step_screen {
	const GPtrArray *steps;
	unsigned int shown;
	const struct moment *first; /* before any step */
	const char *message; /* or NULL */
	unsigned int height;
};

/* Exactly screen->height lines. */
void step_screen_show(struct term *term, const struct step_screen *screen);

#endif
