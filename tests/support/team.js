// A stage whose agents are sample agents, each woken by push.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { SampleAgent } from './agent.js';
import { AGENT_LOGIN, finding } from './posts.js';

/** `pager` is no agent: it receives `escalation.push`. */
const NAMES = { iron: 'ironclaw', hex: 'hexstrike-ai', pico: 'picoclaw', pager: 'pager' };

/** The one `state:` label of a thread, without its prefix. */
export const stateOf = (thread) => labelNames(thread).filter((name) => name.startsWith('state:')).join().replace('state:', '');

function configure(stage, cast, { conf, iron, hex, pico, ...settings }) {
  const push = ({ name, origin, secret }) => ({ url: `${origin}/push`, secret_file: stage.write(`${name}.secret`, secret) });
  const agents = Object.entries({ iron, hex, pico }).map(([role, own]) => (
    { name: NAMES[role], logins: [AGENT_LOGIN], push: push(cast[role]), ...own }
  ));
  // The shipped rules name it. It only sends.
  agents.push({ name: 'gateway-direct', logins: [AGENT_LOGIN] });
  stage.configure({ conf, settings: { agents, escalation: { push: push(cast.pager) }, ...settings } });
}

/**
 * Makes the body of a scenario that has `start: false`. `options`, or `options(agents)`, are settings, `conf`, and
 * under `iron`, `hex` and `pico` those agents' own settings. `body` gets all that the stage has, the sample agents,
 * `post(fields)` for a finding, `reaches(thread, state)`, and `reconfigure(options)` for the next start.
 */
export const withTeam = (options, body) => async (stage) => {
  const cast = {};
  try {
    for (const [role, name] of Object.entries(NAMES)) cast[role] = await SampleAgent.start(stage, name);
    configure(stage, cast, typeof options === 'function' ? options(cast) : options);
    await stage.router.start();
    await body({
      ...stage,
      ...cast,
      post: (fields) => stage.agent.createDiscussion(stage.plane, finding(fields)),
      reaches: (thread, state) => stage.router.waitFor(() => stateOf(thread) === state, `#${thread.number} to be ${state}`),
      reconfigure: (changed) => configure(stage, cast, changed),
    });
  } finally {
    const faults = Object.values(cast).flatMap((agent) => agent.faults);
    await Promise.all(Object.values(cast).map((agent) => agent.stop()));
    assert.deepEqual(faults, [], 'the sample agents refused pushes');
  }
};

/** `scenario(name, ...team(options, body))` */
export const team = (options, body) => [{ start: false }, withTeam(options, body)];
