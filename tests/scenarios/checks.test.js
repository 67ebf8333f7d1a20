// CI events are hints, and the router reads a commit's checks for itself.
import assert from 'node:assert/strict';
import { published } from '../github/payload-parts.js';
import { commands, sql } from '../support/operator.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

const lookUps = ({ github }) => github.requests.filter(({ body }) => /LookUpPullRequest/.test(JSON.stringify(body))).length;
const results = ({ router }) => router.decisions({}).map(({ kind }) => kind).filter((kind) => kind.startsWith('checks.'));
const rows = (stage) => ['events', 'threads', 'outbox', 'texts', 'missed'].map((table) => sql(stage, `SELECT 1 FROM ${table}`).length);

async function open(stage, fields) {
  const pull = stage.propose({ number: 99 }, { by: stage.implementer.account, ...fields });
  await stage.settled();
  return pull;
}

scenarios('CI events', () => {
  scenario('for commits that head no open pull request leave nothing, and cost no request', ...pipeline({}, async (stage) => {
    const closed = await open(stage);
    stage.maintainer.close(closed);
    await stage.settled();
    const [before, requests] = [rows(stage), stage.github.requests.length];
    for (let count = 0; count < 250; count++) {
      const { oid } = count % 50 ? stage.maintainer.push(stage.plane, 'main') : closed.head;
      stage.actions.check(stage.plane, oid, 'build', 'failure');
      stage.actions.status(stage.plane, oid, 'deploy', 'success');
    }
    await stage.settled();
    assert.deepEqual([rows(stage), stage.github.requests.length], [before, requests]);
    assert.deepEqual([...new Set(stage.github.webhooks.attempts.slice(-1000).map(({ status }) => status))], [200]);
  }));

  scenario('for one commit cost one query between them, which a restart does not lose', ...pipeline({ checks: { settle: '1h' } }, async (stage) => {
    const { actions, plane, github, router } = stage;
    const pull = stage.propose({ number: 99 }, { by: stage.implementer.account });
    await router.waitFor(() => router.decisions({ kind: 'pull_request.opened' })[0]);
    for (let count = 0; count < 48; count++) actions.status(plane, pull.head.oid, `lint-${count}`, 'success');
    stage.runChecks(pull);
    await router.waitFor(() => github.idle);
    await router.stop();
    sql(stage, "UPDATE outbox SET due_at = 1 WHERE kind = 'look_up'");
    await router.start();
    await stage.reviewer.offered();
    await stage.settled();
    assert.deepEqual([lookUps(stage), results(stage)], [1, ['checks.passed']]);
  }));

  scenario('that were missed are not fetched; the checks are read again, once', ...pipeline({ recovery: { every: '50ms' } }, async (stage) => {
    const pull = await open(stage);
    stage.github.webhooks.drop(({ event }) => /check|workflow/.test(event));
    stage.runChecks(pull);
    await stage.reviewer.offered();
    await stage.settled();
    const [reads, sweeps] = [lookUps(stage), stage.router.logged({ event: 'swept' }).length];
    await stage.router.waitFor(() => stage.router.logged({ event: 'swept' }).length > sweeps + 3);
    await stage.settled();
    assert.deepEqual([stage.github.requests.filter(({ kind }) => kind === 'delivery').length, lookUps(stage)], [0, reads]);
  }));

  scenario('are not even read if no rule is on checks', ...pipeline({ rules: [{ name: 'new', labels: ['new'] }] }, async (stage) => {
    stage.runChecks(await open(stage));
    await stage.settled();
    assert.deepEqual([lookUps(stage), stage.github.webhooks.attempts.at(-1).status], [0, 200]);
  }));

  scenario("of GitHub's published examples are all taken", ...pipeline({}, async ({ deliver }) => {
    for (const example of ['check_run', 'check_suite', 'workflow_run', 'status'].flatMap(published)) {
      assert.match((await deliver(example)).json.reason, /head of no open pull request/);
    }
    assert.match((await deliver({ event: 'status', payload: { repository: { id: 1, full_name: 'acme/plane' } } })).json.reason, /has no sha/);
  }));
});

