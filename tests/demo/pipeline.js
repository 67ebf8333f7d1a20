// An issue followed to its merge. The implementer and the reviewer are shell scripts under `rj-router work`.
import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import { labelNames } from '../github/index.js';
import { startControl } from '../support/control.js';
import { tokenOf } from '../support/mcp.js';
import { pipeline } from '../support/pipeline.js';
import { Runner } from '../support/runner.js';
import { printHeading, printStep } from './print.js';

const SCRIPTED = ['implementer', 'reviewer'];
const EXPECTED = ['propose', 'push', 'diff', 'request-changes', 'push', 'diff', 'approve'];

/** What the scripts can do at the stand-in. It keeps no files, so the branch's one line of code is kept here. */
function actionsOf({ plane, implementer, reviewer, propose, push, runChecks }) {
  let pull, code;
  const commit = (text) => {
    code = text;
    const passes = code.includes('month');
    runChecks(pull, passes ? 'success' : 'failure');
    return `"${code}", which ${passes ? 'passes the checks' : 'fails the check "test"'}`;
  };
  return {
    'propose': (text) => {
      pull = propose(plane.issues[0], { by: implementer.account });
      printStep(`implementer.sh gets the issue, and opens pull request #${pull.number} with ${commit(text)}`);
    },
    'push': (text) => {
      push(pull);
      printStep(`implementer.sh gets it back with the reason, and pushes ${commit(text)}`);
    },
    'diff': () => code,
    'request-changes': (body) => {
      reviewer.account.review(pull, 'changes_requested', { body: 'Nearly.', comments: [{ path: 'src/parser.c', line: 7, body }] });
      printStep(`reviewer.sh is called, and asks for changes at src/parser.c:7: "${body}"`);
    },
    'approve': () => {
      reviewer.account.review(pull, 'approved');
      printStep('reviewer.sh is called again, and approves');
    },
  };
}

async function followToMerge(team, done) {
  const { plane, planner, maintainer, router, file, states } = team;
  printStep(`The planner files "${file('high').title}"`);
  await router.waitFor(() => done.length >= EXPECTED.length, 'the approval');
  assert.deepEqual(done, EXPECTED);
  await router.waitFor(async () => (await states()).every((state) => state.endsWith(' resolved')), 'the last run to end');

  const [pull] = plane.pullRequests;
  maintainer.merge(pull);
  const { result } = await planner.hears('chain.ended');
  assert.equal(result, 'merged');
  printStep(`A maintainer merges. The planner is told that the chain has ended: ${result}`);

  const handoffs = await states();
  assert.deepEqual(handoffs, ['implementer', 'implementer', 'reviewer', 'implementer', 'reviewer'].map((name) => `${name} resolved`));
  assert.equal(pull.comments.filter(({ body }) => body.includes('December is a month now.')).length, 1);
  printStep(`All ${handoffs.length} handoffs are resolved, and the pull request has ${labelNames(pull).join(', ')}`);
}

export const playPipeline = pipeline({
  stage: { files: Object.fromEntries(SCRIPTED.map((name) => [`${name}.token`, tokenOf(name)])) },
  ...Object.fromEntries(SCRIPTED.map((name) => [name, { push: undefined, token_file: `${name}.token` }])),
}, async (team) => {
  printHeading('An issue becomes a merged pull request (conf/pipeline.conf)');
  const [actions, done] = [actionsOf(team), []];
  const control = await startControl(([action], body) => {
    done.push(action);
    return actions[action](body);
  });
  const runners = [];
  try {
    for (const name of SCRIPTED) {
      printStep(`rj-router work -- tests/demo/${name}.sh`);
      const script = fileURLToPath(new URL(`${name}.sh`, import.meta.url));
      runners.push(await Runner.start({ url: team.router.adminOrigin, token: tokenOf(name), command: ['sh', script], env: { CONTROL: control.url } }));
    }
    await followToMerge(team, done);
  } catch (error) {
    console.error(`\nThe runners' logs:\n${runners.map(({ output }) => output).join('\n')}`);
    throw error;
  } finally {
    await Promise.all([control, ...runners].map((each) => each.stop()));
  }
});
