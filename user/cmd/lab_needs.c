// SPDX-License-Identifier: GPL-2.0
#include "cmd/lab_needs.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/personality.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include "source/machine.h"
#include "source/module.h"
#include "source/process.h"

static bool has_swap(void)
{
	struct sysinfo system;

	return !sysinfo(&system) && system.freeswap;
}

static bool randomises(void)
{
	g_autofree char *level = proc_read(AT_FDCWD, "/proc/sys/kernel/randomize_va_space", NULL);

	return level && *level != '0' && !(personality(UINT32_MAX) & ADDR_NO_RANDOMIZE);
}

char *lab_needs_lacking(const char *names, const struct options *options, GError **error)
{
	const bool root = machine_has_capability(CAP_SYS_ADMIN);
	const struct {
		const char *name;
		bool met;
		const char *words;
	} needs[] = {
		{ "root", root, "root (run it with sudo)" },
		{ "module", options->source != SOURCE_PROCFS && module_check(NULL),
		  "root and vmview's module, to read page tables (see sudo vmview doctor)" },
		{ "probes", root && machine_has_btf() && !machine_is_confidential(),
		  "root and a kernel that allows tracing (see sudo vmview doctor)" },
		{ "swap", has_swap(), "free swap space (see swapon --show)" },
		{ "randomisation", randomises(),
		  "address randomisation (sysctl kernel.randomize_va_space)" },
		{ "32-bit", !access("/lib/ld-linux.so.2", X_OK),
		  "the 32-bit C library (apt install libc6-i386)" },
		{ "python3", !access("/usr/bin/python3", X_OK), "Python (apt install python3)" },
	};
	g_autoptr(GString) lacking = g_string_new(NULL);
	g_auto(GStrv) words = g_strsplit(names, " ", -1);

	for (char **word = words; *word; word++) {
		size_t i = 0;

		if (!**word)
			continue;
		while (i < G_N_ELEMENTS(needs) && g_ascii_strcasecmp(*word, needs[i].name))
			i++;
		if (i == G_N_ELEMENTS(needs)) {
			fail(error, EINVAL, "'%s' is nothing that a lab can need", *word);
			return NULL;
		}
		if (!needs[i].met)
			g_string_append_printf(lacking, "%s%s", lacking->len ? ", and " : "",
					       needs[i].words);
	}
	return lacking->len ? g_strdup(lacking->str) : NULL;
}
