// The buttons that change something. What cannot be taken back asks first.
import { api, ApiError, isSignedIn, withQuery } from './api.js';
import { fill, fixture, form, h } from './dom.js';
import { counted, findingWords, messageOf } from './format.js';
import { aside, field, row } from './widgets.js';

/** @typedef {import('./types.js').Effect} Effect */
/** @typedef {import('./types.js').Handoff} Handoff */
/** @typedef {import('./types.js').Visit} Visit */
/** @typedef {{text: string, tone: 'good' | 'warn' | 'bad'}} Result */

const TOAST_MS = 8000;
const FOLLOW_MS = 6000;
const POLL_MS = 200;
const UNFINISHED = ['queued', 'open', 'acknowledged'];
/** The statuses that mean that the router's own answer did not arrive. */
const UNANSWERED = [0, 200, 502, 504];

/** @param {Result} result */
function announce({ text, tone }) {
  if (!isSignedIn()) return;
  const note = h('div', { class: `notice ${tone}` }, text);
  fill(fixture('#toast'), note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * @param {string} question
 * @param {import('./types.js').Content} detail
 * @param {string} verb
 * @returns {Promise<boolean>}
 */
export function agreed(question, detail, verb) {
  const dialog = h('dialog', { 'aria-label': question });
  fill(dialog, form({ class: 'stack' }, () => dialog.close('yes'), h('h2', {}, question), h('div', { class: 'stack' }, detail),
    row(h('button', { type: 'button', click: () => dialog.close() }, 'Go back'), h('button', { class: 'primary' }, verb))));
  fixture('main').append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener('close', () => {
      dialog.remove();
      resolve(dialog.returnValue === 'yes');
    });
  });
}

/**
 * @template T
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<T>}
 */
const send = (path, body = {}) => api(path, body).catch((error) => {
  if (!(error instanceof ApiError && UNANSWERED.includes(error.status))) throw error;
  throw new Error('No answer came, so the order may or may not have been carried out.');
});

/**
 * A retry only queues the work. This reads it again until its result is known, the time is up or the page is left.
 * @template T
 * @param {string} path
 * @param {T} known
 * @param {(item: T) => boolean} hasResult
 * @param {AbortSignal} until
 */
