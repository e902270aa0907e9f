// SPDX-License-Identifier: GPL-2.0
#include "model/role.h"

#include <glib.h>

static const struct {
	const char *name, *meaning;
} roles[ROLE_COUNT] = {
	[ROLE_HEADER] = { "header", "ELF headers, symbols" },
	[ROLE_TEXT] = { "text", "machine code" },
	[ROLE_RODATA] = { "rodata", "constants" },
	[ROLE_RELRO] = { "relro", "locked after start-up" },
	[ROLE_DATA] = { "data", "initialised variables" },
	[ROLE_BSS] = { "bss", "zeroed variables" },
	[ROLE_HEAP] = { "heap", "malloc's memory" },
	[ROLE_STACK] = { "stack", "call frames" },
	[ROLE_GUARD] = { "guard", "catches an overflow" },
	[ROLE_TLS] = { "tls", "thread-local storage" },
	[ROLE_VDSO] = { "vdso", "lent by the kernel" },
	[ROLE_FILE] = { "file", "mmap of a file" },
	[ROLE_SHARED] = { "shared", "mmap, shared memory" },
	[ROLE_ANON] = { "anon", "mmap, anonymous" },
	[ROLE_RESERVED] = { "reserved", "mmap, no access" },
	[ROLE_UNMAPPED] = { "unmapped", "nothing is mapped here" },
	[ROLE_KERNEL] = { "kernel", "the kernel's own" },
};

const char *role_name(enum role role)
{
	return roles[role].name;
}

const char *role_meaning(enum role role)
{
	return roles[role].meaning;
}

bool role_parse(const char *text, enum role *role)
{
	for (*role = 0; *role < ROLE_COUNT; (*role)++)
		if (!g_ascii_strcasecmp(text, roles[*role].name))
			return true;
	return false;
}
