// SPDX-License-Identifier: GPL-2.0
#include "source/invoker.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define PRIVATE_MODE 0600

struct identity {
	uid_t uid;
	gid_t gid;
	int group_count;
	gid_t *groups;
	char *name, *home; /* NULL for a user with no account */
};

static struct identity invoker, self;

static bool id_from_environment(const char *variable, unsigned int *id)
{
	const char *text = getenv(variable);
	guint64 value;

	if (!text || !g_ascii_string_to_unsigned(text, 10, 0, UINT32_MAX - 1, &value, NULL))
		return false;
	*id = (unsigned int)value;
	return true;
}

static void identities_load(void)
{
	const struct passwd *account = getpwuid(invoker.uid);

	self.gid = getegid();
	self.group_count = getgroups(0, NULL);
	self.groups = g_new(gid_t, self.group_count + 1);
	self.group_count = getgroups(self.group_count, self.groups);
	if (!account)
		return;
	invoker.name = g_strdup(account->pw_name);
	invoker.home = g_strdup(account->pw_dir);
	while (getgrouplist(invoker.name, invoker.gid, invoker.groups, &invoker.group_count) < 0)
		invoker.groups = g_renew(gid_t, invoker.groups, invoker.group_count);
}

static bool under_sudo(void)
{
	if (self.groups)
		return true;
	if (geteuid() != 0 || !id_from_environment("SUDO_UID", &invoker.uid) || !invoker.uid)
		return false;
	if (!id_from_environment("SUDO_GID", &invoker.gid)) {
		const struct passwd *account = getpwuid(invoker.uid);

		invoker.gid = account ? account->pw_gid : invoker.uid;
	}
	identities_load();
	return true;
}

bool invoker_become(void)
{
	if (!under_sudo())
		return true;
	if (invoker.name) {
		setenv("HOME", invoker.home, true);
		setenv("USER", invoker.name, true);
		setenv("LOGNAME", invoker.name, true);
	}
	return !setgroups(invoker.group_count, invoker.groups) && !setgid(invoker.gid) &&
	       !setuid(invoker.uid);
}

/* To carry on with the wrong rights would be worse than to stop. */
static void switch_failed(void)
{
	fprintf(stderr, "vmview: cannot act as user %u, who ran sudo: %s\n", invoker.uid,
		g_strerror(errno));
	exit(EXIT_FAILURE);
}

void invoker_enter(void)
{
	const int saved = errno;

	if (under_sudo() && (setgroups(invoker.group_count, invoker.groups) ||
			     setegid(invoker.gid) || seteuid(invoker.uid)))
		switch_failed();
	errno = saved;
}

void invoker_leave(void)
{
	const int saved = errno;

	if (under_sudo() &&
	    (seteuid(0) || setegid(self.gid) || setgroups(self.group_count, self.groups)))
		switch_failed();
	errno = saved;
}

int invoker_open(const char *path, int flags, GError **error)
{
	struct stat status;
	int fd;

	invoker_enter();
	fd = open(path, flags | O_CLOEXEC | O_NOCTTY, PRIVATE_MODE);
	/* New contents are as private in an old file; but /dev/stdout and its like are not ours. */
	if (fd >= 0 && (flags & O_TRUNC) && !lstat(path, &status) && S_ISREG(status.st_mode))
		fchmod(fd, PRIVATE_MODE);
	invoker_leave();
	if (fd < 0)
		fail_errno(error, "cannot %s %s", flags & O_CREAT ? "write" : "open", path);
	return fd;
}

FILE *invoker_create(const char *path, GError **error)
{
	const int fd = invoker_open(path, O_WRONLY | O_CREAT | O_TRUNC, error);

	return fd < 0 ? NULL : fdopen(fd, "w");
}

/* The kernel follows the links: realpath() would follow those that fs.protected_symlinks bars. */
char *invoker_replaceable(const char *path)
{
	g_autoptr(GError) error = NULL;
	const int handle = invoker_open(path, O_PATH, &error);
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", handle);
	struct stat status;
	char *name = NULL;

	if (handle < 0)
		return error->code == ENOENT ? g_strdup(path) : NULL;
	if (!fstat(handle, &status) && S_ISREG(status.st_mode) && status.st_nlink)
		name = g_file_read_link(link, NULL);
	close(handle);
	return name;
}

FILE *invoker_create_beside(const char *path, char **name, GError **error)
{
	g_autofree char *pattern = g_strconcat(path, ".XXXXXX", NULL);
	int fd;

	invoker_enter();
	fd = mkostemp(pattern, O_CLOEXEC);
	invoker_leave();
	if (fd < 0) {
		fail_errno(error, "cannot write %s", path);
		return NULL;
	}
	*name = g_steal_pointer(&pattern);
	return fdopen(fd, "w");
}

bool invoker_rename(const char *from, const char *to, GError **error)
{
	int result;

	invoker_enter();
	result = rename(from, to);
	invoker_leave();
	return !result || fail_errno(error, "cannot write %s", to);
}

void invoker_unlink(const char *path)
{
	invoker_enter();
	unlink(path);
	invoker_leave();
}
