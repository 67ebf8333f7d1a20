// Each version of a post's text is stored once, and a notice quotes the newest.
import assert from 'node:assert/strict';
import { sql } from '../support/operator.js';
import { finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { withTeam } from '../support/team.js';
import { TOKEN_FILES, useTool } from '../upgrade/setup.js';

const TABLES = { texts: 'body', events: 'data', rulings: 'data', threads: 'data', posts: 'data', handoffs: 'data || findings', outbox: 'text' };

/** The table of each row that holds the words. */
const copiesOf = (stage, words) => Object.entries(TABLES).flatMap(([table, text]) => (
  sql(stage, `SELECT 1 FROM ${table} WHERE replace(${text}, '${words}', '') <> ${text}`).map(() => table)
));

const withInbox = (body) => [
  { start: false, ...TOKEN_FILES },
  withTeam({ hex: { push: undefined, token_file: 'hexstrike-ai.token' } }, (stage) => body({
    ...stage,
    next: async (received) => (await useTool(stage, 'hexstrike-ai', 'handoff_next', { received })).notice,
  })),
];

scenarios("A post's text", () => {
  scenario('is stored once, whatever echoes and notices follow', ...withInbox(async (stage) => {
    const thread = stage.post({ text: 'Summary.\n\nONCE' });
    await stage.settled();
    assert.ok(stage.router.decisions({ outcome: 'echo' }).length > 3);
    assert.deepEqual([copiesOf(stage, 'ONCE'), copiesOf(stage, 'rj-router ')], [['texts'], ['outbox']]);
    assert.equal((await stage.next()).data.body, thread.body);
  }));

  for (const [editor, trusted] of [['agent', true], ['stranger', false]]) {
    scenario(`reaches the agent as last edited, with the trust of the ${editor}`, ...withInbox(async (stage) => {
      const thread = stage.post();
      await stage.settled();
      stage[editor].editDiscussion(thread, { body: `A correction.\n\n${thread.body}` });
      await stage.settled();
      const { data } = await stage.next();
      assert.deepEqual([data.body, data.trusted], [thread.body, trusted]);
    }));
  }

  scenario('and its priority agree in a notice that was edited before it was taken', ...withInbox(async (stage) => {
    const thread = stage.post({ priority: 'high' });
    await stage.settled();
    stage.agent.editDiscussion(thread, { body: finding({ priority: 'critical' }).body });
    await stage.settled();
    const { id, data } = await stage.next();
    assert.deepEqual([data.meta.priority, data.priority, data.findings[0].severity], ['critical', 'critical', 'critical']);
    assert.equal(await stage.next(id), null);
  }));

  scenario('goes with its post, in all versions', ...withInbox(async (stage) => {
    const { agent, maintainer, plane, settled } = stage;
    const thread = maintainer.createDiscussion(plane, { title: 'A thread', body: 'OPENING' });
    const comment = agent.comment(thread, finding({ text: 'Summary.\n\nREGRET' }).body);
    await settled();
    agent.editComment(comment, `${comment.body}\n`.replace('REGRET', 'REGRET again'));
    await settled();
    assert.deepEqual(copiesOf(stage, 'REGRET'), ['texts', 'texts']);
    agent.deleteComment(comment);
    await settled();
    assert.deepEqual([copiesOf(stage, 'REGRET'), copiesOf(stage, 'OPENING')], [[], ['texts']]);
    assert.deepEqual((await stage.admin('/api/v1/handoffs')).json.handoffs.map(({ state }) => state), ['cancelled']);
    maintainer.deleteDiscussion(thread);
    await settled();
    assert.deepEqual(copiesOf(stage, 'OPENING'), []);
  }));
});
