/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The whole terminal, through ncurses, which sends it only what has changed. The library is
 * loaded on demand, so that no other command waits for it.
 */
#ifndef VIEW_SCREEN_H
#define VIEW_SCREEN_H

#include "model/base.h"

/* Besides a term's styles, the text that is painted may hold these. */
#define SCREEN_INVERSE_ON "\033[7m"
#define SCREEN_INVERSE_OFF "\033[27m"

/* Beyond the bytes. */
enum screen_key {
	SCREEN_NO_KEY = -1,
	SCREEN_UP = 0x100,
	SCREEN_DOWN,
	SCREEN_LEFT,
	SCREEN_RIGHT,
	SCREEN_PAGE_UP,
	SCREEN_PAGE_DOWN,
	SCREEN_HOME,
	SCREEN_END,
	SCREEN_BACKSPACE,
	SCREEN_OTHER_KEY,
};

struct screen_point {
	unsigned int line, column;
};

/*
 * Whether standard output is a terminal that can be painted, with a keyboard. It sets the error
 * if that should be so and is not. It changes nothing yet.
 */
bool screen_find(GError **error);
/* Takes it over. A crash gives it back; the caller sees to other signals. */
bool screen_open(GError **error);
/* Gives it back as it was. The next painting takes it again. */
void screen_leave(void);

/* To poll for keys. */
int screen_keyboard(void);
int screen_key(void);

/* Asks the terminal, and returns the point just past its last line and column. */
struct screen_point screen_size(void);
/* Makes the next painting start from nothing. */
void screen_forget(void);
/* Shows lines from a term, from the top. The cursor is hidden if it is NULL. */
void screen_paint(const char *lines, const struct screen_point *cursor);

#endif
