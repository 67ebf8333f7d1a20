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
  const [first, ...pulls] = threads.map(({ thread }) => thread);
  return h('li', { class: 'chain' },
    link(`chains/${id}`, title || first),
    aside([first, ...pulls.map((pull) => pull.slice(pull.indexOf('#')))].join(' → ')),
    row(agent && h('strong', {}, agent), priority && badge(priority), trustMark(trusted)),
    (note || ((state === 'escalated' || state === 'queued') && reason)) && h('p', { class: 'cause' }, note ?? reason),
    aside('began ', moment(began)));
}

/** @param {Stage} stage */
function column({ name, total, next, chains }) {
  const cards = h('ul', {}, chains.map(chainCard));
  const foot = h('div');
  /** @param {string | undefined} cursor */
  const offerMore = (cursor) => fill(foot, cursor && h('button', { type: 'button', click: () => showMore(cursor) }, 'Show more'));
  /** @param {string} cursor */
  async function showMore(cursor) {
    fill(foot);
    try {
      /** @type {{stages: Stage[]}} */
      const { stages: [more] } = await api(withQuery('chains', { stage: name, cursor }));
      cards.append(...more.chains.map(chainCard));
      offerMore(more.next);
    } catch (error) {
      fill(foot, failure(error, () => showMore(cursor)));
    }
  }
  offerMore(next);
  return h('section', { class: `stage ${name}`, 'aria-label': STAGES[name] },
    h('h2', {}, STAGES[name], h('span', { class: 'total' }, number(total))), total ? cards : aside('None'), foot);
}

/** @param {import('./types.js').Visit} visit */
export async function boardPage({ reload }) {
  /** @type {{stages: Stage[]}} */
  const { stages } = await api('chains');
  return [
    heading('Board', 'Each piece of work, from its first handoff to its merge. The oldest come first.', h('button', { type: 'button', click: reload }, 'Refresh')),
    h('div', { class: 'board' }, stages.map(column)),
  ];
}
