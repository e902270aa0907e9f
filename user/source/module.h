/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel module as a source. */
#ifndef SOURCE_MODULE_H
#define SOURCE_MODULE_H

#include "source/target.h"

extern const struct source module_source;

/* Whether the module can be used. If not, the error gives the cause and the remedy. */
bool module_check(GError **error);
/* Makes the module the target's source. Call module_check() first. */
bool module_attach(struct target *target, GError **error);

/* Gets each record of an answer, which is whole and as large as its header says. */
typedef void record_handler(const struct vmview_header *record, void *context);

/* For a target whose source is the module. Choices stay until they are made again. */
bool module_select(struct target *target, enum vmview_selector selector, uint64_t value,
		   GError **error);
bool module_query(struct target *target, enum vmview_query query, record_handler *handle,
		  void *context, GError **error);

#endif
