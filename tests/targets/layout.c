// SPDX-License-Identifier: GPL-2.0
/*
 * One of each thing in an address space; layout.mk links it in many ways. Arguments:
 *   orphan       the main thread exits, and a worker stays
 *   map FILE...  maps each file, for two pages
 *   open FILE    loads a library
 *   exec         maps 2,000 regions, and execs itself when advanced
 */
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include "target.h"

int counter = 42;
int add = 7; /* also a hexadecimal number */
char table[64 * 1024];
const char motto[] = "look, do not touch";
/* Relocated, then locked. The section keeps it there when nothing needs relocating. */
const char *const locked __attribute__((section(".data.rel.ro"))) = motto;

static void *outlive(void *unused)
{
	(void)unused;
	ready();
}

static void map_files(char **paths)
{
	for (; *paths; paths++) {
		const int fd = open(*paths, O_RDONLY);
		const char *start = mmap(NULL, 2 * PAGE, PROT_READ, MAP_PRIVATE, fd, 0);

		must(start != MAP_FAILED);
		fact_address("file", start);
	}
	must(prctl(PR_SET_NAME, "a) \033[31m\n\xff") == 0);
}

static void open_library(const char *path)
{
#ifdef STATIC
	errx(2, "a static program cannot load %s", path);
#else
	void *library = dlopen(path, RTLD_NOW);

	must(library);
	fact_address("function", dlsym(library, "zlibVersion"));
#endif
}

static void exec_when_advanced(char *self)
{
	char *start = mmap(NULL, 2000 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t page = 0; page < 2000; page += 2)
		must(mprotect(start + page * PAGE, PAGE, PROT_READ) == 0);
	ready_until_advanced();
	must(execl(self, self, NULL) == 0);
}

int main(int argc, char **argv)
{
	const char *mode = argc > 1 ? argv[1] : "";
	pthread_t worker;
	int local = 0;

	table[0] = 1;
	fact_address("text", (void *)main);
	fact_address("rodata", motto);
	fact_address("relro", (const void *)&locked);
	fact_address("data", &counter);
	fact_address("bss", table);
	fact_address("bss_end", &table[sizeof(table) - 1]);
	fact_address("untouched", &table[sizeof(table) / 2]);
	fact_address("stack", &local);
	fact_address("heap", (char *)sbrk(0) - 1);
	fact_number("first", motto[argc]);
	if (!strcmp(mode, "map"))
		map_files(argv + 2);
	if (!strcmp(mode, "open"))
		open_library(argv[2]);
	if (!strcmp(mode, "exec"))
		exec_when_advanced(argv[0]);
	if (strcmp(mode, "orphan") != 0)
		ready();
	must(pthread_create(&worker, NULL, outlive, NULL) == 0);
	pthread_exit(NULL);
}
