// SPDX-License-Identifier: GPL-2.0
#include "view/heap_detail.h"

#include "heap/totals.h"
#include "view/picture.h"

#define CHUNKS_SHOWN 32
#define LEADERS_SHOWN 5
#define PICTURES_SHOWN 3
#define LISTS_SHOWN 10
#define CELLS_MAX 66
#define LINKS_COLUMN 44
#define SHORTEST_TEXT 3

struct formatted format_amount(uint64_t bytes)
{
	struct formatted amount = format_size(bytes);

	if (bytes > KIB && bytes < 1000 * KIB && bytes % KIB)
		g_snprintf(amount.text, sizeof(amount.text), "%.1fK", (double)bytes / KIB);
	return amount;
}

const char *chunk_state_words(unsigned int state)
{
	static const char *const words[CHUNK_STATES] = {
		[CHUNK_MAPPED] = "used, own mmap",   [CHUNK_TCACHE] = "free, tcache",
		[CHUNK_FASTBIN] = "free, fastbin",   [CHUNK_UNSORTED] = "free, unsorted",
		[CHUNK_SMALL] = "free, small bin",   [CHUNK_LARGE] = "free, large bin",
		[CHUNK_UNLISTED] = "free, unlisted", [CHUNK_TOP] = "free, top",
	};

	return words[state] ?: chunk_state_name(state);
}

enum cell {
	CELL_UNKNOWN,
	CELL_USED,
	CELL_FREE,
	CELL_TOP,
	CELL_KINDS
};

static const struct {
	const char *glyph, *meaning;
	enum style style;
} cell_looks[CELL_KINDS] = {
	[CELL_UNKNOWN] = { "?", "not walked", STYLE_RED },
	[CELL_USED] = { "U", "used", STYLE_GREEN },
	[CELL_FREE] = { "f", "free", STYLE_MAGENTA },
	[CELL_TOP] = { "t", "top", STYLE_DIM },
};

static enum cell chunk_cell(const struct chunk *chunk)
{
	if (chunk->state == CHUNK_TOP)
		return CELL_TOP;
	return state_is_free(chunk->state) ? CELL_FREE : CELL_USED;
}

/* What most of these bytes are. An arena's own record, before its first chunk, is in use. */
static enum cell cell_of(const struct heap *heap, const struct stretch *stretch, struct range range)
{
	uint64_t bytes[CELL_KINDS] = { [CELL_UNKNOWN] = range.end - range.start };
	enum cell most = CELL_UNKNOWN;

	if (range.start < stretch->walked.start)
		return CELL_USED;
	for (unsigned int i = MAX(heap_chunk_index(heap, range.start), 1) - 1;
	     i < heap->chunks->len && heap_chunk(heap, i)->address < range.end; i++) {
		const struct range chunk = chunk_range(heap_chunk(heap, i));
		const uint64_t share = CLAMP(chunk.end, range.start, range.end) -
				       CLAMP(chunk.start, range.start, range.end);

		bytes[chunk_cell(heap_chunk(heap, i))] += share;
		bytes[CELL_UNKNOWN] -= MIN(share, bytes[CELL_UNKNOWN]);
	}
	for (enum cell cell = CELL_USED; cell < CELL_KINDS; cell++)
		most = bytes[cell] > bytes[most] ? cell : most;
	return most;
}

/* Adds the cells that it draws to the set. */
static page_kinds show_picture(struct term *term, const struct space *space,
			       const struct heap *heap, const struct stretch *stretch,
			       unsigned int *drawn)
{
	const struct range pages = { page_down(stretch->range.start), page_up(stretch->range.end) };
	const uint64_t count = range_pages(pages), cells = MIN(count, CELLS_MAX);
	page_kinds kinds;

	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %s%s, from %s up; %s a cell", stretch->arena ? "arena " : "main arena",
		  stretch->arena ? format_decimal(stretch->arena).text : "",
		  format_hex(stretch->range.start).text,
		  format_size(count * PAGE_BYTES / cells).text);
	term_put(term, " chunks  ");
	for (uint64_t i = 0; i < cells; i++) {
		const enum cell cell = cell_of(
			heap, stretch,
			(struct range){ pages.start + i * count / cells * PAGE_BYTES,
					pages.start + (i + 1) * count / cells * PAGE_BYTES });

		term_styled(term, cell_looks[cell].style, cell_looks[cell].glyph);
		*drawn |= 1U << cell;
	}
	term_newline(term);
	term_put(term, " in RAM  ");
	kinds = picture_draw(term, space, pages, (unsigned int)cells);
	term_newline(term);
	return kinds;
}

