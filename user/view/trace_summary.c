// SPDX-License-Identifier: GPL-2.0
#include "view/trace.h"

#include "model/space.h"
#include "view/event_text.h"
#include "view/table.h"

#define NAME_WIDTH 14
#define ROWS_MAX 20
#define PROGRAMS_MAX 12
#define FILES_LISTED 4
#define BAR_WIDTH 16

/* The columns of the phase table. Those from FILE to OTHER divide up FAULTS. */
enum column {
	FAULTS,
	FILE_PAGES,
	ZERO,
	NEW,
	COPY,
	OTHER,
	MAPPED,
	COLUMNS
};

static const char *const titles[COLUMNS] = { "FAULTS", "FILE",	"ZERO",	 "NEW",
					     "COPY",   "OTHER", "MAPPED" };

struct row {
	uint64_t cells[COLUMNS];
};

static struct row row_of(const struct figures *figures)
{
	const uint64_t *causes = figures->causes;
	struct row row = { {
		[FAULTS] = figures->faults,
		[FILE_PAGES] =
			causes[CAUSE_FILE_CACHED] + causes[CAUSE_FILE_READ] + causes[CAUSE_SHMEM],
		[ZERO] = causes[CAUSE_ZERO_PAGE],
		[NEW] = causes[CAUSE_DEMAND_ZERO] + causes[CAUSE_STACK_GROWTH],
		[COPY] = causes[CAUSE_FILE_COPY] + causes[CAUSE_COW_COPY],
		[OTHER] = figures->faults,
		[MAPPED] = figures->mapped,
	} };

	for (enum column column = FILE_PAGES; column < OTHER; column++)
		row.cells[OTHER] -= row.cells[column];
	return row;
}

/* 0 for a column that is left out. */
static unsigned int column_width(const struct row *total, enum column column)
{
	if (column == OTHER && !total->cells[OTHER])
		return 0;
	return 1 + (unsigned int)MAX(MAX(strlen(titles[column]), 4),
				     strlen(format_count(total->cells[column]).text));
}

static void row_put(struct term *term, const char *name, const struct figures *figures,
		    const struct row *total)
{
	const struct row row = row_of(figures);

	term_put(term, " ");
	term_left(term, name, NAME_WIDTH);
	for (enum column column = 0; column < COLUMNS; column++)
		if (column_width(total, column))
			table_count(term, row.cells[column], column_width(total, column));
}

static void files_list(GString *story, const char *lead, const GPtrArray *files)
{
	for (unsigned int i = 0; i < MIN(files->len, FILES_LISTED); i++)
		g_string_append_printf(story, "%s%s", i ? ", " : lead,
				       object_word(g_ptr_array_index(files, i)));
	if (files->len > FILES_LISTED)
		g_string_append_printf(story, " and %u more", files->len - FILES_LISTED);
}

char *trace_phase_story(const struct tally *tally, enum phase phase)
{
	static const char *const meanings[PHASES] = {
		[PHASE_RUNNING] = "since the trace began",
		[PHASE_EXECVE] = "the kernel starts afresh",
		[PHASE_LOADER] = "ld.so sets itself up",
		[PHASE_LIBRARIES] = "ld.so finds libraries",
		[PHASE_RELOCATE] = "ld.so fills in addresses",
		[PHASE_INITIALISERS] = "the libraries start up",
		[PHASE_ENTRY] = "the program's _start",
		[PHASE_CONSTRUCTORS] = "libc calls constructors",
		[PHASE_MAIN] = "the program proper",
		[PHASE_EXIT] = "exit handlers",
	};
	const struct phase_tally *own = &tally->phases[phase];
	GString *story = g_string_new(meanings[phase]);

	if (phase == PHASE_ENTRY && !tally->phases[PHASE_CONSTRUCTORS].seen &&
	    !tally->phases[PHASE_MAIN].seen)
		g_string_assign(story, "all from _start on");
	files_list(story, "; maps ", own->files);
	if (own->locked)
		g_string_append_printf(story, "; locks %" PRIu64 " RELRO region%s", own->locked,
				       plural(own->locked));
	return g_string_free(story, false);
}

static void programs_print(struct term *term, const struct ranking *programs,
			   const struct row *total)
{
	const unsigned int count = programs->ranks->len;

	for (unsigned int i = 0; i < MIN(count, PROGRAMS_MAX); i++) {
		const struct rank *rank = ranking_rank(programs, i);

		row_put(term, rank->key.name ?: "?", &rank->figures, total);
		term_line(term, "  exec'd later");
	}
	if (count > PROGRAMS_MAX) {
		const struct figures rest = ranking_beyond(programs, PROGRAMS_MAX);

		row_put(term, "the rest", &rest, total);
		term_line(term, "  %u more programs", count - PROGRAMS_MAX);
	}
}

