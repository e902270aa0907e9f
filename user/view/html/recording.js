// SPDX-License-Identifier: GPL-2.0
// The page of a recording. Its tables show the sums that html_trace.c wrote.
/* global CAUSES, CopyOnWrite, Replay, commonest, el, format, heading, section, sortableTable,
   spacesRead, stackedBar, sum, swatch, rankingsSection */
/* exported recordingShow */
'use strict';

const nameColumn = title => ({ title, text: true, value: rank => rank.name });
const faultTime = rank => (rank.untimed ? '≥ ' : '') + format.duration(rank.fault_ns);

function mainCause({ causes }) {
	return Object.keys(causes).length ? commonest(new Map(Object.entries(causes))) : '';
}

function faultColumns(ranks) {
	const most = ranks.reduce((high, rank) => Math.max(high, rank.faults), 1);

	return [
		{ title: 'Faults', value: rank => rank.faults },
		{ title: 'Causes', text: true, value: mainCause, show: (cause, rank) =>
			stackedBar([...CAUSES.values()].map(part => [part, rank.causes[part.name]]), most) },
		{ title: 'Mostly', text: true, value: mainCause, show: cause =>
			cause && el('span.cut', swatch(CAUSES.get(cause)), cause) },
		{ title: 'Pages mapped', value: rank => rank.pages_mapped },
		{ title: 'Major', value: rank => rank.major },
		{ title: 'Time', value: rank => rank.fault_ns, show: (ns, rank) => faultTime(rank) },
	];
}

function phasesSection({ phases, programs }) {
	const ranks = phases.concat(programs.map(program => ({ ...program, story: "exec'd later" })));

	return section('phases', 'Phases', [], sortableTable([nameColumn('Phase'), ...faultColumns(ranks),
		{ title: 'What happened', text: true, value: rank => rank.story }], ranks));
}

function rankingTables({ by }) {
	const ofFaults = (title, ranks) =>
		sortableTable([nameColumn(title), ...faultColumns(ranks)], ranks, 'Faults');

	return {
		'Memory': () => ofFaults('Memory', by.section),
		'Code': () => ofFaults('Code', by.function),
		'Object': () => ofFaults('Object', by.object),
		'Cause': () => ofFaults('Cause', by.cause),
		'System calls': () => sortableTable([
			nameColumn('System call'),
			{ title: 'Calls', value: rank => rank.syscalls },
			{ title: 'Errors', value: rank => rank.syscall_errors },
			{ title: 'Time', value: rank => rank.syscall_ns, show: ns => format.duration(ns) },
			{ title: 'Faults', value: rank => rank.faults },
		], by.syscall, 'Calls'),
	};
}

function processesSection(spaces, replay) {
	const open = space => {
		replay.menu.pick(space);
		replay.element.scrollIntoView();
	};

	return section('processes', 'Processes', el('span.soft', 'Each fork and execve makes an address space'),
		sortableTable([
			{ title: 'Program', text: true, value: space => space.program,
				show: (name, space) => el('button.cut', { onclick: () => open(space) }, name) },
			{ title: 'Pid', value: space => space.pid, show: String },
			{ title: 'Faults', value: space => space.counted },
			{ title: 'Began', value: space => space.time, show: ns => format.duration(ns) },
			{ title: 'Lasted', value: space => space.ended - space.time, show: ns => format.duration(ns) },
			{ title: 'Started by', text: true, show: text => el('div.brief', { title: text }, text),
				value: space => space.command ||
					(space.parent ? `a fork of ${space.parent.pid}` : 'running before the trace') },
		], spaces, 'Faults'));
}

function recordingHeading(report, spaces) {
	const { total, phases } = report, main = phases.findIndex(phase => phase.name === 'main');
	const full = report.full_at === null ? [] : [`The pictures and the list of processes stop at ${
		format.duration(report.full_at)}, when the page was full. Totals, phases and rankings cover it all.`];

	return heading(spaces.length && spaces[0].command || report.program || 'An empty recording',
		`Traced for ${format.duration(report.duration)} on Linux ${report.kernel || '?'}` +
			(spaces.length > 1 ? `, in ${format.count(spaces.length)} address spaces` : ''), {
			'page faults': format.count(total.faults),
			'before main': main >= 0 && format.count(sum(phases.slice(0, main), phase => phase.faults)),
			'major': format.count(total.major),
			'pages mapped': format.count(total.pages_mapped),
			'in faults': faultTime(total),
			'system calls': format.count(total.syscalls),
			'lost': format.count(report.lost),
		}, report.warnings.concat(full));
}

function recordingShow(main, report) {
	const spaces = spacesRead(report.events.splice(0)), forks = CopyOnWrite.subjects(spaces);
	const replay = spaces.length && new Replay(spaces);
	const cow = forks.length && new CopyOnWrite(forks, report.unsharing);

	main.append(...[
		...recordingHeading(report, spaces), replay.element, cow.element, phasesSection(report),
		rankingsSection(rankingTables(report)), spaces.length > 1 && processesSection(spaces, replay),
		el('footer', report.remarks.join(' '), ' Made by vmview report.'),
	].filter(part => part));
	if (replay)
		replay.start(commonest(new Map(spaces.map(space => [space, space.faults.length]))));
	if (cow)
		cow.start();
}
