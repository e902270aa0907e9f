/* SPDX-License-Identifier: GPL-2.0 */
/* Settings of the running kernel, and vmview's own privileges. */
#ifndef SOURCE_MACHINE_H
#define SOURCE_MACHINE_H

#include "model/base.h"

#define DEBUGFS "/sys/kernel/debug"
#define LOCKDOWN_SETTING "/sys/kernel/security/lockdown"
#define THP_SETTING "/sys/kernel/mm/transparent_hugepage/enabled"

/* The bracketed word of a file such as "always [madvise] never": interned, or NULL. */
const char *machine_choice(const char *path);
bool machine_is_confidential(void);
bool machine_has_btf(void);
bool machine_has_debugfs(void);
/* In the initial user namespace, where alone the module and the probes honour it. */
bool machine_has_capability(unsigned int capability);

#endif
