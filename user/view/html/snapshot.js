// SPDX-License-Identifier: GPL-2.0
// The page of a snapshot, from the document that html_space.c writes.
/* global PAGE, PAGE_KINDS, Grid, Rows, commonest, el, format, heading, legendEntry, onWidth,
   regionsWithin, section, sortableTable, stackedBar, sum, swatch, rankingsSection */
/* exported snapshotShow */
'use strict';

const NO_PAGE = PAGE_KINDS[0];
const USAGE = { 'Size': 'size', 'In RAM': 'rss', 'Fair share': 'pss', 'Own': 'private', 'Swap': 'swap' };
const NAMED_BY_OWNER = ['stack', 'guard', 'tls', 'heap'];
const pagesSize = pages => format.size(pages * PAGE);

// Calls visit(kind, start, end) for the region's pages, even those that a zoom has cut off.
function runsVisit({ runs, base }, visit) {
	for (let i = 0, page = base; i < runs.length; page += runs[i + 1], i += 2)
		visit(PAGE_KINDS[runs[i]], page, page + runs[i + 1]);
}

// How many pages there are of each kind that is a page at all.
function kindsCount(regions) {
	const counts = new Map(PAGE_KINDS.slice(1).map(kind => [kind, 0]));

	for (const region of regions)
		runsVisit(region, (kind, start, end) =>
			kind !== NO_PAGE && counts.set(kind, counts.get(kind) + end - start));
	return [...counts].filter(([, pages]) => pages);
}

// A cell of several pages shows the commonest kind that is a page, as the terminal's do.
function pagesDraw(canvas, rows) {
	const cells = new Map();
	const markOf = cell => cells.has(cell) ? commonest(cells.get(cell)) : NO_PAGE;
	const grid = new Grid(canvas, rows, (cell, place) => ({
		title: [swatch(markOf(cell)), markOf(cell).name],
		facts: { ...place, holds: cells.has(cell) &&
			[...cells.get(cell)].map(([kind, pages]) => `${format.count(pages)} ${kind.name}`).join('; ') },
	}));

	for (const region of rows.regions)
		runsVisit(region, (kind, start, end) => kind !== NO_PAGE && grid.cover(start, end, (cell, pages) => {
			const counts = cells.get(cell) || new Map();

			cells.set(cell, counts.set(kind, (counts.get(kind) || 0) + pages));
		}));
	grid.paint(markOf);
}

function spaceSection(main, regions) {
	const figure = el('div.figure.still');
	const zoomOut = el('button', { onclick: () => draw(null) }, 'Zoom out');
	const usageOf = row => Object.fromEntries(Object.entries(USAGE).map(([title, key]) =>
		[title.toLowerCase(), format.size(sum(row.regions, region => region[key]))]));

	function draw(range) {
		const rows = new Rows(regionsWithin(regions, range || { start: 0, end: Infinity }), 760);
		const most = Math.max(...rows.list.map(row => row.weight), 1), canvas = el('canvas');

		zoomOut.hidden = !range;
		figure.replaceChildren(el('div.caption', 'Regions, high addresses on top'),
			el('div.caption', 'In RAM'), el('div.caption', 'Pages, from the bottom left of each row'),
			rows.labels(usageOf, draw), rows.column('amounts', row => [
				el('span.size', usageOf(row)['in ram']),
				stackedBar(kindsCount(row.regions), most, pagesSize),
			]), canvas);
		pagesDraw(canvas, rows);
	}

	main.append(section('space', 'The address space', zoomOut, el('div.legend',
		kindsCount(regions).map(([kind, pages]) => legendEntry('span', kind, pagesSize(pages))),
		legendEntry('span', NO_PAGE)), figure));
	draw(null);
	onWidth(figure, () => draw(null));
}

function groupsTable(title, regions, nameOf, ...more) {
	const members = new Map();

	for (const region of regions) {
		const key = nameOf ? nameOf(region) : region;

		if (!members.has(key))
			members.set(key, []);
		members.get(key).push(region);
	}
	const groups = [...members].map(([key, list]) => ({
		...list[0], name: nameOf ? key : key.name, list,
		...Object.fromEntries([...Object.values(USAGE), 'weight'].map(figure =>
			[figure, sum(list, region => region[figure])])),
	}));
	const most = groups.reduce((high, group) => Math.max(high, group.weight), 1);

	return sortableTable([
		{ title, text: true, value: group => group.name }, ...more,
		...Object.entries(USAGE).map(([name, key]) =>
			({ title: name, value: group => group[key], show: format.size })),
		{ title: 'Pages', left: true, value: group => group.weight,
			show: (weight, group) => stackedBar(kindsCount(group.list), most, pagesSize) },
	], groups, 'In RAM');
}

function snapshotShow(main, report) {
	const { total, regions } = report;
	const tables = {
		Region: () => groupsTable('Region', regions, null,
			{ title: 'Start', value: group => group.start, show: page => format.hex(page) },
			{ title: 'May', text: true, value: group => group.perms }),
		Object: () => groupsTable('Object', regions, region => region.object || region.name),
		Role: () => groupsTable('Role', regions, region => region.role),
	};

	for (const region of regions) {
		Object.assign(region, { base: region.start, size: (region.end - region.start) * PAGE });
		if (NAMED_BY_OWNER.includes(region.role))
			region.name = `${region.role}: ${region.name}`;
		region.weight = sum(kindsCount([region]), ([, pages]) => pages);
	}
	main.append(...heading(report.program, `Pid ${report.pid}, ${report.machine}, ${
		format.plural(report.threads, 'thread')}. Saved ${new Date(report.saved_at * 1000).toLocaleString()}`, {
		'of addresses': format.size(total.size),
		'in RAM': format.size(total.rss),
		'fair share': format.size(total.pss),
		'its own': format.size(total.private),
		'in hugetlb pages': total.hugetlb && format.size(total.hugetlb),
		'in swap': format.size(total.swap),
		'page tables': format.size(total.page_tables),
	}, report.warnings));
	spaceSection(main, regions);
	main.append(rankingsSection(tables), el('footer', 'In RAM is RSS. Fair share is PSS: each shared ' +
		'page is divided among its users. Own is not shared. Made by vmview report.'));
}
