// SPDX-License-Identifier: GPL-2.0
/*
 * What a process controls: its executable, its memory and its registers. An input's first byte
 * picks a specimen, its second a command, and the rest lists faults.
 */
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cmd/autopsy.h"
#include "cmd/naming.h"
#include "elf/site.h"
#include "elf/where.h"
#include "elf/x86_disassembler.h"
#include "source/threads.h"
#include "specimen.h"
#include "view/why.h"

/* libFuzzer's view of coverage. */
extern uint8_t __start___sancov_cntrs[], __stop___sancov_cntrs[];
#define COUNTERS ((size_t)(__stop___sancov_cntrs - __start___sancov_cntrs))

static GPtrArray *specimens;
static const char *const *lines;
static uint8_t *child_counters;

/* The commands that start a program of their own cannot be given a specimen, so these stand in. */
static void as_why(pid_t pid, unsigned int variety)
{
	static const int signals[] = { SIGSEGV, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT };
	AUTO(scene) scene = scene_open(pid, &(GError *){ NULL });
	g_autoptr(GPtrArray) threads = threads_capture(scene->target, scene->space, pid, NULL);
	struct thread *thread = threads->pdata[0];
	const uint64_t addresses[] = { 0, thread->registers.ip, thread->registers.sp,
				       thread->registers.di, thread->registers.bp };
	struct stop fatal = { STOP_SIGNAL, pid, .registers = thread->registers };
	AUTO(term) term = term_new(stdout, COLOR_NEVER, false, false);
	AUTO(json) json = json_new(stdout);
	AUTO(crash) crash = NULL;

	fatal.signal.si_signo = signals[variety % G_N_ELEMENTS(signals)];
	fatal.signal.si_code = variety % 7 ? 1 : SI_KERNEL;
	fatal.signal.si_addr = (void *)addresses[variety % G_N_ELEMENTS(addresses)];
	crash = autopsy_perform(scene, thread, &fatal, &(struct stop){ 0 });
	output_begin();
	why_show(term, crash);
	output_check(false);
	output_begin();
	why_json(json, pid, crash, W_EXITCODE(0, crash->fatal_signal));
	output_check(true);
}

static void as_at_and_trace(pid_t pid)
{
	static const char *const places[] = { "main", "rest", "frames.c:55", "target.h:66",
					      "wait" };
	AUTO(scene) scene = scene_open(pid, &(GError *){ NULL });
	const struct object *object = space_executable(scene->space);
	g_autoptr(GArray) spots = g_array_new(false, false, sizeof(struct where_spot));
	struct sites *sites = sites_new(LINES_NEAR);

	for (size_t i = 0; object && i < G_N_ELEMENTS(places); i++) {
		struct where where;

		fuzz_require(where_parse(places[i], &where, NULL));
		where_find(&where, object, spots, NULL);
		g_free(where_inlined(&where, object));
		where_may_appear(object);
	}
	array_for_each(const struct where_spot, spot, spots) {
		site_name(sites, scene->space, spot->body, &(struct site){ 0 });
		label_name(sites, scene->space, spot->body, &(struct label){ 0 });
		scene_locate(scene, spot->body);
		scene_disassemble(scene, spot->body, &(struct instruction){ 0 });
	}
	sites_free(sites);
}

static void examine(struct input input)
{
	const size_t head = MIN(input.size, 2);
	struct specimen *specimen = specimens->pdata[head ? input.bytes[0] % specimens->len : 0];
	const char *line = lines[head == 2 ? input.bytes[1] % g_strv_length((char **)lines) : 0];
	g_autofree char *pid = g_strdup_printf("%d", specimen->pid);

	specimen_spoil(specimen, (struct input){ input.bytes + head, input.size - head });
	if (g_str_equal(line, "why"))
		as_why(specimen->pid, input_choose(input, UINT_MAX));
	else if (g_str_equal(line, "at"))
		as_at_and_trace(specimen->pid);
	else
		output_of_command(line, pid);
}

/* In a child, because vmview keeps what it has read of a file for good. */
static void process_take(struct input input)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		fuzz_start_clock();
		examine(input);
		mempcpy(child_counters, __start___sancov_cntrs, COUNTERS);
		_exit(EXIT_SUCCESS);
	}
	fuzz_require(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child);
	if (status)
		_exit(EXIT_FAILURE);
	mempcpy(__start___sancov_cntrs, child_counters, COUNTERS);
}

static void prepare(unsigned int kinds, const char *const *programs, const char *const *commands)
{
	specimens = g_ptr_array_new();
	for (; *programs; programs++)
		g_ptr_array_add(specimens, specimen_start(*programs, kinds));
	lines = commands;
	child_counters =
		mmap(NULL, COUNTERS, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	fuzz_require(child_counters != MAP_FAILED && disassembler_load(NULL));
}

#define LIST(name, ...) static const char *const name[] = { __VA_ARGS__, NULL }

static void elf_prepare(void)
{
	LIST(programs, "frames", "frames-O2", "frames-32-O2", "frames-clang", "mangled",
	     "binder-lld", "binder-32");
	LIST(commands, "stack @", "stack @", "stack --json @", "link -gsr @", "link --json @",
	     "addr --brief @ main counter sink", "save @ -o /dev/null", "map @", "why", "at");

	prepare(AREA_FILE, programs, commands);
}

static void heap_prepare(void)
{
	LIST(programs, "heaps states", "heaps-32 states", "heaps-static states", "heaps threads",
	     "heaps aligned");
	LIST(commands, "heap @", "heap --all @", "heap --json @", "map @");

	prepare(AREA_HEAP | AREA_DATA, programs, commands);
}

static void stack_prepare(void)
{
	LIST(programs, "frames", "frames-O2", "frames-32", "frames-no-cfi",
	     "predicaments handler 1", "predicaments locked", "predicaments deep 40");
	LIST(commands, "stack @", "stack --json @", "stack --brief @", "why");

	prepare(AREA_STACK | AREA_REGISTERS, programs, commands);
}

static void link_prepare(void)
{
	LIST(programs, "binder libz.so.1", "binder-32", "predicaments locked");
	LIST(commands, "link @", "link --all @", "link --json @ ld", "link -r @", "map --json @",
	     "addr --brief @ errno");

	prepare(AREA_DATA, programs, commands);
}

const struct fuzz_target elf_target = { "elf", elf_prepare, process_take };
const struct fuzz_target heap_target = { "heap", heap_prepare, process_take };
const struct fuzz_target stack_target = { "stack", stack_prepare, process_take };
const struct fuzz_target link_target = { "link", link_prepare, process_take };
