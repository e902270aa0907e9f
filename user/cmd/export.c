// SPDX-License-Identifier: GPL-2.0
#include "cmd/export.h"

#include <errno.h>

#include "source/playback.h"
#include "source/snapshot.h"
#include "source/whole_file.h"
#include "view/folded.h"
#include "view/html.h"
#include "view/picture.h"
#include "view/trace.h"

static const struct {
	struct sink *(*trace_new)(FILE *out);
	void (*space_write)(FILE *out, const struct space *space);
} formats[EXPORT_FORMATS] = {
	[EXPORT_HTML] = { trace_html_new, space_html },
	[EXPORT_FOLDED] = { trace_folded_new, space_folded },
};

/* Folded stacks have no place to say what the recording lacks. */
struct auditor {
	struct sink sink;
	struct tally *tally;
};

static void auditor_take(struct sink *sink, const struct event *event)
{
	tally_add(((struct auditor *)sink)->tally, event);
}

static void recording_export(FILE *in, const char *path, struct sink *sink, struct term *warnings,
			     GError **error)
{
	AUTO(tally) tally = tally_new(BY_NOTHING);
	struct auditor auditor = { { .take = auditor_take, .next = sink }, tally };

	if (playback_run(in, path, &auditor.sink, error))
		trace_losses_print(warnings, tally);
	sink_free(sink);
}

void export_write(FILE *in, const char *path, enum export_format format, const char *out,
		  const struct options *options, GError **error)
{
	AUTO(term) warnings = options_term(options, stderr);
	AUTO(space) space = in ? NULL : snapshot_read(path, error);
	g_autofree char *text = NULL;
	size_t size = 0;
	/* Nothing goes out until all of the input has proved sound. */
	FILE *draft = open_memstream(&text, &size);
	bool whole;

	if (in) {
		recording_export(in, path, formats[format].trace_new(draft), warnings, error);
	} else if (space) {
		formats[format].space_write(draft, space);
		view_notes(warnings, space);
	}
	whole = !ferror(draft);
	whole = !fclose(draft) && whole;
	if (*error)
		return;
	if (!whole)
		fail(error, ENOMEM, "cannot write %s: out of memory", out);
	else if (g_str_equal(out, "-"))
		fwrite(text, 1, size, stdout);
	else
		whole_file_write(out, &(struct piece){ text, size }, 1, error);
}
