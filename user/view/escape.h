/* SPDX-License-Identifier: GPL-2.0 */
#ifndef VIEW_ESCAPE_H
#define VIEW_ESCAPE_H

/* The text as a terminal would get it, with \xNN for what is not printable. The caller frees it. */
char *text_escape(const char *text);

#endif
