/* SPDX-License-Identifier: GPL-2.0 */
/* An open ELF file and a watched thread each take a descriptor, and there can be thousands. */
#ifndef MODEL_DESCRIPTORS_H
#define MODEL_DESCRIPTORS_H

#include <stdbool.h>

/*
 * Whether this one leaves some over for reading and for output, once vmview's limit is raised as
 * far as need be. A command inherits that limit, so launch it before keeping any.
 */
bool descriptor_can_be_kept(int fd);

#endif
