// SPDX-License-Identifier: GPL-2.0
#include "view/link.h"

#include "model/sections.h"
#include "view/got_slots.h"
#include "view/picture.h"
#include "view/table.h"

#define TREE_WIDTH_MIN 16
#define TREE_DEPTH_MAX 8
#define BASE_WIDTH 13
#define BINDING_WIDTH 6
#define RELRO_WIDTH 8
#define SECTION_WIDTH 22
#define FIGURE_WIDTH 8

/* Completes "a.out ...". */
static void headline_lazy(GString *line, const struct linked *program)
{
	unsigned int functions = 0, bound = 0, unread = 0;

	array_for_each(const struct got_slot, slot, program->got) {
		if (!slot_is(slot, RELOCATION_JUMP_SLOT))
			continue;
		functions++;
		unread += slot->resolution == RESOLUTION_UNREAD;
		bound += slot->resolution > RESOLUTION_UNRELOCATED;
	}
	if (!functions)
		g_string_append(line, "has no lazy slots: its functions were looked up at load.");
	else if (unread)
		g_string_append_printf(line,
				       "is linked for lazy binding, but %u of its %u slots "
				       "for it cannot be read.",
				       unread, functions);
	else
		g_string_append_printf(line,
				       "binds lazily: %u of its %u library function%s "
				       "%s been looked up so far.",
				       bound, functions, plural(functions),
				       bound == 1 ? "has" : "have");
}

static void show_headline(struct term *term, const struct linked *program)
{
	g_autoptr(GString) line = g_string_new(NULL);

	if (program->origin != ORIGIN_EXECUTABLE || !program->got)
		return;
	if (!linked_binding(program))
		g_string_append(line, "is linked statically: it needs no library and no ld.so.");
	else if (!program->relocated)
		g_string_append(line, "has not been relocated yet: ld.so is still to do that.");
	else if (program->lazy)
		headline_lazy(line, program);
	else
		g_string_append_printf(line, "had all its library functions looked up at load%s.",
				       program->dynamic->bind_now ?
					       ", as it asks (BIND_NOW)" :
					       ", though it allows lazy binding: LD_BIND_NOW does "
					       "that, and so does musl");
	term_style(term, STYLE_BOLD);
	term_paragraph(term, 0, "%s %s", program->name, line->str);
	term_newline(term);
}

static const char *origin_tag(const struct linked *linked)
{
	static const char *const tags[] = {
		[ORIGIN_UNKNOWN] = " (?)",	 [ORIGIN_INTERPRETER] = " (ld.so)",
		[ORIGIN_VDSO] = " (kernel)",	 [ORIGIN_NEEDED] = "",
		[ORIGIN_PRELOAD] = " (preload)", [ORIGIN_DLOPEN] = " (dlopen)",
	};

	if (linked->origin == ORIGIN_EXECUTABLE)
		return linked->object->image->relocatable ? " (PIE)" : " (not PIE)";
	return linked->namespace && linked->origin == ORIGIN_DLOPEN ? " (dlmopen)" :
								      tags[linked->origin];
}

/* A line of the tree. */
struct branch {
	const struct linked *linked;
	char *label;
};

static void branch_clear(void *branch)
{
	g_free(((struct branch *)branch)->label);
}

/* Depth first, on a stack of its own: a chain of libraries can be as long as a target likes. */
static GArray *tree_branches(const struct linkage *linkage)
{
	const unsigned int count = linkage->objects->len;
	GArray *branches = g_array_new(false, false, sizeof(struct branch));
	/* Indexes; 0 is none, as the executable is nobody's child. */
	unsigned int *first_child = g_new0(unsigned int, count);
	unsigned int *next_sibling = g_new0(unsigned int, count);
	const struct linked *linked = linked_at(linkage->objects, 0);

	g_array_set_clear_func(branches, branch_clear);
	for (unsigned int i = count - 1; i; i--) {
		const unsigned int parent = linked_at(linkage->objects, i)->parent->index;

		next_sibling[i] = first_child[parent];
		first_child[parent] = i;
	}
	while (linked) {
		GString *label = g_string_new(linked->name);
		unsigned int next = first_child[linked->index], depth = 0;

		g_string_append(label, origin_tag(linked));
		for (const struct linked *up = linked; up->parent && depth++ < TREE_DEPTH_MAX;
		     up = up->parent)
			g_string_prepend(label, up == linked ?
							(next_sibling[up->index] ? "├─ " : "└─ ") :
							(next_sibling[up->index] ? "│  " : "   "));
		g_array_append_vals(branches,
				    &(struct branch){ linked, g_string_free(label, false) }, 1);
		for (; !next && linked; linked = linked->parent)
			next = next_sibling[linked->index];
		linked = next ? linked_at(linkage->objects, next) : NULL;
	}
	g_free(first_child);
	g_free(next_sibling);
	return branches;
}

