// An agent that reports progress keeps its work for as long as it does, and no longer.
import assert from 'node:assert/strict';
import { connectAgent, tokenOf } from '../support/mcp.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

const reporting = (implementer, body) => pipeline({
  stage: { files: { 'implementer.token': tokenOf('implementer'), 'spare.token': tokenOf('spare') } },
  implementer: { token_file: 'implementer.token', ...implementer },
  spare: { token_file: 'spare.token' },
}, async (stage) => {
  const [own, other] = await Promise.all(['implementer', 'spare'].map((name) => connectAgent(stage.router.adminOrigin, name)));
  const report = ({ handoff_id: id, attempt }, more) => own.call('handoff_progress', { handoff_id: id, attempt, ...more });
  try {
    await body({ ...stage, report, call: own.call, callAsSpare: other.call });
  } finally {
    await Promise.all([own.client.close(), other.client.close()]);
  }
});

const reasons = ({ router }) => router.decisions({ kind: 'handoff.deadline' }).flatMap(({ handoffs = [] }) => handoffs.map(({ reason }) => reason));

scenarios('Progress', () => {
  scenario('acknowledges with no comment, and says when the work is no longer wanted', ...reporting({}, async (stage) => {
    const issue = stage.file();
    const offer = await stage.implementer.offered();
    assert.deepEqual(await stage.report(offer, { note: 'Reading' }), { wanted: true, silent_after_ms: 120000 });
    await stage.report(offer);
    assert.equal((await stage.admin(`/api/v1/handoffs/${offer.handoff_id}`)).json.note, 'Reading');
    assert.deepEqual([await stage.states(), issue.comments.length, stage.router.decisions({ kind: 'handoff.progress' }).length], [['implementer acknowledged'], 1, 1]);
    await assert.rejects(stage.callAsSpare('handoff_progress', { handoff_id: offer.handoff_id }), /has been put to you/);
    stage.maintainer.close(issue);
    await stage.settled();
    assert.match((await stage.report(offer)).reason, /cancelled: the issue was closed/);
    stage.maintainer.reopen(issue);
    await stage.implementer.offered(2);
    assert.equal((await stage.report(offer, { offer: stage.implementer.notices[0].id })).wanted, false);
  }));

  scenario('that stops is a missed deadline, and the older attempt is told so', ...reporting({ silent_after: '100ms' }, async (stage) => {
    stage.file();
    const first = await stage.implementer.offered();
    await stage.report(first);
    await stage.implementer.offered(2);
    assert.match((await stage.report(first)).reason, /offered again, as attempt 2/);
    await stage.settled();
    assert.match(reasons(stage)[0], /reported no progress for 100ms/);
  }));

  scenario('does not outlast respond_within', ...reporting({ respond_within: '300ms' }, async (stage) => {
    stage.file();
    const offer = await stage.implementer.offered();
    let count = 0;
    await stage.router.waitFor(async () => !(await stage.report(offer, { note: `Step ${count++}` })).wanted);
    await stage.settled();
    assert.match(reasons(stage)[0], /did not respond within 300ms/);
  }));

  scenario('on one handoff keeps another from missing its acknowledgement', ...reporting({ capacity: 2, acknowledge_within: '1s' }, async (stage) => {
    stage.file();
    await stage.report(await stage.implementer.offered());
    stage.file();
    await stage.router.waitFor(() => stage.router.decisions({ kind: 'handoff.deadline' }).some(({ reason }) => /at work on something else/.test(reason)));
    assert.deepEqual([await stage.states(), stage.implementer.offers.length], [['implementer acknowledged', 'implementer open'], 2]);
  }));

  scenario("keeps a handoff past its evidence, and the chain's next one waiting, however the run ends", ...reporting({ capacity: 5 }, async (stage) => {
    const { implementer, states } = stage;
    const issue = stage.file();
    const first = await implementer.offered();
    await stage.report(first);
    const pull = stage.propose(issue, { by: stage.maintainer });
    stage.runChecks(pull, 'failure');
    assert.deepEqual(await states(), ['implementer acknowledged', 'implementer queued']);
    await stage.call('handoff_respond', { handoff_id: first.handoff_id, body: 'It crashed.', outcome: 'failed' });
    const second = await implementer.offered(2);
    await stage.report(second);
    stage.push(pull);
    stage.runChecks(pull, 'failure');
    assert.deepEqual(await states(), ['implementer resolved', 'implementer acknowledged', 'implementer queued']);
    stage.maintainer.merge(pull);
    assert.deepEqual([(await states()).slice(1), (await stage.report(second)).wanted], [['implementer acknowledged', 'implementer resolved'], true]);
    await stage.call('handoff_respond', { handoff_id: second.handoff_id, body: 'Pushed.' });
    assert.deepEqual([await states(), implementer.told('handoff.cancelled')], [Array(3).fill('implementer resolved'), []]);
  }));

  scenario('that stops after the evidence resolves the handoff', ...reporting({ silent_after: '1s' }, async (stage) => {
    const issue = stage.file();
    await stage.report(await stage.implementer.offered());
    stage.propose(issue);
    await stage.planner.hears('handoff.responded');
    assert.deepEqual([await stage.states(), stage.implementer.offers.length], [['implementer resolved'], 1]);
  }));
});
