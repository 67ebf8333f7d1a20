// send, explain, the playground, test and backtest, for issues and pull requests.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { launchBrowser, openPage, signIn } from '../support/browser.js';
import { commands } from '../support/operator.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

const OFFLINE = { conf: 'pipeline.conf', start: false };
const WEB = 'https://github.com/acme/plane';

async function json({ run }, ...args) {
  const { status, stdout, stderr } = await run(...args, '--json');
  assert.equal(status, 0, stderr);
  return JSON.parse(stdout);
}

async function refuses({ run }, args, wanted, message) {
  const { status, stderr } = await run(...args);
  assert.equal(status, wanted, args.join(' '));
  assert.match(stderr, message);
}

const resultAt = ({ rules }, rule) => rules.find(({ name }) => name === rule).results[0];
const trial = ({ admin }, body) => admin('/api/v1/explain', { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });
const edited = (stage, from, to) => stage.write('new.conf', readFileSync(stage.configFile, 'utf8').replace(from, to));

async function withPage(origin, body) {
  const browser = await launchBrowser();
  try {
    await body((await openPage(browser, origin)).page);
  } finally {
    await browser.close();
  }
}

/** Failed checks, a guarded path that a person approves, a review that asks for changes, and a merge. */
async function wholeChain(stage) {
  const { implementer, reviewer, maintainer, runChecks, push, settled } = stage;
  const issue = stage.file('high');
  await implementer.offered();
  const pull = stage.propose(issue);
  await settled();
  runChecks(pull, 'failure');
  await implementer.offered(2);
  push(pull);
  runChecks(pull);
  await reviewer.offered();
  reviewer.account.review(pull, 'changes_requested', { body: 'Nearly.', comments: [{ path: 'src/parser.c', line: 7, body: 'Off by one.' }] });
  await implementer.offered(3);
  push(pull, ['schema/2.sql']);
  runChecks(pull);
  await stage.router.waitFor(async () => (await stage.states()).includes('person escalated'), 'the escalation');
  maintainer.review(pull, 'approved');
  await reviewer.offered(2);
  reviewer.account.review(pull, 'approved');
  await settled();
  maintainer.merge(pull);
  await settled();
}

async function assertAllAsRecorded({ admin }) {
  const { events } = (await admin('/api/v1/events?limit=200')).json;
  const all = await Promise.all(events.map(async ({ id }) => (await admin(`/api/v1/events/${id}/explain`)).json));
  assert.deepEqual(all.filter((each) => !each.as_recorded).map(({ event, decision, recorded }) => ({ event: event.kind, decision, recorded })), []);
  return all;
}

