// SPDX-License-Identifier: GPL-2.0
#include "model/startup.h"

#include <elf.h>

#define NAMED(type, meaning) [type] = { #type, meaning }

static const struct {
	const char *name, *meaning;
} auxiliaries[] = {
	NAMED(AT_IGNORE, NULL),
	NAMED(AT_EXECFD, NULL),
	NAMED(AT_PHDR, "program headers"),
	NAMED(AT_PHENT, NULL),
	NAMED(AT_PHNUM, NULL),
	NAMED(AT_PAGESZ, "the size of a page"),
	NAMED(AT_BASE, "where ld.so is loaded"),
	NAMED(AT_FLAGS, NULL),
	NAMED(AT_ENTRY, "the entry point"),
	NAMED(AT_UID, NULL),
	NAMED(AT_EUID, NULL),
	NAMED(AT_GID, NULL),
	NAMED(AT_EGID, NULL),
	NAMED(AT_PLATFORM, NULL),
	NAMED(AT_HWCAP, NULL),
	NAMED(AT_CLKTCK, NULL),
	NAMED(AT_SECURE, NULL),
	NAMED(AT_RANDOM, "seed of the canary"),
	NAMED(AT_HWCAP2, NULL),
	/* Newer than some C libraries' headers. */
	[27] = { "AT_RSEQ_FEATURE_SIZE", NULL },
	[28] = { "AT_RSEQ_ALIGN", NULL },
	NAMED(AT_EXECFN, NULL),
	NAMED(AT_SYSINFO, NULL),
	NAMED(AT_SYSINFO_EHDR, "the vDSO"),
	NAMED(AT_MINSIGSTKSZ, NULL),
};

static void string_clear(void *string)
{
	g_free(((struct startup_string *)string)->text);
}

static GArray *strings_new(void)
{
	GArray *strings = g_array_new(false, false, sizeof(struct startup_string));

	g_array_set_clear_func(strings, string_clear);
	return strings;
}

struct startup *startup_new(void)
{
	struct startup *startup = g_new0(struct startup, 1);

	startup->arguments = strings_new();
	startup->environment = strings_new();
	startup->auxiliaries = g_array_new(false, false, sizeof(struct startup_auxiliary));
	return startup;
}

void startup_free(struct startup *startup)
{
	g_array_unref(startup->arguments);
	g_array_unref(startup->environment);
	g_array_unref(startup->auxiliaries);
	g_free(startup);
}

const char *auxiliary_name(uint64_t type)
{
	g_autofree char *numbered = NULL;

	if (type < G_N_ELEMENTS(auxiliaries) && auxiliaries[type].name)
		return auxiliaries[type].name;
	numbered = g_strdup_printf("AT_%" PRIu64, type);
	return intern(numbered);
}

const char *auxiliary_meaning(uint64_t type)
{
	return type < G_N_ELEMENTS(auxiliaries) ? auxiliaries[type].meaning : NULL;
}
