/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SOURCE_X86_MACHINE_H
#define SOURCE_X86_MACHINE_H

/* How many levels of page tables the running kernel uses. */
unsigned int x86_machine_levels(void);

#endif
