// SPDX-License-Identifier: GPL-2.0
#include "model/image.h"

#include <elf.h>

#include "model/x86.h"

/* How many aliases and inner labels may lie between a symbol and an address inside it. */
#define SYMBOL_LOOKBACK 32

struct image *image_new(void)
{
	struct image *image = g_new0(struct image, 1);

	image->segments = g_array_new(false, false, sizeof(struct segment));
	image->sections = g_array_new(false, false, sizeof(struct section));
	image->spans = g_array_new(false, false, sizeof(struct span));
	return image;
}

void image_free(struct image *image)
{
	g_array_unref(image->segments);
	g_array_unref(image->sections);
	g_array_unref(image->spans);
	if (image->symbols)
		g_array_unref(image->symbols);
	g_free(image);
}

/* Gives the role to start-end, and forgets all that was said of addresses from start up. */
static void span_begin(GArray *spans, uint64_t start, uint64_t end, enum role role)
{
	const struct span span = { start, end, role };

	if (start >= end)
		return;
	while (spans->len) {
		struct span *last = &g_array_index(spans, struct span, spans->len - 1);

		if (last->start >= start) {
			g_array_set_size(spans, spans->len - 1);
		} else if (last->end >= start && last->role == role) {
			last->end = end;
			return;
		} else {
			last->end = MIN(last->end, start);
			break;
		}
	}
	g_array_append_val(spans, span);
}

static void tile_writable(struct image *image, const struct segment *segment, struct range pages)
{
	/* The loader protects whole pages, and rounds both ends down. */
	const struct range relro = { MAX(page_down(image->relro.start), pages.start),
				     MIN(page_down(image->relro.end), pages.end) };
	uint64_t bss = segment->file_size ? segment->start + segment->file_size : pages.start;

	span_begin(image->spans, pages.start, pages.end, ROLE_DATA);
	if (relro.start < relro.end) {
		span_begin(image->spans, relro.start, relro.end, ROLE_RELRO);
		span_begin(image->spans, relro.end, pages.end, ROLE_DATA);
		bss = MAX(bss, relro.end);
	}
	if (segment->memory_size > segment->file_size)
		span_begin(image->spans, bss, pages.end, ROLE_BSS);
}

/* Some linkers put headers, code and constants in one segment: sections tell them apart. */
static void tile_read_only(struct image *image, const struct segment *segment, struct range pages)
{
	enum role role = segment->offset ? ROLE_RODATA : ROLE_HEADER;

	if ((segment->flags & PF_X) && (segment->offset || !image->sections->len))
		role = ROLE_TEXT;
	span_begin(image->spans, pages.start, pages.end, role);
	array_for_each(const struct section, section, image->sections)
		if (section->start >= segment->start &&
		    section->start - segment->start < segment->memory_size)
			span_begin(image->spans, section->start, pages.end, section->role);
}

void image_tile(struct image *image)
{
	g_array_set_size(image->spans, 0);
	array_for_each(const struct segment, segment, image->segments) {
		const struct range pages = { page_down(segment->start),
					     page_up(segment->start + segment->memory_size) };

		if (segment->flags & PF_W)
			tile_writable(image, segment, pages);
		else
			tile_read_only(image, segment, pages);
	}
}

struct range image_extent(const struct image *image)
{
	const GArray *spans = image->spans;

	if (!spans->len)
		return (struct range){ 0, 0 };
	return (struct range){ g_array_index(spans, struct span, 0).start,
			       g_array_index(spans, struct span, spans->len - 1).end };
}

const struct segment *image_segment_at(const struct image *image, uint64_t address)
{
	array_for_each(const struct segment, segment, image->segments)
		if (address - segment->start < segment->memory_size)
			return segment;
	return NULL;
}

const struct section *image_section_at(const struct image *image, uint64_t address)
{
	array_for_each(const struct section, section, image->sections)
		if (address >= section->start && address < section->end)
			return section;
	return NULL;
}

const struct section *image_section_named(const struct image *image, const char *name)
{
	array_for_each(const struct section, section, image->sections)
		if (g_str_equal(section->name, name))
			return section;
	return NULL;
}

static uint64_t symbol_key(const struct symbol *symbol)
{
	return symbol->type == STT_TLS ? UINT64_MAX : symbol->start;
}

/* The best name for an address comes last, where a backward search meets it first. */
static int symbol_compare(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	if (symbol_key(a) != symbol_key(b))
		return symbol_key(a) < symbol_key(b) ? -1 : 1;
	return a->rank != b->rank ? a->rank - b->rank : (int)strlen(b->name) - (int)strlen(a->name);
}

void image_sort_symbols(struct image *image)
{
	g_array_sort(image->symbols, symbol_compare);
}

const struct symbol *image_symbol_at(const struct image *image, uint64_t address)
{
	const struct symbol *symbols = (const struct symbol *)image->symbols->data;
	unsigned int low = 0, high = image->symbols->len;

	while (low < high) {
		const unsigned int middle = low + (high - low) / 2;

		if (symbol_key(&symbols[middle]) <= address)
			low = middle + 1;
		else
			high = middle;
	}
	for (unsigned int back = 1; back <= MIN(low, SYMBOL_LOOKBACK); back++)
		if (address - symbols[low - back].start < symbols[low - back].size)
			return &symbols[low - back];
	return NULL;
}

const struct symbol *image_symbol_named(const struct image *image, const char *name)
{
	const struct symbol *best = NULL;

	array_for_each(const struct symbol, symbol, image->symbols)
		if (g_str_equal(symbol->name, name) && (!best || symbol->rank > best->rank))
			best = symbol;
	return best;
}
