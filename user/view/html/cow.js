// SPDX-License-Identifier: GPL-2.0
// What became of the pages that a fork shared, with parent and child side by side.
/* global CAUSES, SHARED, UNTOUCHED, Grid, Rows, chooser, commonest, countBelow, el, faultDetails, faultPages,
   format, inherited, legendEntry, onWidth, regionsOf, regionsWithin, section, sortableTable,
   spaceName */
/* exported CopyOnWrite */
'use strict';

const COPY = CAUSES.get('cow-copy'), REUSE = CAUSES.get('cow-reuse');
const UNSHARED = { ...UNTOUCHED, name: 'no private page seen' };
// The causes that leave a process with a page of its own, which a fork then shares.
const OWNING = new Set(['demand-zero', 'stack-growth', 'file-copy', 'cow-copy', 'cow-reuse']);

const countOf = (faults, cause) => faults.reduce((count, { kind }) => count + (kind.mark === cause), 0);
const isUnsharing = ({ kind }) => kind.mark === COPY || kind.mark === REUSE;

// The faults that gave the parent the pages that it still owned at the fork.
function owningFaults(child) {
	const releases = inherited(child, 'changes').filter(change => change.type !== 'map');
	const faults = inherited(child, 'faults').filter(({ kind }) => OWNING.has(kind.cause) && !kind.moved)
		.sort((a, b) => a.page - b.page);
	const gone = new Set(), seen = new Set();

	// The latest release of a range decides, so earlier ones need no look.
	for (const { start, end, time } of releases.reverse()) {
		if (seen.has(`${start}-${end}`))
			continue;
		seen.add(`${start}-${end}`);
		for (let i = countBelow(faults, 'page', start); i < faults.length && faults[i].page < end; i++)
			if (faults[i].time < time)
				gone.add(faults[i]);
	}
	return faults.filter(fault => !gone.has(fault));
}

class CopyOnWrite {
	// Each fork's child, and each process that was forked before the trace and still pays for it.
	static subjects(spaces) {
		const parents = new Set(spaces.map(space => space.parent));

		return spaces.filter(space => space.parent || (!parents.has(space) && space.faults.some(isUnsharing)));
	}

	constructor(subjects, ranking) {
		this.copies = new Map(subjects.map(space => [space, countOf(space.faults, COPY)]));
		this.menu = chooser('Fork', subjects,
			space => `${spaceName(space)}: ${format.count(this.copies.get(space))} copied`,
			space => this.open(space));
		this.zoomOut = el('button', { onclick: () => this.draw(null) }, 'Zoom out');
		this.figure = el('div.figure.pair');
		this.element = section('cow', 'Copy on write', [this.zoomOut, this.menu],
			el('div.legend', [SHARED, COPY, REUSE, CAUSES.get('demand-zero'), CAUSES.get('file-copy'),
				UNSHARED].map(shown => legendEntry('span', shown))),
			this.figure, ranking.length && CopyOnWrite.culprits(ranking));
	}

	static culprits(ranking) {
		return sortableTable([
			{ title: 'Code that un-shared pages, in all processes', text: true, value: rank => rank.name },
			{ title: 'Copies', value: rank => rank.causes['cow-copy'] || 0 },
			{ title: 'Copied', value: rank => rank.copied_bytes, show: format.size },
			{ title: 'Reuses', value: rank => rank.causes['cow-reuse'] || 0 },
			{ title: 'Wrote to', text: true, value: ({ detail }) =>
				detail.slice(0, 3).map(memory => memory.name).join(', ') + (detail.length > 3 ? ', …' : '') },
		], ranking, 'Copied');
	}

	// Once the element is on the page.
	start() {
		this.menu.pick(commonest(this.copies));
		onWidth(this.figure, () => this.draw(null));
	}

	open(child) {
		const side = (title, space) => ({ title, space, faults: space.faults
			.slice(countBelow(space.faults, 'time', child.time)).filter(({ kind }) => OWNING.has(kind.cause)) });

		this.shared = owningFaults(child);
		this.sides = child.parent ? [side('Parent', child.parent), side('Child', child)] :
			[side('Process', child)];
		const writes = this.sides.flatMap(({ faults }) => faults.filter(isUnsharing));

		this.regions = regionsOf(inherited(child, 'changes'), this.shared.concat(writes))
			.filter(region => region.weight);
		this.draw(null);
	}

	draw(range) {
		const rows = new Rows(regionsWithin(this.regions, range || { start: 0, end: Infinity }), 380);
		const canvases = this.sides.map(() => el('canvas'));

		this.zoomOut.hidden = !range;
		this.figure.classList.toggle('lone', canvases.length === 1);
		this.figure.replaceChildren(el('div.caption', 'Regions with private pages at the fork'),
			...this.sides.map(({ title, space, faults }) => el('div.caption', el('b', `${title} ${space.pid}`),
				` from then on: ${format.count(countOf(faults, COPY))} copied, ` +
				`${format.count(countOf(faults, REUSE))} reused`)),
			rows.labels(() => ({}), opened => this.draw(opened)), ...canvases);
		this.sides.forEach((side, index) => this.sideDraw(canvases[index], rows, side));
	}

	// A cell shows its first copy; failing that, its first write.
	sideDraw(canvas, rows, { space, faults }) {
		const shared = new Set(), writes = new Map();
		const grid = new Grid(canvas, rows, (cell, place) => {
			if (writes.has(cell))
				return faultDetails(writes.get(cell), space, place);
			return { title: shared.has(cell) ? 'Shared by the fork, and not written on this side' :
				'The trace saw no private page come here', facts: place };
		});

		for (const fault of this.shared)
			grid.cover(...faultPages(fault), cell => shared.add(cell));
		for (const fault of faults)
			grid.cover(...faultPages(fault), cell => {
				if (!writes.has(cell) || (fault.kind.mark === COPY && writes.get(cell).kind.mark !== COPY))
					writes.set(cell, fault);
			});
		grid.paint(cell => writes.has(cell) ? writes.get(cell).kind.mark :
			shared.has(cell) ? SHARED : UNSHARED);
	}
}