static int largest_first(const void *first, const void *second)
{
	const struct range *a = first, *b = second;

	return (a->end - a->start < b->end - b->start) - (a->end - a->start > b->end - b->start);
}

void heap_show_pictures(struct term *term, const struct space *space, const struct heap *heap,
			bool all)
{
	g_autoptr(GArray) stretches = g_array_copy(heap->stretches);
	unsigned int drawn = 0;
	page_kinds kinds = 0;

	g_array_sort(stretches, largest_first);
	if (!all)
		g_array_set_size(stretches, MIN(stretches->len, PICTURES_SHOWN));
	array_for_each(const struct stretch, stretch, stretches)
		kinds |= show_picture(term, space, heap, stretch, &drawn);
	for (enum cell cell = 0; !term->brief && cell < CELL_KINDS; cell++)
		if (drawn & (1U << cell))
			term_legend(term, cell_looks[cell].style, cell_looks[cell].glyph,
				    cell_looks[cell].meaning);
	picture_legend(term, kinds);
}

/* The text that a block begins with, as far as the walk has kept it. */
static void append_text(GString *remark, const struct chunk *chunk, size_t word)
{
	char text[2 * sizeof(uint64_t) + 1] = "";
	size_t length = 0;

	memcpy(text, &chunk->words[0], word);
	memcpy(text + word, &chunk->words[1], word);
	while (g_ascii_isprint(text[length]))
		length++;
	/* A pointer may well begin with a few letters, but rarely goes on to its last byte. */
	if (length == 2 * word || (length >= SHORTEST_TEXT && !text[length] && length != 6))
		g_string_append_printf(remark, "\"%s%s\"", text, length == 2 * word ? "…" : "");
}

static void put_remark(struct term *term, const struct heap *heap, const struct chunk *chunk)
{
	const char *holder = g_hash_table_lookup(heap->holders, chunk);
	g_autoptr(GString) remark = g_string_new(NULL);
	const size_t word = heap->glibc->word;

	if (holder)
		g_string_printf(remark, "◀ %s%s ", holder,
				state_is_free(chunk->state) ? " (dangling)" : "");
	if (chunk == heap->totals.pin)
		g_string_append(remark, holder ? "(the pin)" : "pins free chunks below");
	else if (chunk->state == CHUNK_TOP)
		g_string_append(remark, holder ? "" : "new blocks come from here");
	else if (chunk->state == CHUNK_BOOKKEEPING)
		g_string_append(remark,
				chunk->size > TCACHE_BINS * word ? "a thread's tcache" : "a fence");
	else if (!state_is_free(chunk->state))
		append_text(remark, chunk, word);
	term_left(term, g_strchomp(remark->str), term->width - MIN(term->column, term->width - 1));
}

static void show_chunk(struct term *term, const struct space *space, const struct heap *heap,
		       const struct chunk *chunk)
{
	const uint64_t resident = totals_resident(space, chunk_range(chunk));

	term_right(term, format_hex(chunk->address).text, 13);
	term_right(term, format_count(chunk->size).text, 12);
	term_put(term, "  ");
	term_style(term, cell_looks[chunk_cell(chunk)].style);
	term_left(term, chunk_state_words(chunk->state), 15);
	term_style(term, STYLE_PLAIN);
	term_right(term, resident == chunk->size ? "all" : format_amount(resident).text, 8);
	term_put(term, "  ");
	put_remark(term, heap, chunk);
	term_newline(term);
}

static void show_chunk_titles(struct term *term, const char *first)
{
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %-14s%10s  %-15s%8s", first, "BYTES", "STATE", "IN RAM");
}

/* Keeps the `leaders`, which are largest first, up to date. */
static void rank(const struct chunk **leaders, const struct chunk *chunk)
{
	for (size_t i = 0; i < LEADERS_SHOWN && chunk; i++) {
		const struct chunk *held = leaders[i];

		if (!held || chunk->size > held->size) {
			leaders[i] = chunk;
			chunk = held;
		}
	}
}

