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
