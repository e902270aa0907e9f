// SPDX-License-Identifier: GPL-2.0
#include "model/image.h"

#include <elf.h>

#include "model/x86.h"

/* How many aliases and inner labels may lie between a symbol and an address inside it. */
#define SYMBOL_LOOKBACK 32
/* Two digits cover a library of 8 MiB. */
#define DIGIT_BITS_MAX 12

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
	if (image->names)
		g_string_chunk_free(image->names);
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

const char *image_keep_name(struct image *image, const char *name, size_t length)
{
	if (!image->names)
		image->names = g_string_chunk_new(KIB);
	return g_string_chunk_insert_len(image->names, name, (ssize_t)length);
}

static uint64_t symbol_key(const struct symbol *symbol)
{
	return symbol->type == STT_TLS ? UINT64_MAX : symbol->start;
}

/* The best name for an address comes last, where a backward search meets it first. */
static int alias_compare(const void *first, const void *second)
{
	const struct symbol *a = first, *b = second;

	return a->rank != b->rank ? a->rank - b->rank : (int)strlen(b->name) - (int)strlen(a->name);
}

/* One stable pass of a radix sort. */
static void sort_by_digit(struct symbol *to, const struct symbol *from, unsigned int count,
			  unsigned int shift, unsigned int width)
{
	const unsigned int mask = (1U << width) - 1;
	unsigned int next[(1U << DIGIT_BITS_MAX) + 1];

	memset(next, 0, (mask + 2) * sizeof(*next));
	for (unsigned int i = 0; i < count; i++)
		next[(symbol_key(&from[i]) >> shift & mask) + 1]++;
	for (unsigned int digit = 0; digit < mask; digit++)
		next[digit + 1] += next[digit];
	for (unsigned int i = 0; i < count; i++)
		to[next[symbol_key(&from[i]) >> shift & mask]++] = from[i];
}

/* By radix: with node's 100,000 symbols, comparing them was most of a command's time. */
void image_sort_symbols(struct image *image)
{
	const unsigned int count = image->symbols->len;
	/* A pass also takes time for each value that a digit can have. */
	const unsigned int width = MIN(g_bit_storage(count), DIGIT_BITS_MAX);
	struct symbol *symbols = (struct symbol *)image->symbols->data;
	struct symbol *other;
	uint64_t bits = 1;

	if (count < 2)
		return;
	other = g_new0(struct symbol, count);
	/* One bit more than any address has is enough to put TLS last. */
	for (unsigned int i = 0; i < count; i++)
		bits |= symbols[i].start | symbols[i].start << 1;
	for (unsigned int shift = 0; shift < 64 && bits >> shift; shift += 2 * width) {
		sort_by_digit(other, symbols, count, shift, width);
		sort_by_digit(symbols, other, count, MIN(shift + width, 63), width);
	}
	g_free(other);
	for (unsigned int first = 0, end = 1; first < count; first = end++) {
		while (end < count && symbol_key(&symbols[end]) == symbol_key(&symbols[first]))
			end++;
		if (end - first > 1)
			qsort(&symbols[first], end - first, sizeof(*symbols), alias_compare);
	}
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
