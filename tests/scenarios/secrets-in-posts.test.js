// A post holds a password, and someone takes it out again.
import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PLANE, toolScenario, withTokens } from '../support/mcp.js';
import { commands, post, sql } from '../support/operator.js';
import { finding, form, report } from '../support/posts.js';
import { isComment } from '../support/replies.js';
import { scenario, scenarios } from '../support/scenario.js';
import { DEFAULT_ROUTING } from '../support/stage.js';
import { stateOf } from '../support/team.js';

const HEX = 'hexstrike-ai';
const WORD = 'swordfish';
const SECRET = new RegExp(WORD);
const TO_HEX = { settings: { rules: [{ name: 'all', handoff: HEX }] } };
const reportOf = (...titles) => report({ from: 'ironclaw', campaign: 'scan', findings: titles.map((title) => ['high', title]) });
const routersWords = (thread) => thread.comments.filter(({ author }) => author?.login === 'rj-router[bot]').map(({ body }) => body).join('\n');

/** All rows of PostgreSQL, or all bytes of SQLite's files. */
const wholeStore = ({ database, folder }) => database?.dump()
  ?? ['', '-wal'].map((end) => join(folder, `rj-router.db${end}`)).filter(existsSync).map((file) => readFileSync(file, 'latin1')).join();

const TABLES = { texts: 'body', events: 'data', threads: "coalesce(title, '') || data", handoffs: 'data || findings', outbox: 'text', rulings: 'data' };
const tablesWith = (stage, words) => Object.entries(TABLES)
  .filter(([table, text]) => sql(stage, `SELECT 1 FROM ${table} WHERE replace(${text}, '${words}', '') <> ${text}`).length > 0).map(([table]) => table);

async function takeAll(stage, name) {
  const { call } = await stage.connect(name);
  const notices = [];
  for (let notice; notices.length < 10 && ({ notice } = await call('handoff_next', { received: notices.at(-1)?.id })).notice;) notices.push(notice);
  return notices;
}

scenarios('An edit', () => {
  toolScenario('reaches the unsent offer, the comments of the router, and what operators see', async (stage) => {
    const { maintainer, settled } = stage;
    const thread = await post(stage, 'key', { text: `It is ${WORD}.`, context: { finding_type: 'credential', value: WORD } });
    stage.agent.editDiscussion(thread, { title: `The password ${WORD}` });
    await settled();
    assert.match(routersWords(thread), /The password/);
    maintainer.editDiscussion(thread, { title: 'A password', body: finding({ finding_fingerprint: 'key' }).body });
    await settled();
    assert.doesNotMatch(routersWords(thread), SECRET);
    assert.equal(thread.comments.length, 1);

    const notices = await takeAll(stage, HEX);
    assert.deepEqual(notices.map(({ data }) => [data.title, data.findings[0].title, data.trusted]), [['A password', 'A password', true]]);
    const { text } = commands(stage);
    const shown = [JSON.stringify(notices), await text('thread', 'acme/plane#1', '--json'), await text('events', 'show', '1'), await text('handoffs', '--json')];
    for (const each of shown) assert.doesNotMatch(each, SECRET);
    assert.match(await text('thread', 'acme/plane#1'), /edited later/);
    assert.match(await text('thread', 'acme/plane#1', '--versions'), SECRET);
  });

  for (const editor of ['maintainer', 'stranger']) {
    toolScenario(`by a ${editor} takes a finding's title out of the offer, the routing comment and the escalation`, TO_HEX, async (stage) => {
      const thread = stage.agent.createDiscussion(stage.plane, reportOf('An open port', `The password is ${WORD}`));
      await stage.settled();
      const { handoffs: [{ id }] } = await commands(stage).json('handoffs');
      await (await stage.connect(HEX)).call('handoff_escalate', { handoff_id: id, body: 'Help.' });
      await stage.settled();
      assert.equal(routersWords(thread).match(new RegExp(WORD, 'g')).length, 2);
      stage[editor].editDiscussion(thread, reportOf('An open port'));
      await stage.settled();
      assert.doesNotMatch(routersWords(thread) + JSON.stringify(await takeAll(stage, 'ironclaw')), SECRET);
      assert.equal(routersWords(thread).match(/An open port/g).length, 2);
    });
  }

  toolScenario('that replaces the only finding ends its handoff', TO_HEX, async (stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, reportOf(`The password is ${WORD}`));
    await stage.settled();
    stage.agent.editDiscussion(thread, reportOf('A password is exposed'));
    await stage.settled();
    const offers = (await takeAll(stage, HEX)).filter(({ type }) => type === 'handoff.offered');
    assert.deepEqual(offers.map(({ data }) => data.findings.map(({ title }) => title)), [['A password is exposed']]);
    assert.doesNotMatch(routersWords(thread), SECRET);
  });

  for (const fault of ['error-before', 'error-after']) {
    scenario(`mends a comment that is still under way: ${fault}`, async (stage) => {
      const { github, agent, plane, router } = stage;
      const echoes = github.webhooks.hold(({ payload }) => payload.comment);
      const searches = github.faults.inject('error-before', { when: ({ operation }) => operation === 'LatestComments', times: Infinity });
      const struck = github.faults.inject(fault, { when: isComment });
      const thread = agent.createDiscussion(plane, finding({ title: WORD }));
      await router.waitFor(() => struck.hits);
      agent.editDiscussion(thread, { title: 'Clean' });
      await router.decision({ kind: 'discussion.edited' });
      searches.remove();
      echoes();
      await stage.settled();
      assert.deepEqual([thread.comments.length, /Clean/.test(routersWords(thread)), SECRET.test(routersWords(thread))], [1, true, false]);
    });
  }

  const quoting = { settings: { rules: [{ name: 'thanks', match: { type: 'plain' }, reply: 'Noted: {{form.Value}}' }] } };
  scenario("reaches a rule's reply that quotes the post", quoting, async ({ maintainer, plane, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'Form', body: form({ Value: WORD }) });
    await settled();
    maintainer.editDiscussion(thread, { body: form({ Value: 'gone' }) });
    await settled();
    assert.deepEqual([thread.comments.length, routersWords(thread).split('\n')[0]], [1, 'Noted: gone']);
  });
});

