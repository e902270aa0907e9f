// SPDX-License-Identifier: GPL-2.0
// The address spaces of a recording, from the events that html_events.c writes.
/* global PAGE, CAUSES, format, swatch, countBelow, commonest */
/* exported spacesRead, inherited, regionsOf, faultPages, faultDetails, spaceName */
'use strict';

// Faults outside every known mapping share a region up to this far apart.
const STRAY_PAGES = 4096;

function spacesRead(events) {
	const spaces = [], kinds = [];
	let time = 0, page = 0;

	for (const event of events) {
		if (Array.isArray(event)) {
			const space = spaces[event[0]];

			time += event[3];
			page += event[4];
			space.faults.push({ time, page, kind: kinds[event[1]], tid: event[2], offset: event[5],
				ns: event[6], frames: event.length > 7 ? event.slice(7) : null });
			space.ended = Math.max(space.ended, time);
		} else if (event.type === 'kind') {
			kinds.push({ ...event, mark: CAUSES.get(event.cause) });
		} else if (event.type === 'space') {
			spaces.push({ ...event, parent: spaces[event.parent], ended: event.time, faults: [],
				changes: [], phases: [{ name: event.phase, time: event.time }] });
		} else {
			const space = spaces[event.space];

			space.ended = Math.max(space.ended, event.time);
			if (event.type !== 'exit')
				(event.type === 'phase' ? space.phases : space.changes).push(event);
		}
	}
	for (const space of spaces) {
		for (const list of [space.faults, space.changes, space.phases])
			list.sort((a, b) => a.time - b.time);
		space.counted = space.faults.reduce((count, { kind }) =>
			count + (kind.cause !== 'segv' && kind.cause !== 'bus'), 0);
	}
	return spaces;
}

// The `faults` or `changes` of a space's ancestors that came before it was forked.
function inherited(space, key) {
	const lists = [];

	for (let child = space; child.parent; child = child.parent)
		lists.push(child.parent[key].slice(0, countBelow(child.parent[key], 'time', child.time)));
	return lists.reverse().flat();
}

// Cuts the addresses at the ends of every mapping, and gives each piece to the last that held it.
function mappedPieces(maps) {
	const edges = [...new Set(maps.flatMap(map => [map.start, map.end]))].sort((a, b) => a - b);
	const edgeIndex = new Map(edges.map((edge, index) => [edge, index]));
	const owners = [], skips = edges.map((edge, index) => index);

	// The first piece from this one on that has no owner yet.
	function free(index) {
		while (skips[index] !== index)
			index = skips[index] = skips[skips[index]];
		return index;
	}

	for (const map of [...maps].reverse()) {
		for (let i = free(edgeIndex.get(map.start)); edges[i] < map.end; i = free(i)) {
			owners[i] = map;
			skips[i] = i + 1;
		}
	}
	return edges.flatMap((start, i) => owners[i] ? [{ ...owners[i], start, end: edges[i + 1] }] : []);
}

// What was mapped before the trace, or by a growing stack, is known only from its faults.
function strayPieces(faults, mapped) {
	const pieces = [];
	let last = null;

	for (const { page, kind } of faults.sort((a, b) => a.page - b.page)) {
		const gap = countBelow(mapped, 'start', page);

		if (!last || (page >= last.end && (last.gap !== gap || last.memory !== kind.memory ||
			page - last.end > STRAY_PAGES))) {
			last = { ...kind, start: page, gap, unbounded: true, weight: 0 };
			pieces.push(last);
		}
		last.end = page + 1;
		pieceCount(last, kind);
	}
	return pieces;
}

function pieceCount(piece, kind) {
	piece.weight++;
	piece.kinds = piece.kinds || new Map();
	piece.kinds.set(kind, (piece.kinds.get(kind) || 0) + 1);
}

// Only the faults know what anonymous memory is for, and what a library's first mappings were,
// which are plain files until the loader has made the rest.
function pieceNaming({ object, role, kinds }) {
	const votes = key => commonest([...kinds].reduce((counts, [kind, count]) =>
		counts.set(kind[key], (counts.get(kind[key]) || 0) + count), new Map()));

	if (!object)
		return kinds ? { role: votes('role'), name: votes('memory') } : { role, name: role };
	const known = role === 'file' && kinds && votes('object') === object ? votes('role') : role;

	return { role: known, name: known === 'file' || object[0] === '[' ? object : `${object} ${known}` };
}

// All that was ever mapped, weighed by its faults. Reused addresses have their last user's name.
function regionsOf(changes, faults) {
	const mapped = mappedPieces(changes.filter(change => change.type === 'map'));
	const strays = [], regions = [];

	mapped.forEach(piece => Object.assign(piece, { weight: 0 }));
	for (const fault of faults) {
		const piece = mapped[countBelow(mapped, 'end', fault.page + 1)];

		if (piece && piece.start <= fault.page)
			pieceCount(piece, fault.kind);
		else
			strays.push(fault);
	}
	for (const piece of mapped.concat(strayPieces(strays, mapped)).sort((a, b) => a.start - b.start)) {
		const { start, end, object, perms, weight, unbounded } = piece;
		const last = regions[regions.length - 1], { name, role } = pieceNaming(piece);
		const grown = last && last.unbounded && role === 'stack' && start - last.end < STRAY_PAGES;

		if (last && last.name === name && (grown || (last.end === start && last.perms === perms)))
			Object.assign(last, { end, perms, unbounded, weight: last.weight + weight });
		else
			regions.push({ start, end, name, role, object, perms, weight, unbounded });
	}
	return regions;
}

// The pages that a fault is known to have mapped: which neighbours came along is not recorded.
function faultPages({ page, kind }) {
	const pages = kind.page_size > PAGE && kind.pages !== 1 ? kind.page_size / PAGE : 1;
	const start = page - page % pages;

	return [start, start + pages];
}

function spaceName(space) {
	return `${space.program}, pid ${space.pid}${space.parent ? `, forked from ${space.parent.pid}` : ''}`;
}

// `place` is what a grid says of the cell, if the fault was found through one.
function faultDetails(fault, space, place = {}) {
	const { kind, frames } = fault;
	const phase = space.phases[countBelow(space.phases, 'time', fault.time + 1) - 1];
	const frame = number => number === null ? '?' : number.toString(16);

	return {
		title: [swatch(kind.mark), `${kind.cause}: the kernel ${kind.mark.meaning}`],
		facts: {
			cell: place.cell,
			[kind.access]: `0x${format.hex(fault.page, fault.offset)}`,
			in: kind.symbol ? `${kind.memory}, ${kind.symbol}` : kind.memory,
			by: kind.code,
			thread: fault.tid !== space.pid && String(fault.tid),
			mapped: kind.pages !== 0 && format.plural(kind.pages, 'page'),
			frame: frames && frames.map(frame).join(' → '),
			took: format.duration(fault.ns) + (kind.major ? ', a major fault' : ''),
			at: format.duration(fault.time, 6) + (phase ? `, in ${phase.name}` : ''),
		},
	};
}
