// The buttons that change something. What cannot be taken back asks first.
import { api, withQuery } from './api.js';
import { fill, fixture, form, h } from './dom.js';
import { counted, messageOf } from './format.js';
import { field, row } from './widgets.js';

/** @typedef {import('./types.js').Visit} Visit */

const TOAST_MS = 8000;
const UNFINISHED = ['queued', 'open', 'acknowledged'];

/**
 * @param {string} text
 * @param {'good' | 'bad'} tone
 */
function announce(text, tone) {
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
function agreed(question, detail, verb) {
  const dialog = h('dialog', { 'aria-label': question });
  fill(dialog, form({ class: 'stack' }, () => dialog.close('yes'), h('h2', {}, question), h('div', {}, detail),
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
 * @param {string} label
 * @param {Visit} visit
 * @param {() => Promise<string | false>} order gives what it did, or false if the operator went back
 */
function orderButton(label, visit, order) {
  const button = h('button', { type: 'button' }, label);
  button.addEventListener('click', async () => {
    // Unlike `disabled`, this keeps the focus on the button.
    if (button.ariaDisabled) return;
    button.ariaDisabled = 'true';
    try {
      const done = await order();
      if (done) announce(done, 'good');
      if (done && !visit.signal.aborted) visit.reload();
    } catch (error) {
      announce(messageOf(error), 'bad');
    }
    button.ariaDisabled = null;
  });
  return button;
}

/**
 * @param {import('./types.js').Handoff} handoff
 * @param {Visit} visit
 */
export function handoffOrders({ id, agent, state }, visit) {
  /** @type {(order: string, body?: object) => Promise<string>} */
  const give = async (order, body = {}) => {
    /** @type {import('./types.js').Handoff} */
    const after = await api(`handoffs/${encodeURIComponent(id)}/${order}`, { ...body, state, via: 'dashboard' });
    return `The handoff is now ${after.state}${UNFINISHED.includes(after.state) ? `, with ${after.agent}` : ''}.`;
  };
  async function reassign() {
    /** @type {import('./types.js').Status} */
    const { agents } = await api('status');
    const others = agents.filter(({ name }) => name && name !== agent);
    if (!others.length) throw new Error('There is no other agent.');
    const choice = h('select', {}, others.map(({ name }) => h('option', { value: name }, name)));
    return await agreed('Reassign this handoff?', field('New agent', choice), 'Reassign') && give('reassign', { agent: choice.value });
  }
  const cancel = async () =>
    await agreed('Cancel this handoff?', 'No agent will be asked to work on it.', 'Cancel handoff') && give('cancel');
  const resolve = async () =>
    await agreed('Resolve this handoff?', 'It will count as done, and its sender will be told so.', 'Resolve handoff') && give('resolve');
  const hasEnded = ['resolved', 'cancelled'].includes(state);
  return row(
    agent && orderButton('Offer again', visit, () => give('offer')),
    orderButton('Reassign', visit, reassign),
    !hasEnded && orderButton('Resolve', visit, resolve),
    !hasEnded && orderButton('Cancel', visit, cancel),
  );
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
  return row(
    isParked && orderButton('Retry', visit, () => api(`${path}/retry`, {}).then(() => `Retried ${noun} ${id}.`)),
    orderButton('Drop', visit, async () => await agreed(`Drop this ${noun}?`, loss, `Drop ${noun}`) &&
      api(`${path}/drop`, {}).then(() => `Dropped ${noun} ${id}.`)),
  );
}

/**
 * @param {import('./types.js').Effect} effect
 * @param {Visit} visit
 */
export const effectOrders = ({ id, state }, visit) =>
  !['done', 'dropped', 'sending'].includes(state) && retryAndDrop('effect', id, state === 'parked', visit);

/** @param {Visit} visit whose filters narrow the order */
export const retryAllParked = (visit) => orderButton('Retry all parked', visit, async () => {
  if (!await agreed('Retry all parked effects?', 'Each one that matches the filters is sent again.', 'Retry all')) return false;
  let cursor;
  let count = 0;
  do {
    /** @type {{effects: unknown[], next?: string}} */
    const page = await api(withQuery('outbox/retry', { ...Object.fromEntries(visit.query), state: null, cursor }), {});
    count += page.effects.length;
    cursor = page.next;
  } while (cursor);
  return `Retried ${counted(count, 'effect')}.`;
});
