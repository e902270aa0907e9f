// SPDX-License-Identifier: GPL-2.0
// An address space as the rows of a figure, high addresses on top and the holes squeezed out.
// A region is { start, end, name, role, object, weight }, in pages; the heavier, the more room.
/* global PAGE, el, format, sum, countBelow, tip */
/* exported Rows, regionsWithin */
'use strict';

const ROWS_MAX = 30;
const ROW_HEIGHT = 17;
const FAR_PAGES = 1 << 18;

function regionsWithin(regions, { start, end }) {
	return regions.filter(region => region.start < end && region.end > start).map(region =>
		({ ...region, start: Math.max(region.start, start), end: Math.min(region.end, end) }));
}

// What is lost by showing two neighbouring groups of regions as one row.
function foldingCost(below, above) {
	const a = below.regions[below.regions.length - 1], b = above.regions[0];

	return (Math.min(below.weight, above.weight) + 8) *
		(b.start - a.end > FAR_PAGES ? 4096 : a.role === b.role ? 8 : 64);
}

// Joins the cheapest neighbours first, in a number of passes that is logarithmic in the weights.
// An object folds all at once, and before it joins anything else.
function fold(regions) {
	const objects = new Map(), objectOf = group => group.regions[group.regions.length - 1].object;
	let groups = regions.map(region => ({ regions: [region], weight: region.weight }));

	for (const { object, weight } of regions)
		objects.set(object, (objects.get(object) || 0) + weight);
	// With no other object in view, there is only this one to open up.
	if (objects.size === 1)
		objects.clear();
	for (let limit = 1; groups.length > ROWS_MAX; limit *= 2) {
		const kept = [], isOpen = object => object && objects.get(object) > limit;
		let excess = groups.length - ROWS_MAX;

		for (const group of groups) {
			const last = kept[kept.length - 1], { object } = group.regions[0];
			const inside = last && object && objects.size && objectOf(last) === object;

			if (last && !isOpen(object) && !isOpen(objectOf(last)) &&
				(inside || (excess > 0 && foldingCost(last, group) <= limit))) {
				group.regions.forEach(region => last.regions.push(region));
				last.weight += group.weight;
				excess--;
			} else {
				kept.push(group);
			}
		}
		groups = kept;
	}
	return groups;
}

function rowName(regions) {
	const heaviest = [...regions].sort((a, b) => b.weight - a.weight);
	const names = [...new Set(heaviest.map(region => region.object || region.name))];

	if (regions.length === 1)
		return regions[0].name;
	if (names.length > 1)
		return names.length > 2 ? `${names[0]} and ${names.length - 1} more` : names.join(', ');
	return regions[0].object ? names[0] : `${names[0]} ×${regions.length}`;
}

// Each row gets `pages`, and each of its regions `row` and `first`: its place among those pages.
class Rows {
	constructor(regions, height) {
		this.regions = regions;
		this.list = fold(regions).reverse();
		this.height = 0;
		const shares = sum(this.list, row => Math.sqrt(row.weight)) || 1;
		const spare = Math.max(height - this.list.length * ROW_HEIGHT, height / 4);

		for (const row of this.list) {
			row.top = this.height;
			row.height = ROW_HEIGHT + Math.round(spare * Math.sqrt(row.weight) / shares);
			row.start = row.regions[0].start;
			row.end = row.regions[row.regions.length - 1].end;
			row.pages = 0;
			for (const region of row.regions) {
				Object.assign(region, { row, first: row.pages });
				row.pages += region.end - region.start;
			}
			this.height += row.height;
		}
	}

	// The index of the first region that ends above the page.
	indexFrom(page) {
		return countBelow(this.regions, 'end', page + 1);
	}

	regionAt(page) {
		const region = this.regions[this.indexFrom(page)];

		return region && region.start <= page ? region : null;
	}

	// The region and address of a row's how-manieth page.
	static locate(row, place) {
		const region = row.regions[countBelow(row.regions, 'first', place + 1) - 1];

		return { region, page: region.start + place - region.first };
	}

	rowAt(y) {
		return this.list[Math.max(0, countBelow(this.list, 'top', y + 0.5) - 1)];
	}

	// A little is kept free at each edge of a row, so that marks stay inside it.
	yOf(region, page) {
		const { top, height, pages } = region.row;

		return top + height - 4 - (height - 7) * (region.first + page - region.start + 0.5) / pages;
	}

	pageAt(y) {
		const row = this.rowAt(y);
		const place = Math.floor((row.top + row.height - 4 - y) / (row.height - 7) * row.pages);

		return Rows.locate(row, Math.min(Math.max(place, 0), row.pages - 1)).page;
	}

	// One element for each row, as high as the row.
	column(className, fill) {
		return el(`div.${className}`, this.list.map((row, index) => {
			const element = el('div.row', { style: `height: ${row.height}px` }, fill(row));
			const below = this.list[index + 1];

			element.classList.toggle('apart', Boolean(below) && row.start - below.end > FAR_PAGES);
			return element;
		}));
	}

	// `factsOf(row)` adds to a row's details. A click on a folded row calls `open`, if given.
	labels(factsOf, open) {
		const labels = this.column('labels', row => [
			el('code', format.hex(row.start)),
			el('i'),
			el('span.name.cut', rowName(row.regions)),
			el('span.size', row.regions.some(region => region.unbounded) ? '?' :
				format.size(row.pages * PAGE)),
		]);

		this.list.forEach((row, index) => {
			const element = labels.children[index];
			const opens = open && row.regions.length > 1;
			const listed = key => [...new Set(row.regions.map(region => region[key]))]
				.filter(text => text).slice(0, 8).join(', ');

			if (opens) {
				element.classList.add('folded');
				element.onclick = () => open({ start: row.start, end: row.end });
			}
			tip.attach(element, () => ({
				title: rowName(row.regions),
				facts: {
					'addresses': `0x${format.hex(row.start)} to 0x${format.hex(row.end)}`,
					'extent': listed('unbounded') && 'unknown: no mapping was seen, only faults',
					'role': listed('role'),
					'may': listed('perms'),
					'path': listed('path'),
					...factsOf(row),
					'folded': opens && `${format.plural(row.regions.length, 'region')}; click to open`,
				},
			}));
		});
		return labels;
	}

	static stripe(index) {
		return index % 2 ? '#f8f9fb' : '#fff';
	}

	// The rows' stripes and rules, behind what a canvas draws.
	rule(context, width) {
		this.list.forEach(({ top, height }, index) => {
			context.fillStyle = Rows.stripe(index);
			context.fillRect(0, top, width, height);
			context.fillStyle = '#dde2e9';
			context.fillRect(0, top, width, 1);
		});
		context.fillRect(0, this.height, width, 1);
	}
}
