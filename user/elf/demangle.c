// SPDX-License-Identifier: GPL-2.0
#include "elf/demangle.h"

#include <dlfcn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "model/base.h"
#include "model/ration.h"

/* A name that can double more often than this is first tried in a child. */
#define DOUBLINGS_MAX 16
#define DOUBLINGS_OF_PACK 6
#define TRIAL_SECONDS 1
#define PLAIN_MAX MIB

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

/* Linking libstdc++ would slow the start of every command, and most targets are C. */
static demangler *demangler_load(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	return library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
}

/* Each reference to an earlier part may repeat all that came before, and a pack many times. */
static unsigned int count_doublings(const char *name)
{
	unsigned int count = 0;

	for (; *name; name++)
		if (*name == 'S' || *name == 'T')
			count += name[1 + strspn(name + 1, G_CSET_DIGITS G_CSET_A_2_Z)] == '_';
		else if ((*name == 'D' || *name == 's') && name[1] == 'p')
			count += DOUBLINGS_OF_PACK;
	return count;
}

/* The demangler has no limit, and cannot be stopped: 300 bytes can stand for terabytes. */
static bool passes_trial(demangler *cxa_demangle, const char *name)
{
	const pid_t child = fork();
	int status;

	if (!child) {
		setrlimit(RLIMIT_CPU, &(struct rlimit){ TRIAL_SECONDS, TRIAL_SECONDS });
		_exit(strlen(cxa_demangle(name, NULL, NULL, &status) ?: "") > PLAIN_MAX);
	}
	return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && !status;
}

/* No compiler wrote a name that fails, so after one there are no more trials. */
static bool is_tame(demangler *cxa_demangle, const char *name)
{
	static GHashTable *passed;
	static bool has_failed;

	if (count_doublings(name) <= DOUBLINGS_MAX)
		return true;
	if (!passed)
		passed = g_hash_table_new(g_str_hash, g_str_equal);
	if (g_hash_table_contains(passed, name))
		return true;
	has_failed = has_failed || !passes_trial(cxa_demangle, name);
	return !has_failed && g_hash_table_add(passed, g_strdup(name));
}

const char *demangle(const char *name)
{
	static demangler *cxa_demangle;
	static bool loaded;
	g_autofree char *plain = NULL;
	int status;

	if (!name || name[0] != '_' || name[1] != 'Z')
		return name;
	if (!loaded)
		cxa_demangle = demangler_load();
	loaded = true;
	if (cxa_demangle && is_tame(cxa_demangle, name))
		plain = cxa_demangle(name, NULL, NULL, &status);
	return ration_name(plain) ?: name;
}
