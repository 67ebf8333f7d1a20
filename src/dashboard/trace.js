// An explanation: how a post was read, and how it fared at each rule.
import { h } from './dom.js';
import { dateAndTime } from './format.js';
import { intentDetail, intentText, step } from './record.js';
import { aside, badge, card, facts, folded, placeOfRule, row, table, toneOf, trustMark } from './widgets.js';
import { effectWords } from './words.js';

/** @typedef {import('./types.js').Explanation} Explanation */

/** @param {string[]} [values] */
const quoted = (values = []) => values.map((value) => `“${value}”`).join(', ') || 'nothing';

/**
 * @param {import('./types.js').Result} result
 * @param {boolean} hasSeveral findings
 */
const resultView = ({ result, findings, count, why, criterion, wanted, found }, hasSeveral) => row(
  badge(result), hasSeveral && findings && aside(`finding${count === 1 ? '' : 's'} ${findings}`),
  criterion ? h('span', {}, h('code', {}, criterion), ` wanted ${quoted(wanted)}, found ${quoted(found)}`, why && `: ${why.join('; ')}`) : why?.join('; '));

/** @param {Explanation} explanation */
export function rulesView({ rules = [], findings = [], decision }) {
  if (!rules.length) return h('p', { class: 'aside' }, `No rule was tried${decision.reason ? `: ${decision.reason}` : ''}.`);
  const items = rules.map(({ name, place, results }) => h('li',
    { class: results.some(({ result }) => toneOf(result) === 'good') ? 'hit' : undefined },
    h('div', {}, h('strong', {}, name), placeOfRule(place)),
    h('div', { class: 'steps' }, results.map((result) => resultView(result, findings.length > 1)))));
  const end = rules.map(({ results }) => results.some(({ result }) => result !== 'not reached')).lastIndexOf(true) + 1;
  return [h('ol', { class: 'trace' }, items.slice(0, end)),
    end < items.length && folded(`Rules not reached (${items.length - end})`, h('ol', { class: 'trace' }, items.slice(end)))];
}

/** @param {Explanation} explanation */
function readingView({ trust, block, findings = [] }) {
  return trust && card('How it was read',
    facts({
      Trust: row(trust.trusted ? badge('trusted') : trustMark(false), trust.reason),
      Type: block?.type, To: block?.to, Fault: block?.fault, Remark: block?.remark,
    }),
    findings.length > 0 && table('Findings', {
      Finding: ({ title, position }) => row(`${position}. ${title ?? 'Untitled'}`, trustMark(trust.text_trusted)),
      Severity: ({ severity }) => severity && badge(severity),
      'Taken by': ({ rules }) => rules?.join(', ') || 'no rule',
    }, findings.map((finding, index) => ({ ...finding, position: index + 1 }))));
}

/** @param {Explanation} explanation */
export const traceView = (explanation) => [card('Rule trace', rulesView(explanation)), readingView(explanation)];

/** @param {Explanation} explanation */
export const intentsView = ({ effects = [] }) =>
  effects.map((effect) => step(effectWords(effect.kind), intentDetail(effect), intentText(effect)));

/** @param {Explanation} explanation */
export const caveatsView = ({ caveats = [] }) => caveats.map((caveat) => h('p', { class: 'notice warn' }, `Note: ${caveat}.`));

/** @param {Explanation} explanation */
export const idleView = ({ idle }) => idle && card('If nobody touches it again', table('Idle rules', {
  Rule: ({ name, shadow, place }) => [row(h('strong', {}, name), shadow && badge('shadow')), placeOfRule(place)],
  When: ({ at, after, result }) => (at ? [after ? `in ${after}` : 'at once', aside(dateAndTime(at))] : ['never', result && resultView(result, false)]),
  Does: ({ actions }) => actions.join(', '),
}, idle));
