// SPDX-License-Identifier: GPL-2.0
#include "model/family.h"

#include "model/pages.h"

struct family *family_new(void)
{
	struct family *family = g_new0(struct family, 1);

	family->members = g_array_new(false, false, sizeof(struct member));
	return family;
}

void family_free(struct family *family)
{
	g_array_unref(family->members);
	g_clear_pointer(&family->any, frames_free);
	g_clear_pointer(&family->all, frames_free);
	g_free(family);
}

void family_add(struct family *family, const struct space *space)
{
	const struct member member = { space->process, space_usage(space) };
	AUTO(frames) frames = NULL;

	g_array_append_val(family->members, member);
	usage_add(&family->sum, &member.usage);
	if (!pages_have_frames(space))
		return;
	frames = frames_of(space);
	if (!family->any) {
		family->any = frames_new();
		family->all = frames_new();
		frames_unite(family->all, frames);
	}
	frames_unite(family->any, frames);
	frames_intersect(family->all, frames);
}

uint64_t family_real(const struct family *family)
{
	return family->any ? frames_count(family->any) * PAGE_BYTES : UNKNOWN;
}

uint64_t family_common(const struct family *family)
{
	return family->all ? frames_count(family->all) * PAGE_BYTES : UNKNOWN;
}
