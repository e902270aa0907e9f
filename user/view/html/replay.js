// SPDX-License-Identifier: GPL-2.0
// One address space: its regions, its faults by time and address, and its pages as the slider
// leaves them.
/* global CAUSES, UNMAPPED, UNTOUCHED, Cells, Grid, Rows, Scatter, chooser, countBelow, el, faultDetails,
   format, inherited, legendEntry, onWidth, regionsOf, regionsWithin, section, spaceName, swatch,
   tabs, tip */
/* exported Replay */
'use strict';

const PLAY_MS = 8000;
const PLAY_FAULTS_PER_MS = 0.012; // at the least
const SLIDER_STEPS = 100000;
const DRAG_LEAST = 5;
const PLOT_MARGIN = 5;

class Replay {
	constructor(spaces) {
		this.byTime = true;
		this.hidden = new Set();
		this.menu = chooser('Process', spaces,
			space => `${spaceName(space)}: ${format.plural(space.counted, 'fault')}`,
			space => this.open(space));
		this.zoomOut = el('button', { onclick: () => this.zoom(null) }, 'Zoom out');
		this.legend = el('div.legend');
		this.figure = el('div.figure');
		this.element = section('replay', 'Faults, by time and address', [
			this.zoomOut, this.menu,
			tabs(['Time', 'Order'], name => {
				this.byTime = name === 'Time';
				this.draw();
			}),
		], this.legend, this.figure);
	}

	// Once the element is on the page.
	start(space) {
		this.menu.pick(space);
		onWidth(this.figure, () => this.draw());
	}

	open(space) {
		const counts = new Map();

		for (const { kind } of space.faults)
			counts.set(kind.mark, (counts.get(kind.mark) || 0) + 1);
		Object.assign(this, { space, counts, changes: inherited(space, 'changes').concat(space.changes) });
		this.regions = regionsOf(this.changes, space.faults);
		this.legend.replaceChildren(...[...CAUSES.values()].filter(cause => counts.has(cause))
			.map(cause => this.toggle(cause)), legendEntry('span', UNTOUCHED), legendEntry('span', UNMAPPED));
		this.zoom(null);
	}

	toggle(cause) {
		const entry = legendEntry('button', cause, format.count(this.counts.get(cause)));

		entry.ariaPressed = !this.hidden.has(cause);
		entry.onclick = () => {
			if (!this.hidden.delete(cause))
				this.hidden.add(cause);
			entry.ariaPressed = !this.hidden.has(cause);
			this.draw();
		};
		return entry;
	}

	// Narrows the view to times `from` and `to`, or pages `start` and `end`; null undoes it all.
	zoom(bounds) {
		const { faults, time, ended } = this.space;

		this.view = bounds ? { ...this.view, ...bounds } :
			{ from: time, to: ended, start: 0, end: Infinity };
		this.first = bounds ? countBelow(faults, 'time', this.view.from) : 0;
		this.position = this.last = countBelow(faults, 'time', this.view.to + 1);
		this.zoomOut.hidden = !bounds;
		this.draw();
	}

	// The x of a moment that comes after that many faults.
	xOf(time, count) {
		const { from, to } = this.view;
		const part = this.byTime ? (time - from) / (to - from || 1) :
			(count - this.first) / (this.last - this.first || 1);

		return PLOT_MARGIN + Math.min(Math.max(part, 0), 1) * (this.width - 2 * PLOT_MARGIN);
	}

	partAt(x) {
		return Math.min(Math.max((x - PLOT_MARGIN) / (this.width - 2 * PLOT_MARGIN), 0), 1);
	}

	timeAt(x) {
		const { from, to } = this.view;
		const index = Math.floor(this.first + this.partAt(x) * (this.last - this.first));

		if (this.byTime)
			return from + this.partAt(x) * (to - from);
		return index < this.last ? this.space.faults[index].time : to;
	}

