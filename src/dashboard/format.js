// Numbers, times and sentences for people.
import { h } from './dom.js';

/** @param {number} value */
export const number = (value) => value.toLocaleString('en');

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {string} text */
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** @param {string} commit */
export const shortCommit = (commit) => commit.slice(0, 7);

/** @param {unknown} error */
export const messageOf = (error) => capitalised(error instanceof Error ? error.message : String(error));

/** @param {number} seconds */
export function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  const hours = Math.floor(minutes / 60);
  if (seconds < 1) return '<1s';
  if (!minutes) return `${Math.floor(seconds)}s`;
  if (!hours) return `${minutes}m`;
  return hours < 24 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

/** @param {string | number} time */
export const clock = (time) => new Date(time).toLocaleTimeString([], { hour: '2-digit', minute: '2-digit', hourCycle: 'h23' });

/** @param {string | undefined} time */
export function moment(time) {
  if (!time) return 'never';
  const seconds = (Date.now() - Date.parse(time)) / 1000;
  const text = Math.abs(seconds) < 2 ? 'just now' : seconds < 0 ? `in ${duration(-seconds)}` : `${duration(seconds)} ago`;
  return h('time', { datetime: time, title: time }, text);
}

/** @param {string} time */
export const dateAndTime = (time) => h('time', { datetime: time, title: time },
  new Date(time).toLocaleString([], { month: 'short', day: 'numeric', hour: '2-digit', minute: '2-digit', second: '2-digit', hourCycle: 'h23' }));

/** @param {import('./types.js').Order} order */
export const orderWords = ({ verb, agent, by = 'an operator', via, time }) =>
  `${verb}${agent ? ` (${agent})` : ''} by ${by}, via ${via}, ${dateAndTime(time).textContent}`;

/** @param {import('./types.js').Handoff} handoff */
export const findingWords = ({ finding, finding_count: count = 0, title, id }) =>
  `“${finding || title || id}”${count > 1 ? ` and ${counted(count - 1, 'more finding')}` : ''}`;
