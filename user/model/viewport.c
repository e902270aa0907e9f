// SPDX-License-Identifier: GPL-2.0
#include "model/viewport.h"

#include "model/pages.h"

#define ZOOM_STEP 4

static bool row_takes(const struct space *space, struct row *row, const struct row *next)
{
	const struct object *object = row_object(space, row);
	const enum role role = row->part->role;

	if (object != row_object(space, next))
		return false;
	if (object ? object->kind == OBJECT_EXECUTABLE :
		     row->range.end != next->range.start || role != next->part->role ||
			     (role != ROLE_FILE && role != ROLE_VDSO))
		return false;
	row->kind = object ? ROW_OBJECT : ROW_LIKE;
	row->range.end = next->range.end;
	row->count++;
	usage_add(&row->usage, &next->usage);
	return true;
}

void viewport_load(struct viewport *viewport, const struct space *space, unsigned int most)
{
	GArray *rows = viewport->rows ?: g_array_new(false, false, sizeof(struct row));

	viewport->rows = g_array_set_size(rows, 0);
	for (unsigned int i = 0; i < space->regions->len; i++) {
		const struct row row = outline_region(space, i);

		if (space->regions->len <= most || !rows->len ||
		    !row_takes(space, &g_array_index(rows, struct row, rows->len - 1), &row))
			g_array_append_val(rows, row);
	}
}

static uint64_t divide_up(uint64_t amount, uint64_t unit)
{
	return (amount - 1) / unit + 1;
}

static struct range cursor_row(const struct viewport *viewport)
{
	return viewport_row(viewport, viewport->row)->range;
}

/* The zoom at which the whole row is on the screen. */
static uint64_t zoom_widest(const struct viewport *viewport)
{
	uint64_t zoom = 1;

	while (zoom * viewport->grid_cells * viewport->lines < range_pages(cursor_row(viewport)))
		zoom *= 2;
	return zoom;
}

static uint64_t grid_line_bytes(const struct viewport *viewport)
{
	return MIN(viewport->zoom, zoom_widest(viewport)) * PAGE_BYTES * viewport->grid_cells;
}

uint64_t viewport_height(const struct viewport *viewport)
{
	const struct range row = cursor_row(viewport);

	return viewport->zoom ? divide_up(row.end - row.start, grid_line_bytes(viewport)) :
				viewport->rows->len;
}

uint64_t viewport_cursor_line(const struct viewport *viewport)
{
	return viewport->zoom ?
		       (viewport->cursor - cursor_row(viewport).start) / grid_line_bytes(viewport) :
		       viewport->row;
}

struct strip viewport_strip(const struct viewport *viewport, uint64_t line)
{
	struct range range = viewport_row(viewport, viewport->zoom ? viewport->row : line)->range;
	uint64_t bytes;

	if (!viewport->zoom)
		return (struct strip){ range, divide_up(range_pages(range), viewport->strip_cells) *
						      PAGE_BYTES };
	bytes = grid_line_bytes(viewport);
	range.start += line * bytes;
	range.end = range.start + MIN(bytes, range.end - range.start);
	return (struct strip){ range, bytes / viewport->grid_cells };
}

/* Scrolls as little as it can, but after a jump puts the line in the middle. */
static uint64_t scroll(uint64_t lowest, uint64_t line, uint64_t count, uint64_t shown)
{
	if (line + 1 == lowest || line == lowest + shown)
		lowest += line < lowest ? -1 : 1;
	else if (line < lowest || line > lowest + shown)
		lowest = line - MIN(line, shown / 2);
	return MIN(lowest, count - MIN(count, shown));
}