	draw() {
		const rows = new Rows(regionsWithin(this.regions, this.view), 560);
		const marks = el('canvas'), pages = el('canvas');
		const phases = el('div.phases'), ticks = el('div.ticks');

		this.pause();
		this.veil = el('div.veil');
		this.plot = el('div.plot', marks, this.veil);
		this.figure.replaceChildren(
			el('div.caption', 'All that was mapped, high addresses on top'), phases,
			el('div.caption', 'Pages, by latest fault'),
			rows.labels(row => ({ faults: format.count(row.weight) }), range => this.zoom(range)),
			this.plot, pages, ticks, ...this.controls());
		this.width = marks.clientWidth;
		this.scatterDraw(marks, rows, this.phasesDraw(phases));
		this.ticksDraw(ticks);
		this.dragWatch(rows);
		this.cells = new Cells(new Grid(pages, rows, (cell, facts) => this.cellDetails(cell, facts)),
			this.changes, this.space.faults);
		this.seek(this.position);
	}

	// Returns the x at which each begins.
	phasesDraw(strip) {
		const { phases, faults, ended } = this.space;

		return phases.flatMap(({ name, time: from }, index) => {
			const to = index + 1 < phases.length ? phases[index + 1].time : ended + 1;
			const [before, after] = [from, to].map(time => countBelow(faults, 'time', time));
			const left = this.xOf(from, before), width = this.xOf(to, after) - left;

			if (to <= this.view.from || from > this.view.to)
				return [];
			strip.append(tip.attach(el('div.cut', {
				style: `left: ${left}px; width: ${width}px`,
				onclick: () => this.zoom({ from, to: to - 1 }),
			}, width > 24 && name), () => ({
				title: name,
				facts: { began: format.duration(from, 6), lasted: format.duration(to - from),
					faults: format.count(after - before) },
			})));
			return [left];
		});
	}

	ticksDraw(axis) {
		const [low, high] = this.byTime ? [this.view.from, this.view.to] : [this.first, this.last];
		const least = Math.max((high - low) * 90 / this.width, 1);
		const step = [1, 2, 5, 10].map(digit => digit * 10 ** Math.floor(Math.log10(least)))
			.find(round => round >= least);

		for (let i = Math.ceil(low / step), n = 0; i * step <= high && n < this.width / 90; i++, n++) {
			const x = this.xOf(i * step, i * step);

			if (x < this.width - 50)
				axis.append(el('span', { style: `left: ${x}px` },
					this.byTime ? format.duration(i * step, 12) : format.count(i * step)));
		}
	}

	scatterDraw(canvas, rows, rules) {
		const scatter = new Scatter(canvas, rows, rules), ring = el('div.ring', { hidden: true });
		const frequency = fault => this.counts.get(fault.kind.mark);
		const count = this.last - this.first;

		for (let index = this.first; index < this.last; index++) {
			const fault = this.space.faults[index], region = rows.regionAt(fault.page);

			if (region && !this.hidden.has(fault.kind.mark))
				scatter.add(fault, this.xOf(fault.time, index + 0.5), rows.yOf(region, fault.page),
					frequency);
		}
		// Rare causes go on top.
		scatter.draw([...this.counts].sort((a, b) => b[1] - a[1]).map(([cause]) => cause),
			count < 300 ? 8 : count < 5000 ? 6 : 4);
		this.plot.append(ring);
		this.plot.onpointerleave = () => { ring.hidden = true; };
		tip.attach(this.plot, event => {
			const found = !event.buttons && scatter.nearest(event.offsetX, event.offsetY);

			ring.hidden = !found;
			if (!found)
				return null;
			ring.style = `left: ${found.x}px; top: ${found.y}px`;
			return faultDetails(found.fault, this.space);
		});
	}