scenarios('Explain of a file', () => {
  scenario('takes Markdown as the first served kind, with its labels', OFFLINE, async (stage) => {
    const file = stage.write('task.md', 'Add a parser.');
    assert.equal((await json(stage, 'explain', file)).event.kind, 'issues.opened');
    const { stdout } = await stage.run('explain', file, '--label', 'priority:low', '--label', 'codex-work');
    assert.match(stdout, /^Event: issues.labeled in acme\/example#\d+ by \S+, label codex-work$/m);
    assert.match(stdout, /^ {2}work for implementer: implement, priority low, done_when pull_request\n {4}\| Implement the issue/m);
  });

  scenario('says what checks would do, and when the files are not known', OFFLINE, async (stage) => {
    const args = ['explain', stage.write('pull.md', 'A parser.'), '--kind', 'pull_request', '--author', 'github-actions[bot]', '--checks', 'passed'];
    const { stdout } = await stage.run(...args, '--branch', 'parser');
    assert.match(stdout, /^Author: github-actions\[bot\] \(trusted\)$[^]*^Pull request: parser into main\nTrust: trusted.*: the login is in "trusted"$/m);
    assert.match(stdout, /failed at paths: .* found nothing: the changed files are not known$/m);
    assert.deepEqual((await json(stage, ...args, '--file', 'schema/1.sql')).decision.rules, ['guarded']);
    const other = await json(stage, ...args, '--file', 'a.c');
    assert.deepEqual([other.decision.rules, resultAt(other, 'guarded').why], [['green'], undefined]);
    assert.equal(resultAt(await json(stage, ...args, '--draft'), 'green').criterion, 'draft');
  });

  scenario('names the type of checks and reviews in words', { ...OFFLINE, settings: {
    rules: [{ name: 'both', match: { on: ['checks.passed', 'issues.opened'] }, handoff: 'reviewer' }],
  } }, async (stage) => {
    assert.deepEqual(resultAt(await json(stage, 'explain', stage.write('a.md', 'Hello')), 'both').wanted, ['report', 'handoff', 'checks or a review']);
  });

  scenario('refuses what a kind cannot have', OFFLINE, async (stage) => {
    const file = stage.write('a.md', 'Hello');
    for (const [args, message] of [
      [['--kind', 'discussion'], /"discussion" is not in the configuration's threads/], [['--kind', 'pr'], /discussion or issue or pull_request/],
      [['--category', 'Q&A'], /no issue has a category/], [['--draft'], /no issue has branches/], [['--checks', 'passed'], /no issue has checks/],
      [['--kind', 'pull_request', '--checks', 'green'], /passed or failed/],
    ]) await refuses(stage, ['explain', file, ...args], 2, message);
  });

  scenario('recognises each webhook, and says why one is not routed', OFFLINE, async (stage) => {
    const user = { login: 'octocat' };
    const thread = { id: 1, node_id: 'T', number: 1, user, head: { sha: 'abc' } };
    const post = { id: 2, node_id: 'C', user };
    const payload = (fields) => stage.write('payload.json', JSON.stringify({ action: 'edited', repository: { id: 1, full_name: 'acme/plane' }, sender: user, ...fields }));
    for (const [webhook, fields] of Object.entries({
      issues: { issue: thread }, issue_comment: { issue: { ...thread, pull_request: {} }, comment: post }, pull_request: { pull_request: thread },
      pull_request_review: { pull_request: thread, review: post }, pull_request_review_comment: { pull_request: thread, comment: post },
    })) assert.equal((await json(stage, 'explain', payload(fields))).event.kind, `${webhook}.edited`);
    for (const [fields, message] of [
      [{ discussion: thread }, /"discussion" is not in the configuration's threads/],
      [{ action: 'milestoned', issue: { ...thread, pull_request: {} } }, /ignores this issues event: it follows a pull request by/],
      ...['check_run', 'check_suite', 'workflow_run'].map((name) => [{ [name]: { head_sha: 'abc' } }, new RegExp(`a ${name} event only .* --checks`)]),
      [{ sha: 'abc' }, /a status event only/],
    ]) await refuses(stage, ['explain', payload(fields)], 1, message);
  });
});

scenarios('A pipeline', () => {
  scenario('takes an issue that is sent with its labels', ...pipeline({}, async (stage) => {
    const { stdout, stderr } = await stage.run('send', stage.write('task.md', 'Add a parser.'), '--url', `${stage.router.webhookOrigin}/webhook`, '--label', 'codex-work', '--label', 'priority:high');
    assert.match(stdout, /^Sent the issue acme\/example#\d+ by \S+ 202/, stderr);
    const offer = await stage.implementer.offered();
    assert.deepEqual([offer.kind, offer.priority], ['issue', 'high']);
  }));

  scenario('is tried in the playground', ...pipeline({}, async (stage) => {
    assert.equal((await trial(stage, { post: 'Add a parser.', labels: ['codex-work'] })).json.opened[0].done_when, 'pull_request');
    const pull = { post: 'A column.', kind: 'pull_request', checks: 'passed' };
    assert.deepEqual((await trial(stage, { ...pull, files: ['schema/1.sql'] })).json.decision.rules, ['guarded']);
    for (const wrong of [{ files: 'a.c' }, { files: [1] }, { draft: 'yes' }, { kind: 'issue' }]) assert.equal((await trial(stage, { ...pull, ...wrong })).status, 400);
  }));

  scenario('is tried on the dashboard', ...pipeline({}, ({ router, adminToken }) => withPage(router.adminOrigin, async (page) => {
    await signIn(page, router.adminOrigin, adminToken);
    await page.getByRole('link', { name: 'Playground' }).click();
    await page.getByLabel('Post', { exact: true }).fill('A parser.');
    await page.getByText('Issue or pull request').click();
    await page.getByLabel('Kind').selectOption('pull_request');
    await page.getByLabel('Checks').selectOption('passed');
    const run = async (text) => {
      await page.getByRole('button', { name: 'Run', exact: true }).click();
      await page.getByRole('region', { name: 'Result' }).getByText(text).first().waitFor();
    };
    await run('the changed files are not known');
    await page.getByText('done_when review').waitFor();
    await page.getByLabel('Files').fill('a.c, schema/1.sql');
    await run('escalated');
  })));

  scenario('is explained by URL, with the chain and the files', ...pipeline({}, async (stage) => {
    const issue = stage.file('high');
    await stage.implementer.offered();
    const pull = stage.propose(issue, { files: ['schema/1.sql'] });
    const comment = stage.maintainer.comment(pull, 'Hello.');
    const review = stage.maintainer.review(pull, 'commented', { body: 'Hm.' });
    await stage.settled();
    assert.deepEqual((await json(stage, 'explain', `${WEB}/issues/1`, '--label', 'codex-work')).decision.rules, ['high', 'implement']);
    assert.equal((await json(stage, 'explain', `${WEB}/pull/2/files`)).pull_request.issue, 1);
    assert.deepEqual((await json(stage, 'explain', `${WEB}/pull/2`, '--checks', 'passed')).decision.rules, ['guarded']);
    const [fix] = (await json(stage, 'explain', `${WEB}/pull/2`, '--checks', 'failed')).opened;
    assert.deepEqual([fix.agent, fix.priority, fix.done_when], ['implementer', 'high', 'push']);
    assert.equal((await json(stage, 'explain', `${WEB}/pull/2#pullrequestreview-${review.id}`)).event.review, 'commented');
    assert.equal((await json(stage, 'explain', `${WEB}/pull/2#issuecomment-${comment.id}`)).event.kind, 'issue_comment.created');
    await refuses(stage, ['explain', `${WEB}/pull/2#issuecomment-1`], 1, /the pull request has no comment/);
  }));

  scenario('is explained by number, whatever the kind', ...pipeline({}, async (stage) => {
    stage.propose(stage.file());
    await stage.settled();
    assert.equal((await json(stage, 'explain', 'acme/plane#1')).event.kind, 'issues.opened');
    assert.equal((await json(stage, 'explain', 'acme/plane#2')).event.kind, 'pull_request.opened');
  }));

  scenario('has each stored event explained as it was decided', ...pipeline({}, async (stage) => {
    await wholeChain(stage);
    const all = await assertAllAsRecorded(stage);
    const merged = all.find(({ ended_chains: ended }) => ended.some(({ result }) => result === 'merged'));
    assert.match(await commands(stage).text('explain', `${merged.event.id}`), /^ {2}chain \S+ has ended: merged$/m);
    assert.equal(all.find(({ event }) => event.kind === 'chain.pull_request').trust, undefined);
  }));

  scenario('has its stall explained', ...pipeline({ limits: { stalled_after: '100ms' } }, async (stage) => {
    const issue = stage.file();
    await stage.implementer.offered();
    stage.propose(issue);
    await stage.router.waitFor(async () => (await stage.states()).includes('person escalated'), 'the stall');
    const { event } = (await assertAllAsRecorded(stage)).find((each) => each.event.kind === 'chain.stalled');
    assert.match(await commands(stage).text('explain', `${event.id}`), /^Event: chain.stalled in acme\/plane#2$[^]*escalated: nothing has happened/m);
  }));

  scenario('is backtested', ...pipeline({}, async (stage) => {
    await wholeChain(stage);
    const { stdout } = await stage.run('backtest', stage.configFile);
    for (const row of [/^handoff to implementer +3 +3\b/m, /^handoff to reviewer +2 +2\b/m, /^escalation +1 +1\b/m]) assert.match(stdout, row);
    assert.match(stdout, /No thread would change/i);
    assert.match((await stage.run('backtest', edited(stage, 'schema/**', 'other/**'))).stdout, /^acme\/plane#2\n {2}- rule guarded$/m);
    assert.match((await stage.run('backtest', edited(stage, 'approve it', 'praise it'))).stdout, /^ {2}~ handoff to reviewer/m);
    const issuesOnly = stage.write('issues.conf', `repositories = ["acme/*"]; threads = ["issue"]; maintainers = ["octocat"];
      agents = ({ name = "planner"; logins = ["planner[bot]"]; }); rules = ({ name = "any"; labels = "new"; });`);
    assert.match((await stage.run('backtest', issuesOnly)).stdout, /^rule any +0 +1\b/m);
  }));
});

scenarios('Rule tests of a pipeline', () => {
  const runTests = async (stage, tests) => JSON.parse((await stage.run('test', stage.write('rules.test', `tests = (${tests.join(',\n')});`), '--json')).stdout);
  const ISSUE = 'post = "Work."; labels = ["codex-work", "priority:low"];';

  scenario('each expectation can fail', OFFLINE, async (stage) => {
    const wrong = ['priority = "high"', 'action_requested = "fix"', 'instructions = "Fixes #2"', 'instructions = []', 'result = "merged"'];
    const { tests } = await runTests(stage, wrong.map((each) => `{ name = "t"; ${ISSUE} expect = { ${each}; }; }`));
    assert.deepEqual(tests.map(({ mismatches: [{ key }] }) => key), wrong.map((each) => each.split(' ')[0]));
  });

  scenario('a step that GitHub would refuse fails its test', OFFLINE, async (stage) => {
    const cases = [
      [`{ ${ISSUE} }, { push = true;`, /for a pull request/], ['{ post = "x"; kind = "discussion";', /not in the configuration's threads/],
      ['{ post = "x"; kind = "pull_request"; draft = true; }, { merge = true;', /is a draft/], ['{ post = "x"; kind = "pull_request"; }, { ready = true;', /no draft/],
    ];
    const { tests } = await runTests(stage, cases.map(([steps]) => `{ name = "t"; steps = (${steps} expect = { nothing = true; }; }); }`));
    cases.forEach(([, message], index) => assert.match(tests[index].mismatches[0].actual[0], message));
    const { problems } = await runTests(stage, [`{ name = "t"; ${ISSUE} expect = { thread = 2; nothing = true; }; }`]);
    assert.match(problems[0], /has made only 1 so far/);
  });
});
