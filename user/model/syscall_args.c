// SPDX-License-Identifier: GPL-2.0
#include "model/syscall_args.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "model/syscall.h"

/*
 * A letter for each argument: d int, l long, u size, p address, x bits, o octal, s path,
 * v argv, f directory descriptor, S signal; and the tables below. A leading * marks a
 * call that returns an address. Buffers are never read.
 */
static const struct {
	const char *form, *names;
} forms[] = {
	{ "*puPMdx", "mmap mmap2" },
	{ "*puuRp", "mremap" },
	{ "*p", "brk" },
	{ "*dpx", "shmat" },
	{ "pu", "munmap mlock munlock set_robust_list getcwd" },
	{ "puP", "mprotect" },
	{ "puPd", "pkey_mprotect" },
	{ "puA", "madvise" },
	{ "pux", "msync mlock2 getrandom mseal" },
	{ "pup", "mincore" },
	{ "xux", "shmget" },
	{ "sx", "memfd_create" },
	{ "dpu", "read write getdents getdents64" },
	{ "dpul", "pread64 pwrite64" },
	{ "dpd", "readv writev" },
	{ "sOo", "open" },
	{ "fsOo", "openat" },
	{ "fspu", "openat2 readlinkat" },
	{ "so", "creat mkdir chmod access" },
	{ "fso", "mkdirat fchmodat faccessat" },
	{ "fsox", "faccessat2 mknodat" },
	{ "sp", "stat lstat stat64 lstat64 statfs" },
	{ "fspx", "newfstatat fstatat64 utimensat" },
	{ "fsxxp", "statx" },
	{ "spu", "readlink" },
	{ "s", "unlink rmdir chdir chroot" },
	{ "fsx", "unlinkat" },
	{ "ss", "rename link symlink" },
	{ "fsfs", "renameat" },
	{ "fsfsx", "renameat2 linkat" },
	{ "sfs", "symlinkat" },
	{ "sdd", "chown lchown" },
	{ "fsddx", "fchownat" },
	{ "sl", "truncate" },
	{ "dl", "ftruncate" },
	{ "do", "fchmod" },
	{ "dlW", "lseek" },
	{ "dlld", "fadvise64" },
	{ "ddx", "fcntl fcntl64 dup3 close_range" },
	{ "dxp", "ioctl" },
	{ "d", "close dup fsync fdatasync fchdir exit exit_group setuid setgid getpgid" },
	{ "dd", "dup2 setpgid" },
	{ "dp", "fstat fstat64 fstatfs getrusage getrlimit ugetrlimit clock_gettime" },
	{ "p", "pipe shmdt set_tid_address set_thread_area uname sysinfo" },
	{ "px", "pipe2" },
	{ "pud", "poll" },
	{ "svp", "execve" },
	{ "fsvpx", "execveat" },
	{ "Cpppp", "clone" },
	{ "pu", "clone3" },
	{ "C", "unshare" },
	{ "dpxp", "wait4" },
	{ "ddpx", "waitid" },
	{ "dS", "kill tkill" },
	{ "ddS", "tgkill" },
	{ "Spp", "rt_sigaction" },
	{ "dpp", "rt_sigprocmask" },
	{ "ddpp", "prlimit64 clock_nanosleep" },
	{ "xp", "arch_prctl" },
	{ "dxxxx", "prctl" },
	{ "puxx", "rseq" },
	{ "pxdp", "futex" },
	{ "", "fork vfork getpid getppid gettid getuid geteuid getgid getegid getpgrp setsid "
	      "sched_yield pause munlockall rt_sigreturn" },
};

/* The name applies if the value's bits under the mask are these. */
struct constant {
	const char *name;
	uint32_t bits, mask;
};

/* clang-format off */
#define FLAG(name) { #name, name, name }
#define CHOICE(name, mask) { #name, name, mask }
#define VALUE(name) { #name, name, UINT32_MAX }

static const struct constant protections[] = {
	VALUE(PROT_NONE), FLAG(PROT_READ), FLAG(PROT_WRITE), FLAG(PROT_EXEC), FLAG(PROT_GROWSDOWN),
	{ 0 },
};

