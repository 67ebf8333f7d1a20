// An issue followed to its merge. The agents only do their work on GitHub; the router sees it, and calls the next.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { pipeline } from '../support/pipeline.js';
import { printHeading, printStep } from './print.js';

export const playPipeline = pipeline({}, async ({ planner, implementer, reviewer, maintainer, file, propose, push, runChecks, states }) => {
  printHeading('An issue becomes a merged pull request (conf/pipeline.conf)');
  const issue = file('high');
  printStep(`The planner files "${issue.title}". The implementer is told: "${(await implementer.offered()).instructions}"`);

  const pull = propose(issue);
  runChecks(pull, 'failure');
  const { checks } = await implementer.offered(2);
  assert.deepEqual(checks.map(({ name }) => name), ['test']);
  printStep(`Pull request #${pull.number} fails the check "${checks[0].name}", and goes back to the implementer`);

  push(pull);
  runChecks(pull);
  printStep(`The fix passes. The reviewer is told: "${(await reviewer.offered()).instructions}"`);

  reviewer.account.review(pull, 'changes_requested', { body: 'Nearly.', comments: [{ path: 'src/parser.c', line: 7, body: 'Off by one.' }] });
  const [{ path, line, body }] = (await implementer.offered(3)).review.comments;
  assert.equal(body, 'Off by one.');
  printStep(`It asks for changes, and the implementer gets its comment on ${path}:${line}: "${body}"`);

  push(pull);
  runChecks(pull);
  assert.equal((await reviewer.offered(2)).pull_request.commit, pull.head.oid);
  reviewer.account.review(pull, 'approved');
  printStep('The second fix passes, and the reviewer approves');

  maintainer.merge(pull);
  const { result } = await planner.hears('chain.ended');
  assert.equal(result, 'merged');
  printStep(`A maintainer merges. The planner is told that the chain has ended: ${result}`);

  const handoffs = await states();
  assert.deepEqual(handoffs, ['implementer', 'implementer', 'reviewer', 'implementer', 'reviewer'].map((name) => `${name} resolved`));
  printStep(`All ${handoffs.length} handoffs are resolved, and the pull request has ${labelNames(pull).join(', ')}`);
});
