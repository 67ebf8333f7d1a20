// Chains, when GitHub's answers lag and its webhooks overtake each other.
import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { pipeline } from '../support/pipeline.js';
import { scenario, scenarios } from '../support/scenario.js';

async function openPull({ file, implementer, propose, settled }) {
  const issue = file();
  await implementer.offered();
  const pull = propose(issue);
  await settled();
  return pull;
}

scenarios('A pull request', () => {
  scenario('has its checks read again if the first answer lags, and shows none of those required', ...pipeline({}, async (stage) => {
    const { github: { faults, webhooks, requests }, runChecks, states } = stage;
    const pull = await openPull(stage);
    webhooks.hold();
    runChecks(pull);
    // The lag is to hide the checks, and not the pull request.
    const milliseconds = 60_000;
    pull.createdAt -= 2 * milliseconds;
    faults.inject('read-lag', { milliseconds, when: ({ kind }) => kind === 'query' });
    await webhooks.release((hints) => hints.slice(-1));
    assert.deepEqual([await states(), requests.filter(({ fault }) => fault).length], [['implementer resolved', 'reviewer open'], 1]);
  }));

  scenario('resolves its issue, though the close came first and a lagging answer showed no merge', ...pipeline({}, async (stage) => {
    const { github: { faults, webhooks }, file, implementer, maintainer, propose, router, states } = stage;
    const issue = file();
    await implementer.offered();
    await stage.settled();
    issue.createdAt -= 120_000;
    webhooks.hold(({ kind }) => kind.startsWith('pull_request'));
    faults.inject('read-lag', { milliseconds: 60_000, when: ({ kind }) => kind === 'query' });
    maintainer.merge(propose(issue));
    await router.waitFor(() => implementer.told('handoff.cancelled').length);
    await webhooks.release();
    assert.deepEqual([await states(), labelNames(issue).includes('state:resolved')], [['implementer resolved'], true]);
  }));

  scenario('that is closed and reopened at once stays open, whichever webhook comes first', ...pipeline({}, async (stage) => {
    const { github: { webhooks }, maintainer, runChecks, states } = stage;
    const pull = await openPull(stage);
    webhooks.hold();
    maintainer.close(pull);
    maintainer.reopen(pull);
    await webhooks.release((deliveries) => deliveries.reverse());
    runChecks(pull);
    assert.deepEqual([await states(), stage.planner.told('chain.ended')], [['implementer resolved', 'reviewer open'], []]);
  }));
});
