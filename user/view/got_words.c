// SPDX-License-Identifier: GPL-2.0
#include "view/got_words.h"

#include "elf/demangle.h"
#include "elf/place_words.h"
#include "view/term.h"

static void append_object(GString *text, const struct linked *linked)
{
	g_string_append(text, object_short_name(linked->object));
}

/* The slot's own object goes without saying. */
static void append_pointee(GString *text, const struct linked *linked, const char *lead,
			   const struct got_slot *slot)
{
	g_string_append(text, lead);
	if (!slot->holder) {
		g_string_append(text, slot->value ? "an address in no object" : "null");
		return;
	}
	if (!slot->pointee || slot->holder != linked)
		append_object(text, slot->holder);
	if (slot->pointee)
		g_string_append(g_string_append(text, slot->holder != linked ? " " : ""),
				demangle(slot->pointee));
	if (slot->pointee_offset || !slot->pointee)
		g_string_append(g_string_append(text, "+0x"),
				format_hex(slot->pointee_offset).text);
}

static void append_provider(GString *text, const char *lead, const struct got_slot *slot)
{
	if (slot->provider)
		append_object(g_string_append(text, lead), slot->provider);
}

static const char *tls_words(const struct got_slot *slot)
{
	if (slot_is(slot, RELOCATION_TLS_MODULE))
		return "TLS module number";
	if (slot_is(slot, RELOCATION_TLS_OFFSET))
		return "offset in TLS block";
	return slot_is(slot, RELOCATION_TLS_THREAD) ? "TLS offset" : "TLS descriptor";
}

static void append_constant(GString *text, const struct linked *linked, const struct got_slot *slot)
{
	static const char *const header[X86_GOT_HEADER_WORDS] = {
		[X86_GOT_DYNAMIC] = "its .dynamic, as linked",
		[X86_GOT_LINK_MAP] = "ld.so's record of it",
	};
	const struct object *object = linked->object;
	const uint64_t got = linked->dynamic->got;
	const uint64_t index = (slot->address - object->bias - got) / object->image->word_size;

	if (!got || index >= X86_GOT_HEADER_WORDS) {
		if (slot->holder)
			append_pointee(text, linked, "", slot);
		else
			g_string_append(text, "set by the linker");
	} else if (!slot->value) {
		g_string_append(text, "reserved, unused");
	} else if (header[index]) {
		g_string_append(text, header[index]);
	} else {
		append_pointee(text, linked, "the resolver: ", slot);
	}
}

static void append_copy(GString *text, const struct got_slot *slot)
{
	if (!slot_is(slot, RELOCATION_COPY)) {
		append_provider(text, "the copy in ", slot);
		return;
	}
	g_string_append(text, format_size(slot->size).text);
	g_string_append(text, " copied");
	append_provider(text, " from ", slot);
}

void got_slot_append_meaning(GString *text, const struct space *space, const struct linked *linked,
			     const struct got_slot *slot)
{
	switch (slot->resolution) {
	case RESOLUTION_UNREAD:
		g_string_append_printf(text, "its page is %s", slot_obstacle(space, slot));
		break;
	case RESOLUTION_WAITING:
		g_string_append(text, "not called yet");
		append_provider(text, "; in ", slot);
		break;
	case RESOLUTION_UNRELOCATED:
		g_string_append(text, "not relocated yet");
		break;
	case RESOLUTION_DEFINITION:
		append_provider(text, "", slot);
		if (slot->version && !slot->displaced)
			g_string_append(g_string_append(text, ", "), slot->version);
		break;
	case RESOLUTION_IFUNC:
		append_pointee(text, linked, "", slot);
		g_string_append(text, " (IFUNC)");
		break;
	case RESOLUTION_COPY:
		append_copy(text, slot);
		break;
	case RESOLUTION_NOWHERE:
		g_string_append(text, "weak, defined nowhere");
		break;
	case RESOLUTION_TLS:
		g_string_append(text, tls_words(slot));
		append_provider(text, "; in ", slot);
		break;
	case RESOLUTION_ELSEWHERE:
		append_pointee(text, linked, "changed to ", slot);
		break;
	case RESOLUTION_STUB:
	case RESOLUTION_RELATIVE:
		append_pointee(text, linked, "", slot);
		break;
	case RESOLUTION_PLAIN:
		if (!slot->relocation.type)
			append_constant(text, linked, slot);
		else if (slot->holder)
			append_pointee(text, linked, "", slot);
	}
	if (slot->displaced)
		append_object(g_string_append(text, ", interposed on "), slot->displaced);
}
