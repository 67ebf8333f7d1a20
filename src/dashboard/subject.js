// What the playground tries: a stored event, or a pasted post and what befalls it.
import { api } from './api.js';
import { fill, h } from './dom.js';
import { remembered } from './drafts.js';
import { missingText, postView } from './record.js';
import { aside, failure, field, folded, loading } from './widgets.js';
import { eventWords } from './words.js';

/** @typedef {import('./types.js').StoredEvent} StoredEvent */
/**
 * A member of POST /explain. Its key is its label in lower case, unless it has one.
 * @typedef {{label: string, key?: string, choices?: string[], type?: 'list' | 'flag', hint?: string}} Input
 */

const ROLES = ['owner', 'member', 'collaborator', 'contributor', 'first_time_contributor', 'first_timer', 'mannequin', 'none', 'bot'];

/** @type {Record<string, Input[]>} */
const GROUPS = {
  'Title, author and place': [
    { label: 'Title' }, { label: 'Author' }, { label: 'Author role', key: 'author_role', choices: ROLES },
    { label: 'Repository' }, { label: 'Category' },
  ],
  'Issue or pull request': [
    { label: 'Kind', choices: ['discussion', 'issue', 'pull_request'] }, { label: 'Branch' }, { label: 'Base' },
    { label: 'Draft', type: 'flag', choices: ['yes'] }, { label: 'Fork', type: 'flag', choices: ['yes'] },
    { label: 'Files', type: 'list', hint: 'Separated by commas' }, { label: 'Checks', choices: ['passed', 'failed'] },
  ],
  'State, and what happens next': [
    { label: 'State', type: 'list', hint: 'closed, locked, answered' }, { label: 'Labels', type: 'list', hint: 'Separated by commas' },
    { label: 'Removed label', key: 'unlabel' }, { label: 'Comment' },
  ],
};

/** @param {Input} input */
function inputField({ label, key = label.toLowerCase(), choices, type, hint }) {
  const control = remembered(label, choices
    ? h('select', {}, ['', ...choices].map((value) => h('option', { value }, value)))
    : h('input', { placeholder: hint }));
  const read = () => (type === 'list' ? control.value.split(',').map((item) => item.trim()).filter(Boolean) : type === 'flag' || control.value);
  return { view: field(label, control), entries: () => (control.value ? [[key, read()]] : []) };
}

function pastedPost() {
  const post = remembered('Post', h('textarea', { rows: 7, placeholder: 'Markdown, with its rj-meta block if it has one' }));
  const groups = Object.entries(GROUPS).map(([title, inputs]) => ({ title, fields: inputs.map(inputField) }));
  const given = (/** @type {typeof groups[number]} */ { fields }) => fields.flatMap(({ entries }) => entries());
  return {
    view: h('div', { class: 'stack' }, field('Post', post), groups.map((group) => {
      const details = folded(group.title, h('div', { class: 'filters' }, group.fields.map(({ view }) => view)));
      // What is left from an earlier visit counts, so it must be seen.
      details.open = given(group).length > 0;
      return details;
    })),
    read: () => ({ post: post.value, ...Object.fromEntries(groups.flatMap(given)) }),
  };
}

/** @param {string} id */
function storedPost(id) {
  const place = h('section', { 'aria-label': 'Chosen event' }, loading());
  api(`events/${encodeURIComponent(id)}`).then((answer) => {
    const event = /** @type {StoredEvent} */ (answer);
    fill(place, event.label && aside(`Label: ${event.label}`),
      event.post ? postView(event.post) : missingText(event) || aside('This event brought no text.'));
  }, (error) => fill(place, failure(error)));
  return place;
}

/**
 * @param {StoredEvent[]} offered newest first
 * @param {string} chosen an event's id, or ''
 */
export function subjectForm(offered, chosen) {
  const options = new Map([['', 'A pasted post'], [chosen, chosen ? `Event ${chosen}` : 'A pasted post']]);
  for (const { id, kind, sender, thread } of offered) options.set(String(id), `Event ${id}: ${sender ?? 'the router'} ${eventWords(kind)}, ${thread}`);
  const choice = h('select', {}, [...options].map(([value, text]) => h('option', { value, selected: value === chosen }, text)));
  const pasted = pastedPost();
  const place = h('div');
  const show = () => fill(place, choice.value ? storedPost(choice.value) : pasted.view);
  choice.addEventListener('change', show);
  show();
  // Repeats are looked for within a repository, so a real one predicts better than the router's example.
  const repository = offered.find(({ thread, decision }) => thread && decision?.outcome === 'routed')?.thread?.split('#')[0];
  return {
    view: [field('What to try', choice), place],
    read: () => (choice.value ? { event: Number(choice.value) } : { repository, ...pasted.read() }),
  };
}
