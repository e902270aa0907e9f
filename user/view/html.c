// SPDX-License-Identifier: GPL-2.0
/*
 * The document is carried as gzip in base64. That keeps the page small enough to mail, and
 * leaves no character in it that an HTML parser could act on, whatever the names hold.
 */
#define ZLIB_CONST
#include "view/html.h"

#include <zlib.h>

#include "view/escape.h"

#define GZIP_WINDOW (MAX_WBITS + 16)
#define CHUNK (16 * KIB)

#define FILE_TEXT(name) ".incbin \"user/view/html/" name "\"\n"
#define TEXT(text) ".ascii \"" text "\\n\"\n"

/* clang-format off */
asm(".pushsection .rodata\n"
    "html_head:\n"
    FILE_TEXT("page.html")
    TEXT("<style>")
    FILE_TEXT("page.css")
    TEXT("</style><script>")
    FILE_TEXT("format.js")
    FILE_TEXT("widgets.js")
    FILE_TEXT("marks.js")
    FILE_TEXT("rows.js")
    FILE_TEXT("grid.js")
    FILE_TEXT("history.js")
    FILE_TEXT("cells.js")
    FILE_TEXT("scatter.js")
    FILE_TEXT("replay.js")
    FILE_TEXT("cow.js")
    FILE_TEXT("recording.js")
    FILE_TEXT("snapshot.js")
    FILE_TEXT("main.js")
    TEXT("</script><script id=data type=application/gzip>")
    ".byte 0\n"
    ".popsection");
/* clang-format on */

extern const char html_head[];

struct packer {
	FILE *out;
	z_stream zlib;
	int state, saved; /* of the base64 encoder */
};

static void pack(struct packer *packer, const char *bytes, size_t size, int flush)
{
	uint8_t packed[CHUNK];
	char text[2 * CHUNK];

	packer->zlib.next_in = (const uint8_t *)bytes;
	packer->zlib.avail_in = (unsigned int)size;
	do {
		packer->zlib.next_out = packed;
		packer->zlib.avail_out = sizeof(packed);
		deflate(&packer->zlib, flush);
		size = g_base64_encode_step(packed, sizeof(packed) - packer->zlib.avail_out, true,
					    text, &packer->state, &packer->saved);
		fwrite(text, 1, size, packer->out);
	} while (!packer->zlib.avail_out);
}

static ssize_t packer_write(void *packer, const char *bytes, size_t size)
{
	pack(packer, bytes, size, Z_NO_FLUSH);
	return (ssize_t)size;
}

static int packer_close(void *cookie)
{
	struct packer *packer = cookie;
	char text[8];

	pack(packer, NULL, 0, Z_FINISH);
	fwrite(text, 1, g_base64_encode_close(true, text, &packer->state, &packer->saved),
	       packer->out);
	fputs("</script>\n", packer->out);
	deflateEnd(&packer->zlib);
	g_free(packer);
	return 0;
}

struct html *html_new(FILE *out)
{
	static const cookie_io_functions_t packing = { .write = packer_write,
						       .close = packer_close };
	struct packer *packer = g_new0(struct packer, 1);
	struct html *html = g_new(struct html, 1);

	fputs(html_head, out);
	packer->out = out;
	html->data = fopencookie(packer, "w", packing);
	if (!html->data || deflateInit2(&packer->zlib, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW,
					MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		g_error("out of memory");
	html->json = json_new(html->data);
	return html;
}

void html_free(struct html *html)
{
	json_free(html->json);
	fclose(html->data);
	g_free(html);
}

void html_text(struct json *json, const char *key, const char *text)
{
	g_autofree char *plain = text ? text_escape(text) : NULL;

	json_string(json, key, plain);
}
