// The chains in flight, by their stage.
import { api, withQuery } from './api.js';
import { fill, h } from './dom.js';
import { moment, number } from './format.js';
import { aside, badge, failure, heading, link, row, trustMark } from './widgets.js';

/**
 * @typedef {{id: string, title?: string, trusted: boolean, priority?: string, created_at: string, result?: string, agent?: string,
 *   state?: string, reason?: string, note?: string, threads: {thread: string, kind: string}[]}} Chain
 * @typedef {{name: keyof STAGES, total: number, next?: string, chains: Chain[]}} Stage
 */

const STAGES = {
  waiting: 'Waiting', at_work: 'At work', in_checks: 'In checks', in_review: 'In review', needs_person: 'Needs a person', merged: 'Lately merged',
};

/** @param {Chain} chain */
function chainCard({ id, title, trusted, priority, created_at: began, agent, state, reason, note, threads }) {
  const [{ thread: first }, ...others] = threads;
  return h('li', { class: 'chain' },
    link(`chains/${id}`, title || first),
    aside(first, others.map(({ thread, kind }) => `${kind === 'issue' ? ',' : ' →'} ${thread.slice(thread.indexOf('#'))}`).join('')),
    row(agent && h('strong', {}, agent), priority && badge(priority), trustMark(trusted)),
    (note || ((state === 'escalated' || state === 'queued') && reason)) && h('p', { class: 'cause' }, note ?? reason),
    aside('began ', moment(began)));
}

/**
 * The entry in the history keeps how many pages each stage shows, and the reader's place.
 * @returns {{pages?: Record<string, number>, top?: number}}
 */
const remembered = () => history.state ?? {};

/** @param {Stage} stage */
async function column({ name, total, next, chains }) {
  const cards = h('ul', {}, chains.map(chainCard));
  const foot = h('div');
  const { hash } = location;
  const wanted = remembered().pages?.[name] ?? 1;
  let pages = 1;
  const offerMore = () => fill(foot, next && h('button', { type: 'button', click: showMore }, 'Show more'));
  async function showMore() {
    fill(foot);
    try {
      /** @type {{stages: Stage[]}} */
      const { stages: [more] } = await api(withQuery('chains', { stage: name, cursor: next }));
      cards.append(...more.chains.map(chainCard));
      next = more.next;
      pages++;
      if (location.hash === hash) history.replaceState({ ...remembered(), pages: { ...remembered().pages, [name]: pages } }, '');
      offerMore();
    } catch (error) {
      fill(foot, failure(error, showMore));
    }
  }
  offerMore();
  for (let page = 1; page < wanted && next; page++) await showMore();
  return h('section', { class: `stage ${name}`, 'aria-label': STAGES[name] },
    h('h2', {}, STAGES[name], h('span', { class: 'total' }, number(total))), total ? cards : aside('None'), foot);
}

/** @param {import('./types.js').Visit} visit */
export async function boardPage({ reload, signal }) {
  const { hash } = location;
  const { top } = remembered();
  /** @type {{stages: Stage[]}} */
  const { stages } = await api('chains');
  const columns = await Promise.all(stages.map(column));
  const remember = () => location.hash === hash && history.replaceState({ ...remembered(), top: scrollY }, '');
  for (const type of ['scrollend', 'click']) addEventListener(type, remember, { signal, capture: true });
  // By then the page is drawn.
  if (top) requestAnimationFrame(() => signal.aborted || scrollTo(0, top));
  return [
    heading('Board', 'Each piece of work, from its first handoff to its merge. The oldest come first.', h('button', { type: 'button', click: reload }, 'Refresh')),
    h('div', { class: 'board' }, columns),
  ];
}
