// What scenarios and the demo expect of a thread, and of a refused delivery.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { blockOf, finding } from './posts.js';

/** The labels that the router gives a thread with one open handoff. */
export const handoffLabels = ({ from, to, severity }) => [`agent:${from}`, `handoff:${to}`, `severity:${severity}`, 'state:open'];

/** The thread is labelled, moved and answered once. By default, as posts.js's finding() should be. */
export function assertHandedOff(thread, expected = {}) {
  const { from = 'ironclaw', to = 'hexstrike-ai', severity = 'high', category = 'Security Advisories' } = expected;
  assert.deepEqual(labelNames(thread), handoffLabels({ from, to, severity }));
  assert.equal(thread.category.name, category);
  assert.deepEqual(thread.comments.map(blockOf).map((meta) => [meta?.from, meta?.to, meta?.via]), [[from, to, 'rj-router']]);
}

export function assertUntouched(thread) {
  const { comments, category } = thread;
  assert.deepEqual([labelNames(thread), comments.map(({ body }) => body), category.name], [[], [], 'General']);
}

/** Posts a finding that is like no other, and expects it to be handed off. Resolves to its thread. */
export async function assertRoutes({ agent, plane, settled }, repository = plane) {
  const title = `Exposed key number ${repository.lastNumber + 1}`;
  const thread = agent.createDiscussion(repository, finding({ title }));
  await settled();
  assertHandedOff(thread);
  return thread;
}

export function assertRefused(response, status, reason = /\w/) {
  assert.equal(response.status, status, response.text);
  assert.match(response.headers['content-type'], /^application\/json/);
  assert.match(response.json.reason, reason);
}
