// SPDX-License-Identifier: GPL-2.0
#include "model/syscall.h"

#include <seccomp.h>
#include <signal.h>
#include <string.h>

#include "model/ration.h"

#define CACHED_NUMBERS 1024
#define MAX_ERRNO 4095
#define FIRST_RESTART_CODE 512

static uint32_t architecture(unsigned int word_size)
{
	return word_size == 4 ? SCMP_ARCH_X86 : SCMP_ARCH_X86_64;
}

static const char *intern_owned(char *text)
{
	const char *interned = intern(text);

	g_free(text);
	return interned;
}

static const char *name_look_up(unsigned int word_size, uint64_t number)
{
	g_autofree char *name = NULL;

	/* libseccomp gives negative numbers meanings of its own. */
	if (number <= INT_MAX)
		name = seccomp_syscall_resolve_num_arch(architecture(word_size), (int)number);
	if (name)
		return intern(name);
	name = g_strdup_printf("syscall_%" PRId64, (int64_t)number);
	return ration_name(name) ?: intern("syscall_?");
}

const char *syscall_name(unsigned int word_size, uint64_t number)
{
	static const char *cache[2][CACHED_NUMBERS];
	const char **name;

	if (number >= CACHED_NUMBERS)
		return name_look_up(word_size, number);
	name = &cache[word_size == 4][number];
	if (!*name)
		*name = name_look_up(word_size, number);
	return *name;
}

int syscall_number(unsigned int word_size, const char *name)
{
	return seccomp_syscall_resolve_name_arch(architecture(word_size), name);
}

int syscall_error(int64_t result)
{
	return result < 0 && result >= -MAX_ERRNO ? (int)-result : 0;
}

const char *errno_name(int code)
{
	/* A tracer sees these; the program sees a restarted call or EINTR. */
	static const char *const restarts[] = { "ERESTARTSYS", "ERESTARTNOINTR", "ERESTARTNOHAND",
						"ENOIOCTLCMD", "ERESTART_RESTARTBLOCK" };
	const unsigned int restart = (unsigned int)code - FIRST_RESTART_CODE;
	const char *name =
		restart < G_N_ELEMENTS(restarts) ? restarts[restart] : strerrorname_np(code);

	return name ? intern(name) : intern_owned(g_strdup_printf("E%d", code));
}

const char *signal_name(int number)
{
	const char *name = sigabbrev_np(number);

	return intern_owned(name ? g_strconcat("SIG", name, NULL) :
				   g_strdup_printf("SIG%d", number));
}
