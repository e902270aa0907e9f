// SPDX-License-Identifier: GPL-2.0
#include "view/term.h"

#include <sys/ioctl.h>
#include <unistd.h>

#define WIDTH_MIN 80
#define WIDTH_IN_PIPE 100
#define WIDTH_MAX 400

/* Bytes added to a line at a time. One character becomes at most 16: four bytes, each as \xNN. */
#define PIECE_MAX 64

static const struct {
	const char *glyphs;
	char plain;
} plain_glyphs[] = {
	{ "█", '#' },	{ "▒", 'f' },	{ "▓", '=' },	{ "░", ':' },	   { "·", '.' },
	{ "…", '~' },	{ "│┃║", '|' }, { "┊┆╎", ':' }, { "─━╌┄–—", '-' }, { "┌┐└┘├┤┬┴┼╭╮╯╰", '+' },
	{ "→▶▸", '>' }, { "←◀", '<' },	{ "↓▼", 'v' },	{ "↑▲", '^' },	   { "×✗", 'x' },
	{ "●✓", '*' },	{ "○", 'o' },	{ "■", '#' },	{ "¹", '1' },	   { "µ", 'u' },
};

static unsigned int term_columns(FILE *out)
{
	const char *columns = getenv("COLUMNS");
	struct winsize size = { 0 };
	uint64_t width;

	ioctl(fileno(out), TIOCGWINSZ, &size);
	width = (columns ? g_ascii_strtoull(columns, NULL, 10) : 0) ?: size.ws_col ?: WIDTH_IN_PIPE;
	return (unsigned int)CLAMP(width, WIDTH_MIN, WIDTH_MAX);
}

static bool wants_color(FILE *out)
{
	const char *no_color = getenv("NO_COLOR");

	return !(no_color && *no_color) && g_strcmp0(getenv("TERM"), "dumb") && isatty(fileno(out));
}

struct term *term_new(FILE *out, enum color_when color, bool ascii, bool brief)
{
	struct term *term = g_new0(struct term, 1);

	term->out = out;
	term->color = color == COLOR_AUTO ? wants_color(out) : color == COLOR_ALWAYS;
	term->ascii = ascii;
	term->brief = brief;
	term->width = term_columns(out);
	term->line = g_string_sized_new(WIDTH_MAX);
	return term;
}

void term_free(struct term *term)
{
	g_string_free(term->line, true);
	g_free(term);
}

/* Room for more bytes at the line's end. Rows are many and pieces short, so this is inline. */
static inline char *line_reserve(GString *line, size_t size)
{
	const size_t length = line->len;

	if (length + size >= line->allocated_len) {
		g_string_set_size(line, length + size);
		line->len = length;
	}
	return line->str + length;
}

/* Writes the safe form of a character that is not plain ASCII; returns its width. */
static unsigned int render_character(const struct term *term, const char **text, char **out)
{
	const gunichar code = g_utf8_get_char_validated(*text, -1);
	const bool valid = code <= 0x10ffff;
	const size_t size = valid ? (size_t)(g_utf8_next_char(*text) - *text) : 1;
	const char *bytes = *text;

	*text += size;
	if (valid && !term->ascii && g_unichar_isprint(code)) {
		*out = mempcpy(*out, bytes, size);
		return g_unichar_iszerowidth(code) ? 0 : 1 + (unsigned int)g_unichar_iswide(code);
	}
	for (size_t i = 0; term->ascii && size > 1 && i < G_N_ELEMENTS(plain_glyphs); i++) {
		if (g_utf8_strchr(plain_glyphs[i].glyphs, -1, code)) {
			*(*out)++ = plain_glyphs[i].plain;
			return 1;
		}
	}
	for (size_t i = 0; i < size; i++)
		*out += sprintf(*out, "\\x%02x", (uint8_t)bytes[i]);
	return 4 * (unsigned int)size;
}

static inline bool is_plain(char byte)
{
	return byte >= ' ' && byte <= '~';
}

/* U+2500 to U+25BF, which every row is drawn with: printable, and one column wide. */
static inline bool is_box_or_block(const char *text)
{
	const uint8_t *bytes = (const uint8_t *)text;

	return bytes[0] == 0xe2 && bytes[1] >= 0x94 && bytes[1] <= 0x96 &&
	       (bytes[2] & 0xc0) == 0x80;
}

/* Appends as much as fits in `room` columns, and returns the rest. */
static const char *put_within(struct term *term, const char *text, unsigned int room)
{
	GString *line = term->line;
	unsigned int used = 0;

	while (*text) {
		char *const start = line_reserve(line, PIECE_MAX), *out = start;
		const char *rest = text;
		unsigned int width = 1;

		if (is_plain(*text)) {
			const char *const full = start + CLAMP(room - used, 1, PIECE_MAX);

			while (out < full && is_plain(*rest))
				*out++ = *rest++;
			width = (unsigned int)(out - start);
		} else if (!term->ascii && is_box_or_block(text)) {
			out = mempcpy(out, text, 3);
			rest += 3;
		} else {
			width = render_character(term, &rest, &out);
		}
		if (width > room - used)
			break;
		used += width;
		text = rest;
		line->len += (size_t)(out - start);
	}
	term->column += used;
	return text;
}

void term_put(struct term *term, const char *text)
{
	put_within(term, text, UINT_MAX);
}

unsigned int term_text_width(const struct term *term, const char *text)
{
	unsigned int width = 0;

	while (*text) {
		char scratch[PIECE_MAX], *out = scratch;

		if (is_plain(*text)) {
			width++;
			text++;
		} else {
			width += render_character(term, &text, &out);
		}
	}
	return width;
}

G_GNUC_PRINTF(2, 0) static void term_vprintf(struct term *term, const char *format, va_list args)
{
	g_autofree char *text = g_strdup_vprintf(format, args);

	term_put(term, text);
}

