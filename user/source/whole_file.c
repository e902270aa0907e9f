// SPDX-License-Identifier: GPL-2.0
#include "source/whole_file.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

#include "source/invoker.h"

static bool write_and_close(FILE *file, const char *path, const struct piece *pieces, size_t count,
			    GError **error)
{
	bool written = true;

	for (size_t i = 0; i < count && written; i++)
		written = fwrite(pieces[i].bytes, 1, pieces[i].size, file) == pieces[i].size;
	/* A pipe or a device has nothing to sync, and says EINVAL. */
	written = written && !fflush(file) && (!fsync(fileno(file)) || errno == EINVAL);
	if (!written)
		fail_errno(error, "cannot write %s", path);
	fclose(file);
	return written;
}

static bool write_beside(const char *path, const struct piece *pieces, size_t count, GError **error)
{
	g_autofree char *temporary = NULL;
	sigset_t all, before;
	bool written;
	FILE *file;

	/* Ctrl-C waits, or it would leave the temporary file behind. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	file = invoker_create_beside(path, &temporary, error);
	written = file && write_and_close(file, path, pieces, count, error) &&
		  invoker_rename(temporary, path, error);
	if (file && !written)
		invoker_unlink(temporary);
	signal(SIGXFSZ, SIG_IGN);
	sigprocmask(SIG_SETMASK, &before, NULL);
	return written;
}

bool whole_file_write(const char *path, const struct piece *pieces, size_t count, GError **error)
{
	g_autofree char *resolved = invoker_replaceable(path);
	FILE *file;

	if (resolved)
		return write_beside(resolved, pieces, count, error);
	/* A reader that goes away has not got the file, and the user must hear of it. */
	signal(SIGPIPE, SIG_IGN);
	/* Renaming would replace a pipe or a device, where the user means to write into it. */
	file = invoker_create(path, error);
	return file && write_and_close(file, path, pieces, count, error);
}
