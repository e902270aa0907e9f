// SPDX-License-Identifier: GPL-2.0
// Numbers in words, as the terminal has them, and a little arithmetic. Unknown is null, and "?".
/* exported PAGE, format, sum, countBelow, commonest */
'use strict';

const PAGE = 4096;

const format = {
	count: count => count === null ? '?' : count.toLocaleString('en-US'),
	plural: (count, noun) => `${format.count(count)} ${noun}${count === 1 ? '' : 's'}`,
	hex: (page, offset = 0) => (BigInt(page) * BigInt(PAGE) + BigInt(offset)).toString(16),

	size(bytes) {
		let value = bytes / 1024, unit = 0;

		if (!bytes)
			return format.count(bytes);
		if (value < 10000)
			return `${Math.floor(value)}K`;
		for (; value >= 1024; unit++)
			value /= 1024;
		return (value < 100 ? Math.floor(value * 10) / 10 : Math.floor(value)) + 'KMGTPE'[unit];
	},

	duration(ns, digits = 3) {
		const [scale, unit] = ns >= 1e9 ? [1e9, 's'] : ns >= 1e6 ? [1e6, 'ms'] : [1e3, 'µs'];

		return ns ? `${Number((ns / scale).toPrecision(digits))} ${unit}` : format.count(ns);
	},
};

// A sum with an unknown term is unknown.
function sum(items, valueOf) {
	return items.map(valueOf).reduce((total, value) =>
		total === null || value === null ? null : total + value, 0);
}

// How many items, which ascend by that key, lie below the value.
function countBelow(items, key, value) {
	let low = 0, high = items.length;

	while (low < high) {
		const middle = (low + high) >> 1;

		if (items[middle][key] < value)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

// The key of a Map's largest count.
function commonest(counts) {
	return [...counts].reduce((best, entry) => entry[1] > best[1] ? entry : best)[0];
}