/* A path that is too long loses the name that the tree has given, and then its beginning. */
static void put_path(struct term *term, const char *whole, const char *name)
{
	const unsigned int room = term->width - term->column;
	const char *file = path_last_part(whole);
	g_autofree char *path = term_text_width(term, whole) > room && g_str_equal(file, name) ?
					g_strndup(whole, (size_t)(file - whole)) :
					g_strdup(whole);

	table_end_with_path(term, path);
}

static void show_tree(struct term *term, const struct linkage *linkage)
{
	g_autoptr(GArray) branches = tree_branches(linkage);
	unsigned int width = TREE_WIDTH_MIN;

	array_for_each(const struct branch, branch, branches)
		width = MAX(width, term_text_width(term, branch->label));
	width = MIN(width, term->width * 2 / 5) + 1;
	term_style(term, STYLE_BOLD);
	term_line(term, " %-*s%-*s%-*s%-*sFILE", width, "OBJECT", BASE_WIDTH, "BASE", BINDING_WIDTH,
		  "BINDS", RELRO_WIDTH, "RELRO");
	array_for_each(const struct branch, branch, branches) {
		const struct linked *linked = branch->linked;
		const bool vdso = linked->origin == ORIGIN_VDSO;

		term_goto(term, 1);
		table_cell(term, branch->label, width);
		table_cell(term, format_hex(linked->object->start).text, BASE_WIDTH);
		table_cell(term,
			   linked_binding(linked)	   ?:
				   linked->dynamic || vdso ? "-" :
							     "?",
			   BINDING_WIDTH);
		table_cell(term, vdso ? "-" : linked_relro(linked) ?: "?", RELRO_WIDTH);
		put_path(term, vdso ? "-" : linked->object->path, linked->name);
	}
}

/* How it binds and what is write-protected are separate facts: either can be without the other. */
static void show_protection(struct term *term, const struct linked *linked)
{
	unsigned int writable = 0;

	if (!linked->got->len)
		return;
	array_for_each(const struct got_slot, slot, linked->got)
		writable += slot->writable;
	term_paragraph(term, 1, "The GOT of %s has %s slot%s: %s read-only, %s writable.",
		       linked->name, format_count(linked->got->len).text, plural(linked->got->len),
		       format_count(linked->got->len - writable).text, format_count(writable).text);
}

static void show_title(struct term *term, const struct linked *linked)
{
	const struct dynamic *dynamic = linked->dynamic;
	g_autoptr(GString) facts = g_string_new(NULL);

	term_style(term, STYLE_BOLD);
	term_line(term, "%s%s", linked->name, origin_tag(linked));
	g_string_printf(facts, "%s at %" PRIx64, linked->object->path, linked->object->start);
	if (linked->loaded_as && !g_str_equal(linked->loaded_as, linked->object->path))
		g_string_append_printf(facts, ", opened as %s", linked->loaded_as);
	if (linked_binding(linked))
		g_string_append_printf(facts, "; binds %s; RELRO %s",
				       linked->lazy ? "lazily" : "now", linked_relro(linked));
	for (unsigned int i = 0; dynamic && i < dynamic->needed->len; i++)
		g_string_append_printf(facts, "%s%s", i ? ", " : "; needs ",
				       (const char *)dynamic->needed->pdata[i]);
	if (dynamic && dynamic->runpath)
		g_string_append_printf(facts, "; searches %s", dynamic->runpath);
	term_paragraph(term, 1, "%s", facts->str);
}

