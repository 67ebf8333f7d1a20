// Work of the router's own that the store refuses is parked like any event, and the rest goes on.
import assert from 'node:assert/strict';
import { exchange } from '../github/http.js';
import { assertHandedOff } from '../support/expect.js';
import { commands, sql } from '../support/operator.js';
import { sent } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, team } from '../support/team.js';

/** Makes the store refuse each change after which a row of the table meets the condition. Returns the way to undo that. */
function refuse(stage, change, table, condition) {
  sql(stage, stage.database
    ? `ALTER TABLE ${table} ADD CONSTRAINT refusal CHECK (NOT (${condition.replaceAll('new.', '')})) NOT VALID`
    : `CREATE TRIGGER refusal BEFORE ${change} ON ${table} WHEN ${condition} BEGIN SELECT raise(ABORT, 'refusal'); END`);
  return () => sql(stage, stage.database ? `ALTER TABLE ${table} DROP CONSTRAINT refusal` : 'DROP TRIGGER refusal');
}

const parkedEvents = async (stage) => (await commands(stage).json('events', '--outcome', 'parked')).events;
const attention = async ({ admin }) => (await admin('/api/v1/status')).json.attention.map(({ kind }) => kind);
const readiness = async ({ router }) => (await exchange(`${router.webhookOrigin}/readyz`, {})).status;

scenarios('A fault in the store', () => {
  scenario('a deadline that cannot be saved is parked, and no other waits for it', ...team({
    hex: { acknowledge_within: '200ms', attempts: 1 },
  }, async (stage) => {
    const { post, reaches, router } = stage;
    const mend = refuse(stage, 'UPDATE', 'handoffs', "new.thread_id = 1 AND new.state = 'escalated'");
    const stuck = post({ finding_fingerprint: 'stuck' });
    await reaches(stuck, 'open');
    await reaches(post({ finding_fingerprint: 'sound' }), 'escalated');
    await router.waitFor(async () => (await parkedEvents(stage)).length > 0);
    await reaches(post({ finding_fingerprint: 'later' }), 'escalated');

    const [parked, ...others] = await parkedEvents(stage);
    assert.deepEqual([parked.kind, parked.thread, others, stateOf(stuck)], ['handoff.deadline', 'acme/plane#1', [], 'open']);
    assert.ok((await attention(stage)).includes('parked_events'));
    mend();
    await commands(stage).json('events', 'retry', `${parked.id}`);
    await reaches(stuck, 'escalated');
  }));

  scenario('a result that cannot be recorded parks its effect, which frees the lane and is not sent twice', ...team({
    github: { concurrency: 1 },
  }, async (stage) => {
    const { github, post, router, settled } = stage;
    const { json } = commands(stage);
    github.webhooks.drop(({ kind }) => kind === 'discussion_comment.created');
    const mend = refuse(stage, 'UPDATE', 'outbox', "new.thread_id = 1 AND new.kind = 'comment' AND new.state = 'done'");
    const stuck = post({ finding_fingerprint: 'stuck' });
    await router.waitFor(() => stuck.comments.length > 0);
    const sound = post({ finding_fingerprint: 'sound' });
    await settled();
    assertHandedOff(sound);
    const { effects } = await json('outbox', '--state', 'parked');
    assert.match(effects.find(({ kind }) => kind === 'comment').cause, /the store would not take the result/);
    assert.deepEqual(await attention(stage), ['parked_effects']);
    const { events } = await json('events', '--thread', 'acme/plane#1', '--source', 'router');
    assert.ok(events.length > 0);
    for (const { id } of events) await commands(stage).fails(['explain', `${id}`], 1, /only parks an effect/);

    mend();
    await json('outbox', 'retry', '--parked');
    await settled();
    assertHandedOff(stuck);
    assert.deepEqual([sent(github, 'addDiscussionComment'), await attention(stage)], [2, []]);
  }));

  scenario('a failure that nothing can be parked for shows in /readyz and the status', ...team({}, async (stage) => {
    const mend = refuse(stage, 'UPDATE', 'outbox', "new.state = 'sending'");
    const thread = stage.post();
    await stage.router.waitFor(async () => await readiness(stage) === 503);
    assert.deepEqual(await attention(stage), ['stalled']);
    mend();
    await stage.settled();
    assertHandedOff(thread);
    assert.deepEqual([await readiness(stage), await attention(stage)], [200, []]);
  }));
});
