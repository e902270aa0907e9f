/* SPDX-License-Identifier: GPL-2.0 */
/* Where each thread keeps its copy of an object's thread-local variables. */
#ifndef HEAP_TLS_H
#define HEAP_TLS_H

#include "heap/tcb.h"

struct tls_copy {
	pid_t tid;
	uint64_t address;
};

/*
 * A struct tls_copy for each live thread that has its copy by now: a library from dlopen gets one
 * at its first use. Fails if there is none, or if that cannot be told.
 */
GArray *tls_copies(const struct peek *peek, const struct space *space, const GArray *tcbs,
		   const struct object *object, const struct symbol *symbol, GError **error);

#endif
