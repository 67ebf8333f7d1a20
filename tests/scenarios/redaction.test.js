import assert from 'node:assert/strict';
import { blockOf, finding } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

// Pieced together, so that no scanner takes this file for a leak.
const RUN = 'a1B2'.repeat(9);
const TOKENS = ['xoxb-1234567890-', 'glpat-', 'npm_', 'sk_live_', 'aws_secret_access_key=', 'https://me:'].map((start) => start + RUN);

async function repeated({ agent, plane, settled, router }, context) {
  const title = `Leak of ${context.seen.split(' ')[0]}`;
  const thread = agent.createDiscussion(plane, finding({ title, context: { finding_type: 'credential-exposure', ...context } }));
  await settled();
  assert.ok(!`${thread.comments[0].body}${router.lines.join()}`.includes(RUN.slice(0, 8)), thread.comments[0].body);
  return blockOf(thread.comments[0]).context;
}

scenarios('Redaction', () => {
  scenario('common credentials are not repeated, and a commit is', async (stage) => {
    const commit = '0a1b2c3d4e'.repeat(4);
    const context = await repeated(stage, { seen: `${TOKENS.join(' ')}@example.org`, commit, client_secret: RUN });
    assert.equal(context.seen, `${'[REDACTED] '.repeat(4)}aws_secret_access_key=[REDACTED] https://me:[REDACTED]@example.org`);
    assert.deepEqual([context.commit, context.client_secret], [commit, '[REDACTED]']);
  });

  scenario("nor are a team's own", { settings: { redact_patterns: ['\\bacme_\\w{36}', 'door \\K\\w+'] } }, async (stage) => {
    assert.equal((await repeated(stage, { seen: `acme_${RUN}, door ${RUN}` })).seen, '[REDACTED], door [REDACTED]');
  });
});
