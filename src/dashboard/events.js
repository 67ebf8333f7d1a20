// The list of events.
import { h } from './dom.js';
import { moment } from './format.js';
import { filterBar, listTable, noMatch } from './list.js';
import { aside, badge, empty, heading, link, row, threadLink } from './widgets.js';
import { eventWords } from './words.js';

const FILTERS = [
  { name: 'search', hint: 'title, sender, delivery, URL' },
  { name: 'outcome', choices: ['routed', 'unrouted', 'ignored', 'refused', 'echo', 'waiting', 'parked', 'undecided'] },
  { name: 'kind', hint: 'issues.opened' },
  { name: 'source', choices: ['webhook', 'recovery', 'backfill', 'look-up', 'tool', 'router', 'operator'] },
  { name: 'sender' },
  { name: 'repository', hint: 'owner/repo' },
  { name: 'thread', hint: 'owner/repo#1' },
];

/** @type {import('./widgets.js').Columns<import('./types.js').StoredEvent>} */
const COLUMNS = {
  Event: ({ id, kind, source, decision }) => [link(`events/${id}`, decision?.command ?? eventWords(kind)), aside(`${id} · ${source}`)],
  Outcome: ({ decision }) => [row(badge(decision?.outcome ?? 'undecided'), decision?.rules?.map((name) => h('code', {}, name))),
    decision?.reason && aside(decision.reason)],
  Conversation: ({ thread }) => threadLink(thread),
  Sender: ({ sender }) => sender,
  Received: (event) => moment(event.received_at),
};

/** @param {import('./types.js').Visit} visit */
export function eventsPage(visit) {
  const isFiltered = Boolean(visit.query.toString());
  const nothing = isFiltered ? noMatch('events')
    : empty('No events yet', ['If you expected some, ', h('code', {}, 'rj-router doctor'), ' checks the webhook.']);
  // Echoes outnumber everything else, so only a filter brings them up.
  const query = isFiltered ? visit.query : new URLSearchParams({ echoes: 'false' });
  const note = !isFiltered && h('p', {}, 'The ', link('events?outcome=echo', 'echoes'), ' of the router’s own writes are left out.');
  return [heading('Events', ['Open one to see why it went where it did.', note]),
    filterBar('events', FILTERS, visit),
    h('div', { class: 'card' }, listTable({ path: 'events', member: 'events', noun: 'event', columns: COLUMNS, nothing }, { ...visit, query }))];
}
