/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_X86_VDSO_H
#define SOURCE_X86_VDSO_H

#include "model/base.h"

/*
 * The vDSO of every 32-bit process, whole: a target has only the pages that it has touched.
 * NULL if the kernel will not give it. The caller frees it.
 */
char *x86_vdso_32(size_t *size);

#endif
