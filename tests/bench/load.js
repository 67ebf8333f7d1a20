// Distinct deliveries, signed in advance and sent by wrk. They differ only in a serial number, which stands
// for the discussion's ids and the finding's fingerprint, so a body is its pieces joined by that number.
import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify } from '../github/json.js';
import { sign } from '../github/webhooks.js';
import { finding } from '../support/posts.js';

export const CONNECTIONS = 64;
const FIRST_SERIAL = 700_000_000;
const SCRIPT = fileURLToPath(new URL('load.lua', import.meta.url));

function bodyPieces({ agent, plane, withheld }) {
  const text = 'The key in `gateway/deploy.yaml` can push to **main**, and should be replaced.\n'.repeat(15);
  const post = finding({ title: `Exposed key ${FIRST_SERIAL}`, text, finding_fingerprint: `key-${FIRST_SERIAL}` });
  const payload = withheld(() => agent.createDiscussion(plane, post));
  Object.assign(payload.discussion, { id: FIRST_SERIAL, number: FIRST_SERIAL, node_id: `D_kw${FIRST_SERIAL}` });
  return stringify(payload).split(FIRST_SERIAL);
}

/** Signs `count` deliveries. Returns {sample, run()}: one more body, and the sending of them. */
export function prepareLoad(stage, count) {
  const pieces = bodyPieces(stage);
  const signatures = Array.from({ length: count }, (_, index) => sign(stage.secret, pieces.join(FIRST_SERIAL + index)));
  const files = [stage.write('pieces', pieces.join('\n')), stage.write('signatures', signatures.join('\n'))];

  /** Resolves to {accepted, failed, seconds, p99}, the last in milliseconds. */
  async function run({ url, seconds, accepts, skip = 0 }) {
    const options = ['-t1', `-c${CONNECTIONS}`, `-d${seconds}s`, '--timeout=10s', `-s${SCRIPT}`];
    const { stdout } = await promisify(execFile)('wrk', [...options, url, '--', ...files, FIRST_SERIAL, skip, accepts]);
    const result = JSON.parse(stdout.trim().split('\n').at(-1));
    if (result.exhausted) throw new Error(`All ${count} deliveries were used up: raise --top-rate`);
    return result;
  }
  return { sample: pieces.join(FIRST_SERIAL - 1), run };
}
