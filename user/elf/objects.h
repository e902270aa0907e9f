/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the loaded ELF objects of an address space, and gives every region its role. */
#ifndef ELF_OBJECTS_H
#define ELF_OBJECTS_H

#include "model/space.h"

/*
 * Gives the image that a region maps: a file's or the vDSO's. Any error but
 * ENOEXEC becomes a note on the space.
 */
typedef struct image *image_finder(const struct region *region, void *context, GError **error);

/*
 * Names afresh the regions in the range, and the objects that they belong to.
 * The cost is that of the range, so call it again after each change to the
 * layout. It frees the objects that it replaces.
 */
void objects_name(struct space *space, struct range range, image_finder *find, void *context);

#endif
