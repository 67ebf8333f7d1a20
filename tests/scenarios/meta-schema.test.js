import assert from 'node:assert/strict';
import { it } from 'node:test';
import { block, credentialReport, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { fitsSchema, strictBlock } from '../support/schema.js';
import { team } from '../support/team.js';

scenarios('The schema of rj-meta', () => {
  it('refuses what is wrong', () => {
    const least = { version: '1', from: 'ironclaw', message_type: 'handoff' };
    assert.ok(fitsSchema({ ...least, findings: ['A', { title: 'B' }], unknown: 1 }));
    for (const wrong of [
      { version: '2' }, { from: undefined }, { message_type: 'reply' }, { priority: 'urgent' }, { context: [] },
      { outcome: 'ok' }, { finding_count: -1 }, { findings: [{}] }, { thread_id: '7' }, { timestamp: 'today' }, { checksum: '0123456789abcdef' },
    ]) assert.ok(!fitsSchema({ ...least, ...wrong }), JSON.stringify(wrong));
  });

  scenario('fits routing comments and respond_with', ...team({ conf: 'agents.conf' }, async ({ agent, plane, hex, iron, settled }) => {
    const to = 'hexstrike-ai';
    for (const post of [
      finding(),
      credentialReport(),
      finding({ version: 1, to, message_type: ' Handoff ', priority: 'INFO', run_id: 7, timestamp: 'today', context: null }),
      finding({ to, context: { log: 'x'.repeat(50000) } }),
    ]) agent.createDiscussion(plane, post);
    const talk = agent.createDiscussion(plane, { title: 'Talk', body: 'Hello' });
    agent.comment(talk, `Look.\n\n${block({ from: 'ironclaw', to, message_type: 'handoff' })}`);
    await settled();
    const blocks = plane.discussions.map(({ comments }) => strictBlock(comments.at(-1).body));
    assert.deepEqual([blocks[3].abridged, blocks[4].parent_comment_id], [true, talk.comments[0].nodeId]);
    const answers = [...hex.offers, ...iron.offers].map((offer) => strictBlock(offer.respond_with).message_type);
    assert.deepEqual(answers, Array(5).fill('response'));
  }));
});