static void show_largest(struct term *term, const struct space *space, const struct heap *heap)
{
	const struct chunk *leaders[2][LEADERS_SHOWN] = { 0 };

	array_for_each(const struct chunk, chunk, heap->chunks)
		if (chunk->state != CHUNK_TOP && chunk->state != CHUNK_BOOKKEEPING)
			rank(leaders[state_is_free(chunk->state)], chunk);
	show_chunk_titles(term, "LARGEST CHUNKS");
	for (size_t kind = 0; kind < 2; kind++)
		for (size_t i = 0; i < LEADERS_SHOWN && leaders[kind][i]; i++)
			show_chunk(term, space, heap, leaders[kind][i]);
}

/* A leak shows as very many chunks of one size. */
static void show_common_sizes(struct term *term, const struct heap *heap)
{
	g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);

	array_for_each(const struct chunk, chunk, heap->chunks) {
		void *size = GSIZE_TO_POINTER(chunk->size);

		if (chunk->state == CHUNK_USED)
			g_hash_table_insert(
				counts, size,
				GSIZE_TO_POINTER(
					GPOINTER_TO_SIZE(g_hash_table_lookup(counts, size)) + 1));
	}
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %-16s%10s%10s", "USED, BY SIZE", "CHUNKS", "BYTES");
	for (size_t i = 0; i < LEADERS_SHOWN && g_hash_table_size(counts); i++) {
		uint64_t best = 0, count = 0;
		GHashTableIter each;
		void *size, *many;

		g_hash_table_iter_init(&each, counts);
		while (g_hash_table_iter_next(&each, &size, &many)) {
			if (GPOINTER_TO_SIZE(size) * GPOINTER_TO_SIZE(many) > best * count) {
				best = GPOINTER_TO_SIZE(size);
				count = GPOINTER_TO_SIZE(many);
			}
		}
		g_hash_table_remove(counts, GSIZE_TO_POINTER(best));
		term_line(term, " %13s B %10s%10s", format_count(best).text,
			  format_count(count).text, format_amount(best * count).text);
	}
}

void heap_show_chunks(struct term *term, const struct space *space, const struct heap *heap,
		      bool all)
{
	if (!all && heap->chunks->len > CHUNKS_SHOWN) {
		show_common_sizes(term, heap);
		show_largest(term, space, heap);
		term_line(term, " … of %s chunks; --all lists them.",
			  format_count(heap->chunks->len).text);
		return;
	}
	show_chunk_titles(term, "CHUNK");
	for (unsigned int i = heap->chunks->len; i--;) {
		const struct chunk *chunk = heap_chunk(heap, i);

		show_chunk(term, space, heap, chunk);
		if (i && chunk_range(chunk - 1).end != chunk->address)
			term_line(term, "%13s", ":");
	}
}

static void show_list(struct term *term, const struct heap *heap, const struct free_list *list,
		      bool all)
{
	term_printf(term, " %-9s%3s  ", chunk_state_name(list->state),
		    list->state == CHUNK_UNSORTED ? "" : format_decimal(list->bin).text);
	if (list->tid)
		term_printf(term, "thread %d", list->tid);
	else
		term_printf(term, list->arena ? "arena %u" : "main arena", list->arena);
	term_goto(term, 28);
	term_printf(term, "%8s%7s", format_count(list->count).text,
		    format_amount(list->bytes).text);
	for (unsigned int i = 0; i < list->count; i++) {
		const struct formatted link =
			format_hex(g_array_index(heap->listed, uint64_t, list->first + i));
		const bool full = term->column + strlen(link.text) + 7 > term->width;

		if (full && !all) {
			term_put(term, " → …");
			break;
		}
		if (full)
			term_newline(term);
		term_goto(term, LINKS_COLUMN - 1);
		term_put(term, i ? " → " : "  ");
		term_put(term, link.text);
	}
	term_newline(term);
}

static int heaviest_first(const void *first, const void *second)
{
	const struct free_list *a = first, *b = second;

	return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

void heap_show_lists(struct term *term, const struct heap *heap, bool all)
{
	g_autoptr(GArray) lists = g_array_copy(heap->lists);

	if (!lists->len)
		return;
	if (!all && lists->len > LISTS_SHOWN) {
		g_array_sort(lists, heaviest_first);
		g_array_set_size(lists, LISTS_SHOWN);
	}
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %-14s%-13s%8s%7s  %s", "FREE LIST", "OF", "CHUNKS", "BYTES",
		  "FROM THE FIRST");
	array_for_each(const struct free_list, list, lists)
		show_list(term, heap, list, all);
	if (lists->len < heap->lists->len)
		term_line(term, " … of %u lists; --all shows them.", heap->lists->len);
}
