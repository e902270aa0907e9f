// SPDX-License-Identifier: GPL-2.0
#include "view/console.h"

#include <errno.h>
#include <glib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

/* The alternate screen, with no cursor and no wrapping. */
#define SCREEN_ON "\033[?1049h\033[?25l\033[?7l"
#define SCREEN_OFF "\033[m\033[?7h\033[?25h\033[?1049l"
#define HOME "\033[H"
#define CLEAR_LINE "\033[2K"
#define ESCAPE '\033'
#define ESCAPE_WAIT_MS 50
#define HEIGHT_USUAL 24

static struct termios original;
static volatile sig_atomic_t has_keys, has_screen;

static void emit(const char *text)
{
	if (write(STDOUT_FILENO, text, strlen(text)) < 0)
		return;
}

/* A signal handler may call this. */
void console_leave(void)
{
	if (has_screen)
		emit(SCREEN_OFF);
	if (has_keys)
		tcsetattr(STDIN_FILENO, TCSANOW, &original);
	has_keys = has_screen = false;
}

static void on_signal(int number)
{
	const int saved = errno;
	struct sigaction ours;

	if (number == SIGWINCH)
		return;
	console_leave();
	sigaction(number, &(struct sigaction){ .sa_handler = SIG_DFL }, &ours);
	raise(number);
	sigaction(number, &ours, NULL);
	errno = saved;
}

void console_open(void)
{
	static const int caught[] = { SIGHUP,  SIGINT,	SIGQUIT, SIGTERM, SIGTSTP, SIGPIPE, SIGALRM,
				      SIGUSR1, SIGUSR2, SIGABRT, SIGSEGV, SIGBUS,  SIGWINCH };
	const struct sigaction ours = { .sa_handler = on_signal,
					.sa_flags = SA_NODEFER | SA_RESTART };

	for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
		sigaction(caught[i], &ours, NULL);
}

void console_take(bool screen)
{
	struct termios keys;

	if (has_screen && !screen)
		console_leave();
	if (!has_keys && !tcgetattr(STDIN_FILENO, &original)) {
		keys = original;
		keys.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
		keys.c_cc[VMIN] = 1;
		keys.c_cc[VTIME] = 0;
		has_keys = true;
		tcsetattr(STDIN_FILENO, TCSANOW, &keys);
	}
	if (screen && !has_screen) {
		has_screen = true;
		emit(SCREEN_ON);
	}
}

void console_paint(const char *lines)
{
	fputs(HOME CLEAR_LINE, stdout);
	/* A newline after the last row would scroll. */
	for (; *lines && lines[1]; lines++) {
		if (*lines == '\n')
			fputs("\r\n" CLEAR_LINE, stdout);
		else
			putchar(*lines);
	}
	fflush(stdout);
}

unsigned int console_height(void)
{
	struct winsize size = { 0 };

	ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
	return size.ws_row ?: HEIGHT_USUAL;
}

static int byte_read(int timeout_ms)
{
	unsigned char byte;

	if (poll(&(struct pollfd){ .fd = STDIN_FILENO, .events = POLLIN }, 1, timeout_ms) <= 0)
		return CONSOLE_REDRAW;
	return read(STDIN_FILENO, &byte, 1) == 1 ? byte : CONSOLE_GONE;
}

int console_key(void)
{
	int key = byte_read(-1);

	if (key != ESCAPE)
		return key;
	key = byte_read(ESCAPE_WAIT_MS);
	if (key != '[' && key != 'O')
		return CONSOLE_REDRAW;
	/* A sequence ends with its first byte from '@' up. */
	while ((key = byte_read(ESCAPE_WAIT_MS)) < '@')
		continue;
	if (key == 'B' || key == 'C')
		return CONSOLE_FORWARD;
	return key == 'A' || key == 'D' ? CONSOLE_BACK : CONSOLE_REDRAW;
}
