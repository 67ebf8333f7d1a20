// The list of handoffs.
import { threadPath } from './api.js';
import { h } from './dom.js';
import { moment, orderWords, shortCommit } from './format.js';
import { filterBar, listTable, noMatch } from './list.js';
import { aside, badge, empty, heading, link, row, trustMark } from './widgets.js';

/** @typedef {import('./types.js').Handoff} Handoff */

const FILTERS = [
  { name: 'state', choices: ['unfinished', 'queued', 'open', 'acknowledged', 'joined', 'resolved', 'escalated', 'cancelled'] },
  { name: 'agent' },
  { name: 'sender' },
  { name: 'repository', hint: 'owner/repo' },
  { name: 'thread', hint: 'owner/repo#1' },
  { name: 'overdue', flag: true },
  { name: 'unsettled', flag: true },
];

/** @param {Handoff} handoff */
export const handoffState = ({ state, overdue, reason, note, due_at: due, order, approved_by: approver }) =>
  [row(badge(state), overdue && badge('overdue')), reason && aside(reason), note && aside(`“${note}”`),
    due && aside('next deadline ', moment(due)), order && aside(`last order: ${orderWords(order)}`),
    approver && aside(`approved by ${approver}`)];

/** @param {Handoff} handoff */
export const handoffParties = ({ sender, agent, attempt = 0 }) =>
  [sender && `${sender} → `, h('strong', {}, agent ?? 'no agent'), attempt > 1 && aside(`attempt ${attempt}`)];

/** @param {Handoff} handoff */
export function handoffTerms({ id, chain, commit, done_when: evidence = 'response' }) {
  const terms = [evidence !== 'response' && `done on a ${evidence.replace('_', ' ')}`, commit && `at ${shortCommit(commit)}`, chain !== id && chain && `chain ${chain}`];
  return terms.some(Boolean) && aside(terms.filter(Boolean).join(' · '));
}

/** @type {import('./widgets.js').Columns<Handoff>} */
const COLUMNS = {
  Conversation: ({ thread, thread_state: state = 'open', title, trusted }) => [row(link(threadPath(thread), title || thread), trustMark(trusted)),
    aside(thread, state !== 'open' && ` · ${state}`)],
  State: handoffState,
  'From and to': handoffParties,
  Priority: ({ priority }) => priority && badge(priority),
  Created: (handoff) => moment(handoff.created_at),
};

/** @param {import('./types.js').Visit} visit */
export function handoffsPage(visit) {
  const nothing = visit.query.toString() ? noMatch('handoffs')
    : empty('No handoffs yet', ['One appears when a rule gives a post to an agent. ', link('playground', 'Try a post in the playground')]);
  return [heading('Handoffs', 'Work that was passed to an agent, newest first.'), filterBar('handoffs', FILTERS, visit),
    h('div', { class: 'card' }, listTable({ path: 'handoffs', member: 'handoffs', noun: 'handoff', columns: COLUMNS, nothing }, visit))];
}
