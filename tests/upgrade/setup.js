// What the generator and the scenarios share: the configuration, the posts, and the reading of the API's lists.
import assert from 'node:assert/strict';
import { merge } from '../support/config.js';
import { connectAgent, pinnedTo, withTokens } from '../support/mcp.js';
import { finding } from '../support/posts.js';

/** Stage options that write the agents' token files. */
export const TOKEN_FILES = { files: withTokens().files };

/**
 * Options for withTeam(). Findings go to hexstrike-ai, by push. picoclaw has only an inbox, and room for one handoff.
 * Nothing expires with age, so the store stays usable however old it gets. Deadlines keep their defaults, since a
 * start moves them by the time that the router was down.
 */
export const teamWith = (settings = {}) => merge({
  iron: { token_file: 'ironclaw.token', may_publish: true },
  hex: { token_file: 'hexstrike-ai.token', may_publish: true },
  pico: { token_file: 'picoclaw.token', push: undefined, capacity: 1 },
  store: { retention: 'unlimited' },
  outbox: { give_up_after: 'unlimited', push_timeout: '5m' },
  limits: { repeat_after: 'unlimited', queue_for: 'unlimited' },
  github: { timeout: '5m' },
}, settings);

export const textOf = (title) => `The text of “${title}”: it's \`in C:\\keys\`.\n\nA second paragraph.`;

/** A finding whose text, block and fingerprint each follow from its title. */
export const findingCalled = (title, meta) => finding({ title, text: textOf(title), finding_fingerprint: title, note: title, ...meta });

/** The fields that send a finding to picoclaw, past the rule for credentials. */
export const FOR_PICOCLAW = { to: 'picoclaw', context: { finding_type: 'upstream' } };

/** One call of a tool, in the newest revision of MCP that the released program speaks. `how` is "call" or "refusal". */
export async function useTool({ router }, agentName, tool, args, how = 'call') {
  const agent = await connectAgent(router.adminOrigin, agentName, pinnedTo('2025-11-25'));
  try {
    return await agent[how](tool, args);
  } finally {
    await agent.client.close();
  }
}

export async function get({ admin }, path) {
  const { status, json, text } = await admin(`/api/v1/${path}`);
  assert.equal(status, 200, `${path}: ${text}`);
  return json;
}

/** Every page of a list. `member` names the list in a page. */
export async function getAll(stage, path, member, filters = {}) {
  const items = [];
  let cursor;
  do {
    const page = await get(stage, `${path}?${new URLSearchParams({ ...filters, limit: 200, ...(cursor && { cursor }) })}`);
    items.push(...page[member]);
    cursor = page.next;
  } while (cursor);
  return items;
}

/** Every handoff, event and effect that the API lists, each as it is shown alone. */
export async function listEverything(stage) {
  const shown = async (path, member, filters) => {
    const items = [];
    for (const { id } of await getAll(stage, path, member, filters)) items.push(await get(stage, `${path}/${id}?versions=all`));
    return items;
  };
  return {
    handoffs: await shown('handoffs', 'handoffs'),
    events: (await shown('events', 'events')).map((event) => ({ ...event, effects: undefined })),
    effects: await shown('outbox', 'effects', { state: 'all' }),
  };
}