static void phases_print(struct term *term, const struct tally *tally)
{
	const struct row total = row_of(&tally->total);

	term_style(term, STYLE_DIM);
	term_left(term, " PHASE", NAME_WIDTH + 1);
	for (enum column column = 0; column < COLUMNS; column++)
		if (column_width(&total, column))
			term_right(term, titles[column], column_width(&total, column));
	term_line(term, "  WHAT HAPPENED");
	for (enum phase phase = 0; phase < PHASES; phase++) {
		g_autofree char *story = trace_phase_story(tally, phase);

		if (!tally->phases[phase].seen)
			continue;
		row_put(term, phase_name(phase), &tally->phases[phase].figures, &total);
		term_paragraph(term, term->column + 2, "%s", story);
	}
	programs_print(term, tally->programs, &total);
	term_style(term, STYLE_BOLD);
	row_put(term, "all", &tally->total, &total);
	term_newline(term);
	if (term->brief)
		return;
	term_newline(term);
	term_style(term, STYLE_DIM);
	term_paragraph(term, 1,
		       "FILE maps a file's pages, ZERO borrows the zero page, NEW clears a "
		       "page, COPY copies one for a write. MAPPED counts pages: one fault can map "
		       "its neighbours too.");
}

static void bar_put(struct term *term, uint64_t value, uint64_t most, enum style style)
{
	const unsigned int start = term->column + 2;

	term_goto(term, start);
	term_style(term, style);
	if (value)
		term_repeat(term, "█",
			    MAX(1, (unsigned int)((double)value / (double)most * BAR_WIDTH)));
	term_style(term, STYLE_PLAIN);
	term_goto(term, start + BAR_WIDTH + 1);
}

static void rank_put(struct term *term, const struct tally *tally, const struct figures *figures)
{
	const bool calls = tally->by == BY_SYSCALL;
	const enum cause cause = figures_main_cause(figures);

	table_count(term, calls ? figures->calls : figures->faults, 10);
	table_count(term, calls ? figures->errors : figures->mapped, 9);
	/* A sum is 0 only if nothing in it was timed, as with a call that never returns. */
	term_right(term,
		   format_duration((calls ? figures->call_ns : figures->fault_ns) ?: UNKNOWN).text,
		   7);
	if (calls) {
		table_count(term, figures->faults, 9);
	} else if (figures->causes[cause]) {
		term_put(term, "  ");
		term_styled(term, cause_style(cause), cause_name(cause));
	}
}

static void ranking_print(struct term *term, const struct tally *tally)
{
	const struct ranking *ranking = tally->ranking;
	const bool calls = tally->by == BY_SYSCALL, bars = term->width >= 100 && !calls;
	const unsigned int count = ranking->ranks->len,
			   shown = calls ? count : MIN(count, ROWS_MAX);
	g_autofree char *title = g_ascii_strup(tally_by_names[tally->by], -1);
	g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
	unsigned int width = NAME_WIDTH;

	for (unsigned int i = 0; i < shown; i++) {
		const struct rank_key *key = &ranking_rank(ranking, i)->key;

		g_ptr_array_add(names,
				tally->by == BY_FUNCTION ? rank_code_name(key) : rank_name(key));
		width = MAX(width, term_text_width(term, names->pdata[i]));
	}
	width = MIN(width, term->width - 41 - (bars ? BAR_WIDTH + 2 : 0));
	term_style(term, STYLE_DIM);
	term_line(term, " %-*s%s", (int)width, title,
		  calls ? "     CALLS   ERRORS   TIME   FAULTS" :
			  "    FAULTS   MAPPED   TIME  MOSTLY");
	for (unsigned int i = 0; i < shown; i++) {
		const struct figures *figures = &ranking_rank(ranking, i)->figures;

		term_put(term, " ");
		term_left(term, names->pdata[i], width);
		rank_put(term, tally, figures);
		term_goto(term, width + 41);
		if (bars)
			bar_put(term, figures->faults, ranking_rank(ranking, 0)->figures.faults,
				cause_style(figures_main_cause(figures)));
		term_newline(term);
	}
	if (shown < count) {
		const struct figures rest = ranking_beyond(ranking, shown);

		term_printf(term, " %u more", count - shown);
		term_goto(term, width + 1);
		rank_put(term, tally, &rest);
		term_newline(term);
	}
}

