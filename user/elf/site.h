/* SPDX-License-Identifier: GPL-2.0 */
/* Names for the instructions and addresses of a trace, which meets the same few again and again. */
#ifndef ELF_SITE_H
#define ELF_SITE_H

#include "model/event.h"
#include "model/space.h"

/* Where to look for source lines: nowhere, or as enum debug_reach has it. */
enum site_lines {
	LINES_NONE,
	LINES_NEAR,
	LINES_ALL
};

struct sites *sites_new(enum site_lines lines);
void sites_free(struct sites *sites);
/* Before the image is closed. */
void sites_forget(struct sites *sites, const struct image *image);

void site_name(struct sites *sites, const struct space *space, uint64_t ip, struct site *site);
/*
 * The call that led into the library which made a system call, given the top of the stack.
 * Returns whether the way from there led through malloc or its kin.
 */
bool site_name_caller(struct sites *sites, const struct space *space, uint64_t ip,
		      const GByteArray *stack, struct site *site);

/* Its function, or else "object+0x1234"; interned. NULL if it lies in no object. */
const char *site_word(const struct site *site);

void label_name(struct sites *sites, const struct space *space, uint64_t address,
		struct label *label);

#endif
