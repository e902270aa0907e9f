// SPDX-License-Identifier: GPL-2.0
// The page's furniture. Names become text nodes, and nothing is ever parsed as HTML.
/* global format */
/* exported el, canvasFit, tip, heading, section, tabs, chooser, sortableTable, rankingsSection,
   onWidth */
'use strict';

// el('div.a.b', { property: value }, ...children); the properties may be left out.
function el(selector, ...children) {
	const [tag, ...classes] = selector.split('.');
	const element = document.createElement(tag);

	if (classes.length)
		element.className = classes.join(' ');
	if (children[0] && children[0].constructor === Object)
		Object.assign(element, children.shift());
	element.append(...children.flat().filter(child => child));
	return element;
}

// Gives the canvas a pixel for each of the screen's, and returns a context that counts in CSS's.
function canvasFit(canvas, width, height) {
	const context = canvas.getContext('2d');

	canvas.width = Math.round(width * devicePixelRatio);
	canvas.height = Math.round(height * devicePixelRatio);
	context.scale(devicePixelRatio, devicePixelRatio);
	return context;
}

const tip = {
	element: document.getElementById('tip'),

	// `content` is { title, facts: { name: text } }, or null to hide it. Empty facts are left out.
	show(event, content) {
		const box = tip.element;

		box.hidden = !content;
		if (!content)
			return;
		box.replaceChildren(el('b', content.title), el('dl', Object.entries(content.facts)
			.filter(([, text]) => text).flatMap(([name, text]) => [el('dt', name), el('dd', text)])));
		box.style.left = box.style.top = 0;
		const place = (at, size, room) => at + size + 24 < room ? at + 16 : Math.max(0, at - size - 16);

		Object.assign(box.style, {
			left: `${place(event.clientX, box.offsetWidth, document.body.clientWidth)}px`,
			top: `${place(event.clientY, box.offsetHeight, innerHeight)}px`,
		});
	},

	attach(element, describe) {
		element.addEventListener('pointermove', event => tip.show(event, describe(event)));
		element.addEventListener('pointerleave', event => tip.show(event, null));
		return element;
	},
};

function heading(title, subtitle, figures, warnings) {
	document.title = `${title} · vmview`;
	return [
		el('header', el('div', el('h1', title), el('p.soft', subtitle)),
			el('dl', Object.entries(figures).map(([name, text]) =>
				text && el('div', el('dt', name), el('dd', text))))),
		...warnings.map(text => el('p.warning', text)),
	];
}

function section(id, title, controls, ...body) {
	return el('section', { id }, el('div.bar', el('h2', title), controls), ...body);
}

// Buttons of which one is down, at first the first.
function tabs(names, choose) {
	const buttons = names.map((name, index) => el('button', {
		ariaPressed: !index,
		onclick() {
			buttons.forEach((button, other) => button.setAttribute('aria-pressed', other === index));
			choose(name);
		},
	}, name));

	return el('div.tabs', buttons);
}

// A menu, hidden if there is no choice. Its `pick` chooses an item as the user would.
function chooser(label, items, nameOf, choose) {
	const menu = el('select', { ariaLabel: label, hidden: items.length < 2 });

	for (const item of items)
		menu.add(new Option(nameOf(item)));
	menu.onchange = () => choose(items[menu.selectedIndex]);
	menu.pick = item => {
		menu.selectedIndex = items.indexOf(item);
		menu.onchange();
	};
	return menu;
}

// A column is { title, value(item), show(value, item), text, left }. Texts sort upwards and numbers
// downwards. `sorted` is the title of the column that the items are in order of, if any.
function sortableTable(columns, unsorted, sorted) {
	const FIRST_ROWS = 15, MORE_ROWS = 500;
	const items = [...unsorted], body = el('tbody');
	const cell = (tag, column, ...content) => el(column.text || column.left ? tag : `${tag}.number`, ...content);
	const more = el('button', { onclick: () => fill(body.rows.length + MORE_ROWS) });
	const heads = columns.map(column =>
		cell('th', column, el('button', { onclick: () => sortBy(column) }, column.title)));

	function fill(count) {
		body.replaceChildren(...items.slice(0, count).map(item => el('tr', columns.map(column => {
			const show = column.show || (column.text ? String : format.count);
			const value = column.value(item);

			return cell('td', column, value === 0 ? '–' : show(value, item));
		}))));
		more.hidden = count >= items.length;
		more.textContent = `Show more: ${format.count(items.length - count)} to go`;
	}

	function sortBy(column) {
		const head = heads[columns.indexOf(column)];
		const rising = head.ariaSort ? head.ariaSort === 'descending' : column.text;

		items.sort((first, second) => {
			const a = column.value(first), b = column.value(second);

			return (rising ? 1 : -1) * ((a > b) - (a < b));
		});
		heads.forEach(other => other.removeAttribute('aria-sort'));
		head.ariaSort = rising ? 'ascending' : 'descending';
		fill(Math.max(body.rows.length, FIRST_ROWS));
	}

	if (sorted)
		sortBy(columns.find(column => column.title === sorted));
	else
		fill(FIRST_ROWS);
	return el('div', el('table', el('thead', el('tr', heads)), body), more);
}

// `tables` has a function for each tab, which makes its table.
function rankingsSection(tables) {
	const holder = el('div', Object.values(tables)[0]());

	return section('rankings', 'Rankings',
		tabs(Object.keys(tables), name => holder.replaceChildren(tables[name]())), holder);
}

// Calls back whenever the element's width changes from what it is now.
function onWidth(element, redraw) {
	let width = element.clientWidth;

	new ResizeObserver(() => {
		if (width !== element.clientWidth)
			requestAnimationFrame(redraw);
		width = element.clientWidth;
	}).observe(element);
}
