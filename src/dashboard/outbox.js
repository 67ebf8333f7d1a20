// The list of effects.
import { h } from './dom.js';
import { moment } from './format.js';
import { filterBar, listTable, noMatch } from './list.js';
import { effectOrders, retryAllParked } from './orders.js';
import { effectProgress, intentDetail, intentText } from './record.js';
import { aside, empty, heading, link, row, threadLink } from './widgets.js';
import { effectWords } from './words.js';

const FILTERS = [
  { name: 'state', unset: 'unfinished', choices: ['pending', 'parked', 'ready', 'waiting', 'sending', 'held', 'paced', 'done', 'dropped', 'all'] },
  { name: 'kind', choices: ['labels', 'move', 'edit', 'answer', 'close', 'reopen', 'lock', 'react', 'comment', 'edit_comment', 'delete_comment', 'create', 'discard',
    'dispatch', 'push', 'trigger', 'inbox', 'chat', 'look_up'] },
  { name: 'agent' },
  { name: 'lane', hint: 'github:owner' },
  { name: 'repository', hint: 'owner/repo' },
  { name: 'thread', hint: 'owner/repo#1' },
];

/** @param {import('./types.js').Visit} visit */
export function outboxPage(visit) {
  /** @type {import('./widgets.js').Columns<import('./types.js').Effect>} */
  const columns = {
    Effect: (effect) => [row(h('strong', {}, effectWords(effect.kind)), intentDetail(effect), intentText(effect)), aside(`${effect.id} · ${effect.lane}`)],
    State: (effect) => row(effectProgress(effect)),
    Conversation: ({ thread, event_id: id }) => [threadLink(thread), id ? aside(link(`events/${id}`, `event ${id}`)) : null],
    Created: (effect) => moment(effect.created_at),
    Actions: (effect) => effectOrders(effect, visit),
  };
  const nothing = visit.query.toString() ? noMatch('outbox')
    : empty('Nothing is waiting to be sent', link('outbox?state=done', 'See what was sent'));
  return [
    heading('Outbox', 'Labels, comments, look-ups and notices on their way to GitHub and the agents.', visit.query.get('state') === 'parked' && retryAllParked(visit)),
    filterBar('outbox', FILTERS, visit),
    h('div', { class: 'card' }, listTable({ path: 'outbox', member: 'effects', noun: 'effect', columns, nothing }, visit)),
  ];
}