scenarios('A deletion', () => {
  for (const way of ['a block', 'a tool']) {
    toolScenario(`of a comment made by ${way} cancels its handoff, and leaves its text nowhere`, TO_HEX, async (stage) => {
      const thread = stage.maintainer.createDiscussion(stage.plane, { title: 'Notes', body: 'Nothing yet.' });
      const { body } = reportOf(`The password is ${WORD}`);
      if (way === 'a tool') await (await stage.connect('ironclaw')).call('github_discussion_reply', { ...PLANE, number: 1, body });
      else stage.agent.comment(thread, body);
      await stage.settled();
      assert.equal(stateOf(thread), 'open');
      stage.maintainer.deleteComment(thread.comments[0]);
      await stage.settled();
      assert.deepEqual([thread.comments, stateOf(thread), tablesWith(stage, WORD)], [[], '', []]);
      const told = [await takeAll(stage, HEX), await takeAll(stage, 'ironclaw')];
      assert.deepEqual(told.map((notices) => notices.map(({ type }) => type)), [['handoff.cancelled'], ['handoff.cancelled']]);
      assert.doesNotMatch(JSON.stringify(told), SECRET);
    });
  }

  toolScenario("follows a maintainer's edit of what a tool posted", TO_HEX, async (stage) => {
    const thread = stage.maintainer.createDiscussion(stage.plane, { title: 'Notes', body: 'Nothing yet.' });
    await (await stage.connect('ironclaw')).call('handoff_send', { ...PLANE, number: 1, body: `It is ${WORD}.` });
    await stage.settled();
    stage.maintainer.editComment(thread.comments[0], thread.comments[0].body.replace(WORD, 'withheld'));
    await stage.settled();
    assert.deepEqual((await takeAll(stage, HEX)).map(({ data }) => [data.body.split('\n')[0], data.trusted]), [['It is withheld.', true]]);
    assert.doesNotMatch(await commands(stage).text('thread', 'acme/plane#1', '--json'), SECRET);
  });

  scenario('of a thread takes its titles too, even from a delivery that comes late', withTokens(), async (stage) => {
    const thread = await post(stage, 'key', { title: WORD, text: WORD });
    const late = stage.withheld(() => stage.maintainer.label(thread, 'triage'));
    stage.maintainer.deleteDiscussion(thread);
    await stage.settled();
    await stage.deliver({ payload: late });
    await stage.settled();
    assert.deepEqual(tablesWith(stage, WORD), []);
  });
});

