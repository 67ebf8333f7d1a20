// A post, a decision and an effect, drawn alike on every page.
import { h } from './dom.js';
import { counted, moment, orderWords, shortCommit } from './format.js';
import { effectOrders } from './orders.js';
import { aside, badge, folded, githubLink, link, row, trustMark } from './widgets.js';
import { effectWords, noticeWords } from './words.js';

/** @param {import('./types.js').Post} post */
export function postView({ title, body = '', block, trusted, url, review, commit, path, line }) {
  // A block that was read is shown below, so it is cut from the end of the text.
  const start = block ? body.lastIndexOf('<!-- rj-meta') : -1;
  const isLast = start >= 0 && body.indexOf('-->', start) === body.trimEnd().length - '-->'.length;
  return h('div', { class: trusted ? 'post' : 'post untrusted' },
    (title || !trusted) && row(trustMark(trusted), title && h('strong', {}, title)),
    review && row(badge(review.replace('_', ' ')), commit && h('code', {}, shortCommit(commit))),
    path && row(h('code', {}, line ? `${path}:${line}` : path)),
    h('div', { class: 'text' }, (isLast ? body.slice(0, start) : body).trim()),
    h('div', { class: 'post-foot' }, block && folded('Block', h('pre', {}, JSON.stringify(block, null, 2))), githubLink(url)));
}

/**
 * One line of what happened, under the name of its kind.
 * @param {string} kind
 * @param {import('./types.js').Content[]} content
 */
export const step = (kind, ...content) => h('div', { class: 'step' }, aside(kind), row(...content));

/** @param {import('./types.js').Change} change */
const changeView = ({ from, agent, state, attempt = 0, reason }) => step('handoff',
  h('strong', {}, from && `${from} → `, agent ?? 'no agent'), badge(state),
  attempt > 1 && aside(`attempt ${attempt}`), reason && aside(reason));

/** @param {import('./types.js').Decision | undefined} decision */
export function decisionView(decision) {
  if (!decision) return step('decision', badge('undecided'));
  const { outcome, reason, rules = [], shadow_rules: shadows = [], handoffs = [], unrouted, notes = [] } = decision;
  return h('div', { class: 'steps' },
    step('decision', badge(outcome), rules.map((name) => h('code', {}, name)),
      shadows.map((name) => h('code', {}, `${name} (shadow)`)), reason && h('span', {}, reason),
      unrouted ? aside(`no rule took ${counted(unrouted, 'finding')}`) : null),
    decision.order && step('order', orderWords(decision.order)),
    decision.approved_by && step('approval', `by ${decision.approved_by}`),
    handoffs.map(changeView), notes.map((note) => step('note', note)));
}

/** @param {import('./types.js').Intent} intent */
export function intentDetail({ agent, add = [], remove = [], notice }) {
  const type = typeof notice === 'string' ? notice : notice?.type;
  return [...add.map((label) => h('code', {}, `+${label}`)), ...remove.map((label) => h('code', {}, `−${label}`)),
    type && h('span', {}, noticeWords(type)), agent && h('span', {}, `to ${agent}`)];
}

/** @param {import('./types.js').Intent} intent */
export const intentText = ({ kind, text }) =>
  text && (kind === 'move' ? h('span', {}, `to ${text}`) : folded('Text', h('pre', {}, text)));

/** @param {import('./types.js').Effect} effect */
export const effectProgress = ({ state, attempts, due_at: due, cause, fix }) => [
  badge(state),
  attempts > (state === 'done' ? 1 : 0) && aside(counted(attempts, 'attempt')),
  state === 'waiting' && due && Date.parse(due) > Date.now() && aside('next ', moment(due)),
  cause && h('div', { class: 'cause' }, cause, fix && aside(`To fix: ${fix}`)),
];

/**
 * @param {import('./types.js').Effect[] | undefined} effects
 * @param {import('./types.js').Visit} visit
 */
export const effectsView = (effects, visit) => (effects ?? []).map((effect) => step(effectWords(effect.kind),
  intentDetail(effect), intentText(effect), effectProgress(effect),
  ['parked', 'waiting'].includes(effect.state) && effectOrders(effect, visit)));

/** @param {import('./types.js').StoredEvent} event */
export const missingText = ({ id, pruned, damaged, superseded }) => {
  if (superseded) return aside('It was edited later. ', link(`events/${id}?versions=all`, 'Show this earlier version'));
  return (pruned || damaged) && aside(pruned ? 'Its text is pruned.' : 'Its record is damaged.');
};
