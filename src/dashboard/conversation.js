// One thread: its handoffs, and a timeline of what its agents and the router did.
import { api, threadPath, withQuery } from './api.js';
import { h } from './dom.js';
import { counted, dateAndTime, findingWords, shortCommit } from './format.js';
import { handoffParties, handoffState, handoffTerms } from './handoffs.js';
import { pagedTable, pager } from './list.js';
import { handoffOrders } from './orders.js';
import { decisionView, effectsView, missingText, postView } from './record.js';
import { aside, badge, card, empty, facts, folded, githubLink, heading, link, row, threadLink, trustMark } from './widgets.js';
import { eventWords } from './words.js';

/** @typedef {import('./types.js').StoredEvent} StoredEvent */
/** @typedef {import('./types.js').Thread} Thread */
/** @typedef {import('./types.js').Visit} Visit */

const COLOURS = 5;
/** @type {Record<'echoes' | 'repeats', (count: number) => string>} */
const FOLDS = {
  echoes: (count) => `${counted(count, 'echo').replace(/s$/, 'es')} of the router’s own writes`,
  repeats: (count) => `${counted(count, 'event')} with nothing new`,
};

/**
 * Agents may share one login, so a trusted post goes by the name in its block. Others than its author can edit or delete it.
 * @param {StoredEvent} event
 */
const speakerOf = ({ kind, post, decision, sender, source }) =>
  (post?.trusted && !post.own && !/\.(edited|deleted)$/.test(kind) && decision?.from) || (!/^checks\.|\.looked_up$/.test(kind) && sender) ||
  decision?.order?.by || (source === 'operator' ? source : 'router');

/**
 * @param {StoredEvent} event
 * @param {string[]} speakers in the order met, which gives each a colour
 * @param {Visit} visit
 * @param {boolean} namesThread
 */
function entry(event, speakers, visit, namesThread) {
  const speaker = speakerOf(event);
  if (event.post && !speakers.includes(speaker)) speakers.push(speaker);
  const colour = event.post ? `speaker-${speakers.indexOf(speaker) % COLOURS}` : '';
  return h('li', {}, h('span', { class: `avatar ${colour}`, 'aria-hidden': 'true' }, speaker.charAt(0)),
    h('article', { class: 'card' },
      h('header', { class: 'row' }, h('strong', {}, speaker),
        event.decision?.command ? h('code', {}, event.decision.command) : h('span', {}, eventWords(event.kind)),
        event.label && h('code', {}, event.label), event.post && event.sender !== speaker && event.sender && aside(`as ${event.sender}`),
        event.commit && h('code', {}, shortCommit(event.commit)), event.failed_checks && aside(`failed: ${event.failed_checks.join(', ')}`),
        namesThread && aside('in ', threadLink(event.thread)), aside(dateAndTime(event.received_at)), link(`events/${event.id}`, 'Why?')),
      event.post && postView(event.post), missingText(event),
      h('div', { class: 'steps' }, decisionView(event.decision), effectsView(event.effects, visit))));
}

/**
 * Adds an event to the fold of its sort that ends the timeline, or starts one.
 * @param {HTMLElement} timeline
 * @param {StoredEvent} event
 * @param {keyof FOLDS} sort
 */
function fold(timeline, event, sort) {
  const last = timeline.lastElementChild;
  const run = last?.matches(`.${sort}`) ? last : timeline.appendChild(h('li', { class: sort }, folded('')));
  const details = run.children[0];
  details.append(h('div', { class: 'steps' },
    row(link(`events/${event.id}`, eventWords(event.kind)), event.label && h('code', {}, event.label), aside(dateAndTime(event.received_at))),
    sort === 'echoes' && event.post && postView(event.post)));
  details.children[0].textContent = FOLDS[sort](details.children.length - 1);
}

/** @param {string} id */
const chainLink = (id) => link(`chains/${id}`, 'Whole chain');

/** @param {Thread} thread */
function pullsView({ thread, pull_request: pull, pull_requests: pulls }) {
  /** @param {number} number */
  const linkTo = (number) => link(threadPath(thread.replace(/\d+$/, `${number}`)), `#${number}`);
  if (!pull) return pulls && card('Pull requests', pulls.map(({ number, state }) => row(linkTo(number), badge(state))));
  return card('Pull request', facts({
    Branch: row(h('code', {}, pull.branch), 'into', h('code', {}, pull.base_branch), pull.fork && badge('fork'), pull.draft && badge('draft')),
    Head: h('code', {}, shortCommit(pull.commit)),
    Checks: pull.checks ? badge(pull.checks) : 'no result',
    Chain: pull.chain && chainLink(pull.chain),
    Issues: pull.issues.length > 0 && row(pull.issues.map(linkTo)),
  }));
}

/**
 * @param {string} path
 * @param {Visit} visit
 * @param {() => Promise<{events: StoredEvent[], next?: string}>} [read] in place of the path's pages, for several threads
 */