scenarios('forget', () => {
  const agents = DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, may_publish: true }));
  toolScenario("leaves none of a thread's text in the store, and its work goes on", { settings: { agents } }, async (stage) => {
    const { call } = await stage.connect('ironclaw');
    const { title, body } = finding({ title: WORD, text: `${WORD} `.repeat(2000), context: { finding_type: 'credential', value: WORD } });
    await call('github_discussion_create', { ...PLANE, category: 'General', title, body });
    await call('github_discussion_reply', { ...PLANE, number: 1, body: `Still ${WORD}.` });
    await call('github_discussion_update', { ...PLANE, number: 1, body: `Again ${WORD}.\n\n${body}` });
    await post(stage, 'KEPT');
    assert.match(wholeStore(stage), SECRET);

    assert.match(await commands(stage).text('forget', 'acme/plane#1'), /none of the text of acme\/plane#1/);
    assert.deepEqual([SECRET.test(wholeStore(stage)), /KEPT/.test(wholeStore(stage))], [false, true]);
    const [{ data }] = await takeAll(stage, HEX);
    assert.deepEqual([data.number, data.body], [1, '(text pruned)']);
    await (await stage.connect(HEX)).call('handoff_respond', { handoff_id: data.handoff_id, body: 'Done.' });
    await stage.settled();
    assert.equal(stateOf(stage.plane.discussions[0]), 'resolved');
    await commands(stage).fails(['forget', 'acme/plane#9'], 1, /no record of acme\/plane#9/);
  });
});

scenarios('A refused event', () => {
  scenario('of a repository that is not served keeps no text, and its retry points to backfill', async (stage) => {
    const repository = stage.github.addRepository('elsewhere/plane');
    await post(stage, 'key', { repository, title: 'TITLE', text: WORD });
    assert.deepEqual([tablesWith(stage, 'TITLE'), SECRET.test(wholeStore(stage))], [[], false]);
    const { json, fails } = commands(stage);
    assert.equal((await json('events', 'show', '1')).decision.reason, 'elsewhere/plane is not in repositories');
    await fails(['events', 'retry', '1'], 1, /backfill elsewhere\/plane --since \d{4}-/);
  });

  scenario('is decided again by a filter, once its sender is known', async (stage) => {
    const [known, unknown] = ['newcomer', 'stranger'].map((login) => stage.github.as(login).createDiscussion(stage.plane, finding({ title: login })));
    await stage.settled();
    const agentsNow = DEFAULT_ROUTING.agents.map((agent) => ({ ...agent, logins: [...agent.logins, 'newcomer', 'stranger'] }));
    stage.configure({ settings: { agents: agentsNow } });
    await stage.router.restart();
    assert.equal(await commands(stage).text('events', 'retry', '--refused', '--sender', 'newcomer'), '1 retried, 0 left as they were.\n');
    await stage.settled();
    assert.deepEqual([stateOf(known), stateOf(unknown)], ['open', '']);
  });
});

scenarios('A transfer', () => {
  async function moved(stage) {
    const { agent, maintainer, github, plane, settled } = stage;
    const thread = agent.createDiscussion(plane, finding({ to: 'picoclaw', title: 'Plain', text: 'A tpyo.' }));
    agent.comment(thread, finding({ text: `It is ${WORD}.` }).body);
    await settled();
    const copy = maintainer.transfer(thread, github.addRepository('acme/vault'));
    await settled();
    return [copy, copy.comments.find(({ body }) => SECRET.test(body))];
  }
  const states = async (stage) => (await commands(stage).json('handoffs')).handoffs.map(({ state }) => state).sort();

  toolScenario("leaves a comment's handoff following its edits, and hands nothing off twice", async (stage) => {
    const [copy, comment] = await moved(stage);
    await commands(stage).text('backfill', 'acme/vault', '--since', '1d', '--apply');
    for (const text of ['It is gone.', 'It is really gone.']) {
      stage.maintainer.editComment(comment, finding({ text }).body);
      await stage.settled();
    }
    stage.agent.editDiscussion(copy, { body: copy.body.replace('tpyo', 'typo') });
    await stage.settled();
    assert.deepEqual(await states(stage), ['open', 'open']);
    assert.deepEqual((await takeAll(stage, HEX)).map(({ data }) => data.body.split('\n')[0]), ['It is really gone.']);
  });

  toolScenario("leaves a comment's deletion cancelling its handoff, with no text behind", async (stage) => {
    const [, comment] = await moved(stage);
    stage.maintainer.deleteComment(comment);
    await stage.settled();
    assert.deepEqual(await states(stage), ['cancelled', 'open']);
    assert.deepEqual(tablesWith(stage, WORD), []);
  });

  toolScenario('leaves nothing under the old name for forget to miss', async (stage) => {
    await moved(stage);
    await commands(stage).text('forget', 'acme/vault#1');
    assert.doesNotMatch(await wholeStore(stage), /swordfish|tpyo|Plain/);
  });
});
