// SPDX-License-Identifier: GPL-2.0
#include "source/lab_child.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/invoker.h"
#include "source/process.h"

#define CHILDREN_MAX 32
#define STACK_BYTES (8 * MIB)
#define OUTPUT_BYTES_MAX (64 * MIB)
#define REST_POLL_MICROSECONDS 2000
#define REST_POLLS_MAX 5000

/* Each child leads a process group, which no key on the terminal reaches. */
static volatile sig_atomic_t groups[CHILDREN_MAX];

static void end_with_children(int number)
{
	for (size_t i = 0; i < CHILDREN_MAX; i++)
		if (groups[i])
			kill(-groups[i], SIGKILL);
	raise(number);
}

static void catch_ending_signals(void)
{
	static const int endings[] = { SIGINT, SIGQUIT, SIGTERM, SIGHUP, SIGPIPE };
	const struct sigaction action = { .sa_handler = end_with_children,
					  .sa_flags = (int)SA_RESETHAND };
	struct sigaction before;

	for (size_t i = 0; i < G_N_ELEMENTS(endings); i++)
		if (!sigaction(endings[i], NULL, &before) && before.sa_handler != SIG_IGN)
			sigaction(endings[i], &action, NULL);
}

static volatile sig_atomic_t *group_slot(pid_t leader)
{
	for (size_t i = 0; i < CHILDREN_MAX; i++)
		if (groups[i] == leader)
			return &groups[i];
	return NULL;
}

static void memory_pin(bool fixed_addresses)
{
	struct rlimit stack;

	prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
	/* The limit also decides where libraries go, and how large threads' stacks are. */
	getrlimit(RLIMIT_STACK, &stack);
	stack.rlim_cur = MIN(STACK_BYTES, stack.rlim_max);
	setrlimit(RLIMIT_STACK, &stack);
	/* A container may refuse. That costs only the match between a screen and its checks. */
	if (fixed_addresses)
		personality(ADDR_NO_RANDOMIZE);
}

static G_GNUC_NORETURN void child_exec(char *const *argv, const struct lab_child_setup *setup,
				       int input, int output)
{
	setpgid(0, 0);
	dup2(input, STDIN_FILENO);
	dup2(output, STDOUT_FILENO);
	dup2(setup->errors ?: output, STDERR_FILENO);
	close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
	fcntl(setup->inherits, F_SETFD, 0);
	memory_pin(setup->fixed_addresses);
	if ((setup->is_vmview || invoker_become()) && !chdir(setup->directory)) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		execvp(setup->is_vmview ? "/proc/self/exe" : argv[0], argv);
	}
	dprintf(STDERR_FILENO, "cannot run %s: %s\n", argv[0], g_strerror(errno));
	_exit(EXIT_FAILURE);
}

struct lab_child *lab_child_start(char *const *argv, const struct lab_child_setup *setup,
				  GError **error)
{
	volatile sig_atomic_t *group = group_slot(0);
	int input[2], output[2];
	struct lab_child *child;
	pid_t pid;

	if (!group) {
		fail(error, EAGAIN, "a lab can hold %d programs at once", CHILDREN_MAX);
		return NULL;
	}
	if (pipe2(input, O_CLOEXEC) || pipe2(output, O_CLOEXEC) || (pid = fork()) < 0) {
		fail_errno(error, "cannot start %s", argv[0]);
		return NULL;
	}
	if (!pid)
		child_exec(argv, setup, input[0], output[1]);
	setpgid(pid, pid);
	*group = pid;
	catch_ending_signals();
	close(output[1]);
	if (!setup->converses) {
		close(input[1]);
		input[1] = -1;
	}
	child = g_new(struct lab_child, 1);
	*child = (struct lab_child){ pid, { input[0], input[1] }, fdopen(output[0], "r"), 0 };
	return child;
}

char *lab_child_read(struct lab_child *child, GError **error)
{
	g_autoptr(GString) line = g_string_new(NULL);
	int byte;

	while ((byte = getc_unlocked(child->output)) != EOF) {
		if (++child->bytes_read > OUTPUT_BYTES_MAX) {
			fail(error, EFBIG, "the program wrote more than 64M");
			return NULL;
		}
		if (byte == '\n')
			break;
		g_string_append_c(line, (char)byte);
	}
	return byte == EOF && !line->len ? NULL : g_string_free(g_steal_pointer(&line), false);
}

void lab_child_resume(const struct lab_child *child)
{
	dprintf(child->input[1], "\n");
}

/* It is not reaped yet, so that its number still names its group and no other. */
int lab_child_wait(const struct lab_child *child)
{
	siginfo_t end = { 0 };

	TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)child->pid, &end, WEXITED | WNOWAIT));
	return end.si_status + (end.si_code == CLD_EXITED ? 0 : 128);
}

void lab_child_free(struct lab_child *child)
{
	kill(-child->pid, SIGKILL);
	*group_slot(child->pid) = 0;
	TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
	close(child->input[0]);
	if (child->input[1] >= 0)
		close(child->input[1]);
	fclose(child->output);
	g_free(child);
}

static bool is_busy(pid_t pid)
{
	g_autofree char *tasks = g_strdup_printf("/proc/%d/task", pid);
	g_autoptr(GArray) tids = proc_list(AT_FDCWD, tasks);

	for (unsigned int i = 0; tids && i < tids->len; i++) {
		g_autofree char *path =
			g_strdup_printf("%s/%d/status", tasks, g_array_index(tids, pid_t, i));
		g_autofree char *status = proc_read(AT_FDCWD, path, NULL);

		if (status && (strstr(status, "\nState:\tR") || strstr(status, "\nState:\tD")))
			return true;
	}
	return false;
}

void lab_await_rest(pid_t pid)
{
	for (int polls = 0; polls < REST_POLLS_MAX && is_busy(pid); polls++)
		g_usleep(REST_POLL_MICROSECONDS);
}
