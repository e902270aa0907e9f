// SPDX-License-Identifier: GPL-2.0
#include "view/event_text.h"

#include <unistd.h>

#include "model/space.h"

const char *object_word(const char *path)
{
	const char *name = path_last_part(path);

	return strncmp(name, "ld-linux", strlen("ld-linux")) ? name : "ld.so";
}

static void add(struct phrase *phrase, const char *separator, const char *word)
{
	if (phrase->count)
		phrase->words[phrase->count++] = separator;
	phrase->words[phrase->count++] = word;
}

static void add_number(struct phrase *phrase, const char *separator, int slot,
		       struct formatted number)
{
	phrase->numbers[slot] = number;
	add(phrase, separator, phrase->numbers[slot].text);
}

void phrase_of_label(struct phrase *phrase, const struct label *label, pid_t pid)
{
	phrase->count = 0;
	if (label->object)
		add(phrase, "", object_word(label->object));
	if (label_part(label))
		add(phrase, " ", label_part(label));
	if (label->guess)
		add(phrase, "", "?");
	/* The main thread's stack needs no number. */
	if (label->tid && label->tid != pid)
		add_number(phrase, " of thread ", 1, format_decimal((uint64_t)label->tid));
	if (label->creator)
		add(phrase, " from ", label->creator);
	/* The code's column names the function that is being run. */
	if (!label->symbol || label->role == ROLE_TEXT)
		return;
	add(phrase, " ", label->symbol);
	if (label->symbol_offset)
		add_number(phrase, "+", 0, format_decimal(label->symbol_offset));
}

static void add_site(struct phrase *phrase, const char *separator, const struct site *site)
{
	if (site->function) {
		add(phrase, separator, site->function);
	} else if (site->object) {
		add(phrase, separator, object_word(site->object));
		add_number(phrase, "+0x", 0, format_hex(site->offset));
	} else if (site->ip != UNKNOWN) {
		add(phrase, separator, "code");
		add_number(phrase, " at ", 0, format_hex(site->ip));
	}
	if (site->file) {
		add(phrase, " ", path_last_part(site->file));
		add_number(phrase, ":", 1, format_decimal(site->line));
	}
}

void phrase_of_site(struct phrase *phrase, const struct site *site)
{
	phrase->count = 0;
	add_site(phrase, "", site);
}

void phrase_of_culprit(struct phrase *phrase, const struct fault_event *fault)
{
	phrase->count = 0;
	if (fault->mode != MODE_USER)
		add(phrase, "", fault->mode == MODE_KERNEL ? "kernel" : "kernel, ahead");
	if (fault->syscall)
		add(phrase, fault->mode == MODE_KERNEL ? ", for " : " for ", fault->syscall);
	add_site(phrase, " in ", fault_culprit(fault));
}

void phrase_put(struct term *term, const struct phrase *phrase)
{
	for (unsigned int i = 0; i < phrase->count; i++)
		term_put(term, phrase->words[i]);
}

static unsigned int phrase_width(const struct term *term, const struct phrase *phrase)
{
	unsigned int width = 0;

	for (unsigned int i = 0; i < phrase->count; i++)
		width += term_text_width(term, phrase->words[i]);
	return width;
}

bool term_is_screen(const struct term *term)
{
	return isatty(fileno(term->out)) || getenv("COLUMNS");
}

void room_make(struct term *term, unsigned int width, unsigned int indent)
{
	if (term->column + width <= term->width)
		return;
	term_newline(term);
	term_goto(term, MIN(indent, term->width - MIN(width, term->width)));
}

void phrase_put_wrapped(struct term *term, const struct phrase *phrase, const char *lead,
			bool wraps, unsigned int indent)
{
	if (!phrase->count)
		return;
	if (wraps)
		room_make(term, (unsigned int)strlen(lead) + phrase_width(term, phrase), indent);
	term_styled(term, STYLE_DIM, lead);
	phrase_put(term, phrase);
}

char *rank_name(const struct rank_key *key)
{
	return g_strconcat(key->object ? object_word(key->object) : "",
			   key->object && key->name ? " " : "",
			   key->name	       ?:
				   key->object ? "" :
						 "?",
			   key->creator ? " from " : "", key->creator, NULL);
}

char *rank_code_name(const struct rank_key *key)
{
	const char *object = key->object ? object_word(key->object) : NULL;
	GString *name = g_string_new(NULL);

	if (key->syscall)
		g_string_printf(name, "kernel, for %s%s", key->syscall, object ? " in " : "");
	if (key->file)
		g_string_append_printf(name, "%s %s:%" PRIu64, key->name ?: "?",
				       path_last_part(key->file), key->line);
	else if (object && key->line)
		g_string_append_printf(name, "%s+0x%" PRIx64, object, key->line);
	else if (object)
		g_string_append_printf(name, "%s (%s)", key->name ?: "no symbol", object);
	else if (!key->syscall)
		g_string_append(name, "code outside any file");
	return g_string_free(name, false);
}

struct formatted format_duration(uint64_t ns)
{
	static const char *const units[] = { "us", "ms", "s" };
	struct formatted result;
	uint64_t tenths = ns / 100;
	size_t unit = 0;
	char *end;

	if (ns == UNKNOWN)
		return format_count(ns);
	for (; tenths >= 10000 && unit + 1 < G_N_ELEMENTS(units); unit++)
		tenths /= 1000;
	result = format_decimal(tenths / 10);
	end = strchr(result.text, '\0');
	if (tenths < 100) {
		*end++ = '.';
		*end++ = (char)('0' + tenths % 10);
	}
	stpcpy(end, units[unit]);
	return result;
}

enum style cause_style(enum cause cause)
{
	static const enum style styles[CAUSES] = {
		[CAUSE_DEMAND_ZERO] = STYLE_GREEN, [CAUSE_STACK_GROWTH] = STYLE_GREEN,
		[CAUSE_FILE_CACHED] = STYLE_BLUE,  [CAUSE_SHMEM] = STYLE_BLUE,
		[CAUSE_FILE_READ] = STYLE_MAGENTA, [CAUSE_SWAP_IN] = STYLE_MAGENTA,
		[CAUSE_FILE_COPY] = STYLE_YELLOW,  [CAUSE_COW_COPY] = STYLE_YELLOW,
		[CAUSE_SEGV] = STYLE_RED,	   [CAUSE_BUS] = STYLE_RED,
	};

	return styles[cause];
}