function timelineView(path, visit, read) {
  const timeline = h('ol', { class: 'timeline', 'aria-label': 'Timeline' });
  /** @type {string[]} */
  const speakers = [];
  /** @type {Set<string>} */
  const posts = new Set();
  /**
   * A look-up brings posts again that a webhook has brought, or is about to.
   * @param {StoredEvent} event
   */
  function isRepeat({ kind, post }) {
    const { size } = posts;
    return post?.url ? posts.add(`${kind} ${post.url} ${post.title} ${post.body}`).size === size && !kind.endsWith('.edited') : kind.endsWith('.looked_up');
  }
  /** @param {{events: StoredEvent[], next?: string}} page */
  function show({ events }) {
    for (const event of events) {
      const outcome = event.effects?.length ? undefined : event.decision?.outcome;
      if (outcome === 'echo') fold(timeline, event, 'echoes');
      else if (isRepeat(event) && outcome === 'ignored') fold(timeline, event, 'repeats');
      else timeline.append(entry(event, speakers, visit, Boolean(read)));
    }
    return events.length;
  }
  const nothing = empty('No events are left', 'They have been pruned.');
  return h('div', { class: 'stack' }, timeline,
    pager({ path, query: new URLSearchParams(), signal: visit.signal, show, read, more: 'Show later events', nothing }));
}

/**
 * @param {string} title
 * @param {string} thread
 * @param {Visit} visit
 * @param {{linksChains?: boolean, chain?: string}} [options] with a chain, the thread's other handoffs are left out
 */
function handoffsView(title, thread, visit, { linksChains, chain } = {}) {
  /** @type {import('./widgets.js').Columns<import('./types.js').Handoff>} */
  const columns = {
    Handoff: (handoff) => [...handoffParties(handoff), handoff.finding && h('div', {}, findingWords(handoff)),
      aside(handoff.id), handoffTerms(handoff), linksChains && aside(chainLink(handoff.chain ?? handoff.id))],
    State: handoffState,
    Actions: (handoff) => handoffOrders(handoff, visit),
  };
  /** @type {typeof api} */
  const read = async (path) => {
    const page = await api(path);
    /** @type {import('./types.js').Handoff[]} */
    const all = page.handoffs;
    return { ...page, handoffs: all.filter((handoff) => !chain || handoff.chain === chain) };
  };
  return card(title, pagedTable({ path: 'handoffs', member: 'handoffs', columns, read, nothing: aside('Nothing here was handed to an agent.') },
    { query: new URLSearchParams({ thread }), signal: visit.signal }));
}

/**
 * Reads several threads' events as one list. It holds back those that a later page of another thread could come before.
 * @param {string[]} threads
 */
function mergedReader(threads) {
  /** @type {{path: string, events: StoredEvent[], cursor?: string, hasMore: boolean}[]} */
  const sources = threads.map((thread) => ({ path: threadPath(thread), events: [], hasMore: true }));
  return async () => {
    await Promise.all(sources.filter(({ events, hasMore }) => hasMore && !events.length).map(async (source) => {
      /** @type {Thread} */
      const { events, next } = await api(withQuery(source.path, { cursor: source.cursor }));
      Object.assign(source, { events, cursor: next, hasMore: Boolean(next) });
    }));
    const until = Math.min(...sources.filter(({ hasMore }) => hasMore).map(({ events }) => events.at(-1)?.id ?? 0));
    const events = sources.flatMap((source) => source.events.filter(({ id }) => id <= until)).sort((a, b) => a.id - b.id);
    for (const source of sources) source.events = source.events.filter(({ id }) => id > until);
    return { events, next: sources.some(({ hasMore }) => hasMore) ? 'more' : undefined };
  };
}

/** @param {Visit} visit */
export async function chainPage(visit) {
  /** @type {import('./board.js').Chain} */
  const { id, title, trusted, result, threads } = await api(`chains/${visit.operands[0]}`);
  const names = threads.map(({ thread }) => thread);
  return [
    heading(title || names[0], row(trustMark(trusted), names.map(threadLink), result && badge(result), aside(id)),
      h('button', { id: 'refresh', click: visit.reload }, 'Refresh')),
    ...names.map((thread, index) => handoffsView(`Handoffs in ${thread}`, thread, visit, { chain: index ? undefined : id })),
    timelineView('', visit, mergedReader(names)),
  ];
}

/** @param {Visit} visit */
export async function conversationPage(visit) {
  const path = `threads/${visit.operands.join('/')}`;
  /** @type {Thread} */
  const first = await api(`${path}?limit=1`);
  const { thread, kind, title, title_trusted: trusted, state, url } = first;
  return [
    heading(title || thread, row(title && trustMark(trusted), thread, kind && badge(kind.replace('_', ' ')),
      state && badge(first.pull_request?.merged ? 'merged' : state), githubLink(url)), h('button', { id: 'refresh', click: visit.reload }, 'Refresh')),
    pullsView(first),
    handoffsView('Handoffs', thread, visit, { linksChains: true }),
    timelineView(path, visit),
  ];
}
