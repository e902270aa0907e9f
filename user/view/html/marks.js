// SPDX-License-Identifier: GPL-2.0
// How each cause of a fault and each state of a page is drawn. The colours are Okabe and Ito's,
// which the colour-blind can tell apart, and marks that share a colour differ in shape.
/* global el, canvasFit, format, tip */
/* exported CAUSES, PAGE_KINDS, UNTOUCHED, UNMAPPED, SHARED, markDraw, swatch, legendEntry,
   stackedBar */
'use strict';

const COLOURS = {
	green: '#009e73', blue: '#0072b2', sky: '#56b4e9', orange: '#e69f00', red: '#d55e00',
	purple: '#cc79a7', grey: '#7c8796', silver: '#b4bdca', pale: '#e2e6ec', black: '#000000',
};

// In a box of 10 by 10.
const SHAPES = {
	square: 'M.5.5h9v9h-9z',
	frame: 'M.5.5h9v9h-9zM3 3v4h4V3z',
	disc: 'M0 5a5 5 0 0 1 10 0a5 5 0 0 1-10 0z',
	ring: 'M0 5a5 5 0 0 1 10 0a5 5 0 0 1-10 0zM2.6 5a2.4 2.4 0 0 0 4.8 0a2.4 2.4 0 0 0-4.8 0z',
	diamond: 'M5-.5L10.5 5L5 10.5L-.5 5z',
	dot: 'M4 4h2v2H4z',
	up: 'M5 0L10 10H0z',
	down: 'M0 0H10L5 10z',
	plus: 'M3.3 0h3.4v3.3H10v3.4H6.7V10H3.3V6.7H0V3.3h3.3z',
	cross: 'M0 2L2 0L5 3L8 0L10 2L7 5L10 8L8 10L5 7L2 10L0 8L3 5z',
};

function mark(name, colour, shape, meaning) {
	return { name, colour: COLOURS[colour], shape: new Path2D(SHAPES[shape]), meaning };
}

const CAUSES = new Map([
	mark('file-cached', 'blue', 'disc', "mapped a file's page from the page cache"),
	mark('file-read', 'purple', 'down', "waited for a file's page from the disk"),
	mark('file-copy', 'orange', 'diamond', "copied a file's page, for a write"),
	mark('demand-zero', 'green', 'square', 'cleared a page, for a first write'),
	mark('zero-page', 'sky', 'frame', 'mapped the shared page of zeros, for a read'),
	mark('stack-growth', 'green', 'down', 'extended the stack'),
	mark('cow-copy', 'red', 'up', 'copied a page that fork had shared'),
	mark('cow-reuse', 'purple', 'ring', 'let the last owner of a shared page keep it'),
	mark('shmem', 'sky', 'diamond', 'mapped shared memory'),
	mark('shared-write', 'blue', 'plus', 'made a page of a shared mapping writable'),
	mark('swap-in', 'purple', 'plus', 'brought a page back from swap'),
	mark('numa-hint', 'grey', 'diamond', 'had made the page fault, to learn who uses it'),
	mark('other', 'grey', 'ring', 'mapped the vDSO, waited, or found the work done'),
	mark('segv', 'black', 'cross', 'sent SIGSEGV, and does not count this as a fault'),
	mark('bus', 'black', 'plus', 'sent SIGBUS, and does not count this as a fault'),
].map(cause => [cause.name, cause]));

const UNTOUCHED = mark('mapped, no fault', 'pale', 'square');
const UNMAPPED = mark('no known mapping', 'silver', 'dot');
const SHARED = mark('shared until written', 'sky', 'disc');

// By enum page_kind.
const PAGE_KINDS = [
	mark('no page', 'pale', 'square'),
	mark('private RAM', 'orange', 'square'),
	SHARED,
	mark('file page, shareable', 'blue', 'diamond'),
	mark('zero page', 'green', 'frame'),
	mark('in swap', 'purple', 'plus'),
	mark('marker, device or migrating', 'black', 'cross'),
	mark('unknown', 'grey', 'ring'),
];

function markDraw(context, { colour, shape }, x, y, size) {
	context.save();
	context.translate(x, y);
	context.scale(size / 10, size / 10);
	context.fillStyle = colour;
	context.fill(shape);
	context.restore();
}

function swatch(shown) {
	const canvas = el('canvas.mark');

	markDraw(canvasFit(canvas, 12, 12), shown, 1, 1, 10);
	return canvas;
}

function legendEntry(tag, shown, figure) {
	const entry = el(tag, swatch(shown), el('span', shown.name), figure && el('b', figure));

	return shown.meaning ? tip.attach(entry, () =>
		({ title: shown.name, facts: { 'the kernel': shown.meaning } })) : entry;
}

// `parts` are [mark, amount]; `most` fills the bar.
function stackedBar(parts, most, show = format.count) {
	const present = parts.filter(([, amount]) => amount);
	const facts = Object.fromEntries(present.map(([part, amount]) => [part.name, show(amount)]));

	return tip.attach(el('div.stack', present.map(([part, amount]) =>
		el('span', { style: `width: ${100 * amount / most}%; background: ${part.colour}` }))),
	() => present.length ? { title: '', facts } : null);
}