static void show_segment(struct term *term, const struct object *object,
			 const struct segment *segment)
{
	term_style(term, STYLE_BOLD);
	term_printf(term, " segment %s", segment_perms(segment));
	term_style(term, STYLE_PLAIN);
	term_printf(term, " at %" PRIx64 ": %s from file offset 0x%" PRIx64,
		    object->bias + segment->start, format_size(segment->file_size).text,
		    segment->offset);
	if (segment->memory_size > segment->file_size)
		term_printf(term, ", then %s of zeros",
			    format_size(segment->memory_size - segment->file_size).text);
	term_newline(term);
}

static void show_region(struct term *term, const struct region *region)
{
	term_style(term, STYLE_DIM);
	if (region)
		term_line(term, "   VMA %" PRIx64 "-%" PRIx64 " %s%s", region->start, region->end,
			  region_perms(region), region->path ? "" : ", anonymous");
	else
		term_line(term, "   not mapped");
}

static void show_piece(struct term *term, const struct space *space, const struct piece *piece)
{
	const struct presence presence = sections_presence(space, piece->range);
	const uint64_t figures[] = { piece->range.end - piece->range.start, presence.resident,
				     presence.dirty, presence.shared, presence.swap };

	term_goto(term, 5);
	term_style(term, piece->section ? role_style(piece->section->role) : STYLE_DIM);
	table_cell(term, piece->section ? piece->section->name : "(no section table)",
		   SECTION_WIDTH);
	term_style(term, STYLE_PLAIN);
	term_left(term, format_hex(piece->range.start).text, BASE_WIDTH);
	for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
		term_right(term, format_size(figures[i]).text, FIGURE_WIDTH);
	term_newline(term);
}

static void show_sections(struct term *term, const struct space *space, const struct object *object)
{
	static const char *const headings[] = { "SIZE", "IN RAM", "DIRTY", "SHARED", "SWAP" };
	g_autoptr(GArray) pieces = sections_pieces(space, object);
	const struct piece *last = NULL;

	term_style(term, STYLE_BOLD);
	term_printf(term, "     %-*s%-*s", SECTION_WIDTH, "SECTION", BASE_WIDTH, "ADDRESS");
	for (size_t i = 0; i < G_N_ELEMENTS(headings); i++)
		term_right(term, headings[i], FIGURE_WIDTH);
	term_newline(term);
	array_for_each(const struct piece, piece, pieces) {
		if (!last || piece->segment != last->segment)
			show_segment(term, object, piece->segment);
		if (!last || piece->segment != last->segment || piece->region != last->region)
			show_region(term, piece->region);
		show_piece(term, space, piece);
		last = piece;
	}
}

static void show_object(struct term *term, const struct space *space, const struct linked *linked,
			const struct link_choice *choice, struct slots_seen *seen)
{
	if (!choice->overview)
		show_title(term, linked);
	if (choice->sections) {
		term_newline(term);
		show_sections(term, space, linked->object);
	}
	if (choice->got && linked->got) {
		if (!choice->overview)
			term_newline(term);
		show_protection(term, linked);
		slots_show_got(term, space, linked, choice->overview, seen);
	}
	if (choice->relocations && linked->relocations) {
		term_newline(term);
		slots_show_relocations(term, space, linked, seen);
	}
}

void link_show(struct term *term, const struct linkage *linkage, const struct link_choice *choice)
{
	const struct space *space = linkage->space;
	struct slots_seen seen = { 0 };

	if (!linkage->objects->len) {
		term_line(term, "Process %d has no ELF object that can be read.",
			  space->process.pid);
	} else if (choice->tree) {
		show_headline(term, linked_at(linkage->objects, 0));
		show_tree(term, linkage);
	}
	for (unsigned int i = 0; i < choice->objects->len; i++) {
		if (i || choice->tree)
			term_newline(term);
		show_object(term, space, linked_at(choice->objects, i), choice, &seen);
	}
	slots_legend(term, &seen);
	if (choice->sections && !term->brief) {
		term_newline(term);
		term_paragraph(term, 1,
			       "Loaders map segments and never read the section table. "
			       "Each byte counts as its page does: dirty if the process has "
			       "written to the page, shared if others map the same frame.");
	}
	if (space->notes->len)
		term_newline(term);
	view_notes(term, space);
}
