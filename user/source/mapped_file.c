// SPDX-License-Identifier: GPL-2.0
#include "source/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Opening a FIFO or a device can block or act, so look through O_PATH first. */
static int open_if_mapped(int directory, const char *path, const struct region *region)
{
	const int handle = openat(directory, path, O_PATH | O_CLOEXEC);
	struct stat status;
	char again[32];
	int fd = -1, code;

	if (handle < 0)
		return -1;
	/* On overlayfs and btrfs, stat's device is not the mapping's: the inode must do. */
	if (fstat(handle, &status) || status.st_ino != region->inode) {
		code = ENOENT;
	} else if (!S_ISREG(status.st_mode)) {
		code = ENOEXEC;
	} else {
		snprintf(again, sizeof(again), "/proc/self/fd/%d", handle);
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		code = errno;
	}
	close(handle);
	errno = code;
	return fd;
}

int mapped_file_open(int proc, const struct region *region, GError **error)
{
	g_autofree char *mapping =
		g_strdup_printf("map_files/%" PRIx64 "-%" PRIx64, region->start, region->end);
	g_autofree char *in_its_root = g_strconcat("root", region->path, NULL);
	/* The first needs root. The last is absolute, so it needs no process. */
	const char *const routes[] = { mapping, in_its_root, "exe", region->path };
	int code = ENOENT;

	for (size_t i = 0; i < G_N_ELEMENTS(routes); i++) {
		const int fd = open_if_mapped(proc, routes[i], region);

		if (fd >= 0)
			return fd;
		if (errno == ENOEXEC) {
			fail(error, ENOEXEC, "it is not a regular file");
			return -1;
		}
		if (errno == EACCES || errno == EMFILE || errno == EIO)
			code = errno;
	}
	if (code == ENOENT || (region->flags & VMVIEW_VMA_DELETED))
		fail(error, ENOENT, "the file was deleted or replaced%s",
		     geteuid() ? ", and only root can still open it" : "");
	else
		fail(error, code, "the file cannot be opened (%s)", g_strerror(code));
	return -1;
}
