/* SPDX-License-Identifier: GPL-2.0 */
/* The words for what events hold. None of these calls printf or malloc. */
#ifndef VIEW_EVENT_TEXT_H
#define VIEW_EVENT_TEXT_H

#include "model/ranking.h"
#include "view/term.h"

/* A few names in a row, so that their width can be known before they are printed. */
struct phrase {
	unsigned int count;
	const char *words[12];
	struct formatted numbers[2];
};

/* "libc.so.6 .data stdout+8", "heap" */
void phrase_of_label(struct phrase *phrase, const struct label *label);
/* "main demo.c:30", "true+0x23d0" */
void phrase_of_site(struct phrase *phrase, const struct site *site);
/* The same, or "kernel, for read() in main demo.c:30" */
void phrase_of_culprit(struct phrase *phrase, const struct fault_event *fault);
void phrase_put(struct term *term, const struct phrase *phrase);
unsigned int phrase_width(const struct term *term, const struct phrase *phrase);

/* "main (a.out)" and the like, for rank_key_of_code(). The caller frees these. */
char *rank_code_name(const struct rank_key *key);
/* The object, then the name. */
char *rank_name(const struct rank_key *key);

struct formatted format_duration(uint64_t ns); /* 0.9us, 12us, 3.4ms; "?" for UNKNOWN */
enum style cause_style(enum cause cause);

#endif
