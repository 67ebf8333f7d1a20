// The team of conf/pipeline.conf, as sample agents, and the steps of its work on the stand-in GitHub.
import assert from 'node:assert/strict';
import { SampleAgent } from './agent.js';
import { merge } from './config.js';

export const THREADS = ['discussion', 'issue', 'pull_request'];
const ROLES = {
  planner: {},
  implementer: { capacity: 1, attempts: 2, fallback: ['spare'] },
  spare: { capacity: 1 },
  reviewer: {},
};

/** Gives the stage conf/pipeline.conf. `options` are settings, and under a role's name that agent's own. */
export function configurePipeline(stage, cast, { planner, implementer, spare, reviewer, ...settings } = {}) {
  const own = { planner, implementer, spare, reviewer };
  const agents = Object.entries(ROLES).map(([name, usual]) => ({
    name, logins: [`${name}[bot]`], push: { url: `${cast[name].origin}/push`, secret_file: stage.write(`${name}.secret`, cast[name].secret) }, ...usual, ...own[name],
  }));
  stage.configure({ conf: 'pipeline.conf', settings: merge({ agents, checks: { settle: '20ms', required: ['build', 'test'] } }, settings) });
}

/** Each agent's `account` acts on GitHub. */
export async function startCast(stage) {
  const cast = {};
  for (const name of Object.keys(ROLES)) cast[name] = Object.assign(await SampleAgent.start(stage, name), { account: stage.github.as(`${name}[bot]`) });
  return cast;
}

export function stepsOf({ github, plane }, { planner, implementer }) {
  const actions = github.as('github-actions[bot]');
  return {
    actions,
    file: (priority = 'medium', title = 'Add a parser') => planner.account.createIssue(plane, { title, body: 'It should read dates.', labels: ['codex-work', `priority:${priority}`] }),
    propose: (issue, { by = actions, ...fields } = {}) => by.createPullRequest(plane, {
      title: 'A parser', body: `Fixes #${issue.number}`, branch: `work-${issue.number}`, files: ['src/parser.c'], ...fields,
    }),
    push: (pull, files = ['src/parser.c'], by = implementer.account) => by.push(plane, pull.branch, { files }),
    /** Ends both required checks of the head. */
    runChecks: (pull, test = 'success', oid = pull.head.oid) => {
      actions.check(plane, oid, 'build', 'success');
      actions.check(plane, oid, 'test', test);
    },
  };
}

/**
 * `scenario(name, ...pipeline(options, body))`. `body` gets all that the stage has, the agents, the steps, `states()` for all
 * handoffs, oldest first, and `reconfigure(options)` for the next start. `options.stage` is for the scenario itself.
 */
export const pipeline = ({ stage: staging, ...options }, body) => [{ start: false, ...staging }, async (stage) => {
  const cast = await startCast(stage);
  try {
    stage.github.widen();
    configurePipeline(stage, cast, options);
    await stage.router.start();
    const states = async () => {
      await stage.settled();
      return (await stage.admin('/api/v1/handoffs')).json.handoffs.reverse().map(({ agent, state }) => `${agent ?? 'person'} ${state}`);
    };
    await body({ ...stage, ...cast, ...stepsOf(stage, cast), states, reconfigure: (changed) => configurePipeline(stage, cast, changed) });
  } finally {
    const faults = Object.values(cast).flatMap((agent) => agent.faults);
    await Promise.all(Object.values(cast).map((agent) => agent.stop()));
    assert.deepEqual(faults, [], 'the sample agents refused pushes');
  }
}];
