// The system's Chromium, on the dashboard. CHROMIUM names another program than Debian's.
import { chromium } from 'playwright-core';
import { PATIENCE } from './wait.js';

export const WIDE = { width: 1280, height: 800 };
export const NARROW = { width: 360, height: 740 };

/** It can reach 127.0.0.1 alone: no name resolves, and it uses no proxy. */
export const launchBrowser = () => chromium.launch({
  executablePath: process.env.CHROMIUM ?? '/usr/bin/chromium',
  args: [
    '--disable-background-networking', '--disable-component-update', '--no-pings', '--no-proxy-server',
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
  ],
});

/**
 * A page with storage of its own. `faults` gathers its console's errors and warnings, its uncaught exceptions and
 * its requests to other origins than `origin`. `options` are those of browser.newPage().
 */
export async function openPage(browser, origin, options) {
  const page = await browser.newPage({ viewport: WIDE, locale: 'en-GB', timezoneId: 'UTC', ...options });
  const faults = [];
  page.setDefaultTimeout(PATIENCE);
  page.on('console', (message) => ['error', 'warning'].includes(message.type()) && faults.push(message.text()));
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('request', (request) => new URL(request.url()).origin === origin || faults.push(`a request to ${request.url()}`));
  return { page, faults };
}

export async function signIn(page, url, token) {
  await page.goto(url);
  await page.getByLabel(/token/i).fill(token);
  await page.keyboard.press('Enter');
}

/** Waits until a page of the dashboard has all that it asked for. */
export const loaded = (page) => page.waitForFunction(
  () => globalThis.document.querySelector('main h1') && !globalThis.document.querySelector('.loading, .sign-in, [aria-busy]'),
);

/** The fragment of each page, by a name, for the `threads` of traffic.js. */
export async function pagesOf({ admin, threads }) {
  const conversation = ({ number }) => `threads/acme/plane/${number}`;
  const openingOf = async ({ number }) => (
    (await admin(`/api/v1/events?kind=discussion.created&thread=acme/plane%23${number}`)).json.events[0].id
  );
  return {
    overview: '',
    board: 'board',
    chain: `chains/${(await admin('/api/v1/handoffs?limit=1')).json.handoffs[0].id}`,
    agents: 'agents',
    handoffs: 'handoffs',
    conversation: conversation(threads.cycle),
    markup: conversation(threads.markup),
    stranger: conversation(threads.stranger),
    events: 'events',
    event: `events/${await openingOf(threads.failing)}`,
    refusal: `events/${await openingOf(threads.stranger)}`,
    outbox: 'outbox',
    rules: 'rules',
    playground: `playground?event=${await openingOf(threads.markup)}`,
    empty: 'events?search=nothing',
  };
}

/** Goes to another page without loading the document again, and waits for it. */
export async function visit(page, fragment) {
  await page.evaluate((hash) => new Promise((resolve) => {
    if (globalThis.location.hash === hash) resolve();
    globalThis.addEventListener('hashchange', () => resolve(), { once: true });
    globalThis.location.hash = hash;
  }), `#/${fragment}`);
  await loaded(page);
}
