// SPDX-License-Identifier: GPL-2.0
#include "view/draft.h"

struct term *draft_begin(struct draft *draft, const struct term *like)
{
	FILE *memory = open_memstream(&draft->text, &draft->size);

	if (!memory)
		g_error("out of memory");
	draft->term = term_new(memory, like->color ? COLOR_ALWAYS : COLOR_NEVER, like->ascii,
			       like->brief);
	draft->term->width = like->width;
	return draft->term;
}

char *draft_end(struct draft *draft)
{
	fclose(draft->term->out);
	term_free(draft->term);
	return draft->text;
}

char **draft_end_lines(struct draft *draft)
{
	g_autofree char *text = draft_end(draft);

	return g_strsplit(g_strchomp(text), "\n", -1);
}

void draft_paste(const struct term *term, const char *line)
{
	fprintf(term->out, "%s\n", line);
}
