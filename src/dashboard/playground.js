// Tries a post or a stored event against a scratch copy of the rules. The router saves nothing of it.
import { api, ApiError } from './api.js';
import { fill, form, h } from './dom.js';
import { decisionView, step } from './record.js';
import { caveatsView, intentsView, rulesView, traceView } from './trace.js';
import { aside, badge, card, empty, failure, field, folded, heading, row } from './widgets.js';

/** @typedef {import('./types.js').Explanation} Explanation */

const PARTICULARS = ['Title', 'Author', 'Repository', 'Category'];
/** What the router chooses comes first. @type {Record<string, string[]>} */
const CHOICES = { Kind: ['', 'discussion', 'issue', 'pull_request'], Checks: ['', 'passed', 'failed'], Draft: ['', 'yes'], Fork: ['', 'yes'] };
const WORK = ['Kind', 'Labels', 'Branch', 'Base', 'Draft', 'Fork', 'Files', 'Checks'];
/** New posts, labels, checks and reviews. */
const WORTH_TRYING = /\.(created|opened|labeled|submitted|passed|failed)$/;

/** What was typed, by label. It outlasts a visit to another page. @type {Map<string, string>} */
const drafts = new Map();
addEventListener('signed-out', () => drafts.clear());

/**
 * @template {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} E
 * @param {string} label
 * @param {E} control
 * @param {string} [initial]
 */
function remembered(label, control, initial = '') {
  control.value = drafts.get(label) ?? initial;
  control.addEventListener('input', () => drafts.set(label, control.value));
  return control;
}

/**
 * @param {HTMLTextAreaElement} editor
 * @param {number} line from 1
 */
function selectLine(editor, line) {
  const lines = editor.value.split('\n');
  const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
  editor.focus({ preventScroll: true });
  editor.setSelectionRange(start, start + (lines[line - 1] ?? '').length);
  editor.scrollTop = editor.scrollHeight * (line - 3) / lines.length;
}

/**
 * @param {import('./types.js').Problem[]} problems
 * @param {HTMLTextAreaElement} editor
 */
const problemsView = (problems, editor) => problems.map(({ line, message, warning }) =>
  h('div', { class: `notice ${warning ? 'warn' : 'bad'}` }, h('span', {}, message),
    line > 0 && h('button', { type: 'button', click: () => selectLine(editor, line) }, `Line ${line}`)));

/** @param {Explanation} explanation */
const authorView = ({ event: { author, author_role: role, author_assumed: assumed } }) => role && step('author',
  h('strong', {}, author), badge(role), assumed && aside('assumed; name another under “Title, author and place”'));

/** @param {Explanation} explanation */
const workView = ({ opened = [] }) => opened.filter(({ instructions, done_when: doneWhen }) => instructions || doneWhen !== 'response')
  .map(({ agent, instructions, done_when: doneWhen }) => step('work', h('strong', {}, agent), aside(`done_when ${doneWhen}`), instructions));

/** @param {Explanation} explanation */
const resultView = (explanation) =>
  h('div', { class: 'steps' }, authorView(explanation), decisionView(explanation.decision), workView(explanation), intentsView(explanation));

/**
 * @param {Explanation} explanation
 * @param {HTMLTextAreaElement} editor
 */
const outcomeView = (explanation, editor) => [
  ...problemsView(explanation.problems ?? [], editor), ...caveatsView(explanation),
  card('What would happen', resultView(explanation)),
  explanation.public && card('From the public', resultView(explanation.public),
    folded('Its rule trace', rulesView(explanation.public))),
  explanation.as_recorded === false && card('What happened then', decisionView(explanation.recorded)),
  ...traceView(explanation),
];

/** @param {string} label */
function particular(label) {
  const isList = label === 'Labels' || label === 'Files';
  const choices = CHOICES[label];
  const input = remembered(label, choices
    ? h('select', {}, choices.map((value) => h('option', { value }, value)))
    : h('input', { placeholder: isList ? 'Separated by commas' : undefined }));
  const read = () => (isList ? input.value.split(',').map((item) => item.trim()).filter(Boolean) : choices?.includes('yes') || input.value);
  return { view: field(label, input), entries: () => (input.value ? [[label.toLowerCase(), read()]] : []) };
}

