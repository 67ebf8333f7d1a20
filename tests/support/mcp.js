// Agents that have only their tokens and the official MCP client.
//
//   toolScenario('a thread is read', async ({ connect }) => {
//     const ironclaw = await connect('ironclaw');
//     const { discussion } = await ironclaw.call('github_discussion_get', { ...PLANE, number: 1 });
//   });
import assert from 'node:assert/strict';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { bearer } from '../github/http.js';
import { scenario } from './scenario.js';
import { DEFAULT_ROUTING } from './stage.js';

export const PLANE = { owner: 'acme', repo: 'plane' };

/** The revisions of MCP that the router serves, the latest first. */
export const REVISIONS = ['2026-07-28', '2025-11-25', '2025-06-18', '2025-03-26', '2024-11-05'];

export const tokenOf = (name) => `${name}-0123456789abcdef0123456789abcdef`;

/** Stage options in which each agent of `settings.agents`, or else of DEFAULT_ROUTING, has its token. */
export function withTokens({ settings = {}, files, ...options } = {}) {
  const agents = (settings.agents ?? DEFAULT_ROUTING.agents).map((agent) => ({ token_file: `${agent.name}.token`, ...agent }));
  const tokens = Object.fromEntries(agents.map(({ name }) => [`${name}.token`, tokenOf(name)]));
  return { ...options, settings: { ...settings, agents }, files: { ...tokens, ...files } };
}

/** The options of a client that speaks only this revision. */
export const pinnedTo = (revision) => (
  revision === REVISIONS[0] ? { versionNegotiation: { mode: { pin: revision } } } : { supportedProtocolVersions: [revision] }
);

/** `call` resolves to a tool's result and `refusal` to its error; each fails on the other. The caller closes `client`. */
export async function connectAgent(origin, agentName, options = pinnedTo(REVISIONS[0])) {
  const client = new Client({ name: 'scenario', version: '1' }, options);
  const requestInit = { headers: bearer(tokenOf(agentName)) };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', origin), { requestInit }));
  const expecting = async (isError, name, args, callOptions) => {
    const result = await client.callTool({ name, arguments: args }, callOptions);
    assert.equal(result.isError, isError, `${name} gave ${result.content[0].text}`);
    return JSON.parse(result.content[0].text);
  };
  return {
    name: agentName,
    client,
    call: (...call) => expecting(false, ...call),
    refusal: async (...call) => (await expecting(true, ...call)).error,
  };
}

/** The settings that waitForNotice() needs. */
export const ROOM_FOR_ONE = { inbox: { max_waiters: 1 } };

/**
 * Resolves to {notice}, a promise, once a call waits at the agent's inbox: of two calls in a room for one, the first
 * to return was put out, so the other is known to be waiting.
 */
export async function waitForNotice({ name, client }) {
  const calls = [0, 1].map(() => client.callTool({ name: 'handoff_next', arguments: { wait: 50 } }));
  const [index, result] = await Promise.race(calls.map(async (call, at) => [at, await call]));
  assert.match(result.content[0].text, new RegExp(`too many calls wait for ${name}`));
  return { notice: calls[1 - index].then(({ content }) => JSON.parse(content[0].text).notice) };
}

/** As scenario(), with tokens, and with `connect(name)` and `connectWith(clientOptions, name)` on the stage. */
export function toolScenario(name, ...rest) {
  const [options, body] = rest.length === 1 ? [{}, ...rest] : rest;
  scenario(name, withTokens(options), async (stage) => {
    const agents = [];
    stage.connectWith = async (clientOptions, agentName) => {
      const agent = await connectAgent(stage.router.adminOrigin, agentName, clientOptions);
      agents.push(agent);
      return agent;
    };
    stage.connect = (agentName) => stage.connectWith(undefined, agentName);
    try {
      await body(stage);
    } finally {
      await Promise.all(agents.map(({ client }) => client.close()));
    }
  });
}
