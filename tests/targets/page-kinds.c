// SPDX-License-Identifier: GPL-2.0
/*
 * A region for every kind of page. For each it states NAME=START and, in check-frames' notation,
 * picture_NAME=START END PICTURE. tests/pages.bash sets the kernel up for it.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sched.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "pagemap.h"
#include "target.h"

#define HUGE (2 * MIB)
#define GIB (1024 * MIB)
#define ANON (MAP_PRIVATE | MAP_ANONYMOUS)
#define GUARD_INSTALL 102 /* MADV_GUARD_INSTALL, since Linux 6.13 */

/* Aligned, and with holes on both sides, so that each region is one VMA. */
static char *map(size_t size, int flags, int fd)
{
	static uintptr_t next = 0x100000000000;
	uintptr_t alignment = size >= GIB ? GIB : HUGE;
	uintptr_t start = (next + alignment) & -alignment;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	char *region = mmap((void *)start, size, PROT_READ | PROT_WRITE, flags | MAP_FIXED, fd, 0);

	must(region != MAP_FAILED);
	next = start + size;
	return region;
}

static void state(const char *name, const char *region, size_t size, const char *picture)
{
	fact_address(name, region);
	printf("picture_%s=%p %p %s\n", name, region, region + size, picture);
}

static char *fill(char *region, size_t size)
{
	for (size_t at = 0; at < size; at += PAGE)
		region[at] = 'v';
	return region;
}

static void read_through(const volatile char *region, size_t size)
{
	for (size_t at = 0; at < size; at += PAGE)
		(void)region[at];
}

static char *map_written(size_t pages)
{
	return fill(map(pages * PAGE, ANON, -1), pages * PAGE);
}

static char *map_thp(size_t size, int flags, int fd)
{
	char *region = map(size, flags, fd);

	must(madvise(region, size, MADV_HUGEPAGE) == 0);
	return region;
}

static int shmem_file(size_t size)
{
	int fd = memfd_create("kinds", 0);

	must(fd >= 0 && ftruncate(fd, (off_t)size) == 0);
	return fd;
}

static uint64_t own_entry(const char *address)
{
	static int pagemap;

	if (!pagemap)
		must((pagemap = open("/proc/self/pagemap", O_RDONLY)) > 0);
	return word_at(pagemap, (uintptr_t)address / PAGE);
}

static void swap_out(char *region, size_t pages)
{
	for (size_t page = 0; page < pages; page++) {
		while (own_entry(region + page * PAGE) & PAGEMAP_PRESENT)
			must(madvise(region, pages * PAGE, MADV_PAGEOUT) == 0);
	}
}

/* Every region made after this is the parent's alone. */
static void share_with_child(void)
{
	const int shared_hugetlb = MAP_SHARED | MAP_ANONYMOUS | MAP_HUGETLB | MAP_NORESERVE;
	char *cow = map_written(64), *cow_thp = fill(map_thp(HUGE, ANON, -1), HUGE);
	char *hugetlb = fill(map(HUGE, shared_hugetlb, -1), 1);
	char *table = fill(map(GIB, shared_hugetlb, -1), 1);
	int done[2];
	char byte;
	pid_t child;

	must(pipe(done) == 0 && (child = fork()) >= 0);
	if (!child) {
		/* Or khugepaged would mend the child's split mapping at some moment. */
		must(madvise(cow_thp, HUGE, MADV_NOHUGEPAGE) == 0);
		fill(cow_thp + 5 * PAGE, 1);
		read_through(hugetlb, 1);
		read_through(table, 1);
		must(write(done[1], "", 1) == 1);
		for (;;)
			pause();
	}
	must(read(done[0], &byte, 1) == 1);
	fact_number("child", child);

	state("cow", fill(cow, 10 * PAGE), 64 * PAGE, "10 anon, 54 anon shared");
	state("cow_thp", cow_thp, HUGE, "5 anon huge shared, 1 anon huge, 506 anon huge shared");
	state("hugetlb_shared", hugetlb, HUGE, "512 file huge shared");
	state("hugetlb_shared_table", table, GIB, "512 file huge shared, 261632 absent");
}

static void make_small(void)
{
	char *zero = map(100 * PAGE, ANON, -1), *protnone = map_written(8), *lazy = map_written(8);

	state("small", map_written(64), 64 * PAGE, "64 anon");
	state("untouched", map(100 * PAGE, ANON, -1), 100 * PAGE, "100 absent");

	read_through(zero, 100 * PAGE);
	fill(zero + 40 * PAGE, 1);
	state("zero", zero, 100 * PAGE, "40 zero, 1 anon, 59 zero");

	fact_number("protnone_frame", (intmax_t)(own_entry(protnone) & PAGEMAP_FRAME));
	must(mprotect(protnone, 8 * PAGE, PROT_NONE) == 0);
	state("protnone", protnone, 8 * PAGE, "8 anon protnone");

	must(madvise(lazy, 4 * PAGE, MADV_FREE) == 0);
	state("lazy_free", lazy, 8 * PAGE, "8 anon");
}

