// The board of chains, a chain's page, and the figures of each agent: in the API, the commands, the metrics and Chromium.
import assert from 'node:assert/strict';
import { launchBrowser, loaded, openPage, signIn, visit } from '../support/browser.js';
import { toolScenario } from '../support/mcp.js';
import { commands } from '../support/operator.js';
import { pipeline } from '../support/pipeline.js';
import { block, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

/** The stages that have chains, after checking that the board, the status and the metrics agree. */
async function stagesOf({ admin, settled }) {
  await settled();
  const { stages } = (await admin('/api/v1/chains')).json;
  const { chains } = (await admin('/api/v1/status')).json;
  const { text } = await admin('/metrics');
  for (const { name, total, chains: listed } of stages) {
    assert.deepEqual([listed.length, chains[name]], [total, total], name);
    assert.match(text, new RegExp(`^rj_router_chains\\{stage="${name}"\\} ${total}$`, 'm'));
  }
  return stages.flatMap(({ name, chains: listed }) => listed.map(({ agent }) => `${name} ${agent}`));
}

async function inBrowser({ router, adminToken }, body) {
  const browser = await launchBrowser();
  try {
    const { page, faults } = await openPage(browser, router.adminOrigin);
    await signIn(page, router.adminOrigin, adminToken);
    await loaded(page);
    await body(page);
    assert.deepEqual(faults, []);
  } finally {
    await browser.close();
  }
}

async function figuresOf(stage, name) {
  await stage.settled();
  return (await commands(stage).json('agents', '--period', '1h')).agents.find((agent) => agent.name === name);
}

scenarios('The board', () => {
  scenario('follows a chain from its issue to its merge', ...pipeline({}, async (stage) => {
    const { file, propose, push, runChecks, implementer, reviewer, maintainer } = stage;
    const issue = file();
    assert.deepEqual(await stagesOf(stage), ['waiting implementer']);
    implementer.account.assign(issue, 'implementer[bot]');
    assert.deepEqual(await stagesOf(stage), ['at_work implementer']);
    maintainer.edit(issue, { body: 'It should read times too.' });
    await stage.settled();
    const pull = propose(issue);
    assert.deepEqual(await stagesOf(stage), ['in_checks implementer']);
    runChecks(pull, 'failure');
    assert.deepEqual(await stagesOf(stage), ['waiting implementer']);
    push(pull);
    runChecks(pull);
    assert.deepEqual(await stagesOf(stage), ['in_review reviewer']);
    reviewer.account.comment(pull, '<!-- rj-meta {"from": "reviewer", "message_type": "escalate"} -->');
    assert.deepEqual(await stagesOf(stage), ['needs_person reviewer']);
    maintainer.merge(pull);
    assert.deepEqual(await stagesOf(stage), ['merged implementer']);
    const figures = await figuresOf(stage, 'implementer');
    assert.deepEqual([figures.offers, figures.done, figures.fix_rounds, figures.first_attempt_percent, figures.merged_percent], [2, 2, 1, 100, 100]);
    assert.match(await commands(stage).text('status'), /^Chains: +0 waiting, .* 1 lately merged$/m);

    await inBrowser(stage, async (page) => {
      await visit(page, 'agents');
      assert.match(await page.getByRole('row', { name: /implementer/ }).innerText(), /100%/);
      await visit(page, 'board');
      await page.getByRole('region', { name: 'Lately merged' }).getByRole('link', { name: 'Add a parser' }).click();
      await page.getByText('merged the pull request').waitFor();
      const links = await page.getByRole('list', { name: 'Timeline' }).getByRole('link', { name: 'Why?' }).all();
      const ids = await Promise.all(links.map(async (anchor) => Number((await anchor.getAttribute('href')).split('/').at(-1))));
      assert.deepEqual(ids, [...new Set(ids)].sort((a, b) => a - b));
      assert.match(await page.getByRole('list', { name: 'Timeline' }).innerText(), /opened the issue[^]*octocat\sedited the issue[^]*opened the pull request[^]*merged/);
    });
  }));

  scenario('gives the reason that still stands, and counts work once however many pull requests it takes', ...pipeline({}, async (stage) => {
    const { file, propose, runChecks, reviewer, maintainer, admin, settled } = stage;
    const issue = file();
    await settled();
    const pull = propose(issue);
    runChecks(pull);
    await settled();
    reviewer.account.comment(pull, block({ from: 'reviewer', message_type: 'escalate' }));
    await settled();
    maintainer.close(pull);
    assert.deepEqual(await stagesOf(stage), ['needs_person implementer']);
    assert.match((await admin('/api/v1/chains?stage=needs_person')).json.stages[0].chains[0].reason, /closed without a merge/);
    propose(issue, { branch: 'again' });
    const { offers, done, merged_percent: merged } = await figuresOf(stage, 'implementer');
    assert.deepEqual([offers, done, merged], [1, 1, 0]);
  }));

  scenario('shows that a renamed agent keeps its history, and keeps within its capacity', ...pipeline({}, async (stage) => {
    const done = stage.file('low', 'Done');
    await stage.settled();
    stage.propose(done);
    await stage.settled();
    stage.file();
    stage.file('low', 'Another');
    assert.deepEqual((await stage.states()).sort(), ['implementer open', 'implementer queued', 'implementer resolved']);
    stage.reconfigure({ implementer: { name: 'coder', aliases: ['implementer'] } });
    await stage.router.restart();
    assert.deepEqual((await stage.states()).sort(), ['coder open', 'coder queued', 'coder resolved']);
    assert.equal((await stage.admin('/api/v1/handoffs?agent=implementer')).json.handoffs.length, 3);
    for (const name of ['implementer', 'coder']) {
      assert.equal((await stage.admin(`/api/v1/outbox?state=all&kind=push&agent=${name}`)).json.effects.length, 2);
    }
  }));

  scenario('shows that a renamed repository keeps its events', ...pipeline({}, async ({ file, github, plane, maintainer, admin, settled }) => {
    const issue = file();
    await settled();
    github.world.rename(plane, 'acme/jet');
    maintainer.comment(issue, 'Any news?');
    await settled();
    const count = async (query) => (await admin(`/api/v1/events?limit=200&${query}`)).json.events.length;
    assert.deepEqual([await count('repository=acme/jet'), await count('search=%20acme/jet%231%20')], [await count(''), await count('')]);

    const own = await count('');
    maintainer.createIssue(github.addRepository('acme/plane'), { title: 'Another', body: 'The old name is in use again.' });
    await settled();
    assert.deepEqual([await count(''), await count('repository=acme/jet')], [own + 1, own]);
  }));

  scenario('shows each issue of a pull request, each chain of an issue apart, and each comment once', ...pipeline({ implementer: { capacity: 2 } }, async (stage) => {
    const { file, propose, runChecks, reviewer, maintainer, admin, settled, github } = stage;
    const [first] = [file('low', 'One'), file('low', 'Two')];
    await settled();
    const [two, one] = (await admin('/api/v1/handoffs')).json.handoffs.map(({ id }) => id);
    const pull = propose(first, { body: 'Fixes #1, fixes #2' });
    runChecks(pull);
    await reviewer.offered();
    reviewer.account.review(pull, 'changes_requested', { comments: [{ path: 'src/parser.c', line: 7, body: 'Off by one.' }] });
    await settled();
    await inBrowser(stage, async (page) => {
      await visit(page, 'board');
      assert.match(await page.locator('.chain').innerText(), /acme\/plane#1, #2 → #3/);
      await visit(page, `chains/${two}`);
      await page.getByRole('region', { name: 'Handoffs in acme/plane#3' }).getByText('reviewer').first().waitFor();
      assert.equal(await page.getByRole('list', { name: 'Timeline' }).getByText('Off by one.').count(), 1);

      maintainer.merge(pull);
      await settled();
      github.world.clockSkew += 2000;
      maintainer.label(maintainer.unlabel(maintainer.reopen(first), 'codex-work'), 'codex-work');
      await settled();
      assert.equal((await admin('/api/v1/handoffs?thread=acme/plane%231')).json.handoffs.length, 2);
      await visit(page, `chains/${one}`);
      assert.equal(await page.getByRole('region', { name: 'Handoffs in acme/plane#1' }).locator('tbody tr').count(), 1);
    });
  }));

  toolScenario("shows an agent's last progress note", async (stage) => {
    const hex = await stage.connect('hexstrike-ai');
    stage.agent.createDiscussion(stage.plane, finding());
    const { handoff_id: id } = (await hex.call('handoff_next', { wait: 10 })).notice.data;
    for (const note of ['Reading the code', 'Running <the> tests']) await hex.call('handoff_progress', { handoff_id: id, note });
    assert.deepEqual(await stagesOf(stage), ['at_work hexstrike-ai']);
    await inBrowser(stage, async (page) => {
      await visit(page, 'board');
      assert.equal(await page.getByRole('region', { name: 'At work' }).locator('.cause').innerText(), 'Running <the> tests');
    });
  });

  scenario("gives the reason of an escalation that a stranger's closing has not settled", ...team({
    rules: [{ name: 'public', match: { senders: 'anyone' }, escalate: true }],
  }, async (stage) => {
    const thread = stage.stranger.createDiscussion(stage.plane, { title: 'Help', body: 'It broke.' });
    await stage.settled();
    stage.agent.comment(thread, block({ from: 'ironclaw', message_type: 'escalate' }));
    await stage.settled();
    stage.stranger.close(thread);
    await stage.settled();
    const { chains } = (await stage.admin('/api/v1/chains?stage=needs_person')).json.stages[0];
    assert.deepEqual(chains.map(({ state }) => state), ['escalated']);
  }));

  scenario('lists a stage in pages, the oldest first', ...pipeline({}, async ({ file, admin, settled }) => {
    for (const title of ['a', 'b', 'c']) {
      file('medium', title);
      await settled();
    }
    const page = async (query) => (await admin(`/api/v1/chains?stage=waiting&limit=2${query}`)).json.stages[0];
    const first = await page('');
    const second = await page(`&cursor=${first.next}`);
    assert.deepEqual([first.total, [...first.chains, ...second.chains].map(({ title }) => title), second.next], [3, ['a', 'b', 'c'], undefined]);
    assert.equal((await admin('/api/v1/chains?stage=done')).status, 400);
    assert.equal((await admin('/api/v1/chains/ho_0')).status, 404);
  }));

  scenario('has its length and its place again after Back', ...pipeline({}, async (stage) => {
    for (let count = 1; count <= 14; count++) stage.file('medium', `Task ${count}`);
    await stage.settled();
    await inBrowser(stage, async (page) => {
      const last = page.getByRole('link', { name: 'Task 14' });
      await visit(page, 'board');
      await page.getByRole('button', { name: 'Show more' }).click();
      await last.click();
      await page.getByRole('list', { name: 'Timeline' }).waitFor();
      await page.goBack();
      await last.waitFor();
      await page.waitForFunction(() => globalThis.scrollY > 0);
      assert.ok((await last.boundingBox()).y < page.viewportSize().height);
    });
  }));
});

scenarios("An agent's figures", () => {
  scenario('keep the work that it failed, after a fallback has done it', ...team({
    hex: { attempts: 1, fallback: ['picoclaw'] },
  }, async (stage) => {
    const thread = stage.post();
    await stage.hex.offered();
    stage.agent.comment(thread, block({ from: 'hexstrike-ai', message_type: 'response', outcome: 'failed' }));
    await stage.pico.offered();
    stage.agent.comment(thread, block({ from: 'picoclaw', message_type: 'response' }));
    const [failed, fallback] = [await figuresOf(stage, 'hexstrike-ai'), await figuresOf(stage, 'picoclaw')];
    assert.deepEqual([failed.offers, failed.failures, failed.passed_on, failed.done, failed.first_attempt_percent], [1, 1, 1, 0, 0]);
    assert.deepEqual([fallback.offers, fallback.failures, fallback.done, fallback.first_attempt_percent], [1, 0, 1, 100]);
    assert.match((await stage.admin('/metrics')).text, /^rj_router_agent_work_total\{agent="hexstrike-ai",measure="passed_on"\} 1$/m);
    assert.match(await commands(stage).text('agents'), /^hexstrike-ai +1 +0 +1 +0 +1 +0 +0 +0% +- +-$/m);
    assert.match((await stage.admin('/api/v1/agents?period=91d')).json.reason, /from 1h to 90d/);
  }));

  scenario('count a missed deadline as a time-out', ...team({ hex: { attempts: 2, acknowledge_within: '100ms', fallback: [] } }, async (stage) => {
    await stage.reaches(stage.post(), 'escalated');
    const { offers, timeouts, failures, given_up: givenUp } = await figuresOf(stage, 'hexstrike-ai');
    assert.deepEqual([offers, timeouts, failures, givenUp], [2, 2, 0, 1]);
  }));
});
