/* SPDX-License-Identifier: GPL-2.0 */
/* The words for what events hold. Those used for every event call neither printf nor malloc. */
#ifndef VIEW_EVENT_TEXT_H
#define VIEW_EVENT_TEXT_H

#include "model/ranking.h"
#include "view/term.h"

/* The last part of the path; "ld.so" for glibc's loader. */
const char *object_word(const char *path);

/* A few names in a row, so that their width can be known before they are printed. */
struct phrase {
	unsigned int count;
	const char *words[16];
	struct formatted numbers[2];
};

/* "libc.so.6 .data stdout+8", "large malloc block from load"; `pid` is the process's. */
void phrase_of_label(struct phrase *phrase, const struct label *label, pid_t pid);
/* "main demo.c:30", "true+0x23d0" */
void phrase_of_site(struct phrase *phrase, const struct site *site);
/* The same, or "kernel, for read() in main demo.c:30" */
void phrase_of_culprit(struct phrase *phrase, const struct fault_event *fault);
void phrase_put(struct term *term, const struct phrase *phrase);

/* On a screen, events wrap. In a file or a pipe, each is one line however long. */
bool term_is_screen(const struct term *term);
/* Goes on to a new line, at the indent or before it, if that much more would not fit. */
void room_make(struct term *term, unsigned int width, unsigned int indent);
void phrase_put_wrapped(struct term *term, const struct phrase *phrase, const char *lead,
			bool wraps, unsigned int indent);

/* "main (a.out)" and the like, for rank_key_of_code(). The caller frees these. */
char *rank_code_name(const struct rank_key *key);
/* The object, then the name. */
char *rank_name(const struct rank_key *key);

struct formatted format_duration(uint64_t ns); /* 0.9us, 12us, 3.4ms; "?" for UNKNOWN */
enum style cause_style(enum cause cause);

#endif
