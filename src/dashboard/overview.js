// The first page: what needs a person, then how the agents and the router are doing.
import { api, withQuery } from './api.js';
import { chart } from './chart.js';
import { fill, fixture, h } from './dom.js';
import { capitalised, clock, duration, messageOf, moment, number } from './format.js';
import { refusalView } from './rules.js';
import { aside, badge, card, empty, facts, failure, heading, link, row, table, toneOf } from './widgets.js';

/** @typedef {import('./types.js').Status} Status */
/** @typedef {import('./types.js').Overview} Overview */
/** @typedef {import('./types.js').Workload} Workload */

const REFRESH_MS = 5000;

/** @type {Record<string, string | undefined>} */
const LISTS = {
  escalated: 'handoffs?state=escalated&unsettled=true',
  overdue: 'handoffs?overdue=true',
  parked_events: 'events?outcome=parked',
  parked_effects: 'outbox?state=parked',
};

const FOR_DOCTOR = ['deliveries_refused', 'sweep_failed'];
const doctor = () => h('code', {}, 'rj-router doctor');

/** @param {import('./types.js').Attention} item */
function attentionItem({ kind, message }) {
  const attributes = { class: `notice ${kind === 'overdue' ? 'warn' : 'bad'}` };
  return h('li', {}, LISTS[kind] ? h('a', { ...attributes, href: `#/${LISTS[kind]}` }, message)
    : h('div', attributes, h('span', {}, capitalised(message), FOR_DOCTOR.includes(kind) && ['. Run ', doctor(), '.'])));
}

/** @param {Status} status */
function attentionView(status) {
  const items = status.attention.filter(({ kind }) => kind !== 'reload_failed' && kind !== 'restart_needed').map(attentionItem);
  return card('Needs a person', refusalView(status), items.length > 0 && h('ul', { class: 'attention' }, items),
    !status.attention.length && h('p', { class: 'notice good' }, 'Nothing needs a person.'),
    !status.journal.last_event_at && h('p', {}, 'No event has arrived yet. Check the setup with ', doctor(),
      ', then post in a served repository, or ', link('playground', 'try a post first'), '.'));
}

const NO_AGENT = '(none)';

/** @param {'queued' | 'open' | 'acknowledged' | 'overdue' | 'escalated'} state */
const countOf = (state) => (/** @type {Workload} */ agent) => h('a', {
  href: `#/${withQuery('handoffs', {
    agent: agent.name ?? NO_AGENT,
    ...(state === 'overdue' ? { overdue: 'true' } : { state }),
    ...(state === 'escalated' && { unsettled: 'true' }),
  })}`,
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
    Agent: ({ name, capacity, inbox, removed }) => [link(withQuery('handoffs', { agent: name ?? NO_AGENT }), name ?? NO_AGENT),
      aside([removed && 'removed', capacity !== undefined && `capacity ${capacity}`, inbox && `${number(inbox)} in its inbox`].filter(Boolean).join(' · '))],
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
  Configuration: row(h('code', {}, config.version), badge('in force'), !config.in_force && aside('the files on disk differ')),
  Loaded: moment(config.loaded_at),
  'Last event': moment(journal.last_event_at),
  Waiting: [link('events?outcome=undecided', `${number(journal.undecided)} to decide`), ', ', link('outbox?state=pending', `${number(outbox.pending)} to send`)],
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

/**
 * A link that is updated in place may become another one, so the focus follows its address.
 * @param {HTMLElement} shown
 * @param {HTMLElement} fresh
 */
function updateKeepingFocus(shown, fresh) {
  const address = shown.querySelector('a:focus')?.getAttribute('href');
  update(shown, fresh);
  if (!address || document.activeElement?.getAttribute('href') === address) return;
  const same = [...shown.querySelectorAll('a')].find((anchor) => anchor.getAttribute('href') === address);
  (same ?? fixture('main')).focus({ preventScroll: true });
}

/** @param {import('./types.js').Visit} visit */
export async function overviewPage({ signal }) {
  const body = h('div', { class: 'stack' });
  const trouble = h('div');
  let readAt = 0;
  async function refresh() {
    if (signal.aborted) return;
    try {
      if (!document.hidden || !readAt) {
        updateKeepingFocus(body, await read());
        readAt = Date.now();
        fill(trouble);
      }
    } catch (error) {
      const age = readAt ? ` These figures are from ${clock(readAt)}.` : '';
      update(trouble, h('div', {}, failure(`${messageOf(error)}${age} Still trying.`)));
    }
    setTimeout(refresh, REFRESH_MS);
  }
  await refresh();
  return [heading('Overview', 'What is stuck, and how the agents are doing. Updates by itself.'), trouble, body];
}
