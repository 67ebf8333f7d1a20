// The router's resident memory while effects pile up: GitHub fails every request, and findings keep arriving.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { stringify } from '../github/json.js';
import { finding } from '../support/posts.js';
import { Stage } from '../support/stage.js';
import { mebibytes } from './turn.js';

const AT_ONCE = 32;
const POSTS_BETWEEN_LOOKS = 512;

const { values } = parseArgs({ options: { effects: { type: 'string', default: '100000' } } });
const goal = Number(values.effects);

/** Returns a function that delivers one more finding, in a thread of its own. */
function poster({ agent, plane, withheld, deliver }) {
  const payload = withheld(() => agent.createDiscussion(plane, finding()));
  let count = 0;
  return async () => {
    const number = ++count;
    const discussion = { ...payload.discussion, ...finding({ title: `Key ${number}` }), id: number, number, node_id: `D_${number}` };
    assert.equal((await deliver({ json: stringify({ ...payload, discussion }) })).status, 202);
  };
}

function backlog({ router, admin }) {
  return router.waitFor(async () => {
    const { journal, outbox } = (await admin('/api/v1/status')).json;
    return journal.undecided === 0 && outbox;
  }).then(({ pending }) => pending);
}

const stage = await Stage.create({
  settings: {
    outbox: { retry_min: undefined, retry_max: undefined },
    limits: { offers_per_hour: 'unlimited' },
    log: { level: 'info' },
  },
});
try {
  stage.github.faults.inject('error-before', { rate: 1 });
  await stage.router.start();
  const post = poster(stage);
  const row = (...cells) => console.log(cells.map((cell) => `${cell}`.padStart(14)).join(''));
  row('effects', 'resident MiB', 'peak MiB');
  for (const mark of [0, goal / 10, goal / 2, goal]) {
    let pending;
    while ((pending = await backlog(stage)) < mark) {
      for (let sent = 0; sent < POSTS_BETWEEN_LOOKS; sent += AT_ONCE) await Promise.all(Array.from({ length: AT_ONCE }, post));
    }
    row(pending, mebibytes(stage.router.pid, 'VmRSS').toFixed(1), mebibytes(stage.router.pid).toFixed(1));
  }
} finally {
  await stage.close();
}
