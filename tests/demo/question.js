// An agent's question reaches the chat, and a maintainer answers it in the thread.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { withChat } from '../support/chat.js';
import { tokenOf, withTokens } from '../support/mcp.js';
import { finding } from '../support/posts.js';
import { Runner } from '../support/runner.js';
import { stateOf } from '../support/team.js';
import { printHeading, printStep, printThread } from './print.js';

const SCRIPT = fileURLToPath(new URL('asker.sh', import.meta.url));
const ANSWER = 'Yes, but keep the old column.';

async function askAndAnswer({ agent, maintainer, plane, router, settled, message }) {
  printHeading('An agent asks, the chat calls a maintainer, and the answer reaches the agent');
  printStep('rj-router work --pass-token -- tests/demo/asker.sh');
  const runner = await Runner.start({
    url: router.adminOrigin, token: tokenOf('hexstrike-ai'), args: ['--pass-token'], command: ['sh', SCRIPT],
    env: { RJ_ROUTER: resolve(process.env.RJ_ROUTER) },
  });
  try {
    const thread = agent.createDiscussion(plane, finding({ title: 'Tokens are stored unhashed', text: 'They need a column for the hash.', to: 'hexstrike-ai' }));
    const text = await message(1);
    assert.match(text, /May I change the schema\?/);
    printStep(`asker.sh asks for a person, and the chat gets:\n\n${text.replace(/^/gm, '  | ')}\n`);
    await runner.waitFor(() => stateOf(thread) === 'escalated');
    await settled();
    maintainer.comment(thread, `${ANSWER}\n\n/rj retry`);
    printStep(`A maintainer replies "${ANSWER}" and "/rj retry"`);
    await runner.waitFor(() => stateOf(thread) === 'resolved');
    await settled();
    assert.equal(thread.comments.filter(({ body }) => body.includes('keeps the old one.')).length, 1);
    printStep('asker.sh runs again with that in its prompt, and finishes the work\n');
    printThread(thread);
  } finally {
    await runner.stop();
  }
}

const { settings, files } = withTokens();

export const playQuestion = [{ start: false, files }, withChat(settings, askAndAnswer)];
