// SPDX-License-Identifier: GPL-2.0
// usage: node report.js DIRECTORY [FILTER]
// Draws the files that tests/report.bats kept there, works the page as a user would, and compares
// what it shows with `vmview report --json`. Prints TAP.
'use strict';

const assert = require('assert').strict;
const { execFileSync } = require('child_process');
const fs = require('fs');
const path = require('path');
const Chromium = require('./chromium');

const [directory, filter = ''] = process.argv.slice(2);
const PROGRAM = '<img src=x onerror=alert(1)>"\';\\xff\\x0a\\xe2\\x80\\xae 7';
const FUNCTION = '</script><script>alert(2)</script><!--;&lt;';
const RED = [0xd5, 0x5e, 0x00], GREEN = [0x00, 0x9e, 0x73];

const report = (name, ...options) => execFileSync('build/vmview',
	['report', path.join(directory, name), ...options], { encoding: 'utf8', stdio: 'pipe' });
const json = (name, ...options) => report(name, '--json', ...options).trim().split('\n').map(JSON.parse);
const count = number => number.toLocaleString('en-US');
const number = text => Number(text.replace(/[,K]/g, '').replace('–', 0));
const pageOf = fault => `0x${(BigInt(fault.addr) & ~0xfffn).toString(16)}`;

const events = json('launched'), summary = events[events.length - 1];
const parent = events.find(event => event.type === 'exec').pid;
const child = events.find(event => event.type === 'fork').child_pid;
const faultsOf = (pid, cause) => events.filter(event => event.type === 'fault' && event.pid === pid &&
	(!cause || event.cause === cause)).sort((a, b) => a.time_ns - b.time_ns);

let browser;

async function open(name) {
	const page = path.join(directory, `${name}.html`);

	report(name, '--html', page);
	await browser.open(page);
}

// The definitions under the selector, by term.
async function facts(selector) {
	const values = await browser.texts(`${selector} dd`);

	return Object.fromEntries((await browser.texts(`${selector} dt`)).map((term, i) => [term, values[i]]));
}

async function column(section, title) {
	const index = (await browser.texts(`${section} th`)).indexOf(title);

	return browser.texts(`${section} td:nth-child(${index + 1})`);
}

// Where on the screen the canvas has exactly this colour.
async function pixels(selector, colour) {
	const { x, y } = await browser.find(selector);

	return (await browser.evaluate((wanted, rgb) => {
		const canvas = document.querySelector(wanted), found = [];
		const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);

		for (let pixel = 0; pixel < data.length / 4; pixel++)
			if (rgb.every((value, i) => data[4 * pixel + i] === value))
				found.push([pixel % canvas.width, Math.floor(pixel / canvas.width)]);
		return found;
	}, selector, colour)).map(([across, down]) => [x + across, y + down]);
}

// Passes the pointer over the part of a grid that holds the address. Returns each cell's title, by
// its first page.
async function cells(section, canvas, address) {
	await browser.find(canvas);
	return browser.evaluate((within, selector, wanted) => {
		const grid = document.querySelector(selector), tip = document.getElementById('tip'), titles = {};
		const { left, right } = grid.getBoundingClientRect();
		const { top, bottom } = [...document.querySelectorAll(`${within} .labels .row`)].find(row =>
			BigInt(`0x${row.firstChild.textContent}`) <= BigInt(wanted)).getBoundingClientRect();

		for (let clientY = top + 1; clientY < bottom; clientY += 5) {
			for (let clientX = left + 1; clientX < right; clientX += 5) {
				grid.dispatchEvent(new PointerEvent('pointermove', { clientX, clientY }));
				if (!tip.hidden)
					titles[/pages? at (0x[0-9a-f]+)/.exec(tip.querySelector('dd').textContent)[1]] =
						tip.firstChild.textContent.split(':')[0];
			}
		}
		return titles;
	}, section, canvas, address);
}

const titled = (titles, title) => Object.keys(titles).filter(page => titles[page] === title).sort();
const position = async () => (await browser.texts('#replay output'))[0];

