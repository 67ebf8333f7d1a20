// A handoff that a shell loop answers.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tokenOf } from '../support/mcp.js';
import { finding } from '../support/posts.js';
import { stateOf } from '../support/team.js';
import { printHeading, printStep, printThread } from './print.js';

const SCRIPT = fileURLToPath(new URL('shell-agent.sh', import.meta.url));

export async function playShellAgent({ agent, plane, router, settled }) {
  printHeading('hexstrike-ai is a three-line shell loop, with no address and no GitHub token (tests/demo/shell-agent.sh)');
  const env = {
    ...process.env, no_proxy: '*',
    RJ_ROUTER: resolve(process.env.RJ_ROUTER), RJ_ROUTER_URL: router.adminOrigin, RJ_ROUTER_TOKEN: tokenOf('hexstrike-ai'),
  };
  // In a process group of its own, so that the waiting command ends with the shell, even on Ctrl-C.
  const shell = spawn('sh', [SCRIPT], { env, detached: true, stdio: ['ignore', 'ignore', 'inherit'] });
  const ended = once(shell, 'exit');
  const stop = () => shell.exitCode === null && process.kill(-shell.pid);
  const interrupt = () => {
    stop();
    process.exit(130);
  };
  process.once('SIGINT', interrupt);
  try {
    const thread = agent.createDiscussion(plane, finding({ to: 'hexstrike-ai' }));
    await router.waitFor(() => stateOf(thread) === 'resolved', 'the shell loop to answer');
    await settled();
    assert.equal(thread.comments.filter(({ body }) => body.includes('The key is revoked.')).length, 1);
    printStep('It takes the offer from its inbox, and responds through the router\n');
    printThread(thread);
  } finally {
    process.off('SIGINT', interrupt);
    stop();
    await ended;
  }
}
