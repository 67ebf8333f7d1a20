// What was typed in the playground. It lasts until the tab is closed or the operator signs out.

const KEY = `rj-router drafts for ${location.pathname}`;

/** @type {Map<string, string>} */
const drafts = new Map(JSON.parse(sessionStorage.getItem(KEY) ?? '[]'));

addEventListener('signed-out', () => {
  drafts.clear();
  sessionStorage.removeItem(KEY);
});

/** @param {string} name */
export const draftOf = (name) => drafts.get(name);

/**
 * @param {string} name
 * @param {string} [text] without it, the draft is forgotten
 */
export function keepDraft(name, text) {
  if (text === undefined) drafts.delete(name);
  else drafts.set(name, text);
  sessionStorage.setItem(KEY, JSON.stringify([...drafts]));
}

/**
 * @template {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} E
 * @param {string} name
 * @param {E} control
 */
export function remembered(name, control) {
  control.value = draftOf(name) ?? '';
  control.addEventListener('input', () => keepDraft(name, control.value));
  return control;
}
