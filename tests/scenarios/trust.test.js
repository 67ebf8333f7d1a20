import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertUntouched } from '../support/expect.js';
import { blockOf, finding, LEAKED_TOKEN } from '../support/posts.js';
import { scenario, scenarios } from '../support/scenario.js';

const echoTitle = { settings: { rules: [{ name: 'echo', match: { category: 'General' }, reply: 'About {{title}}' }] } };

scenarios('Trust', () => {
  scenario("a person with an App's name is not that App", async ({ github, plane, settled }) => {
    const thread = github.as('rj-agent-bot').createDiscussion(plane, finding());
    await settled();
    assertUntouched(thread);
  });

  scenario('a repository outside `repositories` is left alone', async ({ github, agent, settled }) => {
    const thread = agent.createDiscussion(github.addRepository('elsewhere/plane'), finding());
    await settled();
    assertUntouched(thread);
  });

  scenario("a block that a stranger edits into an agent's post is not read", async ({ agent, stranger, plane, settled }) => {
    const thread = agent.createDiscussion(plane, { title: 'Notes', body: 'Nothing yet.' });
    stranger.editDiscussion(thread, { body: finding().body });
    await settled();
    assertUntouched(thread);
  });

  scenario('an edit is routed for what it adds, and only once', async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, { title: 'Notes', body: 'Nothing yet.' });
    agent.editDiscussion(thread, { body: finding().body });
    await settled();
    agent.editDiscussion(thread, { body: finding({ text: 'In better words.' }).body });
    await settled();
    assertHandedOff(thread);
  });

  scenario('a block in a code fence is only being talked about', async ({ agent, plane, settled }) => {
    const thread = agent.createDiscussion(plane, { title: 'How to post', body: `\`\`\`\n${finding().body}\n\`\`\`` });
    await settled();
    assertUntouched(thread);
  });

  scenario('a broken block gets one reply if trusted, else none', async ({ agent, stranger, plane, settled }) => {
    const post = { title: 'Oops', body: 'Look.\n\n<!-- rj-meta\n{"from": "ironclaw", "message_type": handoff}\n-->' };
    const [trusted, untrusted] = [agent, stranger].map((author) => author.createDiscussion(plane, post));
    await settled();
    assert.deepEqual([labelNames(trusted), trusted.comments.map(blockOf)], [[], [null]]);
    assert.match(trusted.comments[0].body, /JSON/);
    assertUntouched(untrusted);
  });

  scenario('credentials and internal hosts are neither posted nor logged', async ({ agent, plane, router, secret, settled }) => {
    const hidden = [LEAKED_TOKEN, 'vault.prod.svc.cluster.local', secret];
    const context = { finding_type: 'credential-exposure', seen: hidden.join(' ') };
    const thread = agent.createDiscussion(plane, finding({ title: `Leak of ${hidden.join(' ')}`, context }));
    await settled();
    assertHandedOff(thread);
    assert.equal(blockOf(thread.comments[0]).context.seen, '[REDACTED] [internal] [REDACTED]');
    const written = [thread.comments[0].body, ...router.lines].join('\n');
    assert.deepEqual(hidden.filter((text) => written.includes(text)), []);
  });

  scenario("a post's text reaches GitHub only as a variable", echoTitle, async ({ maintainer, plane, github, settled }) => {
    const thread = maintainer.createDiscussion(plane, { title: 'zebra"}) { id } # 🦓', body: 'Stripes.' });
    await settled();
    assert.match(thread.comments[0].body, /^About zebra.*🦓/);
    const queries = github.requestsOf('query', 'mutation').map(({ body }) => body.query);
    assert.deepEqual(queries.filter((query) => query.includes('zebra') || query.includes(thread.nodeId)), []);
  });

  scenario('a value that holds the end of a comment cannot close the block', async ({ agent, plane, settled }) => {
    const { title, body } = finding({ context: { finding_type: 'credential-exposure', note: 'ARROW' } });
    const thread = agent.createDiscussion(plane, { title, body: body.replace('ARROW', 'a --\\u003e b') });
    await settled();
    assert.equal(blockOf(thread.comments[0]).context.note, 'a --> b');
  });
});
