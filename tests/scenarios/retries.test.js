// After "failed" and "later" the next offer waits, and says what went wrong before.
import assert from 'node:assert/strict';
import { connectAgent, tokenOf } from '../support/mcp.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

const waits = ({ router }) => router.decisions({}).flatMap(({ handoffs = [] }) => handoffs)
  .flatMap(({ reason }) => /the next offer waits (.+)/.exec(reason)?.[1] ?? []);

scenarios('Retries', () => {
  scenario('wait 30 seconds by default, and hold up no other work', ...pipeline({}, async (stage) => {
    const { implementer } = stage;
    stage.file();
    implementer.respond(await implementer.offered(), 'No compiler.', { outcome: 'failed' });
    assert.deepEqual([await stage.states(), waits(stage)], [['implementer queued'], ['30s']]);
    stage.file('low');
    assert.deepEqual(await stage.states(), ['implementer queued', 'implementer open']);
    await stage.router.stop();
    await stage.router.start();
    assert.deepEqual([await stage.states(), implementer.offers.length], [['implementer queued', 'implementer open'], 2]);
  }));

  scenario('wait twice as long each time, and tell the earlier attempts', ...pipeline({ implementer: { attempts: 3, retry_after: '20ms' } }, async (stage) => {
    const { implementer, spare } = stage;
    implementer.onOffer = (offer) => implementer.respond(offer, `Fault ${offer.attempt}.`, { outcome: 'failed' });
    stage.file();
    const { earlier_attempts: earlier } = await spare.offered();
    await stage.settled();
    assert.deepEqual(waits(stage), ['20ms', '40ms']);
    assert.deepEqual(implementer.offers.map((offer) => offer.earlier_attempts?.length ?? 0), [0, 1, 2]);
    assert.deepEqual(earlier.map(({ agent, attempt, reason, body }) => [agent, attempt, reason, body.split('\n')[0]]),
      [1, 2, 3].map((attempt) => ['implementer', attempt, 'implementer could not do the work', `Fault ${attempt}.`]));
  }));

  const brief = { implementer: { attempts: 1, retry_after: '200ms' }, limits: { queue_for: '1s' } };
  scenario('"later" uses no attempt, and is escalated after limits.queue_for', ...pipeline(brief, async (stage) => {
    const { implementer } = stage;
    implementer.onOffer = (offer) => implementer.respond(offer, 'Out of quota.', { outcome: 'later' });
    const issue = stage.file();
    await stage.router.waitFor(() => issue.comments.some(({ body }) => /implementer has put it off for 1s/.test(body)));
    assert.deepEqual([await stage.states(), waits(stage)], [['implementer escalated'], ['200ms', '400ms', '400ms']]);
    assert.deepEqual([implementer.offers.map(({ attempt }) => attempt), stage.spare.offers], [[1, 1, 1, 1], []]);
  }));

  const withToken = { stage: { files: { 'own.token': tokenOf('implementer') } }, implementer: { token_file: 'own.token', attempts: 3, retry_after: '0' } };
  scenario('an answer to an older attempt does not count, in a block or through a tool', ...pipeline(withToken, async (stage) => {
    const { implementer } = stage;
    const issue = stage.file();
    const first = await implementer.offered();
    implementer.respond(first, 'No.', { outcome: 'failed', attempt: 1 });
    await implementer.offered(2);
    implementer.respond(first, 'Still no.', { outcome: 'failed', attempt: 1 });
    assert.deepEqual([await stage.states(), implementer.offers.length], [['implementer open'], 2]);

    const { call, client } = await connectAgent(stage.router.adminOrigin, 'implementer');
    const fail = (attempt) => call('handoff_respond', { handoff_id: first.handoff_id, outcome: 'failed', attempt, body: 'No disk.' });
    try {
      await assert.rejects(fail(1), /offered again since that attempt/);
      await fail(2);
    } finally {
      await client.close();
    }
    assert.match((await implementer.offered(3)).earlier_attempts[1].body, /^No disk\./);
    await stage.settled();
    assert.match(issue.comments.at(-1).body, /^<sub>From \*\*implementer\*\*<\/sub>\n\nNo disk\.[^]*"to": "planner"/);
  }));

  const responding = { ...withToken, rules: [{ name: 'work', match: { kind: 'issue', label_added: 'codex-work', type: 'plain' }, handoff: 'implementer' }] };
  scenario('an answer to an older attempt is refused after a newer one has finished the work', ...pipeline(responding, async (stage) => {
    const { implementer } = stage;
    const issue = stage.file();
    const first = await implementer.offered();
    implementer.respond(first, 'No.', { outcome: 'failed', attempt: 1 });
    await implementer.offered(2);

    const { call, client } = await connectAgent(stage.router.adminOrigin, 'implementer');
    const finish = (attempt) => call('handoff_respond', { handoff_id: first.handoff_id, attempt, body: 'Mended.' });
    try {
      await finish(2);
      assert.deepEqual(await stage.states(), ['implementer resolved']);
      await assert.rejects(finish(1), /offered again since that attempt/);
      assert.equal((await finish(2)).repeated, true);
    } finally {
      await client.close();
    }
    await stage.settled();
    assert.equal(issue.comments.filter(({ body }) => body.includes('Mended.')).length, 1);
  }));

  for (const [limit, words] of [['offers_per_hour', /hourly limit/], ['offers_per_day', /daily limit/]]) {
    scenario(`an agent's own ${limit} queues its work, and nobody else's`, ...pipeline({ implementer: { capacity: 9, [limit]: 2 } }, async (stage) => {
      const issues = [];
      while (issues.length < 3) {
        issues.push(stage.file());
        await stage.settled();
      }
      await stage.router.stop();
      await stage.router.start();
      assert.deepEqual(await stage.states(), ['implementer open', 'implementer open', 'implementer queued']);
      assert.match(stage.router.decisions({}).flatMap(({ handoffs = [] }) => handoffs).find(({ state }) => state === 'queued').reason, words);
      stage.runChecks(stage.propose(issues[0]));
      await stage.reviewer.offered();
    }));
  }
});
