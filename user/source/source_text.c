// SPDX-License-Identifier: GPL-2.0
#include "source/source_text.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source/process.h"

#define SOURCE_BYTES_MAX (64 * MIB)
#define NOBODY 65534

struct source_file {
	char *text; /* cut into the lines */
	GPtrArray *lines;
	const char *failure;
};

static GArray *groups_of(const struct target *target)
{
	g_autofree char *status = proc_read(target->proc, "status", NULL);
	GArray *groups = g_array_new(false, false, sizeof(gid_t));
	char *at = status && target->process.uid ? strstr(status, "\nGroups:\t") : NULL;

	for (at = at ? strchr(at, '\t') : NULL; at && g_ascii_isdigit(at[1]);) {
		const gid_t group = (gid_t)strtoul(at, &at, 10);

		g_array_append_val(groups, group);
	}
	return groups;
}

/* Opening a FIFO or a device can block or act, so look through O_PATH first. */
static int open_regular(const char *path, size_t *size, const char **failure)
{
	const int handle = open(path, O_PATH | O_CLOEXEC);
	struct stat status;
	char again[32];
	int fd = -1;

	if (handle < 0 || fstat(handle, &status)) {
		*failure = g_strerror(errno);
	} else if (!S_ISREG(status.st_mode)) {
		*failure = "not a regular file";
	} else if ((uint64_t)status.st_size > SOURCE_BYTES_MAX) {
		*failure = "larger than 64M";
	} else {
		snprintf(again, sizeof(again), "/proc/self/fd/%d", handle);
		fd = open(again, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
		*failure = fd < 0 ? g_strerror(errno) : NULL;
		*size = (size_t)status.st_size;
	}
	if (handle >= 0)
		close(handle);
	return fd;
}

/*
 * Root may well be running somebody else's program, so root's targets get nobody's rights.
 * setfsuid() would leave CAP_SYS_PTRACE, with which /proc/PID/cwd leads past closed directories.
 */
static int open_as_user(const struct target *target, const char *path, size_t *size,
			const char **failure)
{
	const uid_t uid = target->process.uid ?: NOBODY;
	const gid_t gid = target->process.uid ? target->process.gid : NOBODY;
	g_autoptr(GArray) groups = groups_of(target);
	static gid_t own[NGROUPS_MAX];
	const int own_count = getgroups(NGROUPS_MAX, own);
	const gid_t own_gid = getegid();
	int fd = -1;

	*failure = "vmview cannot act as the program's user";
	if (setgroups(groups->len, (const gid_t *)groups->data))
		return -1;
	if (!setegid(gid) && !seteuid(uid))
		fd = open_regular(path, size, failure);
	if (seteuid(0) || setegid(own_gid) || setgroups((size_t)own_count, own))
		g_error("cannot become root again: %s", g_strerror(errno));
	if (!target->process.uid && *failure == g_strerror(EACCES))
		*failure = "for root's programs, only files that all may read are shown";
	return fd;
}

/* Files of /proc call themselves regular and empty, and are taken at their word. */
static struct source_file *file_read(const struct target *target, const char *path)
{
	struct source_file *file = g_new0(struct source_file, 1);
	size_t size = 0;
	const int fd = geteuid() ? open_regular(path, &size, &file->failure) :
				   open_as_user(target, path, &size, &file->failure);
	char *text;

	if (fd < 0)
		return file;
	text = file->text = g_malloc0(size + 1);
	if (size && read(fd, text, size) < 0)
		file->failure = g_strerror(errno);
	close(fd);
	file->lines = g_ptr_array_new();
	for (char *line; (line = strsep(&text, "\n"));)
		g_ptr_array_add(file->lines, g_strdelimit(g_strstrip(line), "\t", ' '));
	return file;
}

const char *source_text_line(const struct target *target, struct source_line line,
			     const char **why_not)
{
	static GHashTable *files;
	g_autofree char *key = g_strdup_printf("%u %s", target->process.uid, line.file);
	struct source_file *file;

	if (!files)
		files = g_hash_table_new(g_str_hash, g_str_equal);
	file = g_hash_table_lookup(files, key);
	if (!file) {
		file = file_read(target, line.file);
		g_hash_table_insert(files, g_steal_pointer(&key), file);
	}
	if (!file->failure && line.line > 0 && (unsigned int)line.line <= file->lines->len)
		return g_ptr_array_index(file->lines, line.line - 1);
	*why_not = file->failure ?: "the file has no such line";
	return NULL;
}