static const struct constant map_flags[] = {
	CHOICE(MAP_SHARED, MAP_TYPE), CHOICE(MAP_PRIVATE, MAP_TYPE),
	CHOICE(MAP_SHARED_VALIDATE, MAP_TYPE), FLAG(MAP_FIXED), FLAG(MAP_ANONYMOUS),
	FLAG(MAP_GROWSDOWN), FLAG(MAP_DENYWRITE), FLAG(MAP_LOCKED), FLAG(MAP_NORESERVE),
	FLAG(MAP_POPULATE), FLAG(MAP_STACK), FLAG(MAP_HUGETLB), FLAG(MAP_FIXED_NOREPLACE), { 0 },
};

static const struct constant remap_flags[] = {
	FLAG(MREMAP_MAYMOVE), FLAG(MREMAP_FIXED), FLAG(MREMAP_DONTUNMAP), { 0 },
};

static const struct constant advice[] = {
	VALUE(MADV_NORMAL), VALUE(MADV_RANDOM), VALUE(MADV_SEQUENTIAL), VALUE(MADV_WILLNEED),
	VALUE(MADV_DONTNEED), VALUE(MADV_FREE), VALUE(MADV_REMOVE), VALUE(MADV_DONTFORK),
	VALUE(MADV_DOFORK), VALUE(MADV_MERGEABLE), VALUE(MADV_UNMERGEABLE), VALUE(MADV_HUGEPAGE),
	VALUE(MADV_NOHUGEPAGE), VALUE(MADV_DONTDUMP), VALUE(MADV_DODUMP), VALUE(MADV_WIPEONFORK),
	VALUE(MADV_COLD), VALUE(MADV_PAGEOUT), VALUE(MADV_POPULATE_READ),
	VALUE(MADV_POPULATE_WRITE), { 0 },
};

static const struct constant open_flags[] = {
	CHOICE(O_RDONLY, O_ACCMODE), CHOICE(O_WRONLY, O_ACCMODE), CHOICE(O_RDWR, O_ACCMODE),
	FLAG(O_CREAT), FLAG(O_EXCL), FLAG(O_NOCTTY), FLAG(O_TRUNC), FLAG(O_APPEND),
	FLAG(O_NONBLOCK), FLAG(O_SYNC), FLAG(O_DSYNC), FLAG(O_DIRECT), FLAG(O_TMPFILE),
	FLAG(O_DIRECTORY), FLAG(O_NOFOLLOW), FLAG(O_NOATIME), FLAG(O_CLOEXEC), FLAG(O_PATH), { 0 },
};

static const struct constant clone_flags[] = {
	FLAG(CLONE_VM), FLAG(CLONE_FS), FLAG(CLONE_FILES), FLAG(CLONE_SIGHAND), FLAG(CLONE_PIDFD),
	FLAG(CLONE_VFORK), FLAG(CLONE_PARENT), FLAG(CLONE_THREAD), FLAG(CLONE_NEWNS),
	FLAG(CLONE_SYSVSEM), FLAG(CLONE_SETTLS), FLAG(CLONE_PARENT_SETTID),
	FLAG(CLONE_CHILD_CLEARTID), FLAG(CLONE_CHILD_SETTID), FLAG(CLONE_NEWUSER),
	FLAG(CLONE_NEWPID), FLAG(CLONE_NEWNET), CHOICE(SIGCHLD, CSIGNAL), { 0 },
};

static const struct constant whences[] = {
	VALUE(SEEK_SET), VALUE(SEEK_CUR), VALUE(SEEK_END), VALUE(SEEK_DATA), VALUE(SEEK_HOLE), { 0 },
};
/* clang-format on */

static const struct constant *const tables[128] = {
	['P'] = protections, ['M'] = map_flags,	  ['R'] = remap_flags, ['A'] = advice,
	['O'] = open_flags,  ['C'] = clone_flags, ['W'] = whences,
};

/* By interned name. */
static GHashTable *forms_by_name(void)
{
	static GHashTable *by_name;

	if (by_name)
		return by_name;
	by_name = g_hash_table_new(NULL, NULL);
	for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
		g_auto(GStrv) names = g_strsplit(forms[i].names, " ", -1);

		for (char **name = names; *name; name++)
			g_hash_table_insert(by_name, (void *)intern(*name), (void *)forms[i].form);
	}
	return by_name;
}

