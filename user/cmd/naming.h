/* SPDX-License-Identifier: GPL-2.0 */
/* Joins a target to the code that names its memory. */
#ifndef CMD_NAMING_H
#define CMD_NAMING_H

#include "heap/peek.h"
#include "source/target.h"

/* target_load() of the whole address space, and every name that can be found for it. */
struct space *naming_load(struct target *target, enum vmview_query detail, GError **error);

/* The steps of that, in order, for a command that needs what they find. */

/* Finds the ELF objects and gives each region its role and parts. */
void naming_objects(struct target *target, struct space *space);
/* Names stacks, guards and TLS. Returns the struct tcb that it found, live threads first. */
GArray *naming_threads(struct target *target, struct space *space);

/* A struct tcb for each live thread of glibc's. It names nothing. */
GArray *naming_descriptors(struct target *target);
/* The target's memory, for the code under heap/. */
struct peek naming_peek(struct target *target);
/* The vDSO of every 64-bit process; NULL if the kernel maps none. */
struct image *naming_own_vdso(void);

#endif
