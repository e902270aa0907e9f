// SPDX-License-Identifier: GPL-2.0
/*
 * races SEED LOOKS [NAME]...: runs these races, or all, for at least LOOKS walks and captures.
 * It needs the guest that tests/stress/session sets up.
 */
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "races.h"

#define PARAMETERS "/sys/module/vmview/parameters/"
#define USUAL_ODDS 32
#define LEAST_ROUNDS 10
#define PATIENCE 900 /* seconds for one race */

const struct race *race;
struct board *board;
_Thread_local unsigned int seed;

void write_number(const char *path, long number)
{
	int fd = open(path, O_WRONLY);

	if (fd < 0 || dprintf(fd, "%ld", number) < 0 || close(fd))
		err(1, "%s", path);
}

/* The child has a sequence of choices of its own, and dies with its parent. */
pid_t fork_seeded(void)
{
	unsigned int childs = rand_r(&seed);
	const pid_t parent = getpid(), child = fork();

	must(child >= 0);
	if (!child) {
		must(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
		if (getppid() != parent)
			_exit(0);
		seed = childs;
	}
	return child;
}

static pid_t start(void (*run)(void))
{
	pid_t child = fork_seeded();

	if (!child) {
		run();
		_exit(0);
	}
	return child;
}

static void end(pid_t child)
{
	int status;

	must(kill(child, SIGKILL) == 0 && waitpid(child, &status, 0) == child);
	must(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL);
}

static unsigned int odds_of(const struct race *which)
{
	return which->odds ? which->odds : USUAL_ODDS;
}

/* A line for each path: its name, and how often the module has taken it. */
static char *read_paths(void)
{
	static char text[512];
	int fd = open(PARAMETERS "race_paths", O_RDONLY);
	ssize_t size = read(fd, text, sizeof(text) - 1);

	must(size > 0 && close(fd) == 0);
	text[size] = '\0';
	return text;
}

static long times_taken(void)
{
	const char *line = strstr(read_paths(), race->path);

	must(line);
	return strtol(line + strlen(race->path), NULL, 10);
}

static void print_paths(void)
{
	for (char *line = strtok(read_paths(), "\n"); line; line = strtok(NULL, "\n"))
		printf("path %s\n", line);
	must(fflush(stdout) == 0);
}

static void reload_module(void)
{
	const char *path = getenv("VMVIEW_MODULE");
	int fd;

	if (syscall(SYS_delete_module, "vmview", O_NONBLOCK)) {
		must(errno == EWOULDBLOCK);
		return;
	}
	must(path && (fd = open(path, O_RDONLY)) >= 0);
	must(syscall(SYS_finit_module, fd, "", 0) == 0 && close(fd) == 0);
	write_number(PARAMETERS "race_odds", odds_of(race));
	board->rounds++;
}

/* What the race still lacks, or NULL. */
static const char *lacking(unsigned long looks, long taken_before)
{
	if (board->walks + board->captures < looks)
		return "enough looks";
	if (board->rounds < LEAST_ROUNDS)
		return "enough rounds";
	if (race->sights & ~board->sights)
		return "what the readers should see";
	return race->path && times_taken() == taken_before ? race->path : NULL;
}

static void run_race(unsigned long looks)
{
	const size_t reader_count = race->flags & INSIDE ? 0 : READERS;
	const long taken_before = race->path ? times_taken() : 0;
	const time_t deadline = time(NULL) + PATIENCE;
	pid_t target, readers[READERS];
	const char *lack;
	int status;

	write_number(PARAMETERS "race_odds", odds_of(race));
	if (race->flags & ONE_FILE)
		share_one_file();
	target = start(run_target);
	for (size_t i = 0; i < reader_count; i++)
		readers[i] = start(run_reader);

	while ((lack = lacking(looks, taken_before))) {
		usleep(2000 + pick(20000));
		if (waitpid(-1, &status, WNOHANG))
			errx(1, "%s: a process ended with status %#x", race->name, status);
		if (time(NULL) > deadline)
			errx(1, "%s: gave up waiting for %s", race->name, lack);
		if (race->flags & UNLOADING)
			reload_module();
		if (race->flags & KILLING) {
			pid_t *victim = &readers[pick(READERS)];

			end(*victim);
			*victim = start(run_reader);
		}
	}

	board->over = true;
	for (size_t i = 0; i < reader_count; i++)
		must(waitpid(readers[i], &status, 0) == readers[i] && status == 0);
	end(target);
}

/* In a process of its own, so that nothing is left open, and with choices that depend on no other.
 */
static bool run_apart(unsigned long looks)
{
	const time_t began = time(NULL);
	pid_t referee;
	int status;

	*board = (struct board){};
	if (race->setting)
		write_number(race->setting, 1);
	referee = fork_seeded();
	if (!referee) {
		run_race(looks);
		_exit(0);
	}
	must(waitpid(referee, &status, 0) == referee);
	/* The target's orphans come here. */
	while (wait(NULL) > 0)
		continue;
	if (race->setting)
		write_number(race->setting, 0);
	printf("race %-12s %6lu walks %6lu captures %7lu rounds %4ld s%s\n", race->name,
	       board->walks, board->captures, board->rounds, time(NULL) - began,
	       status ? "  FAILED" : "");
	must(fflush(stdout) == 0);
	return !status;
}

static bool is_chosen(const struct race *which, char **names)
{
	if (!*names)
		return !(which->flags & FAILING) || access("/proc/self/make-it-fail", F_OK) == 0;
	while (*names && strcmp(*names, which->name) != 0)
		names++;
	return *names;
}

int main(int argc, char **argv)
{
	unsigned long looks, all_odds = 0;
	bool passed = true;
	int chosen = 0;

	/* As the program that a target execs. */
	if (argc == 1)
		return usleep(2000);

	must(argc >= 3 && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
	looks = strtoul(argv[2], NULL, 10);
	board = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	must(board != MAP_FAILED);

	/* Wide windows make looks slow, so a race's share of them goes by its odds. */
	for (race = races; race->name; race++) {
		if (is_chosen(race, argv + 3)) {
			all_odds += odds_of(race);
			chosen++;
		}
	}
	if (!all_odds || chosen < argc - 3)
		errx(2, "no such race; tests/stress/target.c lists them");

	for (race = races; race->name; race++) {
		if (race->flags & UNLOADING)
			print_paths();
		if (!is_chosen(race, argv + 3))
			continue;
		seed = strtoul(argv[1], NULL, 10) * 1000 + (race - races);
		write_number(PARAMETERS "race_seed", seed);
		passed &= run_apart(looks * odds_of(race) / all_odds + 1);
	}
	return !passed;
}
