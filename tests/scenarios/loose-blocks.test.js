import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { toolScenario } from '../support/mcp.js';
import { block, blockOf, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';
import { team } from '../support/team.js';

const HANDOFF = block({ from: 'ironclaw', to: 'hexstrike-ai', message_type: 'handoff' });
const ESCAPED = HANDOFF.replace('<', '&lt;').replace('>', '&gt;');
const reportWith = (fields) => block({ from: 'ironclaw', to: 'hexstrike-ai', message_type: 'report', ...fields });

scenarios('Blocks as people and models write them', () => {
  for (const [name, body, cause] of [
    ['a block after a fence that never closes', `The log:\n\`\`\`\nerror\n\n${HANDOFF}`, /fence in line 2 is never closed/],
    ['an escaped block', `Look.\n\n${ESCAPED}`, /is escaped/],
    ['a report that only counts its findings', `Two bad things.\n\n${reportWith({ finding_count: 2 })}`, /announces 2 findings/],
  ]) {
    scenario(`${name} gets a reply and a notice, unless a stranger wrote it`, ...team({}, async ({ agent, stranger, plane, iron, hex, settled }) => {
      const [trusted, untrusted] = [agent, stranger].map((author) => author.createDiscussion(plane, { title: 'Oops', body }));
      await settled();
      assert.deepEqual([trusted.comments.map(blockOf), untrusted.comments, hex.offers], [[null], [], []]);
      assert.match(trusted.comments[0].body, cause);
      assert.match((await iron.hears('message.refused')).reason, cause);
    }));
  }

  scenario('talk about blocks gets no reply', ...team({}, async ({ agent, plane, settled }) => {
    const threads = ['Add a <!-- rj-meta --> block.', `Like so:\n\n\`\`\`\n${HANDOFF}\n\`\`\``, `> ${ESCAPED.replaceAll('\n', ' ')}`]
      .map((body) => agent.createDiscussion(plane, { title: 'How to', body }));
    await settled();
    assert.deepEqual(threads.flatMap(({ comments }) => comments), []);
  }));

  scenario('a loosely written block is routed, and passed on as strict JSON', ...team({}, async ({ agent, plane, settled }) => {
    const json = "{'from': 'ironclaw', 'to': 'hexstrike-ai', // who's next\n'message_type': 'handoff', 'context': {'place': 'café',},}";
    const thread = agent.createDiscussion(plane, { title: 'Loose', body: `<!--\u00a0rj-meta:\n\`\`\`json\n${json}\n\`\`\`\n-->` });
    await settled();
    const [routing] = thread.comments.map(blockOf);
    assert.deepEqual([routing?.to, routing?.context], ['hexstrike-ai', { place: 'café' }]);
  }));

  scenario('"success" ends a handoff as done', ...team({}, async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ to: 'hexstrike-ai' }));
    await settled();
    agent.comment(thread, block({ from: 'hexstrike-ai', message_type: 'response', outcome: 'success' }));
    await settled();
    assert.ok(labelNames(thread).includes('state:resolved'), `${labelNames(thread)}`);
  }));

  toolScenario('handoff_respond takes "success" too, and writes it as done', async ({ agent, plane, connect, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ to: 'hexstrike-ai' }));
    await settled();
    const answer = { handoff_id: blockOf(thread.comments[0]).handoff_id, body: 'Clean.' };
    const hex = await connect('hexstrike-ai');
    assert.match(await hex.refusal('handoff_respond', { ...answer, outcome: 'great' }), /choose from: done, confirmed, failed, later$/);
    await hex.call('handoff_respond', { ...answer, outcome: 'success' });
    await settled();
    assert.equal(blockOf(thread.comments[1]).outcome, 'done');
  });

  scenario('an answer that is only fenced JSON gets a reply', ...team({}, async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, finding({ to: 'hexstrike-ai' }));
    await settled();
    agent.comment(thread, 'Done.\n```json\n{"from": "hexstrike-ai", "message_type": "response"}\n```');
    await settled();
    assert.match(thread.comments.at(-1).body, /stands in a code block/);
  }));

  scenario('a report that lists fewer findings than it announces is routed, with a warning', ...team({}, async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, { title: 'Audit', body: `### Findings\n- Old zlib\n\n${reportWith({ finding_count: 3 })}` });
    await settled();
    assert.equal(blockOf(thread.comments[0]).to, 'hexstrike-ai');
    assert.match(thread.comments[0].body, /announces 3 findings, but 1 could be read/);
  }));

  scenario('a severity under its finding is the priority of the handoff', ...team({}, async ({ agent, plane, settled }) => {
    const body = `### Findings\n1. **zlib overflow**\n   - Severity: Critical\n\n${reportWith({})}`;
    const thread = agent.createDiscussion(plane, { title: 'Audit', body });
    await settled();
    assert.equal(blockOf(thread.comments[0]).priority, 'critical');
    assert.match(thread.comments[0].body, /\*\* zlib overflow\n/);
  }));
});
