// SPDX-License-Identifier: GPL-2.0
/* global el, recordingShow, snapshotShow */
'use strict';

function reportUnpack() {
	const text = atob(document.getElementById('data').textContent);
	const bytes = new Uint8Array(text.length);

	for (let i = 0; i < text.length; i++)
		bytes[i] = text.charCodeAt(i);
	return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream('gzip'))).json();
}

addEventListener('DOMContentLoaded', async () => {
	const main = document.querySelector('main');

	try {
		const report = await reportUnpack();

		(report.events ? recordingShow : snapshotShow)(main, report);
	} catch (error) {
		main.append(el('p.warning', 'This report cannot be drawn. The file may be cut short, ' +
			`or the browser older than 2023. ${error}`));
		throw error;
	} finally {
		main.setAttribute('aria-busy', false);
	}
});
