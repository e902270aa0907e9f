// SPDX-License-Identifier: GPL-2.0
#include "model/slot.h"

void frame_contents_free(struct frame_contents *contents)
{
	array_for_each(struct slot, slot, contents->slots)
		g_free(slot->points_at);
	g_array_unref(contents->slots);
	if (contents->variables)
		g_array_unref(contents->variables);
	g_free(contents);
}

const char *slot_kind_name(enum slot_kind kind)
{
	static const char *const names[] = {
		[SLOT_RETURN] = "return",     [SLOT_SAVED] = "saved", [SLOT_CANARY] = "canary",
		[SLOT_ARGUMENT] = "argument", [SLOT_LOCAL] = "local", [SLOT_UNNAMED] = "unnamed",
		[SLOT_STALE] = "stale",
	};

	return names[kind];
}
