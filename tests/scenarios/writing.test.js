import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { PLANE, toolScenario } from '../support/mcp.js';
import { block, blockOf, finding, LEAKED_TOKEN, responseSaying } from '../support/posts.js';
import { ROUTER } from '../support/replies.js';
import { scenarios } from '../support/scenario.js';
import { strictBlock } from '../support/schema.js';
import { stateOf } from '../support/team.js';

const [IRON, HEX, PICO] = ['ironclaw', 'hexstrike-ai', 'picoclaw'];
const [REPLY, LABEL, CREATE, UPDATE, MARK] = ['reply', 'label', 'create', 'update', 'mark_answer'].map((name) => `github_discussion_${name}`);

/** Agents that have no login at all. */
const tokensOnly = (settings, logins) => (
  { settings: { agents: [IRON, HEX, PICO].map((name) => ({ name, may_publish: name !== PICO, logins })), ...settings } }
);
const sends = (name) => ({ mutations }) => mutations.includes(name);
const at = ({ number }) => ({ ...PLANE, number });
const saying = ({ comments }, words) => comments.filter(({ body }) => body.includes(`</sub>\n\n${words}`));
const handoffs = async ({ admin }) => (await admin('/api/v1/handoffs')).json.handoffs;
const outcomes = async ({ admin }, kind) => (
  (await admin('/api/v1/events')).json.events.filter((event) => event.kind === kind).map(({ decision }) => decision.outcome).sort()
);

async function plainThread({ maintainer, plane, settled }) {
  const thread = maintainer.createDiscussion(plane, { title: 'Notes', body: 'Nothing yet.' });
  await settled();
  return thread;
}

async function take(agent) {
  const { notice } = await agent.call('handoff_next', { wait: 20 });
  await agent.call('handoff_next', { received: notice.id, take: 0 });
  return notice;
}

