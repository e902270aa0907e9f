/* SPDX-License-Identifier: GPL-2.0 */
/* The ELF files that traced processes map, each opened once: its process may be gone by now. */
#ifndef CMD_IMAGES_H
#define CMD_IMAGES_H

#include "elf/site.h"
#include "model/layout.h"

struct images *images_new(void);
void images_free(struct images *images);

/* Forgets the file's image if it was of another version. */
void images_expect(struct images *images, const struct region *region, uint64_t version);
/* Brings the layout's names up to date, and returns its space. */
struct space *images_name(struct images *images, struct layout *layout);

/* A trace may meet new files for as long as it runs. This says when it is time for a sweep. */
bool images_are_crowded(struct images *images);
/* Closes and forgets the files that no layout in the set maps. */
void images_sweep(struct images *images, GHashTable *layouts, struct sites *sites);

#endif
