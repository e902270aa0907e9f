// SPDX-License-Identifier: GPL-2.0
#include "view/pager.h"

void pager_open(struct pager *pager, struct draft *draft, bool at_end)
{
	*pager = (struct pager){ draft_end_lines(draft), at_end ? INT_MAX : 0 };
}

void pager_close(struct pager *pager)
{
	g_clear_pointer(&pager->lines, g_strfreev);
}

void pager_scroll_up(struct pager *pager, int lines, unsigned int height)
{
	const int last = (int)g_strv_length(pager->lines) - (int)height + 1;

	pager->top = MAX(MIN(MIN(pager->top, last) - lines, last), 0);
}

void pager_show(struct term *term, struct pager *pager, unsigned int height)
{
	const unsigned int count = g_strv_length(pager->lines), room = height - 1;
	unsigned int line;

	pager_scroll_up(pager, 0, height);
	for (line = (unsigned int)pager->top; line < pager->top + room; line++)
		draft_paste(term, line < count ? pager->lines[line] : "");
	term_style(term, STYLE_DIM);
	if (count > room)
		term_line(term, "%s more   any other key goes back", line < count ? "↓" : "↑");
	else
		term_line(term, "any key goes back");
}