async function follow(path, known, hasResult, until) {
  while (!hasResult(known) && !until.aborted) {
    known = await api(path);
    if (!hasResult(known)) await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  return known;
}

/** @param {Visit} visit */
const patience = ({ signal }) => AbortSignal.any([signal, AbortSignal.timeout(FOLLOW_MS)]);

/**
 * @param {string} label
 * @param {Visit} visit
 * @param {() => Promise<Result | false>} order gives false if the operator went back
 */
function orderButton(label, visit, order) {
  const button = h('button', { type: 'button' }, label);
  button.addEventListener('click', async () => {
    // Unlike `disabled`, this keeps the focus on the button.
    if (button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    const result = await order().catch((error) => /** @type {Result} */ ({ text: messageOf(error), tone: 'bad' }));
    if (!result) {
      button.ariaDisabled = null;
      return;
    }
    announce(result);
    // After a failure too, since the commonest cause is that the page is out of date.
    if (!visit.signal.aborted) visit.reload();
  });
  return button;
}

/**
 * Nobody is chosen beforehand.
 * @param {Handoff} handoff
 */
async function agentChoice({ agent, sender }) {
  /** @type {import('./types.js').Status} */
  const { agents } = await api('status');
  const others = agents.filter(({ name, removed }) => name && name !== agent && !removed);
  if (!others.length) throw new Error('There is no other agent.');
  return h('select', { required: true }, h('option', { value: '' }, 'Choose an agent'), others.map(({ name, capacity }) =>
    h('option', { value: name }, name, name === sender && ' (sent this handoff)', capacity === 0 && ' (paused)')));
}

/**
 * @param {Handoff} handoff
 * @param {Visit} visit
 */
export function handoffOrders(handoff, visit) {
  const { id, agent, state, thread_state: threadState } = handoff;
  const hasEnded = ['resolved', 'cancelled'].includes(state);
  /** @type {(order: string, body?: object) => Promise<Result>} */
  const give = async (order, body = {}) => {
    /** @type {Handoff} */
    const after = await send(`handoffs/${encodeURIComponent(id)}/${order}`, {
      ...body, state, held_by: agent, thread_state: threadState, via: 'dashboard',
    });
    return { text: `The handoff is now ${after.state}${UNFINISHED.includes(after.state) ? `, with ${after.agent}` : ''}.`,
      tone: after.state === 'escalated' ? 'warn' : 'good' };
  };
  /** @type {(question: string, verb: string, ...detail: (Node | string)[]) => Promise<boolean>} */
  const ask = (question, verb, ...detail) => agreed(question,
    [h('strong', {}, findingWords(handoff)), aside(`${state}${agent ? `, with ${agent}` : ''} · ${id}`), ...detail], verb);
  const warnings = [
    hasEnded && `It is ${state}. This opens the work again.`,
    threadState === 'closed' && 'Its thread is closed.',
    handoff.trusted === false && !handoff.approved_by && 'The post is a stranger’s. This approves its present text.',
  ].flatMap((text) => (text ? [h('div', { class: 'notice warn' }, text)] : []));

  const offer = async () => (!warnings.length || await ask('Offer this handoff again?', 'Offer again', ...warnings)) && give('offer');
  async function reassign() {
    const choice = await agentChoice(handoff);
    return await ask('Reassign this handoff?', 'Reassign', ...warnings, field('New agent', choice)) && give('reassign', { agent: choice.value });
  }
  const cancel = async () =>
    await ask('Cancel this handoff?', 'Cancel handoff', 'No agent will be asked to work on it.') && give('cancel');
  const resolve = async () =>
    await ask('Resolve this handoff?', 'Resolve handoff', 'It will count as done, and its sender will be told so.') && give('resolve');
  if (threadState === 'gone') return row(aside('Its thread is gone.'), !hasEnded && orderButton('Cancel', visit, cancel));
  return row(
    agent && !handoff.agent_removed && orderButton('Offer again', visit, offer),
    orderButton('Reassign', visit, reassign),
    !hasEnded && orderButton('Resolve', visit, resolve),
    !hasEnded && orderButton('Cancel', visit, cancel),
  );
}

/** @param {Effect} effect */
function fateOf({ state, cause }) {
  if (state === 'done') return 'sent';
  if (state === 'dropped') return 'dropped';
  return state === 'parked' ? 'parked again' : state === 'waiting' && cause ? 'waiting for another attempt' : 'not sent yet';
}

/**
 * @param {Effect[]} retried
 * @param {Visit} visit
 * @returns {Promise<Result>}
 */
async function resultOfRetries(retried, visit) {
  const until = patience(visit);
  /** @type {Effect[]} */
  const effects = [];
  for (const effect of retried) effects.push(await follow(`outbox/${effect.id}`, effect, (now) => fateOf(now) !== 'not sent yet', until));
  const fates = effects.map(fateOf);
  const tone = fates.includes('parked again') ? 'bad' : fates.every((fate) => fate === 'sent') ? 'good' : 'warn';
  if (effects.length === 1) return { text: `Effect ${effects[0].id} is ${fates[0]}${effects[0].cause ? `: ${effects[0].cause}` : '.'}`, tone };
  const counts = [...new Set(fates)].map((fate) => `${fates.filter((each) => each === fate).length} ${fate}`);
  return { text: effects.length ? `Retried ${counted(effects.length, 'effect')}: ${counts.join(', ')}.` : 'Nothing was left to retry.', tone };
}

/**
 * @param {import('./types.js').StoredEvent} retried
 * @param {Visit} visit
 * @returns {Promise<Result>}
 */
async function resultOfEvent(retried, visit) {
  const { id, decision } = await follow(`events/${retried.id}`, retried, (now) => Boolean(now.decision), patience(visit));
  if (!decision) return { text: `Event ${id} is not decided yet.`, tone: 'warn' };
  const { outcome, reason } = decision;
  return { text: `Event ${id} is ${outcome === 'parked' ? 'parked again' : `decided as ${outcome}`}${reason ? `: ${reason}` : '.'}`,
    tone: ['parked', 'refused'].includes(outcome) ? 'bad' : 'good' };
}

/**
 * @param {'effect' | 'event'} noun
 * @param {number} id
 * @param {boolean} isParked
 * @param {Visit} visit
 */
export function retryAndDrop(noun, id, isParked, visit) {
  const path = `${noun === 'effect' ? 'outbox' : 'events'}/${id}`;
  const loss = noun === 'effect' ? 'It will not be sent.' : 'It will be recorded as refused, and never routed.';
  const retry = async () =>
    (noun === 'effect' ? resultOfRetries([await send(`${path}/retry`)], visit) : resultOfEvent(await send(`${path}/retry`), visit));
  return row(
    isParked && orderButton('Retry', visit, retry),
    orderButton('Drop', visit, async () => await agreed(`Drop ${noun} ${id}?`, loss, `Drop ${noun}`) &&
      send(`${path}/drop`).then(() => ({ text: `Dropped ${noun} ${id}.`, tone: 'good' }))),
  );
}

/**
 * @param {Effect} effect
 * @param {Visit} visit
 */
export const effectOrders = ({ id, state }, visit) =>
  !['done', 'dropped', 'sending'].includes(state) && retryAndDrop('effect', id, state === 'parked', visit);

/** @param {Record<string, string>} filters */
async function allParked(filters) {
  const effects = [];
  let cursor;
  do {
    /** @type {{effects: Effect[], next?: string}} */
    const page = await api(withQuery('outbox', { ...filters, state: 'parked', limit: 200, cursor }));
    effects.push(...page.effects);
    cursor = page.next;
  } while (cursor);
  return effects;
}

/**
 * One by one, so that nothing is retried which has been parked since the operator agreed.
 * @param {Effect[]} effects
 */
async function retryEach(effects) {
  /** @type {Effect[]} */
  const retried = [];
  for (const { id } of effects) {
    await send(`outbox/${id}/retry`).then((effect) => retried.push(/** @type {Effect} */ (effect)), (error) => {
      if (!(error instanceof ApiError && error.status === 409)) throw error;
    });
  }
  return retried;
}

/**
 * The filters as they stand on the screen, applied or not.
 * @param {Visit} visit
 */
function shownFilters({ query }) {
  const typed = new FormData(/** @type {HTMLFormElement} */ (fixture('form[role=search]')));
  const values = new Map([...query, ...typed].map(([name, value]) => [name, String(value).trim()]));
  return [...values].filter(([name, value]) => value && !['state', 'cursor', 'limit'].includes(name));
}

/** @param {Visit} visit */
export const retryAllParked = (visit) => orderButton('Retry all parked', visit, async () => {
  const filters = shownFilters(visit);
  const scope = filters.length ? ` with ${filters.map(([name, value]) => `${name} “${value}”`).join(' and ')}` : '';
  const parked = await allParked(Object.fromEntries(filters));
  if (!parked.length) return { text: `Nothing${scope} is parked.`, tone: 'warn' };
  return await agreed(`Retry ${counted(parked.length, 'parked effect')}?`, `Every parked effect${scope} is sent again.`, 'Retry all') &&
    resultOfRetries(await retryEach(parked), visit);
});
