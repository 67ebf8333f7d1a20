// The pieces that several pages share.
import { ApiError, threadPath } from './api.js';
import { h } from './dom.js';
import { messageOf } from './format.js';

/** @typedef {import('./types.js').Content} Content */

const TONES = {
  good: ['routed', 'resolved', 'done', 'matched', 'in force', 'merged', 'passed', 'approved'],
  busy: ['open', 'acknowledged', 'sending', 'ready', 'shadow'],
  warn: ['overdue', 'unrouted', 'waiting', 'held', 'paced', 'untrusted', 'vetoed', 'high', 'dry run', 'changes requested'],
  bad: ['escalated', 'parked', 'refused', 'critical', 'failing', 'failed', 'not in force'],
};

/** @param {string} word a state, outcome or priority */
export const toneOf = (word) => Object.entries(TONES).find(([, words]) => words.includes(word))?.[0] ?? 'plain';

/** @param {string} word */
export const badge = (word) => h('span', { class: `badge ${toneOf(word)}` }, word);

/** @param {boolean | undefined} trusted */
export const trustMark = (trusted) => trusted === false && badge('untrusted');

/** @param {Content[]} content */
export const row = (...content) => h('div', { class: 'row' }, ...content);

/** @param {Content[]} content */
export const aside = (...content) => h('div', { class: 'aside' }, ...content);

/** @param {string | undefined} place PATH:LINE */
export const placeOfRule = (place) => h('div', { class: 'aside', title: place }, place?.split('/').at(-1));

/**
 * @param {string} path within the dashboard
 * @param {Content[]} content
 */
export const link = (path, ...content) => h('a', { href: `#/${path}` }, ...content);

/**
 * @param {string} path
 * @param {string} text
 */
export const buttonLink = (path, text) => h('a', { href: `#/${path}`, class: 'button' }, text);

/** @param {string | undefined} thread */
export const threadLink = (thread) => thread && link(threadPath(thread), thread);

/** @param {string | undefined} url from a webhook, so its scheme is checked */
export const githubLink = (url) => /^https?:\/\//i.test(url ?? '') &&
  h('a', { href: url, target: '_blank', rel: 'noopener noreferrer', class: 'external' }, 'View on GitHub');

/**
 * @param {string} title
 * @param {Content} summary
 * @param {Content[]} actions
 */
export const heading = (title, summary, ...actions) =>
  h('div', { class: 'heading' }, h('div', {}, h('h1', {}, title), h('div', { class: 'summary' }, summary)), row(...actions));

/**
 * @param {string} title
 * @param {Content[]} content
 */
export const card = (title, ...content) => h('section', { class: 'card', 'aria-label': title }, h('h2', {}, title), ...content);

/**
 * @param {string} title
 * @param {Content} advice
 */
export const empty = (title, advice) => h('div', { class: 'empty' }, h('strong', {}, title), h('p', {}, advice));

export const loading = () => h('p', { class: 'loading' }, 'Loading…');

/**
 * @param {unknown} error
 * @param {() => unknown} [retry]
 */
export const failure = (error, retry) => h('div', { class: 'notice bad', role: 'alert' },
  h('span', {}, messageOf(error)),
  retry && !(error instanceof ApiError && [400, 404].includes(error.status)) && h('button', { type: 'button', click: retry }, 'Try again'));

/**
 * @param {string} summary
 * @param {Content[]} content
 */
export const folded = (summary, ...content) => h('details', {}, h('summary', {}, summary), ...content);

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  control.id = `field-${label.toLowerCase().replaceAll(' ', '-')}`;
  return h('div', { class: 'field' }, h('label', { for: control.id }, label), control);
}

/** @param {Record<string, Content>} entries those without content are left out */
export const facts = (entries) => h('dl', {}, Object.entries(entries).flatMap(([name, value]) =>
  (value ? [h('dt', {}, name), h('dd', {}, value)] : [])));

/**
 * @template T
 * @typedef {Record<string, (item: T) => Content>} Columns by title
 */

/**
 * On a phone each cell shows its column's title, from data-label.
 * @template T
 * @param {Columns<T>} columns
 * @param {T[]} items
 */
export const tableRows = (columns, items) => items.map((item) => h('tr', {},
  Object.entries(columns).map(([title, cell]) => h('td', { 'data-label': title }, cell(item)))));

/**
 * @template T
 * @param {string} name
 * @param {Columns<T>} columns
 * @param {T[]} items
 */
export const table = (name, columns, items) => h('table', { 'aria-label': name },
  h('thead', {}, h('tr', {}, Object.keys(columns).map((title) => h('th', { scope: 'col' }, title)))),
  h('tbody', {}, tableRows(columns, items)));
