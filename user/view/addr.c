// SPDX-License-Identifier: GPL-2.0
#include "view/addr.h"

#include <elf.h>

#include "view/json_fields.h"
#include "elf/demangle.h"
#include "view/pages.h"
#include "view/picture.h"
#include "view/space_json.h"

#define INDENT 11
#define OTHERS_LISTED_MAX 8

static uint64_t physical_address(const struct finding *finding)
{
	const uint64_t frame = run_frame_at(&finding->page, finding->page.start);

	return frame == UNKNOWN ? UNKNOWN :
				  frame * PAGE_BYTES + finding->place.address % PAGE_BYTES;
}

/* The file has no bytes for bss, not even for the bss in its last mapped page. */
static uint64_t file_offset(const struct place *place)
{
	const struct region *region = place->region;

	if (!region || !(region->flags & VMVIEW_VMA_FILE) || place->role == ROLE_BSS ||
	    place->role == ROLE_ANON)
		return UNKNOWN;
	return region->offset + place->address - region->start;
}

static void stage(struct term *term, const char *name)
{
	term_put(term, " ");
	term_styled(term, STYLE_BOLD, name);
	term_goto(term, INDENT);
}

static void link_down(struct term *term, const char *glyph)
{
	term_printf(term, "   %s", glyph);
	term_goto(term, INDENT);
}

void addr_show_answer(struct term *term, const struct finding *finding)
{
	const struct place *place = &finding->place;

	term_style(term, STYLE_BOLD);
	term_put(term, place->symbol ? demangle(place->symbol->name) : role_name(place->role));
	if (place->symbol_offset)
		term_printf(term, "+%" PRIu64, place->symbol_offset);
	term_style(term, STYLE_PLAIN);
	if (place->symbol && place->tid)
		term_printf(term, " of thread %d", place->tid);
	term_printf(term, "   virtual 0x%" PRIx64 " → ", place->address);
	if (physical_address(finding) != UNKNOWN)
		term_line(term, "physical 0x%" PRIx64, physical_address(finding));
	else if (run_has_frame(&finding->page))
		term_line(term, "in RAM, frame unknown");
	else if (!place->region && place->role == ROLE_KERNEL)
		term_line(term, "outside user space");
	else
		term_line(term, "%s", run_words(&finding->page));
}

static void show_file(struct term *term, const struct place *place)
{
	const struct object *object = place->object;
	const struct symbol *symbol = place->symbol;

	if (!object && file_offset(place) == UNKNOWN)
		return;
	stage(term, "FILE");
	term_line(term, "%s%s", object ? object->path : place->region->path,
		  place->region->flags & VMVIEW_VMA_DELETED ? " (deleted)" : "");
	link_down(term, "│");
	if (place->section)
		term_printf(term, "section %s, ", place->section->name);
	if (file_offset(place) != UNKNOWN)
		term_line(term, "file offset 0x%" PRIx64, file_offset(place));
	else
		term_line(term, "no bytes in a file");
	if (symbol) {
		link_down(term, "│");
		term_line(term, "%s %s, %s byte%s, symbol value 0x%" PRIx64,
			  symbol->type == STT_OBJECT	? "variable" :
			  symbol->type == STT_GNU_IFUNC ? "IFUNC chooser for" :
			  symbol->type == STT_FUNC	? "function" :
							  "label",
			  symbol->name, format_count(symbol->size).text, plural(symbol->size),
			  symbol->start);
	}
	link_down(term, "▼");
	if (object && object->image->relocatable)
		term_printf(term,
			    "0x%" PRIx64 " in the file's own addresses + load base 0x%" PRIx64,
			    place->address - object->bias, object->bias);
	else if (object)
		term_put(term, "not PIE: the file fixes the address");
	term_newline(term);
}

static void show_virtual(struct term *term, const struct place *place)
{
	const struct region *region = place->region;
	g_autoptr(GString) label = g_string_new(NULL);

	stage(term, "VIRTUAL");
	term_printf(term, "0x%" PRIx64, place->address);
	if (!region) {
		term_line(term, ", in no mapping");
		return;
	}
	term_line(term, " in %" PRIx64 "-%" PRIx64 " %s", region->start, region->end,
		  region_perms(region));
	label_append(label, region, place->part,
		     (struct range){ place->address, place->address + 1 });
	link_down(term, "│");
	term_line(term, "%s: %s", role_name(place->role),
		  place->object ? role_meaning(place->role) : label->str);
}

static void show_border(struct term *term, unsigned int levels, const char *const corners[3])
{
	link_down(term, "│");
	for (unsigned int depth = 0; depth <= levels; depth++) {
		term_put(term, corners[depth > 0]);
		term_repeat(term, "─", depth < levels ? TABLE_INDEX_BITS : PAGE_BITS);
	}
	term_line(term, "%s", corners[2]);
}

