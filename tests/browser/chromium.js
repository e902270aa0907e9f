// SPDX-License-Identifier: GPL-2.0
// Drives a headless Chromium through the DevTools protocol, over a pair of pipes.
'use strict';

const { spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');
const { pathToFileURL } = require('url');

const FLAGS = ['--headless', '--remote-debugging-pipe', '--disable-gpu', '--disable-quic', '--no-first-run',
	'--disable-background-networking', '--disable-component-update', '--disable-sync',
	'--host-resolver-rules=MAP * ~NOTFOUND', '--hide-scrollbars'];
const PATIENCE_MS = 120000;

class Chromium {
	static async start(width = 1360, height = 860) {
		const browser = new Chromium();
		const { targetId } = await browser.send('Target.createTarget', { url: 'about:blank' });

		browser.session = (await browser.send('Target.attachToTarget', { targetId, flatten: true })).sessionId;
		for (const domain of ['Page', 'Runtime', 'Log', 'Network'])
			await browser.send(`${domain}.enable`);
		await browser.resize(width, height);
		return browser;
	}

	constructor() {
		let unread = '', said = '';

		this.profile = fs.mkdtempSync(path.join(os.tmpdir(), 'vmview-chromium.'));
		// Its sandbox refuses to run as root.
		this.process = spawn(process.env.CHROMIUM || 'chromium', [...FLAGS, `--user-data-dir=${this.profile}`,
			...process.getuid() === 0 ? ['--no-sandbox'] : []],
		{ stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
		this.waiting = new Map();
		this.sent = 0;
		this.complaints = [];
		this.process.stderr.on('data', text => { said += text; });
		this.process.stdio[3].on('error', () => {});
		this.process.stdio[4].setEncoding('utf8').on('data', text => {
			const messages = (unread + text).split('\0');

			unread = messages.pop();
			messages.forEach(message => this.receive(JSON.parse(message)));
		});
		this.closed = once(this.process, 'exit').then(() =>
			this.waiting.forEach(settle => settle({ error: { message: `Chromium ended: ${said}` } })));
	}

	// Errors, dialogs and requests for anything but the page itself are kept as complaints.
	receive(message) {
		const { method, params } = message, settle = this.waiting.get(message.id || method);

		if (settle)
			settle(message);
		else if (method === 'Runtime.exceptionThrown')
			this.complaints.push(params.exceptionDetails.exception.description);
		else if (method === 'Log.entryAdded' && params.entry.level === 'error')
			this.complaints.push(params.entry.text);
		else if (method === 'Page.javascriptDialogOpening')
			this.complaints.push(`a dialog: ${params.message}`);
		else if (method === 'Network.requestWillBeSent' && params.type !== 'Document')
			this.complaints.push(`a request for ${params.request.url}`);
	}

	// For the reply with this number, or the event with this name.
	wait(key) {
		return new Promise((resolve, reject) => {
			const timer = setTimeout(() => reject(new Error(`Chromium never answered ${key}`)), PATIENCE_MS);

			this.waiting.set(key, ({ error, result }) => {
				clearTimeout(timer);
				this.waiting.delete(key);
				return error ? reject(new Error(error.message)) : resolve(result);
			});
		});
	}

	send(method, params = {}) {
		const message = { id: ++this.sent, sessionId: this.session, method, params };

		this.process.stdio[3].write(`${JSON.stringify(message)}\0`);
		return this.wait(this.sent);
	}

	// Runs the function in the page.
	async evaluate(code, ...values) {
		const { result, exceptionDetails } = await this.send('Runtime.evaluate',
			{ expression: `(${code})(...${JSON.stringify(values)})`, returnByValue: true, awaitPromise: true });

		if (exceptionDetails)
			throw new Error(exceptionDetails.exception.description);
		return result.value;
	}

	async until(condition, ...values) {
		await this.evaluate(`async (...values) => {
			while (!(${condition})(...values))
				await new Promise(requestAnimationFrame);
		}`, ...values);
	}

	async open(file) {
		await Promise.all([this.wait('Page.loadEventFired'),
			this.send('Page.navigate', { url: pathToFileURL(file).href })]);
		await this.until(() => document.querySelector('main').ariaBusy === 'false');
	}

	resize(width, height, deviceScaleFactor = 1) {
		return this.send('Emulation.setDeviceMetricsOverride', { width, height, deviceScaleFactor, mobile: false });
	}

	// Scrolls to the first match that begins with the text, and returns its box.
	find(selector, text = '') {
		return this.evaluate((wanted, start) => {
			const element = [...document.querySelectorAll(wanted)].find(one => one.textContent.startsWith(start));

			if (!element)
				throw new Error(`no ${wanted} begins with '${start}'`);
			element.scrollIntoView({ block: 'nearest' });
			return element.getBoundingClientRect().toJSON();
		}, selector, text);
	}

	texts(selector) {
		return this.evaluate(wanted => [...document.querySelectorAll(wanted)]
			.filter(element => element.checkVisibility()).map(element => element.textContent), selector);
	}

	hover(x, y) {
		return this.send('Input.dispatchMouseEvent', { type: 'mouseMoved', x, y });
	}

	async drag(x, y, toX = x, toY = y) {
		const mouse = (type, at) =>
			this.send('Input.dispatchMouseEvent', { type, ...at, button: 'left', clickCount: 1 });

		await mouse('mousePressed', { x, y });
		if (toX !== x || toY !== y)
			await mouse('mouseMoved', { x: toX, y: toY });
		await mouse('mouseReleased', { x: toX, y: toY });
	}

	async click(selector, text) {
		const { x, y, width, height } = await this.find(selector, text);

		await this.drag(x + width / 2, y + height / 2);
	}

	async press(key, windowsVirtualKeyCode) {
		for (const type of ['rawKeyDown', 'keyUp'])
			await this.send('Input.dispatchKeyEvent', { type, key, windowsVirtualKeyCode });
	}

	async screenshot(file) {
		fs.writeFileSync(file, (await this.send('Page.captureScreenshot')).data, 'base64');
	}

	async close() {
		this.process.stdio[3].end();
		await this.closed;
		fs.rmSync(this.profile, { recursive: true, force: true, maxRetries: 5 });
	}
}

module.exports = Chromium;