const tests = {
	async 'the totals, the legend, the phases and the processes are those of --json'() {
		await open('launched');
		const totals = await facts('header'), own = faultsOf(parent);

		assert.deepEqual([totals['page faults'], totals['pages mapped'], totals['system calls'], totals.lost],
			[summary.faults, summary.pages_mapped, summary.syscalls, 0].map(count));
		assert.deepEqual((await browser.texts('#replay .legend button')).sort(),
			[...new Set(own.map(({ cause }) => cause + count(faultsOf(parent, cause).length)))].sort());
		assert.deepEqual(await column('#phases', 'Phase'), summary.phases.map(phase => phase.name));
		assert.deepEqual((await column('#phases', 'Faults')).map(number), summary.phases.map(phase => phase.faults));
		assert.equal((await browser.texts('#replay .phases div')).length, summary.phases.length);
		assert.deepEqual((await column('#processes', 'Faults')).map(number), [own.length, faultsOf(child).length]);
		await browser.click('#processes tr:nth-child(2) button');
		assert.equal(await position(), `${faultsOf(child).length} of ${faultsOf(child).length}`);
	},

	async 'names stay text'() {
		await open('launched');
		assert.ok((await browser.texts('h1'))[0].includes(FUNCTION));
		assert.ok((await browser.texts('#replay .name')).some(name => name.startsWith(PROGRAM)));
		assert.ok((await browser.texts('#cow td')).some(name => name.startsWith(`${FUNCTION} prefork.c:`)));
		await browser.click('#rankings .tabs button', 'Code');
		assert.ok((await column('#rankings', 'Code')).includes(`${FUNCTION} (${PROGRAM})`));
		assert.deepEqual(await browser.evaluate(() => [document.scripts.length, document.images.length]), [2, 0]);
	},

	async 'a mark tells of its fault when hovered, and the legend hides its cause'() {
		await open('launched');
		await browser.click('#processes tr:nth-child(2) button');
		await browser.click('#replay .tabs button', 'Order');
		const spots = await pixels('.plot canvas', RED), seen = new Set();

		for (const spot of spots.filter((_, index) => index % Math.ceil(spots.length / 12) === 0)) {
			await browser.hover(...spot);
			const shown = await facts('#tip');
			const fault = faultsOf(child, 'cow-copy').find(({ addr }) => addr === shown.write);

			assert.equal(shown.frame, `${fault.old_pfn.toString(16)} → ${fault.new_pfn.toString(16)}`);
			assert.ok(shown.by.includes(fault.syscall || fault.function || ''));
			seen.add(fault);
		}
		assert.ok(seen.size > 5);
		await browser.click('#replay .legend button', 'cow-copy');
		assert.deepEqual(await pixels('.plot canvas', RED), []);
	},

	async 'the slider replays the pages, fault by fault'() {
		await open('launched');
		await browser.click('#replay .tabs button', 'Order');
		const own = faultsOf(parent), table = own.filter(fault => fault.symbol === 'table');
		const { x, y, width, height } = await browser.find('#replay input'), grid = '#replay .figure > canvas';
		const middle = (own.indexOf(table[30]) + 1) / own.length;

		await browser.drag(x + width - 8, y + height / 2, x + 8 + middle * (width - 16), y + height / 2);
		const done = parseInt(await position(), 10);
		const early = table.filter(fault => own.indexOf(fault) < done).map(pageOf);
		const titles = await cells('#replay', grid, table[0].addr);

		assert.ok(early.length > 20 && early.length < 40);
		for (const page of table.map(pageOf))
			assert.equal(titles[page], early.includes(page) ? 'demand-zero' : 'Mapped, and no fault so far');
		await browser.press('ArrowRight', 39);
		assert.equal(await position(), `${done + 1} of ${own.length}`);
		assert.ok((await browser.texts('.now'))[0].includes(own[done].addr));
		await browser.press('Home', 36);
		assert.deepEqual([await position(), await pixels(grid, GREEN)], [`0 of ${own.length}`, []]);
		await browser.click('#replay button', 'Play');
		await browser.until(() => parseInt(document.querySelector('output').value, 10) > 1);
	},

	async 'what is unmapped leaves the picture of pages'() {
		await open('launched');
		const fault = faultsOf(parent).find(({ object }) => object === '/etc/ld.so.cache');
		const titles = await cells('#replay', '#replay .figure > canvas', fault.addr);

		assert.equal(titles[pageOf(fault)], 'No mapping known at this moment');
	},

	async 'a phase or a drag zooms in'() {
		await open('launched');
		await browser.click('#replay .tabs button', 'Order');
		const rows = await browser.texts('#replay .name'), own = faultsOf(parent);

		await browser.click('#replay .phases div:nth-child(2)');
		assert.equal(await position(),
			`${own.filter(({ phase }) => phase === 'execve' || phase === 'loader').length} of ${own.length}`);
		const { x, y, height } = await browser.find('.plot');

		await browser.drag(x + 50, y + 2, x + 50, y + height / 3);
		const zoomed = await browser.texts('#replay .name');

		assert.ok(zoomed.length < rows.length / 2 && zoomed.includes('stack'));
		await browser.click('#replay button', 'Zoom out');
		assert.deepEqual(await browser.texts('#replay .name'), rows);
	},

	async 'the rankings are those of --by, and sort by any column'() {
		await open('launched');
		for (const [tab, by, title, figure] of [['System calls', 'syscall', 'Calls', 'syscalls'],
			['Cause', 'cause', 'Faults', 'faults'], ['Object', 'object', 'Faults', 'faults'],
			['Code', 'function', 'Faults', 'faults'], ['Memory', 'section', 'Faults', 'faults']]) {
			await browser.click('#rankings .tabs button', tab);
			if ((await browser.texts('#rankings table + button')).length)
				await browser.click('#rankings table + button');
			assert.deepEqual((await column('#rankings', title)).map(number),
				json('launched', '--by', by)[0].ranking.map(rank => rank[figure]));
		}
		const mapped = json('launched', '--by', 'section')[0].ranking.map(rank => rank.pages_mapped);

		for (const order of [(a, b) => b - a, (a, b) => a - b]) {
			await browser.click('#rankings th button', 'Pages mapped');
			assert.deepEqual((await column('#rankings', 'Pages mapped')).map(number), mapped.sort(order));
		}
		await browser.click('#rankings th button', 'Memory');
		const names = await column('#rankings', 'Memory');

		assert.deepEqual(names, [...names].sort());
	},

	async 'the copy-on-write grid has each page that either side copied, kept or still shares'() {
		await open('launched');
		const table = (pid, cause) => faultsOf(pid, cause).filter(fault => fault.symbol === 'table').map(pageOf).sort();
		const all = table(parent, 'demand-zero'), captions = await browser.texts('#cow .caption');

		for (const [index, pid, cause, written] of [[1, parent, 'cow-reuse', 5], [2, child, 'cow-copy', 11]]) {
			const titles = await cells('#cow', `#cow .figure > canvas:nth-of-type(${index})`, all[0]);
			const within = title => titled(titles, title).filter(page => all.includes(page));

			assert.deepEqual(within(cause), table(pid, cause));
			assert.deepEqual([cause, 'Shared by the fork, and not written on this side']
				.map(title => within(title).length), [written, 64 - written]);
			assert.ok(captions[index].endsWith(`${pid} from then on: ${faultsOf(pid, 'cow-copy').length} copied, ${
				faultsOf(pid, 'cow-reuse').length} reused`));
		}
		assert.ok((await pixels('#cow .figure > canvas:last-child', RED)).length);
	},

	async 'a process that was already running has regions made from its faults'() {
		await open('attached');
		const { causes } = json('attached', '--summary')[0];

		assert.ok((await browser.texts('#replay .name')).includes(`${PROGRAM} bss`));
		assert.deepEqual([...new Set(await browser.texts('#replay .size'))], ['?']);
		assert.ok((await browser.texts('#cow .caption'))[1].includes(`${causes['cow-copy']} copied`));
	},

	async 'a recording that is cut short, or empty, says so'() {
		for (const size of [4000, 14]) {
			fs.writeFileSync(path.join(directory, 'short'),
				fs.readFileSync(path.join(directory, 'launched')).subarray(0, size));
			await open('short');
			assert.match((await browser.texts('.warning')).join(), /^The recording was cut short/);
			assert.equal((await facts('header')).lost, '?');
		}
	},

	async 'a snapshot has the figures of --json, and its shared pages'() {
		await open('snapshot');
		const [{ totals, regions }] = json('snapshot'), shown = await facts('header');
		const bss = regions.find(region => region.role === 'bss' && region.object.endsWith(' 7'));

		assert.deepEqual([number(shown['in RAM']), number(shown['its own'])],
			[totals.rss / 1024, totals.private / 1024]);
		assert.equal(titled(await cells('#space', '#space .figure > canvas', bss.start), 'shared until written')
			.filter(page => BigInt(page) >= BigInt(bss.start) && BigInt(page) < BigInt(bss.end)).length,
		bss.rss / 4096);
		await browser.click('#rankings .tabs button', 'Object');
		assert.ok((await column('#rankings', 'Object')).includes(PROGRAM));
		assert.equal((await column('#rankings', 'In RAM')).map(number).reduce((a, b) => a + b), totals.rss / 1024);
	},
};

async function main() {
	const chosen = Object.entries(tests).filter(([name]) => new RegExp(filter).test(name));

	console.log(`1..${chosen.length}`);
	browser = await Chromium.start();
	for (const [index, [name, test]] of chosen.entries()) {
		try {
			await test();
			assert.deepEqual(browser.complaints, []);
			console.log(`ok ${index + 1} ${name}`);
		} catch (error) {
			console.log(`not ok ${index + 1} ${name}`);
			console.log([error.stack, ...browser.complaints].join('\n').replace(/^/gm, '# '));
			process.exitCode = 1;
		}
		browser.complaints = [];
	}
	await browser.close();
}

main();
