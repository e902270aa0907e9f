/* SPDX-License-Identifier: GPL-2.0 */
/* One moment of a watch: as a screen, as text to print, or as JSON. */
#ifndef VIEW_WATCH_H
#define VIEW_WATCH_H

#include "model/viewport.h"
#include "model/watch.h"
#include "view/addr.h"
#include "view/screen.h"

#define WATCH_LINES_MIN 14
#define WATCH_COLUMNS_MIN 60

enum lighting {
	LIGHTING_RECENT,
	LIGHTING_ALL,
	LIGHTING_OFF,
	LIGHTINGS
};

/* What the user has asked to see. */
struct outlook {
	struct viewport viewport;
	enum lighting lighting;
	bool follows; /* the cursor goes to the latest fault */
	struct finding finding; /* for the cursor; its place and its page */
	const char *output; /* the command's last line, or NULL */
};

/* Fits the viewport to the screen. The finding is for the cursor as this leaves it. */
void watch_lay_out(struct term *term, unsigned int lines, const struct watch *watch,
		   struct outlook *outlook);
/* All but the last line, which is for the keys. Returns where the cursor is. */
struct screen_point watch_paint(struct term *term, const struct watch *watch,
				const struct outlook *outlook);
void watch_show_help(struct term *term, const struct watch *watch);
/* Those that apply, as far as the line has room. */
void watch_put_keys(struct term *term, const struct watch *watch, bool has_output);

/* One process, with what was lit after `since`. */
void watch_show(struct term *term, const struct watch *watch, const struct watched *watched,
		uint32_t since);
void watch_json(struct json *json, const struct watch *watch, const struct watched *watched,
		uint32_t since);

#endif
