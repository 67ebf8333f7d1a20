// The first page: what needs a person, then how the agents and the router are doing.
import { api, withQuery } from './api.js';
import { chart } from './chart.js';
import { fill, h } from './dom.js';
import { capitalised, clock, duration, messageOf, moment, number } from './format.js';
import { aside, badge, card, empty, facts, failure, heading, link, row, table, toneOf } from './widgets.js';

/** @typedef {import('./types.js').Status} Status */
/** @typedef {import('./types.js').Overview} Overview */
/** @typedef {import('./types.js').Workload} Workload */

const REFRESH_MS = 5000;

/** @type {Record<string, string | undefined>} */
const LISTS = {
  escalated: 'handoffs?state=escalated',
  overdue: 'handoffs?overdue=true',
  parked_events: 'events?outcome=parked',
  parked_effects: 'outbox?state=parked',
  failing_lanes: 'outbox',
};

/** @param {Status} status */
function attentionView({ attention }) {
  const items = attention.map(({ kind, message }) => {
    const attributes = { class: `notice ${kind === 'overdue' || kind === 'restart_needed' ? 'warn' : 'bad'}` };
    return h('li', {}, LISTS[kind] ? h('a', { ...attributes, href: `#/${LISTS[kind]}` }, message) : h('div', attributes, capitalised(message)));
  });
  return card('Needs a person',
    items.length ? h('ul', { class: 'attention' }, items) : h('p', { class: 'notice good' }, 'Nothing needs a person.'));
}

/** @param {'queued' | 'open' | 'acknowledged' | 'overdue' | 'escalated'} state */
const countOf = (state) => (/** @type {Workload} */ agent) => h('a', {
  href: `#/${withQuery('handoffs', { agent: agent.name, ...(state === 'overdue' ? { overdue: 'true' } : { state }) })}`,
  class: `count ${agent[state] ? toneOf(state) : 'zero'}`,
  'aria-label': `${agent[state]} ${state} for ${agent.name ?? 'no agent'}`,
}, number(agent[state]));

/**
 * @param {Status} status
 * @param {Overview} overview
 */
function agentsView({ agents }, overview) {
  /** @param {'acknowledge_seconds' | 'resolve_seconds'} key */
  const timeOf = (key) => (/** @type {Workload} */ agent) => {
    const seconds = overview.agents.find(({ name }) => name === agent.name)?.[key];
    return typeof seconds === 'number' ? duration(seconds) : aside('–');
  };
  return card('Agents', !agents.length ? empty('No agents are configured', 'Rules still label and answer posts.') : table('Agents', {
    Agent: ({ name, capacity, inbox }) => [name ? link(withQuery('handoffs', { agent: name }), name) : '(none)',
      aside([capacity !== undefined && `capacity ${capacity}`, inbox && `${number(inbox)} in its inbox`].filter(Boolean).join(' · '))],
    Queued: countOf('queued'),
    Open: countOf('open'),
    Acknowledged: countOf('acknowledged'),
    Overdue: countOf('overdue'),
    Escalated: countOf('escalated'),
    'Time to acknowledge': timeOf('acknowledge_seconds'),
    'Time to resolve': timeOf('resolve_seconds'),
  }, agents));
}

/** @param {Status} status */
const lanesView = ({ lanes = [] }) => lanes.length > 0 && card('Destinations that wait', table('Lanes', {
  Lane: ({ name }) => link(withQuery('outbox', { lane: name }), name),
  State: (lane) => badge(lane.throttled ? 'waiting' : 'failing'),
  Cause: ({ cause }) => cause,
  Resumes: (lane) => lane.resumes_at && moment(lane.resumes_at),
}, lanes));

/** @param {import('./types.js').Budget} budget */
const budgetView = ({ name, remaining, limit, resets_at: reset, comments_left_this_hour: comments }) => h('div', { class: 'steps' },
  h('strong', {}, name),
  limit && remaining !== undefined ? [
    h('progress', { max: limit, value: remaining, 'aria-label': `Budget left for ${name}` }),
    aside(`${number(remaining)} of ${number(limit)} left`, reset && [', resets ', moment(reset)]),
  ] : aside('GitHub has not stated a limit yet.'),
  comments !== undefined && aside(`${number(comments)} comments left this hour`));

/** @param {Status} status */
const routerView = ({ config, journal, outbox, version, uptime_seconds: uptime, dry_run: isDry, overflow = [] }) => card('Router', facts({
  Configuration: row(h('code', {}, config.version), badge(config.in_force ? 'in force' : 'not in force')),
  Loaded: moment(config.loaded_at),
  'Last event': moment(journal.last_event_at),
  Waiting: [link('events?outcome=undecided', `${number(journal.undecided)} to decide`), ', ', link('outbox', `${number(outbox.pending)} to send`)],
  Limits: overflow.length > 0 && overflow.map(({ owner, count, last_at: last }) => h('div', {},
    `${number(count)} handoffs and replies for strangers were held back under ${owner}; last: `, moment(last))),
  Version: row(`${version}, up ${duration(uptime)}`, isDry && badge('dry run')),
}));

/**
 * Changes only what differs, so that focus, selection and open details outlast a refresh.
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  const news = [...fresh.childNodes];
  news.forEach((node, index) => {
    const old = shown.childNodes[index];
    if (!old) shown.appendChild(node);
    else if (old instanceof Element && node instanceof Element && old.tagName === node.tagName) updateElement(old, node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
  while (shown.childNodes.length > news.length) shown.lastChild?.remove();
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function updateElement(shown, fresh) {
  for (const name of shown.getAttributeNames()) if (name !== 'open' && !fresh.hasAttribute(name)) shown.removeAttribute(name);
  for (const { name, value } of fresh.attributes) if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  update(shown, fresh);
}

async function read() {
  /** @type {[Status, Overview]} */
  const [status, overview] = await Promise.all([api('status'), api('overview')]);
  return h('div', { class: 'stack' }, attentionView(status), agentsView(status, overview), h('div', {}, lanesView(status)),
    h('div', { class: 'split' }, card('The last day', chart(overview.hours)), h('div', { class: 'stack' },
      card('GitHub budget', overview.budgets.length ? overview.budgets.map(budgetView) : aside('Nothing has been asked of GitHub yet.')),
      routerView(status))));
}

/** @param {import('./types.js').Visit} visit */
export async function overviewPage({ signal }) {
  const body = await read();
  const trouble = h('div');
  let readAt = Date.now();
  async function refresh() {
    if (signal.aborted) return;
    try {
      if (!document.hidden) {
        update(body, await read());
        readAt = Date.now();
        fill(trouble);
      }
    } catch (error) {
      update(trouble, h('div', {}, failure(`${messageOf(error)} These figures are from ${clock(readAt)}. Still trying.`)));
    }
    setTimeout(refresh, REFRESH_MS);
  }
  setTimeout(refresh, REFRESH_MS);
  return [heading('Overview', 'What is stuck, and how the agents are doing. Updates by itself.'), trouble, body];
}
