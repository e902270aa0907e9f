/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The terminal's alternate screen, and keys as they are pressed. The terminal is put back
 * before any signal that can be caught ends or stops vmview.
 */
#ifndef VIEW_CONSOLE_H
#define VIEW_CONSOLE_H

#include <stdbool.h>

/* Beyond the characters. */
enum console_key {
	CONSOLE_GONE = 0x100,
	CONSOLE_REDRAW, /* after a change of size, or a pause in the background */
	CONSOLE_FORWARD, /* the arrows */
	CONSOLE_BACK,
};

/* Call it once, after starting any child: it changes signal handlers. */
void console_open(void);
/* Takes the keys, and the screen too if `screen`. */
void console_take(bool screen);
/* Gives both back, as they were, for the program that shares the terminal. */
void console_leave(void);

/* Shows whole lines from the top of the screen. */
void console_paint(const char *lines);
unsigned int console_height(void);
int console_key(void);

#endif
