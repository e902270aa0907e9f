// SPDX-License-Identifier: GPL-2.0
#include "source/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/invoker.h"

#define EXIT_NOT_RUN 127

static bool can_run(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return false;
	errno = S_ISDIR(status.st_mode) ? EISDIR : EACCES;
	return S_ISREG(status.st_mode) && !faccessat(AT_FDCWD, path, X_OK, AT_EACCESS);
}

/* GLib's search asks with the real user's rights, which under sudo are root's. */
static char *command_find(const char *name, GError **error)
{
	g_auto(GStrv) directories = g_strsplit(getenv("PATH") ?: "/usr/bin:/bin", ":", -1);

	if (strchr(name, '/')) {
		if (can_run(name))
			return g_strdup(name);
		fail_errno(error, "cannot run %s", name);
		return NULL;
	}
	for (char **directory = directories; *directory; directory++) {
		g_autofree char *path =
			g_build_filename(**directory ? *directory : ".", name, NULL);

		if (can_run(path))
			return g_steal_pointer(&path);
	}
	if (can_run(name))
		fail(error, ENOENT, "%s: command not found; did you mean ./%s?", name, name);
	else
		fail(error, ENOENT, "%s: command not found", name);
	return NULL;
}

/* The child answers on the channel with an errno: 0 once it is ready, another if it fails. */
static G_GNUC_NORETURN void child_run(int channel, const char *path, char *const *argv)
{
	int code = invoker_become() ? 0 : errno;
	char go;

	send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	if (!code && TEMP_FAILURE_RETRY(read(channel, &go, 1)) == 1) {
		execv(path, argv);
		code = errno;
		send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	}
	_exit(EXIT_NOT_RUN);
}

static void child_move_to(int terminal)
{
	setsid();
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (isatty(fd))
			dup2(terminal, fd);
}

static bool child_answer(const struct launch *launch, int flags, GError **error)
{
	int code = 0;

	TEMP_FAILURE_RETRY(recv(launch->channel, &code, sizeof(code), flags));
	/* The file was there a moment ago, so what is missing is what it asks to be run by. */
	if (code == ENOENT)
		return fail(error, code,
			    "cannot run %s: its interpreter (#! line or loader) is missing",
			    launch->path);
	errno = code;
	return !code || fail_errno(error, "cannot run %s", launch->path);
}

static bool child_start(struct launch *launch, int terminal, char *const *argv, GError **error)
{
	int ends[2];

	launch->channel = -1;
	invoker_enter();
	launch->path = command_find(argv[0], error);
	invoker_leave();
	if (!launch->path)
		return false;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends)) {
		fail_errno(error, "cannot start %s", launch->path);
		return false;
	}
	launch->channel = ends[0];
	launch->pid = fork();
	if (!launch->pid) {
		close(ends[0]);
		if (terminal >= 0)
			child_move_to(terminal);
		child_run(ends[1], launch->path, argv);
	}
	if (launch->pid < 0)
		fail_errno(error, "cannot start %s", launch->path);
	close(ends[1]);
	return launch->pid > 0 && child_answer(launch, 0, error);
}

struct launch *launch_hold(char *const *argv, GError **error)
{
	return launch_hold_on(-1, argv, error);
}

struct launch *launch_hold_on(int terminal, char *const *argv, GError **error)
{
	struct launch *launch = g_new0(struct launch, 1);

	if (child_start(launch, terminal, argv, error))
		return launch;
	launch_free(launch);
	return NULL;
}

void launch_release(struct launch *launch)
{
	launch->released = true;
	send(launch->channel, "", 1, MSG_NOSIGNAL);
}

bool launch_check(const struct launch *launch, GError **error)
{
	return child_answer(launch, MSG_DONTWAIT, error);
}

void launch_free(struct launch *launch)
{
	if (launch->pid > 0 && !launch->released) {
		kill(launch->pid, SIGKILL);
		waitpid(launch->pid, NULL, 0);
	}
	if (launch->channel >= 0)
		close(launch->channel);
	g_free(launch->path);
	g_free(launch);
}

int launch_exit_code(int status)
{
	return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