static const char *form_of(const struct syscall_event *call)
{
	if (call->args[0] == PR_SET_VMA && !g_strcmp0(call->name, "prctl"))
		return "xdpus";
	/* These two pack their arguments differently in 32 bits. */
	if (call->compat && !g_strcmp0(call->name, "mmap"))
		return "*p";
	if (call->compat && !g_strcmp0(call->name, "fadvise64"))
		return NULL;
	return g_hash_table_lookup(forms_by_name(), call->name);
}

static const char *letters_of(const char *form)
{
	return form && *form == '*' ? form + 1 : form;
}

bool syscall_returns_address(const struct syscall_event *call)
{
	const char *form = form_of(call);

	return form != letters_of(form);
}

int syscall_arg_count(const struct syscall_event *call)
{
	const char *letters = letters_of(form_of(call));
	const char *flags = letters ? strchr(letters, 'O') : NULL;
	const uint64_t creates = O_CREAT | (O_TMPFILE & ~O_DIRECTORY);

	/* open() has a mode only if it creates. */
	if (flags && !(call->args[flags - letters] & creates))
		return (int)strlen(letters) - 1;
	return letters ? (int)strlen(letters) : -1;
}

static void constants_spell(const struct constant *constant, uint32_t value, char *words)
{
	char *out = words;

	for (; constant->name; constant++) {
		if ((value & constant->mask) != constant->bits)
			continue;
		out = stpcpy(stpcpy(out, out == words ? "" : "|"), constant->name);
		value &= ~constant->bits;
		/* What is left over is 0, which is not to be named in its turn. */
		if (constant->mask == UINT32_MAX)
			break;
		while (constant[1].name && constant[1].mask == constant->mask)
			constant++;
	}
	if (value || out == words)
		sprintf(out, "%s%#x", out == words ? "" : "|", value);
}

static const char *text_at(const struct syscall_event *call, const char *letters, int index)
{
	int slot = 0;

	for (int i = 0; i < index; i++)
		slot += letters[i] == 's';
	return call->texts[slot];
}

void syscall_arg_decode(const struct syscall_event *call, int index, struct argument *argument)
{
	const char *letters = letters_of(form_of(call));
	const unsigned char letter = letters ? (unsigned char)letters[index] : 'p';
	const uint64_t value = call->args[index];
	const int32_t narrow = (int32_t)value;

	argument->value = value;
	argument->text = argument->words;
	argument->kind = ARGUMENT_WORDS;
	if (tables[letter]) {
		constants_spell(tables[letter], (uint32_t)value, argument->words);
	} else if (letter == 'o') {
		sprintf(argument->words, "%#o", (unsigned int)narrow);
	} else if (letter == 'f' && narrow == AT_FDCWD) {
		argument->text = "AT_FDCWD";
	} else if (letter == 'S' && narrow > 0 && narrow < NSIG) {
		argument->text = signal_name(narrow);
	} else if (letter == 's' || letter == 'v') {
		argument->text = text_at(call, letters, index);
		argument->kind = argument->text ? ARGUMENT_TEXT : ARGUMENT_ADDRESS;
	} else if (letter == 'u' || letter == 'p' || letter == 'x') {
		argument->kind = letter == 'u' ? ARGUMENT_UNSIGNED : ARGUMENT_ADDRESS;
	} else {
		argument->kind = ARGUMENT_SIGNED;
		if (letter != 'l' || call->compat)
			argument->value = (uint64_t)(int64_t)narrow;
	}
}

void syscall_paths_mark(unsigned int word_size, uint8_t *by_number, size_t count)
{
	GHashTableIter iterator;
	void *name, *form;

	g_hash_table_iter_init(&iterator, forms_by_name());
	while (g_hash_table_iter_next(&iterator, &name, &form)) {
		const char *letters = letters_of(form);
		const int number = strchr(letters, 's') ? syscall_number(word_size, name) : -1;

		for (int i = 0; number >= 0 && (size_t)number < count && letters[i]; i++)
			by_number[number] |= (uint8_t)((letters[i] == 's') << i);
	}
}
