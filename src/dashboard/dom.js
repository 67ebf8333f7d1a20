// Builds elements. Strings only ever become text nodes, so nothing from a post is parsed as markup.

/** @typedef {import('./types.js').Content} Content */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: Event) => void)>} Attributes */

/** @param {Content[]} content */
const nodesOf = (content) => /** @type {(Node | string)[]} */ (content.flat().filter(Boolean));

/**
 * @param {Element} element
 * @param {Content[]} content
 */
export const fill = (element, ...content) => element.replaceChildren(...nodesOf(content));

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes a function listens for the event of that name
 * @param {Content[]} content
 */
function build(element, attributes, content) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, ...content);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {Attributes} [attributes]
 * @param {Content[]} content
 */
export const h = (tag, attributes = {}, ...content) => build(document.createElement(tag), attributes, content);

/**
 * @param {string} tag
 * @param {Attributes} attributes
 * @param {Content[]} content
 */
export const svg = (tag, attributes, ...content) =>
  build(document.createElementNS('http://www.w3.org/2000/svg', tag), attributes, content);

/** @param {string} selector of something in index.html */
export const fixture = (selector) => /** @type {HTMLElement} */ (document.querySelector(selector));

/**
 * A form that is handled here and never sent by the browser.
 * @param {Attributes} attributes
 * @param {() => unknown} handle
 * @param {Content[]} content
 */
export function form(attributes, handle, ...content) {
  const element = h('form', attributes, ...content);
  element.addEventListener('submit', (event) => {
    event.preventDefault();
    handle();
  });
  return element;
}
