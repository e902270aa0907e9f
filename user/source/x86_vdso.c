// SPDX-License-Identifier: GPL-2.0
#include "source/x86_vdso.h"

#include <asm/prctl.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/smaps.h"

#define VDSO_MAX (64 * KIB)

struct copy {
	size_t size;
	char bytes[VDSO_MAX];
};

static struct space *own_layout(void)
{
	struct space *space = space_new();

	smaps_load(AT_FDCWD, "/proc/self/maps", RANGE_ALL, space, NULL);
	return space;
}

static bool is_called(const struct region *region, const char *prefix)
{
	return region->path && g_str_has_prefix(region->path, prefix);
}

/* A process can have only one vDSO, so this is for a child that will not need its own again. */
static void swap_and_copy(struct copy *copy)
{
	AUTO(space) before = own_layout();
	AUTO(space) after = NULL;

	for (unsigned int i = 0; i < before->regions->len; i++) {
		const struct region *region = space_region(before, i);

		if (is_called(region, "[vdso") || is_called(region, "[vvar"))
			munmap((void *)region->start, region->end - region->start);
	}
	if (syscall(SYS_arch_prctl, ARCH_MAP_VDSO_32, 0) < 0)
		return;
	after = own_layout();
	for (unsigned int i = 0; i < after->regions->len; i++) {
		const struct region *region = space_region(after, i);
		const size_t size = MIN(region->end - region->start, VDSO_MAX);

		if (is_called(region, "[vdso")) {
			memcpy(copy->bytes, (const void *)region->start, size);
			copy->size = size;
		}
	}
}

char *x86_vdso_32(size_t *size)
{
	struct copy *copy = mmap(NULL, sizeof(*copy), PROT_READ | PROT_WRITE,
				 MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	char *bytes;
	pid_t child;

	if (copy == MAP_FAILED)
		return NULL;
	child = fork();
	if (!child) {
		swap_and_copy(copy);
		_exit(EXIT_SUCCESS);
	}
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
	*size = copy->size;
	bytes = g_memdup2(copy->bytes, *size);
	munmap(copy, sizeof(*copy));
	return bytes;
}