static void put_binary(struct term *term, uint64_t value, unsigned int bits)
{
	term_put(term, "│");
	while (bits--)
		term_put(term, value >> bits & 1 ? "1" : "0");
}

/* The address, cut into the index for each table. */
static void show_fields(struct term *term, uint64_t address, unsigned int levels)
{
	show_border(term, levels, (const char *const[]){ "┌", "┬", "┐" });
	link_down(term, "│");
	for (unsigned int depth = 0; depth < levels; depth++)
		put_binary(term, x86_level_index(levels, depth, address), TABLE_INDEX_BITS);
	put_binary(term, address, PAGE_BITS);
	term_line(term, "│");
	link_down(term, "│");
	for (unsigned int depth = 0; depth < levels; depth++)
		term_printf(term, "│ %s %-3u ", x86_level_name(levels, depth),
			    x86_level_index(levels, depth, address));
	term_line(term, "│offset 0x%03" PRIx64 "│", address % PAGE_BYTES);
	show_border(term, levels, (const char *const[]){ "└", "┴", "┘" });
}

static void show_walk(struct term *term, uint64_t address, const struct vmview_translation *walk)
{
	link_down(term, "│");
	if (!walk->levels) {
		term_line(term, "the entries are unknown: only the module sees them, live");
		return;
	}
	term_line(term, "CR3       top table at 0x%" PRIx64, (uint64_t)walk->root);
	for (unsigned int depth = 0; depth < walk->depth; depth++) {
		g_autofree char *meaning =
			x86_entry_describe(walk->entries[depth], walk->levels, depth);

		link_down(term, "│");
		term_printf(term, "%s[%u]", x86_level_name(walk->levels, depth),
			    x86_level_index(walk->levels, depth, address));
		term_goto(term, INDENT + 10);
		term_printf(term, "%016" PRIx64 "  ", (uint64_t)walk->entries[depth]);
		if (term->column + strlen(meaning) > term->width) {
			term_newline(term);
			link_down(term, "│");
			term_goto(term, INDENT + 10);
		}
		term_line(term, "%s%s", meaning,
			  walk->entries[depth] ? "" : ": the walk ends here");
	}
}

static void show_bytes(struct term *term, const struct space *space, const struct finding *finding)
{
	const struct symbol *symbol = finding->place.symbol;
	const size_t count = finding->byte_count;
	char text[sizeof(finding->bytes) + 1] = "";
	uint64_t word = 0;

	stage(term, "BYTES");
	if (!count) {
		term_line(term, "unknown: %s",
			  space->saved_at ? "a snapshot holds no memory contents" :
					    "the kernel does not let them be read");
		return;
	}
	for (size_t i = 0; i < count; i++) {
		term_printf(term, "%02x ", finding->bytes[i]);
		text[i] = g_ascii_isprint(finding->bytes[i]) ? (char)finding->bytes[i] : '.';
	}
	term_printf(term, " |%s|", text);
	if (symbol && symbol->type == STT_OBJECT && symbol->size == count &&
	    (count == sizeof(int32_t) || count == sizeof(int64_t))) {
		memcpy(&word, finding->bytes, count);
		if (count == space->process.word_size && space_region_at(space, word))
			term_printf(term, "  as a pointer, 0x%" PRIx64, word);
		else
			term_printf(term, "  as an integer, %" PRId64,
				    count == sizeof(int32_t) ? (int32_t)word : (int64_t)word);
	}
	term_newline(term);
}

static void show_physical(struct term *term, const struct finding *finding)
{
	const struct run *page = &finding->page;

	link_down(term, "▼");
	term_newline(term);
	stage(term, "PHYSICAL");
	if (!run_has_frame(page)) {
		term_line(term, "%s%s",
			  page->state == STATE_UNKNOWN ? "" : "not in RAM: ", run_words(page));
		return;
	}
	if (physical_address(finding) != UNKNOWN) {
		term_line(term, "frame 0x%" PRIx64 " × 4096 + 0x%03" PRIx64 " = 0x%" PRIx64,
			  page->frame, finding->place.address % PAGE_BYTES,
			  physical_address(finding));
		term_goto(term, INDENT);
	}
	term_put(term, run_words(page));
	if (page->state == VMVIEW_STATE_ANON && (finding->place.region->flags & VMVIEW_VMA_FILE) &&
	    finding->place.role != ROLE_ANON)
		term_put(term, ", a copy of the file's page");
	if (page->page_shift > PAGE_BITS)
		term_printf(term, ", inside a %s page",
			    format_size(UINT64_C(1) << page->page_shift).text);
	if (page->mapcount > 1)
		term_printf(term, ", mapped %s times", format_count(page->mapcount).text);
	term_newline(term);
}

