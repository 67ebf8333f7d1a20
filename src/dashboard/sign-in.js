// Asks for the admin token.
import { ApiError, keepToken, request } from './api.js';
import { fill, form, h } from './dom.js';
import { aside, failure, field } from './widgets.js';

const WRONG = 'The router does not accept this token.';

/**
 * @param {string} why the last token was given up, or ''
 * @param {() => void} enter
 */
export function signInPage(why, enter) {
  const input = h('input', { type: 'password', required: true, autocomplete: 'current-password' });
  const trouble = h('div', {}, why && failure(why));
  async function submit() {
    const token = input.value.trim();
    try {
      if (/[^ -~]/.test(token)) throw new Error(WRONG); // no header could carry it
      await request('status', token);
      keepToken(token);
      enter();
    } catch (error) {
      fill(trouble, failure(error instanceof ApiError && error.status === 401 ? WRONG : error));
      input.select();
    }
  }
  return form({ class: 'card sign-in' }, submit,
    h('img', { src: 'assets/icon.svg', alt: '', width: 44, height: 44 }), h('h1', {}, 'Sign in to rj-router'),
    field('Admin token', input), trouble, h('button', { class: 'primary' }, 'Sign in'),
    aside('Unless the configuration names another, the token is in the file beside the store whose name ends in ',
      h('code', {}, '.admin-token'), '. Only this tab keeps it.'));
}
