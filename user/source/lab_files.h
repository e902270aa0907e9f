/* SPDX-License-Identifier: GPL-2.0 */
/* Labs on disk, each a directory. All of this is done with the invoking user's rights. */
#ifndef SOURCE_LAB_FILES_H
#define SOURCE_LAB_FILES_H

#include "model/lesson.h"

/* The lessons that came with vmview, in the order of the course. */
GPtrArray *lab_files_list(GError **error);
/* Whether a name is a directory's, such as ./mine, and not one of theirs. */
bool lab_files_is_path(const char *name);
struct lesson *lab_files_open(const char *name, GError **error);
char *lab_files_read(const char *directory, const char *name, GError **error);
/* Makes the directory, which may exist if empty, and copies the sources and the lesson into it. */
bool lab_files_copy(const struct lesson *lesson, const char *directory, GError **error);

#endif