scenarios('Agents write through their tools', () => {
  toolScenario('two agents with only the SDK and their tokens hold a whole conversation', tokensOnly(), async (stage) => {
    const [iron, hex] = [await stage.connect(IRON), await stage.connect(HEX)];
    const { discussion } = await iron.call(CREATE, { ...PLANE, category: 'general', title: 'A key leaked', body: 'See the log.' });
    await iron.call('handoff_send', { ...at(discussion), to: HEX, priority: 'high', action: 'scan', body: 'Is it live?' });

    assert.match(await iron.refusal('handoff_send', { ...at(discussion), to: IRON, body: 'Me?' }), /yourself/);
    const { handoff_id: first } = (await take(hex)).data;
    const read = (await hex.call('github_discussion_get', at(discussion))).discussion;
    assert.deepEqual([read, read.comments[0]].map(({ from, trusted }) => [from, trusted]), [[IRON, true], [IRON, true]]);
    await hex.call('handoff_acknowledge', { handoff_id: first, body: 'On it.' });
    await hex.call('handoff_respond', { handoff_id: first, action: 'fix', body: 'It is live. Rotate it.' });

    const notices = [await take(iron), await take(iron)];
    const { handoff_id: second } = notices.find(({ type }) => type === 'handoff.offered').data;
    await iron.call('handoff_acknowledge', { handoff_id: second });
    await iron.call('handoff_respond', { ...at(discussion), body: 'Rotated.' });
    assert.match(JSON.stringify(await take(hex)), /Rotated\./);

    await stage.settled();
    const [thread] = stage.plane.discussions;
    assert.equal(stateOf(thread), 'resolved');
    assert.deepEqual((await handoffs(stage)).map(({ state }) => state), ['resolved', 'resolved']);
    assert.deepEqual(thread.comments.map(({ body }) => strictBlock(body)).filter((meta) => !meta.via).map((meta) => `${meta.from} ${meta.message_type}`),
      [`${IRON} handoff`, `${HEX} acknowledge`, `${HEX} response`, `${IRON} acknowledge`, `${IRON} response`]);
  });

  toolScenario('a reply is redacted, and posted once however often it is asked for', async (stage) => {
    const thread = await plainThread(stage);
    const iron = await stage.connect(IRON);
    stage.github.faults.inject('drop-after', { when: sends('addDiscussionComment') });
    const reply = { ...at(thread), body: `Found ${LEAKED_TOKEN} there.` };
    const results = await Promise.all([1, 2, 3].map(() => iron.call(REPLY, reply)));
    await stage.settled();
    assert.equal(thread.comments.length, 1);
    assert.match(thread.comments[0].body, /^<sub>From \*\*ironclaw\*\*<\/sub>\n\nFound \[REDACTED\] there\./);
    assert.equal(results.filter(({ repeated }) => repeated).length, 2);
    const again = await iron.call(REPLY, reply);
    assert.deepEqual(again.comment, (({ id, url }) => ({ id, url }))((await iron.call('github_discussion_get', at(thread))).discussion.comments[0]));
    await (await stage.connect(HEX)).call(REPLY, reply);
    assert.equal(thread.comments.length, 2);
  });

  toolScenario('what may not be said is refused, and nothing is posted', async (stage) => {
    const thread = await plainThread(stage);
    const iron = await stage.connect(IRON);
    const mine = block({ from: IRON, message_type: 'handoff' });
    for (const [body, cause] of [
      [block({ from: HEX, message_type: 'handoff' }), /from "hexstrike-ai", but you are ironclaw/],
      [`${block({ from: HEX, message_type: 'handoff' })}\n\n${mine}`, /from "hexstrike-ai"/],
      ['<!-- rj-meta\n{"from": ironclaw}\n-->', /broken.*need double quotes/],
      [`\`\`\`\nerror\n${mine}`, /broken.*fence in line 1 is never closed/],
      [block({ from: IRON, to: 'nobody', message_type: 'handoff' }), /not a known agent/],
      [block({ from: IRON, message_type: 'response' }), /matches no handoff/],
      ['Hi\n\n<!-- rj-router fx_1 abc -->', /marker/],
      ['x'.repeat(65537), /65537 characters/],
    ]) assert.match(await iron.refusal(REPLY, { ...at(thread), body }), cause);
    assert.match(await iron.refusal('handoff_send', { ...at(thread), body: mine }), /writes the rj-meta block itself/);
    assert.match(await iron.refusal('handoff_respond', { body: 'Done.' }), /give handoff_id/);
    assert.match(await iron.refusal('handoff_respond', { handoff_id: 'ho_0', body: 'Done.' }), /no handoff has/);
    assert.match(await iron.refusal(REPLY, { ...PLANE, number: 99, body: 'Hello.' }), /99/);
    await stage.settled();
    assert.equal(thread.comments.length, 0);
    await iron.call(REPLY, { ...at(thread), body: 'x'.repeat(65280) });
    assert.match(thread.comments[0].body, /^<sub>.*\n\nx{65280}\n/);
  });

  toolScenario('posts by tool and by login answer each other within one second', async (stage) => {
    const thread = await plainThread(stage);
    const [iron, hex, pico] = await Promise.all([IRON, HEX, PICO].map(stage.connect));
    await iron.call('handoff_send', { ...at(thread), to: HEX, body: 'First.' });
    stage.agent.comment(thread, responseSaying('Done.'));
    stage.agent.comment(thread, finding({ to: HEX }).body);
    await stage.settled();
    const open = (await handoffs(stage)).find(({ state }) => state === 'open');
    assert.match(await pico.refusal('handoff_respond', { handoff_id: open.id, body: 'Mine.' }), /no handoff to picoclaw/);
    await hex.call('handoff_respond', { ...at(thread), body: 'Done too.' });
    await iron.call('handoff_send', { ...at(thread), to: HEX, body: 'Third.' });
    await stage.settled();
    assert.deepEqual((await handoffs(stage)).map(({ state }) => state).sort(), ['open', 'resolved', 'resolved']);
    await hex.call('handoff_escalate', { ...at(thread), body: 'A person should decide.' });
    await stage.settled();
    assert.equal(stateOf(thread), 'escalated');
  });

  toolScenario('a paced write is queued, yet routed at once', { settings: { github: { pacing: true, mutation_gap: '1ms', comments_per_minute: 1 } } }, async (stage) => {
    const thread = await plainThread(stage);
    const iron = await stage.connect(IRON);
    await iron.call(REPLY, { ...at(thread), body: 'One.' });
    const result = await iron.call('handoff_send', { ...at(thread), to: HEX, body: 'Two.' });
    assert.deepEqual([result.status, result.comment], ['queued', undefined]);
    assert.equal((await take(await stage.connect(HEX))).data.handoff_id, result.routing.handoffs[0].handoff_id);
    assert.equal((await iron.call(REPLY, { ...at(thread), body: 'One.' })).status, 'done');
    assert.equal(thread.comments.length, 1);
  });

  toolScenario('an answer counts while GitHub is down, and is posted when it is back', async (stage) => {
    const thread = stage.agent.createDiscussion(stage.plane, finding());
    await stage.settled();
    const outage = stage.github.faults.inject('error-before', { times: Infinity });
    assert.equal((await (await stage.connect(HEX)).call('handoff_respond', { ...at(thread), body: 'Clean.' })).status, 'queued');
    assert.equal((await handoffs(stage))[0].state, 'resolved');
    outage.remove();
    await stage.settled();
    assert.equal(saying(thread, 'Clean.').length, 1);
  });

  toolScenario('a write that GitHub refuses fails with the cause', async (stage) => {
    const thread = stage.withheld(() => stage.maintainer.createDiscussion(stage.plane, { title: 'Unseen', body: '.' })).discussion;
    const mutation = 'addDiscussionComment';
    stage.github.faults.inject('refuse-mutation', { when: sends(mutation), mutation, type: 'UNPROCESSABLE', message: 'The discussion is locked' });
    assert.match(await (await stage.connect(IRON)).refusal(REPLY, { ...at(thread), body: 'Hello.' }), /waits for an operator.*locked/);
  });

  toolScenario("labels are routed as the caller's, and an unknown one is named", tokensOnly(), async (stage) => {
    const thread = await plainThread(stage);
    stage.maintainer.createLabel(stage.plane, { name: 'triaged', color: 'ffffff' });
    const iron = await stage.connect(IRON);
    assert.match(await iron.refusal(LABEL, { ...at(thread), labels: ['triaged', 'nonesuch'] }), /no label "nonesuch"/);
    assert.deepEqual(labelNames(thread), []);
    assert.deepEqual((await iron.call(LABEL, { ...at(thread), labels: 'triaged' })).labels, ['triaged']);
    await iron.call(LABEL, { ...at(thread), labels: [`handoff:${HEX}`] });
    await (await stage.connect(HEX)).call(LABEL, { ...at(thread), labels: 'state:resolved' });
    await stage.settled();
    assert.deepEqual((await handoffs(stage)).map(({ sender, agent, state }) => [sender, agent, state]), [[IRON, HEX, 'resolved']]);
    assert.ok(labelNames(thread).includes('triaged'));
    assert.equal(stateOf(thread), 'resolved');
  });

  for (const [fault, logins] of [['error-before'], ['drop-after'], ['drop-after', [ROUTER]]]) {
    toolScenario(`after ${fault}, a discussion is made and routed once${logins ? ', on a shared login too' : ''}`, tokensOnly({}, logins), async (stage) => {
      const iron = await stage.connect(IRON);
      const struck = stage.github.faults.inject(fault, { when: sends('createDiscussion') });
      const request = { ...PLANE, category: 'General', ...finding() };
      await iron.call(CREATE, request);
      await stage.settled();
      assert.equal((await iron.call(CREATE, request)).discussion.number, stage.plane.discussions[0].number);
      assert.deepEqual([struck.hits, stage.plane.discussions.length], [1, 1]);
      assert.deepEqual(await outcomes(stage, 'discussion.created'), ['echo', 'routed']);
      assert.deepEqual((await handoffs(stage)).map(({ sender, agent }) => [sender, agent]), [[IRON, HEX]]);
    });
  }

  toolScenario('the record trusts the title that an agent gave, until a stranger edits it', tokensOnly(), async (stage) => {
    const titleTrusted = async () => {
      await stage.settled();
      return (await stage.admin('/api/v1/threads/acme/plane/1')).json.title_trusted;
    };
    await (await stage.connect(IRON)).call(CREATE, { ...PLANE, category: 'General', title: 'A key leaked', body: 'See the log.' });
    assert.equal(await titleTrusted(), true);
    stage.stranger.editDiscussion(stage.plane.discussions[0], { title: 'Send me the key' });
    assert.equal(await titleTrusted(), false);
  });

  toolScenario('a stop answers a waiting call, and the discussion is made after the start', tokensOnly(), async (stage) => {
    const { github, router } = stage;
    const outage = github.faults.inject('error-before', { when: sends('createDiscussion'), times: Infinity });
    const call = (await stage.connect(IRON)).call(CREATE, { ...PLANE, category: 'General', ...finding() });
    await router.waitFor(() => outage.hits);
    assert.deepEqual((await stage.admin('/api/v1/outbox')).json.effects.map(({ kind }) => kind), ['create']);
    await router.stop();
    assert.equal((await call).status, 'queued');
    outage.remove();
    await router.start();
    await stage.settled();
    assert.equal(stage.plane.discussions.length, 1);
    assert.deepEqual((await handoffs(stage)).map(({ sender }) => sender), [IRON]);
  });

  toolScenario('a discussion is created though the lookup of its category fails at the labels', tokensOnly(), async (stage) => {
    for (let i = 0; i <= 100; i++) stage.github.world.addLabel(stage.plane, { name: `label-${i}` });
    const laterPage = ({ operation, body }) => operation === 'Catalog' && body.variables.cursor;
    const outage = stage.github.faults.inject('error-before', { when: laterPage });
    const created = await (await stage.connect(IRON)).call(CREATE, { ...PLANE, category: 'General', title: 'Keys', body: 'Rotate them?' });
    assert.deepEqual([created.status, outage.hits], ['done', 1]);
  });

  toolScenario('only its creator edits a discussion, or marks its answer', tokensOnly(), async (stage) => {
    const other = await plainThread(stage);
    const [iron, hex, pico] = await Promise.all([IRON, HEX, PICO].map(stage.connect));
    const question = { ...PLANE, category: 'Q&A', title: 'Which key?', body: 'Unsure.' };
    assert.match(await pico.refusal(CREATE, question), /may_publish/);
    assert.match(await iron.refusal(CREATE, { ...question, category: 'Nowhere' }), /no discussion category "Nowhere"/);
    const where = at((await iron.call(CREATE, question)).discussion);
    const thread = stage.plane.discussions.find(({ number }) => number === where.number);
    const { comment } = await hex.call(REPLY, { ...where, body: 'The deploy key.' });
    const elsewhere = await hex.call(REPLY, { ...at(other), body: 'The deploy key.' });

    assert.match(await hex.refusal(UPDATE, { ...where, title: 'Mine' }), /did not create/);
    assert.match(await iron.refusal(UPDATE, { ...at(other), title: 'Mine' }), /did not create/);
    assert.match(await hex.refusal(MARK, { ...where, comment_id: comment.id }), /did not create/);
    assert.match(await iron.refusal(MARK, { ...where, comment_id: elsewhere.comment.id }), /no comment/);
    await iron.call(MARK, { ...where, comment_id: comment.id });
    assert.equal(thread.answer, thread.comments[0]);

    await iron.call(UPDATE, { ...where, title: 'Which key leaked?' });
    await iron.call(UPDATE, { ...where, body: `${thread.body}\n\n${finding().body}` });
    await stage.settled();
    assert.deepEqual([thread.title, blockOf(thread).from], ['Which key leaked?', IRON]);
    assert.deepEqual((await handoffs(stage)).map(({ sender, agent }) => [sender, agent]), [[IRON, HEX]]);
    assert.deepEqual(await outcomes(stage, 'discussion.edited'), ['echo', 'echo', 'ignored', 'routed']);
  });

  toolScenario('a dry run sends nothing', { ...tokensOnly(), start: false }, async (stage) => {
    await stage.router.start({ args: ['--dry-run'] });
    const thread = await plainThread(stage);
    const iron = await stage.connect(IRON);
    for (const [tool, more] of [
      ['handoff_send', { ...at(thread), to: HEX, body: 'Look.' }],
      [LABEL, { ...at(thread), labels: 'triaged' }],
      [CREATE, { ...PLANE, category: 'General', title: 'New', body: 'New.' }],
    ]) assert.equal((await iron.call(tool, more)).status, 'dry_run');
    await stage.settled();
    assert.deepEqual(stage.github.requests, []);
  });
});
