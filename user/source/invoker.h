/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The user behind sudo. Commands run as that user and files are made as that user, so
 * that sudo lends vmview its power to look and nothing else. Without sudo it is ourselves.
 */
#ifndef SOURCE_INVOKER_H
#define SOURCE_INVOKER_H

#include <stdio.h>

#include "model/base.h"

/* For good, so only in a child. It sets HOME, USER and LOGNAME too. On failure errno says why. */
bool invoker_become(void);

/* Between these two, the whole process acts with the invoker's rights. Both keep errno. */
void invoker_enter(void);
void invoker_leave(void);

/* Close-on-exec; a file that it creates has mode 0600. Returns -1 on failure. */
int invoker_open(const char *path, int flags, GError **error);
/* An empty file to write to. */
FILE *invoker_create(const char *path, GError **error);
/*
 * The name that a rename should replace to put a file at `path`, past any links. NULL if something
 * other than a regular file is there, or the invoker may not go there. The caller frees it.
 */
char *invoker_replaceable(const char *path);
/* A new file beside `path`, to be renamed over it once whole. The caller frees its name. */
FILE *invoker_create_beside(const char *path, char **name, GError **error);
bool invoker_rename(const char *from, const char *to, GError **error);
void invoker_unlink(const char *path);

#endif