static void make_huge(void)
{
	char *thp = fill(map_thp(2 * HUGE, ANON, -1), 2 * HUGE),
	     *zero = map_thp(2 * HUGE, ANON, -1);
	char *split = fill(map_thp(HUGE, ANON, -1), HUGE);
	char *protnone = fill(map_thp(HUGE, ANON, -1), HUGE);

	memcpy(thp + 300 * PAGE + 16, "middle", sizeof("middle"));
	state("thp", thp, 2 * HUGE, "1024 anon huge");

	read_through(zero, 2 * HUGE);
	state("huge_zero", zero, 2 * HUGE, "1024 zero huge");

	must(madvise(split, HUGE, MADV_NOHUGEPAGE) == 0);
	must(madvise(split + 7 * PAGE, PAGE, MADV_DONTNEED) == 0);
	state("thp_split", split, HUGE, "7 anon, 1 absent, 504 anon");

	must(mprotect(protnone, HUGE, PROT_NONE) == 0);
	state("thp_protnone", protnone, HUGE, "512 anon huge protnone");

	state("thp_shmem", fill(map_thp(HUGE, MAP_SHARED, shmem_file(HUGE)), HUGE), HUGE,
	      "512 file huge");
	state("hugetlb", fill(map(2 * HUGE, ANON | MAP_HUGETLB, -1), 1), 2 * HUGE,
	      "512 anon huge, 512 absent");
}

static void make_swapped(void)
{
	const size_t size = 64 * PAGE;
	int fd = shmem_file(size);
	char *anon = map_written(64), *shared = fill(map(size, MAP_SHARED, fd), size);
	char *copied = fill(map(size, MAP_PRIVATE, fd), 4 * PAGE);
	char *sealed = fill(map(size, MAP_PRIVATE, fd), 4 * PAGE);

	swap_out(anon + 8 * PAGE, 32);
	state("swap", anon, size, "8 anon, 32 swap, 24 anon");

	/* smaps counts the swapped pages behind the four copies in one of these, not the other. */
	must(mprotect(sealed, size, PROT_READ) == 0);
	swap_out(shared, 32);
	state("shmem", shared, size, "32 swap, 32 file");
	state("shmem_copied", copied, size, "4 anon, 28 swap, 32 absent");
	state("shmem_sealed", sealed, size, "4 anon, 28 swap, 32 absent");
}

static void make_markers(void)
{
	char *watched = map(8 * PAGE, MAP_SHARED, shmem_file(8 * PAGE)), *guarded = map_written(8);
	struct uffdio_api api = { .api = UFFD_API, .features = UFFD_FEATURE_WP_HUGETLBFS_SHMEM };
	struct uffdio_register whole = { .range = { (uintptr_t)watched, 8 * PAGE },
					 .mode = UFFDIO_REGISTER_MODE_WP };
	struct uffdio_writeprotect part = { .range = { (uintptr_t)watched, 3 * PAGE },
					    .mode = UFFDIO_WRITEPROTECT_MODE_WP };
	int uffd = (int)syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);

	must(uffd >= 0 && ioctl(uffd, UFFDIO_API, &api) == 0);
	must(ioctl(uffd, UFFDIO_REGISTER, &whole) == 0);
	must(ioctl(uffd, UFFDIO_WRITEPROTECT, &part) == 0);
	state("marker", watched, 8 * PAGE, "3 marker, 5 absent");

	if (madvise(guarded, 2 * PAGE, GUARD_INSTALL) == 0)
		state("guard", guarded, 8 * PAGE, "2 marker guard, 6 anon");
	else
		must(errno == EINVAL);
}

/* Of the guest's kernels, only the debug one lets a process name its memory. */
static void make_named(void)
{
	char *own = map_written(1), *shared = map(PAGE, MAP_SHARED | MAP_ANONYMOUS, -1);

	if (prctl(PR_SET_VMA, PR_SET_VMA_ANON_NAME, own, PAGE, "own")) {
		must(errno == EINVAL);
		return;
	}
	must(prctl(PR_SET_VMA, PR_SET_VMA_ANON_NAME, shared, PAGE, "shared") == 0);
	fact_address("named", own);
}

static void make_merged(void)
{
	char *region = map_written(16);

	must(madvise(region, 16 * PAGE, MADV_MERGEABLE) == 0);
	for (size_t page = 1; page < 16; page++) {
		while ((own_entry(region + page * PAGE) ^ own_entry(region)) & PAGEMAP_FRAME)
			sched_yield();
	}
	state("ksm", region, 16 * PAGE, "16 anon shared ksm");
}

int main(void)
{
	cpu_set_t one;

	/* MADV_PAGEOUT misses pages that still wait in another CPU's LRU batch. */
	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	must(sched_setaffinity(0, sizeof(one), &one) == 0);

	share_with_child();
	make_small();
	make_huge();
	make_swapped();
	make_markers();
	make_named();
	make_merged();
	ready();
}
