// SPDX-License-Identifier: GPL-2.0
#include "model/ration.h"

/* Besides its bytes, a text takes a place in intern()'s table and in a recorder's. */
#define TEXT_OVERHEAD 64

static uint64_t names_left = UINT64_MAX, paths_left = UINT64_MAX;
static bool ran_out;

void rations_begin(void)
{
	names_left = paths_left = RATION_MIB * MIB;
}

bool rations_ran_out(void)
{
	return ran_out;
}

static const char *draw(uint64_t *left, const char *text)
{
	const char *kept = intern_find(text);
	uint64_t cost;

	if (kept || !text)
		return kept;
	cost = strlen(text) + TEXT_OVERHEAD;
	if (cost > *left) {
		ran_out = true;
		return NULL;
	}
	*left -= cost;
	return intern(text);
}

const char *ration_name(const char *name)
{
	return draw(&names_left, name);
}

/* As much as tells shared memory from a file. */
static int stem_length(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (g_str_has_prefix(path, "/memfd:"))
		return (int)strlen("/memfd:");
	if (g_str_has_prefix(path, "/SYSV"))
		return (int)strlen("/SYSV");
	return slash ? (int)(slash + 1 - path) : 0;
}

const char *ration_path(const char *path)
{
	const char *kept = draw(&paths_left, path);
	g_autofree char *vague = kept ? NULL : g_strdup_printf("%.*s?", stem_length(path), path);

	return kept ?: ration_name(vague) ?: intern("?");
}
