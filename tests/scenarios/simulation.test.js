// explain and backtest run the real engine, so they see what other threads did.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { post, sql } from '../support/operator.js';
import { responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

/** One finding is offered, one repeats it, and one waits for the agent's capacity. Then the first is answered. */
const busyAgent = (body) => team({ hex: { capacity: 1 } }, async (stage) => {
  for (const fingerprint of ['first', 'first', 'second']) {
    stage.post({ finding_fingerprint: fingerprint });
    await stage.settled();
  }
  stage.agent.comment(stage.plane.discussions[0], responseSaying('Done.'));
  await stage.settled();
  await body(stage);
});

scenarios('A simulation', () => {
  scenario('explains every event as it was decided', ...busyAgent(async ({ admin }) => {
    const { events } = (await admin('/api/v1/events?limit=200')).json;
    const states = events.flatMap(({ decision }) => decision.handoffs ?? []).map(({ state }) => state);
    assert.deepEqual(states.sort(), ['joined', 'open', 'open', 'queued', 'resolved', 'resolved']);
    for (const { id, kind, decision } of events) {
      const { json } = await admin(`/api/v1/events/${id}/explain`);
      assert.deepEqual([json.as_recorded, json.caveats, json.decision.handoffs], [true, [], decision.handoffs], `${id} ${kind}`);
    }
  }));

  scenario('explains an event that is just like an earlier one', async (stage) => {
    await post(stage, 'twice');
    await stage.router.stop();
    sql(stage, `INSERT INTO events (id, thread_id, received_at, source, kind, thread, post, hash, data)
      SELECT 1000, thread_id, received_at, source, kind, thread, post, hash, data FROM events WHERE id = 1`);
    await stage.router.start();
    assert.equal((await stage.admin('/api/v1/events/1000/explain')).json.decision.outcome, 'ignored');
  });

  scenario('backtests capacity and repeats across threads', ...busyAgent(async ({ configFile, run, write }) => {
    const roomy = write('new.conf', readFileSync(configFile, 'utf8').replace('capacity = 1', 'capacity = 2'));
    const { totals, changes } = JSON.parse((await run('backtest', roomy, '--json')).stdout);
    assert.deepEqual(totals.find(({ kind }) => kind === 'handoff'), { kind: 'handoff', name: 'hexstrike-ai', current: 2, new: 2 });
    assert.deepEqual(changes.map(({ thread }) => thread), ['acme/plane#3']);
    assert.deepEqual(changes[0].differences.filter(({ kind }) => kind === 'state'), [{ kind: 'state', name: 'queued', current: 1, new: 0 }]);
  }));
});
