import { setTimeout as delay } from 'node:timers/promises';

/** Only a failing test waits this long, so it can be generous to a loaded machine. */
export const PATIENCE = Number(process.env.RJ_PATIENCE_MS ?? 30_000);
const POLL_INTERVAL = 10;

/** Resolves to the first truthy value of `probe()`. `what` names it in the failure; the default is its source. */
export async function waitFor(probe, what = `${probe}`, patience = PATIENCE) {
  const deadline = Date.now() + patience;
  do {
    const value = await probe();
    if (value) return value;
    await delay(POLL_INTERVAL);
  } while (Date.now() < deadline);
  throw new Error(`Waited in vain for ${what}`);
}
