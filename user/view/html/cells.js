// SPDX-License-Identifier: GPL-2.0
// What each cell of a grid holds at some moment: nothing, a mapping, or its latest fault.
// Going back replays from the start, so the loop over faults touches nothing but typed arrays.
/* global countBelow, faultPages */
/* exported Cells */
'use strict';

const NO_FAULT = -1;

class Cells {
	constructor(grid, changes, faults) {
		Object.assign(this, { grid, changes, faults });
		this.mapped = new Uint8Array(grid.count);
		this.latest = new Int32Array(grid.count);
		// The cells of each fault, from `lows` up to but not including `highs`.
		this.lows = new Int32Array(faults.length).fill(grid.count);
		this.highs = new Int32Array(faults.length);
		faults.forEach((fault, index) => grid.cover(...faultPages(fault), cell => {
			this.lows[index] = Math.min(this.lows[index], cell);
			this.highs[index] = Math.max(this.highs[index], cell + 1);
		}));
		// How many faults come before each change.
		this.turns = changes.map(change => countBelow(faults, 'time', change.time));
		this.rewind();
	}

	rewind() {
		this.mapped.fill(0);
		this.latest.fill(NO_FAULT);
		this.changesDone = this.faultsDone = 0;
	}

	faultAt(cell) {
		return this.latest[cell] === NO_FAULT ? null : this.faults[this.latest[cell]];
	}

	change({ type, start, end }) {
		const region = end === null && this.grid.rows.regionAt(start);
		const stop = region ? region.end : end;

		this.grid.cover(start, stop, (cell, pages, whole) => {
			const fault = type !== 'map' && this.faultAt(cell);

			// Of a cell's many pages, some may stay.
			if (type === 'map' || (type === 'unmap' && whole))
				this.mapped[cell] = type === 'map';
			if (fault && fault.page >= start && fault.page < stop)
				this.latest[cell] = NO_FAULT;
		});
	}

	faultsTake(count) {
		const { lows, highs, latest } = this;

		for (let index = this.faultsDone; index < count; index++)
			for (let cell = lows[index]; cell < highs[index]; cell++)
				latest[cell] = index;
		this.faultsDone = count;
	}

	// To just after the first `count` faults.
	seek(count) {
		if (count < this.faultsDone)
			this.rewind();
		for (; this.turns[this.changesDone] < count; this.changesDone++) {
			this.faultsTake(this.turns[this.changesDone]);
			this.change(this.changes[this.changesDone]);
		}
		this.faultsTake(count);
	}
}