void viewport_fit(struct viewport *viewport)
{
	const GArray *rows = viewport->rows;
	const unsigned int above =
		ranges_first_above(rows->data, rows->len, sizeof(struct row), viewport->cursor);
	struct range row;

	viewport->row = MIN(above, rows->len - 1);
	row = cursor_row(viewport);
	if (viewport->cursor < row.start || viewport->cursor >= row.end)
		viewport->cursor = row.start;
	viewport->lowest_row =
		scroll(viewport->lowest_row, viewport->row, rows->len, viewport->lines);
	viewport->lowest_line =
		viewport->zoom ? scroll(viewport->lowest_line, viewport_cursor_line(viewport),
					viewport_height(viewport), viewport->lines) :
				 viewport->lowest_row;
}

static uint64_t strip_cell(struct strip strip, uint64_t address)
{
	return (address - strip.range.start) / strip.cell_bytes;
}

static void go_to_cell(struct viewport *viewport, const struct space *space, uint64_t line,
		       uint64_t cell)
{
	const struct strip strip = viewport_strip(viewport, line);
	const uint64_t start = strip.range.start +
			       MIN(cell, strip_cell(strip, strip.range.end - 1)) * strip.cell_bytes;
	struct page_cursor pages = pages_begin(
		space, (struct range){ start, MIN(start + strip.cell_bytes, strip.range.end) });
	struct run run;

	viewport->cursor = start;
	while (pages_next(&pages, &run)) {
		if (run.state != VMVIEW_STATE_ABSENT) {
			viewport->cursor = run.start;
			break;
		}
	}
	viewport_fit(viewport);
}

/* Past the edge of a grid lies the next row's. False at the edge of the address space. */
static bool go_to_next_line(struct viewport *viewport, const struct space *space, bool up,
			    uint64_t cell)
{
	uint64_t line = viewport_cursor_line(viewport) + (up ? 1 : -1);

	if (line >= viewport_height(viewport)) {
		if (viewport->row == (up ? viewport->rows->len - 1 : 0))
			return false;
		viewport->row += up ? 1 : -1;
		line = up ? 0 : viewport_height(viewport) - 1;
	}
	go_to_cell(viewport, space, line, cell);
	return true;
}

void viewport_move_across(struct viewport *viewport, const struct space *space, int cells)
{
	const uint64_t line = viewport_cursor_line(viewport);
	const struct strip strip = viewport_strip(viewport, line);
	const uint64_t cell = strip_cell(strip, viewport->cursor) + (uint64_t)cells;

	if (cell <= strip_cell(strip, strip.range.end - 1))
		go_to_cell(viewport, space, line, cell);
	else
		go_to_next_line(viewport, space, cells > 0, cells > 0 ? 0 : UINT64_MAX);
}

void viewport_move_up(struct viewport *viewport, const struct space *space, int lines)
{
	const uint64_t cell = strip_cell(viewport_strip(viewport, viewport_cursor_line(viewport)),
					 viewport->cursor);

	for (int left = abs(lines); left && go_to_next_line(viewport, space, lines > 0, cell);)
		left--;
}

bool viewport_skip(struct viewport *viewport, const struct space *space, bool up)
{
	const struct run *runs = (const struct run *)space->runs->data;
	const unsigned int count = space->runs->len;
	const uint64_t page = page_down(viewport->cursor);
	const unsigned int here = ranges_first_above(runs, count, sizeof(*runs), page);

	for (unsigned int i = up ? here : MIN(here, count - 1); i < count; i += up ? 1 : -1) {
		if ((up ? runs[i].start > page : runs[i].start < page) &&
		    (!i || runs[i - 1].end < runs[i].start)) {
			viewport->cursor = runs[i].start;
			return true;
		}
	}
	return false;
}

void viewport_zoom_in(struct viewport *viewport)
{
	const uint64_t widest = zoom_widest(viewport);

	viewport->zoom = viewport->zoom ? MAX(MIN(viewport->zoom, widest) / ZOOM_STEP, 1) : widest;
}

void viewport_zoom_out(struct viewport *viewport)
{
	viewport->zoom = viewport->zoom < zoom_widest(viewport) ? viewport->zoom * ZOOM_STEP : 0;
}
