// SPDX-License-Identifier: GPL-2.0
#include "view/heap.h"

#include "view/heap_detail.h"
#include "view/picture.h"

#define TOPIC_WIDTH 10
#define STOPS_SHOWN 4
#define ARENAS_SHOWN 12
#define FIGURE_WIDTH 10

/* A paragraph of the verdict, with its topic in the margin. */
static void G_GNUC_PRINTF(4, 5)
	say(struct term *term, enum style style, const char *topic, const char *format, ...)
{
	g_autofree char *text = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	term_put(term, " ");
	term_styled(term, style, topic);
	term_paragraph(term, TOPIC_WIDTH, "%s", text);
}

static void show_heading(struct term *term, const struct space *space, const struct heap *heap)
{
	term_styled(term, STYLE_BOLD, space->process.comm);
	term_printf(term, "  pid %d  %s", space->process.pid,
		    x86_machine_name(space->process.word_size));
	if (heap->glibc)
		term_printf(term, "  glibc%s%s malloc  %u arena%s", heap->version ? " " : "",
			    heap->version ?: "", heap->glibc->arenas->len,
			    plural(heap->glibc->arenas->len));
	term_newline(term);
}

/* Holes, and not the top, which free() would have given back. */
static bool is_fragmented(const struct heap_totals *totals)
{
	return totals->free_resident != UNKNOWN && totals->pinned >= MIB &&
	       totals->free_resident > totals->in_use;
}

static void show_totals(struct term *term, const struct heap *heap)
{
	const struct heap_totals *totals = &heap->totals;

	term_style(term, STYLE_BOLD);
	if (totals->free == UNKNOWN)
		term_line(term, "%s heap: how much is in use and how much is free is unknown.",
			  format_amount(totals->system).text);
	else
		term_line(term, "%s heap: %s in use, %s free, of which %s is still in RAM.",
			  format_amount(totals->system).text, format_amount(totals->in_use).text,
			  format_amount(totals->free).text,
			  format_amount(totals->free_resident).text);
	if (is_fragmented(totals))
		term_line(term, "This is fragmentation, not a leak.");
	term_newline(term);
}

static void show_stops(struct term *term, const struct heap *heap, bool all)
{
	static const char *const topics[] = { [OBSTACLE_CORRUPT] = "Corrupt",
					      [OBSTACLE_CHANGING] = "Changing",
					      [OBSTACLE_NOT_IN_RAM] = "Unread",
					      [OBSTACLE_FOREIGN] = "Unread" };
	const unsigned int most = heap->status == HEAP_CHANGING ? 1 : STOPS_SHOWN;
	const unsigned int shown = all ? heap->stops->len : MIN(heap->stops->len, most);

	for (unsigned int i = 0; i < shown; i++) {
		const struct heap_stop *stop = &g_array_index(heap->stops, struct heap_stop, i);

		if (stop->address == UNKNOWN)
			say(term, STYLE_RED, topics[stop->cause], "Of the free lists, %s.",
			    stop->reason);
		else
			say(term, STYLE_RED, topics[stop->cause], "The walk stopped at 0x%s: %s.",
			    format_hex(stop->address).text, stop->reason);
	}
	if (shown < heap->stops->len)
		say(term, STYLE_RED, "", "It stopped in %u more places; --all lists them.",
		    heap->stops->len - shown);
	if (heap->status == HEAP_CHANGING)
		say(term, STYLE_RED, shown ? "" : "Changing",
		    "The process was at work while it was read, so %s. For a still picture, stop it "
		    "first, with kill -STOP.",
		    shown ? "this may be a change half made, and no damage" :
			    "the figures are not those of one moment");
}

/* Free chunks side by side are one hole, merged or not. What adjoins the top is none. */
static void show_holes(struct term *term, const struct heap *heap)
{
	uint64_t holes = 0, bytes = 0, open = 0;

	array_for_each(const struct chunk, chunk, heap->chunks) {
		if (chunk->state == CHUNK_TOP) {
			open = 0;
		} else if (state_is_free(chunk->state)) {
			open += chunk->size;
		} else if (open) {
			holes++;
			bytes += open;
			open = 0;
		}
	}
	if (holes > 1)
		say(term, STYLE_BOLD, "Why", "%s holes, of %s on average, lie between live chunks.",
		    format_count(holes).text, format_amount(bytes / holes).text);
}

static void show_pin(struct term *term, const struct heap *heap)
{
	const struct heap_totals *totals = &heap->totals;
	const char *holder = g_hash_table_lookup(heap->holders, totals->pin);

	if (totals->pin && totals->pinned >= PAGE_BYTES)
		say(term, STYLE_BOLD, "Pinned",
		    "free() shrinks a heap only from the top. The highest %s chunk, 0x%s (%s%s%s), keeps "
		    "%s of free memory below it in RAM.",
		    totals->pin->state == CHUNK_TCACHE ? "cached" : "live",
		    format_hex(totals->pin->address).text, format_amount(totals->pin->size).text,
		    holder ? ", held by " : "", holder ?: "", format_amount(totals->pinned).text);
}