void term_printf(struct term *term, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	term_vprintf(term, format, args);
	va_end(args);
}

void term_line(struct term *term, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	term_vprintf(term, format, args);
	va_end(args);
	term_newline(term);
}

void term_style(struct term *term, enum style style)
{
	static const char *const codes[] = {
		[STYLE_PLAIN] = "\033[m",     [STYLE_BOLD] = "\033[0;1m",
		[STYLE_DIM] = "\033[0;2m",    [STYLE_RED] = "\033[0;31m",
		[STYLE_GREEN] = "\033[0;32m", [STYLE_YELLOW] = "\033[0;33m",
		[STYLE_BLUE] = "\033[0;34m",  [STYLE_MAGENTA] = "\033[0;35m",
		[STYLE_CYAN] = "\033[0;36m",
	};

	if (term->color && style != term->style)
		g_string_append(term->line, codes[style]);
	term->style = style;
}

void term_styled(struct term *term, enum style style, const char *text)
{
	const enum style before = term->style;

	term_style(term, style);
	term_put(term, text);
	term_style(term, before);
}

void term_newline(struct term *term)
{
	GString *line = term->line;

	while (line->len && line->str[line->len - 1] == ' ')
		line->len--;
	term_style(term, STYLE_PLAIN);
	*line_reserve(line, 1) = '\n';
	fwrite_unlocked(line->str, 1, line->len + 1, term->out);
	line->len = 0;
	term->column = 0;
}

void term_goto(struct term *term, unsigned int column)
{
	if (column > term->column) {
		const size_t spaces = column - term->column;

		memset(line_reserve(term->line, spaces), ' ', spaces);
		term->line->len += spaces;
		term->column = column;
	}
}

void term_paragraph(struct term *term, unsigned int indent, const char *format, ...)
{
	const enum style style = term->style;
	g_autofree char *text = NULL;
	g_auto(GStrv) words = NULL;
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	words = g_strsplit(text, " ", -1);
	term_goto(term, indent);
	for (char **word = words; *word; word++) {
		const unsigned int width = term_text_width(term, *word);

		if (term->column > indent && term->column + width > term->width) {
			term_newline(term);
			term_style(term, style);
			term_goto(term,
				  width > term->width ? indent : MIN(indent, term->width - width));
		}
		term_put(term, *word);
		term_put(term, " ");
	}
	term_newline(term);
}

void term_legend(struct term *term, enum style style, const char *glyph, const char *meaning)
{
	if (term->column + strlen(meaning) + 3 > term->width)
		term_newline(term);
	term_put(term, " ");
	term_styled(term, style, glyph);
	term_printf(term, " %s  ", meaning);
}

void term_repeat(struct term *term, const char *glyph, unsigned int count)
{
	const size_t start = term->line->len;
	const unsigned int column = term->column;
	size_t size, more;
	char *out;

	if (!count)
		return;
	term_put(term, glyph);
	size = term->line->len - start;
	more = size * (count - 1);
	out = line_reserve(term->line, more);
	for (size_t i = 0; i < more; i++)
		out[i] = term->line->str[start + i];
	term->line->len += more;
	term->column += (term->column - column) * (count - 1);
}

void term_left(struct term *term, const char *text, unsigned int width)
{
	const unsigned int column = term->column;
	const size_t length = term->line->len;

	if (width && *put_within(term, text, width)) {
		term->line->len = length;
		term->column = column;
		put_within(term, text, width - 1);
		term_put(term, "…");
	}
	term_goto(term, column + width);
}

void term_right(struct term *term, const char *text, unsigned int width)
{
	term_goto(term, term->column + width - MIN(width, term_text_width(term, text)));
	term_put(term, text);
}

/* printf would take most of the time of a long table. */
static inline struct formatted format_number(uint64_t value, unsigned int base, bool grouped,
					     const char *suffix)
{
	char reversed[sizeof(struct formatted)];
	struct formatted result;
	size_t count = 0, length = 0;

	do {
		if (grouped && count % 4 == 3)
			reversed[count++] = ',';
		reversed[count++] = "0123456789abcdef"[value % base];
		value /= base;
	} while (value);
	while (count)
		result.text[length++] = reversed[--count];
	while (*suffix)
		result.text[length++] = *suffix++;
	result.text[length] = '\0';
	return result;
}

struct formatted format_hex(uint64_t value)
{
	return format_number(value, 16, false, "");
}

struct formatted format_decimal(uint64_t value)
{
	return format_number(value, 10, false, "");
}

struct formatted format_time(int64_t seconds)
{
	struct formatted result = { "?" };
	struct tm local;

	if (localtime_r(&seconds, &local))
		strftime(result.text, sizeof(result.text), "%F %T", &local);
	return result;
}

struct formatted format_count(uint64_t count)
{
	return count == UNKNOWN ? (struct formatted){ "?" } : format_number(count, 10, true, "");
}

struct formatted format_size(uint64_t bytes)
{
	const char *unit = "MGTPE";
	uint64_t tenths;

	if (bytes == UNKNOWN)
		return format_count(bytes);
	if (bytes < KIB)
		return format_number(bytes, 10, false, bytes ? "B" : "");
	if (bytes < 10000 * KIB)
		return format_number(bytes / KIB, 10, false, "K");
	for (tenths = bytes / KIB * 10 / KIB; tenths >= 10 * KIB; tenths /= KIB)
		unit++;
	if (tenths >= 1000 || tenths % 10 == 0)
		return format_number(tenths / 10, 10, false, (char[]){ *unit, 0 });
	return format_number(tenths / 10, 10, false,
			     (char[]){ '.', (char)('0' + tenths % 10), *unit, 0 });
}
