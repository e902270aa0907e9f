// SPDX-License-Identifier: GPL-2.0
#include "view/screen.h"

#define NCURSES_NOMACROS
#include <curses.h>
#include <dlfcn.h>
#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CURSES_LIBRARY "libncursesw.so." G_STRINGIFY(NCURSES_VERSION_MAJOR)
#define ESCAPE_WAIT_MS 50

/* From <term.h>, whose macros claim such words as `lines` and `columns`. */
int setupterm(const char *type, int fd, int *status);

/* clang-format off */
#define CURSES_FUNCTIONS(X) \
	X(setupterm) X(tigetstr) X(newterm) X(endwin) X(isendwin) X(cbreak) X(noecho) X(keypad) \
	X(nodelay) X(set_escdelay) X(typeahead) X(start_color) X(use_default_colors) X(init_pair) \
	X(wgetch) X(resize_term) X(clearok) X(wmove) X(wclrtobot) X(wattr_set) X(waddnstr) \
	X(curs_set) X(wrefresh)
/* clang-format on */
#define DECLARE(function) typeof(&function) function;
#define LOAD(function) &&(curses.function = dlsym(library, #function))

static struct {
	CURSES_FUNCTIONS(DECLARE)
	WINDOW **window;
	FILE *keyboard;
	struct screen_point size;
} curses;

static bool curses_load(GError **error)
{
	void *library = dlopen(CURSES_LIBRARY, RTLD_LAZY);

	if (library CURSES_FUNCTIONS(LOAD) && (curses.window = dlsym(library, "stdscr")))
		return true;
	return fail(error, ENOENT, "cannot draw without ncurses (%s); install libncursesw%d",
		    dlerror(), NCURSES_VERSION_MAJOR);
}

bool screen_find(GError **error)
{
	const char *type = getenv("TERM");
	int status;

	if (!isatty(STDOUT_FILENO) || !type || !*type || !curses_load(error))
		return false;
	if (curses.setupterm(type, STDOUT_FILENO, &status) == ERR && status <= 0)
		return fail(error, ENOENT,
			    "this machine does not know the terminal type '%s'; try TERM=xterm",
			    type);
	if (!curses.tigetstr("cup"))
		return false;
	curses.keyboard = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
	return curses.keyboard;
}

static void on_crash(int number)
{
	screen_leave();
	raise(number);
}

bool screen_open(GError **error)
{
	static const int crashes[] = { SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP };
	const struct sigaction crash = { .sa_handler = on_crash, .sa_flags = SA_RESETHAND };
	/* If ncurses finds SIGTSTP its own, it ignores it while painting, and one pending is lost.
	 */
	const sighandler_t suspend = signal(SIGTSTP, SIG_IGN);
	const SCREEN *opened;

	/* Views write UTF-8 whatever the locale, which sudo often resets. */
	setlocale(LC_CTYPE, "C.UTF-8");
	opened = curses.newterm(NULL, stdout, curses.keyboard);
	signal(SIGTSTP, suspend);
	if (!opened)
		return fail(error, ENOTTY, "cannot take over the terminal");
	for (size_t i = 0; i < G_N_ELEMENTS(crashes); i++)
		sigaction(crashes[i], &crash, NULL);
	curses.cbreak();
	curses.noecho();
	curses.keypad(*curses.window, true);
	curses.nodelay(*curses.window, true);
	curses.set_escdelay(ESCAPE_WAIT_MS);
	curses.typeahead(-1);
	curses.start_color();
	curses.use_default_colors();
	for (short color = COLOR_RED; color <= COLOR_CYAN; color++)
		curses.init_pair(color, color, -1);
	return true;
}

void screen_leave(void)
{
	if (!curses.isendwin())
		curses.endwin();
}

int screen_keyboard(void)
{
	return fileno(curses.keyboard);
}

int screen_key(void)
{
	static const struct {
		int theirs, ours;
	} keys[] = {
		{ KEY_UP, SCREEN_UP },	       { KEY_DOWN, SCREEN_DOWN },
		{ KEY_LEFT, SCREEN_LEFT },     { KEY_RIGHT, SCREEN_RIGHT },
		{ KEY_PPAGE, SCREEN_PAGE_UP }, { KEY_NPAGE, SCREEN_PAGE_DOWN },
		{ KEY_HOME, SCREEN_HOME },     { KEY_END, SCREEN_END },
		{ KEY_ENTER, '\n' },	       { KEY_BACKSPACE, SCREEN_BACKSPACE },
		{ '\b', SCREEN_BACKSPACE },    { '\177', SCREEN_BACKSPACE },
		{ ERR, SCREEN_NO_KEY },
	};
	const int key = curses.wgetch(*curses.window);

	for (size_t i = 0; i < G_N_ELEMENTS(keys); i++)
		if (key == keys[i].theirs)
			return keys[i].ours;
	return key > UCHAR_MAX ? SCREEN_OTHER_KEY : key;
}

struct screen_point screen_size(void)
{
	struct winsize size = { 0 };
	struct screen_point now;

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	now = (struct screen_point){ size.ws_row ?: 24, size.ws_col ?: 80 };
	if (memcmp(&now, &curses.size, sizeof(now)) != 0) {
		curses.resize_term((int)now.line, (int)now.column);
		screen_forget();
	}
	return curses.size = now;
}

void screen_forget(void)
{
	curses.clearok(*curses.window, true);
}

/* Follows one "\033[...m", given what comes after its bracket, and returns what comes after it. */
static const char *style_follow(const char *text, attr_t *attributes, short *color)
{
	char *end;

	do {
		const long code = strtol(text, &end, 10);

		if (code > 30)
			*color = (short)(code - 30);
		else if (code == 27)
			*attributes &= ~A_REVERSE;
		else if (code)
			*attributes |= code == 7 ? A_REVERSE : code == 2 ? A_DIM : A_BOLD;
		else
			*attributes = *color = 0;
		text = end + 1;
	} while (*end == ';');
	return text;
}

/* Returns the next line. What this one spills onto it is wiped in its turn. */
static const char *line_paint(const char *text)
{
	attr_t attributes = 0;
	short color = 0;

	while (*text && *text != '\n') {
		const size_t length = strcspn(text, "\033\n");

		curses.wattr_set(*curses.window, attributes, color, NULL);
		curses.waddnstr(*curses.window, text, (int)length);
		text += length;
		if (*text == '\033')
			text = style_follow(text + 2, &attributes, &color);
	}
	return text + (*text == '\n');
}

void screen_paint(const char *lines, const struct screen_point *cursor)
{
	WINDOW *window = *curses.window;

	for (int line = 0; curses.wmove(window, line, 0) == OK; line++) {
		curses.wclrtobot(window);
		lines = line_paint(lines);
	}
	if (cursor)
		curses.wmove(window, (int)cursor->line, (int)cursor->column);
	curses.wrefresh(window);
	curses.curs_set(cursor != NULL);
}
