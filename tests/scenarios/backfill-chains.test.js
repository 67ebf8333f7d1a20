// Backfill of issues and pull requests, by conf/pipeline.conf.
import assert from 'node:assert/strict';
import { commands, replaceStore, savedStore } from '../support/operator.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

const ROLES = ['planner', 'implementer', 'spare', 'reviewer'];
// By requests, since a sample agent takes a repeated notice only once.
const noticeCounts = (stage) => ROLES.map((name) => stage[name].requests.length);
const endings = ({ planner }) => planner.requests.filter(({ body }) => body.includes('chain.ended')).length;
const unfinished = async ({ states }) => (await states()).filter((state) => !/resolved|cancelled/.test(state));

async function backfill(stage, ...args) {
  const { threads } = await commands(stage).json('backfill', 'acme/plane', '--since', '1h', ...args);
  await stage.settled();
  assert.deepEqual(threads.flatMap(({ unclear }) => unclear), []);
  return threads.flatMap(({ effects }) => effects.map(({ kind }) => kind)).sort();
}

async function restart(stage, saved) {
  await stage.router.stop();
  replaceStore(stage, saved);
  stage.github.webhooks.attempts.length = 0;
  await stage.router.start();
}

/** Each step of a chain, and the handoffs that are unfinished after it. */
const STEPS = [
  ['an open issue', (stage, work) => (work.issue = stage.file('high')), ['implementer open']],
  ['an open pull request', (stage, work) => (work.pull = stage.propose(work.issue)), []],
  ['failed checks', (stage, { pull }) => stage.runChecks(pull, 'failure'), ['implementer open']],
  ['a fix', (stage, { pull }) => stage.push(pull), []],
  ['a review under way', (stage, { pull }) => stage.runChecks(pull), ['reviewer open']],
  ['changes that were asked for', ({ reviewer }, { pull }) => reviewer.account.review(pull, 'changes_requested', { body: 'Nearly.' }), ['implementer open']],
  ['a second review under way', (stage, { pull }) => stage.runChecks(pull, 'success', stage.push(pull).oid), ['reviewer open']],
  ['an approval', ({ reviewer }, { pull }) => reviewer.account.review(pull, 'approved'), []],
  ['a merge', ({ maintainer }, { pull }) => maintainer.merge(pull), []],
];

async function advance(stage, work, from, to) {
  for (const [, step] of STEPS.slice(from, to)) {
    step(stage, work);
    await stage.settled();
  }
}

scenarios('A chain comes back', () => {
  for (const [index, [name, , left]] of STEPS.entries()) {
    for (const store of ['the same', 'a new', 'a restored']) {
      scenario(`after ${name}, on ${store} store`, ...pipeline({}, async (stage) => {
        const work = {};
        await advance(stage, work, 0, 1);
        await stage.router.stop();
        const backup = savedStore(stage);
        await stage.router.start();
        await advance(stage, work, 1, index + 1);
        const traces = () => [noticeCounts(stage), work.issue.comments.length, work.pull?.comments.length];
        const before = traces();
        if (store !== 'the same') await restart(stage, store === 'a new' ? undefined : backup);
        await backfill(stage, '--apply');
        // Until the router comments again, nothing on GitHub tells a restored store from one that missed the pull request.
        if (store === 'a restored' && index === 1) before[0][0]++;
        // Nor does anything show whether the planner has heard of the merge, so that is sent again under its id.
        const repeats = Number(store === 'a restored' && name === 'a merge');
        before[0][0] += repeats;
        assert.deepEqual([await unfinished(stage), traces()], [left, before]);
        assert.deepEqual(await backfill(stage, '--apply'), []);
        await advance(stage, work, index + 1);
        assert.deepEqual([await unfinished(stage), endings(stage), work.pull.comments.length], [[], 1 + repeats, 4]);
        assert.equal(stage.planner.told('chain.ended').length, 1);
      }));
    }
  }

  scenario('and its merge is told, if that came while the store was being restored', ...pipeline({}, async (stage) => {
    const work = {};
    await advance(stage, work, 0, 1);
    await stage.router.stop();
    const backup = savedStore(stage);
    await stage.router.start();
    await advance(stage, work, 1, STEPS.length - 1);
    stage.withheld(() => stage.maintainer.merge(work.pull));
    await restart(stage, backup);
    await backfill(stage, '--apply');
    assert.deepEqual(stage.planner.told('chain.ended').map(({ result }) => result), ['merged']);
  }));

  scenario('with its escalation, and calls nobody again', ...pipeline({}, async (stage) => {
    const [guarded, abandoned] = [stage.file(), stage.file()];
    await stage.settled();
    const pulls = [stage.propose(guarded, { files: ['schema/1.sql'] }), stage.propose(abandoned)];
    await stage.settled();
    stage.runChecks(pulls[0]);
    stage.maintainer.close(pulls[1]);
    const before = [await unfinished(stage), noticeCounts(stage)];
    assert.deepEqual(before[0], ['implementer escalated', 'person escalated']);
    await restart(stage);
    assert.deepEqual(await backfill(stage, '--apply'), []);
    assert.deepEqual([(await unfinished(stage)).sort(), noticeCounts(stage)], before);
  }));

  scenario('though its issue and its pull request are many threads apart', ...pipeline({}, async (stage) => {
    const issues = Array.from({ length: 7 }, () => stage.file());
    for (const issue of issues) {
      await stage.settled();
      const pull = stage.propose(issue);
      await stage.settled();
      stage.maintainer.merge(pull);
    }
    await stage.settled();
    const before = noticeCounts(stage);
    await restart(stage);
    assert.deepEqual([await backfill(stage, '--apply'), await unfinished(stage), noticeCounts(stage)], [[], [], before]);
  }));
});