scenarios('Checks', () => {
  scenario('that ended before the pull request was opened give their result', ...pipeline({}, async (stage) => {
    const { oid } = stage.implementer.account.push(stage.plane, 'work-99');
    stage.runChecks(null, 'failure', oid);
    await stage.settled();
    await open(stage);
    assert.deepEqual(await stage.states(), ['implementer open']);
  }));

  scenario('have no result while there are none, one runs, or a required one has yet to appear', ...pipeline({}, async (stage) => {
    const { actions, plane, settled } = stage;
    const { head: { oid } } = await open(stage);
    for (const [name, conclusion] of [['build', 'success'], ['optional', 'failure'], ['test', null]]) {
      actions.check(plane, oid, name, conclusion);
      await settled();
      assert.deepEqual(results(stage), []);
    }
    actions.check(plane, oid, 'test', 'skipped');
    await settled();
    assert.deepEqual(results(stage), ['checks.passed']);
  }));

  scenario('all count by default, statuses and further pages too', ...pipeline({ checks: { required: undefined } }, async (stage) => {
    const { oid } = stage.implementer.account.push(stage.plane, 'work-99');
    for (let count = 0; count < 120; count++) stage.actions.status(stage.plane, oid, `lint-${count}`, count === 119 ? 'error' : 'success');
    await open(stage);
    assert.deepEqual((await stage.implementer.offered()).checks.map(({ name }) => name), ['lint-119']);
  }));

  scenario('are news once a commit, and again when a new run changes the result', ...pipeline({}, async (stage) => {
    const pull = await open(stage);
    for (const conclusion of ['failure', 'timed_out', 'success', 'success']) {
      stage.runChecks(pull, conclusion);
      await stage.settled();
    }
    assert.deepEqual([results(stage), await stage.states()], [['checks.failed', 'checks.passed'], ['implementer cancelled', 'reviewer open']]);
    assert.match(stage.implementer.told('handoff.cancelled')[0].reason, /now passed/);
  }));

  scenario('hand nothing off twice when a pull request is reopened', ...pipeline({}, async (stage) => {
    const pull = await open(stage);
    stage.runChecks(pull);
    for (const action of ['close', 'reopen']) {
      await stage.settled();
      stage.maintainer[action](pull);
    }
    assert.deepEqual(await stage.states(), ['reviewer open']);
  }));

  for (const permission of ['checks', 'statuses']) {
    scenario(`that the App may not read (${permission}) are no pass, and call the operator`, ...pipeline({ checks: { required: undefined } }, async (stage) => {
      const { actions, plane, github } = stage;
      const { oid } = stage.implementer.account.push(plane, 'work-99');
      actions.check(plane, oid, 'test', permission === 'checks' ? 'failure' : 'success');
      actions.status(plane, oid, 'deploy', permission === 'statuses' ? 'failure' : 'success');
      for (const installation of github.world.installations.values()) delete installation.permissions[permission];
      await open(stage);
      assert.deepEqual(await stage.states(), []);
      assert.match((await commands(stage).json('outbox', '--state', 'parked')).effects[0].cause, /permission to read Checks, Commit statuses/);
    }));
  }

  scenario('are those of the true head when pushes arrive out of order', ...pipeline({}, async (stage) => {
    const { webhooks } = stage.github;
    const pull = await open(stage);
    webhooks.hold();
    for (const conclusion of ['success', 'success', 'failure']) {
      stage.push(pull);
      stage.runChecks(pull, conclusion);
    }
    await webhooks.release((deliveries) => deliveries.reverse());
    assert.deepEqual([await stage.states(), stage.implementer.offers[0].pull_request.commit], [['implementer open'], pull.head.oid]);
  }));
});
