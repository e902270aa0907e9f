// SPDX-License-Identifier: GPL-2.0
// Faults as marks on a canvas. They are stamped straight into its pixels, and only once at each
// spot, because a browser takes seconds to draw 200,000 paths.
/* global el, canvasFit, markDraw */
/* exported Scatter */
'use strict';

const HOVER_REACH = 7;

// The pixels of a mark, as { offset, alpha } from its centre in an image of that width.
function stampOf(shown, size, width) {
	const canvas = el('canvas'), context = canvasFit(canvas, size, size);
	const side = canvas.width, half = side >> 1, dots = [];

	markDraw(context, shown, 0, 0, size);
	context.getImageData(0, 0, side, side).data.forEach((alpha, byte) => {
		const pixel = byte >> 2;

		if (byte % 4 === 3 && alpha)
			dots.push({ x: pixel % side - half, alpha: alpha / 255,
				offset: (Math.floor(pixel / side) - half) * width + pixel % side - half });
	});
	return { dots, rgb: [1, 3, 5].map(at => parseInt(shown.colour.substr(at, 2), 16)) };
}

class Scatter {
	// `rules` are the x of upright lines.
	constructor(canvas, rows, rules) {
		this.width = canvas.clientWidth;
		this.spots = new Array(this.width * (rows.height + 1)).fill(null);
		this.context = canvasFit(canvas, this.width, rows.height + 1);
		rows.rule(this.context, this.width);
		this.context.fillStyle = '#c3ccd8';
		for (const x of rules)
			this.context.fillRect(Math.round(x), 0, 1, rows.height);
	}

	// Where faults share a spot, `rank(fault)` says which is shown: the lowest.
	add(fault, x, y, rank) {
		const spot = Math.round(y) * this.width + Math.min(Math.round(x), this.width - 1);

		if (!this.spots[spot] || rank(fault) < rank(this.spots[spot]))
			this.spots[spot] = fault;
	}

	// `marks` is in the order of drawing.
	draw(marks, size) {
		const { width, height } = this.context.canvas;
		const image = this.context.getImageData(0, 0, width, height), pixels = image.data;
		const spotsOf = new Map(marks.map(shown => [shown, []]));

		this.spots.forEach((fault, spot) => fault && spotsOf.get(fault.kind.mark).push(spot));
		for (const [shown, spots] of spotsOf) {
			const { dots, rgb } = stampOf(shown, size, width);

			for (const spot of spots) {
				const x = Math.round(spot % this.width * devicePixelRatio);
				const centre = Math.round(Math.floor(spot / this.width) * devicePixelRatio) * width + x;

				for (const dot of dots) {
					const byte = 4 * (centre + dot.offset);

					for (let i = 0; i < 3 && x + dot.x >= 0 && x + dot.x < width; i++)
						pixels[byte + i] += (rgb[i] - pixels[byte + i]) * dot.alpha;
				}
			}
		}
		this.context.putImageData(image, 0, 0);
	}

	// { fault, x, y }, or null if none is within reach.
	nearest(nearX, nearY) {
		let best = null, least = HOVER_REACH;

		for (let y = Math.round(nearY) - HOVER_REACH; y <= nearY + HOVER_REACH; y++) {
			for (let x = Math.round(nearX) - HOVER_REACH; x <= nearX + HOVER_REACH; x++) {
				const fault = x >= 0 && x < this.width && this.spots[y * this.width + x];
				const distance = Math.hypot(x - nearX, y - nearY);

				if (fault && distance < least)
					[best, least] = [{ fault, x, y }, distance];
			}
		}
		return best;
	}
}
