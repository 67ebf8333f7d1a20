// The dashboard on a morning's traffic. On a terminal it stays up, to be looked at.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { withTraffic } from '../support/traffic.js';
import { printHeading, printStep } from './print.js';

/** Reading key by key keeps Ctrl-C from the router, which must be stopped in good order. */
async function untilDismissed() {
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  terminal.question('\nPress Enter to stop. ', () => terminal.close());
  await once(terminal, 'close');
}

export const playDashboard = withTraffic(async ({ admin, adminToken, router }) => {
  printHeading('The dashboard, on handoffs that are answered, queued, overdue and escalated');
  assert.equal((await admin('/')).status, 200);
  printStep(`Open ${router.adminOrigin}/`);
  printStep(`Sign in with the admin token ${adminToken}`);
  if (process.stdin.isTTY && process.stdout.isTTY) await untilDismissed();
  else printStep('It stays up only when the demo runs on a terminal');
});
