/* SPDX-License-Identifier: GPL-2.0 */
/* How this vmview was installed, which decides the advice about its module. */
#ifndef SOURCE_INSTALLATION_H
#define SOURCE_INSTALLATION_H

/* Why the module is absent, with the remedy in brackets. Interned. */
const char *installation_missing_module(void);
/* The same for a loaded module of another version. */
const char *installation_stale_module(void);

#endif
