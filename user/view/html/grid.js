// SPDX-License-Identifier: GPL-2.0
// The pages of each row as cells, from its bottom left. Where they do not fit, a cell is several.
/* global Rows, canvasFit, markDraw, format, tip */
/* exported Grid */
'use strict';

const CELL_SIZES = [12, 10, 8, 7, 6, 5];

class Grid {
	// `describe(cell, facts)` gives the details of a cell, starting from those of its place.
	constructor(canvas, rows, describe) {
		const width = canvas.clientWidth;

		this.rows = rows;
		this.layouts = new Map();
		this.count = 0;
		for (const row of rows.list)
			this.layouts.set(row, this.layOut(row, width));
		this.drawn = new Array(this.count).fill(null);
		this.context = canvasFit(canvas, width, rows.height + 1);
		rows.rule(this.context, width);
		tip.attach(canvas, event => this.details(event, describe));
	}

	layOut(row, width) {
		const across = size => Math.floor(width / size);
		const room = size => across(size) * Math.floor((row.height - 2) / size);
		const size = CELL_SIZES.find(fitting => room(fitting) >= row.pages) || 5;
		const span = 2 ** Math.max(0, Math.ceil(Math.log2(row.pages / room(size))));
		const cells = Math.ceil(row.pages / span);
		const lines = Math.ceil(cells / across(size));
		const bottom = row.top + Math.ceil((row.height + lines * size) / 2);

		this.count += cells;
		return { size, span, cells, bottom, across: across(size), first: this.count - cells };
	}

	// Calls visit(cell, pages, whole) for each cell that holds some of the range, from each region.
	cover(start, end, visit) {
		const { regions } = this.rows;

		for (let i = this.rows.indexFrom(start); i < regions.length && regions[i].start < end; i++) {
			const region = regions[i], { first, span } = this.layouts.get(region.row);
			const low = region.first + Math.max(start, region.start) - region.start;
			const high = region.first + Math.min(end, region.end) - region.start;

			for (let cell = Math.floor(low / span); cell * span < high; cell++) {
				const bottom = cell * span, top = Math.min(bottom + span, region.row.pages);

				visit(first + cell, Math.min(high, top) - Math.max(low, bottom),
					low <= bottom && high >= top);
			}
		}
	}

	// Only the cells that changed are drawn.
	paint(markOf) {
		this.rows.list.forEach((row, index) => {
			const { size, cells, bottom, across, first } = this.layouts.get(row);

			this.context.fillStyle = Rows.stripe(index);
			for (let cell = 0; cell < cells; cell++) {
				const shown = markOf(first + cell);

				if (shown === this.drawn[first + cell])
					continue;
				const x = cell % across * size, y = bottom - (Math.floor(cell / across) + 1) * size;

				this.drawn[first + cell] = shown;
				this.context.fillRect(x, y, size, size);
				markDraw(this.context, shown, x + 0.5, y + 0.5, size - 1);
			}
		});
	}

	details({ offsetX, offsetY }, describe) {
		const row = this.rows.rowAt(offsetY);

		if (!row)
			return null;
		const { size, span, cells, bottom, across, first } = this.layouts.get(row);
		const column = Math.floor(offsetX / size);
		const cell = Math.floor((bottom - offsetY - 0.5) / size) * across + column;

		if (column < 0 || column >= across || cell < 0 || cell >= cells)
			return null;
		const { region, page } = Rows.locate(row, cell * span);
		const pages = Math.min(span, row.pages - cell * span);

		return describe(first + cell, {
			cell: `${format.plural(pages, 'page')} at 0x${format.hex(page)}`,
			in: region.name,
		});
	}
}