scenarios('Backfill of issues and pull requests', () => {
  scenario('follows a missed label once, if someone trusted set it and it still stands', ...pipeline({}, async (stage) => {
    const { maintainer, stranger, planner, plane, implementer } = stage;
    stage.withheld(() => {
      const issues = [1, 2, 3].map(() => planner.account.createIssue(plane, { title: 'Old', body: 'Words.' }));
      maintainer.label(issues[0], 'codex-work', 'priority:high');
      stranger.label(issues[1], 'codex-work', 'handoff:spare');
      maintainer.unlabel(maintainer.label(issues[2], 'codex-work'), 'codex-work');
    });
    assert.deepEqual([await backfill(stage), await stage.states()], [['comment', 'labels', 'push'], []]);
    await backfill(stage, '--apply');
    assert.deepEqual([await backfill(stage, '--apply'), await stage.states()], [[], ['implementer open']]);
    assert.deepEqual(implementer.offers.map(({ number, priority, trusted }) => [number, priority, trusted]), [[1, 'high', true]]);
  }));

  scenario('offers what missed checks and a missed review ask for, and tells of a missed merge', ...pipeline({}, async (stage) => {
    const { withheld, implementer, reviewer, planner } = stage;
    let pull;
    withheld(() => (pull = stage.propose(stage.file())));
    const preview = await commands(stage).text('backfill', 'acme/plane', '--since', '1h');
    assert.match(preview, /plane#2\n {2}look_up: GitHub is asked again for a result of its checks, and more may follow/);
    withheld(() => stage.runChecks(pull, 'failure'));
    assert.ok((await backfill(stage)).includes('push'));
    await backfill(stage, '--apply');
    assert.deepEqual(implementer.offers.map(({ number, checks }) => [number, checks[0].name]), [[2, 'test']]);

    withheld(() => {
      stage.runChecks(pull, 'success', stage.push(pull).oid);
      reviewer.account.review(pull, 'changes_requested', { body: 'Nearly.', comments: [{ path: 'src/parser.c', line: 7, body: 'Off by one.' }] });
    });
    await backfill(stage, '--apply');
    assert.deepEqual([reviewer.offers, implementer.offers[1].review.comments.map(({ body }) => body)], [[], ['Off by one.']]);

    withheld(() => stage.maintainer.merge(pull));
    await backfill(stage, '--apply');
    await backfill(stage, '--apply');
    assert.deepEqual([await unfinished(stage), planner.told('chain.ended').map(({ result }) => result), endings(stage)], [[], ['merged'], 1]);
  }));

  scenario('knows who closed an issue, and who marked it resolved', ...pipeline({ implementer: { capacity: 3 } }, async (stage) => {
    const { maintainer, stranger, plane } = stage;
    const closed = maintainer.label(stranger.createIssue(plane, { title: 'Strange', body: 'Words.' }), 'codex-work');
    const [marked, forged] = [stage.file(), stage.file()];
    await stage.settled();
    stage.withheld(() => [maintainer.close(closed), maintainer.label(marked, 'state:resolved'), stranger.label(forged, 'state:resolved')]);
    await restart(stage);
    await backfill(stage, '--apply');
    assert.deepEqual((await stage.states()).sort(), ['implementer cancelled', 'implementer open', 'implementer resolved']);
  }));

  scenario('takes a repository with Discussions and Issues switched off', ...pipeline({ threads: ['discussion', 'issue', 'pull_request'] }, async (stage) => {
    Object.assign(stage.plane, { hasDiscussions: false, hasIssues: false });
    stage.withheld(() => stage.runChecks(stage.propose({ number: 9 })));
    await backfill(stage, '--apply');
    assert.deepEqual(await stage.states(), ['reviewer open']);
    assert.equal((await stage.admin('/api/v1/backfill/acme/plane?since=2020-01-01T00:00:00Z&cursor=wiki:1')).status, 400);
  }));

  scenario('finds the kind of each number, and reads every page of reviews and inline comments', ...pipeline({}, async (stage) => {
    const { reviewer, withheld, admin } = stage;
    withheld(() => {
      const pull = stage.propose(stage.file());
      for (let i = 0; i < 101; i++) reviewer.account.review(pull, 'commented', { body: `Remark ${i}.` });
      reviewer.account.review(pull, 'commented', { comments: Array.from({ length: 107 }, (_, i) => ({ path: 'src/parser.c', line: i + 1, body: 'Hm.' })) });
    });
    const { json } = await admin('/api/v1/backfill/acme/plane', { method: 'POST', body: JSON.stringify({ threads: [1, 2, 3], apply: true }) });
    assert.deepEqual(json.skipped, [{ thread: 'acme/plane#3', cause: 'GitHub has no issue or pull request with the number 3' }]);
    await stage.settled();
    const count = (kind) => stage.router.decisions({ kind }).length;
    assert.deepEqual([count('pull_request_review.submitted'), count('pull_request_review_comment.created')], [102, 107]);
  }));
});
