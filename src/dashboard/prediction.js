// The playground's result: what the router would do, and on what assumptions.
import { h } from './dom.js';
import { decisionView, step } from './record.js';
import { caveatsView, idleView, intentsView, rulesView, traceView } from './trace.js';
import { aside, badge, card, folded } from './widgets.js';
import { eventWords } from './words.js';

/** @typedef {import('./types.js').Explanation} Explanation */

/**
 * @param {import('./types.js').Problem[]} problems
 * @param {(line: number) => void} showLine
 */
export const problemsView = (problems, showLine) => problems.map(({ line, message, warning }) =>
  h('div', { class: `notice ${warning ? 'warn' : 'bad'}` }, h('span', {}, message),
    line > 0 && h('button', { type: 'button', click: () => showLine(line) }, `Line ${line}`)));

/** @param {Explanation} explanation */
const settingView = ({ event: { id, kind, label, repository, category, author, author_role: role, author_assumed: assumed } }) => [
  kind && step('event', h('span', {}, eventWords(kind)), label && h('code', {}, label), aside(`rules call it ${kind}`)),
  repository && step('place', h('strong', {}, repository), category, !id && aside('as a new thread')),
  role && step('author', h('strong', {}, author), badge(role), assumed && aside('assumed; name another under “Title, author and place”')),
];

/** @param {Explanation} explanation */
const workView = ({ opened = [] }) => opened.filter(({ instructions, done_when: doneWhen }) => instructions || doneWhen !== 'response')
  .map(({ agent, instructions, done_when: doneWhen }) => step('work', h('strong', {}, agent), aside(`done_when ${doneWhen}`), instructions));

/** @param {Explanation} explanation */
const resultView = (explanation) => h('div', { class: 'steps' },
  settingView(explanation), decisionView(explanation.decision), workView(explanation), intentsView(explanation),
  explanation.decision?.shadow_rules?.length ? aside('A shadow rule only counts its hits. Take “shadow” out of it here to see what it would do.') : null);

/**
 * @param {Explanation} explanation
 * @param {(line: number) => void} showLine
 */
export const predictionView = (explanation, showLine) => [
  ...caveatsView(explanation),
  card('What would happen', resultView(explanation)),
  ...problemsView(explanation.problems ?? [], showLine),
  explanation.public && card('From the public', resultView(explanation.public),
    folded('Its rule trace', rulesView(explanation.public))),
  explanation.as_recorded === false && card('What happened then', decisionView(explanation.recorded)),
  idleView(explanation), ...traceView(explanation),
];
