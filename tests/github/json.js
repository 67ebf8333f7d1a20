// JSON with exact 64-bit ids, which JavaScript's numbers cannot hold.
import { randomUUID } from 'node:crypto';

const mark = randomUUID();
const marked = new RegExp(`"${mark}(\\d+)"`, 'g');

/** Like JSON.stringify, and writes a BigInt as a bare integer. */
export function stringify(value) {
  return JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? mark + item : item))
    .replace(marked, '$1');
}

/** A time as GitHub writes it: UTC, in whole seconds. */
export function timestamp(milliseconds) {
  return milliseconds == null ? null : `${new Date(milliseconds).toISOString().slice(0, 19)}Z`;
}
