// SPDX-License-Identifier: GPL-2.0
#include "source/transcript.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "source/invoker.h"

#define TAB_STOP 8
/* More than a terminal holds, so that one sitting can empty it. */
#define SITTING_READS 64

struct transcript {
	int ours, theirs, ending;
	GThread *thread;
	GMutex lock; /* for the rest */
	GString *text;
	uint64_t size;
};

static void catch_up(struct transcript *transcript)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&transcript->lock);
	GString *text = transcript->text;
	char bytes[4 * KIB];
	ssize_t count;

	for (int i = 0;
	     i < SITTING_READS && (count = read(transcript->ours, bytes, sizeof(bytes))) > 0; i++) {
		g_string_append_len(text, bytes, count);
		transcript->size += (uint64_t)count;
	}
	if (text->len > 2 * TRANSCRIPT_BYTES)
		g_string_erase(text, 0, (ssize_t)(text->len - TRANSCRIPT_BYTES));
}

static void *listen_to(void *context)
{
	struct transcript *transcript = context;
	struct pollfd news[] = { { transcript->ours, POLLIN, 0 },
				 { transcript->ending, POLLIN, 0 } };

	while (poll(news, G_N_ELEMENTS(news), -1) < 0 || !news[1].revents)
		catch_up(transcript);
	return NULL;
}

struct transcript *transcript_new(GError **error)
{
	struct transcript *transcript;
	sigset_t all, before;
	int ours, theirs, result;

	/* The command must own it to open /dev/stdout. */
	invoker_enter();
	result = openpty(&ours, &theirs, NULL, NULL, &(struct winsize){ 24, 80, 0, 0 });
	invoker_leave();
	if (result) {
		fail_errno(error, "cannot make a terminal for the command");
		return NULL;
	}
	fcntl(ours, F_SETFD, FD_CLOEXEC);
	fcntl(theirs, F_SETFD, FD_CLOEXEC);
	fcntl(ours, F_SETFL, O_NONBLOCK);
	transcript = g_new(struct transcript, 1);
	*transcript = (struct transcript){ ours, theirs, eventfd(0, EFD_CLOEXEC),
					   .text = g_string_new(NULL) };
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	transcript->thread = g_thread_new("transcript", listen_to, transcript);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	return transcript;
}

void transcript_free(struct transcript *transcript)
{
	eventfd_write(transcript->ending, 1);
	g_thread_join(transcript->thread);
	close(transcript->ours);
	close(transcript->theirs);
	close(transcript->ending);
	g_string_free(transcript->text, true);
	g_free(transcript);
}

int transcript_terminal(const struct transcript *transcript)
{
	return transcript->theirs;
}

bool transcript_type(struct transcript *transcript, const char *text)
{
	return write(transcript->ours, text, strlen(text)) == (ssize_t)strlen(text);
}

uint64_t transcript_size(struct transcript *transcript)
{
	G_GNUC_UNUSED g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&transcript->lock);

	return transcript->size;
}

/* A line that is written over, as by a progress bar, keeps its last form. */
static char *make_plain(const char *at, const char *end)
{
	GString *plain = g_string_new(NULL);
	size_t line = 0;

	for (; at < end; at++) {
		if (at[0] == '\033' && at[1] == '[') {
			for (at += 2; at < end && *at < '@';)
				at++;
		} else if (*at == '\t') {
			g_string_append_printf(
				plain, "%*s", (int)(TAB_STOP - (plain->len - line) % TAB_STOP), "");
		} else if (*at == '\r') {
			if (at[1] && at[1] != '\r' && at[1] != '\n')
				g_string_truncate(plain, line);
		} else if (*at) {
			g_string_append_c(plain, *at);
			line = *at == '\n' ? plain->len : line;
		}
	}
	return g_string_free(plain, false);
}

char **transcript_lines(struct transcript *transcript, size_t bytes)
{
	const GString *text = transcript->text;
	g_autofree char *plain = NULL;

	catch_up(transcript);
	g_mutex_lock(&transcript->lock);
	plain = make_plain(text->str + text->len - MIN(bytes, text->len), text->str + text->len);
	g_mutex_unlock(&transcript->lock);
	if (g_str_has_suffix(plain, "\n"))
		plain[strlen(plain) - 1] = '\0';
	return g_strsplit_set(plain, "\n", -1);
}
