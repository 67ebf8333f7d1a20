// Shows the page that the URL's fragment names.
import { agentsPage } from './agents.js';
import { isSignedIn, keepToken, signOut } from './api.js';
import { boardPage } from './board.js';
import { chainPage, conversationPage } from './conversation.js';
import { fill, fixture, h } from './dom.js';
import { eventPage } from './event.js';
import { eventsPage } from './events.js';
import { handoffsPage } from './handoffs.js';
import { outboxPage } from './outbox.js';
import { overviewPage } from './overview.js';
import { playgroundPage } from './playground.js';
import { rulesPage } from './rules.js';
import { signInPage } from './sign-in.js';
import { failure, heading, link, loading } from './widgets.js';

/** @typedef {import('./types.js').Content} Content */
/** @typedef {import('./types.js').Visit} Visit */

/** A path, its entry in the navigation, and its page. @type {[RegExp, string, (visit: Visit) => Content | Promise<Content>][]} */
const ROUTES = [
  [/^$/, '', overviewPage],
  [/^board$/, 'board', boardPage],
  [/^chains\/(\w+)$/, 'board', chainPage],
  [/^agents$/, 'agents', agentsPage],
  [/^handoffs$/, 'handoffs', handoffsPage],
  [/^threads\/([\w-]+)\/(?!\.\.?\/)([\w.-]+)\/(\d+)$/, 'handoffs', conversationPage],
  [/^events$/, 'events', eventsPage],
  [/^events\/(\d+)$/, 'events', eventPage],
  [/^outbox$/, 'outbox', outboxPage],
  [/^rules$/, 'rules', rulesPage],
  [/^playground$/, 'playground', playgroundPage],
];

const main = fixture('main');
let leaving = new AbortController();
/** @type {string | undefined} */
let shownPath;

const missingPage = () => heading('No such page', link('', 'Go to the overview'));

/** @param {Content} content */
function present(content) {
  fill(main, content);
  document.title = `${main.querySelector('h1')?.textContent} · rj-router`;
}

/**
 * A link may bring the token, alone or after a page's address, and it is taken out at once.
 * It is not read as a form's value, in which a + would stand for a space.
 */
function takeToken() {
  const [, before, token, after] = /^(.*?)[#?&]token=([^&]+)&?(.*)$/.exec(location.hash) ?? [];
  if (!token) return;
  keepToken(token.replace(/%[0-7][\da-f]/gi, decodeURIComponent));
  history.replaceState(null, '', `${before || '#/'}${after && (before.includes('?') ? '&' : '?')}${after}`);
}

/** @param {string | undefined} section */
function markNavigation(section) {
  for (const anchor of document.querySelectorAll('nav a')) {
    anchor.ariaCurrent = anchor.getAttribute('href') === `#/${section}` ? 'page' : null;
  }
}

/** @param {AbortSignal} signal */
async function showPage(signal) {
  const [path, ...search] = location.hash.replace(/^#\/?/, '').split('?');
  const [pattern, section, page = missingPage] = ROUTES.find(([candidate]) => candidate.test(path)) ?? [];
  const isSamePage = path === shownPath;
  const focused = isSamePage ? document.activeElement?.id : '';
  shownPath = path;
  markNavigation(section);
  if (!isSamePage) fill(main, loading());
  const visit = { operands: pattern?.exec(path)?.slice(1) ?? [], query: new URLSearchParams(search.join('?')), signal, reload };
  /** @type {Content} */
  let content;
  try {
    content = await page(visit);
  } catch (error) {
    content = [h('h1', {}, 'This page could not be loaded'), failure(error, visit.reload)];
  }
  if (signal.aborted) return;
  present(content);
  ((focused && document.getElementById(focused)) || main).focus({ preventScroll: true });
  if (!isSamePage) scrollTo(0, 0);
}

/** Lists fill in after the page is drawn, so its height is held to keep the reader's place. */
function reload() {
  const height = main.offsetHeight;
  show();
  main.style.minHeight = `${height}px`;
}

/** @param {string} [why] the operator was signed out */
function show(why = '') {
  leaving.abort();
  leaving = new AbortController();
  main.style.removeProperty('min-height');
  takeToken();
  fixture('#masthead').hidden = !isSignedIn();
  if (isSignedIn()) {
    showPage(leaving.signal);
    return;
  }
  shownPath = undefined;
  fill(fixture('#toast'));
  present(signInPage(why, show));
  main.querySelector('input')?.focus();
}

addEventListener('hashchange', () => show());
addEventListener('signed-out', (event) => show(/** @type {CustomEvent<string>} */ (event).detail));
fixture('#sign-out').addEventListener('click', () => signOut());
fixture('#skip').addEventListener('click', () => main.focus());
show();
