// SPDX-License-Identifier: GPL-2.0
#include "cmd/watch_screen.h"

#include "cmd/address.h"
#include "model/pages.h"
#include "source/sharers.h"
#include "view/pager.h"
#include "view/table.h"

#define ESCAPE '\033'
#define CONTROL(letter) (0x1f & (letter))
#define OUTPUT_PAGED_BYTES (64 * KIB)
#define OUTPUT_LINE_BYTES 1024

enum prompt {
	PROMPT_NONE,
	PROMPT_FIND,
	PROMPT_TYPE
};

struct session {
	struct watcher *watcher;
	const struct watch *watch;
	const struct options *options;
	struct transcript *transcript;
	struct outlook outlook;
	struct screen_point size;
	struct term *real; /* what drafts are like */
	bool done;

	bool finding_is_current;
	struct pager pager; /* shown in place of the picture */
	enum prompt prompt;
	GString *typed;
	char *remark; /* shown in place of the keys, until the next one */
};

/* From the picture; or with `afresh` from the process, without disturbing the picture. */
static struct finding finding_make(const struct session *session, bool afresh)
{
	const struct watched *focus = session->watch->focus;
	const uint64_t address = session->outlook.viewport.cursor;
	const struct finding seen = { place_at(focus->space, address),
				      .page = pages_at(focus->space, address) };
	struct space scratch = *focus->space;
	struct finding fresh;
	bool found;

	if (!afresh || !watcher_target(focus))
		return seen;
	scratch.runs = g_array_new(false, false, sizeof(struct run));
	found = address_examine(watcher_target(focus), &scratch, &seen.place, &fresh, NULL);
	g_array_unref(scratch.runs);
	return found ? fresh : seen;
}

/* The picture of a large process has few of its frames. */
static void finding_update(struct session *session)
{
	struct finding *finding = &session->outlook.finding;

	if (session->finding_is_current &&
	    finding->place.address == session->outlook.viewport.cursor)
		return;
	*finding = finding_make(session, false);
	if (run_has_frame(&finding->page) && finding->page.frame == UNKNOWN &&
	    pages_have_frames(session->watch->focus->space))
		*finding = finding_make(session, true);
	session->finding_is_current = true;
}

static void addr_open(struct session *session)
{
	const struct watched *focus = session->watch->focus;
	struct finding finding = finding_make(session, true);
	g_autoptr(GArray) findings = g_array_new(false, false, sizeof(finding));
	struct space space = *focus->space;
	struct draft draft;
	struct term *term = draft_begin(&draft, session->real);

	if (focus->ended_at) {
		term_line(term, "The process has ended, so this is from the last snapshot of it.");
		space.saved_at = g_get_real_time() / G_USEC_PER_SEC;
	} else if (watcher_target(focus) && !term->brief) {
		finding.others = sharers_find(watcher_target(focus), finding.place.region,
					      &finding.page, session->options->source);
	}
	addr_show(term, &space, g_array_append_val(findings, finding));
	g_clear_pointer(&finding.others, g_array_unref);
	pager_open(&session->pager, &draft, false);
}

static void output_open(struct session *session)
{
	g_auto(GStrv) lines = transcript_lines(session->transcript, OUTPUT_PAGED_BYTES);
	struct draft draft;
	struct term *term = draft_begin(&draft, session->real);

	for (char **line = lines; *line; line++) {
		term_left(term, *line, term->width);
		term_newline(term);
	}
	pager_open(&session->pager, &draft, true);
}

static void find(struct session *session, const char *text)
{
	const struct space *space = session->watch->focus->space;
	g_autoptr(GError) error = NULL;
	uint64_t address;

	if (!address_resolve(space, text, &address, &error)) {
		session->remark = g_strdup(error->message);
	} else if (!space_region_at(space, address)) {
		session->remark = g_strdup_printf("Nothing is mapped at 0x%" PRIx64, address);
	} else {
		session->outlook.viewport.cursor = address;
		session->outlook.viewport.zoom = 1;
		session->outlook.follows = false;
	}
}

static void prompt_key(struct session *session, int key)
{
	GString *typed = session->typed;

	if (key == SCREEN_BACKSPACE) {
		const char *last = g_utf8_find_prev_char(typed->str, typed->str + typed->len);

		g_string_truncate(typed, last ? (size_t)(last - typed->str) : 0);
	} else if (key >= ' ' && key <= UCHAR_MAX) {
		g_string_append_c(typed, (char)key);
	}
	if (key != '\n' && key != ESCAPE && key != CONTROL('D'))
		return;
	if (key == '\n' && session->prompt == PROMPT_FIND && typed->len)
		find(session, typed->str);
	if (key != ESCAPE && session->prompt == PROMPT_TYPE &&
	    !transcript_type(session->transcript, g_string_append_c(typed, (char)key)->str))
		session->remark = g_strdup("The command is not reading its input");
	session->prompt = PROMPT_NONE;
	g_string_truncate(typed, 0);
}