static void show_trim(struct term *term, const struct space *space, const struct heap *heap)
{
	const uint64_t bytes = heap->totals.trimmable, rss = space_usage(space).rss;

	if (bytes == UNKNOWN)
		return;
	if (!bytes)
		say(term, STYLE_BOLD, "Trim", "malloc_trim(0) would return no RAM.");
	else
		say(term, STYLE_BOLD, "Trim",
		    "malloc_trim(0) would return %s page%s, %s: RSS %s → %s.",
		    format_count(bytes / PAGE_BYTES).text, plural(bytes / PAGE_BYTES),
		    format_size(bytes).text, format_size(rss).text,
		    format_size(rss - MIN(rss, bytes)).text);
}

static void show_mapped(struct term *term, const struct heap *heap)
{
	const struct glibc *glibc = heap->glibc;
	const struct tally *found = &heap->totals.states[CHUNK_MAPPED];

	if (glibc->mapped_count)
		say(term, STYLE_BOLD, "Besides",
		    "%s is in use in %s large block%s, mapped apart, with %s%s in RAM.",
		    format_amount(glibc->mapped_bytes).text, format_count(glibc->mapped_count).text,
		    plural(glibc->mapped_count),
		    found->count < glibc->mapped_count ? "at least " : "",
		    format_amount(found->resident).text);
}

/* An interpreter has an allocator of its own, beside which malloc's heap may say little. */
static void show_outside(struct term *term, const struct space *space, const struct heap *heap)
{
	const struct tally *states = heap->totals.states;
	const uint64_t anon = space_usage(space).anon;
	uint64_t inside = 0;

	for (unsigned int state = 0; state < CHUNK_STATES; state++)
		inside = figure_add(inside, states[state].resident);
	if (heap->status != HEAP_SOUND || states[CHUNK_MAPPED].count < heap->glibc->mapped_count ||
	    inside == UNKNOWN || anon == UNKNOWN || anon < 2 * inside + MIB)
		return;
	say(term, STYLE_BOLD, "Outside",
	    "%s of the process's anonymous RAM is not malloc's; vmview map shows where it is.",
	    format_amount(anon - inside).text);
}

static void put_amounts(struct term *term, const uint64_t *amounts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		term_right(term, amounts[i] ? format_amount(amounts[i]).text : "-", FIGURE_WIDTH);
}

static void show_states(struct term *term, const struct heap *heap)
{
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %-16s%10s%10s%10s", "STATE", "CHUNKS", "BYTES", "IN RAM");
	for (unsigned int state = 0; state < CHUNK_STATES; state++) {
		const struct tally *tally = &heap->totals.states[state];

		if (!tally->count)
			continue;
		term_printf(term, " %-16s%10s", chunk_state_words(state),
			    format_count(tally->count).text);
		put_amounts(term, (uint64_t[]){ tally->bytes, tally->resident }, 2);
		term_newline(term);
	}
}

static void show_arenas(struct term *term, const struct heap *heap, bool all)
{
	const unsigned int count = heap->arena_totals->len;

	term_newline(term);
	term_style(term, STYLE_DIM);
	term_line(term, " %-5s%13s%8s%10s%10s%10s%12s%10s", "ARENA", "AT", "THREADS", "SIZE",
		  "IN USE", "FREE", "FREE IN RAM", "TRIM");
	for (unsigned int i = 0; i < (all ? count : MIN(count, ARENAS_SHOWN)); i++) {
		const struct heap_totals *totals =
			&g_array_index(heap->arena_totals, struct heap_totals, i);
		const struct arena *arena = heap_arena(heap, i);

		term_printf(term, " %-5s%13s%8" PRIu64, i ? format_decimal(i).text : "main",
			    format_hex(arena->address).text, arena->state.threads);
		put_amounts(term, (uint64_t[]){ totals->system, totals->in_use, totals->free }, 3);
		term_put(term, "  ");
		put_amounts(term, (uint64_t[]){ totals->free_resident, totals->trimmable }, 2);
		term_newline(term);
	}
	if (!all && count > ARENAS_SHOWN)
		term_line(term, " … and %u more; --all lists them.", count - ARENAS_SHOWN);
}

static void show_decoded(struct term *term, const struct space *space, const struct heap *heap,
			 bool all)
{
	const size_t word = heap->glibc->word;

	show_totals(term, heap);
	show_stops(term, heap, all);
	show_mapped(term, heap);
	show_outside(term, space, heap);
	if (is_fragmented(&heap->totals) && heap->status == HEAP_SOUND)
		show_holes(term, heap);
	show_pin(term, heap);
	show_trim(term, space, heap);
	if (heap->arena_totals->len > 1)
		show_arenas(term, heap, all);
	show_states(term, heap);
	heap_show_pictures(term, space, heap, all);
	heap_show_chunks(term, space, heap, all);
	heap_show_lists(term, heap, all);
	term_newline(term);
	if (!term->brief)
		term_paragraph(
			term, 1,
			"malloc returns CHUNK + %zu. Sizes include the header and round up to 16: "
			"malloc(100) takes 112.",
			2 * word);
}

void heap_show(struct term *term, const struct space *space, const struct heap *heap, bool all)
{
	show_heading(term, space, heap);
	if (heap->glibc)
		show_decoded(term, space, heap, all);
	else
		term_paragraph(term, 0, "%s", heap->refusal);
	view_notes(term, space);
}
