// SPDX-License-Identifier: GPL-2.0
/* The races, and what the target does in each. A call that may fail in a race is not checked. */
#include <linux/memfd.h>
#include <linux/mempolicy.h>
#include <linux/mman.h>
#include <pthread.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../targets/pagemap.h"
#include "races.h"

#define READ_WRITE (PROT_READ | PROT_WRITE)
#define STRETCH (64 * PAGE) /* marks repeat after this much */

static int file;

static void map_anon(char *start, size_t size)
{
	must(mmap(start, size, READ_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) ==
	     start);
}

static void map_file(char *start, size_t size, int flags)
{
	must(mmap(start, size, READ_WRITE, MAP_FIXED | flags, file, start - ARENA) == start);
}

static void make_file(unsigned int flags, size_t size)
{
	must((file = memfd_create("race", flags)) >= 0 && ftruncate(file, (off_t)size) == 0);
}

static void punch(const char *start, size_t size)
{
	must(fallocate(file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, start - ARENA,
		       (off_t)size) == 0);
}

static void touch(char *start, size_t size)
{
	for (char *page = start; page < start + size; page += PAGE)
		*page = mark_of(page);
}

/* An aligned part of the arena. */
static char *any(size_t size)
{
	return ARENA + pick(ARENA_SIZE / size) * size;
}

static void move_to_any_node(char *start, size_t size)
{
	int nodes[HUGE / PAGE], status[HUGE / PAGE], node = (int)pick(2);
	void *pages[HUGE / PAGE];

	for (size_t i = 0; i < size / PAGE; i++) {
		pages[i] = start + i * PAGE;
		nodes[i] = node;
	}
	syscall(SYS_move_pages, 0, size / PAGE, pages, nodes, status, MPOL_MF_MOVE_ALL);
}

static void reap(pid_t child)
{
	int status;

	must(waitpid(child, &status, 0) == child && status == 0);
}

static pthread_t start_thread(void *(*run)(void *), void *argument)
{
	pthread_t thread;

	must(pthread_create(&thread, NULL, run, argument) == 0);
	return thread;
}

static void play_round(void)
{
	race->round();
	board->rounds++;
}

static void *witness(void *unused)
{
	volatile char deep[STACK_SIZE / 2];

	for (deep[0] = 0;; deep[0]++) {
		if (race->flags & BY_WITNESS)
			play_round();
		else
			usleep(race->odds == 1 ? 200 : 5000);
	}
	return unused;
}

static void start_witness(void)
{
	pthread_attr_t attributes;
	pthread_t thread;

	must(pthread_attr_init(&attributes) == 0);
	must(pthread_attr_setstack(&attributes, STACK, STACK_SIZE) == 0);
	must(pthread_create(&thread, &attributes, witness, NULL) == 0);
}

/* Memory that changes */

/* One half of small pages, and one of huge. */
static void fill_arena(void)
{
	map_anon(ARENA, ARENA_SIZE);
	must(madvise(ARENA, ARENA_SIZE / 2, MADV_NOHUGEPAGE) == 0);
	touch(ARENA, ARENA_SIZE);
}

static void fork_and_write(void)
{
	pid_t child = fork_seeded();

	touch(any(STRETCH), STRETCH);
	if (!child)
		_exit(usleep(pick(5000)));
	reap(child);
}

static void open_disk_file(void)
{
	must((file = open("/scratch", O_TMPFILE | O_RDWR, 0600)) >= 0);
	must(ftruncate(file, ARENA_SIZE) == 0);
	fill_arena();
}

/* The largest size frees page tables. */
static void remap(void)
{
	const size_t size = PAGE << 2 * pick(6);
	char *start = any(size);

	switch (pick(6)) {
	case 0:
		must(munmap(start, size) == 0);
		break;
	case 1:
		mprotect(start, size, pick(2) ? PROT_READ : PROT_NONE);
		break;
	case 2:
		prctl(PR_SET_VMA, PR_SET_VMA_ANON_NAME, start, size, pick(2) ? "one" : "other");
		break;
	case 3:
		map_file(start, size, pick(2) ? MAP_SHARED : MAP_PRIVATE);
		touch(start, PAGE);
		break;
	default:
		map_anon(start, size);
		must(madvise(start, size, MADV_NOHUGEPAGE) == 0);
		touch(start, PAGE);
		touch(start + size - PAGE, PAGE);
	}
}

/* From one half of the arena to the other, as a whole table or entry by entry. */
static void hop(void)
{
	static char *region;
	char *to = region < ARENA + 2 * HUGE ? ARENA + 2 * HUGE : ARENA;

	if (!region || !pick(16)) {
		must(munmap(ARENA, ARENA_SIZE) == 0);
		map_anon(region = ARENA, HUGE);
		must(madvise(region, HUGE, pick(2) ? MADV_HUGEPAGE : MADV_NOHUGEPAGE) == 0);
		touch(region, HUGE);
		return;
	}
	to += pick(2) * pick(HUGE / STRETCH) * STRETCH;
	must((region = mremap(region, HUGE, HUGE, MREMAP_MAYMOVE | MREMAP_FIXED, to)) == to);
}