/* How far up a key moves, or 0. */
static int key_lines(int key, unsigned int screenful)
{
	switch (key) {
	case SCREEN_UP:
	case 'k':
		return 1;
	case SCREEN_DOWN:
	case 'j':
		return -1;
	case SCREEN_PAGE_UP:
		return (int)screenful;
	case SCREEN_PAGE_DOWN:
		return -(int)screenful;
	default:
		return 0;
	}
}

static bool cursor_key(struct session *session, int key)
{
	struct viewport *viewport = &session->outlook.viewport;
	const struct space *space = session->watch->focus->space;
	const struct range row = viewport_row(viewport, viewport->row)->range;

	if (key_lines(key, viewport->lines))
		viewport_move_up(viewport, space, key_lines(key, viewport->lines));
	else if (key == SCREEN_LEFT || key == 'h')
		viewport_move_across(viewport, space, -1);
	else if (key == SCREEN_RIGHT || key == 'l')
		viewport_move_across(viewport, space, 1);
	else if (key == SCREEN_HOME || key == SCREEN_END)
		viewport->cursor = key == SCREEN_HOME ? row.start : row.end - PAGE_BYTES;
	else if (key != 'n' && key != 'N')
		return false;
	else if (!viewport_skip(viewport, space, key == 'n'))
		session->remark = g_strdup("There are no more pages that way");
	return true;
}

static void command_key(struct session *session, int key)
{
	if (!session->transcript)
		session->remark = g_strdup("That key is for a command: vmview watch -- COMMAND");
	else if (key == 'o')
		output_open(session);
	else if (key == 'i')
		session->prompt = PROMPT_TYPE;
	else
		watcher_step(session->watcher);
}

static void cursor_follow(struct session *session)
{
	const struct watched *focus = session->watch->focus;
	const uint64_t address = watched_history(focus)->last_lit;

	if (session->outlook.follows && space_region_at(focus->space, address))
		session->outlook.viewport.cursor = address;
}

static void picture_key(struct session *session, int key)
{
	struct outlook *outlook = &session->outlook;
	struct draft draft;

	switch (key) {
	case '+':
	case '=':
		viewport_zoom_in(&outlook->viewport);
		break;
	case '-':
	case '_':
		viewport_zoom_out(&outlook->viewport);
		break;
	case ESCAPE:
		outlook->viewport.zoom = 0;
		break;
	case '/':
		session->prompt = PROMPT_FIND;
		break;
	case '\n':
		addr_open(session);
		break;
	case '?':
		watch_show_help(draft_begin(&draft, session->real), session->watch);
		pager_open(&session->pager, &draft, false);
		break;
	case 'f':
		outlook->follows = !outlook->follows;
		cursor_follow(session);
		break;
	case 'a':
		outlook->lighting = (outlook->lighting + 1) % LIGHTINGS;
		break;
	case '\t':
		if (!watcher_focus_next(session->watcher))
			session->remark = g_strdup("There is no other process to show");
		session->finding_is_current = false;
		break;
	case ' ':
	case 'p':
		watcher_toggle_pause(session->watcher);
		break;
	case 's':
	case 'i':
	case 'o':
		command_key(session, key);
		break;
	case 'q':
	case 'Q':
		session->done = true;
		break;
	default:
		outlook->follows &= !cursor_key(session, key);
	}
}

static bool screen_is_big_enough(const struct session *session)
{
	return session->size.line >= WATCH_LINES_MIN && session->size.column >= WATCH_COLUMNS_MIN;
}

static void key_take(struct session *session, int key)
{
	const int lines = key_lines(key, session->size.line - 1);

	g_clear_pointer(&session->remark, g_free);
	if (key == CONTROL('L'))
		screen_forget();
	else if (!screen_is_big_enough(session))
		session->done = key == 'q';
	else if (session->prompt)
		prompt_key(session, key);
	else if (session->pager.lines && lines)
		pager_scroll_up(&session->pager, lines, session->size.line);
	else if (session->pager.lines)
		pager_close(&session->pager);
	else
		picture_key(session, key);
}

