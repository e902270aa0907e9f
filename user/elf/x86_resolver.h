/* SPDX-License-Identifier: GPL-2.0 */
/* glibc's lazy resolver, the code that every unbound PLT stub leads to. */
#ifndef ELF_X86_RESOLVER_H
#define ELF_X86_RESOLVER_H

#include <vmview/events.h>

#include "model/event.h"
#include "elf/dynamic.h"
#include "model/space.h"

/* Its last instruction, which goes on to the function; 0 if the code is of another shape. */
uint64_t x86_resolver_end(const struct dynamic *loader, uint64_t start);
/* Fills in all but the sites. False if the object's file does not have such a slot. */
bool x86_resolver_explain(const struct space *space, const struct probe_bind *seen,
			  struct bind_event *bind);

#endif
