// SPDX-License-Identifier: GPL-2.0
// usage: node bench.js PAGE.html
// How soon a report opens, and how long its frames take under the slider and the pointer.
'use strict';

const Chromium = require('./chromium');

const OPENINGS = 5, FRAMES = 60;

// As tests/bench/race.bash lays it out.
function row(label, times, part, limit) {
	const ms = times.sort((a, b) => a - b)[Math.floor(times.length * part)];

	console.log(`  ${label.padEnd(29)} ${`${ms.toFixed(1)} ms`.padStart(10)}  ${''.padEnd(14)} ${
		`under ${limit} ms`.padEnd(13)} ${ms < limit ? 'met' : 'MISSED'}`);
}

// In the page: from one frame to the next, with the action in each.
async function frameTimes(action, frames) {
	const slider = document.querySelector('#replay input'), plot = document.querySelector('.plot');
	const box = plot.getBoundingClientRect(), times = [];
	const actions = {
		// Backwards, which is the dearer way.
		slide(part) {
			slider.value = slider.max * (1 - part);
			slider.dispatchEvent(new Event('input'));
		},
		hover: part => plot.dispatchEvent(new PointerEvent('pointermove',
			{ clientX: box.left + part * box.width, clientY: box.top + 0.7 * box.height })),
		redraw: () => document.querySelector('#replay .tabs button').click(),
	};

	for (let frame = 0; frame < frames; frame++) {
		const began = performance.now();

		actions[action](frame / frames);
		await new Promise(requestAnimationFrame);
		times.push(performance.now() - began);
	}
	return times;
}

async function main() {
	const browser = await Chromium.start(), openings = [];

	for (let round = 0; round < OPENINGS; round++) {
		await browser.open(process.argv[2]);
		openings.push(await browser.evaluate(() => new Promise(resolve =>
			requestAnimationFrame(() => setTimeout(() => resolve(performance.now()))))));
	}
	console.log(`\nreport: a page of ${(await browser.texts('header dd'))[0]} faults, in Chromium on this machine`);
	row('open, until drawn', openings, 0.5, 2000);
	row('slider, 9 frames in 10', await browser.evaluate(frameTimes, 'slide', FRAMES), 0.9, 34);
	row('hover, 9 frames in 10', await browser.evaluate(frameTimes, 'hover', FRAMES), 0.9, 34);
	row('zoom or change of axis', await browser.evaluate(frameTimes, 'redraw', OPENINGS), 0.5, 200);
	await browser.close();
	if (browser.complaints.length)
		throw new Error(browser.complaints.join('\n'));
}

main();
