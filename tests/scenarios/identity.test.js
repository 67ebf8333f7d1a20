// A thread is its repository's id and its number. The name is only a label.
import assert from 'node:assert/strict';
import { withheldFinding } from '../support/operator.js';
import { responseSaying } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { stateOf, withTeam } from '../support/team.js';
import { TOKEN_FILES, useTool } from '../upgrade/setup.js';

const withTools = (body) => [
  { start: false, ...TOKEN_FILES },
  withTeam({ repositories: ['acme/*'], hex: { token_file: 'hexstrike-ai.token' } }, body),
];
const named = (payload, name) => ({ ...payload, repository: { ...payload.repository, full_name: name } });

scenarios("A thread's identity", () => {
  scenario('outlasts a new name of its repository', ...withTools(async (stage) => {
    const thread = stage.post();
    await stage.settled();
    const answer = stage.withheld(() => stage.agent.comment(thread, responseSaying('Done.')));
    await stage.deliver({ event: 'discussion_comment', payload: named(answer, 'acme/jet') });
    const { json } = await stage.router.waitFor(async () => {
      const reply = await stage.admin('/api/v1/handoffs?state=resolved');
      return reply.json.handoffs.length > 0 && reply;
    });
    assert.deepEqual(json.handoffs.map((handoff) => handoff.thread), ['acme/jet#1']);
  }));

  scenario('is kept by a handoff, when another repository takes the name', ...withTools(async (stage) => {
    const thread = stage.post();
    const { handoff_id } = await stage.hex.offered();
    const next = stage.github.addRepository('acme/next');
    const other = withheldFinding({ ...stage, plane: next }, { finding_fingerprint: 'other' });
    // The echoes would carry its real name.
    stage.github.webhooks.drop(({ payload }) => payload.repository.id === next.id);
    await stage.deliver({ payload: named(other, 'acme/plane') });
    await stage.settled();
    await useTool(stage, 'hexstrike-ai', 'handoff_respond', { handoff_id, body: 'For the first.' });
    await stage.settled();
    assert.equal(stateOf(thread), 'resolved');
    assert.match(thread.comments.at(-1).body, /For the first/);
  }));
});
