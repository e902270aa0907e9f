// SPDX-License-Identifier: GPL-2.0
/*
 * shifty [crash]: in the current directory, maps files and then makes each into something that is
 * dangerous to open or to read. With "crash", it ends by calling into the truncated library.
 */
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "target.h"

#define LIBRARY "/usr/lib/x86_64-linux-gnu/libz.so.1"
#define VAST ((off_t)1 << 38)

typedef const char *version_function(void);

/* Returns a descriptor for the copy. The fact is named after it. */
static int load_copy(const char *path, version_function **function)
{
	const int from = open(LIBRARY, O_RDONLY);
	const int fd = open(path, O_RDWR | O_CREAT | O_EXCL, 0755);

	must(sendfile(fd, from, NULL, 16 * MIB) > 0);
	*function = (version_function *)dlsym(dlopen(path, RTLD_NOW), "zlibVersion");
	must(*function);
	fact_address(path + 2, (const void *)*function);
	return fd;
}

/* Makes the file sparse and vast, and has the first section of this type claim most of it. */
static void inflate(int fd, uint32_t type)
{
	Elf64_Ehdr file;
	Elf64_Shdr section = { .sh_type = UINT32_MAX };
	off_t at;

	must(pread(fd, &file, sizeof(file), 0) > 0 && !ftruncate(fd, 2 * VAST));
	for (at = (off_t)file.e_shoff; section.sh_type != type; at += sizeof(section))
		must(pread(fd, &section, sizeof(section), at) > 0);
	/* The size of the null section is the number of sections, if the header gives none. */
	section.sh_size = type == SHT_NULL ? VAST / sizeof(section) - 1 : VAST / 32 * 3;
	file.e_shnum = type == SHT_NULL ? 0 : file.e_shnum;
	must(pwrite(fd, &section, sizeof(section), at - (off_t)sizeof(section)) > 0);
	must(pwrite(fd, &file, sizeof(file), 0) > 0);
}

static void map(const char *fact, int fd)
{
	const volatile char *start =
		mmap(NULL, 2 * PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0);

	must(start != MAP_FAILED && !*start);
	fact_address(fact, start);
}

int main(int argc, char **argv __attribute__((unused)))
{
	version_function *cut, *other;
	const int data = open("data", O_RDWR | O_CREAT, 0644);

	load_copy("./fifo", &other);
	must(!unlink("fifo") && !mkfifo("fifo", 0644) && !mkfifo("fifo (deleted)", 0644));
	load_copy("./endless", &other);
	must(!unlink("endless") && !symlink("/dev/zero", "endless"));
	inflate(load_copy("./symbols", &other), SHT_DYNSYM);
	inflate(load_copy("./sections", &other), SHT_NULL);
	map("device", open("zero", O_RDONLY));
	must(!ftruncate(data, 2 * PAGE));
	map("data", data);
	must(!ftruncate(data, 0) && !ftruncate(load_copy("./cut", &cut), PAGE));
	if (argc > 1 && !fflush(stdout))
		cut();
	ready();
}
