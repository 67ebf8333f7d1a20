// The playground's copy of the rules, which always says how it stands to the running ones.
import { fill, h } from './dom.js';
import { draftOf, keepDraft } from './drafts.js';
import { agreed } from './orders.js';
import { aside, field } from './widgets.js';

/** @typedef {import('./types.js').Rules} Rules */

/** @param {Rules} running */
export function scratchRules(running) {
  const editor = h('textarea', { rows: 18, wrap: 'off', spellcheck: 'false', autocapitalize: 'off' });
  const standing = h('div', { role: 'status' });
  editor.value = draftOf('Rules') ?? running.text;
  /** The configuration that the text was copied from. */
  let origin = draftOf('Rules origin') ?? running.config_version;
  const isEdited = () => editor.value !== running.text;

  function update() {
    const version = running.config_version;
    if (!isEdited()) origin = version;
    if (!isEdited()) fill(standing, aside(`These are the running rules, of configuration ${version}.`));
    else if (origin === version) fill(standing, aside(`This is your draft, not the running rules of configuration ${version}.`));
    else fill(standing, h('p', { class: 'notice warn' }, `Your draft was made from configuration ${origin}, but the router now runs ${version}. Reset the rules to start from that.`));
    keepDraft('Rules', isEdited() ? editor.value : undefined);
    keepDraft('Rules origin', isEdited() ? origin : undefined);
  }

  /** @param {number} line from 1 */
  function selectLine(line) {
    const lines = editor.value.split('\n');
    const start = lines.slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, 0);
    editor.focus({ preventScroll: true });
    editor.setSelectionRange(start, start + (lines[line - 1] ?? '').length);
    editor.scrollTop = editor.scrollHeight * (line - 3) / lines.length;
  }

  editor.addEventListener('input', update);
  update();
  return {
    view: [field('Scratch rules', editor), standing],
    /** What the API is to be given. Unedited, the running rules are tried, whose trace names their files. */
    read: () => (isEdited() ? { rules: editor.value } : {}),
    /** @param {number} line */
    showLine(line) {
      selectLine(line);
      editor.scrollIntoView({ block: 'nearest' });
    },
    /** @param {string} name */
    selectRule(name) {
      const line = editor.value.split('\n').findIndex((source) => source.includes(`name = ${JSON.stringify(name)}`)) + 1;
      if (line) selectLine(line);
    },
    /**
     * Takes in the rules that run now, and says whether they are of another configuration. A draft is kept.
     * @param {Rules} latest
     */
    follow(latest) {
      if (latest.config_version === running.config_version) return false;
      if (!isEdited()) editor.value = latest.text;
      running = latest;
      update();
      return true;
    },
    /** False if the operator keeps the draft. */
    async reset() {
      if (isEdited() && !await agreed('Discard your draft?', 'The running rules take its place.', 'Discard')) return false;
      editor.value = running.text;
      update();
      return true;
    },
  };
}
