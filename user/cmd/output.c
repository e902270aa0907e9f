// SPDX-License-Identifier: GPL-2.0
#include "cmd/output.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/invoker.h"

FILE *output_open(const char *path, int fd, GError **error)
{
	FILE *out;

	if (path)
		return invoker_create(path, error);
	out = fdopen(fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
	if (!out)
		fail_errno(error, "cannot write the output");
	return out;
}

bool output_would_overwrite(const char *path, FILE *stream)
{
	struct stat a, b;

	return path && !fstat(fileno(stream), &a) && S_ISREG(a.st_mode) && !stat(path, &b) &&
	       a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/* A stream keeps the fact of a failure but not the reason. One more write brings that back. */
static int failure_recall(int fd)
{
	const off_t end = lseek(fd, 0, SEEK_CUR);

	if (write(fd, "\n", 1) < 0)
		return errno;
	return end >= 0 && ftruncate(fd, end) ? errno : EIO;
}

void output_close(FILE *out, const char *path, GError **error)
{
	int code = fflush(out) ? errno : ferror(out) ? failure_recall(fileno(out)) : 0;

	if (fclose(out) && !code)
		code = errno;
	errno = code;
	if (code && !*error)
		fail_errno(error, "cannot write %s", path ?: "the output");
}
