// Distinct deliveries, signed in advance and sent by wrk. They differ only in a serial number,
// so a body is its pieces joined by that number.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { sign } from '../github/webhooks.js';
import { FIRST_SERIAL, Forum } from './forum.js';

export const CONNECTIONS = 64;
const SCRIPT = fileURLToPath(new URL('load.lua', import.meta.url));

/**
 * Signs `count` deliveries like `webhookOf(forum, serial)`. Returns {forum, size, run()}: where they come from, the bytes
 * of each, and the sending of them.
 */
export function prepareLoad(stage, count, shape, webhookOf = (forum, serial) => forum.creation(serial)) {
  const forum = new Forum(shape);
  const { event, json } = webhookOf(forum, FIRST_SERIAL);
  const pieces = json.split(FIRST_SERIAL);
  const name = randomUUID();
  const signatures = Array.from({ length: count }, (_, index) => sign(stage.secret, pieces.join(FIRST_SERIAL + index)));
  const files = [stage.write(`${name}.pieces`, pieces.join('\n')), stage.write(`${name}.signatures`, signatures.join('\n'))];

  /** Resolves to {accepted, failed, seconds, p99}, the last in milliseconds. */
  async function run({ url, seconds, accepts, skip = 0, connections = CONNECTIONS }) {
    const options = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=10s', `-s${SCRIPT}`];
    const { stdout } = await promisify(execFile)('wrk', [...options, url, '--', ...files, FIRST_SERIAL, skip, accepts, event]);
    const result = JSON.parse(stdout.trim().split('\n').at(-1));
    if (result.exhausted) throw new Error(`All ${count} deliveries were used up: raise --top-rate`);
    return result;
  }
  return { forum, size: json.length, run };
}