static void show_others(struct term *term, const struct space *space, const struct finding *finding)
{
	const GArray *others = finding->others;
	const struct run *page = &finding->page;

	stage(term, "WHO ELSE");
	if (page->state == VMVIEW_STATE_ZERO)
		term_line(term, "every process that has read memory it never wrote");
	else if (!others)
		term_line(term, "unknown: %s",
			  space->saved_at ? "a snapshot holds one process" :
					    "finding them takes the frame, and so root");
	else if (!others->len)
		term_line(term, page->mapcount > 1 ?
					"no other process in sight, but for vmview itself" :
					"nobody");
	for (unsigned int i = 0; others && i < MIN(others->len, OTHERS_LISTED_MAX); i++) {
		const struct sharer *other = &g_array_index(others, struct sharer, i);

		term_goto(term, INDENT);
		term_line(term, "%s (pid %d) at 0x%" PRIx64, other->comm, other->pid,
			  other->page + finding->place.address % PAGE_BYTES);
	}
	if (others && others->len > OTHERS_LISTED_MAX)
		term_paragraph(term, INDENT, "and %s more, which --json lists",
			       format_count(others->len - OTHERS_LISTED_MAX).text);
}

void addr_show(struct term *term, const struct space *space, const GArray *findings)
{
	array_for_each(const struct finding, finding, findings) {
		const struct place *place = &finding->place;

		addr_show_answer(term, finding);
		term_newline(term);
		show_file(term, place);
		show_virtual(term, place);
		if (place->region) {
			show_fields(term, place->address, space->process.levels);
			show_walk(term, place->address, &finding->walk);
			show_physical(term, finding);
		}
		if (run_has_frame(&finding->page)) {
			show_bytes(term, space, finding);
			if (!term->brief && finding->page.state != VMVIEW_STATE_DEVICE)
				show_others(term, space, finding);
		}
		if (finding->touch) {
			stage(term, "TOUCH");
			term_paragraph(term, INDENT, "%s", finding->touch);
		}
		term_newline(term);
	}
	view_notes(term, space);
}

/* Without the module the indices are still known, as far down as the page's size says. */
static void json_levels(struct json *json, const struct finding *finding, unsigned int levels)
{
	const struct vmview_translation *walk = &finding->walk;
	const unsigned int skipped =
		(MAX(finding->page.page_shift, PAGE_BITS) - PAGE_BITS) / TABLE_INDEX_BITS;
	const unsigned int count = walk->levels ? walk->depth : levels - skipped;

	json_begin_array(json, "levels");
	for (unsigned int depth = 0; finding->place.region && depth < count; depth++) {
		json_begin_object(json, NULL);
		json_string(json, "name", x86_level_name(levels, depth));
		json_number(json, "index", x86_level_index(levels, depth, finding->place.address));
		json_word_if(json, "entry", walk->levels, walk->entries[depth]);
		json_end(json);
	}
	json_end(json);
}

static void json_place_fields(struct json *json, const struct place *place)
{
	const struct part *part = place->part;

	json_word(json, "addr", place->address);
	json_string(json, "role", role_name(place->role));
	json_string(json, "name", part ? part->name : NULL);
	json_boolean(json, "guess", part && part->guess);
	json_id(json, "tid", place->tid);
	json_string(json, "object", place->object ? place->object->path : NULL);
	json_string(json, "section", place->section ? place->section->name : NULL);
	json_string(json, "symbol", place->symbol ? place->symbol->name : NULL);
	json_number(json, "symbol_offset", place->symbol ? place->symbol_offset : UNKNOWN);
	json_number(json, "file_offset", file_offset(place));
	if (!place->region) {
		json_null(json, "region");
		return;
	}
	json_begin_object(json, "region");
	json_address(json, "start", place->region->start);
	json_address(json, "end", place->region->end);
	json_string(json, "perms", region_perms(place->region));
	json_string(json, "path", place->region->path);
	json_end(json);
}

static void json_others(struct json *json, const struct finding *finding)
{
	if (!finding->others) {
		json_null(json, "others");
		return;
	}
	json_begin_array(json, "others");
	array_for_each(const struct sharer, other, finding->others) {
		json_begin_object(json, NULL);
		json_signed(json, "pid", other->pid);
		json_string(json, "comm", other->comm);
		json_address(json, "addr", other->page + finding->place.address % PAGE_BYTES);
		json_end(json);
	}
	json_end(json);
}

void addr_json(struct json *json, const struct space *space, const GArray *findings)
{
	json_begin_space(json, space);
	json_begin_array(json, "addresses");
	array_for_each(const struct finding, finding, findings) {
		g_autoptr(GString) bytes = g_string_new(NULL);

		for (size_t i = 0; i < finding->byte_count; i++)
			g_string_append_printf(bytes, "%02x", finding->bytes[i]);
		json_begin_object(json, NULL);
		json_place_fields(json, &finding->place);
		json_page_fields(json, &finding->page);
		json_address(json, "physical", physical_address(finding));
		json_string(json, "bytes", bytes->len ? bytes->str : NULL);
		json_string(json, "touch", finding->touch);
		json_levels(json, finding, space->process.levels);
		json_others(json, finding);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}