/**
 * The choice between a pasted post and a stored event.
 * @param {import('./types.js').StoredEvent[]} recent
 * @param {string} chosen an event's id, or ''
 */
function subjectForm(recent, chosen) {
  const options = new Map([['', 'A pasted post'], [chosen, chosen ? `Event ${chosen}` : 'A pasted post']]);
  for (const { id, kind, thread } of recent) options.set(String(id), `Event ${id}: ${kind} in ${thread}`);
  const choice = h('select', {}, [...options].map(([value, text]) => h('option', { value, selected: value === chosen }, text)));
  const post = remembered('Post', h('textarea', { rows: 7, placeholder: 'Markdown, with its rj-meta block if it has one' }));
  const [particulars, work] = [PARTICULARS.map(particular), WORK.map(particular)];
  const pasted = h('div', { class: 'stack', hidden: Boolean(chosen) }, field('Post', post),
    folded('Title, author and place', h('div', { class: 'filters' }, particulars.map(({ view }) => view))),
    folded('Issue or pull request', h('div', { class: 'filters' }, work.map(({ view }) => view))));
  choice.addEventListener('change', () => {
    pasted.hidden = Boolean(choice.value);
  });
  const given = () => [...particulars, ...work].flatMap(({ entries }) => entries());
  return {
    view: [field('What to try', choice), pasted],
    read: () => (choice.value ? { event: Number(choice.value) } : { post: post.value, ...Object.fromEntries(given()) }),
  };
}

/** @param {import('./types.js').Visit} visit */
export async function playgroundPage({ query }) {
  /** @type {[import('./types.js').Rules, {events: import('./types.js').StoredEvent[]}]} */
  const [{ text }, { events }] = await Promise.all([api('rules'), api('events?limit=200')]);
  const recent = events.filter(({ kind, pruned, decision }) => !pruned && WORTH_TRYING.test(kind) && decision?.outcome !== 'echo');
  const rule = query.get('rule');
  const lastHit = recent.find(({ decision }) => rule && decision?.rules?.includes(rule));
  const chosen = query.get('event') ?? String(lastHit?.id ?? '');
  const subject = subjectForm(recent, chosen);
  const editor = remembered('Rules', h('textarea', { rows: 18, wrap: 'off', spellcheck: 'false', autocapitalize: 'off' }), text);
  const result = h('section', { class: 'stack', 'aria-label': 'Result', 'aria-live': 'polite' },
    h('div', { class: 'card' }, empty('The trace appears here', 'Paste a post or pick an event, change the rules if you like, and run it.')));

  let runs = 0;
  async function run() {
    const mine = ++runs;
    result.ariaBusy = 'true';
    // The copy is redacted, so until it is edited the running rules give the truer answer.
    const view = await api('explain', { ...subject.read(), ...(editor.value !== text && { rules: editor.value }) }).then(
      (explanation) => outcomeView(/** @type {Explanation} */ (explanation), editor),
      (error) => [failure(error), ...problemsView(error instanceof ApiError ? error.problems : [], editor)]);
    if (mine !== runs) return;
    fill(result, view);
    result.ariaBusy = null;
  }
  function reset() {
    editor.value = text;
    drafts.delete('Rules');
  }
  const inputs = form({ class: 'card' }, run, subject.view, field('Scratch rules', editor),
    row(h('button', { class: 'primary' }, 'Run'), h('button', { type: 'button', click: reset }, 'Reset the rules'), aside('Ctrl+Enter runs it.')));
  inputs.addEventListener('keydown', ({ key, ctrlKey, metaKey }) => {
    if (key === 'Enter' && (ctrlKey || metaKey)) run();
  });
  if (chosen) run();
  const line = editor.value.split('\n').findIndex((source) => rule && source.includes(`name = ${JSON.stringify(rule)}`)) + 1;
  if (line) setTimeout(() => selectLine(editor, line)); // once the editor is on the page
  return [heading('Playground', 'Try a post against a scratch copy of the rules. Nothing is saved or sent.'),
    h('div', { class: 'split even' }, inputs, result)];
}
