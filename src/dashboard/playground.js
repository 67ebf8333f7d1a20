// Tries a post or a stored event against a scratch copy of the rules. The router saves nothing of it.
import { api, ApiError } from './api.js';
import { fill, form, h } from './dom.js';
import { predictionView, problemsView } from './prediction.js';
import { refusalView } from './rules.js';
import { scratchRules } from './scratch.js';
import { subjectForm } from './subject.js';
import { aside, empty, failure, heading, row } from './widgets.js';

/** @typedef {import('./types.js').Explanation} Explanation */
/** @typedef {import('./types.js').Rules} Rules */
/** @typedef {import('./types.js').StoredEvent} StoredEvent */

const RECENT_EVENTS = 200;
/** New posts, labels, checks and reviews. */
const WORTH_TRYING = /\.(created|opened|labeled|unlabeled|submitted|passed|failed)$/;

/** @param {StoredEvent} event */
const rulesOf = ({ decision }) => [...decision?.rules ?? [], ...decision?.shadow_rules ?? []];

/** @param {StoredEvent} event */
const isWorthTrying = (event) =>
  !event.pruned && (rulesOf(event).length > 0 || (WORTH_TRYING.test(event.kind) && event.decision?.outcome !== 'echo'));

/** @param {string | null} rule that was asked for */
const invitation = (rule) => h('div', { class: 'card' }, empty(
  rule ? `“${rule}” took none of the newest ${RECENT_EVENTS} events` : 'The trace appears here',
  'Paste a post or pick an event, change the rules if you like, and run it.'));

/** @returns {Promise<[Rules, import('./types.js').Status]>} */
const configuration = () => Promise.all([api('rules'), api('status')]);

/** @param {HTMLElement} element */
function bringIntoView(element) {
  const { top } = element.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) element.scrollIntoView();
}

/** @param {import('./types.js').Visit} visit */
export async function playgroundPage({ query, signal }) {
  /** @type {Promise<{events: StoredEvent[]}>} */
  const recent = api(`events?limit=${RECENT_EVENTS}`);
  const [[running, status], { events }] = await Promise.all([configuration(), recent]);
  const refusal = h('div', {}, refusalView(status));
  const offered = events.filter(isWorthTrying);
  const rule = query.get('rule');
  const chosen = query.get('event') ?? String(offered.find((event) => rule && rulesOf(event).includes(rule))?.id ?? '');
  const subject = subjectForm(offered, chosen);
  const scratch = scratchRules(running);
  const outdated = h('p', { class: 'notice warn', hidden: true }, 'This result is from before your last change. Run it again.');
  const result = h('section', { class: 'stack', 'aria-label': 'Result', 'aria-live': 'polite' }, invitation(chosen ? null : rule));
  const question = () => ({ ...subject.read(), ...scratch.read() });
  let runs = 0;
  /** The question of the last run, as JSON. */
  let asked = '';

  function markOutdated() {
    outdated.hidden = JSON.stringify(question()) === asked;
  }
  async function predict() {
    asked = JSON.stringify(question());
    try {
      /** @type {Explanation} */
      const explanation = await api('explain', question());
      return predictionView(explanation, scratch.showLine);
    } catch (error) {
      return [failure(error), ...problemsView(error instanceof ApiError ? error.problems : [], scratch.showLine)];
    }
  }
  async function run() {
    const mine = ++runs;
    result.ariaBusy = 'true';
    const view = await predict();
    // Read after the answer, the rules show any reload that the answer may have met.
    const [latest, latestStatus] = await configuration().catch(() => []);
    if (mine !== runs || signal.aborted) return;
    if (latestStatus) fill(refusal, refusalView(latestStatus));
    if (latest && scratch.follow(latest)) {
      run();
      return;
    }
    fill(result, outdated, view);
    markOutdated();
    result.ariaBusy = null;
    bringIntoView(result);
  }
  async function reset() {
    if (await scratch.reset() && runs) run();
  }

  const inputs = form({ class: 'card', input: markOutdated }, run, subject.view, scratch.view,
    row(h('button', { class: 'primary' }, 'Run'), h('button', { type: 'button', click: reset }, 'Reset the rules'), aside('Ctrl+Enter runs it.')));
  inputs.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) run();
  });
  if (chosen) run();
  if (rule) setTimeout(() => scratch.selectRule(rule)); // once the editor is on the page
  return [heading('Playground', 'Try a post against a scratch copy of the rules. Nothing is saved or sent.'), refusal,
    h('div', { class: 'split even' }, inputs, result)];
}
