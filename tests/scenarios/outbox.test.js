import assert from 'node:assert/strict';
import { labelNames } from '../github/index.js';
import { assertHandedOff, assertRoutes, assertUntouched } from '../support/expect.js';
import { finding } from '../support/posts.js';
import { isComment } from '../support/replies.js';
import { scenario, scenarios, UNSTARTED } from '../support/scenario.js';

const DRY_RUN = { args: ['--dry-run'] };

scenarios('The outbox', () => {
  for (const name of ['error-before', 'drop-before', 'went-wrong-before', 'error-after', 'drop-after']) {
    scenario(`after ${name}, the thread has its labels and one reply`, async (stage) => {
      const fault = stage.github.faults.inject(name, { when: isComment });
      await assertRoutes(stage);
      assert.equal(fault.hits, 1);
    });
  }

  scenario('a label that was deleted and made again is looked up afresh', async (stage) => {
    await assertRoutes(stage);
    stage.maintainer.deleteLabel(stage.plane, 'state:open');
    stage.maintainer.createLabel(stage.plane, { name: 'state:open' });
    await assertRoutes(stage);
  });

  scenario('a missing category costs neither the labels nor the reply', async ({ github, agent, router, settled }) => {
    const thread = agent.createDiscussion(github.addRepository('acme/bare', { categories: ['General'] }), finding());
    await settled();
    assertHandedOff(thread, { category: 'General' });
    await router.waitFor(() => router.lines.some((line) => /"(warning|error)".*Security Advisories/.test(line)));
  });

  scenario('a missing permission is named, and costs only its part', async ({ agent, plane, router, settled }) => {
    plane.installation.permissions.issues = 'read';
    const thread = agent.createDiscussion(plane, finding());
    await settled();
    assert.deepEqual([labelNames(thread), thread.comments.length, thread.category.name], [[], 1, 'Security Advisories']);
    await router.waitFor(() => router.lines.some((line) => line.includes('Issues: write')));
  });

  for (const end of ['stop', 'kill']) {
    scenario(`what GitHub could not take is sent after a ${end} and a start`, async ({ github, agent, plane, router, settled }) => {
      const outage = github.faults.inject('error-before', { times: Infinity });
      const thread = agent.createDiscussion(plane, finding());
      await router.decision({ outcome: 'routed' });
      await router.waitFor(() => outage.hits > 0);
      await router[end]();
      assertUntouched(thread);
      outage.remove();
      await router.start();
      await settled();
      assertHandedOff(thread);
    });
  }

  scenario('every delivery that got its 202 outlives a kill', async ({ github, agent, plane, router, withheld, deliver, settled }) => {
    const outage = github.faults.inject('error-before', { times: Infinity });
    const payloads = Array.from({ length: 20 }, (_, index) => withheld(() => agent.createDiscussion(plane, finding({ title: `Key ${index}` }))));
    const responses = await Promise.all(payloads.map((payload) => deliver({ payload })));
    await router.kill();
    assert.deepEqual(responses.filter(({ status }) => status !== 202), []);
    outage.remove();
    await router.start();
    await settled();
    for (const thread of plane.discussions) assertHandedOff(thread);
  });

  scenario('a restart repeats nothing, and still knows a redelivery', async (stage) => {
    const { github, router, settled } = stage;
    const thread = await assertRoutes(stage);
    const sent = github.requestsOf('mutation').length;
    await router.restart();
    assert.equal((await github.webhooks.send(github.webhooks.deliveries[0])).status, 200);
    await settled();
    assertHandedOff(thread);
    assert.equal(github.requestsOf('mutation').length, sent);
  });
});

scenarios('A dry run', () => {
  scenario('needs no credentials for GitHub', {
    start: false, settings: { github: { app_id: undefined, private_key_file: undefined } },
  }, async ({ agent, plane, router, run }) => {
    const { status, stderr } = await run('serve');
    assert.equal(status, 1);
    assert.match(stderr, /app_id/);
    await router.start(DRY_RUN);
    agent.createDiscussion(plane, finding());
    await router.decision({ outcome: 'routed' });
  });

  scenario('routes and records, and sends nothing then or later', UNSTARTED, async (stage) => {
    const { github, agent, plane, router } = stage;
    await router.start(DRY_RUN);
    const rehearsed = agent.createDiscussion(plane, finding());
    await router.decision({ outcome: 'routed' });
    await stage.settled();
    const unsent = Object.fromEntries(router.logged({ event: 'would_send' }).map(({ kind, add, text }) => [kind, add ?? text]));
    assert.deepEqual(unsent, {
      labels: ['agent:ironclaw', 'handoff:hexstrike-ai', 'severity:high', 'state:open'],
      comment: 'Handed from **ironclaw** to **hexstrike-ai**, to scan.\n\n- **[high]** Deploy key committed to the gateway',
      move: 'Security Advisories',
    });
    await router.restart(DRY_RUN);
    assert.equal((await github.webhooks.send(github.webhooks.deliveries[0])).status, 200);
    await router.stop();
    assert.deepEqual(github.requests, []);

    // GitHub's log has whole seconds, so the real store would take those of its own first second for missed.
    for (const attempt of github.webhooks.attempts) attempt.time -= 1000;
    await router.start();
    await assertRoutes(stage);
    assertUntouched(rehearsed);
  });
});