/* Returns where the cursor is. */
static struct screen_point picture_show(struct session *session, struct term *term)
{
	g_auto(GStrv) output = session->transcript ?
				       transcript_lines(session->transcript, OUTPUT_LINE_BYTES) :
				       NULL;
	struct screen_point cursor;

	session->outlook.output = output && *output ? output[g_strv_length(output) - 1] : NULL;
	watch_lay_out(term, session->size.line, session->watch, &session->outlook);
	finding_update(session);
	cursor = watch_paint(term, session->watch, &session->outlook);
	session->outlook.output = NULL;
	if (session->prompt) {
		term_styled(term, STYLE_BOLD,
			    session->prompt == PROMPT_FIND ? "Address or symbol: " : "Type: ");
		term_put(term,
			 text_tail(term, session->typed->str, term->width - term->column - 1));
		cursor = (struct screen_point){ session->size.line - 1, term->column };
	} else if (session->remark) {
		term_left(term, session->remark, term->width);
	} else {
		watch_put_keys(term, session->watch, session->transcript);
	}
	term_newline(term);
	return cursor;
}

static void paint(struct session *session)
{
	struct screen_point cursor, *shown = NULL;
	g_autofree char *text = NULL;
	struct draft draft;
	struct term *term;

	session->size = screen_size();
	session->real->width = session->size.column;
	term = draft_begin(&draft, session->real);
	if (!screen_is_big_enough(session)) {
		term_paragraph(term, 0, "The terminal is too small: watch needs %dx%d. q quits.",
			       WATCH_COLUMNS_MIN, WATCH_LINES_MIN);
	} else if (session->pager.lines) {
		pager_show(term, &session->pager, session->size.line);
	} else {
		cursor = picture_show(session, term);
		shown = &cursor;
	}
	text = draft_end(&draft);
	screen_paint(text, shown);
}

void watch_screen_signals(sigset_t *signals)
{
	static const int wanted[] = { SIGHUP,  SIGINT,	SIGQUIT, SIGTERM, SIGPIPE, SIGALRM,
				      SIGUSR1, SIGUSR2, SIGTSTP, SIGCONT, SIGWINCH };
	struct sigaction present;

	for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++)
		if (!sigaction(wanted[i], NULL, &present) && present.sa_handler != SIG_IGN)
			sigaddset(signals, wanted[i]);
}

/* Each key acts on the screen as the one before left it, except that text can be pasted at once. */
static void keys_take(struct session *session)
{
	for (int key = screen_key(); key != SCREEN_NO_KEY;) {
		key_take(session, key);
		if (session->done)
			return;
		key = screen_key();
		if (key == SCREEN_NO_KEY || !session->prompt)
			paint(session);
	}
}

static int converse(struct session *session)
{
	uint64_t painted = 0, fresh;

	for (int signal = 0; !session->done;) {
		if (signal == SIGTSTP || signal == SIGCONT)
			screen_leave();
		if (signal == SIGTSTP)
			watcher_succumb(signal);
		else if (signal && signal != SIGCONT && signal != SIGWINCH)
			return signal;
		if (watcher_update(session->watcher)) {
			session->finding_is_current = false;
			cursor_follow(session);
		}
		fresh = watch_fingerprint(session->watch) +
			(session->transcript ? transcript_size(session->transcript) : 0);
		if (signal || fresh != painted || !session->finding_is_current)
			paint(session);
		painted = fresh;
		keys_take(session);
		signal = session->done ? 0 : watcher_wait(session->watcher, screen_keyboard());
	}
	return 0;
}

/* The heap is where most happens; failing that, the program itself. */
static uint64_t cursor_first(const struct space *space)
{
	const struct object *executable = space_executable(space);

	if (space_region_at(space, space->process.start_brk))
		return space->process.start_brk;
	return executable ? executable->start : 0;
}

int watch_screen_run(struct watcher *watcher, const struct options *options,
		     struct transcript *transcript, enum lighting lighting, GError **error)
{
	AUTO(term) real = options_term(options, stdout);
	g_autoptr(GString) typed = g_string_new(NULL);
	const struct space *space = watcher_watch(watcher)->focus->space;
	struct session session = {
		watcher,
		watcher_watch(watcher),
		options,
		transcript,
		{ { .cursor = cursor_first(space) }, lighting, .follows = !space->saved_at },
		.real = real,
		.typed = typed,
	};
	int signal;

	if (!screen_open(error))
		return 0;
	signal = converse(&session);
	screen_leave();
	g_clear_pointer(&session.outlook.viewport.rows, g_array_unref);
	pager_close(&session.pager);
	g_free(session.remark);
	return signal;
}