/* mprotect splits the entry, and MADV_COLD the page itself. */
static void collapse_or_split(void)
{
	char *page = any(PAGE);

	madvise(any(HUGE), HUGE, MADV_COLLAPSE);
	if (pick(2))
		madvise(page, PAGE, MADV_COLD);
	else
		must(mprotect(page, PAGE, PROT_READ) == 0 && mprotect(page, PAGE, READ_WRITE) == 0);
}

/* Only the mmap takes mmap_lock for writing, so the huge entry comes and goes under a walk. */
static void fault_and_zap(void)
{
	char *block = any(HUGE);

	map_anon(block, HUGE);
	for (size_t left = pick(16); left; left--) {
		must(madvise(block, HUGE, MADV_DONTNEED) == 0);
		if (pick(32))
			(void)*(volatile char *)block;
		else
			touch(block, PAGE);
	}
	must(madvise(block + PAGE, PAGE, MADV_DONTNEED) == 0);
}

static void map_shmem(void)
{
	make_file(0, ARENA_SIZE);
	map_file(ARENA, ARENA_SIZE, MAP_SHARED);
}

/* The collapse takes the page table away. */
static void collapse_or_punch(void)
{
	const size_t size = pick(2) ? HUGE : STRETCH;
	char *block = any(HUGE);

	touch(block, STRETCH);
	madvise(block, HUGE, MADV_COLLAPSE);
	punch(any(size), size);
}

static void map_anon_and_shmem(void)
{
	fill_arena();
	make_file(0, ARENA_SIZE);
	map_file(ARENA, HUGE, MAP_PRIVATE);
	map_file(ARENA + 3 * HUGE, HUGE, MAP_SHARED);
}

static void swap(void)
{
	touch(any(STRETCH), STRETCH);
	madvise(any(STRETCH), STRETCH, MADV_PAGEOUT);
}

static void migrate(void)
{
	move_to_any_node(any(HUGE), HUGE);
}

static void write_anywhere(void)
{
	touch(any(STRETCH), STRETCH);
}

/* By the thread that runs on it, so an interrupt can find its entries half changed. */
static void disturb_stack(void)
{
	write_number("/proc/self/clear_refs", 1);
	move_to_any_node(STACK, STACK_SIZE);
}

static void map_hugetlb(void)
{
	map_file(ARENA, GIB, MAP_SHARED | MAP_NORESERVE);
}

/* A touch shares the other process's table; the rest take it away, from one process or both. */
static void share_or_unshare(void)
{
	touch(any(PAGE), PAGE);
	switch (pick(8)) {
	case 0:
		punch(any(HUGE), HUGE);
		break;
	case 1:
		move_to_any_node(any(HUGE), PAGE);
		break;
	case 2:
		must(mprotect(ARENA, GIB, PROT_READ) == 0 && mprotect(ARENA, GIB, READ_WRITE) == 0);
		break;
	default:
		map_hugetlb();
	}
}

static void start_sharer(void)
{
	make_file(MFD_HUGETLB, GIB);
	map_hugetlb();
	if (fork_seeded())
		return;
	for (;;)
		share_or_unshare();
}

/* No other test has such a page, so it is first compared with pagemap while it stands still. */
static void map_gigantic(void)
{
	static struct answer answer;
	const size_t offset = 700 * MIB + 5 * PAGE;
	const int pagemap = open("/proc/self/pagemap", O_RDONLY);
	const struct vmview_run *run;
	const struct vmview_vma *vma;
	char byte;

	make_file(MFD_HUGETLB | MFD_HUGE_1GB, GIB);
	map_hugetlb();
	touch(ARENA, ARENA_SIZE);
	ARENA[offset] = 'g';

	answer.fd = open_on(RECORDS, getpid());
	must(choose(answer.fd, VMVIEW_SEEK_START, (uintptr_t)ARENA + offset) >= 0);
	ask(&answer, VMVIEW_QUERY_FRAMES);
	must((run = next_record(&answer)) && run->end == (uintptr_t)ARENA + GIB);
	must(run->state == VMVIEW_STATE_FILE && run->page_shift == 30 && run->mapcount == 1);
	must(run->frame == (word_at(pagemap, run->start / PAGE) & PAGEMAP_FRAME));
	must((vma = next_record(&answer)) && vma->usage.hugetlb == GIB - offset);
	must(pread(open_on(MEMORY, getpid()), &byte, 1, (off_t)run->start) == 1 && byte == 'g');
}

static void remap_gigantic(void)
{
	map_hugetlb();
	touch(any(PAGE), PAGE);
	must(mprotect(ARENA, GIB, pick(2) ? PROT_READ : PROT_NONE) == 0);
}

/* Threads and processes that come and go */

static void *nap(void *microseconds)
{
	usleep(*(unsigned int *)microseconds);
	return NULL;
}

static void rest(void)
{
	usleep(10000);
}