	// A drag zooms in, on whichever axes it moved along.
	dragWatch(rows) {
		const { plot } = this, box = el('div.selection', { hidden: true });
		let origin = null;
		const dragged = ({ offsetX, offsetY }) => [[origin.x, offsetX, this.width],
			[origin.y, offsetY, rows.height]].map(([a, b, most]) => Math.abs(a - b) < DRAG_LEAST ?
			{ low: 0, high: most } : { low: Math.min(a, b), high: Math.max(a, b), moved: true });

		plot.append(box);
		plot.onpointerdown = event => {
			origin = event.button || !rows.height ? null : { x: event.offsetX, y: event.offsetY };
			plot.setPointerCapture(event.pointerId);
		};
		plot.onpointermove = event => {
			if (!origin)
				return;
			const [x, y] = dragged(event);

			box.hidden = !x.moved && !y.moved;
			box.style = `left: ${x.low}px; width: ${x.high - x.low}px;
				top: ${y.low}px; height: ${y.high - y.low}px`;
		};
		plot.onpointerup = event => {
			const [x, y] = origin ? dragged(event) : [{}, {}];

			origin = null;
			if (x.moved || y.moved)
				this.zoom({ from: this.timeAt(x.low), to: this.timeAt(x.high),
					start: rows.pageAt(y.high), end: rows.pageAt(y.low) + 1 });
		};
	}

	controls() {
		this.counter = el('output');
		this.now = el('div.now.cut');
		this.button = el('button', { onclick: () => this.frame ? this.pause() : this.play() }, 'Play');
		this.slider = el('input', { type: 'range', ariaLabel: 'Replay', max: SLIDER_STEPS });
		this.slider.oninput = () => {
			this.pause();
			this.seekPart(this.slider.valueAsNumber / SLIDER_STEPS);
		};
		// The arrow keys go fault by fault, however close together in time.
		this.slider.onkeydown = event => {
			const step = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 }[event.key];

			if (!step)
				return;
			event.preventDefault();
			this.pause();
			this.seek(Math.min(Math.max(this.position + step, this.first), this.last));
		};
		return [el('div.controls', this.counter, this.button), this.slider,
			el('div.caption', 'Drag to zoom; ← → to step'), this.now];
	}

	seekPart(part) {
		const { from, to } = this.view;

		this.seek(this.byTime ?
			countBelow(this.space.faults, 'time', from + part * (to + 1 - from)) :
			Math.round(this.first + part * (this.last - this.first)), part);
	}

	// Shows the space after that many faults. `part` is how far along the axis, if that is known.
	seek(count, part) {
		const { faults } = this.space, fault = faults[count - 1];
		const along = part !== undefined ? part : count === this.last ? 1 :
			count === this.first ? 0 : this.partAt(this.xOf(fault.time, count));

		this.position = count;
		this.slider.value = along * SLIDER_STEPS;
		this.veil.hidden = along === 1;
		this.veil.style.transform = `translateX(${PLOT_MARGIN + along * (this.width - 2 * PLOT_MARGIN)}px)`;
		this.counter.value = `${format.count(count)} of ${format.count(faults.length)}`;
		this.slider.ariaValueText = this.counter.value;
		this.now.replaceChildren(...fault ? [swatch(fault.kind.mark), ' ', el('b', fault.kind.cause),
			` at ${format.duration(fault.time, 4)}: ${fault.kind.access} ` +
			`0x${format.hex(fault.page, fault.offset)} in ${fault.kind.memory}` +
			(fault.kind.code && `, by ${fault.kind.code}`)] : []);
		this.cells.seek(count);
		this.cells.grid.paint(cell => {
			const latest = this.cells.faultAt(cell);

			if (latest && !this.hidden.has(latest.kind.mark))
				return latest.kind.mark;
			return this.cells.mapped[cell] ? UNTOUCHED : UNMAPPED;
		});
	}

	cellDetails(cell, place) {
		const fault = this.cells.faultAt(cell);

		if (fault)
			return faultDetails(fault, this.space, place);
		return { title: this.cells.mapped[cell] ? 'Mapped, and no fault so far' :
			'No mapping known at this moment', facts: place };
	}

	play() {
		const start = this.position < this.last ? this.position : this.first;
		const speed = Math.max((this.last - this.first) / PLAY_MS, PLAY_FAULTS_PER_MS);
		const began = performance.now();
		const step = () => {
			this.seek(Math.min(start + Math.floor((performance.now() - began) * speed), this.last));
			if (this.position < this.last)
				this.frame = requestAnimationFrame(step);
			else
				this.pause();
		};

		this.button.textContent = 'Pause';
		step();
	}

	pause() {
		if (this.button)
			this.button.textContent = 'Play';
		cancelAnimationFrame(this.frame);
		this.frame = 0;
	}
}
