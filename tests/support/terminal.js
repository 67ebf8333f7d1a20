// The program under test on a pseudo-terminal, through util-linux's `script`.
import { once } from 'node:events';
import { resolve } from 'node:path';
import { Helper } from './helper.js';
import { refuseSanitizerReport } from './program.js';
import { waitFor } from './wait.js';

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** Runs a command to its end, typing `answer` once `prompt` shows. Resolves to {status, screen}. */
export async function runOnTerminal(args, { env, prompt, answer } = {}) {
  const command = [resolve(process.env.RJ_ROUTER), ...args].map(quoted).join(' ');
  const script = new Helper('script', ['-qec', `exec ${command}`, '/dev/null'], { env: { ...env, SHELL: '/bin/sh' } });
  let ended;
  script.child.on('close', (status) => (ended = { status }));
  try {
    await once(script.child, 'spawn');
    if (prompt) {
      await script.waitFor(() => script.output.includes(prompt));
      script.child.stdin.write(`${answer}\n`);
    }
    await waitFor(() => ended, `rj-router ${args[0]} to end`);
  } finally {
    await script.stop();
  }
  refuseSanitizerReport(script.output);
  return { ...ended, screen: script.output };
}