static void start_and_join(void)
{
	unsigned int naps[4];
	pthread_t threads[4];

	for (size_t i = 0; i < 4; i++) {
		naps[i] = pick(3000);
		threads[i] = start_thread(nap, &naps[i]);
	}
	for (size_t i = 0; i < 4; i++)
		must(pthread_join(threads[i], NULL) == 0);
}

static void await_looks(void)
{
	const unsigned long enough = board->walks + board->captures + pick(12);

	while (board->walks + board->captures < enough)
		usleep(1000);
}

static void *exit_soon(void *unused)
{
	await_looks();
	_exit(0);
	return unused;
}

static void *exec_soon(void *unused)
{
	await_looks();
	execl("/proc/thread-self/exe", "races", NULL);
	err(1, "exec");
	return unused;
}

/* A whole life, which the main thread ends, or another while it waits, or another after it. */
static pid_t live(void *(*end)(void *))
{
	pid_t child;

	*IDENTITY = (char)(*IDENTITY % 100 + 1);
	child = fork_seeded();
	if (child) {
		board->pid = child;
		reap(child);
		return child;
	}

	start_witness();
	if (pick(2))
		end(NULL);
	start_thread(end, NULL);
	if (pick(2))
		syscall(SYS_exit, 0);
	for (;;)
		pause();
}

static void live_and_exit(void)
{
	live(exit_soon);
}

static void live_and_exec(void)
{
	live(exec_soon);
}

static void reuse_pid(void)
{
	const pid_t last = board->pid;

	if (last)
		write_number("/proc/sys/kernel/ns_last_pid", last - 1);
	must(live(exit_soon) == last || !last);
}

const struct race races[] = {
	{ "fork", fill_arena, fork_and_write, .flags = RESIDENT, .sights = SAW_SHARED },
	{ "exit", fill_arena, live_and_exit, .flags = MORTAL, .sights = SAW_STALE },
	{ "exec", fill_arena, live_and_exec, .flags = MORTAL, .sights = SAW_STALE },
	{ "pid-reuse", fill_arena, reuse_pid, .flags = MORTAL, .sights = SAW_STALE },
	{ "threads", fill_arena, start_and_join, .flags = RESIDENT, .path = "thread-gone" },
	{ "munmap", open_disk_file, remap, .path = "vma-replaced" },
	{ "mremap", NULL, hop, .path = "writer-first" },
	{ "thp", fill_arena, collapse_or_split, .flags = RESIDENT, .sights = SAW_HUGE },
	{ "zap", NULL, fault_and_zap, .sights = SAW_HUGE, .path = "table-retry", .odds = 8 },
	{ "shmem", map_shmem, collapse_or_punch, .sights = SAW_HUGE },
	{ "swap", map_anon_and_shmem, swap, .sights = SAW_SWAP },
	{ "migrate", fill_arena, migrate, .flags = RESIDENT, .sights = SAW_MIGRATING },
	{ "numa-hints", fill_arena, write_anywhere, .flags = RESIDENT, .sights = SAW_PROTNONE,
	  .setting = "/proc/sys/kernel/numa_balancing" },
	{ "hugetlb", start_sharer, share_or_unshare, .sights = SAW_HUGE | SAW_SHARED },
	{ "gigantic", map_gigantic, remap_gigantic, .sights = SAW_GIGANTIC },
	{ "running", NULL, disturb_stack, .flags = BY_WITNESS, .path = "entry-busy", .odds = 8 },
	{ "napping", NULL, rest, .sights = SAW_UNSTABLE, .path = "left-cpu", .odds = 1 },
	{ "self", open_disk_file, remap, .flags = INSIDE },
	{ "one-file", open_disk_file, remap, .flags = ONE_FILE },
	{ "killed", start_sharer, share_or_unshare, .flags = KILLING, .path = "killed-waiting",
	  .odds = 4 },
	{ "no-memory", open_disk_file, remap, .flags = FAILING, .sights = SAW_NO_MEMORY },
	/* Last, because it clears the module's counts. */
	{ "unload", fill_arena, .flags = UNLOADING, .sights = SAW_NO_MODULE, .odds = 4 },
	{},
};

static void *read_from_inside(void *first_seed)
{
	seed = *(unsigned int *)first_seed;
	run_reader();
	return NULL;
}

void run_target(void)
{
	unsigned int seeds[READERS];

	map_anon(STACK, STACK_SIZE);
	touch(STACK, STACK_SIZE);
	map_anon(IDENTITY, PAGE);
	*IDENTITY = 1;
	if (race->prepare)
		race->prepare();
	if (!(race->flags & MORTAL)) {
		start_witness();
		board->pid = getpid();
	}
	for (size_t i = 0; i < READERS && (race->flags & INSIDE); i++) {
		seeds[i] = rand_r(&seed);
		start_thread(read_from_inside, &seeds[i]);
	}

	while (race->round && !(race->flags & BY_WITNESS))
		play_round();
	for (;;)
		pause();
}
