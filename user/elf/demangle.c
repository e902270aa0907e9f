// SPDX-License-Identifier: GPL-2.0
#include "elf/demangle.h"

#include <dlfcn.h>

#include "model/base.h"

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

/* Linking libstdc++ would slow the start of every command, and most targets are C. */
static demangler *demangler_load(void)
{
	void *library = dlopen("libstdc++.so.6", RTLD_LAZY);

	return library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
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
	if (cxa_demangle)
		plain = cxa_demangle(name, NULL, NULL, &status);
	return plain ? g_intern_string(plain) : name;
}
