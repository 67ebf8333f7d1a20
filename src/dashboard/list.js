// Lists: filters that live in the URL, and pages that are fetched as they are asked for.
import { api, withQuery } from './api.js';
import { fill, form, h } from './dom.js';
import { capitalised, counted } from './format.js';
import { aside, buttonLink, empty, failure, field, loading, table, tableRows } from './widgets.js';

/** @typedef {import('./types.js').Visit} Visit */
/** @typedef {{name: string, choices?: string[], unset?: string, hint?: string, flag?: boolean}} Filter */

const ENOUGH_ROWS = 25;
/** A search that matches nothing would otherwise read the whole store. */
const MOST_SHORT_PAGES = 4;

/**
 * @param {Filter} filter
 * @param {string} value
 */
function control({ name, choices, unset = 'any', hint, flag }, value) {
  if (flag) return h('input', { name, type: 'checkbox', value: 'true', checked: value === 'true' });
  if (!choices) return h('input', { name, value, placeholder: hint, type: name === 'search' ? 'search' : 'text', autocapitalize: 'off' });
  return h('select', { name }, [...new Set(['', ...choices, value])].map((choice) =>
    h('option', { value: choice, selected: choice === value }, choice || unset)));
}

/**
 * @param {string} path
 * @param {Filter[]} filters
 * @param {Visit} visit
 */
export function filterBar(path, filters, { query, reload }) {
  const bar = form({ class: 'filters', role: 'search' }, apply,
    filters.map((filter) => field(capitalised(filter.name), control(filter, query.get(filter.name) ?? ''))),
    h('button', { id: 'apply' }, 'Filter'), Boolean(query.toString()) && buttonLink(path, 'Clear'));
  bar.addEventListener('change', ({ target }) => {
    if (target instanceof Element && target.matches('select, [type=checkbox]')) apply();
  });
  function apply() {
    const values = [...new FormData(bar)].map(([name, value]) => [name, String(value).trim()]);
    const hash = `#/${withQuery(path, Object.fromEntries(values))}`;
    if (hash === location.hash) reload();
    else location.hash = hash;
  }
  return bar;
}

/**
 * Gives the list's foot, and fetches its start. A page may be short or empty and still have a successor.
 * @template {{next?: string}} P
 * @param {{path: string, query: URLSearchParams, signal: AbortSignal, more: string, nothing: Node,
 *   show: (page: P) => number, read?: (path: string) => Promise<P>, pages?: number, done?: (pages: number) => void}} list
 *   `show` draws a page and gives the number of its items; at least `pages` are fetched; `done` follows each fetch
 */
export function pager({ path, query, signal, more, nothing, show, read = api, pages = 0, done }) {
  const foot = h('div', { class: 'pager', tabindex: -1 });
  /** @type {string | undefined} */
  let cursor;
  let shown = 0;
  let fetched = 0;
  async function load() {
    if (foot.contains(document.activeElement)) foot.focus({ preventScroll: true });
    // An empty foot is hidden, and would lose the focus.
    const end = (cursor !== undefined || pages > 1) && 'That is all.';
    fill(foot, loading());
    try {
      const goal = shown + ENOUGH_ROWS;
      const last = fetched + MOST_SHORT_PAGES;
      do {
        /** @type {P} */
        const page = await read(withQuery(path, { ...Object.fromEntries(query), cursor }));
        shown += show(page);
        cursor = page.next;
        fetched++;
      } while (cursor && (fetched < pages || (shown < goal && fetched < last)) && !signal.aborted);
      fill(foot, cursor && !shown && aside('Nothing matches so far.'),
        cursor ? h('button', { type: 'button', click: load }, more) : shown ? end : nothing);
      if (!signal.aborted) done?.(fetched);
    } catch (error) {
      fill(foot, failure(error, load));
    }
  }
  load();
  return foot;
}

/**
 * @template T
 * @param {{path: string, member: string, columns: import('./widgets.js').Columns<T>, nothing: Node}
 *   & Pick<Parameters<typeof pager>[0], 'pages' | 'done'> & {read?: typeof api}} list
 * @param {Pick<Visit, 'query' | 'signal'>} visit
 */
export function pagedTable({ path, member, columns, nothing, ...paging }, { query, signal }) {
  const element = table(capitalised(member), columns, []);
  element.hidden = true;
  /** @param {{next?: string} & Record<string, T[]>} page */
  function show(page) {
    const items = page[member];
    element.tBodies[0].append(...tableRows(columns, items));
    element.hidden = !element.tBodies[0].rows.length;
    return items.length;
  }
  return [element, pager({ path, query, signal, more: 'Show older', nothing, show, ...paging })];
}

/**
 * The table of a page that is one list. It states its total, and its entry in the history keeps its length and place.
 * @template T
 * @param {{path: string, member: string, noun: string, columns: import('./widgets.js').Columns<T>, nothing: Node}} list
 * @param {Visit} visit
 */
export function listTable({ noun, ...list }, visit) {
  const { hash } = location;
  /** @type {{pages?: number, top?: number}} */
  const { pages, top } = history.state ?? {};
  const summary = h('p', { class: 'aside total' });
  /** @type {number | undefined} */
  let total;
  let hasMore = true;
  let fetched = 0;
  /**
   * @template P
   * @param {string} path
   */
  async function read(path) {
    const asksTotal = !path.includes('cursor=');
    /** @type {P & {total?: number, next?: string}} */
    const page = await api(asksTotal ? `${path}${path.includes('?') ? '&' : '?'}total=true` : path);
    total ??= page.total;
    hasMore = Boolean(page.next);
    return page;
  }
  function remember() {
    if (fetched && location.hash === hash) history.replaceState({ pages: fetched, top: scrollY }, '');
  }
  /** @param {number} count */
  function done(count) {
    const shown = summary.parentElement?.querySelectorAll('tbody tr').length ?? 0;
    const known = hasMore ? total : shown;
    fill(summary, shown > 0 && (known === undefined ? `${counted(shown, noun)} so far` : counted(known, noun)));
    if (!fetched && top) scrollTo(0, top);
    fetched = count;
    remember();
  }
  for (const type of ['scrollend', 'click']) addEventListener(type, remember, { signal: visit.signal, capture: true });
  return [summary, ...pagedTable({ ...list, read, pages, done }, visit)];
}

/** @param {string} path */
export const noMatch = (path) => empty('Nothing matches these filters', h('a', { href: `#/${path}` }, 'Remove the filters'));