static void headline_print(struct term *term, const struct tally *tally)
{
	const struct figures *total = &tally->total;
	g_autoptr(GString) text = g_string_new(NULL);
	uint64_t early = 0;

	for (enum phase phase = 0; phase < PHASE_MAIN; phase++)
		early += tally->phases[phase].figures.faults;
	g_string_printf(text, "%s page fault%s", format_count(total->faults).text,
			plural(total->faults));
	if (tally->phases[PHASE_MAIN].seen)
		g_string_append_printf(text, ", %s of them before main", format_count(early).text);
	term_style(term, STYLE_BOLD);
	term_paragraph(term, 0, "%s; %s system call%s.", text->str, format_count(total->calls).text,
		       plural(total->calls));
	term_paragraph(term, 0, "Pages touched %s, mapped %s. Major faults %s.",
		       format_count(total->touched).text, format_count(total->mapped).text,
		       format_count(total->major).text);
	term_paragraph(term, 0, "Time in faults %s%s. Events lost %s.",
		       total->untimed ? "at least " : "", format_duration(total->fault_ns).text,
		       format_count(tally_lost(tally)).text);
}

static void remarks_print(struct term *term, const struct tally *tally)
{
	const struct figures *total = &tally->total;
	const uint64_t refused = total->causes[CAUSE_SEGV] + total->causes[CAUSE_BUS];
	const uint64_t huge_page = UINT64_C(1) << (HUGE_PAGE_BITS - PAGE_BITS);

	if (refused)
		term_paragraph(term, 1,
			       "%s more fault%s ended in SIGSEGV or SIGBUS. The kernel does "
			       "not count those.",
			       format_count(refused).text, plural(refused));
	if (tally->start.huge_pages &&
	    (total->huge || total->causes[CAUSE_DEMAND_ZERO] >= huge_page))
		term_paragraph(term, 1,
			       "%s fault%s mapped a huge page. Transparent huge pages: %s.",
			       total->huge ? format_count(total->huge).text : "No",
			       total->huge ? plural(total->huge) : "", tally->start.huge_pages);
}

static void agreement_print(struct term *term, const struct tally *tally)
{
	const uint64_t before = tally->before.minor + tally->before.major;
	g_autofree char *tasks =
		g_strdup_printf("each of %s tasks", format_count(tally->exited).text);
	g_autofree char *addition =
		g_strdup_printf(" getrusage adds %s from before %s.", format_count(before).text,
				tally->start.attached ? "the trace" : "execve");

	term_paragraph(term, 1, "The count equals the kernel's own%s%s.%s",
		       tally->exited > 1 ? " for " : "", tally->exited > 1 ? tasks : "",
		       before ? addition : "");
}

void trace_remarks_print(struct term *term, const struct tally *tally)
{
	remarks_print(term, tally);
	if (tally->exited && !tally->mismatched)
		agreement_print(term, tally);
}

void trace_losses_print(struct term *term, const struct tally *tally)
{
	const struct end_event *end = &tally->end;

	if (end->cut_short)
		term_paragraph(term, 1,
			       "The recording was cut short: this is the trace up to its "
			       "last whole record.");
	if (end->dropped)
		term_paragraph(
			term, 1,
			"%s events were lost for want of room, so counts are low and "
			"names may be wrong. Try a larger --buffer, or free space in TMPDIR.",
			format_count(end->dropped).text);
	if (end->unseen)
		term_paragraph(term, 1, "%s faults went unseen: the kernel skipped the probes.",
			       format_count(end->unseen).text);
	if (end->unfollowed)
		term_paragraph(term, 1, "%s tasks were not followed: there were too many at once.",
			       format_count(end->unfollowed).text);
	if (tally->mismatched)
		term_paragraph(term, 1,
			       "For %s of %s tasks the count differs from the kernel's "
			       "own, by %s in all.",
			       format_count(tally->mismatched).text,
			       format_count(tally->exited).text, format_count(tally->gap).text);
	for (unsigned int i = 0; i < tally->notes->len; i++)
		term_paragraph(term, 1, "%s", (const char *)g_ptr_array_index(tally->notes, i));
}

void trace_summary_print(struct term *term, const struct tally *tally)
{
	headline_print(term, tally);
	term_newline(term);
	if (tally->by) {
		ranking_print(term, tally);
		term_newline(term);
	} else {
		phases_print(term, tally);
	}
	if (!term->brief)
		trace_remarks_print(term, tally);
	trace_losses_print(term, tally);
}
