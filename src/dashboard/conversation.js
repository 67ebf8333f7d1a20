// One discussion: its handoffs, and a timeline of what its agents and the router did.
import { api } from './api.js';
import { h } from './dom.js';
import { counted, dateAndTime } from './format.js';
import { handoffParties, handoffState } from './handoffs.js';
import { pagedTable, pager } from './list.js';
import { handoffOrders } from './orders.js';
import { decisionView, effectsView, missingText, postView } from './record.js';
import { aside, badge, card, empty, folded, githubLink, heading, link, row, trustMark } from './widgets.js';

/** @typedef {import('./types.js').StoredEvent} StoredEvent */
/** @typedef {import('./types.js').Thread} Thread */
/** @typedef {import('./types.js').Visit} Visit */

const COLOURS = 5;

/** @type {Record<string, string | undefined>} */
const DEEDS = {
  'discussion.created': 'opened the discussion',
  'discussion.closed': 'closed the discussion',
  'discussion_comment.created': 'commented',
  'handoff.deadline': 'reached a deadline',
  'handoff.room': 'found room for a queued handoff',
  'handoff.offer': 'offered the handoff again',
  'handoff.reassign': 'reassigned the handoff',
  'handoff.cancel': 'cancelled the handoff',
};

/**
 * Agents may share one login, so a trusted post goes by the name in its block.
 * @param {StoredEvent} event
 */
const speakerOf = ({ post, decision, sender }) => (post?.trusted && !post.own && decision?.from) || sender || 'router';

/**
 * @param {StoredEvent} event
 * @param {string[]} speakers in the order met, which gives each a colour
 * @param {Visit} visit
 */
function entry(event, speakers, visit) {
  const speaker = speakerOf(event);
  if (event.post && !speakers.includes(speaker)) speakers.push(speaker);
  const colour = event.post ? `speaker-${speakers.indexOf(speaker) % COLOURS}` : '';
  return h('li', {}, h('span', { class: `avatar ${colour}`, 'aria-hidden': 'true' }, speaker.charAt(0)),
    h('article', { class: 'card' },
      h('header', { class: 'row' }, h('strong', {}, speaker), h('span', {}, DEEDS[event.kind] ?? event.kind),
        event.label && h('code', {}, event.label), event.sender && event.sender !== speaker && aside(`as ${event.sender}`),
        aside(dateAndTime(event.received_at)), link(`events/${event.id}`, 'Why?')),
      event.post && postView(event.post), missingText(event),
      h('div', { class: 'steps' }, decisionView(event.decision), effectsView(event.effects, visit))));
}

/**
 * Adds an echo to the fold that ends the timeline, or starts one.
 * @param {HTMLElement} timeline
 * @param {StoredEvent} event
 */
function foldEcho(timeline, event) {
  const last = timeline.lastElementChild;
  const run = last?.matches('.echoes') ? last : timeline.appendChild(h('li', { class: 'echoes' }, folded('')));
  const details = run.children[0];
  details.append(h('div', { class: 'steps' },
    row(link(`events/${event.id}`, event.kind), event.label && h('code', {}, event.label), aside(dateAndTime(event.received_at))),
    event.post && postView(event.post)));
  details.children[0].textContent = `${counted(details.children.length - 1, 'echo').replace(/s$/, 'es')} of the router’s own writes`;
}

/** @param {Visit} visit */
export async function conversationPage(visit) {
  const path = `threads/${visit.operands.join('/')}`;
  /** @type {Thread} */
  const { thread, title, title_trusted: trusted, state, url } = await api(`${path}?limit=1`);
  const timeline = h('ol', { class: 'timeline', 'aria-label': 'Timeline' });
  /** @type {string[]} */
  const speakers = [];
  /** @param {Thread} page */
  function show({ events }) {
    for (const event of events) {
      if (event.decision?.outcome === 'echo' && !event.effects?.length) foldEcho(timeline, event);
      else timeline.append(entry(event, speakers, visit));
    }
    return events.length;
  }
  /** @type {import('./widgets.js').Columns<import('./types.js').Handoff>} */
  const columns = {
    Handoff: (handoff) => [...handoffParties(handoff), aside(handoff.id)],
    State: handoffState,
    Actions: (handoff) => handoffOrders(handoff, visit),
  };
  const { signal, reload } = visit;
  return [
    heading(title || thread, row(trustMark(trusted), thread, badge(state), githubLink(url)), h('button', { id: 'refresh', click: reload }, 'Refresh')),
    card('Handoffs', pagedTable({ path: 'handoffs', member: 'handoffs', columns, nothing: aside('Nothing here was handed to an agent.') },
      { query: new URLSearchParams({ thread }), signal })),
    timeline,
    pager({ path, query: new URLSearchParams(), signal, show, more: 'Show later events', nothing: empty('No events are left', 'They have been pruned.') }),
  ];
}
