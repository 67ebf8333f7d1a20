// Distinct deliveries, signed in advance and sent by wrk. They differ only in a serial number, which stands
// for the discussion's ids and the finding's fingerprint, so a body is its pieces joined by that number.
import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { stringify, timestamp } from '../github/json.js';
import { sign } from '../github/webhooks.js';
import { finding } from '../support/posts.js';

export const CONNECTIONS = 64;
const FIRST_SERIAL = 700_000_000;
const SCRIPT = fileURLToPath(new URL('load.lua', import.meta.url));

const LINE = 'The key in `gateway/deploy.yaml` can push to **main**, and should be replaced.\n';

/** `size` multiplies the text. With `findings`, the post is a report of that many. */
function postOf({ size = 1, findings }) {
  const fields = { title: `Exposed key ${FIRST_SERIAL}`, text: LINE.repeat(15 * size) };
  if (!findings) return finding({ ...fields, finding_fingerprint: `key-${FIRST_SERIAL}` });
  const list = Array.from({ length: findings }, (_, index) => `- **[high]** Key ${index} of ${FIRST_SERIAL}`);
  return finding({ ...fields, text: `${fields.text}\n### Findings\n${list.join('\n')}`, message_type: 'report' });
}

function bodyPieces({ agent, plane, withheld }, shape) {
  const post = postOf(shape);
  const payload = withheld(() => agent.createDiscussion(plane, post));
  Object.assign(payload.discussion, { id: FIRST_SERIAL, number: FIRST_SERIAL, node_id: `D_kw${FIRST_SERIAL}` });
  // A post that is over a minute old might be a replay, and would be searched for first.
  payload.discussion.created_at = payload.discussion.updated_at = timestamp(Date.now() + 3_600_000);
  return stringify(payload).split(FIRST_SERIAL);
}

/** Signs `count` deliveries. Returns {sample(n), run()}: the nth of other bodies, and the sending of these. */
export function prepareLoad(stage, count, shape = {}) {
  const pieces = bodyPieces(stage, shape);
  const name = randomUUID();
  const signatures = Array.from({ length: count }, (_, index) => sign(stage.secret, pieces.join(FIRST_SERIAL + index)));
  const files = [stage.write(`${name}.pieces`, pieces.join('\n')), stage.write(`${name}.signatures`, signatures.join('\n'))];

  /** Resolves to {accepted, failed, seconds, p99}, the last in milliseconds. */
  async function run({ url, seconds, accepts, skip = 0, connections = CONNECTIONS }) {
    const options = ['-t1', `-c${connections}`, `-d${seconds}s`, '--timeout=10s', `-s${SCRIPT}`];
    const { stdout } = await promisify(execFile)('wrk', [...options, url, '--', ...files, FIRST_SERIAL, skip, accepts]);
    const result = JSON.parse(stdout.trim().split('\n').at(-1));
    if (result.exhausted) throw new Error(`All ${count} deliveries were used up: raise --top-rate`);
    return result;
  }
  return { sample: (index = 0) => pieces.join(FIRST_SERIAL - 1 - index), run };
}
