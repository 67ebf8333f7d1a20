// One event: what was decided, and why.
import { api } from './api.js';
import { fill, h } from './dom.js';
import { dateAndTime } from './format.js';
import { retryAndDrop } from './orders.js';
import { decisionView, effectsView, missingText, postView } from './record.js';
import { caveatsView, traceView } from './trace.js';
import { buttonLink, card, facts, failure, heading, loading, row, threadLink } from './widgets.js';
import { eventWords } from './words.js';

/** @param {number} id */
function explanationOf(id) {
  const place = h('div', { class: 'stack' });
  async function load() {
    fill(place, loading());
    try {
      /** @type {import('./types.js').Explanation} */
      const explanation = await api(`events/${id}/explain`);
      fill(place, caveatsView(explanation),
        explanation.as_recorded === false && card('Decided again now', decisionView(explanation.decision)), traceView(explanation));
    } catch (error) {
      fill(place, failure(error, load));
    }
  }
  load();
  return place;
}

/** @param {import('./types.js').Visit} visit */
export async function eventPage(visit) {
  /** @type {import('./types.js').StoredEvent} */
  const event = await api(`events/${visit.operands[0]}?${visit.query}`);
  // Its trace would show the earlier title.
  const missing = missingText({ ...event, superseded: event.superseded ?? event.retitled });
  return [
    heading(`Event ${event.id}`, row(event.decision?.command ?? eventWords(event.kind), threadLink(event.thread)),
      event.decision?.outcome === 'parked' && retryAndDrop('event', event.id, true, visit),
      !missing && buttonLink(`playground?event=${event.id}`, 'Try in the playground')),
    h('div', { class: 'split' },
      h('div', { class: 'stack' },
        card('Decision', h('div', { class: 'steps' }, decisionView(event.decision), effectsView(event.effects, visit))),
        missing || explanationOf(event.id)),
      h('div', { class: 'stack' }, event.post && card('Post', postView(event.post)), card('Delivery', facts({
        Kind: event.kind, Received: dateAndTime(event.received_at), Sender: event.sender, Label: event.label, Source: event.source, Id: event.delivery,
      })))),
  ];
}
